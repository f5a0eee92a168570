"""Turn a user's values into the drive of a layer's neurons, and the layer's activity back."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array

BUMPS = 10  # neurons that share the range of one graded column
_MOST_WITH_BUMPS = 40  # columns; a wider table learns better, and faster, with two neurons each
_ENOUGH = 6  # a pattern drives a layer well if its values sum to this
_MOST_REPEATS = 50


@dataclass(frozen=True)
class Coding:
    """``given`` passes values on, negative ("not given") ones too. The others scale them to 0…1.

    Then ``scaled`` gives a column one neuron, ``bumps`` a row of them with overlapping tuning
    curves, and ``split`` one for values above the middle and one for those below.
    """

    shape: tuple[int, ...]  # of one row of the user's array
    kind: Literal["given", "scaled", "bumps", "split"] = "given"
    low: tuple[float, ...] = (0,)  # for all columns, or for each
    span: tuple[float, ...] = (1,)
    complement: bool = False  # 1 − x gets neurons too, so that a row of zeros still drives some
    repeats: int = 1

    def __post_init__(self) -> None:
        checks.choice("kind", self.kind, ("given", "scaled", "bumps", "split"))
        if not {len(self.low), len(self.span)} <= {1, self.columns} or min(self.span) <= 0:
            raise ValueError("A coding needs a low and a positive span for each column")

    @property
    def columns(self) -> int:
        return math.prod(self.shape)

    @property
    def size(self) -> int:
        """The number of neurons."""
        each = {"bumps": BUMPS, "split": 2}.get(self.kind, 1 + self.complement)
        return self.columns * each * self.repeats

    @classmethod
    def for_input(cls, values: Array) -> Self:
        """Binary columns as they are, sparse ones (pixels) scaled together, others spread out."""
        shape, x = values.shape[1:], values.reshape(len(values), -1)
        low, high = x.min(axis=0), x.max(axis=0)
        span = np.where(high > low, high - low, 1)
        ranges = tuple(low.tolist()), tuple(span.tolist())
        if np.all((x == 0) | (x == 1)):
            return cls._fitted(x, shape, "scaled")
        if np.all((x == low) | (x == high)):  # binary in other numbers, such as ±1
            return cls._fitted(x, shape, "scaled", *ranges)
        # A column of another magnitude would vanish on a common scale, or drown all the others.
        alike = np.median(high[high > 0]) > high.max() / 4 if high.max() > 0 else False
        if low.min() >= 0 and np.mean(x == 0) > 0.3 and alike:
            return cls._fitted(x, shape, "scaled", (0,), (float(high.max()),))
        if len(low) <= _MOST_WITH_BUMPS:
            return cls._fitted(x, shape, "bumps", *ranges)
        reach = np.where(high > low, 1.5 * x.std(axis=0), 1)
        ranges = tuple((x.mean(axis=0) - reach).tolist()), tuple((2 * reach).tolist())
        return cls._fitted(x, shape, "split", *ranges)

    @classmethod
    def for_target(cls, name: str, values: Array) -> Self:
        if values.max() > 1:
            raise ValueError(
                f"targets[{name!r}] must lie between 0 and 1, but reaches {values.max():g}. Give "
                "each class a column of its own, as np.eye(classes)[labels] does, or "
                "read_patterns with classes=."
            )
        return cls._fitted(values.reshape(len(values), -1), values.shape[1:], "given")

    @classmethod
    def _fitted(cls, x: Array, shape: tuple[int, ...], *how: object) -> Self:
        plain = cls(shape, *how)  # type: ignore[arg-type]
        emptiest, total = math.inf, 0.0
        for block in np.array_split(x, 1 + len(x) * plain.size // 2**22):
            coded = plain.encode(block)
            sums = np.maximum(coded, 0).sum(axis=1, dtype=np.float64)
            total += sums.sum() / len(x)
            emptiest = min(emptiest, sums[(coded >= 0).any(axis=1)].min(initial=math.inf))
        mean = total / plain.size
        complement = plain.kind in ("given", "scaled") and (emptiest < 0.5 or mean > 0.5)
        total = plain.columns if complement else total
        repeats = min(_MOST_REPEATS, math.ceil(_ENOUGH / max(total, 1e-9) - 1e-6))
        return cls(shape, plain.kind, plain.low, plain.span, bool(complement), max(1, repeats))

    def encode(self, values: Array) -> Array:
        """(rows, neurons). Values beyond those that the coding was fitted to are clipped."""
        x = values.reshape(len(values), self.columns)
        if self.kind != "given":
            x = np.clip((x - self.low) / self.span, 0, 1)
        x = x.astype(np.float32)
        if self.kind == "bumps":
            distance = (BUMPS - 1) * x[:, :, None] - np.arange(BUMPS, dtype=np.float32)
            x = np.exp(-0.5 * distance**2).reshape(len(x), self.columns * BUMPS)
        if self.kind == "split":
            x = np.maximum(np.hstack([2 * x - 1, 1 - 2 * x]), 0)
        if self.complement:
            x = np.hstack([x, np.where(x < 0, x, 1 - x)])
        return np.tile(x, self.repeats)

    def decode(self, activity: Array) -> Array:
        """A target layer's neurons, on the last axis, as the user's columns."""
        x = activity.reshape(*activity.shape[:-1], self.repeats, -1).mean(axis=-2, dtype=np.float64)
        if self.complement:
            return 0.5 + (x[..., : self.columns] - x[..., self.columns :]) / 2
        return x
