"""A measure against k, with its own pick and the present k marked. A click sets k."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from clusterstudio.core.arrays import Floats
from clusterstudio.core.fit import Curve
from clusterstudio.core.palette import color_of
from clusterstudio.core.words import figure
from clusterstudio.session import commands
from clusterstudio.session.cells import why_waiting
from clusterstudio.session.curves import recommendation, shown_curve
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.theme import faded
from clusterstudio.ui.views.axes import percentages, tick_texts
from clusterstudio.ui.views.plot import Plot, padded, pen, polygon
from clusterstudio.ui.widgets.text import CENTER, LEFT, RIGHT, tip, tip_table, write

_LAST_KS = (10, 15, 20, 30, 50, 100, 200, 500, 1000, 2000)
_BENDS = ("Variance explained", "Sum of squares")
_NAMED_LINES = 3


class Elbow(Plot):
    zooms = (False, False)
    grid_lines = (False, True)

    def __init__(self, session: Session, is_figure: bool = False) -> None:
        super().__init__(session, "Measure against k", is_figure)
        self.curve: Curve | None = None
        self._k: int | None = None
        self._gesture: object = None
        self.bottom.title, self.bottom.least_step, self.bottom.least = "Clusters, k", 1, 1
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def refresh(self, old: State, new: State) -> None:
        curve, k = shown_curve(new), commands.shown_k(new)
        if curve is not None and not any(np.isfinite(line).any() for line in curve.lines.values()):
            curve = None
        if curve is None:
            self.message = " " if new.refusal else why_waiting(new, "measures", "Trying each k…")
        elif curve is not self.curve or k != self._k or new.has_news(old, "measures"):
            self.message = ""
            if self._gesture is None:
                self._frame(curve, k or 1)
            self.redraw_area()
        self.curve, self._k = curve, k

    def _frame(self, curve: Curve, k: int) -> None:
        wanted = 1.25 * max(k, curve.pick or 1)
        last = next((last for last in _LAST_KS if last >= wanted), _LAST_KS[-1])
        if curve.pick is not None and not self.state.activity:
            last = min(last, max(int(curve.ks[-1]), min(k, last), 2))
        values = np.array(list(curve.lines.values()))[:, curve.ks <= last]
        if curve.errors is not None:
            values = values + np.outer([-1, 1], curve.errors[curve.ks <= last])
        known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        low = np.quantile(known, 0.1) if len(curve.lines) > _NAMED_LINES else known.min()
        self.left.wording = percentages if curve.is_share else tick_texts
        self.left.title = curve.measure if self.is_figure else ""
        up = (-0.05, 1.09) if curve.is_share else padded(float(low), float(known.max()), 0.14)
        if (home := (padded(1, last, 0.05), up)) != self.home or curve is not self.curve:
            self.set_home(*home)

    def _best(self, curve: Curve) -> Floats:
        return np.fmax.reduce(np.array(list(curve.lines.values())))

    def draw(self, painter: QPainter) -> None:
        if (curve := self.curve) is None:
            return
        self._draw_rule_of_thumb(painter)
        seen = curve.ks <= self.ranges[0][1] + 50
        xs, best = self.x_pixels(curve.ks[seen]), self._best(curve)
        ranked = sorted(
            curve.lines, key=lambda name: -np.fmax.reduce(curve.lines[name], initial=-np.inf)
        )
        for rank, name in reversed(list(enumerate(ranked))):
            color = self.colors.accent if rank == 0 else color_of(rank)
            ys = self.y_pixels(curve.lines[name][seen])
            self._draw_line(painter, xs, ys, color if rank < _NAMED_LINES else None)
            if name and rank < _NAMED_LINES:
                line = painter.fontMetrics().height()
                top = self.area.height() - line * (min(len(ranked), _NAMED_LINES) - rank)
                write(painter, QRectF(0, top, self.area.width(), line), name, color, RIGHT)
        if curve.errors is not None:
            painter.setPen(pen(self.colors.accent))
            lows, highs = (self.y_pixels(best + side * curve.errors)[seen] for side in (-1, 1))
            painter.drawLines([QLineF(*ends) for ends in np.c_[xs, lows, xs, highs].tolist()])
        self._draw_marks(painter, curve, best)

    def _draw_line(self, painter: QPainter, xs: Floats, ys: Floats, color: str | None) -> None:
        xs, ys = xs[np.isfinite(ys)], ys[np.isfinite(ys)]
        painter.setPen(pen(color, 1.8) if color else pen(faded(self.colors.faint, 0.6)))
        painter.drawPolyline(polygon(xs, ys))
        if color and self.ranges[0][1] < self.area.width() / 7:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(color))
            for x, y in zip(xs, ys, strict=True):
                painter.drawEllipse(QPointF(x, y), 2.4, 2.4)

    def _draw_rule_of_thumb(self, painter: QPainter) -> None:
        advice = recommendation(self.state)
        if advice and advice.rule_of_thumb < self.ranges[0][1] and advice.rule_of_thumb != self._k:
            x, height = self.x_pixels(advice.rule_of_thumb), self.area.height()
            painter.setPen(pen(self.colors.border, 1, dashed=True))
            painter.drawLine(QLineF(x, 0, x, height))
            if self.curve and len(self.curve.lines) == 1:
                box = QRectF(min(max(0, x - 24), self.area.width() - 48), height - 16, 48, 16)
                write(painter, box, "√(n/2)", self.colors.faint, CENTER)

    def _draw_marks(self, painter: QPainter, curve: Curve, best: Floats) -> None:
        colors, values = self.colors, dict(zip(curve.ks.tolist(), best.tolist(), strict=True))
        if self._k is not None:
            x = self.x_pixels(self._k)
            painter.setPen(pen(colors.accent, 1.2, dashed=True))
            painter.drawLine(QLineF(x, 0, x, self.area.height()))
            text, value = f"k = {self._k:,}", values.get(self._k, np.nan)
            if np.isfinite(value):
                text += f", {value:.0%}" if curve.is_share else ""
                painter.setPen(pen(colors.card, 1.5))
                painter.setBrush(QColor(colors.accent))
                painter.drawEllipse(QPointF(x, self.y_pixels(value)), 4.6, 4.6)
            is_low = np.isfinite(value) and self.y_pixels(value) > 0.55 * self.area.height()
            fill, ink = (colors.card, colors.accent) if self.is_figure else (colors.button, "white")
            aside = painter.fontMetrics().horizontalAdvance(text) / 2 - 4
            place = QPointF(x + aside, 0 if is_low else self.area.height() - 27)
            self.pill(painter, place, text, fill, ink)
        if curve.pick is not None and np.isfinite(values.get(curve.pick, np.nan)):
            x, y = self.x_pixels(curve.pick), self.y_pixels(values[curve.pick])
            painter.setPen(pen(colors.warning, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(x, y), 7.5, 7.5)
            word = "elbow" if curve.measure in _BENDS else "pick"
            top = y + 3 if curve.is_share else y - 19
            fits = x + 45 < self.area.width()
            box = QRectF(x + 9 if fits else x - 49, max(top, 0), 40, 16)
            side = LEFT if fits else RIGHT
            # Over the line that marks k, which often runs just here.
            painter.fillRect(painter.boundingRect(box, side, word), faded(colors.card, 0.85))
            write(painter, box, word, colors.warning, side)

    def _k_at(self, at: QPointF) -> int:
        return int(np.clip(round(self.values_at(at)[0]), 1, self.ranges[0][1]))

    def tip_at(self, at: QPointF) -> str:
        k, curve = self._k_at(at), self.curve
        if curve is None or k not in curve.ks:
            return tip(f"Click for k = {k:,}.")
        values = {name: line[curve.ks == k][0] for name, line in curve.lines.items()}
        shown = sorted(values.items(), key=lambda item: -np.nan_to_num(item[1], nan=-np.inf))
        rows = [
            (name or curve.measure, f"{v:.1%}" if curve.is_share else figure(v))
            for name, v in shown
        ]
        return tip_table(", ".join(filter(None, [f"k = {k:,}", curve.remark])), rows)

    def clicked(self, at: QPointF, adding: bool) -> None:
        commands.choose_k(self.session, self._k_at(at))

    def dragged(self, start: QPointF, at: QPointF, is_first: bool) -> None:
        self._gesture = object() if is_first else self._gesture
        commands.choose_k(self.session, self._k_at(at), self._gesture)

    def dropped(self, adding: bool) -> None:
        self._gesture = None
        if self.curve is not None:
            self._frame(self.curve, self._k or 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self._k:
            commands.choose_k(self.session, self._k + step)
        else:
            event.ignore()
