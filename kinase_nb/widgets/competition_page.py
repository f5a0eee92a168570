"""The Hebbian notebook's explorers of competition and of BCM."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.arrays import Array
from kinase_nb.experiments.self_organising import PATCHES
from kinase_nb.experiments.threshold import DARK_STEPS, LIGHT_STEPS
from kinase_nb.widgets.controls import menu, notches, seed_slider, slider
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.movie import Movie, frame_at
from kinase_nb.widgets.plots import BLUE, GREEN, GREY, ORANGE, RED, SERIES, Axis, Mark, Panel, View

_BLANK = Axis("", 0, 1)
_SIGMAS = [0.1, 0.5, 1, 2, 3, 5]


def _sheet(fields: Array, columns: int) -> dict[str, Array]:
    """(unit, row, column) as the cells of one picture, each unit scaled to its own largest."""
    largest = np.abs(fields).max(axis=(1, 2), keepdims=True)
    padded = np.pad(fields / largest, ((0, 0), (0, 1), (0, 1)))
    _, high, wide = padded.shape
    picture = padded.reshape(-1, columns, high, wide).swapaxes(1, 2).reshape(-1, columns * wide)
    y, x = np.indices(picture[:-1, :-1].shape)
    return {"x": x, "y": y, "weight": picture[-2::-1, :-1]}


def som_unfolding() -> Movie:
    """A self-organising map unfolds over its data."""

    def view(run: Any, values: Mapping[str, Any]) -> View:
        now = frame_at(values, len(run.steps))
        tables: dict[str, Any] = {"points": dict(zip("xy", run.points[:500].T, strict=True))}
        for name, grid in (
            ("rows", run.weights[now]),
            ("columns", run.weights[now].swapaxes(0, 1)),
        ):
            # To and fro, so that one line draws them all.
            path = np.vstack([row[:: (-1) ** n] for n, row in enumerate(grid)])
            tables[name] = dict(zip("xy", path.T, strict=True))
        tables["order"] = {
            "log10_step": np.log10(run.steps[: now + 1] + 1),
            "r": run.order[: now + 1],
        }
        readout = (
            f"After {run.steps[now]:,} steps, distance on the grid and distance in the data "
            f"correlate with r = {run.order[now]:.2f}."
        )
        return View(tables, readout)

    controls = {
        "sigma": notches("Neighbourhood at the start", 5, _SIGMAS),
        "data": menu("Data", {"a square": "square", "a ring": "ring", "two clusters": "clusters"}),
        "seed": seed_slider(),
    }
    presets: dict[str, dict[str, Any]] = {
        "No neighbours": {"sigma": 0.1},
        "Near neighbours only": {"sigma": 1},
        "Two clusters": {"data": "clusters"},
    }
    mesh = [
        Mark("dots", "points", "x", "y", "data", width=0.25, hover=False),
        Mark("line", "rows", "x", "y", "the grid's rows", RED, hover=False),
        Mark("line", "columns", "x", "y", "its columns", BLUE, hover=False),
    ]
    steps = Axis("Step", 0, 3.75, {0: "1", 1: "10", 2: "100", 3: "1,000"})
    panels = [
        Panel("Each unit's two weights", Axis("Input 1", 0, 1), Axis("Input 2", 0, 1), mesh),
        Panel(
            "Order",
            steps,
            Axis("r", -0.2, 1),
            [Mark("line", "order", "log10_step", "r", color=GREEN)],
        ),
    ]
    return Movie(
        kn.experiments.som_unfolding, controls, presets, panels, view, height=330, digest=False
    )


def lines(update: Callable[..., Any] | None = None) -> Movie:
    """Competing units find the lines in pairs of lines. ``update`` adds a rule of your own."""

    def view(run: Any, values: Mapping[str, Any]) -> View:
        now = frame_at(values, len(run.steps))
        scores = {name: getattr(run, name)[: now + 1] for name in ("steps", "unique", "covered")}
        readout = (
            f"After {run.steps[now]:,} patterns, {run.covered[now]} of the 10 lines have a unit "
            f"that matches them, and {run.unique[now]} have a winner of their own."
        )
        unit, row, column = np.indices(run.weights[now].shape)
        cells = {
            "x": 6 * (unit % 5) + column,
            "y": 22 - 6 * (unit // 5) - row,
            "weight": run.weights[now],
        }
        return View({"weights": cells, "scores": scores}, readout)

    rules = {"hard: the winners learn": "hard", "soft: all, by a softmax": "soft"}
    controls = {
        "rule": menu("Competition", ({update.__name__: update} if update else {}) | rules),
        "winners": slider("Winners (if hard)", 2, 1, 20),
        "beta": notches("Sharpness (if soft)", 2, [0.5, 1, 2, 4, 8]),
        "fairness": slider("Handicap for busy units", 0, 0, 20, 5),
        "seed": seed_slider(),
    }
    presets: dict[str, dict[str, Any]] = {
        "One winner": {"winners": 1},
        "Three": {"winners": 3},
        "No competition": {"winners": 20},
        "Soft": {"rule": "soft"},
    }
    scores = [
        Mark("line", "scores", "steps", "covered", "matched by a unit", RED),
        Mark("dashes", "scores", "steps", "unique", "with a winner of their own", BLUE),
    ]
    weights = [Mark("cells", "weights", "x", "y", z="weight", width=1, hover=False)]
    panels = [
        Panel(
            "The weights of the 20 units",
            Axis("", -1, 29),
            Axis("", -1, 23),
            weights,
            Axis("Weight", 0, 1),
        ),
        Panel("Lines found", Axis("Patterns seen", 0, 1350), Axis("Lines", 0, 10), scores),
    ]
    return Movie(kn.experiments.lines, controls, presets, panels, view, height=260, digest=False)


def oriented_fields() -> Movie:
    """Edge detectors grow from photographs."""

    def view(run: Any, values: Mapping[str, Any]) -> View:
        now = frame_at(values, len(run.steps))
        scores = {"step": run.steps, "oriented": run.oriented, "angle": run.neighbours / 45}
        tables = {
            "fields": _sheet(run.fields[now], 10),
            "scores": {k: x[: now + 1] for k, x in scores.items()},
        }
        readout = (
            f"After {run.steps[now]:,} patches the fields are {run.oriented[now]:.2f} oriented, "
            f"from 0 to 1. Neighbours differ by {run.neighbours[now]:.0f}°; chance is 45°."
        )
        return View(tables, readout)

    controls = {
        "images": menu("Images", {"photographs": "photographs", "noise": "noise"}),
        "sigma": notches("Neighbourhood at the start", 3, _SIGMAS),
        "seed": seed_slider(),
    }
    presets: dict[str, dict[str, Any]] = {
        "Noise": {"images": "noise"},
        "No neighbours": {"sigma": 0.1},
    }
    scores = [
        Mark("line", "scores", "step", "oriented", "how oriented", RED),
        Mark("line", "scores", "step", "angle", "neighbours' angle / 45°", BLUE),
    ]
    fields = [Mark("image", "fields", "x", "y", z="weight", hover=False)]
    panels = [
        Panel(
            "What each of 100 units likes",
            _BLANK,
            _BLANK,
            fields,
            Axis("Dark – light", -1, 1),
        ),
        Panel(
            "Orientation and order", Axis("Patches seen", 0, PATCHES), Axis("Score", 0, 1.2), scores
        ),
    ]
    return Movie(
        kn.experiments.oriented_fields, controls, presets, panels, view, height=330, digest=False
    )


def bcm_curve() -> Explorer:
    """BCM's threshold divides depression from potentiation."""

    def view(curve: Any, values: Mapping[str, Any]) -> View:
        tables = {"curve": vars(curve), "threshold": {"theta": [values["theta"]]}}
        readout = (
            f"The synapse weakens for y below {values['theta']:g}, by at most "
            f"{abs(curve.change.min()):.2f}, and strengthens above."
        )
        return View(tables, readout)

    controls = {
        "theta": slider("Threshold, θ", 2, 0, 5, 0.1),
        "x": slider("Sender's activity, x", 1, 0, 1, 0.1),
    }
    presets = {"After silence": {"theta": 0.5}, "After much activity": {"theta": 4.0}}
    marks = [
        Mark("line", "curve", "y", "change", color=RED),
        Mark("rule", "threshold", "theta", label="θ"),
    ]
    panels = [
        Panel(
            "BCM's rule",
            Axis("Receiver's activity, y", 0, 6),
            Axis("x·y·(y − θ)", -6.5, 10, grows=False),
            marks,
        )
    ]
    return Explorer(kn.experiments.bcm_curve, controls, presets, panels, view, height=260)


