"""Gathers what the report says, and writes it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from clusterstudio.analysis.branches import Outline
from clusterstudio.analysis.profiles import profiles_of
from clusterstudio.analysis.projection import project
from clusterstudio.analysis.typical import typical_rows
from clusterstudio.core.fit import Curve
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.words import count, listing
from clusterstudio.export import figures
from clusterstudio.export.atomic import replacing
from clusterstudio.export.report import Figure, Findings, page
from clusterstudio.pipeline.cutting import cut_count
from clusterstudio.pipeline.elbow import ready_curve
from clusterstudio.pipeline.guide import Guide, guide_for
from clusterstudio.pipeline.measures import measures
from clusterstudio.pipeline.methods_paragraph import methods_paragraph
from clusterstudio.pipeline.recommending import Recommendation
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.trust import trust_of
from clusterstudio.pipeline.verdict import Verdict, verdict_for
from clusterstudio.session.looks import COMPONENT, plane_for
from clusterstudio.session.state import State

_STAGE = "Writing the report"
_TYPICAL_ROWS = 3


def write_report(state: State, run: Run, path: Path) -> Work[None]:
    """What the window has worked out already is taken from the state."""
    result, seed = run.result, run.settings.seed
    colors = [state.color_of(number) for number in (*range(1, result.k + 1), 0)]
    guide = state.guide or run.fitted.guide
    if guide is None and result.fit.tree is None:
        guide = yield from quietly(guide_for(run.prepared.problem(seed=seed)), _STAGE)
    verdict = yield from verdict_for(run.prepared, seed)
    curve, advice = yield from _curve_and_advice(run, guide, verdict)
    trust = yield from trust_of(run)
    profiles = yield from profiles_of(result)
    typical = yield from _typical_rows(run)
    yield Step(_STAGE)
    drawn = [_scatter(state, run, colors)]
    yield Step(_STAGE)
    drawn.append(_tree(state, run, guide, colors))
    if curve is not None:
        remark = f", {curve.remark}" if curve.remark else ""
        caption = f"{curve.measure} for each number of clusters{remark}."
        drawn.append(Figure("How many?", figures.curve_against_k(curve, result.k), caption))
    findings = Findings(
        result=result,
        names=state.names,
        colors=colors,
        has_groups=verdict.has_groups,
        verdict=[verdict.headline, verdict.sentence, *advice],
        profiles=profiles,
        checks=trust.sentences,
        silhouettes=trust.silhouette.cluster_means if trust.silhouette else None,
        stability=trust.stability.words if trust.stability else [],
        typical=typical,
        notes=[*result.notes, *trust.column_notes],
        figures=drawn,
        methods=methods_paragraph(run),
        about=state.document.about,
    )
    with replacing(path) as file:
        file.write(page(findings).encode())


def _curve_and_advice(
    run: Run, guide: Guide | None, verdict: Verdict
) -> Work[tuple[Curve | None, list[str]]]:
    curve, advice, k = ready_curve(run), [], run.result.k
    for item in measures(run, guide, verdict):
        if isinstance(item, Step):
            yield item
        elif isinstance(item, Curve):
            curve = curve or item
        elif isinstance(item, Recommendation) and verdict.has_groups:
            advice = [item.reason] + [f"This report shows {count(k, 'cluster')}."] * (item.k != k)
    return curve, advice


def _typical_rows(run: Run) -> Work[list[str]]:
    table = run.result.table
    if table.name_column is None:
        return []
    typical = yield from typical_rows(run.result, run.prepared.space, _TYPICAL_ROWS)
    return [listing(map(table.row_name, rows.tolist())) for rows in typical]


def _scatter(state: State, run: Run, colors: figures.Colors) -> Figure:
    prepared, result = run.prepared, run.result
    projection = state.projection or project(prepared.features, prepared.distance, prepared.space)
    plane = plane_for(prepared, projection, replace(state.document.look, color=""))
    x, y = (figures.axis_scale(axis.values, axis.label, axis.levels) for axis in (plane.x, plane.y))
    means = plane.means(result.members, result.k)
    caption = "Each point is a row; a numbered ring marks the mean of each group."
    if len(result.features) > figures.MOST_MARKS:
        caption += " Darker cells hold more rows."
    if plane.x.key.startswith(COMPONENT):
        caption += (
            " The axes are the directions in which the rows differ most, so groups that overlap "
            "here may still lie apart in other directions."
        )
    svg = figures.scatter(plane.points, (x, y), result.members, means, colors)
    return Figure("The rows at a glance", svg, caption, has_legend=True)


def _tree(state: State, run: Run, guide: Guide | None, colors: figures.Colors) -> Figure:
    result, tree = run.result, run.result.fit.tree
    leaves, cut = np.arange(len(result.features)), None
    caption = "Rows that are alike join low down; long stems stand for distinct groups."
    if tree is None:
        assert guide is not None
        tree, leaves = guide.tree, guide.leaves
        caption += (
            f" This is a guide tree (Ward's, of {count(len(leaves), 'row')}): the groups were "
            "found by another method, and the strip under it shows them."
        )
    outline = state.outline if state.outline and state.outline.tree is tree else Outline(tree)
    is_straight = not (run.settings.split or run.settings.merge)
    if is_straight and (branches := cut_count(run.fitted, run.settings)):
        height = run.settings.height
        cut = outline.height_for(branches) if height is None else height
        caption += " The dashed line is the cut."
    table, rows = result.table, result.features.rows[leaves]
    name_of = (lambda leaf: table.row_name(int(rows[leaf]))) if table.name_column else None
    is_guide = tree is not result.fit.tree
    svg = figures.dendrogram(outline, result.members[leaves], colors, cut, name_of, is_guide)
    return Figure("The tree", svg, caption)
