"""Load back ends by name, and pick the fastest for a job."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal, TypeAlias

import numpy as np

from kinase_nb import checks
from kinase_nb.backends.base import FEW_LANES, Backend, BackendUnavailableError, Kernel
from kinase_nb.backends.memory import require_memory

BackendName: TypeAlias = Literal["auto", "numpy", "numba", "cupy"]
NAMES = ("numpy", "numba", "cupy")

_INSTALL = {
    "numba": "Install it with: pip install numba",
    "cupy": (
        "It needs an NVIDIA GPU with its driver, and CuPy: "
        'pip install "cupy-cuda13x[ctk]" (cupy-cuda12x for a CUDA 12 driver).'
    ),
}
_START_SECONDS = {"numba": 0.5, "cupy": 4.0}  # to import it, and to compile or load a kernel
_NEURONS_FOR_GPU = 8000  # an estimate of where a GPU overtakes a few CPU cores
CORES = os.cpu_count() or 1
_SLIDER_SECONDS = 0.05  # for which a hand does not notice a wait
_REPEAT_WEIGHT = 4  # work that has come back will probably come back again

_started: set[tuple[Any, ...]] = set()
_seconds_at_stake: dict[tuple[Any, ...], float] = defaultdict(float)
_preferred = ContextVar("preferred", default="")
_may_wait = ContextVar("may_wait", default=True)


@dataclass(frozen=True)
class Job:
    """The size of a piece of work, from which its time on each back end is estimated."""

    what: str  # for messages
    kernel: Kernel
    dtype: np.dtype[Any]
    steps: int  # of each lane
    lanes: int
    operations: int  # arithmetic operations in one step of one lane
    nbytes: float  # of the arrays that it makes
    product_operations: float = 0  # multiply-adds of a matrix product that follows the kernel
    on_gpu: bool = False  # the caller's arrays are CuPy's

    def key(self, backend: str) -> tuple[Any, ...]:
        """Jobs with the same key run the same compiled code."""
        return backend, self.kernel, self.dtype, self.lanes <= FEW_LANES

    def fits_a_slider(self) -> bool:
        """Small enough for NumPy to keep up with a hand."""
        return self.nbytes < 4e6 and self.seconds("numpy") < _SLIDER_SECONDS

    def seconds(self, backend: str) -> float:
        """A rough time, once the back end has started. It only has to rank them."""
        chain = self.steps * self.operations
        if backend == "numpy":
            step = 4e-8 * self.lanes if self.lanes <= FEW_LANES else 4e-7 + 3e-10 * self.lanes
            return chain * step + 2e-11 * self.product_operations
        if backend == "numba":
            cores = min(CORES, 1 + self.lanes / 32)
            arithmetic = chain * 1e-11 * max(self.lanes, 32) + 8e-12 * self.product_operations
            return 1e-5 + arithmetic / cores + 1e-10 * self.nbytes
        arithmetic = chain * max(3e-9, 2e-13 * self.lanes) + 2e-13 * self.product_operations
        return 5e-4 + arithmetic + 2e-10 * self.nbytes


@cache
def _attempt(name: str) -> Backend | Exception:
    try:
        module = import_module(f"kinase_nb.backends.{name}_backend")
        return getattr(module, f"{name.capitalize()}Backend")()
    except (ImportError, RuntimeError) as error:  # CuPy reports a missing driver as the latter
        return error


def load(name: str) -> Backend:
    """The back end of this name, or an error that says how to install it."""
    found = _attempt(checks.choice("backend", name, NAMES))
    if isinstance(found, Exception):
        raise BackendUnavailableError(
            f"backend={name!r} is not available ({found}). {_INSTALL[name]}"
        ) from found
    return found


def available() -> list[str]:
    """The names of the back ends that can run here."""
    return [name for name in NAMES if isinstance(_attempt(name), Backend)]


@contextmanager
def using(backend: str) -> Iterator[None]:
    """Inside this block ``backend="auto"`` means this back end."""
    token = _preferred.set(load(backend).name)
    try:
        yield
    finally:
        _preferred.reset(token)


@contextmanager
def without_waiting() -> Iterator[None]:
    """Inside this block ``backend="auto"`` uses only kernels that are ready, as sliders need."""
    token = _may_wait.set(False)
    try:
        yield
    finally:
        _may_wait.reset(token)


@cache
def _installed(name: str) -> bool:
    return find_spec(name) is not None


def _fastest(job: Job) -> str:
    """The fastest back end that has this kernel ready, or that is worth starting for it.

    A large job starts one at once, and a middling job when it is repeated. A small job does only
    when it has come so often that the start would have paid for itself several times over.
    """
    if job.on_gpu:
        return "cupy"
    best = "numpy"
    for name in filter(_installed, _START_SECONDS):
        key, gain = job.key(name), job.seconds(best) - job.seconds(name)
        if gain <= 0:
            continue
        if key not in _started:
            if not _may_wait.get():
                continue
            small = job.fits_a_slider()
            before = _seconds_at_stake[key, small]
            stake = before + gain / _REPEAT_WEIGHT if small else _REPEAT_WEIGHT * before + gain
            _seconds_at_stake[key, small] = stake
            if stake < _START_SECONDS[name]:
                continue
        found = _attempt(name)
        if isinstance(found, Backend) and (name != "cupy" or job.nbytes < found.free_bytes()):
            best = name
    return best


def checked_name(backend: Any, argument: str = "backend") -> BackendName:
    return checks.choice(argument, backend, ("auto", *NAMES))


def _asked_for(backend: str) -> str:
    if checked_name(backend) != "auto":
        return backend
    preferred = _preferred.get() or os.environ.get("KINASE_NB_BACKEND") or "auto"
    return checked_name(preferred, "KINASE_NB_BACKEND")


def choose_for_teams(
    backend: str, neurons: int, nbytes: float, numpy_seconds: float = math.inf
) -> Backend:
    """The back end for networks that step this many neurons at once.

    Back ends round differently and spikes magnify that, so the length of the run plays no part:
    many short runs must equal one long one. Only a slider's job that NumPy can do at once skips
    the compiler.
    """
    if (name := _asked_for(backend)) != "auto":
        return load(name)
    if numpy_seconds < _SLIDER_SECONDS and not _may_wait.get():
        return load("numpy")
    gpu = _attempt("cupy") if neurons >= _NEURONS_FOR_GPU and _installed("cupy") else None
    if isinstance(gpu, Backend) and nbytes < gpu.free_bytes():
        return gpu
    compiled = _attempt("numba")
    return compiled if isinstance(compiled, Backend) else load("numpy")


def choose(backend: str, job: Job) -> Backend:
    """The back end that will run this job. Raises MemoryError if the job cannot fit."""
    name = _asked_for(backend)
    if not job.on_gpu:
        require_memory(job.what, job.nbytes)
    found = load(_fastest(job) if name == "auto" else name)
    require_memory(job.what, job.nbytes, found.free_bytes)
    _started.add(job.key(found.name))
    return found
