"""What an explorer draws, described once. ``live`` renders it with Bokeh, ``still`` as a PNG."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from kinase_nb.arrays import Array

# Okabe and Ito's colours, which stay apart in the common kinds of colour blindness.
RED, BLUE, GREEN, ORANGE, PURPLE, SKY, YELLOW = (
    "#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442",
)  # fmt: skip
GREY = "#808080"  # readable on both light and dark pages
DIVERGING = (BLUE, "#F7F7F7", RED)
RISING = ("#1B1F4B", BLUE, GREEN, YELLOW)
SERIES = (RED, BLUE, GREEN, ORANGE, PURPLE, SKY, GREY)

Tables: TypeAlias = Mapping[str, Mapping[str, ArrayLike]]  # table -> column -> values
Limits: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """It stays put unless the data would not fit; then it doubles until they do."""

    label: str
    low: float
    high: float
    ticks: Mapping[float, str] = field(default_factory=dict)  # names in place of numbers
    grows: bool = True
    hugs: bool = False  # the data's own range, for data of any size
    zero: bool = True  # which then includes 0
    names: str = ""  # whole numbers stand for the view's names under this key

    @classmethod
    def snug(cls, label: str, signed: bool = False, zero: bool = True) -> Self:
        return cls(label, -int(signed), 1, hugs=True, zero=zero)

    @classmethod
    def named(cls, label: str, names: str) -> Self:
        return cls(label, 0, 1, names=names)

    def fit(self, columns: Sequence[Array]) -> Limits:
        """The limits that hold these values."""
        own = [0] * self.zero if self.hugs else [self.low, self.high]
        values = np.concatenate([own, *columns])
        values = values[np.isfinite(values)]
        if self.hugs:
            spread = len(values) and np.ptp(values)
            return (float(values.min()), float(values.max())) if spread else (self.low, self.high)
        slack = 0.01 * (self.high - self.low)
        low, high = self.low, self.high
        while self.grows and values.max() > high + slack:
            high = 2 * high if high > 0 else high + (high - low)
        while self.grows and values.min() < low - slack:
            low = 2 * low if low < 0 else low - (high - low) / 8
        return low, high


@dataclass(frozen=True)
class Mark:
    """One table's columns, drawn in one way.

    ========================  ================================================================
    line, dashes, steps       y against x
    dots, ticks               a dot, or a spike's upright stroke, at each (x, y)
    bars                      from 0 to y, ``width`` wide
    whiskers                  an upright line from y to ``z``
    cells                     squares ``width`` wide, coloured by ``z`` on the panel's scale
    image                     the same for an even grid of whole x and y from 0, by rows; faster
    band                      shading from y to ``z``, along x
    rule                      a line from top to bottom at x
    span                      shading from x to ``z``
    ========================  ================================================================
    """

    kind: Literal[
        "line", "dashes", "steps", "dots", "ticks", "bars", "whiskers", "cells", "image", "band",
        "rule", "span",
    ]  # fmt: skip
    table: str
    x: str
    y: str = ""
    label: str = ""
    color: str = GREY
    z: str = ""
    width: float = 0.6  # of dots too, where 1 is large
    hover: bool = True


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    scale: Axis | None = None  # of the colours; symmetric about 0 if it goes below
    on_tap: Callable[[float, float], None] | None = None  # gets the x and y that were clicked
    wide: bool = False  # takes the room of two

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(mark.table for mark in self.marks))

    @property
    def names(self) -> list[str]:
        """The keys of its named axes."""
        return sorted({self.x.names, self.y.names} - {""})

    @property
    def palette(self) -> tuple[str, ...]:
        return DIVERGING if self.scale and self.scale.low < 0 else RISING

    def limits(self, data: Mapping[str, Mapping[str, Array]], view: "View") -> list[Limits]:
        """Of x, of y and, if there is one, of the colour scale."""
        xs = [data[m.table][m.x] for m in self.marks]
        ys = [data[m.table][m.y] for m in self.marks if m.y]
        ys += [data[m.table][m.z] for m in self.marks if m.kind in ("whiskers", "band")]
        limits = [self.x.fit(xs), self.y.fit(ys)]
        if self.scale:
            zs = [data[m.table][m.z] for m in self.marks if m.kind in ("cells", "image")]
            limits.append(self.scale.fit([*zs, *(-z for z in zs if self.scale.low < 0)]))
        if self.marks[0].kind == "image":
            return [(-0.5, xs[0][-1] + 0.5), (-0.5, ys[0][-1] + 0.5), limits[2]]
        # A margin keeps a curve that runs along an edge in view.
        for n, (axis, margin) in enumerate(((self.x, self.x.hugs), (self.y, not self.scale))):
            low, high = limits[n]
            limits[n] = low - 0.03 * margin * (high - low), high + 0.03 * margin * (high - low)
            if axis.names:
                limits[n] = -0.6, len(view.names[axis.names]) - 0.4
        return limits


@dataclass(frozen=True)
class View:
    """One state of an explorer: the tables that its marks draw, and a sentence about them."""

    tables: Tables
    readout: str
    # New words for a panel's title or a mark's label. An empty one takes it off the legend.
    renamed: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # the user's, for named axes
