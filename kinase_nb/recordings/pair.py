"""One pair's changes over time, from spike to spike.

Between two spikes every trace only decays, so the work grows with the spikes and not with the
time. That suits a pair's course and a protocol's long pauses. The cascades' responses are tabled
from the same equations that the kernels step.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from kinase_nb import equations
from kinase_nb.arrays import Array
from kinase_nb.models.dendrite import calcium
from kinase_nb.models.kinase import cascade
from kinase_nb.params import HebbParams, RuleParams, STDPParams
from kinase_nb.recordings.rules import horizon

_TERMS = 16_000  # of a sum, at once: so many stay in the cache


def _faded(kept: float, steps: Array) -> Array:
    """kept ** steps. Past e⁻³⁰⁰ it makes no difference, and the arithmetic would be slow."""
    return np.exp(np.maximum(math.log(kept) * steps, -300)) if kept else (steps == 0) * 1.0


def _fading_sum(jumps: Array, fades: Array) -> Array:
    """Along the last axis: the sum of the jumps so far, fading by these shares on the way."""
    total, carry, shift = jumps.astype(np.float64), fades.copy(), 1
    while shift < len(carry) and carry[shift:].max() > 1e-20:  # each round doubles the reach
        total[..., shift:] += carry[shift:] * total[..., :-shift]
        carry[shift:] *= carry[:-shift].copy()
        shift *= 2
    return total


class Pair:
    """Two trains, from the steps of their spikes in order. Several rules can share one."""

    def __init__(self, pre: Array, post: Array) -> None:
        both = np.concatenate([pre, post])
        order = both.argsort(kind="stable")  # which merges two runs in one pass
        both = both[order]
        new = np.diff(both, prepend=both[:1] - 1) > 0
        self.times, index = both[new], new.cumsum() - 1  # the steps with a spike
        self.received = np.bincount(index, order >= len(pre), len(self.times))
        self.sent = np.bincount(index, minlength=len(self.times)) - self.received
        self.gaps = np.diff(self.times, prepend=self.times[:1]).astype(np.float64)
        self._traces: dict[tuple[float, float], tuple[Array, ...]] = {}

    def traces(self, gain: float, tau: float) -> tuple[Array, ...]:
        """The sender's and the receiver's CaSyn at ``times``."""
        if (gain, tau) not in self._traces:
            jumps = equations.casyn_step(0.0, np.array([self.sent, self.received]), gain, tau)
            fades = _faded(equations.casyn_step(1.0, 0, gain, tau), self.gaps)
            self._traces[gain, tau] = tuple(_fading_sum(jumps, fades))
        return self._traces[gain, tau]


@lru_cache(maxsize=4)
def _responses(params: RuleParams) -> tuple[Array, Array]:
    """By the steps since: the error after a spike, and Syn after the CaSyn product jumps by 1."""
    steps, credit = horizon(params), params.credit
    spike = calcium(np.arange(steps) == 0, params=params.calcium, progress=False).total
    kept = equations.casyn_step(1.0, 0, 0, credit.casyn_tau)
    fading = kept ** np.arange(steps)
    product = equations.coactivity(fading, fading, credit.gain)
    error = cascade(spike, params.cascade, progress=False).delta
    return error, cascade(product, credit, progress=False).cad


def _at_moments(times: Array, sizes: Array, response: Array, moments: Array) -> Array:
    """The summed responses to events of these sizes."""
    some = np.flatnonzero(sizes)
    times, sizes = times[some], sizes[some]
    stop: Array = np.searchsorted(times, moments)
    counts = stop - np.searchsorted(times, moments - len(response))  # of the events in reach
    ends, total = counts.cumsum(), np.zeros(len(moments))
    live = np.flatnonzero(counts)
    cuts = np.searchsorted(ends[live], np.arange(_TERMS, counts.sum(), _TERMS))
    for part in filter(len, np.split(live, cuts)):
        n = counts[part]
        own = n.cumsum() - n  # where each moment's terms start
        event = np.arange(own[-1] + n[-1]) + np.repeat(stop[part] - n - own, n)
        lag = np.repeat(moments[part] - 1, n) - times[event]
        total[part] = np.add.reduceat(sizes[event] * response[lag], own)
    return total


def _kinase(pair: Pair, params: RuleParams, moments: Array) -> dict[str, Array]:
    times, sent, received = pair.times, pair.sent, pair.received
    gain, tau = params.credit.spike_gain, params.credit.casyn_tau
    sender, receiver = pair.traces(gain, tau)
    up_pre, up_post = (equations.casyn_step(0.0, x, gain, tau) for x in (sent, received))
    jumps = up_pre * receiver + up_post * (sender - up_pre)
    to_spike, to_product = _responses(params)
    error = _at_moments(times, received, to_spike, moments)
    credit = _at_moments(times, jumps, to_product, moments)
    change = equations.weight_change(error, credit)
    return {"time_ms": moments, "error": error, "credit": credit, "change": change}


def _stdp(pair: Pair, params: STDPParams) -> dict[str, Array]:
    times, sent, received = pair.times, pair.sent, pair.received

    def earlier(counts: Array, tau: float) -> Array:
        fades = _faded(math.exp(-1 / tau), pair.gaps)
        return fades * np.append(0, _fading_sum(counts, fades))[:-1]

    up = params.a_plus * received * earlier(sent, params.tau_plus)
    down = params.a_minus * sent * earlier(received, params.tau_minus)
    return {"time_ms": times, "potentiation": up, "depression": down, "change": up - down}


def _rates(pair: Pair, params: HebbParams, bcm: bool) -> dict[str, Array]:
    times, (x, y) = pair.times, pair.traces(1000, params.rate_tau)
    kept = equations.casyn_step(1.0, 0, 0, params.rate_tau)
    left = _faded(kept, np.append(pair.gaps, np.inf)[1:])  # at the next spike

    def seconds(factors: int) -> Array:
        """A product of so many traces, summed up to the next spike, over its first value."""
        return (1 - math.prod([left] * factors)) / (1 - kept**factors) / 1000

    change = equations.hebb(x, y) * seconds(2)
    if bcm:
        theta = params.theta_hz
        if theta is None:
            theta = (y * y) @ seconds(2) / max(y @ seconds(1), 1e-300)
        change = equations.bcm(x, y, 0) * seconds(3) - theta * change
    return {"time_ms": times, "sender_hz": x, "receiver_hz": y, "change": change}


def changes(pair: Pair, rule: str, params: Any, moments: Callable[[], Array]) -> dict[str, Array]:
    """Columns with a row for each moment of learning or, for the other rules, each spike.

    A rate rule's row holds the change from its spike up to the next.
    """
    if rule == "kinase":
        return _kinase(pair, params, moments())
    return _stdp(pair, params) if rule == "stdp" else _rates(pair, params, rule == "bcm")
