"""What a click means, in terms of options."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clusterstudio.analysis.branches import Outline
from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.notes import Fix
from clusterstudio.core.options import options_of
from clusterstudio.core.reading import Reading
from clusterstudio.core.row_list import with_rows
from clusterstudio.core.words import figure
from clusterstudio.data.choosing import UNCLUSTERED_ROLES, chosen_names
from clusterstudio.distances.pairs import between
from clusterstudio.pipeline.cutting import cut_count, toggled
from clusterstudio.pipeline.elbow import density_levels
from clusterstudio.pipeline.inside import inside_changes
from clusterstudio.pipeline.preparing import refusal
from clusterstudio.pipeline.settings import settings_from, updated
from clusterstudio.session.job import Errand
from clusterstudio.session.naming import marked
from clusterstudio.session.opening import read_again
from clusterstudio.session.pins import Pin
from clusterstudio.session.session import Action, Session
from clusterstudio.session.state import Document, State

_MOST_FROM_A_GUIDE = 200  # each k there is a whole run


def apply_fix(session: Session, fix: Fix) -> None:
    if isinstance(fix, Action):
        session.tell(None)
        fix.do()
    elif fix.options.keys() & options_of(Reading).keys():
        read_again(session, **fix.options)
    else:
        session.change(**fix.options)


def why_not(document: Document, name: str, value: object) -> str | None:
    """Why a choice in a menu cannot work with the other settings."""
    try:
        settings = settings_from(updated(document.options, {name: value}))
    except ClusterStudioError as error:
        return str(error)
    return refusal(document.table, settings) if document.table else None


def choose_k(session: Session, k: int, gesture: object = None) -> None:
    """Where the method finds k itself, this picks the density level with the nearest count."""
    state, run = session.state, session.state.drawn_run
    if k < 1:
        return
    if state.document.settings.record.k_comes_from != "data":
        session.change(gesture, k=k)
    elif run is not None and run.fitted.fit.tree is not None:
        ks, heights, _ = density_levels(run.fitted.fit.tree, run.fitted.fit.min_size)
        if len(ks):
            session.change(gesture, height=heights[np.abs(ks - k).argmin()])


def cut_at(session: Session, outline: Outline, height: float, gesture: object) -> None:
    """The cut line has been dragged to this height."""
    run, k = session.state.drawn_run, outline.k_at(height)
    if run is None or run.fitted.fit.tree is not outline.tree:
        session.change(gesture, k=min(k, _MOST_FROM_A_GUIDE))
    elif run.settings.record.k_comes_from == "data":
        session.change(gesture, height=float(f"{max(height, 0):.4g}"))
    elif (min_size := run.result.fit.min_size) > 1:
        reached = np.searchsorted(outline.tree.cuts_by_count(min_size), k, side="right")
        session.change(gesture, k=max(1, int(reached)))
    else:
        session.change(gesture, k=k)


def cut_height(state: State) -> float | None:
    """Where the cut line stands; None where the clusters come from no one height."""
    run, outline, settings = state.drawn_run, state.outline, state.document.settings
    if outline is None:
        return None
    if run is None or run.fitted.fit.tree is not outline.tree:
        return outline.height_for(shown_k(state) or 1)
    if settings.height is not None:
        return settings.height
    branches = cut_count(run.fitted, run.settings)
    return outline.height_for(branches) if branches else None


def toggle_branch(session: Session, node: int) -> None:
    if (run := session.state.drawn_run) and session.state.is_current:
        session.change(**toggled(run, node))


def cluster_inside(session: Session, number: int) -> None:
    session.change(**inside_changes(session.state.document.settings, number))


def select_cluster(session: Session, numbers: list[int]) -> None:
    if result := session.state.result:
        session.select(np.isin(result.labels, numbers))


def shown_k(state: State) -> int | None:
    """The one value behind the cut line, the k box and the elbow's marker."""
    settings = state.document.settings
    if settings.k is not None and settings.record.k_comes_from != "data" and not state.is_current:
        return settings.k
    return state.result.k if state.result else None


def tick(session: Session, names: Iterable[str], on: bool, **changes: object) -> None:
    document = session.state.document
    if document.table is None:
        return
    ticked, names = set(chosen_names(document.table, document.settings.preparation)), set(names)
    ticked = ticked | names if on else ticked - names
    columns = [column.name for column in document.table.columns if column.name in ticked]
    session.change(columns=columns, **changes)


def mark(session: Session, number: int, **changes: str) -> None:
    """Give a cluster a name or a colour."""
    document, result = session.state.document, session.state.result
    if result is not None and 1 <= number <= result.k:
        marks = marked(document.marks, result, number, **changes)
        session.decide(replace(document, marks=marks))


def pin(session: Session) -> None:
    """Keeps the present labels, to compare later ones with."""
    state = session.state
    if state.is_current and (result := state.result):
        title = f"{len(state.document.pins) + 1}. {result.title}, k = {result.k:,}"
        pinned = Pin(title, state.document.options, result.labels.astype(np.int32), state.names)
        session.decide(replace(state.document, pins=(*state.document.pins, pinned)))


def restore(session: Session, pinned: Pin) -> None:
    session.decide(replace(session.state.document, options=pinned.options))


def place_center(session: Session, center: Floats, is_first: bool) -> None:
    start = getattr(session.state.document.settings.parameters, "start", None)
    earlier = () if is_first or not isinstance(start, tuple) else start
    session.change(start=[*earlier, np.nan_to_num(center)])


def set_role(session: Session, names: list[str], role: str) -> None:
    tick(session, names, role not in UNCLUSTERED_ROLES, roles=dict.fromkeys(names, role))


def set_log(session: Session, names: list[str], on: bool) -> None:
    logged = set(session.state.document.settings.preparation.log or ())
    session.change(log=sorted(logged | set(names) if on else logged - set(names)) or None)


def select_rows(session: Session, rows: Ints, adding: bool = False) -> None:
    """Table rows, counted from 0."""
    state = session.state
    if state.table is None:
        return
    chosen = np.zeros(state.table.n_rows, bool)
    chosen[rows] = True
    if adding and state.selection is not None:
        chosen |= state.selection
    session.select(chosen)
    if np.count_nonzero(chosen) == 2:
        session.start("measuring", _distance_of_pair(state, chosen))


def show_rows(session: Session, rows: Ints) -> None:
    select_rows(session, rows)
    session.show(revealed=session.state.selection)


def show_typical(session: Session, number: int) -> None:
    if (typical := session.state.found("typical")) is not None:
        show_rows(session, typical[number - 1])


def select_points(session: Session, points: Ints | Mask, adding: bool = False) -> None:
    """Feature rows of the plots."""
    if prepared := session.state.prepared:
        select_rows(session, prepared.features.rows[points], adding)


def _distance_of_pair(state: State, chosen: Mask) -> Errand:
    if prepared := state.prepared:
        pair = np.flatnonzero(chosen[prepared.features.rows]).tolist()
        if len(pair) == 2:
            distance = figure(between(prepared.space, *pair))
            yield {"measured": (chosen, prepared, f"{prepared.distance.label} distance {distance}")}


def leave_out_selection(session: Session) -> None:
    state, asked = session.state, session.state.document.settings.preparation
    if state.selection is None or state.table is None:
        return
    if state.table is state.document.table:
        session.change(exclude=with_rows(asked.exclude, np.flatnonzero(state.selection)))
    else:  # the table is turned, so its rows are columns
        tick(session, state.table.frame[:, 0].filter(state.selection), on=False)
    session.select(None)
