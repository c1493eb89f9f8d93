"""A hierarchy. Every node is a contiguous range of the leaf order, so a cut costs k ranges."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, Mask, read_only
from clusterstudio.kernels.leaves import lay_out


@dataclass(frozen=True, eq=False)
class Tree(FrozenArrays):
    # (n - 1, 4) in SciPy's layout: left, right, height, size. Row i makes node n + i, and a
    # cut at k keeps the first n - k rows, whatever their heights.
    linkage: Floats
    height_label: str = "Distance"
    # The heights are Ward's on Euclidean distances: height² / 2 is the rise in sum of squares.
    is_ward: bool = False

    @property
    def n_leaves(self) -> int:
        return len(self.linkage) + 1

    @cached_property
    def children(self) -> Ints:
        return read_only(self.linkage[:, :2].astype(np.int64))

    @cached_property
    def sizes(self) -> Ints:
        """(2n - 1,) leaves under each node."""
        merged = self.linkage[:, 3].astype(np.int64)
        return read_only(np.concatenate([np.ones(self.n_leaves, np.int64), merged]))

    @cached_property
    def heights(self) -> Floats:
        """(2n - 1,) height of each node."""
        return read_only(np.concatenate([np.zeros(self.n_leaves), self.linkage[:, 2]]))

    @cached_property
    def _layout(self) -> tuple[Ints, Floats]:
        starts, middles = np.empty_like(self.sizes), np.empty(len(self.sizes))
        lay_out(self.children, self.sizes, starts, middles)
        return read_only(starts), read_only(middles)

    @property
    def starts(self) -> Ints:
        """(2n - 1,) where each node's range begins in the leaf order."""
        return self._layout[0]

    @property
    def middles(self) -> Floats:
        """(2n - 1,) where each node's stem is drawn; leaf i of the order stands at i + 0.5."""
        return self._layout[1]

    @property
    def places(self) -> Ints:
        """(n,) where each leaf stands in the leaf order."""
        return self.starts[: self.n_leaves]

    @cached_property
    def order(self) -> Ints:
        """(n,) the leaves from left to right."""
        order = np.empty(self.n_leaves, np.int64)
        order[self.places] = np.arange(self.n_leaves)
        return read_only(order)

    def leaves_of(self, node: int) -> Ints:
        return self.order[self.starts[node] : self.starts[node] + self.sizes[node]]

    def holds(self, outer: Ints | int, inner: Ints | int) -> Mask:
        """Whether `inner` is `outer` or lies under it, node by node."""
        ahead = self.starts[inner] - self.starts[outer]
        return (ahead >= 0) & (ahead + self.sizes[inner] <= self.sizes[outer])

    def path(self, top: int, node: int) -> Ints:
        """The nodes from `node` up to `top`, both included."""
        between = np.arange(node, top + 1)
        return between[self.holds(between, node)]

    def roots(self, branches: int, min_size: int = 1) -> Ints:
        """The nodes under a cut into so many branches, from left to right, less the small ones."""
        n = self.n_leaves
        below = self.children[n - branches :].ravel() if branches > 1 else np.array([2 * n - 2])
        nodes = below[below < 2 * n - branches]
        nodes = nodes[self.sizes[nodes] >= min_size]
        return nodes[np.argsort(self.starts[nodes])]

    def cut(self, k: int, min_size: int = 1) -> Ints:
        """(n,) labels from 0, left to right; -1 for branches smaller than min_size."""
        sizes = self.sizes[self.roots(k)]
        large = sizes >= min_size
        numbers = np.where(large, np.cumsum(large) - 1, -1).astype(np.int32)
        return np.repeat(numbers, sizes)[self.places]

    def forks(self, min_size: int) -> Ints:
        """The nodes, lowest first, that can be split into two parts of at least this size."""
        left, right = (self.sizes >= min_size)[self.children].T
        return np.flatnonzero(left & right & (self.linkage[:, 2] > 0)) + self.n_leaves

    @cached_property
    def cuts_by_count(self) -> Callable[[int], Ints]:
        """Given min_size: the branches of the highest cut with 1, 2, ... of at least that size."""
        return lru_cache(1)(partial(_cuts_by_count, self.children, self.sizes, self.k_at(0)))

    @cached_property
    def levels(self) -> Floats:
        """(n - 1,) heights made to rise, so that a height names a cut despite inversions."""
        return read_only(np.maximum.accumulate(self.linkage[:, 2]))

    def k_at(self, height: float) -> int:
        """The number of clusters when the merges up to this height are kept."""
        return self.n_leaves - int(np.searchsorted(self.levels, height, side="right"))


def _cuts_by_count(children: Ints, sizes: Ints, most: int, min_size: int) -> Ints:
    is_large = (sizes >= min_size).view(np.int8)
    left, right = is_large[children].T
    gains = (left + right - is_large[len(children) + 1 :])[::-1][: most - 1]
    reached = np.maximum.accumulate(np.cumsum(np.append(is_large[-1], gains)))
    return np.searchsorted(reached, np.arange(1, reached[-1] + 1)) + 1
