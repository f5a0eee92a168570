"""What all the estimators share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.online import columns as k
from kinase_nb.online import draws, layer
from kinase_nb.online.layer import DivergenceError, Recipe
from kinase_nb.progress import Progress
from kinase_nb.rules.data import Frame, in_frame, spread
from kinase_nb.rules.weights import initial, weights_of

# The variants of a rule, the seeds that each starts from, the steps, and whether to shuffle.
_Runs: TypeAlias = tuple[Sequence["Rule"], Array, range, bool]


def falling(name: str, first: Any, last: Any, low: float) -> tuple[float, float]:
    """A first value, and the logarithm of the last over it."""
    first = checks.number(name, first, low, 1e30)
    if last is None or not first:
        return first, 0
    return first, math.log(checks.number(f"final_{name}", last, max(low, 1e-30), 1e30) / first)


@dataclass(eq=False, repr=False, kw_only=True)
class Rule(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A layer of units that learns one sample at a time.

    Parameters
    ----------
    learning_rate
        A number is the textbook's ε, for the data as they are. "auto" suits data of any scale.
    final_learning_rate
        The rate falls to this, geometrically, over ``n_steps``. By default a number stays as it is.
    n_steps
        Samples that ``fit`` shows, in passes over the rows; by default a usual number for the rule,
        and at least one pass. ``partial_fit`` shows each row once, in order, and goes on counting.
    init
        The initial weights: an array with a row for each unit, a (low, high) range, or "samples".
    record_every
        Keep the weights at the start and after every so many steps, in ``history_``.

    Attributes
    ----------
    components_
        The weights, with a row for each unit.
    history_, history_steps_
        The recorded weights, (frame, unit, input), and the steps done at each frame.
    """

    learning_rate: Any = "auto"
    final_learning_rate: float | None = None
    n_steps: int | None = None
    shuffle: bool = True
    init: Any = "auto"
    record_every: int | None = None
    random_state: Any = None
    backend: BackendName = "auto"
    progress: Progress = True

    _usual_steps: ClassVar[int]
    _usual_rates: ClassVar[tuple[float, float | None]]

    # What a rule says about itself

    def _recipe(self, given: Array | None) -> Recipe:
        raise NotImplementedError

    def _frame_for(self, x: Array) -> Frame:
        raise NotImplementedError

    @property
    def _weight_frame(self) -> Frame:
        """How the engine's weights stand to the user's."""
        return Frame()

    def _usual_init(self, inputs: int) -> Any:
        return "samples"

    def _extra_settings(self, recipe: Recipe) -> dict[int, float]:
        return {}

    def _given(self, y: Any, rows: int, first: bool) -> Array | None:
        """The units' activities, if ``y`` sets them."""
        return None

    def _advice(self, x: Array) -> str:
        if self._auto:
            return "the automatic learning_rate is too high. Give a small number."
        return (
            f"learning_rate={self.learning_rate!r} is too high for rows of length about "
            f'{spread(x, self._frame.offset):.3g}. Lower it, or use "auto".'
        )

    def _report(self, state: Array, frames: Array) -> None:
        """Set any further attributes."""

    # Training

    @property
    def _auto(self) -> bool:
        if named := isinstance(self.learning_rate, str):
            checks.choice("learning_rate", self.learning_rate, ["auto"])
        return named

    def _settings(self, recipe: Recipe) -> list[float]:
        first, last = self._usual_rates if self._auto else (self.learning_rate, None)
        last = last if self.final_learning_rate is None else self.final_learning_rate
        row = {k.WIDTH: 1.0, k.WINNERS: 1.0, k.TAU: 50.0} | self._extra_settings(recipe)
        row[k.RATE], row[k.RATE_FALL] = falling("learning_rate", first, last, 0)
        return [row.get(column, 0) for column in k.SETTINGS]

    def _horizon(self, rows: int) -> int:
        if self.n_steps is None:
            return max(self._usual_steps, rows)
        return checks.whole("n_steps", self.n_steps, 1, 2**53)

    def _train(
        self, x: Array, given: Array | None, runs: _Runs, state: Array | None = None
    ) -> layer.Trained:
        """From ``state``, or from new weights."""
        recipe, (variants, seeds, steps, shuffle) = self._recipe(given), runs
        settings = np.array([rule._settings(recipe) for rule in variants])
        if self.record_every is not None:
            checks.whole("record_every", self.record_every)
        course = layer.Course(
            in_frame(x, self._frame),
            given,
            settings.repeat(len(seeds), axis=0),
            np.concatenate([seeds] * len(variants)),
            steps,
            self._horizon(len(x)),
            checks.switch("shuffle", shuffle),
            self.record_every,
        )
        backend = layer.backend_for(self.backend, recipe, course)
        if state is None:
            init, xp = self.init, backend.xp
            if isinstance(init, str) and checks.choice("init", init, ("auto", "samples")) == "auto":
                init = self._usual_init(x.shape[1])
            weights = initial(xp, init, self._weight_frame, course.seeds, recipe.units, course.data)
            state = layer.new_state(xp, recipe, weights)
        elif (units := state.shape[1]) != recipe.units:
            raise ValueError(
                f"It was fitted with {units} units, and cannot go on with {recipe.units}"
            )
        try:
            return layer.train(backend, recipe, course, state, self.progress)
        except DivergenceError as error:
            what = f"{type(self).__name__} diverged within {error.step:,} steps"
            error.args = (f"{what}: {variants[error.run // len(seeds)]._advice(x)}",)
            raise

    def _learn(self, X: Any, y: Any, whole: bool) -> None:
        first = whole or not hasattr(self, "components_")
        x = self._checked(X, reset=first)
        given, seed = self._given(y, len(x), first), self.random_state
        if first:
            self._frame, self.n_steps_ = self._frame_for(x), 0
        else:
            self._follow(x)
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        steps = range(self.n_steps_, self.n_steps_ + (self._horizon(len(x)) if whole else len(x)))
        runs = [self], draws.seed_array("random_state", seed), steps, whole and self.shuffle
        state, frames, marks = self._train(x, given, runs, None if first else self._trained.state)
        if not first:
            frames = np.concatenate([self._trained.frames, frames], axis=1)
            marks = np.concatenate([self._trained.steps, marks])
        self._trained: layer.Trained = layer.Trained(state, frames, marks)
        self.components_ = weights_of(state[0], self._weight_frame)
        self.history_, self.history_steps_ = weights_of(frames[0], self._weight_frame), marks
        self.n_steps_, self._n_features_out = steps.stop, len(self.components_)
        self._report(state[0], frames[0])

    def _fit(self, X: Any, y: Any, whole: bool) -> Self:
        before = dict(vars(self))
        try:
            self._learn(X, y, whole)
        except BaseException:  # a failed or interrupted fit leaves the estimator as it was
            self.__dict__ = before
            raise
        return self

    def _follow(self, x: Array) -> None:
        """Take note of a later batch, before learning from it."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from new weights."""
        return self._fit(X, y, whole=True)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Go on learning, from each row once and in order."""
        return self._fit(X, y, whole=False)

    def _rows(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._checked(X, reset=False)

    def _checked(self, X: Any, reset: bool) -> Array:
        # scikit-learn's search for data frames takes as long as a thousand steps of training.
        plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size
        if plain and reset and "feature_names_in_" not in vars(self) and np.isfinite(X).all():
            self.n_features_in_ = X.shape[1]
            return X
        return validate_data(self, X, dtype=np.float64, reset=reset)
