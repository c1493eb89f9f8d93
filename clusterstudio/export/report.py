"""The report as one web page that needs nothing else: no script, font or picture from outside."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterstudio.analysis.describing import describe
from clusterstudio.analysis.profiles import OTHER_LEVELS, Profiles
from clusterstudio.core.arrays import Floats
from clusterstudio.core.result import NOISE, Result
from clusterstudio.core.version import VERSION
from clusterstudio.core.words import count, figure
from clusterstudio.export.chart import escaped
from clusterstudio.export.figures import Colors
from clusterstudio.export.labels import Names, cluster_title
from clusterstudio.export.report_style import STYLE

_MOST_CARDS, _MOST_KEYS, _MOST_NOTES, _MOST_LETTERS = 24, 24, 40, 600
_MOST_ABREAST, _MOST_LINES = 8, 40  # of the table of profiles


@dataclass(frozen=True)
class Figure:
    title: str
    svg: str
    caption: str
    has_legend: bool = False


@dataclass(frozen=True)
class Listing:
    title: str
    rows: Sequence[Sequence[str]]  # the headings first; each row begins with its name
    caption: str


@dataclass(frozen=True)
class Findings:
    """What the page says, as plain text. Sequences go by cluster index."""

    result: Result
    names: Names
    colors: Colors
    has_groups: bool
    verdict: Sequence[str]  # a headline, and sentences
    profiles: Profiles
    checks: Sequence[str]
    silhouettes: Floats | None
    stability: Sequence[str]  # a word for each cluster, where it was tested
    typical: Sequence[str]  # the names of each cluster's most typical rows, where rows have names
    notes: Sequence[str]
    figures: Sequence[Figure]
    methods: str
    about: str = ""
    tables: Sequence[Listing] = ()

    @property
    def noun(self) -> str:
        return "cluster" if self.has_groups else "segment"

    def title_of(self, at: int) -> str:
        return self.names.get(at + 1) or f"{self.noun.capitalize()} {at + 1}"

    def largest(self, most: int) -> list[int]:
        return sorted(np.argsort(-self.result.sizes, kind="stable")[:most].tolist())


def page(findings: Findings) -> str:
    result, today = findings.result, datetime.date.today()
    parts = count(result.k, findings.noun)
    title = escaped(f"{parts} in {result.table.name}")
    if not findings.has_groups and result.k > 1:
        title = escaped(f"A segmentation of {result.table.name} into {result.k:,} parts")
    headline, *sentences = map(escaped, findings.verdict)
    sections = {
        f"The {findings.noun}s": _share_bar(findings) + _cards(findings) if result.k else "",
        "Profiles": _profiles(findings),
        **{one.title: _figure(one, findings) for one in findings.figures if one.svg},
        **{one.title: _listing(one) for one in findings.tables if one.rows[1:]},
        "How far to trust it": _list(findings.checks),
        "Notes": _list(findings.notes),
        "Methods": f'<p class="methods">{escaped(findings.methods)}</p>',
    }
    body = "\n".join(
        f"<section><h2>{h}</h2>{part}</section>" for h, part in sections.items() if part
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>{STYLE}</style></head>
<body><main><header><p class="eyebrow">Cluster analysis · {today.day} {today:%B %Y}</p>
<h1>{title}</h1><p class="faint">{escaped(result.title)}</p></header>
<p class="verdict{"" if findings.has_groups else " caution"}"><strong>{headline}.</strong>
{" ".join(sentences)}</p>
{_tiles(findings)}
{body}
<footer>Made with Cluster Studio {VERSION}. {escaped(findings.about)}</footer></main></body></html>
"""


