"""Jang, Flores, Zito and O'Reilly (2026): rising, falling and steady activity in mouse CA1.

The figures are as given on the CompCogNeuro wiki.
"""

from typing import Annotated

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.results import Result

HALF_MS = 100  # the experiment's window has two equal halves


class JangData(Result):
    first_hz: Annotated[Array, "stimulation in the first half of a window"]
    second_hz: Annotated[Array, "in the second half"]
    cells: Annotated[Array, "cells recorded"]
    epsp: Annotated[Array, "mean EPSP after 30–35 min, over its baseline"]
    sem: Annotated[Array, "its standard error"]


def _constant(*values: float) -> Array:
    array = np.array(values)
    array.flags.writeable = False
    return array


JANG_DATA = JangData(
    first_hz=_constant(25, 50, 25, 50),
    second_hz=_constant(50, 25, 25, 50),
    cells=_constant(12, 18, 12, 11),
    epsp=_constant(1.42, 0.73, 1.12, 1.09),
    sem=_constant(0.15, 0.10, 0.15, 0.08),
)
