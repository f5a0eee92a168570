"""Rules whose units respond with a weighted sum."""

import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.online import columns as k
from kinase_nb.online.layer import Recipe
from kinase_nb.rules.base import Rule
from kinase_nb.rules.data import Frame, frame_of
from kinase_nb.rules.weights import log10_length


class _Linear(Rule):
    n_components: int
    center: bool

    @property
    def _units(self) -> int:
        return checks.whole("n_components", self.n_components, 1, 2**24)

    def _frame_for(self, x: Array) -> Frame:
        self._seen = len(x)
        return frame_of(x, checks.switch("center", self.center), self._auto)

    def _follow(self, x: Array) -> None:
        self._seen += len(x)
        if self.center:
            mean, scale = self._frame
            self._frame = Frame(mean + (x.mean(axis=0) - mean) * len(x) / self._seen, scale)

    def _usual_init(self, inputs: int) -> Any:
        return -(inputs**-0.5), inputs**-0.5

    def _report(self, state: Array, frames: Array) -> None:
        self.mean_ = self._frame.offset

    def transform(self, X: Any) -> Array:
        """Each unit's response: (X − ``mean_``) @ ``components_``.T."""
        return (self._rows(X) - self.mean_) @ self.components_.T


@dataclass(eq=False, repr=False)
class Hebb(_Linear):
    """Δw = ε·x·y. The weights turn toward the first principal component, and grow without end.

    ``log10_length_`` and ``log10_length_history_`` follow that growth however far it goes.
    ``components_`` stops at a length of 10¹⁰⁰, and from there keeps only the direction.
    """

    n_components: int = 1
    _: KW_ONLY
    center: bool = True

    _usual_steps, _usual_rates = 50_000, (0.004, None)

    def _recipe(self, given: Array | None) -> Recipe:
        return Recipe(self._units, k.HEBB)

    def _report(self, state: Array, frames: Array) -> None:
        super()._report(state, frames)
        self.log10_length_ = log10_length(state)
        self.log10_length_history_ = log10_length(frames)


@dataclass(eq=False, repr=False)
class Oja(_Linear):
    """Δw = ε·y·(x − y·w). One unit finds the first principal component, at length 1.

    Several follow Oja's subspace rule: they span the first components, in any rotation. That rule
    misses weak components beside a strong one, so with "auto" they take turns as in ``Sanger``.
    """

    n_components: int = 1
    _: KW_ONLY
    center: bool = True

    _usual_steps, _usual_rates, _sharing = 300_000, (0.02, 2e-5), k.TOGETHER

    def _recipe(self, given: Array | None) -> Recipe:
        if self._units > self.n_features_in_:
            raise ValueError(
                f"n_components={self._units} must be at most n_features={self.n_features_in_}"
            )
        sharing = k.IN_ORDER if self._auto else self._sharing
        return Recipe(
            self._units, k.OJA, sharing=sharing if self._units > 1 else k.ALONE, adaptive=self._auto
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from new weights. Warns if the defaults could not find a component."""
        lost = np.abs(np.linalg.norm(super().fit(X, y).components_, axis=1) - 1) > 0.05
        if lost.any() and self._auto and self.n_steps is None:
            message = (
                f"Component {lost.argmax() + 1} was not found: it has no variance, or too little "
                "beside the first for float32. Standardise the columns, or ask for fewer."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self


@dataclass(eq=False, repr=False)
class Sanger(Oja):
    """Oja's rule on what the units before leave over. It finds the components in their order."""

    n_components: int = 2

    _sharing = k.IN_ORDER


@dataclass(eq=False, repr=False)
class BCM(_Linear):
    """Δw = ε·x·y·(y − θ), with y = max(w·x, 0). Each unit becomes selective.

    θ follows y² over ``threshold_tau`` samples; see ``threshold_`` and ``threshold_history_``.
    """

    n_components: int = 1
    _: KW_ONLY
    threshold_tau: float = 50
    center: bool = False

    _usual_steps, _usual_rates = 50_000, (0.01, 0.001)

    def _recipe(self, given: Array | None) -> Recipe:
        return Recipe(self._units, k.BCM, k.RECTIFIED, adaptive=self._auto)

    def _extra_settings(self, recipe: Recipe) -> dict[int, float]:
        return {k.TAU: checks.tau("threshold_tau", self.threshold_tau)}

    def _usual_init(self, inputs: int) -> Any:
        return "samples"  # so that every unit responds to something

    def _advice(self, x: Array) -> str:
        slow = f"the weights outran a threshold as slow as threshold_tau={self.threshold_tau:g}, or"
        return f"{slow} {super()._advice(x)}"

    @property
    def _weight_frame(self) -> Frame:
        return Frame(scale=1 / self._frame.scale)  # so that the responses are the engine's

    def _report(self, state: Array, frames: Array) -> None:
        super()._report(state, frames)
        self.threshold_ = state[..., k.THRESHOLD].astype(float)
        self.threshold_history_ = frames[..., k.THRESHOLD].astype(float)

    def transform(self, X: Any) -> Array:
        """Each unit's response, which is never negative."""
        return np.maximum(super().transform(X), 0)


@dataclass(eq=False, repr=False)
class Custom(_Linear):
    """Your own rule, compiled like the others.

    ``update(x, y, w)`` returns one synapse's change, before the learning rate. A fourth argument
    gets BCM's threshold. y is w·x; or with ``winners``, 1 for that many units with the largest w·x
    and 0 for the rest. With "auto" the rule sees data scaled to rows of length about 1.
    """

    update: Callable[..., Any]
    n_components: int = 1
    _: KW_ONLY
    winners: int | None = None
    threshold_tau: float = 50
    center: bool = True

    _usual_steps, _usual_rates = 20_000, (0.05, 0.0005)

    def _recipe(self, given: Array | None) -> Recipe:
        if not callable(self.update):
            raise TypeError(f"update must be a function, got {self.update!r}")
        return Recipe(self._units, k.OWN, k.HARD if self.winners else k.LINEAR, own=self.update)

    def _extra_settings(self, recipe: Recipe) -> dict[int, float]:
        winners = (
            1 if self.winners is None else checks.whole("winners", self.winners, 1, recipe.units)
        )
        return {k.WINNERS: winners, k.TAU: checks.tau("threshold_tau", self.threshold_tau)}

    def _advice(self, x: Array) -> str:
        own = "nothing in the rule bounds the weights, or it is undefined for some values, or"
        return f"{own} {super()._advice(x)}"
