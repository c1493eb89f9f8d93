"""Cluster the rows of one cluster again, on their own, with the same method and distance."""

from dataclasses import replace
from typing import Any

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.errors import ClusterStudioError, DataError, SettingsError
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.options import values_of
from clusterstudio.core.steps import Work, quietly
from clusterstudio.core.words import count
from clusterstudio.data.scaling import fit_scaling
from clusterstudio.pipeline.cutting import branches_for
from clusterstudio.pipeline.fitting import fitted_for
from clusterstudio.pipeline.labelling import Labelled, labelled
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.settings import Settings


def inside_changes(settings: Settings, cluster: int, k: int | None = None) -> dict[str, Any]:
    """The change of options that divides a cluster, numbered from 1 as it is now shown."""
    return {"inside": (*(settings.inside or ()), f"{cluster}:{k or 'auto'}")}


def divided(prepared: Prepared, settings: Settings, found: Labelled) -> Work[Labelled]:
    """Each entry of `inside` names a cluster as the entries before it left them numbered."""
    for done, entry in enumerate(settings.inside or ()):
        number, _, wanted = entry.partition(":")
        undo = Fix("Keep it whole", {"inside": (settings.inside or ())[:done] or None})
        if int(number) > found.k:
            raise SettingsError(
                f"There is no cluster {number} to cluster inside: the last is {found.k}.", [undo]
            )
        label = int(found.order(prepared.features.rows)[int(number) - 1])
        rows = np.flatnonzero(found.fit.labels == label)
        work = _clustered_alone(prepared, settings, rows, None if wanted == "auto" else int(wanted))
        try:
            parts = yield from quietly(work, f"Clustering inside cluster {number}")
        except ClusterStudioError as refusal:  # its own fixes would change the whole clustering
            raise DataError(f"Inside cluster {number}: {refusal}", [undo]) from None
        if parts is None:
            note = Note(f"No groups were found inside cluster {number}, so it stays whole.", [undo])
            found = replace(found, fit=replace(found.fit, notes=(*found.fit.notes, note)))
            continue
        text = f"Cluster {number} was clustered again on its own, into {count(parts.k, 'part')}."
        fit = _spliced(found, label, rows, parts, Note(text, [undo]))
        found = Labelled(fit, found.k + parts.k - 1, found.straight_k)
    return found


def _clustered_alone(
    prepared: Prepared, settings: Settings, rows: Ints, k: int | None
) -> Work[Labelled | None]:
    if len(rows) < 2:
        raise DataError("It has only one row.")
    finds_k = settings.record.k_comes_from == "data"
    settings = replace(
        settings.unedited(),
        k=None if finds_k else k,
        height=None,
        parameters=_for_any_rows(settings),
    )
    fitted = yield from fitted_for(_rescaled(prepared, rows), settings)
    if finds_k and k and fitted.fit.tree:
        roots = fitted.fit.tree.roots(branches_for(fitted, settings, k), fitted.fit.min_size)
        fitted = replace(fitted, fit=replace(fitted.fit, roots=roots))
    parts = yield from labelled(fitted, settings)
    return parts if parts.k > 1 else None


def _for_any_rows(settings: Settings) -> Any:
    """The method's options, less the centres and limits that were chosen for all the rows."""
    method, parameters = settings.record, settings.parameters
    stale = {"start"} if method.implied_k(parameters) else set()
    if method.splits_identical_rows:
        stale |= {"min_size", "max_size"}
    defaults = values_of(method.parameters())
    return replace(parameters, **{name: defaults[name] for name in stale})


def _rescaled(prepared: Prepared, rows: Ints) -> Prepared:
    features, recipe, distance = prepared.features.take(rows), prepared.recipe, prepared.distance
    # Principal components keep their lengths, which are what weighs them.
    if features.given is None and not recipe.preparation.components:
        first = features.scaling
        again = fit_scaling(features.values, features.dimensions, recipe.preparation.scale, ())
        values = again.apply(features.values)
        if distance.undefined_rows is None or not len(distance.undefined_rows(values)[0]):
            shift, spread = first.shift + again.shift * first.spread, first.spread * again.spread
            scaling = replace(first, shift=shift, spread=spread)
            features = replace(features, values=values, scaling=scaling)
    return replace(prepared, features=features, space=distance.space(features, recipe.p))


def _spliced(found: Labelled, label: int, rows: Ints, parts: Labelled, note: Note) -> Fit:
    """The first part takes over the cluster's label. No one model describes the outcome."""
    old, new = found.fit, parts.fit
    assert old.labels is not None and new.labels is not None
    labels = old.labels.astype(np.int32)
    labels[rows] = np.r_[label, found.k : found.k + parts.k - 1, -1][new.labels]
    medoids = None
    if old.medoids is not None and new.medoids is not None:
        medoids = np.append(old.medoids, rows[new.medoids[1:]])
        medoids[label] = rows[new.medoids[0]]
    return Fit(
        labels=labels,
        tree=old.tree,
        min_size=old.min_size,
        medoids=medoids,
        chosen=old.chosen,
        notes=(*old.notes, note),
    )
