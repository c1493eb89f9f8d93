import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import platformdirs
import pytest

from clusterstudio.core.errors import ReadError, WriteError
from clusterstudio.core.steps import finish
from clusterstudio.session import recovery
from clusterstudio.session.recovery import Recovery, abandoned_work, discard, recovered
from tests.export.states import ARRESTS, IRIS, state_of

ANOTHER_COPY = """
import pathlib, sys, platformdirs
platformdirs.user_state_path = lambda name: pathlib.Path(sys.argv[1])
from clusterstudio import read_table
from clusterstudio.core.steps import finish
from clusterstudio.session.naming import Mark
from clusterstudio.session.recovery import Recovery
from clusterstudio.session.state import Document
finish(Recovery().keep(Document(read_table(sys.argv[2]), {"k": 5}, marks=(Mark((0,), "Mine"),))))
print("kept", flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    monkeypatch.setattr(platformdirs, "user_state_path", lambda name: tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def crash(monkeypatch):
    return lambda: monkeypatch.setattr(recovery, "_owner", lambda pid: None)


def test_work_is_offered_after_a_kill_but_not_while_its_copy_runs(home, tmp_path):
    (source := tmp_path / "mine.csv").write_bytes(IRIS.read_bytes())
    ours = Recovery()
    finish(ours.keep(state_of(ARRESTS).document))
    command = [sys.executable, "-c", ANOTHER_COPY, str(home), str(source)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as child:
        assert child.stdout.readline().strip() == b"kept"
        assert abandoned_work() == []
        child.kill()
    source.unlink()
    ours.close()
    (work,) = abandoned_work()
    document = finish(recovered(work))
    assert (work.name, document.options, document.marks[0].name) == ("mine.csv", {"k": 5}, "Mine")
    assert document.table.cells.equals(state_of(IRIS).table.cells) and document.table.path == source
    discard(work)
    assert not list((home / "recovery").iterdir())
    with pytest.raises(ReadError, match="another window has taken it"):
        finish(recovered(work))


def test_a_table_is_written_once_and_a_cut_off_write_keeps_the_work_before(home, crash):
    store, document = Recovery(), state_of(IRIS, k=2).document
    finish(store.keep(document))
    data = list(home.rglob("*.clusterstudio"))
    finish(store.keep(replace(document, options={"k": 4})))
    cut_off = store.keep(state_of(ARRESTS).document)
    next(cut_off), next(cut_off), cut_off.close()
    crash()
    assert list(home.rglob("*.clusterstudio")) == data
    assert finish(recovered(abandoned_work()[0])).options == {"k": 4}


def test_saved_work_is_not_offered_and_its_copy_is_cleared_away(home, crash):
    store = Recovery()
    finish(store.keep(state_of(IRIS).document))
    store.withdraw()
    crash()
    assert abandoned_work() == [] and not list(home.rglob("*.clusterstudio"))


def test_with_a_home_that_cannot_be_written_a_private_temporary_folder_serves(
    home, crash, tmp_path
):
    home.write_text("a file in the way, which stops even root")
    finish(Recovery().keep(state_of(IRIS, k=2).document))
    crash()
    (work,) = abandoned_work()
    assert finish(recovered(work)).options == {"k": 2}
    assert sys.platform == "win32" or work.folder.stat().st_mode & 0o077 == 0
    tempfile.tempdir = str(home)
    with pytest.raises(WriteError, match="no folder"):
        finish(Recovery().keep(state_of(IRIS).document))
