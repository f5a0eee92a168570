"""A fast and a slow integrator of one signal, and their difference."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array, module_of
from kinase_nb.backends import BackendName
from kinase_nb.backends.memory import require_memory
from kinase_nb.equations import fast_slow_step
from kinase_nb.equations.value import Value
from kinase_nb.models.scan import SIGNED, Scan, Start
from kinase_nb.params import MINUS_MS, PLUS_MS
from kinase_nb.progress import Progress
from kinase_nb.results import Result


class TemporalDerivative(Result):
    driver: Annotated[Array, "the signal, at each ms"]
    fast: Annotated[Array, "the fast integrator"]
    slow: Annotated[Array, "the slow integrator"]
    dwt: Annotated[Array, "fast − slow at the last step"]

    @property
    def diff(self) -> Array:
        """|fast − slow| at each ms, whose peaks can time learning."""
        return abs(self.fast - self.slow)


def fast_slow_kernel(
    lane: Value, driver: Array, fast_out: Array, slow_out: Array, state: Array, taus: Array
) -> None:
    fast, slow = state[0, lane], state[1, lane]
    fast_tau, slow_tau = taus[0], taus[1]
    for t in range(driver.shape[0]):
        fast, slow = fast_slow_step(fast, slow, driver[t, lane], fast_tau, slow_tau)
        fast_out[t, lane], slow_out[t, lane] = fast, slow
    state[0, lane], state[1, lane] = fast, slow


_scan = Scan(fast_slow_kernel, {"driver": SIGNED}, outputs=2, operations=9)


def fast_slow(
    driver: ArrayLike,
    fast_tau: float = 20,
    slow_tau: float = 40,
    *,
    start: Start = "rest",
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> TemporalDerivative:
    """Follow any ``driver`` (time first, a step per ms) with two integrators; τ is in ms."""
    signal = checks.series("driver", driver)
    taus = checks.tau("fast_tau", fast_tau), checks.tau("slow_tau", slow_tau)
    fast, slow = _scan([signal], taus, (1, 1), start, backend, dtype, progress)
    return TemporalDerivative(signal, fast, slow, fast[-1] - slow[-1])


def phases(
    prediction: ArrayLike,
    outcome: ArrayLike,
    minus_ms: int = MINUS_MS,
    plus_ms: int = PLUS_MS,
    trials: int = 1,
) -> Array:
    """A signal that is ``prediction`` in each minus phase and ``outcome`` in each plus phase.

    The two levels may be arrays that broadcast together. Time is the first axis of the result.
    """
    minus, plus = checks.array("prediction", prediction), checks.array("outcome", outcome)
    try:
        shape = np.broadcast_shapes(minus.shape, plus.shape)
    except ValueError:
        raise ValueError(
            f"outcome must broadcast with prediction, of shape {minus.shape}, "
            f"got shape {plus.shape}"
        ) from None
    trial_ms = checks.whole("minus_ms", minus_ms) + checks.whole("plus_ms", plus_ms)
    full = (checks.whole("trials", trials), trial_ms, *shape)
    require_memory(f"A signal of shape {full}", 8 * np.prod(full, dtype=float))
    xp = module_of(minus, plus)
    signal = xp.empty(full)
    signal[:, :minus_ms] = xp.asarray(checks.within("prediction", minus))
    signal[:, minus_ms:] = xp.asarray(checks.within("outcome", plus))
    return signal.reshape(trials * trial_ms, *shape)


def temporal_derivative(
    prediction: ArrayLike = 50,
    outcome: ArrayLike = 80,
    fast_tau: float = 20,
    slow_tau: float = 40,
    *,
    minus_ms: int = MINUS_MS,
    plus_ms: int = PLUS_MS,
    trials: int = 1,
    start: Start = "rest",
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> TemporalDerivative:
    """The wiki's simulation: a prediction, then an outcome, followed by two integrators.

    Trials follow each other with no reset. ``dwt`` has the sign of outcome − prediction, but for
    a small remainder when the integrators start from rest.

    """
    driver = phases(prediction, outcome, minus_ms, plus_ms, trials)
    return fast_slow(
        driver, fast_tau, slow_tau, start=start, backend=backend, dtype=dtype, progress=progress
    )
