"""Save and load a network: a ZIP of NumPy arrays and one JSON text, with no pickle."""

import dataclasses
import json
import math
import zipfile
import zlib
from pathlib import Path as File
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.files import PathLike, replacing
from kinase_nb.network.coding import Coding
from kinase_nb.network.core import Clock, Core
from kinase_nb.network.design import Design, Layer, Path
from kinase_nb.network.feed import FACTS
from kinase_nb.network.layout import Layout
from kinase_nb.network.params import NetworkParams
from kinase_nb.network.scores import SCORES
from kinase_nb.params import CalciumParams, CascadeParams, CreditParams, RuleParams

FORMAT, VERSION = "kinase_nb network", 1
_HEADER = "network.json"
_LARGEST_HEADER = 2**28  # bytes; a coding takes about 40 for each column of a table


def _header(core: Core) -> dict[str, Any]:
    from kinase_nb import __version__

    design = core.design
    return {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "seed": design.seed,
        "layers": [vars(layer) for layer in design.layers],
        # A mask is not written twice: it is where SWt is not 0.
        "paths": [
            vars(x) | {"connectivity": None} if np.ndim(x.connectivity) else vars(x)
            for x in design.paths
        ],
        "params": dataclasses.asdict(design.params),
        "codings": {name: vars(coding) for name, coding in design.codings.items()},
        "clock": vars(core.clock),
        "epochs": len(core.history),
        "seen": core.seen,
    }


def save(core: Core, path: PathLike) -> None:
    arrays = {name: read for name, (_, read, _) in core.parts().items()}
    arrays |= {"history": lambda: core.history, "epoch_sums": lambda: core.epoch_sums}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_HEADER, json.dumps(_header(core), default=np.generic.item))
        for name, read in arrays.items():  # one at a time, which np.savez cannot do
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, read(), (1, 0), allow_pickle=False)


def _array(archive: zipfile.ZipFile, name: str, shape: tuple[int, ...], size: int = 4) -> Array:
    """Its shape is checked before any memory is taken for it."""
    with archive.open(f"{name}.npy") as entry:
        np.lib.format.read_magic(entry)
        found, _, dtype = np.lib.format.read_array_header_1_0(entry)
        if found != shape or (dtype.kind, dtype.itemsize) != ("f", size):
            raise ValueError(f"{name} is {found} of {dtype}, not {shape} of float{8 * size}")
        if archive.getinfo(f"{name}.npy").file_size != entry.tell() + size * math.prod(shape):
            raise ValueError(f"{name} has the wrong length")
        entry.seek(0)
        values = np.lib.format.read_array(entry, allow_pickle=False)
    return checks.within(name, values, -1e30, 1e30) if size == 4 else values


def _design(header: dict[str, Any]) -> Design:
    params, rule = header["params"], header["params"]["rule"]
    kinds = {"calcium": CalciumParams, "cascade": CascadeParams, "credit": CreditParams}
    params |= {
        "rule": RuleParams(**{name: kind(**rule[name]) for name, kind in kinds.items()}),
        "spike_cascade": CascadeParams(**params["spike_cascade"]),
    }
    codings = {
        name: Coding(**coding | {key: tuple(coding[key]) for key in ("shape", "low", "span")})
        for name, coding in header["codings"].items()
    }
    layers = tuple(Layer(**layer) for layer in header["layers"])
    paths = tuple(Path(**x | {"connectivity": x["connectivity"] or 1}) for x in header["paths"])
    return Design(layers, paths, NetworkParams(**params), header["seed"], codings)


def _read(archive: zipfile.ZipFile) -> Core:
    if archive.getinfo(_HEADER).file_size > _LARGEST_HEADER:
        raise ValueError("its description is too long")
    header = json.loads(archive.read(_HEADER))
    checks.choice("format", header["format"], [FORMAT])
    if checks.whole("version", header["version"]) > VERSION:
        raise ValueError(f"it has format version {header['version']}; upgrade kinase_nb to read it")
    core = Core(design := _design(header))
    counts = {x.name: header["clock"][x.name] for x in dataclasses.fields(Clock)}
    core.clock = Clock(**{name: checks.whole(name, n, 0, 2**62) for name, n in counts.items()})
    checks.whole("in_epoch", core.clock.in_epoch, 0, max(0, core.clock.per_epoch - 1))
    for name, (shape, _, write) in core.parts().items():
        write(_array(archive, name, shape))
    core.history = _array(archive, "history", (header["epochs"], len(SCORES)), 8)
    core.epoch_sums = _array(archive, "epoch_sums", (len(SCORES),), 8)
    core.seen = {
        design.layer(name).name: {key: checks.number(key, facts[key]) for key in FACTS}
        for name, facts in header["seen"].items()
    }
    paths = tuple(
        path
        if saved["connectivity"]
        else path.replace(connectivity=core.read(path.name, "SWt") != 0)
        for path, saved in zip(design.paths, header["paths"], strict=True)
    )
    core.layout = Layout(dataclasses.replace(design, paths=paths), core.layout.width)
    return core


def load(path: PathLike) -> Core:
    with File(path).expanduser().open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except (
            ValueError, TypeError, LookupError, AttributeError, EOFError, OSError, RuntimeError,
            zipfile.BadZipFile, zlib.error,
        ) as error:  # fmt: skip
            why = f"{error.args[0]} is missing" if type(error) is KeyError else error
            raise ValueError(f"{path} is damaged, or is not a saved network: {why}") from None
