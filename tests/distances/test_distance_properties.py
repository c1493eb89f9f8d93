import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import finish
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.distances.pairs import between, condensed, undefined_pair
from tests.distances.spaces import pairs_of, space_of

NAMES = [name for name in DISTANCES if name != "precomputed"]
CHOICES = [(name, 3.0) for name in NAMES] + [("minkowski", p) for p in (0.5, 0.7, 1.5, 40.0)]
ROLES = ["number", "ordered", "category", "binary", "asymmetric", "asymmetric", "number"]
NAN = np.nan


def amounts(n=45, gaps=0.0, seed=0):
    """Seven columns with zeros, ties and both signs."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, 7)).round(1) * (rng.random((n, 7)) < 0.75)
    values[:, 0] += 5.01
    values[:, 2:][rng.random((n, 5)) < gaps] = NAN
    return values


def roles_for(name):
    return ROLES if name == "gower" else None


@pytest.mark.parametrize("gaps", [0.0, 0.2])
@pytest.mark.parametrize(("name", "p"), CHOICES)
def test_distances_are_symmetric_never_negative_and_zero_between_twins(name, p, gaps):
    if gaps and name == "mahalanobis":
        return
    values = amounts(gaps=gaps)
    weights = np.linspace(0.3, 2.1, 7)
    twice = np.vstack([values, values])
    matrix = squareform(pairs_of(twice, name, p, roles=roles_for(name), weights=weights))
    across = matrix[:45, 45:]
    assert (across >= 0).all()
    assert (across == across.T).all()
    assert (across == matrix[:45, :45]).all()


@pytest.mark.parametrize(("name", "p"), CHOICES)
def test_the_triangle_inequality_holds_exactly_where_it_is_claimed(name, p):
    space = space_of(amounts(120), name, p, roles=roles_for(name))
    matrix = squareform(finish(condensed(space)))
    detour = (matrix[:, :, None] + matrix[None]).min(axis=1)
    assert (matrix <= detour + 1e-12).all() == space.is_metric == DISTANCES[name].is_metric(p)


@pytest.mark.parametrize("gaps", [0.0, 0.2])
@pytest.mark.parametrize(("name", "p"), [one for one in CHOICES if one[0] != "chebyshev"])
def test_a_weight_counts_a_column_that_many_times(name, p, gaps):
    values = amounts(gaps=0.0 if name == "mahalanobis" else gaps)
    weights = np.array([2, 1, 3, 1, 2, 0, 1])
    roles = roles_for(name)
    repeated = np.repeat(values, weights, axis=1)
    expected = pairs_of(repeated, name, p, roles=roles and np.repeat(roles, weights).tolist())
    found = pairs_of(values, name, p, roles=roles, weights=weights)
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-14)


def test_a_weight_multiplies_a_column_under_chebyshev():
    assert pairs_of([[0, 0], [1, 2]], "chebyshev", weights=[3, 1]) == [3]


@pytest.mark.parametrize("size", [1e-200, 1e-12, 1e200])
@pytest.mark.parametrize("p", [0.3, 3.0, 7.5, 500.0])
def test_minkowski_follows_the_units_however_extreme(p, size):
    values = amounts(12)
    expected = (
        pdist(values / 3, "minkowski", p=p) * 3 if p < 100 else pairs_of(values, "minkowski", p)
    )
    np.testing.assert_allclose(pairs_of(values * size, "minkowski", p) / size, expected, rtol=1e-12)


def test_minkowski_with_a_huge_p_is_chebyshev():
    values = amounts()
    np.testing.assert_allclose(pairs_of(values, "minkowski", 1e15), pdist(values, "chebyshev"))


@pytest.mark.parametrize("name", ["correlation", "spearman", "kendall", "mahalanobis", "gower"])
def test_values_near_a_billion_lose_nothing(name):
    values = (amounts() * 10).round()
    np.testing.assert_allclose(pairs_of(values + 1e9, name), pairs_of(values, name), atol=1e-9)


def test_mahalanobis_ignores_constant_and_derived_columns():
    values = amounts() * [1e6, 1, 1, 1e-6, 1, 1, 1]
    padded = np.c_[values, values[:, 1] + values[:, 2], np.full(45, 0.1)]
    space = space_of(padded, "mahalanobis")
    np.testing.assert_allclose(finish(condensed(space)), pdist(amounts(), "mahalanobis"))
    np.testing.assert_allclose(space.restore(space.points), padded, atol=1e-7)


def test_equal_rank_distances_are_exactly_equal():
    values = np.random.default_rng(0).normal(size=(200, 5))
    assert len(np.unique(pairs_of(values, "spearman"))) == 21
    assert len(np.unique(pairs_of(values, "kendall"))) == 11


def test_many_rows_come_in_the_order_of_pdist():
    values = amounts(1700)
    space = space_of(values, "euclidean")
    np.testing.assert_allclose(finish(condensed(space)), pdist(values))
    assert between(space, 1600, 3) == pytest.approx(np.linalg.norm(values[1600] - values[3]))


def test_a_given_matrix_is_read_in_place_even_for_some_of_its_rows():
    matrix = squareform(pdist(amounts()))
    space = space_of(np.empty((45, 0)), "precomputed", given=matrix)
    kept = np.array([7, 2, 30])
    assert np.shares_memory(space.metric.table, matrix)
    assert (finish(condensed(space.take(kept))) == squareform(matrix[np.ix_(kept, kept)])).all()


@pytest.mark.parametrize(
    ("name", "rows"), [("cosine", [0]), ("correlation", [0, 1, 3]), ("kendall", [0, 1, 3])]
)
def test_rows_without_a_shape_are_named(name, rows):
    values = np.array([[0, 0, NAN], [0.1, 0.1, 0.1], [1, 2, NAN], [NAN, 4, NAN]])
    assert DISTANCES[name].undefined_rows(values)[0].tolist() == rows


@pytest.mark.parametrize("name", [name for name in NAMES if name != "mahalanobis"])
def test_a_pair_without_a_distance_is_found_if_there_is_one(name):
    outcomes = set()
    for seed in range(40):
        rng = np.random.default_rng(seed)
        values = rng.integers(0, 9, (12, 6)).astype(float)
        values[rng.random(values.shape) < seed / 80] = NAN
        values[0, :2] = 0, NAN
        space = space_of(values, name, 3.0)
        pair = finish(undefined_pair(space))
        assert (pair is not None) == np.isnan(finish(condensed(space))).any()
        assert pair is None or np.isnan(between(space, *pair))
        outcomes.add(pair is None)
    assert outcomes == {True, False}


def test_rows_with_nothing_present_are_alike_unless_a_gap_may_hide_something():
    space = space_of([[0, 0], [1, 1], [0, 0], [0, NAN]], "gower", roles=["asymmetric"] * 2)
    assert between(space, 0, 2) == between(space, 3, 3) == 0
    assert finish(undefined_pair(space)) == (0, 3)


@pytest.mark.parametrize(
    ("values", "name", "traits", "cause"),
    [
        ([[1], [2]], "correlation", {}, "at least two"),
        ([[1], [2]], "cosine", {}, "at least two"),
        ([[1, 2], [3, 4]], "binary", {}, "no value here"),
        ([[1, 2], [3, 4]], "precomputed", {}, "square table"),
        ([[1, 2], [3, 4]], "minkowski", {"p": 1e-4}, "too large"),
        ([[1, 2], [3, 0]], "euclidean", {"roles": ["number", "category"]}, "x1 holds categories"),
        ([[1, NAN], [3, 4]], "mahalanobis", {}, "cannot skip gaps"),
        (amounts(5), "mahalanobis", {}, "equally far apart"),
    ],
)
def test_a_senseless_use_is_refused_with_its_cause(values, name, traits, cause):
    with pytest.raises(DataError, match=cause):
        space_of(values, name, **traits)
