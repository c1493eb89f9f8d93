"""Other methods side by side, and the cross-table of two runs or of a run and a column."""

import numpy as np
from PySide6.QtWidgets import QWidget

from clusterstudio.session import commands
from clusterstudio.session.pins import Pin, agreement, column_as_pin
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.views.multiples import Contenders
from clusterstudio.ui.widgets.chooser import Chooser
from clusterstudio.ui.widgets.grid import Cells, Grid
from clusterstudio.ui.widgets.page import Page
from clusterstudio.ui.widgets.parts import STRETCH, button, column, row, tool
from clusterstudio.ui.widgets.text import Elided, label

_NOW, _PIN, _COLUMN = "now", "pin:", "column:"
_MOST_LEVELS = 200


class CrossTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sides = [
            Chooser(name, lambda _: self._show(), quiet=True) for name in ("Rows", "Columns")
        ]
        self.back = tool("Go back to this run", pressed=self._go_back, role="link")
        self.grid, self.sentence = Grid("Cross-table"), Elided(role="hint")
        self.grid.clicked.connect(lambda index: self._select(index.row(), index.column()))
        self._labels: tuple[np.ndarray, ...] = ()
        choosing = row(self.sides[0], label("against", "hint"), self.sides[1], self.back, STRETCH)
        self.setLayout(column(choosing, self.sentence, self.grid, spacing=2))
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if new.table is None or not new.differs(old, "run", "document"):
            return
        pins = {f"{_PIN}{at}": pin.title for at, pin in enumerate(new.document.pins)}
        known = [
            one
            for one in new.table.columns
            if one.role != "name" and not new.table.is_distance_matrix
        ]
        known.sort(key=lambda one: one.role == "number")
        columns = {
            _COLUMN + one.name: one.name for one in known if not (one.used and one.role == "number")
        }
        choices = {_NOW: "The present clusters"} | pins | columns
        first, second = (side.key for side in self.sides)
        if second not in choices or second == _NOW == first:
            second = [*pins, *columns, _NOW][0]
        self.sides[0].offer(choices, first if first in choices else _NOW)
        self.sides[1].offer(choices, second)
        self._show()

    def _grouping(self, key: str) -> Pin | None:
        state = self._session.state
        if key.startswith(_PIN):
            return state.document.pins[int(key.removeprefix(_PIN))]
        if state.table is None or state.result is None:
            return None
        if key == _NOW:
            return Pin("", {}, state.result.labels, state.names)
        name = key.removeprefix(_COLUMN)
        return (
            column_as_pin(state.table, name)
            if state.table.frame[name].n_unique() <= _MOST_LEVELS
            else None
        )

    def _show(self) -> None:
        first, second = (self._grouping(side.key) for side in self.sides)
        self.back.setVisible(self.sides[1].key.startswith(_PIN))
        found = agreement(first, second) if first and second else None
        if found is None or first is None or second is None:
            self.sentence.setText(
                "These cannot be compared: one has too many values, or other rows."
            )
            self.grid.show_cells(Cells())
            return
        self._labels = (first.labels, found.rows, second.labels, found.columns)
        is_alone = len(self.sides[0].choices.keys) == 1
        self.sentence.setText(
            "Pin this run, then change the settings to compare the two."
            if is_alone
            else found.sentence
        )
        self.grid.show_cells(
            Cells(
                [second.title_of(number) for number in found.columns.tolist()],
                len(found.rows),
                lambda at, column: f"{found.counts[at, column]:,}",
                lambda at: first.title_of(int(found.rows[at])),
                is_marked=lambda at, column: found.counts[at, column] == found.counts[at].max(),
            )
        )

    def _select(self, at: int, column: int) -> None:
        first, rows, second, columns = self._labels
        commands.select_rows(
            self._session, np.flatnonzero((first == rows[at]) & (second == columns[column]))
        )

    def _go_back(self) -> None:
        if pin := self._grouping(self.sides[1].key):
            commands.restore(self._session, pin)


class ComparePage(Page):
    inquiry, least_height = Contenders.inquiry, 340

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot, self.table = Contenders(session), CrossTable(session)
        self.modes = (
            tool("Methods side by side", "", lambda: self._turn(0), "tab"),
            tool("Cross-table", "", lambda: self._turn(1), "tab"),
        )
        self.pin = button("Pin this run", self._pin)
        self.controls.addLayout(row(*self.modes, STRETCH, self.pin, spacing=2))
        self.body.addWidget(self.plot)
        self.body.addWidget(self.table)
        self._turn(0)

    def _pin(self) -> None:
        commands.pin(self.session)
        self._turn(1)

    def _turn(self, mode: int) -> None:
        self.plot.setVisible(mode == 0)
        self.table.setVisible(mode == 1)
        for at, tab in enumerate(self.modes):
            tab.setCheckable(True)
            tab.setChecked(at == mode)
