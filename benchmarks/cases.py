"""A job for every public function, at any size and on busy or silent input, beside its peer.

A case takes a factor on the size and a rate in Hz, and gives a ``Work``.
"""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import kinase_nb as kn
from benchmarks import peers
from benchmarks.network import SCALE
from benchmarks.recordings import poisson
from benchmarks.sweep import plain_sweep
from tests import plain_rules as plain


@dataclass
class Work:
    ours: Callable  # of ``backend=``, if it has ``backends``
    peer: Callable | float | None = None  # or its seconds, where it cannot run here
    peer_name: str = ""
    same: Callable | None = None  # the part of our result that the peer must give too
    backends: bool = True


def counts(steps, neurons, hz):
    shape = max(10, round(steps)), neurons
    return np.random.default_rng(0).poisson(hz / 1000, shape).astype(float)


@cache
def _folder():
    return tempfile.TemporaryDirectory()


def scratch(name):
    return Path(_folder().name) / name


# Signals and spike counts


def on_arrays(function, peer, same, arrays):
    def make(k, hz):
        given = arrays(k, hz)
        return Work(partial(function, *given, progress=False), partial(peer, *given), "SciPy", same)

    return make


def scan(function, peer, same, count=1):
    return on_arrays(function, peer, same, lambda k, hz: [counts(3100 * k, 171, hz)] * count)


def pairs(function, peer, same):
    return on_arrays(
        function, peer, same, lambda k, hz: (counts(430, round(613 * k), hz), counts(430, 389, hz))
    )


def with_nmda(k, hz):
    spikes = counts(3100 * k, 171, hz)
    return spikes, spikes, -50 - spikes


def temporal_derivative(k, hz):
    levels = np.full(round(2300 * k), hz)
    return Work(
        partial(kn.temporal_derivative, levels, 2 * hz),
        lambda: peers.fast_slow(np.repeat([levels, 2 * levels], [150, 50], axis=0)),
        "SciPy",
        lambda x: x.dwt,
    )


def phases(k, hz):
    levels = np.full(round(2300 * k), float(hz))
    peer = partial(np.repeat, [levels, levels], [150, 50], axis=0)
    return Work(partial(kn.phases, levels, levels), peer, "np.repeat", np.asarray, False)


def spike_trains(k, hz):
    ours = partial(kn.spike_trains, np.full(171, hz), round(3100 * k), progress=False)
    return Work(ours, partial(peers.spike_trains, counts(3100 * k, 171, 0)), "NumPy's generator")


def bin_weights(k, hz):
    steps = iter(
        range(10 * round(400 * k + hz), 10**9, 10)
    )  # never twice, as the last few are kept
    return Work(lambda: kn.impulse_bin_weights(10, next(steps)), backends=False)


def rate_sweep(k, hz):
    rates, trials = np.array([1, hz + 2, 2 * hz + 3, 3 * hz + 4]), 10 * round(53 * k)
    ours = partial(kn.rate_sweep, rates, trials, progress=False)
    peer = partial(plain_sweep, np, "regular", 10_240, 10, trials, rates)
    return Work(ours, peer, "plain NumPy")


# Recordings and protocols


def _binned(spikes):
    table = np.zeros((int(spikes.duration_ms), len(spikes.units)))
    np.add.at(table, (spikes.times_ms.astype(int), spikes.unit_index), 1)
    return table


def recording(rule, params=None, peer=None, same=None, **how):
    def make(k, hz):
        # A silent recording keeps its length, and has a spike in each unit's minute.
        spikes = poisson(83, round(60 * k), hz or 1 / 60)
        ours = partial(kn.plasticity, spikes, rule, params, progress=False, **how)
        return Work(ours, peer and (lambda: peer(_binned(spikes))), "SciPy", same)

    return make


def protocol(k, hz):
    conditions = {"second_hz": [hz, 3 * hz], "first_hz": [2 * hz] * 2}
    ours = partial(kn.protocols.predict, "two_phases", conditions, runs=round(170 * k))
    return Work(partial(ours, progress=False), backends=False)


