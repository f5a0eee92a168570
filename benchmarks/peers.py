"""The same results as one would get them without this package: from SciPy's filters and NumPy."""

import numpy as np
from scipy.signal import lfilter


def leaky(x, tau, gain=1):
    return lfilter([gain / tau], [1, 1 / tau - 1], x, axis=0)


def fast_slow(x):
    return leaky(x, 20)[-1] - leaky(x, 40)[-1]


def casyn(x):
    return leaky(x, 30, 8)


def _kinases(x, first_tau):
    cap = leaky(leaky(x, first_tau), 40)
    return cap, leaky(cap, 40)


def cascade(x):
    return np.subtract(*_kinases(x, 2))


def calcium(x, ge_raw, v):
    gate = v * v / (1 + 1.4 / 3.57 * np.exp(-0.062 * v)) / (1 - np.exp(0.0756 * v))
    return (0.006 * leaky(ge_raw, 100, 100) * gate + leaky(x, 10, 350)) / 80


def _error(post):
    return cascade(leaky(post, 10, 350) / 80)


def synapse(pre, post):
    return _error(post) * _kinases(8 * casyn(pre) * casyn(post), 5)[1]


def spike_trains(x):
    return np.random.default_rng(0).random(x.shape, np.float32) < 0.02


def credit(pre, post, bin_ms=1):
    """Both stages, by the same trick as ours, with dense products."""
    bins = (-1, bin_ms)
    sent, received = (casyn(x).reshape(*bins, x.shape[1]).mean(axis=1) for x in (pre, post))
    stages = _kinases(8.0 * (np.arange(len(pre)) == 0), 5)
    return [sent.T @ (h[::-1].reshape(bins).sum(axis=1)[:, None] * received) for h in stages][1]


def weight_change(pre, post):
    return _error(post)[-1] * credit(pre, post)


def stdp(pre, post):
    kept = np.exp(-1 / 20)
    up, down = (lfilter([0, kept], [1, -kept], x, axis=0) for x in (pre, post))
    return 0.005 * up.T @ post - 0.00525 * pre.T @ down


def bcm(counts, theta=20):
    rates = leaky(counts, 100, 1000)
    return rates.T @ (rates * (rates - theta)) / 1000


def plasticity(counts):
    """Each window's error goes backwards through the credit's cascade; then one product."""
    errors = np.zeros(counts.shape)
    errors[199::200] = _error(counts)[199::200]
    traces = casyn(counts)
    return traces.T @ (8 * _kinases(errors[::-1], 5)[1][::-1] * traces)
