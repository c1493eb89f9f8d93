"""The table of rows with their clusters. What is selected here is selected everywhere."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QTableView

from clusterstudio.core.arrays import Ints
from clusterstudio.session import commands
from clusterstudio.session.listing import Listing
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.widgets.grid import Cells, Grid
from clusterstudio.ui.widgets.page import Page
from clusterstudio.ui.widgets.parts import tool


class RowsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._is_selecting = False
        self._listing: Listing | None = None
        self._sorting: tuple[str, bool] | None = None  # the heading, and whether it falls
        self.rows: Ints = np.empty(0, int)  # the table rows, as listed
        self.grid = Grid("Rows")
        self.grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.grid.selectionModel().selectionChanged.connect(self._select)
        self.grid.horizontalHeader().sectionPressed.disconnect()
        self.grid.horizontalHeader().sectionClicked.connect(self._sort)
        self.only = QCheckBox("Only the selected")
        self.only.setChecked(True)
        self.only.toggled.connect(lambda: self._list(session.state))
        self.leave_out = tool(
            "Leave them out", "", lambda: commands.leave_out_selection(session), "link"
        )
        self.controls.addWidget(self.only)
        self.controls.addWidget(self.leave_out)
        self.controls.addStretch()
        self.body.addWidget(self.grid)
        Follower(self, session, self._refresh, lags=True)

    def _refresh(self, old: State, new: State) -> None:
        is_other = new.differs(old, "table", "run", "prepared") or new.has_news(old, "trust")
        if not is_other and not new.differs(old, "selection", "document"):
            return
        self._listing = Listing(new) if new.table else None
        for control in (self.only, self.leave_out):
            control.setVisible(new.selection is not None and not self._is_selecting)
        if new.table is not old.table:
            self._sorting = None
        is_reselected = new.differs(old, "selection") and not self._is_selecting
        if is_reselected or new.table is not old.table or (is_other and self._sorting):
            self._list(new)
        else:
            self._show(new)

    def _list(self, state: State) -> None:
        if self._listing is not None:
            self.rows = self._listing.order(
                state.selection if self.only.isChecked() else None, self._sorting
            )
        self._is_selecting = True
        self.grid.clearSelection()
        self._show(state)
        self._is_selecting = False

    def _show(self, state: State) -> None:
        listing, rows, selection = self._listing, self.rows, state.selection
        if listing is None:
            self.grid.show_cells(Cells())
            return
        self.grid.show_cells(
            Cells(
                listing.headings,
                len(rows),
                lambda at, column: listing.text(int(rows[at]), column),
                lambda at: f"{rows[at] + 1:,}",
                listing.is_text,
                lambda at, column: None if column else listing.color(int(rows[at])),
                lambda at, column: selection is not None and bool(selection[rows[at]]),
            )
        )

    def _select(self) -> None:
        if self._is_selecting:
            return
        blocks = self.grid.selectionModel().selection()
        chosen = [self.rows[block.top() : block.bottom() + 1] for block in blocks]  # type: ignore[attr-defined]
        self._is_selecting = True
        commands.select_rows(self.session, np.concatenate([self.rows[:0], *chosen]))
        self._is_selecting = False

    def _sort(self, column: int) -> None:
        heading, header = self.grid.cells.headings[column], self.grid.horizontalHeader()
        falls = self._sorting == (heading, False)
        self._sorting = None if self._sorting == (heading, True) else (heading, falls)
        header.setSortIndicatorShown(self._sorting is not None)
        order = Qt.SortOrder.DescendingOrder if falls else Qt.SortOrder.AscendingOrder
        header.setSortIndicator(column, order)
        self._list(self.session.state)
