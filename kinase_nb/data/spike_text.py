"""Spikes in text tables and worksheets: a spike in each row, or a train in each row or column."""

from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.data import dialect
from kinase_nb.data.found import Found
from kinase_nb.data.layout import counts_up, guess_layout, is_gap
from kinase_nb.data.spike_columns import Columns, is_time
from kinase_nb.data.table import Table
from kinase_nb.files import suffix


def _train(table: Table, cells: list[str], line: int, first: int) -> Array:
    while len(cells) > first and is_gap(cells[-1]):
        cells.pop()
    with suppress(ValueError):  # all at once, and cell by cell only to find the fault
        plain = (
            cells[first:] if table.decimal == "." else [x.replace(",", ".") for x in cells[first:]]
        )
        if np.isfinite(times := np.array(plain, float)).all():
            return times
    return np.array([table.number(x, line, n) for n, x in enumerate(cells[first:], first)])


def _ids_from(names: list[str]) -> list[Any]:
    return [int(x) for x in names] if all(map(dialect.is_integer, names)) else list(names)


def _from_rows(table: Table, labelled: bool) -> Found:
    trains, names = [], []
    for line, cells in table.rows():
        names.append(cells[0])
        trains.append(_train(table, cells, line, int(labelled)))
    return Found.of_trains(trains, _ids_from(names) if labelled else range(len(trains)))


def _from_columns(table: Table) -> Found:
    rows, names = table.rows(), _ids_from(table.header)
    if not names and counts_up(_ids_from(table.head[0][1])):  # as pandas names its columns
        names = _ids_from(next(rows)[1])
    trains: list[list[float]] = [[] for _ in range(table.width)]
    for line, cells in rows:
        if len(cells) > len(trains):
            raise ValueError(f"Line {line:,} of {table.name} has more cells than the first rows")
        for n, cell in enumerate(cells):
            if not is_gap(cell):
                trains[n].append(table.number(cell, line, n))
    return Found.of_trains([np.array(x) for x in trains], names or range(table.width))


def from_text(
    path: Any, layout: str | None, time_column: Any, unit_column: Any, **how: Any
) -> Found:
    def is_header(cells: list[str]) -> bool:
        if isinstance(time_column, str):
            return time_column.casefold() in map(str.casefold, cells)
        return any(map(is_time, cells)) and not any(map(dialect.is_number, cells))

    table, stated = Table(path, is_header, **how), None
    if suffix(table.path) == ".gdf" and not table.header and layout is None:
        layout, stated = "spikes", "ms"  # NEST 2: the unit, then the time
        if table.width == 2 and time_column is None and unit_column is None:
            time_column, unit_column = 1, 0
    if layout is None:
        by_hand = time_column is not None or unit_column is not None
        layout = "spikes" if by_hand else guess_layout(table)
    if layout == "columns":
        return _from_columns(table)
    if layout != "spikes":
        return _from_rows(table, layout == "labelled rows")
    if not table.header:
        table.width = Counter(len(cells) for _, cells in table.head).most_common(1)[0][0]
    if {"time_step", "time_offset"} <= set(table.header):
        raise ValueError(f"{table.name} counts NEST's steps; record it with time_in_steps off")
    columns = Columns(table.name, table.header, table.width, table.columns)
    times, named, index, ids = columns.read(time_column, unit_column)
    return Found(times, named or stated, index, ids, own=True)
