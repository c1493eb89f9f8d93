"""The zip file of a project: one JSON document, with frames as Parquet and arrays as npy."""

import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import psutil

from clusterstudio.core.errors import ReadError
from clusterstudio.core.steps import Step, Work
from clusterstudio.export.atomic import replacing
from clusterstudio.session.project_values import Bulk

DOCUMENT = "project.json"
_MOST_DOCUMENT_BYTES = 2**28
_CELLS_A_PART = 1_000_000
_FEWEST_ROWS_A_PART = 5_000  # each part describes every column again
_BYTES_A_CELL = 16  # in memory, for a number or a short text


def starts_as_archive(path: Path) -> bool:
    """The document comes first, so this holds for a renamed project and for a cut-off one."""
    with path.open("rb") as file:
        head = file.read(30 + len(DOCUMENT))
    return head.startswith(b"PK") and head.endswith(DOCUMENT.encode())


def _parts(bulk: Mapping[str, Bulk]) -> dict[str, Bulk]:
    """By member name, each about a step's work."""
    parts = {}
    for name, whole in bulk.items():
        is_frame = isinstance(whole, pl.DataFrame)
        width = int(np.prod(whole.shape[1:])) or 1
        size = max(_FEWEST_ROWS_A_PART if is_frame else 1, _CELLS_A_PART // width)
        for at, start in enumerate(range(0, len(whole) or 1, size)):
            parts[f"{name}/{at:05}.{'parquet' if is_frame else 'npy'}"] = whole[
                start : start + size
            ]
    return parts


def write_archive(path: Path, document: Mapping[str, Any], bulk: Mapping[str, Bulk]) -> Work[None]:
    parts = _parts(bulk)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(DOCUMENT, json.dumps(document, allow_nan=False), zipfile.ZIP_DEFLATED)
        for done, (name, part) in enumerate(parts.items()):
            yield Step("Saving the project", done / len(parts))
            buffer = io.BytesIO()
            if isinstance(part, pl.DataFrame):
                part.write_parquet(buffer, compression_level=1, statistics=False)
            else:
                np.save(buffer, part, allow_pickle=False)
            archive.writestr(name, buffer.getbuffer())


def read_document(archive: zipfile.ZipFile) -> Any:
    if archive.getinfo(DOCUMENT).file_size > _MOST_DOCUMENT_BYTES:
        raise ValueError("the document is too large")
    return json.loads(archive.read(DOCUMENT))


def read_bulk(archive: zipfile.ZipFile, title: str) -> Work[dict[str, Bulk]]:
    """Sizes are checked against the free memory before anything is unpacked."""
    members = [one for one in archive.infolist() if one.filename.endswith((".npy", ".parquet"))]
    free, needed = psutil.virtual_memory().available, sum(one.file_size for one in members)
    parts: dict[str, list[Any]] = defaultdict(list)
    for done, member in enumerate(sorted(members, key=lambda one: one.filename)):
        yield Step("Opening the project", done / len(members))
        _check_room(needed, free, title)
        data = archive.read(member)
        same = parts[member.filename.rpartition("/")[0]]
        if member.filename.endswith(".npy"):
            same.append(np.lib.format.read_array(io.BytesIO(data), allow_pickle=False))
            continue
        scan = pl.scan_parquet(data)
        rows = scan.select(pl.len()).collect().item()
        needed += _BYTES_A_CELL * rows * len(scan.collect_schema()) - len(data)
        _check_room(needed, free, title)
        same.append(scan.collect())
    return {
        name: pl.concat(same) if isinstance(same[0], pl.DataFrame) else _joined(same)
        for name, same in parts.items()
    }


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return np.ascontiguousarray(np.concatenate(arrays))


def _check_room(needed: int, free: int, title: str) -> None:
    if needed > free:
        raise ReadError(
            f"{title} needs at least {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB "
            "is free. Close other programs, or open it on a larger machine."
        )
