"""The wiki's claims, by their names in docs/claims.md, and the figures quoted in the notebooks."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kinase_nb as kn
from kinase_nb import experiments
from kinase_nb.equations import calcium_flux, magnesium_block


def quoted(actual, *figures):
    """Equal to the last digit given."""
    for value, figure in zip(np.ravel(actual), figures, strict=True):
        assert round(float(value), len(figure.partition(".")[2])) == float(figure)


def test_td2_ka6_the_data_and_each_model(backend):
    def model(*args, **kwargs):
        return experiments.jang_protocol(*args, **kwargs, backend=backend)

    quoted(model("hebb").change, "1562.5", "1562.5", "625", "2500")
    quoted(model("fast_slow").change, "1.997", "-1.526", "0.157", "0.314")
    quoted(model().change, "5.854", "-3.433", "0.807", "1.614")
    quoted(model(start="adapted").change, "5.047", "-5.047", "0.000", "0.000")
    quoted(1000 * model("rule").change, "2.766", "-1.234", "0.152", "1.214")
    quoted(1000 * model("rule", start="adapted").change, "2.491", "-2.346", "0.000", "0.000")
    quoted(1000 * model("rule", tau=20).change, "0.705", "-0.289", "0.003", "0.022")
    quoted(1000 * model("rule_nmda").change, "5.498", "-0.818", "0.560", "4.477")
    quoted([model("rule").relative[3], model("rule_nmda").relative[3]], "0.44", "0.81")
    for rise, fall, *steady in (experiments.JANG_DATA.epsp, model().change):
        assert rise > max(steady) > min(steady) > fall


def test_td3_td5_td6_sign_level_and_steady_input(backend):
    levels = [50, 50, 50, 20, 80, 20, 70, 50], [80, 20, 50, 20, 80, 50, 100, 49]
    rest = kn.temporal_derivative(*levels, backend=backend).dwt
    quoted(rest, "6.4657", "-5.8369", "0.3144", "0.1258", "0.5030", "6.2771", "6.5915", "0.1094")
    adapted = kn.temporal_derivative(*levels, start="adapted", backend=backend).dwt
    assert_allclose(adapted, 0.205043 * np.diff(levels, axis=0)[0], rtol=3e-6, atol=1e-12)
    assert_allclose(kn.temporal_derivative(*levels, 40, 20, backend=backend).dwt, -rest)
    drops = kn.temporal_derivative(100, [97, 96.9], backend=backend).dwt
    assert drops[0] > 0 > drops[1]


def test_td4_two_thirds_in_tau_steps(backend):
    covered = [kn.fast_slow(np.ones(tau), tau, backend=backend).fast[-1] for tau in (10, 20, 40)]
    quoted(covered, "0.651", "0.642", "0.637")


def test_td7_a_slow_tau_that_is_too_slow(backend):
    dwt = [
        kn.temporal_derivative(50, 50, slow_tau=tau, start=start, backend=backend).dwt
        for tau, start in ((70, "rest"), (100, "rest"), (70, "adapted"))
    ]
    quoted(dwt, "2.8113", "6.6972", "0.0000")


def test_td8_td9_the_moment_of_reading(backend):
    def read(t, **how):
        return experiments.learning_moment(read_ms=t, **how, backend=backend).dwt

    quoted([read(236), read(399)], "-4.167", "6.018")
    after = [read(149 + n, then="hold", start="adapted") for n in (5, 27, 50, 100, 200)]
    quoted(after, "3.219", "7.634", "6.151", "2.208", "0.189")


def test_td10_to_td13_the_peaks(backend):
    def peaks(*levels, **how):
        moment = experiments.learning_moment(*levels, **how, backend=backend)
        first = moment.peak_ms < 200
        return list(moment.peak_ms[first]), moment.peak_height[first], moment.peak_height[~first]

    times, heights, second_trial = peaks(50, 80)
    assert times == [26, 175]
    quoted([*heights, *second_trial], "12.723", "8.201", "4.17", "7.40")
    assert peaks(50, 20)[0] == [26, 178]
    assert [x for x in range(40, 61) if len(peaks(50, x)[0]) == 1] == [48, 49, 50, 51]
    quoted(peaks(20, 80)[1], "5.09", "15.49")
    for level in (1, 35, 100):
        assert peaks(level, 60)[0][0] == 26
        quoted(peaks(level, 60)[1][0] / level, "0.2545")
        times, heights, _ = peaks(level, 60, start="adapted")
        assert times == [176]
        quoted(heights / abs(60 - level), "0.2545")


@pytest.mark.parametrize("seed", range(3))
def test_td14_pooling_sharpens_the_timing(seed):
    pooled = [experiments.pooled_timing(n, repeats=3000, seed=seed) for n in (1, 10, 100, 1000)]
    assert_allclose([x.spread_ms for x in pooled], [41, 26, 8, 4], rtol=0.15)
    for n, x in zip((1, 10, 100, 1000), pooled, strict=True):
        assert_allclose([x.run.driver.mean(), x.run.driver.var()], [50, 50 * 950 / n], rtol=0.03)


def test_ka1_the_equations_as_printed():
    printed = experiments.as_printed()
    assert_allclose(
        [printed.vgcc_printed, printed.vgcc_meant], [[35, -3.5, 0.35], [35, 31.5, 28.35]]
    )
    assert_allclose([printed.cap_printed, printed.cap_meant], [1 / 41, 1])


def test_ka2_ka3_the_two_sources_of_calcium(backend):
    def response(**settings):
        return experiments.calcium_response(**settings, backend=backend)

    v = np.array([-70.0, -50, -30, -10])
    quoted(magnesium_block(v, 1.4) * calcium_flux(v), "2.26", "5.27", "9.51", "10.90")
    assert calcium_flux(np.float64(0)) == pytest.approx(1 / 0.0756)
    assert not response(ge_raw=0, v_dend=-30).nmda.any()
    assert 0.5 < response(v_dend=-70).nmda.max() / response(v_dend=-30).nmda.max() < 0.6
    assert max(range(-90, 1, 5), key=lambda v: response(v_dend=v).nmda.max()) == -35
    ca = response(ge_raw=0, spikes=1).ca
    quoted([ca.max(), ca[ca.argmax() + 10] / ca.max()], "0.4375", "0.35")


def test_ka4_ka5_the_cascade_is_a_derivative(backend):
    step = kn.cascade(np.ones(200), backend=backend)
    assert_allclose(step.delta, 39 * np.diff(step.cad, prepend=0), atol=1e-13)
    assert step.delta.argmax() + 1 == 41
    quoted([step.delta.max(), step.delta[49], step.delta[199]], "0.3630", "0.3541", "0.0323")
    ends = experiments.cascade_response(50, [80, 20, 50], backend=backend).stages.delta[-1]
    quoted(ends, "12.238", "-9.011", "1.614")
    adapted = experiments.cascade_response(50, 50, start="adapted", backend=backend)
    assert not adapted.stages.delta.any()


def test_a_derivative_sums_to_nothing_over_window_and_pause():
    run = kn.fast_slow(np.concatenate([kn.phases(25, 50, 100, 100), np.zeros(1000)]))
    assert abs((run.fast - run.slow).sum()) < 1e-6


def test_ka10_coincidence_within_30_ms(backend):
    for sign in (1, -1):
        pairs = [experiments.spike_lag(sign * lag, backend=backend) for lag in (0, 10, 30, 60)]
        quoted([pair.overlap for pair in pairs], "1.000", "0.712", "0.362", "0.131")
        assert pairs[2].sr.sum() / pairs[0].sr.sum() == pytest.approx(pairs[2].overlap)
        assert pairs[2].time_ms[pairs[2].receiver.argmax()] == sign * 30


@pytest.mark.parametrize("seed", range(3))
def test_ka11_credit_needs_both_and_favours_correlation(backend, seed):
    spikes = kn.spike_trains(np.full(1500, 25), 200, seed=seed)
    syn = kn.credit(spikes, spikes, backend=backend).cad
    assert syn.diagonal().mean() / syn[~np.eye(1500, dtype=bool)].mean() == pytest.approx(
        1.7, abs=0.1
    )
    assert not kn.credit(spikes[:, :9], 0 * spikes[:, :9], backend=backend).cad.any()
    assert not kn.credit(0 * spikes[:, :9], spikes[:, :9], backend=backend).cad.any()


def test_the_receiver_sets_the_sign_and_the_sender_the_size():
    def dw(*rates, **how):
        return experiments.spiking_trial(*rates, **how).smooth.dw[-1]

    assert dw(40, 40, 25, 80) > 0 > dw(40, 40, 80, 25)
    assert dw(0, 0, 25, 80) == 0
    assert abs(dw(40, 100, 50, 50)) < 0.2 * dw(40, 40, 25, 80)
    assert dw(40, 100, 50, 50, nmda=True) > dw(40, 40, 25, 80)
    assert dw(40, 40, 50, 50, start="adapted") == pytest.approx(0, abs=1e-14)
    noisy = [
        experiments.spiking_trial(generator="poisson", seed=s).spiking.dw[-1] for s in range(21)
    ]
    assert min(noisy) < 0 < np.mean(noisy)


def test_the_map_of_rates():
    dw = experiments.rate_map().dw
    assert -dw[20, 10] > dw[10, 20] > 0
    assert np.all(dw[np.triu_indices(21, 1)] > 0)
    assert np.all(np.diff(dw.diagonal()) > 0)
    assert np.all(dw[np.tril_indices(21, -3)] < 0)
    adapted = experiments.rate_map(start="adapted").dw
    rise = np.sign(np.arange(21) - np.arange(21)[:, None])
    assert np.array_equal(np.sign(adapted.round(14)), rise)
    steady_sender = experiments.rate_map(50).dw
    assert steady_sender[0, 20] < 0.6 * steady_sender[10, 20]


def test_bins_of_25_ms_lose_about_5_percent():
    errors = [[experiments.bin_comparison(w, seed=s).error for s in range(5)] for w in (10, 25, 50)]
    narrow, middle, wide = np.mean(errors, axis=1)
    assert narrow < 0.02 < middle < 0.05 < wide
    assert 199 - kn.impulse_bin_weights(1)["cad"].argmax() == pytest.approx(45, abs=3)
