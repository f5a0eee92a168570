"""The whole rule in one trial, with a firing rate for each neuron and phase."""

from dataclasses import fields
from typing import Annotated, Literal

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.models.rule import Synapse, synapse
from kinase_nb.models.scan import Start
from kinase_nb.models.spikes import Generator, spike_trains
from kinase_nb.models.temporal import phases
from kinase_nb.params import RuleParams
from kinase_nb.results import Result

# GeRaw for each of the sender's spikes, when it stands for all of the receiver's input.
GE_PER_SPIKE = 2.0


class SpikingTrial(Result):
    spiking: Annotated[Synapse, "the synapse with these spikes"]
    smooth: Annotated[Synapse, "the synapse with rate/1000 of a spike in every ms"]


class RateMap(Result):
    rates: Annotated[Array, "the rates along both axes, in Hz"]
    dw: Annotated[Array, "Δw at the end of the trial, minus rate × plus rate"]


def driven_synapse(
    pre: Array, post: Array, nmda: bool, params: RuleParams, start: Start, backend: BackendName
) -> Synapse:
    """A synapse whose sender, if ``nmda``, also drives NMDA channels held at −50 mV."""
    ge_raw = GE_PER_SPIKE * pre if checks.choice("nmda", nmda, (False, True)) else None
    return synapse(pre, post, ge_raw, params=params, start=start, backend=backend)


def spiking_trial(
    pre_minus: float = 40,
    pre_plus: float = 40,
    post_minus: float = 25,
    post_plus: float = 80,
    *,
    generator: Generator = "regular",
    nmda: bool = False,
    start: Start = "rest",
    seed: int = 0,
    params: RuleParams = RuleParams(),
    backend: BackendName = "auto",
) -> SpikingTrial:
    """One synapse through one trial, with real spikes and with smooth rates (Hz)."""
    given = {
        "pre_minus": pre_minus,
        "post_minus": post_minus,
        "pre_plus": pre_plus,
        "post_plus": post_plus,
    }
    levels = [checks.number(name, rate, 0, checks.MAX_RATE_HZ) for name, rate in given.items()]
    rates = phases(levels[:2], levels[2:])
    spikes = spike_trains(rates, generator=generator, seed=seed, backend=backend)
    counts = np.stack([spikes, rates / 1000], axis=-1)  # time, neuron, spiking or smooth
    # An adapted start takes its state from the first step, so that must be the rate, not a spike.
    lead = np.zeros_like(counts[:1]) + (rates[0, :, None] / 1000 if start == "adapted" else 0)
    counts = np.concatenate([lead, counts])
    both = driven_synapse(counts[:, 0], counts[:, 1], nmda, params, start, backend)
    spiking, smooth = (
        Synapse(*(getattr(both, f.name)[1:, k] for f in fields(both))) for k in (0, 1)
    )
    return SpikingTrial(spiking, smooth)


def rate_map(
    sender: float | Literal["same"] = "same",
    *,
    nmda: bool = False,
    start: Start = "rest",
    params: RuleParams = RuleParams(),
    backend: BackendName = "auto",
) -> RateMap:
    """Δw for smooth receiver rates of 0–100 Hz in each phase.

    The sender fires at the same rates, or steadily at ``sender`` Hz.
    """
    rates = np.arange(0.0, 101, 5)
    pre = post = phases(rates[:, None], rates) / 1000
    if sender != "same":
        pre = np.full_like(post, checks.number("sender", sender, 0, checks.MAX_RATE_HZ) / 1000)
    return RateMap(rates, driven_synapse(pre, post, nmda, params, start, backend).dw[-1].copy())
