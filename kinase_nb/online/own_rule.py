"""Put a user's update function into the layer's kernel."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

import numpy as np

from kinase_nb.backends.base import Kernel
from kinase_nb.backends.translate import fingerprint, rebind
from kinase_nb.equations.value import Value
from kinase_nb.online.layer_kernel import layer_kernel

ALLOWED = (
    "Write it for one synapse, with + - * / **, comparisons, numbers, other such functions, and "
    "np.abs, clip, exp, log, maximum, minimum, sign, sqrt, tanh and where. Use np.where for an if."
)
_NUMPY = {"abs", "clip", "exp", "log", "maximum", "minimum", "sign", "sqrt", "tanh", "where"}
_kernels: dict[str, Kernel] = {}
own: Any = None  # rebound in each copy of the two functions below


def _without_threshold(rule: Value, x: Value, y: Value, w: Value, theta: Value) -> Value:
    return 0 * w + own(x, y, w)


def _with_threshold(rule: Value, x: Value, y: Value, w: Value, theta: Value) -> Value:
    return 0 * w + own(x, y, w, theta)


def _frozen(function: Any, callers: tuple[Any, ...] = ()) -> Any:
    """A copy that holds the present values of the names it uses, which a user may change later."""
    if function in callers:
        raise TypeError(f"{function.__name__} calls itself. {ALLOWED}")
    used = inspect.getclosurevars(function)
    values = {**used.globals, **used.nonlocals}
    if strange := {*used.builtins, *used.unbound} - _NUMPY - values.keys():
        raise TypeError(f"{function.__name__} uses {min(strange)}, which a rule cannot. {ALLOWED}")
    for name, value in values.items():
        if isinstance(value, FunctionType):
            values[name] = _frozen(value, (*callers, function))
        elif isinstance(value, np.number):
            values[name] = value.item()
        elif value is not np and not isinstance(value, int | float):
            raise TypeError(f"{function.__name__} uses {name}, which is no number. {ALLOWED}")
    return rebind(function, values)


@contextmanager
def explained(update: Callable[..., Any] | None) -> Iterator[None]:
    """A compiler's complaint about a user's rule is pages long; put the short version last."""
    try:
        yield
    except Exception as error:
        if update is None:
            raise
        raise TypeError(f"{update.__name__} could not be compiled. {ALLOWED}") from error


def kernel_with(update: Callable[..., Any]) -> Kernel:
    """``update`` takes (x, y, w) or (x, y, w, theta)."""
    count = len(inspect.signature(update).parameters) if isinstance(update, FunctionType) else 0
    if count not in (3, 4):
        raise TypeError(
            f"update must be a function of (x, y, w) or (x, y, w, theta), got {update!r}"
        )
    frozen = _frozen(update)
    if (key := fingerprint(frozen)) not in _kernels:
        try:
            with np.errstate(all="ignore"):
                np.zeros(2) + frozen(*np.linspace(0.1, 0.8, 8).reshape(4, 2)[:count])
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"{update.__name__} does not work as a rule: {error} {ALLOWED}"
            ) from None
        adapter = rebind(_with_threshold if count == 4 else _without_threshold, {"own": frozen})
        _kernels[key] = rebind(layer_kernel, {"update": adapter})
    return _kernels[key]
