"""Results and tables as text for a terminal."""

import re
from collections.abc import Sequence
from typing import Any

from clusterstudio.core.options import options_of, values_of
from clusterstudio.core.preparation import SCALES
from clusterstudio.core.result import Result, plain
from clusterstudio.core.table import Table
from clusterstudio.core.words import count, figure

_MOST_COLUMNS, _MOST_CLUSTERS, _MOST_LISTED = 12, 50, 200


def printable(text: str) -> str:
    """A cell must not break the line or steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def grid(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            f"{cell:{align}{width}}" for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def note_lines(notes: Sequence[str]) -> list[str]:
    return ["", *(f"Note: {printable(note)}" for note in notes)] if notes else []


def _cell(value: Any) -> str:
    return figure(value) if isinstance(value, float) else str(value)


def describe_result(result: Result) -> str:
    table, columns = result.table, result.features.columns
    shown = [column.name for column in columns[:_MOST_COLUMNS]]
    has_medoids = result.medoids is not None
    rows = [["Cluster", "Size", "Within SS", *["Medoid"] * has_medoids, *shown]]
    for at in range(min(result.k, _MOST_CLUSTERS)):
        row = [str(at + 1), f"{result.sizes[at]:,}", figure(result.within[at])]
        if result.medoids is not None:
            row.append(table.row_name(int(result.medoids[at])))
        if result.centers is not None:
            row += map(_cell, result.centers[at, :_MOST_COLUMNS])
        rows.append(row)
    used = f"{len(result.features):,} of {count(table.n_rows, 'row')}"
    scale = SCALES.item(result.settings["scale"]).label.lower()
    lines = [
        f"{table.name}: {count(result.k, 'cluster')} from {used}"
        + (f" and {count(len(columns), 'column')}" if columns else ""),
        f"{result.title}; scaling: {scale}",
        "",
        *grid(rows, ">"),
    ]
    if result.k > _MOST_CLUSTERS or len(columns) > _MOST_COLUMNS:
        lines.append("The table is cut short; --json has it all.")
    lines.append("")
    if result.n_noise:
        lines.append(f"Noise: {count(result.n_noise, 'row')}")
    lines.append(f"{result.fit.objective_name}: {figure(result.objective, 6)}")
    if "bic" in result.fit.figures:
        lines.append(f"BIC (higher is better): {figure(result.fit.figures['bic'], 6)}")
    lines.append(f"Variance explained: {result.explained:.1%}")
    return "\n".join(lines + note_lines(result.notes))


def table_summary(table: Table) -> dict[str, Any]:
    fields = ("name", "role", "gaps", "used", "reason")
    return plain(
        {
            "name": table.name,
            "format": table.format,
            "rows": table.n_rows,
            "layout": values_of(table.reading),
            "sheets": table.sheets,
            "is_distance_matrix": table.is_distance_matrix,
            "columns": [{name: getattr(one, name) for name in fields} for one in table.columns],
            "features": table.features,
            "notes": table.notes,
        }
    )


def describe_table(table: Table) -> str:
    size = f"{count(table.n_rows, 'row')}, {count(len(table.columns), 'column')}"
    layout = [
        [f"{declared.label}:", {"True": "yes", "False": "no"}.get(str(value), str(value))]
        for name, declared in options_of(table.reading).items()
        if (value := getattr(table.reading, name)) is not None
    ]
    if len(table.sheets) > 1:
        layout.append(["Sheets:", ", ".join(table.sheets)])
    columns = [["Column", "Role", "Gaps", "Clustered"]]
    for column in table.columns[:_MOST_LISTED]:
        use = "yes" if column.used else f"no: {column.reason}".removesuffix(": ")
        columns.append([column.name, column.role, f"{column.gaps:,}", use])
    lines = [f"{table.name}: {table.format}; {size}", *grid(layout, "<"), "", *grid(columns, "<")]
    if len(table.columns) > _MOST_LISTED:
        lines.append("The list is cut short; --json has it all.")
    return "\n".join(lines + note_lines(table.notes))
