"""Projects, undo, the question on closing, and work that a crash has left."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from clusterstudio.core.steps import finish
from clusterstudio.session import commands, opening, recovery
from clusterstudio.session.project import open_project
from clusterstudio.ui.saving import recovering
from clusterstudio.ui.saving.projects import DISCARD, SAVE
from clusterstudio.ui.window import Window
from tests.export.states import ARRESTS, IRIS
from tests.ui.answering import answering, naming, press, told, written
from tests.ui.driving import drag_cut, result, settle, wait


@contextlib.contextmanager
def another_window():
    (window := Window()).resize(1280, 720)
    window.show()
    try:
        yield window
    finally:
        answering(window.close, DISCARD)
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def start_work(window, folder):
    (path := folder / "Forlì.csv").write_bytes(IRIS.read_bytes())
    window.open_path(path)
    result(window)
    window.session.change(k=4)
    commands.mark(window.session, 2, name="Tall", color="#123456")
    assert result(window).k == 4 and window.isWindowModified()
    return path


@pytest.fixture
def source(window, tmp_path):
    return start_work(window, tmp_path)


def on_screen(window):
    labels, state = result(window).labels.tolist(), window.session.state
    colors = [state.color_of(number + 1) for number in range(state.result.k)]
    pins = [(pin.title, pin.labels.tolist()) for pin in state.document.pins]
    return labels, state.names, colors, state.document.look, pins


def test_a_project_opens_as_it_was_left_with_its_source_gone(window, source, tmp_path):
    commands.pin(window.session)
    drag_cut(window, 5)
    window.session.look(x="column:Petal.Width")
    window.toggle_page("Centres")
    assert "Saved" in written(window, "Save the project", tmp_path / "työ")
    assert not window.isWindowModified()
    source.unlink()
    with another_window() as later:
        later.open_path(tmp_path / "työ.clusterstudio")
        assert on_screen(later) == on_screen(window) and not later.isWindowModified()
        assert later.workspace.drawer.current == "Centres"
        drag_cut(later, 2)
        written(later, "Save the project", None)  # it knows its name
    assert finish(open_project(tmp_path / "työ.clusterstudio")).run.result.k == 2


def test_a_damaged_project_leaves_the_open_work_alone(window, source, tmp_path):
    written(window, "Save the project", path := tmp_path / "a.clusterstudio")
    before = on_screen(window)
    path.write_bytes(path.read_bytes()[:-40])
    assert "damaged" in told(window, lambda: window.open_path(path))
    assert on_screen(window) == before


def test_every_kind_of_command_is_undone_and_redone(window, source):
    session, column = window.session, ["Petal.Width"]

    def leave_out():
        commands.select_rows(session, np.arange(5))
        commands.leave_out_selection(session)

    def reload():
        source.write_text("\n".join(source.read_text().splitlines()[:-9]))
        opening.read_again(session)

    changes = [
        lambda: drag_cut(window, 3),
        lambda: commands.pin(session),
        lambda: commands.mark(session, 1, name="Small"),
        lambda: commands.toggle_branch(session, 2 * 150 - 3),
        lambda: commands.cluster_inside(session, 1),
        lambda: commands.restore(session, session.state.document.pins[0]),
        lambda: session.look(color="column:Species"),
        lambda: commands.tick(session, ["Sepal.Width"], False),
        lambda: commands.set_log(session, column, True),
        lambda: commands.set_role(session, column, "ignored"),
        lambda: session.change(where=["Sepal.Length > 4.5"]),
        leave_out,
        lambda: session.change(method="kmeans"),
        lambda: commands.place_center(session, np.array([5.0, 1.0]), True),
        lambda: opening.read_again(session, skip_footer=3),
        reload,
        lambda: opening.paste(session, "x,y\n1,2\n2,4\n9,9\n8,9\n"),
        lambda: window.open_path(ARRESTS),
    ]
    history = [on_screen(window)]
    for change in changes:
        change()
        history.append(on_screen(window))
    assert len(session.past) == 2 + len(changes)
    for command, states in (("Undo", history[-2::-1]), ("Redo", history[1:])):
        for labels, names, _, *rest in states:  # the colours follow the way by which one came
            window.commands.by_name[command].trigger()
            now = on_screen(window)
            assert (*now[:2], *now[3:]) == (labels, names, *rest)


def test_closing_asks_and_saves_before_it_closes(window, source, tmp_path):
    assert answering(window.close, "Cancel") == ["Save your work on Forlì.csv?"]
    for path in (None, tmp_path / "gone" / "a"):
        with naming(path):
            answering(window.close, SAVE)
        settle(window)
        assert window.isVisible()
    with naming(tmp_path / "kept"):
        answering(window.close, SAVE)
    wait(lambda: not window.isVisible(), 60)
    assert finish(open_project(tmp_path / "kept.clusterstudio")).run.result.k == 4


def test_closing_asks_about_work_behind_other_files_even_past_undo(window, source):
    for _ in range(2):
        window.open_path(ARRESTS)
        result(window)
        window.session.past.clear()
    assert answering(window.close, DISCARD) == ["Save your work on Forlì.csv?"]
    assert not window.isVisible()


def test_exported_labels_count_as_saved_unless_there_is_more_to_lose(window, source, tmp_path):
    written(window, "Labels", tmp_path / "a.csv")
    assert window.isWindowModified()
    window.session.decide(replace(window.session.state.document, marks=()))
    written(window, "Labels", tmp_path / "a.csv")
    assert answering(window.close) == [] and not window.isVisible()


def test_work_is_offered_back_after_a_crash_and_not_after_a_close(window, tmp_path, monkeypatch):
    monkeypatch.setattr(recovering, "PAUSE", 20)
    homes = tmp_path / "state" / "recovery"
    monkeypatch.setattr(recovery, "_homes", lambda: iter([homes]))
    with another_window() as first:
        start_work(first, tmp_path).unlink()
        before = on_screen(first)
        wait(lambda: list(homes.glob("*/decisions.zip")), 60)
        (own,) = homes.iterdir()
        own.rename(homes / "999999999-0-x")  # as a process that no longer runs has left it
    with another_window() as second:
        assert "Forlì.csv" in second.session.state.message
        press(second, "Restore it")
        wait(lambda: second.session.state.document.table is not None, 60)
        assert on_screen(second)[:2] == before[:2] and second.isWindowModified()
        settle(second)
    assert not list(homes.iterdir())
