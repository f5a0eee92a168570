"""``read_patterns``: emergent's tables, and plain CSV or Excel ones."""

import fnmatch
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kinase_nb.arrays import Array
from kinase_nb.backends.memory import require_memory
from kinase_nb.data import dialect
from kinase_nb.data.labels import in_natural_order, refuse_look_alikes, unit_ids
from kinase_nb.data.table import Kind, Table, find_column
from kinase_nb.files import PathLike
from kinase_nb.patterns import Patterns

MAX_CLASSES = 1000
# A type mark, a name and, for an element of a tensor, its index; the first also has the shape.
_EMERGENT = re.compile(r"([$%#|^@]?)(.*?)(\[\d+:[\d, ]*\])?(?:<\d+:([\d, ]+)>)?")
_MISSING = {"na", "n/a", "nan", "null", "?", "-", "#n/a", "<na>"}
_TRUTH = {"false": 0.0, "true": 1.0}


@dataclass(eq=False)
class _Field:
    """A column of the user's table or, in emergent's, all the columns of one tensor."""

    name: str
    columns: list[int]
    shape: tuple[int, ...] = ()
    text: bool = False


def _is_emergent(cells: Sequence[str]) -> bool:
    return bool(cells) and (
        cells[0].upper() == "_H:" or any(re.search(r"<\d+:[\d,]+>$", x) for x in cells)
    )


def _emergent_fields(table: Table) -> list[_Field]:
    """Tensors fill by position, in row-major order, whatever the indices say; as in emergent."""
    fields: list[_Field] = []
    for column, cell in enumerate(table.header):
        if cell.upper() == "_H:":
            continue
        mark, name, index, shape = _EMERGENT.fullmatch(cell).groups()  # type: ignore[union-attr]
        if index and not shape and fields and fields[-1].name.casefold() == name.casefold():
            fields[-1].columns.append(column)
        else:
            sizes = tuple(int(n) for n in re.findall(r"\d+", shape or ""))
            fields.append(_Field(name, [column], sizes, mark == "$"))
    for field in fields:
        if math.prod(field.shape) != len(field.columns):
            raise ValueError(
                f"{field.name!r} in {table.name} has {len(field.columns)} columns, but its header "
                f"gives the shape {field.shape}"
            )
    return fields


def _groups(side: str, given: Any) -> dict[Any, list[Any]]:
    """Each name of the result, with the columns that go into it."""

    def listed(names: Any) -> list[Any]:
        return [names] if isinstance(names, str | int) else list(names)

    if isinstance(given, Mapping):
        return {name: listed(columns) for name, columns in given.items()}
    if len(set(names := listed(given))) < len(names):
        raise ValueError(f"{side} names a column twice")
    return {name: [name] for name in names}


def _matching(wanted: Any, fields: list[_Field], where: str) -> list[_Field]:
    names = [field.name for field in fields]
    if isinstance(wanted, str) and "*" in wanted and wanted not in names:
        pattern = re.sub(r"([?\[])", r"[\1]", wanted.casefold())
        if found := [
            x for x in fields if x.name and fnmatch.fnmatchcase(x.name.casefold(), pattern)
        ]:
            return found
    return [fields[find_column(wanted, names, len(names), where)]]


def _resolve(
    groups: dict[Any, list[Any]], fields: list[_Field], taken: list[_Field], where: str
) -> dict[str, list[_Field]]:
    """A * leaves out the fields that are taken."""
    chosen = {}
    for key, group in groups.items():
        found = (_matching(wanted, fields, where) for wanted in group)
        kept = [x for some in found for x in some if len(some) == 1 or x not in taken]
        if not kept:
            raise ValueError(f"No column of {where} is left for {key!r}")
        chosen[key if isinstance(key, str) else kept[0].name] = kept
    return chosen


def _refuse_strays(table: Table, field: _Field, names: list[str]) -> None:
    """A word among numbers, or an NA among words, would silently become a class."""
    numbers = [dialect.number_in(x, table.decimal) is not None for x in names]
    strays = {x for x, number in zip(names, numbers, strict=True) if not number and any(numbers)}
    if strays := strays | {x for x in names if x.lower() in _MISSING}:
        column = field.columns[0]
        line, cell = next(
            (n, cells[column]) for n, cells in table.rows() if cells[column] in strays
        )
        raise ValueError(
            f"In line {line:,} of {table.name}, {table.place(column)} holds {cell[:40]!r}. Mend or "
            f"remove that row; or give classes=[{field.name!r}] if these are all labels."
        )
    refuse_look_alikes(names, f"{field.name!r} in {table.name}", "classes=")


