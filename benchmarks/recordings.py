"""Plasticity of recorded spikes beside Brian2's C++ mode, and reading them beside pandas."""

import os
import tempfile
import tracemalloc
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import kinase_nb as kn
from benchmarks import brian
from benchmarks.timing import header, in_new_process, in_turns, once, row, show, timed


def poisson(units, seconds, hz=10):
    rng, n = np.random.default_rng(0), int(units * seconds * hz)
    times = rng.random(n)
    times.sort()
    times *= 1000 * seconds
    return kn.Spikes(times, rng.integers(0, units, n, np.int16), 1000 * seconds)


def in_brian(counts, threads, dtype):
    """Δw and the time. Beyond about a minute, rounding puts Brian2's two clocks out of step."""
    b = brian.start(threads, dtype)
    table, n = b.TimedArray(counts.astype(dtype), b.ms), counts.shape[1]
    names = "casyn", "vgcc", "ca_m", "ca_p", "ca_d"
    group = b.NeuronGroup(n, "\n".join(f"{x} : 1" for x in names), namespace={"spikes": table})
    neuron = """casyn += (8 * spikes(t, i) - casyn) / 30
                vgcc += 35 * spikes(t, i) - vgcc / 10
                ca_m += (vgcc / 80 - ca_m) / 2
                ca_p += (ca_m - ca_p) / 40
                ca_d += (ca_p - ca_d) / 40"""
    group.run_regularly(neuron, when="start")
    synapses = b.Synapses(group, group, "cam : 1\ncap : 1\ncad : 1\nchange : 1")
    synapses.connect()
    synapses.run_regularly(brian.CREDIT, when="end")
    learn = "change += (ca_p_post - ca_d_post) * cad"
    synapses.run_regularly(learn, dt=200 * b.ms, when="before_start")
    return brian.run(
        b, [group, synapses], len(counts) + 1, lambda: np.array(synapses.change[:]).reshape(n, n)
    )


def against_brian():
    backends = ["auto", *kn.backends.available()]
    header("Units, duration, rate", *backends, "auto, float32", "Brian2 C++", "Brian2, float32")
    for units, seconds, hz in ((300, 60, 10), (300, 10, 10), (300, 10, 50), (41, 50, 3)):
        spikes = poisson(units, seconds, hz)
        call = partial(kn.plasticity, spikes, progress=False)
        times = {
            b: timed(partial(call, backend=b), 1 if b == "numpy" else 9) for b in backends[::-1]
        }
        single, exact, peers = timed(partial(call, dtype="float32"), 9), call().dw.to_numpy(), []
        for dtype, error in ((np.float64, 1e-10), (np.float32, 1e-4)) * bool(find_spec("brian2")):
            runs = [in_brian(spikes.counts(), threads, dtype) for threads in (0, os.cpu_count())]
            np.testing.assert_allclose(runs[-1][0], exact, rtol=0, atol=error * np.abs(exact).max())
            peer = min(seconds for _, seconds in runs)
            peers.append(f"{show(peer)} ({peer / times['auto']:.0f}x; {peer / single:.0f}x)")
        cells = (show(x) for x in (*(times[b] for b in backends), single))
        row(f"{units}, {seconds} s, {hz} Hz", *cells, *(peers or ["not installed"] * 2))


def long_recordings():
    header("Units at 10 Hz, duration", "Rule", "Surrogates", "Back end", "Time", "Working memory")
    rules = [(500, 3600, rule, 0) for rule in ("kinase", "stdp", "hebb", "bcm")]
    others = [(500, 900, "kinase", 0), (500, 7200, "kinase", 0), (2300, 300, "kinase", 0)]
    for units, seconds, rule, surrogates in (*rules, *others, (500, 3600, "kinase", 100)):
        spikes = poisson(units, seconds)
        for backend in kn.backends.available()[1:]:
            how = {"surrogates": surrogates, "backend": backend, "progress": False}
            kn.plasticity(poisson(units, 4), rule, **how)
            tracemalloc.start()
            spent = once(partial(kn.plasticity, spikes, rule, **how))[0]
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            cells = rule, surrogates, backend, show(spent), f"{peak / 1e6:.0f} MB"
            row(f"{units:,}, {seconds / 60:g} min", *cells)
    spent, peak = in_new_process(
        "from benchmarks.recordings import kn, poisson\n"
        "kn.plasticity(poisson(500, 3600), progress=False)"
    )
    print(f"\nThat hour in a new process, with making the spikes: {show(spent)}, {peak:.0f} MB")


def reading():
    header("File", "read_spikes", "pandas.read_csv", "Ratio", "Putting in order")
    table = poisson(500, 2000).to_frame()
    table = pd.DataFrame({"unit": table["unit"], "time_s": (table["time_ms"] / 1000).round(5)})
    files = {
        "10 million, by time": lambda: table,
        "10 million, by unit": lambda: table.sort_values("unit", kind="stable"),
        "10 million, named units": lambda: table.assign(unit="cell " + table["unit"].astype(str)),
        "300,000, by time": lambda: table[:300_000],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "spikes.csv"
        for label, make in files.items():
            make().to_csv(path, index=False)
            ours, theirs = in_turns([partial(x, path) for x in (kn.read_spikes, pd.read_csv)], 9)
            order = once(partial(getattr, kn.read_spikes(path), "times_ms"))[0]
            row(label, show(ours), show(theirs), f"{ours / theirs:.2f}", show(order))


def main():
    for part in (against_brian, long_recordings, reading):
        part()
        print()
