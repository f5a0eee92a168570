"""A spiking neuron's ion channels, as in Axon. Voltages are in mV; a conductance of 1 is 100 nS."""

import numpy as np

from kinase_nb.equations.calcium import calcium_flux
from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value

_Q10 = 2.3**1.4  # how much faster the mAHP channel is in the body than in a slice
_GABAB_PEAK = (50 / 45) ** 9  # makes up for the overlap of GABA-B's rise and decay


def sigmoid(z: Value) -> Value:
    return 1 / (1 + np.exp(-z))


def vgcc_current(m: Value, h: Value, v: Value, strength: Value) -> tuple[Value, Value, Value]:
    """The L-type calcium conductance, and the new values of its two gates."""
    conductance = strength * calcium_flux(v) * m * m * m * h
    m_goal = np.where(v < -60, 0.0, np.where(v > -10, 1.0, sigmoid(v + 37)))
    h_goal = np.where(v < -50, 1.0, np.where(v > -10, 0.0, sigmoid(-2 * (v + 41))))
    return conductance, integrate(m, m_goal, 3.6), integrate(h, h_goal, 29.0)


def mahp_current(n: Value, vm: Value, strength: Value) -> tuple[Value, Value]:
    """The potassium conductance that follows a spike for tens of ms, and its new gate."""
    z = (vm + 30) / 9
    goal, near_zero = sigmoid(z), np.abs(z) < 0.1
    # z·coth(z/2) is 0/0 at 0, so use its series there.
    pace = np.where(near_zero, 2 + z * z / 6, z / np.where(near_zero, 1.0, 2 * goal - 1))
    n = n + 0.009 * _Q10 * pace * (goal - n)
    return n * _Q10 * strength, n


def sahp_current(calcium: Value, strength: Value) -> Value:
    """The potassium conductance that sets in after several very active trials."""
    return strength * sigmoid((calcium - 0.8) / 0.02)


def a_type_current(v: Value, strength: Value) -> Value:
    """A potassium conductance that grows with the dendrite's voltage."""
    return 0.076 * sigmoid(0.075 * (np.minimum(v, -37.0) + 2)) * strength


def kna_step(g: Value, spike: Value, strength: Value, rise: Value, decay: Value) -> Value:
    """A potassium conductance opened by the sodium that spikes let in."""
    return np.where(spike > 0, integrate(g, strength, rise), integrate(g, 0.0, decay))


def gabab_current(
    m: Value, x: Value, gi: Value, v: Value, strength: Value
) -> tuple[Value, Value, Value]:
    """Slow inhibition, strongest on neurons that are already quiet; and its two new stages."""
    m = integrate(m, _GABAB_PEAK * x, 45.0)
    x = 0.98 * x + np.where(gi > 2, 1.0, sigmoid((10 * gi - 7.1) / 1.4))
    drive = np.maximum(v + 90, 0.0)
    return strength * (m + 0.2) * drive * sigmoid(-0.1 * (drive + 10)), m, x
