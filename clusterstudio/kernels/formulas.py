"""The formulas that `distances_to` reaches by address, and so all of one signature.

Each sets out[i] to the distance from point (d,) to columns[:, start + i]. Row 0 of `table` holds
the column weights. The arithmetic is exact, so that distances are symmetric and ties stay ties.
"""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel

# What a column adds in `shares`, and what `shared_profiles` does to a row first.
DIFFERENCE, MISMATCH, PRESENCE, ASYMMETRIC, RATIO = range(5)
AS_GIVEN, CENTRED, RANKED = range(3)
_MOST_MULTIPLICATIONS = 24


@exact_kernel
def given(
    table: NDArray, p: float, point: NDArray, columns: NDArray, start: int, out: NDArray
) -> None:
    """The table is the matrix, and a point is its row number."""
    row, others = table[int(point[0])], columns[0, start:]
    for i in range(len(out)):
        out[i] = row[int(others[i])]


@exact_kernel
def powers(
    table: NDArray, p: float, point: NDArray, columns: NDArray, start: int, out: NDArray
) -> None:
    """Minkowski for any p, gaps skipped. The points are weighted already."""
    count = len(out)
    scratch = np.zeros((3, count))
    unit, used, terms = scratch[0], scratch[1], scratch[2]
    total = 0.0
    for j in range(len(point)):
        column, value, weight = columns[j, start:], point[j], table[0, j]
        total += weight
        for i in range(count):
            gap = abs(column[i] - value)
            unit[i] = gap if gap > unit[i] else unit[i]
            used[i] += weight if gap == gap else 0.0
    if p == np.inf:
        for i in range(count):
            out[i] = unit[i] if used[i] else np.nan
        return
    # Gaps are counted in units of the largest, so that no power overflows or vanishes.
    for i in range(count):
        unit[i] = unit[i] if unit[i] > 0 and p != 1 and p != 2 else 1.0
        out[i] = 0.0
    multiplies = p <= _MOST_MULTIPLICATIONS and 2 * p == int(2 * p)
    gaps = np.empty(count)
    for j in range(len(point)):
        column, value = columns[j, start:], point[j]
        for i in range(count):
            gaps[i] = abs(column[i] - value) / unit[i]
        if multiplies:
            has_half = p != int(p)
            for i in range(count):
                terms[i] = np.sqrt(gaps[i]) if has_half else gaps[i]
            for _ in range(int(p - 0.5)):
                for i in range(count):
                    terms[i] *= gaps[i]
        else:
            for i in range(count):
                terms[i] = gaps[i] ** p
        for i in range(count):
            out[i] += terms[i] if terms[i] == terms[i] else 0.0
    for i in range(count):
        out[i] /= used[i] / total
    if p == 2:
        for i in range(count):
            out[i] = np.sqrt(out[i])
    elif p != 1:
        for i in range(count):
            out[i] = unit[i] * out[i] ** (1 / p) if used[i] else np.nan


@exact_kernel
def shares(
    table: NDArray, p: float, point: NDArray, columns: NDArray, start: int, out: NDArray
) -> None:
    """Gower, Canberra and binary: p times the mean term of the columns that say something.

    Row 1 of the table holds each column's kind of term, and row 2 its range.
    """
    count = len(out)
    scratch = np.zeros((2, count))
    used, shared = scratch[0], scratch[1]
    for i in range(count):
        out[i] = 0.0
    for j in range(len(point)):
        column, value = columns[j, start:], point[j]
        weight, kind, span = table[0, j], table[1, j], table[2, j]
        if kind == ASYMMETRIC:
            # Rows that show nothing are alike, unless a gap in one of them may hide something.
            for i in range(count):
                shared[i] = shared[i] if np.isnan(column[i]) == np.isnan(value) else -np.inf
        if value != value:
            continue
        skips_absent = kind >= PRESENCE and value == 0
        if kind in (DIFFERENCE, RATIO):
            for i in range(count):
                other = column[i]
                whole = span if kind == DIFFERENCE else abs(other) + abs(value)
                term = abs(other - value) / whole
                out[i] += weight * term if term == term else 0.0
        else:
            for i in range(count):
                other = column[i]
                differs = other != value if kind == MISMATCH else (other == 0) != (value == 0)
                out[i] += weight if differs & (other == other) else 0.0
        for i in range(count):
            other = column[i]
            used[i] += weight if (other == other) & ~(skips_absent & (other == 0)) else 0.0
            shared[i] += weight if other == other else 0.0
    for i in range(count):
        alike = 0.0 if shared[i] > 0 else np.nan
        out[i] = out[i] / (used[i] / p) if used[i] else alike


