import numpy as np
import polars as pl
import pytest

from tests.distances.spaces import pairs_of
from tests.support import reference_cases, reference_path, reference_values

OUR_NAME = {"maximum": "chebyshev", "pearson": "cosine"}
OUR_ROLE = {"numeric": "number", "ordinal": "ordered", "nominal": "category"}


def ours(case):
    parameters, roles = case["parameters"], None
    if "types" in parameters:
        frame = pl.read_csv(reference_path(case)).select(case["columns"])
        values = frame.with_columns(pl.col(pl.String).rank("dense") - 1).cast(pl.Float64).to_numpy()
        roles = [OUR_ROLE.get(kind, kind) for kind in map(parameters["types"].get, frame.columns)]
    else:
        values = reference_values(case)
    if case["scale"] == "z":
        values = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    name = OUR_NAME.get(parameters["metric"], parameters["metric"])
    found = pairs_of(values, name, parameters.get("p", 2.0), roles=roles)
    if case["method"] == "amap_distance":
        m = values.shape[1]
        found *= {"spearman": m * (m * m - 1) / 6, "kendall": 0.5}.get(name, 1.0)
    return found


def theirs(case):
    return np.array(case["expected"]["distances"], float)


@pytest.mark.parametrize("case", reference_cases("distances", lambda case: case["use"] == "match"))
def test_distances_are_those_of_r(case):
    expected = theirs(case)
    if case["id"] == "edge_rows/canberra":
        expected[0] = 0.0  # R leaves two rows of zeros undefined
    np.testing.assert_allclose(ours(case), expected, rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize("case", reference_cases("distances", lambda case: case["use"] != "match"))
def test_the_faults_of_amap_are_not_copied(case):
    found = ours(case)
    assert not np.isinf(found).any()
    assert not np.allclose(found, theirs(case), equal_nan=True)
