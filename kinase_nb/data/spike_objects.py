"""Spikes that are already in memory. Other libraries' are known by their attributes."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.data.clock import PER_SECOND, to_ms
from kinase_nb.data.found import Found
from kinase_nb.data.labels import categorical
from kinase_nb.data.spike_columns import Columns, is_time, is_unit
from kinase_nb.data.table import Kind


def _is_pynapple(x: Any) -> bool:
    return hasattr(x, "time_support")


def _with_unit(train: Any, name: str) -> tuple[Array, str | None]:
    """Plain numbers, and the unit that they carried."""
    if hasattr(train, "dimensionality"):  # Neo, and the quantities that it builds on
        if (unit := train.dimensionality.string) not in PER_SECOND:
            train, unit = train.rescale("s"), "s"
        return np.asarray(train.magnitude), unit
    if _is_pynapple(train):
        return np.asarray(train.t), "s"
    if hasattr(train, "dim") and not callable(train.dim):  # Brian 2 keeps all times in seconds
        return np.asarray(train), "s"
    if getattr(getattr(train, "dtype", None), "kind", "") == "m":
        return np.asarray(train) / np.timedelta64(1, "ns"), "ns"
    return to_host(checks.array(name, train)), None


def _end_ms(x: Any) -> float | None:
    if hasattr(x, "t_stop"):
        return float(to_ms(np.array([float(x.t_stop.rescale("s"))]), "s")[0])
    return (
        float(to_ms(np.asarray(x.time_support.end), "s").max(initial=0))
        if _is_pynapple(x)
        else None
    )


def _from_trains(trains: Mapping[Any, Any] | list[Any], ids: Any, end: float | None) -> Found:
    listed = list(trains.values() if isinstance(trains, Mapping) else trains)
    pairs = [
        _with_unit(x, f"The train of unit {name!r}") for name, x in zip(ids, listed, strict=True)
    ]
    for name, (times, _) in zip(ids, pairs, strict=True):
        if times.ndim != 1:
            raise ValueError(
                f"The train of unit {name!r} must be a list of times, got shape {times.shape}"
            )
    units = {unit for times, unit in pairs if len(times) or unit}
    end = end or max((x for x in map(_end_ms, listed) if x), default=None)
    if len(units) > 1 and None in units:
        raise ValueError("Some of the trains carry a time unit, and others do not")
    if len(units) > 1:
        pairs, units = [(to_ms(times, unit or "ms"), "ms") for times, unit in pairs], {"ms"}
    return Found.of_trains([x for x, _ in pairs], ids, min(units, default=None), end)  # type: ignore[type-var]


def _neo_ids(trains: list[Any]) -> Any:
    """The first kind of label that tells all the trains apart."""
    notes = [{**getattr(x, "annotations", {}), "name": getattr(x, "name", None)} for x in trains]
    for key in ("name", "unit_id", "id", "source_id", "channel_id"):
        labels = [note.get(key) for note in notes]
        if None not in labels and len(set(labels)) == len(labels):
            return labels
    return range(len(trains))


def _from_frame(frame: pd.DataFrame, named: bool, time_column: Any, unit_column: Any) -> Found:
    where, carried = "the data frame" if named else "the array", set()
    if levels := [name for name in frame.index.names if name is not None]:
        frame = frame.reset_index(levels)

    def load(kinds: Mapping[int, Kind]) -> dict[int, Any]:
        found = {}
        for n, kind in kinds.items():
            column, label = frame.iloc[:, n], f"column {frame.columns[n]!r} of {where}"
            if column.isna().any():
                raise ValueError(f"Row {column.isna().argmax():,} has no value in {label}")
            if kind == "number" or (kind == "any" and column.dtype.kind in "iufm"):
                found[n], unit = _with_unit(column.to_numpy(), label)
                carried.add(unit)
            else:
                labels = categorical(column)
                found[n] = (
                    labels.remove_unused_categories() if column.dtype == "category" else labels
                )
        return found

    if frame.empty:
        raise ValueError(f"There are no spikes in {where}")
    header = [str(name) for name in frame.columns] if named else []
    times, stated, index, ids = Columns(where, header, frame.shape[1], load).read(
        time_column, unit_column
    )
    return Found(times, "ns" if "ns" in carried else stated, index, ids)


def _from_matrix(matrix: Array, layout: str | None, time_column: Any, unit_column: Any) -> Found:
    if layout in ("rows", "columns"):  # NaN pads the shorter trains
        trains = [x[~np.isnan(x)] for x in (matrix if layout == "rows" else matrix.T)]
        return Found.of_trains(trains, range(len(trains)))
    if layout == "labelled rows":
        return Found.of_trains([x[~np.isnan(x)] for x in matrix[:, 1:]], matrix[:, 0])
    if matrix.shape[1] > 2 and time_column is None:
        raise ValueError(
            f'The layout of an array of shape {matrix.shape} is ambiguous. Give layout="rows" or '
            '"columns" if each is a train, or time_column= and unit_column=. For spike counts in '
            "each ms, use kn.Spikes.from_counts."
        )
    return _from_frame(pd.DataFrame(matrix), False, time_column, unit_column)


def _from_list(trains: list[Any], layout: str | None, *columns: Any) -> Found:
    """A list of trains; but a list of (unit, time) pairs, or of units and of times, looks alike."""
    plain = not any(hasattr(x, "dimensionality") or _is_pynapple(x) for x in trains)
    if layout != "rows" and plain and len({len(x) for x in trains}) == 1:
        if len(trains[0]) == 2 and isinstance(trains[0], tuple):
            return _from_frame(pd.DataFrame(trains), False, *columns)
        if 2 in (len(trains), len(trains[0])):
            table = np.array([to_host(x) for x in trains])
            halves = table if len(trains) == 2 else table.T
            if table.dtype.kind not in "iuf" or any(
                len(set(x)) < len(x) and not (x % 1).any() for x in halves
            ):
                raise ValueError(
                    'These may be trains, or units and times. Give layout="rows" for trains; or '
                    "else use kn.Spikes(times_ms, units), or a data frame."
                )
    return _from_trains(trains, _neo_ids(trains), None)


def from_object(source: Any, layout: str | None, *columns: Any) -> Found:
    """``columns`` are the time's and the unit's, as ``read_spikes`` takes them."""
    source = getattr(source, "spiketrains", source)  # a Neo segment
    dtype = getattr(source, "dtype", None)
    keys = list(map(str, source)) if isinstance(source, Mapping) else []
    # A unit may well be named t, but not beside one named i.
    is_table = any(is_time(x) and (x != "t" or any(map(is_unit, keys))) for x in keys)
    if is_table or getattr(dtype, "names", None):
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame):
        if layout in (None, "spikes"):
            named = not all(isinstance(name, int) for name in source.columns)
            return _from_frame(source, named, *columns)
        wide = source if layout == "columns" else source.T
        return _from_trains([x.dropna() for _, x in wide.items()], wide.columns, None)
    if isinstance(source, Mapping):
        return _from_trains(source, list(source), _end_ms(source))
    if hasattr(source, "to_tsgroup"):
        raise TypeError("A Tsd's values may be units or not. Give its .to_tsgroup(), or a Ts.")
    if _is_pynapple(source) or hasattr(source, "dimensionality"):
        return _from_trains([source], _neo_ids([source]), None)
    if isinstance(source, bytes) or not hasattr(source, "__len__"):
        raise TypeError(f"Spikes cannot be read from {reprlib.repr(source)}")
    if getattr(dtype, "kind", "O") == "O" and len(source) and np.ndim(next(iter(source))):
        return _from_list(list(source), layout, *columns)
    values, unit = _with_unit(source, "The spike times")
    if values.ndim == 2 and not unit:
        return _from_matrix(values, layout, *columns)
    return _from_trains([source], [0], None)
