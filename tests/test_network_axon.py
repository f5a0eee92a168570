"""The network against traces recorded from Axon, on every back end.

Axon's exp is approximate, and a spike's upswing magnifies that; hence the limits on voltages.
"""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kinase_nb as kn
from kinase_nb.network import slow
from kinase_nb.network.launch import Launcher
from kinase_nb.network.training import Lesson, advance
from tests.nets import DATA, LAYERS, axon_small, joined, restore, spread

BOTH = pytest.mark.parametrize("name", ["default", "ra25"])
STEP = {"shuffle": False, "progress": False}


def within(ours, theirs, limit, what=""):
    assert_allclose(np.reshape(ours, theirs.shape), theirs, rtol=0, atol=limit, err_msg=what)


def everywhere(variables):
    return [f"{layer}.{variable}" for layer in LAYERS for variable in variables]


def test_one_neuron(backend):
    axon = np.load(DATA / "axon_neuron.npz")
    net = kn.Network([kn.Layer("Input", 1, "input"), kn.Layer("N", 5, fb=0)], [], backend=backend)
    limits = {"Spike": 0, "ISI": 0, "Vm": 2e-2, "VmDend": 2e-2}
    limits |= dict.fromkeys(["Ge", "Gk", "LearnCa", "CaDiff", "CaP", "CaD", "Act"], 1e-4)
    task = kn.Patterns([[0]])
    for cycle, raw in enumerate(axon["GeRaw"]):
        # Set the state so that this cycle has GeRaw as recorded, GeSyn = 5 GeRaw and Gi = 0.7.
        net.step(task, cycles=0)
        net._core.parts()["flight"][2](np.r_[0, raw])
        fade = 0.8 if cycle == 0 else 1
        net["N.GeSyn"], net["N.FSi"] = 5 * raw, (0.8 - raw.mean()) * 6 / 5 / fade
        net["N.SSf"] = 0
        net.step(task, cycles=1, **STEP)
        within(net["N.Gi"], np.full(5, 0.7), 1e-6)
        for variable, limit in limits.items():
            within(net[f"N.{variable}"], axon[variable][cycle], limit, f"{variable} at {cycle}")


@BOTH
def test_one_step_at_a_time(backend, name):
    net, task, axon = axon_small(name, backend)
    of_neurons = [key[6:] for key in axon if key.startswith("cycle.")]
    of_pools = {key[5:].replace("TotalGi", "Gi"): key for key in axon if key.startswith("pool.")}
    limits = {"Spike": 0, "ISI": 0, "Vm": 5e-3, "VmDend": 5e-3, "NmdaCa": 5e-3, "RLRate": 1e-3}
    limits |= dict.fromkeys(["Ge", "Gk", "Gnmda", "GgabaB", "ISIAvg"], 1e-4)
    axon["cycle.Spike"] = axon["spikes"][:2]
    variables, seen = {*of_neurons, *of_pools, "Spike"}, []
    for trial, cycle in np.ndindex(2, 200):
        record = net.step(task, cycles=1, record=everywhere(variables), **STEP)
        seen.append({variable: joined(record, variable) for variable in variables})
        for variable in ("Vm", "VmDend"):
            spread(net, variable, axon[f"cycle.{variable}"][trial, :, :, cycle])

    def ours(variable):
        return np.moveaxis(np.reshape([x[variable] for x in seen], (2, 200, -1, 27)), 1, -1)

    assert len(of_neurons) == 22
    for variable in (*of_neurons, "Spike"):
        within(ours(variable), axon[f"cycle.{variable}"], limits.get(variable, 3e-5), variable)
    for variable, key in of_pools.items():
        within(ours(variable)[:, :, [0, 9, 21]], axon[key], 3e-5, key)


@BOTH
def test_free_run(backend, name):
    net, task, axon = axon_small(name, backend)
    wanted = everywhere(["Spike", "CaSyn"]) + [f"{x}.{y}" for x in net.paths for y in ("DWt", "Tr")]
    for trial in range(3):
        record, theirs = net.step(task, trials=1, record=wanted, **STEP), f"trial{trial}."
        within(np.moveaxis(joined(record, "Spike"), 0, -1), axon["spikes"][trial], 0)
        bins = np.moveaxis(net._core.parts()["bins"][1]()[:, -20:], 1, -1)
        within(bins, axon[theirs + "CaBins"], 1e-5)
        for path in net.paths:
            within(record[f"{path}.DWt"], axon[f"{theirs}{path}.DWt"], 1e-6, path)
            for variable, limit in (("DSWt", 1e-6), ("Wt", 1e-5), ("LWt", 1e-5)):
                key = f"{path}.{variable}"
                within(net[key], axon[theirs + key], limit, key)
        for variable in ("TrgAvg", "ActAvg"):
            within(joined(net, variable), axon[theirs + variable], 1e-5, variable)


@BOTH
def test_the_change_of_target_activity(backend, name):
    """Training uses up DTrgAvg within the trial, so a twin runs each trial without learning."""
    net, task, axon = axon_small(name, backend)
    for trial in range(3):
        twin, lesson = net.copy(), Lesson(task, shuffle=False, learn=False)
        advance([twin._core], lesson, 1, "trials", kn.backends.load(backend), lambda _: None)
        within(joined(twin, "DTrgAvg"), axon[f"trial{trial}.DTrgAvg"], 1e-6)
        net.step(task, trials=1, **STEP)


