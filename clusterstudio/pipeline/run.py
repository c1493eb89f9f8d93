"""The stages in order. A stage whose inputs have not changed is taken from the run before."""

from dataclasses import dataclass

from clusterstudio.core.result import Result
from clusterstudio.core.steps import Work
from clusterstudio.core.table import Table
from clusterstudio.pipeline.concluding import result_for
from clusterstudio.pipeline.fitting import Fitted, fitted_for, for_fitting, with_min_size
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

    @property
    def is_preview(self) -> bool:
        return self.fitted.is_preview

    def has_fit_for(self, settings: Settings) -> bool:
        return not self.is_preview and for_fitting(settings) == self.fitted.settings

    def is_recut_by(self, settings: Settings) -> bool:
        """Whether these settings only move the cut, which is quick enough for a drag."""
        fit = self.fitted.fit
        if fit.tree is None or fit.refines_cut or settings.inside or not self.has_fit_for(settings):
            return False
        # Outside the Euclidean distance, only whole branches have their spreads at hand.
        has_noise = self.fitted.spreads is None or (settings.parameters.min_size or 1) > 1
        return self.prepared.space.is_euclidean or not has_noise


def get_prepared(
    table: Table, settings: Settings, before: Prepared | None = None
) -> Work[Prepared]:
    recipe = recipe_for(table, settings)
    if before is not None and before.source is table and before.recipe == recipe:
        return before
    return (yield from prepared_for(table, recipe))


def get_run(prepared: Prepared, settings: Settings, before: Run | None = None) -> Work[Run]:
    if before and before.prepared is prepared and before.has_fit_for(settings):
        fitted = with_min_size(before.fitted, settings)
    else:
        fitted = yield from fitted_for(prepared, settings)
    return Run(settings, fitted, (yield from result_for(fitted, settings)))


def analyse(table: Table, settings: Settings) -> Work[Run]:
    return (yield from get_run((yield from get_prepared(table, settings)), settings))
