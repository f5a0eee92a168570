"""Axon's weight files: JSON, gzipped if the name ends in .gz. Leabra's have the same layout."""

import gzip
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends.memory import require_memory
from kinase_nb.files import PathLike, existing, is_packed, opened, replacing

MAX_BYTES = 4 * 10**9  # unpacked: about 200 million synapses
_BYTES_IN_MEMORY = 8  # for each byte of the text
_FIELDS = re.compile("network|layers?|metadata|units|paths|prjns|from|rs|ri|n|si|wt1?", re.I)


@dataclass(frozen=True, eq=False, repr=False)
class PathWeights:
    """One path, with a value for each synapse in each array. Units count from 0."""

    sender: str
    receiver: str
    senders: Array
    receivers: Array
    wt: Array
    swt: Array | None  # the file's Wt1; Leabra has none
    n_receivers: int
    metadata: Mapping[str, str]

    def matrix(self, values: Array | None = None, n_senders: int = 0) -> Array:
        """Wt or other values as (senders, receivers), with 0 where there is no synapse."""
        values = self.wt if values is None else values
        shape = max(n_senders, int(self.senders.max(initial=-1)) + 1), self.n_receivers
        require_memory(f"A matrix of shape {shape}", values.itemsize * shape[0] * shape[1])
        dense = np.zeros(shape, values.dtype)
        dense[self.senders, self.receivers] = values
        return dense

    def mask(self, n_senders: int = 0) -> Array:
        """Where there are synapses, as ``kn.Path``'s connectivity takes it."""
        return self.matrix(np.ones(len(self.wt), bool), n_senders)

    def __repr__(self) -> str:
        return f"{self.sender} → {self.receiver}: {len(self.wt):,} synapses"


@dataclass(frozen=True, eq=False)
class LayerWeights:
    metadata: Mapping[str, str]  # such as GiMult
    units: Mapping[str, Array]  # such as TrgAvg


@dataclass(frozen=True, eq=False, repr=False)
class Weights:
    """All that a weight file holds. A second path between the same layers is named "AToB#2"."""

    name: str
    layers: Mapping[str, LayerWeights]
    paths: Mapping[str, PathWeights]
    metadata: Mapping[str, str]

    def save(self, path: PathLike) -> None:
        """Write a file that Axon opens, with the digits that give each float32 back."""
        synapses = sum(len(x.wt) for x in self.paths.values())
        require_memory(f"Writing {synapses:,} synapses", 160 * synapses)
        text = json.dumps(_document(self)).encode()
        with replacing(path) as file:
            file.write(gzip.compress(text, 4, mtime=0) if is_packed(path) else text)

    def __repr__(self) -> str:
        paths = "".join(f"\n  {path!r}" for path in self.paths.values())
        return f"Weights of {self.name!r}: {', '.join(self.layers)}{paths}"


def _listed(values: Array) -> list[Any]:
    """A float32's own few digits, not those of its value as a float64."""
    if values.dtype != np.float32:
        return values.tolist()
    exact = values.astype(float)
    short, size = exact.copy(), np.floor(np.log10(np.abs(exact) + (exact == 0)))
    for digits in (9, 8, 7, 6):  # any fewer are among the last, since zeros at the end drop out
        scale = 10 ** (digits - 1 - size)
        rounded = np.rint(exact * scale) / scale
        np.copyto(short, rounded, where=rounded.astype(np.float32) == values)
    far = (size < -13) | (size > 5)  # their scales are not exact in float64
    short[far] = values[far].astype(str).astype(float)
    return short.tolist()


def _path_entry(path: PathWeights) -> dict[str, Any]:
    columns = {"Si": path.senders, "Wt": path.wt, "Wt1": path.swt}
    lists = {key: _listed(x) for key, x in columns.items() if x is not None}
    ends = np.searchsorted(path.receivers, np.arange(path.n_receivers + 1)).tolist()
    rows = [
        {"Ri": unit, "N": stop - first} | {key: x[first:stop] for key, x in lists.items()}
        for unit, (first, stop) in enumerate(pairwise(ends))
    ]
    return {"From": path.sender, **_if_any(MetaData=path.metadata), "Rs": rows}


def _if_any(**parts: Mapping[str, Any]) -> dict[str, Any]:
    return {key: dict(part) for key, part in parts.items() if part}


