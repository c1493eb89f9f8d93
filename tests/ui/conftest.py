import gc
import threading

import platformdirs
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from clusterstudio.ui.saving.saving import Saving
from clusterstudio.ui.window import Window


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Preferences and recovered work of the test's own."""
    for kind in ("config", "data", "state"):
        monkeypatch.setattr(
            platformdirs, f"user_{kind}_path", lambda *_, kind=kind, **__: tmp_path / kind
        )
    return tmp_path


@pytest.fixture
def window(qtbot, home, capfd):
    """Fails on an unexpected error in any job, and on a thread that outlives the window."""
    gc.disable()  # a worker that collected a Qt object would crash
    shown = Window()
    shown.resize(1280, 720)
    shown.show()
    qtbot.waitExposed(shown)
    yield shown
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Saving, "may_close", lambda self: True)
        shown.close()
    shown.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [thread for thread in threading.enumerate() if thread.name == "job"]
    assert "Traceback" not in capfd.readouterr().err
    gc.collect(0)
