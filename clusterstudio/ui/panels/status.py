"""The middle of the toolbar: how many rows are in use, what is running, and Stop."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from clusterstudio.session.notices import rows_line
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.widgets.parts import button, named, row
from clusterstudio.ui.widgets.text import RIGHT, Elided

_STEPS = 200


class Status(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.rows, self.stage = Elided(role="muted"), Elided(role="muted")
        self.stage.setAlignment(RIGHT)
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.bar.hide()
        self.bar.setFixedWidth(110)
        self.stop = button("Stop", session.stop)
        self.stop.hide()
        self.setLayout(layout := row(self.rows, self.stage, self.bar, self.stop, spacing=10))
        layout.setContentsMargins(8, 0, 8, 0)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if new.differs(old, "table", "prepared", "selection", "measured"):
            self.rows.setText(rows_line(new))
        step = new.activity
        self.stage.setText(step.stage if step else "Out of date" if new.is_stale else "")
        self.bar.setVisible(step is not None)
        self.stop.setVisible(step is not None)
        if step is not None:
            self.bar.setMaximum(0 if step.progress is None else _STEPS)
            self.bar.setValue(int(_STEPS * (step.progress or 0)))
