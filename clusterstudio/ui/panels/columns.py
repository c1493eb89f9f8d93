"""The list of columns: for each a tick, its role, its gaps and a small histogram."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QPoint, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from clusterstudio.analysis.histograms import bars
from clusterstudio.core.arrays import Floats
from clusterstudio.core.preparation import ROLES, Preparation
from clusterstudio.core.table import Column, Table
from clusterstudio.core.words import count
from clusterstudio.data.choosing import chosen_names, role_of
from clusterstudio.session import commands
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.panels.column_menu import column_menu
from clusterstudio.ui.theme import colors, icon
from clusterstudio.ui.widgets.chooser import ROOT, Index, Role
from clusterstudio.ui.widgets.text import RIGHT, resized, shortened, tip, write

_GLYPHS = {
    "number": "hash",
    "ordered": "sort-ascending",
    "category": "tag",
    "binary": "toggle-right",
    "asymmetric": "toggle-left",
    "name": "identification-card",
    "ignored": "prohibit",
}
_TICK, _GLYPH, _BARS = 24, 20, 34  # widths


class _Columns(QAbstractListModel):
    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.asked = Preparation()
        self.shown: list[Column] = []
        self.ticked: set[str] = set()
        self.histograms: dict[str, Floats] = {}

    def role_of(self, column: Column) -> str:
        assert self.table is not None
        return role_of(self.table, column, self.asked)

    def histogram(self, name: str) -> Floats:
        if name not in self.histograms and self.table is not None:
            self.histograms[name] = bars(self.table.frame[name])
        return self.histograms[name]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = self.shown[index.row()]
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if column.name in self.ticked else Qt.CheckState.Unchecked
        if role == Role.AccessibleTextRole:
            return column.name
        if role == Role.ToolTipRole:
            about = f"{ROLES.item(self.role_of(column)).label}, {count(column.gaps, 'gap')}."
            why = column.reason if column.name not in self.ticked else ""
            return tip(column.name, about, why, "Right-click to set its role, weight and more.")
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, columns: _Columns) -> None:
        super().__init__(columns)
        self._columns = columns

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        columns, box, theme = self._columns, QRectF(option.rect), colors()
        column = columns.shown[index.row()]
        is_ticked = column.name in columns.ticked
        painter.save()
        sign = QRectF(box.left() + _TICK, box.center().y() - 7, 14, 14).toRect()
        icon(_GLYPHS[columns.role_of(column)], theme.muted).paint(painter, sign)
        heights = columns.histogram(column.name)
        step, ink = min(7, _BARS / max(1, len(heights))), theme.accent if is_ticked else theme.faint
        for at, share in enumerate(heights.tolist()):
            height, left = max(share * (box.height() - 10), share > 0), box.right() - _BARS - 3
            bar = QRectF(left + at * step, box.bottom() - 5 - height, step - (step > 3), height)
            painter.fillRect(bar, QColor(ink))
        weight = columns.asked.weights.get(column.name, column.weight)
        traits = ["log"] * (column.name in (columns.asked.log or ())) + [f"×{weight:g}"] * (
            weight != 1
        )
        remark = " ".join(traits + [count(column.gaps, "gap")] * (column.gaps > 0))
        box.adjust(_TICK + _GLYPH, 0, -_BARS - 8, 0)
        painter.setFont(resized(option.font, 0.85))
        write(
            painter, box, remark, theme.warning if column.gaps and is_ticked else theme.muted, RIGHT
        )
        box.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(remark) - 3, 0)
        painter.setFont(option.font)
        name = shortened(column.name, painter.fontMetrics(), box.width())
        write(painter, box, name, theme.text if is_ticked else theme.muted)
        painter.restore()


class ColumnList(QListView):
    """A tick or the space bar acts on all the selected columns at once."""

    def __init__(self, session: Session) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName("Columns")
        self._session, self._sought = session, ""
        self.columns = _Columns(self)
        self.setModel(self.columns)
        self.setItemDelegate(_Painter(self.columns))
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        columns, table, asked = self.columns, new.document.table, new.document.settings.preparation
        if table is columns.table and asked == columns.asked:
            return
        columns.asked, columns.ticked = asked, set(chosen_names(table, asked) if table else ())
        if table is not columns.table:
            columns.table, columns.histograms = table, {}
            self.seek(self._sought)
            used = (at for at, one in enumerate(columns.shown) if one.name in columns.ticked)
            first = columns.index(max(0, next(used, 0) - 1))
            QTimer.singleShot(0, self, lambda: self.scrollTo(first, self.ScrollHint.PositionAtTop))
        self.viewport().update()

    def seek(self, text: str) -> None:
        columns, self._sought = self.columns, text
        columns.beginResetModel()
        every = columns.table.columns if columns.table else ()
        columns.shown = [one for one in every if text.casefold() in one.name.casefold()]
        columns.endResetModel()

    def tick_shown(self, on: bool) -> None:
        commands.tick(self._session, (column.name for column in self.columns.shown), on)

    def _names_at(self, at: int) -> list[str]:
        """The selected columns if this is one of them, else this one."""
        blocks = self.selectionModel().selection()
        rows = [row for block in blocks for row in range(block.top(), block.bottom() + 1)]  # type: ignore[attr-defined]
        return [self.columns.shown[row].name for row in (rows if at in rows else [at])]

    def _toggle(self, at: int) -> None:
        is_ticked = self.columns.shown[at].name in self.columns.ticked
        commands.tick(self._session, self._names_at(at), not is_ticked)

    def _open_menu(self, point: QPoint) -> None:
        if (at := self.indexAt(point).row()) >= 0:
            menu = column_menu(self, self._session, self._names_at(at))
            menu.popup(self.viewport().mapToGlobal(point))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        at = self.indexAt(point).row()
        if at < 0 or event.button() != Qt.MouseButton.LeftButton or point.x() > _TICK + _GLYPH - 4:
            super().mousePressEvent(event)
        elif point.x() < _TICK - 2:
            self._toggle(at)
        else:
            self._open_menu(point)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (at := self.indexAt(event.position().toPoint()).row()) >= 0:
            self._toggle(at)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._toggle(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
