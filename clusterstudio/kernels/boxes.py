"""A k-d tree with wide leaves, searched for 64 neighbouring points at a time.

The cost of a pair is the largest of their two floors and their squared distance divided by the
sum of their lightness. That covers plain neighbours, Ward's criterion and mutual reachability.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel, inline_kernel, kernel
from clusterstudio.kernels.integers import int64, trailing_zeros
from clusterstudio.kernels.wide_lanes import WIDTH as LANES
from clusterstudio.kernels.wide_lanes import filled, if_above, load, store

WIDTH = 64  # points in a leaf, and bits in a mask


class Boxes(NamedTuple):
    """Node i has children 2i and 2i + 1. The root is 1, and the second half are the leaves."""

    blocks: NDArray  # (leaves in use, d, WIDTH) the points
    low: NDArray  # (nodes, d)
    high: NDArray  # (nodes, d)
    axes: NDArray  # (nodes / 2,) the column on which each inner node is split


class Costs(NamedTuple):
    """A value for each point in tree order, and what holds for all the points under each node."""

    lightness: NDArray
    most_lightness: NDArray
    floors: NDArray  # infinite for the padding of the last leaf
    least_floor: NDArray
    groups: NDArray  # points of one group are no neighbours
    only_group: NDArray  # -1 where there are several


@exact_kernel
def _select(keys: NDArray, order: NDArray, start: int, stop: int, middle: int) -> None:
    """Put the smaller keys before `middle`. The inner loop has no branch to mispredict."""
    draw = 1
    while stop - start > 1:
        draw = draw * 48271 % 2147483647
        pivot = keys[start + draw % (stop - start)]
        for with_equals in range(2):
            edge = start
            for i in range(start, stop):
                key, item = keys[i], order[i]
                keys[i], order[i] = keys[edge], order[edge]
                keys[edge], order[edge] = key, item
                edge += (key < pivot) | (with_equals & (key == pivot))
            if edge > start:
                break
        if middle < edge:
            if with_equals:
                return
            stop = edge
        else:
            start = edge


@kernel
def split_nodes(
    points: NDArray, order: NDArray, keys: NDArray, axes: NDArray, span: int, first: int, last: int
) -> None:
    """Halve some nodes of the level whose nodes hold `span` points, each on its widest column."""
    spreads = np.empty((2, points.shape[1]))
    for node in range(first, last):
        start = node * span
        stop = start + span if start + span < len(order) else len(order)
        if stop - start <= span // 2:
            continue
        for j in range(points.shape[1]):
            spreads[0, j], spreads[1, j] = 0.0, 0.0
        for draw in range(WIDTH):
            row = order[start + draw * (stop - start) // WIDTH]
            for j in range(points.shape[1]):
                gap = points[row, j] - points[order[start], j]
                spreads[0, j] += gap
                spreads[1, j] += gap * gap
        axis, widest = 0, 0.0
        for j in range(points.shape[1]):
            spread = spreads[1, j] - spreads[0, j] * spreads[0, j] / WIDTH
            if spread > widest:
                axis, widest = j, spread
        axes[len(axes) * WIDTH // span + node] = axis
        for i in range(start, stop):
            keys[i] = points[order[i], axis]
        _select(keys, order, start, stop, start + span // 2)


@inline_kernel
def _measure_pair(block: NDArray, points: NDArray, q: int, r: int, squares: NDArray) -> None:
    """From two queries to a leaf's points. Reading the leaf is what takes the time."""
    for half in range(0, WIDTH, 2 * LANES):
        q0 = q1 = r0 = r1 = filled(0.0)
        for j in range(len(points)):
            first, second = load(block, j, half), load(block, j, half + LANES)
            a, b = first - points[j, q], second - points[j, q]
            c, e = first - points[j, r], second - points[j, r]
            q0, q1, r0, r1 = q0 + a * a, q1 + b * b, r0 + c * c, r1 + e * e
        store(squares, 0, half, q0)
        store(squares, 0, half + LANES, q1)
        store(squares, 1, half, r0)
        store(squares, 1, half + LANES, r1)


