"""Parts that many explorers share."""

from typing import Any

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.params import MINUS_MS, TRIAL_MS
from kinase_nb.widgets.controls import slider
from kinase_nb.widgets.plots import GREY, Axis, Mark

TIME = Axis("Time (ms)", 0, TRIAL_MS)
PLUS_PHASE = {"plus_phase": {"start_ms": [MINUS_MS], "end_ms": [TRIAL_MS]}}
SHADE = Mark("span", "plus_phase", "start_ms", z="end_ms")
NAMED_SHADE = Mark("span", "plus_phase", "start_ms", z="end_ms", label="plus phase")


def traces(**columns: Array) -> dict[str, dict[str, Array]]:
    """The table of values over time."""
    return {"traces": {"time_ms": np.arange(len(next(iter(columns.values())))), **columns}}


def trace(column: str, label: str, color: str = GREY, kind: Any = "line") -> Mark:
    """One column of that table."""
    return Mark(kind, "traces", "time_ms", column, label, color)


def grid(values: Array, x: str, y: str, z: str) -> dict[str, Array]:
    """A matrix as the table of an image, with its rows along y."""
    rows, columns = np.indices(values.shape)
    return {x: columns, y: rows, z: values}


def histogram(edges: Array, **columns: Array) -> dict[str, Array]:
    """The share of each column's values in each bin, beside the bins' middles as ``x``."""
    shares = {name: np.histogram(x, edges)[0] / max(1, len(x)) for name, x in columns.items()}
    return {"x": (edges[1:] + edges[:-1]) / 2, **shares}


def spread(x: Array, runs: Array) -> dict[str, Array]:
    """The mean and the range of curves, given as (run, x)."""
    return {"x": x, "mean": runs.mean(axis=0), "low": runs.min(axis=0), "high": runs.max(axis=0)}


def banded(table: str, label: str, color: str) -> list[Mark]:
    """A ``spread``, as a line in a band."""
    return [
        Mark("line", table, "x", "mean", label, color),
        Mark("band", table, "x", "low", color=color, z="high"),
    ]


def level_sliders() -> dict[str, Any]:
    return {
        "prediction": slider("Prediction (minus phase)", 50, 0, 100),
        "outcome": slider("Outcome (plus phase)", 80, 0, 100),
    }


def signed(value: Any, digits: int = 3) -> str:
    """With a true minus sign, and none for zero."""
    rounded = round(float(value), digits)
    return f"{rounded:+.{digits}f}".replace("-", "−") if rounded else "0"


def verdict(change: Any, digits: int = 3) -> str:
    """A weight change and what it means."""
    text = signed(change, digits)
    meaning = {
        "+": "the synapse strengthens, LTP",
        "−": "the synapse weakens, LTD",
        "0": "no change",
    }
    return f"{text} ({meaning[text[0]]})"
