"""The spiking network, against the times recorded from Axon."""

import os
import tempfile
from contextlib import contextmanager

import numba
import numpy as np

import kinase_nb as kn
from benchmarks.timing import header, in_new_process, once, row, show, timed
from kinase_nb.network.recipes import chain

# Axon's times are from a slower machine. Its yardstick took 1.06 s there; give its time here.
SCALE = float(os.environ.get("KINASE_NB_YARDSTICK", 1.06)) / 1.06
QUIET = {"progress": False}


@contextmanager
def cores(count):
    usual = numba.get_num_threads()
    numba.set_num_threads(min(count, usual))
    yield
    numba.set_num_threads(usual)


def bench(size, **how):
    """Axon's benchmark: Input → Hidden1 ↔ Hidden2 ↔ Hidden3 ↔ Output, on random patterns."""
    layers = [
        kn.Layer("Input", size, "input", nominal=0.08),
        *(kn.Layer(f"Hidden{n}", size, nominal=0.08, gi_gain=1.05) for n in (1, 2, 3)),
        kn.Layer("Output", size, "target", nominal=0.08, gi_gain=0.7),
    ]
    net = kn.Network(layers, chain(layers, 0.2), lrate=0.1, **how)
    return net, kn.tasks.random_pairs(10, size, size // 8)


def state(nets):
    """Mean Act of the hidden layers and the output, and the last epoch's cor_sim."""
    hidden, output = (
        np.mean([x[f"{name}.Act"].mean() for x in nets for name in x.layers if kind in name])
        for kind in ("Hidden", "Output")
    )
    return (
        f"{hidden:.3f}, {output:.3f}",
        f"{np.mean([x.history.cor_sim.iloc[-1] for x in nets]):.2f}",
    )


def line(label, seconds, axon_ms, nets):
    peer = SCALE * axon_ms / 1000 if axon_ms else None
    against = (show(peer), f"{peer / seconds:.3g}x") if peer else ("", "")
    row(label, show(seconds), *against, *state(nets))


def ra25(label, count, axon_ms, epochs=60, backend="numba", **changes):
    nets = kn.Population(
        [kn.Network.ra25(seed, **changes) for seed in range(count)], backend=backend
    )
    seconds, _ = once(lambda: nets.train(kn.tasks.ra25(), epochs, trials_per_epoch=32, **QUIET))
    line(label, seconds / (32 * epochs * count), axon_ms, nets)


def large(label, size, axon_ms, backend="numba"):
    net, task = bench(size, backend=backend)
    line(label, once(lambda: net.train(task, 20, **QUIET))[0] / 200, axon_ms, [net])


def main():
    task, net = kn.tasks.ra25(), kn.Network.ra25(backend="numba")
    net.train(task, 1, **QUIET)
    header("Training", "Per item", "Axon, scaled", "Ratio", "Activity", "cor_sim")
    with cores(1):
        ra25("ra25, one core", 1, 76)
        ra25("… with exact credit", 1, None, credit="exact")
        ra25("… with peak timing", 1, None, peak_timing=True)
        large("bench, 625 a layer, one core", 625, 1365)
    ra25("ra25 on NumPy", 1, 76, epochs=1, backend="numpy")
    with cores(2):
        ra25("ra25 in batches of 16, two cores", 1, 39, batch=16)
        ra25("16 ra25 networks, two cores", 16, 39)
        ra25("301 ra25 networks, two cores", 301, 39, epochs=10)
        for size, axon_ms in ((100, 102), (625, 781), (1111, None), (2025, 4504)):
            large(f"bench, {size:,} a layer, two cores", size, axon_ms)
    if "cupy" in kn.backends.available():
        for small, its_task in (bench(10, backend="cupy"), bench(2025, backend="cupy")):
            small.step(its_task, trials=1, **QUIET)  # compiles both kinds of launch
        ra25("1,000 ra25 networks, 1,024 trials each, GPU", 1000, 39, epochs=32, backend="cupy")
        large("bench, 2,025 a layer, GPU", 2025, 4504, backend="cupy")

    print()
    header("Other calls, ra25", "Time")
    everything = [f"{layer}.{x}" for layer in net.layers for x in ("Vm", "Spike", "CaP", "CaD")]
    with tempfile.TemporaryDirectory() as folder:
        calls = {
            "Make a network": kn.Network.ra25,
            "Step one cycle": lambda: net.step(task, cycles=1),
            "Step one trial": lambda: net.step(task, trials=1),
            "… recording four variables of all neurons": lambda: net.step(
                task, trials=1, record=everything
            ),
            "Predict 25 rows": lambda: net.predict(task),
            "Save": lambda: net.save(f"{folder}/net"),
            "Load": lambda: kn.Network.load(f"{folder}/net"),
        }
        for label, call in calls.items():
            row(label, show(timed(call, 21)))

        print()
        header("In a new process", "Time", "Peak memory")
        first = "import kinase_nb as kn\n"
        first += "kn.Network.ra25().train(kn.tasks.ra25(), 1, trials_per_epoch=1)"
        largest = "from benchmarks.network import bench; net, task = bench(2025)\n"
        largest += "net.train(task, 10, progress=False)"
        env = os.environ | {"NUMBA_CACHE_DIR": folder, "KINASE_NB_BACKEND": "numba"}
        for label, code in (
            ("First trial, the first time ever", first),
            ("First trial, after that", first),
            ("Make bench at 2,025 a layer, and train 100 trials", largest),
        ):
            seconds, peak = in_new_process(code, env)
            row(label, show(seconds), f"{peak:.0f} MB")
