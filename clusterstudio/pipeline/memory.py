"""A method that cannot fit in memory is refused before it allocates."""

from typing import Any

import psutil

from clusterstudio.core.errors import DataError
from clusterstudio.core.notes import Fix
from clusterstudio.core.words import count, listing
from clusterstudio.methods.method import Method, Problem

_ALWAYS_FITS = 2**27
TWO_STAGE = Fix("Approximate in two stages", {"two_stage": True})


def check_memory(problem: Problem, method: Method, parameters: Any, *ways_out: Fix) -> None:
    needed = method.memory(problem, parameters)
    if needed < _ALWAYS_FITS:
        return
    free = psutil.virtual_memory().available
    if needed > 0.9 * free:
        fixes = [*ways_out, *(Fix(*way) for way in method.lighter(parameters).items())]
        flat = (", ".join(f"{k}={v}" for k, v in fix.options.items()) for fix in fixes)
        instead = listing([*flat, "fewer rows"], most=6, joint="or")
        raise DataError(
            f"With these settings, {count(len(problem.space), 'row')} need {needed / 1e9:,.1f} GB "
            f"of memory, and {free / 1e9:,.1f} GB is free. Use {instead}.",
            fixes,
        )
