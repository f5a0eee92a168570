"""The kinase notebook's explorers of single mechanisms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.widgets.common import histogram
from kinase_nb.widgets.controls import menu, seed_slider, slider
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.plots import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, Axis, Mark, Panel, View


def weight_walk() -> Explorer:
    """Soft bounds crowd the weights together, and contrast enhancement spreads them again."""

    def view(walk: Any, _: Mapping[str, Any]) -> View:
        tables = {
            "curve": {"lwt": walk.grid, "ratio": walk.curve, "straight": 2 * walk.grid},
            "weights": histogram(np.linspace(0, 1, 51), lwt=walk.lwt, wt=walk.wt),
        }
        readout = (
            f"LWt averages {walk.lwt.mean():.2f}, with a standard deviation of "
            f"{walk.lwt.std():.3f}. That of Wt is {walk.wt.std():.3f}."
        )
        return View(tables, readout)

    controls = {
        "exponent": slider("Contrast exponent", 6, 1, 12),
        "up": slider("Share of changes that are up", 0.5, 0.1, 0.9, 0.05),
        "soft_bound": menu("Bound", {"soft": True, "only clipped at 0 and 1": False}),
        "seed": seed_slider(),
    }
    presets: dict[str, dict[str, Any]] = {
        "No contrast": {"exponent": 1},
        "Mostly up": {"up": 0.7},
        "Mostly up, no soft bound": {"up": 0.7, "soft_bound": False},
    }
    curve = [
        Mark("line", "curve", "lwt", "ratio", "with contrast", RED),
        Mark("dashes", "curve", "lwt", "straight", "without", GREY),
    ]
    weights = [
        Mark("steps", "weights", "x", "lwt", "LWt", BLUE),
        Mark("steps", "weights", "x", "wt", "Wt, with SWt = 0.5", RED),
    ]
    panels = [
        Panel("Contrast enhancement", Axis("LWt", 0, 1), Axis("Wt / SWt", 0, 2), curve),
        Panel(
            "After 300 random changes",
            Axis("Weight", 0, 1),
            Axis("Share of synapses", 0, 0.25),
            weights,
        ),
    ]
    return Explorer(kn.experiments.weight_walk, controls, presets, panels, view)


def rlrate_curves() -> Explorer:
    """RLRate as a product, as Axon has it, and as the sum that the page prints."""

    def view(curves: Any, _: Mapping[str, Any]) -> View:
        readout = (
            f"A half-active neuron has RLRate {curves.product[50]:.3f} as a product, "
            f"and {curves.sum[50]:.3f} as a sum."
        )
        return View({"curves": vars(curves)}, readout)

    controls = {
        "delta": slider("Error, CaP − CaD", 0.1, -0.3, 0.3, 0.01),
        "most_active": slider("The layer's largest CaD", 0.8, 0.2, 1.5, 0.05),
    }
    presets = {"No error": {"delta": 0.0}, "Large error": {"delta": 0.3}}
    marks = [
        Mark("line", "curves", "share", "product", "product (Axon)", BLUE),
        Mark("line", "curves", "share", "sum", "sum (the page)", ORANGE),
    ]
    x = Axis("The neuron's CaD, as a share of the layer's largest", 0, 1)
    panels = [Panel("The neuron's own learning rate", x, Axis("RLRate", 0, 1.6), marks)]
    return Explorer(kn.experiments.rlrate_curves, controls, presets, panels, view)


def eligibility_traces() -> Explorer:
    """The page's two forms of the eligibility trace."""

    def view(run: Any, _: Mapping[str, Any]) -> View:
        readout = (
            f"The average moves the learning rate between {run.factor.min():.3f} and "
            f"{run.factor.max():.3f} times its usual value. By the third trial of the change, the "
            f"product is down to {abs(run.product[5]):.4f}."
        )
        return View({"trials": {"trial": np.arange(len(run.cad)), **vars(run)}}, readout)

    controls = {
        "rise": slider("Change of CaD", 0.3, -0.4, 0.6, 0.05),
        "tau": slider("τ of the average (trials)", 3, 1, 10),
        "strength": slider("Strength, λ", 0.5, 0, 4, 0.1),
    }
    presets: dict[str, dict[str, Any]] = {"A fall": {"rise": -0.3}, "Strong": {"strength": 4.0}}
    x = Axis("Trial", 0, 23)

    def line(column: str, label: str, color: str) -> Mark:
        return Mark("line", "trials", "trial", column, label, color)

    forms = [line("product", "product", ORANGE), line("average", "running average", PURPLE)]
    panels = [
        Panel("Activity", x, Axis("CaD (a.u.)", 0, 1), [line("cad", "", BLUE)]),
        Panel("The trace, e", x, Axis("e (a.u.)", -0.15, 0.15), forms),
        Panel("Its effect", x, Axis("1 + λ·e", 0.7, 1.3), [line("factor", "", GREEN)]),
    ]
    return Explorer(kn.experiments.eligibility_traces, controls, presets, panels, view, height=220)
