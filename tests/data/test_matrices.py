"""Distance matrices, whole or in part."""

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

import clusterstudio
from clusterstudio.core.errors import DataError, ReadError, SettingsError
from tests.data.tables import read, warnings
from tests.data.test_one_table_in_every_form import R_START, r_vector, workbook

PAIRS = [1.5, 2, 4, 3, 5, 6]
SQUARE = ",A,B,C,D\nA,0,1.5,2,4\nB,1.5,0,3,5\nC,2,3,0,6\nD,4,5,6,0\n"
NAMED = {
    "square": SQUARE,
    "with a title and decimal commas": "Distances\n\n" + SQUARE.replace(",", ";").replace(".", ","),
    "dashes on the diagonal": SQUARE.replace(",0", ",-"),
    "with totals": SQUARE + "Total,7.5,9.5,11,15\n",
    "columns in another order": "D,B,C,A,\n4,1.5,2,0,A\n5,0,3,1.5,B\n6,3,0,2,C\n0,5,6,4,D",
    "names across only": "A,B,C,D\n0,1.5,2,4\n1.5,0,3,5\n2,3,0,6\n4,5,6,0",
    "lower triangle": "A,0\nB,1.5,0\nC,2,3,0\nD,4,5,6,0",
    "upper triangle": ",A,B,C,D\nA,,1.5,2,4\nB,,,3,5\nC,,,,6\nD,,,,",
    "zeros for one half": ",A,B,C,D\nA,0,0,0,0\nB,1.5,0,0,0\nC,2,3,0,0\nD,4,5,6,0",
    "as R prints it": "    A B C\nB 1.5\nC 2.0 3\nD 4.0 5 6",
    "PHYLIP": "4\nA 0 1.5 2 4\nB 1.5 0 3 5\nC 2 3 0 6\nD 4 5 6 0",
    "workbook": workbook([line.split(",") for line in SQUARE.splitlines()]),
    "R's dist": R_START
    + r_vector(PAIRS, Size=r_vector([4]), Labels=r_vector("ABCD"), class_=r_vector(["dist"])),
}


@pytest.mark.parametrize("form", NAMED)
def test_a_matrix_is_recognised_with_its_names(tmp_path, form):
    table = read(tmp_path, NAMED[form])
    assert table.is_distance_matrix and [table.row_name(row) for row in range(4)] == list("ABCD")
    assert clusterstudio.distance_matrix(table).tolist() == PAIRS


@pytest.mark.parametrize("data", [squareform(PAIRS), pl.DataFrame(squareform(PAIRS))])
def test_a_matrix_in_memory_gives_scipy_s_tree(data):
    result = clusterstudio.cluster(data, k=2, linkage="average")
    assert result.tree.linkage[:, 2] == pytest.approx(linkage(PAIRS, "average")[:, 2])
    assert result.labels.tolist() == [1, 1, 1, 2] and result.centers is None


def test_a_triangle_with_no_names(tmp_path):
    assert clusterstudio.distance_matrix(read(tmp_path, "1.5\n2 3\n4 5 6")).tolist() == PAIRS


def test_the_guess_can_be_changed_both_ways(tmp_path):
    assert read(tmp_path, SQUARE, matrix=False).features == list("ABCD")
    assert not read(tmp_path, "1,2,3\n4,5,6\n7,8,10").is_distance_matrix
    assert read(tmp_path, "0,9,1\n1,0,9\n9,1,0", matrix=True).frame.row(0) == (0, 5, 5)
    with pytest.raises(ReadError, match="not a distance matrix"):
        read(tmp_path, "1,2,3\n4,5,6\n7,8,10", matrix=True)


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (",A,B,C\nA,1,.5,.2\nB,.5,1,.3\nC,.2,.3,1", "correlations or similarities"),
        (",A,B,C\nA,0,1,0\nB,1,0,1\nC,0,1,0", "only 0 and 1"),
        (SQUARE.replace("D,4,", "D,4.1,"), "halves of the matrix differ"),
    ],
)
def test_a_doubtful_matrix_warns(tmp_path, contents, words):
    assert words in warnings(read(tmp_path, contents))[0]


def test_rows_of_a_matrix_can_be_left_out_and_a_gap_is_named(tmp_path):
    table = read(tmp_path, SQUARE.replace(",5", ",NA"))
    with pytest.raises(DataError, match="from B to D is missing"):
        clusterstudio.cluster(table)
    assert clusterstudio.cluster(table, k=2, exclude="2").labels.tolist() == [1, -1, 1, 2]
    with pytest.raises(SettingsError, match="holds distances already"):
        clusterstudio.cluster(table, distance="manhattan")


def test_rounding_noise_in_a_computed_matrix_does_no_harm():
    noisy = squareform(PAIRS) + np.random.default_rng(0).normal(0, 1e-16, (4, 4))
    assert clusterstudio.distance_matrix(noisy) == pytest.approx(PAIRS)
