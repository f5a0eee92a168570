"""Re-create a plain Python function, and all that it calls, for a compiler."""

import hashlib
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np


def _globals_used(function: Any) -> dict[str, Any]:
    known = function.__globals__
    return {name: known[name] for name in function.__code__.co_names if name in known}


def rebind(function: Any, names: dict[str, Any]) -> Any:
    """A copy of ``function`` for which these global names mean something else."""
    twin = FunctionType(function.__code__, {**function.__globals__, **names})
    twin.__qualname__ = function.__qualname__
    return twin


class Translator:
    """Gives each function a compiled twin that calls the twins of its helpers.

    ``numpy`` stands in for the NumPy module inside the twins.
    """

    def __init__(self, compile_function: Callable[[Any], Any], numpy: object) -> None:
        self._compile = compile_function
        self._numpy = numpy
        self._twins: dict[Any, Any] = {}

    def __call__(self, function: Any) -> Any:
        if function not in self._twins:
            names = {}
            for name, value in _globals_used(function).items():
                if value is np:
                    names[name] = self._numpy
                elif isinstance(value, FunctionType):
                    names[name] = self(value)
            self._twins[function] = self._compile(rebind(function, names))
        return self._twins[function]


def fingerprint(function: Any) -> str:
    """A hash that changes when the function, a helper of it or a constant that they use does."""
    code = function.__code__
    parts = [code.co_code, code.co_consts, code.co_names]
    for value in _globals_used(function).values():
        if isinstance(value, FunctionType):
            parts.append(fingerprint(value))
        elif isinstance(value, int | float | tuple | np.generic):
            parts.append(value)
    return hashlib.sha256(repr(parts).encode()).hexdigest()
