"""The key to a plot's colours, in its right margin."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from clusterstudio.core.words import figure
from clusterstudio.session.state import State
from clusterstudio.ui.views.plot import Plot
from clusterstudio.ui.widgets.text import write

Entries = list[tuple[str, str]]  # text, colour
_INDENT = 26


def cluster_entries(state: State) -> Entries:
    if (result := state.result) is None:
        return []
    numbers = [*range(1, result.k + 1), *[0] * bool(result.n_noise)]
    numbered = {number: f"{number}. {name}" for number, name in state.names.items()}
    return [(numbered.get(one) or state.title_of(one), state.color_of(one)) for one in numbers]


def legend_width(plot: Plot, texts: list[str]) -> float:
    widest = max(map(plot.left.metrics.horizontalAdvance, texts[:40]), default=-_INDENT)
    most = 0.2 * plot.width() if plot.is_figure else 11 * plot.left.metrics.height()
    return min(widest, most) + _INDENT + 4


def draw_legend(
    plot: Plot, painter: QPainter, entries: Entries, corner: QPointF | None = None
) -> None:
    """`corner` is its place in a margin that holds something else as well."""
    after, top = (corner.x(), corner.y()) if corner else (0, 0)
    line, left = painter.fontMetrics().height() + 2, plot.area.width() + after
    most = max(2, int((plot.area.height() - top) // line))
    if len(entries) > most:
        entries = [*entries[: most - 1], (f"+{len(entries) - most + 1:,}", "transparent")]
    width = legend_width(plot, [text for text, _ in entries]) - _INDENT
    for at, (text, color) in enumerate(entries):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(color))
        painter.drawEllipse(QPointF(left + 16, top + (at + 0.5) * line), 4, 4)
        write(painter, QRectF(left + _INDENT, top + at * line, width, line), text, plot.colors.text)


def draw_ramp(
    plot: Plot,
    painter: QPainter,
    ramp: tuple[str, ...],
    ends: tuple[float, float],
    after: float = 0,
) -> None:
    """`after` is the part of the margin that is taken already."""
    line = painter.fontMetrics().height()
    bar = QRectF(plot.area.width() + after + 11, 3, 9, min(110, plot.area.height() - 6))
    gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
    gradient.setStops([(at / (len(ramp) - 1), QColor(color)) for at, color in enumerate(ramp)])
    painter.fillRect(bar, gradient)
    for end, top in zip(ends, (bar.bottom() - line + 3, bar.top() - 3), strict=True):
        write(painter, QRectF(bar.right() + 5, top, 90, line), figure(end, 3), plot.colors.text)
