import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kinase_nb as kn
from kinase_nb.equations.threefry import threefry, uniform
from kinase_nb.experiments import sweep
from tests import reference

HAND, STEPS, FITTED = "Axon's hand-chosen weights", "those after gradient steps", "least squares"

# r² for CaP, CaD and CaP − CaD at 25 ms and at 10 ms, from a sequential run of Axon's protocol.
PUBLISHED = {
    ("regular", 100, 10): {
        HAND: [(0.9907, 0.9961, 0.978), (0.9889, 0.9979, 0.966)],
        STEPS: [(0.9914, 0.9962, 0.983), (0.9906, 0.9979, 0.970)],
        FITTED: [(0.9994, 0.9996, 0.9975), (0.9997, 0.9998, 0.9988)],
    },
    ("regular", 120, 100): {
        HAND: [(0.9915, 0.9966, 0.977), (0.9900, 0.9982, 0.969)],
        FITTED: [(0.9996, 0.9997, 0.9981), (0.9998, 0.9999, 0.9990)],
    },
    ("poisson", 100, 10): {
        HAND: [(0.980, 0.976, 0.961), (0.975, 0.988, 0.916)],
        FITTED: [(0.9986, 0.9983, 0.9946), (0.9998, 0.9992, 0.9971)],
    },
}


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize(("generator", "top", "trials"), PUBLISHED)
def test_ka13_the_regression_table(generator, top, trials, seed):
    table = kn.experiments.regression_table(
        range(10, top + 1, 10), trials, generator=generator, seed=seed
    )
    for kind, rows in PUBLISHED[generator, top, trials].items():
        for bin_ms, wanted in zip((25, 10), rows, strict=True):
            got = np.array(list(table.r2[bin_ms, kind].values()))
            # Half of the last digit given, and 3 % of the variance left, for the other spikes.
            digit = [1e-3 if round(x, 3) == x else 1e-4 for x in wanted]
            allowed = np.array(digit) / 2 + 0.03 * (1 - np.array(wanted))
            assert np.all(np.abs(got - wanted) <= allowed), (kind, bin_ms, got)


def test_ka13_the_pages_figures(backend):
    result = kn.rate_sweep(
        range(10, 101, 10), trials=10, bin_ms=25, backend=backend, progress=False
    )
    r2 = result.score(result.descend(kn.axon_bin_weights(25)))
    assert result.trials == 100_000
    assert_allclose([r2["cap"], r2["cad"]], [0.991438, 0.996128], atol=2e-4)  # as Axon prints them
    assert_allclose([result.variance["cap"], result.variance["cad"]], [0.544, 0.672], atol=0.002)
    assert_allclose(
        result.weights["cap"], [0.04, 0.09, 0.19, 0.33, 0.59, 1.21, 2.15, 3.39], atol=0.02
    )
    assert_allclose(
        result.weights["cad"], [0.34, 0.37, 0.59, 0.93, 1.29, 1.75, 1.86, 0.87], atol=0.02
    )


@pytest.mark.parametrize("enough_lanes", [1, 20, 4096], ids=["whole", "uneven runs", "runs of one"])
def test_runs_side_by_side_equal_one_long_chain(backend, enough_lanes, monkeypatch):
    monkeypatch.setattr(sweep, "_ENOUGH_LANES", enough_lanes)
    levels, trials, seed = [30, 110], 7, 5
    got = kn.rate_sweep(
        levels, trials, 50, seed, generator="poisson", dtype="float64", backend=backend
    )

    # The chain begins with its own last three trials, as the first run does.
    combinations = np.repeat(list(itertools.product(levels, repeat=4)), trials, axis=0)
    order = np.arange(-3, len(combinations))
    rates = np.repeat(combinations[order].reshape(-1, 2, 2), [150, 50], axis=2)
    counters = order.astype(np.uint32)[:, None], np.arange(200, dtype=np.uint32)
    draws = uniform(np.stack(threefry(*np.uint32([[seed], [0]]), *counters), axis=1))
    spikes = (draws < rates / 1000).transpose(0, 2, 1).reshape(-1, 2)
    casyn = reference.leaky(8 * spikes, 30)
    _, cap, cad = (x[799::200] for x in reference.cascade(8 * casyn.prod(axis=1), (5, 40, 40)))
    bins = casyn[600:].reshape(-1, 4, 50, 2).mean(axis=2).prod(axis=2)
    rows = np.column_stack([bins, cap, cad, np.ones(len(cap))])
    assert got.trials == 112
    assert_allclose(got.gram, rows.T @ rows, rtol=1e-6)
    weights = np.linalg.lstsq(bins, np.column_stack([cap, cad]))[0].T
    assert_allclose([got.weights["cap"], got.weights["cad"]], weights, atol=1e-4)
    left = cap - cad - bins @ (weights[0] - weights[1])
    assert got.r2["delta"] == pytest.approx(1 - left.var() / (cap - cad).var(), abs=1e-5)


@pytest.mark.parametrize("generator", ["regular", "poisson"])
def test_the_result_does_not_depend_on_back_end_or_pieces(backend, generator, monkeypatch):
    wanted = kn.rate_sweep([0, 20, 90], 2, generator=generator, backend="numpy")
    monkeypatch.setattr(kn.backends.load(backend), "piece_bytes", 100_000)
    got = kn.rate_sweep([0, 20, 90], 2, generator=generator, backend=backend)
    assert_allclose(got.sample, wanted.sample, rtol=1e-4, atol=1e-9)
    assert_allclose(got.gram, wanted.gram, rtol=1e-5)


def test_a_sweep_with_no_spikes_has_no_r2():
    assert math.isnan(kn.rate_sweep([0.01], 30).r2["cap"])