def _tiles(findings: Findings) -> str:
    result = findings.result
    n, of = len(result.features), result.table.n_rows
    tiles = {"rows used" + (f", of {of:,}" if n < of else ""): f"{n:,}"}
    if n_columns := len(result.features.columns):
        tiles["column" if n_columns == 1 else "columns"] = f"{n_columns:,}"
    tiles["of the variance explained"] = f"{result.explained:.0%}"
    if findings.silhouettes is not None:
        tiles["mean silhouette"] = f"{np.average(findings.silhouettes, weights=result.sizes):.2f}"
    if findings.stability:
        tiles[f"{findings.noun}s stable"] = (
            f"{findings.stability.count('stable'):,} of {result.k:,}"
        )
    cells = (f"<div><b>{value}</b>{label}</div>" for label, value in tiles.items())
    return f'<div class="tiles">{"".join(cells)}</div>'


def _share(part: float) -> str:
    return "under 1%" if 0 < part < 0.005 else f"{part:.0%}"


def _dot(findings: Findings, at: int) -> str:
    return f'<i style="background:{findings.colors[at]}"></i>'


def _share_bar(findings: Findings) -> str:
    result, shown = findings.result, findings.largest(_MOST_CARDS)
    sizes = {findings.colors[at] + f";order:{at}": int(result.sizes[at]) for at in shown}
    sizes[f"#e2e6ec;order:{result.k}"] = int(result.sizes.sum()) - sum(sizes.values())
    sizes[f"{findings.colors[-1]};order:{result.k}"] = result.n_noise
    spans = (f'<span style="background:{ink};flex:{n}"></span>' for ink, n in sizes.items() if n)
    return f'<div class="bar">{"".join(spans)}</div>'


def _cards(findings: Findings) -> str:
    result, descriptions, cards = findings.result, describe(findings.result), []
    n = len(result.features)
    for at in findings.largest(_MOST_CARDS):
        tags = []
        if findings.silhouettes is not None:
            tags.append(f"<span>silhouette {findings.silhouettes[at]:.2f}</span>")
        if findings.stability:
            tags.append(f'<span class="{findings.stability[at]}">{findings.stability[at]}</span>')
        number = f"{at + 1} · " if at + 1 in findings.names else ""
        typical = f"Typical: {findings.typical[at]}" if findings.typical else ""
        cards.append(
            f'<article style="border-top-color:{findings.colors[at]}">'
            f"<h3>{number}{escaped(findings.title_of(at), 80)}</h3>"
            f'<p class="faint">{count(int(result.sizes[at]), "row")} · '
            f"{_share(result.sizes[at] / n)}</p><p>{escaped(descriptions[at], _MOST_LETTERS)}</p>"
            f'<p class="faint">{escaped(typical, 200)}</p>'
            f'<p class="tags">{"".join(tags)}</p></article>'
        )
    after = [f"These are the {_MOST_CARDS} largest of {result.k:,}."] * (result.k > _MOST_CARDS)
    if result.n_noise:
        noise = f"{count(result.n_noise, 'row')} ({_share(result.n_noise / n)})"
        after.append(f"Noise, in no {findings.noun}: {noise}.")
    abreast = 2 if result.k in (1, 2, 4) else 3
    return f'<div class="cards by{abreast}">{"".join(cards)}</div>{_caption(" ".join(after))}'


def _profiles(findings: Findings) -> str:
    result, profiles = findings.result, findings.profiles
    if not profiles.columns or not result.k:
        return ""
    are_abreast, clusters = result.k <= _MOST_ABREAST, findings.largest(_MOST_LINES)
    shown = profiles.ranking[: _MOST_LINES if are_abreast else _MOST_ABREAST].tolist()
    heads = [f"{_dot(findings, at)}{escaped(findings.title_of(at), 30)}" for at in clusters]
    grid = [["<th></th>", *(f"<th>{head}</th>" for head in [*heads, "All"])]]
    for index in shown:
        name = escaped(profiles.columns[index].name, 40) + " *" * (not profiles.is_used[index])
        cells = _level_cells if index in profiles.shares else _mean_cells
        grid.append([f"<th>{name}</th>", *cells(profiles, index, clusters)])
    lines = map("".join, grid if are_abreast else zip(*grid, strict=True))
    caption = (
        "Means in the columns' own units, and the commonest of categories. Orange is above the "
        "overall mean, blue below it. The columns that differ most come first."
    )
    if len(shown) < len(profiles.columns):
        caption += f" {len(shown)} of {len(profiles.columns):,} columns are shown."
    if len(clusters) < result.k:
        caption += f" These are the {len(clusters)} largest {findings.noun}s."
    if not profiles.is_used[shown].all():
        caption += " * Not used in the clustering."
    table = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="scroll"><table>{table}</table></div>{_caption(caption)}'


