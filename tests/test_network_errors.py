"""Bad input gets a message that names the cause, and changes nothing."""

import re

import numpy as np
import pytest

import kinase_nb as kn
from tests.nets import assert_same

TASK = kn.tasks.ra25()
X, Y = TASK.inputs["Input"], TASK.targets["Output"]
IN, OUT = kn.Layer("In", 4, "input"), kn.Layer("Out", 2, "target")

CASES = [
    (lambda _: kn.Patterns({"a": X}, {"b": Y[:3]}), "'a' has 25, 'b' has 3"),
    (lambda _: kn.Patterns([[1, np.nan]]), "inputs['Input'][0, 1] must be a number"),
    (lambda _: kn.Patterns([[1, 2], [3]]), "rows of equal length"),
    (lambda _: kn.Patterns(X, ["cat"] * 25), "targets['Output'] must hold real numbers"),
    (lambda _: kn.Patterns(np.zeros((0, 3))), "a row for each pattern"),
    (lambda _: kn.Patterns({"a": X}, {"a": X}), "both an input and a target"),
    (lambda _: kn.Layer("a", 0), "Layer.shape must be at least 1"),
    (lambda _: kn.Layer("a", 5, "output"), "Layer.kind must be one of"),
    (lambda _: kn.Path("a", "b", connectivity=[[2]]), "only 0 and 1"),
    (lambda _: kn.Network([OUT], []), 'one layer of kind "input"'),
    (lambda _: kn.Network([IN, IN], []), "have the name 'In'"),
    (lambda _: kn.Network([IN, OUT], [kn.Path("In", "out")]), "Did you mean 'Out'?"),
    (lambda _: kn.Network([IN, OUT], [kn.Path("Out", "In")]), "into an input layer"),
    (
        lambda _: kn.Network([IN, OUT], [kn.Path("In", "Out", connectivity=np.eye(2))]),
        "(4, 2), got",
    ),
    (lambda _: kn.Network.ra25(homeostatis=False), "Did you mean 'homeostasis'?"),
    (lambda _: kn.Network.ra25(swt="no"), "swt must be True or False"),
    (lambda _: kn.Network.ra25(peak_offset=30), "at least peak_enable − 1, 39"),
    (lambda _: kn.Network.ra25(plus_ms=55), "a multiple of 10"),
    (lambda _: kn.Network.ra25(seed=-1), "seed must be at least 0"),
    (lambda _: kn.Network.ra25(batch=30).train(TASK, 1), "shorter than one batch of 30"),
    (lambda _: kn.Network.for_patterns(kn.Patterns(X)), "no targets"),
    (lambda _: kn.Network.for_patterns(kn.Patterns(X, np.arange(25))), "a column of its own"),
    (lambda _: kn.Network.for_patterns(TASK, hidden=(9, 0)), "Each of hidden must be at least 1"),
    (lambda net: net.train((X, Y), 1), "task must be a kn.Patterns"),
    (lambda net: net.train(kn.Patterns(X[:, :4], Y), 1), "25 values in a row"),
    (lambda net: net.train(kn.Patterns(X), 1), "no patterns for the target layer 'Output'"),
    (lambda net: net.train(kn.Patterns({"x": X}, Y), 1), "no input layer 'x'. There are: Input"),
    (lambda net: net.train(TASK, -1), "epochs must be at least 0"),
    (lambda net: net.train(TASK, 1, trials_per_epoch=0), "trials_per_epoch must be at least 1"),
    (lambda net: net.predict(X[0]), "got shape (5, 5)"),
    (lambda net: net.step(TASK), "exactly one of"),
    (lambda net: net.step(TASK, trials=1, record="Vm"), "named like 'Output.Vm'"),
    (lambda net: net.step(TASK, trials=1, record="Hidden1.vm"), "Did you mean 'Vm'?"),
    (lambda net: net.step(TASK, trials=1, record={"Hidden1.Vm": 100}), "no index into Hidden1.Vm"),
    (lambda net: net["InputToHidden1.DWt"], "not kept between trials"),
    (lambda net: net.__setitem__("InputToHidden1.Wt", np.eye(3)), "shape (25, 100), got (3, 3)"),
    (lambda net: net.__setitem__("InputToHidden1.Wt", 1.9), "at most twice SWt"),
    (lambda net: net.copy(batch=2), "batch cannot change"),
    (lambda net: net.save("no/such/folder/net"), "there is no folder"),
    (lambda net: kn.Population([net, net]), "twice"),
    (lambda net: kn.Population([net, kn.Network([IN], [])]).train(TASK, 1), "no input layer"),
    (lambda net: net.step(TASK, trials=10**9, record="Hidden1.Vm"), "This recording needs"),
    (lambda _: kn.Network.for_patterns(TASK, hidden=(10**6, 10**6)), "synapses needs"),
    (lambda _: kn.Network.ra25(batch=10**9), "GB is free"),
]


@pytest.mark.parametrize(("call", "words"), CASES, ids=[words for _, words in CASES])
def test_bad_input(call, words):
    net = kn.Network.ra25()
    with pytest.raises((ValueError, TypeError, MemoryError, OSError), match=re.escape(words)):
        call(net)
    assert_same(net, kn.Network.ra25())
