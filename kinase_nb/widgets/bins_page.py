"""The explorers of the kinase notebook's linear approximation."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.widgets.common import TIME, trace, traces
from kinase_nb.widgets.controls import menu, notches, seed_slider, slider
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.plots import BLUE, GREEN, ORANGE, PURPLE, RED, Axis, Mark, Panel, View
from kinase_nb.widgets.runner import Runner

_EQUAL = Mark("dashes", "equal", "exact", "binned", "equal", hover=False)


def _equal(*values: Any) -> dict[str, Any]:
    ends = [min(x.min() for x in values), max(x.max() for x in values)]
    return {"equal": {"exact": ends, "binned": ends}}


def bin_comparison() -> Explorer:
    """Binned credit against exact credit, as the bins widen."""

    def view(bins: Any, values: Mapping[str, Any]) -> View:
        width = values["bin_ms"]
        per_ms = {f"{stage}_weight": w.repeat(width) / width for stage, w in bins.weights.items()}
        tables = traces(casyn=bins.casyn, binned=bins.binned, **per_ms) | _equal(bins.exact)
        tables["synapses"] = {"exact": bins.exact, "binned": bins.approximate}
        return View(
            tables, f"With {width} ms bins, Syn is off by {100 * bins.error:.1f} % of its size."
        )

    controls = {
        "bin_ms": notches("Bin width (ms)", 10, [1, 2, 5, 10, 20, 25, 50, 100, 200]),
        "rate_hz": slider("Rate of all neurons (Hz)", 40, 0, 100, 5),
        "seed": seed_slider(),
    }
    presets = {"No bins": {"bin_ms": 1}, "25 ms": {"bin_ms": 25}, "One bin": {"bin_ms": 200}}
    casyn = [trace("casyn", "CaSyn", PURPLE), trace("binned", "mean of the bin", kind="steps")]
    weights = [
        trace("cap_weight", "for CaP", RED, "steps"),
        trace("cad_weight", "for CaD (Syn)", BLUE, "steps"),
    ]
    synapses = [_EQUAL, Mark("dots", "synapses", "exact", "binned", color=GREEN, width=0.4)]
    panels = [
        Panel("One neuron's bins", TIME, Axis("CaSyn (a.u.)", 0, 1.2), casyn),
        Panel("How much each moment counts", TIME, Axis("Weight per ms", 0, 0.16), weights),
        Panel(
            "256 synapses",
            Axis("Exact Syn (a.u.)", 0, 3),
            Axis("Binned Syn (a.u.)", 0, 3),
            synapses,
        ),
    ]
    return Explorer(kn.experiments.bin_comparison, controls, presets, panels, view, height=230)


def rate_sweep() -> Runner:
    """The wiki's two-million-trial regression, from a button."""

    def view(sweep: Any, _: Mapping[str, Any]) -> View:
        axon, width = kn.axon_bin_weights(sweep.bin_ms), sweep.bin_ms
        weights = {"time_ms": (np.arange(len(axon["cap"])) + 0.5) * width}
        for stage in ("cap", "cad"):
            weights |= {f"fitted_{stage}": sweep.weights[stage], f"axon_{stage}": axon[stage]}
        exact, fitted = sweep.compare(sweep.weights)
        sample = {"exact": exact, "fitted": fitted, "axon": sweep.compare(axon)[1]}
        ours, theirs = (
            " / ".join(f"{x:.4f}" for x in sweep.score(w).values()) for w in (sweep.weights, axon)
        )
        readout = (
            f"{sweep.trials:,} trials. r² for CaP / CaD / CaP − CaD: "
            f"least squares {ours}; Axon's weights {theirs}."
        )
        return View({"weights": weights, "sample": sample} | _equal(exact), readout)

    controls = {
        "rates": menu(
            "Rates (Hz)",
            {
                "10, 20 … 120": range(10, 121, 10),
                "10, 20 … 100": range(10, 101, 10),
                "0, 10 … 120": range(0, 121, 10),
            },
        ),
        "trials": notches("Trials per combination", 100, [1, 3, 10, 30, 100, 300]),
        "bin_ms": menu("Bin width", {"10 ms": 10, "25 ms": 25}),
        "generator": menu("Spikes", {"nearly regular": "regular", "Poisson": "poisson"}),
        "seed": seed_slider(),
    }
    presets: dict[str, dict[str, Any]] = {
        "As the page says": {"rates": range(0, 121, 10), "generator": "poisson"},
        "As it was run": {"rates": range(10, 101, 10), "trials": 10, "bin_ms": 25},
    }
    weights = [
        Mark("line", "weights", "time_ms", "fitted_cap", "CaP, fitted", RED),
        Mark("dashes", "weights", "time_ms", "axon_cap", "CaP, Axon's", RED),
        Mark("line", "weights", "time_ms", "fitted_cad", "CaD, fitted", BLUE),
        Mark("dashes", "weights", "time_ms", "axon_cad", "CaD, Axon's", BLUE),
    ]
    sample = [
        _EQUAL,
        Mark("dots", "sample", "exact", "axon", "Axon's weights", ORANGE, width=0.35),
        Mark("dots", "sample", "exact", "fitted", "least squares", GREEN, width=0.35),
    ]
    exact, binned = (Axis(f"{kind} CaP − CaD (a.u.)", -2, 2) for kind in ("Exact", "Binned"))
    panels = [
        Panel(
            "The weight of each bin",
            Axis("Middle of the bin (ms)", 0, TIME.high),
            Axis("Weight", 0, 1.75),
            weights,
        ),
        Panel("A sample of the trials", exact, binned, sample),
    ]
    preview = {"rates": range(10, 121, 20), "trials": 1}
    return Runner(kn.rate_sweep, controls, presets, panels, view, preview=preview)
