"""method="auto": the simplest method that draws the natural groups, at their number."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.errors import DataError
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.options import values_of
from clusterstudio.core.steps import Work, quietly
from clusterstudio.core.words import count
from clusterstudio.methods.auto.discovery import Discovery, discover
from clusterstudio.methods.auto.freeform import FREE_FORM, NoOptions, free_form, on_sample
from clusterstudio.methods.kmeans import KMEANS
from clusterstudio.methods.kmedoids import KMEDOIDS
from clusterstudio.methods.method import Method, Problem
from clusterstudio.methods.mixture import MIXTURE

_MOST_MEDOID_ROWS = 20_000
_MOST_ELLIPSE_COLUMNS = 50  # beyond this, covariances are slow and mostly chance
_FAITHFUL = 0.98  # the share of rows on which a model must agree with the natural groups
_FAITHFUL_IN_OVERLAP = 0.9
_SEGMENTS = 4


@dataclass(frozen=True)
class _Candidate:
    method: Method
    parameters: Any
    why: str


_ANY_SHAPE = _Candidate(
    FREE_FORM, NoOptions(), "Neither balls nor ellipses fit them, so their own outlines are used"
)


def _round(problem: Problem) -> _Candidate:
    space = problem.space
    is_small = len(space) <= _MOST_MEDOID_ROWS or problem.features.given is not None
    method = KMEDOIDS if is_small and not space.is_euclidean else KMEANS
    return _Candidate(method, method.parameters(), f"They are compact, so {method.label} is used")


def _elliptical(problem: Problem, found: Discovery) -> Iterator[_Candidate]:
    why = "They differ in size or are stretched, so a mixture of ellipses is used"
    if problem.features.values.shape[1] > _MOST_ELLIPSE_COLUMNS:
        return
    for model in dict.fromkeys([found.model if found.n_islands == 1 else "VVV", "VVV"]):
        parameters = MIXTURE.parameters(model=model)
        if not MIXTURE.refusal(parameters, problem.distance, problem.features.has_gaps):
            yield _Candidate(MIXTURE, parameters, why)


def _agreement(first: Ints, second: Ints) -> float:
    """The share of rows in matching groups, by the worse of the two ways to match them."""
    table = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(table, (first, second), 1)
    is_paired = len(set(table.argmax(axis=0))) == len(table)
    return min(table.max(axis=0).sum(), table.max(axis=1).sum()) / len(first) - 0.1 * (
        not is_paired
    )


def _simplest(problem: Problem, found: Discovery) -> Work[_Candidate]:
    sample = replace(problem.take(found.coordinates.rows), k=found.k)
    tried = []
    for candidate in (_round(problem), *_elliptical(problem, found)):
        work = candidate.method.run(sample, candidate.parameters)
        try:
            labels = (yield from quietly(work, f"Trying {candidate.method.label}")).labels
        except DataError:  # no such model fits these rows
            continue
        assert labels is not None
        tried.append((_agreement(found.labels, labels), candidate))
        if tried[-1][0] >= _FAITHFUL:
            return candidate
    # Where bells overlap, or ratings were blurred, the outlines are themselves in doubt.
    is_doubtful = found.coordinates.is_blurred or (found.valleys and found.n_pieces == found.k)
    least = max([_FAITHFUL_IN_OVERLAP, *(agreement - 0.005 for agreement, _ in tried)])
    fitting = (candidate for agreement, candidate in tried if is_doubtful and agreement >= least)
    return next(fitting, _ANY_SHAPE)


def _run(problem: Problem, options: NoOptions) -> Work[Fit]:
    found = yield from discover(problem)
    chosen = _round(problem) if found.k == 1 else (yield from _simplest(problem, found))
    if chosen is _ANY_SHAPE:
        fit = yield from free_form(problem, found)
    else:
        fit = yield from chosen.method.run(
            replace(problem, k=problem.k or found.k), chosen.parameters
        )
        fit = replace(fit, notes=(*on_sample(found), *fit.notes))
    became = {"method": chosen.method.name, **values_of(chosen.parameters), **fit.chosen}
    return replace(fit, chosen=became, notes=(_reason(problem, found, chosen), *fit.notes))


def _reason(problem: Problem, found: Discovery, chosen: _Candidate) -> Note:
    if found.k > 1:
        text = f"The rows form {count(found.k, 'natural group')}. {chosen.why}"
        if problem.k in (None, found.k):
            return Note(f"{text}.")
        return Note(
            f"{text}, with k = {problem.k:,} as asked.", [Fix(f"Use k = {found.k}", {"k": "auto"})]
        )
    if problem.k in (None, 1):
        segments = min(
            _SEGMENTS, len(np.unique(problem.space.points[found.coordinates.rows], axis=0))
        )
        fixes = [Fix(f"Split into {segments} segments", {"k": segments})] * (segments > 1)
        text = (
            "No natural groups were found, so all rows are one cluster. "
            "To split them all the same, set the number of clusters (k)."
        )
        return Note(text, fixes, warning=True)
    return Note(
        f"No natural groups were found, so this is a segmentation, by {chosen.method.label}."
    )


AUTO = Method(
    "auto",
    "Find the groups for me",
    "Looks for natural groups, then uses the simplest of round, elliptical and free-form models "
    "that draws them, and says why. Where there are none, it gives one cluster.",
    FREE_FORM.reference,
    NoOptions,
    _run,
    k_comes_from="measure",
)
