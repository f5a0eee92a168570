"""Networks that several test files use."""

from pathlib import Path

import numpy as np

import kinase_nb as kn

DATA = Path(__file__).parent / "data"
LAYERS = {"Input": slice(0, 9), "Hidden": slice(9, 21), "Output": slice(21, 27)}


def axon_small(name, backend, **changes):
    """One of Axon's two recorded 27-neuron networks, its patterns, and the recording."""
    axon = dict(np.load(DATA / f"axon_small_{name}.npz"))
    if name == "ra25":
        layers = list(kn.Network.ra25().layers.values())
        layers = [layers[0], layers[1].replace(name="Hidden"), layers[3]]
        params, back = kn.NetworkParams.ra25(batch=2), 0.3
    else:
        layers = [
            kn.Layer("Input", 1, "input"),
            kn.Layer("Hidden", 1),
            kn.Layer("Output", 1, "target"),
        ]
        params, back = kn.NetworkParams(), None
    layers = [x.replace(shape=n) for x, n in zip(layers, (9, 12, 6), strict=True)]
    paths = [
        kn.Path("Input", "Hidden"),
        kn.Path("Hidden", "Output"),
        kn.Path("Output", "Hidden", rel=back),
    ]
    net = kn.Network(layers, paths, params, backend=backend, **changes)
    restore(net, axon, "init")
    return net, kn.Patterns(axon["input"].reshape(-1, 9), axon["target"].reshape(-1, 6)), axon


def restore(net, axon, when):
    """Axon's values exactly, which the public setters would round."""
    for key, values in axon.items():
        moment, *owner, variable = key.split(".") if "." in key else (None, None)
        if moment == when and owner:
            net._core.write(owner[0], variable, values)
        elif moment == when:
            spread(net, variable, values)


def spread(net, variable, values):
    for layer, neurons in LAYERS.items():
        net._core.write(layer, variable, values[..., neurons])


def joined(source, variable):
    """A variable of all 27 neurons, from a network or a recording."""
    return np.concatenate([source[f"{layer}.{variable}"] for layer in LAYERS], axis=-1)


def awkward(backend="auto", seed=0, **changes):
    """Two of each kind of layer, sizes that fill no tile, and every kind of path."""
    layers = [
        kn.Layer("A", 37, "input", nominal=0.2),
        kn.Layer("B", (2, 3), "input", nominal=0.3),
        kn.Layer("H", 70),
        kn.Layer("G", 33),
        kn.Layer("Y", 34, "target", nominal=0.2, gi_gain=0.7),
        kn.Layer("Z", 3, "target", nominal=0.3, gi_gain=0.7),
    ]
    paths = [
        kn.Path("A", "H", connectivity=0.5),
        kn.Path("B", "H", delay=0),
        kn.Path("H", "H", connectivity=np.tri(70, k=-1)),
        kn.Path("H", "G", delay=7),
        kn.Path("G", "H"),
        kn.Path("G", "Y"),
        kn.Path("Y", "G", sub_mean=0.5),
        kn.Path("H", "Z"),
    ]
    rng = np.random.default_rng(5)
    inputs = {"A": rng.random((7, 37)) < 0.2, "B": rng.random((7, 2, 3))}
    targets = {"Y": 1.0 * (rng.random((7, 34)) < 0.2), "Z": np.eye(3)[np.arange(7) % 3]}
    targets["Y"][:, 5] = -1
    net = kn.Network(layers, paths, seed=seed, backend=backend, **changes)
    return net, kn.Patterns(inputs, targets)


def contents(net):
    """All that a network holds."""
    core = net._core
    arrays = {name: read() for name, (_, read, _) in core.parts().items()}
    return arrays | {"history": core.history, "clock": np.array([*vars(core.clock).values()])}


def assert_same(a, b):
    a, b = contents(a), contents(b)
    assert a.keys() == b.keys()
    assert [name for name in a if not np.array_equal(a[name], b[name], equal_nan=True)] == []
