"""Works the real window as a user would, with mouse and key events."""

import time

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from clusterstudio.data.examples import EXAMPLES
from clusterstudio.data.read import from_memory
from clusterstudio.pipeline.settings import settings_from
from clusterstudio.session.state import Document

LEFT = Qt.MouseButton.LeftButton


def wait(condition, seconds=200):
    """Not QTest.qWait, which keeps the GIL from the workers."""
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "the window did not get there in time"
        QApplication.processEvents()
        time.sleep(0.003)
    QApplication.processEvents()


def settle(window):
    """Until the result and everything that follows it in the background are in."""
    wait(lambda: not window.session.is_busy)
    return window.session.state


def result(window):
    """Until the result is on screen."""
    session = window.session
    wait(lambda: not session.state.is_running and not session.is_reading)
    return session.state.result


def open_example(window, name):
    window.commands.by_name[EXAMPLES[name].title].trigger()
    return result(window)


def click(widget, at=None, modifier=Qt.KeyboardModifier.NoModifier):
    target = widget.viewport() if hasattr(widget, "viewport") else widget
    place = target.rect().center() if at is None else QPointF(at).toPoint()
    QTest.mouseClick(target, LEFT, modifier, place)
    QApplication.processEvents()


def drag(plot, *places, release=True):
    points = [QPointF(place).toPoint() for place in places]
    QTest.mousePress(plot.viewport(), LEFT, pos=points[0])
    for point in points[1:]:
        QTest.mouseMove(plot.viewport(), point)
        QApplication.processEvents()
    if release:
        QTest.mouseRelease(plot.viewport(), LEFT, pos=points[-1])


def drag_cut(window, k, release=True):
    plot = window.workspace.tree.plot
    wait(lambda: plot.outline is not None and not window.session.state.forest)
    end = plot.place_of(plot.outline.tree.n_leaves / 2, plot.outline.height_for(k))
    start = QPointF(end.x() - 20, plot.box.scenePos().y() + (plot.cut_y() or 9))
    drag(plot, start, end, release=release)


def choose(chooser, key):
    """Opens the list and clicks the item."""
    chooser.showPopup()
    view = chooser.view()
    index = chooser.model().index(chooser.choices.keys.index(key))
    view.scrollTo(index)
    QApplication.processEvents()
    click(view, view.visualRect(index).center())
    chooser.hidePopup()


def type_into(editor, text):
    editor.setFocus()
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)


def open_text(window, text):
    QApplication.clipboard().setText(text)
    window.paste()
    return result(window)


def open_values(window, values, waits=True, **options):
    document = Document(from_memory(np.array(values, float)), settings_from(options).given())
    window.session.decide(document, saved=document)
    return result(window) if waits else None
