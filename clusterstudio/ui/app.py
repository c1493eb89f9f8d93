"""Starts Qt and opens the window."""

import argparse
import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from clusterstudio.data.examples import EXAMPLES
from clusterstudio.ui.window import Window


def tame_the_interpreter(application: QApplication) -> None:
    """Garbage is collected on this thread alone: a worker that freed a Qt object would crash."""
    gc.disable()
    timer = QTimer(application, interval=500)
    timer.timeout.connect(lambda: _collect(is_unwatched=application.activeWindow() is None))
    timer.start()
    # Each array operation here gives up the GIL, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0002)


def _collect(is_unwatched: bool) -> None:
    """A full collection takes long enough to be felt, so it waits until the user is elsewhere."""
    young, middling, old = gc.get_count()
    if is_unwatched and old > 5:
        gc.collect()
    elif young > 2_000:
        gc.collect(1 if middling > 10 else 0)


def _started_qt() -> QApplication:
    """Where it cannot reach a screen, Qt aborts the process instead of raising."""
    said: list[str] = []

    def hear(kind: QtMsgType, context: object, text: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            said.append(text)
            return
        print(_why_no_window(said or [text]), file=sys.stderr, flush=True)
        os._exit(2)

    qInstallMessageHandler(hear)
    application = QApplication(["clusterstudio"])
    qInstallMessageHandler(None)
    return application


def _why_no_window(said: list[str]) -> str:
    if any("could not connect to display" in text for text in said):
        return (
            "Cluster Studio found no display to open its window on. Start it from a desktop, "
            "or cluster without a window: clusterstudio run FILE"
        )
    return (
        "Cluster Studio cannot open its window. On Linux, Qt may lack a system library: "
        f"“Installing” in the manual lists them. Qt says: {said[0]}"
    )


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="clusterstudio")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--example", choices=EXAMPLES)
    asked = parser.parse_args(arguments)
    application = _started_qt()
    application.setApplicationName("Cluster Studio")
    application.setDesktopFileName("clusterstudio")
    tame_the_interpreter(application)
    window = Window(shows_at_once=True)
    from clusterstudio.session.session import note_for
    from clusterstudio.session.warming import warming_up

    gc.freeze()  # what has been imported stays, and need not be looked through again
    sys.excepthook = lambda kind, error, trace: window.session.tell(note_for(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if asked.file:
        window.open_path(asked.file)
    elif asked.example:
        window.open_example(EXAMPLES[asked.example])
    with warming_up():
        return application.exec()
