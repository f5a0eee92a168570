"""What Hebbian learning cannot do, what error-driven learning can, and whether they mix."""

from typing import Annotated, Any

import numpy as np

import kinase_nb as kn
from kinase_nb import checks, tasks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.network.network import Network
from kinase_nb.network.population import Population
from kinase_nb.network.scores import ranked_right
from kinase_nb.online.rate_network import RateNetwork
from kinase_nb.progress import Progress, Watch, meter
from kinase_nb.results import Result

# Each learner's layers after the input, its rule, and its settings. Six rounds of settling give
# the learning curves of twenty.
LEARNERS: dict[str, tuple[tuple[int, ...], Any, dict[str, Any]]] = {
    "Hebbian": ((2,), "delta", {"learning_rate": 0.1, "hebbian": 1, "weights": (0.25, 0.75)}),
    "delta rule": ((2,), "delta", {"weights": (0.25, 0.75)}),
    "backpropagation": ((4, 2), "backprop", {}),
    "GeneRec": ((4, 2), "generec", {"rounds": 6}),
    "CHL": ((4, 2), "chl", {"rounds": 6}),
}
SHARES = {"rate": (0, 0.02, 0.1, 0.3, 1), "spiking": (0, 0.01, 0.03, 0.1, 0.3)}


class ThreeTasks(Result):
    inputs: Annotated[Array, "the four patterns; the first two are of one class"]
    solved: Annotated[
        dict[str, Array], "for each learner and epoch, the share of runs with no miss"
    ]


class HebbianShare(Result):
    shares: Annotated[Array, "of Hebbian learning"]
    trained: Annotated[Array, "the share of training pairs that are named wrongly; (share, seed)"]
    held_out: Annotated[Array, "the same for seven pairs that were never shown"]


def three_tasks(
    task: str = "easy",
    *,
    epochs: int = 200,
    seeds: int = 50,
    first_seed: int = 0,
    backend: BackendName = "auto",
) -> ThreeTasks:
    """Each of ``LEARNERS`` on one of ``kn.tasks.associator``'s tasks.

    A run has solved it in an epoch if the right output was the more active for all four.
    The Hebbian hidden layer has four competing units and a perfect reader: it has solved the task
    if no unit wins in both classes.
    """
    patterns, solved = tasks.associator(task), {}
    x, y = patterns.inputs["Input"], patterns.targets["Output"]
    runs = range(first_seed, first_seed + checks.whole("seeds", seeds))
    for name, (sizes, rule, settings) in LEARNERS.items():
        net = RateNetwork((4, *sizes), rule, seed=runs, backend=backend, **settings)
        solved[name] = (net.train(x, y, epochs, progress=False).accuracy == 1).mean(axis=0)
    hidden = kn.rules.CPCA(4, learning_rate=0.1, init=(0.25, 0.75), backend=backend)
    hidden.set_params(n_steps=4 * epochs, record_every=4)
    winners = (kn.rules.fit_many(hidden, x, seeds=runs).history[:, 1:] @ x.T).argmax(axis=2)
    shared = (winners[..., :2, None] == winners[..., None, 2:]).any(axis=(2, 3))
    return ThreeTasks(x, solved | {"Hebbian hidden layer": 1 - shared.mean(axis=0)})


def _rate_answers(task: Any, shown: Array, seed: int, backend: BackendName) -> Array:
    net = RateNetwork(
        (25, 30, 10),
        "chl",
        learning_rate=0.1,
        hebbian=SHARES["rate"],
        feedback=0.1,
        rounds=3,
        winners=5,
        weights=[(0.25, 0.75), (-0.25, 0.25)],
        seed=seed,
        backend=backend,
    )
    net.train(task.inputs["Input"][shown], task.targets["Output"][shown], 80, progress=False)
    return net.predict(task.inputs["Input"]) > 0.5


def _spiking_answers(task: Any, shown: Array, seed: int, backend: BackendName) -> Array:
    how = {"hidden": 64, "seed": seed, "lrate_decay": 40 * len(shown)}
    nets = [Network.for_patterns(task, hebbian=x, **how) for x in SHARES["spiking"]]  # type: ignore[arg-type]
    population = Population(nets, backend=backend)
    population.train(task[shown], 40, progress=False)
    return population.predict(task, progress=False)["Output"]


def hebbian_share(
    network: str = "rate",
    seeds: int = 10,
    *,
    first_seed: int = 0,
    backend: BackendName = "auto",
    progress: Progress = True,
    watch: Watch = None,
) -> HebbianShare:
    """Name both lines in a pair, after training on 38 of the 45 pairs. Each seed has its own 38.

    A rate network must have every output on the right side of 0.5. A spiking one, whose answers
    are fainter, must have the two lines as its two most active outputs.
    """
    answer = (
        _rate_answers if checks.choice("network", network, SHARES) == "rate" else _spiking_answers
    )
    task, wrong = tasks.lines(), []
    with meter(progress, "Training") as report:
        for done in range(checks.whole("seeds", seeds)):
            order = np.random.default_rng(first_seed + done).permutation(45)
            answers = answer(task, order[7:], first_seed + done, backend)
            wrong.append(~ranked_right(answers, task.targets["Output"])[:, order])
            new, trained = np.split(np.stack(wrong, axis=1), [7], axis=2)
            so_far = HebbianShare(np.array(SHARES[network]), trained.mean(axis=2), new.mean(axis=2))
            if watch:
                watch(so_far)
            report((done + 1) / seeds)
    return so_far
