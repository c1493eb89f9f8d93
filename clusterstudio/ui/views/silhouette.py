"""Each row's silhouette, cluster by cluster, the widest first."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from clusterstudio.analysis.silhouette import Silhouette
from clusterstudio.session import commands
from clusterstudio.session.cells import about_row, why_waiting
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.views.plot import Plot, pen, polygon
from clusterstudio.ui.widgets.text import CENTER, tip_table, write

_MARGIN = 46


class SilhouettePlot(Plot):
    zooms, grid_lines, inquiry = (True, False), (False, True), "trust"

    def __init__(self, session: Session, is_figure: bool = False) -> None:
        super().__init__(session, "Silhouette", is_figure)
        self.silhouette: Silhouette | None = None
        self.left.title, self.bottom.names = "Silhouette", {}
        self.set_margins(right=_MARGIN)

    def refresh(self, old: State, new: State) -> None:
        trust, before = new.found("trust"), self.silhouette
        self.silhouette = silhouette = trust.silhouette if trust else None
        if silhouette is None:
            is_single = new.result is not None and new.result.k < 2
            waiting = why_waiting(new, "trust", "Measuring the silhouettes…")
            self.message = "A silhouette needs two clusters or more." if is_single else waiting
        elif silhouette is not before or new.differs(old, "document"):
            self.message, middles = "", (silhouette.bounds[1:] + silhouette.bounds[:-1]) / 2
            self.bottom.names = {x: new.title_of(at) for at, x in enumerate(middles.tolist(), 1)}
            lowest = min(0.0, float(np.nanmin(silhouette.widths)))
            self.set_home((0, len(silhouette.order)), (lowest - 0.04, 1.12))

    def draw(self, painter: QPainter) -> None:
        if (silhouette := self.silhouette) is None:
            return
        (left, right), bounds = self.ranges[0], silhouette.bounds
        stride = max(1, int((right - left) / self.area.width()))
        for at in range(silhouette.k):
            first, last = max(bounds[at], int(left)), min(bounds[at + 1], int(right) + 1)
            if first >= last:
                continue
            places = np.arange(first, last, stride)
            xs = self.x_pixels(np.repeat(np.r_[places, last], 2))
            widths = np.r_[0, np.repeat(silhouette.widths[silhouette.order[places]], 2), 0]
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self.state.color_of(at + 1)))
            painter.drawPolygon(polygon(xs, self.y_pixels(widths)))
            if xs[-1] - xs[0] > 34:
                box = QRectF(xs[0], self.y_pixels(widths.max()) - 18, xs[-1] - xs[0], 16)
                write(painter, box, f"{silhouette.cluster_means[at]:.2f}", self.colors.text, CENTER)
        y = self.y_pixels(silhouette.mean)
        painter.setPen(pen(self.colors.text, 1, dashed=True))
        painter.drawLine(QLineF(0, y, self.area.width(), y))

    def draw_margins(self, painter: QPainter) -> None:
        if self.silhouette is not None:
            box = QRectF(
                self.area.width() + 5, self.y_pixels(self.silhouette.mean) - 15, _MARGIN, 15
            )
            write(painter, box, "mean", self.colors.muted)
            write(painter, box.translated(0, 15), f"{self.silhouette.mean:.2f}", self.colors.text)

    def _place(self, at: QPointF) -> int:
        return int(np.clip(self.values_at(at)[0], 0, self.home[0][1] - 1))

    def tip_at(self, at: QPointF) -> str:
        if self.silhouette is None or self.state.prepared is None:
            return ""
        point = self.silhouette.order[self._place(at)]
        title, values = about_row(self.state, int(self.state.prepared.features.rows[point]))
        return tip_table(title, [("Silhouette", f"{self.silhouette.widths[point]:.3f}"), *values])

    def clicked(self, at: QPointF, adding: bool) -> None:
        self.dragged(at, at, True)

    def dragged(self, start: QPointF, at: QPointF, is_first: bool) -> None:
        if self.silhouette is not None:
            first, last = sorted((self._place(start), self._place(at)))
            commands.select_points(self.session, self.silhouette.order[first : last + 1])
