"""Tables of text that ask for each cell only when it is on screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from clusterstudio.ui.theme import colors
from clusterstudio.ui.widgets.chooser import ROOT, Index, Role
from clusterstudio.ui.widgets.text import LEFT, RIGHT, tip

_MEASURED_ROWS, _MEASURED_COLUMNS = 30, 40
_MOST_COPIED = 200_000


@dataclass(frozen=True)
class Cells:
    headings: Sequence[str] = ()
    n_rows: int = 0
    text: Callable[[int, int], str] = lambda row, column: ""
    row_heading: Callable[[int], str] | None = None
    is_text: Callable[[int], bool] = lambda column: False  # and so set to the left
    swatch: Callable[[int, int], str | None] = lambda row, column: None
    is_marked: Callable[[int, int], bool] = lambda row, column: False


class _Model(QAbstractTableModel):
    cells = Cells()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.cells.n_rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.cells.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.cells.text(index.row(), index.column())
        if role == Role.TextAlignmentRole:
            return LEFT if self.cells.is_text(index.column()) else RIGHT
        if role == Role.DecorationRole:
            color = self.cells.swatch(index.row(), index.column())
            return QColor(color) if color else None
        if role == Role.BackgroundRole and self.cells.is_marked(index.row(), index.column()):
            return QColor(colors().tint)
        return None

    def headerData(self, at: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side == Qt.Orientation.Vertical:
            heading = self.cells.row_heading
            is_wanted = role == Role.DisplayRole and at < self.cells.n_rows
            return heading(at) if heading and is_wanted else None
        if at >= len(self.cells.headings):
            return None
        if role == Role.TextAlignmentRole:
            return LEFT if self.cells.is_text(at) else RIGHT
        if role == Role.ToolTipRole:
            return tip(self.cells.headings[at])
        return self.cells.headings[at] if role == Role.DisplayRole else None


class Grid(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False, cornerButtonEnabled=False)
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setIconSize(self.iconSize().scaled(9, 9, Qt.AspectRatioMode.IgnoreAspectRatio))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.verticalHeader().setMaximumWidth(200)

    @property
    def cells(self) -> Cells:
        return self._model.cells

    def show_cells(self, cells: Cells) -> None:
        old = self.cells
        has_same_headings = list(old.headings) == list(cells.headings)
        if has_same_headings and old.n_rows == cells.n_rows:
            self._model.cells = cells
            self.viewport().update()
            self.verticalHeader().viewport().update()
            return
        self._model.beginResetModel()
        self._model.cells = cells
        self._model.endResetModel()
        self.verticalHeader().setVisible(cells.row_heading is not None)
        if not has_same_headings:
            self.fit_columns()

    def fit_columns(self, widest: int = 260) -> None:
        cells, width_of = self.cells, self.fontMetrics().horizontalAdvance
        rows = range(min(cells.n_rows, _MEASURED_ROWS))
        for at, heading in enumerate(cells.headings[:_MEASURED_COLUMNS]):
            texts = [heading, *(cells.text(row, at) for row in rows)]
            swatch = 30 if cells.n_rows and cells.swatch(0, at) else 0
            self.setColumnWidth(at, min(widest, max(map(width_of, texts)) + 18 + swatch))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        lines: list[str] = []
        for block in self.selectionModel().selection():  # type: ignore[attr-defined]
            columns = range(block.left(), block.right() + 1)
            for row in range(block.top(), block.bottom() + 1)[: _MOST_COPIED // len(columns)]:
                lines.append("\t".join(self.cells.text(row, at) for at in columns))
        QApplication.clipboard().setText("\n".join(lines))
