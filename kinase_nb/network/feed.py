"""Feed a task to a network: check that it fits, code it, and say which row comes when."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends.base import aligned_empty
from kinase_nb.backends.memory import require_memory
from kinase_nb.backends.teams import in_tiles
from kinase_nb.equations.threefry import threefry
from kinase_nb.network.design import Design
from kinase_nb.network.layout import Layout
from kinase_nb.patterns import Patterns

FACTS = ("largest", "usual_peak", "empty", "clashing")  # in a summary
_SAMPLE = 500  # rows searched for clashes
_BLOCK = 2**20  # values coded at a time


def check_fit(task: Any, design: Design, targets: bool = True) -> Patterns:
    """The task, if it has an array of the right width for each input and target layer."""
    checks.instance("task", task, Patterns)
    for kind, arrays in (("input", task.inputs), ("target", task.targets)):
        layers = {layer.name: layer for layer in design.of_kind(kind)}
        for name, values in arrays.items():
            wanted = design.coding(layers[checks.known(f"{kind} layer", name, layers)])
            if values[0].size != wanted.columns:
                raise ValueError(
                    f"{kind}s[{name!r}] must have {wanted.columns:,} values in a row, as in shape "
                    f"{len(task), *wanted.shape}, got shape {values.shape}"
                )
        if (missing := layers.keys() - arrays.keys()) and (targets or kind == "input"):
            raise ValueError(f"The task has no patterns for the {kind} layer {min(missing)!r}")
    return task


@dataclass(frozen=True)
class Coded:
    patterns: Array  # (row, slot, lane), a slot for each tile of the input and target layers
    spans: dict[str, slice]  # each layer's slots
    inputs: list[str]

    def _clashing(self, target: slice) -> float:
        """The share of rows whose target differs from that of the first row with the same input."""
        first: dict[tuple[bytes, ...], bytes] = {}
        rows, clashes = self.patterns[:_SAMPLE], 0
        for row in rows:
            seen = tuple(row[self.spans[name]].tobytes() for name in self.inputs)
            clashes += first.setdefault(seen, row[target].tobytes()) != row[target].tobytes()
        return clashes / len(rows)

    @cached_property
    def summary(self) -> dict[str, dict[str, float]]:
        """What a diagnosis needs to know of each layer's patterns."""
        summary = {}
        for name, span in self.spans.items():
            values = self.patterns[:, span]
            peaks = values.max(axis=(1, 2))
            summary[name] = {
                "largest": float(peaks.max()),
                "usual_peak": float(np.median(peaks)),
                "empty": float(np.mean(peaks == 0)),
                "clashing": self._clashing(span) if name not in self.inputs else 0.0,
            }
        return summary


_coded: WeakKeyDictionary[Patterns, tuple[object, Coded]] = WeakKeyDictionary()


def coding_key(design: Design) -> tuple[object, ...]:
    """Networks with the same key get the same patterns from a task."""
    return tuple((x.name, design.coding(x)) for x in design.of_kind("input", "target"))


def coded(task: Patterns, layout: Layout) -> Coded:
    """The task as the kernel reads it. The last coding is kept, since a step may be short."""
    key = coding_key(layout.design), layout.width
    if task in _coded and (kept := _coded[task])[0] == key:
        return kept[1]
    spans, slots = {}, 0
    for layer in layout.design.of_kind("input", "target"):
        spans[layer.name] = slice(slots, slots := slots - (-layer.size // layout.width))
    require_memory(f"Coding {len(task):,} patterns", 5 * len(task) * slots * layout.width)
    patterns = aligned_empty((len(task), slots, layout.width), np.float32)
    patterns.fill(-1)
    step = max(1, _BLOCK // (slots * layout.width))
    for name, values in {**task.inputs, **task.targets}.items():
        coding = layout.design.coding(layout.design.layer(name))
        for rows in (slice(first, first + step) for first in range(0, len(task), step)):
            patterns[rows, spans[name]] = in_tiles(coding.encode(values[rows]), layout.width, -1)
    _coded[task] = key, (made := Coded(patterns, spans, list(task.inputs)))
    return made


@lru_cache(maxsize=4)
def _passes(seeds: tuple[int, ...], rows: int, first: int, stop: int) -> Array:
    """Shuffled passes, end to end. A pass is a hash of its number, so no generator has a state."""
    keys = np.array(seeds, np.uint64)[:, None, None]
    passes = (np.arange(first, stop) % 2**32).astype(np.uint32)[:, None]
    low, high = keys.astype(np.uint32), (keys >> 32).astype(np.uint32)
    lots, _ = threefry(low, high, passes, np.arange(rows, dtype=np.uint32))
    return lots.argsort(axis=2, kind="stable").reshape(len(seeds), -1)


def draw(seeds: tuple[int, ...], rows: int, drawn: int, count: int, shuffle: bool) -> Array:
    """(seed, count): the rows that follow the first ``drawn``."""
    if not shuffle:
        return np.tile((drawn + np.arange(count)) % rows, (len(seeds), 1))
    first, offset = divmod(drawn, rows)
    passes = _passes(seeds, rows, first, first - (-(offset + count) // rows))
    return passes[:, offset : offset + count].copy()
