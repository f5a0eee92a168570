"""The Hebbian notebook's explorers of correlations."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.results import show_number
from kinase_nb.widgets.controls import menu, notches, seed_slider, slider
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.movie import Movie, frame_at
from kinase_nb.widgets.plots import BLUE, GREEN, GREY, ORANGE, RED, Axis, Mark, Panel, View


def three_inputs() -> Explorer:
    """The page's exercise, a step at a time."""

    def view(run: Any, values: Mapping[str, Any]) -> View:
        def listed(numbers: Any) -> str:
            return f"({', '.join(map(show_number, numbers))})".replace("-", "−")

        x, y, rate = run.x[-1], run.y[-1], values["learning_rate"]
        readout = (
            f"Step {len(run.y)}: x = {listed(x)} and w = {listed(run.weights[-2])}, so "
            f"y = {listed([y])[1:-1]}. Adding ε·x·y = {listed(rate * x * y)} "
            f"gives w = {listed(run.weights[-1])}."
        )
        steps = {"step": np.arange(len(run.weights))}
        for name, w in (("weight", run.weights), ("share", run.direction)):
            steps |= {f"{name} 1 and 2": w[:, 0], f"{name} 3": w[:, 2]}
        return View({"steps": steps}, readout)

    controls = {
        "steps": notches("Steps", 1, [*range(1, 13), 20, 40, 100]),
        "learning_rate": notches("Learning rate, ε", 1, [0.01, 0.03, 0.1, 0.3, 1]),
    }
    presets: dict[str, dict[str, Any]] = {
        "Three passes": {"steps": 12},
        "Long and slow": {"steps": 100, "learning_rate": 0.1},
    }

    def marks(name: str) -> list[Mark]:
        return [
            mark
            for which, label, color in (("1 and 2", "inputs 1 and 2", RED), ("3", "input 3", BLUE))
            for mark in (
                Mark("line", "steps", "step", f"{name} {which}", label, color),
                Mark("dots", "steps", "step", f"{name} {which}", color=color, width=0.45),
            )
        ]

    step = Axis("Step", 0, 6)
    panels = [
        Panel("The weights", step, Axis("w", -1, 4), marks("weight")),
        Panel("Their direction", step, Axis("w / ‖w‖", -1, 1), marks("share")),
    ]
    return Explorer(kn.experiments.three_inputs, controls, presets, panels, view, height=220)


def principal_axes(update: Callable[..., Any] | None = None) -> Movie:
    """A weight vector turns toward the first component. ``update`` adds a rule of your own."""

    def view(run: Any, values: Mapping[str, Any]) -> View:
        now = frame_at(values, len(run.steps))
        tables: dict[str, Any] = {"points": dict(zip("xy", run.points[:300].T, strict=True))}
        tables["component"] = dict(zip("xy", np.outer(run.axes[0], [-4, 4]), strict=True))
        for n in range(2):
            shown = slice(now + 1 if n < run.cosine.shape[1] else 0)
            tips = run.direction[shown, n % run.cosine.shape[1]][-1:]
            tables[f"arrow {n + 1}"] = dict(
                zip("xy", np.vstack([0 * tips, 3 * tips]).T, strict=True)
            )
            columns = {"cosine": run.cosine[shown, -n], "log10_length": run.log10_length[shown, -n]}
            tables[f"unit {n + 1}"] = {"step": run.steps[shown], **columns}
        length = run.log10_length[now, 0]
        readout = (
            f"After {run.steps[now]:,} steps, the cosine with the first component is "
            f"{run.cosine[now, 0]:.3f}, and the weights' length is "
            + (f"{10**length:.2f}." if length < 3 else f"10^{length:.1f}.")
        )
        return View(tables, readout, {"unit 2": "unit 2" * (run.cosine.shape[1] > 1)})

    rules = {"Hebb": "hebb", "Oja": "oja", "Sanger, two units": "sanger"}
    controls = {
        "rule": menu("Rule", ({update.__name__: update} if update else {}) | rules),
        "learning_rate": notches(
            "Learning rate, ε", 0.004, [0.001, 0.002, 0.004, 0.01, 0.02, 0.05]
        ),
        "stretch": slider("The cloud's length / width", 2, 1, 5, 0.1),
        "shift": slider("Its distance from the origin", 0, 0, 2.5, 0.1),
        "seed": seed_slider(),
    }
    presets: dict[str, dict[str, Any]] = {
        "Oja": {"rule": "oja"},
        "Sanger": {"rule": "sanger"},
        "Not centred": {"rule": "oja", "shift": 2.0},
    }
    units = (1, RED), (2, BLUE)
    cloud = [
        Mark("dots", "points", "x", "y", width=0.25, hover=False),
        Mark("dashes", "component", "x", "y", "first component", GREEN, hover=False),
        *(
            Mark("line", f"arrow {n}", "x", "y", f"unit {n}", color, hover=False)
            for n, color in units
        ),
    ]
    step = Axis("Step", 0, 3000)

    def curves(column: str) -> list[Mark]:
        return [Mark("line", f"unit {n}", "step", column, color=color) for n, color in units]

    panels = [
        Panel(
            "The weights' direction",
            Axis("Input 1", -5, 5),
            Axis("Input 2", -5, 5),
            cloud,
        ),
        Panel("Match with its component", step, Axis("|cosine|", 0, 1), curves("cosine")),
        Panel("Length of the weights", step, Axis("log₁₀ ‖w‖", -1, 2), curves("log10_length")),
    ]
    return Movie(kn.experiments.principal_axes, controls, presets, panels, view, height=240)


def conditional_weights() -> Movie:
    """CPCA's weights settle on P(x | y)."""

    def view(run: Any, values: Mapping[str, Any]) -> View:
        now = frame_at(values, len(run.steps))
        w, goal = run.weights[: now + 1], run.goal
        tables = {
            "weights": {"step": run.steps[: now + 1], "first": w[:, 0], "second": w[:, 1]},
            "goals": {"step": run.steps, "first": goal[:, 0], "second": goal[:, 1]},
        }
        readout = (
            f"After {run.steps[now]:,} steps the weights are {w[-1, 0]:.2f} and {w[-1, 1]:.2f}. "
            f"P(x | y) is {goal[now, 0]:.2f} and {goal[now, 1]:.2f}."
        )
        return View(tables, readout)

    controls = {
        "first": slider("P(input 1 on | unit on)", 0.9, 0, 1, 0.05),
        "second": slider("P(input 2 on | unit on)", 0.1, 0, 1, 0.05),
        "active": slider("P(unit on)", 0.3, 0, 1, 0.05),
        "learning_rate": notches("Learning rate, ε", 0.005, [0.001, 0.002, 0.005, 0.02, 0.1]),
        "swap": menu("The world", {"stays the same": False, "changes halfway": True}),
    }
    presets: dict[str, dict[str, Any]] = {
        "A rare unit": {"active": 0.05},
        "A new world": {"swap": True},
    }
    marks = [
        Mark("line", "weights", "step", "first", "weight 1", ORANGE),
        Mark("line", "weights", "step", "second", "weight 2", BLUE),
        Mark("dashes", "goals", "step", "first", "P(x | y)", GREY, hover=False),
        Mark("dashes", "goals", "step", "second", color=GREY, hover=False),
    ]
    panels = [Panel("The two weights", Axis("Step", 0, 10_000), Axis("Weight", 0, 1), marks)]
    return Movie(kn.experiments.conditional_weights, controls, presets, panels, view, height=220)
