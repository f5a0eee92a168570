"""The GPU path: a thread for each lane, with the time loop inside the kernel.

All use of the experimental ``cupyx.jit`` is in this module.
"""

import inspect
import linecache
import warnings
from functools import cache
from types import SimpleNamespace
from typing import Any

import cupy
import numpy as np
from cupyx import jit
from numpy.typing import DTypeLike

from kinase_nb.arrays import Array
from kinase_nb.backends.base import Backend, Kernel
from kinase_nb.backends.translate import Translator

# Small blocks spread a few thousand long-running lanes over all of the GPU's multiprocessors.
THREADS_PER_BLOCK = 64

# cupyx.jit has no *args and reads a function's source, so each kernel gets its own entry point.
_ENTRY = """\
def {name}_entry(lanes, {arguments}):
    lane = np.int64(jit.blockIdx.x) * jit.blockDim.x + jit.threadIdx.x
    if lane < lanes:
        kernel(lane, {arguments})
"""


def _jit(function: Any, device: bool = True) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "cupyx.jit.rawkernel is experimental", FutureWarning)
        return jit.rawkernel(device=device)(function)


def _where(condition: Any, a: Any, b: Any) -> Any:
    return a if condition else b


_numpy = SimpleNamespace(
    **{name: getattr(cupy, name) for name in ("abs", "exp", "maximum")},
    **{name: getattr(np, name) for name in ("float32", "float64", "uint32")},
    where=_jit(_where),  # cupy.where is not a ufunc, so a kernel cannot call it
)
_translate = Translator(_jit, _numpy)


@cache
def entry_point(kernel: Kernel) -> Any:
    """The CUDA kernel that calls ``kernel`` once in each thread."""
    _lane, *arguments = inspect.signature(kernel).parameters
    source = _ENTRY.format(name=kernel.__name__, arguments=", ".join(arguments))
    filename = f"<entry point of {kernel.__module__}.{kernel.__qualname__}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    names = {"__name__": __name__, "np": np, "jit": jit, "kernel": _translate(kernel)}
    exec(compile(source, filename, "exec"), names)
    return _jit(names[f"{kernel.__name__}_entry"], device=False)


class CupyBackend(Backend):
    name = "cupy"
    xp = cupy
    piece_operations = 1e12
    piece_bytes = 2**28

    def __init__(self) -> None:
        if cupy.cuda.runtime.getDeviceCount() == 0:
            raise RuntimeError("no CUDA device was found")

    def asarray(self, x: Any, dtype: DTypeLike | None = None) -> Array:
        return cupy.asarray(x, dtype=dtype, order="C")

    def free_bytes(self) -> int:
        return cupy.cuda.Device().mem_info[0] + cupy.get_default_memory_pool().free_bytes()

    def run(self, kernel: Kernel, lanes: int, *args: Any) -> None:
        if lanes:
            blocks = -(-lanes // THREADS_PER_BLOCK)
            entry_point(kernel)((blocks,), (THREADS_PER_BLOCK,), (np.int64(lanes), *args))
            # Wait, so that the progress bar is true and an interrupt leaves nothing queued.
            cupy.cuda.get_current_stream().synchronize()

    def describe(self) -> str:
        card = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
        return f"CuPy {cupy.__version__}, {card}"
