"""What the network promises: exact stepping, populations, prediction, recording, mechanisms."""

import copy
import signal
from unittest import mock

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import kinase_nb as kn
from kinase_nb.network import variables
from kinase_nb.network.launch import Launcher
from tests import reference
from tests.nets import assert_same, awkward, axon_small, contents

EVERYTHING = {
    "batch": 2,
    "slow_every": 4,
    "peak_timing": True,
    "trace_tau": 2,
    "eligibility": 0.5,
    "adapt_inhibition": True,
    "lrate_decay": 20,
}
STEPS = st.lists(
    st.one_of(
        st.tuples(st.just("cycles"), st.integers(0, 450)),
        st.tuples(st.sampled_from(["trials", "epochs"]), st.integers(0, 2)),
    ),
    min_size=1,
    max_size=6,
)


def test_the_public_interface():
    task, net = kn.tasks.ra25(seed=0), kn.Network.ra25(seed=1)
    history = net.train(task, epochs=60)
    assert list(history) == ["epoch", "err", "unit_err", "cor_sim", "accuracy"]
    assert (len(history), net.cycle) == (60, 60 * 25 * 200)
    answer = net.predict(task)["Output"]
    assert answer.shape == (25, 5, 5)
    assert np.mean((answer > 0.5) == task.targets["Output"]) > 0.99
    assert list(net.train(task, 2).epoch) == [60, 61]


@given(STEPS, st.sampled_from([{}, EVERYTHING, {"credit": "exact"}]))
def test_any_steps_with_any_recording_equal_one_long_run(steps, options):
    (net, task), (whole, _) = awkward(**options), awkward(**options)
    for n, (unit, count) in enumerate(steps):
        net.step(task, **{unit: count}, record=[["H.RLRate"], [], ["HToG.DWt", "AToH.Syn"]][n % 3])
    whole.step(task, cycles=net.cycle)
    assert_same(net, whole)


def test_stepping_on_each_back_end(backend):
    (net, task, _), (whole, _, _) = (axon_small("ra25", backend, slow_every=2) for _ in range(2))
    for cycles in (1, 149, 49, 2, 199):
        net.step(task, cycles=cycles)
    whole.step(task, trials=2)
    assert_same(net, whole)


@pytest.mark.parametrize("options", [{}, EVERYTHING, {"credit": "exact", "peak_timing": True}])
def test_the_back_ends_agree_cycle_by_cycle(backend, options):
    """Across tiles of another width. Voltages are copied over, lest a spike move."""
    (net, task), (reference_net, _) = awkward(backend, **options), awkward("numba", **options)
    for _ in range(205):
        for each in (net, reference_net):
            each.step(task, cycles=1)
        for name in (f"{layer}.{x}" for layer in net.layers for x in ("Vm", "VmDend")):
            assert_allclose(net[name], reference_net[name], atol=0.02)
            net[name] = reference_net[name]
    ours, theirs = contents(net), contents(reference_net)
    assert all(theirs[f"path{n}.DSWt"].any() for n in range(8))
    for name, values in theirs.items():
        assert_allclose(ours[name], values, rtol=1e-3, atol=1e-4, err_msg=name)


def test_the_number_of_threads_changes_no_bit():
    nets = []
    for threads in (1, 2, 5):
        net, task = awkward("numba", **EVERYTHING | {"batch": 7})
        with (
            mock.patch.object(numba, "get_num_threads", return_value=threads),
            mock.patch("kinase_nb.backends.numba_backend._TILES_PER_WORKER", 1),
        ):
            net.train(task, 3)
        nets.append(net)
    assert_same(nets[0], nets[1])
    assert_same(nets[0], nets[2])


def test_a_member_of_a_population_ends_as_it_would_alone():
    options = [{}, {"lrate": 0.2}, {"swt": False}, {"peak_timing": True}, {"contrast": False}]
    options += [{"zero_sum": True}, {"batch": 3}, {"credit": "exact"}, {"feedback": False}]
    task = awkward()[1]
    alone = [awkward(seed=n, slow_every=10, **x)[0] for n, x in enumerate(options)]
    alone[2].step(task, cycles=333)
    population = kn.Population(net.copy() for net in alone)
    history = population.train(task, 4)
    for index, (net, member) in enumerate(zip(alone, population, strict=True)):
        own = net.train(task, 4)
        assert_same(net, member)
        assert_array_equal(history[history.network == index].cor_sim, own.cor_sim)
        assert_array_equal(population.predict(task[0])["Y"][index], net.predict(task[0])["Y"])
    assert history.cor_sim.nunique() == len(history)


