import json

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

from clusterstudio.analysis import outliers
from clusterstudio.api.clustering import table_from
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import finish
from clusterstudio.pipeline.run import analyse
from clusterstudio.pipeline.settings import settings_from, updated
from clusterstudio.pipeline.trust import Trust, trust_of, trusts
from tests.distances.spaces import space_of
from tests.support import REFERENCE, same_partition


def run_of(data, **options):
    return finish(analyse(finish(table_from(data, Reading())), settings_from(options)))


def trust_in(data, **options):
    return finish(trust_of(run_of(data, **options)))


def first_notes(data, **options):
    found = trusts(run_of(data, **options))
    return next(item for item in found if isinstance(item, Trust)).notes


def three_groups(n=150, d=2, seed=0):
    labels = np.arange(n) % 3
    centers = 9 * np.array([np.roll([-1, 0, 1], j) for j in range(d)]).T
    return centers[labels] + np.random.default_rng(seed).normal(size=(n, d)), labels


def outliers_in(values, distance="euclidean"):
    return sorted(finish(outliers.density_of(space_of(values, distance))).outliers)


@pytest.mark.parametrize("method", ["agglomerative", "kmeans", "mixture", "hdbscan", "auto"])
def test_clean_groups_raise_no_alarm(method):
    trust = trust_in(three_groups(d=4)[0], method=method, k=None if method == "hdbscan" else 3)
    assert trust.is_complete
    assert trust.notes == ()
    assert trust.stability.words == ["stable"] * 3
    assert json.loads(json.dumps(trust.summary()))["outliers"] == []


def test_limits_on_sizes_shrink_with_the_sample():
    trust = trust_in(three_groups()[0], method="balanced", k=3, min_size=40, max_size=60)
    assert trust.stability.words == ["stable"] * 3


def test_the_halves_of_one_cloud_are_not_stable():
    values, labels = three_groups(300, 6)
    values[labels == 2] = values[labels == 2] * 2
    trust = trust_in(values, k=4, scale="none")
    halves = set(trust.result.labels[labels == 2])
    assert len(halves) == 2
    assert {at for at, word in enumerate(trust.stability.words, 1) if word != "stable"} == halves
    assert "the rest come back" in trust.sentences[1]


@pytest.mark.parametrize("d", [1, 2, 10])
def test_planted_outliers_are_found_and_the_fix_leaves_them_out(d):
    values, planted = three_groups(300, d)[0], [3, 77, 201]
    values[planted] = np.array([[-25.0], [24], [33]]) * np.ones(d)
    options = {"method": "kmeans", "k": 2, "exclude": "1"}
    note = trust_in(values, **options).notes[-1]
    assert note.rows.tolist() == planted
    after = trust_in(values, **updated(options, note.fixes[0].options))
    assert np.flatnonzero(after.result.labels < 0).tolist() == [0, *planted]
    assert not len(after.density.outliers)


def test_clean_clouds_seldom_have_outliers():
    rng, alarms = np.random.default_rng(0), []
    for n in (10, 60, 500):
        for d in (1, 2, 5, 30):
            bell, factor = rng.normal(size=(n, d)), rng.normal(size=(n, 1))
            ratings = np.clip(np.round(3 + bell), 1, 5)
            for values in (bell, rng.random((n, d)), bell + factor, ratings, three_groups(n, d)[0]):
                alarms.append(bool(outliers_in(values)))
    assert np.mean(alarms) <= 0.05


def test_a_thin_cluster_beside_a_tight_one_is_not_outliers():
    values = np.random.default_rng(0).normal(size=(600, 5))
    values[:60] = values[:60] * 8 + 40
    assert outliers_in(values) == []


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_spacing_is_the_mean_distance_to_the_ten_nearest(distance):
    values = three_groups(700, 3)[0]
    density = finish(outliers.density_of(space_of(values, distance)))
    expected = np.sort(cdist(values, values, distance), axis=1)[:, 1:11].mean(axis=1)
    assert density.spacing == pytest.approx(expected)
    assert density.ranks[[expected.argmax(), expected.argmin()]].tolist() == [0, 1]


def test_a_small_cluster_that_the_sample_misses_is_not_outliers(monkeypatch):
    monkeypatch.setattr(outliers, "_MOST_WORK", 1e5)
    values = np.random.default_rng(0).normal(size=(6000, 3))
    values[:20] += 30
    values[20] -= 30
    density = finish(outliers.density_of(space_of(values, "euclidean")))
    assert density.outliers.tolist() == [20]
    assert "sample of 300 rows" in density.remark


@pytest.mark.parametrize("seed", range(4))
def test_planted_noise_columns_are_named_and_the_fix_unticks_them(seed):
    rng, (values, _) = np.random.default_rng(seed + 10), three_groups(240, 4, seed)
    frame = pl.DataFrame(values, schema=list("abcd"))
    frame = frame.with_columns(bell=rng.normal(size=240), even=rng.random(240))
    (note,) = first_notes(frame, k=3)
    assert note.startswith("bell and even look the same")
    assert note.fixes[0].options == {"columns": tuple("abcd")}


def test_a_column_whose_groups_a_larger_k_would_find_is_not_noise():
    rng, rows = np.random.default_rng(0), np.arange(200)
    corners = np.c_[rows % 2 * 12, rows // 2 % 2 * 8] + rng.normal(size=(200, 2))
    assert first_notes(corners, k=2, scale="none") == ()


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev", "cosine"])
def test_a_ruling_column_is_named_and_scaling_mends_it(distance):
    values = three_groups(d=3)[0]
    frame = pl.DataFrame(
        {"age": values[:, 0], "income": 5e4 + 900 * values[:, 1], "z": values[:, 2]}
    )
    options = {"k": 3, "scale": "none", "distance": distance}
    note = first_notes(frame, **options)[0]
    assert note.startswith("income makes up 99%")
    assert first_notes(frame, **updated(options, note.fixes[0].options)) == ()


def test_lost_contrast_is_noted_and_components_mend_it():
    values = np.random.default_rng(0).normal(size=(90, 1000))
    labels = np.arange(90) % 3
    values[:, :150] += 2 * (labels[:, None] == np.arange(150) % 3)
    note = first_notes(values, k=3)[0]
    assert "lost their contrast" in note
    options = updated({"k": 3}, note.fixes[0].options)
    assert not any("contrast" in note for note in first_notes(values, **options))
    assert same_partition(run_of(values, **options).result.labels, labels)
    assert first_notes(three_groups(90, 300)[0], k=3) == ()


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("post_example1", {"k": 2, "method": "kmeans", "start": "first"}),
        ("post_example2", {"k": 6}),
        ("post_example2", {"k": 1}),
        ("eurodist", {"height": 2000}),
        ("flower", {"k": 3, "distance": "gower"}),
        ("continuous_missing", {"k": 2, "missing": "pairwise"}),
        ("usarrests", {"k": 2, "transpose": True}),
    ],
)
def test_every_kind_of_table_ends_in_sentences(file, options):
    trust = trust_in(REFERENCE / "data" / f"{file}.csv", **options)
    assert len(trust.sentences) == (1 if trust.result.k == 1 else 3)
    assert "nan" not in json.dumps(trust.summary()).lower()


def test_shuffling_the_rows_changes_no_figure():
    values = np.random.default_rng(0).random((80, 3))
    first, second = (trust_in(rows, k=3) for rows in (values, values[::-1].copy()))
    assert sorted(first.stability.means) == sorted(second.stability.means)
    assert first.silhouette.mean == pytest.approx(second.silhouette.mean)
