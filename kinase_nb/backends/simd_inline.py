"""Compile a kernel's helpers for Numba to paste into their callers.

With ``njit`` each would also be optimised and turned into machine code of its own, again at every
level of nesting. None of that code is ever run, and it would be a third of the time to compile.
"""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, signature
from typing import Any

from numba import typeof, types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.extending import intrinsic

# Kernels allocate nothing. Without Numba's runtime, a view of an array costs no reference count.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class _Unbuilt(JITCodeLibrary):
    """If Numba renames these two steps they run as usual, which costs only time."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def inline(function: Callable[..., Any]) -> Any:
    """A twin that only compiled code can call."""

    @cache
    def compiled(args: tuple[Any, ...]) -> Any:
        flags, target = compiler.Flags(), cpu_target.target_context
        cpu_target.options.parse_as_flags(flags, {"nopython": True, **OPTIONS})
        flags.forceinline = flags.no_compile = flags.no_cpython_wrapper = True
        library = _Unbuilt(target.codegen(), function.__name__)
        return compiler.compile_extra(
            cpu_target.typing_context, target, function, args, None, flags, {}, library
        )

    def call(_context: Any, *args: Any, **keywords: Any) -> Any:
        bound = own.bind(*args, **keywords)
        bound.apply_defaults()
        given = (x if isinstance(x, types.Type) else typeof(x) for x in bound.args)
        helper = compiled(tuple(map(types.unliteral, given)))

        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            context.add_linking_libs([helper.library])
            return context.call_internal(builder, helper.fndesc, helper.signature, values)

        return helper.signature, emit

    own, first = signature(function), Parameter("_context", Parameter.POSITIONAL_ONLY)
    vars(call)["__signature__"] = own.replace(parameters=[first, *own.parameters.values()])
    return intrinsic(call)
