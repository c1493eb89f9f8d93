import numpy as np
import pytest
from scipy.spatial.distance import squareform

import clusterstudio
from clusterstudio import ClusterStudioError
from tests.methods.partitions import cluster_means, note_with, sums_of_squares
from tests.support import reference_cases, reference_path, reference_values, same_partition

OUR_NAME = {"pearson": "cosine"}


def cases(name, use):
    return reference_cases(name, lambda case: case["use"] == use)


def as_in_r(case):
    values = reference_values(case)
    if case["scale"] == "z":
        return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    return values


def from_the_start(case):
    given = case["parameters"]
    metric = given.get("metric", "euclidean")
    options = {"start": given["start"], "max_iter": given["max_iter"], "scale": "none"}
    return clusterstudio.cluster(
        as_in_r(case), "kmeans", distance=OUR_NAME.get(metric, metric), **options
    )


@pytest.mark.parametrize("case", cases("kmeans", "match"))
def test_lloyd_is_that_of_r(case):
    result, expected = from_the_start(case), case["expected"]
    assert result.labels.tolist() == expected["labels"]
    assert result.sizes.tolist() == expected["sizes"]
    assert result.fit.figures == {"iterations": expected["iter"], "converged": True}
    np.testing.assert_allclose(result.centers, expected["centers"], rtol=1e-9, atol=1e-13)
    np.testing.assert_allclose(result.within, expected["withinss"], rtol=1e-9)
    assert result.objective == pytest.approx(expected["tot_withinss"], rel=1e-9)
    assert result.total == pytest.approx(expected["totss"], rel=1e-9)


@pytest.mark.parametrize("case", cases("kmeans", "bound"))
def test_the_default_start_is_as_good_as_any_of_r(case):
    k = case["parameters"]["k"]
    result = clusterstudio.cluster(reference_values(case), "kmeans", k, scale=case["scale"])
    assert result.k == k
    assert result.objective == pytest.approx(sums_of_squares(as_in_r(case), result.labels).sum())
    assert result.objective <= case["expected"]["tot_withinss"] * (1 + 1e-9)


@pytest.mark.parametrize("case", cases("kmeans", "contrast"))
def test_the_cluster_that_r_leaves_empty_is_repaired(case):
    result = from_the_start(case)
    assert len(result.sizes) == 3 and result.sizes.all()
    assert np.isfinite(result.centers).all()
    assert note_with(result, "left empty")


@pytest.mark.parametrize("case", cases("amap_kmeans", "match"))
def test_other_distances_give_the_clusters_of_amap(case):
    result, expected = from_the_start(case), case["expected"]
    assert result.labels.tolist() == expected["labels"]
    assert result.fit.figures["converged"] == expected["converged"]
    np.testing.assert_allclose(result.centers, expected["centers"], rtol=1e-9, atol=1e-13)
    np.testing.assert_allclose(sums_of_squares(as_in_r(case), result.labels), expected["withinss"])


@pytest.mark.parametrize("case", cases("amap_kmeans", "contrast"))
def test_the_faults_of_amap_are_not_copied(case):
    """No cluster is empty, the order of the columns plays no part, and a cycle is told."""
    reasons = {"continuous/binary_k3": "no value here is", "iris": "only 2 distinct rows"}
    if reason := reasons.get(case["id"]) or reasons.get(case["id"].split("/")[0]):
        with pytest.raises(ClusterStudioError, match=reason):
            from_the_start(case)
        return
    result, given = from_the_start(case), case["parameters"]
    assert result.k == given["k"] and result.sizes.all()
    np.testing.assert_allclose(result.centers, cluster_means(as_in_r(case), result.labels))
    assert result.fit.figures["converged"] or note_with(result, "cycle").warning
    turned = {"start": np.fliplr(given["start"])}
    mirrored = case | {"columns": case["columns"][::-1], "parameters": given | turned}
    assert from_the_start(mirrored).labels.tolist() == result.labels.tolist()


def medoids_of(case):
    given = case["parameters"]
    options = {"distance": given["metric"], "scale": case["scale"]}
    if case["columns"]:
        options |= {"columns": case["columns"], "roles": given.get("types", {})}
    result = clusterstudio.cluster(reference_path(case), "kmedoids", given["k"], **options)
    matrix = squareform(clusterstudio.distance_matrix(reference_path(case), **options))
    own = matrix[result.medoids[result.labels - 1], np.arange(len(matrix))]
    np.testing.assert_allclose(own, matrix[result.medoids].min(axis=0))
    assert result.objective == pytest.approx(own.sum())
    return result


@pytest.mark.parametrize("case", cases("pam", "match"))
def test_medoids_are_those_of_pam(case):
    result, expected = medoids_of(case), case["expected"]
    assert result.objective == pytest.approx(expected["total"], rel=1e-9)
    if expected["labels_tie_free"]:
        assert same_partition(result.labels, expected["labels"])
    if expected["medoids_tie_free"]:
        assert sorted(result.medoids + 1) == sorted(expected["medoids"])


@pytest.mark.parametrize("case", cases("pam", "bound"))
def test_medoids_are_the_best_known_where_pam_stops_short(case):
    assert medoids_of(case).objective <= case["expected"]["best_known_total"] * (1 + 1e-9)
