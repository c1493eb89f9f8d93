"""The partitions from which EM begins, each set by the rows, the seed, k and its number."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import Work, quietly
from clusterstudio.distances.minkowski import EUCLIDEAN
from clusterstudio.distances.space import Space, unchanged
from clusterstudio.kernels import metric as codes
from clusterstudio.methods.kmeans import kmeans
from clusterstudio.methods.lloyd import Lloyd
from clusterstudio.methods.method import Problem
from clusterstudio.methods.mixtures.em import Run
from clusterstudio.methods.mixtures.fitted import memberships_in
from clusterstudio.methods.mixtures.models import MixtureOptions
from clusterstudio.methods.mixtures.terms import MOST_TILTED_COLUMNS, Rows
from clusterstudio.methods.nearest import rank_centers
from clusterstudio.methods.partition import partition
from clusterstudio.methods.partition_starts import CHOOSING, Starts

_TRIMMED = 0.1
_LANDMARKS = 256
_CODE_LENGTH = 16
_LLOYD_ITERATIONS = 15


class Starter:
    """Labels run from 0, and k marks isolated rows, which begin as noise or are left aside."""

    def __init__(self, problem: Problem, rows: Rows, options: MixtureOptions) -> None:
        self.problem, self.rows, self.options = problem, rows, options
        self.crowded: Mask = np.ones(len(rows), bool)

    def find_isolated(self) -> Work[None]:
        """The tenth of the rows that lie farthest from their second nearest landmark."""
        points, n = self._views[0], len(self.rows)
        landmarks = points[:: n // _LANDMARKS + 1].copy()
        ranking = yield from rank_centers(_euclidean(points), landmarks, 2, CHOOSING)
        self.crowded = ranking.far <= np.quantile(ranking.far, 1 - _TRIMMED, method="lower")
        if self.options.noise and self.crowded.all():
            self.crowded[ranking.far.argmax()] = False

    def asked(self, k: int, number: int) -> Work[Ints]:
        """Each row with the nearest centre of the start that the user chose."""
        problem = replace(self.problem, k=k, seed=self.problem.seed + number)
        fit = yield from quietly(kmeans(problem, Starts(self.options.start, max_iter=1)), CHOOSING)
        assert fit.labels is not None
        if not self.options.noise:
            return fit.labels
        keeps_cluster = np.bincount(fit.labels[self.crowded], minlength=k) > 0
        return np.where(~self.crowded & keeps_cluster[fit.labels], k, fit.labels)

    def found(self, k: int, number: int) -> Work[Ints | None]:
        """k-means in one view after another; later starts are rougher, and so more varied."""
        points = self._views[number % len(self._views)]
        trims = self.options.noise or (number % 4 == 3) != self.options.heavy_tails
        kept = np.flatnonzero(self.crowded if trims else np.ones(len(points), bool))
        if len(kept) < k:
            return None
        if k == 1:
            return (~self.crowded & trims).astype(np.int32)
        seed = int(np.random.SeedSequence([self.problem.seed, k, number]).generate_state(1)[0])
        features = self.problem.features.take(kept)
        problem = Problem(features, EUCLIDEAN, _euclidean(points[kept]), k, seed)
        if number < 2 * len(self._views):
            starts = Starts(
                "k-means++", restarts=3 if number == 0 else 1, max_iter=_LLOYD_ITERATIONS
            )
        else:
            starts = Starts("k-means++" if number % 2 else "random", max_iter=1)
        try:
            outcome, _ = yield from quietly(partition(Lloyd(problem), starts), CHOOSING)
        except DataError:  # too few distinct rows
            return None
        labels = np.full(len(points), k, np.int32)
        labels[kept] = outcome.labels
        return labels

    def swapped(self, run: Run, number: int) -> Work[Ints | None]:
        """The run's labels, with a component that is little missed used to split another."""
        k, rng = run.k, np.random.default_rng([self.problem.seed, run.k, number])
        shares = (yield from memberships_in(run.components, self.rows))[0].copy()
        sizes = np.bincount(run.labels, minlength=k + 1)[:k]
        luck = np.exp(rng.normal(0, min(0.4 * number, 2.0), (2, k)))
        missed = -np.log(np.maximum(1 - shares[:, :k], 1e-6)).sum(axis=0)
        idle = int((missed * luck[0]).argmin())
        shares[:, idle] = -1.0
        labels = shares[:, : k + self.options.noise].argmax(axis=1).astype(np.int32)
        points = self._views[number % len(self._views)]
        spreads = [points[run.labels == c].var(axis=0).sum() if sizes[c] else 0 for c in range(k)]
        wide = np.where(np.arange(k) == idle, -1.0, sizes * np.array(spreads) * luck[1]).argmax()
        members = np.flatnonzero(labels == wide)
        if len(members) < 2:
            return None
        offsets = points[members] - points[members].mean(axis=0)
        direction = offsets[rng.integers(len(members))]
        for _ in range(3 * (number % 2 == 0)):  # toward the longest axis
            direction = np.einsum("ij,i->j", offsets, np.sign(_along(offsets, direction)))
        labels[members[_along(offsets, direction) > 0]] = idle
        return labels

    @cached_property
    def _views(self) -> list[Floats]:
        """The rows as scaled; then with their correlations taken out, wholly and by half."""
        numbers, terms = self.rows.numbers, self.rows.terms
        views = [numbers]
        if 1 < numbers.shape[1] < min(len(numbers) / 2, MOST_TILTED_COLUMNS):
            standard = (numbers - self.rows.mean) / np.sqrt(self.rows.variances)
            variances, axes = np.linalg.eigh(np.cov(standard, rowvar=False))
            real = variances > 1e-9
            turned = np.einsum("ij,jk->ik", standard, axes[:, real])
            views += [turned / variances[real] ** power for power in (0.5, 0.25)]
        if not len(terms.categories):
            return views
        marks = []
        for own in terms.levels_of(self.rows.values).T:
            count = int(terms.level_counts[own[0]])
            table = np.eye(count) if count <= _CODE_LENGTH else _random_codes(count)
            first = np.flatnonzero(terms.level_owners == terms.level_owners[own[0]])[0]
            marks.append(table[own - first] * np.sqrt(terms.level_weights[first]))
        return [np.hstack([view, *marks]) for view in views]


def _along(offsets: Floats, direction: Floats) -> Floats:
    return np.einsum("ij,j->i", offsets, direction)


def _random_codes(count: int) -> Floats:
    """Nearly as far from each other as indicator columns, in far fewer columns."""
    return np.random.default_rng(0).choice([-1.0, 1.0], (count, _CODE_LENGTH)) / _CODE_LENGTH**0.5


def _euclidean(points: Floats) -> Space:
    return Space(unchanged(points), codes.metric(codes.EUCLIDEAN), unchanged, unchanged)
