"""Random starts and orders for many runs at once, made where the runs are: on the CPU or a GPU.

A draw is a SplitMix64 hash (Steele, Lea and Flood, 2014) of the seed and a counter. Threefry would
take ten times as many array operations, and a short run is over in about as long.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = [tuple(map(np.uint64, x)) for x in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))]
_LAST_SHIFT = np.uint64(31)
WEIGHTS, SAMPLES, LABELS, PASSES = range(4)  # streams


def _mix(z: Array) -> Array:
    """In place."""
    for shift, factor in _ROUNDS:
        z ^= z >> shift
        z *= factor
    z ^= z >> _LAST_SHIFT
    return z


def seed_array(name: str, seeds: Any) -> Array:
    """One seed or several, checked, as a row of uint64."""
    given = [seeds] if isinstance(seeds, int) or not np.ndim(seeds) else seeds
    if not len(given):
        raise ValueError(f"{name} must hold at least one seed")
    ends = (given[0], given[-1]) if isinstance(given, range) else given
    for seed in ends:
        checks.whole(name, seed, 0, 2**64 - 1)
    return np.array(given, np.uint64)


def _words(xp: Any, seeds: Array, stream: int, count: int) -> Array:
    # Each seed and stream starts the generator at a far-off point of its own.
    keys = xp.asarray(seeds)[:, None] * _ROUNDS[0][1] + np.uint64(stream << 56)
    return _mix(keys + xp.arange(1, count + 1, dtype=np.uint64) * _GAMMA)


def uniform(xp: Any, seeds: Array, stream: int, shape: tuple[int, ...]) -> Array:
    """(seed, *shape), in float32 from 0 up to 1."""
    words = _words(xp, seeds, stream, math.prod(shape)) >> 40
    return (words.astype(np.float32) * np.float32(2.0**-24)).reshape(len(seeds), *shape)


def shuffles(xp: Any, seeds: Array, stream: int, rows: int) -> Array:
    """(seed, rows): a permutation for each."""
    return _words(xp, seeds, stream, rows).argsort(axis=1)


@lru_cache(maxsize=2)
def _passes(rows: int, first: int, stop: int) -> Array:
    return shuffles(np, np.arange(first, stop, dtype=np.uint64), PASSES, rows).ravel()


def passes(rows: int, start: int, count: int, shuffle: bool) -> Array:
    """Part of an endless stream of passes over the rows.

    All runs share it, and each reads it through its own ``labels``. So a run's passes are
    independent shuffles, at the cost of one stream and not of one for each run.
    """
    if not shuffle:
        return (start + np.arange(count)) % rows
    first, offset = divmod(start, rows)
    return _passes(rows, first, first - (-(offset + count) // rows))[offset : offset + count]


def labels(xp: Any, seeds: Array, rows: int, shuffle: bool) -> Array:
    """(seed, rows): which row each number in ``passes`` stands for."""
    if shuffle:
        return shuffles(xp, seeds, LABELS, rows)
    return xp.broadcast_to(xp.arange(rows), (len(seeds), rows)).copy()
