"""Δw of recordings, against stepping every synapse; and the test of chance."""

import json
import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import kinase_nb as kn

RULES = ("kinase", "stdp", "hebb", "bcm")
BRIEF = {  # a horizon of 200 ms, so that short tests have many pieces and silences
    "kinase": kn.RuleParams(
        kn.CalciumParams(vgcc_tau=3), kn.CascadeParams(1, 3, 4), kn.CreditParams(2, 4, 3, 4, 5, 2)
    ),
    "stdp": kn.STDPParams(0.3, 0.2, 4, 2),
    "hebb": kn.HebbParams(4),
    "bcm": kn.HebbParams(4),
}


def stepped(counts, moments):
    """The kinase rule at its defaults, written out with no help from the package."""
    casyn, vgcc, cam, cap, cad = np.zeros((5, counts.shape[1]))
    sm, sp, sd, total = np.zeros((4, counts.shape[1], counts.shape[1]))
    for t, spikes in enumerate(counts):
        casyn += (8 * spikes - casyn) / 30
        vgcc += 35 * spikes - vgcc / 10
        cam += (vgcc / 80 - cam) / 2
        cap += (cam - cap) / 40
        cad += (cap - cad) / 40
        sm += (8 * np.outer(casyn, casyn) - sm) / 5
        sp += (sm - sp) / 40
        sd += (sp - sd) / 40
        total += list(moments).count(t + 1) * (cap - cad) * sd
    return total


def dense(counts, rule, params, moments):
    """From the functions that hold whole traces."""
    if rule == "stdp":
        return kn.stdp(counts, counts, params)
    counts = np.vstack([counts, np.zeros((300, counts.shape[1]))])
    if rule == "kinase":
        pre = np.repeat(counts[:, :, None], counts.shape[1], axis=2)
        return kn.synapse(pre, pre.swapaxes(1, 2), params=params).dw[moments - 1].sum(axis=0)
    y = kn.casyn(counts, kn.CreditParams(spike_gain=1000, casyn_tau=params.rate_tau))
    theta = (y * y).sum(axis=0) / np.maximum(y.sum(axis=0), 1e-300)
    return y.T @ (y if rule == "hebb" else y * (y - theta)) / 1000


def close(actual, wanted, share=1e-11):
    assert_allclose(actual, wanted, rtol=0, atol=share * np.abs(np.asarray(wanted)).max() + 1e-18)


def poisson(units, seconds, hz, seed):
    rng = np.random.default_rng(seed)
    n = rng.poisson(units * seconds * hz)
    return kn.Spikes(rng.random(n) * seconds * 1000, rng.integers(0, units, n), seconds * 1000)


@pytest.mark.parametrize(("dtype", "share"), [(None, 1e-12), ("float32", 1e-4)])
def test_the_default_is_the_sum_over_whole_windows(backend, dtype, share):
    counts = np.random.default_rng(0).poisson(0.05, (1390, 37))  # a tile and a bit
    assert counts.max() > 1
    result = kn.plasticity(kn.Spikes.from_counts(counts), backend=backend, dtype=dtype)
    close(result.dw, stepped(counts, range(200, 1201, 200)), share)
    assert (result.dw.index.name, result.dw.columns.name) == ("sender", "receiver")


def test_one_window_is_weight_change():
    counts = kn.spike_trains([20, 40, 80], 200)
    close(kn.plasticity(kn.Spikes.from_counts(counts)).dw, kn.weight_change(counts, counts).dw)


@pytest.mark.parametrize("rule", RULES)
def test_pieces_and_silences_change_nothing(backend, rule):
    counts = np.random.default_rng(1).poisson(0.03, (14_100, 3))
    counts[1500:4990] = counts[5003:8000] = 0
    moments = np.r_[7:14_000:97, 1000, 1000, 1001, 5000, 14_105]
    wanted, spikes = dense(counts, rule, BRIEF[rule], moments), kn.Spikes.from_counts(counts)
    with mock.patch.object(kn.backends.load(backend), "stream_bytes", 1000):
        result = kn.plasticity(spikes, rule, BRIEF[rule], moments_ms=moments, backend=backend)
    close(result.dw, wanted)
    for pair in ((0, 2), (2, 0), (1, 1)):
        assert result.course(*pair)["dw"].iloc[-1] == pytest.approx(wanted[pair], rel=1e-8)


