"""The kinase page's claims about networks, as notebook 03 reports them.

The notebook's figures are from seeds 0 to 9. These tests use others.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kinase_nb as kn
from kinase_nb import equations as eq
from kinase_nb import experiments
from kinase_nb.experiments.peaks import two_peaks

SEEDS = pytest.mark.parametrize("seed", [10, 11, 12])


def means(question, seeds, *measures):
    result = experiments.compare(question, seeds, first_seed=10, progress=False)
    rows = (getattr(result, measure).mean(axis=1) for measure in measures)
    return result, *(dict(zip(result.conditions, row, strict=True)) for row in rows)


@SEEDS
def test_the_two_trial_figure(seed):
    steady, wanted, unwanted = (experiments.two_trials(feedback=x, seed=seed) for x in (0.5, 1, 0))
    assert steady.cad[1] > 1.4 * steady.cad[0]
    assert np.abs(steady.delta).max() < 0.05 < wanted.delta.min()
    assert (unwanted.delta < steady.delta - 0.02).all()


@SEEDS
def test_ka9_calcium_is_graded_but_no_more_linear_than_a_sigmoid(seed):
    curve = experiments.calcium_curve(seed=seed)
    assert 0.85 < curve.r2["line"] < 0.93 < 0.98 < curve.r2["logistic"]
    assert (np.diff(curve.calcium[::4]) > 0).all()


@pytest.mark.parametrize(
    ("task", "first_r", "without"), [("distractors", 0.72, 0.68), ("sum", 0.63, 0.42)]
)
def test_feedback_carries_the_error(task, first_r, without):
    demo = experiments.feedback_demo(task, 5, first_seed=10, progress=False)
    (usual, none, fixed), correct = demo.r.mean(axis=1), demo.correct[:, :, -1].mean(axis=1)
    assert usual[0] == pytest.approx(first_r, abs=0.06)
    assert np.abs(none).max() < 0.12
    assert abs(fixed[0]) < 0.12 < 0.25 < fixed[-1]
    assert correct[1] == pytest.approx(without, abs=0.07)
    assert min(correct[0], correct[2]) > 0.85


def test_ka12_the_product_of_traces_is_no_better_than_the_alternatives():
    _, overall = means("credit", 10, "overall")
    assert overall["sender only"] > overall["bins"] > overall["exact"]
    assert overall["mean rates"] == pytest.approx(overall["bins"], abs=0.08)


def test_ka14_the_detector_finds_two_peaks_where_there_are_two():
    time = np.arange(200)[:, None]
    signal = np.exp(-(((time - 30) / 10) ** 2)) + [0.5, 0] * np.exp(-(((time - 160) / 10) ** 2))
    assert two_peaks(signal, 110, 25)[:, 0].tolist() == [30, 160, 185]
    assert two_peaks(signal, 110, 25)[1, 1] == 141  # with no error, the moment of the reset


@SEEDS
def test_ka14_but_a_network_shows_no_peak_for_the_outcome(seed):
    found = experiments.peak_detectors(seed=seed)
    assert np.median(found.first_ms) == pytest.approx(33, abs=5)
    assert found.in_plus["second peak"] < 0.05
    assert found.in_plus["page"] < 0.4 < 0.9 < found.in_plus["axon"]
    assert experiments.peak_detectors(115, 15, seed=seed).in_plus["page"] > 0.85


def test_ka15_timing_may_be_off_by_about_ten_ms():
    _, final = means("timing", 3, "final")
    assert min(final["trial's end"], final["near 186 ms"]) > 0.92 > final["near 176 ms"] > 0.7
    assert max(final[f"near {ms} ms"] for ms in (146, 166, 216)) < 0.62


def test_ka16_ka21_hogs_come_without_feedback_too_and_homeostasis_holds_them_down():
    result, busiest, idle = means("hogs", 4, "busiest", "idle")
    for way in ("two-way", "one-way"):
        assert busiest[way] < 2.6 < 2.9 < busiest[f"{way}, no homeostasis"]
        assert idle[way] < 0.05 < idle[f"{way}, no homeostasis"]
    held, free = (
        np.corrcoef(result.relative[n].ravel(), result.target[n].ravel())[0, 1] for n in (0, 1)
    )
    assert abs(free) < 0.15 < 0.55 < held
    assert_allclose([result.relative.mean(), result.target.mean()], [1, 1.25], atol=0.01)


def test_ka16_only_some_mechanisms_matter_on_ra25():
    _, overall, idle = means("stabilisers", 4, "overall", "idle")
    usual = overall["as in Axon"]
    for name in ("no soft bound", "no SWt change", "no homeostasis"):
        assert overall[name] == pytest.approx(usual, abs=0.03)
    assert (
        overall["no RLRate"]
        < 0.02
        < overall["no contrast"]
        < 0.5
        < overall["with zero-sum"]
        < usual
    )
    assert idle["no RLRate"] > 0.7


def test_ka17_contrast_enhancement():
    lwt = np.array([0, 0.25, 0.4, 0.5, 0.6, 0.75, 1])
    assert_allclose(eq.contrast(lwt, 6), [0, 0.0027, 0.1614, 1, 1.8386, 1.9973, 2], atol=5e-5)
    assert_allclose(eq.linear_weight(eq.contrast(lwt, 6), 6), lwt, atol=1e-12)
    assert (eq.contrast(0.5 + 1e-6, 6) - 1) / 1e-6 == pytest.approx(12)
    walk = experiments.weight_walk()
    assert walk.wt.std() > 4 * walk.lwt.std()


@pytest.mark.parametrize("up", [0.2, 0.5, 0.7])
def test_ka18_soft_bounds_settle_on_the_share_of_increases(up):
    assert experiments.weight_walk(up=up).lwt.mean() == pytest.approx(up, abs=0.01)


def test_ka19_zero_sum_in_the_network():
    record = kn.Network.ra25(zero_sum=True).step(
        kn.tasks.ra25(), trials=1, record="InputToHidden1.DWt"
    )
    dwt = record["InputToHidden1.DWt"][0]
    assert np.abs(dwt.sum(axis=0)).max() < 1e-8 < 1e-5 < np.abs(dwt).max()
    assert np.count_nonzero(dwt.any(axis=1)) == 6  # the inputs that were on


def test_ka20_a_quarter_is_the_half_width_and_swt_has_half_of_it():
    wt, swt = (kn.Network.ra25(seed=10)[f"Hidden1ToHidden2.{x}"] for x in ("Wt", "SWt"))
    assert_allclose([wt.var(), swt.std() / wt.std()], [0.0208, 0.5], rtol=0.03)


def test_ka22_only_the_product_suppresses_small_differences():
    curves = experiments.rlrate_curves(delta=0)
    assert_allclose([curves.sum[50], curves.product[50]], [1.001, 0.001])


def test_ka23_the_product_collapses_and_the_average_does_not():
    traces = experiments.eligibility_traces()
    assert not traces.product[6:].any()
    assert traces.factor[5] > 1.03 > 0.97 > traces.factor[15]


def test_ka24_the_trace_brings_no_gain_on_a_sequence():
    _, final = means("eligibility", 10, "final")
    assert final["no trace"] > 0.85
    assert max(final["per cycle"], final["per trial"]) < final["no trace"] + 0.04
    assert final["no hidden learning"] > final["no trace"]