def _values(table: Table, field: _Field, data: Mapping[int, Any]) -> tuple[Array, list[Any]]:
    """Numbers as they are, and words as a column for each label; and those labels."""
    if field.shape:
        return np.column_stack([data[n] for n in field.columns]).reshape(-1, *field.shape), []
    if not isinstance(values := data[field.columns[0]], pd.Categorical):
        return values, []
    names = [str(x) for x in values.categories]
    if not field.text and {x.lower() for x in names} <= _TRUTH.keys():
        return np.array([_TRUTH[x.lower()] for x in names])[values.codes], []
    if not field.text:
        _refuse_strays(table, field, names)
    if len(names) > MAX_CLASSES:
        raise ValueError(
            f"{field.name!r} in {table.name} has {len(names):,} different labels, and the limit is "
            f"{MAX_CLASSES:,}. Leave out a column that only names the rows."
        )
    whole = all(map(dialect.is_integer, names))
    index, ids = in_natural_order(values.codes, unit_ids(map(int, names) if whole else names))
    require_memory(f"A column for each label of {field.name!r}", 16 * len(index) * len(ids))
    return np.eye(len(ids))[index], ids.tolist()


def _open(path: PathLike, named: Sequence[Any], **how: Any) -> tuple[Table, list[_Field]]:
    """The table whose header has one of these names, and its fields."""
    folded = {name.casefold() for name in named if isinstance(name, str)}

    def is_header(cells: list[str]) -> bool:
        return _is_emergent(cells) or not folded.isdisjoint(map(str.casefold, cells))

    table = Table(path, is_header, **how)
    if _is_emergent(table.header):
        return table, _emergent_fields(table)
    names = table.header or map(str, range(table.width))
    return table, [_Field(name, [n]) for n, name in enumerate(names)]


def column_names(path: PathLike, **how: Any) -> list[str]:
    """What ``read_patterns`` can be asked for."""
    return [field.name for field in _open(path, (), **how)[1] if field.name]


def read_patterns(
    path: PathLike,
    inputs: Any = None,
    targets: Any = None,
    *,
    classes: Sequence[str | int] = (),
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Patterns:
    """A table with a row for each pattern: emergent's, CSV or Excel.

    Parameters
    ----------
    inputs, targets
        Lists of columns (or of emergent's tensors), by name or by position from 0. Each gives one
        array. A dict such as {"Input": ["age", "pixel*"]} joins several into one; * matches any
        text, but no target and no column "Name". By default the inputs are all such columns,
        joined as "Input"; of emergent's tables, the tensors Input and Output are taken.
    classes
        Columns whose numbers are labels. These, and columns of words, get a column for each label,
        and the result's ``labels`` lists them.
    """
    asked = _groups("inputs", {"Input": "*"} if inputs is None else inputs)
    aimed = _groups("targets", () if targets is None else targets)
    named = [x for group in (*asked.values(), *aimed.values()) for x in group]
    table, fields = _open(path, named, sep=sep, decimal=decimal, encoding=encoding, sheet=sheet)
    names = {field.name.casefold(): field for field in fields}
    if inputs is None and _is_emergent(table.header):
        asked = {"Input": ["Input" if "input" in names or not aimed else "*"]}
        aimed = {"Output": ["Output"]} if targets is None and "output" in names else aimed
    for name in _groups("classes", classes):
        for field in _matching(name, fields, table.name):
            field.text = True

    wanted = _resolve(aimed, fields, [], table.name)
    taken = [x for group in wanted.values() for x in group]
    given = _resolve(
        asked, fields, [*taken, *(x for x in fields if x is names.get("name"))], table.name
    )
    kinds: dict[int, Kind] = {}
    for field in (x for group in (taken, *given.values()) for x in group):
        kind: Kind = "text" if field.text else "any"
        kinds |= dict.fromkeys(field.columns, "number" if field.shape else kind)
    data, labels = table.columns(kinds), {}

    def joined(key: str, group: list[_Field]) -> Array:
        parts = [_values(table, field, data) for field in group]
        if len(parts) > 1:
            return np.hstack([x.reshape(len(x), -1) for x, _ in parts])
        if parts[0][1]:
            labels[key] = parts[0][1]
        return parts[0][0]

    arrays = [{key: joined(key, group) for key, group in side.items()} for side in (given, wanted)]
    return Patterns(arrays[0], arrays[1], labels)
