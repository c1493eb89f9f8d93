import json

import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from scipy.stats import f_oneway, zscore
from sklearn.manifold import trustworthiness

import clusterstudio
from clusterstudio.analysis import tsne
from clusterstudio.analysis.describing import describe, traits
from clusterstudio.analysis.heat import heat_of, row_order
from clusterstudio.analysis.profiles import profiles_of
from clusterstudio.analysis.typical import typical_rows
from clusterstudio.core.steps import finish
from tests.distances.spaces import space_of
from tests.pipeline.test_trust import run_of, three_groups
from tests.support import REFERENCE

DATA = REFERENCE / "data"


def customers():
    rng, young = np.random.default_rng(0), np.arange(120) % 2 == 0
    return pl.DataFrame(
        {
            "name": [f"customer {at}" for at in range(120)],
            "age": np.where(young, 25, 60) + np.tile([-1.5, -1.5, 1.5, 1.5], 30),
            "income": np.where(young, 20_000, 80_000) + np.tile([-900, 900, 900, -900], 30),
            "visits": [None, *rng.exponential(size=119)],
            "plan": np.where(young, "basic", "gold"),
            "town": [f"town {at}" for at in rng.integers(30, size=120)],
        }
    )


def test_clusters_are_described_in_the_columns_own_units():
    result = clusterstudio.cluster(customers(), k=2, columns=["age", "income", "plan"])
    assert [set(words.split(", ")) for words in describe(result)] == [
        {"age low (25)", "income low (20,000)", "plan basic (100%)"},
        {"age high (60)", "income high (80,000)", "plan gold (100%)"},
    ]
    assert "age is low: 25, against 42.5 overall." in [one.sentence for one in traits(result)[0]]


def test_means_far_from_zero_keep_the_digits_that_differ():
    result = clusterstudio.cluster(1000 + np.array([[0.01], [0.02], [0.11], [0.12]]), k=2)
    assert [one[0].here for one in traits(result)] == ["1,000.015", "1,000.115"]


def test_profiles_cover_unused_columns_and_match_scipy():
    frame = customers()
    result = clusterstudio.cluster(frame, k=2, columns=["age", "income"], exclude="4")
    profiles = finish(profiles_of(result))
    names = [column.name for column in profiles.columns]
    assert names == ["age", "income", "visits", "plan", "town"]
    assert profiles.is_used.tolist() == [True, True, False, False, False]
    assert [names[at] for at in profiles.ranking[:3]] == ["plan", "income", "age"]
    visits = [frame["visits"].filter(result.labels == at).drop_nulls().to_numpy() for at in (1, 2)]
    for cluster, own in enumerate(visits):
        five = np.quantile(own, [0, 0.25, 0.5, 0.75, 1])
        within = own[np.abs(own - (five[1] + five[3]) / 2) <= 2 * (five[3] - five[1])]
        assert profiles.boxes[cluster, 2] == pytest.approx(five)
        assert profiles.whiskers[cluster, 2].tolist() == [within.min(), within.max()]
    every = np.concatenate(visits)
    assert profiles.standing[0, 2] == pytest.approx(zscore(every)[: len(visits[0])].mean())
    f = f_oneway(*visits).statistic
    assert profiles.separation[2] == pytest.approx(f / (f + len(every) - 2))
    assert profiles.shares[3].within.tolist() == [[1, 0], [0, 1]]
    assert profiles.shares[4].levels[-1] == "(others)"
    assert profiles.shares[4].counts.sum() == 119
    assert json.loads(json.dumps(profiles.summary()))[0]["shares"]["gold"] == [0, 1]


@pytest.mark.parametrize(
    ("distance", "name"), [("euclidean", "euclidean"), ("manhattan", "cityblock")]
)
def test_typical_rows_are_the_most_central(distance, name):
    values = three_groups(90, 3)[0]
    run = run_of(values, k=3, scale="none", distance=distance)
    for cluster, rows in enumerate(finish(typical_rows(run.result, run.prepared.space)), 1):
        own = np.flatnonzero(run.result.labels == cluster)
        marks = values[own].mean(axis=0, keepdims=True) if name == "euclidean" else values[own]
        assert rows.tolist() == own[cdist(values[own], marks, name).mean(1).argsort()[:5]].tolist()


