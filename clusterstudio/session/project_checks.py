"""Whether the parts of an opened project fit together. Kernels index by them unchecked."""

import re

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.features import Features
from clusterstudio.core.fit import Fit
from clusterstudio.core.result import Result
from clusterstudio.core.table import Table
from clusterstudio.core.tree import Tree
from clusterstudio.pipeline.fitting import Fitted
from clusterstudio.session.state import Document


def _require(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError("the parts do not fit together")


def _are_between(indices: Ints, least: int, stop: int) -> bool:
    return indices.dtype.kind in "iu" and bool(((indices >= least) & (indices < stop)).all())


def check_table(table: Table) -> None:
    names = [column.name for column in table.columns]
    _require(
        table.frame.columns == table.cells.columns == names,
        table.frame.height == table.cells.height == table.n_rows,
        table.array is None or len(table.array) == table.n_rows,
    )


def check_document(document: Document) -> None:
    for mark in document.marks:
        _require(min(mark.rows) >= 0, re.fullmatch("(#[0-9a-fA-F]{6})?", mark.color))


def check_features(features: Features, table: Table) -> None:
    n = len(features)
    _require(
        features.n_table_rows == table.n_rows,
        _are_between(features.rows, 0, table.n_rows),
        features.raw.shape == (n, len(features.columns)),
        features.values.shape == (n, len(features.dimensions)),
        features.given is None or features.given.shape == (n, n),
    )


def _check_tree(tree: Tree, n: int) -> None:
    _require(tree.linkage.shape == (n - 1, 4))
    _require(
        np.array_equal(np.sort(tree.children, axis=None), np.arange(2 * n - 2)),
        (tree.children.max(axis=1) < np.arange(n, 2 * n - 1)).all(),
    )
    _require(np.array_equal(tree.sizes[tree.children].sum(axis=1), tree.sizes[n:]))


def _check_fit(fit: Fit, features: Features) -> None:
    n, d = features.values.shape
    if fit.tree is not None:
        _check_tree(fit.tree, n)
    _require(
        fit.labels is None or (fit.labels.shape == (n,) and _are_between(fit.labels, -1, n)),
        fit.roots is None or _are_between(fit.roots, 0, 2 * n - 1),
        fit.medoids is None or _are_between(fit.medoids, 0, n),
        fit.centers is None or fit.centers.shape[1:] == (d,),
    )


def check_fits(fitted: Fitted, result: Result) -> None:
    _check_fit(fitted.fit, result.features)
    _check_fit(result.fit, result.features)
    if (guide := fitted.guide) is not None:
        _check_tree(guide.tree, len(guide.leaves))
        _require(_are_between(guide.leaves, 0, len(result.features)))


def check_labels(result: Result, saved: Ints) -> None:
    _require(np.array_equal(result.labels, saved), len(result.within) == result.k)
