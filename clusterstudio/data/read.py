"""The ways in: a file, pasted text, or an array or frame in memory."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clusterstudio.core.errors import ReadError
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Step, Work, finish
from clusterstudio.core.table import Table
from clusterstudio.core.words import listing
from clusterstudio.data.draft import Draft, quoted
from clusterstudio.data.limits import check_bytes
from clusterstudio.data.notation import survey
from clusterstudio.data.numbers import Notation, parse_numbers
from clusterstudio.data.readers.formats import read_any_text, read_bytes
from clusterstudio.data.readers.memory import draft_of_pandas, table_of_array
from clusterstudio.data.roles import describe_columns
from clusterstudio.data.typed import draft_of_columns
from clusterstudio.data.waiting import promptly

GUESSED = Reading()


def read_file(
    path: str | os.PathLike[str], reading: Reading = GUESSED, to_cluster: bool = True
) -> Work[Table]:
    """Rows that are only to be assigned need not be fit to cluster: one is enough."""
    path = Path(path)

    def read() -> Work[Draft]:
        yield Step("Reading", 0.0)
        return (yield from read_bytes(_contents(path), reading))

    table = yield from promptly(_table(read(), path.name or str(path), to_cluster))
    return replace(table, path=path)


def read_text(text: str, name: str = "Clipboard", reading: Reading = GUESSED) -> Work[Table]:
    yield Step("Reading", 0.0)
    data = text.removeprefix("\ufeff").encode(errors="replace")
    work = read_any_text(data, replace(reading, encoding=None))
    return (yield from promptly(_table(work, name, to_cluster=True)))


def from_memory(data: Any, reading: Reading = GUESSED) -> Table:
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    elif hasattr(data, "to_frame"):  # a series of either library
        data = data.to_frame()
    elif isinstance(data, Mapping) or getattr(getattr(data, "dtype", None), "names", None):
        try:
            data = pl.DataFrame(data, strict=False)
        except (TypeError, ValueError, pl.exceptions.PolarsError):
            raise ReadError("The columns must be sequences of equal length.") from None
    if isinstance(data, pl.DataFrame):
        work = draft_of_columns(data.get_columns(), reading)
    elif hasattr(data, "iloc"):
        work = draft_of_pandas(data, reading)
    else:
        return table_of_array(data)
    return replace(finish(_table(work, "Data frame", to_cluster=False)), format="Data frame")


def as_numbers(table: Table, name: str) -> pl.Series:
    """A column that the user declares to be numbers; what is no number becomes a gap."""
    column = table.frame[name]
    if isinstance(column.dtype, pl.Enum):
        levels = _parsed(column.dtype.categories, table.reading)
        numbers = levels.gather(column.to_physical())
        return (
            column.to_physical() + 1.0 if levels.null_count() == len(levels) else numbers
        ).alias(name)
    if column.dtype == pl.String:
        return _parsed(column, table.reading).alias(name)
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.epoch("s") / 86_400  # days
    return column.to_physical().cast(pl.Float64)


def _parsed(cells: pl.Series, reading: Reading) -> pl.Series:
    decimal = survey(cells.to_frame(), reading).decimal
    values = parse_numbers(cells, Notation(decimal)).values
    return pl.Series(np.where(np.isinf(values), np.nan, values), nan_to_null=True)


def _contents(path: Path) -> bytes:
    if path.is_dir():
        raise ReadError("It is a folder. Choose a file in it.")
    try:
        check_bytes(path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        raise ReadError(f"There is no such file in {path.absolute().parent}.") from None
    except PermissionError:
        raise ReadError("Permission is denied, or another program has it locked.") from None
    except (OSError, ValueError) as fault:
        raise ReadError(f"{getattr(fault, 'strerror', None) or fault}.") from None


def _table(work: Work[Draft], name: str, to_cluster: bool) -> Work[Table]:
    try:
        draft = yield from work
        columns, notes = yield from describe_columns(draft)
        frame = draft.frame
        wants_semicolons = draft.has_decimal_commas or draft.reading.separator == "semicolon"
        table = Table(
            name,
            frame.height,
            columns,
            lambda: frame,
            draft.load_cells,
            draft.reading,
            notes=(*draft.notes, *notes),
            is_distance_matrix=draft.is_distance_matrix,
            format=draft.format,
            sheets=draft.sheets,
            preview=draft.preview,
            export_separator=";" if wants_semicolons else ",",
        )
        if to_cluster:
            _check_clusterable(table)
    except ReadError as refusal:
        message = f"Cannot read {name}. {refusal}"
        raise ReadError(message, refusal.fixes) from refusal.__cause__
    except MemoryError:
        raise ReadError(f"Cannot read {name}. Memory ran out; close other programs.") from None
    return table


def _check_clusterable(table: Table) -> None:
    fixes = [fix for note in table.notes for fix in note.fixes]
    if table.n_rows < 2:
        raise ReadError("It has only one row, and clustering needs at least two.", fixes)
    if not table.features:
        why = listing(f"{quoted(c.name)} ({c.reason or 'names the rows'})" for c in table.columns)
        raise ReadError(
            f"It has no usable column, only {why}. "
            "Clustering needs a column of numbers or categories that vary.",
            fixes,
        )
