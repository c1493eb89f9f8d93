from itertools import pairwise, product

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

import clusterstudio
from clusterstudio import ClusterStudioError
from clusterstudio.methods.partition_search import SLOW_ITERATIONS
from tests.benchmarks.best_partitions import WITHIN, benchmark_sets
from tests.methods.partitions import cluster_means, note_with, sums_of_squares, watched
from tests.support import blobs, outside_file, same_partition

LINE = np.array([[1.0, 0], [2, 0], [3, 0], [7, 0], [8, 0], [9, 0]])
PLANE = np.array([[1.0, 2], [2, 4], [3, 2], [10, 8], [10, 10], [12, 9]])


def kmeans(data, k="auto", **options):
    return clusterstudio.cluster(data, "kmeans", k, **({"scale": "none"} | options))


def textbook_lloyd(values, centers, *metric, **power):
    """The labels of each iteration, up to the first that changes nothing."""
    history = [cdist(values, centers, *metric, **power).argmin(axis=1)]
    while len(history) < 2 or (history[-1] != history[-2]).any():
        centers = cluster_means(values, history[-1])
        history.append(cdist(values, centers, *metric, **power).argmin(axis=1))
    return history


@pytest.mark.parametrize(
    ("values", "centers", "within"),
    [
        (LINE, [[2, 0], [8, 0]], 2),
        (LINE[:, :1], [[2], [8]], 2),
        (PLANE, [[2, 8 / 3], [32 / 3, 9]], 14 / 3),
    ],
)
def test_the_six_point_exercises(values, centers, within):
    result = kmeans(values, 2, start="first")
    assert result.labels.tolist() == [1, 1, 1, 2, 2, 2]
    np.testing.assert_allclose(result.centers, centers)
    np.testing.assert_allclose(result.within, [within, within])


def test_z_scores_of_a_constant_column_give_no_nan():
    result = kmeans(LINE, 2, start="first", scale="z")
    np.testing.assert_allclose(result.centers, [[2, 0], [8, 0]])
    assert result.objective == pytest.approx(4 / LINE[:, 0].var(ddof=1))


@pytest.mark.parametrize(("n", "d", "k"), [(40, 1, 3), (333, 7, 5), (30_000, 3, 13), (700, 60, 9)])
def test_skipping_rows_changes_no_iteration(n, d, k):
    values = blobs(n, d, k, seed=n, spread=4)[0]
    run, frames = watched(values, method="kmeans", k=k, start="first", scale="none")
    history = textbook_lloyd(values, values[:k])
    assert run.result.fit.figures["iterations"] == len(frames) == len(history)
    for frame, labels in zip(frames, history, strict=True):
        np.testing.assert_array_equal(frame.labels, labels)
        assert frame.objective == pytest.approx(((values - frame.centers[labels]) ** 2).sum())
    assert all(later.objective <= frame.objective for frame, later in pairwise(frames))


@pytest.mark.parametrize("p", [0.5, 3])
def test_minkowski_assigns_by_its_distance_to_means(p):
    values = blobs(120, 3, 3, seed=1)[0]
    result = kmeans(values, start=values[:3], distance="minkowski", p=p)
    wanted = textbook_lloyd(values, values[:3], "minkowski", p=p)[-1]
    np.testing.assert_array_equal(result.labels, wanted + 1)
    pairs = [cdist(*[values[wanted == c]] * 2, "minkowski", p=p) for c in range(3)]
    assert result.objective == pytest.approx(sum((d**2).sum() / (2 * len(d)) for d in pairs))


def test_given_centres_are_in_own_units_and_keep_their_order():
    values = PLANE * [1, 1000]
    result = kmeans(values, start=[[11, 9000], [2, 3000]], scale="z")
    assert result.labels.tolist() == [2, 2, 2, 1, 1, 1]
    np.testing.assert_allclose(result.centers[0], [32 / 3, 9000])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"start": [[1], [2]]}, "one for each clustered column"),
        ({"start": PLANE[:2], "k": 3}, "k is 3"),
    ],
)
def test_centres_that_do_not_fit_are_refused(options, words):
    with pytest.raises(ClusterStudioError, match=words):
        kmeans(PLANE, **options)


