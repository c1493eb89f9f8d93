import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from clusterstudio.analysis.branches import Outline
from clusterstudio.core.tree import Tree


def outline_of(n, method):
    rng = np.random.default_rng(n)
    chain = np.cumsum(np.arange(n, dtype=float))[:, None]
    return Outline(Tree(linkage(chain if method == "single" else rng.normal(size=(n, 3)), method)))


@pytest.mark.parametrize("n", [2, 3, 40])
@pytest.mark.parametrize("method", ["ward", "single", "centroid"])
def test_with_room_the_whole_tree_is_drawn(n, method):
    outline = outline_of(n, method)
    branches = outline.branches(800)
    assert branches.nodes[:n].tolist() == outline.tree.order.tolist()
    assert branches.nodes[branches.children].tolist() == outline.tree.children.tolist()


@pytest.mark.parametrize("method", ["ward", "single"])
def test_without_room_the_parts_follow_the_pixels_and_not_the_rows(method):
    outline = outline_of(3000, method)
    branches = outline.branches(200, k=5)
    assert branches.n_tips <= 102
    assert np.diff(branches.edges).sum() == 3000
    assert branches.nodes[-1] == 2 * 3000 - 2


def test_a_zoomed_view_joins_its_leaves_as_the_tree_does():
    outline = outline_of(3000, "ward")
    tree, branches = outline.tree, outline.branches(600, 1500, 1540)
    for merge, children in zip(branches.nodes[branches.n_tips :], branches.children, strict=True):
        if 1500 < tree.starts[tree.children[merge - 3000, 1]] < 1540:
            inside = [at for at in children if 1500 < branches.xs[at] < 1540]
            assert set(branches.nodes[inside]) <= set(tree.children[merge - 3000])


@pytest.mark.parametrize("method", ["ward", "single", "centroid"])
def test_every_k_has_a_height_although_merges_tie(method):
    grid = np.array([(x, y) for x in range(5) for y in range(4)], float)
    outline = Outline(Tree(linkage(grid, method)))
    assert [outline.k_at(outline.height_for(k)) for k in range(1, 21)] == list(range(1, 21))
