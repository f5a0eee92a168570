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
from kinase_nb.data.spikes import in_natural_order, unit_ids
from kinase_nb.data.table import Kind, Table, find_column
from kinase_nb.files import PathLike
from kinase_nb.patterns import Patterns

MAX_CLASSES = 1000
# A type mark, a name and, for an element of a tensor, its index; the first also has the shape.
_EMERGENT = re.compile(r"([$%#|^@]?)(.*?)(\[\d+:[\d, ]*\])?(?:<\d+:([\d, ]+)>)?")
_MISSING = {"na", "n/a", "nan", "null", "?", "-", "#n/a", "<na>"}
_TRUTH = {"false": 0.0, "true": 1.0}


@dataclass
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


def _coded(table: Table, field: _Field, values: Any, as_classes: bool) -> tuple[Array, list[Any]]:
    """Numbers as they are, and words as a column for each class."""
    if not isinstance(values, pd.Categorical):
        return values, []
    names, column = [str(x) for x in values.categories], field.columns[0]
    if not as_classes and {x.lower() for x in names} <= _TRUTH.keys():
        return np.array([_TRUTH[x.lower()] for x in names])[values.codes], []
    if not as_classes and any(dialect.is_number(x) or x.lower() in _MISSING for x in names):
        for line, cells in table.rows():
            cell = cells[column]
            stray = (
                any(map(dialect.is_number, names))
                and dialect.number_in(cell, table.decimal) is None
            )
            if stray or cell.lower() in _MISSING:
                raise ValueError(
                    f"In line {line:,} of {table.name}, {table.place(column)} holds {cell[:40]!r}. Mend "
                    f"or remove that row; or give classes=[{field.name!r}] if these are all labels."
                )
    if len(names) > MAX_CLASSES:
        raise ValueError(
            f"{field.name!r} in {table.name} has {len(names):,} different labels, and the limit is "
            f"{MAX_CLASSES:,}. Leave out a column that only names the rows."
        )
    whole = all(map(dialect.is_integer, names))
    index, ids = in_natural_order(values.codes, unit_ids(map(int, names) if whole else names))
    require_memory(f"A column for each label of {field.name!r}", 16 * len(index) * len(ids))
    return np.eye(len(ids))[index], ids.tolist()


def open_table(path: PathLike, named: Sequence[str], **how: Any) -> tuple[Table, list[_Field]]:
    """The table whose header has one of these names, and its fields."""
    folded = {name.casefold() for name in named}

    def is_header(cells: list[str]) -> bool:
        return _is_emergent(cells) or not folded.isdisjoint(map(str.casefold, cells))

    table = Table(path, is_header, **how)
    if _is_emergent(table.header):
        return table, _emergent_fields(table)
    return table, [
        _Field(x, [n]) for n, x in enumerate(table.header or map(str, range(table.width)))
    ]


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
        array. A dict such as {"Input": ["age", "pixel*"]} joins several into one, and * matches any
        text that no target's name has. By default emergent's Input and Output; in a plain table, all
        that are not targets, joined as "Input".
    classes
        Columns whose numbers are labels. These, and columns of words, get a column for each label,
        and the result's ``labels`` lists them.
    """
    sides = [
        _groups(*x)
        for x in (("inputs", inputs or ()), ("targets", () if targets is None else targets))
    ]
    named = [x for side in sides for group in side.values() for x in group if isinstance(x, str)]
    table, fields = open_table(
        path, named, sep=sep, decimal=decimal, encoding=encoding, sheet=sheet
    )
    names = {field.name.casefold(): field for field in fields}
    if inputs is None and _is_emergent(table.header):
        sides[0] = {"Input": ["Input"]}
        sides[1] = {"Output": ["Output"]} if targets is None and "output" in names else sides[1]
    elif inputs is None:
        sides[0] = {"Input": ["*"]}
    as_classes = [
        x for name in _groups("classes", classes) for x in _matching(name, fields, table.name)
    ]
    row_names = names.get("name")

    def resolve(side: dict[Any, list[Any]], taken: list[_Field]) -> dict[str, list[_Field]]:
        chosen = {}
        for key, group in side.items():
            found = [_matching(x, fields, table.name) for x in group]
            kept = [x for some in found for x in some if len(some) == 1 or x not in taken]
            if not kept:
                raise ValueError(f"No column of {table.name} is left for {key!r}")
            chosen[key if isinstance(key, str) else kept[0].name] = kept
        return chosen

    wanted = resolve(sides[1], [])
    given = resolve(
        sides[0], [*(x for group in wanted.values() for x in group), *[row_names] * bool(row_names)]
    )  # type: ignore[list-item]
    kinds: dict[int, Kind] = {}
    for field in (x for group in (*given.values(), *wanted.values()) for x in group):
        kind: Kind = "text" if field.text or field in as_classes else "any"
        kinds |= dict.fromkeys(field.columns, "number" if field.shape else kind)
    data, labels = table.columns(kinds), {}

    def joined(key: str, group: list[_Field]) -> Array:
        parts = []
        for field in group:
            if field.shape:
                parts.append(
                    np.column_stack([data[n] for n in field.columns]).reshape(-1, *field.shape)
                )
                continue
            values, found = _coded(
                table, field, data[field.columns[0]], field.text or field in as_classes
            )
            parts.append(values)
            if found and len(group) == 1:
                labels[key] = found
        if len(parts) == 1:
            return parts[0]
        return np.hstack([x.reshape(len(x), -1) for x in parts])

    arrays = [{key: joined(key, group) for key, group in side.items()} for side in (given, wanted)]
    return Patterns(*arrays, labels=labels)
