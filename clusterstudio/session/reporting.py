"""Gathers what the report says, and writes it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from clusterstudio.analysis.branches import Outline
from clusterstudio.analysis.profiles import profiles_of
from clusterstudio.analysis.projection import project
from clusterstudio.core.arrays import Ints
from clusterstudio.core.fit import Curve
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.words import count, listing
from clusterstudio.export import figures
from clusterstudio.export.atomic import replacing
from clusterstudio.export.report import Figure, Findings, Listing, page
from clusterstudio.pipeline.comparing import comparison_table
from clusterstudio.pipeline.cutting import cut_count
from clusterstudio.pipeline.elbow import ready_curve
from clusterstudio.pipeline.guide import Guide, guide_for
from clusterstudio.pipeline.methods_paragraph import methods_paragraph
from clusterstudio.pipeline.recommending import Recommendation
from clusterstudio.pipeline.run import Run
from clusterstudio.session.inquiries import INQUIRIES
from clusterstudio.session.looks import COMPONENT, MAP, plane_for
from clusterstudio.session.state import Finding, State

_STAGE = "Writing the report"
_TYPICAL_ROWS = 3


def with_findings(state: State, *names: str) -> Work[State]:
    """The state once these inquiries have ended; what the window has found already is kept."""
    assert state.run is not None
    run = state.run
    for name in names:
        known, inquiry, value = state.finding(name), INQUIRIES[name], None
        if known and known.has_ended and not known.refusal:
            continue
        for item in inquiry.work(state, run):
            if isinstance(item, Step):
                yield item
            else:
                value = item
        finding = Finding(inquiry.basis, state.grounds(inquiry.basis), value, has_ended=True)
        state = replace(state, findings={**state.findings, name: finding})
    return state


def scatter_needs(state: State) -> list[str]:
    look = state.document.look
    return ["map"] * any(key.startswith(MAP) for key in (look.x, look.y))


def write_report(state: State, run: Run, path: Path) -> Work[None]:
    result = run.result
    colors = [state.color_of(number) for number in (*range(1, result.k + 1), 0)]
    guide = state.guide or run.fitted.guide
    if guide is None and result.fit.tree is None:
        guide = yield from quietly(guide_for(run.prepared.problem(seed=run.settings.seed)), _STAGE)
    needed = ["verdict", "measures", "trust", "contenders", *scatter_needs(state)]
    needed += ["typical"] * bool(result.table.name_column)
    state = yield from with_findings(replace(state, guide=guide), *needed)
    verdict, trust, measured = map(state.found, ("verdict", "trust", "measures"))
    curve = ready_curve(run) or next((one for one in measured if isinstance(one, Curve)), None)
    advice = [one for one in measured if isinstance(one, Recommendation)]
    sentences = [one.reason for one in advice if verdict.has_groups]
    if verdict.has_groups and verdict.k != result.k:
        sentences.append(f"This report shows {count(result.k, 'cluster')}.")
    profiles = yield from profiles_of(result)
    typical = [
        listing(map(result.table.row_name, rows[:_TYPICAL_ROWS].tolist()))
        for rows in (state.found("typical") if result.table.name_column else ())
    ]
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
        verdict=[verdict.headline, verdict.sentence, *sentences],
        profiles=profiles,
        checks=trust.sentences,
        silhouettes=trust.silhouette.cluster_means if trust.silhouette else None,
        stability=trust.stability.words if trust.stability else [],
        typical=typical,
        notes=[*result.notes, *trust.column_notes],
        figures=drawn,
        methods=methods_paragraph(run),
        about=state.document.about,
        tables=_tables(state),
    )
    with replacing(path) as file:
        file.write(page(findings).encode())


def _tables(state: State) -> list[Listing]:
    *measured, advice = state.found("measures")
    picks = [[one.measure, f"{one.pick:,}"] for one in measured if getattr(one, "pick", None)]
    others = state.found("contenders") or ()
    remark = "".join({f" Measured {one.remark}." for one in others if one.remark})
    return [
        Listing("What each measure picks", [["Measure", "k"], *picks], " ".join(advice.sentences)),
        Listing(
            "Other methods",
            comparison_table(others),
            f"Agreement is the adjusted Rand index: 1 is the same grouping, 0 is chance.{remark}",
        ),
    ]


def _scatter(state: State, run: Run, colors: figures.Colors) -> Figure:
    prepared, result = run.prepared, run.result
    projection = state.projection or project(prepared.features, prepared.distance, prepared.space)
    tsne = state.found("map")
    plane = plane_for(prepared, projection, state.document.look, tsne and tsne.coordinates)
    assert plane is not None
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
    leaves: Ints = np.arange(len(result.features))
    cut = None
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
