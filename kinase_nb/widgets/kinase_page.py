"""The explorers of the kinase notebook, from calcium to the whole rule."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.experiments.coincidence import MAX_LAG_MS
from kinase_nb.experiments.responses import INPUT_MS
from kinase_nb.widgets.common import (
    NAMED_SHADE,
    PLUS_PHASE,
    SHADE,
    TIME,
    level_sliders,
    signed,
    trace,
    traces,
    verdict,
)
from kinase_nb.widgets.controls import menu, seed_slider, slider, start_menu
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

_CA = trace("ca", "Ca", kind="dashes")
_CAM = trace("cam", "CaM", SKY)
_KINASES = [trace("cap", "CaP", RED), trace("cad", "CaD", BLUE)]


def _calcium_menu() -> Any:
    return menu("Calcium from", {"VGCC": False, "VGCC and NMDA": True})


def calcium_response() -> Explorer:
    """The two sources of calcium, at a voltage that the reader holds."""

    def view(response: Any, values: Mapping[str, Any]) -> View:
        tables = traces(ca=response.ca, nmda=response.nmda, vgcc=response.vgcc) | {
            "input": {"start_ms": INPUT_MS[:1], "end_ms": INPUT_MS[1:]},
            "gate": {"voltage_mv": response.voltages, "bf": response.gate},
            "marked": {"voltage_mv": [values["v_dend"]], "bf": [response.gate_now]},
        }
        readout = (
            f"B·F = {response.gate_now:.2f} at {signed(values['v_dend'], 0)} mV. Highest calcium: "
            f"{response.nmda.max():.4f} from NMDA, {response.vgcc.max():.4f} from VGCC."
        )
        return View(tables, readout)

    controls = {
        "ge_raw": slider("Glutamate input, GeRaw", 0.1, 0, 0.3, 0.01),
        "v_dend": slider("Dendrite's voltage (mV)", -50, -90, 0),
        "magnesium": slider("Magnesium (mM)", kn.CalciumParams.magnesium, 0, 3, 0.1),
        "spikes": slider("Receiver's spikes", 2, 0, 10),
    }
    presets: dict[str, dict[str, Any]] = {
        "Glutamate alone": {"v_dend": -70, "spikes": 0},
        "Voltage alone": {"ge_raw": 0, "v_dend": -30, "spikes": 0},
        "Both": {"v_dend": -30, "spikes": 0},
        "No magnesium": {"v_dend": -70, "magnesium": 0, "spikes": 0},
        "One spike": {"ge_raw": 0, "spikes": 1},
    }
    gate = [
        Mark("line", "gate", "voltage_mv", "bf", "B·F", GREEN),
        Mark("dots", "marked", "voltage_mv", "bf", "the dendrite", ORANGE, width=1),
    ]
    course = [
        Mark("span", "input", "start_ms", z="end_ms", label="input on"),
        trace("nmda", "from NMDA", GREEN),
        trace("vgcc", "from VGCC", PURPLE),
        _CA,
    ]
    panels = [
        Panel(
            "How readily NMDA channels pass calcium",
            Axis("Voltage (mV)", -90, 0),
            Axis("B(V)·F(V)", 0, 15),
            gate,
        ),
        Panel("Calcium in the dendrite", TIME, Axis("Ca (a.u.)", 0, 1), course),
    ]
    return Explorer(kn.experiments.calcium_response, controls, presets, panels, view)


def cascade_response() -> Explorer:
    """Calcium steps from one level to another, and the three stages follow."""

    def view(response: Any, _: Mapping[str, Any]) -> View:
        s = response.stages
        table = traces(ca=response.ca, cam=s.cam, cap=s.cap, cad=s.cad, delta=s.delta)
        return View(table | PLUS_PHASE, f"CaP − CaD at the end = {verdict(s.delta[-1])}")

    usual = kn.CascadeParams()
    controls = level_sliders() | {
        "cam_tau": slider("CaM τ (ms)", usual.cam_tau, 1, 100),
        "cap_tau": slider("CaP τ (ms)", usual.cap_tau, 1, 100),
        "cad_tau": slider("CaD τ (ms)", usual.cad_tau, 1, 100),
        "start": start_menu(),
    }
    presets: dict[str, dict[str, Any]] = {
        "Fall": {"outcome": 20},
        "Steady": {"outcome": 50},
        "Steady, adapted": {"outcome": 50, "start": "adapted"},
        "Step of 100": {"prediction": 0, "outcome": 100},
    }
    error = [SHADE, trace("delta", "δ", GREEN)]
    panels = [
        Panel(
            "The cascade", TIME, Axis("Level (a.u.)", 0, 100), [NAMED_SHADE, _CAM, _CA, *_KINASES]
        ),
        Panel("The error, δ = CaP − CaD", TIME, Axis("δ (a.u.)", -40, 40), error),
    ]
    return Explorer(kn.experiments.cascade_response, controls, presets, panels, view)


def spike_lag() -> Explorer:
    """One spike in each neuron, and how their traces overlap."""

    def view(pair: Any, values: Mapping[str, Any]) -> View:
        tables = {
            "traces": {
                "time_ms": pair.time_ms,
                "sender": pair.sender,
                "receiver": pair.receiver,
                "sr": pair.sr,
            },
            "window": {"lag_ms": pair.lags_ms, "overlap": pair.overlaps},
            "marked": {"lag_ms": [values["lag_ms"]], "overlap": [pair.overlap]},
        }
        return View(
            tables, f"This pair earns {pair.overlap:.3f} of the credit of two simultaneous spikes."
        )

    controls = {
        "lag_ms": slider("Receiver after sender (ms)", 10, -MAX_LAG_MS, MAX_LAG_MS),
        "casyn_tau": slider("CaSyn τ (ms)", kn.CreditParams.casyn_tau, 15, 80),
    }
    presets = {
        "Together": {"lag_ms": 0},
        "30 ms after": {"lag_ms": 30},
        "30 ms before": {"lag_ms": -30},
    }
    course = [
        trace("sender", "sender's CaSyn", PURPLE),
        trace("receiver", "receiver's CaSyn", ORANGE),
        trace("sr", "SR", GREEN),
    ]
    window = [
        Mark("line", "window", "lag_ms", "overlap", color=GREEN),
        Mark("dots", "marked", "lag_ms", "overlap", "this pair", ORANGE, width=1),
    ]
    time = Axis("Time from the sender's spike (ms)", -MAX_LAG_MS, 200, grows=False)
    lag = Axis("Receiver after sender (ms)", -MAX_LAG_MS, MAX_LAG_MS)
    panels = [
        Panel("Two traces and their product", time, Axis("Level (a.u.)", 0, 0.6), course),
        Panel("SR summed over time", lag, Axis("Sum (1 at no lag)", 0, 1), window),
    ]
    return Explorer(kn.experiments.spike_lag, controls, presets, panels, view)


def spiking_trial() -> Explorer:
    """Set the four rates of a trial, and follow the rule from spikes to Δw."""

    def view(trial: Any, _: Mapping[str, Any]) -> View:
        s = trial.spiking
        names = "ca", "cam", "cap", "cad", "casyn_pre", "casyn_post", "sr", "syn", "dw"
        tables = traces(**{name: getattr(s, name) for name in names}, smooth_dw=trial.smooth.dw)
        for name, row in (("pre", 1), ("post", 0)):
            times = np.flatnonzero(getattr(s, name))
            tables[f"{name}_spikes"] = {"time_ms": times, "row": np.full(len(times), row)}
        readout = (
            f"Δw = (CaP − CaD) × Syn = {signed(s.delta[-1])} × {s.syn[-1]:.3f} = "
            f"{verdict(s.dw[-1], 4)}. With smooth rates: {signed(trial.smooth.dw[-1], 4)}."
        )
        return View(tables | PLUS_PHASE, readout)

    controls = {
        "pre_minus": slider("Sender, minus phase (Hz)", 40, 0, 120, 5),
        "pre_plus": slider("Sender, plus phase (Hz)", 40, 0, 120, 5),
        "post_minus": slider("Receiver, minus phase (Hz)", 25, 0, 120, 5),
        "post_plus": slider("Receiver, plus phase (Hz)", 80, 0, 120, 5),
        "generator": menu("Spikes", {"nearly regular": "regular", "Poisson": "poisson"}),
        "nmda": _calcium_menu(),
        "start": start_menu(),
        "seed": seed_slider(),
    }
    presets: dict[str, dict[str, Any]] = {
        "Receiver slows": {"post_minus": 80, "post_plus": 25},
        "Steady": {"post_minus": 50, "post_plus": 50},
        "Silent sender": {"pre_minus": 0, "pre_plus": 0},
        "Only the sender rises": {"pre_plus": 100, "post_minus": 50, "post_plus": 50},
    }
    spikes = [
        NAMED_SHADE,
        Mark("ticks", "pre_spikes", "time_ms", "row", color=PURPLE),
        Mark("ticks", "post_spikes", "time_ms", "row", color=ORANGE),
    ]
    casyn = [SHADE, trace("casyn_pre", "sender", PURPLE), trace("casyn_post", "receiver", ORANGE)]
    syn = [SHADE, trace("sr", "SR", kind="dashes"), trace("syn", "Syn", GREEN)]
    dw = [
        SHADE,
        trace("dw", "these spikes", RED),
        trace("smooth_dw", "smooth rates", GREY, "dashes"),
    ]
    panels = [
        Panel("1. Spikes", TIME, Axis("", -0.6, 1.6, {1: "sender", 0: "receiver"}), spikes),
        Panel("2. The receiver's calcium", TIME, Axis("Level (a.u.)", 0, 1), [SHADE, _CAM, _CA]),
        Panel("3. Its kinases: the error", TIME, Axis("Level (a.u.)", 0, 0.5), [SHADE, *_KINASES]),
        Panel("4. Each neuron's CaSyn", TIME, Axis("CaSyn (a.u.)", 0, 1), casyn),
        Panel("5. Their product: the credit", TIME, Axis("Level (a.u.)", 0, 3), syn),
        Panel("6. Δw, read at the end", TIME, Axis("Δw (a.u.)", -0.15, 0.15), dw),
    ]
    return Explorer(kn.experiments.spiking_trial, controls, presets, panels, view, height=165)


def rate_map() -> Explorer:
    """Δw for every pair of minus and plus rates."""

    def view(grid: Any, _: Mapping[str, Any]) -> View:
        minus, plus = np.meshgrid(grid.rates, grid.rates, indexing="ij")
        tables = {
            "map": {"minus_hz": minus, "plus_hz": plus, "dw": grid.dw},
            "steady": {"minus_hz": grid.rates, "plus_hz": grid.rates, "dw": grid.dw.diagonal()},
        }
        readout = (
            f"Δw runs from {signed(grid.dw.min())} to {signed(grid.dw.max())}. "
            f"A steady {grid.rates[-1]:.0f} Hz gives {signed(grid.dw[-1, -1])}."
        )
        return View(tables, readout)

    senders = {"same as the receiver": "same"} | {f"steady {hz} Hz": hz for hz in (10, 25, 50, 100)}
    controls = {
        "sender": menu("Sender's rate", senders),
        "nmda": _calcium_menu(),
        "start": start_menu(),
    }
    presets: dict[str, dict[str, Any]] = {
        "Adapted": {"start": "adapted"},
        "Steady sender": {"sender": 50},
        "With NMDA": {"nmda": True},
    }
    minus, plus = (
        Axis(f"Receiver, {phase} phase (Hz)", -2.5, 102.5) for phase in ("minus", "plus")
    )
    cells = [
        Mark("cells", "map", "minus_hz", "plus_hz", z="dw", width=5),
        Mark("dashes", "steady", "minus_hz", "plus_hz", "steady rate", hover=False),
    ]
    steady = Mark("line", "steady", "minus_hz", "dw", color=RED)
    panels = [
        Panel(
            "Δw (the colours stop at ±0.2)",
            minus,
            plus,
            cells,
            Axis("Δw (a.u.)", -0.2, 0.2, grows=False),
        ),
        Panel(
            "Along the dashed line",
            Axis("Steady rate (Hz)", 0, 100),
            Axis("Δw (a.u.)", -0.1, 0.3),
            [steady],
        ),
    ]
    return Explorer(kn.experiments.rate_map, controls, presets, panels, view, height=300)
