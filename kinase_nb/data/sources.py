"""The numbered lines of a text file, and the rows of a worksheet."""

import csv
import gzip
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from kinase_nb import checks
from kinase_nb.backends.memory import require_memory
from kinase_nb.data.dialect import trimmed
from kinase_nb.files import opened

Row: TypeAlias = tuple[int, list[str]]  # the line's number, from 1, and its cells

MAX_TEXT_BYTES, MAX_SHEET_BYTES = 50 * 10**9, 10**9  # the latter unpacked


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns a library's complaint about the bytes into one that names the file and the cause."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{name} is not text in {getattr(error, 'encoding', 'that encoding')}. Save it as "
            'UTF-8, or give its encoding=, such as "utf-16" or "cp1252".'
        ) from None
    except (gzip.BadGzipFile, EOFError, zipfile.BadZipFile, csv.Error, zlib.error) as error:
        raise ValueError(f"{name} is damaged: {error}") from None


def text_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    size = path.stat().st_size
    checks.whole(f"The size of {path.name}, in bytes,", size, 0, MAX_TEXT_BYTES)
    require_memory(f"Reading {path.name}", 3 * size)
    with reading(path.name), opened(path, "rt", encoding=encoding) as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise UnicodeDecodeError(encoding, b"", 0, 0, "it has zero bytes")
            yield number, line.removesuffix("\x1a")  # the end mark of old Windows programs


def sheet_rows(path: Path, sheet: str | None) -> list[Row]:
    """The cells' stored values; no formula is worked out."""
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
        raise ValueError(f"{path.name} is damaged, or is not a workbook: {error}") from None
    filled = {name: cells for name, cells in book.items() if cells.size}
    if sheet is None and len(filled) > 1:
        raise ValueError(f"{path.name} has the sheets {list(filled)}. Name one with sheet=.")
    if not filled:
        return []
    cells = filled[checks.known("sheet", sheet, filled) if sheet else next(iter(filled))]
    cells = cells.loc[:, (cells != "").any().cummax()]  # a table may start further right
    cells = cells.fillna("#ERROR!")  # how pandas gives #DIV/0! and its like
    return [(n, trimmed(map(str, row))) for n, row in enumerate(cells.to_numpy(), 1)]
