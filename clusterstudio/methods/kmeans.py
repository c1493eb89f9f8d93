"""k-means: each row joins the nearest centre, and each centre is the mean of its rows."""

from dataclasses import replace

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.fit import Fit
from clusterstudio.core.steps import Work
from clusterstudio.methods.alternation import Alternation
from clusterstudio.methods.averages import category_columns, means
from clusterstudio.methods.descent import SEARCH_ITERATIONS, Descent
from clusterstudio.methods.lloyd import Lloyd
from clusterstudio.methods.method import Problem
from clusterstudio.methods.nearest import nearest
from clusterstudio.methods.partition import described, partition, partitioning_method
from clusterstudio.methods.partition_starts import Starts

__all__ = ["KMEANS", "kmeans", "mean_descent", "nearest", "refine", "with_categories"]


def mean_descent(problem: Problem) -> Descent:
    space = problem.space
    return Lloyd(problem) if space.is_euclidean and space.restore else Alternation(problem)


def kmeans(problem: Problem, starts: Starts) -> Work[Fit]:
    _, fit = yield from partition(mean_descent(problem), starts)
    return with_categories(problem, fit)


def refine(problem: Problem, labels: Ints) -> Work[Fit]:
    """Lloyd's iterations from the centres of a partition. Noise (-1) then joins the clusters."""
    problem = replace(problem, k=int(labels.max()) + 1)
    kept = np.flatnonzero(labels >= 0)
    members = problem if len(kept) == len(labels) else problem.take(kept)
    centers = yield from mean_descent(members).of_labels(labels[kept].astype(np.int32))
    outcome = yield from mean_descent(problem).run(centers, SEARCH_ITERATIONS)
    return with_categories(problem, described(replace(outcome, repairs=0), Starts()))


def with_categories(problem: Problem, fit: Fit) -> Fit:
    """Centres that hold commonest categories are not plain means, so the fit carries them."""
    if not category_columns(problem.features):
        return fit
    assert fit.labels is not None and problem.k is not None
    return replace(fit, centers=means(problem.features, fit.labels.copy(), problem.k))


KMEANS = partitioning_method(
    "kmeans",
    "k-means",
    "Finds compact, round groups about their means. It misleads when groups are long, nested or "
    "of very different spread, and outliers pull the centres.",
    "Lloyd (1982), IEEE Transactions on Information Theory 28; Hartigan and Wong (1979), "
    "Applied Statistics 28",
    Starts,
    kmeans,
)
