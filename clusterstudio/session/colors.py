"""Which place in the palette each cluster has. Colours follow the rows from result to result."""

import numpy as np

from clusterstudio.core.arrays import Ints

_MOST_COMPARED = 10_000
_MOST_CELLS = 1_000_000


def inherited(old_labels: Ints, old_colors: Ints, labels: Ints, k: int) -> Ints:
    """(k,) each old colour goes to the cluster that has most of its rows; the rest take free ones.

    So when a cluster splits, its larger part keeps the colour. Negative labels have no colour.
    """
    stride = -(-len(labels) // _MOST_COMPARED)
    pairs = (old_labels[::stride] + np.int64(1)) * (k + 1) + (labels[::stride] + 1)
    if len(old_colors) * k <= _MOST_CELLS:
        tally = np.bincount(pairs)
        found, overlaps = np.flatnonzero(tally), tally[tally > 0]
    else:
        found, overlaps = np.unique(pairs, return_counts=True)
    colors, taken = np.full(k, -1), set()
    for pair in found[np.argsort(-overlaps, kind="stable")][: 8 * len(old_colors)].tolist():
        old, new = pair // (k + 1) - 1, pair % (k + 1) - 1
        if old >= 0 and new >= 0 and colors[new] < 0 and old not in taken:
            colors[new] = old_colors[old]
            taken.add(old)
    # A colour far down the palette is kept only while there are clusters enough to need it.
    colors[colors >= max(k, 8)] = -1
    lacking = np.flatnonzero(colors < 0)
    colors[lacking] = np.setdiff1d(np.arange(k), colors)[: len(lacking)]
    return colors
