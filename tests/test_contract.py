"""What every method promises under every distance. The pairs come from the catalogues."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

import clusterstudio
from clusterstudio import ClusterStudioError
from clusterstudio.core.options import options_of
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.pipeline.settings import settings_from
from tests.methods.partitions import work_on
from tests.support import same_partition


@dataclass(frozen=True)
class Pair:
    method: str
    distance: str
    linkage: str | None = None

    def __str__(self):
        return f"{self.linkage or self.method}-{self.distance}"

    @property
    def options(self):
        options = {"method": self.method, "distance": self.distance}
        options |= {"linkage": self.linkage} if self.linkage else {}
        return options | ({"p": 3} if self.distance == "minkowski" else {})

    @property
    def record(self):
        return METHODS[self.method]

    @property
    def takes_k(self):
        return self.record.k_comes_from != "data"

    @property
    def is_given(self):
        return DISTANCES[self.distance].family == "given"

    def refusal(self, pairwise=False):
        parameters = settings_from(self.options).parameters
        return self.record.refusal(parameters, DISTANCES[self.distance], pairwise)

    def data(self, values, order=slice(None)):
        """The rows in this order; as a matrix of distances, they keep their names."""
        if not self.is_given:
            return values[order]
        names = np.array([f"r{row:04}" for row in range(len(values))])[order].tolist()
        matrix = pl.DataFrame(cdist(values[order], values[order], "cityblock"), names, orient="row")
        return matrix.insert_column(0, pl.Series("name", names))

    def run(self, values, k, order=slice(None), **options):
        k = k if self.takes_k else "auto"
        result = clusterstudio.cluster(self.data(values, order), k=k, **self.options, **options)
        assert_sound(result, len(values))
        assert k in ("auto", result.k)
        return result


def pairs():
    for name, method in METHODS.items():
        choice = options_of(method.parameters).get("linkage")
        linkages = [one.name for one in choice.kind.items if one.name != "auto"] if choice else []
        for linkage in linkages or [None]:
            yield from (Pair(name, distance, linkage) for distance in DISTANCES)


def over(chosen):
    return pytest.mark.parametrize("pair", chosen, ids=str)


ALLOWED = [pair for pair in pairs() if not pair.refusal()]


def counts(n, m, seed=0):
    """Three groups of small counts, full of zeros and ties, and none with a constant row."""
    rng = np.random.default_rng(seed)
    group, column = np.arange(n)[:, None] % 3, np.arange(m)
    values = rng.poisson(np.where(column % 3 == group, 6, 0.7)).astype(float)
    values[np.arange(n), group[:, 0]] += 5
    return rng.permutation(values)


COUNTS = counts(30, 6)
# No two of these are alike under any distance.
UNLIKE = np.array([[5.0, 1, 0], [0, 4, 2], [3, 0, 7], [0, 0, 6], [2, 9, 0.5]])


def assert_sound(result, n):
    labels = result.labels
    assert labels.shape == (n,) and labels.dtype.kind == "i"
    firsts = list(dict.fromkeys(labels[labels > 0].tolist()))
    assert firsts == list(range(1, result.k + 1)), "clusters are numbered by first appearance"
    assert result.sizes.tolist() == [np.sum(labels == number) for number in firsts]
    assert np.sum(labels == -1) == n - len(result.features)
    assert np.isfinite([result.objective, result.total, *result.within]).all()
    if result.centers is not None:
        assert result.centers.shape == (result.k, len(result.features.columns))
        assert result.features.has_gaps or np.isfinite(result.centers).all()
    for part in (result.tree and result.tree.linkage, result.fit.memberships):
        assert part is None or np.isfinite(part).all()
    json.dumps(result.summary(), allow_nan=False)


@cache
def usual(pair):
    return pair.run(COUNTS, 3)


def assert_same_clusters(values, first, second):
    """Up to the exchange of identical rows."""
    contents = [
        sorted(sorted(values[labels == number].tolist()) for number in np.unique(labels))
        for labels in (first, second)
    ]
    assert contents[0] == contents[1]


@over([pair for pair in pairs() if pair.refusal()])
def test_a_pair_that_is_not_allowed_is_refused_with_its_reason(pair):
    with pytest.raises(ClusterStudioError) as refused:
        pair.run(COUNTS, 3)
    assert str(refused.value) == pair.refusal()


@over(ALLOWED)
def test_shuffling_the_rows_changes_no_cluster(pair):
    order = np.random.default_rng(1).permutation(len(COUNTS))
    shuffled = pair.run(COUNTS, 3, order)
    assert_same_clusters(COUNTS, usual(pair).labels, shuffled.labels[np.argsort(order)])
    assert shuffled.objective == pytest.approx(usual(pair).objective, rel=1e-12)


@over(ALLOWED)
def test_k_is_chosen_when_it_is_not_given(pair):
    result = pair.run(COUNTS, "auto")
    assert result.settings["k"] == result.k
    assert "auto" not in [result.settings.get(name) for name in ("distance", "scale", "linkage")]


@over([pair for pair in ALLOWED if pair.takes_k])
def test_one_cluster(pair):
    result = pair.run(COUNTS, 1)
    assert result.within.sum() == pytest.approx(result.total)


@over([pair for pair in ALLOWED if pair.takes_k])
def test_as_many_clusters_as_rows_and_no_more(pair):
    with pytest.raises(ClusterStudioError, match="only 5"):
        pair.run(UNLIKE, 6)
    try:
        result = pair.run(UNLIKE, 5)
    except ClusterStudioError as refusal:
        assert pair.method == "mixture" and refusal.fixes  # one row has no spread to estimate
    else:
        assert result.labels.tolist() == [1, 2, 3, 4, 5]
        assert result.within == pytest.approx(0, abs=1e-12)


@over(ALLOWED)
def test_one_column(pair):
    low = np.zeros(12) if pair.distance == "binary" else np.linspace(1, 2, 12)
    values = np.r_[low, np.linspace(20, 21, 12)][:, None]
    if DISTANCES[pair.distance].family == "profile":
        with pytest.raises(ClusterStudioError, match="pattern"):
            pair.run(values, 2)
    else:
        assert same_partition(pair.run(values, 2).labels, np.arange(24) // 12)


@over(ALLOWED)
def test_more_columns_than_rows(pair):
    try:
        result = pair.run(counts(12, 20), 3)
    except ClusterStudioError as refusal:
        assert pair.distance == "mahalanobis" and refusal.fixes  # no covariance to invert
    else:
        assert len(result.features) == 12


@over(ALLOWED)
def test_identical_rows_are_never_split(pair):
    copied = np.r_[:15, :15, 0, 0, 0, 0, 1, 2]
    result = pair.run(COUNTS[copied], 4)
    if pair.record.splits_identical_rows:
        assert np.ptp(result.sizes) <= 1
    else:
        np.testing.assert_array_equal(result.labels, result.labels[copied])


@over([pair for pair in ALLOWED if pair.takes_k and not pair.record.splits_identical_rows])
def test_more_clusters_than_distinct_rows_are_refused(pair):
    with pytest.raises(ClusterStudioError, match="only 2 distinct rows"):
        pair.run(UNLIKE[[0, 0, 0, 1, 1]], 4)


@over([pair for pair in ALLOWED if not pair.is_given])
def test_gaps(pair):
    gappy = np.insert(COUNTS, 1, [3, np.nan, 1, 8, 0, 2], axis=0)
    dropped = pair.run(gappy, 3)
    assert dropped.labels.tolist() == np.insert(usual(pair).labels, 1, -1).tolist()
    assert any("gap" in note for note in dropped.notes)
    assert pair.run(gappy, 3, missing="impute").labels.min() >= 0
    try:
        assert pair.run(gappy, 3, missing="pairwise").labels.min() >= 0
        assert pair.refusal(pairwise=True) is None
    except ClusterStudioError as refusal:
        assert str(refusal) == pair.refusal(pairwise=True) or (
            pair.distance == "mahalanobis" and refusal.fixes
        )


@over([pair for pair in ALLOWED if pair.distance == "gower"])
@pytest.mark.parametrize("columns", [["age", "town", "sex"], ["town", "job"]], ids="+".join)
def test_categories_alone_and_beside_numbers(pair, columns):
    rng, group = np.random.default_rng(0), np.arange(60) % 3
    cells = {"age": 20 + 25 * group + rng.normal(size=60), "town": np.array(list("abc"))[group]}
    cells |= {"sex": np.array(list("ffm"))[group], "job": np.array(list("xyz"))[group]}
    k = 3 if pair.takes_k else "auto"
    result = clusterstudio.cluster(pl.DataFrame(cells), k=k, columns=columns, **pair.options)
    assert result.labels.tolist() == (group + 1).tolist()
    assert result.centers[:, result.summary()["columns"].index("town")].tolist() == list("abc")


def arrays_of(step):
    return [one for one in vars(step).values() if isinstance(one, np.ndarray)]


@over(ALLOWED)
def test_steps_are_never_rewritten_and_stopping_leaves_no_trace(pair):
    def work():
        return work_on(pair.data(COUNTS), k=3 if pair.takes_k else "auto", **pair.options)

    steps = [(step, [one.copy() for one in arrays_of(step)]) for step in work()]
    for step, copies in steps:
        assert step.progress is None or 0 <= step.progress <= 1
        for array, copy in zip(arrays_of(step), copies, strict=True):
            assert np.array_equal(array, copy), "an array was rewritten, or holds NaN"
    stopped = work()
    assert len(list(islice(stopped, len(steps) // 2 + 1))) < len(steps)
    stopped.close()
    assert pair.run(COUNTS, 3).summary() == usual(pair).summary()


def _is_worth_threads(pair):
    """Each method under a distance of either kind, and each distance under two methods."""
    by_distance = pair.method == "kmedoids" or pair.linkage == "average"
    return by_distance or pair.distance in ("euclidean", "manhattan")


@over([pair for pair in ALLOWED if _is_worth_threads(pair)])
def test_the_number_of_threads_changes_nothing(pair, monkeypatch):
    """On tables large enough for the work to be shared out."""
    own = options_of(pair.record.parameters)
    options = {"start": "k-means++", "max_iter": 5} if "start" in own else {}
    options |= {"model": "VVV"} if "model" in own else {}
    n = (
        600
        if pair.method == "kmedoids" or pair.distance not in ("euclidean", "manhattan")
        else 2500
    )
    n = 40_000 if pair.method in ("kmeans", "kmedians", "balanced", "mixture") else n
    values = counts(n, 9) * np.random.default_rng(2).uniform(1, 1.5, (n, 9))
    summaries = []
    for threads in ("1", "3"):
        monkeypatch.setenv("CLUSTERSTUDIO_THREADS", threads)
        summaries.append(pair.run(values, 8, **options).summary())
    assert summaries[0] == summaries[1]
