"""HDBSCAN: the dense regions that last over the widest range of densities."""

import math
from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.options import Number, option
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.tree import Tree
from clusterstudio.kernels.density import choose_clusters, condense
from clusterstudio.methods.joins import Joins
from clusterstudio.methods.method import Method, Problem
from clusterstudio.methods.spanning import single_linkage

_MANY_PILES = 30
_TOWERING = 30  # times the usual pile


@dataclass(frozen=True)
class Parameters:
    min_size: int | None = option(
        None,
        Number(least=2, whole=True, unset="auto"),
        "Smallest cluster",
        "A dense group of fewer rows than this is not a cluster.",
    )
    min_samples: int | None = option(
        None,
        Number(least=1, whole=True, unset="auto"),
        "Neighbours",
        "Density is measured over this many rows, the row itself included. More gives smoother "
        "clusters and more noise. If you set only the smallest cluster, this follows it.",
        advanced=True,
    )


def _automatic(copies: Ints) -> tuple[int, int]:
    """The least size and the neighbours.

    Rounding piles rows up on single values. Both counts must look past one pile, or each would
    be a cluster of infinite density. A few piles, or one that towers, are real.
    """
    min_size = max(5, round(math.sqrt(copies.sum())))
    usual_pile = int(np.quantile(copies, 0.75)) if len(copies) >= _MANY_PILES else 1
    if usual_pile > 1:
        min_size = max(min_size, int(copies[copies <= _TOWERING * usual_pile].max()) + 1)
    return min_size, max(5, usual_pile)


def _run(problem: Problem, parameters: Parameters) -> Work[Fit]:
    joins = Joins(problem.space)
    min_size, min_samples = _automatic(joins.copies)
    min_size = parameters.min_size or min_size
    min_samples = parameters.min_samples or parameters.min_size or min_samples
    min_samples = min(min_samples, len(problem.space))
    linkage = yield from single_linkage(joins, min_samples)
    tree = Tree(linkage, "Mutual reachability distance")
    yield Step("Choosing the lasting clusters")
    labels, roots, strengths = _lasting_clusters(tree, min_size, min_samples)
    return Fit(
        labels=labels,
        tree=tree,
        roots=roots,
        min_size=min_size,
        per_row={"strength": strengths},
        chosen={"min_size": min_size, "min_samples": min_samples},
        notes=() if labels.max() >= 0 else (_all_noise(min_size),),
    )


def _lasting_clusters(tree: Tree, min_size: int, min_samples: int) -> tuple[Ints, Ints, Floats]:
    """Labels, their nodes, and each row's density as a share of the highest in its cluster."""
    n = tree.n_leaves
    min_size = min(min_size, n + 1)
    owners, exits = np.empty(2 * n - 1, np.int64), np.zeros(2 * n - 1)
    parents, stabilities = (
        np.zeros(2 * n // min_size + 1, np.int64),
        np.zeros(2 * n // min_size + 1),
    )
    shape = tree.children, tree.sizes, tree.heights
    count = condense(*shape, min_size, min_samples, owners, exits, parents, stabilities)
    chosen = np.empty(count, np.int64)
    choose_clusters(parents[:count], stabilities, chosen)
    tops = np.zeros(count, np.int64)
    np.maximum.at(tops, owners, np.arange(2 * n - 1))
    lasting = np.flatnonzero(chosen == np.arange(count))
    lasting = lasting[np.argsort(tree.starts[tops[lasting]])]
    numbers = np.full(count + 1, -1, np.int32)
    numbers[lasting] = np.arange(len(lasting))
    labels = numbers[chosen][owners[:n]]

    # A cluster's peak is where its last own row leaves, or where it splits.
    peaks = np.zeros(count)
    joined = np.flatnonzero((exits[n:] == 0) & (tree.heights[n:] > 0)) + n
    np.maximum.at(peaks, owners[joined], 1 / tree.heights[joined])
    peaks, exits = peaks[chosen][owners[:n]], exits[:n]
    strengths = np.divide(exits, peaks, out=np.ones(n), where=exits < peaks)
    return labels, tops[lasting], np.where(labels >= 0, strengths, 0.0)


def _all_noise(min_size: int) -> Note:
    smaller = max(2, min_size // 2)
    fixes = [Fix(f"Allow clusters of {smaller:,} rows", {"min_size": smaller})]
    return Note(
        f"All rows are noise: no two dense groups of at least {min_size:,} rows stand apart. "
        "The table may be one group, or its groups may be smaller.",
        fixes if smaller < min_size else (),
        warning=True,
    )


HDBSCAN = Method(
    "hdbscan",
    "Density (HDBSCAN)",
    "Finds dense groups of any shape, counts them itself, and leaves stray rows out as noise. "
    "It merges groups that overlap, and with many columns it calls most rows noise.",
    "Campello, Moulavi and Sander (2013)",
    Parameters,
    _run,
    k_comes_from="data",
)
