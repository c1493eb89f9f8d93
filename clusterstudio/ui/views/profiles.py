"""The clusters across all columns as lines, or in one column as box plots or shares."""

from itertools import cycle

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from clusterstudio.analysis.profiles import Profiles
from clusterstudio.core.arrays import Ints
from clusterstudio.core.words import figure
from clusterstudio.session import commands
from clusterstudio.session.cells import why_waiting
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.theme import faded, ink_on
from clusterstudio.ui.views.axes import percentages, tick_texts
from clusterstudio.ui.views.legend import Entries, cluster_entries, draw_legend, legend_width
from clusterstudio.ui.views.plot import Plot, padded, pen, polygon
from clusterstudio.ui.widgets.text import CENTER, tip_table, write

_MOST_COLUMNS = 60
_FIVE = ("Least", "Lower quartile", "Median", "Upper quartile", "Greatest")
# Levels have colours of their own, so that none is taken for a cluster.
_LEVELS = (
    "#4f6f9c", "#d9c49a", "#8a5a83", "#a9c1d9", "#9c6b3f", "#7fa08a",
    "#d8b4c8", "#5c6570", "#c9d6a3", "#3f7f86", "#c98f7a", "#c4c4c4",
)  # fmt: skip


class ProfilePlot(Plot):
    """Clusters or columns run down the side, where long names have room."""

    zooms, grid_lines, inquiry = (False, True), (True, False), "profiles"

    def __init__(self, session: Session, is_figure: bool = False) -> None:
        super().__init__(session, "Profiles", is_figure)
        self.profiles: Profiles | None = None
        self.column: int | None = None
        self._lined: Ints = np.empty(0, int)
        self._legend: Entries = []

    def refresh(self, old: State, new: State) -> None:
        profiles = new.found("profiles")
        if profiles is self.profiles is not None and not new.differs(old, "document"):
            return
        self.profiles = profiles
        if profiles is None or not len(profiles.means):
            self.message = why_waiting(new, "profiles", "Describing the clusters…")
            self.message = "There are no clusters to describe." if profiles else self.message
            return
        self.message, names = "", [column.name for column in profiles.columns]
        self._lined = profiles.ranking[np.isfinite(profiles.standing).any(axis=0)[profiles.ranking]]
        self._lined = np.sort(self._lined[:_MOST_COLUMNS])  # the file's order, as of times
        chosen = new.document.look.profile
        fallback = None if len(self._lined) else int(profiles.ranking[0])
        self.column = index = names.index(chosen) if chosen in names else fallback
        titles = [new.title_of(number) for number in range(1, len(profiles.means) + 1)]
        self.bottom.wording, self._legend = tick_texts, []
        if index is None:
            titles, values = [names[at] for at in self._lined], profiles.standing[:, self._lined]
            self._legend = cluster_entries(new) if self.is_figure else []
        elif index in profiles.shares:
            levels, values = profiles.shares[index].levels, np.array([0.04, 0.96])
            self.bottom.wording, self._legend = percentages, list(zip(levels, cycle(_LEVELS)))
        else:
            values = profiles.boxes[:, index]
        self.bottom.title = (
            "Cluster's mean, in standard deviations" if index is None else names[index]
        )
        self.left.names = {-at: title for at, title in enumerate(titles)}
        self.set_margins(right=legend_width(self, [text for text, _ in self._legend]))
        known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        self.set_home(padded(known.min(), known.max(), 0.05), (0.4 - len(titles), 0.6))

    def draw(self, painter: QPainter) -> None:
        if (profiles := self.profiles) is None:
            return
        half = min(24, 0.34 * (self.y_pixels(0) - self.y_pixels(1)))
        for at in range(len(profiles.means)):
            color, y = self.state.color_of(at + 1), self.y_pixels(-at)
            if self.column is None:
                self._draw_line(painter, profiles.standing[at, self._lined], color)
            elif self.column in profiles.shares:
                self._draw_shares(painter, profiles.shares[self.column].within[at], y, half)
            elif np.isfinite(profiles.boxes[at, self.column]).all():
                figures = np.r_[profiles.boxes[at, self.column], profiles.whiskers[at, self.column]]
                self._draw_box(painter, self.x_pixels(figures).tolist(), y, half, color)

    def _draw_line(self, painter: QPainter, standing: np.ndarray, color: str) -> None:
        known = np.flatnonzero(np.isfinite(standing))
        line = polygon(self.x_pixels(standing[known]), self.y_pixels(-known))
        painter.setPen(pen(color, 1.8))
        painter.setBrush(QColor(color))
        painter.drawPolyline(line)
        for at in range(len(known)):
            painter.drawEllipse(line.at(at), 2.2, 2.2)

    def _draw_shares(self, painter: QPainter, shares: np.ndarray, y: float, half: float) -> None:
        edges = self.x_pixels(np.r_[0, np.cumsum(np.nan_to_num(shares))])
        for at, (_, color) in enumerate(self._legend):
            box = QRectF(edges[at], y - half, edges[at + 1] - edges[at], 2 * half)
            painter.fillRect(box, QColor(color))
            if box.width() > 36 and half > 6:
                write(painter, box, f"{shares[at]:.0%}", ink_on(color), CENTER)

    def _draw_box(
        self, painter: QPainter, xs: list[float], y: float, half: float, color: str
    ) -> None:
        least, lower, median, upper, greatest, low, high = xs
        painter.setPen(pen(color, 1.3))
        painter.setBrush(faded(color, 0.3))
        painter.drawRect(QRectF(lower, y - half, upper - lower, 2 * half))
        painter.drawLines([QLineF(low, y, lower, y), QLineF(upper, y, high, y)])
        for extreme in {least, greatest} - {low, high}:
            painter.drawEllipse(QPointF(extreme, y), 2.5, 2.5)
        painter.setPen(pen(color, 3))
        painter.drawLine(QLineF(median, y - half, median, y + half))

    def draw_margins(self, painter: QPainter) -> None:
        draw_legend(self, painter, self._legend)

    def _line_at(self, at: QPointF) -> int:
        return int(np.clip(round(-self.values_at(at)[1]), 0, len(self.left.names or {}) - 1))

    def tip_at(self, at: QPointF) -> str:
        profiles, line, title_of = self.profiles, self._line_at(at), self.state.title_of
        if profiles is None:
            return ""
        if self.column is None:
            means = enumerate(profiles.means[:, self._lined[line]], 1)
            rows = [(title_of(number), figure(mean)) for number, mean in means]
            return tip_table(f"Mean {profiles.columns[self._lined[line]].name}", rows)
        if shares := profiles.shares.get(self.column):
            rows = list(zip(shares.levels, map("{:,}".format, shares.counts[line]), strict=True))
        else:
            rows = list(zip(_FIVE, map(figure, profiles.boxes[line, self.column]), strict=True))
        return tip_table(title_of(line + 1), rows)

    def clicked(self, at: QPointF, adding: bool) -> None:
        if self.profiles is not None and self.column is None:
            self.session.look(profile=self.profiles.columns[self._lined[self._line_at(at)]].name)
        else:
            commands.select_cluster(self.session, [self._line_at(at) + 1])
