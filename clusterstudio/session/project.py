"""A project: data, options, result and view in one file. docs/project-format.md describes it."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from clusterstudio.core.errors import ClusterStudioError, ReadError
from clusterstudio.core.features import Features
from clusterstudio.core.result import Result, plain
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.core.version import VERSION
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.pipeline.fitting import Fitted, for_fitting
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.settings import Options, settings_from
from clusterstudio.session.project_archive import (
    read_bulk,
    read_document,
    starts_as_archive,
    write_archive,
)
from clusterstudio.session.project_checks import check_features, check_run, check_table
from clusterstudio.session.project_values import Packer, fields_of, rebuilt, unpack

SUFFIX = ".clusterstudio"
FORMAT_VERSION = 1
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, AssertionError),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


@dataclass(frozen=True, eq=False)
class Project:
    table: Table
    options: Options = field(default_factory=dict)
    run: Run | None = None  # on this table; its settings may be older than the options
    view: Mapping[str, Any] = field(default_factory=dict)  # plain JSON, which the window defines

    @property
    def names(self) -> dict[int, str]:
        """What the user called the clusters, by number."""
        named = self.view.get("names") or {}
        return {int(number): str(name) for number, name in named.items()}


def is_project(path: str | os.PathLike[str]) -> bool:
    path = Path(path)
    try:
        return path.suffix.lower() == SUFFIX or (path.is_file() and starts_as_archive(path))
    except OSError:
        return False


def save_project(project: Project, path: str | os.PathLike[str]) -> Work[None]:
    yield Step("Saving the project")
    path, packer = Path(path), Packer()
    document = {
        "format": FORMAT_VERSION,
        "written_by": VERSION,
        # Every option, so that a default that changes in a later release changes no project.
        "options": plain(settings_from(project.options).values()),
        "view": plain(project.view),
        "table": _packed_table(project.table, packer, path),
        "run": project.run and _packed_run(project.run, packer, path),
    }
    yield from write_archive(path, document, packer.bulk)


def _packed_table(table: Table, packer: Packer, beside: Path) -> dict[str, Any]:
    parts = fields_of(table, "load_frame", "load_cells", "path")
    parts |= {"frame": table.frame, "cells": table.cells, "path": _way_to(table.path, beside)}
    return packer.pack_each(parts)


def _way_to(source: Path | None, project: Path) -> str | None:
    """Relative, so that it survives a move of the folder and tells a recipient little."""
    if source is None:
        return None
    try:
        return Path(os.path.relpath(source.resolve(), project.resolve().parent)).as_posix()
    except ValueError:  # on another drive
        return str(source)


def _packed_run(run: Run, packer: Packer, beside: Path) -> dict[str, Any]:
    prepared = run.prepared
    is_turned = prepared.table is not prepared.source
    return {
        "options": packer.pack(run.settings.values()),
        "recipe": packer.pack(prepared.recipe),
        "table": _packed_table(prepared.table, packer, beside) if is_turned else None,
        "features": packer.pack_each(fields_of(prepared.features, "values")),
        "fitted": packer.pack_each(fields_of(run.fitted, "prepared", "settings")),
        "result": packer.pack_each(fields_of(run.result, "table", "features", "asked")),
        "labels": packer.pack(run.result.labels),
    }


def open_project(path: str | os.PathLike[str]) -> Work[Project]:
    """Nothing is fitted again, so the labels are those that were saved."""
    path = Path(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise ReadError(f"{path} cannot be opened: {error.strerror}.") from None
    document: Any = {}
    try:
        with file, zipfile.ZipFile(file) as archive:
            document = dict(read_document(archive))
            if document["format"] > FORMAT_VERSION:
                raise ValueError("a later format")
            bulk = yield from read_bulk(archive, path.name)
        table = _unpacked_table(unpack(document["table"], bulk), path)
        run = document["run"] and _unpacked_run(unpack(document["run"], bulk), table, path)
        options = settings_from(document["options"]).given()
        return Project(table, options, run, dict(document["view"]))
    except ReadError:
        raise
    except (*_DAMAGE, ClusterStudioError) as error:
        raise ReadError(_why_unreadable(path, document)) from error


def _why_unreadable(path: Path, document: Mapping[str, Any]) -> str:
    version, writer = document.get("format"), str(document.get("written_by"))[:20]
    if (isinstance(version, int) and version > FORMAT_VERSION) or _order(writer) > _order(VERSION):
        return (
            f"{path.name} was saved by a newer Cluster Studio ({writer}) than this one "
            f"({VERSION}). Update Cluster Studio to open it."
        )
    return (
        f"{path.name} is damaged, or is not a Cluster Studio project. If it was copied or "
        "downloaded, fetch it again."
    )


def _order(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]


def _unpacked_table(stored: Mapping[str, Any], beside: Path) -> Table:
    frame, cells = stored["frame"], stored["cells"]
    path = stored["path"] and Path(os.path.normpath(beside.resolve().parent / stored["path"]))
    table = rebuilt(Table, stored, load_frame=lambda: frame, load_cells=lambda: cells, path=path)
    check_table(table)
    return table


def _unpacked_run(stored: Mapping[str, Any], source: Table, beside: Path) -> Run:
    table = _unpacked_table(stored["table"], beside) if stored["table"] else source
    settings, recipe = settings_from(stored["options"]), stored["recipe"]
    values = stored["features"]["scaling"].apply(stored["features"]["raw"])
    features = rebuilt(Features, stored["features"], values=values)
    check_features(features, table)
    space = DISTANCES[recipe.distance].space(features, recipe.p)
    prepared = Prepared(source, recipe, table, features, space)
    fitted = rebuilt(Fitted, stored["fitted"], prepared=prepared, settings=for_fitting(settings))
    asked = settings.given()
    result = rebuilt(Result, stored["result"], table=table, features=features, asked=asked)
    run = Run(settings, fitted, result)
    check_run(run, stored["labels"])
    return run
