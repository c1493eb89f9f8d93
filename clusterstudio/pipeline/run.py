"""The stages in order. A stage whose inputs have not changed is taken from the run before."""

from dataclasses import dataclass

from clusterstudio.core.result import Result
from clusterstudio.core.steps import Work
from clusterstudio.core.table import Table
from clusterstudio.pipeline.concluding import result_for
from clusterstudio.pipeline.fitting import Fitted, fitted_for, for_fitting
from clusterstudio.pipeline.preparing import Prepared, prepared_for, recipe_for
from clusterstudio.pipeline.settings import Settings


@dataclass(frozen=True, eq=False)
class Run:
    settings: Settings
    fitted: Fitted
    result: Result

    @property
    def prepared(self) -> Prepared:
        return self.fitted.prepared

    def is_recut_by(self, settings: Settings) -> bool:
        """Whether these settings only move the cut, which is quick enough for a drag."""
        fit = self.fitted.fit
        needs_measuring = self.fitted.spreads is None and not self.prepared.space.is_euclidean
        if fit.tree is None or fit.refines_cut or needs_measuring:
            return False
        return for_fitting(settings) == self.fitted.settings


def get_prepared(
    table: Table, settings: Settings, before: Prepared | None = None
) -> Work[Prepared]:
    recipe = recipe_for(table, settings)
    if before is not None and before.source is table and before.recipe == recipe:
        return before
    return (yield from prepared_for(table, recipe))


def get_run(prepared: Prepared, settings: Settings, before: Run | None = None) -> Work[Run]:
    if before and before.prepared is prepared and before.fitted.settings == for_fitting(settings):
        fitted = before.fitted
    else:
        fitted = yield from fitted_for(prepared, settings)
    return Run(settings, fitted, (yield from result_for(fitted, settings)))


def analyse(table: Table, settings: Settings) -> Work[Run]:
    return (yield from get_run((yield from get_prepared(table, settings)), settings))
