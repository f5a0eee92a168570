"""Can a neuron tell when to learn? The page's detector and Axon's, on one network's signals."""

from functools import lru_cache
from typing import Annotated

import numpy as np

from kinase_nb import checks, tasks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.network.network import Network
from kinase_nb.params import MINUS_MS, TRIAL_MS
from kinase_nb.results import Result


class PeakDetectors(Result):
    signal: Annotated[
        Array, "|fast − slow| of Ge + Gi; a column for each learning neuron and trial"
    ]
    first_ms: Annotated[Array, "the page's first peak in each column"]
    second_ms: Annotated[Array, "its second"]
    page_ms: Annotated[Array, "its moment of learning; NaN if none came within the trial"]
    axon_ms: Annotated[Array, "Axon's moment of learning, likewise"]
    in_plus: Annotated[dict[str, float], "the share of each that falls in the plus phase"]


def two_peaks(signal: Array, first_wait: int, second_wait: int) -> Array:
    """The page's detector. A running maximum counts as a peak once it has stood for a while.

    Returns the times of the two peaks and of learning, as rows; NaN for those that never came.
    """
    columns = signal.shape[1]
    times, found = np.full((3, columns), np.nan), np.zeros(columns, int)
    best, best_at = np.full(columns, -np.inf), np.zeros(columns)
    for now, value in enumerate(signal):
        best_at, best = np.where(value > best, now, best_at), np.maximum(value, best)
        stood = (now - best_at >= np.where(found, second_wait, first_wait)) & (found < 2)
        times[found[stood], stood] = best_at[stood]
        found, best = found + stood, np.where(stood, -np.inf, best)
    times[2] = times[1] + second_wait
    return times


@lru_cache(maxsize=16)
def _signals(epochs: int, seed: int, backend: BackendName) -> tuple[Array, Array]:
    net, task = Network.ra25(seed, backend=backend, peak_timing=True), tasks.ra25()
    net.train(task, epochs, progress=False)
    names = [f"Hidden2.{name}" for name in ("TimeDiff", "LearnNow", "CaD")]
    signal, moment, cad = (
        values.reshape(len(task), TRIAL_MS, -1).swapaxes(0, 1).reshape(TRIAL_MS, -1)
        for values in net.test(task, names, "cycle", progress=False).values()
    )
    active = cad[-1] > net.params.ca_threshold
    signal, moment = signal[:, active], np.where(moment[-1] >= 0, moment[-1], np.nan)[active]
    signal.flags.writeable = moment.flags.writeable = False
    return signal, moment


def peak_detectors(
    first_wait: int = 50,
    second_wait: int = 30,
    *,
    epochs: int = 0,
    seed: int = 0,
    backend: BackendName = "auto",
) -> PeakDetectors:
    """On ra25's second hidden layer, after ``epochs`` of training. The waits are in ms."""
    waits = checks.whole("first_wait", first_wait), checks.whole("second_wait", second_wait)
    signal, axon = _signals(checks.whole("epochs", epochs, 0), seed, backend)
    first, second, page = two_peaks(signal, *waits)
    moments = {"second peak": second, "page": page, "axon": axon}
    in_plus = {name: float(np.mean(ms >= MINUS_MS)) for name, ms in moments.items()}
    return PeakDetectors(signal, first, second, page, axon, in_plus)
