"""What all the estimators share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg.blas import dnrm2
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import BackendName
from kinase_nb.online import columns as k
from kinase_nb.online import draws, layer
from kinase_nb.online.layer import DivergenceError, Recipe
from kinase_nb.progress import Progress

_LONGEST = 100  # log10 of the length at which growing weights are held in ``components_``


def _blocks(x: Array) -> list[slice]:
    """Of rows, small enough for a temporary to stay in cache."""
    step = max(1, 2**15 // x.shape[1])
    return [slice(first, first + step) for first in range(0, len(x), step)]


def spread(x: Array, offset: Any = 0) -> float:
    """The root mean square distance of the rows from ``offset``, or 1 if that is 0."""
    # nrm2 scales as it sums, so data of any size neither overflow nor vanish.
    lengths = [dnrm2((x[rows] - offset).ravel()) for rows in _blocks(x)]
    return math.hypot(*lengths) / math.sqrt(len(x)) or 1.0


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
    _prototypes: ClassVar[bool] = False  # its weights are points among the data

    # What a rule says about itself

    def _recipe(self, given: Array | None) -> Recipe:
        raise NotImplementedError

    def _frame(self, x: Array) -> tuple[Array, float]:
        """The units see (x − offset) / scale."""
        raise NotImplementedError

    def _usual_init(self, inputs: int) -> Any:
        raise NotImplementedError

    def _extra_settings(self, recipe: Recipe) -> dict[int, float]:
        return {}

    def _given(self, y: Any, rows: int, first: bool) -> Array | None:
        """The units' activities, if ``y`` sets them."""
        return None

    def _advice(self, x: Array) -> str:
        return (
            f"learning_rate={self.learning_rate!r} is too high for rows of length about "
            f'{spread(x):.3g}. Lower it, or use "auto".'
        )

    def _report(self, state: Array, frames: Array) -> None:
        """Set any further attributes."""

    # Training

    @property
    def _auto(self) -> bool:
        return isinstance(self.learning_rate, str) and bool(
            checks.choice("learning_rate", self.learning_rate, ["auto"])
        )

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

    def _initial(self, xp: Any, seeds: Array, units: int, data: Array) -> Array:
        shape, init = (units, data.shape[1]), self.init
        if isinstance(init, str) and checks.choice("init", init, ("auto", "samples")) == "auto":
            init = self._usual_init(shape[1])
            if not isinstance(init, str):
                return init[0] + (init[1] - init[0]) * draws.uniform(
                    xp, seeds, draws.WEIGHTS, shape
                )
        if isinstance(init, str):  # without the jitter, units that start alike would stay alike
            rows = draws.shuffles(xp, seeds, draws.SAMPLES, len(data))[
                :, xp.arange(units) % len(data)
            ]
            return xp.asarray(data)[rows] + 1e-4 * (
                draws.uniform(xp, seeds, draws.WEIGHTS, shape) - 0.5
            )
        values = checks.within("init", checks.array("init", init), -1e30, 1e30)
        if values.shape not in (shape, (2,)):
            raise ValueError(
                f"init must be (low, high) or have shape {shape}, got shape {values.shape}"
            )
        low, high = (values[0], values[1]) if values.ndim == 1 else (values, values)
        offset, scale = (self._offset, self._scale) if self._prototypes else (0, 1)
        low, span = (xp.asarray(x / scale, np.float32) for x in (low - offset, high - low))
        return low + span * draws.uniform(xp, seeds, draws.WEIGHTS, shape)

    def _train(
        self,
        x: Array,
        given: Array | None,
        seeds: Array,
        steps: range,
        shuffle: bool,
        state: Array | None = None,
        variants: Sequence["Rule"] = (),
    ) -> tuple[Array, Array, Array]:
        """Each variant from each seed. Returns the states, their frames, and the frames' steps."""
        recipe, variants = self._recipe(given), variants or [self]
        settings = np.array([x._settings(recipe) for x in variants]).repeat(len(seeds), axis=0)
        every = self.record_every
        count = 0 if every is None else 1 + len(steps) // checks.whole("record_every", every)
        seeds, data = np.concatenate([seeds] * len(variants)), np.empty(x.shape, np.float32)
        with np.errstate(over="ignore"):  # it is reported as divergence
            for rows in _blocks(x):
                np.multiply(
                    x[rows] - self._offset, 1 / self._scale, data[rows], casting="same_kind"
                )
        backend = layer.backend_for(self.backend, recipe, len(seeds), data.shape, count)
        if state is None:
            state = layer.new_state(
                backend.xp, recipe, self._initial(backend.xp, seeds, recipe.units, data)
            )
        elif state.shape[1] != recipe.units:
            raise ValueError(
                f"It was fitted with {state.shape[1]} units, and cannot go on with {recipe.units}"
            )
        horizon, shuffle = self._horizon(len(x)), checks.switch("shuffle", shuffle)
        try:
            last, frames = layer.train(
                backend,
                recipe,
                state,
                data,
                given,
                settings,
                seeds,
                steps,
                horizon,
                shuffle,
                every,
                self.progress,
            )
        except DivergenceError as error:
            rule = variants[error.run * len(variants) // len(seeds)]
            what = f"{type(self).__name__} diverged within {error.step:,} steps"
            error.args = (f"{what}: {rule._advice(x - self._offset)}",)
            raise
        marks = (
            np.arange(steps.start // every + 1, steps.stop // every + 1) * every
            if every
            else np.zeros(0, int)
        )
        if every and not steps.start:
            frames, marks = (
                np.concatenate([to_host(state)[:, None], frames], axis=1),
                np.append(0, marks),
            )
        return last, frames, marks

    def _log10_length(self, state: Array) -> Array:
        length = np.linalg.norm(state[..., k.WEIGHTS :].astype(float), axis=-1)
        return np.log10(np.maximum(length, 1e-300)) + state[..., k.DOUBLINGS].astype(
            float
        ) * math.log10(2)

    def _weights(self, state: Array) -> Array:
        weights = state[..., k.WEIGHTS :].astype(float)
        if state[..., k.DOUBLINGS].any():
            excess = np.maximum(self._log10_length(state) - _LONGEST, 0)
            weights *= (
                10 ** (state[..., k.DOUBLINGS].astype(float) * math.log10(2) - excess)[..., None]
            )
        return weights * self._scale + self._offset if self._prototypes else weights

    def _fit(self, X: Any, y: Any, whole: bool) -> Self:
        before = dict(vars(self))
        try:
            first = whole or not hasattr(self, "components_")
            x = self._checked(X, reset=first)
            given = self._given(y, len(x), first)
            if first:
                self._offset, self._scale = self._frame(x)
                self.n_steps_, self._state = 0, None
            else:
                self._follow(x)
            seed = self.random_state
            if not isinstance(seed, Integral):
                seed = check_random_state(seed).randint(2**31)
            steps = range(
                self.n_steps_, self.n_steps_ + (self._horizon(len(x)) if whole else len(x))
            )
            seeds = draws.seed_array("random_state", seed)
            self._state, frames, marks = self._train(
                x, given, seeds, steps, whole and self.shuffle, self._state
            )
            if not first:
                frames, marks = (
                    np.concatenate([self._frames, frames], axis=1),
                    np.r_[self.history_steps_, marks],
                )
            self._frames: Array = frames
            self.history_steps_: Array = marks
            self.components_, self.history_ = (
                self._weights(self._state[0]),
                self._weights(frames[0]),
            )
            self.n_steps_, self._n_features_out = steps.stop, len(self.components_)
            self._report(self._state[0], frames[0])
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
