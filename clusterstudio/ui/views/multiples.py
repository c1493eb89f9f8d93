"""Small scatters side by side: of pairs of columns, or of other methods' results."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from clusterstudio.core.arrays import Floats
from clusterstudio.core.words import count, figure
from clusterstudio.pipeline.comparing import Contender
from clusterstudio.session import looks
from clusterstudio.session.cells import why_waiting
from clusterstudio.session.colors import inherited
from clusterstudio.session.pictures import Picture
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.views import inks
from clusterstudio.ui.views.legend import cluster_entries, draw_legend, legend_width
from clusterstudio.ui.views.plot import Plot, pen
from clusterstudio.ui.views.points import draw_points
from clusterstudio.ui.views.scatter import extent
from clusterstudio.ui.widgets.text import CENTER, resized, tip, tip_table, wrapped, write

MOST_PAIRED_POINTS = 20_000
_MOST_PAIRED_COLUMNS = 6
_GAP = 3


class _Multiples(Plot):
    zooms = grid_lines = (False, False)

    def __init__(self, session: Session, name: str, is_figure: bool) -> None:
        super().__init__(session, name, is_figure)
        self.bottom.names = self.left.names = {}
        self.shape = (1, 1)  # rows and columns of cells
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def cell(self, down: int, across: int) -> QRectF:
        width, height = self.area.width() / self.shape[1], self.area.height() / self.shape[0]
        box = QRectF(across * width, down * height, width, height)
        return box.adjusted(_GAP, _GAP, -_GAP, -_GAP)

    def _cell_at(self, at: QPointF) -> list[int]:
        shares = at.y() / self.area.height(), at.x() / self.area.width()
        return (np.clip(shares, 0, 0.999) * self.shape).astype(int).tolist()

    def _draw_cell(
        self, painter: QPainter, box: QRectF, ranges: list, points: Floats, inking: inks.Inking
    ) -> None:
        painter.setPen(pen(self.colors.border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 4, 4)
        if min(box.width(), box.height()) > 4:
            both = (ranges[0], ranges[1])
            draw_points(painter, box, both, points, inking, self.colors.card, self.is_figure)


class Pairs(_Multiples):
    """The columns that separate the clusters best, each against each."""

    inquiry = "profiles"

    def __init__(self, session: Session, is_figure: bool = False) -> None:
        super().__init__(session, "Pairs", is_figure)
        self.axes: list[looks.Axis] = []
        self._values: list[Floats] = []
        self._ranges: list[tuple[float, float]] = []

    def refresh(self, old: State, new: State) -> None:
        profiles, prepared = new.found("profiles"), new.prepared
        if prepared is not old.prepared:
            self.axes = []
        if profiles is not None and prepared is not None and new.has_news(old, "profiles"):
            best = np.sort(
                profiles.ranking[profiles.is_used[profiles.ranking]][:_MOST_PAIRED_COLUMNS]
            )
            self.axes = [looks.column_axis(prepared, profiles.columns[at].name) for at in best]
            stride = len(prepared.features) // MOST_PAIRED_POINTS + 1
            self._values = [axis.spread_out(stride, at) for at, axis in enumerate(self.axes)]
            self._ranges, self.shape = list(map(extent, self.axes)), (len(best), len(best))
        self.message = "" if self.axes else why_waiting(new, "profiles", "Ranking the columns…")
        if len(self.axes) == 1:
            self.message = "Pairs need two columns or more."
        if self.is_figure:
            self.set_margins(right=legend_width(self, [text for text, _ in cluster_entries(new)]))
        if new.differs(old, "picture", "selection", "document") or new.has_news(old, "profiles"):
            self.redraw()

    def draw(self, painter: QPainter) -> None:
        if (picture := self.state.picture) is None:
            return
        stride = len(picture.members) // MOST_PAIRED_POINTS + 1
        inking = inks.by_cluster(Picture(picture.members[::stride], picture.colors), self.state)
        if (chosen := self.state.selected_points) is not None:
            inking = inking.dimmed_outside(chosen[::stride])
        for down, across in np.ndindex(self.shape):
            box = self.cell(down, across)
            if down != across:
                points = np.column_stack([self._values[across], self._values[down]])
                self._draw_cell(
                    painter, box, [self._ranges[across], self._ranges[down]], points, inking
                )
                continue
            line = painter.fontMetrics().height()
            texts = wrapped(
                self.axes[down].label,
                painter.font(),
                box.width(),
                max(1, int(box.height() // line)),
            )
            for at, text in enumerate(texts):
                place = box.translated(0, (at - (len(texts) - 1) / 2) * line)
                write(painter, place, text, self.colors.text, CENTER)

    def draw_margins(self, painter: QPainter) -> None:
        draw_legend(self, painter, cluster_entries(self.state) if self.is_figure else [])

    def tip_at(self, at: QPointF) -> str:
        up, across = (self.axes[index] for index in self._cell_at(at))
        sample = "Of a sample of the rows." * (len(self._values[0]) < len(up.values))
        return tip(f"{up.label} against {across.label}.", sample, "Click to see it in the scatter.")

    def clicked(self, at: QPointF, adding: bool) -> None:
        up, across = (self.axes[index] for index in self._cell_at(at))
        self.session.look(x=across.key, y=looks.NO_AXIS if up is across else up.key)


class Contenders(_Multiples):
    inquiry = "contenders"

    def __init__(self, session: Session, is_figure: bool = False) -> None:
        super().__init__(session, "Compare", is_figure)
        self.contenders: tuple[Contender, ...] = ()
        self._plane: looks.Plane | None = None

    def refresh(self, old: State, new: State) -> None:
        self.contenders = new.found("contenders") or ()
        self.message = (
            "" if self.contenders else why_waiting(new, "contenders", "Running the methods…")
        )
        if new.prepared and new.projection and new.differs(old, "projection", "document"):
            plane_for = lambda look: looks.plane_for(new.prepared, new.projection, look)  # noqa: E731
            self._plane = plane_for(new.document.look) or plane_for(looks.Look())
        if new.has_news(old, "contenders") or new.differs(old, "document"):
            self.redraw()

    def draw(self, painter: QPainter) -> None:
        plane, result, colors = self._plane, self.state.result, self.state.colors
        if plane is None or result is None or colors is None:
            return
        n, line = max(8, len(self.contenders)), painter.fontMetrics().height()
        down = min(n, max(1, round(math.sqrt(n * self.area.height() / self.area.width()))))
        self.shape, ranges = (down, math.ceil(n / down)), [extent(plane.x), extent(plane.y)]
        for at, one in enumerate(self.contenders):
            box = self.cell(*divmod(at, self.shape[1]))
            places = inherited(result.members[one.rows], colors, one.labels, one.k)
            inking = inks.by_cluster(Picture(one.labels, places), self.state)
            painter.setFont(resized(self.small_font, bold=True))
            write(
                painter,
                QRectF(box.left(), box.top(), box.width(), line),
                one.label,
                self.colors.text,
            )
            painter.setFont(self.small_font)
            silhouette = f"{one.scores['Silhouette']:.2f}".replace("nan", "–")
            scores = f"{count(one.k, 'cluster')}, silhouette {silhouette}"
            write(
                painter,
                QRectF(box.left(), box.top() + line, box.width(), line),
                scores,
                self.colors.muted,
            )
            self._draw_cell(
                painter,
                box.adjusted(0, 2 * line + 3, 0, -3),
                ranges,
                plane.points[one.rows],
                inking,
            )

    def _contender_at(self, at: QPointF) -> Contender | None:
        down, across = self._cell_at(at)
        return next(iter(self.contenders[down * self.shape[1] + across :]), None)

    def tip_at(self, at: QPointF) -> str:
        if (one := self._contender_at(at)) is None:
            return ""
        rows = [(name, figure(round(value, 3))) for name, value in one.scores.items()]
        return tip_table(f"{one.label} {one.remark}", [*rows, ("Click to adopt it.", "")])

    def clicked(self, at: QPointF, adding: bool) -> None:
        if one := self._contender_at(at):
            self.session.change(**one.options)
