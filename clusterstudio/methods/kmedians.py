"""k-medians: centres that keep the sum of distances low, which outliers barely move."""

from dataclasses import replace

from clusterstudio.core.arrays import Ints
from clusterstudio.core.fit import Fit
from clusterstudio.core.steps import Work
from clusterstudio.methods.alternation import Alternation
from clusterstudio.methods.averages import medians, spatial_medians
from clusterstudio.methods.descent import Centers
from clusterstudio.methods.method import Problem
from clusterstudio.methods.partition import partition, partitioning_method
from clusterstudio.methods.partition_starts import Starts


class MedianAlternation(Alternation):
    power = 1
    measure = "sum of distances"
    only_falls = True

    def of_labels(self, labels: Ints) -> Work[Centers]:
        return medians(self.problem.features, labels, self.k)

    def move(self, centers: Centers, labels: Ints) -> Work[Centers]:
        """Column medians minimise Manhattan distances; Euclidean ones need the spatial median."""
        space = self.space
        if not (space.is_euclidean and space.restore):
            return (yield from self.of_labels(labels))
        moved = yield from spatial_medians(space.points, labels, self.as_points(centers))
        return space.restore(moved)


def kmedians(problem: Problem, starts: Starts) -> Work[Fit]:
    outcome, fit = yield from partition(MedianAlternation(problem), starts)
    return replace(
        fit,
        centers=outcome.centers,
        objective=outcome.objective,
        objective_name="Sum of distances to the medians",
    )


KMEDIANS = partitioning_method(
    "kmedians",
    "k-medians",
    "Finds compact groups about their medians, which outliers barely move; it is at its best with "
    "Manhattan distance. It misleads when groups are long or nested.",
    "Bradley, Mangasarian and Street (1997), Advances in Neural Information Processing Systems 9; "
    "Vardi and Zhang (2000), PNAS 97",
    Starts,
    kmedians,
)
