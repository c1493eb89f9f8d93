"""What is worked out after the result, in the background and one thing at a time."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from clusterstudio.analysis.heat import heat_of
from clusterstudio.analysis.outliers import density_of
from clusterstudio.analysis.profiles import profiles_of
from clusterstudio.analysis.teaching import lesson, why_no_lessons
from clusterstudio.analysis.tsne import tsne_map
from clusterstudio.analysis.typical import typical_rows
from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import Step, Work
from clusterstudio.pipeline.comparing import contenders
from clusterstudio.pipeline.measures import measures
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.trust import Trust, trusts
from clusterstudio.pipeline.verdict import verdict_for
from clusterstudio.session.state import Basis, State

Findings = Generator[Any, None, None]  # steps, and ever fuller values


@dataclass(frozen=True)
class Inquiry:
    basis: Basis
    work: Callable[[State, Run], Findings]
    is_routine: bool = False  # else it waits until a view asks for it


def _once(work: Work[Any]) -> Findings:
    yield (yield from work)


def _gathered(items: Findings) -> Findings:
    so_far: tuple[Any, ...] = ()
    for item in items:
        yield item if isinstance(item, Step) else (so_far := (*so_far, item))


def _lessons(state: State, run: Run) -> Findings:
    if reason := why_no_lessons(run.result, state.frames):
        raise DataError(reason)
    lessons = []
    for at in range(len(state.frames)):
        yield Step("Working out the steps", at / len(state.frames))
        lessons.append(lesson(run.result, run.prepared.space, state.frames, at))
    yield lessons


def _profiles(state: State, run: Run) -> Findings:
    if not run.prepared.features.columns:
        raise DataError("A matrix of distances has no columns to describe the clusters by.")
    yield from _once(profiles_of(run.result))


def _measures(state: State, run: Run) -> Findings:
    return _gathered(measures(run, state.guide, state.found("verdict"), state.ladder))


def _trust(state: State, run: Run) -> Findings:
    return trusts(run, Trust(run.result, density=state.found("density")), state.found("verdict"))


# In the order in which they are taken up.
INQUIRIES = {
    "verdict": Inquiry(
        "rows", lambda _, run: _once(verdict_for(run.prepared, run.settings.seed)), True
    ),
    "typical": Inquiry(
        "result", lambda _, run: _once(typical_rows(run.result, run.prepared.space)), True
    ),
    "measures": Inquiry("method", _measures, True),
    "density": Inquiry("rows", lambda _, run: _once(density_of(run.prepared.space)), True),
    "trust": Inquiry("result", _trust, True),
    "map": Inquiry("rows", lambda _, run: _once(tsne_map(run.prepared.space, run.settings.seed))),
    "profiles": Inquiry("result", _profiles),
    "heat": Inquiry("rows", lambda _, run: _once(heat_of(run.prepared.features))),
    "contenders": Inquiry("result", lambda _, run: _gathered(contenders(run))),
    "lessons": Inquiry("result", _lessons),
}
