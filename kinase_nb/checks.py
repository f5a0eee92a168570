"""Check arguments. Every error names the argument, the value and the limit."""

import difflib
import math
import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from kinase_nb.arrays import Array, module_of, on_gpu

T = TypeVar("T")

_REAL, _WHOLE = (float, int, Real), (int, Integral)  # the built-in types are far quicker to test
_OF_64_BITS = np.dtype(np.float64), np.dtype(np.int64)
LARGEST = 1e9  # products of a few such values still fit in float32
MAX_RATE_HZ = 1000.0  # a spike in every 1 ms step


def _refuse(name: str, value: float, low: float, high: float) -> ValueError:
    if math.isnan(value):
        limit = f"a number from {low:.12g} to {high:.12g}"
    else:
        limit = f"at least {low:.12g}" if value < low else f"at most {high:.12g}"
    return ValueError(f"{name} must be {limit}, got {value:.12g}")


def number(name: str, value: Any, low: float = -LARGEST, high: float = LARGEST) -> float:
    """One real number within the limits."""
    if isinstance(value, bool) or not isinstance(value, _REAL):
        raise TypeError(f"{name} must be one number, got {reprlib.repr(value)}")
    if not low <= float(value) <= high:
        raise _refuse(name, float(value), low, high)
    return float(value)


def tau(name: str, value: Any) -> float:
    """A time constant in ms. Below one step an integrator would overshoot its target."""
    return number(name, value, low=1)


def whole(name: str, value: Any, low: int = 1, high: int = 2**31 - 1) -> int:
    """One integer within the limits."""
    if isinstance(value, bool) or not isinstance(value, _WHOLE):
        raise TypeError(f"{name} must be a whole number, got {reprlib.repr(value)}")
    if not low <= int(value) <= high:
        limit = f"at least {low}" if int(value) < low else f"at most {high}"
        raise ValueError(f"{name} must be {limit}, got {value}")
    return int(value)


def choice(name: str, value: T, options: Collection[Any]) -> T:
    """One of the options."""
    if not isinstance(value, (str, _WHOLE)) or value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}, got {reprlib.repr(value)}")
    return value


def switch(name: str, value: Any) -> bool:
    """True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {reprlib.repr(value)}")
    return bool(value)


def known(what: str, name: Any, names: Collection[str]) -> str:
    """One of many names. A wrong one gets the nearest as a hint, or all if they are few."""
    if not isinstance(name, str) or name not in names:
        by_case = {known.lower(): known for known in names}
        near = [by_case[x] for x in difflib.get_close_matches(str(name).lower(), by_case, 1)]
        hint = f"Did you mean {near[0]!r}?" if near else f"There are: {', '.join(names) or 'none'}."
        raise ValueError(f"There is no {what} {name!r}. {hint}")
    return name


def instance(name: str, value: Any, kind: type[T]) -> T:
    """A parameter object of this class."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a kn.{kind.__name__}, got {reprlib.repr(value)}")
    return value


def array(name: str, value: Any) -> Array:
    """An array of real numbers, not copied and not yet read."""
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.any(value.mask):
        raise TypeError(f"{name} must have no masked values; replace them with .filled()")
    try:
        values = value if on_gpu(value) else np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length: {error}") from None
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, got {reprlib.repr(value)}")
    return values


def series(name: str, value: Any) -> Array:
    """An array whose first axis is time."""
    values = array(name, value)
    if values.ndim == 0 or len(values) == 0:
        raise ValueError(
            f"{name} must have time as its first axis, with at least 1 step, "
            f"got shape {values.shape}"
        )
    return values


def _surely_up_to(values: Array, high: float) -> bool:
    """From 0 up, in one pass: as unsigned integers, negative numbers and NaN are the largest."""
    if type(values) is not np.ndarray or values.dtype not in _OF_64_BITS or not 0 <= high < 2**63:
        return False
    return bool(values.view(np.uint64).max(initial=0) <= values.dtype.type(high).view(np.uint64))


def within(name: str, values: Array, low: float = -LARGEST, high: float = LARGEST) -> Array:
    """An array with every element within the limits; so no NaN."""
    if low == 0 and _surely_up_to(values, high):
        return values
    if values.size and not (low <= float(values.min()) and float(values.max()) <= high):
        exact = values.astype(np.float64)
        first = int(((exact >= low) & (exact <= high)).argmin())
        index = tuple(map(int, np.unravel_index(first, values.shape)))
        where = f"[{', '.join(map(str, index))}]" if index else ""
        raise _refuse(name + where, float(values[index]), low, high)
    return values


def rates(name: str, value: Any) -> Array:
    """Firing rates in Hz."""
    return within(name, array(name, value), 0, MAX_RATE_HZ)


def broadcast(name: str, values: Array, shape: tuple[int, ...], like: str) -> Array:
    """A view of ``values`` with this shape. Axes are matched from the first, which is time."""
    padded = values.shape + (1,) * (len(shape) - values.ndim)
    if len(padded) > len(shape) or any(n not in (1, m) for n, m in zip(padded, shape, strict=True)):
        raise ValueError(
            f"{name} must be one number or match {like}, of shape {shape}, from the time axis on, "
            f"got shape {values.shape}"
        )
    return module_of(values).broadcast_to(values.reshape(padded), shape)


def precision(dtype: DTypeLike | None, *inputs: Array) -> np.dtype[Any]:
    """The dtype asked for; by default float32 if all the inputs are, and otherwise float64."""
    if dtype is None:
        single = inputs and all(x.dtype == np.float32 for x in inputs)
        return np.dtype(np.float32 if single else np.float64)
    try:
        name = np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    return np.dtype(choice("dtype", name, ("float32", "float64")))
