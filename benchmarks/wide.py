"""Every engine function at three sizes: on each back end, busy and silent, cold and warm."""

import tracemalloc
from functools import partial

import numpy as np

import kinase_nb as kn
from benchmarks.recordings import poisson
from benchmarks.timing import header, in_new_process, in_turns, once, row, show, timed

SIZES = {"small": 0.03, "usual": 1, "ten times": 10}
NUMPY_SECONDS = 3  # the reference back end is left out where it would take longer


def counts(steps, neurons, hz):
    return (
        np.random.default_rng(0).poisson(hz / 1000, (max(10, round(steps)), neurons)).astype(float)
    )


def scan(function, arrays=1):
    return lambda k, hz: partial(function, *[counts(3100 * k, 171, hz)] * arrays, progress=False)


def pairs(function):
    def make(k, hz):
        pre, post = counts(430, round(613 * k), hz), counts(430, 389, hz)
        return partial(function, pre, post, progress=False)

    return make


def recording(rule, **how):
    def make(k, hz):
        # A silent recording keeps its length, and has a spike in each unit's minute.
        return partial(
            kn.plasticity, poisson(83, 170 * k, hz or 1 / 60), rule, progress=False, **how
        )

    return make


def table(k, hz):
    return (
        counts(730 * k, 47, 20 * hz)
        + np.eye(47)[0] * np.arange(max(10, round(730 * k)))[:, None] % 2
    )


def estimator(kind, **how):
    def make(k, hz):
        x, steps = table(k, hz), round(9000 * k)
        return lambda backend: kind(**how, n_steps=steps, backend=backend, progress=False).fit(x)

    return make


def network(work):
    def make(k, hz):
        task = kn.tasks.ra25()[np.arange(max(1, round(110 * k))) % 25]
        task = kn.Patterns(task.inputs["Input"] * bool(hz), task.targets["Output"] * bool(hz))
        return lambda backend: work(kn.Network.ra25(backend=backend), task)

    return make


def rate_network(k, hz):
    x = np.minimum(table(k, hz), 1)
    return lambda backend: kn.RateNetwork((47, 29, 5), backend=backend).train(
        x, x[:, :5], 2, progress=False
    )


# Each takes a factor on the size and a rate, and gives a function of the back end.
CASES = {
    "fast_slow": scan(kn.fast_slow),
    "cascade": scan(kn.cascade),
    "casyn": scan(kn.casyn),
    "calcium": scan(kn.calcium, 2),
    "synapse": scan(kn.synapse, 2),
    "temporal_derivative": lambda k, hz: partial(
        kn.temporal_derivative, np.full(round(2300 * k), hz), hz
    ),
    "spike_trains": lambda k, hz: partial(
        kn.spike_trains, np.full(171, hz), round(3100 * k), progress=False
    ),
    "credit": pairs(kn.credit),
    "binned_credit": pairs(kn.binned_credit),
    "weight_change": pairs(kn.weight_change),
    "stdp": pairs(kn.stdp),
    "rate_sweep": lambda k, hz: partial(
        kn.rate_sweep, [0, hz + 1, 3 * hz + 2], round(1700 * k), progress=False
    ),
    "plasticity": recording("kinase"),
    "plasticity, BCM": recording("bcm"),
    "plasticity, 50 surrogates": recording("kinase", surrogates=50, jitter_ms=400),
    "Network.train": network(lambda net, task: net.train(task, 1, progress=False)),
    "Network.predict": network(lambda net, task: net.predict(task, progress=False)),
    "Sanger": estimator(kn.rules.Sanger, n_components=7),
    "SOM": estimator(kn.rules.SOM, shape=(9, 13)),
    "RateNetwork.train": rate_network,
}


def side_by_side(calls):
    """Often enough for ``auto`` to have started whatever it is going to."""
    slowest = max(once(call)[0] for call in calls.values())
    repeats = 21 if slowest < 0.05 else 1 if slowest > 2 else 5
    return dict(zip(calls, in_turns(list(calls.values()), repeats), strict=True))


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def functions():
    names = kn.backends.available()
    header("Function", "Size", "auto", *names, "auto / best", "Silent", "Peak memory", "Cold")
    for label, make in CASES.items():
        on_numpy, last = 0, 1
        for size, k in SIZES.items():
            busy = make(k, 17)
            calls = {name: partial(busy, backend=name) for name in (*names[1:], "auto")}
            times = side_by_side(calls | {"silent": partial(make(k, 0), backend="auto")})
            if on_numpy * k / last < NUMPY_SECONDS:
                times |= side_by_side({"numpy": partial(busy, backend="numpy")})
            on_numpy, last = times.get("numpy", np.inf), k
            auto, silent = times.pop("auto"), times.pop("silent")
            setup = f"from benchmarks.wide import CASES; call = CASES[{label!r}]({k}, 17)"
            cold = show(in_new_process("call(backend='auto')", setup=setup)[0]) if k == 1 else ""
            each = (show(times[name]) if name in times else "" for name in names)
            memory = f"{peak_megabytes(partial(busy, backend='auto')):.1f} MB"
            row(
                label,
                size,
                show(auto),
                *each,
                f"{auto / min(times.values()):.1f}",
                show(silent),
                memory,
                cold,
            )


def floors():
    """What this machine's arithmetic and memory allow, measured with BLAS and with a fill."""
    square, block = np.ones((1500, 1500)), np.empty(2**24)
    per_operation = timed(partial(np.matmul, square, square)) / 1500**3  # a multiply-add, float64
    per_byte = timed(lambda: np.empty_like(block).fill(1)) / block.nbytes  # of new memory
    x, spikes, hour = counts(31_000, 171, 17), counts(200, 1000, 10), poisson(500, 600)
    population = kn.Population([kn.Network.ra25(seed) for seed in range(16)])
    work = {
        "cascade: writing four traces": (partial(kn.cascade, x), 4 * x.nbytes * per_byte),
        "credit: writing two matrices": (partial(kn.credit, spikes, spikes), 16e6 * per_byte),
        "plasticity: 24 operations a receiver and ms, and one a spike and receiver": (
            partial(kn.plasticity, hour),
            (24 * 600_000 + hour.n_spikes) * 500 * per_operation,
        ),
        "ra25: 400 float32 operations a neuron and ms": (
            partial(population.train, kn.tasks.ra25(), 2),
            16 * 50 * 200 * 250 * 400 * per_operation / 2,
        ),
    }
    header("Kernel, and what sets its floor", "Time", "Floor", "Ratio")
    for label, (call, floor) in work.items():
        spent = timed(partial(call, progress=False))
        row(label, show(spent), show(floor), f"{spent / floor:.1f}")


def main():
    functions()
    print()
    floors()
