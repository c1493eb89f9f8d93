"""The exact silhouette against scikit-learn's."""

import numpy as np

import clusterstudio
from tests.benchmarks.harness import Race
from tests.support import blobs


def _race(name, n, d, k, distance, target):
    def theirs(data):
        from sklearn.metrics import silhouette_samples

        return silhouette_samples(*data, metric=distance)

    return Race(
        name,
        f"Exact silhouette, {distance}, {n:,}x{d}, k={k}",
        "scikit-learn",
        lambda: blobs(n, d, k),
        lambda data: clusterstudio.score(*data, scale="none", distance=distance).silhouettes,
        theirs,
        lambda ours, theirs: np.allclose(ours, theirs, atol=1e-7),
        target,
        lambda: blobs(n // 10, d, k),
    )


RACES = [
    _race("silhouette", 20_000, 10, 10, "euclidean", 8),
    _race("silhouette-wide", 10_000, 100, 10, "euclidean", 2),
    _race("silhouette-manhattan", 10_000, 10, 10, "manhattan", 2),
]
