"""Ready-made designs."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.network.coding import Coding
from kinase_nb.network.design import Design, Layer, Path
from kinase_nb.network.params import NetworkParams
from kinase_nb.network.training import USUAL_EPOCHS, USUAL_ITEMS
from kinase_nb.patterns import Patterns

# The layers of Axon's ra25, by kind.
RA25: dict[str, dict[str, Any]] = {
    "input": {"kind": "input", "fb": 0.5, "nominal": 0.15},
    "hidden": {"kind": "hidden", "fb": 0.5, "nominal": 0.06, "gi_gain": 1.05},
    "target": {"kind": "target", "fb": 0.5, "nominal": 0.24, "gi_gain": 0.65, "refractory": 1},
}


def chain(layers: Sequence[Layer], back: float) -> tuple[Path, ...]:
    """Each layer to the next, and back to any but an input layer."""
    pairs = list(pairwise(layers))
    return (
        *(Path(a.name, b.name) for a, b in pairs),
        *(Path(b.name, a.name, rel=back) for a, b in pairs if a.kind != "input"),
    )


def ra25(seed: int) -> Design:
    layers = (
        Layer("Input", (5, 5), **RA25["input"]),
        *(Layer(f"Hidden{n}", (10, 10), **RA25["hidden"]) for n in (1, 2)),
        Layer("Output", (5, 5), **RA25["target"]),
    )
    return Design(layers, chain(layers, 0.3), NetworkParams.ra25(), seed, {})


def _mean_drive(coding: Coding, values: Any) -> float:
    sample = values[:: 1 + len(values) * coding.size // 2**22]
    return float(np.clip(np.maximum(coding.encode(sample), 0).mean(dtype=np.float64), 1e-3, 1))


def for_patterns(task: Patterns, hidden: int | Sequence[int], seed: int) -> Design:
    """Codings and settings that suit this task; docs/network.md lists them."""
    if not checks.instance("task", task, Patterns).targets:
        raise ValueError("The task has no targets, so there is nothing to learn")
    sizes = hidden if isinstance(hidden, Sequence) else [hidden]
    codings = {name: Coding.for_input(x) for name, x in task.inputs.items()}
    codings |= {name: Coding.for_target(name, x) for name, x in task.targets.items()}

    def layer(name: str, values: Any, kind: str) -> Layer:
        coding = codings[name]
        shape = coding.shape if coding.size == coding.columns and coding.shape else coding.size
        made = Layer(name, shape, **RA25[kind]).replace(nominal=_mean_drive(coding, values))
        if kind == "input":
            return made
        return made.replace(gi_gain=min(1.1, 0.35 / math.sqrt(made.nominal)), clamp_ge=1.1)

    inputs = [layer(name, x, "input") for name, x in task.inputs.items()]
    targets = [layer(name, x, "target") for name, x in task.targets.items()]
    middle = []
    for number, size in enumerate(sizes, 1):
        name = "Hidden" if len(sizes) == 1 else f"Hidden{number}"
        while name in codings:
            name += "_"
        middle.append(Layer(name, checks.whole("Each of hidden", size), **RA25["hidden"]))
    paths = [
        Path(a.name, b.name, rel=1 / len(inputs)) for a in inputs for b in middle[:1] or targets
    ]
    paths += chain(middle, 0.2)
    for last in middle[-1:]:
        paths += [Path(last.name, x.name) for x in targets]
        paths += [Path(x.name, last.name, rel=0.2 / len(targets)) for x in targets]
    params = NetworkParams.ra25(lrate=0.1, lrate_decay=max(USUAL_ITEMS, USUAL_EPOCHS * len(task)))
    return Design((*inputs, *middle, *targets), tuple(paths), params, seed, codings)
