"""EM's pass over the rows: densities, memberships and their weighted sums, a block at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.wide_lanes import WIDTH, exp, filled, if_above, load, log, store, total

BLOCK = 128
SOFT, HARD, LABELLED = range(3)  # memberships are probabilities, all or nothing, or given labels
NO_SUMS, MOMENT_SUMS, TAIL_SUMS = range(3)
# A component's row of sums: its size, its weight (less than the size for far rows in heavy tails)
# or three sums for the tails, then d first moments, d * w second moments and the level counts.
SIZE, WEIGHT, MOMENTS = 0, 1, 4


class Blocks(NamedTuple):
    """The rows, BLOCK at a time and column by column; the last block is padded."""

    numbers: NDArray  # (blocks * d, BLOCK)
    levels: NDArray  # (blocks, c, BLOCK) int32, numbered through all category columns
    present: NDArray  # (blocks, BLOCK) 1, or 0 for padding


class Components(NamedTuple):
    """What a density needs. Matrices have w = d columns, or w = 1 for a diagonal."""

    means: NDArray  # (k, d)
    whiteners: NDArray  # (k, d, w) the inverse of the covariance's lower Cholesky factor
    log_heights: NDArray  # (k + 1,) log of proportion times density at the mean; noise is last
    dofs: NDArray  # (k, 3) degrees of freedom and two rivals to try; (0, 3) for normal tails
    log_shares: NDArray  # (k, levels)


@kernel
def lay_blocks(
    values: NDArray, columns: NDArray, stretch: NDArray, first: int, last: int, numbers: NDArray
) -> None:
    """Fill blocks of `Blocks.numbers` from the rows; the last row serves as padding."""
    d = len(columns)
    for block in range(first, last):
        for a in range(d):
            for i in range(BLOCK):
                row = min(block * BLOCK + i, len(values) - 1)
                numbers[block * d + a, i] = values[row, columns[a]] * stretch[a]


@kernel
def aligned(rows: int) -> NDArray:
    """(rows, BLOCK) zeros that start on a cache line, where vector loads are twice as fast."""
    spare = np.zeros(rows * BLOCK + 8)
    skip = (-np.intp(spare.ctypes.data) % 64) // 8
    return spare[skip : skip + rows * BLOCK].reshape(rows, BLOCK)


@kernel
def expect(
    rows: Blocks,
    components: Components,
    first: int,
    last: int,
    assignment: int,
    wanted: int,
    labels: NDArray,
    sums: NDArray,
    details: NDArray,
) -> float:
    """The log-likelihood of the blocks first to last - 1; sets their labels, and `sums` (k + 1, ·).

    Label k is noise. Unless empty, `details` (k + 2, rows) gets memberships and log densities.
    """
    numbers, levels, present = rows
    means, whiteners, log_heights, dofs, log_shares = components
    k, d, w = whiteners.shape
    scratch = aligned(2 * d + 2 * k + 2)
    # Rows of the scratch, after d of offsets from a mean.
    weighted, squares, shares, winners = d, 2 * d, 2 * d + k, 2 * d + 2 * k + 1
    for c in range(k + 1):
        for at in range(sums.shape[1]):
            sums[c, at] = 0.0
    likelihood = filled(0.0)
    for block in range(first, last):
        top = block * d
        for c in range(k):
            for at in range(0, BLOCK, WIDTH):
                square = filled(0.0)
                single = d % 2 if w > 1 else d
                for a in range(single):
                    offset = load(numbers, top + a, at) - means[c, a]
                    store(scratch, 0, at, offset)
                    white = offset * whiteners[c, a, 0]
                    square += white * white
                # Two rows of the whitener at a time share their loads.
                for a in range(single, d, 2):
                    offset = load(numbers, top + a, at) - means[c, a]
                    store(scratch, a, at, offset)
                    white, other = offset * whiteners[c, a, a], offset * whiteners[c, a + 1, a]
                    offset = load(numbers, top + a + 1, at) - means[c, a + 1]
                    store(scratch, a + 1, at, offset)
                    other += offset * whiteners[c, a + 1, a + 1]
                    for b in range(a):
                        offset = load(scratch, b, at)
                        white += offset * whiteners[c, a, b]
                        other += offset * whiteners[c, a + 1, b]
                    square += white * white
                    square += other * other
                fall = square * 0.5
                if len(dofs):
                    store(scratch, squares + c, at, square)
                    fall = log(square * (1 / dofs[c, 0]) + 1.0) * ((dofs[c, 0] + d) / 2)
                store(scratch, shares + c, at, log_heights[c] - fall)
            for j in range(levels.shape[1]):
                for i in range(BLOCK):
                    scratch[shares + c, i] += log_shares[c, np.uint32(levels[block, j, i])]

        if assignment == LABELLED:
            for i in range(BLOCK):
                scratch[winners, i] = labels[block * BLOCK + i]
        for at in range(0, BLOCK, WIDTH):
            store(scratch, shares + k, at, filled(log_heights[k]))
            best, winner = load(scratch, shares, at), filled(0.0)
            for c in range(1, k + 1):
                height = load(scratch, shares + c, at)
                winner = if_above(height, best, c, winner)
                best = if_above(height, best, height, best)
            if assignment == LABELLED:
                winner = load(scratch, winners, at)
            store(scratch, winners, at, winner)
            whole = filled(0.0)
            for c in range(k + 1):
                if assignment == SOFT:
                    share = exp(load(scratch, shares + c, at) - best)
                else:
                    share = if_above((winner - c) * (winner - c), 0.0, 0.0, 1.0)
                store(scratch, shares + c, at, share)
                whole += share
            counts = load(present, block, at)
            log_density = best + log(whole)
            likelihood += log_density * counts
            counts /= whole
            for c in range(k + 1):
                share = load(scratch, shares + c, at) * counts
                store(scratch, shares + c, at, share)
                if len(details):
                    store(details, c, block * BLOCK + at, share)
            if len(details):
                store(details, k + 1, block * BLOCK + at, log_density)
        for i in range(BLOCK):
            labels[np.uint64(block * BLOCK + i)] = scratch[winners, i]

        for c in range(k + 1 if wanted else 0):
            size = filled(0.0)
            for at in range(0, BLOCK, WIDTH):
                size += load(scratch, shares + c, at)
            members = total(size)
            sums[c, SIZE] += members
            if c == k or members == 0:
                continue
            if wanted == TAIL_SUMS:
                for rival in range(3):
                    tail = filled(0.0)
                    for at in range(0, BLOCK, WIDTH):
                        stretch = load(scratch, squares + c, at) * (1 / dofs[c, rival]) + 1.0
                        tail += log(stretch) * load(scratch, shares + c, at)
                    sums[c, WEIGHT + rival] += total(tail)
                continue
            for j in range(levels.shape[1]):
                for i in range(BLOCK):
                    level = MOMENTS + d + d * w + levels[block, j, i]
                    sums[c, np.uint64(level)] += scratch[shares + c, i]
            if len(dofs) and assignment != LABELLED:
                size = filled(0.0)
                for at in range(0, BLOCK, WIDTH):
                    trust = (dofs[c, 0] + d) / (dofs[c, 0] + load(scratch, squares + c, at))
                    share = load(scratch, shares + c, at) * trust
                    store(scratch, shares + c, at, share)
                    size += share
                members = total(size)
            sums[c, WEIGHT] += members
            # Moments are taken about the component's own mean, so that no digits cancel.
            for a in range(d):
                moment, square = filled(0.0), filled(0.0)
                for at in range(0, BLOCK, WIDTH):
                    offset = load(numbers, top + a, at) - means[c, a]
                    pull = offset * load(scratch, shares + c, at)
                    store(scratch, a, at, offset)
                    store(scratch, weighted, at, pull)
                    moment += pull
                    square += pull * offset
                second = MOMENTS + d + a * w
                sums[c, MOMENTS + a] += total(moment)
                sums[c, second + (a if w > 1 else 0)] += total(square)
                for b in range(0, a if w > 1 else 0, 2):
                    product, other = filled(0.0), filled(0.0)
                    for at in range(0, BLOCK, WIDTH):
                        pull = load(scratch, weighted, at)
                        product += pull * load(scratch, b, at)
                        other += pull * load(scratch, b + 1, at)
                    sums[c, second + b] += total(product)
                    if b + 1 < a:
                        sums[c, second + b + 1] += total(other)
    return total(likelihood)
