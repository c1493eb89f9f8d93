"""The job behind the plots: the result first, then the guide tree and the elbow curve."""

import time
from collections.abc import Generator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from clusterstudio.analysis.cophenetic import cophenetic_correlation
from clusterstudio.analysis.projection import project
from clusterstudio.core.arrays import Ints
from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.notes import Note
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step, Work, finish, quietly
from clusterstudio.kernels.image import compile_image
from clusterstudio.pipeline.concluding import result_for
from clusterstudio.pipeline.elbow import fitted_curve, ready_curve
from clusterstudio.pipeline.fitting import for_fitting
from clusterstudio.pipeline.guide import guide_for, sample_of
from clusterstudio.pipeline.ladder import Ladder
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.preview import preview_run
from clusterstudio.pipeline.run import Run, get_prepared, get_run
from clusterstudio.pipeline.settings import UNEDITED, Settings
from clusterstudio.session.colors import inherited
from clusterstudio.session.job import Delivery, Errand
from clusterstudio.session.pictures import (
    MOST_MARKS,
    Picture,
    forest_of,
    merge_frames,
    outline_of,
    result_picture,
    step_picture,
    with_frame,
)
from clusterstudio.session.state import State, but_for_k

T = TypeVar("T")
_LEAST_PAUSE = 0.025  # seconds between pictures


class _Camera:
    """Keeps every picture of a run for the replay, and shows as many as it cheaply can."""

    def __init__(
        self, rows: Ints, before: Picture | None = None, shows_forests: bool = True
    ) -> None:
        """`before` lends its colours; without it, they follow the numbers that are to come."""
        self.rows, self.before, self.shows_forests = rows, before, shows_forests
        self.frames: tuple[Step, ...] = ()

    def _picture(self) -> Picture:
        picture, before = step_picture(self.frames), self.before
        k = len(picture.colors)
        if before is not None:
            return replace(
                picture, colors=inherited(before.members, before.colors, picture.members, k)
            )
        firsts = np.full(k + 1, np.iinfo(np.int64).max)
        np.minimum.at(firsts, picture.members, self.rows)
        return replace(picture, colors=firsts[:k].argsort().argsort())

    def film(self, work: Work[T]) -> Generator[Step | Delivery, None, T]:
        due = time.monotonic() + _LEAST_PAUSE
        while True:
            try:
                step = next(work)
            except StopIteration as end:
                return end.value
            yield step
            if step.labels is not None:
                self.frames = with_frame(self.frames, step)
            if (now := time.monotonic()) < due:
                continue
            if step.labels is not None:
                yield {
                    "picture": self._picture(),
                    "frames": self.frames,
                    "frame": len(self.frames) - 1,
                }
            elif step.merges is not None and self.shows_forests:
                yield {"forest": forest_of(step.merges, len(self.rows))}
            else:
                continue
            due = now + min(0.5, max(_LEAST_PAUSE, 12 * (time.monotonic() - now)))


