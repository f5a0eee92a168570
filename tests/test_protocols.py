"""Building protocols, and what the rules predict for them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kinase_nb as kn
from kinase_nb.protocols import learn, pairings, phase, predict, rest, spikes
from tests import shared


def by_rule(prediction, column="dw"):
    return {rule: x[column].to_numpy() for rule, x in prediction.table.groupby("rule")}


def test_pieces_join_and_repeat():
    one = spikes([0], [2]) + rest(7) + pairings(-5, 2, 100) + learn()
    protocol = 2 * one + one.repeat(2, every_ms=100)
    pre, post = protocol.draw()
    assert pre.tolist() == [start + t for start in (0, 26, 52, 152) for t in (0, 15, 25)]
    assert post[:3].tolist() == [2, 10, 20]
    assert protocol.moments_ms.tolist() == [26, 52, 78, 178]


@given(st.floats(0, 300), st.integers(1, 300), st.sampled_from(["regular", "poisson"]))
def test_a_phase_fires_at_its_rate_within_its_time(hz, ms, firing):
    pre, post = phase(ms, hz, 0, firing).repeat(400, every_ms=500).draw()
    expected = 400 * hz * ms / 1000
    assert abs(len(pre) - expected) <= 5 * np.sqrt(expected) + 2
    assert (pre % 500 < ms).all()
    assert not len(post)


@pytest.mark.parametrize("rule", ["kinase", "stdp", "hebb", "bcm"])
def test_a_run_equals_the_plasticity_of_its_spikes(rule):
    protocol = (phase(150, 30, 60, "poisson") + pairings(4, 3, 50) + learn() + rest(30)) * 6
    params = {"bcm": kn.HebbParams(theta_hz=35)}
    runs = predict(protocol, rules=rule, params=params, runs=3, seed=5).runs[rule][0]
    for run, change in enumerate(runs):
        recording = protocol.spikes(5, run)
        result = kn.plasticity(recording, rule, params.get(rule), moments_ms=protocol.moments_ms)
        assert change == pytest.approx(result.dw.loc["pre", "post"], rel=1e-9)


@given(st.floats(0, 200), st.integers(0, 2**64 - 1), st.integers(0, 699))
def test_a_run_is_the_same_among_many(hz, seed, run):
    protocol = (phase(90, hz, 40, "poisson") + phase(110, 50, hz) + pairings(4) + learn()) * 3
    among = predict(protocol, rules="kinase", runs=700, seed=seed).runs["kinase"][0, run]
    alone = kn.plasticity(protocol.spikes(seed, run), moments_ms=protocol.moments_ms)
    assert among == pytest.approx(alone.dw.loc["pre", "post"], rel=1e-9)


def test_without_a_moment_the_mean_is_over_all_phases_of_the_clock():
    counts = pairings(10, 3, 40).spikes().counts(0, 2500)
    mean = predict(pairings(10, 3, 40), rules="kinase", runs=200).table["dw"][0]
    assert mean == pytest.approx(kn.synapse(counts[:, 0], counts[:, 1]).dw.sum() / 200)


def test_jang_has_the_smooth_rates_values_and_shows_the_misses():
    prediction = predict("jang", params={"kinase": kn.RuleParams.page()}, runs=100)
    per_window = by_rule(prediction)["kinase"] / 50 * 1000
    assert per_window == pytest.approx([2.766, -1.234, 0.152, 1.214], abs=0.25)
    misses = by_rule(prediction, "miss")
    assert misses["hebb"].tolist() == [False, True, False, True]
    assert misses["stdp"][0]
    assert "kinase 0" in repr(prediction)


def test_stdp_has_its_window_and_the_kinase_rule_only_depresses():
    prediction = predict("pairing_by_interval")
    lag = prediction.conditions["lag_ms"].to_numpy()
    window = np.where(lag > 0, 0.005, -0.00525) * np.exp(-np.abs(lag) / 20)
    assert by_rule(prediction)["stdp"] == pytest.approx(60 * window)
    for name in ("pairing_by_interval", "pairing_by_frequency", "theta_bursts"):
        assert (by_rule(predict(name, rules="kinase"))["kinase"] < 0).all()


def test_the_users_table(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("My slices\nLag (ms);Pairs;Notes;Change\n10;5;good;0,3\n-10;5;;0,4\n")
    prediction = predict("pairing_by_interval", path, rules=["stdp"], runs=2)
    assert prediction.table["miss"].tolist() == [False, True]
    assert np.linalg.norm(prediction.table["predicted"]) == pytest.approx(0.5)
    prediction.to_csv(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", comment="#")["pairs"].tolist() == [5, 5]
    path.write_text("lag,change\n10,0.3\n")
    with pytest.raises(ValueError, match="column 'lag', but the protocol takes only: lag_ms"):
        predict("pairing_by_interval", path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: phase(10**7, 500), "number of spikes, phases and moments must be at most"),
        (lambda: rest(1000) * 10**6, "duration in ms must be at most"),
        (lambda: rest(100).repeat(2, every_ms=50), "every_ms must be at least 100"),
        (lambda: predict("jnag"), "Did you mean 'jang'"),
        (lambda: predict("jang", {"change": [np.nan]}), r"change\[0\] must be a number"),
        (lambda: predict(params={"bcm": kn.HebbParams()}), "fixed threshold"),
    ],
)
def test_bad_protocols_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@shared.needed
def test_a_published_table_with_no_header():
    path = shared.FOLDER / "plasticity/sjoestroem_regular_all.dat"
    table = predict("pairing_by_frequency", path).table
    assert table.iloc[9][["frequency_hz", "lag_ms", "change", "error"]].tolist() == [
        50,
        -10,
        0.75,
        0.19,
    ]
    assert table.groupby("rule", sort=False)["miss"].sum().tolist() == [7, 6, 4, 5]
