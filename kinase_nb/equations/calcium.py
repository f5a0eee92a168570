"""Wiki page *Kinase algorithm*, "Error gradient via dendritic Ca++". Voltages are in mV."""

import numpy as np

from kinase_nb.equations.value import Value


def magnesium_block(v: Value, magnesium: Value) -> Value:
    """B(V): the share of NMDA channels that magnesium (mM) leaves open."""
    return 1 / (1 + magnesium / 3.57 * np.exp(-0.062 * v))


def calcium_flux(v: Value) -> Value:
    """F(V): how hard the voltage pushes calcium through an open channel."""
    near_zero = np.abs(v) < 0.5  # the quotient is 0/0 at 0 mV, so use its series there
    away = np.where(near_zero, v + 1, v)
    quotient = -away / (1 - np.exp(0.0756 * away))
    series = 1 / (0.0756 * (1 + 0.0378 * v * near_zero))
    return np.where(near_zero, series, quotient)


def nmda_step(bound: Value, ge_raw: Value, tau: Value) -> Value:
    """Glutamate bound to NMDA receptors: it decays, and new input adds to it."""
    return bound - bound / tau + ge_raw


def nmda_current(bound: Value, v: Value, strength: Value, magnesium: Value) -> Value:
    """The NMDA conductance. The factor −V is Axon's, not the page's."""
    return strength * bound * magnesium_block(v, magnesium) * np.maximum(-v, 0)


def nmda_calcium(bound: Value, v: Value, strength: Value, magnesium: Value) -> Value:
    """Calcium through NMDA channels."""
    return nmda_current(bound, v, strength, magnesium) * calcium_flux(v)


def vgcc_step(ca: Value, spike: Value, per_spike: Value, tau: Value) -> Value:
    """Calcium through voltage-gated channels: it decays, and each spike adds to it."""
    return ca - ca / tau + per_spike * spike


def total_calcium(nmda: Value, vgcc: Value, divisor: Value) -> Value:
    """Ca: both sources together, scaled to lie roughly between 0 and 1."""
    return (nmda + vgcc) / divisor