@given(
    st.lists(st.tuples(st.integers(0, 2), st.floats(0, 2500)), min_size=1, max_size=30),
    st.lists(st.floats(1, 2600), min_size=1, max_size=6),
    st.sampled_from(RULES),
    st.sampled_from([-3000, 0, 86_400_000]),
)
def test_any_spikes_and_moments_at_any_distance_from_zero(events, moments, rule, shift):
    units, times = np.array(events).T
    counts, moments = kn.Spikes(times, units).counts(0, 2600), np.floor(moments).astype(int)
    spikes = kn.Spikes(np.floor(times) + 0.9 + shift, units)
    result = kn.plasticity(
        spikes, rule, BRIEF[rule], moments_ms=moments + 0.5 + shift, backend="numba"
    )
    wanted = dense(counts, rule, BRIEF[rule], moments)
    close(result.dw, wanted)
    last = result.course(spikes.units[0], spikes.units[-1])["dw"].iloc[-1]
    assert last == pytest.approx(wanted[0, -1], abs=1e-9 * np.abs(wanted).max() + 1e-18)


def test_the_course_is_the_synapse_at_each_moment():
    counts = kn.spike_trains([30, 50], 1000, seed=4)
    course = kn.plasticity(kn.Spikes.from_counts(counts, ["a", "b"])).course("a", "b")
    synapse = kn.synapse(counts[:, 0], counts[:, 1])
    assert course["time_ms"].tolist() == [200, 400, 600, 800, 1000]
    close(course["error"], synapse.delta[199::200])
    close(course["credit"], synapse.syn[199::200])


def test_some_senders_and_receivers_are_a_part_of_all():
    spikes = poisson(40, 4, 20, 0)
    whole = kn.plasticity(spikes, surrogates=19)
    some = kn.plasticity(spikes, surrogates=19, senders=[30, 2], receivers=[39, 2, 5])
    close(some.dw, whole.dw.loc[[30, 2], [39, 2, 5]])
    close(some.chance, whole.chance.loc[[30, 2], [39, 2, 5]])
    assert np.isnan(some.p.loc[2, 2])


def test_silent_units_and_recordings_give_zeros():
    spikes = kn.read_spikes({"a": [], "b": []}, "ms", duration_ms=5000)
    for rule in RULES:
        result = kn.plasticity(spikes, rule, surrogates=19)
        assert not result.dw.any(axis=None)
        assert result.significant().empty
        assert not result.course("a", "b")["dw"].any()


def test_working_memory_does_not_grow_with_the_duration():
    def peak(seconds):
        spikes = poisson(50, seconds, 100, 0)
        tracemalloc.start()
        kn.plasticity(spikes, backend="numba", progress=False)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    peak(1)
    assert peak(1200)[0] < 1.1 * peak(300)[0]


def test_surrogates_are_the_same_on_every_back_end_and_in_any_pieces(backend):
    spikes, how = poisson(3, 9, 15, 2), {"params": BRIEF["kinase"], "surrogates": 19}
    wanted = kn.plasticity(spikes, **how, backend="numba")
    with mock.patch.object(kn.backends.load(backend), "stream_bytes", 1000):
        close(kn.plasticity(spikes, **how, backend=backend).chance, wanted.chance)
    assert not np.allclose(kn.plasticity(spikes, **how, seed=1).chance, wanted.chance)


def independent(kind, seed):
    rng, steps = np.random.default_rng(seed), np.arange(30_000)[:, None]
    rate = {
        "poisson": np.geomspace(1, 40, 8) + 0 * steps,
        "bursts": np.full((30_000, 8), 3.0),
        "locked to trials": np.where(steps % 200 > 150, 40, 5) * np.ones(8),
        "shared drift": (15 + 10 * np.sin(steps / 4000)) * np.ones(8),
    }[kind]
    counts = rng.poisson(rate / 1000)
    if kind == "bursts":
        counts = sum(np.roll(counts, lag, axis=0) for lag in (0, 4, 9, 15))
    return kn.Spikes.from_counts(counts)


