"""What the window says about the present state, most pressing first."""

from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.words import count
from clusterstudio.pipeline.settings import EDITS, UNEDITED
from clusterstudio.session.state import State


def notices(state: State) -> list[Note]:
    notes: list[Note] = []
    if run := state.drawn_run:
        notes += run.result.notes
    elif state.prepared:
        notes += (*state.prepared.features.notes, *state.prepared.table.notes)
    elif state.document.table:
        notes += state.document.table.notes
    if trust := state.found("trust"):
        notes += trust.notes
    notes.sort(key=lambda note: not note.warning)
    if any(getattr(state.document.settings, name) for name in EDITS):
        undo = Fix("Take the edits back", UNEDITED)
        notes.append(Note("Clusters have been split or merged one by one.", [undo]))
    if state.document.about:
        notes.insert(sum(note.warning for note in notes), Note(state.document.about))
    if run and run.is_preview and state.is_running:
        notes.insert(0, Note("Preview: a quick approximation, until the exact result replaces it."))
    return list(dict.fromkeys(note for note in (state.message, state.refusal, *notes) if note))


def is_segmentation(state: State) -> bool:
    verdict = state.found("verdict")
    return verdict is not None and not verdict.has_groups


def summary_line(state: State) -> str:
    if (result := state.result) is None:
        return ""
    parts = count(result.k, "segment" if is_segmentation(state) else "cluster")
    return f"{result.title}: {parts}, which explain {result.explained:.0%} of the spread."


def rows_line(state: State) -> str:
    if (table := state.table) is None:
        return ""
    used = len(state.prepared.features) if state.prepared else table.n_rows
    rows = count(table.n_rows, "row")
    parts = [rows if used == table.n_rows else f"{used:,} of {rows} used"]
    if state.selection is not None:
        parts += [f"{state.selection.sum():,} selected", state.selected_distance]
    return " · ".join(filter(None, parts))