def test_the_column_tree_is_wards_on_standardised_columns():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(80, 3))[:, np.arange(12) % 3] + rng.random((80, 12))) * 10.0 ** (
        np.arange(12) % 4
    )
    result = clusterstudio.cluster(values, k=2)
    heat = finish(heat_of(result.features))
    expected = hierarchy.ward(zscore(values).T / np.sqrt(80))
    assert heat.column_tree.linkage[:, 2] == pytest.approx(expected[:, 2])
    rows = row_order(result)
    columns = heat.column_order(rows)
    assert np.count_nonzero(np.diff(columns % 3)) == 2
    assert np.count_nonzero(np.diff(result.members[rows])) == 1
    cells = zscore(values)[result.features.rows[rows]][:, columns]
    assert heat.tile(rows, columns, 500, 500) == pytest.approx(cells, abs=1e-5)
    averaged = cells.reshape(20, 4, 6, 2).mean(axis=(1, 3))
    assert heat.tile(rows, columns, 20, 6) == pytest.approx(averaged, abs=1e-5)
    assert heat.limits[0] == -heat.limits[1] < -1


def test_unscaled_columns_on_one_scale_keep_their_values():
    values = np.random.default_rng(0).uniform(5, 9, (40, 6))
    heat = finish(heat_of(clusterstudio.cluster(values, k=2, distance="correlation").features))
    assert not heat.is_diverging
    assert heat.limits == pytest.approx((5, 9), abs=0.2)


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("post_example1", {"k": 6}),
        ("post_example2", {"method": "hdbscan"}),
        ("eurodist", {"k": 3, "method": "kmedoids"}),
        ("flower", {"k": 3, "distance": "gower"}),
        ("continuous_missing", {"k": 2, "missing": "pairwise"}),
        ("usarrests", {"k": 2, "transpose": True}),
        ("iris", {"k": 1, "components": 2}),
    ],
)
def test_every_kind_of_table_can_be_described(file, options):
    run = run_of(DATA / f"{file}.csv", **options)
    result = run.result
    assert len(describe(result)) == result.k
    assert len(finish(profiles_of(result)).means) == result.k
    for cluster, rows in enumerate(finish(typical_rows(result, run.prepared.space)), 1):
        assert set(result.labels[rows]) == {cluster}
    heat, rows = finish(heat_of(result.features)), row_order(result)
    assert heat.tile(rows, heat.column_order(rows), 999, 999).shape == heat.values.shape
    assert heat.limits[0] < heat.limits[1]


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_the_tsne_map_keeps_neighbours_under_the_distance(distance):
    values = (three_groups(150, 6)[0] + 3) * 1e-9
    if distance == "cosine":
        values *= np.random.default_rng(0).lognormal(0, 2, (150, 1))
    coordinates = finish(tsne.tsne_map(space_of(values, distance))).coordinates
    matrix = cdist(values, values, distance)
    assert trustworthiness(matrix, coordinates.T, metric="precomputed") > 0.95


def test_rows_outside_the_tsne_sample_land_in_their_group(monkeypatch):
    monkeypatch.setattr(tsne, "_MOST_ROWS", 90)
    values, labels = three_groups(900, 4)
    found = finish(tsne.tsne_map(space_of(values, "euclidean")))
    points = found.coordinates.T
    middles = [points[labels == label].mean(axis=0) for label in range(3)]
    assert (cdist(points, middles).argmin(axis=1) == labels).all()
    assert "sample of 90 rows" in found.remark


@pytest.mark.parametrize(
    "values", [np.arange(6.0)[:, None], np.ones((9, 2)), np.eye(2)[[0, 1] * 40]]
)
def test_tiny_and_repetitive_tables_get_a_tsne_map(values):
    assert np.isfinite(finish(tsne.tsne_map(space_of(values, "euclidean"))).coordinates).all()
