import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

from clusterstudio.analysis.teaching import MOST_ROWS, lesson, merge_lesson, why_no_lessons
from clusterstudio.session.pictures import merge_frames
from tests.methods.partitions import watched
from tests.support import blobs, reference_cases, reference_values

LINE = np.array([[1.0], [2], [3], [7], [8], [9]])
EXERCISE = {"method": "kmeans", "k": 2, "start": "first", "scale": "none"}


def lessons(data, **options):
    run, frames = watched(data, **options)
    if run.result.fit.tree:
        frames = merge_frames(run.result.fit.tree, 1)
    assert why_no_lessons(run.result, frames) is None
    return [lesson(run.result, run.prepared.space, frames, at) for at in range(len(frames))]


def test_the_first_exercise_reads_as_in_the_textbook():
    steps = lessons(LINE, **EXERCISE)
    centers = [step.grids[0].cells[:, 0] for step in steps]
    np.testing.assert_allclose(centers, [[1, 2], [1, 5.8], [2, 8]])
    np.testing.assert_allclose(steps[0].grids[1].cells, [[0, 1, 2, 6, 7, 8], [1, 0, 1, 5, 6, 7]])
    assert steps[0].grids[2].cells.tolist() == [[1, 0, 0, 0, 0, 0], [0, 1, 1, 1, 1, 1]]
    assert "2 points changed" in steps[1].remark
    assert "stops" in steps[2].remark


@pytest.mark.parametrize("case", reference_cases("kmeans", lambda one: "steps" in one["expected"]))
def test_iterations_are_those_of_r(case):
    values, expected = reference_values(case), case["expected"]["steps"]
    before = [case["parameters"]["start"], *(step["centers"] for step in expected[:-1])]
    for step, start, wanted in zip(lessons(values, **EXERCISE), before, expected, strict=True):
        centers, distances, joined = (grid.cells for grid in step.grids)
        np.testing.assert_allclose(centers, start)
        np.testing.assert_allclose(distances, cdist(start, values))
        assert joined.tolist() == [[int(at == c) for at in wanted["labels"]] for c in (1, 2)]


@pytest.mark.parametrize("method", ["kmeans", "kmedians", "kmedoids"])
def test_the_last_step_is_the_result_in_file_order_and_own_units(method):
    values = blobs(30, 2, 3, seed=4)[0] * [1, 1000] + 50
    options = {"method": method, "k": 3, "distance": "manhattan", "start": "random"}
    result = watched(values, **options)[0].result
    centers, distances, joined = (grid.cells for grid in lessons(values, **options)[-1].grids)
    spread = values.std(axis=0, ddof=1)
    np.testing.assert_allclose(centers, result.centers)
    wanted = cdist(centers / spread, values / spread, "cityblock")
    np.testing.assert_allclose(distances, wanted, atol=1e-12)
    assert (joined.argmax(axis=0) + 1).tolist() == result.labels.tolist()


def test_centres_name_their_categories_and_left_out_rows_have_no_column():
    frame = pl.DataFrame({"age": [20, 60, None, 22, 62], "sex": ["f", "m", "m", "f", "m"]})
    last = lessons(frame, method="kmeans", k=2, columns=["age", "sex"])[-1]
    assert last.grids[0].cells.tolist() == [[21, "f"], [61, "m"]]
    assert len(last.grids[1].columns) == 4


def _has_plain_merges(case):
    plain = case["parameters"]["metric"] in ("euclidean", "manhattan") and case["use"] == "match"
    return plain and case["id"].startswith(("post", "usarrests", "inversion"))


@pytest.mark.parametrize("case", reference_cases("hclust", _has_plain_merges))
def test_the_marked_pair_is_the_closest_and_merges_at_the_height_of_r(case):
    asked = {"linkage": case["parameters"]["linkage"], "distance": case["parameters"]["metric"]}
    run, _ = watched(reference_values(case), scale=case["scale"], k=2, **asked)
    heights = case["expected"]["heights"]
    for made, height in enumerate(heights):
        (grid,) = merge_lesson(run.result, run.prepared.space, made).grids
        assert len(grid.rows) == len(heights) + 1 - made
        assert grid.cells[grid.marked] == pytest.approx([height, height])
        assert grid.cells[np.triu_indices(len(grid.rows), 1)].min() == pytest.approx(height)


def test_the_matrix_shrinks_and_names_its_clusters_in_file_order():
    frame = pl.DataFrame({"name": list("DACB"), "x": [9.5, 0, 3, 1]})
    steps = lessons(frame, linkage="complete", scale="none", k=2)
    assert [step.grids[0].rows for step in steps] == [
        ("D", "A", "C", "B"),
        ("D", "A and B", "C"),
        ("D", "A, C and B"),
        ("D, A, C and B",),
    ]
    assert steps[1].grids[0].cells.tolist() == [[0, 9.5, 6.5], [9.5, 0, 3], [6.5, 3, 0]]
    assert steps[1].remark == "Next, (A and B) and (C) merge at 3."
    assert not steps[-1].grids[0].marked.any()


def test_large_tables_and_other_methods_say_why_they_have_no_steps():
    run, frames = watched(blobs(MOST_ROWS + 1, 2, 2)[0], **EXERCISE)
    assert str(MOST_ROWS) in why_no_lessons(run.result, frames)
    result = watched(LINE, method="divisive", k=2)[0].result
    assert "merging" in why_no_lessons(result, merge_frames(result.fit.tree, 2))