def test_early_stopping_is_for_each_member():
    population = kn.Population(kn.Network.ra25(seed, lrate=x) for seed, x in enumerate([0.06, 0]))
    population.train(kn.tasks.ra25(), 70, stop_early=True)
    errors = population[0].history.err.to_numpy()
    assert np.flatnonzero(errors[1:] + errors[:-1] == 0).tolist() == [len(errors) - 2]
    assert len(population[1].history) == 70


@pytest.mark.parametrize(("batch", "per_epoch"), [(1, None), (3, None), (2, 10)])
def test_the_stream_is_made_of_shuffled_passes(batch, per_epoch):
    layers = [kn.Layer("Input", 7, "input")]
    net, task = kn.Network(layers, [], batch=batch, minus_ms=10, plus_ms=10), kn.Patterns(np.eye(7))
    record = net.step(
        task, epochs=21, record="Input.Ext", every="trial", trials_per_epoch=per_epoch
    )
    passes = record["Input.Ext"].argmax(axis=-1).reshape(-1, 7)
    assert len(passes) == 3 * (per_epoch or 7)
    assert_array_equal(np.sort(passes), np.tile(np.arange(7), (len(passes), 1)))
    assert len(np.unique(passes, axis=0)) > 0.9 * len(passes)
    assert len(net.history) == 21


def test_predict_and_test_change_nothing_and_rows_are_independent():
    net, task = awkward(**EVERYTHING)
    net.step(task, cycles=1234)
    before, answer = net.copy(), net.predict(task)
    assert len(net.test(task, "H.Vm").scores) == 7
    assert_same(net, before)
    assert answer["Y"].any()
    for rows in ([3], [6, 0, 0, 2], slice(None, None, -1)):
        inputs = dict(task[rows].inputs)
        assert_array_equal(net.predict(inputs)["Y"], answer["Y"][rows])


def test_scores_follow_their_definitions():
    net, task = kn.Network.ra25(), kn.tasks.ra25()
    net.train(task, 6)
    record = net.test(task, ["Output.ActM", "Output.ActP"])
    minus, plus, target = *record.values(), task.targets["Output"].reshape(25, 25) > 0
    wrong = (minus > 0.5) != target
    assert_allclose(record.scores.unit_err, wrong.mean(axis=1))
    assert_array_equal(record.scores.err, wrong.any(axis=1))
    ranked = [row[on].min() > row[~on].max() for row, on in zip(minus, target, strict=True)]
    assert_array_equal(record.scores.accuracy, ranked)
    assert 0 < np.mean(ranked) < 1
    layer_mean = net.test(task, "Output.Act", "cycle")["Output.Act"].mean(axis=1, keepdims=True)
    a, b = minus - layer_mean[148::200], plus - layer_mean[198::200]
    cosine = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    assert_allclose(record.scores.cor_sim, cosine, atol=1e-5)


@pytest.mark.parametrize("batch", [1, 2])
def test_every_variable_can_be_recorded(batch):
    net, task = awkward(batch=batch)
    names = [f"H.{x}" for x in variables.MEANINGS] + [f"AToH.{x}" for x in variables.OF_SYNAPSES]
    twin, items = net.copy(), (2,) * (batch > 1)
    record = net.step(task, trials=2, record=names)
    assert record["H.Vm"].shape == (400, *items, 70)
    assert record["H.TrgAvg"].shape == (2, 70)
    assert record["AToH.Syn"].shape == (2, *items, 37, 70)
    for name in set(names) - {"AToH.DWt", "AToH.Syn", "AToH.Tr"}:
        assert_array_equal(record[name][-1], net[name], err_msg=name)
    assert_allclose(record["AToH.DWt"].sum(axis=0), net["AToH.DSWt"], atol=1e-8)
    picks = {"H.Vm": [69, 2], "H.Spike": 5, "AToH.Wt": (3, slice(4)), "AToH.Syn": ([1, 2], [3, 4])}
    picked = twin.step(task, trials=2, record=picks, every="trial")
    assert_array_equal(picked["H.Vm"], record["H.Vm"][199::200][..., [69, 2]])
    assert_array_equal(picked["H.Spike"], record["H.Spike"][199::200, ..., 5])
    assert_array_equal(picked["AToH.Wt"], record["AToH.Wt"][:, 3, :4])
    assert_array_equal(picked["AToH.Syn"], record["AToH.Syn"][..., [1, 2], [3, 4]])


