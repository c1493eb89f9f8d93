"""What users have stored must open in every later release.

samples/ holds projects as each format wrote them, with what they must open as. They are never
written again: a new format adds its own, by `python -m tests.session.test_project_format`.
"""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

import clusterstudio
from clusterstudio.core.notes import Note
from clusterstudio.core.steps import finish
from clusterstudio.core.tree import Tree
from clusterstudio.pipeline.run import analyse, get_prepared, get_run
from clusterstudio.pipeline.settings import settings_from
from clusterstudio.session import project_records
from clusterstudio.session.looks import Look
from clusterstudio.session.naming import marked, names_of
from clusterstudio.session.pins import Pin
from clusterstudio.session.project import FORMAT_VERSION, Project, open_project, save_project
from clusterstudio.session.project_records import Record
from clusterstudio.session.state import Document
from tests.session.test_project import rewrite, saved
from tests.support import REFERENCE

SAMPLES = Path(__file__).parent / "samples"
RECORDS = {name: one for name, one in vars(project_records).items() if isinstance(one, Record)}
SAMPLE_OPTIONS = {
    "tree": {"k": 3, "exclude": "7", "log": ["Petal.Width"]},
    "mixture": {"method": "mixture", "k": 3, "model": "VVV"},
}


def what_users_see(project):
    result = project.run.result
    summary = {name: one for name, one in result.summary().items() if name != "settings"}
    return summary | {
        "names": list(map(list, names_of(project.document.marks, result).items())),
        "colors": project.colors.tolist(),
        "own_colors": [mark.color for mark in project.document.marks],
        "pins": [[pin.title, pin.labels.tolist()] for pin in project.document.pins],
        "axis": project.document.look.x,
        "layout": project.layout,
        "first_row": list(project.table.cells.row(0)),
        "heights": result.tree and result.tree.linkage[-3:, 2].tolist(),
        "assigned": clusterstudio.assign(result, project.table).labels.tolist(),
    }


@pytest.mark.parametrize("name", SAMPLE_OPTIONS)
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_sample_of_every_format_opens_as_it_was_saved(version, name):
    path = SAMPLES / f"{name}-{version}.clusterstudio"
    project, expected = (
        finish(open_project(path)),
        json.loads(path.with_suffix(".json").read_text()),
    )
    seen = what_users_see(project)
    assert np.allclose(seen["centers"], expected.pop("centers"))
    assert {key: seen[key] for key in expected} == expected
    settings = settings_from(project.document.options)
    prepared = finish(get_prepared(project.table, settings, project.run.prepared))
    assert finish(get_run(prepared, settings, project.run)).fitted is project.run.fitted


@pytest.mark.parametrize("name", RECORDS)
def test_every_field_is_stored_or_rebuilt(name):
    record = RECORDS[name]
    if record.kind is Note:
        fields = {"text", *vars(Note(""))}
    else:
        fields = {one.name for one in dataclasses.fields(record.kind)}
    assert {*record.fields.values(), *record.rebuilt.split()} == fields, "see project_records.py"


def test_the_format_page_names_every_key():
    page = (Path(__file__).parents[2] / "docs" / "project-format.md").read_text("utf-8")
    keys = {key for name, one in RECORDS.items() if name != "READING" for key in one.fields}
    assert not {key for key in keys if f"`{key}`" not in page}


def test_a_class_may_gain_lose_and_rename_fields():
    later = dataclasses.make_dataclass("Later", [("merges", np.ndarray), ("fresh", int, 7)])
    record = Record(later, "linkage height_label fresh", renamed={"linkage": "merges"})
    stored = project_records.TREE.stored(Tree(np.array([[0, 1, 2.0, 2]])))
    opened = record.opened(stored)
    assert (opened.merges.tolist(), opened.fresh) == ([[0, 1, 2, 2]], 7)
    assert record.stored(opened).keys() == {"linkage", "fresh"}


def test_options_that_came_or_went_since_do_not_stop_a_project(tmp_path):
    def age(document, members):
        for options in (document["decisions"]["options"], document["run"]["options"]):
            options["retired"] = options.pop("seed")

    before, path = saved(tmp_path, k=3)
    rewrite(path, age)
    assert finish(open_project(path)).document.options == before.document.options


def test_what_auto_meant_at_the_time_is_kept(tmp_path):
    def as_if_automatic(document, members):
        for options in (document["decisions"]["options"], document["run"]["options"]):
            options.update(distance="auto", scale="auto")

    before, path = saved(tmp_path, k=3, distance="manhattan", scale="range")
    rewrite(path, as_if_automatic)
    assert finish(open_project(path)).document.options == before.document.options


def write_samples():
    SAMPLES.mkdir(exist_ok=True)
    for name, options in SAMPLE_OPTIONS.items():
        table = dataclasses.replace(
            clusterstudio.read_table(REFERENCE / "data/iris.csv"), path=None
        )
        run = finish(analyse(table, settings_from(options)))
        marks = marked((), run.result, 1, name="Setosa", color="#336699")
        pins = (Pin("Earlier", {"k": 2}, np.minimum(run.result.labels, 2), {1: "Setosa"}),)
        document = Document(table, options, look=Look(x="component:1"), marks=marks, pins=pins)
        layout = {"page": "Centres", "shares": {"plots": 0.7}}
        project = Project(document, run, np.array([2, 0, 1]), layout)
        path = SAMPLES / f"{name}-{FORMAT_VERSION}.clusterstudio"
        finish(save_project(project, path))
        path.with_suffix(".json").write_text(json.dumps(what_users_see(project)) + "\n")


if __name__ == "__main__":
    write_samples()
