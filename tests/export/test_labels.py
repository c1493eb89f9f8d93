import datetime
import zipfile
from dataclasses import replace

import fastexcel
import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import silhouette_samples

import clusterstudio
from clusterstudio.core.errors import SettingsError, WriteError
from clusterstudio.core.steps import finish
from clusterstudio.export import sheet, workbook
from clusterstudio.session.exporting import OUTPUTS, Choices, as_text
from tests.export.states import ARRESTS, IRIS, exported, lines_of, state_of
from tests.support import same_partition

AWKWARD = """id,price,day,note,change,size
001,1.50,03/02/2024,=1+1,-3,10
002,1.60,04/02/2024,@x,-2.5,11
003,1.70,25/02/2024,<b>x</b>,+4,12
004,9.00,26/02/2024,"a, ""b"" é",-1e3,50
005,9.10,27/02/2024,-2+3,-,51
006,9.25,28/02/2024,+cmd|' /C calc'!A0,0,52
"""


def awkward(folder, text=AWKWARD, **options):
    (path := folder / "in.csv").write_text(text, "utf-8")
    return state_of(path, **{"k": 2, "columns": ["price", "size"]} | options)


def test_csv_cells_are_the_users_own_and_no_text_becomes_a_formula(tmp_path):
    path = exported(awkward(tmp_path, names=["=cheap"]), "labels", tmp_path / "out.csv")
    expected = lines_of(tmp_path / "in.csv")
    for row in (1, 2, 5, 6):
        expected[row][3] = "'" + expected[row][3]
    added = [["cluster", "cluster_name"], *[["1", "'=cheap"]] * 3, *[["2", "Cluster 2"]] * 3]
    assert lines_of(path) == [own + ours for own, ours in zip(expected, added, strict=True)]
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_workbook_keeps_codes_zeros_and_dates_and_holds_no_formula(tmp_path):
    path = exported(awkward(tmp_path, names=["=cheap"]), "labels", tmp_path / "out.xlsx")
    first = fastexcel.read_excel(path).load_sheet(0).to_polars().row(0)
    assert first == ("001", 1.5, datetime.datetime(2024, 2, 3), "=1+1", "-3", 10, 1, "=cheap")
    with zipfile.ZipFile(path) as book:
        page = book.read("xl/worksheets/sheet1.xml")
        assert b"<f>" not in page and b"<v>-3</v>" in page and b"<hyperlink" not in page
        assert b'formatCode="0.00"' in book.read("xl/styles.xml")


def test_parquet_is_typed_but_keeps_codes(tmp_path):
    frame = pl.read_parquet(exported(awkward(tmp_path), "labels", tmp_path / "out.parquet"))
    assert frame.row(0) == ("001", 1.5, datetime.date(2024, 2, 3), "=1+1", -3, 10, 1)


def test_decimal_commas_stay_and_our_own_numbers_follow_them(tmp_path):
    state = awkward(tmp_path, "price;size\n1,50;1\n1,60;2\n9,00;50\n9,10;51\n")
    lines = lines_of(exported(state, "labels", tmp_path / "out.csv", with_distance=True), ";")
    assert lines[1][:3] == ["1,50", "1", "1"] and lines[1][3].startswith("0,0")


def test_every_label_sits_on_its_own_row_and_the_others_say_why(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "_CELLS_A_PART", 1)
    monkeypatch.setattr(sheet, "_FEWEST_ROWS_A_PART", 2)
    text = "name,price,size\na,1,1\nb,,2\nc,,\nd,9,9\ne,1.5,1\nf,9.5,9\ng,99,9\n"
    state = awkward(tmp_path, text, where=["price < 50"])
    lines = lines_of(exported(state, "labels", tmp_path / "out.csv"))[1:]
    assert [line[0] + line[3] for line in lines] == ["a1", "b", "c", "d2", "e1", "f2", "g"]
    assert [bool(line[4]) for line in lines] == [not line[3] for line in lines]
    assert "price < 50" in lines[6][4]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_an_exported_table_clusters_as_before_and_gains_a_second_column(tmp_path, suffix):
    first = state_of(ARRESTS, k=4)
    extras = {"with_distance": True, "with_silhouette": True, "cuts": "2-3"}
    second = state_of(exported(first, "labels", tmp_path / f"out{suffix}", **extras), k=4)
    assert second.table.features == first.table.features
    assert np.array_equal(second.result.labels, first.result.labels)
    assert lines_of(exported(second, "labels", tmp_path / "again.csv"))[0][-1] == "cluster_2"


