"""When should a synapse read its two integrators, and how can it know?"""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.equations.threefry import threefry, uniform
from kinase_nb.models.scan import Start
from kinase_nb.models.spikes import seed_key
from kinase_nb.models.temporal import TemporalDerivative, fast_slow, temporal_derivative
from kinase_nb.params import MINUS_MS, PLUS_MS, TRIAL_MS
from kinase_nb.results import Result


class LearningMoment(Result):
    run: Annotated[TemporalDerivative, "the two integrators over 400 ms"]
    dwt: Annotated[float, "fast − slow at the moment of reading"]
    plus_phases: Annotated[Array, "the start and end of each plus phase, in ms"]
    peak_ms: Annotated[Array, "when |fast − slow| peaks within a phase"]
    peak_height: Annotated[Array, "how high"]


class PooledTiming(Result):
    run: Annotated[TemporalDerivative, "the pooled rate's integrators, a column a repeat"]
    peak_ms: Annotated[Array, "when |fast − slow| is largest, in each repeat"]
    spread_ms: Annotated[float, "the standard deviation of that time"]


def _peaks(signal: Array) -> Array:
    """Where the signal stops rising, leaving out rounding noise around zero."""
    middle = signal[1:-1]
    return 1 + np.flatnonzero((middle > signal[:-2]) & (middle >= signal[2:]) & (middle > 1e-9))


def learning_moment(
    prediction: float = 50,
    outcome: float = 80,
    fast_tau: float = 20,
    slow_tau: float = 40,
    *,
    read_ms: int = TRIAL_MS - 1,
    then: Literal["repeat", "hold"] = "repeat",
    start: Start = "rest",
    backend: BackendName = "auto",
) -> LearningMoment:
    """One trial and then either a second, or 200 ms more of the outcome; read at ``read_ms``."""
    levels = checks.number("prediction", prediction), checks.number("outcome", outcome)
    read_ms = checks.whole("read_ms", read_ms, 0, 2 * TRIAL_MS - 1)
    repeat = checks.choice("then", then, ("repeat", "hold")) == "repeat"
    trials, plus_ms = (2, PLUS_MS) if repeat else (1, PLUS_MS + TRIAL_MS)
    run = temporal_derivative(
        *levels, fast_tau, slow_tau, plus_ms=plus_ms, trials=trials, start=start, backend=backend
    )
    edges, diff = np.cumsum([0, *[MINUS_MS, plus_ms] * trials]), run.diff
    peak_ms = np.concatenate([first + _peaks(diff[first:end]) for first, end in pairwise(edges)])
    dwt = float(run.fast[read_ms] - run.slow[read_ms])
    return LearningMoment(run, dwt, edges[1:].reshape(-1, 2), peak_ms, diff[peak_ms])


def _binomial(draws: Array, n: int, probability: float) -> Array:
    """How many of n Poisson neurons fire, from one uniform draw in place of n."""
    k = np.arange(n)
    log_ratios = np.log((n - k) / (k + 1) * probability / (1 - probability))
    log_chances = n * np.log1p(-probability) + np.cumsum([0, *log_ratios])
    return np.searchsorted(np.cumsum(np.exp(log_chances))[:-1], draws)


def pooled_timing(
    neurons: int = 10,
    rate_hz: float = 50,
    *,
    repeats: int = 300,
    seed: int = 0,
    backend: BackendName = "auto",
) -> PooledTiming:
    """Find the first peak when the driver is the mean rate of some Poisson neurons."""
    neurons = checks.whole("neurons", neurons, 1, 100_000)
    probability = checks.number("rate_hz", rate_hz, 1, 999) / 1000
    shape = MINUS_MS, checks.whole("repeats", repeats, 2, 10_000)
    step, repeat = np.indices(shape, np.uint32)
    key0, key1 = seed_key(seed)[:, None]
    draws = uniform(threefry(key0, key1, repeat, step)[0])
    run = fast_slow(_binomial(draws, neurons, probability) * 1000 / neurons, backend=backend)
    peak_ms = run.diff.argmax(axis=0)
    return PooledTiming(run, peak_ms, float(peak_ms.std()))
