"""Large tables: the two-stage mode, and the preview that is made the same way."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

from clusterstudio import ClusterStudioError
from clusterstudio.core.steps import finish
from clusterstudio.data.read import from_memory
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.pipeline import fitting, preview
from clusterstudio.pipeline.preview import preview_run
from clusterstudio.pipeline.run import get_prepared, get_run
from clusterstudio.pipeline.settings import settings_from
from tests.methods.trees import TREES, unscaled
from tests.support import blobs, same_partition

ROWS, TRUTH = blobs(3_000, 3, 4, seed=2, spread=40)
EVERY = TREES | {name: {"method": name} for name in METHODS if name != "agglomerative"}


@pytest.fixture
def few_groups(monkeypatch):
    monkeypatch.setattr(fitting, "GROUPS", 300)


def prepared_and_settings(rows, **options):
    settings = settings_from({"scale": "none", **options})
    return finish(get_prepared(from_memory(rows), settings)), settings


@pytest.mark.parametrize("name", EVERY)
def test_every_method_labels_every_row_and_says_that_it_approximates(name, few_groups):
    limits = {"min_size": 500} if name in ("balanced", "hdbscan") else {}
    result = unscaled(ROWS, k=4, two_stage=True, **EVERY[name], **limits)
    assert adjusted_rand_score(result.labels, TRUTH) > 0.99
    assert any(note.startswith("An approximation") for note in result.notes)
    members = [ROWS[result.labels == c + 1] for c in range(4)]
    np.testing.assert_allclose(result.within, [len(one) * one.var(axis=0).sum() for one in members])
    if result.tree is not None:
        assert hierarchy.is_valid_linkage(result.tree.linkage) and result.tree.n_leaves == 3_000


def test_ward_weighs_each_group_by_its_rows(few_groups):
    exact, rough = (unscaled(ROWS, k=4, two_stage=on).tree.linkage for on in (False, True))
    np.testing.assert_allclose(rough[-3:, 2:], exact[-3:, 2:])


@pytest.mark.parametrize("method", ["kmedians", "kmedoids", "mixture"])
def test_the_objective_is_that_of_all_the_rows(method, few_groups):
    exact, rough = (unscaled(ROWS, method=method, k=4, two_stage=on) for on in (False, True))
    assert rough.objective == pytest.approx(exact.objective, rel=0.06)


@pytest.mark.parametrize("method", ["agglomerative", "kmedoids"])
def test_other_distances_estimate_their_spreads(method, few_groups):
    rows, truth = blobs(6_000, 3, 4, seed=2, spread=40)
    rough = unscaled(rows, method=method, k=4, distance="manhattan", two_stage=True)
    assert same_partition(rough.labels, truth)
    # Two unit normals are 2 / sqrt(pi) apart on average, and their squared distance is 2.
    np.testing.assert_allclose(rough.within, rough.sizes * (6 + 24 / np.pi) / 2, rtol=0.1)
    assert any("estimated" in note for note in rough.notes)


@pytest.mark.parametrize("method", ["agglomerative", "kmeans"])
def test_rare_rows_are_not_lost_among_copies(method, few_groups):
    rows = np.r_[np.zeros(20_000), np.ones(20_000), 50, 90]
    assert same_partition(unscaled(rows, method=method, k=4, two_stage=True).labels, rows)


def test_shuffling_the_rows_changes_nothing(few_groups):
    rows = np.random.default_rng(0).random((2_000, 3))
    forwards, backwards = (unscaled(one, k=7, two_stage=True).labels for one in (rows, rows[::-1]))
    assert same_partition(forwards, backwards[::-1])


def test_a_small_table_is_clustered_exactly():
    rough, exact = unscaled(ROWS, k=9, two_stage=True), unscaled(ROWS, k=9)
    assert rough.labels.tolist() == exact.labels.tolist() and rough.notes == exact.notes


def test_a_small_group_is_never_split(few_groups):
    with pytest.raises(ClusterStudioError, match="small groups, too few") as refusal:
        unscaled(ROWS, k=1_000, two_stage=True)
    options = refusal.value.fixes[0].options
    assert unscaled(ROWS, two_stage=True, **options).k == options["k"]


def test_average_linkage_on_200_000_rows_is_refused_and_the_fix_works():
    rows, truth = blobs(200_000, 2, 3, seed=2, spread=60)
    with pytest.raises(ClusterStudioError, match=r"need 160\.\d GB.*two_stage=True") as refusal:
        unscaled(rows, linkage="average")
    result = unscaled(rows, k=3, linkage="average", **refusal.value.fixes[0].options)
    assert same_partition(result.labels, truth)


@pytest.mark.parametrize("method", METHODS)
def test_a_preview_is_rough_and_is_never_taken_for_the_result(method, monkeypatch):
    monkeypatch.setattr(preview, "_WORTH_A_PREVIEW", 0.0)
    monkeypatch.setattr(preview, "_MOST_GROUPS", 200)
    prepared, settings = prepared_and_settings(ROWS, method=method, k=4, inside="1:2")
    run = finish(preview_run(prepared, settings))
    assert run.is_preview and not run.has_fit_for(settings)
    assert adjusted_rand_score(run.result.labels, TRUTH) > 0.85


def test_the_exact_run_replaces_the_preview():
    prepared, settings = prepared_and_settings(blobs(60_000, 2, 3)[0], method="divisive", k=3)
    rough = finish(preview_run(prepared, settings))
    assert rough.result.k == 3
    settings = settings_from({"scale": "none", "k": 3})
    assert not finish(get_run(prepared, settings, rough)).is_preview


@pytest.mark.parametrize(("n", "options"), [(3_000, {}), (200_000, {"linkage": "average"})])
def test_there_is_no_preview_of_what_is_quick_or_will_be_refused(n, options):
    assert preview_run(*prepared_and_settings(blobs(n, 2, 3)[0], **options)) is None
