"""Time the product beside a peer, after checking that their answers agree. Memory needs Linux."""

import ctypes
import gc
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Race:
    """A module named race_* lists these as RACES, and the benchmark command finds them."""

    name: str  # "lloyd-1m", as given on the command line
    work: str  # "Lloyd, 1,000,000x10, k=20"
    peer: str  # the distribution's name, or "R " and the package's
    make: Callable[[], Any]  # the input, made outside the timing
    ours: Callable[[Any], Any]
    theirs: Callable[[Any], Any]  # for R, what `in_r` returns
    agree: Callable[[Any, Any], bool]  # given our answer and theirs
    target: float  # the peer's time over ours
    tenth: Callable[[], Any] | None = None  # the input with a tenth of the rows
    quoted: float | None = None  # the peer's seconds on another two-core machine, if it is absent


class Measured(NamedTuple):
    answer: Any
    seconds: float
    megabytes: float | None = None  # the peak, above what the process held before


def timed(call, data, budget=4.0, most=5):
    """The answer and the median time of up to `most` calls; a slow call is made only once."""
    times = []
    while len(times) < most and sum(times) < budget:
        start = time.perf_counter()
        answer = call(data)
        times.append(time.perf_counter() - start)
    return answer, statistics.median(times)


def _megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def peak_megabytes():
    return _megabytes("VmHWM")


def measured(call, data, budget=4.0):
    """The first call also gives the memory, before any answer is being held."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _megabytes("VmRSS")
    answer, seconds = timed(call, data, most=1)
    megabytes = peak_megabytes() - before
    if isinstance(answer, Measured):
        return answer
    if seconds < budget:
        seconds = timed(call, data, budget, most=5 if seconds > 0.05 else 25)[1]
    return Measured(answer, seconds, megabytes)


def _rscript(code):
    command = ["Rscript", "--vanilla", "-e", code]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def in_r(package, expression, values):
    """The numbers that an expression in the matrix x gives, and its time by R's own clock."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder) / "x.txt", values)
        printed = _rscript(
            f"suppressMessages(library({package})); x <- as.matrix(read.table('{path}')); "
            f"took <- system.time(found <- {expression})[['elapsed']]; "
            "cat(format(c(took, found), digits = 17))"
        )
    seconds, *answer = map(float, printed.split())
    return Measured(np.array(answer), seconds)


def version_of(peer):
    """None if it is not installed."""
    try:
        if not peer.startswith("R "):
            return metadata.version(peer)
        return shutil.which("Rscript") and _rscript(f"cat(format(packageVersion('{peer[2:]}')))")
    except (metadata.PackageNotFoundError, subprocess.CalledProcessError):
        return None


def run(race, with_peer=True):
    """Our measurement, the peer's, and our time over that for a tenth of the rows."""
    data = race.make()
    race.ours(data)  # compiles the kernels
    ours = measured(race.ours, data)
    growth = race.tenth and ours.seconds / measured(race.ours, race.tenth(), budget=1.0).seconds
    if not with_peer:
        return ours, Measured(None, race.quoted), growth
    if race.tenth and not race.peer.startswith("R "):
        race.theirs(race.tenth())  # imports the peer
    theirs = measured(race.theirs, data)
    if not race.agree(ours.answer, theirs.answer):
        raise AssertionError("the answers differ, so the times mean nothing")
    return ours, theirs, growth