@kernel
def _scan_leaf(
    blocks: NDArray,
    costs: Costs,
    leaf: int,
    asking: int,
    queries: NDArray,
    points: NDArray,
    best: NDArray,
    found: NDArray,
    squares: NDArray,
) -> None:
    """Offer a leaf's points to the heap of each query whose bit is set in `asking`."""
    k, start, line = best.shape[1], leaf * WIDTH, 1
    block, lightness = blocks[leaf], costs.lightness[start:]
    floors, groups = costs.floors[start:], costs.groups[start:]
    while asking:
        q = trailing_zeros(asking)
        asking &= asking - 1
        line = 1 - line
        if line == 0:
            _measure_pair(block, points, q, trailing_zeros(asking) if asking else q, squares)
        query, limit, hits = queries[q], best[q, 0], 0
        light, group = costs.lightness[query], costs.groups[query]
        for i in range(WIDTH):
            is_near = squares[line, i] < limit * (light + lightness[i])
            hits |= (is_near & (floors[i] < limit) & (groups[i] != group)) << i
        onwards = -1 << (query - k // 2) % WIDTH  # sorted points would each displace the last
        while hits:
            i = trailing_zeros(hits & onwards if hits & onwards else hits)
            hits ^= 1 << i
            cost = max(squares[line, i] / (light + lightness[i]), floors[i], costs.floors[query])
            if cost < best[q, 0]:
                at, child = 0, 1
                while child < k:
                    child += child + 1 < k and best[q, child + 1] > best[q, child]
                    if best[q, child] <= cost:
                        break
                    best[q, at], found[q, at] = best[q, child], found[q, child]
                    at, child = child, 2 * child + 1
                best[q, at], found[q, at] = cost, start + i


@kernel
def search(boxes: Boxes, costs: Costs, asked: NDArray, heaps: NDArray, places: NDArray) -> None:
    """Improve the max-heap of the lowest costs, and their places, for each place that is asked."""
    blocks, low, high, axes = boxes
    d, first_leaf = blocks.shape[1], len(axes)
    points, squares, each = np.empty((d, WIDTH)), np.empty((2, WIDTH)), np.empty((3, WIDTH))
    limits, lightness, floors = each[0], each[1], each[2]
    groups, homes, stack = (
        np.empty(WIDTH, np.int64),
        np.empty(WIDTH, np.int64),
        np.empty(64, np.int64),
    )
    for start in range(0, len(asked), WIDTH):
        queries = asked[start : start + WIDTH]
        best, found, count = heaps[start:], places[start:], len(queries)
        for q in range(WIDTH):
            query = queries[q if q < count else 0]
            homes[q], groups[q], limits[q] = query // WIDTH, costs.groups[query], -1.0
            lightness[q], floors[q] = costs.lightness[query], costs.floors[query]
            for j in range(d):
                points[j, q] = blocks[query // WIDTH, j, query % WIDTH]
        asking = int64(0)
        for q in range(count):  # a point's own leaf gives it a tight limit at once
            asking |= 1 << q
            if q + 1 == count or homes[q + 1] != homes[q]:
                _scan_leaf(blocks, costs, homes[q], asking, queries, points, best, found, squares)
                asking = int64(0)
        for q in range(count):
            limits[q] = best[q, 0]
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            for at in range(0, WIDTH, LANES):
                sums = filled(0.0)
                for j in range(d):
                    values, least, most = load(points, j, at), low[node, j], high[node, j]
                    inside = if_above(values, least, values, least)
                    gaps = values - if_above(most, inside, inside, most)
                    sums += gaps * gaps
                store(squares, 0, at, sums)
            light, floor = costs.most_lightness[node], costs.least_floor[node]
            group, leaf, asking = costs.only_group[node], node - first_leaf, int64(0)
            for q in range(WIDTH):
                is_near = squares[0, q] < limits[q] * (lightness[q] + light)
                is_open = (floor < limits[q]) & (floors[q] < limits[q])
                asking |= (is_near & is_open & (groups[q] != group) & (homes[q] != leaf)) << q
            if asking and leaf >= 0:
                _scan_leaf(blocks, costs, leaf, asking, queries, points, best, found, squares)
                for q in range(count):
                    limits[q] = best[q, 0]
            elif asking:
                is_right = points[axes[node], count // 2] > high[2 * node, axes[node]]
                stack[depth], stack[depth + 1] = 2 * node + 1 - is_right, 2 * node + is_right
                depth += 2
