"""Place new rows in the clusters of a result."""

import os
from typing import Any

from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.options import changed, options_of
from clusterstudio.core.result import Result
from clusterstudio.core.steps import finish
from clusterstudio.core.table import Table
from clusterstudio.core.words import listing
from clusterstudio.data.read import from_memory, read_file
from clusterstudio.pipeline.assigning import Assignment, assignment_of, reading_like
from clusterstudio.session.project import open_project


def assign(result: Result | str | os.PathLike[str], data: Any, **reading: Any) -> Assignment:
    """Assign the rows of a path, a Table, an array or a frame to a result or a saved project.

    The options say how a file is read, as in `read_table`.
    """
    if not isinstance(result, Result):
        if not isinstance(result, str | os.PathLike):
            raise SettingsError("assign takes a result or a project first, then the new rows.")
        if (run := finish(open_project(result)).run) is None:
            raise DataError(f"{result} was saved without a result. Open it, and save it again.")
        result = run.result
    how = reading_like(result)
    if others := reading.keys() - options_of(how).keys():
        raise SettingsError(f"{listing(sorted(others))}: assign takes only options about reading.")
    if isinstance(data, str | os.PathLike):
        table = finish(read_file(data, changed(how, reading), to_cluster=False))
    else:
        table = data if isinstance(data, Table) else from_memory(data, changed(how, reading))
    return finish(assignment_of(result, table))
