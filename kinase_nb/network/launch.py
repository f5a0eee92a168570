"""Put networks of one layout on a back end, and launch the kernel on them."""

import math
from collections.abc import Sequence

import numpy as np

from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import Backend
from kinase_nb.backends.base import aligned_empty
from kinase_nb.backends.choice import choose_for_teams
from kinase_nb.backends.memory import require_memory
from kinase_nb.network import columns as k
from kinase_nb.network.core import Core
from kinase_nb.network.feed import coded
from kinase_nb.network.kernel import network_kernel
from kinase_nb.network.recording import Tape
from kinase_nb.network.settings import target_weights
from kinase_nb.patterns import Patterns

_STEP_OPERATIONS = 400  # of one neuron in one cycle, roughly


def backend_for(name: str, cores: Sequence[Core]) -> Backend:
    neurons = sum(x.size * core.design.params.batch for core in cores for x in core.design.layers)
    return choose_for_teams(name, neurons, sum(core.layout.nbytes for core in cores))


def _stack(cores: Sequence[Core]) -> dict[str, Array]:
    """The networks' arrays side by side. Each network is left with a view of its part."""
    if len(cores) == 1:
        return dict(cores[0].arrays)
    require_memory(f"Running {len(cores):,} networks together", len(cores) * cores[0].layout.nbytes)
    stacked = {}
    for name, shape in cores[0].layout.shapes.items():
        stacked[name] = joint = aligned_empty((len(cores), *shape[1:]), np.float32)
        for index, core in enumerate(cores):
            joint[index] = core.arrays[name][0]
            core.arrays[name] = joint[index : index + 1]
    return stacked


class Launcher:
    """``arrays`` are the networks' own on a CPU; on a GPU they are copies until ``fetch``."""

    def __init__(
        self, cores: Sequence[Core], task: Patterns, backend: Backend, keep: set[str]
    ) -> None:
        """``keep`` names the variables of synapses that someone will look at."""
        self.backend, self.layout = backend, (layout := cores[0].layout)
        nets, params = len(cores), layout.design.params
        layers, paths = map(np.array, zip(*(core.tables for core in cores), strict=True))
        self._plan = layout.plan.copy()
        self._plan[k.KEEPS_CHANGES] = "DWt" in keep or paths[:, :, k.SUB_MEAN].any()
        self._plan[k.KEEPS_CREDITS] = params.trace_tau > 1 or bool(keep & {"Syn", "Tr"})
        rows = layout.synapse_rows if self._plan[k.KEEPS_CHANGES] else 2
        scratch: dict[str, tuple[int, ...]] = {"changes": (nets, rows, layout.width)}
        if self._plan[k.KEEPS_CREDITS] and params.trace_tau == 1:
            scratch["credits"] = (nets, *layout.credits_shape[1:])
        self.task = coded(task, layout)
        needed = 4 * sum(map(math.prod, scratch.values()))
        needed += (backend.xp is not np) * (nets * layout.nbytes + self.task.patterns.nbytes)
        require_memory("This run", needed, backend.free_bytes)

        self._host = {name: x for name, x in _stack(cores).items() if name not in scratch}
        self.arrays = {name: backend.asarray(x) for name, x in self._host.items()}
        self.arrays |= {name: backend.xp.zeros(x, np.float32) for name, x in scratch.items()}
        self._patterns = backend.asarray(self.task.patterns)
        bins = target_weights(params.minus_ms, params.plus_ms)
        tables = layout.places, layout.path_table, layers, paths, bins
        self._tables = [backend.asarray(table) for table in tables]
        learning = layout.synapse_rows * (40 + layers[:, :, k.SPAN].max())
        cycles = layout.tiles * params.trial_ms * _STEP_OPERATIONS
        self.item_operations = layout.width * float(learning + cycles)

    def run(
        self,
        start: int,
        cycles: int,
        order: Array,
        rates: Array | None,
        tapes: Sequence[Tape],
        state: Array | None = None,
    ) -> list[Array]:
        """Returns the two tapes. With no ``rates`` nothing learns.

        ``state`` stands in for the networks' own, and may hold several copies of each.
        """
        backend, arrays, layout = self.backend, self.arrays, self.layout
        state = arrays["state"] if state is None else backend.asarray(state)
        teams, trials, items = order.shape
        plan, nets = self._plan.copy(), len(arrays["synapses"])
        plan[[k.START, k.CYCLES, k.ITEMS, k.COPIES]] = start, cycles, items, teams // nets
        plan[k.LEARNS] = rates is not None
        filled = [
            backend.empty((teams, times if tape.probes[0] else 1, items, *tape.shape), np.float32)
            for tape, times in zip(tapes, (max(1, cycles), trials), strict=True)
        ]
        own = (arrays[name] for name in ("shared", "synapses", "changes", "credits"))
        plain = (
            state,
            backend.asarray(plan),
            *self._tables,
            backend.asarray(order, np.int64),
            backend.asarray(np.zeros((nets, trials)) if rates is None else rates, np.float32),
            backend.asarray(np.array([tape.probes for tape in tapes])),
            backend.empty((teams, items, layout.tiles, len(k.SUMS)), np.float32),
            backend.empty((teams, items, layout.tiles, 1 + layout.width), np.int64),
        )
        tiled = state, *own, self._patterns, *filled
        backend.run_teams(network_kernel, teams, items * layout.tiles, tiled, plain)
        return filled

    def fetch(self) -> None:
        for name, host in self._host.items():
            if self.arrays[name] is not host:
                host[...] = to_host(self.arrays[name])
