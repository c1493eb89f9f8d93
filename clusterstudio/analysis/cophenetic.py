"""How faithfully a tree's heights keep the distances between its rows."""

import math

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Space
from clusterstudio.kernels.cophenetic import pair_moments
from clusterstudio.kernels.threads import in_chunks
from clusterstudio.methods.pacing import spans
from clusterstudio.methods.rows import distance_rows, rows_a_task

EXACT_UP_TO = 6_000  # rows; a larger table gives all the pairs among this many


def cophenetic_correlation(space: Space, tree: Tree, seed: int = 0) -> Work[tuple[float, bool]]:
    """Pearson's r between each pair's distance and the height that joins it, and whether it comes
    from a sample. It is NaN where all distances, or all heights, are the same.
    """
    n = tree.n_leaves
    if n < 3:
        return math.nan, False
    kept = np.arange(n)
    if n > EXACT_UP_TO:
        kept = np.sort(np.random.default_rng(seed).choice(n, EXACT_UP_TO, replace=False))
    merges = np.empty(n - 1, np.int64)  # the merge that joins each leaf to the next
    merges[tree.starts[tree.children[:, 1]] - 1] = np.arange(n - 1)
    merges = np.maximum.reduceat(merges[: kept[-1]], kept[:-1])
    space, heights = space.take(tree.order[kept]), tree.linkage[:, 2].copy()
    moments = np.empty((len(merges), 5))

    def measure(first: int, last: int) -> None:
        distances = distance_rows(space, first, last, start=first)
        pair_moments(distances, merges, heights, first, moments)

    size = rows_a_task(space)
    for first, last in spans(len(merges), size):
        yield Step("Comparing the tree with the distances", first / len(merges))
        in_chunks(measure, last, size, first)
    return _pooled(moments), n > EXACT_UP_TO


def _pooled(moments: Floats) -> float:
    pairs = np.arange(len(moments), 0, -1)
    means = np.average(moments[:, :2], axis=0, weights=pairs)
    x, y = (moments[:, :2] - means).T
    xx, yy, xy = (moments[:, 2:] + pairs[:, None] * np.column_stack([x * x, y * y, x * y])).sum(0)
    deviations = np.sqrt([xx, yy])
    if not (deviations > 1e-12 * means * math.sqrt(pairs.sum())).all():
        return math.nan
    return float(np.clip(xy / deviations[0] / deviations[1], -1, 1))
