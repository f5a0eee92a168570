"""The kinase notebook's explorers of single neurons in a running network."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.params import MINUS_MS, TRIAL_MS
from kinase_nb.widgets.common import (
    NAMED_SHADE,
    PLUS_PHASE,
    SHADE,
    TIME,
    histogram,
    signed,
    trace,
    traces,
)
from kinase_nb.widgets.controls import notches, seed_slider, slider
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.plots import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, Axis, Mark, Panel, View


def two_trials() -> Explorer:
    """The page's figure of calcium over two trials, from a live neuron."""

    def view(run: Any, _: Mapping[str, Any]) -> View:
        fired = np.flatnonzero(run.traces["Spike"])
        tables: dict[str, Any] = traces(**run.traces)
        tables |= {
            "plus_phase": {
                "start_ms": [MINUS_MS, TRIAL_MS + MINUS_MS],
                "end_ms": [TRIAL_MS, 2 * TRIAL_MS],
            },
            "spikes": {"time_ms": fired, "row": np.full(len(fired), -10)},
        }
        ends = [
            f"Trial {n + 1}: {run.spikes[n]:.0f} spikes, CaD = {run.cad[n]:.2f}, "
            f"CaP − CaD = {signed(run.delta[n], 2)}."
            for n in range(2)
        ]
        return View(tables, " ".join(ends))

    controls = {
        "first": slider("Input weight in trial 1", 0.53, 0.3, 1, 0.01),
        "second": slider("Input weight in trial 2", 0.6, 0.3, 1, 0.01),
        "feedback": slider("Weight from the outcome", 0.5, 0, 1, 0.05),
        "seed": seed_slider(),
    }
    presets = {
        "The outcome wants it": {"feedback": 1.0},
        "The outcome wants others": {"feedback": 0.0},
    }
    time = Axis("Time (ms)", 0, 2 * TRIAL_MS)
    calcium = [
        SHADE,
        trace("LearnCa", "Ca", GREY),
        trace("LearnCaP", "CaP", RED),
        trace("LearnCaD", "CaD", BLUE),
    ]
    voltage = [
        SHADE,
        trace("VmDend", "dendrite", PURPLE),
        Mark("ticks", "spikes", "time_ms", "row", "spikes"),
    ]
    panels = [
        Panel(
            "Input",
            time,
            Axis("GeRaw (a.u.)", 0, 0.4),
            [NAMED_SHADE, Mark("dots", "traces", "time_ms", "GeRaw", color=GREEN, width=0.25)],
        ),
        Panel("Voltage", time, Axis("Voltage (mV)", -80, 0), voltage),
        Panel("Calcium and the kinases", time, Axis("Level (a.u.)", 0, 1.2), calcium),
    ]
    return Explorer(kn.experiments.two_trials, controls, presets, panels, view, digest=False)


def calcium_curve() -> Explorer:
    """Is calcium linear in a neuron's net input?"""

    def view(curve: Any, _: Mapping[str, Any]) -> View:
        table = {"net_input": curve.net_input, "calcium": curve.calcium, "rate_hz": curve.rate_hz}
        readout = (
            f"Calcium against net input: a straight line gives r² = {curve.r2['line']:.2f}, "
            f"and a logistic curve {curve.r2['logistic']:.2f}."
        )
        return View(
            {"neurons": table, "fits": {"net_input": curve.net_input, **curve.fits}}, readout
        )

    controls = {
        "nmda_strength": slider("NMDA calcium", 0.006, 0, 0.02, 0.001),
        "vgcc_per_spike": slider("VGCC calcium per spike", 35, 0, 70, 5),
        "seed": seed_slider(),
    }
    controls["nmda_strength"].readout_format = ".3f"
    presets: dict[str, dict[str, Any]] = {
        "NMDA alone": {"vgcc_per_spike": 0},
        "Spikes alone": {"nmda_strength": 0.0},
    }
    x = Axis("Net input, mean GeRaw (a.u.)", 0, 0.125)
    calcium = [
        Mark("dashes", "fits", "net_input", "line", "best line", GREY),
        Mark("line", "fits", "net_input", "logistic", "best logistic curve", ORANGE),
        Mark("dots", "neurons", "net_input", "calcium", "a neuron", BLUE),
    ]
    rate = [Mark("dots", "neurons", "net_input", "rate_hz", color=GREEN)]
    panels = [
        Panel("Calcium", x, Axis("Mean Ca (a.u.)", -0.25, 1), calcium),
        Panel("Firing", x, Axis("Rate (Hz)", 0, 180), rate),
    ]
    return Explorer(kn.experiments.calcium_curve, controls, presets, panels, view, digest=False)


def peak_detectors() -> Explorer:
    """The page's two-peak detector beside Axon's, on the same neurons."""

    def view(found: Any, _: Mapping[str, Any]) -> View:
        low, high = np.percentile(found.signal, [10, 90], axis=1)
        tables: dict[str, Any] = traces(mean=found.signal.mean(axis=1), low=low, high=high)
        edges = np.arange(0, TRIAL_MS + 1, 5)
        tables["peaks"] = histogram(edges, first=found.first_ms, second=found.second_ms)
        tables["moments"] = histogram(edges, page=found.page_ms, axon=found.axon_ms)
        share = found.in_plus
        readout = (
            f"The page's second peak is in the plus phase in {share['second peak']:.0%} of cases. "
            f"Learning falls there in {share['page']:.0%} with the page's detector, and in "
            f"{share['axon']:.0%} with Axon's."
        )
        return View(tables | PLUS_PHASE, readout)

    controls = {
        "first_wait": slider("Wait after the first peak (ms)", 50, 10, 140, 5),
        "second_wait": slider("Wait after the second (ms)", 30, 5, 60, 5),
        "epochs": notches("Epochs of training", 0, [0, 10, 30]),
    }
    presets = {"Wait out the minus phase": {"first_wait": 115, "second_wait": 15}}
    signal = [
        NAMED_SHADE,
        trace("mean", "mean", GREEN),
        Mark("band", "traces", "time_ms", "low", "80 % of cases", GREEN, z="high"),
    ]
    peaks = [
        SHADE,
        Mark("steps", "peaks", "x", "first", "first", ORANGE),
        Mark("steps", "peaks", "x", "second", "second", PURPLE),
    ]
    moments = [
        SHADE,
        Mark("steps", "moments", "x", "page", "the page's", RED),
        Mark("steps", "moments", "x", "axon", "Axon's", BLUE),
    ]
    share = Axis("Share of cases", 0, 1)
    panels = [
        Panel("What the neurons see", TIME, Axis("|fast − slow| of Ge + Gi", 0, 0.3), signal),
        Panel("The page's two peaks", TIME, share, peaks),
        Panel("The moment of learning", TIME, share, moments),
    ]
    return Explorer(kn.experiments.peak_detectors, controls, presets, panels, view, digest=False)
