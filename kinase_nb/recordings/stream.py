"""Cut a recording into pieces of bounded size, each of which the kernel can take from rest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.data.spikes import Spikes
from kinase_nb.recordings.rules import Moments

_MOST_BLOCKS = 8192


@dataclass(frozen=True)
class Piece:
    """Blocks of time, with every silence cut down to the horizon."""

    starts: Array  # of the blocks, in ms
    warm: int  # so many at the front belong to the piece before, and only build up the state
    learn: Array  # (block, step): the moments of learning at the end of each step
    ends: Array  # (block, unit + 1): where each unit's spikes of each block begin, in ``keys``
    keys: Array  # of the spikes, in order: (block × units + unit) × 2**bits + step
    bits: int
    done: float  # the share of the recording's spikes up to here


@dataclass(frozen=True)
class Stream:
    spikes: Spikes
    rows: Array  # for each of its units, the number in a piece; one more than the last if unused
    moments: Moments | None
    horizon: int  # ms
    steps: int  # in a block

    @property
    def warm(self) -> int:
        """The blocks that cover the horizon."""
        return -(-self.horizon // self.steps)

    def pieces(self, budget: float, each_spike: int, each_moment: int) -> Iterator[Piece]:
        """A piece takes about ``budget`` bytes, at these bytes for each spike and each moment."""
        times, steps, warm = self.spikes.times_ms, self.steps, self.warm
        if not len(times):
            return
        block, stop = math.floor(times[0] / steps), math.floor(times[-1] / steps) + warm + 1
        if self.moments:
            stop = min(stop, -(-self.moments.last // steps))
        each_block = 8 * (steps + 2 * int(self.rows.max())) + each_moment
        # Several horizons at least, or most of the work would go into building up the state.
        least, most = 4 * warm, int(min(_MOST_BLOCKS, budget / each_block))
        while block < stop:
            edges = steps * np.arange(block - warm, min(stop, block + max(least, most)) + 1)
            before = np.searchsorted(times, edges.astype(np.float64))
            if before[0] == before[warm + 1]:  # silence: go on from the next spike
                block = math.floor(times[before[0]] / steps)
                continue
            moments = self.moments.between(edges[warm], edges[-1]) if self.moments else edges[:0]
            sizes = each_spike * (before - before[0]) + each_block * np.arange(len(edges))
            sizes += each_moment * np.searchsorted(moments, edges, side="right")
            count = max(warm + least, int(np.searchsorted(sizes, budget))) + 1
            edges, before = edges[:count], before[:count]
            yield self._piece(edges, before, moments[moments <= edges[-1]])
            block = int(edges[-1]) // steps

    def _piece(self, edges: Array, before: Array, moments: Array) -> Piece:
        steps, units, blocks = self.steps, int(self.rows.max()) + 1, np.arange(len(edges) - 1)
        kept = before[1:] > before[np.maximum(blocks - self.warm, 0)]
        number, starts = np.cumsum(kept) - 1, edges[:-1][kept]

        learn = np.zeros((len(starts), steps), np.float32)
        block, step = np.divmod(moments - 1 - edges[0], steps)
        np.add.at(learn, (number[block[kept[block]]], step[kept[block]]), np.float32(1))

        bits, part = (steps - 1).bit_length(), slice(before[0], before[-1])
        kind = np.int32 if (len(starts) + 1) * units << bits < 2**31 else np.int64
        keys = np.floor(self.spikes.times_ms[part])
        keys += np.repeat((number * units << bits) - edges[:-1].astype(np.float64), np.diff(before))
        keys = keys.astype(kind)
        keys += (self.rows << bits).astype(kind).take(self.spikes.unit_index[part])
        keys.sort()
        totals = np.zeros(len(starts) * units + 1, np.int64)
        np.cumsum(np.bincount(keys >> bits, minlength=len(starts) * units), out=totals[1:])
        ends = np.column_stack([totals[:-1].reshape(-1, units), totals[units::units]])
        warm, done = int(kept[: self.warm].sum()), before[-1] / self.spikes.n_spikes
        return Piece(starts, warm, learn, ends, keys, bits, float(done))