def _document(weights: Weights) -> dict[str, Any]:
    layers = []
    for name, layer in weights.layers.items():
        extras = _if_any(
            MetaData=layer.metadata, Units={k: _listed(x) for k, x in layer.units.items()}
        )
        paths = [_path_entry(x) for x in weights.paths.values() if x.receiver == name]
        layers.append({"Layer": name, **extras, "Paths": paths or None})
    return {"Network": weights.name, **_if_any(MetaData=weights.metadata), "Layers": layers}


def _numbers(name: str, values: Any, whole: bool = False) -> Array:
    found = checks.array(name, values)
    if found.ndim != 1 or (whole and (found % 1).any()):
        raise ValueError(f"{name} must be a list of {'whole ' * whole}numbers")
    if whole:
        return checks.within(name, found, 0, 2**24).astype(np.int32)
    return checks.within(name, found).astype(np.float32)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"a name must be text, got {value!r}")
    return value


def _metadata(entry: dict[str, Any]) -> dict[str, str]:
    return {key: str(value) for key, value in (entry.get("metadata") or {}).items()}


def _path(entry: dict[str, Any], receiver: str) -> PathWeights:
    sender = _text(entry["from"])
    where, rows = f"{sender} → {receiver}", entry["rs"] or []
    units = _numbers(f"Ri of {where}", [row["ri"] for row in rows], whole=True)
    rows = [rows[n] for n in np.argsort(units)]
    keys = ("si", "wt", "wt1")[: 2 + any(row.get("wt1") for row in rows)]
    sizes = [len(row["si"] or ()) for row in rows]
    for row, size in zip(rows, sizes, strict=True):
        if {len(row[key] or ()) for key in keys} | {row.get("n", size)} != {size}:
            raise ValueError(
                f"in {where}, N and the lists of receiver {row['ri']} differ in length"
            )
    senders, wt, *swt = (
        _numbers(
            f"{key.title()} of {where}", [x for row in rows for x in row[key] or ()], key == "si"
        )
        for key in keys
    )
    receivers = np.repeat(np.sort(units), sizes)
    if (np.diff(np.sort(senders.astype(np.int64) << 32 | receivers)) == 0).any():
        raise ValueError(f"{where} lists a synapse twice")
    size = int(units.max(initial=-1)) + 1
    return PathWeights(
        sender, receiver, senders, receivers, wt, swt[0] if swt else None, size, _metadata(entry)
    )


def _folded(entry: dict[str, Any]) -> dict[str, Any]:
    """Go, which Axon is written in, takes a field's name in any letter case."""
    return {key.lower() if _FIELDS.fullmatch(key) else key: value for key, value in entry.items()}


def _weights(document: Any) -> Weights:
    layers, paths = {}, {}
    for entry in document["layers"]:
        if (name := _text(entry["layer"])) in layers:
            raise ValueError(f"it has two layers named {name!r}")
        units = {
            key: _numbers(f"{key} of {name}", x) for key, x in (entry.get("units") or {}).items()
        }
        layers[name] = LayerWeights(_metadata(entry), units)
        for listed in entry.get("paths") or entry.get("prjns") or ():  # older files say Prjns
            path = _path(listed, name)
            names = (f"{path.sender}To{name}" + f"#{n}" * (n > 1) for n in count(1))
            paths[next(x for x in names if x not in paths)] = path
    return Weights(str(document.get("network") or ""), layers, paths, _metadata(document))


def read_weights(path: PathLike) -> Weights:
    """A .wts or .wts.gz file of Axon's or Leabra's, whatever its kinds of layers."""
    file = existing(path)
    with opened(file, "rb") as stream:
        try:
            text = bytearray()
            while part := stream.read(2**24):
                text += part
                checks.whole("its unpacked size in bytes", len(text), 0, MAX_BYTES)
                require_memory(f"Reading {file.name}", _BYTES_IN_MEMORY * len(text))
            return _weights(json.loads(text, object_hook=_folded))
        except (
            ValueError, TypeError, LookupError, AttributeError, EOFError, OSError, RecursionError,
            zlib.error,
        ) as error:  # fmt: skip
            why = f"{error.args[0].title()!r} is missing" if type(error) is KeyError else error
            raise ValueError(f"{file.name} is damaged, or is not a weight file: {why}") from None
