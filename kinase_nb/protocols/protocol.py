"""A protocol for one sender and one receiver, built from pieces with + and *."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.data.clock import show_span
from kinase_nb.data.found import Found
from kinase_nb.data.spikes import Spikes
from kinase_nb.params import TRIAL_MS

MAX_MS, MAX_EVENTS = 86_400_000, 1_000_000  # a day; spikes, phases and moments together
START, LENGTH, PRE_HZ, POST_HZ, POISSON = range(5)  # columns of ``phases``


def _none() -> Array:
    return np.zeros(0)


def _steps(times: Array) -> Array:
    return np.floor(times + 1e-6).astype(np.int64)  # sums such as 3 × 1000/3 fall just short


def _require_size(duration_ms: float, events: float) -> None:
    checks.number("A protocol's duration in ms", duration_ms, 0, MAX_MS)
    checks.number("A protocol's number of spikes, phases and moments", events, 0, MAX_EVENTS)


@dataclass(frozen=True, eq=False, repr=False)
class Protocol:
    """``a + b`` is one after the other, and ``10 * a`` is ten in a row.

    Make the pieces with ``phase``, ``pairings``, ``spikes``, ``rest`` and ``learn``.
    """

    duration_ms: float = 0
    pre_ms: Array = field(default_factory=_none)  # spikes at fixed times
    post_ms: Array = field(default_factory=_none)
    moments_ms: Array = field(default_factory=_none)  # of learning
    phases: Array = field(default_factory=lambda: np.zeros((0, 5)))

    def __post_init__(self) -> None:
        _require_size(self.duration_ms, self.events)

    @property
    def events(self) -> float:
        """The mean number of spikes, with the phases and the moments."""
        drawn = self.phases[:, LENGTH] @ (self.phases[:, PRE_HZ] + self.phases[:, POST_HZ]) / 1000
        return float(drawn + sum(map(len, self._shifted(0))))

    def _shifted(self, ms: float) -> tuple[Array, ...]:
        later = self.phases + ms * (np.arange(5) == START)
        return self.pre_ms + ms, self.post_ms + ms, self.moments_ms + ms, later

    def __add__(self, other: "Protocol") -> "Protocol":
        if not isinstance(other, Protocol):
            return NotImplemented
        both = zip(self._shifted(0), other._shifted(self.duration_ms), strict=True)
        return Protocol(self.duration_ms + other.duration_ms, *map(np.concatenate, both))

    def repeat(self, times: int, every_ms: float | None = None) -> "Protocol":
        """So many times: in a row, or starting every so many ms."""
        times = checks.whole("times", times, 1, MAX_EVENTS)
        period = self.duration_ms
        if every_ms is not None:
            period = checks.number("every_ms", every_ms, self.duration_ms, MAX_MS)
        duration = (times - 1) * period + self.duration_ms
        _require_size(duration, times * self.events)
        starts = period * np.arange(times)
        pre, post, moments = (np.add.outer(starts, x).ravel() for x in self._shifted(0)[:3])
        phases = np.tile(self.phases, (times, 1))
        phases[:, START] += np.repeat(starts, len(self.phases))
        return Protocol(duration, pre, post, moments, phases)

    __mul__ = __rmul__ = repeat

    def _drawn(self, seed: int, runs: range) -> tuple[Array, Array]:
        """The phases' spikes: each one's time, and its train (two a run, the sender's first)."""
        start, length, poisson = self.phases[:, [START, LENGTH, POISSON]].T
        expected, poisson = length * self.phases[:, [PRE_HZ, POST_HZ]].T / 1000, poisson > 0
        # Each run has its own stream, so it is the same whichever others are drawn with it.
        streams = [np.random.default_rng((seed, run)) for run in runs]
        lead = np.array([rng.random(expected.shape) for rng in streams])
        counts = np.ceil(expected - lead).astype(np.int64)
        scattered = [_none()]
        if poisson.any():
            for rng, own in zip(streams, counts, strict=True):
                own[:, poisson] = rng.poisson(expected[:, poisson])
                scattered.append(rng.random(own[:, poisson].sum()))

        def by_spike(x: Array) -> Array:
            return np.repeat(np.broadcast_to(x, counts.shape).ravel(), counts.ravel())

        before = counts.cumsum().reshape(counts.shape) - counts
        share = (np.arange(counts.sum()) - by_spike(before) + by_spike(lead)) / by_spike(expected)
        share[by_spike(poisson)] = np.concatenate(scattered)
        train = np.repeat(np.arange(2 * len(runs)), counts.sum(axis=2).ravel())
        return by_spike(start) + share * by_spike(length), train

    def draw_many(self, seed: int, runs: range, stride: int) -> tuple[Array, Array]:
        """The steps of the sender's and of the receiver's spikes, in runs ``stride`` ms apart."""
        seed, starts = checks.whole("seed", seed, 0, 2**64 - 1), stride * np.arange(len(runs))
        pre, post = (np.add.outer(starts, _steps(x)).ravel() for x in (self.pre_ms, self.post_ms))
        if len(self.phases):
            times, train = self._drawn(seed, runs)
            steps, received = _steps(times) + starts[train >> 1], train & 1 == 1
            pre, post = np.append(pre, steps[~received]), np.append(post, steps[received])
        return np.sort(pre, kind="stable"), np.sort(post, kind="stable")  # nearly in order

    def draw(self, seed: int = 0, run: int = 0) -> tuple[Array, Array]:
        """One run: the steps of the sender's and of the receiver's spikes."""
        run = checks.whole("run", run, 0)
        return self.draw_many(seed, range(run, run + 1), 0)

    def moments(self, steps: Array, clocks: Array, reach: int, stride: int) -> Array:
        """Those of ``learn``; or else the ticks after these steps, of each run's own clock.

        ``clocks`` holds their phases. ``stride`` is as in ``draw_many``, in whole periods.
        """
        if len(self.moments_ms):
            return np.add.outer(stride * np.arange(len(clocks)), _steps(self.moments_ms)).ravel()
        phases = clocks[steps // stride]
        last = steps - (steps - phases) % TRIAL_MS  # the tick that each step follows
        ahead = TRIAL_MS * np.arange(1, reach // TRIAL_MS + 2)
        its_own = ahead <= np.diff(last, append=last[-1:] + ahead[-1])[:, None]
        return (last[:, None] + ahead)[its_own]

    def spikes(self, seed: int = 0, run: int = 0) -> Spikes:
        """One run, as a recording of the units "pre" and "post"."""
        trains = self.draw(seed, run)
        found = Found.of_trains([x.astype(np.float64) for x in trains], ["pre", "post"])
        end = max(math.ceil(self.duration_ms), found.times.max(initial=0))
        return Spikes._of(found.times, found.index, found.ids, end, "the protocol")

    def __repr__(self) -> str:
        pre, post = self.phases[:, LENGTH] @ self.phases[:, [PRE_HZ, POST_HZ]] / 1000
        moments = len(self.moments_ms)
        return (
            f"Protocol of {show_span(self.duration_ms)}: {pre + len(self.pre_ms):,.0f} spikes of "
            f"the sender, {post + len(self.post_ms):,.0f} of the receiver, "
            + (f"{moments:,} moments of learning" if moments else f"learning every {TRIAL_MS} ms")
        )


def rest(ms: float) -> Protocol:
    """Silence."""
    return Protocol(checks.number("ms", ms, 0, MAX_MS))


def learn() -> Protocol:
    """A moment at which the kinase rule learns; it takes no time.

    In a protocol with none, the rule learns every 200 ms, by a clock whose phase differs from
    run to run.
    """
    return Protocol(moments_ms=np.zeros(1))


def phase(
    ms: float,
    pre_hz: float,
    post_hz: float | None = None,
    firing: Literal["regular", "poisson"] = "regular",
) -> Protocol:
    """Both neurons fire independently; the receiver at the sender's rate unless it has its own.

    Regular spikes are evenly spaced, from a start that is random in each run and each repeat.
    """
    length = checks.number("ms", ms, 0, MAX_MS)
    pre = checks.number("pre_hz", pre_hz, 0, checks.MAX_RATE_HZ)
    post = pre if post_hz is None else checks.number("post_hz", post_hz, 0, checks.MAX_RATE_HZ)
    poisson = checks.choice("firing", firing, ("regular", "poisson")) == "poisson"
    return Protocol(length, phases=np.array([[0, length, pre, post, poisson]], np.float64))


def spikes(pre_ms: ArrayLike = (), post_ms: ArrayLike = ()) -> Protocol:
    """Spikes at fixed times from the piece's start. It ends with the last one's millisecond."""
    pre, post = (
        checks.within(name, checks.array(name, x).astype(np.float64).ravel(), 0, MAX_MS)
        for name, x in (("pre_ms", pre_ms), ("post_ms", post_ms))
    )
    return Protocol(float(_steps(np.concatenate([pre, post])).max(initial=-1) + 1), pre, post)


def pairings(lag_ms: float, n: int = 1, frequency_hz: float = 1) -> Protocol:
    """``n`` pairs at this frequency. In each, the receiver fires ``lag_ms`` after the sender."""
    lag = checks.number("lag_ms", lag_ms, -10_000, 10_000)
    period = 1000 / checks.number("frequency_hz", frequency_hz, 1e-3, checks.MAX_RATE_HZ)
    times = period * np.arange(checks.whole("n", n, 1, MAX_EVENTS // 2))
    return spikes(times + max(-lag, 0), times + max(lag, 0))
