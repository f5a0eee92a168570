"""Where in the plane of the two kinases' time constants a network learns; and at what speed."""

import time
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np

from kinase_nb import backends, checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.experiments.setups import SETUPS
from kinase_nb.network.network import Network
from kinase_nb.network.population import Population
from kinase_nb.params import CascadeParams, CreditParams, RuleParams
from kinase_nb.progress import Progress, Watch, meter, part
from kinase_nb.results import Result

if TYPE_CHECKING:
    import pandas as pd

TAUS = (2, 5, 10, 20, 40, 80, 160)
_TIMED_TRIALS = 50


def _network(task: str, cascades: str, cap_tau: float, cad_tau: float, seed: int) -> Network:
    taus = {"cap_tau": cap_tau, "cad_tau": cad_tau}
    rule, make = RuleParams(cascade=CascadeParams(**taus)), SETUPS[task].network
    if cascades == "error":
        return make(seed=seed, rule=rule)
    spikes = CascadeParams(CreditParams.cam_tau, **taus)
    return make(seed=seed, rule=rule.replace(credit=CreditParams(**taus)), spike_cascade=spikes)


def _final_accuracy(net: Network) -> dict[str, float]:
    accuracy = net.history["accuracy"]
    return {"accuracy": accuracy[-len(accuracy) // 5 :].mean()}


def learning_map(
    task: str = "distractors",
    cascades: Literal["error", "all"] = "error",
    taus: Sequence[float] = TAUS,
    seeds: int = 3,
    *,
    backend: BackendName = "auto",
    progress: Progress = True,
    watch: Watch = None,
) -> "pd.DataFrame":
    """Accuracy over the last fifth of training on one of ``SETUPS``, for each pair of τ and seed.

    "error" changes only the cascade that gives hidden neurons their error. "all" changes the
    credit's and the spike-driven one too. No other setting is tuned again.
    """
    import pandas as pd

    from kinase_nb.sweeps.sweep import sweep

    setup = SETUPS[checks.choice("task", task, SETUPS)]
    fixed = {"task": task, "cascades": checks.choice("cascades", cascades, ("error", "all"))}
    listed = [checks.tau("Each of taus", x) for x in taus]
    grid = {"cap_tau": listed, "cad_tau": listed}
    train = {"task": setup.task, "epochs": setup.epochs, **setup.order}
    study = partial(
        sweep, _network, grid, fixed=fixed, train=train, measure=_final_accuracy, backend=backend
    )
    # A watcher gets 1, 2, 4… seeds: a first map soon, and then batches that fill a GPU.
    powers = range((checks.whole("seeds", seeds) - 1).bit_length() if watch else 0)
    tables = []
    with meter(progress, "Sweep") as report:
        for first, stop in pairwise([0, *(2**n for n in powers), seeds]):
            tables.append(study(range(first, stop), progress=part(report, first, stop, seeds)))
            so_far = pd.concat(tables).sort_values([*grid, "seed"], ignore_index=True)
            if watch:
                watch(so_far)
    return so_far


def _seconds(count: int, backend: BackendName, task: str = "ra25") -> float:
    """For one trial of so many networks side by side."""
    setup = SETUPS[task]
    population = Population([setup.network(seed=n) for n in range(count)], backend=backend)
    step = partial(population.step, setup.task, **setup.order, progress=False)
    step(trials=1)  # which may compile
    start = time.perf_counter()
    step(trials=_TIMED_TRIALS)
    return (time.perf_counter() - start) / _TIMED_TRIALS


def seeds_within(seconds: float, task: str = "distractors") -> int:
    """How many seeds of ``learning_map`` this computer can do in that time, by a short trial."""
    setup, count = SETUPS[task], 512 if "cupy" in backends.available() else 16
    one_seed = len(TAUS) ** 2 * setup.epochs * setup.trials_per_epoch
    return max(1, int(seconds * count / (one_seed * _seconds(count, "auto", task))))


class Speeds(Result):
    networks: Annotated[Array, "ra25 networks that train side by side"]
    trials_per_second: Annotated[dict[str, Array], "of them all, on each compiled back end"]
    crossover: Annotated[int | None, "the fewest from which the GPU stays ahead, if it does"]


def device_speeds(most: int = 256, progress: Progress = True) -> Speeds:
    """Time this computer's CPU and any GPU on 1, 2, 4… networks."""
    counts = 2 ** np.arange(checks.whole("most", most, 1, 2**16).bit_length())
    names = [x for x in backends.available() if x != "numpy"] or ["numpy"]
    speeds = {name: np.zeros(len(counts)) for name in names}
    with meter(progress, "Timing") as report:
        for n, count in enumerate(counts):
            for name, found in speeds.items():
                found[n] = count / _seconds(count, name)  # type: ignore[arg-type]
            report(counts[: n + 1].sum() / counts.sum())
    cpu = speeds.get("numba", 0 * counts)
    stays_ahead = np.logical_and.accumulate((speeds.get("cupy", 0 * counts) > cpu)[::-1])[::-1]
    return Speeds(counts, speeds, int(counts[stays_ahead][0]) if stays_ahead.any() else None)
