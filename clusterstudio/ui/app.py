"""Starts Qt and opens the window."""

import argparse
import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from clusterstudio.data.examples import EXAMPLES
from clusterstudio.session.session import note_for
from clusterstudio.ui.window import Window


def tame_the_interpreter(owner: QObject) -> None:
    """Garbage is collected on this thread alone: a worker that freed a Qt object would crash."""
    gc.disable()
    timer = QTimer(owner, interval=500)
    timer.timeout.connect(_collect)
    timer.start()
    # Each array operation here gives up the GIL, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0002)


def _collect() -> None:
    young, middling, _ = gc.get_count()
    if young > 2_000:
        gc.collect(1 if middling > 10 else 0)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="clusterstudio")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--example", choices=EXAMPLES)
    asked = parser.parse_args(arguments)
    application = QApplication(["clusterstudio"])
    application.setApplicationName("Cluster Studio")
    application.setDesktopFileName("clusterstudio")
    tame_the_interpreter(application)
    window = Window()
    sys.excepthook = lambda kind, error, trace: window.session.tell(note_for(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    if asked.file:
        window.open_path(asked.file)
    elif asked.example:
        window.open_example(EXAMPLES[asked.example])
    return application.exec()
