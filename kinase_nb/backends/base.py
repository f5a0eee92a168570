"""What every back end offers to the models."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from kinase_nb.arrays import Array, to_host
from kinase_nb.backends.memory import free_host_bytes

# kernel(lane, *arrays_and_scalars) does all the work of one lane, its time loop included. A lane
# is one neuron, synapse or run of trials. The kernel uses ``lane`` only as the last index of an
# array, so it can be a slice (NumPy), a block of SIMD lanes (Numba) or a thread's number (CuPy).
Kernel: TypeAlias = Callable[..., None]

_CACHE_LINE = 64  # bytes
FEW_LANES = 4  # up to here, a CPU is faster one lane at a time than with arrays or vectors


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """It starts on a cache line, since a vector that straddles two costs double to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    first = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[first : first + size].view(dtype).reshape(shape)


class BackendUnavailableError(ImportError):
    """The back end asked for cannot run on this machine."""


class Backend(ABC):
    """Runs kernels, and holds the arrays that they work on."""

    name: str
    xp: Any = np  # the array module
    piece_operations: float  # how much work to do between two chances to interrupt
    piece_bytes = 2**24  # how much working memory a piece of a streamed job may use
    stream_bytes = 2**25  # the same for a piece of a recording, which overlaps the one before
    # With spikes in fewer than this share of the steps, a sum over them beats a dense product.
    sparse_below = 0.0
    tile = 32  # neurons that a team's worker handles at once: a GPU's warp, or a CPU's vectors

    def asarray(self, x: Any, dtype: DTypeLike | None = None) -> Array:
        """``x`` as a contiguous array of this back end, copied only if it has to be."""
        array = np.asarray(to_host(x), dtype, "C")
        # Aligned and writeable too, since Numba would compile the kernel again for any other.
        return array if array.flags.carray else array.copy()

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        """An array for a kernel to fill."""
        return self.xp.empty(shape, dtype)

    def tile_for(self, units: int) -> int:
        """The width of a tile that suits a layer of this many units."""
        return self.tile

    def splits(self, teams: int, nbytes: int) -> int:
        """The parts to cut a job into to keep all cores busy. Each has these teams and bytes."""
        return 1

    def free_bytes(self) -> int:
        """Memory left for this back end's arrays."""
        return free_host_bytes()

    @abstractmethod
    def run(self, kernel: Kernel, lanes: int, *args: Any) -> None:
        """Call ``kernel(lane, *args)`` for every lane."""

    @abstractmethod
    def run_teams(
        self, kernel: Kernel, teams: int, jobs: int, tiled: Sequence[Array], plain: Sequence[Array]
    ) -> None:
        """Run a team kernel (see ``teams.py``). Each team has ``jobs`` tiles to share out."""

    @abstractmethod
    def describe(self) -> str:
        """The library's version and the hardware that it uses."""
