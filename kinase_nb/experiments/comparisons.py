"""The page's open claims, each as a comparison of networks over seeds."""

from typing import Annotated, Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.experiments.setups import SETUPS
from kinase_nb.network.population import Population
from kinase_nb.progress import Progress, Watch, meter, part
from kinase_nb.results import Result

# Each question's set-up, and the changes that make its conditions.
QUESTIONS: dict[str, tuple[str, dict[str, dict[str, Any]]]] = {
    "credit": (
        "sum",
        {
            "bins": {},
            "exact": {"credit": "exact"},
            "mean rates": {"credit": "rates"},
            "sender only": {"credit": "sender"},
        },
    ),
    "timing": (
        "distractors",
        {
            "trial's end": {},
            **{
                f"near {wait + 66} ms": {"peak_timing": True, "peak_wait": wait}
                for wait in (80, 100, 110, 120, 150)
            },
        },
    ),
    "stabilisers": (
        "ra25",
        {
            "as in Axon": {},
            "no soft bound": {"soft_bound": False},
            "no contrast": {"contrast": False},
            "no SWt change": {"swt": False},
            "no homeostasis": {"homeostasis": False},
            "no RLRate": {"rlrate": False},
            "with zero-sum": {"zero_sum": True},
        },
    ),
    "hogs": (
        "ra25",
        {
            "two-way": {},
            "two-way, no homeostasis": {"homeostasis": False},
            "one-way": {"feedback": False},
            "one-way, no homeostasis": {"feedback": False, "homeostasis": False},
        },
    ),
    "eligibility": (
        "sequence",
        {
            "no trace": {},
            "per cycle": {"eligibility": 0.5},
            "per trial": {"eligibility": 0.5, "eligibility_per": "trial"},
            "per trial, λ = 4": {"eligibility": 4, "eligibility_per": "trial"},
            "no hidden learning": {"hidden_learning": False},
        },
    ),
}


class Comparison(Result):
    conditions: Annotated[list[str], "the first axis of each array"]
    trials: Annotated[Array, "trials done at the end of each epoch"]
    accuracy: Annotated[Array, "(condition, seed, epoch)"]
    final: Annotated[Array, "accuracy over the last fifth of training; (condition, seed)"]
    overall: Annotated[Array, "accuracy over all of it, which rewards speed too"]
    busiest: Annotated[Array, "the most active hidden neuron's activity, over its layer's mean"]
    idle: Annotated[Array, "the share of hidden neurons under a tenth of that mean"]
    relative: Annotated[Array, "each hidden neuron's activity over that mean"]
    target: Annotated[Array, "its TrgAvg"]


def compare(
    question: str,
    seeds: int = 10,
    *,
    first_seed: int = 0,
    backend: BackendName = "auto",
    progress: Progress = True,
    watch: Watch = None,
) -> Comparison:
    """Train every condition of one of ``QUESTIONS``, from the same seeds."""
    name, conditions = QUESTIONS[checks.choice("question", question, QUESTIONS)]
    setup, seeds = SETUPS[name], checks.whole("seeds", seeds)
    nets = [
        setup.network(seed=first_seed + seed, **changes)
        for changes in conditions.values()
        for seed in range(seeds)
    ]
    population, stride = Population(nets, backend=backend), 1 if watch else setup.epochs
    with meter(progress, "Training") as report:
        for done in range(0, setup.epochs, stride):
            share = part(report, done, done + stride, setup.epochs)
            population.step(setup.task, epochs=stride, **setup.order, progress=share)
            so_far = _measured(population, list(conditions), setup.trials_per_epoch)
            if watch:
                watch(so_far)
    return so_far


def _measured(nets: Population, conditions: list[str], trials_per_epoch: int) -> Comparison:
    shape = len(conditions), len(nets) // len(conditions)
    accuracy = nets.history.accuracy.to_numpy().reshape(*shape, -1)
    epochs = accuracy.shape[-1]
    hidden = [x.name for x in nets[0].layers.values() if x.kind == "hidden"]
    activity, target = (
        np.reshape(
            [[net[f"{x}.{variable}"] for x in hidden] for net in nets], (*shape, len(hidden), -1)
        )
        for variable in ("ActAvg", "TrgAvg")
    )
    relative = activity / np.maximum(activity.mean(axis=-1, keepdims=True), 1e-9)
    return Comparison(
        conditions,
        trials_per_epoch * np.arange(1, epochs + 1),
        accuracy,
        accuracy[..., -epochs // 5 :].mean(axis=-1),
        accuracy.mean(axis=-1),
        relative.max(axis=-1).mean(axis=-1),
        (relative < 0.1).mean(axis=(-1, -2)),
        relative.reshape(*shape, -1),
        target.reshape(*shape, -1),
    )
