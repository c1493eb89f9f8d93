"""Read, cluster and measure distances."""

import os
from pathlib import Path
from typing import Any

from clusterstudio.core.arrays import Floats
from clusterstudio.core.errors import SettingsError
from clusterstudio.core.reading import Reading
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Work, finish
from clusterstudio.core.table import Table
from clusterstudio.core.words import listing
from clusterstudio.data.read import from_memory, read_file
from clusterstudio.pipeline.distances import row_distances
from clusterstudio.pipeline.run import Run, analyse
from clusterstudio.pipeline.settings import settings_from, split_reading


def table_from(data: Any, reading: Reading) -> Work[Table]:
    if isinstance(data, str | os.PathLike):
        return (yield from read_file(Path(data), reading))
    if reading != Reading():
        raise SettingsError("Options that say how a file is read apply only when a path is given.")
    return data if isinstance(data, Table) else from_memory(data)


def read_table(path: str | os.PathLike[str], sheet: str | None = None, **options: Any) -> Table:
    """Read a file as the window would. The options override its guesses, as in `separator=";"`."""
    reading, others = split_reading({"sheet": sheet, **options})
    if others:
        raise SettingsError(f"{listing(others)}: read_table takes only options about reading.")
    return finish(read_file(Path(path), reading))


def cluster(data: Any, method: str = "agglomerative", k: Any = "auto", **options: Any) -> Result:
    """Cluster a path, a Table, a 2-D array, or a polars or pandas frame."""
    return run_of(data, {"method": method, "k": k, **options}).result


def run_of(data: Any, options: dict[str, Any]) -> Run:
    reading, options = split_reading(options)
    settings = settings_from(options)
    return finish(analyse(finish(table_from(data, reading)), settings))


def distance_matrix(data: Any, distance: str = "auto", **options: Any) -> Floats:
    """The distance of every pair of rows, in SciPy's pdist order; NaN where there is none."""
    reading, options = split_reading({"distance": distance, **options})
    settings = settings_from(options)
    return finish(row_distances(finish(table_from(data, reading)), settings))
