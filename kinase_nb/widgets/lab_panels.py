"""What the network lab draws."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.experiments.lab import LabRun
from kinase_nb.widgets.common import NAMED_SHADE, PLUS_PHASE, SHADE, TIME, banded, signed, spread
from kinase_nb.widgets.plots import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SERIES,
    SKY,
    Axis,
    Mark,
    Panel,
    View,
)

RUNS = 6  # on the plot at once
SCORES = {
    "accuracy": "right answer on top",
    "err": "patterns with any output wrong",
    "unit_err": "output neurons wrong",
    "cor_sim": "match of prediction and outcome",
}
_KINDS = {"input": GREEN, "hidden": BLUE, "target": RED}
_MOST_PIXELS = 200  # along each side of the weights' picture
_MOST_SPIKES = 6000


def _cells(run: LabRun) -> dict[str, Array]:
    """Each layer's neurons as (x, y) in the picture of activity. The layers lie in a row."""
    cells, left = {}, 0
    for layer in run.net.layers.values():
        columns = layer.shape[-1] if len(layer.shape) > 1 else int(np.ceil(layer.size**0.5))
        row, column = np.divmod(np.arange(layer.size), columns)
        cells[layer.name] = np.array([left + column, row.max() / 2 - row])
        left += columns + 2
    return cells


