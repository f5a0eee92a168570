"""Rules that move the active units' weights toward the input: Δw = ε·y·(x − w)."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from scipy.spatial.distance import cdist

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.online import columns as k
from kinase_nb.online.layer import Recipe
from kinase_nb.rules.base import Rule, falling
from kinase_nb.rules.data import Frame, frame_of


class _Competing(Rule):
    @property
    def _by_distance(self) -> bool:
        return True

    def _frame_for(self, x: Array) -> Frame:
        """Distances do not care about the offset, nor the winner about the scale."""
        return frame_of(x, self._by_distance, scaled=True)

    @property
    def _weight_frame(self) -> Frame:
        return self._frame  # the weights are points among the data

    def _advice(self, x: Array) -> str:
        return (
            f"learning_rate={self.learning_rate!r} overshoots. It is a share of the way, up to 1."
        )

    def transform(self, X: Any) -> Array:
        """Each unit's distance from each row; or where units compete by w·x, that."""
        x = self._rows(X)
        if not self._by_distance:
            return x @ self.components_.T
        scale = self._frame.scale  # squares of the data as they are might overflow
        return scale * cdist(x / scale, self.components_ / scale)

    def predict(self, X: Any) -> Array:
        """The unit that wins each row."""
        match = np.asarray(self.transform(X))
        return match.argmin(axis=1) if self._by_distance else match.argmax(axis=1)


@dataclass(eq=False, repr=False)
class Competitive(_Competing):
    """Units compete for each sample, and so come to specialise.

    Parameters
    ----------
    competition
        "hard": the best ``winners`` units learn. "soft": all do, by a softmax of ``beta`` × match.
    match
        "dot" is w·x. "distance" is −½‖x − w‖², over the data's total variance.
    fairness
        Takes this much, times the share of recent samples that it won, from a unit's match.
    """

    n_components: int = 8
    _: KW_ONLY
    competition: Literal["hard", "soft"] = "hard"
    winners: int = 1
    beta: float = 20
    match: Literal["distance", "dot"] = "distance"
    fairness: float = 0

    _usual_steps, _usual_rates = 20_000, (0.2, 0.002)

    @property
    def _by_distance(self) -> bool:
        return checks.choice("match", self.match, ("distance", "dot")) == "distance"

    def _recipe(self, given: Array | None) -> Recipe:
        soft = checks.choice("competition", self.competition, ("hard", "soft")) == "soft"
        units = checks.whole("n_components", self.n_components, 1, 2**24)
        return Recipe(units, k.CPCA, k.SOFT if soft else k.HARD, by_distance=self._by_distance)

    def _extra_settings(self, recipe: Recipe) -> dict[int, float]:
        unit = 1.0 if self._by_distance else float(np.clip(self._frame.scale, 1e-12, 1e12)) ** 2
        hard = recipe.response == k.HARD
        return {
            k.WINNERS: checks.whole("winners", self.winners, 1, recipe.units) if hard else 1,
            k.SHARPNESS: checks.number("beta", self.beta, 1e-9, 1e6) * unit,
            k.FAIRNESS: checks.number("fairness", self.fairness, 0) / unit,
        }


@dataclass(eq=False, repr=False)
class CPCA(_Competing):
    """Each weight settles on its input's mean while the unit is active: P(x | y) for 0 and 1.

    By default ``fit(X, y)`` takes the units' activities from y: a column for each unit, from 0 to
    1, or labels, which get a unit each (see ``classes_``). Given ``n_components``, or with no y (8
    units), the ``winners`` with the largest w·x are active, and y is not used.
    """

    n_components: int | None = None
    _: KW_ONLY
    winners: int = 1

    _usual_steps, _usual_rates = 20_000, (0.05, 0.0005)

    @property
    def _by_distance(self) -> bool:
        return False

    def _given(self, y: Any, rows: int, first: bool) -> Array | None:
        if y is None or self.n_components is not None:
            return None
        y = np.asarray(y)
        if y.ndim not in (1, 2) or len(y) != rows:
            raise ValueError(f"y must have a row for each of {rows:,} samples, got shape {y.shape}")
        if y.ndim == 2 or (y.dtype.kind == "f" and (y != y.round()).any()):
            return checks.within("y", checks.array("y", y), 0, 1).reshape(rows, -1)
        if first or not hasattr(self, "classes_"):
            self.classes_ = np.unique(y)
        if not (activity := y[:, None] == self.classes_).any(axis=1).all():
            raise ValueError(
                "y has a label that the first batch lacked; give it as one-hot columns"
            )
        return activity

    def _recipe(self, given: Array | None) -> Recipe:
        if given is not None:
            return Recipe(given.shape[1], k.CPCA, k.GIVEN)
        units = 8 if self.n_components is None else self.n_components
        return Recipe(checks.whole("n_components", units, 1, 2**24), k.CPCA, k.HARD)

    def _extra_settings(self, recipe: Recipe) -> dict[int, float]:
        return {k.WINNERS: checks.whole("winners", self.winners, 1, recipe.units)}


@dataclass(eq=False, repr=False)
class SOM(_Competing):
    """Kohonen's self-organising map: the nearest unit learns, and so do its neighbours on a grid.

    The neighbourhood's width, in grid steps, falls from ``sigma`` (by default half the longer
    side) to ``final_sigma``. ``components_`` holds the grid row by row.
    """

    shape: tuple[int, int] = (10, 10)
    _: KW_ONLY
    sigma: float | None = None
    final_sigma: float = 0.75

    _usual_steps, _usual_rates = 20_000, (0.5, 0.1)

    def _recipe(self, given: Array | None) -> Recipe:
        if np.shape(self.shape) != (2,):
            raise ValueError(f"shape must be (rows, columns), got {self.shape!r}")
        sides = [checks.whole("Each of shape", side, 1, 2**24) for side in self.shape]
        units = checks.whole("The number of units", math.prod(sides), 1, 2**24)
        return Recipe(units, k.CPCA, k.MAP, by_distance=True, grid_columns=sides[1])

    def _extra_settings(self, recipe: Recipe) -> dict[int, float]:
        sigma = max(self.shape) / 2 if self.sigma is None else self.sigma
        width, fall = falling("sigma", sigma, self.final_sigma, 1e-6)
        return {k.WIDTH: width, k.WIDTH_FALL: fall}

    def quantization_error(self, X: Any) -> float:
        """The mean distance from a row to its nearest unit."""
        return float(np.asarray(self.transform(X)).min(axis=1).mean())

    def topographic_error(self, X: Any) -> float:
        """The share of rows whose two nearest units do not touch, at a side or a corner."""
        nearest = np.asarray(self.transform(X)).argsort(axis=1)[:, :2]
        places = np.array(np.unravel_index(nearest, self.shape))
        return float(np.mean(np.ptp(places, axis=2).max(axis=0) > 1))
