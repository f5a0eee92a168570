"""Fit and score bin weights from a sweep's sums of products, which are all that either needs."""

import math
from typing import Annotated

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.models.binned import BinWeights, weight_table
from kinase_nb.results import Result, summarise

# Each target as a mixture of CaP and CaD.
_TARGETS = {"cap": np.array([1, 0]), "cad": np.array([0, 1]), "delta": np.array([1, -1])}


def _variance(gram: Array, mixture: Array) -> float:
    """The variance over trials of a weighted sum of the bin products, CaP and CaD."""
    means = gram[-1, :-1] / gram[-1, -1]
    squares = mixture @ gram[:-1, :-1] @ mixture / gram[-1, -1]
    return max(float(squares - (mixture @ means) ** 2), 0.0)


def _variances(gram: Array, table: Array) -> dict[str, float]:
    """What is left of each target's variance once these weights' prediction is taken away."""
    return {name: _variance(gram, np.append(-mix @ table, mix)) for name, mix in _TARGETS.items()}


class RateSweep(Result):
    trials: Annotated[int, "trials simulated"]
    generator: Annotated[str, "the spike generator"]
    bin_ms: Annotated[int, "the width of a bin in ms"]
    weights: Annotated[BinWeights, "least-squares weight of each bin"]
    variance: Annotated[dict[str, float], "variance of each target"]
    # Sums over all trials of the products of every two of: the bin products, CaP, CaD and 1.
    gram: Array
    # Up to 1,000 trials from all over the sweep, in rows with those same columns.
    sample: Array

    @property
    def r2(self) -> dict[str, float]:
        """The r² of the least-squares weights for "cap", "cad" and their difference, "delta"."""
        return self.score(self.weights)

    def score(self, weights: BinWeights) -> dict[str, float]:
        """r² = 1 − var(residual)/var(target) of any weights; NaN if the target never varied."""
        left = _variances(self.gram, weight_table(weights, len(self.gram) - 3))
        return {k: 1 - left[k] / total if total else math.nan for k, total in self.variance.items()}

    def descend(self, weights: BinWeights, steps: int = 30, rate: float = 0.1) -> BinWeights:
        """These weights after Axon's kind of fit: gradient steps, halved in size every ten."""
        table = weight_table(weights, len(self.gram) - 3)
        means = self.gram / self.trials
        products, targets = means[:-3, :-3], means[-3:-1, :-3]
        stable = 2 / np.linalg.eigvalsh(products)[-1]
        checks.number("rate", rate, 0, stable)
        for step in range(1, checks.whole("steps", steps, 0, 1000) + 1):
            table = table - rate * 0.5 ** (step // 10) * (table @ products - targets)
        return {"cap": table[0], "cad": table[1]}

    def compare(self, weights: BinWeights, target: str = "delta") -> tuple[Array, Array]:
        """The exact value of a target in each sampled trial, and what these weights predict."""
        mix = _TARGETS[checks.choice("target", target, _TARGETS)]
        table = weight_table(weights, len(self.gram) - 3)
        return self.sample[:, -3:-1] @ mix, self.sample[:, :-3] @ (mix @ table)

    def _rows(self) -> list[tuple[str, str, str]]:
        return [(".r2", summarise(self.r2), "share of variance explained"), *super()._rows()]


def fit(gram: Array, sample: Array, bin_ms: int, generator: str) -> RateSweep:
    """Least squares for CaP and for CaD, with no intercept."""
    cap, cad = np.linalg.lstsq(gram[:-3, :-3], gram[:-3, -3:-1])[0].T
    variance = _variances(gram, np.zeros((2, len(cap))))
    weights = {"cap": cap, "cad": cad}
    return RateSweep(round(gram[-1, -1]), generator, bin_ms, weights, variance, gram, sample)
