"""Where the table lies in a file, and what is refused."""

import os
import subprocess
import sys

import numpy as np
import polars as pl
import pyreadstat
import pytest

import clusterstudio
from clusterstudio.core.errors import ReadError
from clusterstudio.data.read import read_file
from clusterstudio.data.readers import splitting
from tests.data.tables import CLEAN, lines, measured, read, saved, text, warnings
from tests.data.test_one_table_in_every_form import TABLE, workbook

POINTS = [[1, 2], [2, 4], [3, 2], [10, 8]]


@pytest.mark.parametrize(
    ("contents", "rows"),
    [
        ("1,2\n2,4\n3,2\n10,8", POINTS),
        ("   1   2\n   2   4\n   3   2\n  10   8\n", POINTS),
        ("(1,2) (2,4) (3,2) (10,8)", POINTS),
        ("[[ 1.  2.]\n [ 2.  4.]\n [ 3.  2.]\n [10.  8.]]", POINTS),
        ("# x y\n1 2\n2 4\n3 2\n10 8", POINTS),
        ("Sepal length  Sepal width\n1  2\n2  4\n3  2\n10  8", POINTS),
        ("1\n2\n3\n7", [[1], [2], [3], [7]]),
        ("x\n1,5\n2,5\n3,25", [[1.5], [2.5], [3.25]]),
        ('"1,5"\n"2,5"\n"3,25"', [[1.5], [2.5], [3.25]]),
        ("1,5 2,5\n3,5 4,1", [[1.5, 2.5], [3.5, 4.1]]),
        ("t,y\n1:23:45,1\n1:30:02,2\n2:01:00,7", [[1], [2], [7]]),
        ("phone,y\n+358 40 123,1.5\n+358 40 124,2\n+358 50 125,7", [[1.5], [2], [7]]),
        ('item,y\n5" nail,1\n6" nail,3\nscrew,5', [[1], [3], [5]]),
        ('"na\nme",y\n"a,\n""b""",1\nc,3\nd,5', [[1], [3], [5]]),
        ("a,b\n1,2\n4\n7,8\n1,1", [[1, 2], [4, None], [7, 8], [1, 1]]),
        ("name,y\nAnn,1\nBo,3\nCy,5\nMax,6", [[1], [3], [5], [6]]),
        ("name,x,y\na,1,2\nb,3,4\nc,5,7\nd,,", [[1, 2], [3, 4], [5, 7], [None, None]]),
        ("color,y\n#ff0000,1\n#00ff00,2\n#0000ff,5", [[1], [2], [5]]),
        ("sample,400,402,404\na,1,2,3\nb,4,5,7", [[1, 2, 3], [4, 5, 7]]),
        ("gene,0 h,2 h\na,1,2\nb,4,5", [[1, 2], [4, 5]]),
        ("red,small\nblue,big\nred,big", [["red", "small"], ["blue", "big"], ["red", "big"]]),
    ],
)
def test_small_typed_tables(tmp_path, contents, rows):
    assert measured(read(tmp_path, contents)) == rows


def test_repeated_and_empty_headings_get_distinct_names(tmp_path):
    table = read(tmp_path, text("x,x,,^a$", "1,2,3,4", "5,7,9,1"))
    assert table.frame.columns == ["x", "x_2", "Column 3", "(^a$)"]
    assert [column.heading for column in table.columns] == ["x", "x", "", "^a$"]


def test_a_separator_too_many_never_shifts_values(tmp_path):
    table = read(
        tmp_path, text("name,h,w", "Ann,170,60", "Lee, Jo,180,80", "Bo,175,70", "Cy,160,5")
    )
    assert measured(table) == [[170, 60], [None, None], [175, 70], [160, 5]]
    assert warnings(table)[0].rows.tolist() == [1]


def test_a_doubtful_header_asks(tmp_path):
    contents = text("0,1,2", "5.1,3.5,1.4", "4.9,3.0,1.3", "4.7,3.2,1.3")
    table = read(tmp_path, contents)
    assert table.n_rows == 3 and "--header no" in warnings(table)[0]
    assert read(tmp_path, contents, **warnings(table)[0].fixes[0].options).n_rows == 4


def test_each_line_left_out_can_be_brought_back(tmp_path):
    contents = text("firm,x,y", "Shell,10,2", "BP,3,4", "Eni,5,7", "Total,6,6")
    fix = read(tmp_path, contents).notes[0].fixes[0]
    assert read(tmp_path, contents, **fix.options).row_name(3) == "Total"


def test_the_second_table_of_a_file_is_one_click_away(tmp_path):
    contents = text(lines(), "", "town,a,b,c", "A,1,2,3", "B,4,5,7", "C,9,9,9")
    fix = warnings(read(tmp_path, contents))[0].fixes[0]
    assert measured(read(tmp_path, contents, **fix.options)) == [[1, 2, 3], [4, 5, 7], [9, 9, 9]]


def test_sheets_are_chosen_by_name_or_number(tmp_path):
    path = saved(tmp_path, workbook(TABLE, TABLE[:5]))
    table = clusterstudio.read_table(path)
    assert (table.n_rows, table.sheets) == (18, ("Sheet1", "Sheet2"))
    assert [clusterstudio.read_table(path, sheet).n_rows for sheet in ("sheet2", "2")] == [4, 4]
    with pytest.raises(ReadError, match="Choose “Sheet1” or “Sheet2”"):
        clusterstudio.read_table(path, "Data")


