"""Are there groups, and how many?"""

from typing import Any

from clusterstudio.api.clustering import table_from
from clusterstudio.core.steps import finish
from clusterstudio.pipeline.run import get_prepared
from clusterstudio.pipeline.settings import settings_from, split_reading
from clusterstudio.pipeline.verdict import Verdict, verdict_for


def assess(data: Any, **options: Any) -> Verdict:
    """Takes the data and options of `cluster`; the columns, scaling and distance are what count."""
    reading, options = split_reading(options)
    settings = settings_from(options)
    prepared = finish(get_prepared(finish(table_from(data, reading)), settings))
    return finish(verdict_for(prepared, settings.seed))