@exact_kernel
def half_squares(
    table: NDArray, p: float, point: NDArray, columns: NDArray, start: int, out: NDArray
) -> None:
    """1 - cosine between rows of length 1, in the form that keeps its digits near 0."""
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(len(point)):
        column, value = columns[j, start:], point[j]
        for i in range(len(out)):
            gap = column[i] - value
            out[i] += 0.5 * gap * gap


@exact_kernel
def _one_less_cosine(product: float, squares: float, other_squares: float) -> float:
    distance = 1 - product / np.sqrt(squares * other_squares)
    return 0.0 if distance < 0 else distance


@exact_kernel
def centred_ranks(
    table: NDArray, p: float, point: NDArray, columns: NDArray, start: int, out: NDArray
) -> None:
    """Spearman from ranks that are whole numbers around 0, whose sums are exact."""
    squares, other_squares = 0.0, np.zeros(len(out))
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(len(point)):
        column, value, weight = columns[j, start:], point[j], table[0, j]
        squares += weight * (value * value)
        for i in range(len(out)):
            out[i] += weight * (value * column[i])
            other_squares[i] += weight * (column[i] * column[i])
    for i in range(len(out)):
        out[i] = _one_less_cosine(out[i], squares, other_squares[i])


@exact_kernel
def concordance(
    table: NDArray, p: float, point: NDArray, columns: NDArray, start: int, out: NDArray
) -> None:
    """Kendall, gaps skipped."""
    count = len(out)
    scratch = np.zeros((2, count))
    untied, other_untied = scratch[0], scratch[1]
    for i in range(count):
        out[i] = 0.0
    for a in range(len(point)):
        for b in range(a):
            step = point[a] - point[b]
            if step != step:
                continue
            weight = table[0, a] * table[0, b]
            signed = weight * np.sign(step)
            first, second = columns[a, start:], columns[b, start:]
            for i in range(count):
                other = first[i] - second[i]
                sign = (1.0 if other > 0 else 0.0) - (1.0 if other < 0 else 0.0)
                out[i] += signed * sign
                other_untied[i] += weight * abs(sign)
                untied[i] += abs(signed) if other == other else 0.0
    for i in range(count):
        out[i] = _one_less_cosine(out[i], untied[i], other_untied[i])


@exact_kernel
def centre_ranks(places: NDArray, weights: NDArray, tally: NDArray) -> None:
    """Turn places in the order, whole numbers below len(tally), into twice the centred ranks."""
    total = 0.0
    for place in range(len(tally)):
        tally[place] = 0.0
    for j in range(len(places)):
        tally[int(places[j])] += weights[j]
        total += weights[j]
    below = 0.0
    for place in range(len(tally)):
        tied = tally[place]
        tally[place] = 2 * below + tied - total
        below += tied
    for j in range(len(places)):
        places[j] = tally[int(places[j])]


@exact_kernel
def centre_all_ranks(places: NDArray, weights: NDArray) -> None:
    tally = np.empty(places.shape[1])
    for row in range(len(places)):
        centre_ranks(places[row], weights, tally)


@exact_kernel
def _centre(values: NDArray, weights: NDArray) -> None:
    """From the first value, so that a constant row becomes exactly 0."""
    first, moment, total = values[0], 0.0, 0.0
    for j in range(len(values)):
        moment += weights[j] * (values[j] - first)
        total += weights[j]
    for j in range(len(values)):
        values[j] = values[j] - first - moment / total


@exact_kernel
def shared_profiles(
    table: NDArray, p: float, point: NDArray, columns: NDArray, start: int, out: NDArray
) -> None:
    """Cosine, correlation or Spearman, as p says, on the columns that both rows have."""
    scratch = np.zeros((4, len(point)))
    x, y, weights, tally = scratch[0], scratch[1], scratch[2], scratch[3]
    for i in range(len(out)):
        used = 0
        for j in range(len(point)):
            x[used], y[used], weights[used] = point[j], columns[j, start + i], table[0, j]
            used += x[used] == x[used] and y[used] == y[used]
        if used and p == CENTRED:
            _centre(x[:used], weights)
            _centre(y[:used], weights)
        elif p == RANKED:
            centre_ranks(x[:used], weights, tally)
            centre_ranks(y[:used], weights, tally)
        product = squares = other_squares = 0.0
        for j in range(used):
            product += weights[j] * (x[j] * y[j])
            squares += weights[j] * (x[j] * x[j])
            other_squares += weights[j] * (y[j] * y[j])
        out[i] = _one_less_cosine(product, squares, other_squares)
