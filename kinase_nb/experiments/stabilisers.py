"""The stabilising mechanisms and the eligibility trace, each on its own with no network."""

from typing import Annotated

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.equations import stability
from kinase_nb.equations.eligibility import eligibility_factor, eligibility_step
from kinase_nb.results import Result


class WeightWalk(Result):
    grid: Annotated[Array, "values of LWt"]
    curve: Annotated[Array, "Wt/SWt at each"]
    lwt: Annotated[Array, "LWt of 1,000 synapses after 300 random changes"]
    wt: Annotated[Array, "their Wt, with SWt = 0.5"]


class RLRateCurves(Result):
    share: Annotated[Array, "a neuron's CaD, as a share of the layer's largest"]
    product: Annotated[Array, "RLRate as Axon has it"]
    sum: Annotated[Array, "RLRate as the page prints it"]


class EligibilityTraces(Result):
    cad: Annotated[Array, "CaD at the end of each trial"]
    product: Annotated[Array, "the running product of its changes, from the first one on"]
    average: Annotated[Array, "the running average of its changes"]
    factor: Annotated[Array, "1 + λ × that average"]


def weight_walk(
    exponent: int = 6, up: float = 0.5, *, soft_bound: bool = True, seed: int = 0
) -> WeightWalk:
    """Every change is ±0.02 before the bound, and a share ``up`` of them are increases."""
    exponent, up = checks.whole("exponent", exponent, 1, 32), checks.number("up", up, 0, 1)
    rises = np.random.default_rng(checks.whole("seed", seed, 0)).random((300, 1000)) < up
    grid, lwt, soft = (
        np.linspace(0, 1, 101),
        np.full(1000, 0.5),
        checks.switch("soft_bound", soft_bound),
    )
    for rise in 0.02 * rises:
        lwt = np.clip(lwt + stability.soft_bound(rise, rise - 0.02, lwt if soft else 0.5), 0, 1)
    curve, ratio = (stability.contrast(x, exponent) for x in (grid, lwt))
    return WeightWalk(grid, curve, lwt, 0.5 * ratio)


def rlrate_curves(delta: float = 0.1, most_active: float = 0.8) -> RLRateCurves:
    """RLRate across a layer whose neurons all have the same error, CaP − CaD = ``delta``."""
    share = np.linspace(0, 1, 101)
    cad = share * checks.number("most_active", most_active, 0, 10)
    cap = np.maximum(cad + checks.number("delta", delta, -10, 10), 0)
    activity, difference = (
        stability.activity_factor(cad, most_active),
        stability.difference_factor(cap, cad),
    )
    return RLRateCurves(share, activity * difference, activity + difference)


def eligibility_traces(
    rise: float = 0.3, tau: float = 3, strength: float = 0.5
) -> EligibilityTraces:
    """Over 24 trials CaD climbs by ``rise`` in three steps, stays, and comes down again."""
    rise, tau = checks.number("rise", rise, -0.4, 1), checks.tau("tau", tau)
    cad = 0.4 + rise * np.interp(np.arange(24), [2, 5, 12, 15], [0, 1, 1, 0])
    before, average = np.r_[cad[0], cad[:-1]], [0.0]
    for now, last in zip(cad, before, strict=True):
        average.append(eligibility_step(average[-1], now, last, tau))
    product, trace = np.r_[np.zeros(3), np.cumprod((cad - before)[3:])], np.array(average[1:])
    factor = eligibility_factor(trace, checks.number("strength", strength, 0, 100))
    return EligibilityTraces(cad, product, trace, factor)
