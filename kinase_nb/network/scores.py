"""How well the target layers predicted each item."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.network.coding import Coding

SCORES = ("err", "unit_err", "cor_sim", "accuracy")
NEEDED = ("Target", "ActM", "ActP", "ActLateM", "ActLateP")


def ranked_right(answer: Array, target: Array) -> Array:
    """Is every column that should be on above every one that should be off?

    A row with only one sort of column has nothing to rank, and is held to 0.5.
    """
    on, off = target > 0.5, (target >= 0) & (target <= 0.5)
    weakest = np.where(on, answer, np.inf).min(axis=-1)
    strongest = np.where(off, answer, -np.inf).max(axis=-1)
    one_sort = (weakest > 0.5) & (strongest <= 0.5)
    return np.where(on.any(axis=-1) & off.any(axis=-1), weakest > strongest, one_sort)


def _similarity(values: Mapping[str, Array]) -> Array:
    minus, plus = (
        values[f"Act{phase}"] - values[f"ActLate{phase}"].mean(axis=-1, keepdims=True)
        for phase in "MP"
    )
    norms = np.sqrt((minus * minus).sum(axis=-1) * (plus * plus).sum(axis=-1))
    return (minus * plus).sum(axis=-1) / np.where(norms > 0, norms, 1)


def score(layers: Sequence[tuple[Coding, Mapping[str, Array]]], shape: tuple[int, ...]) -> Array:
    """(…, score), from each target layer's NEEDED variables as (…, neuron)."""
    if not layers:
        return np.full((*shape, len(SCORES)), np.nan)
    wrong, given, similarity = (np.zeros(shape) for _ in range(3))
    right = np.ones(shape, bool)
    for coding, values in layers:
        answer, target = coding.decode(values["ActM"]), values["Target"][..., : coding.columns]
        wrong += (((answer > 0.5) != (target > 0.5)) & (target >= 0)).sum(axis=-1)
        given += (target >= 0).sum(axis=-1)
        similarity += _similarity(values) / len(layers)
        right &= ranked_right(answer, target)
    return np.stack([wrong > 0, wrong / np.maximum(given, 1), similarity, right], axis=-1)


def frame(scores: Array, **labels: Any) -> Any:
    """A data frame of (row, score), with the labels as its first columns."""
    import pandas as pd  # slow to import

    return pd.DataFrame({**labels, **dict(zip(SCORES, scores.T, strict=True))})
