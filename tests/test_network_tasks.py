"""``for_patterns`` learns with no tuning, and ``diagnose`` names what is wrong."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from sklearn import datasets
from sklearn.model_selection import train_test_split

import kinase_nb as kn
from kinase_nb.network.coding import Coding
from kinase_nb.network.scores import ranked_right

RNG = np.random.default_rng(11)
EIGHT = np.eye(8)[np.arange(40) % 8]
ROWS = np.arange(8)
TABLES = {
    "xor": kn.tasks.xor(),
    "four inputs": kn.Patterns(
        [[1, 0, 1, 0], [0, 1, 0, 1], [1, 1, 0, 0], [0, 0, 1, 1]], np.eye(2)[[0, 0, 1, 1]]
    ),
    "plus and minus one": kn.Patterns(2 * kn.tasks.xor().inputs["Input"] - 1, [0, 1, 1, 0]),
    "1,000 sparse inputs": kn.Patterns(RNG.random((40, 1000)) < 0.01, EIGHT),
    "1,000 dense inputs": kn.Patterns(RNG.random((40, 1000)) < 0.5, EIGHT),
    "1,000 graded inputs": kn.Patterns(RNG.normal(500, 100, (40, 1000)), EIGHT),
    "two of each": kn.Patterns(
        {"what": np.eye(4)[ROWS % 4], "where": ROWS // 4},
        {"sum": np.eye(4)[(ROWS + ROWS // 4) % 4], "Hidden": ROWS % 2},
    ),
}


def accuracy(train, test, seeds=2, **how):
    nets = kn.Population(kn.Network.for_patterns(train, seed=n, **how) for n in range(seeds))
    nets.train(train, progress=False)
    answers = nets.predict(test, progress=False)
    assert all(answers[name].shape == (seeds, *x.shape) for name, x in test.targets.items())
    right = [
        ranked_right(answers[name].reshape(seeds, len(test), -1), x.reshape(len(test), -1))
        for name, x in test.targets.items()
    ]
    return np.all(right, axis=0).mean()


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_learned(name):
    assert accuracy(TABLES[name], TABLES[name]) >= 0.95


@pytest.mark.parametrize("name", ["iris", "wine"])  # the classifier's test has digits
def test_held_out_rows_of_raw_data(name):
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    task = kn.Patterns(x, np.eye(y.max() + 1)[y])
    train, test = train_test_split(np.arange(len(y)), stratify=y, random_state=1)
    assert accuracy(task[train], task[test]) > 0.9


@pytest.mark.parametrize("hidden", [(), 60, (100, 100)])
def test_other_hidden_layers(hidden):
    task = kn.Patterns(np.eye(6), np.eye(6)[::-1])
    assert accuracy(task, task, hidden=hidden) == 1


@given(
    arrays(float, st.tuples(st.integers(1, 6), st.integers(1, 50)), elements=st.floats(-1e6, 1e6))
)
def test_any_input_is_coded_between_0_and_1(x):
    coding = Coding.for_input(x)
    for values in (x, 3 * x + 1):
        coded = coding.encode(values)
        assert coded.shape == (len(x), coding.size)
        assert 0 <= coded.min() <= coded.max() <= 1


@given(arrays(float, st.tuples(st.integers(1, 6), st.integers(1, 9)), elements=st.floats(0, 1)))
def test_a_coded_target_decodes_to_itself(y):
    coding = Coding.for_target("y", y)
    assert_allclose(coding.decode(coding.encode(y)), y, atol=1e-6)


TASK = kn.tasks.ra25()
X, Y = TASK.inputs["Input"], TASK.targets["Output"]


@pytest.mark.parametrize(
    ("words", "task", "layers", "changes"),
    [
        ("has learned", TASK, {}, {}),
        ("Output is silent", TASK, {"Output": {"gi_gain": 1.5}}, {}),
        (
            "Hidden is silent (activity 0.000), and learning needs spikes. Lower its gi_gain",
            TASK,
            {"Hidden": {"gi_gain": 1.8}},
            {},
        ),
        ("too faint", kn.Patterns(X / 10, Y), {}, {}),
        ("scaled for an activity of 0.24", kn.Patterns(X / 10, Y), {}, {}),
        ("reach 130, far above 1", kn.Patterns(100 * X + 30, Y), {}, {}),
        (
            "36% of the rows for Input are all zero",
            kn.Patterns(X * (np.arange(25) % 3 > 0)[:, None, None], Y),
            {},
            {},
        ),
        ("48% of the rows repeat", kn.Patterns(X[np.arange(25) // 2], Y), {}, {}),
        ("have stopped firing", TASK, {}, {"lrate": 3}),
        ("0.002, is low", TASK, {}, {"lrate": 0.002}),
        ("rate is 0 on every path", TASK, {}, {"lrate": 0}),
        ("Without RLRate", TASK, {}, {"rlrate": False}),
    ],
)
def test_diagnosis(words, task, layers, changes):
    usual = kn.Network.for_patterns(TASK)
    changed = [x.replace(**layers.get(x.name, {})) for x in usual.layers.values()]
    net = kn.Network(changed, usual.paths.values(), usual.params, **changes)
    assert "Train it first" in net.diagnose()
    net.train(task, 40)
    assert words in net.diagnose()
    assert len(net.diagnose().splitlines()) <= 3
    assert ("has not learned" in net.diagnose()) == (words != "has learned")


def test_diagnosis_of_a_missing_path():
    usual = kn.Network.ra25()
    net = kn.Network(
        usual.layers.values(), [x for x in usual.paths.values() if x.receiver != "Output"]
    )
    net.train(TASK, 1)
    assert "leads from an input to Output" in net.diagnose()


def test_the_tasks():
    overlap = X.reshape(25, 25) @ X.reshape(25, 25).T
    assert set(overlap.diagonal()) == {6}
    assert np.triu(overlap, 1).max() == 3
    task = kn.tasks.distractors(50, linear=False)
    values = task.inputs["Input"].argmax(axis=2) // 2
    assert np.array_equal(
        task.targets["Output"][:, :, 0].argmax(axis=1), values[:, :2].sum(axis=1) % 4
    )
    task = kn.tasks.sequence(50, lag=2)
    assert np.array_equal(task.inputs["Input"][:-2, :, 0], task.targets["Output"][2:, :, 0])
    assert set(kn.tasks.random_pairs(9, 30, 4).targets["Output"].sum(axis=1)) == {4}
