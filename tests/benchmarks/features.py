"""python -m tests.benchmarks.features [ROWSxCOLUMNS ...]: every feature through every door.

A cell holds seconds through the API, the command line and the window. All three start from the
file, except that the window's exports and views start from a result. The command line is called in
this process, so its start-up is not counted.
"""

import contextlib
import io
import os
import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pyreadstat
from PySide6.QtWidgets import QApplication, QFileDialog

import clusterstudio
from clusterstudio.cli import commands
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.session.exporting import OUTPUTS
from clusterstudio.session.state import Document, State
from clusterstudio.ui.app import tame_the_interpreter
from clusterstudio.ui.window import Window
from tests.support import blobs
from tests.ui.driving import wait

SHAPES = ("150x10", "5000x10", "100000x10", "1000000x10", "100x20000")
PATIENCE = 6  # seconds
QUICK = {"method": "kmeans", "k": 5, "start": "k-means++"}
WRITERS = {
    "semicolons.csv": partial(pl.DataFrame.write_csv, separator=";", decimal_comma=True),
    "table.csv": pl.DataFrame.write_csv,
    "table.parquet": pl.DataFrame.write_parquet,
    "table.sav": pyreadstat.write_sav,
    "table.dta": pyreadstat.write_dta,
    "table.xlsx": pl.DataFrame.write_excel,
}
MOST_CELLS_WRITTEN_SLOWLY = 1_000_000  # for the last three


class TooSlow(BaseException):
    pass


def give_up(*_):
    raise TooSlow


def seconds(call, is_windowed=False):
    began = time.perf_counter()
    signal.alarm(0 if is_windowed else PATIENCE)
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            is_refused = call() is False
    except TooSlow:
        return f">{PATIENCE}"
    except clusterstudio.ClusterStudioError:
        is_refused = True
    finally:
        signal.alarm(0)
    return "refused" if is_refused else f"{time.perf_counter() - began:.2f}"


def command(name, path, **options):
    flags = [f"{'-k' if one == 'k' else '--' + one}={value}" for one, value in options.items()]
    return commands.main([name, str(path), *flags]) == 0


class Doors:
    """Each method gives a call for the API, the command line and the window, or None."""

    def __init__(self, window, folder):
        self.window, self.session, self.folder = window, window.session, folder
        self.path = folder / "table.csv"

    def _until(self, condition):
        end = time.monotonic() + PATIENCE
        wait(lambda: condition() or time.monotonic() > end)
        if not condition():
            raise TooSlow
        return self.session.state.refusal is None

    def _open(self, options):
        self.session.decide(Document(clusterstudio.read_table(self.path), options))
        return self._until(lambda: not self.session.state.is_running)

    def reader(self, name):
        path = self.folder / name

        def in_window():
            self.window.open_path(path)
            self._until(lambda: not self.session.is_reading)

        read = partial(clusterstudio.read_table, path)
        return (lambda: read().frame), partial(command, "inspect", path), in_window

    def run(self, **options):
        in_api = partial(clusterstudio.cluster, self.path, **options)
        return in_api, partial(command, "run", self.path, **options), partial(self._open, options)

    def verdict(self):
        def in_window():
            self._open(QUICK)
            self._until(lambda: self.session.state.found("verdict"))

        in_api = partial(clusterstudio.assess, self.path)
        return in_api, partial(command, "assess", self.path), in_window

    def export(self, what, suffix):
        path = self.folder / f"out{suffix}"
        options = {"k": 5, "two_stage": True} if what == "newick" else QUICK

        def in_window():
            with patch.object(QFileDialog, "getSaveFileName", return_value=(str(path), "")):
                saving = self.window.saving
                saving.projects.save(True) if what == "project" else saving.export(what)
            self._until(lambda: self.session.state.message)
            return path.exists()

        flag = {"out" if what == "labels" else what: path}
        self._rest_on(options)
        path.unlink(missing_ok=True)
        yield None
        yield partial(command, "run", self.path, **options, **flag) if what != "newick" else None
        path.unlink(missing_ok=True)
        yield in_window

    def _rest_on(self, options):
        if dict(self.session.state.document.options) != options or not self.session.state.run:
            self._open(options)
        wait(lambda: not self.session.state.is_running)
        self.session.stop()
        self.session.tell(None)

    def view(self, name):
        def in_window():
            self.session.show(findings={})
            self.window.workspace.drawer.open(name)
            inquiry = self.window.workspace.drawer.pages[name].inquiry
            found = partial(State.finding, name=inquiry)
            self._until(lambda: not inquiry or getattr(found(self.session.state), "has_ended", 0))
            self.window.repaint()

        self._rest_on(QUICK)
        return None, None, in_window

    def features(self):
        for name in WRITERS:
            if (self.folder / name).exists():
                yield f"Read {name}", partial(self.reader, name)
        for name, method in METHODS.items():
            k = {} if method.k_comes_from == "data" or name == "auto" else {"k": 5}
            yield method.label, partial(self.run, method=name, **k)
        for name in [one for one in DISTANCES if one not in ("precomputed", "binary")]:
            p = {"p": 3} if name == "minkowski" else {}
            yield (
                f"k-means, {DISTANCES[name].label}",
                partial(self.run, **QUICK, distance=name, **p),
            )
        yield "Verdict", self.verdict
        for what, output in OUTPUTS.items():
            for suffix in output.suffixes[: 3 if what == "labels" else 1]:
                yield f"Export {output.label.lower()}{suffix}", partial(self.export, what, suffix)
        yield "Save the project", partial(self.export, "project", ".clusterstudio")
        for name in self.window.page_names:
            yield f"View: {name}", partial(self.view, name)


def column(window, shape):
    n, d = map(int, shape.split("x"))
    frame = pl.from_numpy(blobs(n, d, 5, seed=n)[0].round(5), orient="row")
    with tempfile.TemporaryDirectory() as folder:
        for name in list(WRITERS)[: None if n * d <= MOST_CELLS_WRITTEN_SLOWLY else 3]:
            WRITERS[name](frame, f"{folder}/{name}")
        for feature, doors in Doors(window, Path(folder)).features():
            times = []
            for door, call in enumerate(doors()):
                is_hopeless = times[:1] == [f">{PATIENCE}"]
                times.append(seconds(call, door == 2) if call and not is_hopeless else "–")
            window.session.stop()
            window.session.past.clear()
            window.workspace.drawer.open("")
            wait(lambda: all(job.has_ended for job in window.session._leaving))
            print(shape, feature, *times, file=sys.stderr)
            yield feature, " / ".join(times)


def main(shapes):
    home = tempfile.TemporaryDirectory()
    os.environ.update({f"XDG_{kind}_HOME": home.name for kind in ("CONFIG", "DATA", "STATE")})
    signal.signal(signal.SIGALRM, give_up)
    application = QApplication(["clusterstudio", "-platform", "offscreen"])
    tame_the_interpreter(application)
    window = Window()
    window.show()
    dict(column(window, "200x10"))  # compiles and loads the kernels
    columns = [dict(column(window, shape)) for shape in shapes]
    print("| Feature |", " | ".join(shapes), "|\n|---|" + "---|" * len(shapes))
    for feature in columns[0]:
        print("|", " | ".join([feature, *(one.get(feature, "–") for one in columns)]), "|")
    window.session.close()


if __name__ == "__main__":
    main(sys.argv[1:] or SHAPES)
