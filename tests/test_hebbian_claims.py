"""The Hebbian page's claims, and others on rate networks, with seeds that no notebook uses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

import kinase_nb as kn
from kinase_nb import equations as eq
from kinase_nb import experiments, rules
from kinase_nb.experiments.self_organising import line_scores

SEEDS = pytest.mark.parametrize("seed", [31, 32, 33])
LINES = kn.tasks.lines().inputs["Input"].reshape(45, 25)


def cloud(seed):
    """Variances 4, 2, 1 and 0.5 along random axes, which are the rows of the second result."""
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.normal(size=(4, 4)))[0]
    return rng.normal(size=(10_000, 4)) * np.sqrt([4, 2, 1, 0.5]) @ axes, axes


def cosines(weights, axes):
    return np.abs(weights @ axes.T) / np.linalg.norm(weights, axis=-1, keepdims=True)


@SEEDS
def test_hb1_hebb_never_lowers_a_weight(seed):
    rule = rules.Hebb(3, init=(0, 1), center=False, n_steps=500, record_every=1, random_state=seed)
    assert np.diff(rule.fit(LINES).history_, axis=0).min() == 0


def test_hb2_hb3_the_three_tasks():
    easy, hard, impossible = (
        {
            name: x[-20:].mean()
            for name, x in experiments.three_tasks(task, epochs=500, first_seed=100).solved.items()
        }
        for task in ("easy", "hard", "impossible")
    )
    assert easy["Hebbian"] == easy["delta rule"] == hard["delta rule"] == 1
    assert hard["Hebbian"] == impossible["Hebbian"] == 0
    assert impossible["delta rule"] < 0.02
    assert impossible["Hebbian hidden layer"] < 0.15
    assert min(impossible[name] for name in ("backpropagation", "GeneRec", "CHL")) > 0.9


@pytest.mark.parametrize(
    ("rule", "epochs"), [("backprop", 103), ("generec", 107), ("midpoint", 46), ("chl", 33)]
)
def test_hb3_epochs_to_solve_the_impossible_task(rule, epochs):
    task, net = (
        kn.tasks.associator("impossible"),
        kn.RateNetwork((4, 4, 2), rule, seed=range(100, 500)),
    )
    clean = net.train(task.inputs["Input"], task.targets["Output"], 500).err == 0
    assert np.median(np.where(clean.any(axis=1), clean.argmax(axis=1), 500)) == pytest.approx(
        epochs, rel=0.15
    )


@pytest.mark.parametrize("depression", [0.5, 1.05])
def test_hb4_stdp_cannot_tell_a_rise_from_a_fall(depression):
    change = experiments.rule_comparison(depression=depression).change
    for name in ("Hebb", "STDP", "BCM"):
        assert change[name][0] == pytest.approx(change[name][1])
    assert change["kinase"][0] > 0 > change["kinase"][1]
    if depression == 1.05:
        assert_allclose(1000 * change["STDP"], [-1.337, -1.337, -0.547, -2.188], atol=5e-4)


def test_hb5_chl_is_two_mirrored_generecs_and_0_for_a_right_prediction():
    x_minus, x_plus, y_minus, y_plus = np.random.default_rng(31).random((4, 50))
    mirrored = eq.midpoint(x_minus, x_plus, y_minus, y_plus) + eq.midpoint(
        y_minus, y_plus, x_minus, x_plus
    )
    assert_allclose(eq.chl(x_minus, x_plus, y_minus, y_plus), mirrored, atol=1e-15)
    assert not eq.chl(x_minus, x_minus, y_minus, y_minus).any()


def test_hb6_a_little_hebb_regularises_chl():
    run = experiments.hebbian_share("rate", 30, first_seed=100, progress=False)
    none, _, tenth, *_ = run.held_out.mean(axis=1)
    assert tenth < 0.05 < 0.1 < none
    assert run.trained[:3].mean() < 0.005
    assert eq.cpca(1, 1, 0.5) > 0  # where decay would lower it


def test_hb7_a_hebbian_term_helps_the_spiking_network_on_one_task_and_harms_it_on_another():
    run = experiments.hebbian_share("spiking", 20, first_seed=100, progress=False)
    errors = run.held_out.mean(axis=1)
    assert errors[3:].mean() < 0.05 < errors[:2].mean()
    setup = experiments.SETUPS["distractors"]
    nets = kn.Population(setup.network(seed=100 + n, hebbian=x) for x in (0, 0.1) for n in range(3))
    history = nets.train(setup.task, setup.epochs, **setup.order, progress=False)
    without, hebbian = history.accuracy.to_numpy().reshape(2, 3, -1)[..., -4:].mean(axis=(1, 2))
    assert hebbian < 0.9 < 0.95 < without


@SEEDS
def test_hb8_photographs_give_oriented_and_ordered_fields(seed):
    photographs, noise = (
        experiments.oriented_fields(x, seed=seed) for x in ("photographs", "noise")
    )
    assert (
        photographs.oriented[0] < 0.15 < noise.oriented[-1] < 0.4 < 0.55 < photographs.oriented[-1]
    )
    assert (
        photographs.neighbours[-1]
        < 30
        < 40
        < experiments.oriented_fields(sigma=0.1, seed=seed).neighbours[-1]
    )


def test_hb9_hb11_competition_finds_the_lines():
    rule = rules.Competitive(20, match="dot", learning_rate=0.1, init=(0.25, 0.75), n_steps=1350)

    def scores(**varied):
        runs = rules.fit_many(rule, LINES, seeds=range(100, 400), **varied)
        return np.mean(line_scores(runs.components), axis=-1)

    assert_allclose(scores(winners=[1, 2, 3, 20]), [[9, 10, 10, 0], [6.8, 9.3, 9.9, 0.1]], atol=0.4)
    assert_allclose(scores(fairness=[20]), [[9.8], [7.2]], atol=0.4)
    rule.set_params(competition="soft")
    assert_allclose(scores(beta=[0.5, 2, 8]), [[7.1, 9.8, 9.4], [0.7, 9.7, 8.5]], atol=0.5)


@SEEDS
def test_hb10_the_map_is_topographic_only_with_neighbours(seed):
    run = experiments.som_unfolding(seed=seed)
    assert run.order[-1] > 0.98
    assert abs(experiments.som_unfolding(sigma=0.1, seed=seed).order[-1]) < 0.1
    assert np.diff(run.weights, axis=0).min() < 0 < np.diff(run.weights, axis=0).max()


@SEEDS
def test_hb12_hb13_hb14_bcm(seed):
    run = experiments.dark_rearing(seed=seed)
    light = run.responses[(run.steps > 15_000) & (run.steps < 20_000)].mean(axis=0)
    assert_allclose(np.sort(light), [0, 0, 0, 4], atol=0.2)
    assert (run.before, run.after) == pytest.approx((4, 1.1), abs=0.4)
    assert run.responses[-50:].mean() == pytest.approx(1, abs=0.1)
    with pytest.raises(rules.DivergenceError, match="threshold as slow"):
        experiments.dark_rearing(threshold_tau=2000, seed=seed)


def test_hb13_units_choose_alone_so_some_choose_alike():
    rule = rules.BCM(400, learning_rate=0.002, init=(0.25, 0.75), n_steps=30_000, random_state=31)
    assert_allclose(np.bincount(rule.fit(np.eye(4)).components_.argmax(axis=1)), 100, atol=35)


def test_hb15_hb16_the_exercise():
    run = experiments.three_inputs(4)
    assert_allclose(run.y, [0.1, -0.4, -0.8, 2.4], rtol=1e-6)
    assert_allclose(run.weights[-1], [3.8, 3.8, 2], rtol=1e-6)
    assert (np.diff(experiments.three_inputs(40).weights[:, 0]) > 0).all()
    slow = experiments.three_inputs(1000, 0.01)
    assert_allclose(slow.direction[-1], [0.707, 0.707, 0.007], atol=5e-4)
    assert slow.weights[-1, 2] == pytest.approx(
        3.6e5, rel=0.02
    )  # the page says that it stays small


@SEEDS
def test_hb17_the_mean_change_is_c_times_w(seed):
    x, w = cloud(seed)[0][:200], np.array([1.0, 0, -1, 2])
    assert_allclose(eq.hebb(x, (x @ w)[:, None]).mean(axis=0), x.T @ x / 200 @ w)
    online = rules.Hebb(learning_rate=0.01 / 200, init=[w], center=False).partial_fit(x)
    assert_allclose((online.components_[0] - w) / 0.01, x.T @ x / 200 @ w, atol=0.2)


@SEEDS
def test_hb18_hb19_hb21_principal_components(seed):
    x, axes = cloud(seed)
    how = {"learning_rate": 0.002, "n_steps": 10_000, "random_state": seed}
    hebb, oja, sanger, subspace = (
        rule.fit(x)
        for rule in (
            rules.Hebb(**how),
            rules.Oja(**how),
            rules.Sanger(3, **how),
            rules.Oja(3, **how),
        )
    )
    assert hebb.log10_length_[0] > 30
    assert min(cosines(rule.components_, axes)[0, 0] for rule in (hebb, oja)) > 0.98
    assert np.linalg.norm(oja.components_) == pytest.approx(1, abs=0.02)
    assert cosines(sanger.components_, axes).diagonal().min() > 0.98
    mixed = cosines(subspace.components_, axes)
    assert mixed[:, 3].max() < 0.15
    assert mixed.diagonal().min() < 0.9


def test_hb18_without_centring_hebb_finds_the_mean():
    x = load_iris().data
    w = rules.Hebb(center=False, random_state=31).fit(x).components_
    assert cosines(w, x.mean(axis=0) / np.linalg.norm(x.mean(axis=0))) > 0.998


def test_hb20_the_equilibrium_is_x_over_y_only_for_one_pattern():
    one = rules.Oja(center=False, random_state=31).fit([[3, 4]]).components_[0]
    assert_allclose(one, np.array([3, 4]) / (one @ [3, 4]), atol=1e-3)
    x = cloud(31)[0]
    rule = rules.Oja(center=False, random_state=31).fit(x)
    y = rule.transform(x)
    assert_allclose(rule.components_[0], (x * y).mean(axis=0) / (y * y).mean(), atol=0.01)
    assert np.median(np.abs(x / y - rule.components_)) > 0.3


@SEEDS
def test_hb22_hb23_cpca_settles_on_the_conditional_probability_and_forgets(seed):
    run = experiments.conditional_weights(swap=True, seed=seed)
    assert_allclose(run.weights[[100, -1]], [[0.9, 0.1], [0.1, 0.9]], atol=0.06)
    rule = rules.CPCA(learning_rate=0.1, init=(1, 1)).partial_fit(np.zeros((5, 1)), np.ones((5, 1)))
    assert rule.components_ == pytest.approx(0.9**5)


def test_hb24_cpca_and_bcm_differ_for_a_silent_sender_not_a_silent_receiver():
    table = experiments.silent_cases()
    assert not table.loc["off"].to_numpy().any()
    assert table.loc[("on", "off")].to_dict() == {"Hebb": 0, "CPCA": -0.5, "BCM": 0}


@SEEDS
def test_td1_ka7_the_change_between_the_phases_follows_backpropagation(seed):
    small, usual, large, weak, none = (
        experiments.phase_gradient(*settings, seed=seed)
        for settings in ((0.25,), (1,), (3,), (1, 0.1), (1, 0))
    )
    assert min(small.cosine, weak.cosine) > 0.9995
    assert 0.97 < usual.cosine < 0.997
    assert 0.65 < large.cosine < 0.95
    assert np.abs(weak.change - weak.delta).max() < 0.1 * np.abs(weak.delta).max()  # the slope too
    assert not none.change.any()


@SEEDS
def test_ka8_gradients_vanish_through_saturating_units(seed):
    size = experiments.vanishing_gradients(seed=seed).size
    assert 1e-4 < size["logistic"][0] < 1e-3
    assert 0.3 < size["relu"][0] < 3
