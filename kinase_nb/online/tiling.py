"""Move units into tiles and out again, and sum over them inside a kernel."""

from typing import Any

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.backends import Backend
from kinase_nb.backends.teams import Tiles
from kinase_nb.equations.value import Value

LOWEST = -3e38  # below any net input


def tile(backend: Backend, values: Array, width: int, rows: int | None = None) -> Array:
    """(…, unit, row) as (…, tile, row, lane), padded with zeros."""
    *leading, units, used = values.shape
    tiles = -(-units // width)
    tiled = backend.empty((*leading, tiles, rows or used, width), np.float32)
    tiled.fill(0)
    for index in range(tiles):
        part: Any = values[..., index * width : (index + 1) * width, :]
        tiled[..., index, :used, : part.shape[-2]] = part.swapaxes(-1, -2)
    return tiled


def untile(tiled: Array, units: int) -> Array:
    """(…, tile, row, lane) as (…, unit, row)."""
    *leading, tiles, rows, width = tiled.shape
    return tiled.swapaxes(-1, -2).reshape(*leading, tiles * width, rows)[..., :units, :]


def weighted_sum(weights: Tiles, row: Value, x: Array, start: Value, count: Value) -> Value:
    """Σ w·x, from this row and this start. Four sums at once hide the wait for each addition."""
    a, first = 0 * weights[row], row - start
    b, c, d, whole = a, a, a, start + count // 4 * 4
    for i in range(start, whole, 4):
        a, b = a + weights[first + i] * x[i], b + weights[first + i + 1] * x[i + 1]
        c, d = c + weights[first + i + 2] * x[i + 2], d + weights[first + i + 3] * x[i + 3]
    for i in range(whole, start + count):
        a = a + weights[first + i] * x[i]
    return (a + b) + (c + d)


def take_largest(
    units: Tiles, first: Value, stop: Value, row: Value, numbers: Value
) -> tuple[Value, Value]:
    """The largest value in a row of some tiles, and its unit's number. It becomes LOWEST.

    Of equal values the first is taken.
    """
    best, who = units[first, row], units[first, numbers]
    for index in range(first + 1, stop):
        better = units[index, row] > best
        who = np.where(better, units[index, numbers], who)
        best = np.where(better, units[index, row], best)
    value = np.max(best)
    number = -np.max(np.where(best == value, -who, LOWEST))
    for index in range(first, stop):
        units[index, row] = np.where(units[index, numbers] == number, LOWEST, units[index, row])
    return value, number
