"""The network lab, driven through its controls."""

import asyncio
import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kinase_nb as kn
from kinase_nb import widgets
from kinase_nb.widgets.lab import SWITCHES
from tests.explorers import stops
from tests.nets import assert_same
from tests.test_explorers import check


def press(lab, *labels):
    for label in labels:
        lab.buttons[label].click()
        check(lab)


def as_coded(lab, **names):
    exec(lab.code, names := {"kn": kn, **names})
    return names["net"]


@pytest.mark.parametrize("task", kn.experiments.SETUPS)
def test_steps_equal_the_code_shown(task):
    lab = widgets.network_lab()
    lab.set(task=task, homeostasis=False, rate=2, seeds=2)
    press(lab, "+1 ms", "+ Trial", "+10 ms", "+ Epoch", "+10 ms", "+10 ms")
    assert "Epoch 2, trial 1 of" in lab.readout
    assert "20 ms, minus phase" in lab.readout
    assert_same(lab.result.net, as_coded(lab))


def test_the_plots_show_the_neuron_and_the_synapse_picked():
    lab = widgets.network_lab()
    lab.set(path="OutputToHidden2", neuron=61, sender=20)
    press(lab, "+10 ms", "+ Trial")
    wanted = {
        "Hidden2.Vm": 61,
        "Output.CaSyn": 20,
        "OutputToHidden2.Wt": (20, 61),
        "Output.Spike": None,
    }
    record = kn.Network.ra25().step(kn.tasks.ra25(), trials=2, record=wanted)
    assert_array_equal(lab.data["neuron"]["Vm"], record["Hidden2.Vm"][200:])
    assert_array_equal(lab.data["synapse"]["sender"], record["Output.CaSyn"][200:])
    assert_array_equal(lab.data["history"]["Wt"][1:], record["OutputToHidden2.Wt"])
    assert len(lab.data["target spikes"]["neuron"]) == record["Output.Spike"][200:].sum()
    lab.panels[5].on_tap(7.2, 2.9)
    assert (lab.values["sender"], lab.values["neuron"]) == (3, 7)
    lab.panels[2].on_tap(100, 249.4)
    assert [lab.values[x] for x in ("layer", "neuron", "path")] == ["Output", 24, "Hidden2ToOutput"]


def test_earlier_runs_stay_in_their_colours_and_seeds_make_a_band():
    async def use():
        lab = widgets.network_lab()
        lab.set(speed=None)
        press(lab, "Run")
        await lab.task
        usual = lab.data["run 1"]["mean"]
        assert (len(usual), usual[-5:].mean() > 0.95) == (40, True)
        lab.set(contrast=False, seeds=3)
        press(lab, "Run")
        await lab.task
        assert_array_equal(lab.data["run 1"]["mean"], usual)
        assert lab.pane.frame["renamed"]["run 2"] == "no contrast (3 seeds)"
        assert (lab.data["run 2"]["low"] < lab.data["run 2"]["high"]).any()
        press(lab, "Clear earlier runs", "Diagnose")
        assert len(lab.data["run 1"]["mean"]) == 0
        assert lab.status.value.startswith("The network has")

    asyncio.run(use())


@pytest.mark.parametrize(
    "stop",
    [
        lambda x: press(x, "Pause"),
        lambda x: press(x, "+1 ms"),
        lambda x: x.pane._receive(None, {"views": 0}, []),  # its cell is cleared
        lambda x: x.set(swt=False),
    ],
)
def test_a_run_stops(stop):
    async def use():
        lab = widgets.network_lab()
        press(lab, "Run", "Run")
        await asyncio.sleep(0.05)
        net = lab.result.net
        stop(lab)
        cycle = net.cycle
        await lab.task
        assert 200 < net.cycle == cycle < 40 * 25 * 200

    asyncio.run(use())


def test_any_controls_in_any_order():
    async def use():
        lab, rng = widgets.network_lab(), random.Random(1)
        first = repr(lab)
        for _ in range(150):
            name = rng.choice([*lab.controls, *lab.buttons])
            if name in lab.buttons:
                press(lab, name)
            elif name != "seeds":
                control = lab.controls[name]
                control.value = (
                    not control.value if name in SWITCHES else rng.choice(stops(control))
                )
                check(lab)
            await asyncio.sleep(0)
        press(lab, "Reset")
        assert repr(lab) == first

    asyncio.run(use())


def test_your_own_patterns():
    task = kn.Patterns(
        {"<b>wide</b>": np.random.default_rng(0).random((30, 300))}, np.arange(30) % 2
    )
    lab = widgets.network_lab(task)
    press(lab, "+ Trial")
    assert lab.pane.frame["renamed"]["Weights"] == "<b>wide</b> → Hidden (1 in 3 shown)"
    assert_same(lab.result.net, as_coded(lab, task=task))
    assert "image/png" in lab._repr_mimebundle_()
