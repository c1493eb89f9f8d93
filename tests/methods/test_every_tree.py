"""What holds for all trees alike."""

import itertools

import numpy as np
import pytest
from scipy.cluster import hierarchy

from clusterstudio.data.read import from_memory
from clusterstudio.methods import pacing
from clusterstudio.pipeline.run import analyse
from clusterstudio.pipeline.settings import settings_from
from tests.methods.trees import MANY, TREES, linkage_of, steps_and_value, unscaled, with_copies
from tests.support import blobs, same_partition

WITH_DENSITY = TREES | {"hdbscan": {"method": "hdbscan"}}
every_tree = pytest.mark.parametrize("options", WITH_DENSITY.values(), ids=WITH_DENSITY)


@every_tree
def test_identical_rows_join_first_and_at_exactly_zero(options):
    rows = with_copies(blobs(200, 3, 3)[0])
    heights = linkage_of(rows, **options)[:, 2]
    assert not heights[: len(rows) - 200].any()
    assert heights[len(rows) - 200 :].all()


@pytest.mark.parametrize("name", ["average", "genie", "divisive"])
def test_rows_that_the_distance_cannot_tell_apart_stay_together(name):
    rows = np.random.default_rng(0).random((300, 3))
    labels = unscaled(rows, distance="spearman", k=6, **TREES[name]).labels
    assert same_partition(labels, rows.argsort(axis=1) @ [9, 3, 1])


@every_tree
@pytest.mark.parametrize("rows", [[1, 2], [5, 5, 5], [[1, 2, 3, 4], [2, 2, 3, 4], [9, 9, 9, 9]]])
def test_the_smallest_tables_have_a_tree(options, rows):
    linkage = linkage_of(rows, **options)
    assert hierarchy.is_valid_linkage(linkage.copy())
    assert linkage[-1, 3] == len(rows)


@every_tree
@pytest.mark.parametrize("n", [60, MANY])
def test_huge_offsets_and_tiny_units_change_nothing(options, n):
    rows = np.random.default_rng(1).integers(0, 300, (n, 2)).astype(float)
    plain = linkage_of(rows, **options)
    np.testing.assert_array_equal(linkage_of(rows + 1e9, **options)[:, :2], plain[:, :2])
    tiny = linkage_of(rows * 2.0**-40, **options)
    np.testing.assert_array_equal(tiny, plain * [1, 1, 2.0**-40, 1])


@every_tree
@pytest.mark.parametrize("n", [300, 2 * MANY])
def test_ties_fall_the_same_way_whatever_the_threads_and_the_pace(options, n, monkeypatch):
    rows = np.random.default_rng(2).integers(1, 6, (n, 6))
    monkeypatch.setenv("CLUSTERSTUDIO_THREADS", "1")
    alone = linkage_of(rows, **options)
    monkeypatch.setenv("CLUSTERSTUDIO_THREADS", "3")
    monkeypatch.setattr(pacing, "_SECONDS", 1e-4)
    np.testing.assert_array_equal(linkage_of(rows, **options), alone)


@every_tree
def test_the_tree_grows_on_screen_and_is_never_redrawn(options, monkeypatch):
    monkeypatch.setattr(pacing, "_SECONDS", 1e-3)
    table = from_memory(blobs(MANY, 4, 5)[0])
    steps, run = steps_and_value(analyse(table, settings_from(options)))
    shown = {len(step.merges): step.merges for step in steps if step.merges is not None}
    assert len(shown) >= 4
    for earlier, later in itertools.pairwise(shown.values()):
        np.testing.assert_array_equal(earlier, later[: len(earlier)])
    assert hierarchy.is_valid_linkage(shown[MANY - 1].copy())
    heights = np.sort(run.result.tree.linkage[:, 2])
    np.testing.assert_array_equal(np.sort(shown[MANY - 1][:, 2]), heights)


@pytest.mark.parametrize("name", ["ward", "divisive"])
def test_refining_a_cut_lowers_the_sum_of_squares(name):
    rows = blobs(400, 2, 6, spread=3)[0]
    refined = unscaled(rows, k=6, refine=True, **TREES[name])
    assert refined.objective < unscaled(rows, k=6, **TREES[name]).objective
