"""A table as people save it: delimited text or a worksheet, with titles, comments and gaps."""

import re
import warnings
import zlib
from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from kinase_nb import checks
from kinase_nb.data import dialect
from kinase_nb.data.header import IsHeader, find_header
from kinase_nb.data.labels import categorical
from kinase_nb.data.sources import Row, reading, sheet_rows, text_lines
from kinase_nb.files import PathLike, existing, is_packed, suffix

# "number": floats. "text": a pd.Categorical. "any": the first if all cells allow it.
Kind: TypeAlias = Literal["number", "text", "any"]

_HEAD_ROWS, _HEAD_CELLS = 300, 2**18
_OTHER_FORMATS = (".xls", ".ods", ".mat", ".pkl", ".pickle", ".npz", ".parquet", ".zip")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


class Table:
    """``header`` holds the column names, if there are any, and ``head`` the first rows of data."""

    def __init__(
        self,
        path: PathLike,
        is_header: IsHeader,
        *,
        sep: str | None = None,
        decimal: str | None = None,
        encoding: str = "utf-8-sig",
        sheet: str | None = None,
    ) -> None:
        self.path, self._encoding = existing(path), encoding
        self.name = self.path.name
        if decimal is not None:
            checks.choice("decimal", decimal, (".", ","))
        if sep is not None and (not isinstance(sep, str) or len(sep) != 1):
            raise ValueError(f"sep must be one character, got {sep!r}")
        if self.path.is_dir() or suffix(self.path) in _OTHER_FORMATS:
            raise ValueError(f"{self.name} is not a text table or an .xlsx file; save it as one")
        is_sheet = suffix(self.path) in (".xlsx", ".xlsm")
        self._sheet = sheet_rows(self.path, sheet) if is_sheet else None
        self._lines = [] if is_sheet else dialect.sample(text_lines(self.path, encoding))
        self.sep = "\t" if is_sheet else sep or dialect.separator(self._lines, decimal, is_header)

        self._first, self._repeated = 0, list[str]()
        head = self._head()
        self._repeated, start = find_header(head, is_header, self.name)
        self.head, self._first = head[start:], head[start][0]
        self.header = self._names(is_header)
        cells = [row for _, row in self.head]
        self.decimal = decimal or dialect.decimal_mark(cells, self.sep, self.name)
        self.width = len(self.header) or max(map(len, cells))

    def _head(self) -> list[Row]:
        head, cells = [], 0
        for row in islice(self.rows(), _HEAD_ROWS):
            head.append(row)
            if (cells := cells + len(row[1])) > _HEAD_CELLS and len(head) > 2:
                break
        if not head:
            raise ValueError(f"{self.name} has no data")
        return head

    def _names(self, is_header: IsHeader) -> list[str]:
        names, width = dialect.with_units(self._repeated, self.sep), len(self.head[0][1])
        if not names and self._lines and self._first > 1:  # NumPy writes them as a comment
            cells = dialect.split(self._lines[self._first - 2].lstrip("#%/ "), self.sep)
            cells = dialect.with_units(cells, self.sep)
            return cells if len(cells) == width and is_header(cells) else []
        counted = all(cells[0] == str(n) for n, (_, cells) in enumerate(self.head, 1))
        return ["", *names] if names and len(names) == width - 1 and counted else names

    def rows(self) -> Iterator[Row]:
        """Every row of data. Files that were joined repeat their header, which is passed over."""
        if self._sheet is not None:
            found = (row for row in self._sheet if not dialect.is_comment("\t".join(row[1])))
        else:
            lines = text_lines(self.path, self._encoding)
            found = ((n, dialect.split(x, self.sep)) for n, x in lines if not dialect.is_comment(x))
        with reading(self.name):
            for number, cells in found:
                if number >= self._first and cells and cells != self._repeated:
                    yield number, cells

    def is_ragged(self) -> bool:
        """Do the first lines differ in length, with no empty cells to pad them?"""
        lines = [x for x in self._lines[self._first - 1 :] if dialect.has_data(x)]
        return (
            len({len(x.split(None if self.sep == dialect.SPACES else self.sep)) for x in lines}) > 1
        )

    def place(self, column: int) -> str:
        named = column < len(self.header) and self.header[column]
        return f"column {named!r}" if named else f"column {column + 1}"

    def number(self, cell: str, line: int, column: int) -> float:
        """A cell's value, or an error that says where it is."""
        if (value := dialect.number_in(cell, self.decimal)) is None:
            what = f"holds {cell[:40]!r}, which is not a number" if cell else "is empty"
            if dialect.is_number(cell):
                what += f" with the decimal mark {self.decimal!r} of the first rows; give decimal="
            raise ValueError(f"In line {line:,} of {self.name}, {self.place(column)} {what}")
        return value

    def columns(self, kinds: Mapping[int, Kind]) -> dict[int, Any]:
        """These columns, whole. None has an empty cell."""
        quick = self._by_pandas(kinds) if self._sheet is None else None
        return self._by_rows(kinds) if quick is None else quick

    def _refuse_total(self, last: Sequence[Any]) -> None:
        earlier = {cell for _, cells in self.head[:-1] for cell in cells[:50]}
        for cell in last[:50]:
            if isinstance(cell, str) and _TOTAL.fullmatch(cell) and cell not in earlier:
                raise ValueError(f"The last row of {self.name} is a {cell!r}, not data; remove it")

    def _parser_type(self, column: int, kind: Kind) -> Any:
        """pandas would make 7 of the name 007, even in a category; but plain objects are slow."""
        if kind != "text":
            return np.float64 if kind == "number" else None
        cells = [row[column] for _, row in self.head if column < len(row)]
        if all(map(dialect.is_integer, cells)):
            return None
        return object if all(map(dialect.is_number, cells)) else "category"

    def _by_pandas(self, kinds: Mapping[int, Kind]) -> dict[int, Any] | None:
        """None unless the file is regular; ``_by_rows`` then reads it, or says what is wrong."""
        if any(line.count('"') % 2 for line in self._lines[: self._first - 1]):
            return None  # pandas would skip on to the next quotation mark
        types = {n: self._parser_type(n, kind) for n, kind in kinds.items()}
        padded = any(f"{self.sep} " in x or x[0] == " " for x in self._lines[self._first - 1 :])
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    self.path.absolute(),
                    sep=r"\s+" if self.sep == dialect.SPACES else self.sep,
                    header=None,
                    skiprows=self._first - 1,
                    dtype={n: kind for n, kind in types.items() if kind},
                    decimal=self.decimal,
                    encoding=self._encoding.removesuffix("-sig"),  # it skips the mark itself
                    compression="gzip" if is_packed(self.path) else None,
                    na_filter=False,
                    skipinitialspace=padded,  # which slows it by half
                )
        except (ValueError, OverflowError, EOFError, OSError, zlib.error):
            return None
        beyond = frame.iloc[:, self.width :]
        if frame.shape[1] < self.width or (beyond.size and (beyond != "").any(axis=None)):
            return None
        if 0 not in kinds and frame[0].dtype.kind not in "iufb":  # it may hold a comment's start
            kinds = {**kinds, 0: "text"}
        found = {n: self._regular(frame[n], n, kind) for n, kind in kinds.items()}
        self._refuse_total(frame.iloc[-1].tolist())
        return None if any(x is None for x in found.values()) else found

    def _regular(self, column: pd.Series, n: int, kind: Kind) -> Any:
        if kind != "text" and column.dtype.kind in "iuf":
            values = column.to_numpy(np.float64)
            values.flags.writeable = True  # the frame is dropped, so they are the caller's
            return values if np.isfinite(values).all() else None
        labels = categorical(column)
        for name in [] if column.dtype.kind in "iu" else labels.categories.tolist():
            if not isinstance(name, str) or not name or name != name.strip() or "\n" in name:
                return None
            if name in self.header[n : n + 1] or (n == 0 and dialect.is_comment(name)):
                return None
        return labels

    def _by_rows(self, kinds: Mapping[int, Kind]) -> dict[int, Any]:
        numbers = {n: array("d") for n, kind in kinds.items() if kind == "number"}
        texts = {n: (array("q"), dict[str, int]()) for n in kinds if n not in numbers}
        for line, cells in self.rows():
            if len(cells) > self.width:
                hint = " Are decimal commas mixed up with the separators?" * (self.sep == ",")
                raise ValueError(
                    f"Line {line:,} of {self.name} has {len(cells)} cells, but the table has "
                    f"{self.width} columns.{hint}"
                )
            cells = cells + [""] * (self.width - len(cells))
            for n, values in numbers.items():
                values.append(self.number(cells[n], line, n))
            for n, (codes, names) in texts.items():
                if not cells[n]:
                    self.number("", line, n)
                codes.append(names.setdefault(cells[n], len(names)))
        self._refuse_total(cells)
        found: dict[int, Any] = {n: np.array(values) for n, values in numbers.items()}
        for n, (codes, names) in texts.items():
            parsed = [dialect.number_in(x, self.decimal) for x in names]
            if kinds[n] == "any" and None not in parsed:
                found[n] = np.array(parsed)[np.array(codes)]
            else:
                found[n] = pd.Categorical.from_codes(np.array(codes), list(names))
        return found


def find_column(wanted: Any, header: Sequence[str], width: int, where: str) -> int:
    """A column by its position from 0, or by its name in any letter case."""
    if not isinstance(wanted, str):
        return checks.whole("A column's position", wanted, 0, width - 1)
    exact = [n for n, name in enumerate(header) if name == wanted]
    alike = exact or [n for n, x in enumerate(header) if x.casefold() == wanted.strip().casefold()]
    if len(alike) > 1:
        raise ValueError(f"{where} has {len(alike)} columns named {wanted!r}")
    if not alike:
        checks.known(f"column of {where} named", wanted, list(header[:60]))
    return alike[0]
