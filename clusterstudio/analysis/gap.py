"""The gap statistic (Tibshirani, Walther and Hastie, 2001): W against that of an even box."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.scaling import principal_axes
from clusterstudio.kernels.lloyd import descend
from clusterstudio.methods.method import Problem
from clusterstudio.methods.pacing import side_by_side

STAGE = "Comparing with evenly spread rows"
_PLAINLY_HIGHER = 3.0  # standard errors
_ITERATIONS = 20
_START_WORK = 30_000  # cells of the table, over all the starts at one k

Spreads = Callable[[Problem, Ints], Work[Floats]]  # W of a problem's rows at each of some ks


@dataclass(frozen=True, eq=False)
class Gap:
    expected: Floats  # the mean log W of the boxes
    gaps: Floats
    errors: Floats


def gap_statistic(
    problem: Problem, ks: Ints, observed: Floats, spreads: Spreads, boxes: int
) -> Work[Gap]:
    """`observed` is the rows' own W at each k; `spreads` clusters a box as they were clustered."""
    values = problem.features.values
    middle = values.mean(axis=0)
    axes, shares = principal_axes(values - middle, min(values.shape))
    axes = axes[:, shares > 1e-12]
    turned = (values - middle) @ axes
    low, high = turned.min(axis=0), turned.max(axis=0)

    def of_box(number: int) -> Work[Floats]:
        rng = np.random.default_rng([problem.seed, number])
        even = rng.uniform(low, high, turned.shape) @ axes.T + middle
        box = replace(
            problem,
            features=replace(problem.features, values=even),
            space=replace(problem.space, points=np.ascontiguousarray(problem.space.embed(even))),
            seed=int(rng.integers(2**32)),
        )
        return (yield from spreads(box, ks))

    found = yield from side_by_side([of_box(number) for number in range(boxes)], STAGE)
    logs, own = (np.log(np.where(each > 0, each, np.nan)) for each in (np.array(found), observed))
    expected = logs.mean(axis=0)
    return Gap(expected, expected - own, logs.std(axis=0, ddof=1) * np.sqrt(1 + 1 / boxes))


def gap_pick(gaps: Floats, errors: Floats) -> int:
    """The first place within one error of the first peak, as R's firstSEmax.

    A peak that a later gap plainly exceeds is passed over, or many groups would never be reached.
    """
    gaps = np.nan_to_num(gaps, nan=-np.inf)
    is_peak = gaps >= np.r_[gaps[1:], -np.inf]
    peak = (is_peak & (gaps + _PLAINLY_HIGHER * np.nan_to_num(errors) >= gaps.max())).argmax()
    return int((gaps >= gaps[peak] - np.nan_to_num(errors[peak])).argmax())


def kmeans_spreads(problem: Problem, ks: Ints) -> Work[Floats]:
    """Euclidean k-means, quickly: in a box every start ends near the best, unless rows are few."""
    points, rng = problem.space.points, np.random.default_rng(problem.seed)
    labels, spreads = np.empty(len(points), np.int32), np.full(len(ks), np.inf)
    starts = int(np.clip(_START_WORK // points.size, 1, 10))
    for at, k in enumerate(ks.tolist()):
        tries = 0
        while tries < starts or (spreads[at] == np.inf and tries < 20):
            centers = points[rng.choice(len(points), k, replace=False)]
            spreads[at] = min(spreads[at], descend(points, centers, labels, _ITERATIONS, np.inf)[0])
            tries += 1
        yield Step(STAGE)
    return np.where(spreads < np.inf, spreads, np.nan)
