"""Notes on ways in which a result can mislead. They are quick, as every move of the cut asks."""

import math

import numpy as np

from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.result import Result
from clusterstudio.core.row_list import with_rows
from clusterstudio.core.tree import Tree
from clusterstudio.core.words import count, figure, listing


def on_tied_cut(tree: Tree, k: int) -> list[Note]:
    n = tree.n_leaves
    if not 1 < k < n:
        return []
    last_kept, first_cut = tree.linkage[n - k - 1 : n - k + 1, 2]
    if not math.isclose(last_kept, first_cut, rel_tol=1e-9):
        return []
    text = (
        f"The cut at {k:,} clusters falls within a tie: several merges share the height "
        f"{figure(first_cut)}, so another grouping is just as good."
    )
    return [Note(text, warning=True)]


def on_outliers(result: Result) -> list[Note]:
    n, k = len(result.features), result.k
    if not 1 < k <= 30 or result.fit.min_size > 1 or result.settings["transpose"]:
        return []
    few = np.flatnonzero(result.sizes <= min(max(1, n / k / 8), max(3, math.sqrt(n) / 3)))
    if not len(few) or n < 5 * k:
        return []
    rows = np.sort(result.features.rows[np.isin(result.members, few)])
    names = [result.table.row_name(row) for row in rows[:4].tolist()]
    which = f" ({listing(names)})" if len(rows) <= 4 else ""
    subject = (
        f"Cluster {few[0] + 1} holds" if len(few) == 1 else f"Clusters {listing(few + 1)} hold"
    )
    verdict = "an outlier" if len(rows) == 1 else "outliers"
    text = f"{subject} only {count(len(rows), 'row')}{which}: {verdict} rather than a group."
    without = {"exclude": with_rows(result.settings["exclude"], rows)}
    verb = "Cluster" if result.fit.tree is None else "Cut"
    fix = Fix(f"{verb} without {'it' if len(rows) == 1 else 'them'}", without)
    return [Note(text, [fix], rows, warning=True)]


def on_category_echo(result: Result) -> list[Note]:
    """Clusters that are no more than the levels of one column, or unions of them."""
    columns = result.features.columns
    if result.k < 2 or len(columns) < 2:
        return []
    for index, column in enumerate(columns):
        if not result.k <= len(column.levels) <= max(result.k, len(result.features) // 5):
            continue
        tally = result.level_counts(index)
        if tally.max(axis=0).sum() >= 0.98 * tally.sum():
            text = f"The clusters merely repeat the column {column.name}."
            lighter = Fix("Lower its weight", {"weights": {column.name: column.weight / 4}})
            return [Note(text, [lighter], warning=True)]
    return []
