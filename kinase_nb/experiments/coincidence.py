"""How credit depends on the time between a sender's spike and a receiver's."""

from typing import Annotated

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.equations import coactivity
from kinase_nb.models.synaptic import casyn
from kinase_nb.params import CreditParams
from kinase_nb.results import Result

MAX_LAG_MS = 100


class SpikeLag(Result):
    time_ms: Annotated[Array, "time from the sender's spike"]
    sender: Annotated[Array, "its CaSyn"]
    receiver: Annotated[Array, "the receiver's CaSyn"]
    sr: Annotated[Array, "their product"]
    lags_ms: Annotated[Array, "a range of lags, receiver minus sender"]
    overlaps: Annotated[Array, "the sum of SR over time at each, as a share of that at lag 0"]
    overlap: Annotated[float, "the same at this lag"]


def spike_lag(
    lag_ms: int = 10, casyn_tau: float = CreditParams.casyn_tau, *, backend: BackendName = "auto"
) -> SpikeLag:
    """One spike in each neuron; the receiver's comes ``lag_ms`` after the sender's."""
    lag_ms = checks.whole("lag_ms", lag_ms, -MAX_LAG_MS, MAX_LAG_MS)
    params = CreditParams(casyn_tau=checks.number("casyn_tau", casyn_tau, 1, 1000))
    # Long enough for the product to die away, with room to shift the trace either way.
    time_ms = np.arange(-2 * MAX_LAG_MS, 3 * MAX_LAG_MS + int(10 * casyn_tau))
    trace = casyn(time_ms == 0, params, backend=backend)
    inner = slice(MAX_LAG_MS, -MAX_LAG_MS)
    sender, receiver = trace[inner], np.roll(trace, lag_ms)[inner]
    sums = np.correlate(trace, sender)[::-1]
    overlaps, lags_ms = sums / sums[MAX_LAG_MS], np.arange(-MAX_LAG_MS, MAX_LAG_MS + 1)
    sr, overlap = coactivity(sender, receiver, params.gain), float(overlaps[MAX_LAG_MS + lag_ms])
    return SpikeLag(time_ms[inner], sender, receiver, sr, lags_ms, overlaps, overlap)
