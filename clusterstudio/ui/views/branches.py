"""Paints the parts of a tree that `Outline.branches` has chosen."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter

from clusterstudio.analysis.branches import Branches
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.ui.theme import faded
from clusterstudio.ui.views.plot import pen


def draw_branches(
    painter: QPainter,
    branches: Branches,
    xs: Floats,
    ys: Floats,
    edges: Floats,
    floor: float,
    inks: Ints,
    colors: Sequence[str],
    n_nodes: int,
) -> None:
    """Places are in pixels, and part i has colors[inks[i]]. Nodes from n_nodes on are not drawn."""
    n_tips, (left, right) = branches.n_tips, branches.children.T
    is_real = branches.nodes < n_nodes
    merges = np.flatnonzero(is_real[n_tips:])
    left, right, merges = left[merges], right[merges], merges + n_tips
    # A leg has the colour of the branch under it, and the bar that of the merge.
    lines = np.r_[
        np.c_[xs[left], ys[left], xs[left], ys[merges]],
        np.c_[xs[right], ys[right], xs[right], ys[merges]],
        np.c_[xs[left], ys[merges], xs[right], ys[merges]],
    ]
    line_inks = np.r_[inks[left], inks[right], inks[merges]]
    room = (edges[-1] - edges[0]) / branches.edges[-1]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for ink in np.unique(line_inks).tolist():
        stroke = pen(colors[ink], 2 if room > 16 else 1)
        stroke.setCapStyle(Qt.PenCapStyle.SquareCap)
        painter.setPen(stroke)
        painter.drawLines([QLineF(*line) for line in lines[line_inks == ink].tolist()])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    is_wedge = (np.diff(branches.edges) > 1) & is_real[:n_tips] & (np.diff(edges) > 0)
    for at in np.flatnonzero(is_wedge).tolist():
        inset = min(0.5, (edges[at + 1] - edges[at]) / 4)
        feet = QPointF(edges[at] + inset, floor), QPointF(edges[at + 1] - inset, floor)
        painter.setBrush(faded(colors[inks[at]], 0.75))
        painter.drawConvexPolygon([QPointF(xs[at] + 0.5, ys[at]), *feet])
