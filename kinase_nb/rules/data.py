"""Bring a table of any scale into float32, with no temporary as large as the table."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import dnrm2

from kinase_nb.arrays import Array


class Frame(NamedTuple):
    """The units work with (value − offset) / scale."""

    offset: Any = 0.0
    scale: float = 1.0


def _blocks(x: Array) -> list[slice]:
    """Of rows, small enough to stay in cache."""
    step = max(1, 2**15 // x.shape[1])
    return [slice(first, first + step) for first in range(0, len(x), step)]


def spread(x: Array, offset: Any = 0) -> float:
    """The root mean square distance of the rows from ``offset``, or 1 if that is 0."""
    # nrm2 scales as it sums, so data of any size neither overflow nor vanish.
    lengths = [dnrm2((x[rows] - offset).ravel()) for rows in _blocks(x)]
    return math.hypot(*lengths) / math.sqrt(len(x)) or 1.0


def frame_of(x: Array, centred: bool, scaled: bool) -> Frame:
    mean = x.sum(axis=0, dtype=np.float64) / len(x) if centred else np.zeros(x.shape[1])
    # A single row has no spread about its mean, but says something about the scale.
    return Frame(mean, spread(x, mean * (len(x) > 1)) if scaled else 1.0)


def in_frame(x: Array, frame: Frame) -> Array:
    data = np.empty(x.shape, np.float32)
    with np.errstate(over="ignore"):  # it is reported as divergence
        for rows in _blocks(x):
            np.multiply(x[rows] - frame.offset, 1 / frame.scale, data[rows], casting="same_kind")
    return data