def test_exact_credit_is_the_cascade_at_every_synapse():
    net, task = awkward(credit="exact")
    record = net.step(
        task, trials=5, record=["H.Spike", "G.Spike", "Z.Spike", "HToG.Syn", "HToZ.Syn"]
    )
    _, cad = reference.credit(record["H.Spike"], record["G.Spike"])
    assert cad.max() > 1
    assert_allclose(record["HToG.Syn"][-1], cad, atol=1e-4)
    cap, cad = reference.credit(record["H.Spike"], record["Z.Spike"])
    assert_allclose(record["HToZ.Syn"][-1], cap - cad, atol=1e-4)


@pytest.mark.parametrize("credit", ["bins", "rates", "sender"])
def test_the_other_kinds_of_credit_and_its_trace(credit):
    net, task = awkward(credit=credit, trace_tau=4)
    record = net.step(task, trials=1, record=["H.CaSyn", "G.CaSyn", "HToG.Syn", "HToG.Tr"])
    sent, own = (record[f"{x}.CaSyn"][30:190].reshape(16, 10, -1).mean(axis=1) for x in "HG")
    own = {"bins": own, "rates": 0 * own + own.mean(axis=0), "sender": 0 * own + 0.4}[credit]
    assert_allclose(record["HToG.Syn"][0], sent.T @ own / 2, atol=1e-5)
    assert_allclose(net["HToG.Tr"], record["HToG.Syn"][0] / 4 * (net["G.CaD"] > 0.1), atol=1e-6)


def test_the_eligibility_trace_once_a_trial():
    net, task = awkward(eligibility=0.5, eligibility_per="trial")
    record = net.step(task, trials=6, record=["H.CaD", "H.ETrace"], every="trial")
    wanted = reference.leaky(np.diff(record["H.CaD"], axis=0, prepend=0), 4)
    assert_allclose(record["H.ETrace"], wanted, atol=1e-6)


def test_inhibition_adapts_every_thousand_items():
    layers = [kn.Layer("Input", 25, "input"), kn.Layer("Busy", 20, nominal=0.001, gi_gain=0.5)]
    layers += [kn.Layer("Faint", 20, nominal=1)]
    paths, task = [kn.Path("Input", x.name) for x in layers[1:]], kn.Patterns(np.tri(25)[2:6])
    for switch, busy, faint in ((True, 1.01, 0.99), (False, 1, 1)):
        net = kn.Network(layers, paths, adapt_inhibition=switch)
        net.step(task, trials=999)
        assert_array_equal(net["Busy.GiMult"], 1)
        net.step(task, trials=1)
        assert_allclose([net[f"{x}.GiMult"][0] for x in net.layers], [1, busy, faint])


CHANGES = {
    **dict.fromkeys(["hidden_learning", "feedback", "rlrate", "soft_bound", "contrast"], False),
    **dict.fromkeys(["swt", "homeostasis"], False),
    **dict.fromkeys(["zero_sum", "peak_timing"], True),
    **dict.fromkeys(["nmda", "vgcc", "gabab", "mahp", "a_type", "kna", "decay", "long_decay"], 0),
    **dict.fromkeys(["magnesium", "swt_share", "target_rate", "scaling_rate", "ca_threshold"], 0),
    **{"error": "spikes", "hebbian": 0.1, "rlrate_form": "sum", "eligibility": 1, "credit_ms": 50},
    **{"syn_threshold": 1, "lrate_decay": 5, "high_mean_decay": 0.5, "contrast_exponent": 3},
    "spike_cascade": kn.CascadeParams(cap_tau=20),
    "rule": kn.RuleParams(cascade=kn.CascadeParams(cap_tau=20)),
}


@pytest.mark.parametrize("name", CHANGES)
def test_every_switch_does_something(name):
    (usual, task), (changed, _) = (
        awkward(slow_every=7),
        awkward(slow_every=7, **{name: CHANGES[name]}),
    )
    for net in (usual, changed):
        net.train(task, 2)
    assert np.abs(usual["AToH.Wt"] - changed["AToH.Wt"]).max() > 1e-6


