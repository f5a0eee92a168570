"""Times in any unit, as milliseconds that stay on the right side of each bin's edge."""

import re
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array

MAX_DAYS = 60
MAX_MS = MAX_DAYS * 86_400_000
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
TIME_UNITS = (*PER_SECOND, "samples")
_SPELLINGS = {
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msecs?|milliseconds?",
    "us": r"[uµμ]s|[uµμ]secs?|microseconds?",
    "ns": r"ns|nsecs?|nanoseconds?",
    "samples": r"samples?|steps?|ticks?|frames?",
}
_BLOCK = 2**15  # values whose temporaries stay in cache


def unit_named(word: str) -> str | None:
    """The one of ``TIME_UNITS`` that this word spells."""
    return next((x for x, how in _SPELLINGS.items() if re.fullmatch(how, word.lower())), None)


def settle_unit(stated: str | None, given: Any, where: str) -> str:
    """The unit that the data state or the user gives. It is never guessed."""
    if given is not None:
        given = checks.choice("time_unit", unit_named(str(given)) or given, TIME_UNITS)
    if stated and given and stated != given:
        raise ValueError(f"The times in {where} are stated in {stated}, but time_unit={given!r}")
    if not (unit := stated or given):
        raise ValueError(
            f"The unit of the times in {where} is not stated. "
            'Give time_unit="s", "ms", "us", "ns" or "samples".'
        )
    return unit


def to_ms(times: Array, unit: str, sample_rate: float | None = None, own: bool = False) -> Array:
    """As float64; in a new array unless ``times`` is the caller's ``own`` to change.

    1.001 s is exactly 1001 ms, though 1.001 × 1000 falls just short.
    """
    if unit == "samples" and sample_rate is None:
        raise ValueError("The times count samples or steps, so give sample_rate= in Hz")
    if unit != "samples" and sample_rate is not None:
        raise ValueError(f"sample_rate= is for times in samples, but these are in {unit}")
    rate = PER_SECOND.get(unit) or checks.number("sample_rate", sample_rate, 1e-3)
    if unit == "ms":
        return times.astype(np.float64, copy=not own)
    result = times if own and times.dtype == np.float64 else np.empty(len(times))
    narrow = times.dtype.kind == "f" and times.dtype.itemsize < 8
    with np.errstate(all="ignore"):  # the caller refuses what is not finite
        for first in range(0, len(times), _BLOCK):
            given, ms = times[first : first + _BLOCK], result[first : first + _BLOCK]
            np.multiply(given, 1000.0, out=ms, dtype=np.float64)
            if rate != 1:
                ms /= rate
            edge = np.rint(ms)
            if narrow:  # the edge's own time, had it been stored so, would be this very number
                on_edge = (edge * rate / 1000).astype(given.dtype) == given
            else:  # parsing and scaling move it by a few floats, whose bits are near integers
                on_edge = (edge.view(np.int64) - ms.view(np.int64) + 4).view(np.uint64) <= 8
            on_edge = np.flatnonzero(on_edge & (edge != ms))
            ms[on_edge] = edge[on_edge]
    return result


def show_span(ms: float) -> str:
    """A length of time, in the unit that suits it."""
    steps = ("years", 31_557_600e3), ("days", 86_400e3), ("h", 3600e3), ("min", 60e3), ("s", 1e3)
    name, size = next((x for x in steps if abs(ms) >= 2 * x[1]), ("ms", 1))
    return f"{ms / size:,.4g} {name}"
