"""The table of a protocol's conditions, with any measured changes."""

import inspect
import os
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kinase_nb import checks
from kinase_nb.data.dialect import is_number
from kinase_nb.data.table import Kind, Table

MEASURED = ("change", "error")
MAX_CONDITIONS = 10_000


def _key(name: Any) -> str:
    """So that "Lag (ms)" stands for lag_ms."""
    return "_".join(re.findall(r"[^\W_]+", str(name).casefold()))


def _from_file(path: Any, known: Sequence[str], usual: Sequence[str]) -> pd.DataFrame:
    table = Table(path, lambda cells: any(_key(x) in known for x in cells))
    names = table.header or [*usual, *MEASURED][: table.width]
    if not table.header and (not usual or not len(usual) <= table.width == len(names)):
        raise ValueError(
            f"{table.name} has {table.width} columns and no header. Name them in a first line, "
            f"from: {', '.join(known)}."
        )
    kinds: dict[int, Kind] = {}
    for n, name in enumerate(names):
        cells = [row[n] for _, row in table.head if n < len(row)]
        if _key(name) in known or (name and cells and all(map(is_number, cells))):
            kinds[n] = "number"
    return pd.DataFrame(table.columns(kinds)).set_axis([names[n] for n in kinds], axis=1)


def conditions(table: Any, function: Callable[..., Any], usual: Sequence[str]) -> pd.DataFrame:
    """Columns named as the function's arguments, then ``change`` and ``error`` if there are any.

    ``usual`` are the first columns of a file that has no header.
    """
    known = {_key(name): name for name in (*inspect.signature(function).parameters, *MEASURED)}
    on_disk = isinstance(table, str | os.PathLike)
    frame = _from_file(table, list(known), usual) if on_disk else pd.DataFrame(table)
    unknown = [name for name in frame.columns if _key(name) not in known]
    # Words are remarks; numbers may be an argument under another name, which must not be ignored.
    if numbers := [name for name in unknown if pd.api.types.is_numeric_dtype(frame[name])]:
        raise ValueError(
            f"The table has the column {numbers[0]!r}, but the protocol takes only: "
            + ", ".join(known.values())
        )
    frame = frame.drop(columns=unknown)
    frame = frame.set_axis([known[_key(name)] for name in frame.columns], axis=1)
    if frame.columns.has_duplicates:
        raise ValueError(
            f"The table has two columns for {frame.columns[frame.columns.duplicated()][0]!r}"
        )
    checks.whole("The table's number of rows", len(frame), 1, MAX_CONDITIONS)
    if "error" in frame and "change" not in frame:
        raise ValueError("The table has error bars, but no column named change")
    for name, low in zip(MEASURED, (-checks.LARGEST, 0), strict=True):
        if name in frame:
            checks.within(name, checks.array(name, frame[name].to_numpy()), low)
    for name in frame.columns.difference(MEASURED):  # a file's 5.0 can be a number of pairs
        values = frame[name].to_numpy()
        if (
            values.dtype.kind == "f"
            and ((np.abs(values) < 2**53) & (values == np.rint(values))).all()
        ):
            frame[name] = values.astype(np.int64)
    return frame.reset_index(drop=True)
