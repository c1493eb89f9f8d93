"""What was done, in a paragraph that can go into a paper as it is."""

from collections.abc import Iterator

from clusterstudio.core.options import Choice, options_of
from clusterstudio.core.version import VERSION
from clusterstudio.core.words import count, figure, listing
from clusterstudio.pipeline.run import Run

_SCALINGS = {
    "none": "The columns were not scaled.",
    "z": "Numeric columns were standardised to mean 0 and standard deviation 1 (z-scores).",
    "range": "Numeric columns were scaled to the range 0 to 1.",
    "robust": "Numeric columns were scaled to median 0 and interquartile range 1.",
}
_GAPS = {
    "impute": "Missing values, if any, were replaced by the column's mean or commonest category.",
    "pairwise": "Missing values, if any, were skipped pairwise.",
}
_MOST_NAMED = 20


def methods_paragraph(run: Run) -> str:
    closing = f"The analysis was run in Cluster Studio {VERSION} with seed {run.settings.seed}."
    return " ".join(
        [*_on_data(run), *_on_preparing(run), _on_method(run), *_on_counts(run), closing]
    )


def _on_data(run: Run) -> Iterator[str]:
    source, features = run.prepared.source, run.result.features
    sheet = f" (sheet {source.reading.sheet})" if len(source.sheets) > 1 else ""
    names = listing((column.name for column in features.columns), _MOST_NAMED)
    n, n_columns = len(features), count(len(features.columns), "column")
    if features.given is not None:
        yield f"The distances between {count(n, 'item')} were read from {source.name}{sheet}."
    elif run.prepared.table is not source:
        rows = count(len(features.columns), "row")
        yield f"{count(n, 'column')} of {source.name}{sheet} were clustered over {rows}."
    else:
        rows = f"all {n:,}" if n == source.n_rows else f"{n:,} of the {source.n_rows:,}"
        yield f"From {source.name}{sheet}, {rows} rows were clustered on {n_columns}: {names}."
    if features.left_out:
        parts = (
            f"{count(len(rows), 'row')} ({'each ' * (len(rows) > 1)}{why})"
            for why, rows in features.left_out.items()
        )
        yield f"Left out: {listing(parts, 8)}."


def _on_preparing(run: Run) -> Iterator[str]:
    features, asked = run.result.features, run.prepared.recipe.preparation
    if features.given is not None:
        return
    if coded := [one for one in features.columns if one.gap_codes]:
        codes = sorted({figure(code, 10) for column in coded for code in column.gap_codes})
        where = listing((column.name for column in coded), _MOST_NAMED)
        yield f"In {where}, {listing(codes, joint='or')} counted as missing."
    if asked.missing in _GAPS:
        yield _GAPS[asked.missing]
    if offsets := features.scaling.log_offsets:
        logs = (f"log({'1 + ' * bool(offsets[at])}{features.columns[at].name})" for at in offsets)
        yield f"Logarithms were taken: {listing(logs, _MOST_NAMED)}."
    is_gower = run.prepared.distance.name == "gower" and run.result.fit.model is None
    yield "Each column was scaled by its range." if is_gower else _SCALINGS[asked.scale]
    if weights := [f"{one.name} {one.weight:g}" for one in features.columns if one.weight != 1]:
        yield f"The weights were {listing(weights, _MOST_NAMED)}, and 1 for any other column."
    if asked.components:
        yield f"The first {count(len(features.dimensions), 'principal component')} were used."


def _on_method(run: Run) -> str:
    result, given, details = run.result, run.settings.given(), []
    for name, declared in options_of(run.settings.parameters).items():
        value = result.settings[name]
        is_in_title = name in result.fit.chosen and isinstance(declared.kind, Choice)
        if is_in_title or not (name in given or name in result.fit.chosen or name == "start"):
            continue
        if isinstance(value, tuple):
            value = "given centres"
        elif isinstance(declared.kind, Choice):
            value = declared.kind.item(value).label.lower()
        elif isinstance(value, bool):
            value = "yes" if value else "no"
        details.append(f"{declared.label.lower()}: {value}")
    settings = f" ({'; '.join(details)})" if details else ""
    return f"Method: {result.title}{settings}; see {run.settings.record.reference}."


def _on_counts(run: Run) -> Iterator[str]:
    settings = run.settings
    if run.fitted.is_approximate:
        yield "It ran in two stages, on small groups of rows, so the result is approximate."
    yield _on_k(run)
    edits = (
        [f"splitting {count(len(settings.split), 'branch', 'branches')}"] if settings.split else []
    )
    edits += (
        [f"merging {count(len(settings.merge), 'branch', 'branches')}"] if settings.merge else []
    )
    edits += [
        f"clustering again inside cluster {one.split(':')[0]}" for one in settings.inside or ()
    ]
    if edits:
        yield f"It was then edited by {listing(edits)}, which left {run.result.k:,} clusters."


def _on_k(run: Run) -> str:
    settings, k = run.settings, f"k = {run.result.settings['k']:,}"
    source = settings.record.k_comes_from
    if settings.height is not None:
        return f"The tree was cut at height {figure(settings.height)}, which gave {k}."
    if source == "data":
        return f"The method itself found {k}."
    if settings.k or settings.record.implied_k(settings.parameters):
        return f"The number of clusters was set to {k}."
    if source == "measure":
        measure = run.result.fit.curve.measure if run.result.fit.curve else "the method"
        return f"The number of clusters, {k}, was chosen by {measure}."
    tree = "the tree" if source == "cut" else "a Ward tree"
    return f"The number of clusters, {k}, is the elbow of the variance explained by {tree}."
