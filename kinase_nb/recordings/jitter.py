"""Surrogate spike trains, and the test of which changes exceed theirs.

Time is cut into intervals. In each, all of a sender's spikes move by one random step, and wrap
around its end. That keeps the sender's count in every interval and nearly all its bursts, and
breaks its finer timing against the receivers. Where the interval holds several windows, the step
is a whole number of them, so that a unit that only follows the trials' rhythm still does.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.equations.threefry import threefry, uniform
from kinase_nb.equations.value import Value
from kinase_nb.models.spikes import seed_key

UNIT, INTERVAL, BASE, OFFSET, REACH = range(5)  # rows of ``spikes``


_LEAST, _MOST = 19, 100_000  # with fewer surrogates, no p can reach 0.05


@dataclass(frozen=True)
class Jitter:
    keys: Array = ()  # of the random number generator: one for each surrogate, however many
    length: int = 1  # of an interval, in ms
    stride: int = 1

    @classmethod
    def of(cls, surrogates: int, jitter_ms: int, window_ms: int, seed: int, times: Array) -> Self:
        if 0 < checks.whole("surrogates", surrogates, 0, _MOST) < _LEAST:
            raise ValueError(f"surrogates must be 0, or at least {_LEAST} so that p can reach 0.05")
        length, key = checks.whole("jitter_ms", jitter_ms, 2, 10_000), seed_key(seed)[:, None]
        if not surrogates:
            return cls()
        if len(times) and times[-1] // length - times[0] // length < 2:
            raise ValueError(
                f"The spikes span {times[-1] - times[0]:,.0f} ms, which is too short for "
                f"jitter_ms={length}: the first and the last interval are not jittered"
            )
        window, numbers = (
            checks.whole("window_ms", window_ms),
            np.arange(surrogates, dtype=np.uint32),
        )
        keys = np.column_stack(threefry(key[0], key[1], numbers, 0 * numbers))
        return cls(keys, length, window if length > window and length % window == 0 else 1)


def jitter_kernel(
    lane: Value, spikes: Array, places: Array, keys: Array, length: Value, stride: Value
) -> None:
    """A lane is a spike, at ``BASE + OFFSET`` in its block. It moves fewer than REACH strides."""
    unit, interval = spikes[UNIT, lane], spikes[INTERVAL, lane]
    base, offset, reach = spikes[BASE, lane], spikes[OFFSET, lane], spikes[REACH, lane]
    places[0, lane] = base + offset
    for run in range(keys.shape[0]):
        draw = uniform(threefry(keys[run, 0], keys[run, 1], unit, interval)[0])
        moved = offset + stride * np.uint32(draw * np.float32(reach))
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
