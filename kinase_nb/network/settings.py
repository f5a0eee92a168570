"""A design's settings, as the tables that the kernel reads."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.models.binned import phase_bin_weights
from kinase_nb.network import columns as k
from kinase_nb.network.design import Design, Layer, Path
from kinase_nb.network.layout import Layout, credit_span
from kinase_nb.network.params import BIN_MS, NetworkParams

_CREDITS = {"bins": k.BINS, "exact": k.EXACT, "rates": k.RATES, "sender": k.SENDER}


def _of_layer(layer: Layer, p: NetworkParams) -> list[float]:
    hidden, calcium, credit = layer.kind == "hidden", p.rule.calcium, p.rule.credit
    peak_timed = hidden and p.peak_timing
    row: dict[int, float] = {
        k.GI_GAIN: layer.gi_gain,
        k.FEEDBACK: layer.fb,
        k.DENDRITE_GI: layer.dendrite_gi,
        k.CLAMP_GE: layer.clamp_ge,
        k.REFRACTORY: layer.refractory,
        k.NMDA: p.nmda,
        k.MAGNESIUM: p.magnesium,
        k.VGCC: p.vgcc,
        k.GABAB: p.gabab,
        k.MAHP: p.mahp,
        k.SAHP: p.sahp,
        k.A_TYPE: p.a_type,
        k.KNA: p.kna,
        k.DECAY: p.decay,
        k.LONG_DECAY: p.long_decay,
        k.CA_NMDA: calcium.nmda_strength,
        k.NMDA_TAU: calcium.nmda_tau,
        k.CA_MAGNESIUM: calcium.magnesium,
        k.CA_PER_SPIKE: calcium.vgcc_per_spike,
        k.VGCC_TAU: calcium.vgcc_tau,
        k.CA_DIVISOR: calcium.divisor,
        **dict(enumerate(p.rule.cascade.taus, k.LEARN_CAM_TAU)),
        **dict(enumerate(p.spike_cascade.taus, k.CAM_TAU)),
        **dict(enumerate(credit.taus, k.SYN_CAM_TAU)),
        k.CASYN_TAU: credit.casyn_tau,
        k.SPIKE_GAIN: credit.spike_gain,
        k.SYN_GAIN: credit.gain,
        k.CREDIT: _CREDITS[p.credit] if hidden or p.credit == "exact" else k.BINS,
        k.WINDOW: p.credit_ms,
        k.SPAN: 0 if layer.kind == "input" else credit_span(p, not hidden, peak_timed),
        k.TRACE_TAU: p.trace_tau if hidden else 1,
        k.CA_THRESHOLD: p.ca_threshold,
        k.SPIKE_ERROR: p.error == "spikes",
        k.RLRATE: {"product": k.PRODUCT, "sum": k.SUM}[p.rlrate_form] if p.rlrate else k.CONSTANT,
        k.ELIGIBILITY: p.eligibility,
        k.ELIGIBILITY_TAU: p.eligibility_tau,
        k.ONCE_A_TRIAL: p.eligibility_per == "trial",
        k.PEAK_TIMED: peak_timed,
        k.PEAK_RISES: p.peak_rises,
        k.PEAK_LOCK: p.peak_wait + p.peak_enable,
        k.PEAK_DELAY: p.peak_wait + p.peak_offset,
        k.HEBBIAN: p.hebbian * hidden,
        k.SOFT_BOUND: p.soft_bound,
        k.CONTRAST: p.exponent,
        k.TARGET_RATE: p.target_rate * (hidden and p.homeostasis),
    }
    return [row[column] for column in k.SETTINGS]


def _of_path(path: Path, design: Design, synapses: int) -> list[float]:
    p, hidden = design.params, design.layer(path.receiver).kind == "hidden"
    lrate = p.lrate if path.lrate is None else path.lrate
    threshold = p.syn_threshold if path.syn_threshold is None else path.syn_threshold
    row = {
        k.SCALE: design.scale(path, synapses),
        k.LRATE: lrate * (p.hidden_learning or not hidden),
        k.SYN_THRESHOLD: threshold if hidden else -np.inf,
        k.SUB_MEAN: p.zero_sum if path.sub_mean is None else path.sub_mean,
    }
    return [row[column] for column in range(len(row))]


def tables(layout: Layout, synapses: Mapping[str, int]) -> tuple[Array, Array]:
    """A row for each layer, and one for each path. ``synapses`` has each path's count."""
    design = layout.design
    layers = [_of_layer(layer, design.params) for layer in design.layers]
    paths = [_of_path(path, design, synapses[path.name]) for path in layout.paths]
    return np.array(layers, np.float32), np.array(paths or [[0] * 4], np.float32)


@lru_cache(maxsize=8)
def target_weights(minus_ms: int, plus_ms: int) -> Array:
    """Each bin's part in a target synapse's CaP − CaD, newest first."""
    weights = phase_bin_weights(minus_ms // BIN_MS, plus_ms // BIN_MS)
    return (weights["cap"] - weights["cad"])[::-1].astype(np.float32)