def _level_cells(profiles: Profiles, index: int, clusters: list[int]) -> list[str]:
    """For these clusters, and then for all together."""
    shares, cells = profiles.shares[index], []
    named = len(shares.levels) - (shares.levels[-1] == OTHER_LEVELS)
    for one in np.nan_to_num([*shares.within[clusters], shares.among_all])[:, :named]:
        commonest = f"{escaped(shares.levels[one.argmax()], 30)} <small>{one.max():.0%}</small>"
        cells.append(f"<td>{commonest if one.any() else '–'}</td>")
    return cells


def _mean_cells(profiles: Profiles, index: int, clusters: list[int]) -> list[str]:
    counts, means = profiles.counts[:, index], profiles.means[:, index]
    overall = counts @ np.nan_to_num(means) / counts.sum() if counts.any() else np.nan
    known = profiles.boxes[counts > 0, index, 1:4]
    span = np.ptp(known) if known.size else 0
    decimals = max(0, 2 - int(np.floor(np.log10(span)))) if span > 0 else 99

    def text(mean: float) -> str:
        is_plain = decimals <= 6 and abs(mean) < 1e12
        return re.sub("^-", "−", f"{mean:z,.{decimals}f}" if is_plain else figure(mean))

    cells = []
    for at, score in zip(clusters, np.nan_to_num(profiles.standing[clusters, index]), strict=True):
        tint = (
            f"rgba({'240,140,31' if score > 0 else '50,115,217'},{min(abs(score) / 4, 0.45):.2f})"
        )
        cells.append(f'<td style="background:{tint}">{text(means[at])}</td>')
    return [*cells, f"<td>{text(overall)}</td>"]


def _figure(figure: Figure, findings: Findings) -> str:
    keys = {at: findings.title_of(at) for at in findings.largest(_MOST_KEYS)}
    keys = {
        at: f"{at + 1} · {one}" if at + 1 in findings.names else one for at, one in keys.items()
    }
    if findings.result.n_noise:
        keys[-1] = cluster_title(NOISE, None)
    spans = "".join(f"<span>{_dot(findings, at)}{escaped(keys[at], 40)}</span>" for at in keys)
    legend = f'<p class="legend">{spans}</p>' if figure.has_legend else ""
    return f"<figure>{figure.svg}{legend}{_caption(figure.caption)}</figure>"


def _listing(listing: Listing) -> str:
    def line(cells: Sequence[str], tag: str) -> str:
        name, *rest = map(escaped, cells)
        return f"<tr><th>{name}</th>{''.join(f'<{tag}>{cell}</{tag}>' for cell in rest)}</tr>"

    table = line(listing.rows[0], "th") + "".join(line(row, "td") for row in listing.rows[1:])
    return f'<div class="scroll"><table>{table}</table></div>{_caption(listing.caption)}'


def _caption(text: str) -> str:
    return f'<p class="caption">{escaped(text)}</p>' if text else ""


def _list(sentences: Sequence[str]) -> str:
    items = [escaped(sentence, _MOST_LETTERS) for sentence in sentences[:_MOST_NOTES]]
    if len(sentences) > _MOST_NOTES:
        items.append(f"And {len(sentences) - _MOST_NOTES:,} more.")
    return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>" if items else ""
