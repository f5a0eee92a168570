"""Every public function at three sizes: on each back end, busy and silent, cold and warm."""

import os
import tracemalloc
from functools import partial

import numpy as np

import kinase_nb as kn
from benchmarks.cases import CASES, counts
from benchmarks.recordings import poisson
from benchmarks.timing import at_rest, header, in_new_process, in_turns, once, row, show, timed

SIZES = {"small": 0.03, "usual": 1, "ten times": 10}
NUMPY_SECONDS = 3  # the reference back end is left out where it would take longer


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


def beside_peer(work, times):
    if work.same:
        np.testing.assert_allclose(work.same(work.ours()), work.peer(), 1e-7, 1e-10)
    seconds = times.pop("peer", work.peer)
    return f"{show(seconds)}, {seconds / times['auto']:.1f}x" if seconds else ""


def measure(label, make):
    names, on_numpy, last = kn.backends.available(), 0, 1
    for size, k in SIZES.items():
        work, quiet = make(k, 17), make(k, 0)
        how = {"backend": "auto"} if work.backends else {}
        calls = {name: partial(work.ours, backend=name) for name in names[1:] if work.backends}
        calls |= {"auto": partial(work.ours, **how), "silent": partial(quiet.ours, **how)}
        times = side_by_side(calls)
        # Apart from the others, whose threads a BLAS that has just run would get in the way of.
        if callable(work.peer):
            times |= side_by_side({"peer": work.peer})
        if work.backends and on_numpy * k / last < NUMPY_SECONDS:
            times |= side_by_side({"numpy": partial(work.ours, backend="numpy")})
        on_numpy, last = times.get("numpy", np.inf), k
        peer, auto, silent = beside_peer(work, times), times.pop("auto"), times.pop("silent")
        setup = f"from benchmarks.cases import CASES; work = CASES[{label!r}]({k}, 17)"
        cold = show(in_new_process(f"work.ours(**{how})", setup=setup)[0]) if k == 1 else ""
        row(
            *([label, work.peer_name * bool(peer)] if size == "small" else ["", ""]),
            size,
            show(auto),
            peer,
            *(show(times[name]) if name in times else "" for name in names),
            f"{auto / min(times.values()):.1f}" if times else "",
            show(silent),
            f"{peak_megabytes(calls['auto']):.1f} MB",
            cold,
        )


def functions():
    """``KINASE_NB_CASES`` can name a few of them, separated by semicolons."""
    backends = kn.backends.available()
    middle = "auto", "Peer, ratio", *backends, "auto / best"
    header("Function", "Peer", "Size", *middle, "Silent", "Peak memory", "Cold")
    for label in filter(None, os.environ.get("KINASE_NB_CASES", ";".join(CASES)).split(";")):
        measure(label, CASES[label])


def floors():
    """What this machine's arithmetic and memory allow, measured with BLAS and with a fill."""
    square, block = np.ones((1500, 1500)), np.empty(2**24)
    per_operation = timed(partial(np.matmul, square, square)) / 1500**3  # a multiply-add, float64
    per_byte = timed(lambda: np.empty_like(block).fill(1)) / block.nbytes  # of new memory
    two_matrices = timed(lambda: np.empty(2_000_000).fill(1), 21)  # small enough to be reused
    x, spikes, hour = counts(31_000, 171, 17), counts(200, 1000, 10), poisson(500, 600)
    population = kn.Population([kn.Network.ra25(seed) for seed in range(16)])
    work = {
        "cascade: writing four traces": (partial(kn.cascade, x), 4 * x.nbytes * per_byte),
        "credit: writing two matrices": (partial(kn.credit, spikes, spikes), two_matrices),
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
        spent = at_rest(partial(call, progress=False), 5)
        row(label, show(spent), show(floor), f"{spent / floor:.1f}")


def main():
    functions()
    print()
    floors()
