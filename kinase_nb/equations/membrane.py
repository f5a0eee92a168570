"""Axon's exponential integrate-and-fire neuron, and the rate read from its spikes.

Voltages are in mV and capacitances in pF; a conductance of 1 is 100 nS.
"""

import numpy as np

from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value

REST = -70.0
SPIKE_AT = -10.0
FULL_RATE_HZ = 180.0  # an activity of 1
_MAX_CURRENT = 28100.0  # pA
_SOMA, _DENDRITE, _LEAK = 281.0, 500.0, 0.2


def clip(x: Value, low: Value, high: Value) -> Value:
    return np.minimum(np.maximum(x, low), high)


def _half_step(v: Value, ge: Value, leak: Value, gk: Value, capacitance: Value) -> Value:
    current = 100 * (leak * (REST - v) + gk * (-90 - v) - ge * v)
    return clip(v + clip(current, -_MAX_CURRENT, _MAX_CURRENT) / (2 * capacitance), -100.0, 0.0)


def _passive_step(v: Value, ge: Value, leak: Value, gk: Value, capacitance: Value) -> Value:
    return _half_step(_half_step(v, ge, leak, gk, capacitance), ge, leak, gk, capacitance)


def membrane_step(
    soma: Value, dendrite: Value, ge: Value, gk: Value, gk_dend: Value, isi: Value, pause: Value
) -> tuple[Value, Value]:
    """The two voltages. ``gk`` is inhibition plus potassium; ``pause``, the refractory period."""
    refractory = (isi >= 0) & (isi < pause)
    passive = _passive_step(soma, ge, _LEAK, gk, _SOMA)
    upswing = np.minimum(40 * np.exp(((passive + soma) / 2 + 50) / 2), _MAX_CURRENT)
    reset = np.where(isi == pause - 1, REST, integrate(soma, REST, 1.6667))
    soma = np.where(refractory, reset, np.minimum(passive + upswing / _SOMA, 0.0))
    leak = _LEAK + 3 * _LEAK * np.float32(refractory)
    dendrite = _passive_step(dendrite, ge, leak, gk_dend, _DENDRITE)
    echo = np.where(refractory, 0.0, upswing * (0.2 / _DENDRITE))
    return soma, np.minimum(dendrite + echo, 0.0)


def _blend(mean: Value, interval: Value) -> Value:
    """A running mean of intervals that jumps when firing speeds up."""
    jump = (mean <= 0) | (interval < 0.8 * mean)
    return np.where(jump, interval, integrate(mean, interval, 5.0))


def interval_step(isi: Value, mean: Value, spike: Value) -> tuple[Value, Value]:
    """The ms since the last spike, and the mean interval. −1 is none; a mean of −2, one spike."""
    fired = np.where(mean == -1, -2.0, np.where(isi > 0, _blend(mean, isi + 1), mean))
    isi = np.where((isi >= 0) & (isi < 200), isi + 1, -1.0)
    overdue = np.where((mean >= 0) & (isi > 1.2 * mean), _blend(mean, isi), mean)
    return np.where(spike > 0, 0.0, isi), np.where(spike > 0, fired, overdue)


def activity_step(act: Value, mean_interval: Value) -> Value:
    """Act: the firing rate, from 0 to 1. It is a read-out, and drives nothing in the neuron."""
    shortest = 1000 / FULL_RATE_HZ
    rate = np.where(mean_interval > 0, shortest / np.maximum(mean_interval, shortest), 0.0)
    return integrate(act, rate, 2.81)
