"""Mixtures beside scikit-learn and mclust."""

import warnings
from functools import partial

import numpy as np

import clusterstudio
from tests.benchmarks.harness import Race, in_r
from tests.benchmarks.workloads import described, duplicates, groups, sorted_rows, uniform

ITERATIONS = 20


def em(name, n, d, k, make=groups, target=10):
    def with_start(n=n):
        """Random rows as centres, and the first M-step from them, which we do inside the timing."""
        values = make(n, d, k)
        centers = np.random.default_rng(1).permutation(np.unique(values, axis=0))[:k]
        labels = np.argmin([((values - center) ** 2).sum(axis=1) for center in centers], axis=0)
        members = [values[labels == label] for label in range(k)]
        first = {
            "weights_init": np.bincount(labels) / n,
            "means_init": [rows.mean(axis=0) for rows in members],
            "precisions_init": [np.linalg.inv(np.cov(rows.T, ddof=0)) for rows in members],
        }
        return values, centers, first

    def ours(data):
        values, centers, _ = data
        return clusterstudio.cluster(
            values, "mixture", model="VVV", start=centers, max_iter=ITERATIONS, scale="none"
        )

    def theirs(data):
        from sklearn.mixture import GaussianMixture

        values, _, first = data
        peer = GaussianMixture(k, tol=0, reg_covar=0, max_iter=ITERATIONS, **first)
        with warnings.catch_warnings(action="ignore"):
            return peer.fit(values)

    def agree(result, peer):
        ran_as_long = result.fit.figures["iterations"] == peer.n_iter_
        return ran_as_long and np.allclose(result.centers, peer.means_, rtol=1e-7, atol=1e-7)

    work = described(f"{ITERATIONS} EM iterations, full covariances", make, n, d, k)
    tenth = partial(with_start, n // 10) if make is groups else None
    return Race(name, work, "scikit-learn", with_start, ours, theirs, agree, target, tenth)


def bic_table(n=3_000, d=5, k=5):
    return Race(
        "bic-table",
        described("BIC table, 14 models by 9 counts", groups, n, d),
        "R mclust",
        partial(groups, n, d, k),
        partial(clusterstudio.cluster, method="mixture", scale="none"),
        partial(in_r, "mclust", "Mclust(x, verbose = FALSE)$bic"),
        lambda result, theirs: result.fit.figures["bic"] >= theirs[0] - 1e-3,
        3,
        partial(groups, n // 10, d, k),
        quoted=5.6,
    )


RACES = [
    em("em", 200_000, 10, 10),
    bic_table(),
    em("hard-em-uniform", 50_000, 10, 10, uniform, target=1),
    em("hard-em-duplicates", 50_000, 5, 5, duplicates, target=1),
    em("hard-em-sorted_rows", 50_000, 10, 10, sorted_rows, target=1),
    em("hard-em-columns", 20_000, 50, 5, uniform, target=1),
]
