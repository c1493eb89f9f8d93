"""The controls that replay a run, frame by frame."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSlider, QWidget

from clusterstudio.core.words import figure
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.theme import set_icon
from clusterstudio.ui.widgets.parts import named, row, tool
from clusterstudio.ui.widgets.text import RIGHT, Elided

_WHOLE_REPLAY, _QUICKEST, _SLOWEST = 6_000, 80, 900  # milliseconds


class Transport(QWidget):
    """The slider's last place, one past the frames, is the result."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Replay")
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(session.replay)
        self.slider.sliderPressed.connect(self._pause)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.play = tool("Replay the run", "play", self._toggle)
        self._controls = (
            tool("First step", "skip-back", lambda: self._go(0)),
            tool("Step back", "caret-left", lambda: self._go(self.slider.value() - 1)),
            self.play,
            tool("Step on", "caret-right", lambda: self._go(self.slider.value() + 1)),
            self.slider,
        )
        self.caption = Elided(role="hint")
        self.caption.setAlignment(RIGHT)
        self.setLayout(layout := row(*self._controls, self.caption, spacing=2))
        layout.setStretchFactor(self.slider, 2)
        layout.setStretchFactor(self.caption, 5)
        Follower(self, session, self._refresh, lags=True)

    def _refresh(self, old: State, new: State) -> None:
        if not new.differs(old, "frames", "frame", "run", "is_running", "document"):
            return
        if new.differs(old, "run", "document"):
            self._pause()
        n = len(new.frames)
        for control in self._controls:
            control.setEnabled(n > 0 and new.is_current and not new.is_running)
        self.slider.blockSignals(True)
        self.slider.setMaximum(n)
        self.slider.setValue(n if new.frame is None else new.frame)
        self.slider.blockSignals(False)
        self.caption.setText(_caption(new))

    def _go(self, frame: int) -> None:
        self._pause()
        self.slider.setValue(frame)

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._timer.start(min(_SLOWEST, max(_QUICKEST, _WHOLE_REPLAY // self.slider.maximum())))
        set_icon(self.play, "pause")

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._pause()

    def _pause(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            set_icon(self.play, "play")


def _caption(state: State) -> str:
    if state.frame is not None:
        step = state.frames[state.frame]
        parts = [f"Step {state.frame + 1} of {len(state.frames)}"] * (not state.is_running)
        objective = [] if step.objective is None else [f"objective {figure(step.objective, 6)}"]
        return " · ".join([*parts, step.stage, *objective])
    if (run := state.drawn_run) is None:
        return ""
    result = run.result
    is_squares = result.fit.objective is None and not run.prepared.space.is_euclidean
    name = "Spread within clusters" if is_squares else result.fit.objective_name
    return f"{name} {figure(result.objective, 5)}"
