"""A card for each cluster: its size and what sets it apart. It can be named and recoloured."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QColorDialog,
    QListView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from clusterstudio.session import commands
from clusterstudio.session.cards import ClusterCards
from clusterstudio.session.notices import is_segmentation
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.theme import colors, ink_on
from clusterstudio.ui.widgets.chooser import ROOT, Index, Role
from clusterstudio.ui.widgets.parts import Card, named, tool
from clusterstudio.ui.widgets.text import CENTER, RIGHT, resized, tip_table, wrapped, write

_INDENT = 32
_FEW = 6  # so many clusters have room for longer cards


class _Clusters(QAbstractListModel):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session, self.cards = session, ClusterCards(State())

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.cards.numbers)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_cluster = index.isValid() and self.cards.numbers[index.row()] > 0
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if is_cluster else Qt.ItemFlag(0))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        number, cards = self.cards.numbers[index.row()], self.cards
        if role == Role.EditRole:
            return cards.state.names.get(number, "")
        if role == Role.AccessibleTextRole:
            return f"{cards.title(number)}, {cards.size(number):,} rows, {cards.traits(number)}"
        if role == Role.ToolTipRole:
            return tip_table(cards.title(number), cards.figures(number), most=18)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        commands.mark(self._session, self.cards.numbers[index.row()], name=str(value).strip())
        self._session.select(None)  # the click that began the naming selected the cluster
        return True


class _Painter(QStyledItemDelegate):
    def __init__(self, clusters: _Clusters, view: QListView) -> None:
        super().__init__(clusters)
        self._clusters, self._view = clusters, view

    def _lines(self) -> int:
        fitting = self._view.height() // (5 * self._view.fontMetrics().height())
        return 3 if len(self._clusters.cards.numbers) <= max(_FEW, fitting) else 1

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, int(option.fontMetrics.height() * (1 + 0.94 * self._lines())) + 12)

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        box = option.rect.adjusted(_INDENT - 6, 1, -2, 0)
        box.setHeight(option.fontMetrics.height() + 5)
        editor.setGeometry(box)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        cards, theme, line = self._clusters.cards, colors(), option.fontMetrics.height()
        number, small = cards.numbers[index.row()], resized(option.font, 0.92)
        box = QRectF(option.rect).adjusted(_INDENT, 5, -6, 0)
        box.setHeight(line)
        painter.save()
        painter.setOpacity(0.45 if cards.state.is_stale else 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        color, middle = (
            cards.state.color_of(number),
            QPointF(option.rect.left() + 15, box.center().y() + 2),
        )
        painter.setPen(Qt.PenStyle.NoPen if number >= 0 else QColor(color))
        painter.setBrush(QColor(color) if number >= 0 else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(middle, 10, 10)
        painter.setFont(resized(option.font, 0.9 if number < 100 else 0.72, bold=True))
        if number > 0:
            write(
                painter,
                QRectF(middle.x() - 15, middle.y() - 15, 30, 30),
                str(number),
                ink_on(color),
                CENTER,
            )
        painter.setFont(option.font)
        size = f"{cards.size(number):,}"
        write(painter, box, cards.share(number), theme.muted, RIGHT)
        before_share = box.adjusted(0, 0, -option.fontMetrics.horizontalAdvance("100% "), 0)
        write(painter, before_share, size, theme.text, RIGHT)
        painter.setFont(resized(option.font, bold=True))
        name_box = before_share.adjusted(0, 0, -option.fontMetrics.horizontalAdvance(size) - 6, 0)
        write(painter, name_box, cards.title(number), theme.text)
        painter.setFont(small)
        traits = wrapped(cards.traits(number), small, box.width(), max(1, self._lines() - 1))
        for at, text in enumerate([*traits, cards.footing(number)][: self._lines()]):
            painter.setOpacity(painter.opacity() * (1 if at < len(traits) else 0.8))
            write(painter, box.translated(0, line * (1.05 + 0.94 * at)), text, theme.muted)
        painter.restore()


class ClusterPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Clusters")
        self._session, self._is_selecting = session, False
        self.list = named(QListView(uniformItemSizes=True), "Clusters")
        self.clusters = _Clusters(self, session)
        self.list.setModel(self.clusters)
        self.list.setItemDelegate(_Painter(self.clusters, self.list))
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._open_menu)
        self.list.selectionModel().selectionChanged.connect(self._select)
        self.rename = tool("Name the cluster", "pencil-simple", self._rename)
        self.more = tool("More for this cluster", "dots-three-bold", self._more)
        self.header.addStretch()
        self.header.addWidget(self.rename)
        self.header.addWidget(self.more)
        self.body.addWidget(self.list)
        self.body.setContentsMargins(6, 6, 6, 6)
        self.header.setContentsMargins(6, 0, 2, 0)
        Follower(self, session, self._refresh, lags=True)

    def _refresh(self, old: State, new: State) -> None:
        if new.differs(old, "run", "document", "findings") or new.is_stale != old.is_stale:
            cards, is_other = ClusterCards(new), new.result is not old.result
            if is_other:
                self.clusters.beginResetModel()
            self.clusters.cards = cards
            if is_other:
                self.clusters.endResetModel()
            self.list.viewport().update()
            self.title.setText("SEGMENTS" if is_segmentation(new) else "CLUSTERS")
        if new.differs(old, "selection") and not self._is_selecting:
            self._is_selecting = True
            self.list.clearSelection()
            self._is_selecting = False

    def _select(self) -> None:
        if not self._is_selecting:
            self._is_selecting, numbers = True, self.clusters.cards.numbers
            chosen = self.list.selectionModel().selectedIndexes()
            commands.select_cluster(self._session, [numbers[index.row()] for index in chosen])
            self._is_selecting = False

    def _current(self) -> Index:
        return self.clusters.index(max(0, self.list.currentIndex().row()))

    def _rename(self) -> None:
        if self._current().isValid():
            self.list.edit(self._current())

    def _more(self) -> None:
        self._popup(self._current(), self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def _open_menu(self, point: QPoint) -> None:
        self._popup(self.list.indexAt(point), self.list.viewport().mapToGlobal(point))

    def _popup(self, index: Index, place: QPoint) -> None:
        if not index.isValid() or (number := self.clusters.cards.numbers[index.row()]) < 1:
            return
        session, menu = self._session, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list.setCurrentIndex(index)
        menu.addAction("Rename", self._rename)
        menu.addAction("Colour…", partial(self._recolor, number))
        menu.addAction(
            "Show its most typical rows", partial(commands.show_typical, session, number)
        )
        menu.addSeparator()
        menu.addAction("Cluster again inside it", partial(commands.cluster_inside, session, number))
        menu.addAction("Leave its rows out", partial(commands.leave_out_selection, session))
        menu.popup(place)

    def _recolor(self, number: int) -> None:
        dialog = QColorDialog(QColor(self._session.state.color_of(number)), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(
            lambda one: commands.mark(self._session, number, color=one.name())
        )
        dialog.open()
