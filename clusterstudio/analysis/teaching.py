"""One step of a run on a small table, as the tables that a textbook would print."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, Mask
from clusterstudio.core.features import Features
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step, finish
from clusterstudio.core.tree import Tree
from clusterstudio.core.words import count, figure, listing
from clusterstudio.distances.space import Space
from clusterstudio.methods.averages import category_columns
from clusterstudio.methods.nearest import cost_table

MOST_ROWS = 200
_SQUARED = ("ward", "centroid", "median")  # their rules hold between squared distances


@dataclass(frozen=True, eq=False)
class Grid(FrozenArrays):
    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: NDArray[Any]  # (rows, columns) numbers; among centres, also the names of categories
    marked: Mask | None = None  # the cells that decide this step


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    remark: str  # what to see in the grids
    grids: tuple[Grid, ...]


def why_no_lessons(result: Result, frames: Sequence[Step]) -> str | None:
    """The sentence to show in place of the tables, or None if `lesson` has them."""
    if len(result.features) > MOST_ROWS:
        return f"The steps are shown for tables of up to {MOST_ROWS} rows."
    merging = "linkage" in result.settings and result.fit.tree is not None
    if frames and all(_moves_centers(one, result) or (merging and _merges(one)) for one in frames):
        return None
    return "The steps are shown for methods that move centres, and for trees built by merging."


def lesson(result: Result, space: Space, frames: Sequence[Step], at: int) -> Lesson:
    """The tables for frame `at`, counted from 0, of the result's replay."""
    if (merges := frames[at].merges) is not None:
        return merge_lesson(result, space, len(merges))
    return iteration_lesson(result, space, frames, at)


def _merges(step: Step) -> bool:
    return step.merges is not None


def _moves_centers(step: Step, result: Result) -> bool:
    if step.labels is None or step.centers is None or step.covariances is not None:
        return False
    return len(step.centers) == result.k


def iteration_lesson(result: Result, space: Space, frames: Sequence[Step], at: int) -> Lesson:
    """The centres, D and G, with each centre under the number that its cluster has in the end."""
    step, features = frames[at], result.features
    assert step.labels is not None and step.centers is not None
    order = np.argsort(features.rows)
    points = tuple(result.table.row_name(row) for row in features.rows[order].tolist())
    names = tuple(f"Centre {number + 1}" for number in range(result.k))
    centers = step.centers[result.fit_order]
    with np.errstate(all="ignore"):
        distances = finish(cost_table(space, space.embed(centers), 1, ""))[:, order]
    joined = step.labels[order] == result.fit_order[:, None]
    columns = tuple(column.name for column in features.columns)
    scaled = "" if np.array_equal(features.raw, features.values, equal_nan=True) else ", scaled"
    grids = (
        Grid("Centres", names, columns, _in_own_units(features, centers)),
        Grid(f"D: distances to the centres{scaled}", names, points, distances, joined),
        Grid("G: 1 where a point joins a centre", names, points, joined.astype(np.int64), joined),
    )
    return Lesson(step.stage, _iteration_remark(frames, at), grids)


def _in_own_units(features: Features, centers: Floats) -> NDArray[Any]:
    numbers = features.scaling.undo(centers)
    categories = category_columns(features)
    cells = numbers.astype(object) if categories else numbers
    for j in categories:
        levels = features.columns[j].levels
        cells[:, j] = [None if np.isnan(at) else levels[round(at)] for at in numbers[:, j]]
    return cells


def _iteration_remark(frames: Sequence[Step], at: int) -> str:
    if at == 0:
        return "The points are shared among the starting centres."
    if changed := int(np.sum(frames[at].labels != frames[at - 1].labels)):
        return f"The centres have moved, and {count(changed, 'point')} changed cluster."
    if at + 1 < len(frames):
        return "G is the same as before."
    return "G is the same as before, so the run stops."


def merge_lesson(result: Result, space: Space, made: int) -> Lesson:
    """The distances between the clusters after so many merges, with the next pair marked."""
    tree, rows = result.fit.tree, result.features.rows
    assert tree is not None
    n, linkage = tree.n_leaves, result.settings["linkage"]
    nodes, matrix = _between_clusters(space, tree, linkage, made)
    members = [np.sort(rows[tree.leaves_of(node)]).tolist() for node in nodes]
    order = np.argsort([some[0] for some in members])
    names = tuple(listing(map(result.table.row_name, members[at]), 3) for at in order)
    pair = np.isin(nodes[order], tree.children[made : made + 1])
    marked = np.outer(pair, pair) & ~np.eye(len(pair), dtype=bool)
    matrix = matrix[np.ix_(order, order)]
    remark = "All the points are in one cluster."
    if made < n - 1:
        first, second = (names[at] for at in np.flatnonzero(pair))
        remark = f"Next, ({first}) and ({second}) merge at {figure(matrix[marked][0])}."
    title = "Smallest distance" if linkage == "genie" else tree.height_label
    return Lesson(count(n - made, "cluster"), remark, (Grid(title, names, names, matrix, marked),))


def _between_clusters(space: Space, tree: Tree, linkage: str, made: int) -> tuple[Ints, Floats]:
    """The present nodes and their distances. A union takes the place of its first part."""
    n, power = tree.n_leaves, 2 if linkage in _SQUARED else 1
    matrix = finish(cost_table(space, space.points, power, ""))
    places, sizes = np.arange(2 * n - 1), np.ones(n)
    for index, children in enumerate(tree.children[:made]):
        i, j = places[children]
        matrix[i] = matrix[:, i] = _to_union(linkage, matrix, sizes, i, j)
        places[n + index], sizes[i] = i, sizes[i] + sizes[j]
    np.fill_diagonal(matrix, 0)
    nodes = tree.roots(n - made)
    return nodes, np.maximum(matrix[np.ix_(places[nodes], places[nodes])], 0) ** (1 / power)


def _to_union(linkage: str, matrix: Floats, sizes: Floats, i: int, j: int) -> Floats:
    """Lance and Williams's rule: from every cluster to the union of i and j."""
    first, second, between = matrix[i], matrix[j], matrix[i, j]
    if linkage in ("single", "genie"):
        return np.minimum(first, second)
    if linkage == "complete":
        return np.maximum(first, second)
    if linkage in ("ward", "ward-d"):
        pooled = (sizes[i] + sizes) * first + (sizes[j] + sizes) * second - sizes * between
        return pooled / (sizes[i] + sizes[j] + sizes)
    share = 0.5 if linkage in ("weighted", "median") else sizes[i] / (sizes[i] + sizes[j])
    mean = share * first + (1 - share) * second
    return mean - share * (1 - share) * between if linkage in ("centroid", "median") else mean
