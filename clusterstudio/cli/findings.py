"""What `assess` and `run --show` print."""

from collections.abc import Callable, Iterable

from clusterstudio.api.examining import Examination
from clusterstudio.api.scoring import Agreement
from clusterstudio.cli.printing import grid, printable
from clusterstudio.core.words import count, figure, listing
from clusterstudio.pipeline.comparing import comparison_table
from clusterstudio.pipeline.verdict import Verdict

_MOST_COLUMNS, _MOST_TYPICAL = 20, 3


def describe_verdict(verdict: Verdict) -> list[str]:
    figures = [
        [label, f"{value:,}" if isinstance(value, int) else figure(value)]
        for label, value in verdict.figures.items()
    ]
    return [str(verdict), "", *grid(figures, "<")]


def _measures(found: Examination) -> list[str]:
    measures = found.measures
    curves = {name: one for name, one in measures.items() if "ks" in one}
    lines = [
        f"{name}: {one['unavailable']}" for name, one in measures.items() if name not in curves
    ]
    if not curves:
        return lines
    points = [dict(zip(one["ks"], one["values"], strict=True)) for one in curves.values()]
    rows = [["k", *curves]]
    for k in sorted(set.intersection(*map(set, points))):
        rows.append([str(k), *("" if at[k] is None else figure(at[k], 4) for at in points)])
    rows.append(["Pick", *(str(one["pick"] or "") for one in curves.values())])
    remarks = {f"Measured {one['remark']}." for one in curves.values() if one["remark"]}
    return [*grid(rows, ">"), *sorted(remarks), *lines]


def _recommendation(found: Examination) -> list[str]:
    return found.recommendation.sentences


def _cards(found: Examination) -> list[str]:
    lines = []
    for card in found.cards:
        lines.append(f"Cluster {card.cluster}, {count(card.size, 'row')}")
        lines += [f"  {trait}" for trait in card.traits]
        lines.append(f"  Typical: {listing(card.typical[:_MOST_TYPICAL])}")
    return lines


def _profiles(found: Examination) -> list[str]:
    if not found.profiles:
        return ["A matrix of distances has no columns to describe the clusters by."]
    rows = [["Column", "Clustered", "Variation between clusters"]]
    for one in found.profiles[:_MOST_COLUMNS]:
        rows.append(
            [one["column"], "yes" if one["used"] else "no", f"{one['separation'] or 0:.0%}"]
        )
    is_cut = len(found.profiles) > _MOST_COLUMNS
    return grid(rows, "<") + ["The list is cut short; --json has it all."] * is_cut


def _comparison(found: Examination) -> list[str]:
    remarks = {f"Measured {one.remark}." for one in found.comparison if one.remark}
    return [*grid(comparison_table(found.comparison), "<"), *remarks]


_SECTIONS: dict[str, tuple[str, Callable[[Examination], list[str]]]] = {
    "verdict": ("Are there groups?", lambda found: describe_verdict(found.verdict)),
    "measures": ("Measures against k", _measures),
    "recommendation": ("How many?", _recommendation),
    "cards": ("What sets each cluster apart", _cards),
    "profiles": ("Columns, by how well they separate", _profiles),
    "trust": ("How far to trust it", lambda one: [*one.trust.sentences, *one.trust.column_notes]),
    "comparison": ("Other methods", _comparison),
}


def _section(title: str, lines: Iterable[str]) -> list[str]:
    return ["", title, "-" * len(title), *map(printable, lines)]


def describe_part(found: Examination, part: str) -> list[str]:
    title, lines = _SECTIONS[part]
    return _section(title, lines(found))


def describe_agreement(scores: Agreement, column: str) -> list[str]:
    lines = [f"Adjusted Rand index: {scores.adjusted_rand:.3f} (1 is the same grouping, 0 chance)"]
    if table := scores.cross_table:
        levels = list(next(iter(table.values())))[:_MOST_COLUMNS]
        rows = [[str(name), *(f"{line[one]:,}" for one in levels)] for name, line in table.items()]
        lines += grid([["Cluster", *map(str, levels)], *rows], ">")
        if len(levels) < len(next(iter(table.values()))):
            lines.append("The table is cut short; --json has it all.")
    return _section(printable(f"Agreement with {column}"), lines)
