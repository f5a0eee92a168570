"""The rule written out step by step, sharing no code with the package."""

import numpy as np


def leaky(signal, tau):
    out, x = np.zeros(np.shape(signal)), 0.0
    for t, target in enumerate(np.asarray(signal, float)):
        out[t] = x = x + (target - x) / tau
    return out


def cascade(signal, taus):
    stages = [signal]
    for tau in taus:
        stages.append(leaky(stages[-1], tau))
    return stages[1:]


def credit(pre, post, taus=(5, 40, 40), casyn_tau=30, spike_gain=8, gain=8):
    sender, receiver = (leaky(spike_gain * np.asarray(x, float), casyn_tau) for x in (pre, post))
    _, cap, cad = cascade(gain * sender[:, :, None] * receiver[:, None, :], taus)
    return cap[-1], cad[-1]


def regular_spikes(draws, rates):
    """Sums logarithms in float64."""
    spikes, waited = np.zeros(draws.shape, int), np.zeros(draws.shape[1:])
    with np.errstate(divide="ignore"):
        for t, draw in enumerate(draws):
            waited -= np.log(draw.astype(float))
            spikes[t] = fired = waited >= 1000 / rates[t]
            waited[fired] = 0
    return spikes