def test_the_tree_start_begins_at_the_means_of_wards_cut():
    values = blobs(200, 2, 5, seed=2, spread=4)[0]
    cut = clusterstudio.cluster(values, k=5, scale="none")
    first = watched(values, method="kmeans", k=5, start="tree", scale="none")[1][0]
    np.testing.assert_allclose(np.sort(first.centers, axis=0), np.sort(cut.centers, axis=0))


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
@pytest.mark.parametrize("start", [[[0, 0], [0, 0], [0, 0]], [[1, 2], [500, 0], [900, 0]]])
def test_empty_clusters_are_repaired(distance, start):
    result = kmeans(PLANE, start=start, distance=distance)
    assert result.k == 3 and result.sizes.all()
    assert note_with(result, "left empty 2 times")


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_a_run_that_is_cut_short_says_so_and_offers_more(distance):
    values, options = blobs(400, 2, 6, spread=3)[0], {"start": "first", "distance": distance}
    result = kmeans(values, 6, max_iter=2, **options)
    assert result.fit.figures == {"iterations": 2, "converged": False}
    note = note_with(result, "did not converge in 2 iterations")
    assert note.warning
    assert kmeans(values, 6, **options, **note.fixes[0].options).fit.figures["converged"]


def test_a_cycle_is_stopped_and_reported():
    values = np.array([[-9.0, 1], [-1, -9], [1, 5], [5, 9], [1, 2], [9, -3], [6, -6]])
    run, frames = watched(values, method="kmeans", k=2, start="first", distance="canberra")
    assert not run.result.fit.figures["converged"] and len(frames) < 20
    assert note_with(run.result, "cycle through 8 partitions").warning
    np.testing.assert_array_equal(frames[-1].labels, frames[-9].labels)
    assert frames[-1].objective == min(frame.objective for frame in frames[-8:])
    np.testing.assert_array_equal(frames[-1].labels, run.result.fit.labels)


def test_restarts_keep_the_best_and_show_their_spread():
    values = blobs(300, 2, 10, seed=3, spread=20)[0]
    run, frames = watched(values, method="kmeans", k=10, start="random", restarts=15, scale="none")
    outcomes = run.result.summary()["restart_objectives"]
    assert len(outcomes) == 15 and max(outcomes) > 1.1 * min(outcomes)
    assert run.result.objective == pytest.approx(min(outcomes))
    assert note_with(run.result, "of 15 restarts reached the lowest")
    assert [frame.stage for frame in frames] == [f"Iteration {i + 1}" for i in range(len(frames))]
    assert frames[-1].objective == pytest.approx(min(outcomes))


def test_restarts_that_agree_or_cannot_differ_say_so():
    assert note_with(kmeans(LINE, 2, start="k-means++", restarts=4), "All 4 restarts")
    assert note_with(kmeans(LINE, 2, start="first", restarts=4), "there was one run")


def test_age_and_sex_get_a_mean_age_and_the_commonest_sex():
    frame = pl.DataFrame({"age": [20, 22, 24, 26, 60, 62, 64, 66], "sex": list("fffmmmmf")})
    result = clusterstudio.cluster(frame, "kmeans", 2, columns=["age", "sex"])
    assert result.settings["distance"] == "gower"
    assert result.centers.tolist() == [[33, "f"], [53, "m"]]
    lighter = note_with(result, "merely repeat the column sex").fixes[0].options
    result = clusterstudio.cluster(frame, "kmeans", 2, columns=["age", "sex"], **lighter)
    assert result.centers.tolist() == [[23, "f"], [63, "m"]]


def test_gower_gives_each_row_to_the_nearest_centre_of_means_and_commonest_categories():
    rng = np.random.default_rng(5)
    age, town = rng.normal(45, 15, 200), rng.choice(["Oulu", "Pisa", "Turku"], 200)
    frame = pl.DataFrame({"age": age, "town": town})
    result = clusterstudio.cluster(frame, "kmeans", 4, columns=["age", "town"])
    np.testing.assert_allclose(result.centers[:, 0].tolist(), cluster_means(age, result.labels))
    distances = [abs(age - mean) / np.ptp(age) + (town != name) for mean, name in result.centers]
    np.testing.assert_array_equal(np.argmin(distances, axis=0) + 1, result.labels)


