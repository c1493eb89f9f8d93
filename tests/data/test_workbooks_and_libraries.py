"""What the reading libraries do that a user would not expect, and what we make of it."""

import io
import struct

import pytest
import xlsxwriter

from tests.data.tables import read

ROWS = [["a", "b"], [1.5, 7], [3, 2], [9, 4.25]]


def workbook(fill, **options):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True, **options}) as book:
        fill(book)
    return packed.getvalue()


def sheet_in(book, name):
    sheet = book.add_worksheet(name)
    for at, row in enumerate(ROWS):
        sheet.write_row(at, 0, row)
    return sheet


def test_a_hidden_sheet_is_read_only_when_it_is_named(tmp_path):
    def fill(book):
        hidden = sheet_in(book, "Lookup")
        sheet_in(book, "Data").activate()
        hidden.hide()

    assert read(tmp_path, workbook(fill)).reading.sheet == "Data"
    assert read(tmp_path, workbook(fill), sheet="Lookup").reading.sheet == "Lookup"


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_duration_is_kept_as_the_sheet_shows_it(tmp_path, date_1904):
    def fill(book):
        sheet = sheet_in(book, "Data")
        sheet.write(0, 2, "took")
        sheet.write_column(1, 2, [0.25, 1.2, 5.5], book.add_format({"num_format": "[h]:mm:ss"}))

    table = read(tmp_path, workbook(fill, date_1904=date_1904))
    assert table.cells["took"].to_list() == ["06:00:00", "28:48:00", "132:00:00"]


def test_stata_s_single_precision_gives_the_numbers_that_were_typed(tmp_path):
    values = [5.1, 4.9, 0.3]
    header = struct.pack("<4Bhi81s18s", 114, 2, 1, 0, 1, len(values), b"", b"")
    # One variable of type float: its name, sort order, format, label set and label.
    variable = struct.pack("<B33s4s49s33s81s5s", 254, b"length", b"", b"%9.0g", b"", b"", b"")
    table = read(tmp_path, header + variable + struct.pack("<3f", *values))
    assert table.frame["length"].to_list() == values
    assert table.cells["length"].to_list() == ["5.1", "4.9", "0.3"]
