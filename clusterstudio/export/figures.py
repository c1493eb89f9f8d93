"""The report's scatter, tree and curve. Their size does not grow with the number of rows."""

from collections.abc import Callable, Sequence

import numpy as np

from clusterstudio.analysis.branches import Outline
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.fit import Curve
from clusterstudio.core.palette import color_of
from clusterstudio.export.chart import (
    FAINT,
    INK,
    LETTER,
    Chart,
    Scale,
    escaped,
    line_through,
    number_scale,
    round_ticks,
)

WIDTH = 880
Colors = Sequence[str]  # by cluster index, with that of noise last
MOST_MARKS = 4_000
_CELL = 3  # pixels
_SHADES = (0.4, 0.6, 0.8, 1.0)
_MOST_NUMBERED, _MOST_NAMED_LEAVES, _MOST_LEVELS = 30, 60, 24
_MIXED, _TRUNK = -2, "#7b8494"


def axis_scale(values: Floats, label: str, levels: Sequence[str]) -> Scale:
    if levels:
        ticks = list(enumerate(levels))[:: -(-len(levels) // _MOST_LEVELS)]
        return Scale(-0.5, len(levels) - 0.5, label, ticks)
    known = values[np.isfinite(values)]
    if not label or not len(known):
        return Scale(-0.6, 0.6, label)
    return number_scale(known.min(), known.max(), label, (0.04, 0.04))


def scatter(
    points: Floats, scales: tuple[Scale, Scale], members: Ints, centers: Floats, colors: Colors
) -> str:
    chart = Chart(*scales, (WIDTH, 500 if scales[1].ticks else 220))
    # In random order, so that no cluster lies on top of another.
    drawn = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(points).all(axis=1)))
    xs, ys = chart.x(points[drawn, 0]), chart.y(points[drawn, 1])
    (_marks if len(drawn) <= MOST_MARKS else _cells)(chart, xs, ys, members[drawn], colors)
    is_crowded = len(centers) > _MOST_NUMBERED or len(drawn) < 3 * len(centers)
    for at in np.flatnonzero(np.isfinite(centers).all(axis=1) & (not is_crowded)).tolist():
        x, y = float(chart.x(centers[at, 0])), float(chart.y(centers[at, 1]))
        chart.add("circle", cx=x, cy=y, r=11, fill="#fff", stroke=colors[at], stroke_width=2.5)
        chart.text(x, y + 4, str(at + 1), fill=INK, font_weight=700)
    return chart.svg("Scatter plot of the rows, coloured by cluster")


def _marks(chart: Chart, xs: Floats, ys: Floats, members: Ints, colors: Colors) -> None:
    radius = float(np.interp(len(xs), (30, 300, MOST_MARKS), (5.5, 3.8, 2.2)))
    chart.parts.append('<g fill-opacity=".78">')
    for x, y, member in zip(xs.tolist(), ys.tolist(), members.tolist(), strict=True):
        chart.add("circle", cx=x, cy=y, r=radius, fill=colors[member])
    chart.parts.append("</g>")


