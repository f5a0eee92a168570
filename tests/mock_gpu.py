"""A stand-in for CuPy that runs a launch in Python: thread by thread, or warp by warp for a team.

Like CuPy's, its arrays refuse to mix with NumPy's or to turn into them unasked. So it checks the
back end's launches and transfers where there is no GPU. It says nothing of CUDA or of speed.
Use it in a process of its own: ``python -m pytest -p tests.mock_gpu``.
"""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType, SimpleNamespace

import numpy as np

LANES = np.arange(32)


def _unwrap(x):
    if isinstance(x, np.ndarray):
        raise TypeError("a NumPy array was used on the device")
    if isinstance(x, tuple):
        return tuple(map(_unwrap, x))
    return x.values if isinstance(x, DeviceArray) else x


def _on_device(function):
    def call(*args, **kwargs):
        result = function(*_unwrap(args), **{k: _unwrap(v) for k, v in kwargs.items()})
        return DeviceArray(result) if isinstance(result, np.ndarray | np.generic) else result

    return call


class DeviceArray(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, values):
        self.values = np.asarray(values)

    def __array__(self, *_, **__):
        raise TypeError("implicit conversion to a NumPy array is not allowed")

    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        return _on_device(getattr(ufunc, method))(*args, **kwargs)

    def __array_function__(self, function, _types, args, kwargs):
        assert function is np.where
        return _on_device(function)(*args, **kwargs)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        found = getattr(self.values, name)
        return _on_device(found) if callable(found) else _on_device(lambda: found)()

    def __iter__(self):
        return map(DeviceArray, self.values)

    def get(self):
        return self.values.copy()


for _name in ("__getitem__", "__setitem__", "__len__", "__float__", "__int__", "__bool__"):
    setattr(DeviceArray, _name, _on_device(getattr(np.ndarray, _name)))


def _asarray(x, dtype=None, order=None):
    if isinstance(x, DeviceArray):
        return DeviceArray(np.asarray(x.values, dtype, order))
    return DeviceArray(np.array(x, dtype, order=order))


class _ByLane:
    """What a warp sees of an array: its threads index the first axis together."""

    def __init__(self, values):
        self.values = values

    def __getitem__(self, index):
        from kinase_nb.backends.teams import Tiles

        assert index is LANES
        assert len(self.values) == len(LANES)
        return Tiles(np.moveaxis(self.values, 0, -1))


class _Thread(threading.local):
    """Each Python thread has its own."""


def _launch_warps(function, blocks, warps, args):
    """A Python thread for each warp, whose 32 lanes are the elements of NumPy arrays."""
    whole_grid = threading.Barrier(blocks * warps, timeout=60)
    own_block = [threading.Barrier(warps, timeout=60) for _ in range(blocks)]
    jit.syncthreads = lambda: own_block[jit.blockIdx.x].wait()
    jit.cg = SimpleNamespace(this_grid=lambda: SimpleNamespace(sync=whole_grid.wait))
    jit.blockDim.y = warps
    args = [x if np.isscalar(x) or x.flags.c_contiguous else _ByLane(x) for x in args]

    def warp(place):
        (jit.blockIdx.x, jit.threadIdx.y), jit.threadIdx.x = place, LANES
        with np.errstate(over="ignore"):
            function(*args)

    with ThreadPoolExecutor(blocks * warps) as pool:
        list(pool.map(warp, np.ndindex(blocks, warps)))


def _rawkernel(device):
    def compile_function(function):
        def launch(grid, block, args):
            assert grid[0] >= 1
            assert 1 <= block[0] <= 1024
            assert all(isinstance(x, DeviceArray) or np.isscalar(x) for x in args)
            if len(block) == 2:
                assert block[0] == len(LANES)
                assert 1 <= block[1] <= 32
                _launch_warps(function, grid[0], block[1], _unwrap(args))
                return
            jit.blockDim.x = block[0]
            with np.errstate(over="ignore"):
                for jit.blockIdx.x, jit.threadIdx.x in np.ndindex(grid[0], block[0]):
                    function(*_unwrap(args))

        if function.__name__ == "_where":  # each thread takes its own branch
            return lambda *args: np.where(*args)[()]
        return function if device else launch

    return compile_function


jit = SimpleNamespace(
    rawkernel=_rawkernel,
    blockDim=SimpleNamespace(),
    blockIdx=_Thread(),
    threadIdx=_Thread(),
    shfl_xor_sync=lambda _, x, bits: x[LANES ^ bits],
    shfl_up_sync=lambda _, x, by: x[np.where(by <= LANES, LANES - by, LANES)],
    shfl_sync=lambda _, x, lane: x[lane],
)
cupy, cupyx = ModuleType("cupy"), ModuleType("cupyx")
cupyx.jit = jit
vars(cupy).update(
    {
        name: _on_device(getattr(np, name))
        for name in ("arange", "array", "broadcast_to", "empty", "matmul", "moveaxis", "zeros")
    },
    **{
        name: getattr(np, name)
        for name in ("abs", "exp", "maximum", "minimum", "log", "sqrt", "tanh")
    },
    __version__="mock",
    __spec__=sys.__spec__,
    ndarray=DeviceArray,
    asarray=_asarray,
    get_default_memory_pool=lambda: SimpleNamespace(free_bytes=lambda: 0),
    cuda=SimpleNamespace(
        Device=lambda: SimpleNamespace(
            id=0, mem_info=(10**9, 10**9), attributes={"MultiProcessorCount": 3}
        ),
        get_current_stream=lambda: SimpleNamespace(synchronize=lambda: None),
        runtime=SimpleNamespace(
            getDeviceCount=lambda: 1, getDeviceProperties=lambda _: {"name": b"no card"}
        ),
    ),
)
sys.modules.update(cupy=cupy, cupyx=cupyx)
