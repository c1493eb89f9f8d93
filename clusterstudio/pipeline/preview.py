"""A quick, rough result to look at while the exact one is on its way."""

import math

from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import Work
from clusterstudio.distances.space import Space
from clusterstudio.methods.nearest import pair_work
from clusterstudio.pipeline.concluding import result_for
from clusterstudio.pipeline.fitting import fitted_for
from clusterstudio.pipeline.memory import check_memory
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.settings import Settings
from clusterstudio.pipeline.two_stage import GROUPS, reduces

_WORTH_A_PREVIEW = 1.0  # seconds
_FIRST_STAGE_SECONDS = 0.3
_FEWEST_GROUPS, _MOST_GROUPS = 100, 1_000
_USUAL_K = 8


def preview_run(prepared: Prepared, settings: Settings) -> Work[Run] | None:
    """None where the exact run should be quick, or will be refused for want of memory.

    The preview ignores edits, whose numbers belong to the exact result. It may be refused where
    the exact run is not, so a refusal here means only that there is no preview.
    """
    space, method = prepared.space, settings.record
    affordable = int(_FIRST_STAGE_SECONDS / (len(space) * _seconds_a_pair(space)))
    size = min(max(affordable, _FEWEST_GROUPS), _MOST_GROUPS)
    problem = prepared.problem(settings.k, settings.seed)
    if not reduces(problem, 2 * size) or (settings.k or 0) > size // 2:
        return None
    if expected_seconds(prepared, settings) < _WORTH_A_PREVIEW:
        return None
    try:
        if not settings.two_stage:
            check_memory(problem, method, settings.parameters)
    except DataError:
        return None
    return _rough_run(prepared, settings, size)


def _rough_run(prepared: Prepared, settings: Settings, size: int) -> Work[Run]:
    plain = settings.unedited()
    fitted = yield from fitted_for(prepared, plain, preview_size=size)
    return Run(settings, fitted, (yield from result_for(fitted, plain)))


def _seconds_a_pair(space: Space) -> float:
    return pair_work(space) * (4e-11 if space.is_euclidean else 2e-10)


def expected_seconds(prepared: Prepared, settings: Settings) -> float:
    """The time of the exact run on two cores, to within a factor of a few."""
    space, k = prepared.space, settings.k or _USUAL_K
    (n, d), pair = space.points.shape, _seconds_a_pair(space)
    if settings.two_stage:
        return n * GROUPS * pair
    all_pairs = n * n * (pair + 3e-9)
    if settings.record.k_comes_from in ("cut", "data"):
        linkage = getattr(settings.parameters, "linkage", "single")
        has_index = settings.method != "divisive" and linkage in ("auto", "ward", "single", "genie")
        if has_index and space.is_euclidean:  # the index prunes less as columns are added
            return n * 3e-6 + n * min(n, 64 * math.exp(min(d, 50) / 1.9)) * 2 * pair
        return all_pairs * (4 if settings.method == "divisive" else 1)
    if settings.method == "kmedoids":
        return all_pairs * k
    if settings.method == "kmeans":
        return n * k * pair * 300
    return n * k * pair * 3_000
