"""CuPy arrays in and out. test_backends.py also runs these on a mock GPU."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kinase_nb as kn
from kinase_nb import doctor
from tests import nets

pytestmark = pytest.mark.skipif(
    "cupy" not in kn.backends.available(), reason="needs CuPy and a GPU"
)

CALLS = {
    "cascade": lambda x, **how: kn.cascade(x[:, ::2], start="adapted", **how),
    "fast_slow": lambda x, **how: kn.fast_slow(x, **how),
    "temporal_derivative": lambda x, **how: kn.temporal_derivative(
        x[5], 80, minus_ms=9, plus_ms=9, **how
    ),
    "calcium": lambda x, **how: kn.calcium(x, **how),
    "calcium, one neuron": lambda x, **how: kn.calcium(x[:, 0], x[:, 1], -50 - x[:, 2], **how),
    "casyn": lambda x, **how: kn.casyn(x, **how),
    "credit": lambda x, **how: kn.credit(x[:, :3], x, **how),
    "credit, mixed": lambda x, **how: kn.credit(np.ones(40), x, **how),
    "binned_credit": lambda x, **how: kn.binned_credit(x, np.ones(40), **how),
    "synapse": lambda x, **how: kn.synapse(x, x, 0.1, **how),
    "synapse, mixed": lambda x, **how: kn.synapse(np.ones((40, 67)), np.ones((40, 67)), x, **how),
    "weight_change": lambda x, **how: kn.weight_change(x, x[:, :5], x[:, 0], **how),
    "stdp": lambda x, **how: kn.stdp(x[:, :3], x, **how),
    "spike_trains": lambda x, **how: kn.spike_trains(300 * x, **how),
}


def arrays(result):
    return list(vars(result).values()) if dataclasses.is_dataclass(result) else [result]


@pytest.fixture
def cupy():
    import cupy

    return cupy


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    ("on_gpu", "name"), [(True, "auto"), (True, "numpy"), (True, "numba"), (False, "cupy")]
)
def test_results_come_back_where_the_input_was(cupy, call, on_gpu, name):
    spikes = kn.spike_trains(np.full(67, 100), 40, backend="numpy")  # one block and a bit
    got = call(cupy.asarray(spikes) if on_gpu else spikes, backend=name)
    assert repr(got)
    for actual, wanted in zip(arrays(got), arrays(call(spikes, backend="numpy")), strict=True):
        assert isinstance(actual, cupy.ndarray if on_gpu else np.ndarray)
        assert_allclose(actual.get() if on_gpu else actual, wanted, rtol=1e-10, atol=1e-13)


def test_bad_values_on_the_gpu_are_named(cupy):
    with pytest.raises(ValueError, match=r"calcium\[1\] must be a number .* got nan"):
        kn.cascade(cupy.asarray([1, np.nan]))


def test_a_job_too_large_for_the_gpu_is_refused(cupy):
    with pytest.raises(MemoryError, match="GB is free"):
        kn.cascade(cupy.broadcast_to(cupy.zeros(()), (10**6, 10**6)))


@pytest.mark.parametrize(("members", "batch"), [(2, 1), (1, 2)], ids=["blocks", "whole grid"])
def test_networks_agree_with_the_cpu(members, batch):
    """With each spike ruled out or forced, rounding has nothing to magnify."""
    options = {"minus_ms": 20, "plus_ms": 10, "slow_every": 1, "ca_threshold": 0, "batch": batch}
    results = []
    for name in ("cupy", "numpy"):
        each = [nets.awkward(name, seed, **options) for seed in range(members)]
        population, task = kn.Population([net for net, _ in each], backend=name), each[0][1]
        for net in population:
            for layer in net.layers.values():
                net[f"{layer.name}.Threshold"] = np.where(np.arange(layer.size) % 7, 99, -200)
        population.step(task, trials=1, progress=False)
        results.append(nets.contents(population[-1]))
    assert results[1]["neurons.LrnUsed"].any()
    for name, values in results[1].items():
        assert_allclose(results[0][name], values, rtol=1e-3, atol=1e-4, err_msg=name)


def test_many_runs_agree_with_the_cpu():
    x = np.random.default_rng(0).random((9, 3))
    rule = kn.rules.Competitive(35, competition="soft", n_steps=5, record_every=2)
    ours, theirs = (
        kn.rules.fit_many(rule.set_params(backend=name), x, seeds=[1, 2], beta=[1, 5]).history
        for name in ("cupy", "numpy")
    )
    assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("rule", ["kinase", "stdp", "bcm"])
def test_recordings_agree_with_the_cpu(rule):
    brief = {
        "kinase": kn.RuleParams(
            kn.CalciumParams(vgcc_tau=2), kn.CascadeParams(2, 2, 3), kn.CreditParams(2, 2, 3, 2)
        ),
        "stdp": kn.STDPParams(tau_plus=3, tau_minus=2),
        "bcm": kn.HebbParams(3),
    }
    spikes = kn.Spikes.from_counts(kn.spike_trains([20] * 3, 4900))  # two parts of time
    ours, theirs = (
        kn.plasticity(spikes, rule, brief[rule], window_ms=50, backend=name).dw
        for name in ("cupy", "numpy")
    )
    assert_allclose(ours, theirs, rtol=1e-9)


def test_the_doctor_is_content(capsys):
    assert doctor.report() == 0, capsys.readouterr().out
    assert "cupy: CuPy" in capsys.readouterr().out
