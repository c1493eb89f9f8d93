"""How a widget hears of the state: only while it can be seen, catching up when it is shown."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from clusterstudio.session.session import Session
from clusterstudio.session.state import State

_LAG = 90  # milliseconds


class Follower(QObject):
    """Calls refresh(the state last drawn, the present one) for as long as the widget lives."""

    def __init__(
        self,
        widget: QWidget,
        session: Session,
        refresh: Callable[[State, State], None],
        lags: bool = False,
    ) -> None:
        """One that `lags` skips some of the moves of a drag, to leave the time to the plots."""
        super().__init__(widget)
        self._lags, self._lag = lags, QTimer(self, singleShot=True, interval=_LAG)
        self._lag.timeout.connect(lambda: self._follow(session.state))
        self._widget, self._session, self._refresh = widget, session, refresh
        self._seen: State = State()
        listener, listeners = self._hear, session.listeners
        listeners.append(listener)
        self.destroyed.connect(
            lambda: listeners.remove(listener) if listener in listeners else None
        )
        widget.installEventFilter(self)

    def _hear(self, old: State, new: State) -> None:
        if not (self._lags and self._session.is_dragged):
            self._follow(new)
        elif not self._lag.isActive():
            self._lag.start()

    def _follow(self, new: State) -> None:
        if self._widget.isVisible():
            self._catch_up(new)
        elif new.document.table is not self._seen.document.table:
            self._catch_up(State())  # lets go of the old table

    def _catch_up(self, new: State) -> None:
        old, self._seen = self._seen, new
        if new is not old:
            self._refresh(old, new)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._catch_up(self._session.state)
        return False
