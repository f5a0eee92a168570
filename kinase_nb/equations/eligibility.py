"""Wiki page *Kinase algorithm*, "Eligibility trace"."""

import numpy as np

from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value


def eligibility_step(trace: Value, cad: Value, cad_before: Value, tau: Value) -> Value:
    """A running mean of how far CaD has risen since the end of the last trial."""
    return integrate(trace, cad - cad_before, tau)


def eligibility_factor(trace: Value, strength: Value) -> Value:
    """1 + λ·e. It never reverses a change."""
    return np.maximum(1 + strength * trace, 0.0)
