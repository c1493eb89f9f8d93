"""The method, the distance, k, and whatever options the chosen method declares."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSpinBox, QVBoxLayout

from clusterstudio.core.options import options_of
from clusterstudio.pipeline.preparing import distance_for
from clusterstudio.pipeline.settings import Settings
from clusterstudio.session import commands
from clusterstudio.session.session import Session
from clusterstudio.session.state import State, but_for_k
from clusterstudio.ui.following import Follower
from clusterstudio.ui.widgets.form import LABEL_WIDTH, Form, by_rarity, grid, only
from clusterstudio.ui.widgets.parts import (
    STRETCH,
    Card,
    Fold,
    clear,
    column,
    holder,
    named,
    row,
    scrolling,
    tool,
)
from clusterstudio.ui.widgets.text import label, tip

_OPTIONS = options_of(Settings)


class _CountBox(QSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change k


class MethodPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Method")
        self._session = session
        self._shown: object = None
        self._offered = ""  # the method whose options are in the form
        self.method = self._form(only(_OPTIONS, "method"))
        self.distance = self._form(only(_OPTIONS, "distance", "p"))
        self._rare = self._form(by_rarity(_OPTIONS, True))
        self.own: list[Form] = []  # the method's usual options, and its rare ones
        self._own_places: tuple[QVBoxLayout, ...] = (column(), column())
        self._finds, self._measures = label(role="hint", wraps=True), label(role="hint", wraps=True)
        self.k = named(_CountBox(minimum=1, maximum=10**6), "Clusters")
        self.k.setKeyboardTracking(False)
        self.k.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.k.valueChanged.connect(self._ask_for)
        self.auto = tool("Auto", pressed=self._toggle_auto, role="tab")
        self.auto.setCheckable(True)
        self.auto.setToolTip(tip("Choose the number of clusters by a quick rule."))
        counting = grid()
        counting.addWidget(label("Clusters", "muted"), 0, 0)
        counting.addLayout(line := row(self.k, self.auto, spacing=4), 0, 1)
        line.setStretch(0, 1)
        self.advanced = Fold("Advanced", holder(column(self._own_places[1], self._rare, spacing=5)))
        parts = (
            self.method,
            self._finds,
            counting,
            self._own_places[0],
            self.distance,
            self._measures,
        )
        self.body.addWidget(scrolling(column(*parts, self.advanced, STRETCH, spacing=5)))
        self.body.setContentsMargins(12, 6, 3, 6)
        Follower(self, session, self._refresh)

    def _form(self, options: Any) -> Form:
        def why_not(name: str, value: str) -> str | None:
            return commands.why_not(self._session.state.document, name, value)

        return Form(options, self._session.change, why_not, LABEL_WIDTH)

    def _ask_for(self, k: int) -> None:
        commands.choose_k(self._session, k)
        self._show_k(self._session.state)  # a method that finds k itself may not reach this one

    def _show_k(self, state: State) -> None:
        self.k.blockSignals(True)
        self.k.setValue(commands.shown_k(state) or 1)
        self.k.blockSignals(False)

    def _toggle_auto(self) -> None:
        state = self._session.state
        self._session.change(k="auto" if self.auto.isChecked() else commands.shown_k(state))

    def _refresh(self, old: State, new: State) -> None:
        table, settings = new.document.table, new.document.settings
        if table is None or not new.differs(old, "document", "run"):
            return
        self._show_k(new)
        finds_k = settings.record.k_comes_from == "data"
        self.auto.setChecked(settings.height is None and (settings.k is None or finds_k))
        run = new.run if new.run and new.run.settings.method == settings.method else None
        shown = (table, but_for_k(settings), run and run.fitted)
        if shown == self._shown:
            return
        self._shown, distance = shown, distance_for(table, settings)
        if settings.method != self._offered:
            self._offer_options_of(settings)
        became = dict(run.result.settings if run else {}) | {"distance": distance.name}
        for form in (self.method, self.distance, self._rare):
            form.show_values(settings, {"distance": distance.name})
        for form in self.own:
            form.show_values(settings.parameters, became)
        self._finds.setText(settings.record.help)
        kind = "A true metric." if distance.is_metric(settings.p) else "Not a true metric."
        self._measures.setText(f"{distance.help} {kind}")

    def _offer_options_of(self, settings: Settings) -> None:
        self._offered = settings.method
        declared = options_of(settings.parameters)
        self.own = [self._form(by_rarity(declared, is_rare)) for is_rare in (False, True)]
        for place, form in zip(self._own_places, self.own, strict=True):
            clear(place)
            place.addWidget(form)
