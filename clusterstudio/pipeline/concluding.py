"""The last stage: cut the tree if there is one, number the clusters, and measure them."""

from dataclasses import replace
from typing import Any

import numpy as np

from clusterstudio.analysis.spread import SAMPLED_ROWS, group_spreads, is_estimate
from clusterstudio.core.arrays import Ints
from clusterstudio.core.notes import Note
from clusterstudio.core.options import Choice, options_of
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Work
from clusterstudio.methods.kmeans import refine
from clusterstudio.pipeline.fitting import Fitted, check_k, total_spread
from clusterstudio.pipeline.remarks import on_category_echo, on_outliers, on_tied_cut
from clusterstudio.pipeline.settings import Settings


def cut_count(fitted: Fitted, settings: Settings) -> int | None:
    """Into how many branches the tree is cut; None where the method's own labels stand."""
    tree = fitted.fit.tree
    if tree is None:
        return None
    if settings.height is not None:
        return tree.k_at(settings.height)
    return (settings.k or fitted.knee) if fitted.fit.labels is None else None


def result_for(fitted: Fitted, settings: Settings) -> Work[Result]:
    prepared, fit = fitted.prepared, fitted.fit
    notes: list[Note] = []
    within = None
    if (branches := cut_count(fitted, settings)) and (tree := fit.tree):
        if branches > tree.k_at(0):
            check_k(prepared, settings, branches)
        labels = tree.cut(branches, fit.min_size)
        fit = replace(fit, labels=labels)
        if fitted.spreads is not None:
            notes += on_tied_cut(tree, branches)
            within = fitted.spreads[tree.roots(branches)]
        if fit.refines_cut:
            refined = yield from refine(prepared.problem(branches, settings.seed), labels)
            fit = replace(fit, labels=refined.labels, centers=refined.centers)
            notes, within = [*notes, *refined.notes], None
    assert fit.labels is not None
    k = int(fit.labels.max()) + 1
    if within is None:
        within = yield from group_spreads(prepared.space, fit.labels, k)
        if is_estimate(prepared.space):
            notes.append(Note(f"Spreads are estimated from samples of {SAMPLED_ROWS:,} rows."))
    if settings.k is not None and settings.record.k_comes_from == "data":
        notes.append(Note("This method finds the number of clusters itself, so k is not used."))
    features = prepared.features
    order = np.arange(k) if fit.keeps_numbering else _by_first_row(fit.labels, features.rows, k)
    resolved = _resolved(fitted, settings, k)
    result = Result(
        table=prepared.table,
        features=features,
        fit=fit,
        fit_order=order,
        asked=settings.given(),
        settings=resolved,
        title=_title(fitted, settings, resolved),
        within=within[order],
        total=(yield from total_spread(fitted, fit)),
    )
    notes += on_outliers(result) + on_category_echo(result)
    every = (*features.notes, *fit.notes, *notes, *prepared.table.notes)
    # Not replace(), which would forget what the remarks have just worked out.
    object.__setattr__(result, "notes", tuple(sorted(every, key=lambda note: not note.warning)))
    return result


def _by_first_row(labels: Ints, rows: Ints, k: int) -> Ints:
    first = np.full(k + 1, np.iinfo(np.int64).max)
    np.minimum.at(first, labels, rows)
    return np.argsort(first[:k])


def _resolved(fitted: Fitted, settings: Settings, k: int) -> dict[str, Any]:
    recipe, features = fitted.prepared.recipe, fitted.prepared.features
    resolved = settings.values() | dict(fitted.fit.chosen)
    resolved |= {"k": k, "distance": recipe.distance, "scale": recipe.preparation.scale}
    if features.columns and not recipe.preparation.transpose:
        resolved["columns"] = tuple(column.name for column in features.columns)
    return resolved


def _title(fitted: Fitted, settings: Settings, resolved: dict[str, Any]) -> str:
    """'Hierarchical, Ward, Euclidean distance'."""
    parts, distance = [settings.record.label], fitted.prepared.distance
    for name, declared in options_of(settings.parameters).items():
        if name in fitted.fit.chosen and isinstance(declared.kind, Choice):
            parts.append(declared.kind.item(resolved[name]).label)
    tree = fitted.fit.tree
    if str(resolved.get("linkage")).startswith("ward") and tree and not tree.is_ward:
        parts[-1] = "Ward's formula" + (" (ward.D)" if resolved["linkage"] == "ward-d" else "")
    power = f" (p = {settings.p:g})" if distance.name == "minkowski" else ""
    noun = "" if distance.family == "given" else " distance"
    return ", ".join([*parts, f"{distance.label}{noun}{power}"])
