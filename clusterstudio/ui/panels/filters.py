"""The conditions that rows must meet, and the rows that were left out one by one."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from clusterstudio.data.filters import TESTS
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.widgets.chooser import Chooser
from clusterstudio.ui.widgets.parts import Popup, button, clear, column, holder, named, row, tool
from clusterstudio.ui.widgets.text import Elided, label


class Filters(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lines = session, column(spacing=0)
        self._shown: object = None
        self.setLayout(self._lines)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        asked = new.document.settings.preparation
        if (asked.where, asked.exclude) == self._shown:
            return
        self._shown, conditions = (asked.where, asked.exclude), asked.where or ()
        clear(self._lines)
        for condition in conditions:
            others = [other for other in conditions if other != condition]
            self._add(f"Only where {condition}", where=others or None)
        if asked.exclude:
            self._add(f"Without rows {asked.exclude[:200]}", exclude=None)

    def _add(self, text: str, **undoing: object) -> None:
        remove = tool(f"Remove: {text[:60]}", "x", partial(self._session.change, **undoing))
        self._lines.addWidget(holder(row(Elided(text, "hint"), remove)))


class FilterPopup(Popup):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, 340)
        self._session, table = session, session.state.document.table
        assert table is not None
        self.column = Chooser("Column", lambda key: None)
        self.column.offer({one.name: one.name for one in table.columns}, table.columns[0].name)
        self.value = named(QLineEdit(placeholderText="value"), "Value")
        self.test = Chooser("Test", lambda key: self.value.setDisabled(key.endswith("missing")))
        self.test.offer({test: test for test in TESTS}, TESTS[0])
        self.apply = button("Filter", self._apply, "primary")
        self.value.returnPressed.connect(self.apply.click)
        self.body.addWidget(label("Cluster only the rows where", "strong"))
        self.body.addWidget(self.column)
        self.body.addLayout(row(self.test, self.value, self.apply))
        self.column.setFocus()

    def _apply(self) -> None:
        value = self.value.text().strip() if self.value.isEnabled() else ""
        earlier = self._session.state.document.settings.preparation.where or ()
        self._session.change(where=[*earlier, f"{self.column.key} {self.test.key} {value}".strip()])
        self.close()
