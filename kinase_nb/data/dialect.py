"""Tell how a text table separates its cells and writes its numbers, from its first lines."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence

SPACES = " "  # as a separator: any run of white space
_POINT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
# "#3,0.25" is a unit's spike and "#DIV/0!" a spreadsheet's error, so neither may be dropped.
_COMMENT = re.compile(
    r' *(?!#[A-Z/0]+[!?]|#N/A|#[^\s,;|]*[\t,;|] *[-+.]?\d|#\d+ +[-+.\d]+$)(#|% |%%|//|"# )'
)
_QUOTED = re.compile(r'"[^"]*"')
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})")


def number_in(cell: str, decimal: str = ".") -> float | None:
    """The cell's value, if it is a plain number."""
    if decimal == ",":
        cell = cell.replace(".", "?").replace(",", ".")
    cell = cell.replace("−", "-")
    return float(cell) if _POINT.fullmatch(cell) else None


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return number_in(cell) is not None or number_in(cell, ",") is not None


def is_integer(cell: str) -> bool:
    """Written as Python would write it, so that nothing is lost by taking its value."""
    return bool(_INTEGER.fullmatch(cell))


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def has_data(line: str) -> bool:
    return bool(line.strip(' \t\n,;"')) and not is_comment(line)


def sample(numbered: Iterable[tuple[int, str]]) -> list[str]:
    """The first lines, up to enough of them with data."""
    lines, filled, size = [], 0, 0
    for _, line in numbered:
        lines.append(line or "\n")
        filled, size = filled + has_data(line), size + len(line)
        if filled > 300 or (size > 2**21 and filled > 2):
            break
    return lines


def with_units(names: list[str], sep: str) -> list[str]:
    """In the header "time (ms)", the space separates nothing."""
    joined: list[str] = []
    for name in names:
        if sep == SPACES and joined and name.startswith(("(", "[")):
            joined[-1] += f" {name}"
        else:
            joined.append(name)
    return joined


def split(line: str, sep: str) -> list[str]:
    """One line's cells, trimmed, without the empty ones at its end."""
    if '"' in line:
        text = line.strip().replace("\t", " ") if sep == SPACES else line
        cells = next(csv.reader([text], delimiter=sep, skipinitialspace=True), [])
    else:
        cells = line.split(None if sep == SPACES else sep)
    return trimmed(cells)


def trimmed(cells: Iterable[str]) -> list[str]:
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def separator(
    lines: Sequence[str], decimal: str | None, is_header: Callable[[list[str]], bool]
) -> str:
    """The one that most of the later lines have; the first ones may be a title."""
    bare = [_QUOTED.sub("q", line[:10_000]).strip(" \r\n") for line in lines if has_data(line)]
    body = bare[len(bare) // 2 :] if len(bare) > 3 else bare[-2:]
    lone = bare and all(map(is_number, bare[1:]))
    if lone and (decimal == "," or ("," not in bare[0] and is_header(bare[:1]))):
        return ";"  # which it does not have: it is one column, perhaps with decimal commas

    def common(pattern: str, share: float = 0.5) -> bool:
        return sum(bool(re.search(pattern, line)) for line in body) > share * len(body)

    for share in (0.5, 0):  # trains of one spike have no separator
        for sep in "\t;|":
            if common(re.escape(sep), share):
                return sep
        if common(",", share):
            # "3 0,25" and "0,25 0,5" have decimal commas; "cell 3,0.25" and "3, 25" do not.
            spaced = all(all(map(is_number, line.split())) for line in body) and common(" ", 0)
            return SPACES if spaced and not common(r"\.|, | ,", 0) else ","
        if common(" ", share):
            return SPACES
    return ","


def decimal_mark(rows: Sequence[Sequence[str]], sep: str, name: str) -> str:
    """A point, unless the numbers show commas. 1,234 alone could be either, so it is refused."""
    marked = [x for row in rows for x in row[:1000] if ("," in x or "." in x) and is_number(x)]
    commas = [x for x in marked if "," in x]
    if commas and sep != ";" and all(map(_MAYBE_THOUSANDS.fullmatch, commas)):
        raise ValueError(
            f"In {name}, {commas[0]!r} may have a decimal comma or a thousands mark. "
            'Give decimal=",", or save the numbers without thousands marks.'
        )
    if sep == ";" and marked and not commas and all(map(_MAYBE_THOUSANDS.fullmatch, marked)):
        for column in zip(*rows, strict=False):  # 999 above 1.234, where commas are the custom
            if marked[0] in column and any(map(is_integer, column)):
                raise ValueError(
                    f"In {name}, {marked[0]!r} may have a decimal point or a thousands mark. "
                    'Give decimal=".", or save the numbers without thousands marks.'
                )
    return "," if 2 * len(commas) > len(marked) else "."
