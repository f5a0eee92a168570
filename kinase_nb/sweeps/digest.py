"""A hash of all that a run's result can depend on, so that a stale result is never reused."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from kinase_nb.data.spikes import Spikes

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = (str(_PACKAGE), *(sysconfig.get_path(x) for x in ("stdlib", "purelib", "platlib")))


@cache
def own_code() -> str:
    """Of this package, whose version does not change with each edit."""
    sources = (path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _library(module: Any) -> str | None:
    """Its name and version, unless it is the user's own code."""
    top = sys.modules.get(str(module).partition(".")[0])
    installed = str(getattr(sys.modules.get(module), "__file__", "")).startswith(_LIBRARIES)
    if installed or module in sys.builtin_module_names:
        return f"{module} {getattr(top, '__version__', '')}"
    return None


def _names(code: CodeType) -> set[str]:
    inner = (x for x in code.co_consts if isinstance(x, CodeType))
    return set(code.co_names).union(*map(_names, inner))


def _function(function: FunctionType) -> list[Any]:
    """Its code, and the values that it takes from outside."""
    held = [cell.cell_contents for cell in function.__closure__ or ()]
    own = [function.__qualname__, function.__defaults__, function.__kwdefaults__, held]
    if library := _library(function.__globals__.get("__name__")):
        return [library, function.__code__.co_firstlineno, *own]
    names = sorted(_names(function.__code__))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    modules = [x for x in (*used.values(), *held) if isinstance(x, ModuleType)]
    reached = [vars(x).get(name) for x in modules if not _library(x.__name__) for name in names]
    return [function.__code__, used, reached, *own]


def _file(path: str) -> list[Any]:
    """A name may stand for a file, or for a folder of them."""
    if not os.path.exists(path):
        return []
    files = sorted(Path(path).iterdir()) if os.path.isdir(path) else [Path(path)]
    return [(x.name, x.stat().st_size, x.stat().st_mtime_ns) for x in files if x.is_file()]


def _inside(value: Any) -> Any:
    """What a value is made of."""
    match value:
        case FunctionType():
            return _function(value)
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        case MethodType():
            return [value.__func__, value.__self__]
        case partial():
            return [value.func, value.args, value.keywords]
        case staticmethod() | classmethod() | property():
            return [getattr(value, "__func__", None), getattr(value, "fget", None)]
        case ModuleType():
            return [_library(value.__name__) or value.__name__]
        case type():
            library = _library(value.__module__)
            members = {k: x for k, x in vars(value).items() if callable(x) or k[0] != "_"}
            return [value.__qualname__, library or [value.__bases__, members]]
        case BuiltinFunctionType() | np.ufunc():
            owner = getattr(value, "__self__", None)
            return [value.__name__, owner]
        case Spikes():
            return [value.times_ms, value.unit_index, value.units, value.duration_ms]
        case Mapping():
            return list(value.items())
        case set() | frozenset():
            return sorted(map(digest, value))
        case list() | tuple():
            return value
        case os.PathLike():
            return [os.fspath(value)]
    if hasattr(value, "__wrapped__"):  # a cached or a compiled function
        return [value.__wrapped__]
    try:  # what copying would keep of it; nothing is pickled
        state = value.__reduce_ex__(4)
    except TypeError as error:
        raise TypeError(
            f"folder= cannot be used: the sweep depends on a {type(value).__name__}, and there is "
            f"no telling whether that has changed ({error})"
        ) from None
    return (
        [state]
        if isinstance(state, str)
        else [list(x) if isinstance(x, Iterator) else x for x in state]
    )


def _feed(value: Any, into: Any, open_ids: list[int]) -> None:
    into.update(f"<{type(value).__name__}".encode())
    if value is None or isinstance(
        value, int | float | complex | str | bytes | range | slice | np.generic
    ):
        into.update(repr(value).encode())
        if isinstance(value, str) and len(value) < 4096:
            into.update(repr(_file(value)).encode(errors="replace"))
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        into.update(repr((value.dtype, value.shape)).encode())
        into.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
    elif id(value) in open_ids:  # it contains itself, as a function that calls itself does
        into.update(str(open_ids.index(id(value))).encode())
    else:
        for part in _inside(value):
            _feed(part, into, [*open_ids, id(value)])
    into.update(b">")


def digest(value: Any) -> str:
    """Equal in every process for equal values, code and files."""
    into = hashlib.sha256()
    _feed(value, into, [])
    return into.hexdigest()
