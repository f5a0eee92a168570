"""``read_spikes``: one door for all sources."""

import os
from pathlib import Path
from typing import Any, Literal

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.data.clock import settle_unit, to_ms
from kinase_nb.data.found import Found
from kinase_nb.data.labels import index_units
from kinase_nb.data.layout import LAYOUTS
from kinase_nb.data.spike_files import PHY_FILES, from_nwb, from_phy, load_npy
from kinase_nb.data.spike_objects import from_object
from kinase_nb.data.spike_text import from_text
from kinase_nb.data.spikes import Spikes, require_room
from kinase_nb.files import existing, suffix


def _from_file(path: Path, columns: tuple[Any, ...], text: dict[str, Any]) -> tuple[Found, str]:
    if path.is_dir() or path.name in PHY_FILES:
        folder = (path if path.is_dir() else path.parent).resolve()
        return from_phy(folder), folder.name
    if suffix(path) in (".nwb", ".h5", ".hdf5"):
        return from_nwb(path), path.name
    if path.suffix.lower() == ".npy":
        return from_object(load_npy(path), *columns), path.name
    return from_text(path, *columns, **text), path.name


def _in_ms(found: Found, where: str, time_unit: Any, sample_rate: float | None) -> Array:
    require_room(len(found.times), where)
    unit = settle_unit(found.stated, time_unit, where)
    if found.sample_rate and sample_rate and found.sample_rate != sample_rate:
        raise ValueError(
            f"{where} states a sample rate of {found.sample_rate:g} Hz, not {sample_rate}"
        )
    if unit == "samples" and found.sample_rate is None and sample_rate is None:
        raise ValueError(
            f"The times in {where} count samples, at no stated rate. Give sample_rate= in Hz."
        )
    rate = sample_rate if found.sample_rate is None else found.sample_rate
    return to_ms(found.times, unit, rate, found.own)


def read_spikes(
    path: Any,
    time_unit: Literal["s", "ms", "us", "ns", "samples"] | None = None,
    *,
    sample_rate: float | None = None,
    duration_ms: float | None = None,
    layout: Literal["spikes", "rows", "labelled rows", "columns"] | None = None,
    time_column: str | int | None = None,
    unit_column: Any = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Spikes:
    """Read a recording. What it leaves open is asked for by an error, and never guessed.

    Parameters
    ----------
    path
        A text table, .xlsx, NEST's .dat or .gdf, NWB, .npy, a Phy or Kilosort folder, or a list of
        files on one clock. Or an array, a list or dict of trains, a data frame, Neo spike trains
        or a pynapple group.
    time_unit, sample_rate
        Needed unless the source or its format states them. The rate is in Hz.
    duration_ms
        When the recording ended; by default at its last spike, unless the source says.
    layout
        "spikes": one in each row. "rows" or "columns": a train in each. "labelled rows": a train
        in each row, after its unit's id.
    time_column, unit_column
        A name, or a position from 0. A list of columns together names the unit; [] is one train.
    sep, decimal, encoding, sheet
        Of a text table or a workbook.
    """
    if isinstance(path, Spikes):
        return path
    if layout is not None:
        checks.choice("layout", layout, LAYOUTS)
    columns = layout, time_column, unit_column
    text = {"sep": sep, "decimal": decimal, "encoding": encoding, "sheet": sheet}
    files = path if isinstance(path, list | tuple) and len(path) else [path]
    on_disk = all(isinstance(x, str | os.PathLike) for x in files)
    if on_disk:
        parts = [_from_file(existing(x), columns, text) for x in files]
    else:
        parts = [(from_object(path, *columns), f"the {type(path).__name__}")]
    times = [_in_ms(*part, time_unit, sample_rate) for part in parts]
    found, where = parts[0]
    index, ids = found.index, found.ids
    if len(parts) > 1:
        # Files of one unnamed train each are told apart by their names.
        single = all(x.ids.tolist() == [0] for x, _ in parts)
        names = [np.array([Path(name).stem], object) if single else x.ids for x, name in parts]
        places, ids = index_units(np.concatenate(names))
        each = np.split(places, np.cumsum([len(x) for x in names]))
        index = np.concatenate([own[x.index] for own, (x, _) in zip(each, parts, strict=False)])
        times, where = [np.concatenate(times)], f"{len(parts)} files"
    if duration_ms is None and found.duration_ms:
        duration_ms = max(found.duration_ms, times[0].max(initial=0))
    spikes = Spikes._of(times[0], index, ids, duration_ms, where)
    if not on_disk:
        spikes._sort()
    return spikes
