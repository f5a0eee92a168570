"""The NumPy functions that the equations use, for SIMD vectors.

In the Numba twins of the equations, ``np`` means this module.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from kinase_nb.backends.simd import Vector, call_llvm, common_type, convert
from kinase_nb.backends.simd_inline import inline


def _cast_to(item: Any) -> Any:
    @intrinsic
    def cast(_: Any, x: Any) -> Any:
        if isinstance(x, Vector):
            wanted = Vector(item, x.width)
            return wanted(x), lambda c, b, _s, args: convert(c, b, args[0], x, wanted)
        return item(x), lambda c, b, _s, args: c.cast(b, args[0], x, item)

    return cast


float32, float64 = _cast_to(types.float32), _cast_to(types.float64)
uint32, int64 = _cast_to(types.uint32), _cast_to(types.int64)


@intrinsic
def where(_: Any, condition: Any, a: Any, b: Any) -> Any:
    vector = common_type(a, b) or common_type(Vector(types.float32, condition.width), a, b)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        yes = convert(context, builder, args[1], a, vector)
        return builder.select(args[0], yes, convert(context, builder, args[2], b, vector))

    return None if vector is None else (vector(condition, a, b), emit)


def _pick(builder: Any, comparison: str, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _extreme(comparison: str) -> Any:
    @intrinsic
    def extreme(_: Any, a: Any, b: Any) -> Any:
        vector = common_type(a, b)

        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            first = convert(context, builder, args[0], a, vector)
            return _pick(builder, comparison, first, convert(context, builder, args[1], b, vector))

        return None if vector is None else (vector(a, b), emit)

    return extreme


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def reduce(_: Any, x: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            values, half = args[0], x.width
            while half := half // 2:  # fold the upper half onto the lower
                picks = ir.VectorType(ir.IntType(32), half)
                halves = (picks(list(range(first, first + half))) for first in (0, half))
                low, high = (builder.shuffle_vector(values, values, lanes) for lanes in halves)
                values = combine(builder, low, high)
            return builder.extract_element(values, ir.IntType(32)(0))

        return x.item(x), emit

    return reduce


maximum, minimum = _extreme(">"), _extreme("<")
sum = _reduction(lambda builder, a, b: builder.fadd(a, b))
max = _reduction(lambda builder, a, b: _pick(builder, ">", a, b))


@inline
def abs(x: Any) -> Any:
    return maximum(x, -x)


@intrinsic
def cumsum(_: Any, x: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        values, zeros, reach = args[0], args[0].type(None), 1
        while reach < x.width:  # add the vector to itself, moved up by ever more lanes
            lanes = [n - reach if n >= reach else x.width for n in range(x.width)]
            moved = builder.shuffle_vector(
                values, zeros, ir.VectorType(ir.IntType(32), x.width)(lanes)
            )
            values, reach = builder.fadd(values, moved), 2 * reach
        return values

    return x(x), emit


def _from_llvm(name: str) -> Any:
    @intrinsic
    def function(_: Any, x: Any) -> Any:
        if isinstance(x, Vector):
            return x(x), lambda _c, builder, _s, args: call_llvm(builder, name, x, args[0])
        return types.float64(x), lambda c, b, sig, args: c.get_function(getattr(math, name), sig)(
            b, args
        )

    return function


sqrt, log = _from_llvm("sqrt"), _from_llvm("log")


@inline
def clip(x: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(x, low), high)


@inline
def sign(x: Any) -> Any:
    return where(x > 0, 1.0, where(x < 0, -1.0, x))


@inline
def tanh(x: Any) -> Any:
    return where(abs(x) < 0.03, x - x * x * x / 3, 1 - 2 / (1 + exp(2 * x)))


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
