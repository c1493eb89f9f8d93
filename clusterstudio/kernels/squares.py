"""Squared Euclidean distances from rows to centres, eight rows by four centres at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel, inline_kernel, kernel
from clusterstudio.kernels.lanes import (
    WIDTH,
    add_square,
    load,
    prefetch,
    repeated,
    store,
    where_less,
)

ROUNDING = 1e-12
TILES = 4  # gathered together, so that their stores have landed before they are read


@exact_kernel
def square(points: NDArray, row: int, centers: NDArray, center: int) -> float:
    """One distance, in R's order of operations."""
    total = 0.0
    for j in range(points.shape[1]):
        gap = points[row, j] - centers[center, j]
        total += gap * gap
    return total


@inline_kernel
def _gather(points: NDArray, rows: NDArray, first: int, tiles: NDArray) -> None:
    """Rows into tiles (TILES, d, WIDTH); beyond the last row, that row again."""
    for i in range(TILES * WIDTH):
        row = rows[np.uint64(min(first + i, len(rows) - 1))]
        tile, lane = np.uint64(i // WIDTH), np.uint64(i % WIDTH)
        for j in range(points.shape[1]):
            tiles[tile, j, lane] = points[row, j]


@inline_kernel
def _fetch_ahead(points: NDArray, rows: NDArray, first: int) -> None:
    """A tile's worth of rows. Waiting for scattered rows would take longer than measuring them."""
    d = points.shape[1]
    if d < WIDTH // 2:  # rows this short share their lines of memory
        return
    for i in range(first, min(first + WIDTH, len(rows))):
        start = np.int64(rows[np.uint64(i)]) * d
        for j in range(0, d, WIDTH):
            prefetch(points, start + j)
        prefetch(points, start + d - 1)


@inline_kernel
def _four_squares(tiles: NDArray, tile: int, centers: NDArray, c: int) -> Any:
    """To the centres from c on; beyond the last centre, that centre again."""
    last, d = len(centers) - 1, centers.shape[1]
    c0, c1 = np.uint64(c), np.uint64(min(c + 1, last))
    c2, c3 = np.uint64(min(c + 2, last)), np.uint64(min(c + 3, last))
    s0 = s1 = s2 = s3 = repeated(0.0)
    for j in range(d):
        column = load(tiles, (tile * d + j) * WIDTH)
        s0 = add_square(s0, column, repeated(centers[c0, j]))
        s1 = add_square(s1, column, repeated(centers[c1, j]))
        s2 = add_square(s2, column, repeated(centers[c2, j]))
        s3 = add_square(s3, column, repeated(centers[c3, j]))
    return s0, s1, s2, s3


@inline_kernel
def _ranked(ranks: Any, squares: Any, c: int) -> Any:
    which, best, second = ranks
    loser = where_less(squares, best, best, squares)
    return (
        where_less(squares, best, repeated(c), which),
        where_less(squares, best, squares, best),
        where_less(loser, second, loser, second),
    )


@kernel
def two_nearest_squares(
    points: NDArray, rows: NDArray, centers: NDArray, found: NDArray, near: NDArray, far: NDArray
) -> None:
    """For each of the rows, its nearest centre and the squared distances to the nearest two."""
    k, size = len(centers), TILES * WIDTH
    tiles, out = np.empty((TILES, points.shape[1], WIDTH)), np.empty((3, size))
    for first in range(0, len(rows), size):
        count = min(size, len(rows) - first)
        _gather(points, rows, first, tiles)
        for tile in range((count + WIDTH - 1) // WIDTH):
            _fetch_ahead(points, rows, first + size + tile * WIDTH)
            ranks = repeated(0.0), repeated(np.inf), repeated(np.inf)
            for c in range(0, k, 4):
                s0, s1, s2, s3 = _four_squares(tiles, tile, centers, c)
                ranks = _ranked(ranks, s0, c)
                if c + 1 < k:
                    ranks = _ranked(ranks, s1, c + 1)
                if c + 2 < k:
                    ranks = _ranked(ranks, s2, c + 2)
                if c + 3 < k:
                    ranks = _ranked(ranks, s3, c + 3)
            store(out, tile * WIDTH, ranks[0])
            store(out, tile * WIDTH + size, ranks[1])
            store(out, tile * WIDTH + 2 * size, ranks[2])
        for i in range(count):
            at, label, best, second = np.uint64(first + i), int(out[0, i]), out[1, i], out[2, i]
            if second - best <= ROUNDING * best:  # a tie is settled as in R, for the first centre
                least = np.inf
                for c in range(k):
                    exact = square(points, rows[at], centers, c)
                    if exact < least:
                        least, label = exact, c
            found[at], near[at], far[at] = label, best, second


@kernel
def square_table(points: NDArray, rows: NDArray, centers: NDArray, table: NDArray) -> None:
    """table[c, row] = squared distance, for each of the rows."""
    k, size = len(centers), TILES * WIDTH
    tiles, out = np.empty((TILES, points.shape[1], WIDTH)), np.empty((4, size))
    for first in range(0, len(rows), size):
        _gather(points, rows, first, tiles)
        for c in range(0, k, 4):
            for tile in range(TILES):
                s0, s1, s2, s3 = _four_squares(tiles, tile, centers, c)
                store(out, tile * WIDTH, s0)
                store(out, tile * WIDTH + size, s1)
                store(out, tile * WIDTH + 2 * size, s2)
                store(out, tile * WIDTH + 3 * size, s3)
            for line in range(min(4, k - c)):
                for i in range(min(size, len(rows) - first)):
                    table[np.uint64(c + line), rows[np.uint64(first + i)]] = out[line, i]
