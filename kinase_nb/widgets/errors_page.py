"""Explorers that set Hebbian against error-driven learning, on rate networks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb import checks
from kinase_nb.experiments.error_driven import LEARNERS, SHARES
from kinase_nb.widgets.common import signed
from kinase_nb.widgets.controls import menu, notches, seed_slider, slider
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.movie import Movie, frame_at
from kinase_nb.widgets.plots import BLUE, GREEN, GREY, ORANGE, RED, SERIES, Axis, Mark, Panel, View
from kinase_nb.widgets.runner import Runner


def rule_comparison() -> Explorer:
    """Hebb, STDP, BCM, CHL and kinase on rising, falling and steady activity."""
    names = "Hebb", "STDP", "BCM", "CHL", "kinase"

    def view(rivals: Any, _: Mapping[str, Any]) -> View:
        tables = {
            name: {"condition": np.arange(4), "change": x} for name, x in rivals.relative.items()
        }
        tables["window"] = {"lag_ms": rivals.lag_ms, "change": 1000 * rivals.window}
        apart = [name for name, x in rivals.relative.items() if abs(x[0] - x[1]) > 1e-6]
        listed = " and ".join(apart) or "none"
        return View(
            tables,
            f"Rules that tell a rise from a fall: {listed}. Each is scaled to its largest.",
        )

    controls = {
        "low_hz": slider("Low rate (Hz)", 25, 0, 50, 5),
        "high_hz": slider("High rate (Hz)", 50, 50, 100, 5),
        "theta_hz": slider("BCM's threshold (Hz)", 35, 0, 100, 5),
        "depression": slider("STDP: down / up", 1.05, 0.5, 1.5, 0.05),
    }
    presets: dict[str, dict[str, Any]] = {
        "STDP favours growth": {"depression": 0.7},
        "A high threshold": {"theta_hz": 60},
    }
    x = Axis("", -0.5, 3.5, {0: "rise", 1: "fall", 2: "low", 3: "high"})
    panels = [
        Panel(
            name,
            x,
            Axis("Weight change", -1, 1),
            [Mark("bars", name, "condition", "change", color=color)],
        )
        for name, color in zip(names, SERIES, strict=False)
    ]
    window = [Mark("line", "window", "lag_ms", "change", color=BLUE)]
    lag = Axis("Receiver's spike − sender's (ms)", -100, 100)
    panels.append(Panel("STDP's window", lag, Axis("Change × 1,000", -8, 8), window))
    return Explorer(kn.experiments.rule_comparison, controls, presets, panels, view, height=160)


def three_tasks() -> Movie:
    """Who solves the easy, the hard and the impossible task?"""
    names = [*LEARNERS, "Hebbian hidden layer"]

    def view(run: Any, values: Mapping[str, Any]) -> View:
        epochs = np.arange(1, frame_at(values, len(run.solved[names[0]])) + 2)
        pattern, unit = np.indices(run.inputs.shape)
        tables = {
            "solved": {
                "epoch": epochs,
                **{name: x[: len(epochs)] for name, x in run.solved.items()},
            },
            "patterns": {"input": unit + 1, "pattern": -pattern, "on": run.inputs},
        }
        listed = "; ".join(f"{name} {x[len(epochs) - 1]:.0%}" for name, x in run.solved.items())
        return View(
            tables,
            f"Runs, of {values['seeds']}, that get all four right in epoch {epochs[-1]}: {listed}.",
        )

    controls = {"task": menu("Task", {name: name for name in ("easy", "hard", "impossible")})}
    presets = {"Hard": {"task": "hard"}, "Impossible": {"task": "impossible"}}
    rows = Axis("", -3.5, 0.5, {0: "class A ", -1: "class A", -2: "class B ", -3: "class B"})
    patterns = [Mark("cells", "patterns", "input", "pattern", z="on", width=0.85, hover=False)]
    curves = [
        Mark("dashes" if "Hebbian" in name else "line", "solved", "epoch", name, name, color)
        for name, color in zip(names, SERIES, strict=False)
    ]
    inputs = Axis("Input", 0.5, 4.5, {n: str(n) for n in range(1, 5)})
    panels = [
        Panel("The four patterns", inputs, rows, patterns, Axis("Off – on", 0, 1)),
        Panel("Solved", Axis("Epoch", 0, 200), Axis("Share of runs", 0, 1), curves, wide=True),
    ]
    return Movie(
        kn.experiments.three_tasks, controls, presets, panels, view, 220, False, {"seeds": 30}
    )


def hebbian_share(network: str = "rate") -> Runner:
    """Does a little Hebbian learning help a "rate" or a "spiking" network with new patterns?"""

    def view(run: Any, _: Mapping[str, Any]) -> View:
        mean, seeds = run.held_out.mean(axis=1), run.held_out.shape[1]
        error = run.held_out.std(axis=1) / max(1, seeds - 1) ** 0.5
        table = {
            "setting": np.arange(len(mean)),
            "new": mean,
            "low": mean - error,
            "high": mean + error,
        }
        listed = "; ".join(
            f"{x:.0%} with {share:g}" for share, x in zip(run.shares, mean, strict=True)
        )
        count = "One seed" if seeds == 1 else f"Means of {seeds} seeds"
        return View(
            {"pairs": table | {"trained": run.trained.mean(axis=1)}},
            f"{count}. New pairs named wrongly, by the Hebbian share: {listed}.",
        )

    shares = SHARES[checks.choice("network", network, SHARES)]
    x = Axis(
        "Share of Hebbian learning", -0.5, 4.5, {n: f"{share:g}" for n, share in enumerate(shares)}
    )
    marks = [
        Mark("bars", "pairs", "setting", "new", "new pairs", ORANGE),
        Mark("whiskers", "pairs", "setting", "low", "standard error", GREY, z="high"),
        Mark("dots", "pairs", "setting", "trained", "training pairs", BLUE),
    ]
    panels = [Panel(f"Errors of the {network} network", x, Axis("Share of pairs", 0, 0.3), marks)]
    controls = {"seeds": notches("Seeds", 10, [1, 2, 3, 5, 10, 30])}
    how: dict[str, Any] = {"height": 200, "digest": False, "fixed": {"network": network}}
    return Runner(
        kn.experiments.hebbian_share, controls, {}, panels, view, **how, preview={"seeds": 1}
    )


def phase_gradient() -> Explorer:
    """A hidden unit's change between the phases, against backpropagation's error."""

    def view(run: Any, _: Mapping[str, Any]) -> View:
        reach = np.abs(run.delta).max()
        tables = {
            "units": {"delta": run.delta, "change": run.change},
            "equal": {"x": [-reach, reach], "y": [-reach, reach]},
        }
        if not run.change.any():
            return View(tables, "With no feedback, the hidden units do not change at all.")
        return View(tables, f"The median cosine between h⁺ − h⁻ and δ is {signed(run.cosine, 3)}.")

    controls = {
        "weights": slider("Size of the weights", 1, 0.25, 3, 0.25),
        "feedback": slider("Strength of the feedback", 1, 0, 1, 0.1),
        "seed": seed_slider(),
    }
    presets = {
        "No feedback": {"feedback": 0.0},
        "Weak feedback": {"feedback": 0.1},
        "Large weights": {"weights": 3.0},
    }
    marks = [
        Mark("dashes", "equal", "x", "y", "equal", hover=False),
        Mark(
            "dots", "units", "delta", "change", "a hidden unit, for one pattern", GREEN, width=0.35
        ),
    ]
    x, y = Axis("Backpropagation's δ", -0.3, 0.3), Axis("(h⁺ − h⁻) / feedback", -0.3, 0.3)
    panels = [Panel("Twenty untrained networks", x, y, marks)]
    return Explorer(kn.experiments.phase_gradient, controls, presets, panels, view)


def vanishing_gradients() -> Explorer:
    """An error fades on its way back through saturating units."""

    def view(run: Any, _: Mapping[str, Any]) -> View:
        logs = {name: np.log10(np.maximum(x[::-1], 1e-30)) for name, x in run.size.items()}
        readout = (
            f"At the lowest layer the error is {run.size['logistic'][0]:.1g} times its size "
            f"at the top with logistic units, and {run.size['relu'][0]:.1g} times "
            "with rectified ones."
        )
        return View({"layers": {"depth": np.arange(len(logs["relu"])), **logs}}, readout)

    controls = {
        "layers": slider("Hidden layers", 8, 2, 12),
        "variance": notches("Variance of the weights", 0.02, [0.005, 0.01, 0.02, 0.05, 0.1]),
        "seed": seed_slider(),
    }
    marks = [
        Mark("line", "layers", "depth", "logistic", "logistic", RED),
        Mark("line", "layers", "depth", "relu", "rectified linear", BLUE),
    ]
    x, y = Axis("Layers below the top one", 0, 11), Axis("log₁₀ of the error's size", -6, 2)
    presets: dict[str, dict[str, Any]] = {"Larger weights": {"variance": 0.1}}
    panels = [Panel("The error on its way back", x, y, marks)]
    return Explorer(kn.experiments.vanishing_gradients, controls, presets, panels, view, height=220)
