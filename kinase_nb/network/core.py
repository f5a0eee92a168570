"""All that a network holds, in main memory, with access to it by name."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.backends.base import Backend, aligned_empty
from kinase_nb.backends.memory import require_memory
from kinase_nb.backends.teams import in_tiles
from kinase_nb.network import settings
from kinase_nb.network import variables as v
from kinase_nb.network.design import Design, Path
from kinase_nb.network.layout import Layout, bin_width
from kinase_nb.network.scores import SCORES

PLANES = {"Wt": v.Wt, "LWt": v.LWt, "SWt": v.SWt, "DSWt": v.DSWt}
Part: TypeAlias = tuple[tuple[int, ...], Any, Any]  # shape, a function to read it, one to write it


@dataclass(frozen=True)
class Clock:
    """How far a network has come. Only ``cycle`` counts cycles; the rest count items."""

    cycle: int = 0
    trained: int = 0
    since_slow: int = 0  # since the last slow step
    since_inhibition: int = 0  # since inhibition last adapted
    rows: int = 0  # of the task
    drawn: int = 0  # from the stream of shuffled passes over those rows
    per_epoch: int = 0
    in_epoch: int = 0


def at_rest(layout: Layout, copies: int, items: int) -> Array:
    """The state of neurons that have never had any input."""
    state = aligned_empty((copies, items, *layout.shapes["state"][2:]), np.float32)
    starts = np.zeros(state.shape[3], np.float32)
    starts[: len(v.PER_ITEM)] = [v.STARTS[name] for name in v.PER_ITEM]
    state[...] = starts[:, None]
    return state


class Core:
    """Each array has a first axis of length 1, along which networks are stacked for a run."""

    def __init__(self, design: Design, width: int = Backend.tile) -> None:
        self.layout = layout = Layout(design, width)
        largest = max((np.prod(layout.block(x), dtype=float) for x in design.paths), default=0)
        neurons = sum(layer.size for layer in design.layers)
        what = f"A network of {neurons:,} neurons and {layout.synapse_rows * width:,} synapses"
        require_memory(what, layout.nbytes + 32 * largest * width)  # with room to draw a path
        self.arrays = {"state": at_rest(layout, 1, design.params.batch)}
        for name in ("shared", "synapses", "credits"):
            self.arrays[name] = aligned_empty(layout.shapes[name], np.float32)
            self.arrays[name].fill(0)
        for layer in design.layers:
            self.write(layer.name, "Number", np.arange(1, layer.size + 1))
            self.write(layer.name, "GiMult", 1)
        self.clock = Clock()
        self.history = np.zeros((0, len(SCORES)))
        self.epoch_sums = np.zeros(len(SCORES))  # of the epoch in progress
        self.seen: dict[str, dict[str, float]] = {}  # a summary of the last task, for diagnosis

    @property
    def design(self) -> Design:
        return self.layout.design

    @cached_property
    def tables(self) -> tuple[Array, Array]:
        """The settings of the layers and of the paths."""
        swt = self.arrays["synapses"][0, v.SWt]
        counts = {name: int(np.count_nonzero(swt[x])) for name, x in self.layout.rows.items()}
        return settings.tables(self.layout, counts)

    def path(self, name: str) -> Path | None:
        return next((path for path in self.design.paths if path.name == name), None)

    def locate(self, name: Any) -> tuple[str, str]:
        """The layer or path, and the variable, in a name such as "Hidden.Vm"."""
        if not isinstance(name, str) or "." not in name:
            example = f"{self.design.layers[-1].name}.Vm"
            raise ValueError(f"A variable is named like {example!r}, got {name!r}")
        owner, _, variable = name.rpartition(".")
        checks.known("layer or path", owner, [*self.layout.span, *self.layout.rows])
        if owner in self.layout.rows:
            return owner, checks.known("variable of a synapse", variable, v.OF_SYNAPSES)
        return owner, checks.known("variable of a neuron", variable, v.MEANINGS)

    def shape(self, owner: str, variable: str) -> tuple[int, ...]:
        """(senders, receivers) or (neurons,), after an axis of items if each has its own value."""
        items = (self.design.params.batch,) * (variable in (*v.PER_ITEM, "Syn", "Tr"))
        names = (path.sender, path.receiver) if (path := self.path(owner)) else (owner,)
        return *items, *(self.design.layer(name).size for name in names)

    def view(self, owner: str, variable: str, arrays: dict[str, Array] | None = None) -> Array:
        """A view as (…, tile, lane), of this network's arrays or of a run's."""
        arrays = arrays or self.arrays
        if path := self.path(owner):
            if variable in PLANES:
                rows = arrays["synapses"][0, PLANES[variable]]
            elif variable == "DWt":
                rows = arrays["changes"][0]
            else:
                rows = arrays["credits"][0, v.Syn if variable == "Syn" else v.Tr]
            return self.layout.synapses_of(rows, path).swapaxes(-2, -3)
        if variable in v.SHARED:
            return arrays["shared"][0, self.layout.span[owner], v.SHARED[variable]]
        return arrays["state"][0, :, self.layout.span[owner], v.PER_ITEM[variable]]

    def read(self, owner: str, variable: str, arrays: dict[str, Array] | None = None) -> Array:
        receiver = path.receiver if (path := self.path(owner)) else owner
        return self.layout.untile(to_host(self.view(owner, variable, arrays).copy()), receiver)

    def write(self, owner: str, variable: str, values: Any) -> None:
        values = np.broadcast_to(np.asarray(values, np.float32), self.shape(owner, variable))
        spare = v.STARTS.get(variable, 0)
        self.view(owner, variable)[...] = in_tiles(values, self.layout.width, spare)

    def parts(self) -> dict[str, Part]:
        """Everything that a run carries over, free of tiles and rings: what a file holds."""
        design, parts = self.design, dict[str, Part]()
        for name in (*v.PER_ITEM, *v.SHARED):
            if name != "Number":
                rows = v.PER_ITEM.get(name, v.SHARED.get(name))
                array = "state" if name in v.PER_ITEM else "shared"
                parts[f"neurons.{name}"] = self._neuron_part(array, rows)
        cycle = self.clock.cycle
        oldest = {"flight": cycle, "bins": -(-cycle // bin_width(design.params)), "snaps": 0}
        for name, turn in oldest.items():  # each ring in the order of time
            run = self.layout.runs[name]
            parts[name] = self._neuron_part("state", np.roll(np.arange(run.start, run.stop), -turn))
        for index, path in enumerate(design.paths):
            for name in (*PLANES, *["Tr"] * (design.params.trace_tau > 1)):
                access = (partial(how, path.name, name) for how in (self.read, self.write))
                parts[f"path{index}.{name}"] = (self.shape(path.name, name), *access)  # type: ignore[assignment]
        return parts

    def _neuron_part(self, array: str, rows: Any) -> Part:
        """Some rows of all neurons, as ([item,] [row,] neuron)."""
        tile, lane = self._neurons
        values = np.moveaxis(self.arrays[array][0], -2, -3)
        index = (..., np.asarray(rows)[..., None], tile, lane)
        shape = (*values.shape[:-3], *np.shape(rows), len(tile))
        return shape, lambda: values[index], partial(values.__setitem__, index)

    @cached_property
    def _neurons(self) -> tuple[Array, ...]:
        return np.nonzero(self.arrays["shared"][0, :, v.Number])

    def remade(self, design: Design | None = None, width: int | None = None) -> "Core":
        """A copy, with other settings or in tiles of another width."""
        new = Core(design or self.design, width or self.layout.width)
        new.clock, new.history, new.seen = self.clock, self.history, self.seen
        new.epoch_sums = self.epoch_sums
        if (new.layout.shapes, new.layout.runs) == (self.layout.shapes, self.layout.runs):
            for name, array in self.arrays.items():
                new.arrays[name][...] = array
            return new
        mine = self.parts()
        for name, (shape, _, write) in new.parts().items():
            if name in mine:
                values = mine[name][1]()
                if values.shape != shape:  # the bins, if credit looks back further or less far
                    values = np.pad(values, ((0, 0), (shape[1], 0), (0, 0)))[:, -shape[1] :]
                write(values)
        return new

    def retile(self, width: int) -> None:
        if width != self.layout.width:
            self.__dict__ = vars(self.remade(width=width))
