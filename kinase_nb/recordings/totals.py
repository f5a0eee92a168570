"""Run the recording's kernel over all pieces, on any back end."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import Backend, Job, choose
from kinase_nb.backends.teams import in_tiles
from kinase_nb.data.spikes import Spikes
from kinase_nb.models.stdp import window_filters
from kinase_nb.params import RuleParams, STDPParams
from kinase_nb.recordings import kernel as k
from kinase_nb.recordings.jitter import Jitter, jitter_kernel
from kinase_nb.recordings.rules import RULES, Moments, horizon
from kinase_nb.recordings.stream import Piece, Stream

_BLOCK_MS = 1000  # a tile's worths for this long fit in a core's own cache
_OPERATIONS = 45  # in one step of one receiver


def _settings(params: Any) -> list[float]:
    """The kernel's ``p``."""
    if isinstance(params, RuleParams):
        calcium, credit = params.calcium, params.credit
        return [
            *(credit.spike_gain, credit.casyn_tau) * 2,
            *(credit.gain, calcium.vgcc_per_spike, calcium.vgcc_tau, calcium.divisor),
            *params.cascade.taus,
            *credit.taus,
        ]
    if isinstance(params, STDPParams):
        filters = window_filters(params)
    else:  # the receiver's rate in Hz; the sender's too, times a step's 0.001 s
        filters = [1000, params.rate_tau, 1, params.rate_tau]
    return filters + [1] * (k.SYN_CAD_TAU - k.BACK_TAU)


@dataclass(frozen=True)
class Totals:
    """The sum of one rule's changes, for these senders and receivers (places in the units)."""

    spikes: Spikes
    senders: Array
    receivers: Array
    rule: str
    params: Any
    moments: Moments | None
    jitter: Jitter
    dtype: np.dtype[Any]

    @property
    def _runs(self) -> int:
        return 1 + len(self.jitter.keys)

    def engine(self, backend: str) -> Backend:
        """The back end for this job. Raises MemoryError if the result cannot fit."""
        times, lanes, runs = self.spikes.times_ms, len(self.receivers), self._runs
        what = f"Δw for {len(self.senders):,} × {lanes:,} pairs, with {runs - 1:,} surrogates,"
        span = times[-1] - times[0] if len(times) else 0
        steps = int(min(span, len(times) * horizon(self.params))) + horizon(self.params)
        operations = _OPERATIONS + 2 * runs * len(times) // steps
        nbytes = len(self.senders) * (lanes + 32) * (runs * (8 + self.dtype.itemsize) + 64)
        job = Job(what, k.recording_kernel, self.dtype, steps, max(lanes, 5), operations, nbytes)
        return choose(backend, job)

    def run(
        self, engine: Backend, theta: Array, report: Callable[[float], None]
    ) -> tuple[Array, Array]:
        """Δw as (run, sender, receiver), and each receiver's Σy and Σy² for the rate rules."""
        used = np.flatnonzero(np.bincount(np.concatenate([self.senders, self.receivers])))
        rows = np.full(len(self.spikes.units), len(used))
        rows[used] = np.arange(len(used))
        rows = np.append(rows, len(used) + 1)  # a unit with no spikes, which pads the last tile
        steps = self.jitter.length * max(1, _BLOCK_MS // self.jitter.length)
        stream = Stream(self.spikes, rows, self.moments, horizon(self.params), steps)

        n, dtype, runs = len(self.receivers), self.dtype, self._runs
        width = engine.tile_for(max(n, 5))  # one width, so that it compiles once
        tiles = -(-n // width)
        own = np.empty((tiles, 2, width))
        own[:, k.NUMBER], own[:, k.THETA] = np.arange(width), in_tiles(np.full(n, theta), width)
        own, receivers = engine.asarray(own, dtype), in_tiles(rows[self.receivers], width, rows[-1])
        fixed = [
            engine.asarray([RULES.index(self.rule)], np.int64),
            engine.asarray(_settings(self.params), dtype),
        ]
        units = [engine.asarray(x) for x in (receivers, rows[self.senders])]

        shape = len(self.senders), runs, width
        splits = engine.splits(tiles, tiles * math.prod(shape) * dtype.itemsize)
        sums, activity = (engine.empty((splits * tiles, *x), dtype) for x in (shape, (2, width)))
        sums[...], activity[...] = 0, 0
        tables = engine.empty((splits * tiles, 2, steps, width), dtype)
        lane_bytes = tiles * width * dtype.itemsize
        for piece in stream.pieces(engine.stream_bytes, 2 * runs + 50, lane_bytes):
            blocks = len(piece.starts)
            count = max(1, min(splits, (blocks - piece.warm) // (2 * stream.warm)))
            cuts = np.linspace(piece.warm, blocks, count + 1).astype(np.int64)
            parts = np.column_stack([np.maximum(cuts[:-1] - stream.warm, 0), cuts[:-1], cuts[1:]])
            before = np.append(0, np.cumsum(np.count_nonzero(piece.learn, axis=1)))
            starts = engine.empty((count * tiles, int(np.ptp(parts, axis=1).max()), width), dtype)
            errors = engine.empty((tiles, int(before[-1]) + 1, width), dtype)
            timing = map(engine.asarray, (parts, piece.learn, before))
            spikes = engine.asarray(piece.ends), self._places(engine, piece, used)
            tiled = own, sums, activity, tables, starts, errors
            plain = *fixed, *timing, *units, *spikes
            engine.run_teams(k.recording_kernel, count * tiles, 1, tiled, plain)
            report(piece.done)

        def joined(x: Array) -> Array:
            """Over the parts of time, and with the tiles side by side."""
            x = x.reshape(splits, tiles, *x.shape[1:])
            x = np.moveaxis(to_host(x.sum(axis=0) if splits > 1 else x[0]), 0, -2)
            return x.reshape(*x.shape[:-2], tiles * width)[..., :n]

        return joined(sums).swapaxes(0, 1), joined(activity)

    def _places(self, engine: Backend, piece: Piece, used: Array) -> Array:
        """Each spike's step in its block, for the recording and then for each surrogate."""
        steps = (piece.keys & (2**piece.bits - 1)).astype(np.uint16)
        if self._runs == 1:
            return engine.asarray(steps[None])
        length, stride, times = self.jitter.length, self.jitter.stride, self.spikes.times_ms
        block, row = np.divmod(piece.keys >> piece.bits, piece.ends.shape[1] - 1)
        within, offset = np.divmod(steps, np.uint16(length))
        interval = (piece.starts // length)[block] + within
        # The recording covers only a part of its first and its last interval, so those stay.
        inside = (interval > times[0] // length) & (interval < times[-1] // length)
        columns = (
            np.append(used, 0)[row],
            interval,
            steps - offset,
            offset,
            inside * (length // stride),
        )
        spikes = np.array(columns, np.int64).astype(np.uint32)
        places = engine.empty((self._runs, len(steps)), np.uint16)
        arrays = engine.asarray(spikes), places, engine.asarray(self.jitter.keys)
        engine.run(jitter_kernel, len(steps), *arrays, np.uint32(length), np.uint32(stride))
        return places
