from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import clusterstudio
from clusterstudio import ClusterStudioError
from clusterstudio.core.steps import finish
from clusterstudio.methods.limited_assignment import limited_assignment
from tests.methods.partitions import note_with, watched
from tests.support import blobs


def balanced(data, k, **options):
    return clusterstudio.cluster(data, "balanced", k, scale="none", **options)


def optimal_cost(costs, least, most):
    """Each cluster has `most` seats, and a bonus makes sure that its first `least` are taken."""
    seats = np.repeat(costs, most, axis=0)
    bonus = (np.arange(len(seats)) % most < least) * (costs.sum() + 1)
    return seats[linear_sum_assignment(seats - bonus[:, None])].sum()


def assigned_cost(costs, least, most, prices):
    labels = finish(limited_assignment(costs, least, most, prices, ""))
    sizes = np.bincount(labels, minlength=len(costs))
    assert least <= sizes.min() and sizes.max() <= most
    return costs[labels, np.arange(len(labels))].sum()


@pytest.mark.parametrize("seed", range(50))
def test_an_assignment_costs_what_scipys_does(seed):
    rng = np.random.default_rng(seed)
    k = int(rng.integers(1, 9 if seed < 30 else 40))
    n = int(rng.integers(k, 150))
    least, most = n // k, -(-n // k)
    if seed % 2:
        least, most = int(rng.integers(1, least + 1)), int(rng.integers(most, n + 1))
    prices = np.zeros(k + 1)
    for _ in range(3):  # the prices of one call are the start of the next
        costs = rng.exponential(size=(k, n)) * rng.uniform(1, 6, (k, 1))
        costs = costs.round() if seed % 3 == 0 else costs
        assert assigned_cost(costs, least, most, prices) == pytest.approx(
            optimal_cost(costs, least, most)
        )


def test_an_assignment_that_starts_from_a_sample_is_still_optimal():
    rng = np.random.default_rng(0)
    costs = rng.random((2, 20_000)) + np.array([[0], [0.7]])
    lowest = costs[0].sum() + np.sort(costs[1] - costs[0])[:10_000].sum()
    assert assigned_cost(costs, 10_000, 10_000, np.zeros(3)) == pytest.approx(lowest)


@pytest.mark.parametrize(
    ("limits", "least", "most"),
    [({}, 25, 26), ({"min_size": 20}, 20, 103), ({"min_size": 22, "max_size": 28}, 22, 28)],
)
def test_every_iteration_assigns_optimally_and_none_worsens(limits, least, most):
    values = np.random.default_rng(1).exponential(size=(103, 2))
    options = {"method": "balanced", "k": 4, "start": "first", "scale": "none"}
    run, frames = watched(values, **options, **limits)
    assert least <= run.result.sizes.min() and run.result.sizes.max() <= most
    for frame in frames:
        costs = cdist(frame.centers, values, "sqeuclidean")
        assert frame.objective == pytest.approx(optimal_cost(costs, least, most))
    assert all(later.objective <= frame.objective + 1e-9 for frame, later in pairwise(frames))
    assert run.result.objective == pytest.approx(frames[-1].objective)


def test_planted_equal_groups_are_recovered_at_no_cost():
    planted = np.array([[0, 0], [20, 0], [0, 20], [20, 20], [40, 10]])
    truth = np.arange(500) % 5
    result = balanced(planted[truth] + np.random.default_rng(0).normal(size=(500, 2)), 5)
    np.testing.assert_array_equal(result.labels, truth + 1)
    np.testing.assert_allclose(result.centers, planted, atol=0.3)
    assert note_with(result, "The balance cost nothing")


def test_the_cost_of_the_balance_is_against_plain_kmeans():
    values = np.array([[0.0], [1], [2], [3], [4], [20]])
    result, plain = balanced(values, 2), clusterstudio.cluster(values, "kmeans", 2, scale="none")
    assert result.labels.tolist() == [1, 1, 1, 2, 2, 2]
    assert (result.objective, plain.objective) == pytest.approx((184, 10))
    assert result.summary()["plain_objective"] == pytest.approx(10)
    assert result.summary()["balance_cost"] == pytest.approx(17.4)
    assert note_with(result, "The balance cost 1,740%").fixes


def test_limits_that_do_not_bind_give_plain_kmeans():
    values = blobs(200, 3, 4, seed=2)[0]
    plain = clusterstudio.cluster(values, "kmeans", 4, scale="none")
    assert balanced(values, 4, max_size=190).labels.tolist() == plain.labels.tolist()


def test_identical_rows_are_split_to_keep_the_sizes():
    assert sorted(balanced(np.array([[1.0], [1], [1], [2], [2]]), 4).sizes) == [1, 1, 1, 2]


def test_a_large_table_gets_equal_sizes():
    assert set(balanced(blobs(13_001, 2, 3)[0], 4).sizes) == {3250, 3251}


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"min_size": 4}, "Lower min_size to 3"),
        ({"max_size": 3}, "Raise max_size to 4"),
        ({"min_size": 3, "max_size": 2}, "is above max_size"),
    ],
)
def test_limits_that_cannot_be_met_are_refused_with_ones_that_can(limits, words):
    with pytest.raises(ClusterStudioError, match=words):
        balanced(blobs(10, 2, 3)[0], 3, **limits)
