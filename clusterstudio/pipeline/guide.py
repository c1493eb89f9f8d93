"""A Ward tree of a sample: it picks k="auto", and is drawn beside methods that build no tree."""

from dataclasses import dataclass, replace

import numpy as np

from clusterstudio.analysis.knee import MOST_CLUSTERS, knee, most_worth_trying
from clusterstudio.analysis.spread import node_spreads, spread_by_k
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.options import changed
from clusterstudio.core.steps import Work
from clusterstudio.core.tree import Tree
from clusterstudio.data.ordering import count_distinct
from clusterstudio.distances.space import Space
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.methods.method import Problem

MOST_ROWS = 5_000
MOST_ROWS_WITH_A_MATRIX = 2_000


@dataclass(frozen=True, eq=False)
class Guide:
    leaves: Ints  # the feature row of each leaf
    tree: Tree
    knee: int


def sample_of(problem: Problem) -> Ints:
    """Feature rows, in order; all of them where they are few."""
    n = len(problem.space)
    most = MOST_ROWS if problem.space.is_euclidean else MOST_ROWS_WITH_A_MATRIX
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(problem.seed).choice(n, most, replace=False))


def knee_of(space: Space, tree: Tree, spreads: Floats, min_size: int = 1) -> int:
    most = most_worth_trying(count_distinct(space.points, 3 * MOST_CLUSTERS))
    return knee(spread_by_k(tree, spreads, 2 * MOST_CLUSTERS, min_size), most)


def guide_for(problem: Problem) -> Work[Guide]:
    leaves = sample_of(problem)
    sample = replace(problem.take(leaves), k=None)
    method = METHODS["agglomerative"]
    ward = changed(method.parameters(), {"linkage": "ward"})
    tree = (yield from method.run(sample, ward)).tree
    assert tree is not None
    spreads = yield from node_spreads(sample.space, tree)
    return Guide(leaves, tree, knee_of(sample.space, tree, spreads))
