"""Spikes in text tables and worksheets: a spike in each row, or a train in each row or column."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.data import dialect
from kinase_nb.data.spike_columns import Columns, is_time, is_unit
from kinase_nb.data.spikes import unit_ids
from kinase_nb.data.table import Table, suffix

LAYOUTS = ("spikes", "rows", "labelled rows", "columns")


@dataclass(frozen=True)
class Found:
    """What a source holds, in its own time unit."""

    times: Array
    stated: str | None  # the time unit, if the source says
    index: Array  # each spike's place in ``ids``
    ids: Array
    sample_rate: float | None = None
    duration_ms: float | None = None

    @classmethod
    def of_trains(
        cls, trains: list[Array], ids: Any, stated: str | None = None, **more: Any
    ) -> "Found":
        index = np.arange(len(trains), dtype=np.min_scalar_type(len(trains)))
        filled = [x for x in trains if len(x)] or [np.zeros(0)]
        index = np.repeat(index, [len(x) for x in trains])
        return cls(np.concatenate(filled), stated, index, unit_ids(ids), **more)


def _rising(cells: Any, decimal: str) -> bool:
    values = [dialect.number_in(x, decimal) for x in cells if x and x.lower() != "nan"]
    return None not in values and values == sorted(values)  # type: ignore[type-var]


def _layout(table: Table) -> str:
    """Trains are told by their times, which rise along them."""
    rows, decimal = [cells[:200] for _, cells in table.head], table.decimal
    widths = Counter(map(len, rows))
    named = any(map(is_time, table.header)) or any(map(is_unit, table.header))
    down = all(_rising(column, decimal) for column in zip_longest(*rows, fillvalue=""))
    if table.header and not (named and len(set(table.header)) < 2 < max(widths) + 1):
        # Names such as cell1 and cell2, each above its own times.
        alike = len({x.rstrip("0123456789 _") for x in table.header}) == 1 < len(table.header)
        gaps = len(widths) > 1 or any("" in row for row in rows)
        fractions = all(
            any("." in x or "," in x for x in column) for column in zip_longest(*rows, fillvalue="")
        )
        if down and (alike or (not named and table.width > 1 and (gaps or fractions))):
            return "columns"
        if max(widths) <= table.width + 1 or is_time(table.header[0]):
            return "spikes"
    whole_ids = [
        all("." not in x and "," not in x for x in column) for column in zip(*rows, strict=False)
    ]
    # A few odd lines among those of two cells are faults, not trains.
    if max(widths) == 1 or (max(widths) == 2 and len(widths) == 1):
        return "spikes"
    if 2 * widths[2] > len(rows) and any(
        all("." not in x[n] for x in rows if len(x) == 2) for n in (0, 1)
    ):
        return "spikes"
    if 10 * widths[1] > 9 * len(rows):
        return "spikes"
    if any("" in row for row in rows):
        return "columns" if down else "spikes"
    along, after_first = (all(_rising(row[n:], decimal) for row in rows) for n in (0, 1))
    firsts = [row[0] for row in rows]
    could_be_ids = (
        len(set(firsts)) == len(firsts)
        and after_first
        and (not any(map(dialect.is_number, firsts)) or whole_ids[0])
    )
    marked = any("." in x or "," in x for row in rows for x in row[1:])
    options = {
        "rows": along and (len(widths) > 1 or len(set(firsts)) == len(firsts) or not whole_ids[0]),
        "labelled rows": could_be_ids and (not along or marked or _counting(firsts)),
        "columns": down
        and len(rows) > 1
        and list(map(len, rows)) == sorted(map(len, rows))[::-1]
        and not whole_ids[0],
    }
    fitting = [name for name, fits in options.items() if fits]
    if len(fitting) > 1:
        raise ValueError(
            f"The layout of {table.name} is ambiguous. Give layout={' or '.join(map(repr, fitting))}: "
            "a train in each row, after its unit's id if labelled, or in each column."
        )
    # Three cells in every line are more likely a unit, a time and something else.
    return (
        fitting[0]
        if fitting and (len(widths) > 1 or max(widths) > 3 or not any(whole_ids))
        else "spikes"
    )


def _counting(cells: list[str]) -> bool:
    return len(cells) > 1 and cells in (
        [str(n + first) for n in range(len(cells))] for first in (0, 1)
    )


def _train(table: Table, cells: list[str], line: int, first: int) -> Array:
    """NaN pads the shorter trains of a rectangular table."""
    while cells and cells[-1].lower() == "nan":
        cells = cells[:-1]
    try:
        times = np.array(
            [x.replace(",", ".") for x in cells] if table.decimal == "," else cells, float
        )
        if np.isfinite(times).all():
            return times
    except ValueError:
        pass
    return np.array([table.number(x, line, n) for n, x in enumerate(cells, first)])


def _ids_from(names: list[str]) -> list[Any]:
    return [int(x) for x in names] if all(map(dialect.is_integer, names)) else list(names)


def _from_rows(table: Table, labelled: bool) -> Found:
    trains, names = [], []
    for line, cells in table.rows():
        trains.append(_train(table, cells[labelled:], line, labelled))
        names.append(cells[0])
    return Found.of_trains(trains, _ids_from(names) if labelled else range(len(trains)))


def _from_columns(table: Table) -> Found:
    trains: list[list[float]] = [[] for _ in range(table.width)]
    for line, cells in table.rows():
        if len(cells) > len(trains):
            raise ValueError(f"Line {line:,} of {table.name} has more cells than the first rows")
        for n, cell in enumerate(cells):
            if cell and cell.lower() != "nan":
                trains[n].append(table.number(cell, line, n))
    names = _ids_from(table.header) or range(table.width)
    return Found.of_trains([np.array(x) for x in trains], names)


def from_text(
    path: Any, layout: str | None, time_column: Any, unit_column: Any, **how: Any
) -> Found:
    def is_header(cells: list[str]) -> bool:
        if isinstance(time_column, str):
            return time_column.casefold() in map(str.casefold, cells)
        return any(map(is_time, cells)) and not any(map(dialect.is_number, cells))

    table, stated = Table(path, is_header, **how), None
    if suffix(table.path) == ".gdf" and not table.header and table.width == 2 and layout is None:
        layout, stated = "spikes", "ms"  # NEST 2: the unit, then the time
        time_column, unit_column = (1, 0) if time_column is None else (time_column, unit_column)
    if layout is None:
        layout = "spikes" if time_column is not None or unit_column is not None else _layout(table)
    if layout == "columns":
        return _from_columns(table)
    if layout != "spikes":
        return _from_rows(table, layout == "labelled rows")
    if not table.header:
        table.width = Counter(len(cells) for _, cells in table.head).most_common(1)[0][0]
    if {"time_step", "time_offset"} <= set(table.header):
        raise ValueError(f"{table.name} counts NEST's steps; record it with time_in_steps off")
    columns = Columns(table.name, table.header, table.width, table.columns, table.decimal)
    times, named, index, ids = columns.read(time_column, unit_column)
    return Found(times, named or stated, index, ids)
