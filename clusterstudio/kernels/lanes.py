"""Eight numbers that a kernel handles as one, on any processor.

numba vectorises only innermost loops, through memory. Lanes stay in registers across loops,
which makes the search for the nearest centre about three times as fast.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _LanesType()


def _operation(typing: Callable[..., Any]) -> Any:
    return intrinsic(typing)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(builder.gep(array.data, [values[1]]), _VECTOR.as_pointer())


@_operation
def load(typing: Any, array: Any, at: Any) -> Any:
    """From a flat position in a contiguous float64 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _LANES(array, types.intp), generate


@_operation
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, types.intp, _LANES), generate


@_operation
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Ask for the lanes at a flat position to be fetched from memory, without waiting for them."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(_address(context, builder, signature, values), pointer)
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, to keep, data

    return types.void(array, types.intp), generate


@_operation
def repeated(typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _LANES(types.float64), generate


@_operation
def add_square(typing: Any, total: Any, first: Any, second: Any) -> Any:
    """total + (first - second)²."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        gap, fused = builder.fsub(values[1], values[2]), ("contract",)
        return builder.fadd(values[0], builder.fmul(gap, gap, flags=fused), flags=fused)

    return _LANES(_LANES, _LANES, _LANES), generate


@_operation
def where_less(typing: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if first < second, else `otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", values[0], values[1]), *values[2:])

    return _LANES(_LANES, _LANES, _LANES, _LANES), generate
