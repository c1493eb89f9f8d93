"""R's hclust and diana, through the public door."""

import numpy as np
import pytest

import clusterstudio
from clusterstudio.analysis.cophenetic import cophenetic_correlation
from clusterstudio.core.steps import finish
from clusterstudio.pipeline.run import analyse
from clusterstudio.pipeline.settings import settings_from
from tests.support import reference_cases, reference_path, same_partition


def is_match(case):
    return case["use"] == "match"


def options_for(case):
    given = case["parameters"]
    options = {"distance": given["metric"], "scale": case["scale"], "columns": case["columns"]}
    options |= {"linkage": given["linkage"]} if "linkage" in given else {"method": "divisive"}
    if "types" in given:
        options["roles"] = given["types"]
    return options


@pytest.mark.parametrize(
    "case", reference_cases("hclust", is_match) + reference_cases("diana", is_match)
)
def test_the_tree_is_the_one_r_builds(case):
    expected, options = case["expected"], options_for(case)
    table = clusterstudio.read_table(reference_path(case))
    for k in expected["tie_free_cuts"]:
        labels = clusterstudio.cluster(table, k=k, **options).labels
        assert same_partition(labels, expected["cuts"][str(k)])

    run = finish(analyse(table, settings_from(options)))
    tree = run.result.tree
    assert tree.is_ward == ("sse_increase" in expected)
    if expected["tie_free"]:
        np.testing.assert_allclose(tree.linkage[:, 2], expected["heights"], rtol=1e-9)
        value, _ = finish(cophenetic_correlation(run.prepared.space, run.fitted.fit.tree))
        assert value == pytest.approx(expected["cophenetic_correlation"], rel=1e-9)
        if case["method"] == "diana":
            coefficient = run.result.summary()["divisive_coefficient"]
            assert coefficient == pytest.approx(expected["divisive_coefficient"], rel=1e-9)
    if expected["merge_tie_free"]:
        merge = np.array(expected["merge"])
        children = np.where(merge < 0, -merge - 1, merge + tree.n_leaves - 1)
        np.testing.assert_array_equal(np.sort(tree.children), np.sort(children))


@pytest.mark.parametrize("case", reference_cases("hclust", lambda case: not is_match(case)))
def test_the_misuses_that_r_accepts_are_not_copied(case):
    tree = clusterstudio.cluster(reference_path(case), **options_for(case)).tree
    assert not np.allclose(tree.linkage[:, 2], case["expected"]["heights"], rtol=0.01)
