"""Third-party files, against sizes and sums that two other readers agreed on."""

import json

import pytest

from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import finish
from clusterstudio.data.read import read_file
from tests.support import OUTSIDE, outside_file

EXPECTED = OUTSIDE / "imports" / "expected.json"
ENTRIES = json.loads(EXPECTED.read_text("utf-8")) if EXPECTED.exists() else []


def opened(name, sheet=None):
    return finish(read_file(outside_file(f"imports/{name}"), Reading(sheet=sheet)))


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_opens_with_no_question_asked(entry):
    table = opened(entry["file"], entry.get("sheet") or entry.get("object"))
    frame = table.frame

    def column(key):
        return frame[key] if key in frame.columns else frame.to_series(int(key) - 1)

    assert frame.shape == table.cells.shape == (entry["rows"], entry["columns"])
    assert sum(frame.null_count().row(0)) == entry["missing_cells"]
    assert all(column(key).dtype.is_numeric() for key in entry["numeric_columns"])
    assert not {column(key).name for key in entry["id_columns"]} & set(table.features)
    for key, total in entry["checksum"].items():
        assert column(key).sum() == pytest.approx(total, rel=1e-6)
    for cell in entry.get("text_cells", ()):
        assert frame[cell["column"]][cell["row"] - 1] == cell["value"]
    kinds = ("numeric_columns", "id_columns", "either_columns", "empty_columns")
    listed = {column(key).name for kind in kinds for key in entry.get(kind, ())}
    assert not [c.name for c in frame if c.name not in listed and c.dtype.is_numeric()]
    assert not [note for note in table.notes if note.warning]

    again = finish(read_file(table.path, table.reading))
    assert again.frame.equals(frame) and again.cells.equals(table.cells)
    assert (again.columns, again.reading) == (table.columns, table.reading)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("penguins_raw.csv", 6),
        ("wine.data", 13),
        ("seeds_dataset.txt", 7),
        ("shop_customers.csv", 3),
        ("expression_cluster3.txt", 6),
        ("kysely.sav", 4),
    ],
)
def test_the_measurements_alone_are_clustered(name, count):
    entry = next((entry for entry in ENTRIES if entry["file"] == name), None)
    features = opened(name).features
    measures = [
        f"Column {key}" if isinstance(key, int) else key for key in entry["numeric_columns"]
    ]
    assert len(features) == count
    assert set(features) <= set(measures)
