"""Any method on a few thousand small groups or rows, carried over to every row.

A tree that is cut is built on small groups, each weighing as many rows as it holds. The other
methods get an even sample, in which every region keeps its share of the rows and so its density.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.options import values_of
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.words import count
from clusterstudio.data.ordering import count_distinct
from clusterstudio.methods.averages import means
from clusterstudio.methods.joins import with_groups
from clusterstudio.methods.method import Groups, Method, Problem
from clusterstudio.methods.mixtures.fitted import memberships_of
from clusterstudio.methods.nearest import rank_centers
from clusterstudio.methods.small_groups import small_groups
from clusterstudio.pipeline.memory import check_memory

GROUPS = 4_000
_ROWS_A_CLUSTER = 10  # at least, in a sample
_FEWEST = 5  # no count of rows is scaled below this
_LABELLING = "Labelling every row"
_EXACT = Fix("Cluster exactly", {"two_stage": False})


def reduces(problem: Problem, size: int) -> bool:
    """Whether there are more rows than the first stage would leave."""
    return len(problem.space) > _sample_size(problem, size)


def _sample_size(problem: Problem, size: int) -> int:
    return max(size, _ROWS_A_CLUSTER * (problem.k or 0))


def two_stage_fit(problem: Problem, method: Method, parameters: Any, size: int) -> Work[Fit]:
    rng, n = np.random.default_rng(problem.seed), len(problem.space)
    if method.k_comes_from == "cut":
        groups, _ = yield from small_groups(problem.space, size, rng)
        problem = replace(problem, groups=groups)
        check_memory(problem, method, parameters)
        fit = yield from quietly(method.run(problem, parameters), "Joining the small groups")
        how = f"the tree was built on {count(len(groups.space), 'small group')} of near rows"
    else:
        rows = yield from _sample(problem, method.keeps_file_order(parameters), size, rng)
        sample, scaled = problem.take(rows), _scaled(parameters, len(rows) / n)
        check_memory(sample, method, scaled)
        fit = yield from quietly(method.run(sample, scaled), "Clustering a sample")
        fit = yield from _carried_over(fit, problem, rows)
        how = f"the clusters were found in a sample of {len(rows):,} rows"
    text = f"An approximation: {how}, and all {n:,} rows then labelled."
    if fit.model is not None:
        text += " The BIC is that of the sample."
    if method.splits_identical_rows:
        text += " Limits on sizes hold only roughly."
    return replace(fit, notes=(Note(text, [_EXACT]), *fit.notes))


def _sample(
    problem: Problem, in_file_order: bool, size: int, rng: np.random.Generator
) -> Work[Ints]:
    space, k = problem.space, problem.k or 1
    rows = np.sort(rng.choice(len(space), _sample_size(problem, size), replace=False))
    if in_file_order:  # the first rows may be the starting centres
        rows = np.union1d(rows, np.arange(k))
    if count_distinct(space.points[rows], k) < k:
        rows = np.union1d(rows, (yield from small_groups(space, len(rows), rng))[1])
    return rows


def _scaled(parameters: Any, share: float) -> Any:
    """With the options that count rows brought down to the sample."""
    roundings = {"min_size": math.floor, "min_samples": math.floor, "max_size": math.ceil}
    scaled = {
        name: max(roundings[name](value * share), min(value, _FEWEST))
        for name, value in values_of(parameters).items()
        if name in roundings and value
    }
    return replace(parameters, **scaled)


def _carried_over(fit: Fit, problem: Problem, rows: Ints) -> Work[Fit]:
    """By the fitted mixture; by centres, if they give the sample its labels; else by neighbours."""
    assert fit.labels is not None
    fit = replace(
        fit, notes=tuple(Note(note, note.fixes, None, note.warning) for note in fit.notes)
    )
    if fit.model is not None:
        return (yield from _by_mixture(fit, problem))
    sample, space = problem.take(rows), problem.space
    medoids = None if fit.medoids is None else rows[fit.medoids]
    if (centers := _center_points(fit, sample)) is not None:
        found = yield from rank_centers(sample.space, centers, 1, _LABELLING)
        if (found.labels == fit.labels).all():
            labels, near, _ = yield from rank_centers(space, centers, 1, _LABELLING)
            objective = None if fit.objective is None else float(near.sum())
            return replace(fit, labels=labels, medoids=medoids, objective=objective, per_row={})
    owners = (yield from rank_centers(space, sample.space.points, 2, _LABELLING)).labels
    owners[rows] = np.arange(len(rows))
    yield Step(_LABELLING)
    assert fit.labels is not None
    fit = replace(
        fit,
        labels=fit.labels[owners],
        medoids=medoids,
        memberships=None if fit.memberships is None else fit.memberships[owners],
        per_row={name: each[owners] for name, each in fit.per_row.items()},
        objective=None,
        objective_name=Fit.objective_name,
    )
    return fit if fit.tree is None else _with_full_tree(fit, problem, Groups(owners, sample.space))


def _center_points(fit: Fit, sample: Problem) -> Floats | None:
    assert fit.labels is not None
    if fit.medoids is not None:
        return sample.space.points[fit.medoids]
    if fit.tree is not None or fit.labels.min() < 0 or sample.features.given is not None:
        return None
    centers = fit.centers
    if centers is None:
        centers = means(sample.features, fit.labels.astype(np.int32), int(fit.labels.max()) + 1)
    with np.errstate(all="ignore"):  # a centre may have no direction, and so no distance
        return sample.space.embed(centers)


def _by_mixture(fit: Fit, problem: Problem) -> Work[Fit]:
    assert fit.model is not None
    work = memberships_of(fit.model, problem.features.values)
    shares, log_density = yield from quietly(work, _LABELLING)
    labels, likeliest = np.empty(len(shares), np.int32), shares.max(axis=1)
    for label in reversed(range(shares.shape[1])):  # quicker than argmax on columns that lie apart
        labels[shares[:, label] == likeliest] = label if label < shares.shape[1] - 1 else -1
        yield Step(_LABELLING)
    with np.errstate(over="ignore"):
        density = np.nan_to_num(np.exp(log_density))
    return replace(
        fit,
        labels=labels,
        memberships=shares[:, :-1],
        per_row={"uncertainty": np.maximum(1 - likeliest, 0.0), "density": density},
        objective=float(log_density.sum()),
        objective_name="Log-likelihood",
    )


def _with_full_tree(fit: Fit, problem: Problem, groups: Groups) -> Fit:
    assert fit.tree is not None
    n, m = len(problem.space), len(groups.space)
    counts = {name: fit.chosen[name] for name in ("min_size", "min_samples") if name in fit.chosen}
    return replace(
        fit,
        tree=with_groups(fit.tree, problem.space, groups),
        roots=None if fit.roots is None else fit.roots + 2 * (n - m),
        min_size=fit.min_size * n // m if fit.min_size > 1 else 1,
        chosen={**fit.chosen, **{name: rows * n // m for name, rows in counts.items()}},
    )
