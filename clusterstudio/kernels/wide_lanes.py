"""A value that holds WIDTH floats and stays in vector registers across a loop.

numba vectorises only an innermost loop, so a sum over columns for many rows at once goes through
memory at every term. With lanes that sum is an ordinary loop. They take +, -, * and /, with each
other or with a number, and exist only inside kernels.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_FUSED = ("contract",)
_MANTISSA = 52
_ROUNDER = 1.5 * 2**_MANTISSA  # adding it leaves the nearest whole number in the low bits
_NEGLIGIBLE = -200.0  # exp is 0 below it, which keeps slow subnormal numbers out of products


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"Lanes{WIDTH}")


_LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _widened(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _lower(build: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_widened(context, builder, *pair) for pair in pairs))

    return generate


def _define_operator(name: str, instruction: str) -> None:
    generate = _lower(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSED))
    for function in (getattr(operator, name), getattr(operator, f"i{name}")):
        type_callable(function)(lambda context: lambda a, b: _LANES if _LANES in (a, b) else None)
        for pair in ((_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)):
            lower_builtin(function, *pair)(generate)


for _names in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _define_operator(*_names)


def _typed(definition: Callable[..., Any]) -> Any:
    """An intrinsic, whose callers leave out its first parameter."""
    return intrinsic(definition)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    if (kind.dtype, kind.ndim, kind.layout) != (types.float64, 2, "C"):
        raise TypeError(f"lanes need a float64 matrix in C order, not {kind}")
    array = context.make_array(kind)(context, builder, values[0])
    place = [context.cast(builder, values[at], signature.args[at], types.intp) for at in (1, 2)]
    first = cgutils.get_item_pointer(context, builder, kind, array, place)
    return builder.bitcast(first, _FLOATS.as_pointer())


@_typed
def load(typing: Any, matrix: Any, row: Any, at: Any) -> Any:
    """matrix[row, at : at + WIDTH]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8, typ=_FLOATS)

    return _LANES(matrix, row, at), generate


@_typed
def store(typing: Any, matrix: Any, row: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=8)

    return types.void(matrix, row, at, _LANES), generate


@_typed
def filled(typing: Any, number: Any) -> Any:
    return _LANES(number), _lower(lambda builder, lanes: lanes)


@_typed
def if_above(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def build(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return _LANES(a, b, then, otherwise), _lower(build)


@_typed
def sqrt(typing: Any, lanes: Any) -> Any:
    def build(builder: Any, lanes: Any) -> Any:
        kind, name = ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.sqrt.v{WIDTH}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [lanes])

    return _LANES(lanes), _lower(build)


@_typed
def total(typing: Any, lanes: Any) -> Any:
    def build(builder: Any, lanes: Any) -> Any:
        while (half := lanes.type.count // 2) > 0:
            picks = ir.VectorType(ir.IntType(32), half)
            low, high = (picks(list(range(at, at + half))) for at in (0, half))
            lanes = builder.fadd(*(builder.shuffle_vector(lanes, lanes, p) for p in (low, high)))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return types.float64(lanes), _lower(build)


def _all(number: float, kind: Any = _FLOATS) -> Any:
    return kind([number] * WIDTH)


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    """The constant term comes first."""
    value = _all(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        value = builder.fadd(builder.fmul(value, x, flags=_FUSED), _all(coefficient), flags=_FUSED)
    return value


@_typed
def exp(typing: Any, lanes: Any) -> Any:
    """For values up to 0, to about 14 digits: a power of 2 times a short series."""

    def build(builder: Any, x: Any) -> Any:
        rounded = _polynomial(builder, x, [_ROUNDER, 1 / math.log(2)])
        whole = builder.fsub(rounded, _all(_ROUNDER), flags=_FUSED)  # flags keep it unsimplified
        taken = builder.fmul(whole, _all(math.log(2)), flags=_FUSED)
        rest = builder.fsub(x, taken, flags=_FUSED)
        series = _polynomial(builder, rest, [1 / math.factorial(term) for term in range(12)])
        power = builder.shl(builder.bitcast(rounded, _BITS), _all(_MANTISSA, _BITS))
        value = builder.bitcast(builder.add(builder.bitcast(series, _BITS), power), _FLOATS)
        return builder.select(builder.fcmp_ordered(">", x, _all(_NEGLIGIBLE)), value, _all(0.0))

    return _LANES(lanes), _lower(build)


@_typed
def log(typing: Any, lanes: Any) -> Any:
    """For values from 1 up: the power of 2, plus the series of artanh for what is left."""

    def build(builder: Any, x: Any) -> Any:
        bits, shift = builder.bitcast(x, _BITS), _all(_MANTISSA, _BITS)
        power = builder.lshr(builder.sub(bits, builder.bitcast(_all(0.5**0.5), _BITS)), shift)
        rest = builder.bitcast(builder.sub(bits, builder.shl(power, shift)), _FLOATS)
        ratio = builder.fdiv(builder.fsub(rest, _all(1.0)), builder.fadd(rest, _all(1.0)))
        odd = [2 / (2 * term + 1) for term in range(10)]
        series = builder.fmul(ratio, _polynomial(builder, builder.fmul(ratio, ratio), odd))
        return builder.fadd(series, builder.fmul(builder.sitofp(power, _FLOATS), _all(math.log(2))))

    return _LANES(lanes), _lower(build)
