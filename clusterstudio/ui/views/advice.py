"""The verdict and the recommended k in a few words, with the reasons one click away."""

from PySide6.QtWidgets import QWidget

from clusterstudio.core.words import figure
from clusterstudio.session import commands
from clusterstudio.session.cells import why_waiting
from clusterstudio.session.curves import recommendation
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.widgets.parts import STRETCH, Popup, button, column, row, tool
from clusterstudio.ui.widgets.text import TOP_LEFT, Elided, label


class Advice(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.headline, self.sentence = Elided(role="headline"), Elided(role="hint", lines=3)
        self.sentence.setAlignment(TOP_LEFT)
        self.use = tool("Use this k", pressed=self._use, role="link")
        self.why = tool("Why?", pressed=self._explain, role="link")
        self.headline.setMinimumHeight(self.why.sizeHint().height())
        top = row(self.headline, self.use, self.why, spacing=0)
        self.setLayout(column(top, self.sentence, spacing=1))
        Follower(self, session, self._refresh, lags=True)

    def _refresh(self, old: State, new: State) -> None:
        if not new.differs(old, "findings", "run", "prepared", "refusal"):
            return
        verdict, advice = new.found("verdict"), recommendation(new)
        self.why.setVisible(verdict is not None)
        self.use.setVisible(
            bool(verdict and verdict.has_groups and verdict.k != commands.shown_k(new))
        )
        if verdict is None:
            self.headline.setText("")
            waiting = why_waiting(new, "verdict", "Looking for real groups…")
            self.sentence.setText(waiting if new.drawn_run else "")
            return
        self.headline.setText(verdict.headline)
        self.use.setText(f"Use {verdict.k:,}")
        self.sentence.setText(advice.reason if advice else verdict.sentence)

    def _use(self) -> None:
        if verdict := self._session.state.found("verdict"):
            commands.choose_k(self._session, verdict.k)

    def _explain(self) -> None:
        state = self._session.state
        if (verdict := state.found("verdict")) is None:
            return
        popup, advice = Popup(self, 400), recommendation(state)
        popup.body.addWidget(label(verdict.headline, "headline"))
        popup.body.addWidget(label(verdict.sentence, wraps=True))
        for name, value in verdict.figures.items():
            popup.body.addLayout(row(label(name, "muted"), STRETCH, label(figure(value, 3))))
        if advice is not None:
            popup.body.addSpacing(8)
            popup.body.addWidget(label(advice.reason, wraps=True))
            others = {one.k: one.reason for one in advice.runners_up}
            others.setdefault(advice.rule_of_thumb, "The rule of thumb, √(n/2).")
            for k, reason in others.items():
                use = button(f"Use {k:,}", lambda k=k: commands.choose_k(self._session, k))  # type: ignore[misc]
                use.clicked.connect(popup.close)
                popup.body.addLayout(line := row(label(reason, "muted", wraps=True), use))
                line.setStretch(0, 1)
        popup.open_under(self.why)
