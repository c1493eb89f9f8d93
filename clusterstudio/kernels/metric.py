"""The one way to measure distances in a compiled loop.

Euclidean, Manhattan and Chebyshev are written here. Every other formula is reached through its
address, so callers stay cacheable and nobody waits for a formula to compile until it is chosen.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel

EUCLIDEAN, MANHATTAN, CHEBYSHEV, MINKOWSKI, OTHER = range(5)

_MATRIX = types.Array(types.float64, 2, "C", readonly=True)
_POINT = types.Array(types.float64, 1, "A", readonly=True)
# table, p, point, columns (d, n), start, out (count,)
_FORMULA = types.void(_MATRIX, types.float64, _POINT, _MATRIX, types.intp, types.float64[::1])


class Metric(NamedTuple):
    """Made by `metric`, and good for this process only."""

    code: int
    p: float
    has_gaps: bool
    table: NDArray  # 2-D, read-only float64: whatever else the formula needs
    formula: int  # the address of a kernel of formulas.py, or 0 for the three written here


def metric(
    code: int,
    p: float = 2.0,
    has_gaps: bool = False,
    formula: Callable[..., None] | None = None,
    table: NDArray | None = None,
) -> Metric:
    if formula is None and (code > CHEBYSHEV or has_gaps):
        raise ValueError("this metric needs a formula")
    table = np.ascontiguousarray(np.zeros((0, 0)) if table is None else table, np.float64).view()
    table.flags.writeable = False
    return Metric(code, float(p), bool(has_gaps), table, _address(formula) if formula else 0)


@cache
def _address(formula: Any) -> int:
    formula.compile(_FORMULA)
    return types.CompileResultWAP(formula.overloads[_FORMULA.args]).__wrapper_address__()


@intrinsic
def _call_formula(typing: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        passed = [
            context.cast(builder, builder.extract_value(values[1], at), arguments[at], wanted)
            for at, wanted in enumerate(_FORMULA.args)
        ]
        returned = context.get_value_type(types.void)
        function = ir.FunctionType(returned, [value.type for value in passed])
        builder.call(builder.inttoptr(values[0], function.as_pointer()), passed)

    return types.void(address, arguments), generate


@kernel
def squares_to(point: NDArray, columns: NDArray, start: int, stop: int, out: NDArray) -> None:
    """out[i] = squared Euclidean distance from point (d,) to columns[:, start + i]."""
    for i in range(stop - start):
        out[i] = 0.0
    for j in range(len(point)):
        column, value = columns[j, start:stop], point[j]
        for i in range(stop - start):
            gap = column[i] - value
            out[i] += gap * gap


@kernel
def distances_to(
    metric: Metric, point: NDArray, columns: NDArray, start: int, stop: int, out: NDArray
) -> None:
    """out[i] = distance from point (d,) to columns[:, start + i]; fastest for 64 to 512 of them.

    `columns` and `out` are float64 in C order. A distance that is undefined is NaN.
    """
    count = stop - start
    if metric.formula:
        arguments = (metric.table, metric.p, point, columns, start, out[:count])
        _call_formula(metric.formula, arguments)  # type: ignore[call-arg]
        return
    if metric.code == EUCLIDEAN:
        squares_to(point, columns, start, stop, out)
        for i in range(count):
            out[i] = np.sqrt(out[i])
        return
    for i in range(count):
        out[i] = 0.0
    for j in range(len(point)):
        column, value = columns[j, start:stop], point[j]
        if metric.code == MANHATTAN:
            for i in range(count):
                out[i] += abs(column[i] - value)
        else:
            for i in range(count):
                out[i] = max(out[i], abs(column[i] - value))
