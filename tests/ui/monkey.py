"""python -m tests.ui.monkey ACTIONS [SEED]: random actions in the real window, each checked."""

import os
import random
import sys
import tempfile
import threading
import time
from collections import deque
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
import psutil
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QListView

from clusterstudio.core.steps import finish
from clusterstudio.data.examples import EXAMPLES
from clusterstudio.pipeline.run import analyse
from clusterstudio.session import commands
from clusterstudio.session.notices import notices
from clusterstudio.session.session import Details
from clusterstudio.ui.app import tame_the_interpreter
from clusterstudio.ui.views.plot import Plot
from clusterstudio.ui.widgets.chooser import Chooser
from clusterstudio.ui.window import Window
from tests.ui.driving import choose, click, drag, result, type_into, wait

TYPED = ("", "1", "2", "3", "7", "40", "0,5", "-1", "auto", "<b>x</b>")
KEYED = ("Undo", "Undo", "Redo", "Stop", "More clusters", "Fewer clusters", "Reset the layout")
OF_SELECTION = ("Invert the selection", "Leave out the selection", "Select none")
LEAVE_THE_WINDOW = ("Open it", "Show the folder")


class Monkey:
    def __init__(self, window, folder, seed):
        self.window, self.session, self.folder = window, window.session, folder
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.lately = deque(maxlen=12)
        self._saved = None  # the labels in the project file

    def act(self):
        weights = {
            **{self.open_example: 1, self.paste: 2, self.choose: 16, self.type: 5, self.press: 10},
            **{self.click_plot: 6, self.drag_plot: 10, self.zoom: 2, self.click_list: 6},
            **{self.use_menu: 10, self.name: 1, self.resize: 1, self.finish: 8},
            **{self.export: 2, self.save: 1, self.reopen: 1, self.run_afresh: 2},
        }
        action = self.random.choices(list(weights), list(weights.values()))[0]
        action = action if self.session.state.table else self.open_example
        self.lately.append((action.__name__, action()))
        end = time.monotonic() + self.random.choice([0, 0, 0.02, 0.05])
        wait(lambda: time.monotonic() > end)
        if popup := QApplication.activePopupWidget():
            popup.close()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.check()

    def check(self):
        state, parts = self.session.state, self.window.workspace
        said = [*notices(state), *(one.refusal for one in state.findings.values() if one.refusal)]
        faults = [fix.text for note in said for fix in note.fixes if isinstance(fix, Details)]
        assert not faults, faults[0]
        is_ready = state.is_current and not state.is_running
        if not state.is_current:
            assert not self.window.saving.export_button.isEnabled()
        if not is_ready:
            return
        found, cards = state.result, parts.clusters.clusters.cards
        assert self.window.saving.export_button.isEnabled()
        assert parts.method.k.value() == max(found.k, 1)
        assert [cards.size(number) for number in cards.numbers if number > 0] == list(found.sizes)
        if state.frame is None:
            numbers = np.r_[state.picture.numbers, 0]
            assert (numbers[state.picture.members] == found.labels[found.features.rows]).all()
        for plot in (parts.scatter.plot, parts.tree.plot, parts.elbow.plot):
            assert plot.state is state or not plot.isVisible()

    def _any(self, kind, keep=lambda _: True):
        widgets = self.window.findChildren(kind)
        usable = [one for one in widgets if one.isVisible() and one.isEnabled() and keep(one)]
        return self.random.choice(usable) if usable else None

    def _point_in(self, widget):
        return QPointF(*(self.random.uniform(0, side) for side in widget.size().toTuple()))

    def _trigger(self, name):
        self.window.commands.by_name[name].trigger()
        return name

    @contextmanager
    def _saving_as(self, path):
        path.unlink(missing_ok=True)
        with patch.object(QFileDialog, "getSaveFileName", return_value=(str(path), "")):
            yield
        wait(path.exists, 30)

    def open_example(self):
        name = self._trigger(self.random.choice(list(EXAMPLES.values())).title)
        wait(lambda: self.session.state.table)
        return name

    def paste(self):
        n, d = self.random.choice([3, 9, 40, 200, 3000]), self.random.choice([1, 2, 5])
        groups = self.numbers.integers(3, size=n)
        values = (self.numbers.normal(size=(n, d)) + 3 * groups[:, None]).round(n % 3)
        values[self.numbers.random((n, d)) < self.random.choice([0, 0.05])] = np.nan
        frame = pl.from_numpy(values, orient="row").fill_nan(None)
        frame = frame.with_columns(kind=pl.Series(["a", "<i>", "c"])[groups], flat=1)
        QApplication.clipboard().setText(frame.write_csv(separator="\t"))
        return self._trigger("Paste a table"), n, d

    def choose(self):
        wait(lambda: not self.session.is_reading)  # or the chooser may go while it is open
        if chooser := self._any(Chooser, lambda one: one.choices.keys):
            key, name = self.random.choice(chooser.choices.keys), chooser.accessibleName()
            choose(chooser, key)
            return name, key
        return None

    def type(self):
        if editor := self._any(QLineEdit):
            name, text = editor.accessibleName(), self.random.choice(TYPED)
            type_into(editor, text)
            return name, text
        return None

    def press(self):
        def stays(button):
            within = (self.window.workspace, self.window.notes)
            is_within = any(part.isAncestorOf(button) for part in within)
            return is_within and button.text() not in (*LEAVE_THE_WINDOW, "Change")

        button = self._any(QAbstractButton, stays)
        name = button.accessibleName() or button.text()
        button.click()
        return name

    def click_plot(self):
        plot = self._any(Plot)
        at = self._point_in(plot)
        if not plot.message and plot.area.contains(inside := at - plot.box.scenePos()):
            plot.tip_at(inside)
        click(plot, at)
        return plot.accessibleName()

    def drag_plot(self):
        plot = self._any(Plot)
        drag(plot, *(self._point_in(plot) for _ in range(4)))
        return plot.accessibleName()

    def zoom(self):
        plot, nothing = self._any(Plot), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        at, turn = self._point_in(plot), QPoint(0, self.random.choice([-600, 600, 2400]))
        wheel = QWheelEvent(at, at, QPoint(), turn, *nothing, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(plot.viewport(), wheel)
        return plot.accessibleName()

    def click_list(self):
        items = self._any(QListView)
        click(items, QPointF(8, self._point_in(items).y()))
        return items.accessibleName()

    def use_menu(self):
        return self._trigger(self.random.choice(KEYED + OF_SELECTION))

    def name(self):
        commands.mark(self.session, self.random.randint(1, 3), name=self.random.choice(TYPED))

    def resize(self):
        self.window.resize(self.random.randint(1100, 1700), self.random.randint(640, 1000))

    def finish(self):
        result(self.window)

    def export(self):
        state = self.session.state
        if self.window.saving.export_button.isEnabled():
            with self._saving_as(path := self.folder / "labels.csv"):
                click(self.window.saving.export_button)
            written = pl.read_csv(path, infer_schema_length=None)["cluster"].cast(pl.Int64)
            assert written.fill_null(-1).to_list() == state.result.labels.tolist()

    def save(self):
        state = self.session.state
        with self._saving_as(self.folder / "work.clusterstudio"):
            self._trigger("Save the project as")
        self._saved = state.result.labels if state.is_current else None

    def reopen(self):
        if self._saved is not None:
            self.window.open_path(self.folder / "work.clusterstudio")
            assert result(self.window).labels.tolist() == self._saved.tolist()

    def run_afresh(self):
        """All that the window reuses from run to run must change nothing."""
        state = self.session.state
        if state.is_current:
            fresh = finish(analyse(state.document.table, state.document.settings))
            assert fresh.result.labels.tolist() == state.result.labels.tolist()


def main(actions, seed=0):
    folder = tempfile.TemporaryDirectory()
    os.environ.update({f"XDG_{kind}_HOME": folder.name for kind in ("CONFIG", "DATA", "STATE")})
    application = QApplication(["clusterstudio", "-platform", "offscreen"])
    tame_the_interpreter(application)
    window, raised = Window(), []
    sys.excepthook = lambda *error: (raised.append(error), sys.__excepthook__(*error))
    window.show()
    monkey = Monkey(window, Path(folder.name), seed)
    try:
        for done in range(1, actions + 1):
            monkey.act()
            assert not raised
            if done % 1000 == 0:
                megabytes = psutil.Process().memory_info().rss >> 20
                print(f"{done} actions, {megabytes} MB, {threading.active_count()} threads")
    finally:
        print(f"After {done} actions:", *monkey.lately, window.session.state.document.options)
        window.session.close()
    assert not [thread for thread in threading.enumerate() if thread.name == "job"]


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
