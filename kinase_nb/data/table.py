"""A table as people save it: delimited text or a worksheet, with titles, comments and gaps."""

import csv
import gzip
import re
import warnings
import zipfile
import zlib
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from kinase_nb import checks
from kinase_nb.backends.memory import require_memory
from kinase_nb.data import dialect
from kinase_nb.files import PathLike

Row: TypeAlias = tuple[int, list[str]]  # the line's number, from 1, and its cells
# "number": floats. "text": a pd.Categorical. "any": the first if all cells allow it.
Kind: TypeAlias = Literal["number", "text", "any"]

MAX_TEXT_BYTES, MAX_SHEET_BYTES = 50 * 10**9, 10**9  # unpacked
_HEAD_ROWS, _HEAD_BYTES, _TITLE_ROWS = 300, 2**21, 50
_COMMENTS = ("#", "% ", "%%", "//")
_NUMBERED = re.compile(r"#\d+")  # a name, not a comment


def existing(path: PathLike) -> Path:
    file = Path(path).expanduser()
    if not file.exists():
        raise FileNotFoundError(f"There is no file or folder {str(path)!r}")
    return file


def suffix(path: Path) -> str:
    """In lower case, and before any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns a library's complaint about the bytes into one that names the file and the cause."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{name} is not text in {getattr(error, 'encoding', 'that encoding')}. Save it as UTF-8,"
            ' or give its encoding=, such as "utf-16" or "cp1252".'
        ) from None
    except (gzip.BadGzipFile, EOFError, zipfile.BadZipFile, csv.Error, zlib.error) as error:
        raise ValueError(f"{name} is damaged: {error}") from None


def _sheet_rows(path: Path, sheet: str | None) -> list[Row]:
    with reading(path.name), zipfile.ZipFile(path) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
    checks.whole(f"The unpacked size of {path.name}, in bytes,", size, 0, MAX_SHEET_BYTES)
    require_memory(f"Reading {path.name}", 6 * size)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = pd.read_excel(
                path, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
    except (KeyError, ValueError, TypeError, OSError, SyntaxError) as error:
        raise ValueError(
            f"{path.name} is not an Excel workbook that can be read: {error}"
        ) from None
    filled = {name: cells for name, cells in book.items() if cells.size}
    if sheet is None and len(filled) > 1:
        raise ValueError(f"{path.name} has the sheets {list(filled)}. Name one with sheet=.")
    if not filled:
        return []
    cells = filled[checks.known("sheet", sheet, filled) if sheet else next(iter(filled))]
    cells = cells.loc[:, (cells != "").any().cummax()]  # a table may start further right
    return [(n, dialect.trimmed(map(str, row))) for n, row in enumerate(cells.to_numpy(), 1)]


class Table:
    """``header`` holds the column names, if there are any, and ``head`` the first rows of data.

    ``is_header`` recognises the line of names. Failing that, it is a line without numbers right
    above the data. Lines further up are titles, unless they look like data, which is an error.
    """

    def __init__(
        self,
        path: PathLike,
        is_header: Callable[[list[str]], bool],
        *,
        sep: str | None = None,
        decimal: str | None = None,
        encoding: str = "utf-8-sig",
        sheet: str | None = None,
    ) -> None:
        self.path, self._encoding = existing(path), encoding
        self.name, self.header = self.path.name, list[str]()
        self._sheet: list[Row] | None = None
        self._header_cells: list[str] | None = None
        self._first = 0  # the line at which the data start
        if decimal is not None:
            checks.choice("decimal", decimal, (".", ","))
        if sep is not None and (not isinstance(sep, str) or len(sep) != 1):
            raise ValueError(f"sep must be one character, got {sep!r}")
        if self.path.is_dir() or suffix(self.path) in (".xls", ".ods", ".mat", ".pkl", ".npz"):
            raise ValueError(f"{self.name} is not a text table or an .xlsx file; save it as one")
        comments: list[Row] = []
        if suffix(self.path) in (".xlsx", ".xlsm"):
            self._sheet, self.sep = _sheet_rows(self.path, sheet), "\t"
        else:
            size = self.path.stat().st_size
            checks.whole(f"The size of {self.name}, in bytes,", size, 0, MAX_TEXT_BYTES)
            require_memory(f"Reading {self.name}", 3 * size)
            comments = self._sniff(sep, decimal, is_header)
        self.head = self._head()
        self._find_header(is_header, comments)
        cells = [row for _, row in self.head]
        self.decimal = decimal or dialect.decimal_mark(cells, self.sep, self.name)
        self.width = len(self.header) or max(map(len, cells))

    # Finding the layout

    def _lines(self) -> Iterator[tuple[int, str]]:
        opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
        with reading(self.name), opener(self.path, "rt", encoding=self._encoding) as file:
            for number, line in enumerate(file, 1):
                if "\0" in line:
                    raise UnicodeDecodeError(self._encoding, b"", 0, 0, "it has zero bytes")
                yield number, line.removesuffix("\x1a")  # the end mark of old Windows programs

    def _sniff(
        self, sep: str | None, decimal: str | None, is_header: Callable[[list[str]], bool]
    ) -> list[Row]:
        """Sets the separator. Returns the comments at the top, of which one may be the header."""
        comments, lines, size = [], list[str](), 0
        for number, line in self._lines():
            if line.lstrip(' "').startswith(_COMMENTS) and not _NUMBERED.match(line):
                comments = comments if lines else [(number, line.lstrip("#%/ "))]
            elif line.strip(' \t\n,;"'):
                lines.append(line)
                if len(lines) == _HEAD_ROWS or (size := size + len(line)) > _HEAD_BYTES:
                    break
        self.sep = sep or dialect.separator(lines)
        self._padded = any(f"{self.sep} " in line or line[0] == " " for line in lines)
        lone = sep is None and self.sep == "," and lines
        if lone and all(dialect.is_number(line.strip()) for line in lines[1:]):
            named = "," not in lines[0] and is_header([lines[0].strip()])
            self.sep = ";" if named or decimal == "," else ","  # one column, with decimal commas
        return [(number, dialect.split(line, self.sep)) for number, line in comments]

    def _head(self) -> list[Row]:
        head, cells = [], 0
        for row in islice(self.rows(), _HEAD_ROWS):
            head.append(row)
            if (cells := cells + len(row[1])) > _HEAD_BYTES // 8 and len(head) > 2:
                break
        if not head:
            raise ValueError(f"{self.name} has no data")
        return head

    def _find_header(self, is_header: Callable[[list[str]], bool], comments: list[Row]) -> None:
        def numbers(cells: list[str]) -> list[bool]:
            return [dialect.is_number(cell) for cell in cells[:50]]

        rows = [cells for _, cells in self.head]
        first = next((n for n, x in enumerate(rows) if any(numbers(x))), len(rows))
        usual = max(map(len, rows[len(rows) // 2 :]))
        named = [n for n, x in enumerate(rows[:_TITLE_ROWS]) if is_header(x)]
        named = [n for n in named if len(rows[n]) >= usual - 1 and (len(rows[n]) > 1 or usual == 1)]
        at = next((n for n in named if n + 1 not in named), None)
        if at is None:
            # A title may hold a number, as in "Recording 3", but the data do not start with words.
            words = max(numbers(x).count(False) - x[:50].count("") for x in rows[-3:])
            while (
                first < min(len(rows) - 1, _TITLE_ROWS)
                and not numbers(rows[first])[0]
                and (numbers(rows[first]).count(False) - rows[first][:50].count("") > words)
            ):
                first += 1
            if 0 < first < len(rows) and len(rows[first - 1]) >= usual:
                at = first - 1
        start = first if at is None else at + 1
        if start >= len(rows):
            raise ValueError(f"{self.name} has no rows with numbers")
        for number, cells in self.head[: start if at is None else at]:
            if any(numbers(cells)) and numbers(cells) == numbers(rows[start]):
                raise ValueError(
                    f"Line {number} of {self.name} looks like data, but stands above the header. "
                    "Remove it, or start it with #."
                )
        if at is not None:
            self.header = self._with_units(rows[at])
        elif comments and is_header(last := comments[-1][1]) and len(last) == usual:
            self.header = last
        self.head, self._first = self.head[start:], self.head[start][0]
        counted = all(x[0] == str(n) for n, (_, x) in enumerate(self.head, 1))
        if len(self.header) == usual - 1 > 0 and counted:  # R gives its row numbers no name
            self.header = ["", *self.header]
        self._header_cells = None if at is None else rows[at]

    def _with_units(self, cells: list[str]) -> list[str]:
        """In "time (ms)" the space separates nothing."""
        names: list[str] = []
        for cell in cells:
            if self.sep == dialect.SPACES and names and cell.startswith(("(", "[")):
                names[-1] += f" {cell}"
            else:
                names.append(cell)
        return names

    # Reading

    def rows(self) -> Iterator[Row]:
        """Every row of data. Files that were joined repeat their header, which is passed over."""
        if self._sheet is not None:
            found: Iterator[Row] = iter(self._sheet)
        else:
            lines = (x for x in self._lines() if x[0] >= self._first)
            found = ((number, dialect.split(line, self.sep)) for number, line in lines)
        with reading(self.name):
            for number, cells in found:
                wanted = number >= self._first and cells and cells != self._header_cells
                if wanted and not self._is_comment(cells):
                    yield number, cells

    def _is_comment(self, cells: list[str]) -> bool:
        named = _NUMBERED.fullmatch(cells[0]) and any(map(dialect.is_number, cells[1:2]))
        return f"{cells[0]} ".startswith(_COMMENTS) and not named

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

    def _parser_type(self, column: int, kind: Kind) -> Any:
        """pandas would make 7 of the name 007, even in a category; but plain objects are slow."""
        cells = [row[column] for _, row in self.head if column < len(row)]
        if kind != "text":
            return np.float64 if kind == "number" else None
        if all(map(dialect.is_integer, cells)):
            return None
        return object if all(dialect.is_number(x) or x.isalpha() for x in cells) else "category"

    def _by_pandas(self, kinds: Mapping[int, Kind]) -> dict[int, Any] | None:
        """None unless the file is regular; ``_by_rows`` then reads it, or says what is wrong."""
        if any(line.count('"') % 2 for _, line in islice(self._lines(), self._first - 1)):
            return None  # pandas would skip on to the next quotation mark
        types = {n: self._parser_type(n, kind) for n, kind in kinds.items()}
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    self.path.absolute(),
                    sep=r"\s+" if self.sep == dialect.SPACES else self.sep,
                    header=None,
                    skiprows=self._first - 1,
                    dtype={n: kind for n, kind in types.items() if kind},
                    decimal=self.decimal,
                    encoding=self._encoding,
                    compression="gzip" if self.path.suffix.lower() == ".gz" else None,
                    na_filter=False,
                    skipinitialspace=self._padded,  # which slows it by half
                )
        except (ValueError, EOFError, OSError, zlib.error):
            return None
        if frame.shape[1] < self.width or (frame.iloc[:, self.width :] != "").any(axis=None):
            return None
        found = {n: self._regular(frame[n], n, kind) for n, kind in kinds.items()}
        return None if any(x is None for x in found.values()) else found

    def _regular(self, column: pd.Series, n: int, kind: Kind) -> Any:
        if kind != "text" and column.dtype.kind in "iuf":
            values = column.to_numpy(np.float64)
            return values if np.isfinite(values.sum()) else None
        labels = categorical(column)
        if column.dtype.kind in "iu":
            return labels
        for name in labels.categories.tolist():
            if not isinstance(name, str) or not name or name != name.strip() or "\n" in name:
                return None
            if name in self.header[n : n + 1] or (n == 0 and name.startswith(_COMMENTS)):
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
        found: dict[int, Any] = {n: np.array(values) for n, values in numbers.items()}
        for n, (codes, names) in texts.items():
            values_of = [dialect.number_in(x, self.decimal) for x in names]
            if kinds[n] == "any" and None not in values_of:
                found[n] = np.array(values_of)[np.array(codes)]
            else:
                found[n] = pd.Categorical.from_codes(np.array(codes), list(names))
        return found


def categorical(column: pd.Series) -> pd.Categorical:
    """Small whole numbers go through a look-up table, which is several times faster than hashing."""
    values = column.to_numpy() if column.dtype.kind in "iu" else None
    if values is None or not len(values) or values.min() < 0 or (top := values.max()) >= 2**20:
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.array
        return pd.Categorical.from_codes(*pd.factorize(column), validate=False)
    present = np.zeros(int(top) + 1, bool)
    present[values] = True
    kind = np.min_scalar_type(-2 - int(present.sum()))
    codes = (np.cumsum(present) - 1).astype(kind).take(values)
    return pd.Categorical.from_codes(codes, np.flatnonzero(present), validate=False)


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
