"""Everything that can be written of a result. The flags and the Export menu are made from it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.errors import WriteError
from clusterstudio.core.options import Choice, Item, option
from clusterstudio.core.steps import Work, quietly
from clusterstudio.core.words import count
from clusterstudio.export.atomic import check_writable
from clusterstudio.export.centers import centers_sheet
from clusterstudio.export.delimited import clipboard_text
from clusterstudio.export.formats import XLSX, format_of, write_sheet
from clusterstudio.export.labels import LabelOptions, cluster_title, labelled
from clusterstudio.export.matrix import clustered_among, matrix_sheet, write_matrix
from clusterstudio.export.members import (
    groups_of,
    member_columns,
    member_path,
    write_member_files,
    write_member_sheets,
)
from clusterstudio.export.newick import NO_TREE, write_newick
from clusterstudio.export.sheet import Sheet
from clusterstudio.pipeline.run import Run, get_run
from clusterstudio.pipeline.settings import settings_from, updated
from clusterstudio.session.reporting import write_report
from clusterstudio.session.state import State

TABLES = (".csv", ".xlsx", ".parquet")
MOST_COPIED_CELLS = 20_000_000
_BYTES_A_DISTANCE, _GLIMPSED = 19, 30
MEMBERS_AS = Choice(
    (
        Item("columns", "A column for each cluster", "The names of its rows, side by side."),
        Item("sheets", "A sheet for each cluster", "Its rows in full, in one workbook."),
        Item("files", "A file for each cluster", "Its rows in full; the names end in _1, _2, …"),
    )
)


@dataclass(frozen=True)
class Choices(LabelOptions):
    members_as: str = option("columns", MEMBERS_AS, "Layout", "How the members are set apart.")
    only_selection: bool = False


@dataclass(frozen=True)
class Output:
    label: str
    help: str
    ending: str  # of the suggested file name
    suffixes: tuple[str, ...]
    sheet: Callable[[State, Choices], Work[Sheet]] | None = None  # where it is one table
    write: Callable[[State, Choices, Path], Work[None]] | None = None  # where it may not be


def why_not_now(state: State) -> str | None:
    if state.run is None and not state.is_running:
        return "There is no result to export yet."
    if state.is_running:
        return "The result for these settings is still on its way. Export once it is here."
    if state.run and state.run.is_preview:
        return "What is on screen is only a rough preview. Run again for the exact result."
    if not state.is_current:
        return "The result on screen is not that of the present settings, so it cannot be exported."
    return None


def current_run(state: State) -> Run:
    if reason := why_not_now(state):
        raise WriteError(reason)
    assert state.run is not None
    return state.run


def why_not(state: State, what: str) -> str | None:
    has_no_tree = what == "newick" and state.result and state.result.fit.tree is None
    return why_not_now(state) or (NO_TREE if has_no_tree else None)


def why_no_cuts(run: Run) -> str | None:
    if run.settings.record.k_comes_from == "data":
        return "This method finds the number of clusters itself, so it has no other cuts to add."
    return None


def _rows(state: State, choices: Choices) -> Ints:
    if not choices.only_selection:
        return np.arange(current_run(state).result.table.n_rows)
    if state.selection is None:
        raise WriteError("No rows are selected.")
    return np.flatnonzero(state.selection)


def _every_label(state: State, choices: Choices) -> Work[Sheet]:
    run, cuts = current_run(state), {}
    if choices.cuts and (reason := why_no_cuts(run)):
        raise WriteError(reason)
    for done, k in enumerate(choices.cuts):
        other = run
        if k != run.result.k:
            work = get_run(
                run.prepared, settings_from(updated(run.settings.given(), {"k": k})), run
            )
            other = yield from quietly(work, f"Clustering at k = {k}", done / len(choices.cuts))
        cuts[k] = other.result.labels
    return (yield from labelled(run.result, choices, state.names, cuts))


def _labels(state: State, choices: Choices) -> Work[Sheet]:
    sheet = yield from _every_label(state, choices)
    return sheet.take(_rows(state, choices)) if choices.only_selection else sheet


def _member_columns(state: State, choices: Choices) -> Work[Sheet]:
    yield from ()
    result = current_run(state).result
    return member_columns(result, groups_of(result, _rows(state, choices)), state.names)


def _write_members(state: State, choices: Choices, path: Path) -> Work[None]:
    if choices.members_as == "columns":
        yield from write_sheet((yield from _member_columns(state, choices)), path)
        return
    groups = groups_of(current_run(state).result, _rows(state, choices))
    sheet = yield from _every_label(state, choices)
    if choices.members_as == "sheets":
        yield from write_member_sheets(sheet, groups, path, state.names)
    else:
        yield from write_member_files(sheet, groups, path)


def _centers(state: State, choices: Choices) -> Work[Sheet]:
    yield from ()
    return centers_sheet(current_run(state).result, state.names)


OUTPUTS = {
    "labels": Output(
        "Labels",
        "Your own table, every cell as it was, with each row's cluster beside it.",
        "clusters",
        TABLES,
        _labels,
    ),
    "members": Output(
        "Members",
        "The rows of each cluster, set apart.",
        "members",
        TABLES,
        _member_columns,
        _write_members,
    ),
    "centers": Output(
        "Centres",
        "A row for each cluster: its size, sum of squares and centre, in your own units.",
        "centres",
        TABLES,
        _centers,
    ),
    "distances": Output(
        "Distance matrix",
        "The distance between every two clustered rows, as a square table.",
        "distances",
        TABLES,
        write=lambda state, choices, path: write_matrix(
            current_run(state).result, path, _rows(state, choices)
        ),
    ),
    "newick": Output(
        "Tree",
        "The whole tree as Newick text, which iTOL, FigTree and R's ape open.",
        "tree",
        (".nwk",),
        write=lambda state, choices, path: write_newick(current_run(state).result, path),
    ),
    "report": Output(
        "Report",
        "One web page with the findings, the figures and the methods, ready to send or print.",
        "report",
        (".html",),
        write=lambda state, choices, path: write_report(state, current_run(state), path),
    ),
}


def paths_written(state: State, what: str, choices: Choices, path: Path) -> list[Path]:
    """Refuses a name that cannot work, before any work is done."""
    check_writable(path)
    if OUTPUTS[what].suffixes != TABLES:
        return [path]
    layout = choices.members_as if what == "members" else None
    if format_of(path) != XLSX and layout == "sheets":
        raise WriteError(f"Only a workbook has sheets. Name the file {path.stem}.xlsx.")
    if layout != "files":
        return [path]
    labels = np.unique(current_run(state).result.labels[_rows(state, choices)])
    return [member_path(path, label) for label in labels.tolist()]


def export(state: State, what: str, choices: Choices, path: Path) -> Work[None]:
    output = OUTPUTS[what]
    if output.write:
        yield from output.write(state, choices, path)
    elif output.sheet:
        yield from write_sheet((yield from output.sheet(state, choices)), path)


def _sheet(state: State, what: str, choices: Choices) -> Work[Sheet]:
    make = OUTPUTS[what].sheet
    assert make is not None
    return make(state, choices)


def as_text(state: State, what: str, choices: Choices) -> Work[str]:
    """For the clipboard."""
    sheet = yield from _sheet(state, what, choices)
    if (cells := sheet.cells.height * sheet.cells.width) > MOST_COPIED_CELLS:
        raise WriteError(
            f"This table has {cells:,} cells, and at most {MOST_COPIED_CELLS:,} are copied. "
            "Export it to a file, or copy only a selection."
        )
    return (yield from clipboard_text(sheet))


def glimpse(state: State, what: str, choices: Choices) -> Work[tuple[Sheet, str]]:
    """A table's beginning, and its whole size in words."""
    result, rows = current_run(state).result, _rows(state, choices)
    if what == "distances":
        n = len(kept := clustered_among(result, rows))
        megabytes = _BYTES_A_DISTANCE * n * n / 1e6
        size = f", about {megabytes:,.0f} MB as CSV" * (megabytes > 1)
        return (
            yield from matrix_sheet(result, kept[:_GLIMPSED])
        ), f"{n:,} × {n:,} distances{size}."
    if what == "members" and choices.members_as != "columns":
        groups, sheet = groups_of(result, rows), (yield from _every_label(state, choices))
        label, first = next(iter(groups.items()))
        parts = count(len(groups), choices.members_as.removesuffix("s"))
        return sheet.take(first), f"{parts}. Shown: {cluster_title(label, state.names)}."
    sheet = yield from _sheet(state, what, choices)
    size = f"{count(sheet.cells.height, 'row')}, {count(sheet.cells.width, 'column')}"
    return sheet, f"{size}. As CSV, Excel workbook or Parquet."
