"""Pair-based spike-timing-dependent plasticity (Song, Miller and Abbott, 2000)."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array, deliver, on_gpu
from kinase_nb.backends import BackendName, Job, choose
from kinase_nb.equations import casyn_step
from kinase_nb.equations.value import Value
from kinase_nb.models.scan import NOT_NEGATIVE
from kinase_nb.models.synaptic import spike_pair
from kinase_nb.params import STDPParams
from kinase_nb.progress import Progress, pieces


def window_filters(params: STDPParams) -> list[float]:
    """For depression, then potentiation: CaSyn's gain and τ at which it traces that half."""
    return [*_filter(params.a_minus, params.tau_minus), *_filter(params.a_plus, params.tau_plus)]


def _filter(size: float, tau: float) -> tuple[float, float]:
    """It holds size·e^(−lag/tau), one step before that lag."""
    lost = float(-np.expm1(-1 / tau))  # an integrator that loses this share decays as e^(−t/tau)
    return size * (1 - lost) / lost, 1 / lost


def window_kernel(lane: Value, post: Array, worth: Array, filters: Array) -> None:
    """A sender's spike loses by the receiver's earlier spikes, and gains by its later ones."""
    earlier, later = 0 * post[0, lane], 0 * post[0, lane]
    for t in range(post.shape[0]):
        worth[t, lane] = earlier
        earlier = casyn_step(earlier, post[t, lane], filters[0], filters[1])
    for age in range(post.shape[0]):
        t = post.shape[0] - 1 - age
        worth[t, lane] = later - worth[t, lane]
        later = casyn_step(later, post[t, lane], filters[2], filters[3])


def stdp(
    pre: ArrayLike,
    post: ArrayLike,
    params: STDPParams = STDPParams(),
    *,
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> Array:
    """The weight change of every synapse, (n_pre, n_post), summed over all pairs of spikes.

    A pair adds ``a_plus``·e^(−lag/tau_plus) if the sender is first, takes away
    ``a_minus``·e^(−lag/tau_minus) if it is second, and does nothing if both fire in one step.
    """
    checks.instance("params", params, STDPParams)
    senders, receivers = spike_pair(pre, post)
    (steps, n_pre), n_post = senders.shape, receivers.shape[1]
    dtype, gpu = checks.precision(dtype, senders, receivers), on_gpu(senders, receivers)
    what = f"STDP for {n_pre:,} × {n_post:,} synapses"
    nbytes = dtype.itemsize * (n_pre * n_post + steps * (n_pre + 2 * n_post))
    engine = choose(backend, Job(what, window_kernel, dtype, steps, n_post, 14, nbytes, on_gpu=gpu))
    checks.within("pre", senders, *NOT_NEGATIVE)
    received = engine.asarray(checks.within("post", receivers, *NOT_NEGATIVE), dtype)
    worth, dw = engine.empty((steps, n_post), dtype), engine.empty((n_pre, n_post), dtype)
    engine.run(
        window_kernel, n_post, received, worth, engine.asarray(window_filters(params), dtype)
    )
    size = max(1, int(engine.piece_operations / max(steps * n_post, 1)))
    for piece in pieces(n_pre, size, progress, what):
        engine.xp.matmul(engine.asarray(senders[:, piece], dtype).T, worth, out=dw[piece])
    return deliver(dw, senders, receivers)
