"""The other functions, beside SciPy's filters and NumPy's random numbers."""

from functools import partial

import numpy as np
from scipy.signal import lfilter

import kinase_nb as kn
from benchmarks.timing import header, row, show, timed


def leaky(x, tau, gain=1):
    return lfilter([gain / tau], [1, 1 / tau - 1], x, axis=0)


def scipy_cascade(x, first_tau=2):
    cap = leaky(leaky(x, first_tau), 40)
    cad = leaky(cap, 40)
    return cap - cad, cad


def scipy_synapse(x):
    delta, _ = scipy_cascade(leaky(x, 10, 350) / 80)
    return delta * scipy_cascade(8 * leaky(x, 30, 8) * leaky(x, 30, 8), 5)[1]


def scipy_calcium(x):
    v = -50 - x
    gate = v * v / (1 + 1.4 / 3.57 * np.exp(-0.062 * v)) / (1 - np.exp(0.0756 * v))
    return (0.006 * leaky(x, 100, 100) * gate + leaky(x, 10, 350)) / 80


def poisson(x):
    return np.random.default_rng(0).random(x.shape, np.float32) < 0.02


# Ours, and the same result from the peer.
PAIRS = {
    "cascade": (lambda x, **how: kn.cascade(x, **how).delta, lambda x: scipy_cascade(x)[0]),
    "fast_slow": (
        lambda x, **how: kn.fast_slow(x, **how).dwt,
        lambda x: leaky(x, 20)[-1] - leaky(x, 40)[-1],
    ),
    "casyn": (kn.casyn, partial(leaky, tau=30, gain=8)),
    "calcium": (lambda x, **how: kn.calcium(x, x, -50 - x, **how).total, scipy_calcium),
    "synapse": (lambda x, **how: kn.synapse(x, x, **how).dw, scipy_synapse),
    "spike_trains": (
        lambda x, **how: kn.spike_trains(np.full(x.shape[1:], 20), len(x), **how),
        poisson,
    ),
}


def main():
    header("Function", "Input", "auto", "Peer", "Ratio")
    for name, (ours, peer) in PAIRS.items():
        for shape, silent in (
            ((200,), False),
            ((700, 333), False),
            ((2_000_000,), False),
            ((50_000, 130), False),
            ((50_000, 130), True),
        ):
            x = np.random.default_rng(0).poisson(0.02, shape).astype(float)
            if silent:  # the traces decay through the denormal numbers
                x[100:] = 0
            got = ours(x, backend="numba")
            if name != "spike_trains":
                np.testing.assert_allclose(got, peer(x), atol=1e-10)
            mine, theirs = timed(partial(ours, x, progress=False)), timed(partial(peer, x))
            size = " × ".join(f"{n:,}" for n in shape) + ", silent" * silent
            row(name, size, show(mine), show(theirs), f"{theirs / mine:.1f}x")