@BOTH
def test_slow_step(backend, name):
    net, task, axon = axon_small(name, backend)
    net.step(task, cycles=0)
    restore(net, axon, "slow_before")
    launcher = Launcher([net._core], task, kn.backends.load(backend), set())
    slow.slow_step(launcher.arrays, launcher.layout, [net._core.design], 64)
    launcher.fetch()
    for key in (f"{path}.{variable}" for path in net.paths for variable in ("Wt", "LWt", "SWt")):
        within(net[key], axon[f"slow_after.{key}"], 5e-6, key)
    within(net["Hidden.AvgDif"], axon["slow_after.AvgDif"][9:21], 5e-6)


@BOTH
def test_forced_spikes(backend, name):
    if (backend, name) == ("numpy", "default") and not os.environ.get("KINASE_NB_TEST_SLOW"):
        pytest.skip("slow on NumPy, which ra25 covers; set KINASE_NB_TEST_SLOW=1")
    net, task, axon = axon_small(name, backend)
    disagreements, wanted = 0, everywhere(["Vm"])
    for spikes in np.moveaxis(axon["spikes"], -1, 1).reshape(-1, net.params.batch, 27):
        spread(net, "Threshold", np.where(spikes, -200, 200))
        own = joined(net.step(task, cycles=1, record=wanted, **STEP), "Vm") >= -10
        disagreements += np.sum(own != spikes)
    for path in net.paths:
        within(net[f"{path}.Wt"], axon[f"slow_after.{path}.Wt"], 2e-3, path)
    for variable in ("TrgAvg", "ActAvg"):
        within(joined(net, variable), axon[f"slow_after.{variable}"], 1e-5, variable)
    assert disagreements < 0.01 * axon["spikes"].sum()


@pytest.mark.parametrize(
    ("option", "total", "share"),
    [
        ({}, 0.010357, 0.001),
        ({"eligibility": 0.5}, 0.012863, 0.001),
        ({"zero_sum": True}, 0.00013186, 0.01),
        ({"peak_timing": True}, 0.012643, 0.001),
    ],
)
def test_options(backend, option, total, share):
    net, task, _ = axon_small("ra25", backend, **option)
    record = net.step(task, trials=1, record="InputToHidden.DWt", **STEP)
    assert np.abs(record["InputToHidden.DWt"]).sum() == pytest.approx(total, rel=share)
    if "peak_timing" in option:
        moments = net["Hidden.LearnNow"]
        assert_array_equal(np.nonzero(moments > 0), [[0, 0, 0, 1, 1, 1], [2, 4, 11, 1, 6, 7]])
        assert set(moments[moments > 0]) == {181}


def test_the_slow_after_hyperpolarisation(backend):
    net, task, _ = axon_small("default", backend)
    net["Hidden.SahpCa"] = 0.8
    net.step(task, trials=1, **STEP)
    assert_allclose(net["Hidden.Gsahp"], 0.025, rtol=1e-5)
    assert_allclose(net["Hidden.SahpCa"], 0.8 + (net["Hidden.CaD"] - 0.8) / 5, rtol=1e-6)


def test_path_scales():
    core = kn.Network.ra25()._core
    scales = dict(zip((x.name for x in core.layout.paths), core.tables[1][:, 0], strict=True))
    ours = [scales[path.name] for path in core.design.paths]
    assert_allclose(ours, [0.192308, 0.128205, 0.166667, 0.0384615, 0.0384615], rtol=1e-5)


@pytest.mark.parametrize("patterns", ["Axon's", "ours"])
def test_learning_ra25(backend, patterns):
    if backend == "numpy" and not os.environ.get("KINASE_NB_TEST_SLOW"):
        pytest.skip("takes 10 minutes on NumPy; set KINASE_NB_TEST_SLOW=1")
    task = kn.tasks.ra25()
    if patterns == "Axon's":
        if not (folder := os.environ.get("KINASE_NB_SHARED")):
            pytest.skip("KINASE_NB_SHARED names no folder with Axon's patterns")
        table = np.loadtxt(f"{folder}/reference/axon/ra25_patterns.csv", delimiter=",", skiprows=1)
        task = kn.Patterns(table[:, 1:26], table[:, 26:])
    nets = kn.Population([kn.Network.ra25(seed) for seed in range(5)], backend=backend)
    history = nets.train(task, 16, trials_per_epoch=32, progress=False)
    unit_err = history.groupby("epoch").unit_err.mean()
    assert 0.23 < unit_err[0] < 0.27
    assert 0.09 < unit_err[5] < 0.16
    assert unit_err[10] < 0.07
    assert unit_err[15] < 0.03
    nets.train(task, 15, trials_per_epoch=32, stop_early=1, progress=False)
    first_zero = [min([*x.history.query("err == 0").epoch, 100]) for x in nets]
    assert 15 <= np.median(first_zero) <= 30
