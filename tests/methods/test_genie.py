"""Genie against its definition, and against genieclust where that is installed."""

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from tests.methods.trees import MANY, linkage_of, unscaled, with_copies
from tests.support import blobs, same_partition


def naive_cuts(rows, threshold):
    distinct, of_row = np.unique(rows, axis=0, return_inverse=True)
    edges = minimum_spanning_tree(squareform(pdist(distinct))).tocoo()
    unused = sorted(zip(edges.data, edges.row, edges.col, strict=True))
    labels, cuts = np.arange(len(distinct)), {}
    while unused:
        tally = np.bincount(labels[of_row])
        sizes = tally[tally > 0]
        gini = np.abs(sizes[:, None] - sizes).sum() / 2 / ((len(sizes) - 1) * len(rows))
        edge = next(
            (length, a, b)
            for length, a, b in unused
            if gini <= threshold or sizes.min() in tally[labels[[a, b]]]
        )
        unused.remove(edge)
        labels[labels == labels[edge[1]]] = labels[edge[2]]
        cuts[len(unused) + 1] = labels[of_row]
    return cuts


@pytest.mark.parametrize("threshold", [0, 0.1, 0.3, 0.7, 1])
def test_every_cut_follows_the_definition(threshold):
    rows = with_copies(blobs(120, 2, 4)[0])
    tree = unscaled(rows, linkage="genie", gini=threshold, k=1).tree
    for k, expected in naive_cuts(rows, threshold).items():
        assert same_partition(tree.cut(k), expected)


@pytest.mark.parametrize("threshold", [0.1, 0.3, 0.5])
@pytest.mark.parametrize(("n", "distance"), [(400, "manhattan"), (MANY, "euclidean")])
def test_cuts_are_those_of_genieclust(n, distance, threshold):
    genieclust = pytest.importorskip("genieclust")
    rows = blobs(n, 4, 6)[0]
    tree = unscaled(rows, linkage="genie", gini=threshold, distance=distance, k=1).tree
    for k in (2, 6, 25):
        peer = genieclust.Genie(k, gini_threshold=threshold, metric=distance)
        assert same_partition(tree.cut(k), peer.fit_predict(rows))


def test_heights_always_rise_so_that_dragging_reaches_every_k():
    rows = np.random.default_rng(0).standard_t(3, (500, 2))
    assert (np.diff(linkage_of(rows, linkage="genie")[:, 2]) > 0).all()
