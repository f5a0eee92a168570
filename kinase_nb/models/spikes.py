"""Spike trains that are the same, for one seed, on every back end."""

import math
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from kinase_nb import checks
from kinase_nb.arrays import Array, deliver, on_gpu, to_host
from kinase_nb.backends import BackendName, Job, choose
from kinase_nb.equations.spikes import SHIFT, spike_step
from kinase_nb.equations.threefry import threefry, uniform
from kinase_nb.equations.value import Value
from kinase_nb.models.scan import steps_per_piece
from kinase_nb.progress import Progress, pieces

Generator: TypeAlias = Literal["poisson", "regular"]
GENERATORS = ("poisson", "regular")
_ENOUGH_LANES = 1024


def seed_key(seed: int) -> Array:
    """The seed as the random number generator's two 32-bit words."""
    high, low = divmod(checks.whole("seed", seed, 0, 2**64 - 1), 2**32)
    return np.array([low, high], np.uint32)


def firing_limits(rates_hz: Array, generator: Generator) -> Array:
    """``spike_step``'s limit and limit_shifts for these rates, along a new first axis.

    They are worked out on the CPU for every back end, so that all get the same bits.
    """
    rates = np.asarray(to_host(rates_hz), np.float64)
    limits = np.zeros((2, *rates.shape), np.float32)
    if generator == "poisson":
        limits[0] = rates / 1000
    else:
        # At 0 Hz the limit is 10^12 ms away, beyond the longest train.
        shifts, remainder = np.divmod(1000 / np.maximum(rates, 1e-9), math.log(SHIFT))
        limits[0], limits[1] = np.exp(-remainder), shifts
    return limits


def spikes_kernel(
    lane: Value,
    limits: Array,
    spikes_out: Array,
    counter: Array,
    state: Array,
    key: Array,
    regular: Value,
    fold: Value,
) -> None:
    step, neuron = counter[0, lane], counter[1, lane]
    q, shifts = state[0, lane], state[1, lane]
    for t in range(spikes_out.shape[0]):
        row = t if limits.shape[1] > 1 else 0  # steady rates have a single row
        draw = uniform(threefry(key[0], key[1], neuron, step)[0])
        limit, limit_shifts = limits[0, row, lane], limits[1, row, lane]
        spike, q, shifts = spike_step(regular, q, shifts, draw, limit, limit_shifts)
        spikes_out[t, lane] = spike
        step = step + fold
    counter[0, lane] = step
    state[0, lane], state[1, lane] = q, shifts


def spike_trains(
    rates: ArrayLike,
    duration_ms: int | None = None,
    *,
    generator: Generator = "poisson",
    seed: int = 0,
    backend: BackendName = "auto",
    progress: Progress = True,
) -> Array:
    """Spike counts (0 or 1, as int32) in each ms, time first.

    Parameters
    ----------
    rates
        In Hz, from 0 to 1000. With ``duration_ms``, a steady rate for each neuron. Without it, the
        first axis is time.
    generator
        "poisson" fires with probability rate/1000 in each ms. "regular" is Axon's nearly regular
        generator, whose intervals are 1 ms longer than 1000/rate: "100 Hz" gives 91 Hz.
    seed
        The neuron's position and the seed fix its random numbers. Two calls with one seed give
        related trains, so use another seed for each independent population.
    """
    regular = checks.choice("generator", generator, GENERATORS) == "regular"
    key = seed_key(seed)
    table = checks.array("rates", rates)
    if duration_ms is None:
        shape = checks.series("rates (as duration_ms is not given)", table).shape
    else:
        shape = (checks.whole("duration_ms", duration_ms), *table.shape)
    steps = checks.whole("the number of steps", shape[0])
    neurons = checks.whole("the number of neurons", math.prod(shape[1:]), low=0)
    # Poisson spikes do not depend on the past, so a row of lanes can hold several steps.
    fold = 1 if regular else min(steps, 1 + _ENOUGH_LANES // max(neurons, 1))
    rows, lanes = -(-steps // fold), fold * neurons
    what, dtype = f"Spike trains of shape {shape}", np.dtype(np.float32)
    nbytes = (4 * rows + 48) * lanes
    job = Job(what, spikes_kernel, dtype, rows, lanes, 150, nbytes, on_gpu=on_gpu(table))
    engine = choose(backend, job)
    checks.rates("rates", table)

    spikes, state = engine.xp.empty((rows, lanes), np.int32), engine.xp.zeros((2, lanes), dtype)
    state[0] = 1
    counter = engine.asarray(np.indices((fold, neurons), np.uint32).reshape(2, lanes))
    key = engine.asarray(key)
    if duration_ms is not None:
        limits = engine.asarray(np.tile(firing_limits(table.reshape(1, neurons), generator), fold))
    for piece in pieces(rows, steps_per_piece(engine, job), progress, what):
        if duration_ms is None:
            given = to_host(table[piece.start * fold : piece.stop * fold])
            folded = np.resize(given, (piece.stop - piece.start, lanes))
            limits = engine.asarray(firing_limits(folded, generator))
        arrays = limits, spikes[piece], counter, state, key
        engine.run(spikes_kernel, lanes, *arrays, regular, np.uint32(fold))
    return deliver(spikes.reshape(rows * fold, *shape[1:])[:steps], table)
