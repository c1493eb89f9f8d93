"""The last stage: cut the tree if there is one, number the clusters, and measure them."""

from typing import Any

import numpy as np

from clusterstudio.analysis.spread import group_spreads, is_estimate
from clusterstudio.core.arrays import Floats
from clusterstudio.core.cut import pooled
from clusterstudio.core.notes import Note
from clusterstudio.core.options import Choice, options_of
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Work
from clusterstudio.kernels.moments import moments
from clusterstudio.pipeline.fitting import Fitted, with_min_size
from clusterstudio.pipeline.inside import divided
from clusterstudio.pipeline.labelling import Labelled, labelled
from clusterstudio.pipeline.remarks import on_category_echo, on_outliers
from clusterstudio.pipeline.settings import Settings

_SAMPLED = Note("Spreads within clusters are estimated from samples of their rows.")
_K_UNUSED = Note("This method finds the number of clusters itself, so k is not used.")


def result_for(fitted: Fitted, settings: Settings) -> Work[Result]:
    fitted = with_min_size(fitted, settings)
    prepared, features = fitted.prepared, fitted.prepared.features
    found = yield from divided(prepared, settings, (yield from labelled(fitted, settings)))
    within, total, notes = yield from _spreads(fitted, found)
    if settings.k is not None and settings.record.k_comes_from == "data":
        notes.append(_K_UNUSED)
    order, resolved = found.order(features.rows), _resolved(fitted, settings, found.straight_k)
    result = Result(
        table=prepared.table,
        features=features,
        fit=found.fit,
        fit_order=order,
        asked=settings.given(),
        settings=resolved,
        title=_title(fitted, settings, resolved),
        within=within[order],
        total=total,
        cut=found.cut,
    )
    notes += on_outliers(result) + on_category_echo(result)
    every = (*features.notes, *found.fit.notes, *notes, *prepared.table.notes)
    # Not replace(), which would forget what the remarks have just worked out.
    object.__setattr__(result, "notes", tuple(sorted(every, key=lambda note: not note.warning)))
    return result


def _spreads(fitted: Fitted, found: Labelled) -> Work[tuple[Floats, float, list[Note]]]:
    """W of each cluster; T, the spread of all the clustered rows as one group; and a note."""
    space, cut, spreads = fitted.prepared.space, found.cut, fitted.spreads
    labels, is_rough = found.fit.labels, fitted.is_approximate
    notes = [_SAMPLED] if is_estimate(space, is_rough) else []
    if cut is not None and spreads is not None and cut.sizes.sum() == len(space):
        return spreads[cut.roots], float(spreads[-1]), notes if is_rough else []
    assert labels is not None
    if not found.k:
        return np.zeros(0), 0.0, []
    if space.is_euclidean:
        parts = cut.point_moments() if cut else moments(space.points, labels, found.k)
        return parts.squares.sum(axis=1), float(pooled(parts, np.zeros(1, int)).squares.sum()), []
    within = yield from group_spreads(space, labels, found.k, is_rough)
    total = yield from group_spreads(space, np.minimum(labels, 0), 1, is_rough)
    return within, float(total[0]), notes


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