# Networks and rules


def network(work, axon_ms, members=1):
    def make(k, hz):
        task = kn.tasks.ra25()[np.arange(max(1, round(110 * k / members))) % 25]
        task = kn.Patterns(task.inputs["Input"] * bool(hz), task.targets["Output"] * bool(hz))

        def ours(backend):
            nets = [kn.Network.ra25(seed, backend=backend) for seed in range(members)]
            return work(kn.Population(nets, backend=backend) if members > 1 else nets[0], task)

        return Work(ours, axon_ms and axon_ms * members * len(task) / 1000, "Axon, scaled")

    return make


def one_epoch(net, task):
    return net.train(task, 1, progress=False)


def table(k, hz):
    x = counts(730 * k, 47, 20 * hz)
    x[1::2, 0] += 1
    return x


def estimator(make_rule, loop, units):
    def make(k, hz):
        x, steps = table(k, hz) / 7, round(9000 * k)
        rule = make_rule().set_params(n_steps=steps, learning_rate=1e-3, progress=False)
        samples, w = x[np.arange(steps) % len(x)], np.full((units, 47), 0.02)
        return Work(
            lambda backend: rule.set_params(backend=backend).fit(x),
            lambda: loop(w.copy(), samples, 1e-3),
            "a NumPy loop",
        )

    return make


def rule(loop, units):
    return estimator(lambda: plain.estimators(kn.rules, units)[loop], loop, units)


def own_hebb(x, y, w):
    return x * y


def fit_many(k, hz):
    x, seeds = table(1, hz) / 7, range(round(70 * k))
    rule = kn.rules.CPCA(7, winners=2, learning_rate=1e-3, n_steps=730, progress=False)
    return Work(
        lambda backend: kn.rules.fit_many(rule.set_params(backend=backend), x, seeds=seeds),
        lambda: [plain.cpca(np.full((7, 47), 0.02), x, 1e-3) for _ in seeds],
        "a NumPy loop",
    )


def rate_network(k, hz):
    x = np.minimum(table(k, hz), 1)
    new = partial(kn.RateNetwork, (47, 29, 5))
    net, samples = new(), list(zip(x, x[:, :5], strict=True))
    return Work(
        lambda backend: new(backend=backend).train(x, x[:, :5], 1, progress=False),
        partial(plain.rate_network, net.weights, net.biases, samples, "chl", 0.5),
        "a NumPy loop",
    )


def classifier(k, hz):
    x = table(k / 3, hz)
    y, how = np.arange(len(x)) % 2, {"epochs": 1, "random_state": 0, "progress": False}
    return Work(
        lambda backend: kn.KinaseClassifier(backend=backend, **how).fit(x, y),
        partial(LogisticRegression().fit, x, y),
        "logistic regression",
    )


def sweep(k, hz):
    rates, task = np.linspace(0.02, 0.2, max(2, round(14 * k))), kn.tasks.ra25()
    task = kn.Patterns(task.inputs["Input"] * bool(hz), task.targets["Output"] * bool(hz))
    train = {"task": task, "epochs": 1}
    return Work(
        partial(kn.sweep, kn.Network.ra25, {"lrate": rates}, train=train, progress=False),
        lambda: [one_epoch(kn.Network.ra25(lrate=x), task) for x in rates],
        "a loop over our networks",
    )


# Files


def _spike_table(k, hz):
    return poisson(83, round(700 * k), hz or 1 / 60).to_frame().round(2)


def read_spikes(k, hz):
    _spike_table(k, hz).to_csv(path := scratch(f"spikes {hz}.csv"), index=False)
    return Work(partial(kn.read_spikes, path), partial(pd.read_csv, path), "read_csv", None, False)


def spikes_from_arrays(k, hz):
    frame = _spike_table(k, hz)
    times, units = frame["time_ms"].to_numpy(), frame["unit"].to_numpy()
    return Work(partial(kn.Spikes, times, units), backends=False)


