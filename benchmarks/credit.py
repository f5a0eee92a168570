"""Exact credit, beside stepping every synapse in NumPy and in Brian2's C++ mode."""

import os
from functools import partial
from importlib.util import find_spec

import numpy as np

import kinase_nb as kn
from benchmarks import brian
from benchmarks.timing import at_rest, header, row, show, timed


def stepped(pre, post, rows=32):
    """In place, in float32, a few senders at a time so that their synapses stay in cache."""
    sender, receiver = (kn.casyn(x, dtype="float32") for x in (pre, post))
    result = np.empty((pre.shape[1], post.shape[1]), np.float32)
    for first in range(0, len(result), rows):
        part = slice(first, first + rows)
        cam, cap, cad, change = np.zeros((4, *result[part].shape), np.float32)
        for s, r in zip(8 * sender[:, part], receiver, strict=True):
            target = np.multiply(s[:, None], r, out=change)
            for stage, tau in ((cam, 5), (cap, 40), (cad, 40)):
                np.subtract(target, stage, out=change)
                change *= np.float32(1 / tau)
                target = np.add(stage, change, out=stage)
        result[part] = cad
    return result


def in_brian(pre, post, threads):
    """Returns CaD and the time of the run alone: no compiling, wiring or output. In float32."""
    b = brian.start(threads, np.float32)
    groups = []
    for spikes in (pre, post):
        table = b.TimedArray(spikes.astype(np.float32), b.ms)
        group = b.NeuronGroup(spikes.shape[1], "casyn : 1", namespace={"spikes": table})
        group.run_regularly("casyn += (8 * spikes(t, i) - casyn) / 30", when="start")
        groups.append(group)
    synapses = b.Synapses(*groups, "cam : 1\ncap : 1\ncad : 1")
    synapses.connect()
    synapses.run_regularly(brian.CREDIT, when="end")
    return brian.run(
        b,
        [*groups, synapses],
        len(pre),
        lambda: np.array(synapses.cad[:]).reshape(pre.shape[1], -1),
    )


def main():
    backends = ["auto", *kn.backends.available()]
    header(
        "Synapses, duration, rate", *backends, "auto, float32", "Stepping in NumPy", "Brian2 C++"
    )
    for n_pre, n_post, steps, hz in (
        (1000, 1000, 200, 10),
        (1000, 1000, 200, 50),
        (317, 2903, 730, 5),
        (60, 45, 200, 25),
    ):
        rng = np.random.default_rng(0)
        pre, post = (rng.poisson(hz / 1000, (steps, n)) for n in (n_pre, n_post))
        exact = kn.credit(pre, post, backend="numpy").cad
        calls = [partial(kn.credit, pre, post, backend=b) for b in backends]
        calls.append(partial(kn.credit, pre, post, dtype="float32"))
        # Several rounds, in changing order: a slow spell outlasts one, and so does a warm cache.
        laps = np.empty((9, len(calls)))
        for lap in laps:
            for n in rng.permutation(len(calls)):
                lap[n] = at_rest(calls[n], 41)
        times = np.median(laps, axis=0)
        np.testing.assert_allclose(stepped(pre, post), exact, rtol=1e-4, atol=1e-12)
        peers = [min(timed(partial(stepped, pre, post, rows), 3) for rows in (16, 64))]
        if find_spec("brian2"):
            runs = [in_brian(pre, post, threads) for threads in (0, os.cpu_count())]
            np.testing.assert_allclose(runs[-1][0], exact, rtol=1e-4, atol=1e-12)
            peers.append(min(seconds for _, seconds in runs))
        ratios = [
            f"{show(peer)} ({peer / times[0]:.0f}x; {peer / times[-1]:.0f}x)" for peer in peers
        ] + ["not installed"]
        row(f"{n_pre:,} × {n_post:,}, {steps} ms, {hz} Hz", *map(show, times), *ratios[:2])
