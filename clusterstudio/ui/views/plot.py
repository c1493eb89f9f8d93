"""What every plot shares: pyqtgraph's axes and range, one layer that paints, and the mouse.

A plot paints itself in pixels, in `draw`. An item for each point or branch would be far too slow.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QToolTip, QWidget

from clusterstudio.core.arrays import Floats
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.theme import LIGHT, Colors, colors, faded
from clusterstudio.ui.views.axes import Axis
from clusterstudio.ui.widgets.parts import tool
from clusterstudio.ui.widgets.text import CENTER, RIGHT, resized, write

Range = tuple[float, float]
_FAR = 1e6  # pixels; Qt's painter overflows beyond this
_CLICK_SLACK = 4
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


def pen(color: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(color), width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)


def polygon(xs: Any, ys: Any) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in zip(np.ravel(xs), np.ravel(ys), strict=True)])


def padded(low: float, high: float, share: float = 0.06) -> Range:
    margin = share * (high - low) or max(abs(low) * 0.05, 1.0)
    return low - margin, high + margin


def _within_reach(pixels: Any) -> Any:
    return np.minimum(np.maximum(pixels, -_FAR), _FAR)  # np.clip is slow on a few values


class _Layer(QGraphicsItem):
    def __init__(self, parent: QGraphicsItem, draw: Callable[[QPainter], None]) -> None:
        super().__init__(parent)
        self._draw = draw

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, _FAR, _FAR)

    def paint(self, painter: QPainter, option: object, widget: QWidget | None = None) -> None:
        self._draw(painter)


class Plot(pg.PlotWidget):
    """As a figure, it is white, has a legend, and leaves out what is only there to be handled."""

    zooms = (True, True)
    grid_lines = (True, True)
    inquiry = ""  # the finding that it draws, which must be there before it is exported

    def __init__(self, session: Session, name: str, is_figure: bool = False) -> None:
        bottom, left = Axis("bottom"), Axis("left")
        super().__init__(axisItems={"bottom": bottom, "left": left}, enableMenu=False)
        self.session, self.state, self.is_figure = session, State(), is_figure
        self.bottom, self.left, self.box = bottom, left, self.getPlotItem().getViewBox()
        self.home: tuple[Range, Range] = ((0, 1), (0, 1))
        self.message = ""  # shown instead of the plot
        self.lowest_painted = _FAR  # of the part that is being painted
        self._ticks: Sequence[list[float]] = ([], [])
        self._press: QPointF | None = None
        self._last = self._pointer = QPointF()
        self._has_moved = self._is_panning = self._is_laying_out = False
        self._layers = (
            _Layer(self.box, self._paint_area),
            _Layer(self.getPlotItem(), self._paint_margins),
        )
        self._resting = QTimer(self, singleShot=True, interval=130)
        self._resting.timeout.connect(self._show_tip)
        self._whole = tool("Show all", "arrows-out", self.show_all)
        self._whole.setParent(self)
        self._whole.hide()
        self.setAccessibleName(name)
        self.setMinimumSize(120, 70)
        self.getPlotItem().hideButtons()
        self.set_margins()
        self.box.disableAutoRange()
        self.box.sigResized.connect(self.lay_out_axes)
        self.restyle()
        Follower(self, session, self._follow)

    # For each plot to fill in; positions are pixels from the top left of the plotting area

    def refresh(self, old: State, new: State) -> None:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def draw_margins(self, painter: QPainter) -> None:
        pass

    def tip_at(self, at: QPointF) -> str:
        return ""

    def hovered(self, at: QPointF) -> None:
        pass

    def clicked(self, at: QPointF, adding: bool) -> None:
        pass

    def dragged(self, start: QPointF, at: QPointF, is_first: bool) -> None:
        pass

    def dropped(self, adding: bool) -> None:
        pass

    def menu_at(self, at: QPointF) -> None:
        pass

    # Range

    @property
    def area(self) -> QRectF:
        return QRectF(0, 0, max(self.box.width(), 1), max(self.box.height(), 1))

    @property
    def ranges(self) -> tuple[Range, Range]:
        across, up = self.box.viewRange()
        return tuple(across), tuple(up)

    def x_pixels(self, xs: Any) -> Any:
        low, high = self.ranges[0]
        return _within_reach((xs - low) * (max(self.box.width(), 1) / (high - low)))

    def y_pixels(self, ys: Any) -> Any:
        low, high = self.ranges[1]
        return _within_reach((high - ys) * (max(self.box.height(), 1) / (high - low)))

    def pixels(self, points: Floats) -> Floats:
        return np.stack([self.x_pixels(points[..., 0]), self.y_pixels(points[..., 1])], axis=-1)

    def values_at(self, at: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top) = self.ranges
        across, down = at.x() / self.area.width(), at.y() / self.area.height()
        return left + across * (right - left), top - down * (top - bottom)

    def place_of(self, x: float, y: float) -> QPointF:
        """In the widget's own pixels."""
        return self.box.scenePos() + QPointF(self.x_pixels(x), self.y_pixels(y))

    def set_home(self, across: Range, up: Range) -> None:
        self.home = (across, up)
        self.show_all()

    def show_all(self) -> None:
        self.zoom_to(*self.home)

    def zoom_to(self, across: Range, up: Range) -> None:
        self.box.setRange(xRange=across, yRange=up, padding=0)
        self._whole.setVisible((across, up) != self.home and not self.is_figure)
        self.lay_out_axes()

    def _bounded(self, side: int, low: float, high: float) -> Range:
        first, last = self.home[side]
        if not self.zooms[side] or high - low >= last - first:
            return self.home[side]
        if high - low < 1e-7 * (last - first):
            return self.ranges[side]
        shift = max(first - low, 0) + min(last - high, 0)
        return low + shift, high + shift

    def lay_out_axes(self) -> None:
        if self._is_laying_out:
            return
        self._is_laying_out = True
        self.left.name_room = 0.33 * self.width() * self.is_figure
        for axis in (self.bottom, self.left):
            axis.setVisible(not self.message)
        for _ in range(2):  # each axis's thickness takes from the other's length
            across, up = self.ranges
            self._ticks = (
                self.bottom.lay_out(*across, self.area.width()),
                self.left.lay_out(*up, self.area.height()),
            )
            self.getPlotItem().layout.activate()
        self._is_laying_out = False
        self._whole.move(int(self.box.scenePos().x()) + 2, 8)
        self.redraw()

    # Painting

    @property
    def colors(self) -> Colors:
        return LIGHT if self.is_figure else colors()

    def restyle(self) -> None:
        self.small_font = resized(self.font(), 1.0 if self.is_figure else 0.92)
        self.setBackground(self.colors.card)
        for axis in (self.bottom, self.left):
            axis.restyle(self.colors, self.small_font)
        self.lay_out_axes()

    def changeEvent(self, event: QEvent) -> None:
        is_about_looks = event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange)
        if is_about_looks and "_whole" in vars(self):
            self.restyle()
        super().changeEvent(event)

    def redraw(self) -> None:
        self.viewport().update()

    def redraw_area(self, height: float | None = None) -> None:
        """Where the axes and margins stay as they are, and so does all below `height`."""
        box = QRectF(0, 0, self.area.width(), height or self.area.height())
        self.viewport().update(box.translated(self.box.scenePos()).toAlignedRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        self.lowest_painted = event.rect().bottom() - self.box.scenePos().y()
        super().paintEvent(event)
        self.lowest_painted = _FAR

    def _follow(self, old: State, new: State) -> None:
        self.state, message = new, self.message
        self.refresh(old, new)
        if self.message != message:
            self.lay_out_axes()

    def set_margins(self, top: float = 0, right: float = 0) -> None:
        """Room outside the plotting area, for `draw_margins`."""
        self.getPlotItem().layout.setContentsMargins(0, max(top, 7), max(right, 10), 0)

    def _paint_margins(self, painter: QPainter) -> None:
        if self.is_figure:
            painter.setClipping(False)  # Qt's SVG writer would keep the plotting area's clip
        if not self.message:
            painter.translate(self.box.pos())
            painter.setFont(self.small_font)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw_margins(painter)

    def _paint_area(self, painter: QPainter) -> None:
        area = self.area
        painter.setFont(self.small_font)
        if self.message:
            painter.setPen(QColor(self.colors.muted))
            painter.drawText(
                area.adjusted(16, 0, -16, 0), CENTER | Qt.TextFlag.TextWordWrap, self.message
            )
            return
        painter.setPen(pen(self.colors.grid))
        for x in self.x_pixels(np.array(self._ticks[0] * self.grid_lines[0])).tolist():
            painter.drawLine(QLineF(x, 0, x, area.height()))
        for y in self.y_pixels(np.array(self._ticks[1] * self.grid_lines[1])).tolist():
            painter.drawLine(QLineF(0, y, area.width(), y))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.draw(painter)

    def pill(self, painter: QPainter, at: QPointF, text: str, fill: str, ink: str) -> QRectF:
        """A short text on a rounded patch, centred on a point but kept inside the plot."""
        metrics, area = painter.fontMetrics(), self.area
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 14, metrics.height() + 3)
        box.moveCenter(at)
        box.moveLeft(max(0, min(box.left(), area.width() - box.width())))
        box.moveTop(max(0, min(box.top(), area.height() - box.height())))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        write(painter, box, text, ink, CENTER)
        return box

    def write_upright(
        self, painter: QPainter, names: Sequence[str], xs: Floats, top: float, length: float
    ) -> None:
        """Names that hang from `top`, read from below."""
        painter.save()
        painter.setFont(resized(self.small_font, 0.88))
        painter.rotate(-90)
        ink = self.colors.muted
        for x, name in zip(xs.tolist(), names, strict=True):
            write(painter, QRectF(-top - length, x - 10, length, 20), name, ink, RIGHT)
        painter.restore()

    def veil(self, painter: QPainter) -> None:
        """Marks what has been drawn as out of date."""
        painter.fillRect(self.area, faded(self.colors.card, 0.6))

    # Mouse: the left button is each plot's own; the others and Alt pan, and the wheel zooms

    def _inside(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        return event.position() - self.box.scenePos()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press = self._last = self._inside(event)
        self._has_moved = False
        has_alt = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
        self._is_panning = event.button() != Qt.MouseButton.LeftButton or has_alt
        self._resting.stop()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = at = self._inside(event)
        if self.message:
            return
        if self._press is None:
            self.hovered(at)
            self._resting.start()
        elif self._has_moved or (at - self._press).manhattanLength() > _CLICK_SLACK:
            is_first, self._has_moved = not self._has_moved, True
            if self._is_panning:
                shifts = np.subtract(self.values_at(self._last), self.values_at(at))
                self.zoom_to(*(self._bounded(s, *(shifts[s] + self.ranges[s])) for s in (0, 1)))
            else:
                self.dragged(self._press, at, is_first)
            self._last = at

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        adding = bool(event.modifiers() & _ADDING)
        if press is not None and self._has_moved and not self._is_panning:
            self.dropped(adding)  # even if a message has taken the plot's place meanwhile
            self.session.end_drag()
        elif press is None or self.message:
            return
        elif not self._has_moved and event.button() == Qt.MouseButton.RightButton:
            self.menu_at(press)
        elif not self._has_moved and not self._is_panning:
            self.clicked(press, adding)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_all()

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor, pivot = 0.9985 ** event.angleDelta().y(), self.values_at(self._inside(event))
        ends = [[at + (end - at) * factor for end in self.ranges[s]] for s, at in enumerate(pivot)]
        self.zoom_to(self._bounded(0, *ends[0]), self._bounded(1, *ends[1]))

    def keyPressEvent(self, event: Any) -> None:
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._resting.stop()

    def _show_tip(self) -> None:
        is_inside = self.area.contains(self._pointer) and not self.message
        place = self.mapToGlobal((self._pointer + self.box.scenePos()).toPoint())
        QToolTip.showText(place, self.tip_at(self._pointer) if is_inside else "", self)
