"""The examples in the README and the manual run, and their links lead somewhere."""

import re
import shlex
import shutil

import pytest

import clusterstudio
from clusterstudio.cli import commands
from clusterstudio.cli.arguments import parser
from clusterstudio.core.resources import MANUAL, RESOURCES
from clusterstudio.methods.catalogue import METHODS

PAGES = [MANUAL.parent / "README.md", *sorted(MANUAL.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", filter(blocks, PAGES), ids=lambda page: page.name)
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


def test_the_method_of_the_architecture_page_needs_only_its_line(monkeypatch):
    names = {}
    exec(blocks(MANUAL / "architecture.md")[0][1], names)
    monkeypatch.setitem(METHODS, "slices", names["SLICES"])
    assert "--along" in parser().format_help()
