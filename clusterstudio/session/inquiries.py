"""What is worked out after the result, in the background and one thing at a time."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from clusterstudio.core.steps import Step, Work
from clusterstudio.pipeline.comparing import contenders
from clusterstudio.pipeline.measures import measures
from clusterstudio.pipeline.run import Run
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


INQUIRIES = {
    "verdict": Inquiry(
        "rows", lambda state, run: _once(verdict_for(run.prepared, run.settings.seed)), True
    ),
    "measures": Inquiry(
        "method",
        lambda state, run: _gathered(measures(run, state.guide, state.found("verdict"))),
        True,
    ),
    "contenders": Inquiry("result", lambda state, run: _gathered(contenders(run))),
}
