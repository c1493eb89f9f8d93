"""Keeps a spare copy of unsaved work, and offers back what a crash has left."""

import time
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from clusterstudio.core.errors import WriteError
from clusterstudio.core.notes import Note
from clusterstudio.session.job import Errand
from clusterstudio.session.recovery import Abandoned, Recovery, abandoned_work, discard, recovered
from clusterstudio.session.session import Action
from clusterstudio.session.state import Document
from clusterstudio.ui.saving.files import is_going

if TYPE_CHECKING:
    from clusterstudio.ui.window import Window

_LANE = "keeping"
PAUSE = 2_000  # milliseconds between looks at the work


class Recovering:
    def __init__(self, window: "Window") -> None:
        self._window, self._session, self._store = window, window.session, Recovery()
        self._kept: Document | None = None
        self._errand: Errand | None = None
        self._has_warned = False
        self.abandoned = abandoned_work()
        timer = QTimer(window, interval=PAUSE)
        timer.timeout.connect(self._keep)
        timer.start()
        # Both come after the session has closed, so no job is still writing there.
        window.destroyed.connect(self._store.close)
        if application := QApplication.instance():
            application.aboutToQuit.connect(self._store.close)
        self.offer()

    def _start(self, errand: Errand) -> None:
        self._errand = errand
        self._session.start(_LANE, errand)

    def _keep(self) -> None:
        state = self._session.state
        if is_going(self._errand) or not self._window.isVisible():
            return
        if state.is_unsaved and state.document is not self._kept:
            self._start(self._keeping(state.document))
        elif not state.is_unsaved and self._kept and self._kept.table is state.document.table:
            self._store.withdraw()
            self._kept = None

    def _keeping(self, document: Document) -> Errand:
        """Returns whether it was kept."""
        try:
            yield from self._store.keep(document)
        except WriteError as refusal:
            self._kept = document  # it is tried again after the next change
            if not self._has_warned:
                self._has_warned = True
                text = f"Unsaved work would not survive a crash, so save it soon. {refusal}"
                yield {"message": Note(text, warning=True)}
            return False
        self._kept = document
        return True

    def offer(self) -> None:
        if not self.abandoned:
            return
        work = self.abandoned[0]
        when = time.strftime("%d %B at %H:%M", time.localtime(work.when)).lstrip("0")
        ways = [
            Action("Restore it", {}, partial(self._restore, work)),
            Action("Discard it", {}, partial(self._discard, work)),
        ]
        text = f"Cluster Studio ended unexpectedly on {when}, with unsaved work on {work.name}."
        self._session.tell(Note(text, ways, warning=True))

    def _forget(self, work: Abandoned) -> None:
        self.abandoned = [one for one in self.abandoned if one != work]

    def _discard(self, work: Abandoned) -> None:
        discard(work)
        self._forget(work)
        self.offer()

    def _restore(self, work: Abandoned) -> None:
        def errand() -> Errand:
            document = yield from recovered(work)
            yield lambda: self._forget(work)
            yield lambda: self._session.decide(document, saved=Document())
            if (yield from self._keeping(document)):
                discard(work)

        self._start(errand())
