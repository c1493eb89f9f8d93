"""Members, centres, the distance matrix and Newick."""

import re

import fastexcel
import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform

from clusterstudio.core.errors import WriteError
from clusterstudio.data.read import from_memory
from clusterstudio.export import matrix
from tests.export.states import ARRESTS, IRIS, exported, lines_of, state_of
from tests.support import same_partition

PLANE = pl.DataFrame(
    {
        "name": ["a b", "it's", "(c:1),d;", "e_f", "=twin", "=twin"],
        "x": [1.0, 2, 3, 10, 10, 12],
        "y": [2.0, 4, 2, 8, 10, 9.5],
    }
)


def plane(**options):
    table = from_memory(PLANE)
    return state_of(table, **{"k": 2, "scale": "none", "columns": ["x", "y"]} | options)


def test_centres_sizes_and_sums_of_squares_of_the_worked_example(tmp_path):
    table = from_memory(PLANE.with_columns(y=pl.Series([2.0, 4, 2, 8, 10, 9])))
    state = state_of(table, method="kmeans", k=2, scale="none", start="first")
    frame = pl.read_csv(exported(state, "centers", tmp_path / "out.csv"))
    seen = frame.select("cluster", "cluster_size", "cluster_sum_of_squares", "x", "y")
    assert np.allclose(seen.to_numpy(), [[1, 3, 14 / 3, 2, 8 / 3], [2, 3, 14 / 3, 32 / 3, 9]])


def test_members_as_columns_sheets_and_files(tmp_path):
    state = state_of(ARRESTS, k=3, exclude="2", names=["=a/b", "=a/b"])
    names, labels = state.table.frame[:, 0].to_numpy(), state.result.labels
    expected = [names[labels == label].tolist() for label in (1, 2, 3, -1)]
    header, *lines = lines_of(exported(state, "members", tmp_path / "side.csv"))
    assert header == ["'=a/b", "'=a/b_2", "Cluster 3", "Left out"]
    assert [list(filter(None, column)) for column in zip(*lines, strict=True)] == expected
    book = fastexcel.read_excel(
        exported(state, "members", tmp_path / "m.xlsx", members_as="sheets")
    )
    assert [book.load_sheet(at).to_polars()[:, 0].to_list() for at in range(4)] == expected
    exported(state, "members", tmp_path / "m.csv", members_as="files")
    files = [lines_of(tmp_path / f"m_{ending}.csv") for ending in (1, 2, 3, "left_out")]
    assert [[line[0] for line in lines[1:]] for lines in files] == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_the_distance_matrix_is_scipys_and_clusters_as_its_table_did(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(matrix, "_CELLS_A_STEP", 350)
    state = state_of(ARRESTS, k=4, distance="manhattan", scale="none", linkage="average")
    again = state_of(exported(state, "distances", tmp_path / f"d{suffix}"), k=4, linkage="average")
    assert again.table.is_distance_matrix
    assert again.table.frame[:, 0].to_list() == state.table.frame[:, 0].to_list()
    expected = squareform(pdist(state.table.frame[:, 1:].to_numpy(), "cityblock"))
    assert np.allclose(again.table.frame[:, 1:].to_numpy(), expected)
    assert same_partition(again.result.labels, state.result.labels)


def test_the_distances_of_a_selection_tell_namesakes_apart(tmp_path):
    state = plane(roles={"name": "name"})
    lines = lines_of(exported(state, "distances", tmp_path / "d.csv", selection=[3, 4]))
    assert [list(map(float, line[1:])) for line in lines[1:]] == [[0, 2], [2, 0]]
    with pytest.raises(WriteError, match="would have 1"):
        exported(state, "distances", tmp_path / "d.csv", selection=[3])


def paths_between_leaves(text):
    """A Newick reader of the tests' own: the length of the way between every two leaves."""
    tokens = re.findall(r"'(?:[^']|'')*'|:[^,();]+|[(),;]|[^\s,():;']+", text)
    assert "".join(tokens) == text.strip() and tokens[-1] == ";"
    stack, ways = [], {}
    for token in tokens:
        if token == ")":
            right, left = stack.pop(), stack.pop()
            ways |= {frozenset((a, b)): left[a] + right[b] for a in left for b in right}
            stack.append(left | right)
        elif token[0] == ":":
            assert float(token[1:]) >= 0
            stack[-1] = {leaf: way + float(token[1:]) for leaf, way in stack[-1].items()}
        elif token not in "(,;":
            name = token[1:-1].replace("''", "'") if token[0] == "'" else token.replace("_", " ")
            stack.append({name: 0.0})
    assert len(stack) == 1
    return ways


@pytest.mark.parametrize("method", ["ward", "single", "average"])
def test_newick_parses_back_to_scipys_tree(tmp_path, method):
    names = [f"{name} {at}" for at, name in enumerate(PLANE["name"].to_list() * 5)]
    rows = np.random.default_rng(0).normal(size=(30, 2))
    frame = pl.DataFrame({"name": names, "x": rows[:, 0], "y": rows[:, 1]})
    state = state_of(from_memory(frame), k=2, scale="none", linkage=method)
    ways = paths_between_leaves(exported(state, "newick", tmp_path / "t.nwk").read_text("utf-8"))
    found = [ways[frozenset((a, b))] for at, a in enumerate(names) for b in names[at + 1 :]]
    assert np.allclose(found, 2 * cophenet(linkage(rows, method)))


def test_newick_of_an_inversion_has_no_negative_length_and_a_chain_needs_no_recursion(tmp_path):
    inverted = from_memory(np.array([[0, 0], [1, 0], [0.5, 0.9]]))
    state = state_of(inverted, k=2, scale="none", linkage="centroid")
    ways = paths_between_leaves(exported(state, "newick", tmp_path / "t.nwk").read_text())
    assert np.allclose(list(ways.values()), 2)
    chain = state_of(from_memory(np.arange(1500.0) ** 2), k=2, linkage="single")
    assert exported(chain, "newick", tmp_path / "t.nwk").read_text().count("(") == 1499


def test_a_method_without_a_tree_has_no_newick(tmp_path):
    with pytest.raises(WriteError, match="builds no tree"):
        exported(state_of(IRIS, method="kmeans", k=3), "newick", tmp_path / "t.nwk")