def test_age_and_income_both_count_and_are_shown_in_own_units():
    rng = np.random.default_rng(0)
    planted = np.array([[25, 20_000], [25, 60_000], [65, 20_000], [65, 60_000]])
    values = planted.repeat(50, axis=0) + rng.normal(size=(200, 2)) * [2, 2000]
    result = clusterstudio.cluster(pl.DataFrame(values, ["age", "income"]), "kmeans", 4)
    np.testing.assert_allclose(result.centers, planted, rtol=0.05)


@pytest.mark.parametrize("method", ["kmeans", "kmedians", "kmedoids", "balanced"])
@pytest.mark.parametrize(("factor", "shift"), [(1, 1e9), (1e-12, 0)])
def test_huge_and_tiny_values_give_the_same_clusters(method, factor, shift):
    values = np.round(blobs(150, 3, 4, seed=6, spread=12)[0])
    plain = clusterstudio.cluster(values, method, 4, scale="none")
    moved = clusterstudio.cluster(values * factor + shift, method, 4, scale="none")
    assert moved.labels.tolist() == plain.labels.tolist()
    np.testing.assert_allclose(moved.within, plain.within * factor**2, rtol=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n", "d", "k"), [(2000, 2, 40), (1500, 12, 25), (15_000, 4, 12)])
def test_the_default_start_does_as_well_as_starting_from_the_truth(n, d, k, seed):
    values, truth = blobs(n, d, k, seed, spread=30)
    from_truth = textbook_lloyd(values, cluster_means(values, truth))[-1]
    assert kmeans(values, k).objective <= sums_of_squares(values, from_truth).sum() * 1.001


@pytest.mark.parametrize("seed", range(6))
def test_with_more_groups_than_clusters_the_groups_are_shared_out_best(seed):
    values, truth = blobs(600, 40, 11, seed, spread=60)
    sizes = np.bincount(truth)
    sums = cluster_means(values, truth) * sizes[:, None]
    every = np.array([(0, *rest) for rest in product(range(3), repeat=10)])
    explained = sum(
        ((within @ sums) ** 2).sum(axis=1) / np.maximum(within @ sizes, 1)
        for within in (every == cluster for cluster in range(3))
    )
    assert kmeans(values, 3).objective <= ((values**2).sum() - explained.max()) * (1 + 1e-9)


def test_small_far_groups_beside_large_ones_are_found():
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(6), [20_000, 20_000, 20_000, 8, 5, 3])
    planted = np.array([[0, 0], [15, 0], [0, 15], [200, 0], [200, 150], [0, 250]])
    assert same_partition(
        kmeans(planted[truth] + rng.normal(size=(len(truth), 2)), 6).labels, truth
    )


def test_five_hundred_clusters():
    values = blobs(20_000, 3, 500, spread=60)[0]
    result = kmeans(values, 500)
    assert result.k == 500 and result.sizes.all()
    np.testing.assert_array_equal(cdist(values, result.centers).argmin(axis=1) + 1, result.labels)


def test_the_best_known_partitions_of_the_benchmark_sets_are_found():
    for name, values, k, lowest in benchmark_sets(outside_file("benchmarks")):
        assert kmeans(values, k).objective <= lowest * WITHIN, name


def test_a_large_table_without_groups_ends_settled_and_alike_on_any_threads(monkeypatch):
    values, found = np.random.default_rng(0).random((13_000, 14)), []
    for threads in ("1", "3"):
        monkeypatch.setenv("CLUSTERSTUDIO_THREADS", threads)
        found.append(kmeans(values, 6))
    assert found[0].summary() == found[1].summary()
    assert found[0].fit.figures["iterations"] > SLOW_ITERATIONS, "so the cooled starts were tried"
    assert (cdist(values, found[0].centers).argmin(axis=1) + 1 == found[0].labels).all()
    restarts = kmeans(values, 6, start="k-means++", restarts=5).fit.figures["restart_objectives"]
    assert found[0].objective < np.median(restarts)
