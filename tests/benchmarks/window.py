"""python -m tests.benchmarks.window [NAME ...]: the window as it feels, painting included."""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit

import numpy as np
import psutil
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from clusterstudio.core.resources import RESOURCES
from clusterstudio.data.read import from_memory
from clusterstudio.session.state import Document
from clusterstudio.ui.app import tame_the_interpreter
from clusterstudio.ui.window import Window
from tests.support import blobs
from tests.ui.driving import LEFT, result, settle, wait

# The real entry point, watched: it prints when the window is up, takes input, and shows a result.
LAUNCH = """
import gc, sys, time
gc.disable()
from PySide6.QtCore import QTimer
from clusterstudio.ui import app
class Watched(app.Window):
    def paintEvent(self, event):
        if not vars(self).setdefault("marks", []):
            self.marks.append(time.time())
    def open_example(self, example):
        self.marks.append(time.time())
        self.session.listeners.append(lambda old, new: new.run and QTimer.singleShot(0, self.end))
        super().open_example(example)
    def end(self):
        self.repaint()
        print(*self.marks, time.time(), flush=True)
        self.close()
app.Window = Watched
from clusterstudio.__main__ import main
sys.argv[1:] = ["--example", "iris"]
main()
"""


def in_ms(seconds):
    return f"{1000 * statistics.median(seconds):.0f} ms (worst {1000 * max(seconds):.0f})"


def in_s(marks):
    return "; ".join(f"{mark:.2f} s" for mark in marks)


def start(window, n, d, **options):
    document = Document(from_memory(blobs(n, d, 10, seed=n)[0]), options)
    _ = document.table.frame  # part of reading
    began = time.perf_counter()
    window.session.decide(document, saved=document)
    return began


def painted(do, *arguments, **options):
    began = time.perf_counter()
    do(*arguments, **options)
    QApplication.processEvents()
    return time.perf_counter() - began


def moves(plot, places, button=LEFT):
    """The time of each move of a drag, and last that of letting go."""
    view, points = plot.viewport(), [QPointF(place).toPoint() for place in places]
    QTest.mousePress(view, button, pos=points[0])
    times = [painted(QTest.mouseMove, view, point) for point in points[1:]]
    return [*times, painted(QTest.mouseRelease, view, button, pos=points[-1])]


def cut_moves(window):
    """Every move changes k."""
    plot = window.workspace.tree.plot
    ks = [2, 9, 4, 11, 6, 3, 10, 5] * 5
    places = [plot.place_of(plot.outline.tree.n_leaves / 2, plot.outline.height_for(k)) for k in ks]
    return moves(plot, places)[:-1]


def cut(window):
    for n, d, target in ((100_000, 10, 16), (1_000_000, 2, 33)):
        start(window, n, d)
        settle(window)
        yield f"One move of the cut, {n:,}x{d}", in_ms(cut_moves(window)), f"{target} ms"


def scatter(window):
    start(window, 1_000_000, 2, method="kmeans", k=10)
    settle(window)
    plot, nothing = window.workspace.scatter.plot, (Qt.MouseButton.NoButton, Qt.KeyboardModifier(0))
    middle = QPointF(plot.rect().center())

    def turn(angle):
        phase = Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(middle, middle, QPoint(), QPoint(0, angle), *nothing, phase, False)
        QApplication.sendEvent(plot.viewport(), event)

    zooms = [painted(turn, angle) for angle in [120, 120, -120] * 4]
    ring = [middle + QPointF(np.cos(at), np.sin(at)) * 110 for at in np.linspace(0, 6.2, 30)]
    yield "Zoom, 1,000,000 points", in_ms(zooms), "33 ms"
    yield "Pan", in_ms(moves(plot, ring, Qt.MouseButton.RightButton)[:-1]), "33 ms"
    lassos = [moves(plot, [point + QPointF(9 * at, 0) for point in ring]) for at in range(5)]
    yield "Lasso, each move", in_ms(lassos[-1][:-1]), "33 ms"
    yield "Lasso, from letting go to all views", in_ms([one[-1] for one in lassos]), "33 ms"


def tree(window):
    times, peak = [], 0
    for _ in range(5):
        began = start(window, 20_000, 10)
        while window.session.state.is_running:
            wait(lambda: time.sleep(0.003) or True)
            peak = max(peak, psutil.Process().memory_info().rss)
        times.append(time.perf_counter() - began)
    figures = f"{statistics.median(times):.2f} s, {peak / 2**20:.0f} MB"
    yield "Table to tree on screen, 20,000x10", figures, "1 s, 500 MB"


def large(window):
    gaps, stops, pictures, last = [], [], [], [0.0]

    def beat():
        gaps.append(time.perf_counter() - last[0])
        last[0] = time.perf_counter()

    heart = QTimer(interval=1)
    heart.timeout.connect(beat)
    for options in ({}, {"method": "kmeans"}, {"method": "mixture"}, {"method": "hdbscan"}):
        last[0] = began = start(window, 1_000_000, 10, **options)
        heart.start()
        wait(lambda: window.session.state.run is not None)
        pictures.append(time.perf_counter() - began)
        wait(lambda end=began + 8: time.perf_counter() > end)
        heart.stop()
        asked = time.perf_counter()
        window.session.stop()
        wait(lambda: all(job.has_ended for job in window.session._leaving))
        stops.append(time.perf_counter() - asked)
    yield "First picture of 1,000,000x10", f"{pictures[0]:.1f} s", "2 s"
    others = ", ".join(f"{one:.1f}" for one in pictures[1:])
    yield "The same by k-means, a mixture, HDBSCAN", f"{others} s", "2 s"
    yield "Longest pause of the window in those four jobs", f"{1000 * max(gaps):.0f} ms", "50 ms"
    yield "Stop, until the threads are idle", in_ms(stops), "200 ms"


def launched(**environment):
    began = time.time()
    environment = os.environ | environment | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run([sys.executable, "-c", LAUNCH], env=environment, capture_output=True)
    return [float(mark) - began for mark in done.stdout.split()[:3]]


def launch(window):
    usual = np.median([launched() for _ in range(5)], axis=0)
    yield (
        "Launch to the window; to input; to a result on iris",
        in_s(usual),
        "1 s; –; 3 s",
    )
    command = [sys.executable, "-m", "clusterstudio", "run", RESOURCES / "examples" / "iris.csv"]
    runs = timeit.repeat(lambda: subprocess.check_output(command), number=1, repeat=7)
    yield "A whole `clusterstudio run` on iris", in_s([statistics.median(runs)]), "1.5 s"
    with tempfile.TemporaryDirectory() as empty:
        first = launched(XDG_CACHE_HOME=empty)
    yield "Launch with nothing compiled", in_s(first), "1.5 s; –; 10 s"


def main(wanted):
    home = tempfile.TemporaryDirectory()
    os.environ.update({f"XDG_{kind}_HOME": home.name for kind in ("CONFIG", "DATA", "STATE")})
    subprocess.run([sys.executable, "-m", "clusterstudio", "warm-up"], check=True)
    application = QApplication(["clusterstudio", "-platform", "offscreen"])
    tame_the_interpreter(application)
    window = Window()
    window.resize(1440, 880)
    window.show()
    gc.freeze()
    start(window, 6_000, 10)
    result(window)
    print("| What | Measured | Target |\n|---|---|---|")
    for measure in (tree, cut, scatter, large, launch):
        if not wanted or measure.__name__ in wanted:
            for line in measure(window):
                print("|", " | ".join(line), "|", flush=True)
            window.session.stop()
            window.session.past.clear()
    window.session.close()


if __name__ == "__main__":
    main(sys.argv[1:])
