"""Which branches of a tree are the clusters: a straight cut, then the user's merges and splits.

A branch is named by its node, as in SciPy: row i of the linkage matrix makes node n + i.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.notes import Fix
from clusterstudio.core.tree import Tree
from clusterstudio.core.words import count
from clusterstudio.pipeline.fitting import Fitted, check_k, with_min_size
from clusterstudio.pipeline.settings import Settings

if TYPE_CHECKING:
    from clusterstudio.pipeline.run import Run

_STRAIGHT = Fix("Cut straight", {"split": None, "merge": None})


def cut_count(fitted: Fitted, settings: Settings) -> int | None:
    """The branches, noise included, under the straight cut; None where there is no such cut."""
    tree = fitted.fit.tree
    if tree is not None and settings.height is not None:
        return tree.k_at(settings.height)
    if tree is None or fitted.fit.labels is not None:
        return None
    fitted = with_min_size(fitted, settings)
    return branches_for(fitted, settings, settings.k or fitted.knee or 1)


def branches_for(fitted: Fitted, settings: Settings, k: int) -> int:
    """Those of the highest cut that gives k clusters of the least size."""
    tree, min_size = fitted.fit.tree, fitted.fit.min_size
    assert tree is not None
    if min_size > 1:
        cuts = tree.cuts_by_count(min_size)
        if k > len(cuts):
            raise _too_few(len(cuts), k, min_size)
        return int(cuts[k - 1])
    if k > (most := tree.k_at(0)):
        check_k(fitted.prepared, settings, k)
        if fitted.is_approximate:
            raise DataError(
                f"The two-stage tree ends in {count(most, 'small group')}, too few for {k:,} "
                "clusters. Choose a smaller k, or switch two_stage off.",
                [Fix(f"Use k = {most:,}", {"k": most})],
            )
    return k


def _too_few(most: int, k: int, min_size: int) -> DataError:
    fewer = [Fix(f"Use k = {most:,}", {"k": most})] if most else []
    return DataError(
        f"No cut of this tree gives {count(k, 'cluster')} of at least {min_size:,} rows; the most "
        f"is {most:,}. Lower min_size{' or k' if most else ''}.",
        [*fewer, Fix("Allow any size", {"min_size": None})],
    )


def straight_roots(fitted: Fitted, settings: Settings) -> Ints | None:
    """The clusters before any split or merge; None where they are not branches of a tree."""
    fit, branches = with_min_size(fitted, settings).fit, cut_count(fitted, settings)
    if fit.tree and branches:
        return fit.tree.roots(branches, fit.min_size)
    return fit.roots if settings.record.k_comes_from == "data" else None


def cut_roots(fitted: Fitted, settings: Settings) -> Ints:
    """The nodes that are the clusters, from left to right; none where the fit has no tree."""
    fit, roots = with_min_size(fitted, settings).fit, straight_roots(fitted, settings)
    edits = settings.unedited() if fitted.is_preview else settings  # its nodes are other ones
    merges, splits = edits.merge or (), edits.split or ()
    if fit.tree is None or roots is None:
        if merges or splits:
            raise SettingsError("These clusters are not branches to split or merge.", [_STRAIGHT])
        return np.empty(0, np.int64)
    _check_nodes(fit.tree, merges, splits)
    return _edited(fit.tree, roots, merges, splits, fit.min_size)


def _check_nodes(tree: Tree, merges: Iterable[int], splits: Iterable[int]) -> None:
    n = tree.n_leaves
    for node in (*merges, *splits):
        if not n <= node <= 2 * n - 2:
            raise SettingsError(
                f"This tree has no branch {node}: its branches are numbered {n} to {2 * n - 2}.",
                [_STRAIGHT],
            )
    for node in splits:
        if tree.heights[node] == 0:
            raise SettingsError(
                f"Branch {node} cannot be split: the tree does not tell its rows apart.",
                [_STRAIGHT],
            )


def _edited(
    tree: Tree, roots: Ints, merges: Iterable[int], splits: Iterable[int], min_size: int
) -> Ints:
    for node in merges:
        if tree.sizes[node] >= min_size and not tree.holds(roots, node).any():
            roots = np.append(roots[~tree.holds(node, roots)], node)
    for node in splits:
        if (is_above := tree.holds(roots, node)).any():
            path = tree.path(int(roots[is_above][0]), node)
            parts = np.setdiff1d(tree.children[path - tree.n_leaves], path)
            roots = np.append(roots[~is_above], parts[tree.sizes[parts] >= min_size])
    return roots[np.argsort(tree.starts[roots])]


def toggled(run: "Run", node: int) -> dict[str, Any]:
    """The changes of options for a click on a node; none where a click can do nothing.

    Above the clusters it merges all that is under it. At a cluster's root or below, it splits.
    """
    fit, settings = run.fitted.fit, run.settings
    tree, straight = fit.tree, straight_roots(run.fitted, settings)
    if tree is None or straight is None or run.is_preview:
        return {}
    merges, splits = set(settings.merge or ()), set(settings.split or ())
    roots = _edited(tree, straight, merges, splits, fit.min_size)
    if tree.holds(roots, node).any():
        fork = _fork(tree, node, roots, fit.min_size)
        if fork is None:
            return {}
        wanted = _edited(tree, roots, (), [fork], fit.min_size)
        ways = [(merges - {node, fork}, splits), (merges, splits | {fork})]
    elif tree.holds(node, roots).any():
        wanted = _edited(tree, roots, [node], (), fit.min_size)
        merges, splits = (
            {at for at in old if not tree.holds(node, at)} for old in (merges, splits)
        )
        # A split that is dropped had also opened the way down to it.
        parent = set(tree.path(2 * tree.n_leaves - 2, node)[1:2].tolist())
        ways = [(merges, splits), (merges, splits | parent), (merges | {node}, splits)]
    else:
        return {}
    for merges, splits in ways:  # the shortest lists that do it, so that a second click undoes
        found = _edited(tree, straight, merges, splits, fit.min_size)
        if len(found) == len(wanted) and tree.holds(found, wanted).all():
            break
    return {"merge": tuple(sorted(merges)) or None, "split": tuple(sorted(splits)) or None}


def _fork(tree: Tree, node: int, roots: Ints, min_size: int) -> int | None:
    """The node to split for a click: the nearest at or under it with two parts that are large
    enough. Where there is none, as for a leaf, the click sets the branch itself apart.
    """
    forks = tree.forks(min_size)
    if len(under := forks[tree.holds(node, forks)]):
        return int(under[-1])
    root = roots[tree.holds(roots, node)][0]
    above = forks[tree.holds(forks, node) & tree.holds(root, forks)]
    return int(above[0]) if len(above) else None
