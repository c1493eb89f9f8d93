"""Every row as a point, with the centres on top. A drag is a lasso."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QCursor, QImage, QPainter, QPixmap, QPolygonF
from PySide6.QtWidgets import QMenu

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.words import figure
from clusterstudio.session import commands
from clusterstudio.session.cells import about_row, why_waiting
from clusterstudio.session.looks import (
    COMPONENT,
    NO_AXIS,
    PER_ROW,
    Axis,
    Plane,
    center_at,
    plane_for,
    tint_for,
)
from clusterstudio.session.pictures import Picture
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.theme import faded
from clusterstudio.ui.views import inks, overlays
from clusterstudio.ui.views.legend import draw_legend, draw_ramp, legend_width
from clusterstudio.ui.views.plot import Plot, Range, padded, pen
from clusterstudio.ui.views.points import draw_points
from clusterstudio.ui.widgets.text import tip_table

_REACH = 9  # pixels within which the pointer means a point
_MOST_NAMED = 70
_SPARSE = 25


def extent(axis: Axis) -> Range:
    if axis.key == NO_AXIS:
        return -0.7, 0.7
    if axis.levels:
        return -0.6, len(axis.levels) - 0.4
    low, high = np.fmin.reduce(axis.values), np.fmax.reduce(axis.values)
    return padded(float(low), float(high), 0.07) if np.isfinite(low) else (0, 1)


class Scatter(Plot):
    def __init__(self, session: Session, is_figure: bool = False) -> None:
        super().__init__(session, "Scatter", is_figure)
        self.plane: Plane | None = None
        self.inking = inks.uncolored(0)
        self.centers: Floats | None = None  # (k, 2), as drawn
        self.placed: int | None = None  # while clicks place starting centres: how many so far
        self._tint: Axis | None = None
        self._undimmed = self.inking
        self._lasso: list[QPointF] = []
        self._still: QPixmap | None = None  # the picture under the lasso

    def refresh(self, old: State, new: State) -> None:
        look, before = new.document.look, old.document.look
        has_moved = new.differs(old, "projection") or (look.x, look.y) != (before.x, before.y)
        if has_moved := has_moved or (self.plane is None and new.has_news(old, "map")):
            self._lay(new)
        if self.plane is None or new.prepared is None:
            waiting = why_waiting(new, "map", "Drawing the t-SNE map…")
            self.message = waiting if new.prepared else new.refusal or "Preparing the table…"
            return self.redraw()
        self.message = ""
        is_retinted = has_moved or look.color != before.color
        if look.color.startswith(PER_ROW):
            is_retinted |= new.differs(old, "run") or new.has_news(old, "trust")
        if is_retinted:
            self._tint = tint_for(new.prepared, new.per_row, look)
        is_relabelled = new.differs(old, "picture") or new.document.marks != old.document.marks
        if is_retinted or is_relabelled:
            self._undimmed = self._ink(new)
        if has_moved or is_relabelled:
            self.centers = self._centers_of(new.picture) if new.picture else None
        if is_retinted or is_relabelled or new.differs(old, "selection"):
            chosen = new.selected_points
            self.inking = (
                self._undimmed if chosen is None else self._undimmed.dimmed_outside(chosen)
            )
        elif not has_moved and new.is_stale == old.is_stale:
            return None
        if not (is_retinted or self._tint or self.is_figure):  # no legend comes or goes
            return self.redraw_area()
        texts = [text for text, _ in self._legend()] + [
            figure(end, 3) for end in self.inking.ramp or ()
        ]
        self.set_margins(right=legend_width(self, texts))
        return self.redraw()

    def _lay(self, state: State) -> None:
        self.plane, look = None, state.document.look
        if state.prepared and state.projection:
            tsne = state.found("map")
            self.plane = plane_for(
                state.prepared, state.projection, look, tsne and tsne.coordinates
            )
        if (plane := self.plane) is None:
            return
        for axis, shown in ((plane.x, self.bottom), (plane.y, self.left)):
            shown.title = axis.label
            shown.short_title = axis.label.split()[0] if axis.key.startswith(COMPONENT) else ""
            is_numeric = not axis.levels and axis.key != NO_AXIS
            shown.names = None if is_numeric else dict(enumerate(axis.levels))
        self.set_home(extent(plane.x), extent(plane.y))

    def _ink(self, state: State) -> inks.Inking:
        assert self.plane is not None
        if self._tint is not None:
            return inks.by_values(self._tint)
        if state.picture is None:
            return inks.uncolored(len(self.plane.points))
        return inks.by_cluster(state.picture, state)

    def _centers_of(self, picture: Picture) -> Floats:
        assert self.plane is not None
        if picture.medoids is not None:
            return self.plane.points[picture.medoids]
        placed = None if picture.centers is None else self.plane.place(picture.centers)
        return self.plane.means(picture.members, len(picture.colors)) if placed is None else placed

    # Painting

    def draw(self, painter: QPainter) -> None:
        if self._still is not None:
            painter.drawPixmap(0, 0, self._still)
            painter.setPen(pen(self.colors.accent, 1.3, dashed=True))
            painter.setBrush(faded(self.colors.accent, 0.12))
            painter.drawPolygon(QPolygonF(self._lasso))
            return
        if (plane := self.plane) is None:
            return
        picture, shapes = self.state.picture, None
        if picture and picture.centers is not None and picture.covariances is not None:
            shapes = plane.shapes(picture.centers, picture.covariances)
        if picture and self.centers is not None and shapes is not None:
            proportions = (
                np.ones(len(shapes)) if picture.proportions is None else picture.proportions
            )
            overlays.draw_density(self, painter, self.centers, shapes, proportions)
        paper = self.colors.card
        draw_points(
            painter, self.area, self.ranges, plane.points, self.inking, paper, self.is_figure
        )
        self._draw_names(painter, plane)
        if picture and self._tint is None:
            self._draw_centers(painter, plane, picture, shapes)
        if self.state.is_stale:
            self.veil(painter)

    def _legend(self) -> list[tuple[str, str]]:
        """On screen, the list of clusters is their legend."""
        return self.inking.legend if self._tint or self.is_figure else []

    def draw_margins(self, painter: QPainter) -> None:
        if self.inking.ramp:
            draw_ramp(self, painter, inks.RAMP, self.inking.ramp)
        draw_legend(self, painter, self._legend())

    def _draw_centers(
        self, painter: QPainter, plane: Plane, picture: Picture, shapes: Floats | None
    ) -> None:
        assert self.centers is not None
        colors = [self.state.color_at(place) for place in picture.colors.tolist()]
        if shapes is not None:
            overlays.draw_ellipses(self, painter, self.centers, shapes, colors)
        if picture.trail is not None and not self.is_figure:
            trails = plane.place(picture.trail.reshape(-1, picture.trail.shape[2]))
            if trails is not None:
                overlays.draw_trails(self, painter, trails.reshape(-1, len(colors), 2), colors)
        numbers = None if picture.numbers is None else picture.numbers.tolist()
        if numbers is not None or picture.centers is not None:
            is_sparse = len(plane.points) <= _SPARSE
            overlays.draw_centers(self, painter, self.centers, colors, numbers, is_sparse)

    def _draw_names(self, painter: QPainter, plane: Plane) -> None:
        prepared = self.state.prepared
        if prepared is None or not prepared.table.name_column or len(plane.points) > 20_000:
            return
        places = self.pixels(plane.points)
        corner = [self.area.width(), self.area.height()]
        seen = np.flatnonzero(((places >= 0) & (places <= corner)).all(axis=1))
        if len(seen) <= _MOST_NAMED:
            names = [prepared.table.row_name(row) for row in prepared.features.rows[seen].tolist()]
            centers = places[:0] if self.centers is None else self.pixels(self.centers)
            overlays.draw_names(self, painter, places[seen], names, centers)

    # Mouse

    def _points_within(self, box: QRectF) -> Ints:
        assert self.plane is not None
        (left, top), (right, bottom) = map(self.values_at, (box.topLeft(), box.bottomRight()))
        xs, ys = self.plane.points.T
        return np.flatnonzero((xs >= left) & (xs <= right) & (ys >= bottom) & (ys <= top))

    def point_at(self, at: QPointF, reach: float = _REACH) -> int | None:
        assert self.plane is not None
        near = self._points_within(QRectF(at.x() - reach, at.y() - reach, 2 * reach, 2 * reach))
        offsets = self.pixels(self.plane.points[near]) - [at.x(), at.y()]
        return int(near[(offsets**2).sum(axis=1).argmin()]) if len(near) else None

    def tip_at(self, at: QPointF) -> str:
        if self.state.prepared is None or (point := self.point_at(at)) is None:
            return ""
        return tip_table(*about_row(self.state, int(self.state.prepared.features.rows[point])))

    def hovered(self, at: QPointF) -> None:
        is_placing = self.placed is not None
        shape = Qt.CursorShape.CrossCursor if is_placing else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)

    def clicked(self, at: QPointF, adding: bool) -> None:
        point = self.point_at(at, _REACH if self.placed is None else 1e5)
        if point is None:
            self.session.select(None)
        elif self.placed is None:
            commands.select_points(self.session, np.array([point]), adding)
        elif self.state.prepared and self.plane:
            center = center_at(self.state.prepared, self.plane, point, self.values_at(at))
            commands.place_center(self.session, center, is_first=self.placed == 0)
            self.placed += 1

    def dragged(self, start: QPointF, at: QPointF, is_first: bool) -> None:
        if is_first:
            self._still = self.grab(self.area.translated(self.box.scenePos()).toRect())
            self._lasso = [start]
        self._lasso.append(at)
        self.redraw()

    def dropped(self, adding: bool) -> None:
        lasso, self._still = QPolygonF(self._lasso), None
        self.redraw()
        if self.plane is None:
            return
        near = self._points_within(lasso.boundingRect().intersected(self.area))
        size = self.area.size().toSize()
        mask = QImage(size.width() + 2, size.height() + 2, QImage.Format.Format_Grayscale8)
        mask.fill(0)
        with QPainter(mask) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(lasso, Qt.FillRule.WindingFill)
        inside = np.frombuffer(mask.constBits(), np.uint8).reshape(mask.height(), -1)
        xs, ys = self.pixels(self.plane.points[near]).astype(int).T
        commands.select_points(self.session, near[inside[ys, xs] > 0], adding)

    def menu_at(self, at: QPointF) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        leave_out = lambda: commands.leave_out_selection(self.session)  # noqa: E731
        menu.addAction("Leave out the selection", leave_out).setEnabled(
            self.state.selection is not None
        )
        menu.addAction("Show all", self.show_all)
        menu.popup(QCursor.pos())
