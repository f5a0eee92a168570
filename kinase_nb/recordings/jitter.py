"""Surrogate spike trains, and the test of which changes exceed theirs.

Time is cut into intervals. In each, all of a sender's spikes move by one random step, and wrap
around its end. That keeps the sender's count in every interval and nearly all its bursts, and
breaks its finer timing against the receivers and the moments of learning.
"""

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.equations.threefry import threefry, uniform
from kinase_nb.equations.value import Value
from kinase_nb.models.spikes import seed_key

UNIT, INTERVAL, BASE, OFFSET, REACH = range(5)  # rows of ``spikes``


def surrogate_keys(seed: int, surrogates: int) -> Array:
    """A key of the random number generator for each, whatever their number."""
    key0, key1 = seed_key(seed)[:, None]
    return np.column_stack(threefry(key0, key1, np.arange(surrogates, dtype=np.uint32), key0 * 0))


def jitter_kernel(lane: Value, spikes: Array, places: Array, keys: Array, length: Value) -> None:
    """A lane is a spike, at ``BASE + OFFSET`` in its block. ``REACH`` is ``length``, or 0."""
    unit, interval = spikes[UNIT, lane], spikes[INTERVAL, lane]
    base, offset, reach = spikes[BASE, lane], spikes[OFFSET, lane], spikes[REACH, lane]
    places[0, lane] = base + offset
    for run in range(keys.shape[0]):
        draw = uniform(threefry(keys[run, 0], keys[run, 1], unit, interval)[0])
        moved = offset + np.uint32(draw * np.float32(reach))
        places[run + 1, lane] = base + np.where(moved >= length, moved - length, moved)


def against_chance(runs: Array, tested: Array) -> tuple[Array, Array, Array]:
    """The surrogates' mean, and each pair's z and p. ``runs[0]`` is the recording's Δw.

    p is the share of all runs whose *largest* |z|, over the tested pairs, reaches this pair's.
    So it allows for the number of pairs (Westfall and Young's max-T). The recording counts among
    the runs that z is scaled by, which keeps all of them exchangeable.
    """
    mean = runs.mean(axis=0)
    spread = np.sqrt(sum((run - mean) ** 2 for run in runs) / (len(runs) - 1))
    # A spread that is only rounding would make noise look like a finding.
    varies = tested & (spread > 1e-5 * np.abs(mean)) & (spread > 1e-12 * spread.max())
    scale = np.where(varies, spread, np.inf)
    largest = np.sort([np.abs((run - mean) / scale).max() for run in runs])
    z = (runs[0] - mean) / scale
    p = 1 - np.searchsorted(largest, np.abs(z) * (1 - 1e-9)) / len(runs)
    return runs[1:].mean(axis=0), np.where(tested, z, np.nan), np.where(tested, p, np.nan)
