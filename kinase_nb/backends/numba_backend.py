"""The tuned CPU path: kernels compiled for SIMD vectors, with the lanes shared among threads."""

import hashlib
import math
import os
import platform
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from kinase_nb.arrays import Array
from kinase_nb.backends import simd, simd_numpy
from kinase_nb.backends.base import FEW_LANES, Backend, Kernel
from kinase_nb.backends.simd import block
from kinase_nb.backends.translate import Translator, fingerprint, rebind

# Lanes in a vector. It spans four registers, so that independent work hides each one's latency.
_WIDTH = 64 if binding.get_host_cpu_features().get("avx512f") else 32
_CACHE_LINE = 64  # bytes
_THREAD_BYTES = 2**20  # a job on smaller arrays is over before another thread has woken
_FLUSH_DENORMALS = 0x8040  # the FTZ and DAZ bits of the x86 control register

_translate = Translator(simd_numpy.inline, simd_numpy)

# Rebound in each copy of _run_lanes.
lane_kernel: Any = None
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
    # A trace that decays in silence reaches denormal numbers, which many x86 CPUs are slow on.
    mode = _swap_float_mode(0x1F80 | _FLUSH_DENORMALS)  # 0x1F80 is the register's default
    for first in range(start, stop, width):
        lane_kernel(block(first, stop - first, width), *args)
    _swap_float_mode(mode)


@cache
def _compiled(kernel: Kernel, width: int) -> Any:
    driver = rebind(_run_lanes, {"lane_kernel": _translate(kernel), "width": width})
    # Numba's disk cache watches only the outermost function's file. It is filed under this name,
    # so a name that depends on all the code inside keeps an edited equation from being ignored.
    sources = b"".join(Path(str(m.__file__)).read_bytes() for m in (simd, simd_numpy))
    version = hashlib.sha256(sources + fingerprint(kernel).encode()).hexdigest()[:16]
    driver.__qualname__ = f"{kernel.__name__}_{width}_{version}"
    return numba.njit(driver, nogil=True, cache=True, error_model="numpy")


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, "kinase_nb")


class NumbaBackend(Backend):
    name = "numba"
    piece_operations = 1e10
    sparse_below = 0.2

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        # Starting on a cache line, since a vector that straddles two costs double to load.
        size = math.prod(shape) * np.dtype(dtype).itemsize
        memory = np.empty(size + _CACHE_LINE, np.uint8)
        first = -memory.ctypes.data % _CACHE_LINE
        return memory[first : first + size].view(dtype).reshape(shape)

    def run(self, kernel: Kernel, lanes: int, *args: Any) -> None:
        # Python threads, not prange: they compile in half the time, and are safe after a fork.
        width = 1 if lanes <= FEW_LANES else _WIDTH
        run_lanes = _compiled(kernel, width)
        size = sum(getattr(x, "nbytes", 0) for x in args)
        threads = min(numba.get_num_threads(), 1 + size // _THREAD_BYTES)
        share = _WIDTH * max(1, -(-lanes // (_WIDTH * threads)))
        others = [
            _pool(os.getpid()).submit(run_lanes, first, min(first + share, lanes), args)
            for first in range(share, lanes, share)
        ]
        try:
            run_lanes(0, min(share, lanes), args)
        finally:
            wait(others)
        for other in others:
            other.result()

    def describe(self) -> str:
        return f"Numba {numba.__version__}, {numba.get_num_threads()} threads"
