"""Labels and tips in which the user's text stays text; Qt would otherwise guess at HTML."""

import html

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QTextLayout,
)
from PySide6.QtWidgets import QLabel, QSizePolicy

from clusterstudio.ui.theme import set_role

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTER = Qt.AlignmentFlag.AlignCenter
_ONE_LINE = int(Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip)
TOP_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop


def tip(*lines: str) -> str:
    """A tooltip that wraps."""
    shown = "<br>".join(html.escape(line) for line in lines if line)
    return f"<qt>{shown}</qt>" if shown else ""


def tip_table(title: str, rows: list[tuple[str, str]], most: int = 14) -> str:
    if len(rows) > most + 1:
        rows = [*rows[:most], (f"and {len(rows) - most:,} more", "")]
    cells = "".join(
        f"<tr><td>{html.escape(name[:60])}&nbsp;&nbsp;</td>"
        f"<td align=right>{html.escape(value[:60])}</td></tr>"
        for name, value in rows
    )
    return (
        f"<qt><b>{html.escape(title[:120])}</b><table style='white-space:pre'>{cells}</table></qt>"
    )


def literal(text: str) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", wraps: bool = False) -> QLabel:
    made = QLabel(text, wordWrap=wraps)
    made.setTextFormat(Qt.TextFormat.PlainText)
    set_role(made, role)
    return made


def resized(font: QFont, factor: float = 1.0, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def shortened(name: str, metrics: QFontMetrics | QFontMetricsF, width: float) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(width))


def write(
    painter: QPainter, box: QRectF, text: str, color: str, align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line, cut short where it does not fit."""
    painter.setPen(QColor(color))
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, int(align) | _ONE_LINE, fitting)


def wrapped(text: str, font: QFont, width: float, most: int) -> list[str]:
    """At most so many lines; the last holds all the rest."""
    layout = QTextLayout(text, font)
    lines: list[str] = []
    units = text.encode("utf-16-le", "replace")  # Qt counts in these
    layout.beginLayout()
    while len(lines) < most and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        end = None if len(lines) == most - 1 else 2 * (line.textStart() + line.textLength())
        lines.append(units[2 * line.textStart() : end].decode("utf-16-le", "replace").strip())
    layout.endLayout()
    return lines


class Elided(QLabel):
    """Keeps its height whatever it says, so that nothing jumps; the tooltip has the whole text."""

    def __init__(self, text: str = "", role: str = "", lines: int = 1) -> None:
        super().__init__()
        self._lines = lines
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        set_role(self, role)
        self.setText(text)

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text)
            self.setToolTip(tip(text))

    def sizeHint(self) -> QSize:
        return QSize(40, self._lines * self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        lines = wrapped(self.text(), self.font(), self.width(), self._lines)
        step, ink = self.fontMetrics().lineSpacing(), self.palette().windowText().color().name()
        at_top = self.alignment() & Qt.AlignmentFlag.AlignTop
        top = 0 if at_top else (self.height() - step * len(lines)) / 2
        with QPainter(self) as painter:
            for at, line in enumerate(lines):
                box = QRectF(0, top + at * step, self.width(), step)
                write(painter, box, line, ink, self.alignment())
