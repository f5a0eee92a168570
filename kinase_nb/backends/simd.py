"""SIMD vectors for Numba, so that a kernel written for one lane runs on many at once.

``array[t, lane]`` loads a ``Vector`` when ``lane`` is a ``Block`` of neighbouring lanes, and the
operators work on vectors as they do on NumPy arrays. LLVM maps a vector onto whatever registers
the CPU has. Numba's own loop vectoriser would not do: it vectorises only the innermost loop
(here, time), and it widens ``float32 * 0.5`` and ``uint32 + uint32`` to 64 bits.

As in NumPy 2, a scalar takes the type of the vector beside it, unless that would drop a fraction.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    overload,
    register_model,
)
from numba.np.numpy_support import as_dtype

# strict=False, since Numba would otherwise want the same annotations on each implementation.
_overload = partial(overload, strict=False, jit_options={"forceinline": True})

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class TriedFirst(AbstractTemplate):
    """A typing rule that Numba tries before its own many generic ones, which saves compile time."""

    metadata: ClassVar = {"target": "cpu"}


class Vector(types.Type):
    """``width`` values of one scalar type."""

    def __init__(self, item: Any, width: int) -> None:
        self.item, self.width = item, width
        super().__init__(f"Vector({item}, {width})")


class Block(types.Type):
    """A run of at most ``width`` lanes, used as the last index of an array."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Block({width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        item = manager.lookup(vector.item).get_value_type()
        super().__init__(manager, vector, ir.VectorType(item, vector.width))


@register_model(Block)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block: Block) -> None:
        super().__init__(manager, block, ir.ArrayType(_I64, 2))  # first lane, lanes left


@intrinsic(prefer_literal=True)
def block(_: Any, first: Any, left: Any, width: Any) -> Any:
    """The lanes from ``first`` on: ``width`` (a constant) of them, or ``left`` if that is fewer."""
    signature = Block(width.literal_value)(types.int64, types.int64, width)
    return signature, lambda _c, builder, _s, args: cgutils.pack_array(builder, args[:2])


# Conversions


def _splat(builder: Any, scalar: Any, width: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, width), ir.Undefined)
    first = builder.insert_element(empty, scalar, _I32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_I32, width), None))


def convert(context: Any, builder: Any, value: Any, source: Any, wanted: Vector) -> Any:
    """A scalar or vector as a vector of the type wanted."""
    if not isinstance(source, Vector):
        return _splat(builder, context.cast(builder, value, source, wanted.item), wanted.width)
    old, new = as_dtype(source.item), as_dtype(wanted.item)
    target = context.get_value_type(wanted)
    if old == new or (old.kind + new.kind in ("iu", "ui") and old.itemsize == new.itemsize):
        return value
    wider = old.kind == "b" or new.itemsize > old.itemsize
    if old.kind == "f":
        how = ("fpext" if wider else "fptrunc") if new.kind == "f" else "fptosi"
    elif new.kind == "f":
        how = "sitofp" if old.kind == "i" else "uitofp"
    else:
        how = ("sext" if old.kind == "i" else "zext") if wider else "trunc"
    return getattr(builder, how)(value, target)


def common_type(*operands: Any) -> Any:
    """The vector type in which an operation is done, or None if it is none of ours."""
    vectors = [as_dtype(x.item) for x in operands if isinstance(x, Vector)]
    scalars = [x for x in operands if not isinstance(x, Vector)]
    if not vectors or not all(isinstance(x, types.Number) for x in scalars):
        return None
    if all(x.kind != "f" for x in vectors):
        vectors += [as_dtype(x) for x in scalars if isinstance(x, types.Float)]
    width = next(x.width for x in operands if isinstance(x, Vector))
    return Vector(from_dtype(np.result_type(*vectors, *(0 for _ in scalars))), width)


# Operators

# The LLVM instruction for floats, and for unsigned integers or booleans.
_ARITHMETIC = {
    operator.add: ("fadd", "add"),
    operator.sub: ("fsub", "sub"),
    operator.mul: ("fmul", "mul"),
    operator.truediv: ("fdiv", None),
    operator.and_: (None, "and_"),
    operator.or_: (None, "or_"),
    operator.xor: (None, "xor"),
    operator.lshift: (None, "shl"),
    operator.rshift: (None, "lshr"),
}
_COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}


def _emitter(op: Any, vector: Any) -> Callable[[Any, Any, Any], Any] | None:
    if vector is None or vector.item in types.signed_domain:
        return None
    is_float = isinstance(vector.item, types.Float)
    if op in _COMPARISONS:
        compare = "fcmp_ordered" if is_float else "icmp_unsigned"
        return lambda builder, a, b: getattr(builder, compare)(_COMPARISONS[op], a, b)
    name = _ARITHMETIC[op][0 if is_float else 1]
    if name is None:
        return None
    flags = {"flags": ("contract",)} if is_float else {}  # allows fused multiply-adds
    return lambda builder, a, b: getattr(builder, name)(a, b, **flags)


