"""Exact credit for every pair of neurons, as one matrix product.

The cascade is linear in the product of the two CaSyn traces s and r. With h its impulse response
read backwards from the last step, CaD = Σ_t h(t)·s(t)·r(t). CaSyn is linear in the spikes too, so
running h·r backwards through the CaSyn filter gives the *worth* of a sender's spike at each time,
to each receiver, and CaD = spikesᵀ · worth.
"""

import math
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array, deliver, on_gpu
from kinase_nb.backends import BackendName, Job, choose
from kinase_nb.backends.memory import require_memory
from kinase_nb.equations import casyn_step, coactivity
from kinase_nb.equations.value import Value
from kinase_nb.models.kinase import cascade
from kinase_nb.models.scan import NOT_NEGATIVE, Scan, Start
from kinase_nb.params import CreditParams
from kinase_nb.progress import Progress, pieces
from kinase_nb.results import Result

# After this many time constants, what a spike left behind has decayed by more than 10^37.
_HORIZON_TAUS = 100


class Credit(Result):
    cap: Annotated[Array, "the fast stage at the last step, senders × receivers"]
    cad: Annotated[Array, "the slow stage, which is Syn"]


def casyn_kernel(lane: Value, spikes: Array, casyn_out: Array, state: Array, params: Array) -> None:
    trace = state[0, lane]
    spike_gain, tau = params[0], params[1]
    for t in range(spikes.shape[0]):
        trace = casyn_step(trace, spikes[t, lane], spike_gain, tau)
        casyn_out[t, lane] = trace
    state[0, lane] = trace


casyn_scan = Scan(casyn_kernel, {"spikes": NOT_NEGATIVE}, outputs=1, operations=6)


def casyn(
    spikes: ArrayLike,
    params: CreditParams = CreditParams(),
    *,
    start: Start = "rest",
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> Array:
    """Each neuron's CaSyn trace, from its spike counts in each ms (time first)."""
    p = checks.instance("params", params, CreditParams)
    counts, settings = checks.series("spikes", spikes), (p.spike_gain, p.casyn_tau)
    return casyn_scan([counts], settings, [p.spike_gain], start, backend, dtype, progress)[0]


@lru_cache(maxsize=16)
def influence(params: CreditParams, steps: int) -> Array:
    """h: what a CaSyn product of 1 at each step leaves in CaP and CaD at the last; (2, steps)."""
    require_memory(f"An impulse response of {steps:,} ms", 7 * 8 * steps)
    impulse = np.zeros(steps)
    impulse[0] = coactivity(1, 1, params.gain)
    response = cascade(impulse, params, progress=False)
    table = np.array([response.cap[::-1], response.cad[::-1]])
    table.flags.writeable = False
    return table


def spike_pair(pre: ArrayLike, post: ArrayLike) -> tuple[Array, Array]:
    """The spike counts of two populations as (time, n), of equal duration; values not yet read."""
    senders, receivers = checks.series("pre", pre), checks.series("post", post)
    for name, counts in (("pre", senders), ("post", receivers)):
        if counts.ndim > 2:
            raise ValueError(f"{name} must have shape (time, neurons), got shape {counts.shape}")
    if len(senders) != len(receivers):
        raise ValueError(
            f"post must have as many time steps (rows) as pre, {len(senders)}, "
            f"got shape {receivers.shape}"
        )
    senders, receivers = (x[:, None] if x.ndim == 1 else x for x in (senders, receivers))
    return senders, receivers


def worth_kernel(lane: Value, post: Array, h: Array, worth: Array, params: Array) -> None:
    spike_gain, tau = params[0], params[1]
    trace = 0 * post[0, lane]
    for t in range(post.shape[0]):
        trace = casyn_step(trace, post[t, lane], spike_gain, tau)
        worth[0, t, lane] = trace
    for_cap, for_cad = 0 * trace, 0 * trace
    for age in range(post.shape[0]):
        t = post.shape[0] - 1 - age
        trace = worth[0, t, lane]
        for_cap = casyn_step(for_cap, h[0, t] * trace, spike_gain, tau)
        for_cad = casyn_step(for_cad, h[1, t] * trace, spike_gain, tau)
        worth[0, t, lane], worth[1, t, lane] = for_cap, for_cad


def sparse_product_kernel(
    lane: Value, ends: Array, times: Array, counts: Array, worth: Array, cap: Array, cad: Array
) -> None:
    zero = 0 * worth[0, 0, lane]
    for sender in range(cap.shape[0]):
        cap_sum, cad_sum = zero, zero
        for k in range(ends[sender], ends[sender + 1]):
            cap_sum = cap_sum + counts[k] * worth[0, times[k], lane]
            cad_sum = cad_sum + counts[k] * worth[1, times[k], lane]
        cap[sender, lane], cad[sender, lane] = cap_sum, cad_sum


def _spike_list(pre: Array, fired: Array, dtype: np.dtype[Any]) -> tuple[Array, Array, Array]:
    """Where each sender's spikes end in the list, and the time and count of each."""
    senders, times = np.divmod(np.flatnonzero(fired.T), len(pre))
    ends = np.searchsorted(senders, np.arange(pre.shape[1] + 1))
    return ends, times, pre[times, senders].astype(dtype)


def credit(
    pre: ArrayLike,
    post: ArrayLike,
    params: CreditParams = CreditParams(),
    *,
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> Credit:
    """The synaptic cascade of every sender and receiver at the last step, starting from rest.

    ``pre`` and ``post`` are spike counts in each ms, (time, neurons); a 1-D array is one neuron.
    The result equals that of stepping each synapse, to rounding.
    """
    p = checks.instance("params", params, CreditParams)
    senders, receivers = spike_pair(pre, post)
    dtype = checks.precision(dtype, senders, receivers)
    n_pre, n_post = senders.shape[1], receivers.shape[1]
    steps = min(len(senders), math.ceil(_HORIZON_TAUS * max(p.casyn_tau, *p.taus)))
    what = f"Credit for {n_pre:,} × {n_post:,} synapses"
    nbytes = dtype.itemsize * (2 * n_pre * n_post + steps * (n_pre + 3 * n_post + 7))
    products, gpu = 2 * steps * n_pre * n_post, on_gpu(senders, receivers)
    engine = choose(
        backend, Job(what, worth_kernel, dtype, steps, n_post, 20, nbytes, products, gpu)
    )
    sent = checks.within("pre", senders, *NOT_NEGATIVE)[-steps:]
    received = checks.within("post", receivers, *NOT_NEGATIVE)[-steps:]

    worth = engine.empty((2, steps, n_post), dtype)
    h, settings = (
        engine.asarray(x, dtype) for x in (influence(p, steps), (p.spike_gain, p.casyn_tau))
    )
    engine.run(worth_kernel, n_post, engine.asarray(received, dtype), h, worth, settings)

    cap, cad = engine.empty((2, n_pre, n_post), dtype)
    size = max(1, int(engine.piece_operations / max(2 * steps * n_post, 1)))
    for piece in pieces(n_pre, size, progress, what):
        part = engine.asarray(sent[:, piece])
        most = engine.sparse_below * part.size
        if most and np.count_nonzero(fired := part != 0) < most:
            spikes = _spike_list(part, fired, dtype)
            engine.run(sparse_product_kernel, n_post, *spikes, worth, cap[piece], cad[piece])
        else:
            dense = engine.asarray(part, dtype).T
            engine.xp.matmul(dense, worth[0], out=cap[piece])
            engine.xp.matmul(dense, worth[1], out=cad[piece])
    return Credit(deliver(cap, senders, receivers), deliver(cad, senders, receivers))
