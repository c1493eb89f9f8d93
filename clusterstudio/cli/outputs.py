"""The files that `run` can write."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from clusterstudio.core.errors import SettingsError, WriteError
from clusterstudio.core.options import Switch, changed, flag_of, options_of
from clusterstudio.core.reading import Reading
from clusterstudio.core.row_list import RowList, row_mask
from clusterstudio.core.steps import Work
from clusterstudio.core.words import count
from clusterstudio.data.read import read_file
from clusterstudio.export.atomic import check_writable, is_same_file
from clusterstudio.export.formats import format_of, write_sheet
from clusterstudio.pipeline.assigning import assignment_of, reading_like
from clusterstudio.pipeline.run import Run
from clusterstudio.session.exporting import OUTPUTS, TABLES, Choices, export, paths_written, why_not
from clusterstudio.session.project import Project, save_project
from clusterstudio.session.state import Document, State

_FLAGS = {what: "out" if what == "labels" else what for what in OUTPUTS}


def _place(is_table: bool) -> Callable[[str], Path]:
    """A file that cannot be written is refused before the clustering, not after it."""

    def checked(text: str) -> Path:
        check_writable(path := Path(text))
        if is_table:
            format_of(path)
        return path

    return checked


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("writing (a table's name ends in .csv, .xlsx or .parquet)")
    for what, output in OUTPUTS.items():
        place = _place(output.suffixes == TABLES)
        group.add_argument(f"--{_FLAGS[what]}", metavar="FILE", type=place, help=output.help)
    group.add_argument(
        "--project", metavar="FILE", type=_place(False), help="A project, to open in the window."
    )
    group.add_argument("--assign", metavar="FILE", help="New rows to assign to the clusters.")
    group.add_argument(
        "--assign-out", metavar="FILE", type=_place(True), help="Those rows with their clusters."
    )
    for name, declared in options_of(Choices).items():
        items = ", ".join(item.name for item in getattr(declared.kind, "items", ()))
        group.add_argument(
            flag_of(name, declared),
            action="store_true" if isinstance(declared.kind, Switch) else "store",
            default=argparse.SUPPRESS,
            help=declared.help + (f" One of: {items}." if items else ""),
        )
    group.add_argument("--only-rows", metavar="X", help="Write only these rows, such as 3,10-12.")
    group.add_argument(
        "--overwrite-source", action="store_true", help="Allow writing over a file that is read."
    )


def _state_of(run: Run, arguments: argparse.Namespace) -> State:
    reading = {name: getattr(arguments, name) for name in options_of(Reading) if name in arguments}
    parsed = changed(Reading(), reading)
    overruled = {name: getattr(parsed, name) for name in reading}
    document = Document(run.prepared.source, run.settings.given(), overruled)
    state = State(document, run=run, colors=np.arange(run.result.k), prepared=run.prepared)
    if arguments.only_rows is None:
        return state
    n_rows = run.result.table.n_rows
    try:
        selection = row_mask(RowList().parse(arguments.only_rows), n_rows)
    except ValueError:
        raise SettingsError(
            f"--only-rows takes row numbers such as 3,10-12; the table has {count(n_rows, 'row')}."
        ) from None
    return replace(state, selection=selection if selection.any() else None)


def _check_targets(paths: list[Path], arguments: argparse.Namespace) -> None:
    seen = set()
    for path in paths:
        is_read = is_same_file(path, arguments.file) or is_same_file(path, arguments.assign)
        if is_read and not arguments.overwrite_source:
            raise WriteError(
                f"{path} is a file that this run reads. Choose another name, or add "
                "--overwrite-source."
            )
        if path.resolve() in seen:
            raise WriteError(f"{path} is named for two outputs. Give each a file of its own.")
        seen.add(path.resolve())


def write_outputs(run: Run, arguments: argparse.Namespace) -> Work[None]:
    if (arguments.assign is None) != (arguments.assign_out is None):
        raise SettingsError("--assign names the new rows, and --assign-out their file. Give both.")
    state = _state_of(run, arguments)
    choices = changed(Choices(only_selection=arguments.only_rows is not None), vars(arguments))
    wanted = {what: path for what, flag in _FLAGS.items() if (path := getattr(arguments, flag))}
    paths = [path for path in (arguments.project, arguments.assign_out) if path]
    for what, path in wanted.items():
        if reason := why_not(state, what):
            raise WriteError(reason)
        paths += paths_written(state, what, choices, path)
    _check_targets(paths, arguments)
    if arguments.assign:
        table = yield from read_file(arguments.assign, reading_like(run.result), to_cluster=False)
        assignment = yield from assignment_of(run.result, table)
        yield from write_sheet(assignment.sheet(), arguments.assign_out)
        said = [f"{table.name}: {assignment.outcome}", *assignment.notes]
        print("\n".join(filter(str.isprintable, said)), file=sys.stderr)
    for what, path in wanted.items():
        yield from export(state, what, choices, path)
    if arguments.project:
        yield from save_project(Project(state.document, run), arguments.project)
