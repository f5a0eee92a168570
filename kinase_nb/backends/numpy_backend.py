"""The reference: kernels run as they are written, on slices of arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.backends.base import FEW_LANES, Backend, Kernel
from kinase_nb.backends.teams import Tiles

_SLICE = 8192  # lanes at a time, so that the temporaries stay in cache


class NumpyBackend(Backend):
    name = "numpy"
    piece_operations = 1e9
    tile = 128  # NumPy takes hardly longer for this many than for one

    def tile_for(self, units: int) -> int:
        return units

    def run(self, kernel: Kernel, lanes: int, *args: Any) -> None:
        groups = (slice(first, first + _SLICE) for first in range(0, lanes, _SLICE))
        with np.errstate(over="ignore"):  # the random number generator wraps around by design
            for lane in range(lanes) if lanes <= FEW_LANES else groups:
                kernel(lane, *args)

    def run_teams(
        self, kernel: Kernel, teams: int, jobs: int, tiled: Sequence[Array], plain: Sequence[Array]
    ) -> None:
        with np.errstate(all="ignore"):  # as in compiled code; the caller looks for divergence
            for team in range(teams):
                kernel(team, 0, 1, None, *map(Tiles, tiled), *plain)

    def describe(self) -> str:
        return f"NumPy {np.__version__}"
