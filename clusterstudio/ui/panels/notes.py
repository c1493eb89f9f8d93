"""The strip that says what the user should know, with a button for each way out.

Its height never changes, since notes come and go while the cut is being dragged.
"""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QPushButton

from clusterstudio.core.notes import Fix, Note
from clusterstudio.session import commands
from clusterstudio.session.notices import notices, summary_line
from clusterstudio.session.session import Details, Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.theme import colors, icon, set_role
from clusterstudio.ui.widgets.parts import (
    STRETCH,
    Popup,
    button,
    clear,
    column,
    row,
    scrolling,
    tool,
)
from clusterstudio.ui.widgets.text import Elided, label

_MOST_BUTTONS = 3


class NotesStrip(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.notes: list[Note] = []
        self._sign, self.text, self._buttons = QLabel(), Elided(lines=2), row()
        self.more = tool("All notes", pressed=self._list, role="link")
        self._dismiss = tool("Dismiss", "x", lambda: session.tell(None))
        layout = row(self._sign, self.text, self._buttons, self.more, self._dismiss, spacing=8)
        layout.setContentsMargins(12, 2, 8, 2)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setAccessibleName("Notes")
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 8)
        self._show_first(session.state)
        Follower(self, session, self._refresh, lags=True)

    def _refresh(self, old: State, new: State) -> None:
        if not new.differs(old, "message", "refusal", "run", "document", "findings", "prepared"):
            return
        before, self.notes = self.notes, notices(new)
        if [(one, one.fixes) for one in before[:1]] != [(one, one.fixes) for one in self.notes[:1]]:
            self._show_first(new)
        self.text.setText(self.notes[0] if self.notes else summary_line(new))
        self.more.setVisible(len(self.notes) > 1)
        self.more.setText(f"{len(self.notes) - 1} more")
        self._dismiss.setVisible(new.message is not None)
        self.setHidden(new.document.table is None and not self.notes)

    def _show_first(self, state: State) -> None:
        is_warning = bool(self.notes and self.notes[0].warning)
        set_role(self, "warning" if is_warning else "card")
        sign = icon("warning", colors().warning) if is_warning else icon("info", colors().muted)
        self._sign.setPixmap(sign.pixmap(16, 16))
        clear(self._buttons)
        for one in self._buttons_for(self.notes[0]) if self.notes else ():
            self._buttons.addWidget(one)
            one.show()

    def buttons(self) -> list[QPushButton]:
        """Those of the note that is shown."""
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        return [one for one in self.findChildren(QPushButton, options=direct) if not one.isHidden()]

    def _buttons_for(self, note: Note) -> list[QPushButton]:
        ways: list[tuple[str, Callable[[], object]]] = []
        if note.rows is not None and len(note.rows):
            show = partial(commands.show_rows, self._session, note.rows)
            ways.append(("Show it" if len(note.rows) == 1 else "Show them", show))
        ways += [(fix.label, partial(self._apply, fix)) for fix in note.fixes[:_MOST_BUTTONS]]
        return [button(text if len(text) < 44 else text[:42] + "…", does) for text, does in ways]

    def _apply(self, fix: Fix) -> None:
        if isinstance(fix, Details):
            QApplication.clipboard().setText(fix.text)
        else:
            commands.apply_fix(self._session, fix)

    def _list(self) -> None:
        popup, notes = Popup(self, min(620, self.width())), column(spacing=12)
        for note in self.notes:
            buttons = self._buttons_for(note)
            for one in buttons:
                one.clicked.connect(popup.close)
            notes.addLayout(column(label(note, wraps=True), row(*buttons, STRETCH), spacing=4))
        popup.body.addWidget(area := scrolling(notes))
        area.setFixedHeight(min(440, notes.heightForWidth(popup.width() - 40) + 4))
        popup.open_under(self.more)
