"""Re-create a plain Python function, and all that it calls, for a compiler."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from types import FunctionType, ModuleType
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

    ``given`` holds the twins that cannot be had by compiling: of NumPy, and of ``teams.meet``.
    """

    def __init__(self, compile_function: Callable[[Any], Any], given: Mapping[Any, Any]) -> None:
        self._compile = compile_function
        self._twins = dict(given)

    def __call__(self, function: Any) -> Any:
        if function not in self._twins:
            names = {
                name: self(value)
                for name, value in _globals_used(function).items()
                if value is np or isinstance(value, FunctionType)
            }
            self._twins[function] = self._compile(rebind(function, names))
        return self._twins[function]


@cache
def fingerprint(function: Any) -> str:
    """A hash that changes when the function, a helper of it or a constant that they use does."""
    code = function.__code__
    parts = [code.co_code, code.co_consts, code.co_names]
    for value in _globals_used(function).values():
        if isinstance(value, FunctionType):
            parts.append(fingerprint(value))
        elif isinstance(value, int | float | tuple | np.generic):
            parts.append(value)
        elif isinstance(value, ModuleType) and value is not np:  # of constants, such as row numbers
            parts.append([vars(value).get(name) for name in code.co_names])
    return hashlib.sha256(repr(parts).encode()).hexdigest()