def read_patterns(k, hz):
    frame = pd.DataFrame(table(30 * k, hz)).add_prefix("x")
    frame.to_csv(path := scratch(f"table {hz}.csv"), index=False)
    ours = partial(kn.read_patterns, path, targets=["x0"])
    return Work(ours, partial(pd.read_csv, path), "read_csv", backends=False)


def export(k, hz):
    frame, path = _spike_table(k / 10, hz), scratch("export.csv")
    ours, peer = partial(kn.export, frame, path), partial(frame.to_csv, path, index=False)
    return Work(ours, peer, "to_csv", backends=False)


def on_file(work):
    def make(k, hz):
        layers = [kn.Layer("A", round(310 * k), "input"), kn.Layer("B", 290)]
        net = kn.Network(layers, [kn.Path("A", "B", connectivity=1 if hz else 0.1)])
        net.save(saved := scratch(f"net {hz}.npz"))
        net.save_weights(weights := scratch(f"net {hz}.wts"))
        return Work(*work(net, saved, weights), backends=False)

    return make


def _saving_weights(net, _, path):
    document = json.loads(path.read_bytes())
    return partial(net.save_weights, path), lambda: path.write_text(json.dumps(document)), "json"


def _reading_weights(_, __, path):
    return partial(kn.read_weights, path), lambda: json.loads(path.read_bytes()), "json"


CASES = {
    "phases": phases,
    "fast_slow": scan(kn.fast_slow, peers.fast_slow, lambda x: x.dwt),
    "temporal_derivative": temporal_derivative,
    "cascade": scan(kn.cascade, peers.cascade, lambda x: x.delta),
    "casyn": scan(kn.casyn, peers.casyn, np.asarray),
    "calcium": on_arrays(kn.calcium, peers.calcium, lambda x: x.total, with_nmda),
    "synapse": scan(kn.synapse, peers.synapse, lambda x: x.dw, 2),
    "spike_trains": spike_trains,
    "credit": pairs(kn.credit, peers.credit, lambda x: x.cad),
    "binned_credit": pairs(kn.binned_credit, partial(peers.credit, bin_ms=10), lambda x: x.cad),
    "impulse_bin_weights": bin_weights,
    "weight_change": pairs(kn.weight_change, peers.weight_change, lambda x: x.dw),
    "stdp": pairs(kn.stdp, peers.stdp, np.asarray),
    "rate_sweep": rate_sweep,
    "plasticity": recording("kinase", None, peers.plasticity, lambda x: x.dw),
    "plasticity, BCM": recording("bcm", kn.HebbParams(theta_hz=20), peers.bcm),
    "plasticity, 50 surrogates": recording("kinase", surrogates=50, jitter_ms=400),
    "protocols.predict": protocol,
    "Network.train": network(one_epoch, 76 * SCALE),
    "Network.test": network(lambda net, task: net.test(task, progress=False), None),
    "Network.predict": network(lambda net, task: net.predict(task, progress=False), None),
    "Population.train": network(one_epoch, 39 * SCALE, members=3),
    "KinaseClassifier.fit": classifier,
    "sweep": sweep,
    "Hebb": rule(plain.hebb, 7),
    "Oja": rule(plain.oja, 7),
    "Sanger": rule(plain.sanger, 7),
    "BCM": rule(plain.bcm, 7),
    "CPCA": rule(plain.cpca, 23),
    "Competitive": rule(plain.hard, 23),
    "SOM": rule(plain.som, 115),
    "Custom": estimator(lambda: kn.rules.Custom(own_hebb, 7), plain.hebb, 7),
    "fit_many": fit_many,
    "RateNetwork.train": rate_network,
    "Spikes": spikes_from_arrays,
    "read_spikes": read_spikes,
    "read_patterns": read_patterns,
    "export": export,
    "Network.save": on_file(lambda net, path, _: [partial(net.save, path)]),
    "Network.load": on_file(lambda _, path, __: [partial(kn.Network.load, path)]),
    "Network.save_weights": on_file(_saving_weights),
    "read_weights": on_file(_reading_weights),
}
