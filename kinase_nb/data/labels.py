"""The user's names for units and classes: kept as they are, and put in order."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kinase_nb.arrays import Array


def categorical(column: pd.Series) -> pd.Categorical:
    """Small whole numbers go through a look-up table, which is much faster than hashing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    values: Array = column.to_numpy() if column.dtype == np.int64 else np.zeros(0)
    # Seen as unsigned, a negative number is too large as well.
    if not len(values) or (top := int(values.view(np.uint64).max())) >= 2**20:
        return pd.Categorical.from_codes(*pd.factorize(column), validate=False)
    present = np.zeros(top + 1, bool)
    present[values] = True
    ids = np.flatnonzero(present)
    kind = np.min_scalar_type(-2 - len(ids))
    if ids[-1] - ids[0] < len(ids):  # with no gaps, as a simulator numbers them
        codes = np.subtract(values, ids[0], out=np.empty(len(values), kind), casting="unsafe")
    else:
        codes = (np.cumsum(present) - 1).astype(kind)[values]
    return pd.Categorical.from_codes(codes, ids, validate=False)


def unit_ids(names: Iterable[Any]) -> Array:
    """Integers if all are whole numbers, and otherwise text."""
    listed = list(names)
    numeric = all(isinstance(x, int | float | np.integer | np.floating) for x in listed)
    if numeric and all(abs(x) < 2**63 and x == int(x) for x in listed):
        return np.array([int(x) for x in listed], np.int64)
    return np.array([str(x) for x in listed], object)


def _natural(name: str) -> list[Any]:
    """A key that puts c2 before c10."""
    return [int(x) if n % 2 else x for n, x in enumerate(re.split(r"([0-9]{1,99})", name))]


def in_natural_order(index: Array, ids: Array) -> tuple[Array, Array]:
    """The same ids sorted, and each row's place among them."""
    if ids.dtype == object:
        order = np.array(sorted(range(len(ids)), key=lambda n: _natural(ids[n])), np.int64)
    else:
        order = np.argsort(ids)
    if (np.diff(order) == 1).all():
        return index, ids
    return np.argsort(order).astype(np.min_scalar_type(len(ids)))[index], ids[order]


def index_units(units: Any) -> tuple[Array, Array]:
    """From a unit id for each spike: its place among the distinct ids, and those."""
    column = pd.Series(units, copy=False)
    labels = categorical(column)
    if (labels.codes < 0).any():
        raise ValueError(f"Spike number {int(labels.codes.argmin()):,} has no unit")
    return in_natural_order(labels.codes, unit_ids(labels.categories))


def refuse_look_alikes(names: Sequence[Any], where: str, keyword: str) -> None:
    """Setosa beside setosa is more likely a slip than a class of its own; only the user knows."""
    seen: dict[str, str] = {}
    for name in (x for x in names if isinstance(x, str)):
        key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if seen.setdefault(key, name) != name:
            look_same = len({unicodedata.normalize("NFC", x) for x in (seen[key], name)}) == 1
            one, other = map(ascii if look_same else repr, (seen[key], name))
            raise ValueError(
                f"{where} has both {one} and {other}. Spell them alike if they are the "
                f"same; if not, name the column in {keyword}."
            )
