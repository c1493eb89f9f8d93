"""How the file was read, with a preview; every guess can be changed."""

from functools import partial

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from clusterstudio.core.options import options_of
from clusterstudio.core.reading import Reading
from clusterstudio.core.words import count
from clusterstudio.session.cells import cell_text
from clusterstudio.session.opening import can_read_again, read_again, reading_of
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.widgets.form import Form
from clusterstudio.ui.widgets.grid import Cells, Grid
from clusterstudio.ui.widgets.parts import Card, button, column, named, row
from clusterstudio.ui.widgets.text import Elided


class ReadingDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the file is read")
        options = options_of(Reading)
        del options["sheet"]
        self.form = Form(options, partial(read_again, session))
        self._lines = named(QPlainTextEdit(readOnly=True), "The file as it stands")
        self._lines.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._lines.setTabChangesFocus(True)
        self._grid, self._outcome = Grid("The table as it is read"), Elided(role="muted", lines=2)
        guesses, self._raw, typed = Card("Guesses"), Card("The file"), Card("The table")
        guesses.body.addWidget(self.form)
        guesses.body.addStretch()
        guesses.setFixedWidth(350)
        self._raw.body.addWidget(self._lines)
        typed.body.addWidget(self._grid)
        ending = row(self._outcome, button("Done", self.close, "primary"))
        ending.setStretch(0, 1)
        self.setLayout(
            layout := column(row(guesses, column(self._raw, typed, spacing=8), spacing=8), ending)
        )
        layout.setContentsMargins(10, 10, 10, 10)
        self.resize(940, 560)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if (table := new.document.table) is None or not new.differs(old, "document", "message"):
            return
        self.form.setEnabled(can_read_again(new.document))
        self.form.show_values(reading_of(new.document), vars(table.reading))
        size = f"{count(table.n_rows, 'row')} and {count(len(table.columns), 'column')}"
        self._outcome.setText(new.message or f"{table.name}: {size}. {' '.join(table.notes[:2])}")
        self._raw.setVisible(bool(table.preview))
        self._lines.setPlainText("\n".join(line[:2000] for line in table.preview))
        frame = table.frame
        self._grid.show_cells(
            Cells(
                frame.columns,
                min(table.n_rows, 200),
                lambda at, column: cell_text(frame.item(at, column)),
                is_text=lambda column: not frame.to_series(column).dtype.is_numeric(),
            )
        )
