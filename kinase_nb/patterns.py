"""A task for a network: rows of inputs, and the targets that go with them."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host


def _tables(side: str, given: Any, default_name: str) -> Mapping[str, Array]:
    tables = {}
    for name, values in (given if isinstance(given, Mapping) else {default_name: given}).items():
        if not isinstance(name, str) or not name:
            raise TypeError(f"The keys of {side} must be layer names, got {name!r}")
        label = f"{side}[{name!r}]"
        table = np.array(to_host(checks.within(label, checks.array(label, values))), np.float64)
        if table.ndim == 0 or table.size == 0:
            raise ValueError(f"{label} must have a row for each pattern, got shape {table.shape}")
        table.flags.writeable = False
        tables[name] = table
    return MappingProxyType(tables)


class Patterns:
    """``inputs`` and ``targets`` map layer names to arrays with a row for each pattern.

    A bare array stands for ``{"Input": array}`` or ``{"Output": array}``. The arrays are copied.
    ``labels`` names the classes of any array that has a column for each.
    """

    def __init__(
        self, inputs: Any, targets: Any = None, labels: Mapping[str, Sequence[Any]] | None = None
    ) -> None:
        self.labels = {name: list(x) for name, x in (labels or {}).items()}
        self._inputs = _tables("inputs", inputs, "Input")
        self._targets = _tables("targets", {} if targets is None else targets, "Output")
        if not self.inputs:
            raise ValueError("inputs must hold at least one array")
        if both := self.inputs.keys() & self.targets.keys():
            raise ValueError(f"{min(both)!r} names both an input and a target; rename one of them")
        rows = {name: len(x) for name, x in {**self.inputs, **self.targets}.items()}
        if len(set(rows.values())) > 1:
            counts = ", ".join(f"{name!r} has {n:,}" for name, n in rows.items())
            raise ValueError(f"All arrays must have the same number of rows, but {counts}")

    @property
    def inputs(self) -> Mapping[str, Array]:
        return self._inputs

    @property
    def targets(self) -> Mapping[str, Array]:
        return self._targets

    def __len__(self) -> int:
        return len(next(iter(self.inputs.values())))

    def __getitem__(self, rows: Any) -> "Patterns":
        """Some of the rows: by a number, a slice, a list of numbers or a mask."""
        rows = np.atleast_1d(np.arange(len(self))[rows])
        inputs, targets = (
            {name: x[rows] for name, x in side.items()} for side in (self.inputs, self.targets)
        )
        return Patterns(inputs, targets, self.labels)

    def __reduce__(self) -> tuple[Any, ...]:  # for copying, and for worker processes
        return Patterns, (dict(self.inputs), dict(self.targets), self.labels)

    def __repr__(self) -> str:
        inputs, targets = (
            ", ".join(f"{name} {'×'.join(map(str, x.shape[1:])) or 1}" for name, x in side.items())
            for side in (self.inputs, self.targets)
        )
        return f"Patterns: {len(self):,} rows, {inputs} → {targets or 'no targets'}"
