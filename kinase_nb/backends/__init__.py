"""Three ways to run one kernel: NumPy, Numba and CuPy. Only NumPy is imported up front."""

from kinase_nb.backends.base import Backend, BackendUnavailableError
from kinase_nb.backends.choice import (
    NAMES,
    BackendName,
    Job,
    available,
    choose,
    load,
    using,
    without_waiting,
)

__all__ = [
    "NAMES",
    "Backend",
    "BackendName",
    "BackendUnavailableError",
    "Job",
    "available",
    "choose",
    "load",
    "using",
    "without_waiting",
]
