"""Groups of any shape: every row joins the natural group of the nearest row that was examined."""

from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Note
from clusterstudio.core.steps import Work, quietly
from clusterstudio.core.words import count
from clusterstudio.methods.agglomerative import AGGLOMERATIVE
from clusterstudio.methods.auto.discovery import Discovery, discover
from clusterstudio.methods.method import Method, Problem
from clusterstudio.methods.nearest import pair_work, rank_centers

_PLACING_WORK = 2e10
_LEAST_GUIDES, _LEAST_A_GROUP = 500, 10


@dataclass(frozen=True)
class NoOptions:
    pass


def free_form(problem: Problem, found: Discovery) -> Work[Fit]:
    labels = yield from _placed(problem, found)
    k = int(labels.max()) + 1
    if problem.k in (None, k):
        return Fit(labels=labels, notes=on_sample(found))
    genie = AGGLOMERATIVE.run(problem, AGGLOMERATIVE.parameters(linkage="genie"))
    tree = (yield from quietly(genie, "Linking neighbours")).tree
    assert tree is not None and problem.k is not None
    text = (
        f"Gaps and valleys mark out {count(k, 'group')}, not {problem.k:,}, so these clusters are "
        "cut from a tree with Genie linkage."
    )
    return Fit(labels=tree.cut(problem.k), notes=(Note(text),))


def on_sample(found: Discovery) -> tuple[Note, ...]:
    if not found.coordinates.is_sample:
        return ()
    return (Note(f"The groups were sought in a sample of {count(len(found.labels), 'row')}."),)


def _placed(problem: Problem, found: Discovery) -> Work[Ints]:
    space = problem.space
    if found.k == 1:
        return np.zeros(len(space), np.int32)
    guides = _guides(found, max(_LEAST_GUIDES, _PLACING_WORK / len(space) / pair_work(space)))
    centers = space.points[found.coordinates.rows[guides]]
    nearest = (yield from rank_centers(space, centers, 1, "Placing the rows")).labels
    labels = found.labels[guides][nearest]
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def _guides(found: Discovery, most: float) -> Ints:
    """Every so many points of each group, where measuring against all would take long."""
    stride = int(np.ceil(len(found.labels) / most))
    groups = (np.flatnonzero(found.labels == group) for group in range(found.k))
    kept = [own[:: max(1, min(stride, len(own) // _LEAST_A_GROUP))] for own in groups]
    return np.sort(np.concatenate(kept))


def _run(problem: Problem, options: NoOptions) -> Work[Fit]:
    return (yield from free_form(problem, (yield from discover(problem))))


FREE_FORM = Method(
    "freeform",
    "Free-form",
    "Finds groups of any shape that gaps or thin stretches divide, and counts them itself. "
    "Groups that overlap without a dip between them stay one.",
    "After Chazal, Guibas, Oudot and Skraba (2013) and Magland and Barnett (2015)",
    NoOptions,
    _run,
    k_comes_from="measure",
)
