"""BCM's floating threshold, and the dark rearing of Kirkwood, Rioult and Bear (1996)."""

from typing import Annotated

import numpy as np

import kinase_nb as kn
from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.equations.hebbian import bcm
from kinase_nb.results import Result

# Rat visual cortex, as read from the wiki's figure: (stimulation in Hz, % change, error bar).
DARK_REARING_DATA = {
    "normal": ((0.1, 0, 0), (1, -16, 3), (10, 5, 3), (20, 7.5, 1.5), (100, 21, 2.5)),
    "dark": ((0.1, 0, 0), (1, -5.5, 2), (2, -3, 3.5), (10, 15.5, 6), (20, 17, 2), (100, 19, 1.5)),
}
LIGHT_STEPS, DARK_STEPS = 20_000, 10_000
_Y = np.linspace(0, 6, 121)


class BCMCurve(Result):
    y: Annotated[Array, "the receiver's activity"]
    change: Annotated[Array, "the weight change at each"]


class DarkRearing(Result):
    steps: Annotated[Array, "steps done at each frame"]
    responses: Annotated[Array, "to each pattern, as bright as it then is; (frame, pattern)"]
    threshold: Annotated[Array, "θ at each frame"]
    before: Annotated[float, "mean θ over the last 2,000 steps of light"]
    after: Annotated[float, "mean θ from 200 to 600 steps into the dark"]


def bcm_curve(theta: float = 2, x: float = 1) -> BCMCurve:
    """BCM's change against the receiver's activity, for a sender at ``x``."""
    return BCMCurve(_Y.copy(), bcm(checks.number("x", x), _Y, checks.number("theta", theta, 0)))


def dark_rearing(
    brightness: float = 0.5,
    threshold_tau: float = 50,
    *,
    seed: int = 0,
    backend: BackendName = "auto",
) -> DarkRearing:
    """One unit learns from four patterns, which are then dimmed to ``brightness``."""
    steps = np.arange(LIGHT_STEPS + DARK_STEPS + 1)
    light = np.where(steps < LIGHT_STEPS, 1, checks.number("brightness", brightness, 0, 2))[:, None]
    shown = np.random.default_rng(checks.whole("seed", seed, 0)).integers(4, size=len(steps))
    rule = kn.rules.BCM(learning_rate=0.002, threshold_tau=threshold_tau, init=(0.25, 0.75))
    rule.set_params(record_every=50, random_state=seed, backend=backend)
    steps = rule.partial_fit((light * np.eye(4)[shown])[:-1]).history_steps_
    theta, since = rule.threshold_history_[:, 0], steps - LIGHT_STEPS
    before, after = theta[(since > -2000) & (since <= 0)], theta[(since >= 200) & (since <= 600)]
    responses = np.maximum(light[steps] * rule.history_[:, 0], 0)
    return DarkRearing(steps, responses, theta, float(before.mean()), float(after.mean()))
