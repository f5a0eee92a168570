"""Among a table's first rows, tell the titles from the header and the header from the data."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from kinase_nb.data.dialect import is_number
from kinase_nb.data.sources import Row

IsHeader: TypeAlias = Callable[[list[str]], bool]
_MOST_TITLES = 50


def _numbers(cells: list[str]) -> list[bool]:
    return [is_number(cell) for cell in cells[:50]]


def _words(cells: list[str]) -> int:
    return sum(bool(cell) and not is_number(cell) for cell in cells[:50])


def _first_data(rows: Sequence[list[str]]) -> int:
    """A title may hold a number, as in "Recording 3 of 5", but it has more words than the data."""
    usual = max(map(_words, rows[len(rows) // 2 :]))
    for n, cells in enumerate(rows):
        if any(_numbers(cells)) and (is_number(cells[0]) or _words(cells) <= usual):
            return n
    return len(rows)


def find_header(head: Sequence[Row], is_header: IsHeader, name: str) -> tuple[list[str], int]:
    """The header, if there is one, and the first row of data.

    ``is_header`` knows some of the names. Failing that, a row of words right above the data is the
    header. Whatever stands further up is dropped, unless it looks like data.
    """
    rows = [cells for _, cells in head]
    width = max(map(len, rows[len(rows) // 2 :]))
    # One name fewer is allowed, since R gives its row numbers none.
    wide = [
        n
        for n, cells in enumerate(rows[:_MOST_TITLES])
        if len(cells) >= max(width - 1, min(width, 2))
    ]
    named = [n for n in wide if is_header(rows[n])]
    at = next((n for n in named if n + 1 not in named or any(_numbers(rows[n + 1]))), None)
    start = _first_data(rows) if at is None else at + 1
    if start >= len(rows):
        raise ValueError(f"{name} has no rows with numbers")
    if (
        at is None
        and start
        and len(rows[start - 1]) >= width
        and not any(_numbers(rows[start - 1]))
    ):
        at = start - 1
    for number, cells in head[: start if at is None else at]:
        numbers = _numbers(cells)
        alike = len(cells) == len(rows[start]) if at is None else numbers == _numbers(rows[start])
        if any(numbers) and (alike or sum(numbers) > len(numbers) / 2):
            raise ValueError(
                f"Line {number} of {name} may be a title or data. If it is a title, remove it or "
                "start it with #; if it is data, put a header above it."
            )
    return [] if at is None else rows[at], start
