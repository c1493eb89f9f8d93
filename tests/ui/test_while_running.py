"""Long runs: they are seen as they go, and can be replaced, stopped or closed at any time."""

import itertools
import time
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

import clusterstudio
from clusterstudio.core.steps import Step
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.session import analysing
from tests.support import blobs
from tests.ui.driving import click, drag_cut, open_values, result, settle, wait

VALUES = blobs(3000, 4, 12, spread=4)[0]


@pytest.fixture
def slowed(monkeypatch):
    """The real methods with a pause after the first steps, so that a run is long on any machine."""

    def slow(run):
        def slowly(problem, parameters):
            work = run(problem, parameters)
            for at in itertools.count():
                try:
                    yield next(work)
                except StopIteration as end:
                    return end.value
                time.sleep(0.04 if at < 25 and len(problem.space) == len(VALUES) else 0)

        return slowly

    for name in ("kmeans", "agglomerative"):
        monkeypatch.setitem(METHODS, name, replace(METHODS[name], run=slow(METHODS[name].run)))


def test_centres_move_the_tree_grows_and_the_elbow_gains_points_before_the_job_ends(window, slowed):
    open_values(window, VALUES[:50])
    parts, centers, merges, points = window.workspace, set(), set(), set()

    def watch():
        state = window.session.state
        if state.is_running and state.frame is not None:
            centers.add(parts.scatter.plot.centers.tobytes())
        if state.forest and parts.tree.plot.outline is state.forest.outline:
            merges.add(state.forest.made)
        if parts.elbow.plot.curve is not None and parts.elbow.plot.curve.pick is None:
            points.add(len(parts.elbow.plot.curve.ks))
        return len(points) >= 3 or not window.session.is_busy

    open_values(window, VALUES, waits=False, method="kmeans", k=12, start="random")
    wait(watch)
    assert len(centers) >= 3
    assert len(merges) >= 2
    assert len(points) >= 3


def test_fifty_changes_in_mid_run_end_in_the_last_ones_result(window, slowed):
    open_values(window, VALUES, waits=False, method="kmeans", k=12)
    rng, session = np.random.default_rng(0), window.session

    def check(old, new):
        if new.is_current:
            assert new.result.k == new.document.settings.k
            assert new.result.settings["method"] == new.document.settings.method

    session.listeners.append(check)
    for _ in range(50):
        method, scale = rng.choice(["kmeans", "agglomerative"]), rng.choice(["z", "none"])
        session.change(method=str(method), scale=str(scale), k=int(rng.integers(2, 9)))
        end = time.monotonic() + rng.uniform(0, 0.06)
        wait(lambda end=end: time.monotonic() > end)
    session.change(method="agglomerative", scale="range", k=5)
    expected = clusterstudio.cluster(VALUES, scale="range", k=5)
    assert result(window).labels.tolist() == expected.labels.tolist()


def test_stop_keeps_the_last_result_out_of_date_and_offers_to_run_again(window, slowed):
    before = open_values(window, VALUES, k=3)
    window.session.change(method="kmeans", k=12, start="random")
    wait(lambda: window.session.state.frame is not None and window.commands.status.stop.isVisible())
    click(window.commands.status.stop)
    state = settle(window)
    assert state.result is before
    assert len(window.workspace.scatter.plot.centers) == 3
    assert not window.saving.export_button.isEnabled()
    click(window.notes.buttons()[0])
    assert result(window).k == 12


def test_closing_in_mid_run_leaves_no_thread(window, slowed):
    open_values(window, VALUES, waits=False, method="kmeans", k=12)
    wait(lambda: window.session.state.activity is not None)
    assert window.session.state.is_running  # the fixture closes the window and counts the threads


def test_a_preview_is_marked_can_be_cut_and_is_replaced(window, slowed, monkeypatch):
    monkeypatch.setattr("clusterstudio.pipeline.preview.expected_seconds", lambda *_: 60)
    open_values(window, VALUES, waits=False, k=3)
    wait(lambda: window.session.state.run is not None)
    assert window.notes.text.text().startswith("Preview")
    assert not window.saving.export_button.isEnabled()
    drag_cut(window, 2)
    assert result(window).labels.tolist() == clusterstudio.cluster(VALUES, k=2).labels.tolist()
    assert "Preview" not in window.notes.text.text()


def test_an_unexpected_error_keeps_the_work_and_offers_its_details(window, monkeypatch, capfd):
    before = open_values(window, VALUES[:50], k=3)
    monkeypatch.setattr(analysing, "get_run", lambda *_: 1 / 0)
    window.session.change(linkage="single")
    assert result(window) is before
    click(window.notes.buttons()[0])
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert "ZeroDivisionError" in capfd.readouterr().err


def test_stop_says_which_file_was_not_written(window, tmp_path, monkeypatch):
    open_values(window, VALUES[:50], k=3)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.csv"), ""))
    endless = (time.sleep(0.01) or Step("Writing") for _ in itertools.count())
    monkeypatch.setattr("clusterstudio.session.exporting.export", lambda *_: endless)
    click(window.saving.export_button)
    wait(window.commands.status.stop.isVisible)
    click(window.commands.status.stop)
    assert window.notes.text.text() == "Stopped: out.csv was not written."