def _stride(run: LabRun, path: str) -> int:
    """A large path shows only every so many senders and receivers."""
    return -(-max(run.last[f"{path}.Syn"].shape) // _MOST_PIXELS)


def panels(
    run: LabRun, values: Callable[[], Mapping[str, Any]], pick: Callable[..., None]
) -> list[Panel]:
    """A click calls ``pick`` with a layer and neuron, or with a sender and neuron."""
    layers, cells = list(run.net.layers.values()), _cells(run)
    everyone = [(x.name, n) for x in layers for n in range(x.size)]
    spots = np.hstack(list(cells.values()))
    firsts = np.cumsum([0, *(x.size for x in layers)])

    def pick_neuron(index: Any) -> None:
        layer, neuron = everyone[int(np.clip(index, 0, len(everyone) - 1))]
        pick(layer=layer, neuron=neuron)

    def pick_synapse(x: float, y: float) -> None:
        path = run.net.paths[values()["path"]]
        sender, neuron = round(y), round(x)
        pick(layer=path.receiver, sender=sender, neuron=neuron)

    def line(column: str, label: str, color: str, table: str = "neuron") -> Mark:
        return Mark("line", table, "time_ms", column, label, color)

    middles = {float((xy[0].min() + xy[0].max()) / 2): name for name, xy in cells.items()}
    reach = spots[1].max() + 0.5
    activity = Panel(
        "Activity (click a neuron)",
        Axis("", -0.5, spots[0].max() + 0.5, middles),
        Axis("", -reach, reach),
        [
            Mark("cells", "activity", "x", "y", z="Act", width=0.92),
            Mark("dots", "picked", "x", "y", color=RED, width=0.5, hover=False),
        ],
        Axis("Act", 0, 1),
        lambda x, y: pick_neuron(np.hypot(spots[0] - x, spots[1] - y).argmin()),
        wide=True,
    )
    spikes = [
        Mark("dots", f"{kind} spikes", "time_ms", "neuron", color=color, width=0.2)
        for kind, color in _KINDS.items()
    ]
    rows = {float(first + x.size / 2): x.name for first, x in zip(firsts, layers, strict=False)}
    raster = Panel(
        "Spikes in this trial",
        TIME,
        Axis("", 0, len(everyone), rows),
        [NAMED_SHADE, *spikes],
        None,
        lambda _, y: pick_neuron(round(y)),
    )
    epochs, trials = run.setup.epochs, run.setup.epochs * run.setup.trials_per_epoch
    curves = [
        mark for n in range(RUNS) for mark in banded(f"run {n + 1}", f"run {n + 1}", SERIES[n])
    ]
    weights = [Mark("image", "weights", "receiver", "sender", z="Wt")]
    voltages = [SHADE, line("Vm", "soma", SKY), line("VmDend", "dendrite", PURPLE)]
    calcium = [
        SHADE,
        line("LearnCa", "Ca", GREY),
        line("LearnCaP", "CaP", RED),
        line("LearnCaD", "CaD", BLUE),
    ]
    credit = [
        SHADE,
        line("sender", "sender", PURPLE, "synapse"),
        line("receiver", "receiver", ORANGE, "synapse"),
    ]
    history = [
        Mark("line", "history", "trial", "Wt", "Wt", RED),
        Mark("dashes", "history", "trial", "SWt", "SWt", BLUE),
    ]
    return [
        activity,
        Panel("Score", Axis("Epoch", 0, epochs), Axis("Score", 0, 1), curves),
        raster,
        Panel("Voltage", TIME, Axis("mV", -90, 0), voltages),
        Panel("Its calcium and kinases", TIME, Axis("Level (a.u.)", 0, 1.2), calcium),
        Panel(
            "Weights",
            Axis("Receiver", 0, 1),
            Axis("Sender", 0, 1),
            weights,
            Axis("Wt", 0, 1, grows=False),
            pick_synapse,
        ),
        Panel("Credit", TIME, Axis("CaSyn (a.u.)", 0, 1.5), credit),
        Panel("Its weight", Axis("Trial", 0, trials), Axis("Weight", 0, 1.2), history),
    ]


def _neurons(run: LabRun, layer: str, neuron: int) -> dict[str, Any]:
    net, cells, tables, first = run.net, _cells(run), {}, 0
    x, y = np.hstack(list(cells.values()))
    tables["activity"] = {"x": x, "y": y, "Act": np.hstack([net[f"{name}.Act"] for name in cells])}
    tables["picked"] = dict(zip("xy", cells[layer][:, neuron, None], strict=True))
    spikes = {kind: [np.zeros((0, 2))] for kind in _KINDS}
    for each in net.layers.values():
        spikes[each.kind].append(
            np.argwhere(run.traces[f"{each.name}.Spike"]) + np.array([0, first])
        )
        first += each.size
    for kind, parts in spikes.items():
        fired = np.vstack(parts)
        shown = fired[fired[:, 1] % (1 + len(fired) // _MOST_SPIKES) == 0]
        tables[f"{kind} spikes"] = {"time_ms": shown[:, 0], "neuron": shown[:, 1]}
    own = {
        name.rpartition(".")[2]: x[:, neuron]
        for name, x in run.traces.items()
        if name.rpartition(".")[0] == layer
    }
    tables["neuron"] = {"time_ms": np.arange(len(own["Vm"])), **own}
    return tables


def _synapses(run: LabRun, name: str, sender: int, receiver: int) -> dict[str, Any]:
    path, stride = run.net.paths[name], _stride(run, name)
    wt = run.snapshots[run.trials][f"{name}.Wt"][::stride, ::stride]
    senders, receivers = stride * np.indices(wt.shape)
    theirs, own = (
        run.traces[f"{path.sender}.CaSyn"][:, sender],
        run.traces[f"{path.receiver}.CaSyn"][:, receiver],
    )
    history = {
        key: [x[f"{name}.{key}"][sender, receiver] for x in run.snapshots.values()]
        for key in ("Wt", "SWt")
    }
    return {
        "weights": {"receiver": receivers, "sender": senders, "Wt": wt},
        "synapse": {"time_ms": np.arange(len(own)), "sender": theirs, "receiver": own},
        "history": {"trial": list(run.snapshots), **history},
    }


def view(
    run: LabRun,
    earlier: Sequence[tuple[str, Mapping[str, Array]]],
    label: str,
    values: Mapping[str, Any],
    receiver: int,
    number: int,
) -> View:
    """``earlier`` holds each old run's label and its scores as (seed, epoch), newest first.

    ``number`` counts the runs before this one.
    """
    layer, neuron, name, sender, score = (
        values[key] for key in ("layer", "neuron", "path", "sender", "score")
    )
    tables = _neurons(run, layer, neuron) | _synapses(run, name, sender, receiver) | PLUS_PHASE
    runs = [(label, run.curves(score)), *((words, scores[score]) for words, scores in earlier)]
    runs += [("", np.zeros((1, 0)))] * (RUNS - len(runs))
    stride, path = _stride(run, name), run.net.paths[name]
    renamed = {
        "Score": f"Score: {SCORES[score]}",
        "Voltage": f"{layer} neuron {neuron}: voltage",
        "Weights": f"{path.sender} → {path.receiver} "
        + ("(click one)" if stride == 1 else f"(1 in {stride} shown)"),
        "Credit": f"Synapse {sender} → {receiver}: its two traces",
    }
    for age, (words, curves) in enumerate(runs):
        n = 1 + (number - age) % RUNS  # so that a run keeps its colour
        tables[f"run {n}"], renamed[f"run {n}"] = (
            spread(1 + np.arange(curves.shape[1]), curves),
            words,
        )

    ms, per_epoch, length = len(tables["neuron"]["Vm"]), run.setup.trials_per_epoch, TIME.high
    trial = run.trials - (ms == length)
    phase = (
        "ended"
        if ms == length
        else f"{ms} ms, {'plus' if ms > run.net.params.minus_ms else 'minus'} phase"
    )
    readout = (
        f"Epoch {trial // per_epoch + 1}, trial {trial % per_epoch + 1} of {per_epoch}: {phase}."
    )
    if runs[0][1].size:
        readout += f" Last epoch's {score}: {runs[0][1][:, -1].mean():.2f}."
    if run.trials:
        syn, dwt = (run.last[f"{name}.{key}"][sender, receiver] for key in ("Syn", "DWt"))
        readout += f" The synapse's last credit was {syn:.2f}, and LWt changed by {signed(dwt, 4)}."
    return View(tables, readout, renamed)
