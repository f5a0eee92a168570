"""The NumPy functions that the equations use, for SIMD vectors.

In the Numba twins of the equations, ``np`` means this module.
"""

import math
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from kinase_nb.backends.simd import Vector, common_type, convert

inline = njit(forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


def _cast_to(item: Any) -> Any:
    @intrinsic
    def cast(_: Any, x: Any) -> Any:
        if isinstance(x, Vector):
            wanted = Vector(item, x.width)
            return wanted(x), lambda c, b, _s, args: convert(c, b, args[0], x, wanted)
        return item(x), lambda c, b, _s, args: c.cast(b, args[0], x, item)

    return cast


float32, float64, uint32 = map(_cast_to, (types.float32, types.float64, types.uint32))


@intrinsic
def where(_: Any, condition: Any, a: Any, b: Any) -> Any:
    vector = common_type(a, b)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        yes = convert(context, builder, args[1], a, vector)
        return builder.select(args[0], yes, convert(context, builder, args[2], b, vector))

    return None if vector is None else (vector(condition, a, b), emit)


@inline
def maximum(a: Any, b: Any) -> Any:
    return where(a > b, a, b)


@inline
def abs(x: Any) -> Any:
    return maximum(x, -x)


@intrinsic
def exp(_: Any, x: Any) -> Any:
    """e^x = 2^n · e^r, with e^r from its Taylor series. LLVM's exp would go lane by lane.

    x is clipped to the range in which the result is a normal number.
    """
    bits = x.item.bitwidth
    mantissa, bias, degree = (23, 127, 7) if bits == 32 else (52, 1023, 13)
    ln2_high = 355 / 512  # so few digits that n · ln2_high is exact
    ln2_low = -2.1219444005469058277e-4

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        floats, integers = args[0].type, ir.VectorType(ir.IntType(bits), x.width)

        def each(number: float, kind: Any = floats) -> Any:
            return ir.Constant(kind, [number] * x.width)

        def multiply_add(a: Any, b: Any, c: Any) -> Any:
            return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])

        r, reach = args[0], (bias - 1) * math.log(2)
        for beyond, limit in ((">", each(reach)), ("<", each(-reach))):
            r = builder.select(builder.fcmp_ordered(beyond, r, limit), limit, r)
        # Adding this rounds to a whole number, and leaves n + bias in the lowest bits.
        rounder = each(1.5 * 2**mantissa + bias)
        rounded = multiply_add(r, each(1 / math.log(2)), rounder)
        n = builder.fsub(rounded, rounder)
        r = multiply_add(n, each(-ln2_low), multiply_add(n, each(-ln2_high), r))
        series = each(1 / math.factorial(degree))
        for k in reversed(range(degree)):
            series = multiply_add(series, r, each(1 / math.factorial(k)))
        power = builder.shl(builder.bitcast(rounded, integers), each(mantissa, integers))
        return builder.fmul(series, builder.bitcast(power, floats))

    return x(x), emit
