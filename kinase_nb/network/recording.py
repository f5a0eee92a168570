"""Record variables during a run."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.backends.memory import require_memory
from kinase_nb.network import variables as v
from kinase_nb.network.core import Core
from kinase_nb.network.layout import Layout
from kinase_nb.results import summarise

# Names such as "Hidden.Vm"; or a mapping from names to a NumPy index into their neurons or
# (senders, receivers).
Wanted: TypeAlias = str | Iterable[str] | Mapping[str, Any]
Every: TypeAlias = Literal["cycle", "trial"]


class Recording(Mapping[str, Array]):
    """Arrays by name, with time first. ``scores`` is set by ``Network.test``."""

    scores: Any = None

    def __init__(self, arrays: dict[str, Array]) -> None:
        self._arrays = arrays

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        lines = [f"  {name}: {summarise(values)}" for name, values in self.items()]
        if self.scores is not None:
            lines.append(f"  .scores: {summarise(dict(self.scores.mean()))}")
        return "\n".join(["Recording", *(lines or ["  of nothing"])])


class Tape:
    """Which variables of which tiles the kernel writes out, in every cycle or in every trial."""

    def __init__(self, layout: Layout, wanted: Iterable[tuple[str, str]]) -> None:
        pairs = list(wanted)
        self._layout = layout
        self._variables = list(dict.fromkeys(variable for _, variable in pairs))
        taped = np.zeros(layout.tiles, bool)
        for layer, _ in pairs:
            taped[layout.span[layer]] = True
        self._slots = np.where(taped, taped.cumsum() - 1, -1)
        self.probes = np.zeros(1 + layout.tiles + len(v.PER_ITEM), np.int64)
        used = [len(self._variables), *self._slots, *(v.PER_ITEM[x] for x in self._variables)]
        self.probes[: len(used)] = used
        # Never empty, so that a compiler always sees the same kind of array.
        self.shape = max(1, int(taped.sum())), max(2, len(self._variables)), layout.width
        self.bytes_per_item = 4 * math.prod(self.shape) * bool(pairs)

    def read(self, tape: Array, layer: str, variable: str) -> Array:
        """(team, time, item, neuron)"""
        span = self._layout.span[layer]
        slots = slice(self._slots[span.start], self._slots[span.stop - 1] + 1)
        return self._layout.untile(tape[..., slots, self._variables.index(variable), :], layer)


class Recorder:
    """Collects one network's variables. Those of synapses and slow averages come once a trial."""

    def __init__(self, core: Core, wanted: Wanted, every: Every, cycles: int) -> None:
        self._core, self.every = core, checks.choice("every", every, ("cycle", "trial"))
        if not isinstance(wanted, Mapping):
            wanted = dict.fromkeys([wanted] if isinstance(wanted, str) else wanted, ...)
        length, batch = core.design.params.trial_ms, core.design.params.batch
        trials = (core.clock.cycle % length + cycles) // length
        self._places = {name: core.locate(name) for name in wanted}
        self._indices, shapes = {}, {}
        for name, (owner, variable) in self._places.items():
            shape, index = core.shape(owner, variable), wanted[name]
            index = index if isinstance(index, tuple) else (... if index is None else index,)
            if len(shape) > 1 + (owner in core.layout.rows):
                index = (0 if batch == 1 else slice(None), *index)
            try:
                picked = np.broadcast_to(0, shape)[index].shape
            except IndexError as error:
                raise ValueError(f"{wanted[name]!r} is no index into {name}: {error}") from None
            often = variable in v.PER_ITEM and every == "cycle"
            self._indices[name], shapes[name] = index, (cycles if often else trials, *picked)
        require_memory("This recording", 4 * sum(map(math.prod, shapes.values())))
        self._arrays = {name: np.empty(shape, np.float32) for name, shape in shapes.items()}
        self._filled = dict.fromkeys(shapes, 0)
        self.taped = {n: place for n, place in self._places.items() if place[1] in v.PER_ITEM}
        self.untaped = {n: place for n, place in self._places.items() if n not in self.taped}
        self.variables = {variable for _, variable in self._places.values()}

    def _add(self, name: str, rows: Array) -> None:
        first = self._filled[name]
        self._filled[name] += len(rows)
        # Time goes last for the indexing, or NumPy would move it in some cases and not in others.
        picked = np.moveaxis(rows, 0, -1)[(*self._indices[name], slice(None))]
        self._arrays[name][first : self._filled[name]] = np.moveaxis(picked, -1, 0)

    def take_tape(self, tape: Tape, values: Array) -> None:
        values = to_host(values)
        for name, place in self.taped.items():
            self._add(name, tape.read(values, *place)[0])

    def take_arrays(self, arrays: dict[str, Array]) -> None:
        for name, place in self.untaped.items():
            self._add(name, self._core.read(*place, arrays)[None])

    def result(self) -> Recording:
        return Recording(self._arrays)