def analysis(state: State) -> Errand:
    """`state` is as it was when the job began; whatever in it still holds is used again."""
    table, settings = state.document.table, state.document.settings
    assert table is not None
    prepared = yield from get_prepared(table, settings, state.prepared)
    if prepared is not state.prepared:
        yield Step("Laying out the points")
        if len(prepared.features) > MOST_MARKS:
            compile_image()
        projection = project(prepared.features, prepared.distance, prepared.space)
        yield {"prepared": prepared, "projection": projection, **CLEARED_PLOTS}
    has_fit = state.run and state.run.prepared is prepared and state.run.has_fit_for(settings)
    preview = None if has_fit else (yield from _preview(prepared, settings))
    if preview is not None:
        _ = preview.result.column_moments
        state = replace(state, run=preview, colors=colors_for(preview.result, state))
        tree = preview.fitted.fit.tree
        yield (
            CLEARED_PLOTS
            | shown_run(preview, colors_for(preview.result, state))
            | {"outline": tree and outline_of(tree), "curve": ready_curve(preview)}
            | {"is_running": True}
        )
    on_screen = None
    if state.run and state.run.prepared is prepared and state.colors is not None:
        on_screen = result_picture(state.run.result, state.colors, ())
    camera = _Camera(prepared.features.rows, on_screen, shows_forests=preview is None)
    run = yield from camera.film(get_run(prepared, settings, state.run))
    before = state.run if state.run and state.run.prepared is prepared and not preview else None
    is_same_fit = before is not None and before.fitted is run.fitted
    frames = state.frames if is_same_fit and not camera.frames else camera.frames
    # The guide tree and the curve's points depend on everything but k.
    is_same_curve = before is not None and but_for_k(before.settings) == but_for_k(settings)
    guide = run.fitted.guide or (state.guide if is_same_curve else None)
    curve = ready_curve(run) or (state.curve if is_same_curve else None)
    colors = colors_for(run.result, state)
    _ = run.result.column_moments  # worked out here, not while painting
    tree = run.fitted.fit.tree
    drawn, outline = tree or (guide and guide.tree), state.outline
    if outline is None or outline.tree is not drawn:
        outline = outline_of(drawn) if drawn else None
    beside = {"guide": guide, "curve": curve, "outline": outline, "cophenetic": None}
    ladder = state.ladder if is_same_curve else None
    yield shown_run(run, colors, frames) | beside | {"ladder": ladder}

    if tree is not None:
        if run.fitted.spreads is not None:
            work = cophenetic_correlation(prepared.space, tree, settings.seed)
            yield {"cophenetic": (yield from work)}
        return
    if guide is None:
        problem = prepared.problem(seed=settings.seed)
        guide = yield from _Camera(sample_of(problem)).film(guide_for(problem))
        yield {"guide": guide, "outline": outline_of(guide.tree), "forest": None}
    if run.fitted.fit.curve is None and (curve is None or curve.is_share):
        yield {"ladder": (ladder := ladder or Ladder(run))}
        for item in fitted_curve(run, guide, curve, ladder):
            yield item if isinstance(item, Step) else {"curve": item}


def _preview(prepared: Prepared, settings: Settings) -> Work[Run | None]:
    try:
        work = preview_run(prepared, settings)
        return (yield from quietly(work, "Making a preview")) if work else None
    except ClusterStudioError:
        return None


def is_same_tree(before: Settings, after: Settings) -> bool:
    is_cut = after.record.k_comes_from in ("cut", "data")
    return is_cut and for_fitting(before) == for_fitting(after)


def recut(state: State, settings: Settings) -> dict[str, Any]:
    """The fields for another cut of the tree on screen, worked out at once."""
    assert state.run is not None
    try:
        if state.run.is_preview:
            result = finish(result_for(state.run.fitted, replace(settings, **UNEDITED)))
            run = Run(settings, state.run.fitted, result)
        else:
            run = finish(get_run(state.run.prepared, settings, state.run))
    except ClusterStudioError as refusal:
        return {"refusal": Note(str(refusal), refusal.fixes, warning=True)}
    return shown_run(run, colors_for(run.result, state)) | {"is_running": state.is_running}


CLEARED_PLOTS: dict[str, Any] = {
    "picture": None,
    "frames": (),
    "frame": None,
    "forest": None,
    "guide": None,
    "outline": None,
    "curve": None,
    "ladder": None,
    "cophenetic": None,
}


def colors_for(result: Result, state: State) -> Ints:
    """Taken over from what the user was last looking at."""
    old = state.result
    if old is None or state.colors is None or old.table is not result.table:
        return np.arange(result.k)
    if old.features is not result.features:
        labels = (old.labels - 1).clip(-1), (result.labels - 1).clip(-1)
        return inherited(labels[0], state.colors, labels[1], result.k)
    # By the fits' own labels, of which only a sample is read, so that a drag stays quick.
    assert old.fit.labels is not None and result.fit.labels is not None
    before = state.colors[old.numbering[:-1]]
    return inherited(old.fit.labels, before, result.fit.labels, result.k)[result.fit_order]


def shown_run(run: Run, colors: Ints, frames: tuple[Step, ...] = ()) -> dict[str, Any]:
    """The fields of the state that a finished run fills."""
    result = run.result
    if run.fitted.spreads is not None and result.fit.tree and not result.fit.refines_cut:
        frames = merge_frames(result.fit.tree, result.k)
    return {
        "run": run,
        "colors": colors,
        "picture": result_picture(result, colors, frames),
        "frames": frames,
        "frame": None,
        "forest": None,
        "is_running": False,
        "refusal": None,
    }
