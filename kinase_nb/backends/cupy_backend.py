"""The GPU path: a thread for each lane or a warp for each worker, with time inside the kernel.

All use of the experimental ``cupyx.jit`` is in this module.
"""

import inspect
import linecache
import warnings
from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

import cupy
import numpy as np
from cupyx import jit
from numpy.typing import DTypeLike

from kinase_nb.arrays import Array
from kinase_nb.backends.base import Backend, Kernel
from kinase_nb.backends.teams import meet
from kinase_nb.backends.translate import Translator

# Small blocks spread a few thousand long-running lanes over all of the GPU's multiprocessors.
THREADS_PER_BLOCK = 64
WARP = 32
MAX_WARPS = 8  # a block of this many can start however many registers a thread needs
_ALL_LANES = 0xFFFFFFFF

# cupyx.jit has no *args and reads a function's source, so each kernel gets its own entry point.
_ENTRY = """\
def {name}_entry(lanes, {arguments}):
    lane = np.int64(jit.blockIdx.x) * jit.blockDim.x + jit.threadIdx.x
    if lane < lanes:
        kernel(lane, {arguments})
"""
# A team is one block, or the whole grid. Tiled arrays arrive with the lane as their first axis.
_TEAM_ENTRY = """\
def {name}_entry(first_team, blocks, {arguments}):
    lane, block, warps = jit.threadIdx.x, np.int64(jit.blockIdx.x), np.int64(jit.blockDim.y)
    rank = block % blocks * warps + np.int64(jit.threadIdx.y)
    kernel(first_team + block // blocks, rank, blocks * warps, blocks, {passed})
"""


def _jit(function: Any, device: bool = True) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "cupyx.jit.rawkernel is experimental", FutureWarning)
        return jit.rawkernel(device=device)(function)


def _where(condition: Any, a: Any, b: Any) -> Any:
    either = a + b  # only for its type, which can hold both
    either = a
    if not condition:
        either = b
    return either


def _sign(x: Any) -> Any:
    return np.float32(x > 0) - np.float32(x < 0)


def _warp_sum(x: Any) -> Any:
    for k in range(5):
        x = x + jit.shfl_xor_sync(_ALL_LANES, x, 16 >> k)
    return jit.shfl_sync(_ALL_LANES, x, 0)


def _warp_max(x: Any) -> Any:
    for k in range(5):
        x = cupy.maximum(x, jit.shfl_xor_sync(_ALL_LANES, x, 16 >> k))
    return jit.shfl_sync(_ALL_LANES, x, 0)


def _warp_cumsum(x: Any) -> Any:
    for k in range(5):
        reached = np.int64(jit.threadIdx.x) >= 1 << k
        x = x + jit.shfl_up_sync(_ALL_LANES, x, np.uint32(1 << k)) * np.float32(reached)
    return x


def _clip(x: Any, low: Any, high: Any) -> Any:
    return cupy.minimum(cupy.maximum(x, low), high)


def _meet_block(_place: Any, _workers: Any) -> None:
    jit.syncthreads()


def _meet_grid(_place: Any, _workers: Any) -> None:
    jit.cg.this_grid().sync()


_numpy = SimpleNamespace(
    **{name: getattr(cupy, name) for name in ("abs", "exp", "maximum", "minimum")},
    **{name: getattr(cupy, name) for name in ("log", "sqrt", "tanh")},
    **{name: getattr(np, name) for name in ("float32", "float64", "int64", "uint32")},
    where=_jit(_where),  # cupy.where is not a ufunc, so a kernel cannot call it
    sign=_jit(_sign),
    clip=_jit(_clip),
    cumsum=_jit(_warp_cumsum),
    sum=_jit(_warp_sum),
    max=_jit(_warp_max),
)
_translate, _translate_for_grid = (
    Translator(_jit, {np: _numpy, meet: _jit(how)}) for how in (_meet_block, _meet_grid)
)


def _entry(kernel: Kernel, twin: Any, template: str, **lists: Sequence[str]) -> Any:
    joined = {key: ", ".join(names) for key, names in lists.items()}
    source = template.format(name=kernel.__name__, **joined)
    filename = f"<entry point of {kernel.__module__}.{kernel.__qualname__}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    names = {"__name__": __name__, "np": np, "jit": jit, "kernel": twin}
    exec(compile(source, filename, "exec"), names)
    return _jit(names[f"{kernel.__name__}_entry"], device=False)


@cache
def entry_point(kernel: Kernel) -> Any:
    """The CUDA kernel that calls ``kernel`` once in each thread."""
    _lane, *arguments = inspect.signature(kernel).parameters
    return _entry(kernel, _translate(kernel), _ENTRY, arguments=arguments)


@cache
def team_entry_point(kernel: Kernel, tiled: int, whole_grid: bool) -> Any:
    """The CUDA kernel that calls a team kernel, whose first ``tiled`` arrays are tiled."""
    arguments = list(inspect.signature(kernel).parameters)[4:]
    passed = [f"{name}[lane]" for name in arguments[:tiled]] + arguments[tiled:]
    twin = (_translate_for_grid if whole_grid else _translate)(kernel)
    return _entry(kernel, twin, _TEAM_ENTRY, arguments=arguments, passed=passed)


class CupyBackend(Backend):
    name = "cupy"
    xp = cupy
    piece_operations = 1e12
    piece_bytes = 2**28
    stream_bytes = 2**30

    def __init__(self) -> None:
        if cupy.cuda.runtime.getDeviceCount() == 0:
            raise RuntimeError("no CUDA device was found")

    def asarray(self, x: Any, dtype: DTypeLike | None = None) -> Array:
        return cupy.asarray(x, dtype=dtype, order="C")

    def splits(self, teams: int, nbytes: int) -> int:
        warps = 16 * cupy.cuda.Device().attributes["MultiProcessorCount"]  # enough to hide waits
        return max(1, min(warps // teams, self.free_bytes() // 4 // max(nbytes, 1)))

    def free_bytes(self) -> int:
        return cupy.cuda.Device().mem_info[0] + cupy.get_default_memory_pool().free_bytes()

    def run(self, kernel: Kernel, lanes: int, *args: Any) -> None:
        if lanes:
            blocks = -(-lanes // THREADS_PER_BLOCK)
            entry_point(kernel)((blocks,), (THREADS_PER_BLOCK,), (np.int64(lanes), *args))
            # Wait, so that the progress bar is true and an interrupt leaves nothing queued.
            cupy.cuda.get_current_stream().synchronize()

    def run_teams(
        self, kernel: Kernel, teams: int, jobs: int, tiled: Sequence[Array], plain: Sequence[Array]
    ) -> None:
        args = *(cupy.moveaxis(x, -1, 0) for x in tiled), *plain
        # A grid can meet only if all of it runs at once, which one block per multiprocessor does.
        blocks = min(-(-jobs // MAX_WARPS), cupy.cuda.Device().attributes["MultiProcessorCount"])
        if blocks > 2 * teams:  # a few large networks: each in turn gets the whole card
            entry = team_entry_point(kernel, len(tiled), True)
            for team in range(teams):
                entry((blocks,), (WARP, MAX_WARPS), (np.int64(team), np.int64(blocks), *args))
        else:
            rounds = -(-jobs // MAX_WARPS)
            entry = team_entry_point(kernel, len(tiled), False)
            entry((teams,), (WARP, -(-jobs // rounds)), (np.int64(0), np.int64(1), *args))
        cupy.cuda.get_current_stream().synchronize()

    def describe(self) -> str:
        card = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
        return f"CuPy {cupy.__version__}, {card}"
