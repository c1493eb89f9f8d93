import json

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

import clusterstudio
from tests.support import REFERENCE, blobs

IRIS, ARRESTS = REFERENCE / "data" / "iris.csv", REFERENCE / "data" / "usarrests.csv"


def test_a_path_a_table_a_frame_and_an_array_give_one_result():
    table = clusterstudio.read_table(IRIS)
    array = table.frame.select(table.features).to_numpy()
    expected = clusterstudio.cluster(IRIS, k=3)
    for data in (str(IRIS), table, table.frame, array, array.tolist()):
        result = clusterstudio.cluster(data, k=3)
        assert (result.labels == expected.labels).all()
        assert result.centers == pytest.approx(expected.centers)


def test_distances_and_the_tree_are_in_the_layout_of_scipy():
    values = blobs(40, 3, 2)[0]
    assert clusterstudio.distance_matrix(values, scale="none") == pytest.approx(pdist(values))
    tree = clusterstudio.cluster(values, scale="none").tree
    assert tree.linkage[:, 2:] == pytest.approx(linkage(values, "ward")[:, 2:])


def test_the_callers_array_is_left_as_it_was():
    values = blobs(60, 2, 2)[0]
    before = values.copy()
    clusterstudio.examine(values, "auto").summary(["verdict", "cards"])
    assert (values == before).all() and values.flags.writeable


def test_cards_name_rows_and_speak_in_the_columns_own_units():
    found = clusterstudio.examine(ARRESTS, k=2)
    frame = pl.read_csv(ARRESTS).filter(pl.Series(found.result.labels == 1))
    card = found.cards[0]
    assert card.size == len(frame) and set(card.typical) <= set(frame[:, 0])
    assert f"Assault is high: {frame['Assault'].mean():.0f}, against 171 overall." in card.traits


@pytest.mark.parametrize(
    "data",
    [np.ones((9, 2)), [[0], [1]], np.eye(4, 30), REFERENCE / "data" / "eurodist.csv"],
    ids=["identical rows", "two rows", "wide", "matrix"],
)
def test_awkward_tables_have_a_summary_that_json_can_hold(data):
    summary = clusterstudio.examine(data).summary()
    assert json.loads(json.dumps(summary, allow_nan=False))["verdict"]["has_groups"] is False


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: clusterstudio.cluster(IRIS, distance="pearson"), "cosine or correlation"),
        (lambda: clusterstudio.cluster(IRIS, linkge="ward"), "Did you mean linkage"),
        (lambda: clusterstudio.cluster(np.eye(3), separator=";"), "only when a path"),
        (lambda: clusterstudio.read_table(IRIS, k=3), "only options about reading"),
        (lambda: clusterstudio.assess(np.empty((0, 2))), "must have rows"),
        (lambda: clusterstudio.examine(IRIS).summary(["gap"]), "no part named gap"),
    ],
)
def test_refusals_name_their_cause(call, cause):
    with pytest.raises(clusterstudio.ClusterStudioError, match=cause):
        call()
