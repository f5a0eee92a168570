"""The filters beside SciPy's, on the shapes that are hardest for vectors and threads."""

from functools import partial

import numpy as np

import kinase_nb as kn
from benchmarks import peers
from benchmarks.timing import header, in_turns, row, show

# Ours, the peer, the arguments for an input, and the part of our result that the peer gives.
FILTERS = {
    "cascade": (kn.cascade, peers.cascade, lambda x: [x], lambda y: y.delta),
    "fast_slow": (kn.fast_slow, peers.fast_slow, lambda x: [x], lambda y: y.dwt),
    "casyn": (kn.casyn, peers.casyn, lambda x: [x], np.asarray),
    "calcium": (kn.calcium, peers.calcium, lambda x: [x, x, -50 - x], lambda y: y.total),
    "synapse": (kn.synapse, peers.synapse, lambda x: [x, x], lambda y: y.dw),
}


def main():
    rng = np.random.default_rng(0)
    inputs = {"200": rng.poisson(0.02, 200), "2,000,000": rng.poisson(0.02, 2_000_000)}
    # The traces decay through the denormal numbers.
    inputs["50,000 × 130, silent after 100 ms"] = np.pad(np.ones((100, 130)), ((0, 49_900), (0, 0)))
    header("Time (ratio to SciPy)", *inputs)
    for name, (ours, peer, arguments, part) in FILTERS.items():
        cells = []
        for x in inputs.values():
            given = arguments(x.astype(float))
            np.testing.assert_allclose(part(ours(*given, backend="numba")), peer(*given), 0, 1e-10)
            mine, theirs = in_turns([partial(ours, *given), partial(peer, *given)], 7)
            cells.append(f"{show(mine)} ({theirs / mine:.1f}x)")
        row(name, *cells)
