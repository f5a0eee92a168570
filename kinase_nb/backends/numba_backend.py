"""The tuned CPU path: kernels compiled for SIMD vectors, with the lanes shared among threads."""

import hashlib
import os
import platform
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, event
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from kinase_nb.arrays import Array
from kinase_nb.backends import simd, simd_inline, simd_numpy, simd_teams
from kinase_nb.backends.base import FEW_LANES, Backend, Kernel, aligned_empty
from kinase_nb.backends.simd import block
from kinase_nb.backends.simd_teams import as_tiles
from kinase_nb.backends.teams import meet
from kinase_nb.backends.translate import Translator, fingerprint, rebind
from kinase_nb.progress import uninterrupted

# Lanes in a vector. It spans four registers, so that independent work hides each one's latency.
_WIDTH = 64 if binding.get_host_cpu_features().get("avx512f") else 32
_THREAD_BYTES = 2**20  # a job on smaller arrays is over before another thread has woken
_ENOUGH_TEAMS = 8
_TILES_PER_WORKER = 24  # with fewer, a team's threads lose more in meeting than they gain
# A trace that decays in silence reaches denormal numbers, which many x86 CPUs are slow on.
_FLUSH_DENORMALS = 0x1F80 | 0x8040  # the x86 control register's default, with FTZ and DAZ set

_translate = Translator(simd_inline.inline, {np: simd_numpy, meet: simd_teams.meet})

# Rebound in each copy of _run_lanes and _run_teams.
inner_kernel: Any = None
width = 1


@intrinsic
def _swap_float_mode(_: Any, mode: Any) -> Any:
    """Set the x86 floating-point control register; return its old value. Elsewhere, do nothing."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        if platform.machine().lower() not in ("x86_64", "amd64"):
            return args[0]
        old, new = (cgutils.alloca_once_value(builder, args[0]) for _ in range(2))
        for name, slot in (("stmxcsr", old), ("ldmxcsr", new)):
            shape = ir.FunctionType(ir.VoidType(), [slot.type])
            function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.x86.sse.{name}")
            builder.call(function, [slot])
        return builder.load(old)

    return numba.uint32(numba.uint32), emit


def _run_lanes(start: int, stop: int, args: tuple[Any, ...]) -> None:
    mode = _swap_float_mode(_FLUSH_DENORMALS)
    for first in range(start, stop, width):
        inner_kernel(block(first, stop - first, width), *args)
    _swap_float_mode(mode)


def _run_teams(
    start: int, stop: int, rank: int, workers: int, meetings: Array, tiled: Any, plain: Any
) -> None:
    mode = _swap_float_mode(_FLUSH_DENORMALS)
    args = as_tiles(tiled, width) + plain
    for team in range(start, stop):
        inner_kernel(team, rank, workers, meetings[team], *args)
    _swap_float_mode(mode)


class _Notice(event.Listener):
    """Says a slow kernel's ``compiling`` once. Loading compiled code from the disk is silent."""

    def __init__(self, kernel: Kernel) -> None:
        self.message = getattr(kernel, "compiling", "")

    def on_start(self, _: Any) -> None:
        if self.message:
            print(self.message, file=sys.stderr, flush=True)
            self.message = ""

    def on_end(self, _: Any) -> None:
        pass


@cache
def _compiled(outer: Any, kernel: Kernel, width: int) -> Any:
    driver = rebind(outer, {"inner_kernel": _translate(kernel), "width": width})
    # Numba's disk cache watches only the outermost function's file. It is filed under this name,
    # so a name that depends on all the code inside keeps an edited equation from being ignored.
    modules = simd, simd_inline, simd_numpy, simd_teams
    sources = b"".join(Path(str(module.__file__)).read_bytes() for module in modules)
    version = hashlib.sha256(sources + fingerprint(kernel).encode()).hexdigest()[:16]
    driver.__qualname__ = f"{kernel.__name__}_{width}_{version}"
    return numba.njit(driver, nogil=True, cache=True, **simd_inline.OPTIONS)


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, "kinase_nb")


def _threads(useful: int) -> int:
    """Asking Numba takes as long as a small job, so it is not asked for one."""
    return min(useful, numba.get_num_threads()) if useful > 1 else 1


def _side_by_side(
    function: Any, calls: Sequence[tuple[Any, ...]], pool: ThreadPoolExecutor | None = None
) -> None:
    """The first call runs in this thread."""
    others = [(pool or _pool(os.getpid())).submit(function, *call) for call in calls[1:]]
    try:
        function(*calls[0])
    finally:
        if others:
            wait(others)
    for other in others:
        other.result()


class NumbaBackend(Backend):
    name = "numba"
    piece_operations = 1e10
    sparse_below = 0.2

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        return aligned_empty(shape, dtype)

    def tile_for(self, units: int) -> int:
        return FEW_LANES if units <= FEW_LANES else self.tile

    def splits(self, teams: int, nbytes: int) -> int:
        # Not by the number of threads, which would then change the order of a sum.
        return max(1, min(-(-_ENOUGH_TEAMS // teams), 2 * self.stream_bytes // max(nbytes, 1)))

    def run(self, kernel: Kernel, lanes: int, *args: Any) -> None:
        # Python threads, not prange: they compile in half the time, and are safe after a fork.
        width = 1 if lanes <= FEW_LANES else _WIDTH
        run_lanes = _compiled(_run_lanes, kernel, width)
        size = sum(getattr(x, "nbytes", 0) for x in args)
        threads = _threads(1 + size // _THREAD_BYTES)
        share = _WIDTH * max(1, -(-lanes // (_WIDTH * threads)))
        firsts = range(0, max(lanes, 1), share)
        _side_by_side(run_lanes, [(first, min(first + share, lanes), args) for first in firsts])

    def run_teams(
        self, kernel: Kernel, teams: int, jobs: int, tiled: Sequence[Array], plain: Sequence[Array]
    ) -> None:
        run_teams = _compiled(_run_teams, kernel, tiled[0].shape[-1])
        args = np.zeros((teams, 16), np.int64), tuple(tiled), tuple(plain)  # a cache line or two
        if not run_teams.overloads:
            with event.install_listener("numba:compile", _Notice(kernel)):
                run_teams(0, 0, 0, 1, *args)
        threads = _threads(teams * max(1, jobs // _TILES_PER_WORKER))
        workers = max(1, min(threads // teams, jobs // _TILES_PER_WORKER))
        groups = min(teams, threads)
        parts = [
            (teams * group // groups, teams * (group + 1) // groups, rank, workers)
            for group in range(groups)
            for rank in range(workers)
        ]
        calls = [(*part, *args) for part in parts]
        if workers == 1:
            with uninterrupted() if groups > 1 else nullcontext():
                _side_by_side(run_teams, calls)
            return
        # Threads of its own: a worker left in a shared pool's queue would keep its team waiting,
        # as would one that Ctrl-C kept from starting.
        with uninterrupted(), ThreadPoolExecutor(len(parts), "kinase_nb") as pool:
            _side_by_side(run_teams, calls, pool)

    def describe(self) -> str:
        return f"Numba {numba.__version__}, {numba.get_num_threads()} threads"
