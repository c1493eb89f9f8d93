"""Cells and rows in words, for tables and tips."""

from typing import Any

from clusterstudio.core.words import figure
from clusterstudio.session.state import State

_MOST_COLUMNS = 14


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else str(value)[:200]


def center_text(value: Any) -> str:
    return figure(value) if isinstance(value, float) else cell_text(value)


def about_row(state: State, row: int) -> tuple[str, list[tuple[str, str]]]:
    """A table row's name and cluster, and its values, the clustered ones first."""
    assert state.prepared is not None
    table, run = state.prepared.table, state.drawn_run
    title = table.row_name(row)
    if run is not None:
        title += f" · {state.title_of(int(run.result.labels[row]))}"
    names = [column.name for column in state.prepared.features.columns[:_MOST_COLUMNS]]
    if not table.is_distance_matrix:
        names += [column.name for column in table.columns[:_MOST_COLUMNS] if column.role != "name"]
    shown = list(dict.fromkeys(names))[:_MOST_COLUMNS]
    return title, [(name, cell_text(table.frame[name][row])) for name in shown]


def why_waiting(state: State, inquiry: str, meanwhile: str) -> str:
    """What a view says in place of a finding that is not there."""
    finding = state.finding(inquiry)
    return (finding and finding.refusal) or (not state.is_running and state.refusal) or meanwhile
