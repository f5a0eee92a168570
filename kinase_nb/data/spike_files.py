"""Spikes in binary files: Phy and Kilosort folders, and NWB."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.data.dialect import number_in
from kinase_nb.data.found import Found
from kinase_nb.data.labels import index_units, unit_ids
from kinase_nb.data.spikes import require_room
from kinase_nb.files import opened

PHY_FILES = ("spike_times.npy", "spike_clusters.npy", "spike_templates.npy", "params.py")


def load_npy(path: Path) -> Array:
    """Mapped, so that a header cannot claim more than the file holds; and never unpickled."""
    try:
        values = np.lib.format.open_memmap(path, "r")
    except (ValueError, SyntaxError) as error:
        raise ValueError(f"{path.name} is not a plain NumPy array of numbers: {error}") from None
    if values.dtype.kind not in "iuf":
        raise ValueError(f"{path.name} must hold numbers, not {values.dtype}")
    require_room(values.size, path.name)
    return np.asarray(values)


def _whole_column(path: Path) -> Array:
    values = load_npy(path)
    if values.size != max(values.shape, default=0):
        raise ValueError(
            f"{path.name} must have one value for each spike, got shape {values.shape}"
        )
    if values.dtype.kind == "f" and (values != np.rint(values)).any():
        raise ValueError(f"{path.name} must hold whole numbers, as Kilosort writes them")
    return values.ravel().astype(values.dtype.newbyteorder("="), copy=False)


def _sample_rate(path: Path) -> float | None:
    """params.py is Python, but only this one line of it is read, and nothing is run."""
    if not path.is_file():
        return None
    text = path.read_text("utf-8-sig", errors="replace")
    found = re.findall(r"(?im)^[ \t]*sample_rate[ \t]*=([^#;\n]*)", text)
    rates = {number_in(x.strip().replace("_", "")) for x in found}
    if None in rates or len(rates) > 1:
        raise ValueError(f"params.py must set sample_rate once, to a plain number, got {found[:2]}")
    return rates.pop() if rates else None


def from_phy(folder: Path) -> Found:
    """Every cluster, as curated; before curation there are only the templates."""
    times, clusters, templates, params = (folder / name for name in PHY_FILES)
    clusters = clusters if clusters.exists() else templates
    if not (times.exists() and clusters.exists()):
        raise ValueError(
            f"{folder.name} is not a Phy or Kilosort folder, which has spike_times.npy, "
            "spike_clusters.npy and params.py"
        )
    samples, units = _whole_column(times), _whole_column(clusters)
    if len(samples) != len(units):
        raise ValueError(
            f"{times.name} has {len(samples):,} spikes, but {clusters.name} {len(units):,}"
        )
    return Found(samples, "samples", *index_units(units), sample_rate=_sample_rate(params))


def _units_table(file: Any, name: str) -> list[Array]:
    import h5py

    columns: list[Array] = []
    for column in ("spike_times", "spike_times_index", "id"):
        links = (file.get(x, getlink=True) for x in ("units", f"units/{column}"))
        if not all(isinstance(link, h5py.HardLink) for link in links):
            raise ValueError(
                f"{name} has no units/{column} of its own, so it holds no sorted spikes"
            )
        data = file["units"][column]
        plain = isinstance(data, h5py.Dataset) and not data.external and not data.is_virtual
        if not plain or data.ndim != 1 or data.dtype.kind not in ("iuf" if not columns else "iu"):
            raise ValueError(f"units/{column} in {name} is not a list of numbers within the file")
        require_room(len(data), name)
        columns.append(data[:])
    return columns


def from_nwb(path: Path) -> Found:
    """The units table, whose times are seconds by the format."""
    import h5py

    with opened(path, "rb") as stream:
        try:
            with h5py.File(stream, "r") as file:
                times, ends, ids = _units_table(file, path.name)
        except (OSError, EOFError, KeyError, RuntimeError) as error:
            raise ValueError(f"{path.name} is damaged, or is not an NWB file: {error}") from None
    counts = np.diff(ends.astype(np.int64), prepend=0)
    if len(ends) != len(ids) or (counts < 0).any() or counts.sum() != len(times):
        raise ValueError(f"units/spike_times_index in {path.name} does not fit its ids and times")
    return Found(times, "s", np.repeat(np.arange(len(ids), dtype=np.uint32), counts), unit_ids(ids))
