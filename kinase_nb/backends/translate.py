"""Re-create a plain Python function, and all that it calls, for a compiler."""

import hashlib
from collections.abc import Callable, Mapping
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np


def _outside_names(function: Any) -> dict[str, Any]:
    known = function.__globals__
    used = {name: known[name] for name in function.__code__.co_names if name in known}
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return used | {name: cell.cell_contents for name, cell in cells}


def rebind(function: Any, names: dict[str, Any]) -> Any:
    """A copy of ``function`` for which these outside names mean something else."""
    code, names = function.__code__, {**function.__globals__, **_outside_names(function), **names}
    cells = tuple(CellType(names[name]) for name in code.co_freevars)
    twin = FunctionType(code, names, None, function.__defaults__, cells)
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
                for name, value in _outside_names(function).items()
                if value is np or isinstance(value, FunctionType)
            }
            self._twins[function] = self._compile(rebind(function, names))
        return self._twins[function]


def fingerprint(function: Any) -> str:
    """A hash that changes when the function, a helper of it or a constant that they use does."""
    code = function.__code__
    parts = [code.co_code, code.co_consts, code.co_names, function.__defaults__]
    for value in _outside_names(function).values():
        if isinstance(value, FunctionType):
            parts.append(fingerprint(value))
        elif isinstance(value, int | float | tuple | np.generic):
            parts.append(value)
        elif isinstance(value, ModuleType) and value is not np:  # of constants, such as row numbers
            parts.append([vars(value).get(name) for name in code.co_names])
    return hashlib.sha256(repr(parts).encode()).hexdigest()
