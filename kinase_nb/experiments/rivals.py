"""Five rules on the same rising, falling and steady activity."""

from typing import Annotated

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.equations.hebbian import bcm, chl, hebb
from kinase_nb.experiments.trials import driven_synapse
from kinase_nb.jang_data import HALF_MS
from kinase_nb.models.stdp import stdp
from kinase_nb.models.temporal import phases
from kinase_nb.params import RuleParams, STDPParams
from kinase_nb.results import Result


class Rivals(Result):
    change: Annotated[dict[str, Array], "for a rise, a fall, steady low and steady high rates"]
    relative: Annotated[dict[str, Array], "as shares of each rule's largest"]
    lag_ms: Annotated[Array, "the receiver's spike after the sender's"]
    window: Annotated[Array, "STDP's change for one such pair"]


def rule_comparison(
    low_hz: float = 25,
    high_hz: float = 50,
    *,
    theta_hz: float = 35,
    depression: float = 1.05,
    backend: BackendName = "auto",
) -> Rivals:
    """Both neurons fire independently at one rate for 100 ms, and then at another.

    The rates are smooth, which gives STDP's exact mean over random spikes. ``theta_hz`` is BCM's
    threshold, and ``depression`` is STDP's ``a_minus`` over its ``a_plus``.
    """
    low, high, theta = (
        checks.number(n, x, 0, 1000)
        for n, x in {"low_hz": low_hz, "high_hz": high_hz, "theta_hz": theta_hz}.items()
    )
    first, second = np.array([[low, high, low, high], [high, low, low, high]])
    rate = phases(first, second, HALF_MS, HALF_MS)
    window = STDPParams(a_minus=STDPParams.a_plus * checks.number("depression", depression, 0, 100))
    counts = rate / 1000
    change = {
        "Hebb": hebb(rate, rate).mean(axis=0),
        "STDP": stdp(counts, counts, window, backend=backend).diagonal(),
        "BCM": bcm(rate, rate, theta).mean(axis=0),
        "CHL": chl(first, second, first, second),
        "kinase": driven_synapse(counts, counts, False, RuleParams.page(), "rest", backend).dw[-1],
    }
    relative = {name: x / max(np.abs(x).max(), 1e-30) for name, x in change.items()}
    pairs = stdp(np.eye(201)[100], np.eye(201), window, backend=backend)[0]
    return Rivals(change, relative, np.arange(-100, 101), pairs)