@pytest.mark.parametrize(
    ("kind", "rule", "jitter_ms"),
    [
        ("poisson", "kinase", 1000),
        ("poisson", "stdp", 50),
        ("bursts", "kinase", 1000),
        ("locked to trials", "kinase", 1000),
        ("shared drift", "kinase", 1000),
    ],
)
def test_one_independent_recording_in_twenty_shows_any_pair(kind, rule, jitter_ms):
    how = {"surrogates": 39, "jitter_ms": jitter_ms, "backend": "numba"}
    least = np.array(
        [
            kn.plasticity(independent(kind, n), rule, **how, seed=n).p.min(axis=None)
            for n in range(120)
        ]
    )
    # Each bound is passed by chance less than once in 300 times.
    assert (least <= 0.05 + 1e-9).sum() <= 13
    assert 42 <= (least <= 0.5 + 1e-9).sum() <= 77


def test_planted_pairs_are_found_and_not_those_that_share_only_a_receiver():
    result = kn.plasticity(kn.experiments.example_spikes(), surrogates=100)
    pairs = result.significant()[["sender", "receiver"]].to_numpy().tolist()
    assert sorted(pairs[:2]) == [["cue A", "rise"], ["cue B", "fall"]]
    assert result.dw.loc["noise 1", "rise"] > 2
    assert not [pair for pair in pairs if "noise" in str(pair)]
    why = result.explain("lead", "echo")
    assert why.lag_ms[why.lagged_hz.argmax()] == 5


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"rule": "oja"}, "rule must be one of 'kinase'"),
        ({"rule": "stdp", "params": kn.RuleParams()}, "params for 'stdp' must be a kn.STDPParams"),
        ({"window_ms": 5000}, "less than one window"),
        ({"moments_ms": []}, "list of times"),
        ({"moments_ms": [1, np.nan]}, r"moments_ms\[1\] must be a number"),
        ({"surrogates": 5}, "at least 19"),
        ({"surrogates": 20, "jitter_ms": 2000}, "too short for jitter_ms=2000"),
        ({"senders": ["x"]}, "senders names 'x', but the units are 0, 1"),
        ({"params": kn.RuleParams.page(1e6)}, "longest time constant must be at most"),
    ],
)
def test_bad_arguments_are_named(how, message):
    with pytest.raises((ValueError, TypeError), match=message):
        kn.plasticity(poisson(2, 3, 20, 0), **how)


def test_a_result_too_large_is_refused_at_once():
    with pytest.raises(MemoryError, match="1,000,000 × 1,000,000 pairs"):
        kn.plasticity(kn.Spikes(np.arange(10**6), np.arange(10**6)))


NAMES = ['=HYPERLINK("x")', "-2+3", "@a", "<b>é</b>", "a,b#c", "plain"]


def test_exports_hold_the_numbers_the_settings_and_harmless_names(tmp_path):
    spikes = kn.Spikes.from_counts(kn.spike_trains([30] * 6, 4000), NAMES)
    spikes.source = "a,=1\n=2.csv"
    result = kn.plasticity(spikes, params=kn.RuleParams.page(33), surrogates=19, seed=7)
    result.to_csv(tmp_path / "r.csv")
    table = pd.read_csv(tmp_path / "r.csv", comment="#")
    assert table["receiver"][:6].tolist() == [f"'{x}" for x in NAMES[:3]] + NAMES[3:]
    close(table["dw"], result.dw.to_numpy().ravel())
    lines = (tmp_path / "r.csv").read_text("utf-8-sig").splitlines()
    wanted = f'# kinase_nb,"{kn.__version__}"', "# seed,7", "# params.cascade.cap_tau,33"
    assert {*wanted, '# source,"a,=1 =2.csv"'} <= set(lines)

    kn.export(result, tmp_path / "r.npz")
    with np.load(tmp_path / "r.npz") as saved:
        assert saved["senders"].tolist() == NAMES
        assert np.array_equal(saved["p"], result.p, equal_nan=True)
        assert json.loads(str(saved["settings"])) == result.settings
    kn.export(result.course("@a", "plain"), tmp_path / "c.csv")
    assert '# sender,"\'@a"' in (tmp_path / "c.csv").read_text("utf-8")
    assert "<b>" not in result._repr_html_() + spikes._repr_html_()


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (tmp_path / "r.csv").write_text("old")
    with pytest.raises(TypeError, match="can be exported"):
        kn.export([1], tmp_path / "r.csv")
    assert [x.read_text() for x in tmp_path.iterdir()] == ["old"]
