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
) -> None:
    neuron, step = counter[0, lane], counter[1, lane]
    q, shifts = state[0, lane], state[1, lane]
    for t in range(spikes_out.shape[0]):
        row = t if limits.shape[1] > 1 else 0  # steady rates have a single row
        draw = uniform(threefry(key[0], key[1], neuron, step)[0])
        limit, limit_shifts = limits[0, row, lane], limits[1, row, lane]
        spike, q, shifts = spike_step(regular, q, shifts, draw, limit, limit_shifts)
        spikes_out[t, lane] = spike
        step = step + np.uint32(1)
    counter[1, lane] = step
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
    if duration_ms is None:
        table = checks.array("rates", rates)
        checks.series("rates (as duration_ms is not given)", table)
        shape = table.shape
    else:
        table = checks.array("rates", rates)
        shape = (checks.whole("duration_ms", duration_ms), *table.shape)
    steps = checks.whole("the number of steps", shape[0])
    lanes = checks.whole("the number of neurons", math.prod(shape[1:]), low=0)
    what, dtype = f"Spike trains of shape {shape}", np.dtype(np.float32)
    nbytes = (4 * steps + 48) * lanes
    job = Job(what, spikes_kernel, dtype, steps, lanes, 150, nbytes, on_gpu=on_gpu(table))
    engine = choose(backend, job)
    checks.rates("rates", table)

    xp = engine.xp
    spikes = xp.empty((steps, lanes), np.int32)
    counter, state = xp.zeros((2, lanes), np.uint32), xp.zeros((2, lanes), dtype)
    counter[0], state[0] = xp.arange(lanes, dtype=np.uint32), 1
    for piece in pieces(steps, steps_per_piece(engine, job), progress, what):
        rows = table[piece] if duration_ms is None else table[None]
        limits = engine.asarray(firing_limits(rows.reshape(len(rows), lanes), generator))
        arrays = limits, spikes[piece], counter, state, engine.asarray(key)
        engine.run(spikes_kernel, lanes, *arrays, regular)
    return deliver(spikes.reshape(shape), table)
