"""A project: data, options, result and view in one file. docs/project-format.md describes it."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Ints
from clusterstudio.core.cut import Cut, Leaves
from clusterstudio.core.errors import ClusterStudioError, ReadError
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.core.version import VERSION
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.pipeline.fitting import for_fitting
from clusterstudio.pipeline.preparing import Prepared, recipe_for
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.settings import Options, Settings, settings_from
from clusterstudio.session.project_archive import (
    read_bulk,
    read_document,
    starts_as_archive,
    write_archive,
)
from clusterstudio.session.project_checks import (
    check_document,
    check_features,
    check_fits,
    check_labels,
    check_table,
)
from clusterstudio.session.project_records import (
    DECISIONS,
    FEATURES,
    FITTED,
    RESULT,
    SCALING,
    TABLE,
)
from clusterstudio.session.project_values import Bulk, Packer, unpack
from clusterstudio.session.state import Document

SUFFIX = ".clusterstudio"
FORMAT_VERSION = 1
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, AssertionError),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


@dataclass(frozen=True, eq=False)
class Project:
    document: Document  # with a table
    run: Run | None = None  # on that table; its settings may be older than the document's
    colors: Ints | None = None  # (k,) each cluster's place in the palette
    layout: Mapping[str, Any] = field(default_factory=dict)  # the window's, as it defines it

    @property
    def table(self) -> Table:
        assert self.document.table is not None
        return self.document.table


def is_project(path: str | os.PathLike[str]) -> bool:
    path = Path(path)
    try:
        return path.suffix.lower() == SUFFIX or (path.is_file() and starts_as_archive(path))
    except OSError:
        return False


def stored_decisions(document: Document, packer: Packer) -> dict[str, Any]:
    """All that the user has decided about the table, as JSON."""
    # Every option, so that a default that changes in a later release changes no project.
    return packer.pack(DECISIONS.stored(document) | {"options": document.settings.values()})


def opened_document(stored: Mapping[str, Any], table: Table, pasted: str | None) -> Document:
    options = _settings(stored["options"]).given()
    document = DECISIONS.opened(stored, table=table, options=options, pasted=pasted)
    check_document(document)
    return document


def _settings(stored: Options) -> Settings:
    """An option that this release no longer has is passed over."""
    known = settings_from({"method": stored["method"]}).values()
    return settings_from({name: value for name, value in stored.items() if name in known})


def save_project(project: Project, path: str | os.PathLike[str]) -> Work[None]:
    yield Step("Saving the project")
    path, packer = Path(path), Packer()
    run = None if project.run is None or project.run.is_preview else project.run
    stored = {
        "format": FORMAT_VERSION,
        "written_by": VERSION,
        "decisions": stored_decisions(project.document, packer),
        "pasted": project.document.pasted,
        "colors": None if run is None or project.colors is None else project.colors.tolist(),
        "layout": dict(project.layout),
        "table": packer.pack(_stored_table(project.table, path)),
        "run": packer.pack(run and _stored_run(run, path)),
    }
    yield from write_archive(path, stored, packer.bulk)


def _stored_table(table: Table, beside: Path) -> dict[str, Any]:
    data = {"frame": table.frame, "cells": table.cells, "path": _way_to(table.path, beside)}
    return TABLE.stored(table) | data


def _way_to(source: Path | None, project: Path) -> str | None:
    """Relative, so that it survives a move of the folder and tells a recipient little."""
    if source is None:
        return None
    try:
        return Path(os.path.relpath(source.resolve(), project.resolve().parent)).as_posix()
    except ValueError:  # on another drive
        return str(source)


def _stored_run(run: Run, beside: Path) -> dict[str, Any]:
    prepared = run.prepared
    is_turned = prepared.table is not prepared.source
    return {
        "options": run.settings.values(),
        "turned_table": _stored_table(prepared.table, beside) if is_turned else None,
        "features": FEATURES.stored(prepared.features),
        "fitted": FITTED.stored(run.fitted),
        "result": RESULT.stored(run.result),
        "labels": run.result.labels,
    }


def open_project(path: str | os.PathLike[str]) -> Work[Project]:
    """Nothing is fitted again, so the labels are those that were saved."""
    path = Path(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise ReadError(f"{path} cannot be opened: {error.strerror}.") from None
    stored: Any = {}
    try:
        with file, zipfile.ZipFile(file) as archive:
            stored = dict(read_document(archive))
            if stored["format"] > FORMAT_VERSION:
                raise ValueError("a later format")
            bulk = yield from read_bulk(archive, path.name)
        return _opened_project(stored, bulk, path)
    except ReadError:
        raise
    except (*DAMAGE, ClusterStudioError) as error:
        raise ReadError(_why_unreadable(path, stored)) from error


def _why_unreadable(path: Path, stored: Mapping[str, Any]) -> str:
    version, writer = stored.get("format"), str(stored.get("written_by"))[:20]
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


def _opened_project(stored: Mapping[str, Any], bulk: Mapping[str, Bulk], path: Path) -> Project:
    table = _opened_table(unpack(stored["table"], bulk), path)
    document = opened_document(unpack(stored["decisions"], bulk), table, stored["pasted"])
    if stored["run"] is None:
        return Project(document, layout=dict(stored["layout"]))
    run = _opened_run(unpack(stored["run"], bulk), table, path)
    if stored["decisions"]["options"] == stored["run"]["options"]:
        document = replace(document, options=run.settings.given())
    colors = np.array(stored["colors"] or range(run.result.k), np.int64).reshape(run.result.k)
    return Project(document, run, colors, dict(stored["layout"]))


def _opened_table(stored: Mapping[str, Any], beside: Path) -> Table:
    frame, cells = stored["frame"], stored["cells"]
    path = stored["path"] and Path(os.path.normpath(beside.resolve().parent / stored["path"]))
    table = TABLE.opened(stored, load_frame=lambda: frame, load_cells=lambda: cells, path=path)
    check_table(table)
    return table


def _pinned(settings: Settings, table: Table, resolved: Options) -> Settings:
    """Names the distance and the scale outright if `auto` has since come to mean others."""
    if recipe_for(table, settings).distance != resolved["distance"]:
        settings = replace(settings, distance=resolved["distance"])
    if recipe_for(table, settings).preparation.scale != resolved["scale"]:
        preparation = replace(settings.preparation, scale=resolved["scale"])
        settings = replace(settings, preparation=preparation)
    return settings


def _opened_run(stored: Mapping[str, Any], source: Table, beside: Path) -> Run:
    table = _opened_table(stored["turned_table"], beside) if stored["turned_table"] else source
    settings = _pinned(_settings(stored["options"]), source, stored["result"]["settings"])
    values = SCALING.opened(stored["features"]["scaling"]).apply(stored["features"]["raw"])
    features = FEATURES.opened(stored["features"], values=values)
    check_features(features, table)
    recipe = recipe_for(source, settings)
    space = DISTANCES[recipe.distance].space(features, recipe.p)
    prepared = Prepared(source, recipe, table, features, space)
    fitted = FITTED.opened(stored["fitted"], prepared=prepared, settings=for_fitting(settings))
    result = RESULT.opened(stored["result"], table=table, features=features, asked=settings.given())
    check_fits(fitted, result)
    if (tree := fitted.fit.tree) is not None:
        fitted = replace(fitted, leaves=(leaves := Leaves(tree, features, space.points)))
        cut = None if result.fit.roots is None else Cut(leaves, result.fit.roots)
        result = replace(result, fit=replace(result.fit, tree=tree), cut=cut)
    check_labels(result, stored["labels"])
    return Run(settings, fitted, result)
