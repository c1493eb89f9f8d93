"""The key to a plot's colours, in its top right corner or in the room beside it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QLinearGradient, QPainter

from clusterstudio.core.words import figure
from clusterstudio.ui.theme import Colors, faded
from clusterstudio.ui.widgets.text import write

_WIDEST = 150


def legend_width(metrics: QFontMetrics, texts: list[str]) -> int:
    return min(_WIDEST, max(map(metrics.horizontalAdvance, texts[:40]), default=0)) + 34


def draw_legend(
    painter: QPainter, area: QRectF, entries: list[tuple[str, str]], colors: Colors
) -> None:
    line = painter.fontMetrics().height() + 2
    most = max(2, int((area.height() - 12) // line))
    if len(entries) > most:
        entries = [*entries[: most - 1], (f"and {len(entries) - most + 1:,} more", "transparent")]
    width = legend_width(painter.fontMetrics(), [text for text, _ in entries])
    box = _patch(painter, area, width, line * len(entries) + 8, colors)
    for at, (text, color) in enumerate(entries):
        top = box.top() + 4 + at * line
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(color))
        painter.drawEllipse(QPointF(box.left() + 13, top + line / 2), 4, 4)
        write(painter, QRectF(box.left() + 23, top, width - 26, line), text, colors.text)


def draw_ramp(
    painter: QPainter,
    area: QRectF,
    ramp: tuple[str, ...],
    ends: tuple[float, float],
    colors: Colors,
) -> None:
    texts, line = [figure(end, 3) for end in ends[::-1]], painter.fontMetrics().height()
    width = legend_width(painter.fontMetrics(), texts)
    box = _patch(painter, area, width, min(100, area.height()), colors)
    bar = QRectF(box.left() + 8, box.top() + 8, 9, box.height() - 16)
    gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
    gradient.setStops([(at / (len(ramp) - 1), QColor(color)) for at, color in enumerate(ramp)])
    painter.fillRect(bar, gradient)
    for text, top in zip(texts, (bar.top() - 3, bar.bottom() - line + 3), strict=True):
        write(painter, QRectF(box.left() + 23, top, width - 24, line), text, colors.text)


def _patch(painter: QPainter, area: QRectF, width: float, height: float, colors: Colors) -> QRectF:
    box = QRectF(area.right() - width, area.top(), width, height)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(colors.card, 0.88))
    painter.drawRoundedRect(box, 6, 6)
    return box
