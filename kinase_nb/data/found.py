"""What each reader of spikes hands back."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.data.labels import unit_ids


@dataclass(frozen=True)
class Found:
    """What a source holds, in its own time unit."""

    times: Array
    stated: str | None  # the time unit, if the source says
    index: Array  # each spike's place in ``ids``
    ids: Array
    sample_rate: float | None = None
    duration_ms: float | None = None
    own: bool = False  # nobody else holds ``times``

    @classmethod
    def of_trains(
        cls, trains: list[Array], ids: Any, stated: str | None = None, end_ms: float | None = None
    ) -> Self:
        index = np.arange(len(trains), dtype=np.min_scalar_type(len(trains)))
        filled = [x for x in trains if len(x)] or [np.zeros(0)]
        index = np.repeat(index, [len(x) for x in trains])
        return cls(
            np.concatenate(filled), stated, index, unit_ids(ids), duration_ms=end_ms, own=True
        )
