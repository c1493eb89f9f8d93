"""The table: how it was read, which columns and rows are used, and how they are scaled."""

from PySide6.QtWidgets import QLineEdit

from clusterstudio.core.options import options_of
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.table import Table
from clusterstudio.session import commands
from clusterstudio.session.opening import read_again
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.panels.columns import ColumnList
from clusterstudio.ui.panels.filters import FilterPopup, Filters
from clusterstudio.ui.panels.reading import ReadingDialog
from clusterstudio.ui.widgets.chooser import Chooser
from clusterstudio.ui.widgets.form import Form, by_rarity, only
from clusterstudio.ui.widgets.parts import Card, Popup, holder, named, row, tool
from clusterstudio.ui.widgets.text import Elided, label

_FEW_COLUMNS = 10
_OPTIONS = options_of(Preparation)


def how_read(table: Table) -> str:
    reading = table.reading
    parts = [table.format, reading.separator, "decimal comma" * (reading.decimal == "comma")]
    parts += ["no header" * (reading.header is False), "distances" * table.is_distance_matrix]
    return ", ".join(filter(None, parts))


class DataPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Data")
        self._session = session
        self.reading: ReadingDialog | None = None
        self.name, self._format = Elided(role="strong"), Elided(role="hint")
        self.sheet = Chooser("Sheet", lambda sheet: read_again(session, sheet=sheet))
        self.columns = ColumnList(session)
        self.columns.setMinimumHeight(66)
        self.search = named(QLineEdit(placeholderText="Find columns"), "Find columns")
        self.search.textChanged.connect(self.columns.seek)
        self.all = tool("All", pressed=lambda: self.columns.tick_shown(True), role="link")
        self.none = tool("None", pressed=lambda: self.columns.tick_shown(False), role="link")
        self._finding = holder(row(self.search, self.all, self.none, spacing=2))
        self.form = Form(only(_OPTIONS, "scale", "missing"), session.change, self._why_not)
        self.filter = tool("Filter the rows", "funnel", self._filter)
        self.more = tool("Components, missing codes, clustering the columns", "sliders", self._more)
        self.how = tool("Change", pressed=self.show_reading, role="link")
        self.how.setAccessibleName("Change how the file is read")
        self.header.addWidget(self.name, 1)
        self.header.addLayout(row(self.filter, self.more, spacing=0))
        self.body.addLayout(line := row(self._format, self.how))
        line.setStretch(0, 1)
        for part in (self.sheet, self._finding, self.columns, Filters(session), self.form):
            self.body.addWidget(part, int(part is self.columns))
        Follower(self, session, self._refresh)

    def _why_not(self, name: str, value: str) -> str | None:
        return commands.why_not(self._session.state.document, name, value)

    def _refresh(self, old: State, new: State) -> None:
        table, asked = new.document.table, new.document.settings.preparation
        if table is None:
            return
        if is_other := table is not old.document.table:
            self.name.setText(table.name)
            self._format.setText(how_read(table))
            self.sheet.setVisible(len(table.sheets) > 1)
            self.sheet.offer({name: name for name in table.sheets}, table.reading.sheet or "")
            self._finding.setVisible(len(table.columns) > _FEW_COLUMNS)
            self.search.clear()
        if is_other or new.differs(old, "prepared") or new.document.options != old.document.options:
            self.form.show_values(
                asked, vars(new.prepared.recipe.preparation) if new.prepared else None
            )

    def _filter(self) -> None:
        FilterPopup(self, self._session).open_under(self.filter)

    def _more(self) -> None:
        popup, form = Popup(self, 300), Form(by_rarity(_OPTIONS, True), self._session.change)
        popup.body.addWidget(label("More preparation", "strong"))
        popup.body.addWidget(form)
        Follower(
            form, self._session, lambda _, new: form.show_values(new.document.settings.preparation)
        )
        popup.open_under(self.more)

    def show_reading(self) -> None:
        self.reading = self.reading or ReadingDialog(self, self._session)
        self.reading.show()
        self.reading.raise_()
