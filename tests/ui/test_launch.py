"""The real entry point, in processes of its own and on computers that are not tidy."""

import os
import subprocess
import sys

import polars as pl
import pytest

import clusterstudio
from clusterstudio.core.resources import RESOURCES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moves folders the XDG way")
IRIS = RESOURCES / "examples" / "iris.csv"
# Types a decimal comma, exports and quits, as soon as the window has a result.
USER = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog
from clusterstudio.ui import app
from tests.ui.driving import click, result, type_into, wait

class Used(app.Window):
    def open_path(self, path):
        super().open_path(path)
        QTimer.singleShot(0, self.use)

    def use(self):
        try:
            result(self)
            self.session.change(distance="minkowski")
            type_into(self.workspace.method.distance.editors["p"], "2,0")
            type_into(self.workspace.method.k, "4")
            result(self)
            click(self.saving.export_button)
            wait(lambda: not self.session.state.is_unsaved, 20)
            print(self.locale().name(), self.session.state.message)
        finally:
            self.saving.may_close = lambda: True
            self.close()

QFileDialog.getSaveFileName = lambda *_: (sys.argv[2], "")
app.Window = Used
sys.exit(app.main(sys.argv[1:2]))
"""


def started(*arguments, **environment):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    command = [sys.executable, *map(str, arguments)]
    environment = {name: str(one) for name, one in (os.environ | environment).items() if one}
    return subprocess.Popen(command, env=environment, cwd=RESOURCES.parent, **pipes)


def folders_in(home, kinds=("CONFIG", "DATA", "STATE")):
    return {f"XDG_{kind}_HOME": home / kind for kind in kinds}


def assert_exported(copy, locale, path):
    said, errors = copy.communicate(timeout=200)
    assert (copy.returncode, said.strip()) == (0, f"{locale} Exported to {path.name}."), errors
    assert pl.read_csv(path)["cluster"].to_list() == list(clusterstudio.cluster(IRIS, k=4).labels)


def test_two_copies_at_once_in_italian_and_finnish_on_a_path_with_accents(tmp_path):
    (folder := tmp_path / "città ja säät").mkdir()
    (source := folder / "giaggiòlo.csv").write_bytes(IRIS.read_bytes())
    outs = {locale: folder / f"ryhmät {locale}.csv" for locale in ("it_IT", "fi_FI")}
    copies = {
        locale: started("-c", USER, source, out, LC_ALL=f"{locale}.UTF-8", **folders_in(folder))
        for locale, out in outs.items()
    }
    for locale, copy in copies.items():
        assert_exported(copy, locale, outs[locale])


def test_a_home_that_cannot_be_written(tmp_path):
    (home := tmp_path / "home").touch()  # a file, since no permission stops the superuser
    folders = folders_in(home, ("CONFIG", "DATA", "STATE", "CACHE"))
    copy = started("-c", USER, IRIS, tmp_path / "out.csv", LC_ALL="C", HOME=home, **folders)
    assert_exported(copy, "C", tmp_path / "out.csv")


@pytest.mark.parametrize(("platform", "cause"), [("xcb", "no display"), ("absent", "library")])
def test_where_no_window_can_open_a_plain_message_says_why(platform, cause):
    copy = started("-m", "clusterstudio", QT_QPA_PLATFORM=platform, DISPLAY="")
    errors = copy.communicate(timeout=60)[1]
    assert copy.returncode == 2
    assert cause in errors
    assert len(errors.splitlines()) == 1
