"""The wiki's linear approximation: credit as a weighted sum of binned CaSyn products."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array, deliver, module_of, on_gpu, to_host
from kinase_nb.backends import BackendName, Job, choose
from kinase_nb.backends.memory import require_memory
from kinase_nb.equations import casyn_step
from kinase_nb.equations.value import Value
from kinase_nb.models.scan import NOT_NEGATIVE, steps_per_piece
from kinase_nb.models.synaptic import Credit, influence, spike_pair
from kinase_nb.params import MINUS_MS, PLUS_MS, TRIAL_MS, CreditParams
from kinase_nb.progress import Progress, pieces

BinWeights: TypeAlias = Mapping[str, Array]  # "cap" and "cad": a weight for each bin


def count_bins(duration_ms: int, bin_ms: int) -> int:
    """The number of bins, which must fill the duration exactly."""
    bins, left = divmod(duration_ms, checks.whole("bin_ms", bin_ms))
    if left:
        raise ValueError(f"bin_ms must divide the duration, {duration_ms} ms, got {bin_ms}")
    return bins


def weight_table(weights: BinWeights, bins: int) -> Array:
    """Checked bin weights as an array: (CaP or CaD, bin)."""
    if not isinstance(weights, Mapping) or not {"cap", "cad"} <= weights.keys():
        raise TypeError(f'weights must be a dict with the keys "cap" and "cad", got {weights!r}')
    rows = []
    for stage in ("cap", "cad"):
        name = f'weights["{stage}"]'
        row = to_host(checks.within(name, checks.array(name, weights[stage])))
        if row.shape != (bins,):
            raise ValueError(
                f"{name} must have one value for each of {bins} bins, got shape {row.shape}"
            )
        rows.append(row)
    return np.array(rows, np.float64)


def impulse_bin_weights(
    bin_ms: int = 10, duration_ms: int = TRIAL_MS, params: CreditParams = CreditParams()
) -> BinWeights:
    """Bin weights with no regression: the cascade's impulse response, summed over each bin."""
    bins = count_bins(checks.whole("duration_ms", duration_ms), bin_ms)
    h = influence(checks.instance("params", params, CreditParams), duration_ms)
    cap, cad = h.reshape(2, bins, bin_ms).sum(axis=2)
    return {"cap": cap, "cad": cad}


def axon_bin_weights(bin_ms: int = 10) -> BinWeights:
    """Axon's hand-chosen weights for a 200 ms trial: its current (10 ms) or older (25 ms) set."""
    if checks.choice("bin_ms", bin_ms, (10, 25)) == 25:
        return {
            "cap": np.array([0.1, 0.4, 0.5, 0.6, 0.7, 0.8, 1.9, 3.0]),
            "cad": np.array([0.35, 0.65, 0.95, 1.25, 1.25, 1.25, 1.125, 1.0]),
        }
    return phase_bin_weights(MINUS_MS // 10, PLUS_MS // 10)


def phase_bin_weights(minus: int, plus: int) -> BinWeights:
    """Axon's piecewise-linear weights, for phases of these many 10 ms bins."""
    after = np.arange(minus + plus) - (minus - 1)  # bins since the last of the minus phase
    early = 0.84 - 0.6 * plus / (2 * plus - 1) + 0.7 * (after + 2 * plus) / plus
    cap = np.select(
        [after > 0, after > -2 * plus],
        [0.84 + 2.56 * after / plus, 0.84 + 0.3 * after / (2 * plus - 1)],
        early,
    )
    cad = np.select(
        [after > 0, after > -plus],
        [1.46 - 0.22 * after / plus, 1.46],
        1.46 + 1.2 * (after + plus) / (plus + 1),
    )
    return {"cap": 0.4 * np.maximum(cap, 0), "cad": 0.4 * np.maximum(cad, 0)}


def bins_kernel(lane: Value, spikes: Array, means: Array, state: Array, params: Array) -> None:
    trace, bin_ms = state[lane], spikes.shape[1]
    for k in range(spikes.shape[0]):
        total = 0 * trace
        for t in range(bin_ms):
            trace = casyn_step(trace, spikes[k, t, lane], params[0], params[1])
            total = total + trace
        means[k, lane] = total * params[2]
    state[lane] = trace


def _bin_means(
    name: str,
    spikes: Array,
    bin_ms: int,
    p: CreditParams,
    backend: str,
    dtype: Any,
    progress: Progress,
) -> Array:
    """(bin, neuron), of CaSyn."""
    (steps, n), bins = spikes.shape, len(spikes) // bin_ms
    job = Job(
        name, bins_kernel, dtype, steps, n, 8, dtype.itemsize * spikes.size, 0, on_gpu(spikes)
    )
    engine = choose(backend, job)
    by_bin = checks.within(name, spikes, *NOT_NEGATIVE).reshape(bins, bin_ms, n)
    means, state = engine.empty((bins, n), dtype), engine.xp.zeros(n, dtype)
    settings = engine.asarray((p.spike_gain, p.casyn_tau, 1 / bin_ms), dtype)
    for piece in pieces(bins, -(-steps_per_piece(engine, job) // bin_ms), progress, name):
        part = engine.asarray(by_bin[piece], dtype)
        engine.run(bins_kernel, n, part, means[piece], state, settings)
    return deliver(means, spikes)


def binned_credit(
    pre: ArrayLike,
    post: ArrayLike,
    params: CreditParams = CreditParams(),
    *,
    bin_ms: int = 10,
    weights: BinWeights | None = None,
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> Credit:
    """Like ``credit``, but from each neuron's mean CaSyn in bins of ``bin_ms``.

    ``weights`` may be ``axon_bin_weights()`` or a sweep's ``.weights``. The default is
    ``impulse_bin_weights``, with which bins of 1 ms are exact.
    """
    checks.instance("params", params, CreditParams)
    senders, receivers = spike_pair(pre, post)
    steps, dtype = len(senders), checks.precision(dtype, senders, receivers)
    bins, n_pre, n_post = count_bins(steps, bin_ms), senders.shape[1], receivers.shape[1]
    what = f"Credit for {n_pre:,} × {n_post:,} synapses"
    require_memory(what, dtype.itemsize * (2 * n_pre * n_post + 2 * bins * (n_pre + n_post)))
    if weights is None:
        weights = impulse_bin_weights(bin_ms, steps, params)
    xp = module_of(senders, receivers)
    table = xp.asarray(weight_table(weights, bins), dtype)
    sent, received = (
        xp.asarray(_bin_means(name, spikes, bin_ms, params, backend, dtype, progress))
        for name, spikes in (("pre", senders), ("post", receivers))
    )
    return Credit(*(sent.T @ (row[:, None] * received) for row in table))
