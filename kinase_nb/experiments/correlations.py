"""Hebbian learning finds correlations: a worked exercise, a cloud of points, and CPCA."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

import kinase_nb as kn
from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.equations.hebbian import bcm, cpca, hebb
from kinase_nb.results import Result

_PATTERNS = np.array([[1, 1, -1], [-1, -1, -1], [-1, -1, 1], [1, 1, 1]], float)


class ThreeInputs(Result):
    x: Annotated[Array, "the input at each step"]
    y: Annotated[Array, "the unit's response to it"]
    weights: Annotated[Array, "at the start and after each step"]
    direction: Annotated[Array, "the same, at length 1"]


class PrincipalAxes(Result):
    points: Annotated[Array, "the data"]
    axes: Annotated[Array, "their principal components, as rows"]
    steps: Annotated[Array, "steps done at each frame"]
    direction: Annotated[Array, "each unit's weights at length 1; (frame, unit, input)"]
    log10_length: Annotated[Array, "their real length"]
    cosine: Annotated[Array, "|cosine| of unit n with component n"]


class ConditionalWeights(Result):
    steps: Annotated[Array, "steps done at each frame"]
    weights: Annotated[Array, "(frame, input)"]
    goal: Annotated[Array, "P(x | y) in force at each frame"]


def _unit_length(weights: Array) -> Array:
    return weights / np.maximum(np.linalg.norm(weights, axis=-1, keepdims=True), 1e-300)


def three_inputs(
    steps: int = 4, learning_rate: float = 1, *, backend: BackendName = "auto"
) -> ThreeInputs:
    """The page's exercise. The first two inputs always agree, and the third is independent."""
    how: dict[str, Any] = {"shuffle": False, "center": False, "record_every": 1, "backend": backend}
    rule = kn.rules.Hebb(learning_rate=learning_rate, n_steps=steps, init=[[0.1] * 3], **how)
    weights, x = rule.fit(_PATTERNS).history_[:, 0], _PATTERNS[np.arange(steps) % 4]
    return ThreeInputs(x, (x * weights[:-1]).sum(axis=1), weights, _unit_length(weights))


def principal_axes(
    rule: str | Callable[..., Any] = "hebb",
    learning_rate: float = 0.004,
    *,
    stretch: float = 2,
    shift: float = 0,
    seed: int = 0,
    backend: BackendName = "auto",
) -> PrincipalAxes:
    """3,000 steps on a cloud that is ``stretch`` times as long as it is wide.

    ``rule`` is "hebb", "oja", "sanger" or an update function. ``shift`` moves the cloud off the
    origin, along its short axis; the rules are not told.
    """
    axes = np.array([[0.8, 0.6], [-0.6, 0.8]])
    points = np.random.default_rng(checks.whole("seed", seed, 0)).normal(size=(1000, 2))
    points = np.linalg.qr(points - points.mean(axis=0))[0] * 1000**0.5  # exactly uncorrelated
    points = points * [1.2, 1.2 / checks.number("stretch", stretch, 1, 100)]
    points = (points + np.array([0, checks.number("shift", shift)])) @ axes
    how: dict[str, Any] = {
        "learning_rate": learning_rate,
        "n_steps": 3000,
        "record_every": 15,
        "center": False,
    }
    how |= {"random_state": seed, "backend": backend}
    start = 0.3 * np.array([[-0.3, 0.95], [0.9, -0.1]])
    estimator: Any
    if callable(rule):
        estimator = kn.rules.Custom(rule, init=start[:1])
    else:
        kinds = {"hebb": kn.rules.Hebb, "oja": kn.rules.Oja, "sanger": kn.rules.Sanger}
        units = 1 + (checks.choice("rule", rule, kinds) == "sanger")
        estimator = kinds[rule](units, init=start[:units])
    history = estimator.set_params(**how).fit(points).history_
    length = np.log10(np.maximum(np.linalg.norm(history, axis=-1), 1e-30))
    length, direction = getattr(estimator, "log10_length_history_", length), _unit_length(history)
    cosine = np.abs((direction * axes[: history.shape[1]]).sum(axis=-1))
    return PrincipalAxes(points, axes, estimator.history_steps_, direction, length, cosine)


def conditional_weights(
    first: float = 0.9,
    second: float = 0.1,
    active: float = 0.3,
    learning_rate: float = 0.005,
    *,
    swap: bool = False,
    seed: int = 0,
    backend: BackendName = "auto",
) -> ConditionalWeights:
    """CPCA for a unit that is on with probability ``active``.

    While it is, its two inputs are on with probabilities ``first`` and ``second``, and otherwise
    half the time. With ``swap`` those two change places halfway.
    """
    given = {"first": first, "second": second, "active": active}
    first, second, active = (checks.number(name, x, 0, 1) for name, x in given.items())
    rng, goal = (
        np.random.default_rng(checks.whole("seed", seed, 0)),
        np.tile([first, second], (10_001, 1)),
    )
    if checks.switch("swap", swap):
        goal[5000:] = second, first
    y = rng.random((10_000, 1)) < active
    x = rng.random((10_000, 2)) < np.where(y, goal[:-1], 0.5)
    rule = kn.rules.CPCA(
        learning_rate=learning_rate, init=(0.5, 0.5), record_every=50, backend=backend
    )
    steps = rule.partial_fit(x, y).history_steps_
    return ConditionalWeights(steps, rule.history_[:, 0], goal[steps])


def silent_cases(w: float = 0.5, theta: float = 0.5) -> Any:
    """Each rule's change for a sender and a receiver that are off (0) or on (1), as a table."""
    import pandas as pd

    x, y = np.array([[0, 1, 0, 1], [0, 0, 1, 1]], float)
    changes = {"Hebb": hebb(x, y), "CPCA": cpca(x, y, w), "BCM": bcm(x, y, theta)}
    states = [[("off", "on")[int(n)] for n in side] for side in (y, x)]
    return (
        pd.DataFrame(changes, pd.MultiIndex.from_arrays(states, names=["receiver", "sender"])) + 0.0
    )
