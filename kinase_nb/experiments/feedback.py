"""Does feedback carry the error to hidden neurons? Compare CaP − CaD with backpropagation's δ."""

from typing import Annotated

import numpy as np

from kinase_nb import checks, tasks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.experiments.setups import SETUPS, Setup
from kinase_nb.network.network import Network
from kinase_nb.network.population import Population
from kinase_nb.patterns import Patterns
from kinase_nb.progress import Progress, Watch, meter, part
from kinase_nb.results import Result

CONDITIONS = ("with feedback", "no feedback", "fixed random feedback")
CHECKPOINTS = (0, 250, 500, 1000, 1500, 2000)  # trials
_BACK = "OutputToHidden"
_Test = tuple[float, float, Array, Array]  # r, the share correct, δ and CaP − CaD


class FeedbackDemo(Result):
    conditions: Annotated[list[str], "the first axis of each array"]
    trials: Annotated[Array, "training trials before each test"]
    r: Annotated[Array, "mean correlation of CaP − CaD with δ; (condition, seed, test)"]
    correct: Annotated[Array, "the share of 100 new patterns put in the right class"]
    delta: Annotated[list[Array], "δ of the first seed's learning neurons, at one test"]
    kinase: Annotated[list[Array], "their CaP − CaD"]


def _scrambled(net: Network) -> Network:
    """Each hidden neuron gets another's back weights, and they never learn."""
    paths = [x.replace(lrate=0) if x.name == _BACK else x for x in net.paths.values()]
    twin = Network(net.layers.values(), paths, net.params, seed=net.seed, backend=net.backend)
    order = np.random.default_rng(net.seed).permutation(net.layers["Hidden"].size)
    for variable in ("SWt", "LWt"):
        twin[f"{_BACK}.{variable}"] = net[f"{_BACK}.{variable}"][:, order]
    return twin


def _measure(net: Network, task: Patterns) -> _Test:
    wanted = "Hidden.CaDiff", "Hidden.Learns", "Output.ActM", "Output.ActP"
    kinase, learns, minus, plus = net.test(task, wanted, progress=False).values()
    delta, learns = (plus - minus) @ net["HiddenToOutput.Wt"].T, learns > 0
    # Trial by trial: averaging by class would show a correlation with no feedback too.
    r = [
        np.corrcoef(d[who], k[who])[0, 1]
        for d, k, who in zip(delta, kinase, learns, strict=True)
        if who.sum() > 2 and np.ptp(d[who]) > 0
    ]
    votes, right = minus.reshape(len(task), 4, -1).mean(axis=2), task.targets["Output"][:, :, 0] > 0
    correct = votes[right] > np.where(right, -1, votes).max(axis=1)
    return float(np.mean(r)) if r else np.nan, correct.mean(), delta[learns], kinase[learns]


def _networks(setup: Setup, seeds: range, backend: BackendName) -> list[Network]:
    usual = [setup.network(seed=seed, backend=backend) for seed in seeds]
    return [*usual, *(net.copy(feedback=False) for net in usual), *map(_scrambled, usual)]


def feedback_demo(
    task: str = "distractors",
    seeds: int = 10,
    *,
    sample_at: int = 0,
    first_seed: int = 0,
    backend: BackendName = "auto",
    progress: Progress = True,
    watch: Watch = None,
) -> FeedbackDemo:
    """δ is the output's error, ActP − ActM, sent back through the forward weights.

    ``sample_at`` is the test, in trials, whose single values are kept.
    """
    setup = SETUPS[checks.choice("task", task, ("distractors", "sum"))]
    checks.choice("sample_at", sample_at, CHECKPOINTS)
    nets = _networks(setup, range(first_seed, first_seed + checks.whole("seeds", seeds)), backend)
    unseen = tasks.distractors(100, seed=1, linear=task == "distractors")
    population, tests, done = Population(nets, backend=backend), [], 0
    with meter(progress, "Training") as report:
        for goal in CHECKPOINTS:
            share = part(report, done, goal, CHECKPOINTS[-1])
            population.step(setup.task, trials=goal - done, **setup.order, progress=share)
            tests.append([_measure(net, unseen) for net in nets])
            so_far, done = _demo(tests, seeds, sample_at), goal
            if watch:
                watch(so_far)
    return so_far


def _demo(tests: list[list[_Test]], seeds: int, sample_at: int) -> FeedbackDemo:
    r, correct = (
        np.reshape([[net[i] for net in test] for test in tests], (-1, 3, seeds)).transpose(1, 2, 0)
        for i in (0, 1)
    )
    sample = tests[: CHECKPOINTS.index(sample_at) + 1][-1][::seeds]
    delta, kinase = ([net[i] for net in sample] for i in (2, 3))
    return FeedbackDemo(
        list(CONDITIONS), np.array(CHECKPOINTS[: len(tests)]), r, correct, delta, kinase
    )
