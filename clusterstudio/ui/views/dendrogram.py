"""The whole tree, its cut line, and a strip of the clusters' colours under its leaves."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QCursor, QKeyEvent, QPainter
from PySide6.QtWidgets import QMenu

from clusterstudio.analysis.branches import TOP_MERGES, Branches, Outline
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.palette import NOISE_COLOR
from clusterstudio.core.words import count, figure
from clusterstudio.session import commands
from clusterstudio.session.cells import about_row
from clusterstudio.session.looks import SQUARES
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.theme import ink_on
from clusterstudio.ui.views.branches import draw_branches
from clusterstudio.ui.views.inks import rgb
from clusterstudio.ui.views.plot import Plot, pen
from clusterstudio.ui.views.points import image_of, packed
from clusterstudio.ui.widgets.text import CENTER, resized, tip, tip_table, write

_GRIP = 7  # pixels on each side of the cut line, and round a branch
_STRIP = 15
_NOISE, _NEUTRAL = -1, -2
_KEY_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_Right: 1}


class Dendrogram(Plot):
    zooms = (True, False)
    grid_lines = (False, True)

    def __init__(self, session: Session, is_figure: bool = False) -> None:
        self.outline: Outline | None = None
        super().__init__(session, "Dendrogram", is_figure)
        self.edits_branches = False  # a click splits or merges instead of selecting
        self.branches: Branches | None = None  # as last drawn
        self._view: tuple[float, ...] = ()  # for which they were chosen
        self._is_squared = self._has_labels = False
        self._held: float | None = None  # the height of the line while it is dragged
        self._gesture = object()
        self.bottom.names, self.left.short_title, self.left.least = {}, "Height", 0

    def refresh(self, old: State, new: State) -> None:
        outline = new.forest.outline if new.forest else new.outline
        self.message = "" if outline else " " if new.refusal else "Building the tree…"
        squares = new.document.look.heights == SQUARES and bool(outline and outline.tree.is_ward)
        if outline is not self.outline or squares != self._is_squared:
            self.outline, self._is_squared, self.branches = outline, squares, None
            if outline is not None:
                self.left.title = "Rise in sum of squares" if squares else outline.tree.height_label
                if self.is_figure and new.guide and new.guide.tree is outline.tree:
                    self.bottom.title = "Guide tree: the clusters were not cut from it"
                self.set_home((0, outline.tree.n_leaves), (0, 1))
        watched = ("picture", "selection", "document", "forest", "outline")
        if new.differs(old, *watched) or new.is_stale != old.is_stale:
            self._redraw_tree()

    def _redraw_tree(self) -> None:
        """While the cut is dragged, the names under the strip are spared."""
        self.redraw_area(None if self._held is None else self.y_pixels(0) + _STRIP + 3)

    # Geometry

    def _shown(self, heights: Floats | float) -> Floats | float:
        return heights**2 / 2 if self._is_squared else heights

    def _height_at(self, at: QPointF) -> float:
        shown = max(self.values_at(at)[1], 0)
        return float(np.sqrt(2 * shown)) if self._is_squared else shown

    def _visible_leaves(self) -> range:
        left, right = self.ranges[0]
        return range(max(0, int(left)), int(np.ceil(right - 1e-9)))

    def _has_room_for_names(self) -> bool:
        return self.area.width() / max(1, len(self._visible_leaves())) >= 0.68 * self._line

    @property
    def _line(self) -> int:
        return self.left.metrics.height()

    def _leaf_names(self) -> list[str]:
        if (prepared := self.state.prepared) is None or not self._has_room_for_names():
            return []
        rows = prepared.features.rows[self._points_at(np.array(self._visible_leaves()))]
        if prepared.table.name_column:
            return [prepared.table.row_name(row) for row in rows.tolist()]
        return [str(row + 1) for row in rows.tolist()]

    def lay_out_axes(self) -> None:
        """The height's range follows the zoom, and leaves room under 0 for the strip and names."""
        if (outline := self.outline) is not None and not self._is_laying_out:
            leaves, tree = self._visible_leaves(), outline.tree
            merges = outline.borders[leaves.start + 1 : leaves.stop]
            top = (
                outline.top if len(leaves) >= tree.n_leaves else tree.heights[merges.max(initial=0)]
            )
            top = 1.14 * float(self._shown(top or outline.top))
            texts = self._leaf_names()
            if not texts and tree.n_leaves > self.area.width() / 1.5:
                texts = [f"{tree.n_leaves // 20:,}"]
            widest = max(map(self.left.metrics.horizontalAdvance, texts), default=-4)
            widest = max(widest, self._line - 2) if texts else widest
            self._has_labels = _STRIP + 8 + min(widest, 45) <= 0.42 * self.area.height()
            widest = widest if self._has_labels else -4
            under = min(_STRIP + 8 + widest, 0.42 * self.area.height()) / self.area.height()
            self.home = (self.home[0], (-top * under / (1 - under), top))
            self.box.setYRange(*self.home[1], padding=0)
        super().lay_out_axes()

    def _points_at(self, places: Ints) -> Ints:
        """The feature rows at these places of the leaf order."""
        assert self.outline is not None
        tree, guide = self.outline.tree, self.state.guide
        leaves = tree.order[places.clip(0, tree.n_leaves - 1)]
        return guide.leaves[leaves] if guide and guide.tree is tree else leaves

    @property
    def is_guide(self) -> bool:
        guide, outline = self.state.guide, self.outline
        return guide is not None and outline is not None and guide.tree is outline.tree

    def _members_at(self, places: Ints) -> Ints:
        picture = None if self.state.forest else self.state.picture
        return picture.members[self._points_at(places)] if picture else np.full(len(places), _NOISE)

    def _is_chosen_at(self, places: Ints) -> np.ndarray:
        selection, prepared = self.state.selection, self.state.prepared
        if selection is None or prepared is None or self.state.forest:
            return np.ones(len(places), bool)
        return selection[prepared.features.rows[self._points_at(places)]]

    def cut_y(self) -> float | None:
        height = commands.cut_height(self.state) if self._held is None else self._held
        return None if height is None else max(1.0, float(self.y_pixels(self._shown(height))))

    # Painting

    def draw(self, painter: QPainter) -> None:
        if (outline := self.outline) is None:
            return
        state, tree = self.state, outline.tree
        k = commands.shown_k(state) or 1
        view = (self.area.width(), *self.ranges[0], max(k, TOP_MERGES))
        if self.branches is None or view != self._view:
            self.branches, self._view = outline.branches(*view), view
            if self._held is not None:
                self.redraw_area()  # the counts under the wedges have changed too
        branches = self.branches
        places = state.picture.colors.tolist() if state.picture else []
        colors = [*map(state.color_at, places), self.colors.muted, NOISE_COLOR]
        inks, n_nodes = np.full(len(branches.nodes), _NEUTRAL), len(tree.sizes)
        if state.forest:
            n_nodes = tree.n_leaves + state.forest.made
        elif self.is_guide or (state.result and state.result.fit.refines_cut):
            inks[:] = _NOISE
        elif state.picture:
            firsts, lasts = map(self._members_at, (branches.edges[:-1], branches.edges[1:] - 1))
            inks = branches.spread_up(np.where(firsts == lasts, firsts, _NEUTRAL), _NEUTRAL)
            if state.frame is not None and (merges := state.frames[state.frame].merges) is not None:
                n_nodes = tree.n_leaves + len(merges)
        xs, ys = self.x_pixels(branches.xs), self.y_pixels(self._shown(branches.heights))
        edges, floor = self.x_pixels(branches.edges), self.y_pixels(0)
        draw_branches(painter, branches, xs, ys, edges, floor, inks, colors, n_nodes)
        if not state.forest:
            self._draw_strip(painter, colors, floor)
            if self._has_labels and self.lowest_painted > floor + _STRIP + 6:
                self._draw_names(painter, branches, edges, floor + _STRIP + 5)
            if state.is_stale:
                self.veil(painter)
            self._draw_cut(painter, k)

    def _draw_strip(self, painter: QPainter, colors: list[str], floor: float) -> None:
        """Also pales the branches over leaves that are not selected."""
        width, (left, right) = int(self.area.width()), self.ranges[0]
        places = (left + (np.arange(width) + 0.5) / width * (right - left)).astype(int)
        members, strip = self._members_at(places), QRectF(0, floor + 2, width, _STRIP)
        painter.drawImage(strip, image_of(packed(rgb(colors))[members][None]))
        picture, ends = self.state.picture, np.r_[0, np.flatnonzero(np.diff(members)) + 1, width]
        painter.setFont(resized(self.small_font, 0.92, bold=True))
        for at in np.flatnonzero(np.diff(ends) > 20).tolist():
            if picture and picture.numbers is not None and (member := members[ends[at]]) >= 0:
                number, box = int(picture.numbers[member]), QRectF(strip)
                box.setLeft(ends[at])
                box.setRight(ends[at + 1])
                text = self.state.names.get(number, str(number))
                write(painter, box, text, ink_on(colors[member]), CENTER)
        painter.setFont(self.small_font)
        if self.state.selection is not None:
            paper = np.repeat(rgb([self.colors.card]), width, axis=0)
            veil = packed(paper, np.where(self._is_chosen_at(places), 0, 0.72))
            painter.drawImage(self.area, image_of(veil[None]))

    def _draw_names(self, painter: QPainter, branches: Branches, edges: Floats, top: float) -> None:
        """Under each leaf its name, or under each wedge its count, where there is room."""
        names = self._leaf_names()
        xs = self.x_pixels(np.array(self._visible_leaves()[: len(names)]) + 0.5)
        if not names:
            sizes, widths = np.diff(branches.edges), np.diff(edges)
            wide = np.flatnonzero((sizes > 1) & (widths >= 0.68 * self._line))
            names, xs = [f"{size:,}" for size in sizes[wide]], edges[wide] + widths[wide] / 2
        room = self.area.width() / len(self._visible_leaves())
        is_level = max(map(self.left.metrics.horizontalAdvance, names), default=0) < room - 4
        if not is_level:
            self.write_upright(painter, names, xs, top, self.area.height() - top)
            return
        for x, name in zip(xs.tolist(), names, strict=True):
            box = QRectF(x - room / 2, top, room, self._line)
            write(painter, box, name, self.colors.muted, CENTER)

    def _draw_cut(self, painter: QPainter, k: int) -> None:
        y, state, accent = self.cut_y(), self.state, self.colors.accent
        if y is None:
            text = f"{count(k, 'lasting cluster')}. Drag down to cut at one density"
        else:
            text = f"k = {k:,}"
            if not self.is_guide:
                text += f", height {figure(self.values_at(QPointF(0, y))[1], 3)}"
            if state.document.settings.split or state.document.settings.merge:
                text += ", with branches edited"
        if y is not None or not self.is_figure:
            painter.setPen(pen(accent, 1.3, dashed=True))
            painter.drawLine(QLineF(0, y or 9, self.area.width(), y or 9))
            clear_of_strip = min(y or 9, self.y_pixels(0) - 0.6 * self._line)
            fill, ink = (
                (self.colors.card, accent) if self.is_figure else (self.colors.button, "white")
            )
            self.pill(painter, QPointF(self.area.width(), clear_of_strip), text, fill, ink)

    # Mouse and keys

    def _is_on_cut(self, at: QPointF) -> bool:
        return abs(at.y() - (self.cut_y() or 9)) <= _GRIP

    def node_at(self, at: QPointF) -> int | None:
        """A merge by its bar, or any branch by the stem above it; under the tree, a tip."""
        if (branches := self.branches) is None or self.state.forest:
            return None
        xs, ys = self.x_pixels(branches.xs), self.y_pixels(self._shown(branches.heights))
        tip_under = int(np.searchsorted(self.x_pixels(branches.edges)[1:-1], at.x()))
        if at.y() >= ys[tip_under] or not len(branches.children):
            return int(branches.nodes[tip_under])
        tops = np.zeros(len(xs))
        tops[branches.children] = ys[branches.n_tips :, None]
        lows, highs = xs.copy(), xs.copy()
        lows[branches.n_tips :], highs[branches.n_tips :] = xs[branches.children].T
        to_stem = np.hypot(xs - at.x(), np.clip(at.y(), tops, ys) - at.y())
        to_bar = np.hypot(np.clip(at.x(), lows, highs) - at.x(), ys - at.y())
        gaps = np.minimum(to_stem + 1, to_bar)
        return int(branches.nodes[gaps.argmin()]) if gaps.min() <= _GRIP else None

    def _points_of(self, node: int) -> Ints:
        assert self.outline is not None
        start = self.outline.tree.starts[node]
        return self._points_at(np.arange(start, start + self.outline.tree.sizes[node]))

    def tip_at(self, at: QPointF) -> str:
        if self._is_on_cut(at):
            return tip("Drag to cut the tree. The arrow keys move the cut too.")
        node, prepared = self.node_at(at), self.state.prepared
        if node is None or self.outline is None or prepared is None:
            return ""
        tree = self.outline.tree
        if node < tree.n_leaves:
            row = prepared.features.rows[self._points_of(node)[0]]
            return tip_table(*about_row(self.state, int(row)))
        height = figure(self._shown(tree.heights[node]))  # type: ignore[arg-type]
        does = "split or merge here" if self.edits_branches else "select them; scroll to zoom"
        return tip(f"{count(tree.sizes[node], 'row')}, joined at {height}.", f"Click to {does}.")

    def hovered(self, at: QPointF) -> None:
        shapes = Qt.CursorShape
        beside = shapes.ArrowCursor if self.node_at(at) is None else shapes.PointingHandCursor
        self.viewport().setCursor(shapes.SizeVerCursor if self._is_on_cut(at) else beside)

    def clicked(self, at: QPointF, adding: bool) -> None:
        if (node := self.node_at(at)) is None:
            self.session.select(None)
        elif self.edits_branches and not self.is_guide:
            commands.toggle_branch(self.session, node)
        else:
            commands.select_points(self.session, self._points_of(node), adding)

    def dragged(self, start: QPointF, at: QPointF, is_first: bool) -> None:
        """A drag anywhere takes the line along; it is the one thing here that can be moved."""
        if self.outline is None or self.state.forest:
            return
        if is_first:
            self._gesture = object()
        self._held = min(self._height_at(at), 1.1 * self.outline.top)
        commands.cut_at(self.session, self.outline, self._held, self._gesture)
        self._redraw_tree()

    def dropped(self, adding: bool) -> None:
        self._held = None
        self.redraw()

    def menu_at(self, at: QPointF) -> None:
        menu, node = QMenu(self), self.node_at(at)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if node is not None and not self.is_guide:
            menu.addAction(
                "Split or merge here", lambda: commands.toggle_branch(self.session, node)
            )
        menu.addAction("Show all", self.show_all)
        menu.popup(QCursor.pos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, k = _KEY_STEPS.get(Qt.Key(event.key())), commands.shown_k(self.state)
        if step and k:
            commands.choose_k(self.session, k + step)
        else:
            event.ignore()
