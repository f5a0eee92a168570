"""Tell from a table's first rows whether each holds one spike or a train, or each column does."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeAlias

from kinase_nb.data import dialect
from kinase_nb.data.spike_columns import is_time, is_unit
from kinase_nb.data.table import Table

LAYOUTS = ("spikes", "rows", "labelled rows", "columns")
Values: TypeAlias = Sequence[float | None]  # None for a word, NaN for a gap


def is_gap(cell: str) -> bool:
    """What pads the shorter trains of a rectangular table."""
    return cell.lower() in ("", "nan")


def _filled(values: Values) -> list[float | None]:
    return [x for x in values if x is None or not math.isnan(x)]


def _rising(values: Values) -> bool:
    numbers = [x for x in _filled(values) if x is not None]
    return None not in values and numbers == sorted(numbers)


def _has_no_holes(values: Values) -> bool:
    return _filled(values) == list(values[: len(_filled(values))])


def _could_be_ids(values: Values) -> bool:
    return all(x is None or x % 1 == 0 for x in _filled(values))


def counts_up(values: Sequence[object]) -> bool:
    return len(values) > 1 and list(values) in ([*range(n, n + len(values))] for n in (0, 1))


def _names_trains(header: list[str], columns: list[Values]) -> bool:
    """Is it cell1, cell2…, or other names, each above its own rising times?"""
    if len(header) < 2 or not all(map(_rising, columns)):
        return False
    if len({name.rstrip("0123456789 _") for name in header}) == 1:
        return True
    ragged = len({len(_filled(x)) for x in columns}) > 1 and len(header) > 2
    named = any(is_time(name) or is_unit(name) for name in header)
    return not named and (ragged or not any(map(_could_be_ids, columns)))


def guess_layout(table: Table) -> str:
    """Trains are told by their times, which rise along them. If two layouts fit, it asks."""
    rows: list[Values] = [
        [math.nan if is_gap(x) else dialect.number_in(x, table.decimal) for x in cells[:200]]
        for _, cells in table.head
    ]
    columns: list[Values] = list(zip_longest(*rows, fillvalue=math.nan))
    if table.header:
        return "columns" if _names_trains(table.header, columns) else "spikes"
    widths = [len(_filled(row)) for row in rows]
    # A few odd lines among those of a time, or of a unit and a time, are faults and not trains.
    paired = widths.count(2) > len(rows) / 2 and any(map(_could_be_ids, columns[:2]))
    paired |= max(widths) == 2 and all(map(_could_be_ids, columns))  # 0,5 may be a half
    if paired or widths.count(1) > 0.9 * len(rows):
        return "spikes"
    repeats = any(_could_be_ids(x) and len(set(x)) < len(x) for x in columns)
    if len(set(widths)) == 1 and (
        repeats or (len(columns) < 4 and _could_be_ids(columns[0]) and len(rows) > 1)
    ):
        return "spikes"  # a unit, a time and more

    labels = [cells[0] for _, cells in table.head]
    marked = not all(_could_be_ids(row[1:]) for row in rows) and len(rows) > 1
    could_label = len(set(labels)) == len(labels) and all(
        dialect.is_integer(x) or not dialect.is_number(x) for x in labels
    )
    along = all(_rising(row) and _has_no_holes(row) for row in rows)
    fits = {
        "rows": along,
        "labelled rows": could_label
        and all(_rising(row[1:]) for row in rows)
        and (not along or marked or counts_up(columns[0])),
        "columns": len(rows) > 1
        and not table.is_ragged()
        and all(map(_rising, columns))
        and all(map(_has_no_holes, columns)),
    }
    options = [name for name, fit in fits.items() if fit]
    if len(options) > 1 or (not options and len(set(widths)) > 1):
        raise ValueError(
            f"The layout of {table.name} is ambiguous. Give layout="
            f"{' or '.join(map(repr, options or LAYOUTS[1:]))}: a train in each row, after its "
            "unit's id if labelled, or in each column."
        )
    return options[0] if options else "spikes"
