"""Brings a project into the session, with the result that it was saved with."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from clusterstudio.analysis.projection import project as projected
from clusterstudio.core.steps import Step
from clusterstudio.kernels.image import compile_image
from clusterstudio.session.analysing import analysis, shown_run
from clusterstudio.session.job import Errand
from clusterstudio.session.pictures import MOST_MARKS
from clusterstudio.session.project import Project, open_project
from clusterstudio.session.session import ANALYSIS, READING, Session


def open_in(session: Session, path: Path, then: Callable[[Project], None]) -> None:
    def errand() -> Errand:
        project = yield from open_project(path)
        run, fields = project.run, {}
        if run and project.colors is not None and run.settings == project.document.settings:
            yield Step("Laying out the points")
            prepared = run.prepared
            if len(prepared.features) > MOST_MARKS:
                compile_image()
            projection = projected(prepared.features, prepared.distance, prepared.space)
            _ = run.result.column_moments  # worked out here, not while painting
            fields = shown_run(run, project.colors)
            fields |= {"prepared": prepared, "projection": projection}
        yield lambda: adopt(project, fields)

    def adopt(project: Project, fields: dict[str, Any]) -> None:
        session.decide(project.document, saved=project.document, **fields)
        if fields:
            session.start(ANALYSIS, _keeping(fields, analysis(session.state)))
        then(project)

    session.start(READING, errand())


def _keeping(saved: dict[str, Any], errand: Errand) -> Errand:
    """The analysis adds the tree's outline and the curve; its own cut may be a later release's."""
    for item in errand:
        yield item | saved if isinstance(item, dict) and "run" in item else item
