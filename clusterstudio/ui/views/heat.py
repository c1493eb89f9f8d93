"""The values as colours: rows across in leaf order, columns down, and a tree for each."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QTransform

from clusterstudio.analysis.branches import Outline
from clusterstudio.analysis.heat import Heat, row_order
from clusterstudio.core.arrays import Ints
from clusterstudio.core.words import figure
from clusterstudio.session import commands
from clusterstudio.session.cells import about_row, why_waiting
from clusterstudio.session.looks import FILE_ORDER
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.views.branches import draw_branches
from clusterstudio.ui.views.inks import RAMP, ramp, rgb
from clusterstudio.ui.views.legend import cluster_entries, draw_legend, draw_ramp, legend_width
from clusterstudio.ui.views.plot import Plot, Range
from clusterstudio.ui.views.points import image_of, packed
from clusterstudio.ui.widgets.text import tip_table

_DIVERGING = ("#1d4f91", "#6fa3d2", "#f5f5f3", "#e8906f", "#a81d2a")
_SHADES = 128
_TREE, _STRIP, _SCALE, _UNDER_THE_RAMP = 52, 10, 64, 126


def _span(ends: Range, n: int) -> slice:
    return slice(max(0, int(ends[0])), min(n, max(int(ends[0]) + 1, int(np.ceil(ends[1])))))


class HeatMap(Plot):
    grid_lines, inquiry = (False, False), "heat"

    def __init__(self, session: Session, is_figure: bool = False) -> None:
        self.heat: Heat | None = None
        self._rows: Ints = np.empty(0, int)  # feature rows from left to right
        super().__init__(session, "Heat map", is_figure)
        self._columns: Ints = self._rows  # from the bottom up
        self._outlines: tuple[Outline | None, Outline | None] = (None, None)
        self._tile: tuple[object, np.ndarray] | None = None
        self.bottom.names = {}

    def refresh(self, old: State, new: State) -> None:
        heat, before = new.found("heat"), self.heat
        self.heat = heat
        if heat is None or new.result is None:
            self.message = why_waiting(new, "heat", "Ordering the columns…")
            return
        if heat is before and not new.differs(old, "run", "selection", "document"):
            return
        self.message, rows, tree = "", row_order(new.result), new.result.fit.tree
        order = new.document.look.columns
        if heat is not before or rows is not self._rows or order != old.document.look.columns:
            heat = replace(heat, column_tree=None) if order == FILE_ORDER else heat
            self._rows, self._columns, self._tile = rows, heat.column_order(rows), None
            if heat.names and heat.column_tree is None:
                self._columns = self._columns[::-1]  # the first on top
            own = new.outline if new.outline and new.outline.tree is tree else None
            self._outlines = (own, heat.column_tree and Outline(heat.column_tree))
            key = legend_width(self, [text for text, _ in cluster_entries(new)]) * self.is_figure
            self.set_margins(
                _STRIP + 3 + _TREE * bool(own), max(_SCALE, key) + _TREE * bool(heat.column_tree)
            )
            names = enumerate(self._columns.tolist() if heat.names else ())
            self.left.names = {at + 0.5: heat.names[column] for at, column in names}
            self.bottom.title = f"Rows. Colour: {heat.legend.lower()}"
            self.set_home((0, len(rows)), (0, len(self._columns)))
        self.redraw()

    def _row_names(self) -> list[str]:
        """Of the rows in view, where they have names and there is room for them."""
        prepared, shown = self.state.prepared, self._rows[_span(self.ranges[0], len(self._rows))]
        has_room = len(shown) * 0.68 * self.left.metrics.height() <= self.area.width()
        if self.heat is None or prepared is None or not (prepared.table.name_column and has_room):
            return []
        return [prepared.table.row_name(row) for row in prepared.features.rows[shown].tolist()]

    def lay_out_axes(self) -> None:
        widths = map(self.left.metrics.horizontalAdvance, self._row_names())
        self.bottom.spare = min(max(widths, default=0), self.height() // 6)
        super().lay_out_axes()

    @property
    def _ramp(self) -> tuple[str, ...]:
        return _DIVERGING if self.heat and self.heat.is_diverging else RAMP

    def draw(self, painter: QPainter) -> None:
        if (heat := self.heat) is None:
            return
        across, up = (
            _span(self.ranges[0], len(self._rows)),
            _span(self.ranges[1], len(self._columns)),
        )
        size = self.area.size().toSize()
        if self._tile is None or self._tile[0] != (across, up, size):
            values = heat.tile(self._rows[across], self._columns[up], size.width(), size.height())
            low, high = heat.limits
            shades = ((values.T[::-1] - low) / (high - low) * _SHADES).clip(0, _SHADES - 1)
            inks = packed(np.r_[ramp(self._ramp, _SHADES), rgb([self.colors.faint])])
            self._tile = (
                (across, up, size),
                inks.take(np.nan_to_num(shades, nan=_SHADES).astype(int)),
            )
        corner = QPointF(self.x_pixels(across.start), self.y_pixels(up.stop))
        box = QRectF(corner, QPointF(self.x_pixels(across.stop), self.y_pixels(up.start)))
        pixels = self._tile[1]
        if self.is_figure:  # viewers would blur a few large cells
            pixels = pixels.repeat(2000 // pixels.shape[0] + 1, 0).repeat(
                2000 // pixels.shape[1] + 1, 1
            )
        painter.drawImage(box, image_of(np.ascontiguousarray(pixels)))
        if (chosen := self.state.selected_points) is not None:
            is_chosen = chosen[self._points_across()]
            paper = np.repeat(rgb([self.colors.card]), len(is_chosen), axis=0)
            painter.drawImage(self.area, image_of(packed(paper, np.where(is_chosen, 0, 0.7))[None]))

    def _points_across(self) -> Ints:
        """The feature row at each pixel."""
        edges = np.linspace(*self.ranges[0], int(self.area.width()) + 1)
        return self._rows[((edges[1:] + edges[:-1]) / 2).astype(int).clip(0, len(self._rows) - 1)]

    def draw_margins(self, painter: QPainter) -> None:
        if self.heat is None or (result := self.state.result) is None:
            return
        width, height, (of_rows, of_columns) = self.area.width(), self.area.height(), self._outlines
        inks = packed(rgb([color for _, color in cluster_entries(self.state)]))
        strip = image_of(inks[result.members[self._points_across()]][None])
        painter.drawImage(QRectF(0, -_STRIP - 2, width, _STRIP), strip)
        draw_ramp(self, painter, self._ramp, self.heat.limits, _TREE * bool(of_columns))
        if self.is_figure:
            corner = QPointF(_TREE * bool(of_columns), _UNDER_THE_RAMP)
            draw_legend(self, painter, cluster_entries(self.state), corner)
        first = _span(self.ranges[0], len(self._rows)).start
        names = self._row_names()
        xs = self.x_pixels(first + 0.5 + np.arange(len(names)))
        self.write_upright(painter, names, xs, height + 3, self.bottom.spare)
        if of_rows:
            self._draw_tree(painter, of_rows, 0, width, QTransform.fromTranslate(0, -_STRIP - 3))
        if of_columns:
            self._draw_tree(
                painter, of_columns, 1, height, QTransform(0, -1, -1, 0, width + 3, height)
            )

    def _draw_tree(
        self, painter: QPainter, outline: Outline, side: int, length: float, turn: QTransform
    ) -> None:
        """Drawn upwards from the origin, along x; `turn` takes it to its side of the map."""
        low, high = self.ranges[side]
        branches = outline.branches(length, low, high)
        xs, edges = ((one - low) / (high - low) * length for one in (branches.xs, branches.edges))
        ys, inks = -(_TREE - 5) * branches.heights / outline.top, np.zeros(len(xs), int)
        painter.save()
        painter.setTransform(turn, combine=True)
        painter.setClipRect(QRectF(0, -_TREE, length, _TREE))
        n_nodes = len(outline.tree.sizes)
        draw_branches(painter, branches, xs, ys, edges, 0, inks, [self.colors.muted], n_nodes)
        painter.restore()

    def _cell_at(self, at: QPointF) -> list[int]:
        most = (len(self._rows) - 1, len(self._columns) - 1)
        return np.clip(self.values_at(at), 0, most).astype(int).tolist()

    def tip_at(self, at: QPointF) -> str:
        if self.heat is None or (prepared := self.state.prepared) is None:
            return ""
        across, up = self._cell_at(at)
        point, column, features = self._rows[across], self._columns[up], prepared.features
        title = about_row(self.state, int(features.rows[point]))[0]
        if features.given is not None:
            other = prepared.table.row_name(int(features.rows[column]))
            return tip_table(
                title, [(f"Distance to {other}", figure(features.given[point, column]))]
            )
        return tip_table(title, [(self.heat.names[column], figure(features.raw[point, column]))])

    def clicked(self, at: QPointF, adding: bool) -> None:
        self.session.select(None)

    def dragged(self, start: QPointF, at: QPointF, is_first: bool) -> None:
        first, last = sorted((self._cell_at(start)[0], self._cell_at(at)[0]))
        commands.select_points(self.session, self._rows[first : last + 1])
