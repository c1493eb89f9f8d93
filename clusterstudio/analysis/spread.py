"""W: for each group, its squared distances over pairs divided by its size.

Under the Euclidean distance that is the sum of squares about the mean, which takes one pass.
"""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Space
from clusterstudio.kernels.moments import moments
from clusterstudio.kernels.spread import add_pair_squares, add_upwards, ward_costs
from clusterstudio.kernels.threads import in_chunks

MOST_EXACT_ROWS = 20_000  # in one group, outside the Euclidean distance
SAMPLED_ROWS = 4_000
_TERMS_A_TASK = 4_000_000
_TASKS_A_STEP = 8


def _pair_squares(space: Space, parents: Ints, ends: Ints) -> Work[Floats]:
    n = len(space)
    sums = np.zeros(len(ends))
    size = max(1, _TERMS_A_TASK // (n * space.terms))

    def part(start: int, stop: int) -> Floats:
        found = np.zeros(len(ends))
        add_pair_squares(space.metric, space.points, columns, start, stop, parents, ends, found)
        return found

    columns = space.columns
    for start in range(0, n, size * _TASKS_A_STEP):
        yield Step("Measuring the spread", 1 - (1 - start / n) ** 2)
        for found in in_chunks(part, min(n, start + size * _TASKS_A_STEP), size, start):
            sums += found
    return sums


def is_estimate(space: Space) -> bool:
    """Whether the spread of all the rows, and so maybe of a cluster, comes from a sample."""
    return not space.is_euclidean and len(space) > MOST_EXACT_ROWS


def group_spreads(space: Space, labels: Ints, k: int) -> Work[Floats]:
    """(k,) for labels from 0; noise belongs to no group."""
    if space.is_euclidean:
        return moments(space.points, labels, k).squares.sum(axis=1)
    spreads = np.zeros(k)
    order = np.argsort(labels, kind="stable")
    bounds = np.searchsorted(labels[order], np.arange(k + 1))
    for group in np.flatnonzero(np.diff(bounds) > 1):
        members = order[bounds[group] : bounds[group + 1]]
        size = len(members)
        if size > MOST_EXACT_ROWS:
            members = np.random.default_rng(0).choice(members, SAMPLED_ROWS, replace=False)
        n = len(members)
        sums = yield from _pair_squares(space.take(members), np.full(n, n), np.full(n + 1, n))
        spreads[group] = sums[n] / (n * (n - 1)) * (size - 1)
    return spreads


def node_spreads(space: Space, tree: Tree) -> Work[Floats]:
    """(2n - 1,) for every node, so that no cut has to measure again."""
    n = tree.n_leaves
    spreads = np.zeros(2 * n - 1)
    if space.is_euclidean:
        if tree.is_ward:
            spreads[n:] = tree.linkage[:, 2] ** 2 / 2
        else:
            ward_costs(space.points - space.points[0], tree.children, tree.sizes, spreads[n:])
        add_upwards(tree.children, spreads)
        return spreads
    parents = np.zeros(2 * n - 1, np.int64)
    parents[tree.children] = np.arange(n, 2 * n - 1)[:, None]
    parents[:n] = parents[tree.order]
    spreads = yield from _pair_squares(space.take(tree.order), parents, tree.starts + tree.sizes)
    add_upwards(tree.children, spreads)
    return spreads / tree.sizes


def spread_by_k(tree: Tree, spreads: Floats, most: int) -> Floats:
    """W of the cuts at 1, 2, ... clusters."""
    n = tree.n_leaves
    merges = np.arange(n - 2, max(-1, n - 1 - most), -1)
    gains = spreads[n + merges] - spreads[tree.children[merges]].sum(axis=1)
    return np.maximum(spreads[-1] - np.r_[0, np.cumsum(gains)], 0)