def dark_rearing() -> Movie:
    """A BCM unit becomes selective, and is then put in the dark; beside the published data."""
    published = {}
    for name, rows in kn.experiments.DARK_REARING_DATA.items():
        hz, change, bar = np.transpose(rows)
        published[name] = {
            "log10_hz": np.log10(hz),
            "change": change,
            "low": change - bar,
            "high": change + bar,
        }

    def view(run: Any, values: Mapping[str, Any]) -> View:
        shown = slice(frame_at(values, len(run.steps)) + 1)
        time = {"step": run.steps[shown], "theta": run.threshold[shown]}
        time |= {f"pattern {n + 1}": y for n, y in enumerate(run.responses[shown].T)}
        before, after = (kn.experiments.bcm_curve(theta) for theta in (run.before, run.after))
        tables = {
            "time": time,
            "dark_time": {"start": [LIGHT_STEPS], "end": [LIGHT_STEPS + DARK_STEPS]},
            "model": {"y": before.y, "normal": before.change, "dark": after.change},
        }
        readout = (
            f"Weakening turns into strengthening at y = {run.before:.1f} in the light, and at "
            f"{run.after:.1f} just after it goes."
        )
        return View(tables | published, readout)

    controls = {
        "brightness": slider("Brightness in the dark", 0.5, 0.2, 1, 0.05),
        "threshold_tau": notches(
            "τ of the threshold (steps)", 50, [10, 20, 50, 100, 300, 500, 700]
        ),
        "seed": seed_slider(),
    }
    presets: dict[str, dict[str, Any]] = {"A slow threshold": {"threshold_tau": 700}}
    step, dark = (
        Axis("Step", 0, LIGHT_STEPS + DARK_STEPS),
        Mark("span", "dark_time", "start", z="end", label="dark"),
    )
    responses = [
        Mark("line", "time", "step", f"pattern {n + 1}", color=SERIES[n]) for n in range(4)
    ]
    rearing = ("normal", ORANGE), ("dark", BLUE)
    data = [
        mark
        for name, color in rearing
        for mark in (
            Mark("line", name, "log10_hz", "change", name, color),
            Mark("whiskers", name, "log10_hz", "low", color=color, z="high"),
        )
    ]
    model = [Mark("line", "model", "y", name, name, color) for name, color in rearing]
    hz = Axis("Stimulation (Hz)", -1.1, 2.1, {-1: "0.1", 0: "1", 1: "10", 2: "100"})
    panels = [
        Panel("The response to each of four patterns", step, Axis("y", 0, 6), [dark, *responses]),
        Panel(
            "The threshold",
            step,
            Axis("θ", 0, 8),
            [dark, Mark("line", "time", "step", "theta", color=GREY)],
        ),
        Panel(
            "The model's rule",
            Axis("Receiver's activity, y", 0, 6),
            Axis("y·(y − θ)", -6, 10, grows=False),
            model,
        ),
        Panel("Rat visual cortex", hz, Axis("Change (%)", -20, 30), data),
    ]
    return Movie(kn.experiments.dark_rearing, controls, presets, panels, view, height=190)
