"""Tell NumPy's arrays from CuPy's, and move them, without importing CuPy."""

import sys
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a NumPy or a CuPy array


def on_gpu(*values: object) -> bool:
    """Is any of these a CuPy array?"""
    kind: Any = getattr(sys.modules.get("cupy"), "ndarray", None)
    return kind is not None and any(isinstance(x, kind) for x in values)


def module_of(*values: object) -> Any:
    """CuPy if any of these is a CuPy array, otherwise NumPy."""
    return sys.modules["cupy"] if on_gpu(*values) else np


def to_host(x: Array) -> Array:
    """A CuPy array copied to main memory; anything else as it is."""
    return x.get() if on_gpu(x) else x


def deliver(result: Array, *inputs: object) -> Array:
    """The result on the GPU if any input came from there, otherwise in main memory."""
    return module_of(*inputs).asarray(result) if on_gpu(*inputs) else to_host(result)
