"""The explorers of the temporal-derivative notebook."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.params import MINUS_MS, TRIAL_MS
from kinase_nb.results import show_number
from kinase_nb.widgets.common import (
    NAMED_SHADE,
    PLUS_PHASE,
    SHADE,
    TIME,
    level_sliders,
    trace,
    traces,
    verdict,
)
from kinase_nb.widgets.controls import menu, notches, seed_slider, slider, start_menu
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.plots import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    Axis,
    Mark,
    Panel,
    View,
)

_LEVEL = Axis("Activity (a.u.)", 0, 100)
_INTEGRATORS = [
    NAMED_SHADE,
    trace("driver", "driver", kind="dashes"),
    trace("fast", "fast", RED),
    trace("slow", "slow", BLUE),
]


def _integrator_controls() -> dict[str, Any]:
    return {
        **level_sliders(),
        "fast_tau": slider("Fast τ (ms)", 20, 1, 100),
        "slow_tau": slider("Slow τ (ms)", 40, 1, 100),
        "start": start_menu(),
    }


def temporal_derivative() -> Explorer:
    """A fast and a slow integrator follow a prediction, then an outcome."""

    def view(run: Any, _: Mapping[str, Any]) -> View:
        table = traces(driver=run.driver, fast=run.fast, slow=run.slow)
        return View(table | PLUS_PHASE, f"dWt = fast − slow at the end = {verdict(run.dwt)}")

    presets: dict[str, dict[str, Any]] = {
        "Fall": {"outcome": 20},
        "Rise, from low": {"prediction": 20, "outcome": 50},
        "Steady": {"outcome": 50},
        "Tiny fall": {"outcome": 49},
        "Swap the τ": {"fast_tau": 40, "slow_tau": 20},
        "Too slow": {"outcome": 50, "slow_tau": 70},
    }
    panel = Panel("Two integrators follow one driver", TIME, _LEVEL, _INTEGRATORS)
    return Explorer(kn.temporal_derivative, _integrator_controls(), presets, [panel], view)


def learning_moment() -> Explorer:
    """Choose when to read fast − slow, and see the peaks that could time it."""

    def view(moment: Any, values: Mapping[str, Any]) -> View:
        run, (start_ms, end_ms) = moment.run, moment.plus_phases.T
        tables = traces(
            driver=run.driver,
            fast=run.fast,
            slow=run.slow,
            signed=run.fast - run.slow,
            diff=run.diff,
        ) | {
            "plus_phase": {"start_ms": start_ms, "end_ms": end_ms},
            "peaks": {"time_ms": moment.peak_ms, "height": moment.peak_height},
            "reading": {"time_ms": [values["read_ms"]]},
        }
        peaks = zip(moment.peak_height, moment.peak_ms, strict=True)
        listed = ", ".join(f"{height:.2f} at {t} ms" for height, t in peaks) or "none"
        return View(
            tables,
            f"dWt at {values['read_ms']} ms = {verdict(moment.dwt)}. Peaks of diff: {listed}.",
        )

    controls = _integrator_controls() | {
        "then": menu("After 200 ms", {"a second trial": "repeat", "the outcome stays": "hold"}),
        "read_ms": slider("Read at (ms)", TRIAL_MS - 1, 0, 2 * TRIAL_MS - 1),
    }
    late = {"start": "adapted", "then": "hold"}
    presets: dict[str, dict[str, Any]] = {
        "Read in the minus phase": {"read_ms": 236},
        "Too soon": {**late, "read_ms": 154},
        "Too late": {**late, "read_ms": 349},
        "No error": {"outcome": 50},
        "Large error": {"prediction": 20},
    }
    time = Axis("Time (ms)", 0, 2 * TRIAL_MS)
    reading = Mark("rule", "reading", "time_ms", label="read here", color=PURPLE)
    marks = [
        SHADE,
        trace("diff", "diff = |fast − slow|", GREEN),
        trace("signed", "fast − slow", GREY, "dashes"),
        Mark("dots", "peaks", "time_ms", "height", "peak", ORANGE, width=0.9),
        reading,
    ]
    panels = [
        Panel("The integrators", time, _LEVEL, [*_INTEGRATORS, reading]),
        Panel("Their difference", time, Axis("Difference (a.u.)", -15, 20), marks),
    ]
    return Explorer(kn.experiments.learning_moment, controls, presets, panels, view)


def pooled_timing() -> Explorer:
    """How reliably the first peak can be found in the spikes of few or many neurons."""
    colors = GREEN, ORANGE, SKY

    def view(pooled: Any, values: Mapping[str, Any]) -> View:
        examples = {f"diff_{k + 1}": pooled.run.diff[:, k] for k in range(len(colors))}
        counts, edges = np.histogram(pooled.peak_ms, np.arange(0, MINUS_MS + 1, 5))
        share = {"time_ms": edges[:-1] + 2.5, "percent": 100 * counts / counts.sum()}
        readout = (
            f"Pooling {values['neurons']:,}: the largest diff comes at "
            f"{pooled.peak_ms.mean():.0f} ms on average, "
            f"with a standard deviation of {pooled.spread_ms:.0f} ms."
        )
        return View(traces(**examples) | {"peak_times": share}, readout)

    controls = {
        "neurons": notches("Neurons pooled", 10, [1, 3, 10, 30, 100, 300, 1000]),
        "rate_hz": slider("Rate of each (Hz)", 50, 10, 100, 5),
        "seed": seed_slider(),
    }
    time = Axis("Time (ms)", 0, MINUS_MS)
    curves = [trace(f"diff_{k + 1}", f"trial {k + 1}", color) for k, color in enumerate(colors)]
    bars = Mark("bars", "peak_times", "time_ms", "percent", color=BLUE, width=4.5)
    panels = [
        Panel("diff in three minus phases", time, Axis("diff (Hz)", 0, 40), curves),
        Panel("When diff was largest, in 300 trials", time, Axis("Trials (%)", 0, 60), [bars]),
    ]
    presets = {"One neuron": {"neurons": 1}, "A thousand": {"neurons": 1000}}
    return Explorer(kn.experiments.pooled_timing, controls, presets, panels, view)


def jang_protocol() -> Explorer:
    """The experiment of Jang et al. beside what each model predicts."""
    data = kn.experiments.JANG_DATA
    names = [f"{a}→{b}" for a, b in zip(data.first_hz, data.second_hz, strict=True)]

    def view(model: Any, _: Mapping[str, Any]) -> View:
        change, sem = 100 * (data.epsp - 1), 100 * data.sem
        table = {
            "condition": np.arange(len(names)),
            "first_hz": data.first_hz,
            "second_hz": data.second_hz,
            "epsp_change_percent": change,
            "minus_sem": change - sem,
            "plus_sem": change + sem,
            "model": model.change,
            "model_relative": model.relative,
        }
        listed = "; ".join(
            f"{name}: {show_number(x)}" for name, x in zip(names, model.change, strict=True)
        )
        steady = f"{100 * model.relative[-1]:z.0f} %"
        readout = f"The model gives {listed}. Steady 50 Hz is {steady} of the rise."
        return View({"conditions": table}, readout.replace("-", "−"))

    models = {
        "CaP − CaD": "cascade",
        "fast − slow": "fast_slow",
        "full rule": "rule",
        "full rule with NMDA": "rule_nmda",
        "Hebb (x·y)": "hebb",
    }
    controls = {
        "model": menu("Model", models),
        "tau": slider("Slow or kinase τ (ms)", 40, 10, 80),
        "start": start_menu(),
    }
    presets: dict[str, dict[str, Any]] = {
        "Hebb": {"model": "hebb"},
        "Full rule": {"model": "rule"},
        "With NMDA": {"model": "rule_nmda"},
        "Full rule, adapted": {"model": "rule", "start": "adapted"},
        "Full rule, τ = 20 ms": {"model": "rule", "tau": 20},
    }
    x = Axis("First half → second half (Hz)", -0.6, 3.6, dict(enumerate(names)))
    measured = [
        Mark("bars", "conditions", "condition", "epsp_change_percent", "mean", SKY),
        Mark("whiskers", "conditions", "condition", "minus_sem", "± standard error", z="plus_sem"),
    ]
    predicted = Mark("bars", "conditions", "condition", "model_relative", color=ORANGE)
    panels = [
        Panel("Measured (Jang et al. 2026)", x, Axis("Change in EPSP (%)", -46.2, 71.4), measured),
        Panel("Predicted", x, Axis("Change (25→50 is 1)", -1.1, 1.7), [predicted]),
    ]
    return Explorer(kn.experiments.jang_protocol, controls, presets, panels, view)
