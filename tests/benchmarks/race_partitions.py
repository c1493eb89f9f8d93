"""k-means, k-medoids and balanced k-means beside their peers."""

from functools import partial

import numpy as np

import clusterstudio
from tests.benchmarks.harness import Race
from tests.benchmarks.workloads import HARD, described, digits, groups


def sum_of_squares(values, labels):
    members = (values[labels == label] for label in np.unique(labels))
    return sum(((rows - rows.mean(axis=0)) ** 2).sum() for rows in members)


def lloyd(name, n, d, k, make=groups, target=4):
    def with_start(n=n):
        values, rng = make(n, d, k), np.random.default_rng(1)
        # Off the rows themselves, or ties among ratings would send the two different ways.
        return values, values[rng.choice(n, k, replace=False)] + rng.normal(0, 1e-3, (k, d))

    def ours(data):
        values, start = data
        return clusterstudio.cluster(values, "kmeans", start=start, scale="none", max_iter=100)

    def theirs(data):
        from sklearn.cluster import KMeans

        return KMeans(k, init=data[1], n_init=1, max_iter=100, tol=0).fit(data[0])

    def agree(result, model):
        return np.allclose(result.centers, model.cluster_centers_, rtol=1e-6, atol=1e-6)

    work = described("Lloyd", make, n, d, k)
    tenth = partial(with_start, n // 10)
    return Race(name, work, "scikit-learn", with_start, ours, theirs, agree, target, tenth)


def best(name, n, d, k, make=groups, target=2, allowance=1e-9):
    def theirs(values):
        from sklearn.cluster import KMeans

        return KMeans(k, n_init=10, random_state=0).fit(values)

    return Race(
        name,
        described("Default k-means against ten restarts", make, n, d, k),
        "scikit-learn",
        lambda: make(n, d, k),
        lambda values: clusterstudio.cluster(values, "kmeans", k, scale="none"),
        theirs,
        lambda result, model: result.objective <= model.inertia_ * (1 + allowance),
        target,
        partial(make, n // 10, d, k),
    )


def medoids(name, n, d, k, make=groups, target=2):
    def theirs(values):
        import kmedoids
        from scipy.spatial.distance import pdist, squareform

        return kmedoids.fasterpam(squareform(pdist(values)), k, random_state=0)

    return Race(
        name,
        described("k-medoids, one start", make, n, d, k),
        "kmedoids",
        lambda: make(n, d, k),
        lambda values: clusterstudio.cluster(values, "kmedoids", k, start="random", scale="none"),
        theirs,
        lambda result, found: result.objective <= found.loss * (1.001 if make is groups else 1.01),
        target,
        partial(make, n // 10, d, k),
    )


def equal_sizes(name, n, d, k, make=groups, target=2):
    def with_start(n=n):
        from sklearn.cluster import kmeans_plusplus

        values = make(n, d, k)
        return values, kmeans_plusplus(values, k, random_state=0)[0]

    def ours(data):
        return clusterstudio.cluster(data[0], "balanced", start=data[1], scale="none"), data[0]

    def theirs(data):
        from k_means_constrained import KMeansConstrained

        size = len(data[0]) // k
        return KMeansConstrained(k, size, size, init=data[1], n_init=1).fit(data[0])

    def agree(answer, model):
        result, values = answer
        equal = set(np.bincount(result.labels)[1:]) == set(np.bincount(model.labels_))
        return equal and result.objective <= sum_of_squares(values, model.labels_) * 1.001

    work = described("Equal sizes, same start", make, n, d, k)
    tenth = partial(with_start, n // 10)
    return Race(name, work, "k-means-constrained", with_start, ours, theirs, agree, target, tenth)


RACES = [
    lloyd("lloyd-1m", 1_000_000, 10, 20),
    lloyd("lloyd-2d", 200_000, 2, 50),
    lloyd("lloyd-100d", 100_000, 100, 20),
    best("kmeans-best", 100_000, 10, 20),
    best("kmeans-small", 150, 4, 3, target=1),
    medoids("kmedoids", 10_000, 10, 10),
    equal_sizes("balanced", 20_000, 10, 10),
    *(lloyd(f"hard-lloyd-{make.__name__}", 100_000, 10, 20, make, 1) for make in HARD),
    *(best(f"hard-kmeans-{make.__name__}", 50_000, 10, 20, make, 1, 1e-3) for make in HARD),
    best("hard-kmeans-500", 20_000, 10, 500, target=1),
    best("hard-kmeans-columns", 10_000, 200, 10, target=1),
    best("hard-kmeans-digits", 1_797, 64, 10, digits, 1),
    *(medoids(f"hard-kmedoids-{make.__name__}", 4_000, 10, 10, make, 1) for make in HARD),
    medoids("hard-kmedoids-digits", 1_797, 64, 10, digits, 1),
    *(equal_sizes(f"hard-balanced-{make.__name__}", 5_000, 10, 10, make, 1) for make in HARD),
]
