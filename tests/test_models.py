"""The models against step-by-step references and Axon's recordings, on every back end."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from numpy.testing import assert_allclose, assert_array_equal

import kinase_nb as kn
from tests import reference

taus = st.floats(1, 200)
seeds = st.integers(0, 2**32)
sizes = st.sampled_from([1, 2, 4, 5, 31, 32, 33, 65])  # around a vector and a block of threads


@given(
    steps=st.integers(1, 40),
    rest=array_shapes(min_dims=0, max_side=6),
    three=st.tuples(taus, taus, taus),
    seed=seeds,
)
def test_cascade_matches_stepping(backend, steps, rest, three, seed):
    calcium = np.random.default_rng(seed).normal(size=(steps, *rest))
    got = kn.cascade(calcium, kn.CascadeParams(*three), backend=backend)
    cam, cap, cad = reference.cascade(calcium, three)
    for actual, wanted in ((got.cam, cam), (got.cap, cap), (got.cad, cad), (got.delta, cap - cad)):
        assert actual.shape == calcium.shape
        assert_allclose(actual, wanted, atol=1e-13)


@given(
    steps=st.integers(1, 60),
    n_pre=st.integers(1, 5),
    n_post=sizes,
    mean=st.sampled_from([0, 0.02, 2]),
    four=st.tuples(taus, taus, taus, taus),
    seed=seeds,
)
def test_credit_is_exact(backend, steps, n_pre, n_post, mean, four, seed):
    rng = np.random.default_rng(seed)
    pre, post = rng.poisson(mean, (steps, n_pre)), rng.poisson(0.3, (steps, n_post))
    got = kn.credit(pre, post, kn.CreditParams(*four, spike_gain=3, gain=5), backend=backend)
    cap, cad = reference.credit(pre, post, four[:3], four[3], spike_gain=3, gain=5)
    assert_allclose(got.cap, cap, rtol=1e-10, atol=1e-20)
    assert_allclose(got.cad, cad, rtol=1e-10, atol=1e-20)


@pytest.mark.parametrize("kind", [bool, np.uint8, np.int64, np.float32, np.float64])
def test_credit_defaults_are_axons_for_any_dtype(backend, kind):
    pre, post = np.random.default_rng(0).random((2, 200, 7)) < 0.05
    got = kn.credit(pre.astype(kind), post.astype(kind), backend=backend)
    assert got.cad.dtype == (np.float32 if kind is np.float32 else np.float64)
    assert_allclose([got.cap, got.cad], reference.credit(pre, post), rtol=1e-5)


def test_credit_of_a_long_recording_loses_nothing_that_still_counts(backend):
    pre, post = np.random.default_rng(1).random((2, 9000, 2)) < 0.05
    post[-1500:, 1] = 0  # all of this one's credit is old
    got = kn.credit(pre, post, backend=backend)
    assert_allclose([got.cap, got.cad], reference.credit(pre, post), rtol=1e-10)


def test_calcium_and_cascade_match_axon(backend):
    axon = np.load(Path(__file__).parent / "data" / "axon_neuron.npz")
    # Axon's channels see the voltage of the cycle before.
    voltage = np.concatenate([np.full((1, 5), -70.0), axon["VmDend"][:-1]])
    ca = kn.calcium(axon["Spike"], axon["GeRaw"], voltage, backend=backend)
    stages = kn.cascade(ca.total, backend=backend)
    assert axon["Spike"].sum() == 72
    assert_allclose(ca.nmda, axon["NmdaCa"], atol=5e-3)
    ours = {
        "LearnCa": ca.total,
        "LearnCaM": stages.cam,
        "LearnCaP": stages.cap,
        "LearnCaD": stages.cad,
        "CaDiff": stages.delta,
        "CaSyn": kn.casyn(axon["Spike"], backend=backend),
    }
    for name, values in ours.items():
        assert_allclose(values, axon[name], atol=1e-4, err_msg=name)


@pytest.mark.parametrize(("dtype", "rtol"), [("float64", 1e-13), ("float32", 1e-5)])
def test_nmda_calcium_at_every_voltage(backend, dtype, rtol):
    v = np.concatenate([np.linspace(-200, 100, 601), [-0.49, -1 / 0.0378, 0.49]]).astype(dtype)
    got = kn.calcium(np.zeros((1, len(v)), dtype), 1, v[None], backend=backend).nmda[0]
    v = v.astype(float)
    flux = [
        1 / (0.0756 * (1 + 0.0378 * x)) if abs(x) < 0.5 else x / np.expm1(0.0756 * x) for x in v
    ]
    wanted = 0.006 * np.maximum(-v, 0) / (1 + 1.4 / 3.57 * np.exp(-0.062 * v)) * flux
    assert_allclose(got, wanted, rtol=rtol)


def test_weight_change_of_all_pairs_equals_each_synapse(backend):
    pre, post = kn.spike_trains([30, 60, 0], 120), kn.spike_trains([50, 90], 120, seed=1)
    got = kn.weight_change(pre, post, ge_raw=0.1, backend=backend)
    paired = np.broadcast_arrays(pre[:, :, None], post[:, None, :])
    each = kn.synapse(*paired, ge_raw=0.1, backend=backend)
    assert got.dw.shape == (3, 2)
    assert got.dw[:2].all()
    assert_allclose(got.dw, each.dw[-1], rtol=1e-10)
    assert_allclose(got.dw, (each.cap - each.cad)[-1] * reference.credit(pre, post)[1], rtol=1e-10)


def test_an_adapted_start_is_a_long_lead_in(backend):
    rate = kn.phases([25, 50], [50, 25]) / 1000
    led_in = np.concatenate([np.repeat(rate[:1], 3000, axis=0), rate])
    adapted = kn.synapse(rate, rate, 2 * rate, start="adapted", backend=backend)
    assert_allclose(adapted.dw, kn.synapse(led_in, led_in, 2 * led_in).dw[3000:], atol=1e-13)


def test_bins_of_one_step_are_exact_and_wider_ones_close(backend):
    pre, post = (kn.spike_trains([40] * 6, 200, seed=seed) for seed in (0, 1))
    cap, cad = reference.credit(pre, post)
    fine = kn.binned_credit(pre, post, bin_ms=1, backend=backend)
    assert_allclose([fine.cap, fine.cad], [cap, cad], rtol=1e-10)
    assert (
        1e-4
        < np.abs(kn.binned_credit(pre, post, backend=backend).cad - cad).max() / cad.max()
        < 0.05
    )


def test_binned_credit_uses_the_weights_given(backend):
    spikes = kn.spike_trains([80, 40], 200)
    weights = {"cap": np.eye(8)[7], "cad": 2 * np.eye(8)[4]}
    got = kn.binned_credit(spikes, spikes, bin_ms=25, weights=weights, backend=backend)
    bins = reference.leaky(8 * spikes, 30).reshape(8, 25, 2).mean(axis=1)
    assert_allclose(
        [got.cap, got.cad], [np.outer(bins[7], bins[7]), 2 * np.outer(bins[4], bins[4])]
    )


def test_axon_bin_weights():
    weights = kn.axon_bin_weights()
    cap = [
        0,
        0.03467,
        0.09067,
        0.14667,
        0.20267,
        0.216,
        0.22933,
        0.24267,
        0.256,
        0.26933,
        0.28267,
        0.296,
        0.30933,
        0.32267,
        0.336,
        0.5408,
        0.7456,
        0.9504,
        1.1552,
        1.36,
    ]
    cad = [
        0,
        0,
        0.024,
        0.104,
        0.184,
        0.264,
        0.344,
        0.424,
        0.504,
        *[0.584] * 6,
        0.5664,
        0.5488,
        0.5312,
        0.5136,
        0.496,
    ]
    assert_allclose([weights["cap"], weights["cad"]], [cap, cad], atol=5e-6)


def test_pieces_carry_their_state(backend, monkeypatch):
    def everything():
        rates = kn.phases([20, 90, 5], [70, 10, 0], 30, 20)
        spikes = kn.spike_trains(rates, generator="regular", backend=backend)
        rule = kn.synapse(spikes, spikes[:, ::-1], 0.1, start="adapted", backend=backend)
        credit = kn.credit(spikes, spikes, backend=backend)
        return spikes, rule.dw, credit.cad, kn.fast_slow(rates, backend=backend).slow

    whole = everything()
    monkeypatch.setattr(kn.backends.load(backend), "piece_operations", 1)
    for actual, wanted in zip(everything(), whole, strict=True):
        assert_allclose(actual, wanted, rtol=1e-13)


@pytest.mark.parametrize(
    "change",
    [
        np.asfortranarray,
        lambda x: x.astype(">f8"),
        np.ndarray.tolist,
        lambda x: np.broadcast_to(x, x.shape),
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    ],
)
def test_any_layout_gives_the_same_and_is_left_alone(backend, change):
    spikes = np.random.default_rng(2).poisson(0.1, (30, 6)).astype(float)
    given = change(spikes.copy())
    assert_allclose(
        kn.cascade(given, backend=backend).cad, reference.cascade(spikes, (2, 40, 40))[2]
    )
    assert_allclose(
        kn.credit(given, given, backend=backend).cad, reference.credit(spikes, spikes)[1]
    )
    assert_array_equal(given, spikes)


def test_no_neurons_and_one_neuron(backend):
    none, one = np.zeros((20, 0)), np.ones(20)
    assert kn.cascade(none, backend=backend).delta.shape == (20, 0)
    assert kn.spike_trains([], 20, backend=backend).shape == (20, 0)
    assert kn.credit(one, none, backend=backend).cad.shape == (1, 0)
    assert kn.weight_change(none, one, backend=backend).dw.shape == (0, 1)
    assert kn.binned_credit(one, one, backend=backend).cad.shape == (1, 1)
