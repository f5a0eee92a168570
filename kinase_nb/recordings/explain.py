"""The timing of two trains, which is what their synapse learns from."""

from typing import Annotated

import numpy as np
import pandas as pd

from kinase_nb.arrays import Array
from kinase_nb.results import Result

_LAGS = np.arange(-102.5, 103, 5)  # the edges of the correlogram's bins, in ms
_PARTS = 20  # of a window


class Explanation(Result):
    course: pd.DataFrame
    lag_ms: Annotated[Array, "the receiver's spike after the sender's"]
    lagged_hz: Annotated[Array, "the receiver's rate at that lag"]
    before_ms: Annotated[Array, "time from a moment of learning"]
    sender_hz: Annotated[Array, "the sender's mean rate then"]
    receiver_hz: Annotated[Array, "the receiver's"]


def _rate_around(train: Array, events: Array, edges: Array) -> Array:
    before = [np.searchsorted(train, events + edge).sum() for edge in edges]
    return 1000 * np.diff(before) / np.diff(edges) / max(len(events), 1)


def explain(course: pd.DataFrame, pre: Array, post: Array, window_ms: int) -> Explanation:
    """The rates are aligned to the course's rows."""
    edges, moments = np.linspace(-window_ms, 0, _PARTS + 1), course["time_ms"].to_numpy()
    lags, before = ((x[1:] + x[:-1]) / 2 for x in (_LAGS, edges))
    sender, receiver = (_rate_around(train, moments, edges) for train in (pre, post))
    return Explanation(course, lags, _rate_around(post, pre, _LAGS), before, sender, receiver)
