"""Train one layer of rate units, for one run or for thousands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import Backend
from kinase_nb.backends.choice import choose_for_teams
from kinase_nb.backends.memory import require_memory
from kinase_nb.online import columns as k
from kinase_nb.online import draws
from kinase_nb.online.layer_kernel import layer_kernel
from kinase_nb.online.own_rule import explained, kernel_with
from kinase_nb.online.tiling import tile, untile
from kinase_nb.progress import Progress, pieces

_TOO_LARGE = 1e12  # for a weight that is not kept in bounds by DOUBLINGS
_NEVER = 2**62


class DivergenceError(FloatingPointError, ValueError):
    """A run's weights grew without bound. ``run`` is its index and ``step`` when it was seen."""

    run = step = 0


@dataclass(frozen=True)
class Recipe:
    """What all the runs of one call share. The values are those of ``columns``."""

    units: int
    rule: int
    response: int = k.LINEAR
    sharing: int = k.ALONE
    by_distance: bool = False
    adaptive: bool = False
    grid_columns: int = 1
    own: Callable[..., Any] | None = None


def backend_for(
    name: str, recipe: Recipe, runs: int, shape: tuple[int, int], frames: int
) -> Backend:
    """Raises MemoryError if the runs and their recordings cannot fit."""
    samples, inputs = shape
    each = 32 * -(-recipe.units // 32) * (k.WEIGHTS + inputs)
    needed = runs * (32 * each + 24 * frames * recipe.units * (k.WEIGHTS + inputs) + 32 * samples)
    what = f"Training {runs:,} × {recipe.units:,} units on {inputs:,} inputs"
    require_memory(what + f", with {frames:,} recorded frames" * bool(frames), needed)
    return choose_for_teams(name, 32 * runs, needed)


def new_state(xp: Any, recipe: Recipe, weights: Array) -> Array:
    """(run, unit, row), around these weights."""
    runs, units, inputs = weights.shape
    head = np.zeros((units, k.WEIGHTS), np.float32)
    head[:, k.NUMBER] = 1 + np.arange(units)
    head[:, k.GRID_ROW], head[:, k.GRID_COLUMN] = np.divmod(np.arange(units), recipe.grid_columns)
    head[:, k.THRESHOLD] = 0.25
    state = xp.empty((runs, units, k.WEIGHTS + inputs), np.float32)
    state[..., : k.WEIGHTS], state[..., k.WEIGHTS :] = xp.asarray(head), weights
    return state


def train(
    backend: Backend,
    recipe: Recipe,
    state: Array,
    data: Array,
    given: Array | None,
    settings: Array,
    seeds: Array,
    steps: range,
    horizon: int,
    shuffle: bool,
    record_every: int | None,
    progress: Progress,
) -> tuple[Array, Array]:
    """Returns the new state, and its frames after every ``record_every`` steps of the runs' life.

    ``steps`` counts in that life too, but the samples are taken from their start.
    """
    (runs, units, rows), (samples, inputs) = state.shape, data.shape
    kernel = kernel_with(recipe.own) if recipe.own else layer_kernel
    width, every = backend.tile_for(units), record_every or _NEVER
    tiled = tile(backend, backend.asarray(state), width, rows + inputs)
    activities = np.zeros((2, units)) if given is None else given
    fixed = tile(backend, backend.asarray(activities[..., None], np.float32), width)
    data, settings = backend.asarray(data, np.float32), backend.asarray(settings, np.float32)
    labels, tiles = draws.labels(backend.xp, seeds, samples, shuffle), tiled.shape[1]
    how = recipe.rule, recipe.response, recipe.sharing, recipe.by_distance, recipe.adaptive

    step_operations = 10 * runs * tiles * max(width, 16) * (inputs + 20)
    size = backend.piece_operations // step_operations
    size = min(size, 2**20, every * backend.piece_bytes // (4 * runs * tiles * rows * width))
    frames = [np.zeros((runs, 0, units, rows), np.float32)]
    for piece in pieces(len(steps), max(1, int(size)), progress, "Training"):
        start, stop = steps.start + piece.start, steps.start + piece.stop
        count = stop // every - start // every
        tape = backend.empty((runs, max(count, 1), tiles, rows, width), np.float32)
        plan = [start, stop - start, horizon, every, tiles, inputs, *how, recipe.grid_columns]
        order = draws.passes(samples, piece.start, stop - start, shuffle)
        plain = data, backend.asarray(plan, np.int64), settings, backend.asarray(order), labels
        with explained(recipe.own):
            backend.run_teams(kernel, runs, 1, (tiled, tape, fixed), plain)
        state = to_host(untile(tiled[:, :, :rows], units))
        if not np.abs(state[..., k.WEIGHTS :]).max() < _TOO_LARGE ** (1 + (recipe.rule == k.HEBB)):
            error = DivergenceError()
            largest = np.abs(state[..., k.WEIGHTS :]).max(axis=(1, 2))
            error.run, error.step = int(np.nan_to_num(largest, nan=np.inf).argmax()), stop
            raise error
        if count:
            frames.append(to_host(untile(tape, units)))
    return state, np.concatenate(frames, axis=1)
