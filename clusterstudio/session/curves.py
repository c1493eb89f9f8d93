"""The measures against k that the elbow view can switch between."""

from clusterstudio.core.fit import Curve
from clusterstudio.pipeline.measures import MEASURES, Unavailable
from clusterstudio.pipeline.recommending import Recommendation
from clusterstudio.session.state import State


def measure_helps(state: State) -> dict[str, str]:
    """The run's own curve comes first."""
    own = {state.curve.measure: MEASURES.get(state.curve.measure, "")} if state.curve else {}
    return own | MEASURES


def why_no_curve(state: State, measure: str) -> str | None:
    if state.curve and state.curve.measure == measure:
        return None
    refused = (one for one in state.found("measures") or () if isinstance(one, Unavailable))
    return next((one.reason for one in refused if one.measure == measure), None)


def shown_measure(state: State) -> str:
    chosen, helps = state.document.look.measure, measure_helps(state)
    return chosen if chosen in helps and not why_no_curve(state, chosen) else next(iter(helps))


def shown_curve(state: State) -> Curve | None:
    measure = shown_measure(state)
    curves = (state.curve, *(state.found("measures") or ()))
    return next((one for one in curves if isinstance(one, Curve) and one.measure == measure), None)


def recommendation(state: State) -> Recommendation | None:
    last = (state.found("measures") or (None,))[-1]
    return last if isinstance(last, Recommendation) else None
