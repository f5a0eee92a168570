"""The estimators, the rate networks and STDP."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import kinase_nb as kn
from kinase_nb import rules
from kinase_nb.online import draws
from tests import plain_rules

IRIS = datasets.load_iris(as_frame=True)
X = np.random.default_rng(0).random((30, 41))


def my_oja(x, y, w):
    return x * y - y**2 * w


def halved(x):
    return x / 2


def every_operation(x, y, w, theta):
    gate = (
        np.where(x > 0.2, 1.0, 0.5)
        * np.where(y < 9, x, 0)
        * np.sign(y)
        * (w < 5)
        * np.tanh(theta * y)
    )
    size = np.sqrt(np.abs(w)) + np.log(2 + x * x) + np.exp(-y * y) + (1 + x * x) ** -1.5 + y**3
    return gate * np.clip(size, 0.0, 3.0) - np.maximum(w, np.minimum(halved(x), 0.1))


DEFAULTS = [
    *(kind() for kind in (rules.Hebb, rules.Oja, rules.Sanger, rules.CPCA, rules.BCM, rules.SOM)),
    *(rules.Competitive(competition=kind) for kind in ("hard", "soft")),
    rules.Custom(my_oja),
]
EACH = pytest.mark.parametrize("rule", DEFAULTS, ids=lambda rule: type(rule).__name__)


@EACH
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(rule):
    results = check_estimator(rule)
    assert sum(result["status"] == "passed" for result in results) > 40


@EACH
def test_in_a_pipeline_on_a_data_frame(rule):
    rule = clone(rule).set_params(random_state=0)
    if "n_components" in rule.get_params():
        rule.set_params(n_components=4)
    pipeline = make_pipeline(rule, StandardScaler(), LogisticRegression()).set_output(
        transform="pandas"
    )
    assert pipeline.fit(IRIS.data, IRIS.target).score(IRIS.data, IRIS.target) > 0.75
    assert list(rule.feature_names_in_) == list(IRIS.data)
    assert pipeline[0].transform(IRIS.data).columns[0] == f"{type(rule).__name__.lower()}0"


@pytest.mark.parametrize("units", [3, 35])
@pytest.mark.parametrize("loop", plain_rules.estimators(rules, 5), ids=lambda loop: loop.__name__)
def test_each_rule_equals_a_plain_loop(backend, loop, units):
    units += 2 * (loop is plain_rules.som and units == 3)
    w = np.random.default_rng(1).random((units, 41)) / 20
    rule = plain_rules.estimators(rules, units)[loop]
    rule.set_params(init=w.copy(), learning_rate=0.002, n_steps=40, shuffle=False, backend=backend)
    loop(w, [*X, *X[:10]], 0.002)
    assert_allclose(rule.fit(X).components_, w, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("inputs", [64, 131])
@pytest.mark.parametrize("loop", [plain_rules.hebb, plain_rules.oja, plain_rules.bcm])
def test_one_wide_unit_equals_a_plain_loop(backend, loop, inputs):
    x, w = np.split(np.random.default_rng(1).random((21, inputs)) / 5, [20])
    rule = plain_rules.estimators(rules, 1)[loop]
    rule.set_params(init=w.copy(), learning_rate=0.002, record_every=10, backend=backend)
    loop(w, x, 0.002)
    assert_allclose([rule.partial_fit(x).components_, rule.history_[2]], [w, w], rtol=1e-5)


def test_an_own_rule_means_the_same_compiled(backend):
    w, theta = np.full(41, 0.02), 0.25
    rule = rules.Custom(
        every_operation, init=[w], learning_rate=0.001, center=False, backend=backend
    )
    rule.partial_fit(X - 0.3)
    for x in X - 0.3:
        y = w @ x
        w, theta = w + 0.001 * every_operation(x, y, w, theta), theta + (y * y - theta) / 50
    assert_allclose(rule.components_[0], w, atol=1e-6)


def test_an_own_rule_follows_a_changed_constant():
    def decaying(x, y, w):
        return -decay * w

    rule = rules.Custom(decaying, init=(1, 1), learning_rate=0.1, n_steps=1)
    for decay in (1, 5):
        assert_allclose(rule.fit(X).components_, 1 - 0.1 * decay, rtol=1e-6)


@pytest.mark.parametrize("scale", [1e-40, 1, 1e40])
@pytest.mark.parametrize(("name", "count"), [("wine", 13), ("digits", 5)])
def test_the_defaults_find_the_principal_components_of_raw_data(name, count, scale):
    x = getattr(datasets, f"load_{name}")().data
    wanted = PCA(count).fit(x).components_
    for rule in (rules.Oja(), rules.Oja(3), rules.Sanger(count)):
        found = rule.set_params(random_state=count).fit(scale * (x + 1e6)).components_
        assert_allclose(np.abs((found * wanted[: len(found)]).sum(axis=1)), 1, atol=0.01)


@EACH
def test_the_defaults_survive_an_outlier_and_a_constant(rule):
    wild = X.copy()
    wild[3] *= 1e4
    for x in (wild, np.ones((5, 3))):
        if isinstance(rule, rules.Oja) and x is not wild:
            with pytest.warns(ConvergenceWarning, match="Component 1 was not found"):
                clone(rule).set_params(random_state=0).fit(x)
        else:
            assert np.isfinite(clone(rule).set_params(random_state=0).fit_transform(x)).all()


def test_a_map_does_not_depend_on_the_datas_scale_or_place():
    x = np.round(64 * X[:16]) / 64  # so that moving it rounds nothing
    usual, moved = (rules.SOM(random_state=0).fit(x) for x in (x, 2.0**-70 * x + 2.0**-45))
    assert_allclose(moved.components_ * 2.0**70 - 2.0**25, usual.components_, atol=1e-3)


def test_hebb_grows_without_overflow():
    rule = rules.Hebb(learning_rate=1, n_steps=3000, init=[[1]], center=False, record_every=100)
    rule.fit([[3]])
    assert_allclose(rule.log10_length_history_[:, 0], rule.history_steps_, rtol=1e-6)
    assert_allclose(rule.history_[:3, 0, 0], [1, 1e100, 1e100], rtol=1e-4)
    assert rule.fit([[1e5]]).log10_length_ == pytest.approx(30_000)


def test_divergence_names_its_cause_and_keeps_the_last_fit():
    wine = datasets.load_wine().data
    rule = rules.Oja(random_state=0).fit(wine)
    before = rule.components_
    with pytest.raises(
        rules.DivergenceError, match=r"Oja diverged .*=0.01 is too high .* about 314"
    ):
        rule.set_params(learning_rate=0.01).fit(wine[:, ::-1])
    assert rule.components_ is before
    with pytest.raises(rules.DivergenceError, match=r"learning_rate=0\.5 "):
        rules.fit_many(rule, wine, seeds=range(3), learning_rate=[1e-7, 0.5, 1e-8])


@EACH
@given(st.lists(st.integers(1, 29), max_size=4, unique=True))
def test_batches_equal_one_pass(rule, cuts):
    rule = clone(rule).set_params(
        learning_rate=0.001, init=(0, 0.05), record_every=7, random_state=0
    )
    if "center" in rule.get_params():
        rule.set_params(center=False)
    whole, parts = clone(rule).partial_fit(X), rule
    for batch in np.split(X, sorted(cuts)):
        parts = pickle.loads(pickle.dumps(parts.partial_fit(batch)))
    assert list(parts.history_steps_) == [0, 7, 14, 21, 28]
    # Soft competition measures distances in units of the first batch's spread.
    if getattr(rule, "competition", "") != "soft":
        assert_allclose(parts.history_, whole.history_, atol=1e-4)


def test_a_stream_of_batches_finds_the_component_about_the_running_mean():
    x, rule = datasets.load_wine().data, rules.Oja(n_steps=178 * 50, random_state=0)
    for batch in np.array_split(x, 6) * 50:
        rule.partial_fit(batch)
    assert_allclose(rule.mean_, x.mean(axis=0))
    assert abs(rule.components_[0] @ PCA(1).fit(x).components_[0]) > 0.999


def test_many_runs_equal_single_fits(backend):
    rule = rules.Competitive(5, n_steps=50, record_every=20, backend=backend)
    grid = {"learning_rate": [0.1, 0.3], "winners": [1, 2, 3]}
    runs = rules.fit_many(rule, X, seeds=[7, 2**64 - 1], **grid)
    assert (runs.components.shape, list(runs.history_steps)) == ((2, 3, 2, 5, 41), [0, 20, 40])
    rule.set_params(learning_rate=0.3, winners=2, random_state=2**64 - 1).fit(X)
    assert_array_equal(runs.components[1, 1, 1], rule.components_)
    assert_array_equal(runs.history[1, 1, 1], rule.history_)
    assert len(np.unique(runs.components.reshape(12, -1), axis=0)) == 12


def test_the_size_of_the_pieces_changes_no_bit(monkeypatch):
    rule = rules.Sanger(3, n_steps=1000, record_every=70, random_state=0)
    whole = clone(rule).fit(X)
    monkeypatch.setattr(kn.backends.load("numba"), "piece_operations", 3e5)
    assert_array_equal(rule.fit(X).history_, whole.history_)


def test_the_draws():
    assert draws._mix(np.array([draws._GAMMA]))[0] == 0xE220A8397B1DCDAF  # SplitMix64's first word
    order = draws.labels(np, np.arange(400, dtype=np.uint64), 5, True)[
        :, draws.passes(5, 0, 500, True)
    ]
    assert (np.sort(order.reshape(-1, 5)) == np.arange(5)).all()
    assert len(np.unique(order[0].reshape(-1, 5), axis=0)) > 55  # of 120; 68 are expected
    assert_allclose(np.bincount(order[:, 0]), 80, atol=30)


def test_cpca_takes_activities_or_labels():
    means = IRIS.data.groupby(IRIS.target).mean()
    for y in (IRIS.target, IRIS.target_names[IRIS.target], pd.get_dummies(IRIS.target)):
        assert_allclose(rules.CPCA(random_state=0).fit(IRIS.data, y).components_, means, atol=0.02)


@pytest.mark.parametrize("sizes", [(5, 2), (5, 4, 2), (5, 37, 6, 34)])
@pytest.mark.parametrize("rule", ["delta", "backprop", "generec", "midpoint", "chl"])
def test_rate_networks_equal_a_plain_loop(backend, rule, sizes):
    how = {"hebbian": 0.1, "feedback": 0.7, "rounds": 3}
    net = kn.RateNetwork(sizes, rule, learning_rate=0.3, seed=4, backend=backend, **how)
    weights, biases = ([x.copy() for x in part] for part in (net.weights, net.biases))
    x, y = X[:4, :5], X[4:8, : sizes[-1]]
    net.train(x, y, 2)
    order = draws.labels(np, np.array([4], np.uint64), 4, True)[0, draws.passes(4, 0, 8, True)]
    plain_rules.rate_network(
        weights, biases, zip(x[order], y[order], strict=True), rule, 0.3, **how
    )
    for ours, theirs in zip(net.weights + net.biases, weights + biases, strict=True):
        assert_allclose(ours, theirs, atol=1e-5)


def test_rate_runs_together_equal_runs_alone_in_parts():
    x, y = X[:6, :5], X[6:12, :3] > 0.5
    together = kn.RateNetwork((5, 9, 3), winners=3, learning_rate=[0.1, 0.4], seed=[1, 2])
    alone, start = kn.RateNetwork((5, 9, 3), winners=3, learning_rate=0.4, seed=2), together.weights
    history = together.train(x, y, 10, record_every=4)
    errors = np.hstack([alone.train(x, y, epochs).squared_error for epochs in (3, 5)])
    assert_array_equal(history.squared_error[1, :8], errors)
    assert history.weights[0].shape == (2, 3, 5, 9)
    assert_array_equal(history.weights[0][:, 0], start[0])
    assert_array_equal(history.weights[1][1, 2], alone.weights[1])
    assert_array_equal((alone.phases(x, y).minus[1] > 0.5).sum(axis=1), 3)


def test_rate_scores():
    net, y = kn.RateNetwork((41, 3), learning_rate=0), np.eye(3)[np.arange(30) % 3]
    history, answer = net.train(X, y, 1), net.predict(X)
    assert_allclose(history.squared_error, ((answer - y) ** 2).sum(axis=1).mean(), rtol=1e-5)
    assert_allclose(history.err, (np.abs(answer - y) >= 0.5).any(axis=1).mean())
    assert_allclose(history.accuracy, np.mean(answer.argmax(axis=1) == y.argmax(axis=1)))


def test_a_rule_may_call_a_helper_with_defaults_and_keywords():
    def decay(y, w, strength=2.0, power=2):
        return strength * y**power * w

    def mine(x, y, w):
        return x * y - decay(y, w=w) / 4 - decay(y, w, power=2) / 4

    how = {"learning_rate": 0.01, "n_steps": 200, "random_state": 0}
    wanted = rules.Oja(**how).fit(X).components_
    rule = rules.Custom(mine, **how, backend="numba")
    assert_allclose(rule.fit(X).components_, wanted, rtol=1e-3)


def test_stdp_sums_over_all_pairs(backend):
    pre, post = np.random.default_rng(0).poisson(0.05, (2, 300, 4))
    params = kn.STDPParams(a_minus=0.002, tau_minus=33)
    lag = np.arange(300) - np.arange(300)[:, None]
    window = 0.005 * np.exp(-lag / 20) * (lag > 0) - 0.002 * np.exp(lag / 33) * (lag < 0)
    assert_allclose(
        kn.stdp(pre, post[:, :3], params, backend=backend), pre.T @ window @ post[:, :3]
    )


TABLE = np.eye(2)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rules.Oja(learning_rate="fast").fit(X), "learning_rate must be one of 'auto'"),
        (lambda: rules.Oja(learning_rate=-1).fit(X), "learning_rate must be at least 0"),
        (lambda: rules.Sanger(50).fit(X), "at most n_features=41"),
        (lambda: rules.SOM(shape=5).fit(X), "shape must be (rows, columns)"),
        (lambda: rules.SOM(init=np.eye(3)).fit(X), "have shape (100, 41)"),
        (lambda: rules.SOM((4000, 4000), record_every=1).fit(X), "GB is free"),
        (lambda: rules.Competitive(3, winners=4).fit(X), "winners must be at most 3"),
        (lambda: rules.Competitive(learning_rate=5).fit(X), "overshoots"),
        (lambda: rules.CPCA().fit(X, X * 9), "must be at most 1"),
        (lambda: rules.CPCA().fit(X, np.arange(30) % 2).partial_fit(X, [7] * 30), "a label"),
        (lambda: rules.BCM(2).fit(X).set_params(n_components=3).partial_fit(X), "with 2 units"),
        (lambda: rules.Custom(lambda x, y: x).fit(X), "a function of (x, y, w)"),
        (lambda: rules.Custom(lambda x, y, w: x if y > 0 else w).fit(X), "np.where for an if"),
        (lambda: rules.Custom(lambda x, y, w: max(x, w)).fit(X), "uses max"),
        (lambda: rules.Custom(lambda x, y, w: np.sum(w)).fit(X), "uses sum"),
        (lambda: rules.Custom(lambda x, y, w: x * TABLE).fit(X), "TABLE, which is no number"),
        (lambda: rules.Custom(lambda x, y, w: x // 2).fit(X), "could not be compiled"),
        (
            lambda: rules.Custom(lambda x, y, w: x * y, learning_rate=1).fit(X),
            "nothing in the rule bounds",
        ),
        (lambda: rules.fit_many(rules.SOM(), X, shape=[1]), "A parameter to vary must be one of"),
        (lambda: rules.fit_many(rules.SOM(), X, seeds=[]), "at least one seed"),
        (lambda: kn.RateNetwork((4,)), "at least an input and an output"),
        (lambda: kn.RateNetwork((4, 2), seed=[1, 2], hebbian=[0] * 3), "of one length"),
        (lambda: kn.RateNetwork((4, 3, 2), winners=3), "winners must be at most 2"),
        (lambda: kn.RateNetwork((4, 2)).train(X, X), "inputs must have 4 values in a row"),
        (lambda: kn.RateNetwork((41, 41)).train(X, 2 * X), "must be at most 1"),
        (lambda: kn.RateNetwork((41, 41), hebbian=1, learning_rate=9).train(X, X), "without bound"),
        (lambda: kn.RateNetwork((10**6, 10**6)), "GB is free"),
        (lambda: kn.stdp(X, -X), "post[0, 0] must be at least 0"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises((ValueError, TypeError, MemoryError), match=re.escape(words)):
        call()