def test_a_workbook_keeps_every_digit_and_a_late_text_cell(tmp_path):
    numbers = (np.arange(1500) * 1e-12 + 1e-13).tolist()
    table = read(
        tmp_path,
        workbook([["x", "y"], *([x, 1.234 + i % 2] for i, x in enumerate(numbers)), ["n.d.", 5]]),
    )
    assert table.frame["x"].to_list()[:-1] == pytest.approx(numbers, rel=1e-14, abs=0)
    assert table.frame["y"][0] == 1.234 and table.cells["x"][-1] == "n.d."


def test_spss_labels_and_declared_gaps(tmp_path):
    frame = pl.DataFrame({"sex": [1.0, 2, 1, 2], "rating": [1.0, 3, 99, 5]})
    labels = {"sex": {1: "f", 2: "m"}, "rating": {1: "poor", 5: "good"}}
    path = str(tmp_path / "survey.sav")
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"rating": [99]})
    table = clusterstudio.read_table(path)
    assert table.frame.rows() == [("f", 1), ("m", 3), ("f", None), ("m", 5)]
    assert table.features == ["rating"] and table.cells["rating"][2] == "99"


def test_arff_with_dates_gaps_and_sparse_rows(tmp_path):
    head = ["@relation r", "@attribute x real", "@attribute 'the kind' {a,'b c'}"]
    table = read(
        tmp_path,
        text(head, "@attribute d date", "@data", "1.5,'b c',2024-01-31", "?,a,?", "2,a,2024-02-01"),
    )
    assert measured(table) == [[1.5], [None], [2]] and table.frame["d"].dtype == pl.Date
    assert read(tmp_path, text(head, "@data", "{0 4}", "{1 'b c'}")).frame.rows() == [
        (4, "a"),
        (0, "b c"),
    ]


def test_cluster3_weights(tmp_path):
    rows = ["EWEIGHT\t\t2\t1", "G1\t1\t0.5\t1.5", "G2\t1\t0.7\t-1", "G3\t1\t2\t3"]
    table = read(tmp_path, text("UID\tGWEIGHT\ta\tb", rows))
    assert {c.name: c.weight for c in table.columns if c.used} == {"a": 2, "b": 1}


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_a_long_file_is_read_in_pieces_and_loses_nothing(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(splitting, "_PIECE", 50_000)
    monkeypatch.setattr(splitting, "_SLOW_PIECE", 20_000)
    numbers = np.random.default_rng(0).normal(size=(12_000, 2)).round(5)
    names = [f"r{i}" for i in range(len(numbers))]
    names[5000], names[9000], names[9001] = '5"nail', '"a\nb"', '""'
    rows = [separator.join(map(str, (n, *row))) for n, row in zip(names, numbers, strict=True)]
    path = saved(tmp_path, text(separator.join("nxy"), rows[:7000], "", rows[7000:], end="\r\n"))
    progress = [step.progress for step in read_file(path)]
    assert len(progress) > 8 and progress == sorted(progress)
    table = clusterstudio.read_table(path)
    assert measured(table) == numbers.tolist()
    assert table.cells["n"].gather([5000, 9000, 9001]).to_list() == ['5"nail', "a\nb", None]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("x,y\n", "only a header"),
        ("x,y\n1,2\n", "only one row"),
        ("name,x\nAnn,1\nBo,1\nCy,1", "no usable column"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a picture"),
        (b"%PDF-1.7\n1 2 3", "PDF"),
        ("<html><table><tr><td>1", "web page"),
        ('[{"x": 1}, {"x": 2}]', "JSON"),
        (bytes(range(256)) * 4, "not text"),
        (workbook(TABLE)[:900], "damaged or cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, contents, cause):
    with pytest.raises(ReadError, match=rf"Cannot read table\.csv\..*{cause}"):
        read(tmp_path, contents)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(ReadError, match="no such file"):
        clusterstudio.read_table(tmp_path / "gone.csv")
    with pytest.raises(ReadError, match="folder"):
        clusterstudio.read_table(tmp_path)


def test_a_path_with_accents_and_brackets(tmp_path):
    folder = tmp_path / "Työpöytä [è] 表"
    folder.mkdir()
    table = clusterstudio.read_table(saved(folder, text(lines()), "città (1).CSV"))
    assert table.frame.equals(CLEAN) and table.name == "città (1).CSV"


@pytest.mark.parametrize("name", ["it_IT.UTF-8", "fi_FI.UTF-8"])
def test_the_locale_changes_nothing(tmp_path, name):
    script = f"""
import locale, sys
try:
    locale.setlocale(locale.LC_ALL, "{name}")
except locale.Error:
    sys.exit(77)
from pathlib import Path
from tests.data.tables import CLEAN, lines, read, text
for form in lines(), lines(";", ",", "."):
    assert read(Path(sys.argv[1]), text(form).encode("cp1252")).frame.equals(CLEAN)
"""
    ended = subprocess.run(
        [sys.executable, "-c", script, tmp_path], env=os.environ | {"LC_ALL": name}
    )
    if ended.returncode == 77:
        pytest.skip(f"the locale {name} is not installed")
    assert ended.returncode == 0


def test_a_name_that_ends_in_total_is_data_unless_its_group_stands_above(tmp_path):
    rows = "North,1,2\nNorth,3,5\nNorth Total,4,7\nColgate Total,9,1\nSouth,4,4\nEast,2,8\n"
    names = read(tmp_path, f"name,a,b\n{rows}").cells["name"].to_list()
    assert names == ["North", "North", "Colgate Total", "South", "East"]


@pytest.mark.parametrize("at", [0, 2, 4])
def test_a_row_of_nothing_but_declared_gaps_is_a_row(tmp_path, at):
    rows = ["1,2", "3,5", "9,1", "4,4"]
    rows.insert(at, "-99,-99")
    table = read(tmp_path, "\n".join(["a,b", *rows]), missing_marks=["-99"])
    assert table.frame.height == 5 and table.frame.row(at) == (None, None)
