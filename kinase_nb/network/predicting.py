"""Run a network on patterns without changing it."""

import copy
import math
from dataclasses import replace

import numpy as np

from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import Backend
from kinase_nb.network import variables as v
from kinase_nb.network.core import Clock, Core, at_rest
from kinase_nb.network.launch import Launcher
from kinase_nb.network.layout import Layout
from kinase_nb.network.recording import Tape
from kinase_nb.patterns import Patterns
from kinase_nb.progress import Progress, pieces


def stand_in(core: Core, backend: Backend) -> Core:
    """The network at rest, for one item at a time. It shares the synapses, so it must not learn."""
    core.retile(backend.tile)
    design, twin = core.design, copy.copy(core)
    params = design.params.replace(batch=1, trace_tau=1, zero_sum=False)
    twin.layout = Layout(replace(design, params=params), backend.tile)
    twin.arrays = {
        "state": at_rest(twin.layout, 1, 1),
        "shared": core.arrays["shared"].copy(),
        "synapses": core.arrays["synapses"],
        "credits": np.zeros(twin.layout.shapes["credits"], np.float32),
    }
    twin.clock, twin.history = Clock(), core.history[:0]
    return twin


def minus_phase(
    core: Core, task: Patterns, names: list[str], backend: Backend, progress: Progress
) -> dict[str, Array]:
    """These layers' ActM, as (row, neuron). Each row runs from rest, in a team of its own."""
    twin = stand_in(core, backend)
    layout, launcher = twin.layout, Launcher([twin], task, backend, set())
    by_memory = backend.piece_bytes // (4 * math.prod(layout.shapes["state"]))
    size = max(1, int(min(by_memory, backend.piece_operations / launcher.item_operations)))
    activity = {name: np.empty((len(task), twin.design.layer(name).size)) for name in names}
    tapes = [Tape(layout, ())] * 2
    for rows in pieces(len(task), size, progress, "Predicting"):
        order = np.arange(rows.start, rows.stop)[:, None, None]
        state = backend.asarray(at_rest(layout, len(order), 1))
        launcher.run(0, twin.design.params.minus_ms, order, None, tapes, state)
        for name, values in activity.items():
            values[rows] = layout.untile(to_host(state[:, 0, layout.span[name], v.ActM]), name)
    return activity
