"""The linkage matrix of a tree while it grows."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.distances.space import Space


def first_copies(points: Floats) -> Ints:
    """Where each run of identical rows begins. Rows in content order have one run each."""
    differs = points[1:] != points[:-1]
    gaps = np.isnan(points)
    if gaps.any():
        differs &= ~(gaps[1:] & gaps[:-1])
    return np.flatnonzero(np.concatenate([[True], differs.any(axis=1)]))


def near_origin(points: Floats) -> Floats:
    """A copy in which columns far from 0 are shifted, exactly, so that means keep their digits."""
    first = points[0]
    is_far = (np.abs(points - first) <= np.abs(first) / 2).all(axis=0)
    return points - np.where(is_far, first, 0.0)


class Joins:
    """Begins with identical rows joined at 0, so that a method sees only the distinct ones."""

    def __init__(self, space: Space) -> None:
        n = len(space)
        self.rows = np.empty((n - 1, 4))
        self.made = np.zeros(1, np.int64)  # an array, since kernels append too
        self.firsts = first_copies(space.points)
        self.copies = np.diff(self.firsts, append=n)
        self.distinct = space if len(self.firsts) == n else space.take(self.firsts)
        self.nodes = self._join_copies()  # the node of each distinct row

    def _join_copies(self) -> Ints:
        """In pairs, round after round, which keeps the tree shallow."""
        n = len(self.rows) + 1
        nodes, sizes = np.arange(n), np.ones(n)
        ranks = nodes - np.repeat(self.firsts, self.copies)
        while len(nodes) > len(self.firsts):
            is_left = (ranks & 1) == 0
            right = np.flatnonzero(~is_left)
            start, stop = self.made[0], self.made[0] + len(right)
            sizes[right - 1] += sizes[right]
            new = self.rows[start:stop]
            new[:, 0], new[:, 1] = nodes[right - 1], nodes[right]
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
        return _earlier_left(self.rows.copy())

    def by_height(self) -> Work[Floats]:
        """The same with the lowest joins first; equal ones stay as they were made."""
        n = len(self.rows) + 1
        order = np.argsort(self.rows[:, 2], kind="stable")
        yield self.step()
        numbers = np.arange(2 * n - 1)
        numbers[n + order] = np.arange(n, 2 * n - 1)
        linkage = self.rows.take(order, axis=0)
        linkage[:, :2] = numbers[linkage[:, :2].astype(np.int64)]
        return _earlier_left(linkage)


def _earlier_left(linkage: Floats) -> Floats:
    left, right = linkage[:, 0], linkage[:, 1]
    linkage[:, 0], linkage[:, 1] = np.minimum(left, right), np.maximum(left, right)
    return linkage
