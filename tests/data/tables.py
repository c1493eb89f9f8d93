"""One clean table, and short ways to read what a test has written."""

import numpy as np
import polars as pl

import clusterstudio

PLACES = [
    f"{side} {place}"
    for place in ("Jyväskylä", "Città", "Bay", "Forlì", "Ridge", "Åland")
    for side in ("North", "South", "Old")
]
MEASURES = ["income", "depth", "visits"]


def clean_table():
    rng = np.random.default_rng(5)
    group = rng.permutation(18) % 3
    return pl.DataFrame(
        {
            "place": PLACES,
            "income": (900 + 2100 * group + rng.normal(0, 150, 18)).round(2),
            "depth": (5.0 * (group == 1) - 2 + rng.normal(0, 0.5, 18)).round(1),
            "visits": 400 + 700 * group + rng.integers(0, 90, 18),
        }
    )


CLEAN = clean_table()


def lines(separator=",", decimal=".", thousands="", quote="", header=True, frame=CLEAN):
    def spelled(cell):
        if isinstance(cell, str):
            return quote + cell + quote
        number = f"{cell:,}".translate({ord(","): thousands, ord("."): decimal})
        return f'"{number}"' if separator in number else number

    return [separator.join(map(spelled, row)) for row in [frame.columns] * header + frame.rows()]


def text(*parts, end="\n"):
    """Each part is a line, or a list of lines."""
    return "".join(line + end for part in parts for line in np.atleast_1d(part).tolist())


def saved(folder, contents, name="table.csv"):
    path = folder / name
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def read(folder, contents, **options):
    return clusterstudio.read_table(saved(folder, contents), **options)


def measured(table):
    """The columns that are clustered by default, as rows."""
    return [list(row) for row in table.frame[table.features].rows()]


def warnings(table):
    return [note for note in table.notes if note.warning]
