"""A layer's weights on their way into the engine and out again."""

import math
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.online import columns as k
from kinase_nb.online import draws
from kinase_nb.rules.data import Frame

_LONGEST = 100  # log10 of the length at which growing weights are held


def initial(xp: Any, init: Any, frame: Frame, seeds: Array, units: int, data: Array) -> Array:
    """(run, unit, input), from "samples", a (low, high) range or the weights themselves."""
    shape = units, data.shape[1]
    lots = draws.uniform(xp, seeds, draws.WEIGHTS, shape)
    if isinstance(init, str):
        order = draws.shuffles(xp, seeds, draws.SAMPLES, len(data))
        rows = order[:, xp.arange(units) % len(data)]
        return xp.asarray(data)[rows] + 1e-4 * (lots - 0.5)  # lest units that start alike stay so
    values = checks.within("init", checks.array("init", init), -1e30, 1e30)
    if values.shape not in (shape, (2,)):
        raise ValueError(f"init must be (low, high) or have shape {shape}, got {values.shape}")
    low, high = (values[0], values[1]) if values.ndim == 1 else (values, values)
    low, span = (xp.asarray(x / frame.scale, np.float32) for x in (low - frame.offset, high - low))
    return low + span * lots


def _log10_growth(state: Array) -> Array:
    return state[..., k.DOUBLINGS].astype(float) * math.log10(2)


def log10_length(state: Array) -> Array:
    """Of each unit's weights, however far they have grown."""
    squares = np.square(state[..., k.WEIGHTS :], dtype=float).sum(axis=-1)
    return 0.5 * np.log10(squares + 1e-300) + _log10_growth(state)


def weights_of(state: Array, frame: Frame) -> Array:
    """In the user's units."""
    weights = state[..., k.WEIGHTS :].astype(float)
    if not weights.size:  # no frames were recorded
        return weights
    if state[..., k.DOUBLINGS].any():
        excess = np.maximum(log10_length(state) - _LONGEST, 0)
        weights *= 10 ** (_log10_growth(state) - excess)[..., None]
    weights *= frame.scale
    weights += frame.offset
    return weights
