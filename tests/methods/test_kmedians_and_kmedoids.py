from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

import clusterstudio
from clusterstudio.core.steps import finish
from clusterstudio.methods.medoid_swaps import _Served
from clusterstudio.methods.nearest import rank_centers
from tests.distances.spaces import space_of
from tests.methods.partitions import note_with, watched
from tests.support import blobs, same_partition

PLANTED = np.array([[0.0, 0, 0], [30, 0, 5], [0, 30, -5]])


def heavy_tailed(seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(900) % 3
    return PLANTED[truth] + rng.standard_t(2, (900, 3)), truth


def swap_totals(matrix, medoids):
    """(k, n) the total after each exchange."""
    others = (np.delete(matrix[medoids], slot, axis=0).min(axis=0) for slot in range(len(medoids)))
    return np.array([np.minimum(matrix, near).sum(axis=1) for near in others])


def textbook_pam(matrix, k):
    medoids = []
    for _ in range(k):
        near = matrix[medoids].min(axis=0, initial=np.inf)
        medoids.append(np.minimum(matrix, near).sum(axis=1).argmin())
    while (totals := swap_totals(matrix, medoids)).min() < matrix[medoids].min(axis=0).sum() - 1e-9:
        slot, row = np.unravel_index(totals.argmin(), totals.shape)
        medoids[slot] = row
    return matrix[medoids].min(axis=0).sum()


@pytest.mark.parametrize("method", ["kmedians", "kmedoids"])
@pytest.mark.parametrize(("distance", "name"), [("manhattan", "cityblock"), ("euclidean",) * 2])
def test_planted_centres_are_recovered_despite_heavy_tails(method, distance, name):
    values, truth = heavy_tailed()
    result = clusterstudio.cluster(values, method, 3, distance=distance, scale="none")
    np.testing.assert_allclose(result.centers, PLANTED, atol=0.5)
    assert np.mean(result.labels == truth + 1) > 0.99
    distances = cdist(values, result.centers, name)
    np.testing.assert_array_equal(distances.argmin(axis=1) + 1, result.labels)
    assert result.objective == pytest.approx(distances.min(axis=1).sum())


@pytest.mark.parametrize("method", ["kmedians", "kmedoids"])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev", "cosine"])
@pytest.mark.parametrize("start", ["best", "random"])
def test_the_objective_never_worsens(method, distance, start):
    values = blobs(200, 4, 6, seed=2, spread=4)[0]
    run, frames = watched(values, method=method, k=6, distance=distance, start=start)
    objectives = [frame.objective for frame in frames]
    assert objectives[-1] < objectives[0]
    assert all(later <= before * (1 + 1e-12) for before, later in pairwise(objectives))
    assert objectives[-1] == pytest.approx(run.result.objective)


def test_manhattan_centres_are_the_column_medians():
    values, _ = heavy_tailed(1)
    result = clusterstudio.cluster(values, "kmedians", 3, distance="manhattan")
    medians = [np.median(values[result.labels == c], axis=0) for c in (1, 2, 3)]
    np.testing.assert_allclose(result.centers, medians)


def test_a_euclidean_centre_is_the_spatial_median():
    values = np.random.default_rng(0).exponential(size=(80, 3))
    best = minimize(lambda center: cdist([center], values).sum(), values.mean(axis=0))
    result = clusterstudio.cluster(values, "kmedians", 1, scale="none")
    np.testing.assert_allclose(result.centers[0], best.x, atol=1e-4)
    assert result.objective == pytest.approx(best.fun)


@pytest.mark.parametrize("seed", range(8))
def test_medoids_are_at_least_as_good_as_pam(seed):
    rng = np.random.default_rng(seed)
    values, k = rng.exponential(size=(90, [3, 30][seed % 2])), 2 + seed
    result = clusterstudio.cluster(values, "kmedoids", k, distance="manhattan", scale="none")
    assert result.objective <= textbook_pam(cdist(values, values, "cityblock"), k) * (1 + 1e-9)
    np.testing.assert_array_equal(result.centers, values[result.medoids])


def test_medoids_of_a_small_table_are_the_best_of_all():
    values = np.random.default_rng(1).random((22, 2))
    matrix = cdist(values, values)
    lowest = min(matrix[list(rows)].min(axis=0).sum() for rows in combinations(range(22), 4))
    result = clusterstudio.cluster(values, "kmedoids", 4, scale="none")
    assert result.objective == pytest.approx(lowest)


@pytest.mark.parametrize("start", ["random", "k-means++", "first", "tree"])
def test_no_exchange_helps_after_any_start(start):
    values = blobs(700, 3, 5, seed=3, spread=3)[0]
    result = clusterstudio.cluster(values, "kmedoids", 5, start=start, scale="none")
    assert result.fit.figures["converged"]
    assert swap_totals(cdist(values, values), result.medoids).min() >= result.objective * (1 - 1e-9)


def test_given_centres_become_their_nearest_rows():
    values, truth = blobs(60, 2, 2, seed=1, spread=30)
    start = values[[np.argmax(truth == 1), np.argmax(truth == 0)]] + 0.01
    result = clusterstudio.cluster(values, "kmedoids", start=start)
    np.testing.assert_array_equal(result.labels, 2 - truth)


def test_a_large_table_is_searched_through_a_sample_and_ends_exact():
    values, truth = blobs(12_500, 2, 4, seed=5, spread=60)
    result = clusterstudio.cluster(values, "kmedoids", 4, scale="none")
    assert same_partition(result.labels, truth)
    members = values[result.labels == 1]
    np.testing.assert_array_equal(
        result.centers[0], members[cdist(members, members).sum(0).argmin()]
    )


@pytest.mark.parametrize("method", ["kmedians", "kmedoids"])
def test_a_run_that_is_cut_short_says_so(method):
    values = blobs(400, 2, 8, spread=3)[0]
    result = clusterstudio.cluster(values, method, 8, start="first", max_iter=1)
    assert note_with(result, "did not converge").warning


def test_the_change_of_every_exchange_is_as_by_brute_force():
    """Clusters that begin and end inside the kernel's blocks, and span several."""
    values, k = blobs(700, 3, 2)[0], 6
    space, distances = space_of(values, "euclidean"), cdist(values, values)
    medoids, candidates = np.arange(k), np.arange(k, 700, 23)
    served = _Served(space, finish(rank_centers(space, space.points[medoids], 1, "")), k)
    changes, slots = finish(served.best_swaps(candidates, ""))
    others = np.array([distances[np.delete(medoids, slot)].min(axis=0) for slot in range(k)])
    totals = np.minimum(distances[candidates, None], others).sum(axis=2)
    np.testing.assert_allclose(changes, totals.min(axis=1) - served.total, atol=1e-9)
    assert slots.tolist() == totals.argmin(axis=1).tolist()