def test_cuts_distances_and_silhouettes_are_scipys_and_scikit_learns(tmp_path):
    choices = {"cuts": "2,4-5", "with_distance": True, "with_silhouette": True}
    frame = pl.read_csv(exported(state_of(ARRESTS, k=3), "labels", tmp_path / "o.csv", **choices))
    rows, labels = frame[:, 1:5].to_numpy(), frame["cluster"].to_numpy()
    rows = (rows - rows.mean(0)) / rows.std(0, ddof=1)
    for k in (2, 4, 5):
        assert same_partition(
            frame[f"cluster_k{k}"], fcluster(linkage(rows, "ward"), k, "maxclust")
        )
    centers = np.array([rows[labels == label].mean(0) for label in labels])
    assert np.allclose(frame["cluster_distance"], np.linalg.norm(rows - centers, axis=1))
    assert np.allclose(frame["cluster_silhouette"], silhouette_samples(rows, labels))


def test_other_cuts_of_k_means_are_fits_of_their_own(tmp_path):
    state = state_of(IRIS, method="kmeans", k=3)
    frame = pl.read_csv(exported(state, "labels", tmp_path / "out.csv", cuts=[5]))
    assert np.array_equal(frame["cluster_k5"], clusterstudio.cluster(IRIS, "kmeans", 5).labels)
    with pytest.raises(SettingsError, match="at most 100"):
        exported(state, "labels", tmp_path / "out.csv", cuts="1-999999999")


def test_a_mixtures_probabilities_stand_under_its_clusters_numbers(tmp_path):
    state = state_of(IRIS, method="mixture", k=3, model="VVV")
    frame = pl.read_csv(exported(state, "labels", tmp_path / "out.csv", with_details=True))
    shares = frame.select("^cluster_probability_.$").to_numpy()
    assert np.array_equal(shares.argmax(1) + 1, frame["cluster"])
    assert np.allclose(frame["cluster_uncertainty"], 1 - shares.max(1))


def test_only_the_selection_goes_to_a_file_or_to_the_clipboard(tmp_path):
    state = awkward(tmp_path)
    lines = lines_of(exported(state, "labels", tmp_path / "out.csv", selection=[0, 4]))
    assert [(line[0], line[-1]) for line in lines[1:]] == [("001", "1"), ("005", "2")]
    text = finish(
        as_text(replace(state, selection=np.arange(6) == 0), "labels", Choices(only_selection=True))
    )
    assert text.splitlines()[1:] == ["001\t1.50\t03/02/2024\t'=1+1\t-3\t10\t1"]


@pytest.mark.parametrize("what", OUTPUTS)
def test_an_out_of_date_or_preview_result_is_never_written(tmp_path, what):
    state = state_of(IRIS, k=3)
    stale = replace(state, document=replace(state.document, options={"k": 4}))
    rough = replace(state.run, fitted=replace(state.run.fitted, is_preview=True))
    for unfit in (stale, replace(state, is_running=True), replace(state, run=rough)):
        with pytest.raises(WriteError, match=r"present settings|on its way|preview"):
            exported(unfit, what, tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


def test_what_a_format_cannot_hold_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 100)
    state = state_of(IRIS, k=3)
    for name, cause in (("out.xlsx", "at most 100 rows"), ("out.xls", "End the name in")):
        with pytest.raises(WriteError, match=cause):
            exported(state, "labels", tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_text_that_looks_like_a_workbooks_own_markup_stays_text(tmp_path):
    names = ["<r>x & y</r>", "_x0041_", "{=1}"]
    source = tmp_path / "marks.csv"
    source.write_text("name,a\n" + "".join(f"{name},{at}.5\n" for at, name in enumerate(names)))
    path = exported(state_of(source, k=2), "labels", tmp_path / "out.xlsx")
    assert clusterstudio.read_table(path).cells["name"].to_list() == names
