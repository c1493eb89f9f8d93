"""Nearest neighbours among Euclidean points, in memory that grows only with their number."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from clusterstudio.core.arrays import Floats, Ints, read_only
from clusterstudio.kernels.boxes import WIDTH, Boxes, Costs, search, split_nodes
from clusterstudio.kernels.threads import in_chunks
from clusterstudio.methods.pacing import spans

T = TypeVar("T")
INDEX_FROM = 2_000  # distinct rows; below this, comparing all pairs is as quick and compiles less


@dataclass(frozen=True, eq=False)
class Index:
    """Everything here is by place: `order[place]` is the point that stands there."""

    boxes: Boxes
    order: Ints

    def costs(
        self,
        lightness: Floats | float = 0.5,
        floors: Floats | float = 0.0,
        groups: Ints | None = None,
    ) -> Costs:
        """By default a cost is the squared distance, and each point is a group of its own."""
        leaves = len(self.boxes.axes)
        light, floor = self._padded(lightness, 0.5), self._padded(floors, np.inf)
        if groups is None:
            group, only = np.arange(light.size), np.full(2 * leaves, -1)
        else:
            group = self._padded(groups, groups[-1])
            least = _up_the_tree(np.minimum, group.min(axis=1), leaves)
            only = np.where(least == _up_the_tree(np.maximum, group.max(axis=1), leaves), least, -1)
        most_light = _up_the_tree(np.maximum, light.max(axis=1), leaves)
        least_floor = _up_the_tree(np.minimum, floor.min(axis=1), leaves, unused=np.inf)
        return Costs(light.ravel(), most_light, floor.ravel(), least_floor, group.ravel(), only)

    def _padded(self, values: NDArray | float, padding: float) -> NDArray:
        padded = np.full((len(self.boxes.blocks), WIDTH), padding)
        padded.ravel()[: len(self.order)] = values
        return padded

    def nearest(
        self, costs: Costs, places: Ints, count: int, limits: Floats | None = None
    ) -> Iterator[tuple[slice, Floats, Ints]]:
        """For one part of `places` after another: the lowest costs, and whose they are.

        The highest comes first. Where too few are under the limit, it stands in, with place -1.
        """
        for first, last in spans(-(-len(places) // WIDTH), first=2):
            part = slice(first * WIDTH, last * WIDTH)
            asked = places[part]
            best, found = np.empty((len(asked), count)), np.full((len(asked), count), -1)
            best[:] = np.inf if limits is None else limits[part, None]
            task = partial(self._search, costs, asked, best, found)
            in_chunks(task, len(asked), WIDTH * (1 + (last - first) // 16))
            yield part, best, found

    def _search(
        self, costs: Costs, asked: Ints, best: Floats, found: Ints, start: int, stop: int
    ) -> None:
        search(self.boxes, costs, asked[start:stop], best[start:stop], found[start:stop])


def build_index(points: Floats, pause: T) -> Generator[T, None, Index]:
    """Yields `pause` now and then, so that the caller's work can be stopped."""
    m, d = points.shape
    used = -(-m // WIDTH)
    leaves = 1 << (used - 1).bit_length()
    order, keys, axes = np.arange(m), np.empty(m), np.zeros(leaves, np.int64)
    span = leaves * WIDTH
    while span > WIDTH:
        yield pause
        task = partial(split_nodes, read_only(points), order, keys, axes, span)
        in_chunks(task, -(-m // span), max(1, 32_768 // span))
        span //= 2
    yield pause
    padded = np.append(order, np.full(used * WIDTH - m, order[-1])).reshape(used, WIDTH)
    blocks, low, high = _aligned(used, d), np.empty((used, d)), np.empty((used, d))
    for first, last in spans(used, first=1 + 4_000 // d):
        part = blocks[first:last]
        part[:] = points.take(padded[first:last], axis=0).transpose(0, 2, 1)
        low[first:last], high[first:last] = part.min(axis=2), part.max(axis=2)
        yield pause
    low, high = _up_the_tree(np.minimum, low, leaves), _up_the_tree(np.maximum, high, leaves)
    return Index(Boxes(blocks, low, high, axes), order)


def _aligned(leaves: int, d: int) -> Floats:
    """Blocks that begin on a cache line, so that no vector load straddles two."""
    room = np.empty(leaves * d * WIDTH + 8)
    return room[-room.ctypes.data % 64 // 8 :][: len(room) - 8].reshape(leaves, d, WIDTH)


def _up_the_tree(
    combine: np.ufunc, of_leaves: NDArray, leaves: int, unused: float | None = None
) -> NDArray:
    """A value for every node. Unused leaves repeat the last one unless told otherwise."""
    nodes = np.empty((2 * leaves, *of_leaves.shape[1:]), of_leaves.dtype)
    nodes[:] = of_leaves[-1] if unused is None else unused
    nodes[leaves : leaves + len(of_leaves)] = of_leaves
    while leaves > 1:
        below = nodes[leaves : 2 * leaves]
        combine(below[::2], below[1::2], out=nodes[leaves // 2 : leaves])
        leaves //= 2
    return nodes