def _register(op: Any) -> None:
    @infer_global(op)
    class ResultType(TriedFirst):
        def generic(self, args: Any, _keywords: Any) -> Any:
            vector = common_type(*args)
            if _emitter(op, vector) is None:
                return None
            return (Vector(types.boolean, vector.width) if op in _COMPARISONS else vector)(*args)

    @lower_builtin(op, Vector, Vector)
    @lower_builtin(op, Vector, types.Number)
    @lower_builtin(op, types.Number, Vector)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, kind = common_type(*signature.args), signature.args[1]
        a = convert(context, builder, args[0], signature.args[0], vector)
        if op is operator.truediv and not isinstance(kind, Vector):  # one division for all lanes
            divisor = context.cast(builder, args[1], kind, vector.item)
            inverse = _splat(builder, builder.fdiv(divisor.type(1), divisor), vector.width)
            return builder.fmul(a, inverse, flags=("contract",))
        b = convert(context, builder, args[1], kind, vector)
        emit = _emitter(op, vector)
        assert emit is not None
        return emit(builder, a, b)


for _op in (*_ARITHMETIC, *_COMPARISONS):
    _register(_op)


def call_llvm(builder: Any, name: str, vector: Vector, *operands: Any) -> Any:
    """One of LLVM's own functions of float vectors."""
    shape = ir.FunctionType(operands[0].type, [x.type for x in operands])
    name = f"llvm.{name}.v{vector.width}f{vector.item.bitwidth}"
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), operands)


@intrinsic
def _raise(_: Any, x: Any, power: Any) -> Any:
    vector = common_type(x, power)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        base = convert(context, builder, args[0], x, vector)
        return call_llvm(
            builder, "pow", vector, base, convert(context, builder, args[1], power, vector)
        )

    return vector(x, power), emit


@_overload(operator.pow)
def _power(x: Any, power: Any) -> Any:
    def by_multiplying(x: Any, power: Any) -> Any:  # LLVM's pow goes lane by lane
        result = 0 * x + 1
        for _ in range(abs(power)):
            result = result * x
        return result if power >= 0 else 1 / result

    if common_type(x, power) is None:
        return None
    return by_multiplying if isinstance(power, types.Integer) else lambda x, power: _raise(x, power)


@_overload(operator.neg)
def _negate(x: Any) -> Any:
    return (lambda x: 0 - x) if isinstance(x, Vector) else None


# Loads and stores


def _indexed(array: Any, index: Any) -> Any:
    """The vector type of ``array[index]``, or None if the index does not end in a block."""
    indices = index.types if isinstance(index, types.BaseTuple) else (index,)
    ours = (
        len(indices) > 0
        and isinstance(indices[-1], Block)
        and isinstance(array, types.Array)
        and isinstance(array.dtype, types.Number)
        and array.layout == "C"
        and array.ndim == len(indices)
    )
    return Vector(array.dtype, indices[-1].width) if ours else None


def _access(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Load ``array[index]`` or, given a third argument, store it. A short block is masked."""
    array_type, index_type = signature.args[:2]
    if isinstance(index_type, Block):
        leading, lanes = [], args[1]
    else:
        *leading, lanes = cgutils.unpack_tuple(builder, args[1])
        leading = [
            context.cast(builder, i, t, types.intp)
            for i, t in zip(leading, index_type, strict=False)
        ]
    first, left = cgutils.unpack_tuple(builder, lanes, 2)
    array = context.make_array(array_type)(context, builder, args[0])
    wanted = _indexed(array_type, index_type)
    vector, width = context.get_value_type(wanted), wanted.width
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, [*leading, first])
    pointer = builder.bitcast(pointer, vector.as_pointer())
    counting = ir.Constant(ir.VectorType(_I64, width), list(range(width)))
    mask = builder.icmp_signed("<", counting, _splat(builder, left, width))
    size = array_type.dtype.bitwidth // 8
    kind = "f" if isinstance(array_type.dtype, types.Float) else "i"
    suffix = f"v{width}{kind}{8 * size}.p0"

    def masked(action: str, returns: Any, *operands: Any) -> Any:
        shape = ir.FunctionType(returns, [x.type for x in operands])
        name = f"llvm.masked.{action}.{suffix}"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), operands)

    is_whole = builder.icmp_signed(">=", left, _I64(width))
    if len(args) == 3:
        value = convert(context, builder, args[2], signature.args[2], wanted)
        with builder.if_else(is_whole, likely=True) as (whole, part):
            with whole:
                builder.store(value, pointer, align=size)
            with part:
                masked("store", ir.VoidType(), value, pointer, _I32(size), mask)
        return context.get_dummy_value()
    result = cgutils.alloca_once(builder, vector)
    with builder.if_else(is_whole, likely=True) as (whole, part):
        with whole:
            builder.store(builder.load(pointer, align=size, typ=vector), result)
        with part:
            zeros = ir.Constant(vector, None)
            builder.store(masked("load", vector, pointer, _I32(size), mask, zeros), result)
    return builder.load(result)


@intrinsic
def _load(_: Any, array: Any, index: Any) -> Any:
    return _indexed(array, index)(array, index), _access


@intrinsic
def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    return types.none(array, index, value), _access


@_overload(operator.getitem)
def _getitem(array: Any, index: Any) -> Any:
    return (lambda array, index: _load(array, index)) if _indexed(array, index) else None


@_overload(operator.setitem)
def _setitem(array: Any, index: Any, value: Any) -> Any:
    if _indexed(array, index):
        return lambda array, index, value: _store(array, index, value)
    return None
