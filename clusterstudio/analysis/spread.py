"""W: for each group, its squared distances over pairs divided by its size.

Under the Euclidean distance that is the sum of squares about the mean, which takes one pass.
"""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, read_only
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Space
from clusterstudio.kernels.moments import moments
from clusterstudio.kernels.spread import add_pair_squares, add_upwards, ward_costs
from clusterstudio.kernels.threads import in_chunks
from clusterstudio.methods.pacing import spans

MOST_EXACT_ROWS = 20_000  # in one group, outside the Euclidean distance
SAMPLED_ROWS = 4_000
_ROUGH_ROWS = 1_000
_STAGE = "Measuring the spread"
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
        yield Step(_STAGE, 1 - (1 - start / n) ** 2)
        for found in in_chunks(part, min(n, start + size * _TASKS_A_STEP), size, start):
            sums += found
    return sums


def is_estimate(space: Space, is_rough: bool = False) -> bool:
    """Whether the spread of all the rows, and so maybe of a cluster, comes from a sample."""
    return not space.is_euclidean and len(space) > (_ROUGH_ROWS if is_rough else MOST_EXACT_ROWS)


def group_spreads(space: Space, labels: Ints, k: int, is_rough: bool = False) -> Work[Floats]:
    """(k,) for labels from 0; noise belongs to no group. Rough ones take smaller samples."""
    if space.is_euclidean:
        return moments(space.points, labels, k).squares.sum(axis=1)
    most, sampled = (_ROUGH_ROWS, _ROUGH_ROWS) if is_rough else (MOST_EXACT_ROWS, SAMPLED_ROWS)
    spreads = np.zeros(k)
    order = np.argsort(labels.astype(np.min_scalar_type(-k - 1)), kind="stable")
    bounds = np.searchsorted(labels[order], np.arange(k + 1))
    for group in np.flatnonzero(np.diff(bounds) > 1):
        members = order[bounds[group] : bounds[group + 1]]
        size = len(members)
        if size > most:
            members = np.random.default_rng(0).choice(members, sampled, replace=False)
        n = len(members)
        sums = yield from _pair_squares(space.take(members), np.full(n, n), np.full(n + 1, n))
        spreads[group] = sums[n] / (n * (n - 1)) * (size - 1)
    return spreads


def node_spreads(space: Space, tree: Tree, on_groups: bool = False) -> Work[Floats]:
    """(2n - 1,) for every node, so that no cut has to measure again.

    A tree built on small groups has none within them, and outside the Euclidean distance only
    estimates.
    """
    n = tree.n_leaves
    if not space.is_euclidean:
        return (yield from _by_pairs(space, tree, _sampled_places(tree) if on_groups else None))
    if on_groups:
        return (yield from _above_groups(space, tree))
    spreads = np.zeros(2 * n - 1)
    if tree.is_ward:
        spreads[n:] = tree.linkage[:, 2] ** 2 / 2
    else:
        yield from _rises(space.points - space.points[0], tree.children, tree.sizes, spreads[n:])
    add_upwards(tree.children, spreads)
    return spreads


def _rises(centers: Floats, children: Ints, sizes: Ints, costs: Floats) -> Work[None]:
    slots = np.arange(len(sizes))
    for first, last in spans(len(costs), 1 + 100_000 // centers.shape[1]):
        yield Step(_STAGE)
        ward_costs(centers, slots, children, sizes, costs[first:last], first)


def _above_groups(space: Space, tree: Tree) -> Work[Floats]:
    n, m = tree.n_leaves, tree.k_at(0)
    nodes = np.append(tree.roots(m), np.arange(2 * n - m, 2 * n - 1))
    order = np.argsort(nodes)
    children = read_only(order[np.searchsorted(nodes[order], tree.children[n - m :])])
    groups = moments(space.points, tree.cut(m), m)
    found = np.append(groups.squares.sum(axis=1), np.zeros(m - 1))
    yield from _rises(groups.means, children, read_only(tree.sizes[nodes]), found[m:])
    add_upwards(children, found)
    spreads = np.zeros(2 * n - 1)
    spreads[nodes] = found
    return spreads


def _sampled_places(tree: Tree) -> Ints:
    return np.unique(np.linspace(0, tree.n_leaves - 1, SAMPLED_ROWS).astype(np.int64))


def _by_pairs(space: Space, tree: Tree, places: Ints | None) -> Work[Floats]:
    """From the pairs among the leaves at these places, or among all."""
    n = tree.n_leaves
    places = np.arange(n) if places is None else places
    before = np.cumsum(np.bincount(places + 1, minlength=n + 1))
    ends = before[tree.starts + tree.sizes]
    held = ends - before[tree.starts]
    # Only the nodes that hold two of those leaves have pairs; they are numbered after the leaves.
    leaves, inner = tree.order[places], np.flatnonzero(held > 1)
    parents = np.full(2 * n - 1, 2 * n - 2)
    parents[tree.children] = np.arange(n, 2 * n - 1)[:, None]
    above = parents[leaves]
    while (is_bare := held[above] < 2).any():
        above[is_bare] = parents[above[is_bare]]
    numbers = len(leaves) + np.searchsorted(inner, np.append(above, parents[inner]))
    found = yield from _pair_squares(space.take(leaves), numbers, ends[np.append(leaves, inner)])
    sums = np.zeros(2 * n - 1)
    sums[inner] = found[len(leaves) :]
    add_upwards(tree.children, sums)
    return sums / np.maximum(held * (held - 1), 1) * (tree.sizes - 1)


def spread_by_k(tree: Tree, spreads: Floats, most: int, min_size: int = 1) -> Floats:
    """W of the cuts at 1, 2, ... clusters. With a least size, shedding noise gains nothing."""
    n = tree.n_leaves
    if min_size > 1:
        merges = n - tree.cuts_by_count(min_size)[1:most]
    else:
        merges = np.arange(n - 2, max(-1, n - 1 - most), -1)
    gains = spreads[n + merges] - spreads[tree.children[merges]].sum(axis=1)
    return np.maximum(spreads[-1] - np.r_[0, np.cumsum(gains)], 0)
