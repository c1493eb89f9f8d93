"""Fills the cache of compiled kernels from a child process, so that first runs need not wait."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from clusterstudio.data.read import from_memory
from clusterstudio.kernels.compiling import warm_mark
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.pipeline.settings import settings_from
from clusterstudio.session.inquiries import INQUIRIES
from clusterstudio.session.session import Session
from clusterstudio.session.state import Document

_SMALL, _LARGE = 150, 6_000  # large tables take other paths


def _analyse(rows: int, method: str, inquires: bool = False) -> None:
    """Through a session, so that the kernels get the very types that the window gives them."""
    rng, session = np.random.default_rng(0), Session()
    values = rng.normal(size=(rows, 4)) + 6 * np.eye(4)[rng.integers(4, size=rows)]
    for name in INQUIRIES.keys() - {"map"}:  # t-SNE has no kernel of ours
        session.want(name, inquires)
    session.decide(Document(from_memory(values), settings_from({"method": method}).given()))
    while session.is_busy if inquires else session.state.is_running:
        time.sleep(0.02)
        session.poll()
    session.close()


def warm_up() -> int:
    """What is most needed comes first."""
    usual = settings_from({}).method
    _analyse(_SMALL, usual)
    _analyse(_LARGE, usual)
    _analyse(_LARGE, "kmeans")
    _analyse(_SMALL, usual, inquires=True)
    for method in METHODS:
        _analyse(_SMALL, method)
    _analyse(_LARGE, usual, inquires=True)
    with contextlib.suppress(OSError):
        warm_mark().touch()
    return 0


def _is_needed() -> bool:
    try:
        warm_mark().parent.mkdir(parents=True, exist_ok=True)
    except OSError:  # nothing that the child compiled could be kept
        return False
    return not warm_mark().exists()


@contextlib.contextmanager
def warming_up() -> Iterator[None]:
    """A child that is ended early goes on from there at the next launch."""
    if not _is_needed():
        yield
        return
    program = [sys.executable] + ([] if hasattr(sys, "frozen") else ["-m", "clusterstudio"])
    # Not in the user's folder, whose Python files would be imported in place of the real ones.
    beside_package, nowhere = Path(__file__).parents[2], subprocess.DEVNULL
    child = psutil.Popen([*program, "warm-up"], cwd=beside_package, stdout=nowhere, stderr=nowhere)
    try:
        child.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        yield
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            child.kill()
        child.wait()
