"""A kill, a Stop or a full disk in the middle of a write leaves the old file whole."""

import errno
import gc
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from clusterstudio.core.errors import WriteError
from clusterstudio.core.steps import finish
from clusterstudio.export.atomic import replacing
from clusterstudio.session.exporting import OUTPUTS, Choices, export
from clusterstudio.session.project import Project, save_project
from tests.export.states import IRIS, state_of

WRITES = [(what, suffix) for what, output in OUTPUTS.items() for suffix in output.suffixes]
WRITES.append(("project", ".clusterstudio"))
KILLED_WHILE_WRITING = """
import os, sys
from clusterstudio.export.atomic import replacing
if sys.argv[2] == "named":
    vars(os).pop("O_TMPFILE", None)
with replacing(sys.argv[1]) as file:
    file.write(b"new" * 100_000)
    print("halfway", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def state():
    return state_of(IRIS, k=3)


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "out.csv").write_bytes(b"old")
    return path


def writing(state, what, path):
    if what == "project":
        return save_project(Project(state.document, state.run), path)
    return export(state, what, Choices(), path)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(("what", "suffix"), WRITES)
def test_a_disk_that_fills_halfway_leaves_the_old_file(state, old, monkeypatch, what, suffix):
    resource = pytest.importorskip("resource")
    path = old.rename(old.with_suffix(suffix))
    finish(writing(state, what, path))
    whole, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) // 2, limits[1]))
    try:
        with pytest.raises(WriteError, match="Choose another disk"):
            finish(writing(state, what, path))
        gc.collect()  # a file that was left open would fail as it closes
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert path.read_bytes() == whole and list(path.parent.iterdir()) == [path]


def test_a_disk_that_is_found_full_only_on_flushing_says_so(state, old, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WriteError, match="the disk is full"):
        finish(writing(state, "labels", old))
    assert old.read_bytes() == b"old"


@pytest.mark.parametrize(("what", "suffix"), WRITES)
def test_stopping_at_the_last_step_leaves_the_old_file(state, old, what, suffix):
    path = old.rename(old.with_suffix(suffix))
    is_timed = what == "report"  # its steps are paced by the clock, and all precede the writing
    steps = 1 if is_timed else len(list(writing(state, what, path)))
    path.write_bytes(b"old")
    work = writing(state, what, path)
    for _ in range(steps):
        next(work)
    work.close()
    assert path.read_bytes() == b"old" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("draft", ["nameless", "named"])
def test_a_kill_leaves_the_old_file_and_the_next_write_clears_up(old, monkeypatch, draft):
    command = [sys.executable, "-c", KILLED_WHILE_WRITING, str(old), draft]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as child:
        assert child.stdout.readline().strip() == b"halfway"
        child.kill()
    assert old.read_bytes() == b"old"
    if draft == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with replacing(old) as file:
        file.write(b"next")
    assert old.read_bytes() == b"next" and list(old.parent.iterdir()) == [old]


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_a_private_file_stays_private_and_a_link_stays_a_link(old):
    old.chmod(0o600)
    (link := old.with_name("link.csv")).symlink_to(old)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink() and old.read_bytes() == b"new" and old.stat().st_mode & 0o777 == 0o600


def test_a_missing_folder_or_a_folders_name_gets_a_message(state, tmp_path):
    for path, cause in ((tmp_path / "no" / "a.csv", "does not exist"), (tmp_path, "is a folder")):
        with pytest.raises(WriteError, match=cause):
            finish(writing(state, "labels", path))
