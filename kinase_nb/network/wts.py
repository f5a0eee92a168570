"""Axon's weight files: JSON, gzipped if the name ends in .gz. Leabra's have the same layout."""

import gzip
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends.memory import require_memory
from kinase_nb.files import PathLike, replacing

MAX_BYTES = 4 * 10**9  # unpacked: about 200 million synapses
_BYTES_IN_MEMORY = 8  # for each byte of the text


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
        with replacing(path) as file:
            packed = Path(path).suffix.lower() == ".gz"
            with gzip.GzipFile("", "wb", 4, file, 0) if packed else nullcontext(file) as stream:
                for text in _texts(self):
                    stream.write(text.encode())

    def __repr__(self) -> str:
        paths = "".join(f"\n  {path!r}" for path in self.paths.values())
        return f"Weights of {self.name!r}: {', '.join(self.layers)}{paths}"


def _list(values: Array) -> str:
    return f"[{', '.join(values.astype(str).tolist())}]"


def _extras(**parts: Any) -> str:
    return "".join(f'"{key}": {json.dumps(x)}, ' for key, x in parts.items() if x)


def _texts(weights: Weights) -> Iterator[str]:
    yield f'{{"Network": {json.dumps(weights.name)}, {_extras(MetaData=dict(weights.metadata))}"Layers": ['
    for n, (name, layer) in enumerate(weights.layers.items()):
        units = {key: list(map(float, x.astype(str))) for key, x in layer.units.items()}
        extras = _extras(MetaData=dict(layer.metadata), Units=units)
        yield f'{"," * bool(n)}\n {{"Layer": {json.dumps(name)}, {extras}"Paths": ['
        for k, path in enumerate(x for x in weights.paths.values() if x.receiver == name):
            extras = _extras(MetaData=dict(path.metadata))
            yield f'{"," * bool(k)}\n  {{"From": {json.dumps(path.sender)}, {extras}"Rs": ['
            ends = np.searchsorted(path.receivers, np.arange(path.n_receivers + 1))
            columns = {"Si": path.senders, "Wt": path.wt, "Wt1": path.swt}
            for unit, (first, stop) in enumerate(pairwise(ends)):
                lists = (
                    f'"{key}": {_list(x[first:stop])}'
                    for key, x in columns.items()
                    if x is not None
                )
                yield f'{"," * bool(unit)}\n   {{"Ri": {unit}, "N": {stop - first}, {", ".join(lists)}}}'
            yield "]}"
        yield "]}"
    yield "\n]}\n"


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
    return {key.lower() if key.lower() in _FIELDS else key: value for key, value in entry.items()}


_FIELDS = {
    "network",
    "layers",
    "layer",
    "metadata",
    "units",
    "paths",
    "prjns",
    "from",
    "rs",
    "ri",
    "n",
    "si",
    "wt",
    "wt1",
}


def _weights(document: Any) -> Weights:
    layers, paths = {}, {}
    for entry in document["layers"]:
        if (name := _text(entry["layer"])) in layers:
            raise ValueError(f"it has two layers named {name!r}")
        units = {
            key: _numbers(f"{key} of {name}", x) for key, x in (entry.get("units") or {}).items()
        }
        layers[name] = LayerWeights(_metadata(entry), units)
        for listed in entry.get("paths") or entry.get("prjns") or ():  # the latter before 2024
            path = _path(listed, name)
            names = (f"{path.sender}To{name}" + f"#{n}" * (n > 1) for n in count(1))
            paths[next(x for x in names if x not in paths)] = path
    return Weights(str(document.get("network", "")), layers, paths, _metadata(document))


def read_weights(path: PathLike) -> Weights:
    """A .wts or .wts.gz file of Axon's or Leabra's, whatever its kinds of layers."""
    file = Path(path).expanduser()
    opener: Any = gzip.open if file.suffix.lower() == ".gz" else open
    with opener(file, "rb") as stream:
        try:
            text = bytearray()
            while part := stream.read(2**24):
                text += part
                checks.whole("its unpacked size in bytes", len(text), 0, MAX_BYTES)
                require_memory(f"Reading {file.name}", _BYTES_IN_MEMORY * len(text))
            return _weights(json.loads(text, object_hook=_folded))
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            EOFError,
            OSError,
            RecursionError,
            zlib.error,
        ) as error:
            why = f"{error.args[0].title()!r} is missing" if type(error) is KeyError else error
            raise ValueError(f"{file.name} is damaged, or is not a weight file: {why}") from None
