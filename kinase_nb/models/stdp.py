"""Pair-based spike-timing-dependent plasticity (Song, Miller and Abbott, 2000)."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array, module_of
from kinase_nb.backends import BackendName
from kinase_nb.backends.memory import require_memory
from kinase_nb.models.scan import NOT_NEGATIVE
from kinase_nb.models.synaptic import casyn, spike_pair
from kinase_nb.params import CreditParams, STDPParams
from kinase_nb.progress import Progress


def window_filter(size: float, tau: float) -> tuple[float, float]:
    """CaSyn's gain and τ at which it holds size·e^(−lag/tau), one step before that lag."""
    lost = float(-np.expm1(-1 / tau))  # an integrator that loses this share decays as e^(−t/tau)
    return size * (1 - lost) / lost, 1 / lost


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
    dtype, xp = checks.precision(dtype, senders, receivers), module_of(senders, receivers)
    needed = 2 * dtype.itemsize * (n_pre * n_post + steps * (n_pre + n_post))
    require_memory(f"STDP for {n_pre:,} × {n_post:,} synapses", needed)

    def earlier(name: str, spikes: Array, tau: float, size: float) -> Array:
        """What the spikes before each step but the first are worth in it."""
        checks.within(name, spikes, *NOT_NEGATIVE)
        gain, filter_tau = window_filter(size, tau)
        leaky = CreditParams(casyn_tau=filter_tau, spike_gain=1)
        trace = casyn(spikes, leaky, backend=backend, dtype=dtype, progress=progress)
        return xp.asarray(trace[:-1]) * gain

    up = earlier("pre", senders, params.tau_plus, params.a_plus)
    down = earlier("post", receivers, params.tau_minus, params.a_minus)
    return up.T @ xp.asarray(receivers[1:], dtype) - xp.asarray(senders[1:], dtype).T @ down
