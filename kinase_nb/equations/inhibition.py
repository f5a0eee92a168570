"""Axon's pooled inhibition: the effect of a layer's interneurons, with none simulated."""

import numpy as np

from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value


def fast_inhibition_step(fast: Value, arriving: Value, firing: Value, feedback: Value) -> Value:
    """Driven by the layer's mean input and by the share of its neurons that have just fired."""
    return fast - fast / 6 + arriving + feedback * firing


def slow_inhibition_step(slow: Value, facilitation: Value, firing: Value) -> tuple[Value, Value]:
    """Builds up only while the layer keeps firing."""
    slow = integrate(slow, facilitation * firing, 50.0)
    return slow, facilitation - facilitation / 20 + firing * (1 - facilitation)


def inhibition(
    fast: Value, slow: Value, external: Value, clamped: Value, gain: Value
) -> tuple[Value, Value]:
    """The fast and the slow conductance. ``clamped`` is 1 while a pattern alone sets the fast."""
    return gain * ((1 - clamped) * np.maximum(fast - 0.1, 0.0) + external), 30 * slow * gain
