"""Rate networks: the change between the phases against backpropagation's error, and its fading."""

from typing import Annotated, Any

import numpy as np

from kinase_nb import checks, tasks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.online.rate_network import RateNetwork
from kinase_nb.results import Result


class PhaseGradient(Result):
    change: Annotated[Array, "h⁺ − h⁻ over the feedback's strength; (network, pattern, unit)"]
    delta: Annotated[Array, "backpropagation's δ for the same units"]
    cosine: Annotated[float, "the median cosine between the two; 0 if nothing changes"]


class VanishingGradients(Result):
    size: Annotated[dict[str, Array], "length of δ in each hidden layer, over that in the top one"]


def phase_gradient(
    weights: float = 1, feedback: float = 1, *, seed: int = 0, backend: BackendName = "auto"
) -> PhaseGradient:
    """Twenty untrained 4–8–2 networks, whose weights lie within ±``weights``."""
    task, reach = tasks.associator("impossible"), checks.number("weights", weights, 0)
    rules: tuple[Any, ...] = "generec", "backprop"  # from the same seeds, so with the same weights
    seeds = range(20 * checks.whole("seed", seed, 0), 20 * seed + 20)
    how: dict[str, Any] = {"feedback": feedback, "weights": (-reach, reach), "backend": backend}
    two_way, one_way = (
        RateNetwork((4, 8, 2), rule, seed=seeds, **how).phases(
            task.inputs["Input"], task.targets["Output"]
        )
        for rule in rules
    )
    change, delta = (two_way.plus[1] - two_way.minus[1]) / (feedback or 1), one_way.delta[1]
    lengths = np.linalg.norm(change, axis=-1) * np.linalg.norm(delta, axis=-1)
    cosine = np.median((change * delta).sum(axis=-1) / np.maximum(lengths, 1e-30))
    return PhaseGradient(change, delta, float(cosine))


def vanishing_gradients(
    layers: int = 8, variance: float = 0.02, *, seed: int = 0, backend: BackendName = "auto"
) -> VanishingGradients:
    """Send a random error back through layers of 100 logistic or rectified linear units."""
    rng, reach = (
        np.random.default_rng(checks.whole("seed", seed, 0)),
        (3 * checks.number("variance", variance, 1e-4, 1)) ** 0.5,
    )
    x, noise = rng.random((2, 1, 100))
    sizes, size = [100] * (2 + checks.whole("layers", layers, 1, 16)), {}
    kinds: tuple[Any, ...] = "logistic", "relu"
    for kind in kinds:
        net = RateNetwork(
            sizes, "backprop", activation=kind, weights=(-reach, reach), seed=seed, backend=backend
        )
        target = np.clip(net.predict(x) + 0.1 * (noise - 0.5), 0, 1)
        lengths = np.linalg.norm(net.phases(x, target).delta[1:-1], axis=(1, 2))
        size[kind] = lengths / lengths[-1]
    return VanishingGradients(size)
