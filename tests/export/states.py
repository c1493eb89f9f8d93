"""A finished analysis as the exports take it, and what they wrote."""

import csv
from dataclasses import replace

import numpy as np

from clusterstudio.core.options import changed
from clusterstudio.core.steps import finish
from clusterstudio.core.table import Table
from clusterstudio.data.read import read_file
from clusterstudio.pipeline.run import analyse
from clusterstudio.pipeline.settings import settings_from, split_reading
from clusterstudio.session.exporting import Choices, export
from clusterstudio.session.naming import marked
from clusterstudio.session.state import Document, State
from tests.support import REFERENCE

IRIS, ARRESTS = (REFERENCE / "data" / name for name in ("iris.csv", "usarrests.csv"))


def state_of(source, names=(), **options):
    reading, others = split_reading(options)
    table = source if isinstance(source, Table) else finish(read_file(source, reading))
    settings = settings_from(others)
    run, marks = finish(analyse(table, settings)), ()
    for number, name in enumerate(names, 1):
        marks = marked(marks, run.result, number, name=name)
    overruled = {name: getattr(reading, name) for name in options.keys() - others.keys()}
    document = Document(table, settings.given(), overruled, marks=marks)
    return State(document, run=run, colors=np.arange(run.result.k), prepared=run.prepared)


def exported(state, what, path, selection=None, **choices):
    if selection is not None:
        state = replace(state, selection=np.isin(np.arange(state.table.n_rows), selection))
    finish(export(state, what, changed(Choices(only_selection=bool(selection)), choices), path))
    return path


def lines_of(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))
