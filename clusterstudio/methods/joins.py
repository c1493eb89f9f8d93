"""The linkage matrix of a tree while it grows."""

from dataclasses import replace

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Space
from clusterstudio.kernels.joining import join
from clusterstudio.kernels.moments import column_ranges
from clusterstudio.methods.method import Groups
from clusterstudio.methods.pacing import spans


def runs_of_copies(points: Floats) -> tuple[Ints, Ints]:
    """The rows with identical ones side by side, and where each run begins among them.

    Content order is not enough: under Spearman, say, different rows are the same point.
    """
    n, e = points.shape
    mixers = np.random.default_rng(0).integers(2**64, size=e, dtype=np.uint64) | np.uint64(1)
    hashes = np.empty(n, np.uint64)
    for start in range(0, n, size := 1 + 30_000 // e):
        bits = _bits(points[start : start + size])
        hashes[start : start + size] = (bits ^ (bits >> np.uint64(31))) @ mixers
    if np.diff(np.sort(hashes)).all():
        return np.arange(n), np.arange(n)
    _, leaders, of_row = np.unique(hashes, return_index=True, return_inverse=True)
    rows = np.argsort(leaders[of_row], kind="stable")
    return rows, first_copies(points.take(rows, axis=0))


def first_copies(points: Floats) -> Ints:
    """Where each run of identical rows begins."""
    bits = _bits(points)
    return np.flatnonzero(np.append(True, (bits[1:] != bits[:-1]).any(axis=1)))


def _bits(points: Floats) -> Ints:
    """Equal where the values are, counting all gaps as one value and -0 as 0."""
    return np.fmin(points + 0.0, np.inf).view(np.uint64)


def near_origin(points: Floats) -> Floats:
    """A copy with each column shifted until it touches 0, so that means keep their digits."""
    lows, highs, _ = column_ranges(points)
    return points - np.clip(0.0, lows, highs)


class Joins:
    """Begins with identical rows joined at 0, so that a method sees only the distinct ones.

    The rows of a small group are taken for identical.
    """

    def __init__(self, space: Space, groups: Groups | None = None) -> None:
        n = len(space)
        self.rows = np.empty((n - 1, 4))
        self.made = np.zeros(1, np.int64)  # an array, since kernels append too
        if groups is None:
            rows, starts = runs_of_copies(space.points)
            self.distinct = space if len(starts) == n else space.take(rows[starts])
        else:
            narrow = groups.of_row.astype(np.min_scalar_type(len(groups.space)))  # sorts by radix
            rows, sizes = np.argsort(narrow, kind="stable"), np.bincount(groups.of_row)
            starts, self.distinct = np.cumsum(sizes) - sizes, groups.space
        self.copies = np.diff(starts, append=n)
        self.nodes = self._join_copies(rows, starts)  # the node of each distinct row

    def _join_copies(self, nodes: Ints, starts: Ints) -> Ints:
        """In pairs, round after round, which keeps the tree shallow."""
        n = len(self.rows) + 1
        sizes, ranks = np.ones(n), np.arange(n) - np.repeat(starts, self.copies)
        while len(nodes) > len(starts):
            is_left = (ranks & 1) == 0
            right = np.flatnonzero(~is_left)
            start, stop = self.made[0], self.made[0] + len(right)
            sizes[right - 1] += sizes[right]
            new = self.rows[start:stop]
            pairs = nodes[right - 1], nodes[right]
            new[:, 0], new[:, 1] = np.minimum(*pairs), np.maximum(*pairs)
            new[:, 2], new[:, 3] = 0.0, sizes[right - 1]
            nodes[right - 1] = np.arange(n + start, n + stop)
            self.made[0] = stop
            nodes, sizes, ranks = nodes[is_left], sizes[is_left], ranks[is_left] >> 1
        return nodes

    @property
    def remaining(self) -> int:
        return len(self.rows) - int(self.made[0])

    def step(self, stage: str = "Joining clusters") -> Step:
        made = int(self.made[0])
        return Step(stage, made / max(len(self.rows), 1), merges=self.rows[:made])

    def as_made(self) -> Floats:
        """The finished matrix, with the earlier node of each join on the left as in R and SciPy."""
        linkage = self.rows.copy()
        _earlier_left(linkage)
        return linkage

    def by_height(self) -> Work[Floats]:
        """The same with the lowest joins first; equal ones stay as they were made."""
        n, copied = len(self.rows) + 1, len(self.rows) + 1 - len(self.nodes)
        order = _stable_order(self.rows[copied:, 2].copy()) + copied
        yield self.step()
        numbers = np.arange(2 * n - 1)
        numbers[n + order] = np.arange(n + copied, 2 * n - 1)
        linkage = np.empty_like(self.rows)
        linkage[:copied] = self.rows[:copied]
        for first, last in spans(len(order), 20_000):
            part = linkage[copied + first : copied + last]
            self.rows.take(order[first:last], axis=0, out=part, mode="clip")
            part[:, :2] = numbers.take(part[:, :2].astype(np.int64))
            _earlier_left(part)
            yield self.step()
        return linkage


def _stable_order(heights: Floats) -> Ints:
    """Several times as quick as numpy's stable sort, where few are equal."""
    order = np.argsort(heights)
    rises = np.diff(heights[order]) > 0
    if rises.all():
        return order
    return np.sort(np.cumsum(np.append(0, rises)) * len(order) + order) % len(order)


def with_groups(tree: Tree, space: Space, groups: Groups) -> Tree:
    """A tree whose leaves are small groups, carried on down to their rows."""
    joins, n, m = Joins(space, groups), len(space), tree.n_leaves
    nodes = np.append(joins.nodes, np.arange(2 * n - m, 2 * n - 1))
    for left, right, height, _ in tree.linkage.tolist():
        join(joins.rows, joins.made, nodes[int(left)], nodes[int(right)], height, False)
    return replace(tree, linkage=joins.rows)


def _earlier_left(linkage: Floats) -> None:
    left, right = linkage[:, 0], linkage[:, 1]
    linkage[:, 0], linkage[:, 1] = np.minimum(left, right), np.maximum(left, right)
