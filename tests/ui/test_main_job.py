"""Open a table, cut the tree, export the labels."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QToolBar

from clusterstudio.core.resources import RESOURCES
from clusterstudio.data.examples import EXAMPLES
from tests.support import OUTSIDE
from tests.ui.driving import click, drag_cut, open_example, result, settle, wait

IRIS = RESOURCES / "examples" / "iris.csv"
PENGUINS = OUTSIDE / "imports" / "penguins_raw.csv"
MEASUREMENTS = [
    *("Culmen Length (mm)", "Culmen Depth (mm)", "Flipper Length (mm)", "Body Mass (g)"),
    *("Delta 15 N (o/oo)", "Delta 13 C (o/oo)"),
]


def test_open_pick_drag_and_export_are_all_that_it_takes(window, tmp_path, monkeypatch):
    source, out = PENGUINS if PENGUINS.exists() else IRIS, tmp_path / "labels.csv"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(source), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(out), ""))

    click(window.findChild(QToolBar).widgetForAction(window.commands.by_name["Open"]))
    result(window)
    drag_cut(window, 5)
    drag_cut(window, 3)
    click(window.saving.export_button)
    wait(out.exists)

    shown, written = window.session.state.result, pl.read_csv(out, infer_schema_length=None)
    clustered = [column.name for column in shown.features.columns]
    assert clustered == (MEASUREMENTS if source == PENGUINS else written.columns[:4])
    assert shown.k == 3
    assert written["cluster"].fill_null(-1).to_list() == shown.labels.tolist()
    drawn = window.workspace.scatter.plot.inking.codes
    numbers = window.session.state.picture.numbers
    assert numbers[drawn].tolist() == written["cluster"].gather(shown.features.rows).to_list()


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_fills_all_three_plots(window, name):
    found = open_example(window, name)
    plots = window.workspace
    wait(lambda: plots.elbow.plot.curve is not None and plots.tree.plot.outline is not None)
    assert found.k > 1
    assert len(plots.scatter.plot.centers) == found.k
    assert EXAMPLES[name].credit in " ".join(window.notes.notes)


def test_a_table_can_be_dropped_or_pasted(window):
    held = QMimeData()
    held.setUrls([QUrl.fromLocalFile(IRIS)])
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, held, *nothing))
    assert result(window).table.n_rows == 150
    assert window.preferences.recent == [IRIS]

    QApplication.clipboard().setText("a\tb\n1,5\t2\n1,6\t2,1\n9\t8\n9,2\t8,1\n")
    window.commands.by_name["Paste a table"].trigger()
    assert result(window).labels.tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "one row"),
        (b"a,b\n1,2\n1,2\n1,2\n", "column"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "picture"),
    ],
)
def test_a_file_that_is_no_table_leaves_the_analysis_alone(window, tmp_path, content, cause):
    before = open_example(window, "iris")
    (tmp_path / "bad.csv").write_bytes(content)
    window.open_path(tmp_path / "bad.csv")
    assert result(window) is before
    assert window.session.state.is_current
    assert cause in window.notes.text.text()


def test_the_main_job_can_be_done_by_keyboard(window, tmp_path, monkeypatch):
    out = tmp_path / "labels.csv"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(IRIS), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(out), ""))
    window.activateWindow()
    wait(window.isActiveWindow)
    QTest.keyClick(window, Qt.Key.Key_O, Qt.KeyboardModifier.ControlModifier)
    k = result(window).k
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Down)
    QTest.keyClick(window, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    wait(out.exists)
    assert pl.read_csv(out)["cluster"].max() == k + 1

    reached = set()
    for _ in range(80):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        focused = QApplication.focusWidget()
        reached.add(focused.accessibleName() or focused.text())
    assert {"Columns", "Method", "Distance", "Clusters", "Dendrogram", "Rows"} <= reached
    assert "" not in reached


def test_a_changed_file_is_offered_again_with_the_settings_kept(window, tmp_path):
    path = Path(shutil.copy(IRIS, tmp_path))
    window.open_path(path)
    result(window)
    drag_cut(window, 4)
    path.write_text("".join(IRIS.read_text().splitlines(keepends=True)[:121]))
    wait(lambda: "has changed" in window.notes.text.text())
    click(window.notes.buttons()[0])
    assert (result(window).table.n_rows, result(window).k) == (120, 4)


def test_everything_that_follows_the_result_comes_by_itself(window):
    open_example(window, "uniform")
    settle(window)
    assert window.workspace.elbow.advice.headline.text() == "No natural groups"
    assert window.workspace.clusters.title.text() == "SEGMENTS"


ON_X = """
from PySide6.QtWidgets import QApplication
from clusterstudio.ui.window import Window
from tests.ui.driving import drag_cut, open_example
application = QApplication([])
window = Window()
window.show()
open_example(window, "iris")
drag_cut(window, 4)
print(application.platformName(), window.session.state.result.k, window.windowHandle().isExposed())
window.session.close()
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_window_works_on_a_real_x_server(tmp_path):
    own = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE")}
    environment = os.environ | own | {"QT_QPA_PLATFORM": "xcb"}
    command = ["xvfb-run", "-a", sys.executable, "-c", ON_X]
    done = subprocess.run(
        command, env=environment, cwd=RESOURCES.parent, capture_output=True, text=True
    )
    assert done.stdout.split() == ["xcb", "4", "True"], done.stderr
