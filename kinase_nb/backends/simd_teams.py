"""Numba's twins of ``teams.Tiles`` and ``teams.meet``."""

import operator
import os
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from kinase_nb.backends.simd import TriedFirst, Vector, convert
from kinase_nb.backends.simd_inline import inline

_I64 = ir.IntType(64)
_SPINS = 2000  # about a microsecond; after that the awaited thread may need this very core
_yield_core = types.ExternalFunction(
    "SwitchToThread" if os.name == "nt" else "sched_yield", types.int32()
)


class Tiles(types.Type):
    """A C-contiguous array of vectors."""

    def __init__(self, vector: Vector, ndim: int) -> None:
        self.vector, self.ndim = vector, ndim
        super().__init__(f"Tiles({vector}, {ndim})")

    def indexed(self, index: Any) -> Any:
        left = self.ndim - (len(index) if isinstance(index, types.BaseTuple) else 1)
        return Tiles(self.vector, left) if left else self.vector


@register_model(Tiles)
class _TilesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, tiles: Tiles) -> None:
        # The first vector, and the lengths of all axes but the first.
        first = manager.lookup(tiles.vector).get_value_type().as_pointer()
        super().__init__(manager, tiles, ir.LiteralStructType([first, *[_I64] * (tiles.ndim - 1)]))


@intrinsic(prefer_literal=True)
def as_tiles(_: Any, arrays: Any, width: Any) -> Any:
    """A tuple of arrays, whose last axes are ``width`` (a constant) long, as Tiles."""
    wanted = types.Tuple([Tiles(Vector(x.dtype, width.literal_value), x.ndim - 1) for x in arrays])

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        made = []
        values = cgutils.unpack_tuple(builder, args[0])
        for kind, tiles, value in zip(arrays, wanted, values, strict=True):
            array = context.make_array(kind)(context, builder, value)
            first = builder.bitcast(array.data, context.get_value_type(tiles).elements[0])
            lengths = cgutils.unpack_tuple(builder, array.shape)[1:-1]
            made.append(cgutils.pack_struct(builder, [first, *lengths]))
        return context.make_tuple(builder, wanted, made)

    return wanted(arrays, width), emit


@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _Indexing(TriedFirst):
    def generic(self, args: Any, _keywords: Any) -> Any:
        if not isinstance(args[0], Tiles):
            return None
        return (args[0].indexed(args[1]) if len(args) == 2 else types.none)(*args)


def _locate(builder: Any, context: Any, signature: Any, args: Any) -> tuple[Any, list[Any]]:
    """The address that an index leads to, and the lengths that go with it."""
    tiles, index = signature.args[:2]
    first, *lengths = cgutils.unpack_tuple(builder, args[0], tiles.ndim)
    several = isinstance(index, types.BaseTuple)
    values = cgutils.unpack_tuple(builder, args[1]) if several else [args[1]]
    indices = [
        context.cast(builder, value, kind, types.int64)
        for value, kind in zip(values, index if several else [index], strict=True)
    ]
    offset = indices[0]
    for axis, length in enumerate(lengths, 1):
        step = indices[axis] if axis < len(indices) else _I64(0)
        offset = builder.add(builder.mul(offset, length), step)
    vector = context.get_value_type(tiles.vector)
    return builder.gep(first, [offset], source_etype=vector), lengths[len(indices) :]


@lower_builtin(operator.getitem, Tiles, types.Any)
def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, lengths = _locate(builder, context, signature, args)
    if isinstance(signature.return_type, Tiles):
        return cgutils.pack_struct(builder, [address, *lengths])
    return builder.load(address, align=4, typ=context.get_value_type(signature.return_type))


@lower_builtin(operator.setitem, Tiles, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = convert(context, builder, args[2], signature.args[2], signature.args[0].vector)
    builder.store(value, _locate(builder, context, signature, args)[0], align=4)
    return context.get_dummy_value()


@intrinsic
def _arrivals(_: Any, meeting: Any, arriving: Any) -> Any:
    """Read the meeting's counter; if ``arriving``, add 1 to it in the same indivisible step."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        counter = context.make_array(meeting)(context, builder, args[0]).data
        with builder.if_else(args[1]) as (adding, reading):
            with adding:
                added = builder.atomic_rmw("add", counter, _I64(1), "acq_rel"), builder.block
            with reading:
                read = builder.load_atomic(counter, "acquire", 8, typ=_I64), builder.block
        count = builder.phi(_I64)
        count.add_incoming(*added)
        count.add_incoming(*read)
        return count

    return types.int64(meeting, types.boolean), emit


@inline
def meet(meeting: Any, workers: Any) -> None:
    # Workers meet twice in every simulated millisecond, which is too often to sleep on a lock.
    if workers > 1:
        everyone, spins = (_arrivals(meeting, True) // workers + 1) * workers, 0
        while _arrivals(meeting, False) < everyone:
            spins += 1
            if spins > _SPINS:
                _yield_core()
