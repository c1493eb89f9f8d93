import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from clusterstudio.core.errors import ReadError
from clusterstudio.core.steps import finish
from clusterstudio.data.read import from_memory, read_file
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.pipeline.run import analyse, get_prepared, get_run
from clusterstudio.pipeline.settings import settings_from, updated
from clusterstudio.session import project_archive
from clusterstudio.session.looks import Look
from clusterstudio.session.naming import Mark
from clusterstudio.session.pins import Pin
from clusterstudio.session.project import Project, is_project, open_project, save_project
from clusterstudio.session.state import Document
from tests.support import REFERENCE, blobs

VIEW = {"look": Look(x="column:a"), "marks": (Mark((0, 1), "=Small <b>", "#102030"),), "about": "A"}


def saved(folder, name="iris.csv", **options):
    source = folder / name
    source.write_bytes((REFERENCE / "data" / name).read_bytes())
    table, settings = finish(read_file(source)), settings_from(options)
    run = finish(analyse(table, settings))
    pins = (Pin("Before", {"k": 2}, run.result.labels, {1: "One"}),)
    document = Document(table, settings.given(), {"header": True}, pins=pins, **VIEW)
    project = Project(document, run, np.arange(run.result.k)[::-1], {"sizes": [1, 2]})
    path = folder / "work.clusterstudio"
    finish(save_project(project, path))
    source.unlink()
    return project, path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["project.json"])
    change(document, members)
    members["project.json"] = json.dumps(document)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(("iris.csv", {"method": method}) for method in METHODS),
        ("iris.csv", {"components": 2, "log": ["Petal.Width"], "exclude": "3-9", "k": 4}),
        ("iris.csv", {"method": "kmeans", "start": [[5, 3, 1, 0], [6, 3, 5, 2]]}),
        ("iris.csv", {"columns": ["Species", "Petal.Width"], "weights": {"Species": 0.5}}),
        ("usarrests.csv", {"transpose": True, "distance": "correlation", "k": 2}),
        ("continuous_missing.csv", {"missing": "pairwise", "linkage": "average"}),
        ("eurodist.csv", {"distance": "precomputed", "k": 3}),
    ],
)
def test_a_project_opens_whole_after_its_source_is_gone(tmp_path, name, options):
    before, path = saved(tmp_path, name, **options)
    after = finish(open_project(path))
    assert after.run.result.summary() == before.run.result.summary()
    pin = after.document.pins[0]
    assert replace(after.document, table=before.table, pins=before.document.pins) == before.document
    assert (pin.options, pin.names) == ({"k": 2}, {1: "One"})
    assert np.array_equal(pin.labels, before.run.result.labels)
    assert after.run.settings == before.run.settings
    assert (after.colors.tolist(), after.layout) == (before.colors.tolist(), before.layout)
    assert after.table.cells.equals(before.table.cells)
    assert after.table.frame.equals(before.table.frame)
    assert (after.table.columns, after.table.reading) == (
        before.table.columns,
        before.table.reading,
    )
    assert np.array_equal(after.run.prepared.space.points, before.run.prepared.space.points, True)
    for old, new in zip(before.run.result.notes, after.run.result.notes, strict=True):
        assert [fix.label for fix in old.fixes] == [fix.label for fix in new.fixes]
        assert np.array_equal(old.rows, new.rows)


def test_the_cut_of_an_opened_project_moves_without_a_new_fit(tmp_path):
    before, path = saved(tmp_path, k=2)
    after = finish(open_project(path))
    settings = settings_from(updated(after.document.options, {"k": 5}))
    prepared = finish(get_prepared(after.table, settings, after.run.prepared))
    run = finish(get_run(prepared, settings, after.run))
    assert run.fitted is after.run.fitted
    assert np.array_equal(run.result.labels, finish(analyse(before.table, settings)).result.labels)


def test_saved_labels_stand_though_this_release_would_find_others(tmp_path):
    before, path = saved(tmp_path, method="kmeans", k=3)
    odd = replace(before.run.result.fit, labels=np.arange(150, dtype=np.int32) % 3)
    run = replace(before.run, result=replace(before.run.result, fit=odd))
    finish(save_project(replace(before, run=run), path))
    assert np.array_equal(finish(open_project(path)).run.result.labels, run.result.labels)


def test_a_large_array_with_no_result_yet_comes_back_from_its_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(project_archive, "_CELLS_A_PART", 1000)
    table = from_memory(blobs(12_000, 3, 2)[0])
    finish(save_project(Project(Document(table)), tmp_path / "renamed.zip"))
    after = finish(open_project(tmp_path / "renamed.zip"))
    assert after.run is None and after.table.path is None
    assert np.array_equal(after.table.array, table.array) and after.table.frame.equals(table.frame)
    assert is_project(tmp_path / "renamed.zip") and not is_project(REFERENCE / "data" / "iris.csv")


def test_a_project_moved_with_its_folder_still_knows_its_source(tmp_path):
    (tmp_path / "old").mkdir()
    _, path = saved(tmp_path / "old")
    assert str(tmp_path).encode() not in zipfile.ZipFile(path).read("project.json")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert finish(open_project(moved / path.name)).table.path == moved / "iris.csv"


@pytest.mark.parametrize(
    "change",
    [{"format": 2, "table": "elsewhere"}, {"written_by": "10.0.0", "decisions": {"method": "new"}}],
)
def test_a_newer_project_asks_for_an_update(tmp_path, change):
    _, path = saved(tmp_path)
    rewrite(path, lambda document, members: document.update(change))
    with pytest.raises(ReadError, match="newer Cluster Studio"):
        finish(open_project(path))


def test_a_cut_or_corrupted_project_is_refused_or_opens_unharmed(tmp_path):
    before, path = saved(tmp_path, k=3)
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for at in rng.integers(len(whole), size=40):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            path.write_bytes(data)
            try:
                assert (
                    finish(open_project(path)).run.result.summary() == before.run.result.summary()
                )
            except ReadError as refusal:
                refused += 1
                assert "damaged" in str(refusal) or "memory" in str(refusal)
    assert refused > 60


@pytest.mark.parametrize("content", [np.array([print], object), np.full((149, 4), 1e9)])
def test_a_pickle_or_an_impossible_tree_is_refused(tmp_path, content):
    def swap(document, members):
        buffer = io.BytesIO()
        np.save(buffer, content)
        name = document["run"]["fitted"]["fit"]["tree"]["linkage"]["name"]
        members[f"{name}/00000.npy"] = buffer.getvalue()

    _, path = saved(tmp_path)
    rewrite(path, swap)
    with pytest.raises(ReadError, match="damaged"):
        finish(open_project(path))


def test_a_project_larger_than_memory_is_refused_before_unpacking(tmp_path, monkeypatch):
    _, path = saved(tmp_path)
    monkeypatch.setattr(project_archive, "_BYTES_A_CELL", 10**12)
    with pytest.raises(ReadError, match="GB of memory"):
        finish(open_project(path))
