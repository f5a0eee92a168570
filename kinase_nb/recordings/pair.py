"""One pair's changes over time, from spike to spike.

Between two spikes every trace only decays, so the work grows with the spikes and not with the
time. That suits a pair's course and a protocol's long pauses. The cascades' responses are tabled
from the same equations that the kernels step.
"""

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


def _fading_sum(jumps: Array, times: Array, kept: float) -> Array:
    """At each time, the sum of the jumps so far, of which a share is kept from step to step."""
    total, carry, shift = jumps.astype(np.float64), kept ** np.diff(times, prepend=times[:1]), 1
    while shift < len(total) and carry[shift:].max() > 1e-20:  # each round doubles the reach
        total[shift:] += carry[shift:] * total[:-shift]
        carry[shift:] *= carry[:-shift].copy()
        shift *= 2
    return total


def _merged(pre: Array, post: Array) -> tuple[Array, Array, Array]:
    """The steps with a spike, and each neuron's count in them."""
    times, index = np.unique(np.concatenate([pre, post]), return_inverse=True)
    sent, received = (np.bincount(x, minlength=len(times)) for x in np.split(index, [len(pre)]))
    return times, sent, received


def _traces(times: Array, counts: Array, gain: float, tau: float) -> Array:
    """CaSyn at these steps."""
    kept = equations.casyn_step(1.0, 0, gain, tau)
    return _fading_sum(equations.casyn_step(0.0, counts, gain, tau), times, kept)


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
    total = np.zeros(len(moments))
    following: Array = np.searchsorted(moments, times, side="right")
    ahead = np.append(moments, np.iinfo(np.int64).max // 2)
    while len(times):  # each round takes every event to one more moment
        lag = ahead[following] - 1 - times
        near = lag < len(response)
        times, sizes, following = times[near], sizes[near], following[near]
        total += np.bincount(following, sizes * response[lag[near]], len(moments))
        following = following + 1
    return total


def _kinase(pre: Array, post: Array, params: RuleParams, moments: Array) -> dict[str, Array]:
    times, sent, received = _merged(pre, post)
    gain, tau = params.credit.spike_gain, params.credit.casyn_tau
    sender, receiver = _traces(times, sent, gain, tau), _traces(times, received, gain, tau)
    up_pre, up_post = (equations.casyn_step(0.0, x, gain, tau) for x in (sent, received))
    jumps = up_pre * receiver + up_post * (sender - up_pre)
    to_spike, to_product = _responses(params)
    error = _at_moments(times, received, to_spike, moments)
    credit = _at_moments(times, jumps, to_product, moments)
    change = equations.weight_change(error, credit)
    return {"time_ms": moments, "error": error, "credit": credit, "change": change}


def _stdp(pre: Array, post: Array, params: STDPParams) -> dict[str, Array]:
    times, sent, received = _merged(pre, post)

    def earlier(counts: Array, tau: float) -> Array:
        fade = np.exp(-np.diff(times) / tau)
        return np.append(0, fade * _fading_sum(counts, times, np.exp(-1 / tau))[:-1])[: len(times)]

    up = params.a_plus * received * earlier(sent, params.tau_plus)
    down = params.a_minus * sent * earlier(received, params.tau_minus)
    return {"time_ms": times, "potentiation": up, "depression": down, "change": up - down}


def _rates(pre: Array, post: Array, params: HebbParams, bcm: bool) -> dict[str, Array]:
    times, sent, received = _merged(pre, post)
    x, y = (_traces(times, counts, 1000, params.rate_tau) for counts in (sent, received))
    kept, gaps = equations.casyn_step(1.0, 0, 0, params.rate_tau), np.diff(times, append=np.inf)

    def seconds(factors: int) -> Array:
        """A product of so many traces, summed up to the next spike, over its first value."""
        return (1 - kept ** (factors * gaps)) / (1 - kept**factors) / 1000

    change = equations.hebb(x, y) * seconds(2)
    if bcm:
        theta = params.theta_hz
        if theta is None:
            theta = (y * y) @ seconds(2) / max(y @ seconds(1), 1e-300)
        change = equations.bcm(x, y, 0) * seconds(3) - theta * change
    return {"time_ms": times, "sender_hz": x, "receiver_hz": y, "change": change}


def changes(
    pre: Array, post: Array, rule: str, params: Any, moments: Callable[[], Array]
) -> dict[str, Array]:
    """Columns with a row for each moment of learning or, for the other rules, each spike.

    ``pre`` and ``post`` are the steps of the spikes, in order. A rate rule's row holds the change
    from its spike up to the next.
    """
    if rule == "kinase":
        return _kinase(pre, post, params, moments())
    return _stdp(pre, post, params) if rule == "stdp" else _rates(pre, post, params, rule == "bcm")
