"""Numbers, gaps and dates as people spell them."""

from datetime import date, datetime

import pytest

import clusterstudio
from clusterstudio.core.errors import ReadError, SettingsError
from tests.data.tables import read, text, warnings


def column_of(folder, cells, separator=";", **options):
    rows = [f"{cell}{separator}{i * i % 7}" for i, cell in enumerate(cells, 2)]
    table = read(folder, text(f"x{separator}y", rows), **options)
    return table.frame["x"].to_list(), table


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["2.216", "850", "12.400"], [2216, 850, 12400]),
        (["2.216", "1850", "12.400"], [2.216, 1850, 12.4]),
        (["1.234.567", "850", "1.000"], [1234567, 850, 1000]),
        (["0.216", "850", "1.400"], [0.216, 850, 1.4]),
        (["12,34,567.5", "1,200.25", "3"], [1234567.5, 1200.25, 3]),
        ([".28", "5.", "-.5"], [0.28, 5, -0.5]),
        (["(1.5)", "2.5-", "-$3.25", "($4.00)"], [-1.5, -2.5, -3.25, -4]),
        (["12 %", "7,5%", "100 %"], [12, 7.5, 100]),
        (["1 day", "2 days", "14 days"], [1, 2, 14]),
        (["1.5", "2,5", "3.5", "4.5"], [1.5, 2.5, 3.5, 4.5]),
        (["１２．５", "3.25", "7"], [12.5, 3.25, 7]),
        (["12.5", ": c", "11.0 b", "9.1 ep"], [12.5, None, 11, 9.1]),
        (["1000000001", "1e-12", "2E+3"], [1000000001, 1e-12, 2000]),
    ],
)
def test_spellings_of_numbers(tmp_path, cells, numbers):
    assert column_of(tmp_path, cells)[0] == numbers


def test_the_usual_marks_are_gaps_without_a_note(tmp_path):
    marks = ["", "NA", "n/a", "NaN", "NULL", "?", ".", "..", "-", "#N/A", "#DIV/0!", "#PUUTTUU!"]
    found, table = column_of(tmp_path, ["1,5", *marks, *["2,5"] * 12])
    assert found == [1.5, *[None] * 12, *[2.5] * 12]
    assert not table.notes


@pytest.mark.parametrize("slip", ["n.d.", "inf", "about 3", "4 g", "3 million"])
def test_one_odd_cell_is_a_gap_that_a_note_names(tmp_path, slip):
    found, table = column_of(tmp_path, ["1.5 kg", slip, "2.5 kg", "3.5 kg", "4 kg"])
    assert found == [1.5, None, 2.5, 3.5, 4]
    assert f"“{slip}” in row 2 of “x”" in table.notes[0] and table.notes[0].rows.tolist() == [1]


def test_numbers_with_much_text_are_set_aside_with_a_way_back(tmp_path):
    _, table = column_of(tmp_path, ["<0.5", "2.5", "3.1", "<0.5", "4.4", "5.5"])
    assert table.features == ["y"]
    result = clusterstudio.cluster(table, k=2, **warnings(table)[0].fixes[0].options)
    assert (result.labels == -1).tolist() == [True, False, False, True, False, False]


def test_a_declared_mark_is_a_gap_in_text_too(tmp_path):
    found, _ = column_of(tmp_path, ["red", "unknown", "red", "blue"], missing_marks=["unknown"])
    assert found == ["red", None, "red", "blue"]


@pytest.mark.parametrize(
    "cells",
    [["US", "NA", "DE"], ["Na", "Mg", "none"], ["001", "002", "017"], ["1 low", "2 mid", "3 high"]],
)
def test_text_that_looks_like_a_gap_or_a_number_stays_text(tmp_path, cells):
    assert column_of(tmp_path, cells)[0] == cells


@pytest.mark.parametrize(
    ("cells", "separator", "likelier", "other", "flag"),
    [
        (["1.234", "3.456"], ";", [1.234, 3.456], [1234, 3456], "--thousands point"),
        (["1,234", "3,456"], "\t", [1234, 3456], [1.234, 3.456], "--decimal comma"),
    ],
)
def test_a_true_tie_names_the_column_and_the_setting(
    tmp_path, cells, separator, likelier, other, flag
):
    found, table = column_of(tmp_path, cells, separator)
    (note,) = warnings(table)
    assert found == likelier and "“x”" in note and flag in note
    found, table = column_of(tmp_path, cells, separator, **note.fixes[0].options)
    assert found == other and not table.notes


def test_one_mark_cannot_serve_twice(tmp_path):
    with pytest.raises(SettingsError, match="cannot be both"):
        column_of(tmp_path, ["1", "2"], decimal=",", thousands=",")


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/2024", "2/1/2024"],
        ["31.1.24", "1.2.24"],
        ["31-Jan-24", "1-Feb-24"],
        ["January 31, 2024", "February 1, 2024"],
        ["31 gennaio 2024", "1 febbraio 2024"],
        ["31. tammikuuta 2024", "1. helmikuuta 2024"],
    ],
)
def test_dates_in_any_usual_order(tmp_path, cells):
    found, table = column_of(tmp_path, cells)
    assert found == [date(2024, 1, 31), date(2024, 2, 1)]
    assert table.features == ["y"] and not table.notes


def test_dates_that_fit_two_orders_name_the_flag(tmp_path):
    cells = ["01/02/2024 1:30 PM", "03/04/2024 12:05 AM"]
    found, table = column_of(tmp_path, cells)
    assert found == [datetime(2024, 2, 1, 13, 30), datetime(2024, 4, 3, 0, 5)]
    assert "--date-order mdy" in table.notes[0]
    assert column_of(tmp_path, cells, date_order="mdy")[0][0] == datetime(2024, 1, 2, 13, 30)


def test_cells_are_kept_as_written(tmp_path):
    table = read(tmp_path, text("id,x,day", "001,1.50,31/01/2024", "002, 2.0,NA", "003,,1/2/2024"))
    written = [("001", "1.50", "31/01/2024"), ("002", " 2.0", "NA"), ("003", None, "1/2/2024")]
    assert table.cells.rows() == written


def test_another_code_page_is_named_or_refused(tmp_path):
    contents = text("город;x", "Москва;1", "Омск;5").encode("cp1251")
    assert read(tmp_path, contents, encoding="cp1251").row_name(1) == "Омск"
    with pytest.raises(ReadError, match="not ascii text"):
        read(tmp_path, contents, encoding="ascii")
