"""Unsaved work, kept on disk so that it can be offered back after a crash.

Each running copy has a folder of its own, named for its process, and removes it on closing. The
table is written once, and the decisions after each change; the result follows from those two.
"""

import contextlib
import getpass
import os
import shutil
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import psutil

from clusterstudio.core.errors import ClusterStudioError, ReadError, WriteError
from clusterstudio.core.steps import Work, quietly
from clusterstudio.core.table import Table
from clusterstudio.session.project import (
    DAMAGE,
    SUFFIX,
    Project,
    open_project,
    opened_document,
    save_project,
    stored_decisions,
)
from clusterstudio.session.project_archive import read_bulk, read_document, write_archive
from clusterstudio.session.project_values import Packer, unpack
from clusterstudio.session.state import Document

_DECISIONS = "decisions.zip"
_STAGE = "Keeping a spare copy"


@dataclass(frozen=True)
class Abandoned:
    folder: Path
    name: str  # of the table
    when: float  # seconds since 1970


def _homes() -> Iterator[Path]:
    """The second is for a home folder that cannot be written to."""
    yield platformdirs.user_state_path("clusterstudio") / "recovery"
    with contextlib.suppress(OSError, KeyError):
        yield Path(tempfile.gettempdir()) / f"clusterstudio-recovery-{getpass.getuser()}"


def _is_own(home: Path) -> bool:
    """In a shared folder, someone else may have taken the name first."""
    return not hasattr(os, "getuid") or home.lstat().st_uid == os.getuid()


def _owner(pid: int) -> str | None:
    """With its start time, since a number is used again."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        since_boot = process.create_time() - psutil.boot_time() * psutil.LINUX
    except psutil.Error:
        return None
    return f"{pid}-{since_boot:.0f}"


class Recovery:
    """`keep` runs on a worker, never twice at once."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._kept: tuple[Table, Path] | None = None

    def _own_folder(self) -> Path:
        for home in _homes():
            if self._folder is not None:
                break
            with contextlib.suppress(OSError):
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                if _is_own(home):
                    self._folder = Path(
                        tempfile.mkdtemp(prefix=f"{_owner(os.getpid())}-", dir=home)
                    )
        if self._folder is None:
            raise WriteError("There is no folder in which to keep it.")
        return self._folder

    def keep(self, document: Document) -> Work[None]:
        table, folder = document.table, self._own_folder()
        assert table is not None
        if self._kept is None or self._kept[0] is not table:
            path = folder / f"{uuid.uuid4().hex}{SUFFIX}"
            yield from quietly(save_project(Project(document), path), _STAGE)
            self._kept = table, path
        packer = Packer()
        stored = {
            "name": table.name,
            "data": self._kept[1].name,
            "decisions": stored_decisions(document, packer),
        }
        yield from quietly(write_archive(folder / _DECISIONS, stored, packer.bulk), _STAGE)
        for older in set(folder.glob(f"*{SUFFIX}")) - {self._kept[1]}:
            older.unlink(missing_ok=True)

    def withdraw(self) -> None:
        """The work is saved: nothing is to be offered, but the table stays for the next change."""
        if self._folder is not None:
            with contextlib.suppress(OSError):
                (self._folder / _DECISIONS).unlink()

    def close(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._folder = self._kept = None


def abandoned_work() -> list[Abandoned]:
    """What copies that no longer run have left, the latest first."""
    found = []
    for home in _homes():
        with contextlib.suppress(OSError):
            folders = list(home.iterdir()) if _is_own(home) else []
            found += [work for folder in folders if (work := _abandoned(folder))]
    return sorted(found, key=lambda work: -work.when)


def _abandoned(folder: Path) -> Abandoned | None:
    pid = folder.name.partition("-")[0]
    if not pid.isdecimal() or folder.name.startswith(f"{_owner(int(pid))}-"):
        return None
    try:
        with zipfile.ZipFile(folder / _DECISIONS) as archive:
            stored = read_document(archive)
        return Abandoned(folder, str(stored["name"]), (folder / _DECISIONS).stat().st_mtime)
    except FileNotFoundError:
        shutil.rmtree(folder, ignore_errors=True)
    except DAMAGE:
        pass
    return None


def recovered(work: Abandoned) -> Work[Document]:
    try:
        with zipfile.ZipFile(work.folder / _DECISIONS) as archive:
            stored, bulk = read_document(archive), (yield from read_bulk(archive, work.name))
        project = yield from open_project(work.folder / Path(stored["data"]).name)
        return opened_document(
            unpack(stored["decisions"], bulk), project.table, project.document.pasted
        )
    except (*DAMAGE, ClusterStudioError):
        raise ReadError(
            f"The work on {work.name} cannot be brought back: another window has taken it, or "
            "its copy is damaged."
        ) from None


def discard(work: Abandoned) -> None:
    shutil.rmtree(work.folder, ignore_errors=True)
