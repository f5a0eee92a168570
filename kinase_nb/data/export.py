"""Write results as CSV or NPZ, with the settings that made them."""

import csv
import dataclasses
import io
import json
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from kinase_nb.files import PathLike, replacing

_FORMULA_STARTS = tuple("=+-@＝＋－＠")  # noqa: RUF001


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else repr(value)


def provenance(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as plain data, after the version of this package."""
    from kinase_nb import __version__

    return json.loads(json.dumps({"kinase_nb": __version__, **settings}, default=_plain))


def as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, json.dumps(value) if isinstance(value, list) else value


def write_csv(table: pd.DataFrame, settings: Mapping[str, Any], file: BinaryIO) -> None:
    """Each setting is a comment line and a row of two cells. All text is quoted."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # without the mark, Excel misreads it
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for name, value in _flat(settings):
        text.write("# " + "".join(x if x.isalnum() or x in "._" else "_" for x in name) + ",")
        writer.writerow(
            [as_text(" ".join(value.splitlines()) if isinstance(value, str) else value)]
        )
    safe = table.copy(deep=False)
    for name in (name for name, x in table.items() if not pd.api.types.is_numeric_dtype(x)):
        safe[name] = table[name].map(as_text)
    safe.rename(columns=as_text).to_csv(
        text, index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    )
    text.detach()


def write_npz(arrays: Mapping[str, Any], settings: Mapping[str, Any], file: BinaryIO) -> None:
    """Text is stored as Unicode arrays, so that the file opens without pickle."""
    if "settings" in arrays:
        raise ValueError("A column is named 'settings', which the file needs; rename it")
    named = {str(name): np.asarray(values) for name, values in arrays.items()}
    named = {name: x.astype(str) if x.dtype == object else x for name, x in named.items()}
    np.savez(file, settings=json.dumps(settings), **named)  # type: ignore[arg-type]


def write(result: Any, kind: str, file: BinaryIO) -> None:
    """A result, or a data frame whose ``attrs`` are its settings, as "csv" or "npz"."""
    if isinstance(result, pd.DataFrame):
        named = [name for name in result.index.names if name is not None]
        result = _Frame(result.reset_index(named) if named else result)
    if not isinstance(result, Exportable):
        raise TypeError(
            "Only a data frame, or the result of kn.plasticity or kn.protocols.predict, can be "
            f"exported, got a {type(result).__name__}"
        )
    if kind == "csv":
        write_csv(result.to_frame(), result.settings, file)
    else:
        write_npz(result._arrays(), result.settings, file)


def export(result: Any, path: PathLike) -> None:
    """Write a result, or a data frame that one gave, to a file that ends in .csv or .npz."""
    if (kind := Path(path).suffix.lower()[1:]) not in ("csv", "npz"):
        raise ValueError(f"path must end in .csv or .npz, got {str(path)!r}")
    with replacing(path) as file:
        write(result, kind, file)


def show_html(sentence: str, table: pd.DataFrame, index: bool, rows: int | None = None) -> str:
    """A sentence above a table, both as plain text."""
    body = table.to_html(index=index, max_rows=rows, float_format="{:.4g}".format)
    # The classes keep Jupyter from reading a name between dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{escape(sentence)}{body}</div>'


def show_text(sentence: str, table: pd.DataFrame, index: bool, rows: int | None = None) -> str:
    """The same for a terminal."""
    return (
        f"{sentence}\n{table.to_string(index=index, max_rows=rows, float_format='{:.4g}'.format)}"
    )


class Exportable:
    """A result that is a table, and that knows its settings."""

    settings: dict[str, Any]

    def to_frame(self) -> pd.DataFrame:
        raise NotImplementedError

    def _arrays(self) -> dict[str, Any]:
        return dict(self.to_frame().items())

    def _preview(self) -> tuple[str, pd.DataFrame]:
        raise NotImplementedError

    def to_csv(self, path: PathLike) -> None:
        """``to_frame()``, below the settings as lines that start with #."""
        with replacing(path) as file:
            write(self, "csv", file)

    def to_npz(self, path: PathLike) -> None:
        """Its arrays, and the settings as JSON text."""
        with replacing(path) as file:
            write(self, "npz", file)

    def __repr__(self) -> str:
        return show_text(*self._preview(), index=False)

    def _repr_html_(self) -> str:
        return show_html(*self._preview(), index=False)


class _Frame(Exportable):
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame, self.settings = frame, provenance(frame.attrs)

    def to_frame(self) -> pd.DataFrame:
        return self._frame
