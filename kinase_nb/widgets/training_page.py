"""The kinase notebook's explorers that train networks over many seeds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb import checks
from kinase_nb.experiments.feedback import CHECKPOINTS, CONDITIONS
from kinase_nb.widgets.common import banded, signed, spread
from kinase_nb.widgets.controls import menu, notches
from kinase_nb.widgets.plots import SERIES, Axis, Mark, Panel, View
from kinase_nb.widgets.runner import Runner

_SEEDS = [1, 2, 3, 5, 10, 20, 50]


def _count(seeds: int) -> str:
    return "One seed" if seeds == 1 else f"Means of {seeds} seeds, with their range shaded"


def feedback_demo() -> Runner:
    """Hidden neurons' CaP − CaD against backpropagation's δ, with feedback and without."""

    def view(demo: Any, values: Mapping[str, Any]) -> View:
        tables = {}
        for n, name in enumerate(demo.conditions):
            tables[f"r, {name}"] = spread(demo.trials, np.nan_to_num(demo.r[n]))
            tables[f"correct, {name}"] = spread(demo.trials, demo.correct[n])
        for name, delta, kinase in zip(demo.conditions[:2], demo.delta, demo.kinase, strict=False):
            tables[name] = {"delta": delta, "kinase": kinase}
        r = demo.r[:, :, demo.trials <= values["sample_at"]][:, :, -1].mean(axis=1)
        correct = demo.correct[:, :, -1].mean(axis=1)
        when = f"After {values['sample_at']:,} trials" if values["sample_at"] else "Before training"
        readout = (
            f"{_count(demo.r.shape[1])}. {when}, "
            f"r = {signed(r[0], 2)} with feedback and {signed(r[1], 2)} without. In the end "
            f"{correct[0]:.0%} and {correct[1]:.0%} of new patterns are classed right."
        )
        return View(tables, readout)

    controls = {
        "task": menu(
            "The class is", {"the first group": "distractors", "a sum of two groups": "sum"}
        ),
        "seeds": notches("Seeds", 10, _SEEDS),
        "sample_at": notches("Show neurons after (trials)", 0, CHECKPOINTS),
    }
    delta, kinase = (
        Axis("Backpropagation's δ (a.u.)", -1.5, 1.5),
        Axis("CaP − CaD (a.u.)", -0.15, 0.15),
    )
    panels = [
        Panel(
            f"Hidden neurons, {name}",
            delta,
            kinase,
            [Mark("dots", name, "delta", "kinase", color=color, width=0.25)],
        )
        for name, color in zip(CONDITIONS[:2], SERIES, strict=False)
    ]
    trials = Axis("Training trials", 0, CHECKPOINTS[-1])
    for title, key, y in (
        ("Their correlation, trial by trial", "r", Axis("r", -0.25, 1)),
        ("New patterns classed right", "correct", Axis("Share (chance is 0.25)", 0, 1)),
    ):
        pairs = zip(CONDITIONS, SERIES, strict=False)
        marks = [mark for name, color in pairs for mark in banded(f"{key}, {name}", name, color)]
        panels.append(Panel(title, trials, y, marks))
    demo = kn.experiments.feedback_demo
    return Runner(demo, controls, {}, panels, view, height=210, digest=False, preview={"seeds": 1})


def compare(question: str = "stabilisers") -> Runner:
    """The conditions of one of ``kn.experiments.QUESTIONS``, side by side."""
    questions = kn.experiments.QUESTIONS
    name, conditions = questions[checks.choice("question", question, questions)]
    setup, hogs = kn.experiments.SETUPS[name], question == "hogs"
    colors = dict(zip(conditions, SERIES, strict=False))

    def view(result: Any, _: Mapping[str, Any]) -> View:
        tables, measure = {}, result.busiest if hogs else result.overall
        for n, label in enumerate(conditions):
            if hogs:
                tables[label] = {"target": result.target[n, 0], "activity": result.relative[n, 0]}
            else:
                tables[label] = spread(result.trials, result.accuracy[n])
            tables[f"seeds, {label}"] = {"value": measure[n], "row": np.full_like(measure[n], -n)}
        seeds = measure.shape[1]
        if hogs:
            what = f"{_count(seeds).split(',')[0]}. The busiest neuron, over its layer's mean"
            numbers = [f"{x:.1f}" for x in result.busiest.mean(axis=1)]
        else:
            what = f"{_count(seeds)}. Accuracy at the end"
            numbers = [f"{x:.0%}" for x in result.final.mean(axis=1)]
        listed = "; ".join(f"{label}: {x}" for label, x in zip(conditions, numbers, strict=True))
        return View(
            tables | {"equal": {"x": [0.5, 2], "y": [0.5, 2]}},
            f"{what}. {listed[0].upper()}{listed[1:]}.",
        )

    rows = Axis("", 0.5 - len(conditions), 0.5, {-n: label for n, label in enumerate(conditions)})
    dots = [Mark("dots", f"seeds, {x}", "value", "row", color=color) for x, color in colors.items()]
    if hogs:
        marks = [
            Mark("dots", x, "target", "activity", x, colors[x], width=0.4) for x in list(colors)[:2]
        ]
        marks.append(Mark("dashes", "equal", "x", "y", "on target", hover=False))
        x, y = Axis("Target, TrgAvg", 0.4, 2.1), Axis("Activity / the layer's mean", 0, 4)
        first = Panel("One seed's hidden neurons", x, y, marks)
        second = Panel("Each seed's busiest neuron", Axis(y.label, 1, 5), rows, dots)
    else:
        marks = [mark for x, color in colors.items() for mark in banded(x, x, color)]
        trials = Axis("Training trials", 0, setup.epochs * setup.trials_per_epoch)
        first = Panel(f"Learning the task “{name}”", trials, Axis("Accuracy", 0, 1), marks)
        second = Panel("Each seed", Axis("Mean accuracy over all of training", 0, 1), rows, dots)
    return Runner(
        kn.experiments.compare,
        {"seeds": notches("Seeds", 10, _SEEDS)},
        {},
        [first, second],
        view,
        digest=False,
        fixed={"question": question},
        preview={"seeds": 1},
    )
