"""How much is lost by keeping CaSyn in bins?"""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.experiments.sweep import rate_sweep
from kinase_nb.models.binned import BinWeights, axon_bin_weights, binned_credit, impulse_bin_weights
from kinase_nb.models.spikes import Generator, spike_trains
from kinase_nb.models.synaptic import casyn, credit
from kinase_nb.params import TRIAL_MS
from kinase_nb.progress import Progress
from kinase_nb.results import Result

_NEURONS = 16  # on each side


class BinComparison(Result):
    casyn: Annotated[Array, "one neuron's CaSyn, at each ms"]
    binned: Annotated[Array, "the mean of its bin, at each ms"]
    weights: Annotated[BinWeights, "the weight of each bin"]
    exact: Annotated[Array, "Syn of each synapse"]
    approximate: Annotated[Array, "the same from bins"]
    error: Annotated[float, "the size of their difference, as a share of the size of Syn"]


class RegressionTable(Result):
    r2: Annotated[dict[tuple[int, str], dict[str, float]], "by bin width and kind of weights"]

    def _rows(self) -> list[tuple[str, str, str]]:
        return [
            (
                f"{bin_ms} ms",
                f"CaP {r2['cap']:.4f}, CaD {r2['cad']:.4f}, CaP − CaD {r2['delta']:.3f}",
                f"r² of {kind}",
            )
            for (bin_ms, kind), r2 in self.r2.items()
        ]


def bin_comparison(
    bin_ms: int = 10, rate_hz: float = 40, *, seed: int = 0, backend: BackendName = "auto"
) -> BinComparison:
    """Exact and binned credit in one trial, between two groups of Poisson neurons."""
    rates = np.full(2 * _NEURONS, checks.number("rate_hz", rate_hz, 0, checks.MAX_RATE_HZ))
    pre, post = np.split(spike_trains(rates, TRIAL_MS, seed=seed, backend=backend), 2, axis=1)
    weights = impulse_bin_weights(bin_ms)
    exact = credit(pre, post, backend=backend).cad
    approximate = binned_credit(pre, post, bin_ms=bin_ms, weights=weights, backend=backend).cad
    error = np.linalg.norm(approximate - exact) / (np.linalg.norm(exact) or 1)
    trace = casyn(pre[:, 0], backend=backend)
    binned = trace.reshape(-1, bin_ms).mean(axis=1).repeat(bin_ms)
    return BinComparison(trace, binned, weights, exact, approximate, float(error))


def regression_table(
    rates: ArrayLike = range(10, 101, 10),
    trials: int = 10,
    *,
    generator: Generator = "regular",
    seed: int = 0,
    backend: BackendName = "auto",
    progress: Progress = True,
) -> RegressionTable:
    """The r² of four kinds of weights at both of Axon's bin widths, on the same spikes.

    The defaults are the experiment that gave the wiki's 0.991 and 0.996.
    """
    r2 = {}
    for bin_ms in (25, 10):
        sweep = rate_sweep(
            rates, trials, bin_ms, seed, generator=generator, backend=backend, progress=progress
        )
        axon = axon_bin_weights(bin_ms)
        kinds = {
            "Axon's hand-chosen weights": axon,
            "those after gradient steps": sweep.descend(axon),
            "the impulse response": impulse_bin_weights(bin_ms),
            "least squares": sweep.weights,
        }
        r2.update({(bin_ms, kind): sweep.score(weights) for kind, weights in kinds.items()})
    return RegressionTable(r2)
