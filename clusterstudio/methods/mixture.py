"""Mixtures fitted by EM: each cluster is a bell, and each row has a chance of being in each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.fit import Curve, Fit
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import count, listing
from clusterstudio.distances.space import Distance
from clusterstudio.methods.method import Method, Problem
from clusterstudio.methods.mixtures.em import FITTING, Run
from clusterstudio.methods.mixtures.fitted import memberships_in, picture, stored
from clusterstudio.methods.mixtures.models import LATENT_CLASSES, MixtureOptions, models_for
from clusterstudio.methods.mixtures.search import MOST_K, Search
from clusterstudio.methods.mixtures.terms import MOST_TILTED_COLUMNS, Rows, terms_of
from clusterstudio.methods.partition_starts import lighter_start, start_bytes

ANY_MODEL = Fix("Choose the shapes for me", {"model": "auto"})
_LOG_LARGEST = 700.0


def mixture(problem: Problem, options: MixtureOptions) -> Work[Fit]:
    yield FITTING
    rows = Rows(terms_of(problem.features), problem.features.values)
    if options.model in ("E", "V") and len(rows.terms.numbers) > 1:
        raise SettingsError(
            f"The model {options.model} is for a single column of numbers, and there are "
            f"{len(rows.terms.numbers)}. Choose a three-letter model, or auto.",
            [ANY_MODEL],
        )
    for used, guarded, why in _ways(options):
        search = Search(problem, rows, used, guarded)
        if run := (yield from _shown_leader(search, rows)):
            fit = yield from _fit(problem, search, run)
            return replace(fit, notes=(*why, *_on_columns(problem, run), *_on_run(search, run)))
    raise _no_fit(problem, rows, options)


def _ways(options: MixtureOptions) -> Iterator[tuple[MixtureOptions, bool, list[Note]]]:
    """As asked; and where every such fit fails, with more help."""
    yield options, True, []
    failed = "In every fit tried, a cluster collapsed onto a few values or won no row, so"
    fixes = [Fix("Choose k and shapes for me", {"k": "auto", "model": "auto"})]
    for hard, help in (
        (options.hard, "a prior holds the clusters open"),
        (True, "rows are assigned hard, and a prior holds clusters open"),
    ):
        note = Note(
            f"{failed} {help}. The table may not support these clusters.", fixes, None, True
        )
        yield replace(options, prior=True, hard=hard), False, [note]


def _shown_leader(search: Search, rows: Rows) -> Work[Run | None]:
    if run := (yield from search.only_start()):
        yield from _shown(run)
        return run if run.is_complete else None
    while leader := (yield from search.leader()):
        if search.rows is rows:
            run = yield from search.begun(leader.model, leader.k, leader.start)
        else:
            yield from (run := leader).move_to(rows)
        yield from _shown(run)
        if run.is_complete:
            return run
        search.strike(run)
    return None


def _shown(run: Run) -> Work[None]:
    while not run.collapsed:
        yield picture(run)
        if not run.is_running(run.tolerance):
            break
        yield from run.step()


def _fit(problem: Problem, search: Search, run: Run) -> Work[Fit]:
    last: Step = picture(run)
    shares, log_density = yield from memberships_in(run.components, run.rows)
    assert last.labels is not None
    figures: dict[str, Any] = {
        "bic": run.bic,
        "n_parameters": run.n_parameters,
        "iterations": run.iterations,
        "converged": bool(run.has_settled(run.tolerance)),
    }
    if len(run.components.dofs):
        figures["degrees_of_freedom"] = run.components.dofs[:, 0].tolist()
    curve = _bic_chart(search, run)
    figures["bic_table"] = {"k": curve.ks, **curve.lines}
    return Fit(
        labels=last.labels.astype(np.int32),
        centers=last.centers,
        covariances=last.covariances,
        proportions=run.proportions[:-1],
        memberships=shares[:, :-1],
        per_row={
            "uncertainty": np.maximum(1 - shares.max(axis=1), 0.0),
            "density": np.exp(np.minimum(log_density, _LOG_LARGEST)),
        },
        objective=run.likelihood,
        objective_name="Classification log-likelihood" if run.options.hard else "Log-likelihood",
        curve=None if problem.k else curve,
        figures=figures,
        chosen={} if run.model.code == LATENT_CLASSES else {"model": run.model.code},
        keeps_numbering=run.options.implied_k() is not None,
        model=stored(run),
    )


def _bic_chart(search: Search, run: Run) -> Curve:
    bics = search.bics or {(run.model, run.k): run.bic}
    ks = sorted({k for _, k in bics})
    lines = {model.code: [bics.get((model, k), np.nan) for k in ks] for model in search.models}
    sampled = search.rows is not run.rows
    return Curve(
        "BIC",
        np.array(ks),
        {code: np.where(np.isfinite(line), line, np.nan) for code, line in lines.items()},
        pick=run.k,
        remark=f"from a sample of {count(len(search.rows), 'row')}" if sampled else "",
    )


def _on_columns(problem: Problem, run: Run) -> Iterator[Note]:
    terms, dimensions = run.rows.terms, problem.features.dimensions
    if pairs := [dimensions[j].name for j in terms.categories if not dimensions[j].levels]:
        yield Note(f"Taken as a yes/no, having only two values: {listing(pairs)}.")
    if derived := [dimensions[j].name for j in terms.derived]:
        yield Note(f"Worked out exactly from other columns, so adding nothing: {listing(derived)}.")
    if len(set(terms.stretch)) > 1 and run.model.shape != "I":
        yield Note(
            "Ellipses stretch to fit each column, so weights on numbers do little in this model.",
            [Fix("Use round clusters", {"model": "VII"})],
            warning=True,
        )


def _on_run(search: Search, run: Run) -> Iterator[Note]:
    if search.rows is not run.rows and len(search.bics) > 1:
        yield Note(
            f"The choice by BIC was made on a sample of {count(len(search.rows), 'row')}. "
            "The chosen mixture was then fitted to all rows."
        )
    if search.d > MOST_TILTED_COLUMNS and len(search.models) > 1:
        yield Note(f"With over {MOST_TILTED_COLUMNS} columns, tilted ellipses were not tried.")
    if run.k == MOST_K and not search.k:
        yield Note(f"BIC was still rising at k = {MOST_K}, where the search ends.", warning=True)
    if not run.has_settled(run.tolerance):
        more = min(max(10 * run.options.max_iter, 1000), 1_000_000)
        yield Note(
            f"EM did not converge in {count(run.iterations, 'iteration')}: "
            "the likelihood was still rising.",
            [Fix(f"Allow {more:,}", {"max_iter": more})],
            warning=True,
        )


def _no_fit(problem: Problem, rows: Rows, options: MixtureOptions) -> DataError:
    d = len(rows.terms.numbers)
    if options.model != "auto" and len(rows) <= d and models_for(options.model, d)[0].axes != "I":
        return DataError(
            f"The model {options.model} tilts its ellipses, which takes more rows than columns, "
            f"and there are {len(rows):,} for {d:,}. Choose an upright or round model, or auto.",
            [ANY_MODEL],
        )
    return DataError(
        f"No mixture of {count(problem.k or 1, 'cluster')} fits these rows: one always collapses "
        "or wins no row. Choose a smaller k, or use k-means.",
        [Fix("Choose k for me", {"k": "auto"}), Fix("Use k-means", {"method": "kmeans"})],
    )


def _refusal(options: MixtureOptions, distance: Distance, gaps: bool) -> str | None:
    if distance.family == "given":
        return "A mixture needs columns, which a distance matrix lacks. Use k-medoids (kmedoids)."
    if distance.name not in ("euclidean", "gower"):
        return (
            f"A mixture learns each cluster's shape itself, so it cannot use the {distance.label} "
            "distance. Leave the distance automatic."
        )
    if gaps:
        return (
            "A mixture compares no pairs of rows, so it cannot skip gaps pairwise. "
            "Fill them in (missing=impute), or leave such rows out (missing=drop)."
        )
    return None


def _memory(problem: Problem, options: MixtureOptions) -> int:
    (n, d), k = problem.features.values.shape, problem.k or 9
    tilted = options.model[-1] in "EV" or d <= MOST_TILTED_COLUMNS
    return 8 * (n * (3 * d + 2 * k) + 40 * k * d * d * tilted) + start_bytes(problem, options)


MIXTURE = Method(
    "mixture",
    "Mixture (EM)",
    "Finds overlapping, bell-shaped groups of any size and tilt, and gives each row its chance of "
    "being in each. It cuts a skewed or curved group into several.",
    "Scrucca, Fop, Murphy and Raftery (2016), The R Journal 8",
    MixtureOptions,
    mixture,
    k_comes_from="measure",
    refusal=_refusal,
    memory=_memory,
    lighter=lighter_start,
    implied_k=MixtureOptions.implied_k,
    keeps_file_order=MixtureOptions.keeps_file_order,
    scale="z",
)
