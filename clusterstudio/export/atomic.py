"""The one way in which files are written: whole, or not at all."""

import contextlib
import errno
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import psutil

from clusterstudio.core.errors import WriteError

_DRAFT = re.compile(r"\.clusterstudio-(\d+)-[0-9a-f]{8}\.part")
_NO_ROOM = "the disk is full. Free some space, or choose another disk"
_NOT_ALLOWED = "it or its folder is read-only, or another program has it open. Choose another name"
_CAUSES = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: "it is larger than this disk allows. Choose another disk",
    errno.ENOENT: "its folder does not exist. Make the folder, or choose another",
    errno.ENOTDIR: "its folder does not exist. Make the folder, or choose another",
    errno.EISDIR: "that is a folder. Add a file name",
    errno.EACCES: _NOT_ALLOWED,
    errno.EPERM: _NOT_ALLOWED,
    errno.EROFS: _NOT_ALLOWED,
}


@contextlib.contextmanager
def plain_refusal(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0) or error.strerror or error
        raise WriteError(f"{path} cannot be written: {cause}.") from None


def check_writable(path: Path) -> None:
    """What can be told in advance."""
    with plain_refusal(path):
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "a folder")
        if not path.exists() and not path.absolute().parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, "no folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "read-only")


@contextlib.contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A draft that takes the file's place once the block ends without an error or a Stop."""
    check_writable(path := Path(path))
    with plain_refusal(path):
        if path.exists() and not path.is_file():  # a pipe or a device has no old contents
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".clusterstudio-{os.getpid()}-{uuid.uuid4().hex[:8]}.part")
        try:
            with _drafting(draft, target) as file:
                yield file
            draft.replace(target)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()


@contextlib.contextmanager
def _drafting(draft: Path, target: Path) -> Iterator[BinaryIO]:
    """On Linux the draft has no name until it is whole, so that even a kill leaves nothing."""
    try:
        nameless = os.open(draft.parent, vars(os)["O_TMPFILE"] | os.O_WRONLY, 0o666)
    except (KeyError, OSError):
        nameless = None
        _remove_abandoned_drafts(draft.parent)
    with draft.open("xb") if nameless is None else os.fdopen(nameless, "wb") as file:
        if target.exists():
            shutil.copymode(target, draft if nameless is None else f"/proc/self/fd/{nameless}")
        yield file
        file.flush()
        os.fsync(file.fileno())
        if nameless is not None:
            # Without a folder descriptor, which an absolute path ignores, Python follows no link.
            os.link(f"/proc/self/fd/{nameless}", draft, src_dir_fd=nameless)


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(".clusterstudio-*.part"):
        if (match := _DRAFT.fullmatch(draft.name)) and not psutil.pid_exists(int(match[1])):
            with contextlib.suppress(OSError):
                draft.unlink()


def is_same_file(first: str | Path | None, second: str | Path | None) -> bool:
    try:
        return first is not None and second is not None and Path(first).samefile(second)
    except OSError:
        return False
