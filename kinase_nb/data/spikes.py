"""A recording: which unit fired when."""

import math
import threading
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.backends.memory import require_memory
from kinase_nb.data.clock import MAX_DAYS, MAX_MS, show_span
from kinase_nb.data.export import show_html, show_text
from kinase_nb.data.labels import index_units, unit_ids

MAX_SPIKES = 2_000_000_000
BYTES_PER_SPIKE = 36  # at the peak, which is while they are put in order

_sorting = threading.Lock()  # an explorer's worker and its notebook may both ask first


def require_room(spikes: int, where: str) -> None:
    """Refuse, before reading them, more spikes than the limit or the memory allows."""
    checks.whole(f"The number of spikes in {where}", spikes, 0, MAX_SPIKES)
    require_memory(f"Reading {spikes:,} spikes from {where}", BYTES_PER_SPIKE * spikes)


class Spikes:
    """Spike times of named units. ``kn.read_spikes`` makes one from a file or another library's.

    Parameters
    ----------
    times_ms, units
        For each spike, in any order: its time, and its unit's id. Without ids all are of unit 0.
    duration_ms
        When the recording ends. By default, at the end of the last spike's millisecond.
    """

    def __init__(self, times_ms: Any, units: Any = None, duration_ms: float | None = None) -> None:
        if hasattr(times_ms, "dimensionality") or hasattr(times_ms, "dim"):
            raise TypeError("times_ms carries a unit of its own; give it to kn.read_spikes")
        times = np.array(to_host(checks.array("times_ms", times_ms)), np.float64)
        if times.ndim != 1 or (units is not None and np.shape(units) != times.shape):
            raise ValueError(
                "times_ms and units must each have one value for every spike, got shapes "
                f"{times.shape} and {np.shape(units)}"
            )
        index, ids = index_units(np.zeros(len(times), int) if units is None else to_host(units))
        self._adopt(times, index, ids, duration_ms, "arrays")
        self._sort()

    @classmethod
    def _of(
        cls, times_ms: Array, index: Array, ids: Array, duration_ms: float | None, source: str
    ) -> Self:
        """Takes over these arrays, uncopied. ``index`` is each spike's place in ``ids``."""
        spikes = cls.__new__(cls)
        spikes._adopt(times_ms, index, ids, duration_ms, source)
        return spikes

    def _adopt(
        self, times: Array, index: Array, ids: Array, duration_ms: float | None, source: str
    ) -> None:
        if not len(times) and (duration_ms is None or not len(ids)):
            raise ValueError(f"There are no spikes in {source}")
        if (twice := pd.Index(ids).duplicated()).any():
            raise ValueError(f"Two trains in {source} have the id {ids[twice].tolist()[0]!r}")
        first, last = (float(times.min()), float(times.max())) if len(times) else (0.0, -1.0)
        if not math.isfinite(first + last):
            bad = int(np.isfinite(times).argmin())
            unit = ids.tolist()[index[bad]]
            raise ValueError(f"Unit {unit!r} in {source} has a spike at the time {times[bad]}")
        if (reach := max(-first, last)) > MAX_MS:
            raise ValueError(
                f"The times in {source} reach {show_span(reach)} from zero, and the limit is "
                f"{MAX_DAYS} days. Is time_unit right? If they are clock times, subtract the start."
            )
        if duration_ms is not None and checks.number("duration_ms", duration_ms, 0, MAX_MS) < last:
            raise ValueError(f"duration_ms is {duration_ms}, but the last spike is at {last} ms")
        self._times, self._ids, self._sorted = times, ids, False
        self._index = index.astype(np.min_scalar_type(-2 - len(ids)), copy=False)
        self._span = first, max(first, last)
        self._duration = math.floor(last) + 1.0 if duration_ms is None else float(duration_ms)
        self.source = source

    @classmethod
    def from_counts(cls, counts: Any, units: Sequence[Any] | None = None) -> Self:
        """From spike counts in each ms, (time, units), as ``kn.spike_trains`` gives them."""
        table = to_host(checks.within("counts", checks.series("counts", counts), 0))
        table = table.reshape(len(table), -1)
        ids = unit_ids(range(table.shape[1]) if units is None else units)
        if len(ids) != table.shape[1]:
            raise ValueError(f"units must name the {table.shape[1]} columns, got {len(ids)} names")
        steps, index = np.nonzero(table)
        repeats = table[steps, index].astype(np.int64)
        if (repeats != table[steps, index]).any():
            raise ValueError("counts must be whole numbers")
        require_room(int(repeats.sum()), "counts")
        times = np.repeat(steps.astype(np.float64), repeats)
        return cls._of(times, np.repeat(index, repeats), ids, len(table), "counts")

    def _sort(self) -> None:
        """On first need, so that reading a file and seeing its summary do not wait for it."""
        with _sorting:
            if not self._sorted and (self._times[1:] < self._times[:-1]).any():
                order = np.argsort(self._times)
                self._times, self._index = self._times[order], self._index[order]
            self._sorted = True
        self._times.flags.writeable = self._index.flags.writeable = False

    @property
    def units(self) -> list[Any]:
        """The user's ids: all integers, or all text."""
        return self._ids.tolist()

    @property
    def n_spikes(self) -> int:
        return len(self._times)

    @property
    def times_ms(self) -> Array:
        """Of every spike, in order."""
        self._sort()
        return self._times

    @property
    def unit_index(self) -> Array:
        """For each of ``times_ms``, its unit's place in ``units``."""
        self._sort()
        return self._index

    @property
    def duration_ms(self) -> float:
        """When the recording ends, counted from time 0."""
        return self._duration

    def places(self, units: Any, name: str = "units") -> Array:
        """Where one id, or each of several, stands in ``units``."""
        wanted = [units] if np.ndim(units) == 0 and not isinstance(units, set) else list(units)
        known = {x: n for n, x in enumerate(self.units)}
        for unit in wanted:
            if unit not in known:
                some = ", ".join(map(repr, self.units[:8])) + ", …" * (len(known) > 8)
                raise ValueError(f"{name} names {unit!r}, but the units are {some}")
        if not wanted or len(set(wanted)) < len(wanted):
            raise ValueError(f"{name} must name at least one unit, and none twice")
        return np.array([known[x] for x in wanted])

    def train(self, unit: Any) -> Array:
        """One unit's spike times, in ms."""
        return self.times_ms[self.unit_index == self.places([unit], "unit")[0]]

    def select(self, units: Any) -> "Spikes":
        """Only these units, over the same duration."""
        places = self.places(units)
        new = np.full(len(self._ids), len(places), self._index.dtype)
        new[places] = np.arange(len(places))
        index = new[self.unit_index]
        kept = index < len(places)
        end = max(self._duration, 0)
        return Spikes._of(self.times_ms[kept], index[kept], self._ids[places], end, self.source)

    def counts(self, start_ms: int = 0, stop_ms: int | None = None) -> Array:
        """Spike counts in each ms, (time, units), as ``kn.synapse`` and ``kn.credit`` take them."""
        start = checks.whole("start_ms", start_ms, -MAX_MS, MAX_MS)
        end = max(math.ceil(self._duration), math.floor(self._span[1]) + 1)
        stop = checks.whole("stop_ms", end if stop_ms is None else stop_ms, start + 1, MAX_MS + 1)
        shape = stop - start, len(self._ids)
        require_memory(f"Spike counts of shape {shape}", 8 * math.prod(shape))
        part = slice(*np.searchsorted(self.times_ms, [start, stop]))
        cells = (np.floor(self._times[part]).astype(np.int64) - start) * shape[1]
        return np.bincount(cells + self._index[part], minlength=math.prod(shape)).reshape(shape)

    def to_frame(self) -> pd.DataFrame:
        """A row for each spike."""
        return pd.DataFrame({"unit": self._ids[self.unit_index], "time_ms": self.times_ms})

    def summary(self) -> pd.DataFrame:
        """Each unit's number of spikes, and its mean rate from time 0 (or an earlier spike) on."""
        counts = np.zeros(len(self._ids), np.int64)
        for part in np.array_split(self._index, 1 + self.n_spikes // 2**20):
            counts += np.bincount(part, minlength=len(counts))
        seconds = max(self._duration - min(self._span[0], 0), 1) / 1000
        table = {"spikes": counts, "rate_hz": counts / seconds}
        return pd.DataFrame(table, pd.Index(self._ids, name="unit"))

    def describe(self) -> str:
        """The summary in two sentences."""
        rates, n = self.summary()["rate_hz"], len(self._ids)
        text = f"{self.n_spikes:,} spikes of {n:,} unit{'s' * (n > 1)} in {self.source}"
        if self.n_spikes:
            text += ", from {} to {}".format(*map(show_span, self._span))
        text += f". Rates: {rates.min():,.4g} to {rates.max():,.4g} Hz"
        text += f", median {rates.median():,.4g} Hz."
        return text + " No neuron keeps that up: is the time unit right?" * int(rates.max() > 500)

    def __repr__(self) -> str:
        return show_text(self.describe(), self.summary(), index=True, rows=10)

    def _repr_html_(self) -> str:
        return show_html(self.describe(), self.summary(), index=True, rows=10)
