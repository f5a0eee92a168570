"""The slow changes, which stand for sleep. They are rare, so they work on whole arrays."""

from collections.abc import Sequence

import numpy as np

from kinase_nb.arrays import Array, module_of
from kinase_nb.equations.membrane import clip
from kinase_nb.equations.stability import (
    contrast,
    linear_weight,
    structural_change,
    synaptic_scaling,
)
from kinase_nb.network import variables as v
from kinase_nb.network.design import Design
from kinase_nb.network.layout import Layout

INHIBITION_EVERY = 1000  # items


def _adapt(synapses: Array, excess: Array, rates: Array, exponent: int) -> None:
    """``synapses`` is (network, plane, tile, sender, lane)."""
    wt, lwt, swt, dswt = (synapses[:, plane] for plane in (v.Wt, v.LWt, v.SWt, v.DSWt))
    swt_rate, high_mean_decay, scaling_rate = (rates[:, i, None, None, None] for i in range(3))
    present = (swt != 0).astype(np.float32)
    count = np.maximum(present.sum(axis=2, keepdims=True), 1)
    change = structural_change(dswt, swt)
    swt += swt_rate * present * (change - change.sum(axis=2, keepdims=True) / count)
    decay = high_mean_decay * clip(wt.sum(axis=2, keepdims=True) / count - 0.5, 0.0, 1.0)
    # LWt makes up for the new SWt, so that Wt does not jump.
    refitted = np.where(swt_rate > 0, linear_weight(wt / (swt + (1 - present)), exponent), lwt)
    lwt[...] = clip(synaptic_scaling((1 - decay) * refitted, swt, excess, scaling_rate), 0.0, 1.0)
    wt[...] = swt * contrast(lwt, exponent)
    dswt[...] = 0


def slow_step(
    arrays: dict[str, Array], layout: Layout, designs: Sequence[Design], chunk: int
) -> None:
    """Move SWt, and scale each hidden neuron's weights toward its target activity.

    It works on about ``chunk`` synapses at a time.
    """
    shared, xp = arrays["shared"], module_of(arrays["shared"])
    rows = [
        (p.swt * p.swt_rate, p.swt * p.high_mean_decay, p.homeostasis * p.scaling_rate)
        for p in (design.params for design in designs)
    ]
    rates, exponent = xp.asarray(rows, np.float32), layout.design.params.exponent
    for layer in layout.design.of_kind("hidden"):
        own = shared[:, layout.span[layer.name]]
        activity = own[:, :, v.ActAvg]
        mean = activity.sum(axis=2).sum(axis=1)[:, None, None] / layer.size
        excess = activity / np.maximum(mean, 1e-4) - own[:, :, v.TrgAvg]
        own[:, :, v.AvgDif] = np.where(mean >= 1e-4, excess, own[:, :, v.AvgDif])
        for path in layout.paths:
            if path.receiver != layer.name:
                continue
            synapses = layout.synapses_of(arrays["synapses"], path)
            tiles, senders = layout.block(path)
            tile_step = max(1, chunk // (senders * layout.width))
            net_step = max(1, tile_step // tiles)
            for first in range(0, len(designs), net_step):
                nets = slice(first, first + net_step)
                for start in range(0, tiles, tile_step):
                    part = slice(start, start + tile_step)
                    excess = own[nets, part, v.AvgDif, None]
                    _adapt(synapses[nets, :, part], excess, rates[nets], exponent)


def adapt_inhibition(shared: Array, layout: Layout, designs: Sequence[Design]) -> None:
    """Nudge the inhibition of layers that are too active, or far too quiet."""
    for net, design in enumerate(designs):
        for layer in design.of_kind("hidden", "target") if design.params.adapt_inhibition else ():
            own = shared[net, layout.span[layer.name]]
            excess = own[:, v.ActMAvg] / layer.nominal - 1
            own[:, v.GiMult] += clip(0.1 * excess, -0.01, 0.01) * ((excess > 0) | (excess < -0.8))
