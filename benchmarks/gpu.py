"""All the GPU checks and timings, in under ten minutes and with no UI package.

python -m benchmarks.gpu            # or name another back end, to try the command without a card
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

import kinase_nb as kn
from benchmarks import sweep
from benchmarks.recordings import poisson
from benchmarks.timing import header, once, row, show
from kinase_nb import doctor

TESTS = "gpu", "models", "spikes", "sweep", "errors", "network_axon", "rules", "plasticity"
LIMIT_SECONDS = 590


def _networks(backend, small):
    count, task = 2 if small else 1000, kn.tasks.ra25()
    population = kn.Population([kn.Network.ra25(n) for n in range(count)], backend=backend)
    return partial(population.train, task, 1 if small else 40, progress=False)


def _lines(backend, small):
    rule = kn.rules.CPCA(20, winners=2, learning_rate=0.1, init=(0.25, 0.75), n_steps=1350)
    x, seeds = kn.tasks.lines().inputs["Input"].reshape(-1, 25), range(4 if small else 4096)
    return partial(kn.rules.fit_many, rule.set_params(backend=backend), x, seeds=seeds)


def _hour(backend, small):
    spikes = poisson(500, 4 if small else 3600)
    return partial(kn.plasticity, spikes, surrogates=100, backend=backend, progress=False)


def _credit(backend, small):
    spikes = np.random.default_rng(0).poisson(0.01, (200, 100 if small else 5000))
    return partial(kn.credit, spikes, spikes, backend=backend, dtype="float32")


def _rate_sweep(backend, _):
    return partial(kn.rate_sweep, backend=backend, progress=False)


WORK = {
    "The rate sweep": (_rate_sweep, "25 ms"),
    "Credit, 5,000 × 5,000": (_credit, ""),
    "4,096 seeds of the lines task": (_lines, "30x the CPU"),
    "1,000 ra25 networks, 1,000 trials": (_networks, "10 s"),
    "An hour of 500 units, 100 surrogates": (_hour, "30 s"),
}


def timings(backend):
    header("Work", backend, "numba", "Target on an H100")
    for label, (make, target) in WORK.items():
        cells = {}
        for name in dict.fromkeys((backend, "numba")):
            make(name, True)()  # compiles
            slow_on_a_cpu = name == "numba" and make in (_networks, _hour)
            cells[name] = "" if slow_on_a_cpu else show(once(make(name, False))[0])
        row(label, cells[backend], cells["numba"], target)
    print()
    header("The rate sweep (target on an H100: 20x)", "Ours", "Plain array code", "Ratio")
    sweep.compare(backend, "regular")


def main(backend="cupy", part=None):
    print(kn.backends.load(backend).describe(), flush=True)
    if part:
        return doctor.report() if part == "doctor" else timings(backend)
    # Each part is a process, so that a kernel that hangs or crashes costs only its own time.
    itself = ["benchmarks.gpu", backend]
    tests = ["pytest", "-q", "-o", "addopts=", "-k", f"{backend} or test_gpu"]
    parts = {
        "doctor": ([*itself, "doctor"], 180),
        "timings": ([*itself, "timings"], 200),
        "tests": ([*tests, *(f"tests/test_{name}.py" for name in TESTS)], LIMIT_SECONDS),
    }
    end, outcomes = time.monotonic() + LIMIT_SECONDS, {}
    for name, (command, seconds) in parts.items():
        limit = min(seconds, end - time.monotonic())
        try:
            done = subprocess.run(
                [sys.executable, "-m", *command], cwd=Path(__file__).parents[1], timeout=limit
            )
            outcomes[name] = "failed" if done.returncode else "ok"
        except subprocess.TimeoutExpired:
            outcomes[name] = f"stopped after {limit:.0f} s"
    print("; ".join(f"{name}: {outcome}" for name, outcome in outcomes.items()))
    return int(set(outcomes.values()) != {"ok"})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
