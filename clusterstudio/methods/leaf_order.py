"""Turn a tree's branches so that the distances between neighbouring leaves add up to the least."""

from dataclasses import replace
from functools import partial

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Space
from clusterstudio.kernels.leaf_paths import best_crossing, extend_paths
from clusterstudio.kernels.threads import in_chunks
from clusterstudio.methods.pacing import spans
from clusterstudio.methods.rows import distance_rows, rows_a_task

MOST_ROWS = 5_000  # time grows with the cube of the rows
_STAGE = "Ordering the leaves"
_LEAVES_A_TASK = 8


def ordering_bytes(rows: int) -> int:
    return 16 * rows**2 if rows <= MOST_ROWS else 0


def optimally_ordered(space: Space, tree: Tree) -> Work[Tree]:
    n = tree.n_leaves
    if n < 3:
        return tree
    space, distances = space.take(tree.order), np.empty((n, n))
    for first, last in spans(n, rows_a_task(space)):
        distances[first:last, first:] = distance_rows(space, first, last, start=first)
        yield Step(_STAGE, 0.0)
    node_spans = _node_spans(tree)
    paths = yield from _shortest_paths(distances, node_spans)
    is_turned = _turns(tree, distances, paths, node_spans)
    linkage = tree.linkage.copy()
    linkage[is_turned, :2] = linkage[is_turned, 1::-1]
    return replace(tree, linkage=linkage)


def _node_spans(tree: Tree) -> Ints:
    n, (left, right) = tree.n_leaves, tree.children.T
    stops = tree.starts + tree.sizes
    splits = np.concatenate([stops[:n], stops[left]])
    return np.column_stack([tree.starts[n:], splits[left], splits[n:], splits[right], stops[n:]])


def _shortest_paths(distances: Floats, node_spans: Ints) -> Work[Floats]:
    paths = np.zeros_like(distances)
    starts, _, middles, _, stops = node_spans.T
    work_a_leaf = (stops - middles) * (stops - starts)
    total, done, shown = int(work_a_leaf @ (middles - starts)), 0, 0
    for span, work in zip(node_spans, work_a_leaf.tolist(), strict=True):
        start, middle = int(span[0]), int(span[2])
        size = max(_LEAVES_A_TASK, 1_000_000 // work)
        batch = size * max(2, 100_000_000 // (work * size))
        for first in range(start, middle, batch):
            last = min(first + batch, middle)
            in_chunks(partial(extend_paths, distances, paths, span), last, size, first)
            done += work * (last - first)
            if done - shown > 20_000_000:
                shown = done
                yield Step(_STAGE, done / total)
    return paths


def _turns(tree: Tree, distances: Floats, paths: Floats, node_spans: Ints) -> Mask:
    """Follow the best path down from the root, noting the nodes that it enters from the right."""
    n, middle = tree.n_leaves, int(node_spans[-1, 2])
    is_turned = np.zeros(n - 1, bool)
    first, last = divmod(int(paths[:middle, middle:].argmin()), n - middle)
    waiting = [(n - 2, first, middle + last)]
    while waiting:
        merge, first, last = waiting.pop()
        if merge < 0:  # a leaf
            continue
        is_turned[merge] = first > last
        u, w = sorted((first, last))
        end, entry = best_crossing(distances, paths, node_spans[merge], u, w)
        for child, ends in zip(tree.children[merge].tolist(), ((u, end), (entry, w)), strict=True):
            begins, finishes = ends[::-1] if first > last else ends
            waiting.append((child - n, begins, finishes))
    return is_turned