def _cells(chart: Chart, xs: Floats, ys: Floats, members: Ints, colors: Colors) -> None:
    """Each cell takes the colour of one of its rows, and is darker the more it holds."""
    cells = (ys // _CELL).astype(np.int64) * WIDTH + (xs // _CELL).astype(np.int64)
    tally = np.bincount(cells)
    owners = np.zeros(len(tally), np.int64)
    owners[cells] = members
    filled = np.flatnonzero(tally)
    depths = np.log(tally[filled]) / np.log(max(tally.max(), 2))
    shades = np.minimum((depths + 0.25 * (tally.max() < 20)) * len(_SHADES), len(_SHADES) - 1)
    names, places = np.unique(colors, return_inverse=True)
    inks = places[owners[filled]] * len(_SHADES) + shades.astype(np.int64)
    for ink in np.unique(inks).tolist():
        rows, columns = np.divmod(filled[inks == ink], WIDTH)
        across = np.diff(columns, prepend=-1) * _CELL - _CELL
        down = np.diff(rows, prepend=0) * _CELL
        moves = (
            f"m{dx} {dy}h{_CELL}" for dx, dy in zip(across.tolist(), down.tolist(), strict=True)
        )
        color, shade = divmod(ink, len(_SHADES))
        path = f"M0 {_CELL / 2}" + "".join(moves)
        chart.stroke(path, names[color], _CELL, stroke_opacity=_SHADES[shade])


def dendrogram(
    outline: Outline,
    members: Ints,
    colors: Colors,
    cut: float | None,
    name_of: Callable[[int], str] | None,
    is_guide: bool,
) -> str:
    """`members` and `name_of` go by leaf. A guide tree is grey: it did not make the clusters."""
    tree, n = outline.tree, outline.tree.n_leaves
    names = list(map(name_of, tree.order.tolist())) if name_of and n <= _MOST_NAMED_LEAVES else []
    foot = 12 + round(LETTER * min(20, max(map(len, names), default=0)))
    heights = number_scale(0, outline.top, tree.height_label, (0, 0.05))
    chart = Chart(Scale(0, n, f"{n:,} rows"), heights, (WIDTH, 330 + foot), foot)
    branches = outline.branches(chart.right - chart.left, k=min(len(colors), 100))
    in_order, edges = members[tree.order], branches.edges
    least, most = (how.reduceat(in_order, edges[:-1]) for how in (np.minimum, np.maximum))
    is_pure = (least == most) & (not is_guide)
    if not is_guide:  # a wedge of one cluster and some noise is that cluster's
        lowest = np.minimum.reduceat(np.where(in_order < 0, len(colors), in_order), edges[:-1])
        is_pure |= lowest == most
    owners = branches.spread_up(np.where(is_pure, most, _MIXED), _MIXED)
    inks = [_TRUNK if owner == _MIXED else colors[owner] for owner in owners.tolist()]
    xs, ys, sides = chart.x(branches.xs), chart.y(branches.heights), chart.x(edges.astype(float))
    wedges, lines = dict.fromkeys(inks, ""), dict.fromkeys(inks, "")
    for tip in np.flatnonzero(np.diff(edges) > 1).tolist():
        base = f"M{sides[tip]:.1f} {chart.bottom}H{sides[tip + 1]:.1f}"
        wedges[inks[tip]] += f"{base}L{xs[tip]:.1f} {ys[tip]:.1f}z"
    for merge, children in enumerate(branches.children.tolist(), branches.n_tips):
        for child in children:
            ink = inks[child if inks[merge] != _TRUNK else merge]
            lines[ink] += f"M{xs[child]:.1f} {ys[child]:.1f}V{ys[merge]:.1f}H{xs[merge]:.1f}"
    for ink in lines:
        if wedges[ink]:
            chart.add("path", d=wedges[ink], fill=ink, fill_opacity=0.6)
        if lines[ink]:
            chart.stroke(lines[ink], ink, 1.5 if n <= 200 else 1.1, stroke_linecap="round")
    _strip(chart, in_order, colors)
    for place, name in enumerate(names):
        x, y = float(chart.x(place + 0.5)) + 4, chart.bottom + 18
        turn = f"rotate(-90 {x:.1f} {y:.1f})"
        chart.text(x, y, escaped(name, 20), "end", transform=turn, font_size=11)
    if cut is not None:
        level = f"M{chart.left} {chart.y(cut):.1f}H{chart.right}"
        chart.stroke(level, INK, 1.2, stroke_dasharray="6 4")
    return chart.svg("Dendrogram, with the clusters' colours under its leaves")


def _strip(chart: Chart, in_order: Ints, colors: Colors) -> None:
    places = min(len(in_order), WIDTH)
    shown = in_order[((np.arange(places) + 0.5) * len(in_order) / places).astype(int)]
    starts = np.flatnonzero(np.diff(shown, prepend=_MIXED))
    sides = chart.left + np.append(starts, places) / places * (chart.right - chart.left)
    for start, left, right in zip(starts, sides[:-1], sides[1:], strict=True):
        chart.stroke(f"M{left:.1f} {chart.bottom + 8}H{right:.1f}", colors[shown[start]], 8)


def curve_against_k(curve: Curve, k: int) -> str:
    kept = curve.ks <= max(12, 2 * k + 2)
    ks = curve.ks[kept].astype(float)
    lines = {
        name: line[kept] for name, line in curve.lines.items() if np.isfinite(line[kept]).any()
    }
    if len(ks) < 2 or not lines:
        return ""
    every = np.concatenate(list(lines.values()))
    if curve.is_share:
        y = Scale(-0.03, 1.03, curve.measure, [(at / 4, f"{at / 4:.0%}") for at in range(5)])
    else:
        y = number_scale(np.nanmin(every), np.nanmax(every), curve.measure, (0.06, 0.08))
    low, high = ks[0] - 0.4, ks[-1] + 0.4
    ticks = [(at, f"{at:,.0f}") for at in round_ticks(low, high, 14, least_step=1)]
    chart = Chart(Scale(low, high, "Number of clusters", ticks), y, (WIDTH, 280))
    if low < k < high:
        chart.stroke(
            f"M{chart.x(k):.1f} {chart.top}V{chart.bottom}", INK, 1.2, stroke_dasharray="6 4"
        )
        chart.text(chart.x(k) + 7, chart.bottom - 8, f"k = {k:,}", "start", fill=INK)
    best = max(lines, key=lambda name: np.nanmax(lines[name]))
    for name in sorted(lines, key=lambda name: name == best):
        xs, ys = chart.x(ks), chart.y(lines[name])
        color = color_of(0) if name == best else "#c3c9d4"
        chart.stroke(line_through(xs, ys), color, 2.2 if name == best else 1.2)
        for at in np.flatnonzero(np.isfinite(ys) & (name == best and len(ks) <= 60)):
            chart.add("circle", cx=xs[at], cy=ys[at], r=3.5, fill=color, stroke="#fff")
    if len(lines) > 1:
        key = f"Blue: {escaped(best)}, the best model. Grey: the other {len(lines) - 1}."
        chart.text(chart.right - 4, chart.bottom - 8, key, "end", fill=FAINT)
    return chart.svg(f"{curve.measure} against the number of clusters")
