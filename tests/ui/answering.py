"""Answers the dialogs that block: the system's file dialogs, and questions."""

from unittest.mock import patch

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QPushButton

from tests.ui.driving import click, wait


def naming(path):
    """While it lasts, this is the file that the user picks; None cancels."""
    answer = staticmethod(lambda *_: (str(path or ""), ""))
    return patch.multiple(QFileDialog, getSaveFileName=answer, getOpenFileName=answer)


def answering(does, *answers):
    """Clicks these buttons of the questions that come up, and returns the questions."""
    asked, left, timer = [], list(answers), QTimer(interval=5)

    def answer():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            wanted = left.pop(0) if left else "Cancel"
            buttons = {one.text().replace("&", ""): one for one in box.buttons()}
            click(buttons.get(wanted) or box.escapeButton())

    timer.timeout.connect(answer)
    timer.start()
    try:
        does()
    finally:
        timer.stop()
    return asked


def press(window, text):
    """A button of the notes strip, once it is there."""

    def found():
        buttons = window.notes.findChildren(QPushButton)
        return [one for one in buttons if one.text() == text and one.isVisible()]

    wait(found, 60)
    click(found()[0])


def told(window, does):
    """The message that follows."""
    window.session.tell(None)
    does()
    wait(lambda: window.session.state.message is not None, 60)
    return window.session.state.message


def written(window, command, path):
    with naming(path):
        return told(window, window.commands.by_name[command].trigger)
