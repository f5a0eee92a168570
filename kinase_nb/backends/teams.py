"""Team kernels, for neurons that talk to each other in every step.

``kernel(team, rank, workers, meeting, *tiled, *plain)`` runs one network, time loop included.
Each of the team's workers takes its share of the tiles, and calls ``meet`` before it reads what
another has written. A tile is ``Backend.tile`` neurons: a row in NumPy, a SIMD vector in Numba
and a warp in CuPy. The kernel never sees the last axis of a tiled array, so it reads as the code
of one neuron; ``np.sum`` and ``np.max`` run over the tile.
"""

from typing import Any

from kinase_nb.arrays import Array, module_of


class Tiles:
    """An array whose last axis is hidden. This is NumPy's; each compiler has its own."""

    __slots__ = ("_array",)

    def __init__(self, array: Array) -> None:
        self._array = array

    def __getitem__(self, index: Any) -> Any:
        part = self._array[index]
        return part.copy() if part.ndim == 1 else Tiles(part)  # a value, as in a register

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = value


def in_tiles(values: Array, width: int, spare: float = 0) -> Array:
    """(…, neuron) as (…, tile, lane), with ``spare`` in the lanes left over. It may be a view."""
    *leading, neurons = values.shape
    tiles = -(-neurons // width)
    if neurons % width:
        padded = module_of(values).empty((*leading, tiles * width), values.dtype)
        padded[..., :neurons], padded[..., neurons:] = values, spare
        values = padded
    return values.reshape(*leading, tiles, width)


def meet(meeting: Any, workers: int) -> None:
    """Wait for the team's other workers. In NumPy there are none."""
