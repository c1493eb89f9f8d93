import shutil

import numpy as np
import polars as pl
import pytest

import clusterstudio
from clusterstudio.cli.commands import main
from clusterstudio.core.steps import finish
from clusterstudio.session.project import open_project
from tests.export.states import ARRESTS


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ARRESTS, "in_1.csv")
    return lambda flags: main(["run", "in_1.csv", "-k", "4", *flags.split()])


def test_one_run_writes_every_output(run, tmp_path):
    flags = (
        "--out l.csv --cuts 2,3 --with-distance --members m.xlsx --members-as sheets "
        "--centers c.parquet --distances d.csv --newick t.nwk --report r.html "
        "--project p.clusterstudio --assign in_1.csv --assign-out a.csv --separator ,"
    )
    assert run(flags) == 0
    labels = clusterstudio.cluster(ARRESTS, k=4).labels
    written = pl.read_csv("l.csv")
    assert written.columns[5:] == ["cluster", "cluster_k2", "cluster_k3", "cluster_distance"]
    for found in (written["cluster"], pl.read_csv("a.csv")["cluster"]):
        assert np.array_equal(found, labels)
    assert (
        pl.read_parquet("c.parquet")["cluster_size"].to_list() == np.bincount(labels)[1:].tolist()
    )
    assert len(clusterstudio.read_table("m.xlsx").sheets) == 4
    assert pl.read_csv("d.csv").shape == (50, 51)
    assert all("Alabama" in (tmp_path / name).read_text("utf-8") for name in ("t.nwk", "r.html"))
    assert finish(open_project("p.clusterstudio")).document.reading == {"separator": "comma"}
    assert np.array_equal(clusterstudio.assign("p.clusterstudio", ARRESTS).labels, labels)


def test_only_some_rows_and_over_the_source_when_asked(run):
    assert run("--out in_1.csv --overwrite-source --only-rows 2,4-5") == 0
    assert pl.read_csv("in_1.csv")[:, 0].to_list() == ["Alaska", "Arkansas", "California"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out ./in_1.csv", "--overwrite-source"),
        ("--project in_1.csv", "--overwrite-source"),
        ("--members in.csv --members-as files", "--overwrite-source"),
        ("--out a.csv --centers a.csv", "two outputs"),
        ("--out a.csv --report no/r.html", "folder does not exist"),
        ("--out a.csv --centers c.ods", "End the name in"),
        ("--out a.csv --members m.csv --members-as sheets", "Only a workbook"),
        ("--out a.csv --newick t.nwk --method kmeans", "builds no tree"),
        ("--out a.csv --only-rows 51", "has 50 rows"),
        ("--out a.csv --cuts two", "such as 2,3,5-8"),
        ("--assign in_1.csv", "Give both"),
    ],
)
def test_a_refused_run_writes_nothing(run, tmp_path, capsys, flags, cause):
    assert run(flags) == 2
    assert cause in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [ARRESTS.read_bytes()]