def test_missing_synapses_stay_missing_and_weights_stay_consistent():
    net, task = awkward(lrate=1, zero_sum=True, slow_every=5)
    absent = {name: net[f"{name}.SWt"] == 0 for name in net.paths}
    assert_array_equal((~absent["AToH"]).sum(axis=0), 18)
    assert_array_equal(absent["HToH"], np.tri(70, k=-1) == 0)
    net.train(task, 10)
    for name, missing in absent.items():
        wt, lwt, swt = (net[f"{name}.{x}"] for x in ("Wt", "LWt", "SWt"))
        assert not np.any([wt[missing], swt[missing]])
        assert 0 <= lwt.min() <= lwt.max() <= 1
        assert_allclose(wt, swt * kn.equations.contrast(lwt, 6), atol=1e-6)


def test_the_scale_of_a_partial_path():
    """18 inputs of which a fifth are expected on: 4, and 2 more for chance. Rel is 1 of 2.2."""
    core = awkward()[0]._core
    assert core.tables[1][0, 0] == pytest.approx(1 / 2.2 / 6)


def test_a_new_network():
    net = kn.Network.ra25(seed=3)
    assert_array_equal(net["Hidden2ToHidden1.Wt"], net["Hidden1ToHidden2.Wt"].T)
    assert_allclose(net["InputToHidden1.SWt"].mean(axis=0), 0.5, atol=1e-6)
    assert_array_equal(net["Hidden2ToOutput.SWt"], 0.5)
    assert_allclose(np.sort(net["Hidden1.TrgAvg"]), np.linspace(0.5, 2, 100), rtol=1e-6)
    assert_same(net, kn.Network.ra25(seed=3))
    assert not np.allclose(net["InputToHidden1.Wt"], kn.Network.ra25(seed=4)["InputToHidden1.Wt"])


def test_a_negative_target_leaves_its_neuron_free():
    net, task = awkward()
    net.step(task, trials=1)
    assert_array_equal(net["Y.Clamped"], np.arange(34) != 5)


def test_setting_weights_and_changing_settings_keep_the_effective_weights():
    net, _ = awkward()
    net["HToG.Wt"] = wanted = 0.9 * net["HToG.Wt"]
    net["HToG.SWt"] = 0.6
    for each, exponent in ((net, 6), (net.copy(contrast=False, credit_ms=600), 1)):
        assert_array_equal(each["HToG.Wt"], wanted)
        assert_allclose(0.6 * kn.equations.contrast(each["HToG.LWt"], exponent), wanted, atol=1e-6)


def test_a_deep_copy_is_independent():
    net, task = awkward()
    net.train(task, 1)
    twin = copy.deepcopy(net)
    twin.train(copy.deepcopy(task), 1)
    net.train(task, 1)
    assert_same(net, twin)


@pytest.fixture
def ctrl_c():
    """A process that was started in the background ignores the signal."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("together", [False, True])
def test_an_interrupt_leaves_a_network_that_goes_on_exactly(backend, together):
    (net, task, _), (whole, _, _) = (axon_small("ra25", backend, slow_every=2) for _ in range(2))
    run = Launcher.run

    def interrupted(self, start, *args):
        if start == 200:
            signal.raise_signal(signal.SIGINT)
        return run(self, start, *args)

    trainee = kn.Population([net, net.copy()], backend=backend) if together else net
    with mock.patch.object(Launcher, "run", interrupted), pytest.raises(KeyboardInterrupt):
        trainee.train(task, 1)
    assert net.cycle == 400
    net.step(task, trials=1)
    whole.step(task, trials=3)
    assert_same(net, whole)


def test_progress_rises_to_one():
    shares = []
    kn.Population([kn.Network.ra25(), kn.Network.ra25(batch=2)]).train(
        kn.tasks.ra25(), 12, progress=shares.append
    )
    assert len(shares) > 4
    assert shares == sorted(shares)
    assert shares[-1] == 1


@settings(max_examples=15)
@given(
    st.integers(1, 70), st.integers(1, 70), st.integers(1, 50), st.floats(0, 100), st.integers(0, 3)
)
def test_any_size_and_any_rate_stay_finite(inputs, hidden, batch, lrate, delay):
    layers = [kn.Layer("I", inputs, "input"), kn.Layer("H", hidden), kn.Layer("O", 1, "target")]
    paths = [kn.Path(a, b, delay=delay) for a, b in ("IH", "HH", "HO", "OH")]
    net = kn.Network(layers, paths, batch=batch, lrate=lrate)
    rng = np.random.default_rng(0)
    task = kn.Patterns({"I": 3 * rng.random((50, inputs))}, {"O": rng.random(50)})
    net.train(task, 5)
    assert all(np.isfinite(values).all() for values in contents(net).values())
    assert_allclose(net["H.ActAvg"], net["H.ActAvg"].clip(0, 1), atol=1e-9)
