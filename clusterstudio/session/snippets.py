"""A command and a Python script that repeat a result."""

import io
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clusterstudio.core.errors import ClusterStudioError, WriteError
from clusterstudio.core.features import Features
from clusterstudio.core.options import ByColumn, Several, Switch, flag_of, options_of
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.reading import Reading
from clusterstudio.core.result import plain
from clusterstudio.core.steps import Work, quietly
from clusterstudio.data.choosing import chosen_columns
from clusterstudio.data.read import read_file
from clusterstudio.export.atomic import replacing
from clusterstudio.pipeline.run import Run, get_prepared
from clusterstudio.pipeline.settings import Options, Settings, settings_from, split_reading
from clusterstudio.session.state import Document

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


@dataclass(frozen=True)
class Call:
    path: Path
    options: Options  # those about reading too


def call_on_source(document: Document, run: Run) -> Work[Call | None]:
    """None where the table has no file, or the file no longer holds the same rows."""
    if (path := run.prepared.source.path) is None:
        return None
    call = Call(path.absolute(), {**document.reading, **run.settings.given()})
    return call if (yield from _repeats(call, run)) else None


def copy_suffix(document: Document) -> str:
    return ".parquet" if document.pasted is None else ".txt"


def call_on_copy(document: Document, run: Run, path: Path) -> Work[Call]:
    """Saves the table as a file to run on: pasted text as it came, any other with its types."""
    table, options = run.prepared.source, run.settings.given()
    if document.pasted is not None:
        contents = document.pasted.encode()
        options = {**document.reading, **options, "encoding": "utf-8"}
    else:
        table.frame.write_parquet(buffer := io.BytesIO())
        contents = buffer.getvalue()
    with replacing(path) as file:
        file.write(contents)
    for chosen in (options, options | _spelled_out(run)):
        if (yield from _repeats(call := Call(path.absolute(), chosen), run)):
            return call
    raise WriteError(
        f"{path.name} would not be read as the same table. Save a project to keep this result."
    )


def _spelled_out(run: Run) -> dict[str, Any]:
    """What the original file told about its columns, which a copy may not."""
    table = run.prepared.source
    if table.is_distance_matrix:
        return {"matrix": True}
    columns = chosen_columns(table, run.settings.preparation)
    ordered = [one for one in columns if one.role == "ordered"]
    return {
        "matrix": False,
        "columns": tuple(one.name for one in columns),
        "roles": {one.name: one.role for one in columns},
        "weights": {one.name: one.weight for one in columns if one.weight != 1},
        "levels": {one.name: "<".join(one.levels) for one in ordered},
    }


def _repeats(call: Call, run: Run) -> Work[bool]:
    """The same numbers in the same order give the same labels, so nothing need be fitted."""
    reading, options = split_reading(call.options)
    try:
        table = yield from read_file(call.path, reading)
        prepared = yield from quietly(get_prepared(table, settings_from(options)), "Checking")
    except ClusterStudioError:
        return False
    return prepared.distance is run.prepared.distance and _are_same(
        prepared.features, run.prepared.features
    )


def _are_same(first: Features, second: Features) -> bool:
    kinds = [[(one.role, one.weight) for one in each.dimensions] for each in (first, second)]
    numbers = [each.values if each.given is None else each.given for each in (first, second)]
    return (
        kinds[0] == kinds[1]
        and first.n_table_rows == second.n_table_rows
        and np.array_equal(first.rows, second.rows)
        and np.array_equal(numbers[0], numbers[1], equal_nan=True)
    )


def as_python(call: Call) -> str:
    options = {name: one for name, one in plain(call.options).items() if one not in (None, {})}
    arguments = [repr(str(call.path)), *(f"{name}={value!r}" for name, value in options.items())]
    lines = "".join(f"    {argument},\n" for argument in arguments)
    return f"import clusterstudio\n\nresult = clusterstudio.cluster(\n{lines})\nprint(result)\n"


def as_command(call: Call, for_powershell: bool = os.name == "nt") -> str:
    """It writes no file: the user adds --out, and so chooses what is replaced."""
    words = [*_program(), "run", str(call.path), *_flags(call.options)]
    if for_powershell:  # cmd.exe, which quotes otherwise, refuses a line that starts with &
        return "& " + " ".join(map(_for_powershell, words))
    return " ".join(map(_for_posix, words))


def _program() -> list[str]:
    if getattr(sys, "frozen", False):
        return [str(Path(sys.executable).with_stem("clusterstudio"))]  # the one with a console
    return (
        ["clusterstudio"]
        if shutil.which("clusterstudio")
        else [sys.executable, "-m", "clusterstudio"]
    )


def _flags(options: Options) -> Iterator[str]:
    parameters = settings_from(split_reading(options)[1]).parameters
    declared = options_of(Settings) | options_of(parameters)
    declared |= options_of(Preparation) | options_of(Reading)
    for name, value in options.items():
        flag, kind = flag_of(name, declared[name]), declared[name].kind
        if value is None:
            continue
        if isinstance(kind, Switch):
            yield flag if value else flag.replace("--", "--no-", 1)
            continue
        if isinstance(kind, ByColumn):
            texts = [f"{column}={one}" for column, one in value.items()]
        else:
            texts = list(map(_text, value if isinstance(kind, Several) else [value]))
        for text in texts:
            # Apart, a value that starts with a dash would be taken for a flag.
            yield from [f"{flag}={text}"] if text.startswith("-") or not text else [flag, text]


def _text(value: Any) -> str:
    if isinstance(value, tuple):  # rows of numbers
        return ";".join(",".join(map(repr, row)) for row in value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _for_posix(word: str) -> str:
    """A raw tab or line break would act on the terminal that it is pasted into."""
    if not _CONTROL.search(word):
        return f"'{word}'" if re.fullmatch(r"=[\w=]+", word) else shlex.quote(word)  # zsh expands =
    return "$'" + re.sub(r"[\x00-\x1f\x7f'\\]", lambda one: f"\\x{ord(one[0]):02x}", word) + "'"


def _for_powershell(word: str) -> str:
    if re.fullmatch(r"(?:--)?[A-Za-z][A-Za-z0-9-]*|[1-9]\d*", word):
        return word
    escaped = re.sub('[`"$“”„]', r"`\g<0>", word)
    return '"' + _CONTROL.sub(lambda one: f"$([char]{ord(one[0])})", escaped) + '"'
