"""The examples in the README and the manual run, and their links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from clusterstudio.cli import commands
from clusterstudio.core.resources import MANUAL, RESOURCES

PAGES = [MANUAL.parent / "README.md", *sorted(MANUAL.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(RESOURCES / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("clusterstudio "):
                assert commands.main(shlex.split(line, comments=True)[1:]) == 0, line


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_contents_list_every_page():
    contents = (MANUAL / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES if f"({page.name})" not in contents] == ["README.md"] * 2


WITH_ITS_LINE = """
from clusterstudio.methods.catalogue import METHODS
METHODS["slices"] = SLICES

from clusterstudio.cli import commands
from clusterstudio.core.steps import finish
from clusterstudio.session.project import open_project
commands.main(["run", "iris.csv", "--method", "slices", "--along", "3", "-k", "2",
               "--project", "sliced.clusterstudio"])
project = finish(open_project(Path("sliced.clusterstudio")))
assert project.document.options["along"] == 3 and project.run.result.k == 2

from PySide6.QtWidgets import QApplication
from clusterstudio.session.session import Session
from clusterstudio.ui.panels.method import MethodPanel
application, session = QApplication([]), Session()
panel = MethodPanel(session)
panel.show()
session.show(document=project.document)
assert panel.own[0].editors["along"].text() == "3"
"""


def test_a_new_method_reaches_the_flags_the_project_file_and_the_form(tmp_path):
    shutil.copy(RESOURCES / "examples" / "iris.csv", tmp_path)
    start = f"import sys; sys.path[0] = {str(MANUAL.parent)!r}; from pathlib import Path\n"
    script = start + blocks(MANUAL / "architecture.md")[0][1] + WITH_ITS_LINE
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
