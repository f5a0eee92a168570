"""The two-million-trial sweep, beside the same experiment in plain array code."""

from functools import partial

import numpy as np

import kinase_nb as kn
from benchmarks.timing import header, in_new_process, once, row, show, timed
from kinase_nb.arrays import to_host
from kinase_nb.experiments.regression import fit

RATES = np.arange(10, 121, 10)


def plain_sweep(xp, generator, chunk, copies, trials=100, rates=RATES):
    """r² of CaP and CaD. In place, in float32, with a column for each combination of rates.

    ``copies`` shares a combination's trials among that many columns, to fill a GPU.
    """
    grid = np.stack(np.meshgrid(*[rates] * 4, indexing="ij")).reshape(2, 2, -1).repeat(copies, 2)
    limits = xp.asarray(grid / 1000 if generator == "poisson" else -1000 / grid, np.float32)
    rng, gram = xp.random.default_rng(0), xp.zeros((23, 23))
    for first in range(0, limits.shape[2], chunk):
        limit = limits[:, :, first : first + chunk]
        n = limit.shape[2]
        log_q, casyn = xp.zeros((2, 2, n), np.float32)
        cam, cap, cad = xp.zeros((3, n), np.float32)
        for _ in range(trials // copies):
            bins = xp.zeros((20, 2, n), np.float32)
            for t in range(200):
                draw, now = rng.random((2, n), np.float32), limit[:, int(t >= 150)]
                if generator == "poisson":
                    spike = draw < now
                else:
                    draw += np.float32(1e-10)
                    log_q += xp.log(draw, out=draw)
                    spike = log_q <= now
                    log_q *= ~spike
                casyn *= np.float32(29 / 30)
                casyn += spike * np.float32(8 / 30)
                bins[t // 10] += casyn
                cam += (8 * casyn[0] * casyn[1] - cam) * np.float32(1 / 5)
                cap += (cam - cap) * np.float32(1 / 40)
                cad += (cap - cad) * np.float32(1 / 40)
            rows = xp.vstack([bins[:, 0] * bins[:, 1] / 100, cap, cad, xp.ones(n)])
            gram += rows @ rows.T
    return fit(to_host(gram), None, 10, generator).r2


def compare(backend, generator):
    plain = partial(plain_sweep, kn.backends.load(backend).xp, generator)
    ours = partial(kn.rate_sweep, generator=generator, backend=backend, progress=False)
    layouts = [(2592, 1), (5184, 1), (10368, 1), (20736, 1)]
    if backend == "cupy":
        layouts = [(20736 * copies, copies) for copies in (10, 25, 50)]
    # Give the peer its best layout, judged by the time of one trial in each column.
    chunk, copies = min(layouts, key=lambda x: timed(partial(plain, *x, trials=x[1]), 3) / x[1])
    (peer, wanted), seconds = once(partial(plain, chunk, copies)), timed(ours)
    assert abs(ours().r2["cap"] - wanted["cap"]) < 1e-3, wanted
    row(f"{generator}, {backend}", show(seconds), show(peer), f"{peer / seconds:.1f}x")


def main():
    header("2,073,600 trials, fit included", "Ours", "Plain array code", "Ratio")
    for backend in kn.backends.available()[1:]:
        for generator in ("regular", "poisson"):
            compare(backend, generator)
    seconds, _ = once(lambda: kn.rate_sweep(backend="numpy", progress=False))
    row("regular, numpy (the reference)", show(seconds), "", "")

    print()
    header("Trials, in a new process", "Time, with import", "Peak memory")
    for trials in (1, 100, 3000):
        call = f"kn.rate_sweep(trials={trials}, backend='numba', progress=False)"
        seconds, peak = in_new_process(f"import kinase_nb as kn; {call}")
        row(f"{12**4 * trials:,}", show(seconds), f"{peak:.0f} MB")
