"""Train one layer of rate units, for one run or for thousands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import Backend
from kinase_nb.backends.choice import choose_for_teams
from kinase_nb.backends.memory import require_memory
from kinase_nb.backends.teams import in_tiles
from kinase_nb.online import columns as k
from kinase_nb.online import draws
from kinase_nb.online.layer_kernel import layer_kernel
from kinase_nb.online.own_rule import explained, kernel_with
from kinase_nb.online.tiling import tile, untile
from kinase_nb.progress import Progress, pieces

_TOO_LARGE = 1e12  # for a weight that is not kept in bounds by DOUBLINGS
_WIDE = 64  # inputs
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


@dataclass(frozen=True)
class Course:
    """What the runs are shown. ``settings`` and ``seeds`` have a row for each."""

    data: Array
    given: Array | None  # the units' activity for each sample, if it is not their own
    settings: Array
    seeds: Array
    steps: range  # counted in the runs' whole life; the samples begin anew
    horizon: int  # steps over which the rate falls
    shuffle: bool
    record_every: int | None


class Trained(NamedTuple):
    state: Array  # (run, unit, row)
    frames: Array  # (run, frame, unit, row)
    steps: Array  # done at each frame


def backend_for(name: str, recipe: Recipe, course: Course) -> Backend:
    """Raises MemoryError if the runs and their recordings cannot fit."""
    (samples, inputs), runs, every = course.data.shape, len(course.seeds), course.record_every
    frames, rows = 1 + len(course.steps) // every if every else 0, k.WEIGHTS + inputs
    needed = runs * (rows * (8 * 32 + (40 + 24 * frames) * recipe.units) + 32 * samples)
    what = f"Training {runs:,} × {recipe.units:,} units on {inputs:,} inputs"
    require_memory(what + f", with {frames:,} recorded frames" * bool(frames), needed)
    return choose_for_teams(name, 32 * runs, needed)


@lru_cache(maxsize=4)
def _head(units: int, grid_columns: int) -> Array:
    head = np.zeros((units, k.WEIGHTS), np.float32)
    head[:, k.NUMBER], head[:, k.THRESHOLD] = 1 + np.arange(units), 0.25
    head[:, k.GRID_ROW], head[:, k.GRID_COLUMN] = np.divmod(np.arange(units), grid_columns)
    return head


def new_state(xp: Any, recipe: Recipe, weights: Array) -> Array:
    """(run, unit, row), around these weights."""
    runs, units, inputs = weights.shape
    head = _head(units, recipe.grid_columns)
    state = xp.empty((runs, units, k.WEIGHTS + inputs), np.float32)
    state[..., : k.WEIGHTS], state[..., k.WEIGHTS :] = xp.asarray(head), weights
    return state


def _as_units(backend: Backend, state: Array, width: int) -> Array:
    """One unit as ``width`` units, each with the same state and a share of its weights."""
    weights = in_tiles(state[:, 0, k.WEIGHTS :], width).swapaxes(1, 2)
    parts = backend.xp.empty((len(state), width, k.WEIGHTS + weights.shape[2]), np.float32)
    parts[..., : k.WEIGHTS], parts[..., k.WEIGHTS :] = state[..., : k.WEIGHTS], weights
    return parts


def _as_one(parts: Array, inputs: int) -> Array:
    weights = parts[..., k.WEIGHTS :].swapaxes(-1, -2).reshape(*parts.shape[:-2], 1, -1)
    return np.concatenate([parts[..., :1, : k.WEIGHTS], weights[..., :inputs]], axis=-1)


def _check_bounded(state: Array, recipe: Recipe, step: int) -> None:
    largest = np.abs(state[..., k.WEIGHTS :]).max(axis=(1, 2))
    if not (bounded := largest < (np.inf if recipe.rule == k.HEBB else _TOO_LARGE)).all():
        error = DivergenceError()
        error.run, error.step = int(bounded.argmin()), step
        raise error


def train(
    backend: Backend, recipe: Recipe, course: Course, state: Array, progress: Progress
) -> Trained:
    """``state`` is not changed. A recording that begins at step 0 starts with it."""
    (runs, units, rows), (samples, inputs) = state.shape, course.data.shape
    steps, shuffle, given = course.steps, course.shuffle, course.given
    kernel = kernel_with(recipe.own) if recipe.own else layer_kernel
    width, every = backend.tile_for(units), course.record_every or _NEVER
    first = (steps.start // every + (steps.start > 0)) * every
    marks = range(first, steps.stop + 1, every) if course.record_every else range(0)
    frames = [
        to_host(state)[:, None] if 0 in marks else np.zeros((runs, 0, units, rows), np.float32)
    ]
    state, data, settings = (
        backend.asarray(x, np.float32) for x in (state, course.data, course.settings)
    )
    # One wide unit would leave all lanes but one idle, so it lies across them instead.
    across = units == 1 and inputs >= _WIDE and recipe.response <= k.RECTIFIED and not recipe.own
    if across:
        width = backend.tile_for(inputs)
        state, data = _as_units(backend, state, width), in_tiles(data, width)
        _, units, rows = state.shape

    def fetched(tiles: Array) -> Array:
        parts = to_host(untile(tiles, units))
        return _as_one(parts, inputs) if across else parts

    tiled = tile(backend, state, width, 2 * rows - k.WEIGHTS)
    fixed = tiled  # never read
    if given is not None:
        fixed = tile(backend, backend.asarray(given[..., None], np.float32), width)
    labels, tiles = draws.labels(backend.xp, course.seeds, samples, shuffle), tiled.shape[1]
    how = [recipe.rule, recipe.response, recipe.sharing, recipe.by_distance, recipe.adaptive]
    how += [recipe.grid_columns, across]

    step_operations = 10 * runs * tiles * max(width, 16) * (rows + 10)
    size = backend.piece_operations // step_operations
    size = min(size, 2**20, every * backend.piece_bytes // (4 * runs * tiles * rows * width))
    for piece in pieces(len(steps), max(1, int(size)), progress, "Training"):
        start, stop = steps.start + piece.start, steps.start + piece.stop
        count = stop // every - start // every
        tape = backend.empty((runs, max(count, 1), tiles, rows, width), np.float32)
        plan = [start, stop - start, course.horizon, every, tiles, data.shape[1], *how]
        order = draws.passes(samples, piece.start, stop - start, shuffle)
        plain = backend.asarray(plan, np.int64), settings, backend.asarray(order), labels
        arrays = tiled, tape, fixed, data, *plain
        with explained(recipe.own):
            backend.run_teams(kernel, runs, 1, arrays[: 3 + across], arrays[3 + across :])
        state = fetched(tiled[:, :, :rows])
        _check_bounded(state, recipe, stop)
        if count:
            frames.append(fetched(tape))
    return Trained(state, np.concatenate(frames, axis=1), np.array(marks, np.int64))
