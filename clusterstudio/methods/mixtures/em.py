"""One run of EM: one model, one number of components, one start."""

import math
from functools import partial

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels import expectation as modes
from clusterstudio.kernels.covariances import Constraint
from clusterstudio.kernels.expectation import BLOCK, MOMENTS, WEIGHT, Blocks, Components, expect
from clusterstudio.kernels.maximisation import Rules, choose_dofs, maximise
from clusterstudio.kernels.threads import in_chunks
from clusterstudio.methods.mixtures.models import MixtureOptions, Model
from clusterstudio.methods.mixtures.terms import Rows

FITTING = Step("Fitting the mixture")
_TASK_WORK = 16_000_000  # multiplications, a few milliseconds
_TASKS_A_STEP = 16
_FIRST_DOFS = (10.0, 5.0, 20.0)
_NO_DETAILS = np.zeros((0, 0))


def row_work(components: Components, blocks: Blocks) -> int:
    k, d, w = components.whiteners.shape
    return k * (d * (w + 6) + 16 * blocks.levels.shape[1] + 40 + 100 * (len(components.dofs) > 0))


def pass_over(
    blocks: Blocks,
    components: Components,
    assignment: int,
    wanted: int,
    labels: Ints,
    details: Floats = _NO_DETAILS,
) -> Work[tuple[float, Floats]]:
    """The log-likelihood and the sums of all rows; see `expect`."""
    k, d, w = components.whiteners.shape
    shape = (k + 1, MOMENTS + d + d * w + components.log_shares.shape[1])

    def some(first: int, last: int) -> tuple[float, Floats]:
        part = np.empty(shape)
        return expect(
            blocks, components, first, last, assignment, wanted, labels, part, details
        ), part

    count, size = len(blocks.present), _TASK_WORK // (BLOCK * row_work(components, blocks)) + 1
    if count <= size:
        return some(0, count)
    likelihood, sums = 0.0, np.zeros(shape)
    for first in range(0, count, size * _TASKS_A_STEP):
        last = min(count, first + size * _TASKS_A_STEP)
        for more, part in in_chunks(some, last, size, first):
            likelihood += more
            sums += part
        yield FITTING
    return likelihood, sums


class Run:
    """After `begin` and each `step`, the labels and likelihood are those of the parameters."""

    def __init__(
        self, rows: Rows, model: Model, k: int, options: MixtureOptions, guarded: bool = True
    ) -> None:
        self.model, self.k, self.options, self.guarded = model, k, options, guarded
        d, levels = len(rows.terms.numbers), len(rows.terms.level_values)
        w = 1 if model.axes == "I" else d
        self.components = Components(
            np.zeros((k, d)),
            np.zeros((k, d, w)),
            np.zeros(k + 1),
            np.tile(_FIRST_DOFS, (k if options.heavy_tails and d else 0, 1)),
            np.zeros((k, levels)),
        )
        self.covariances, self.proportions = np.zeros((k, d, w)), np.zeros(k + 1)
        # Whole matrices will do where shape and axes are both shared or both free.
        frames = 0 if model.axes in ("I", model.shape) else k if model.axes == "V" else 1
        axes = np.tile(np.eye(d), (frames, 1, 1)) if frames else np.zeros((0, d, d))
        self.constraint = Constraint(model.volume == "E", model.shape != "V", np.ones(k), axes)
        self.start: Ints = np.zeros(0, np.int32)
        self._use(rows)

    def _use(self, rows: Rows) -> None:
        self.rows, terms, options = rows, rows.terms, self.options
        _, d, w = self.covariances.shape
        scatter = np.zeros((0, w))
        if options.prior and d:
            scatter = (rows.covariance if w > 1 else rows.variances[:, None]) / self.k ** (2 / d)
        self.rules = Rules(
            self.model.shape == "I",
            options.hard,
            rows.log_noise if options.noise else -math.inf,
            float(np.log(terms.stretch).sum()),
            rows.floors if self.guarded else np.zeros(d),
            self.model.few_rows(d) if self.guarded else 0.0,
            rows.mean if options.prior else np.zeros(d),
            np.ascontiguousarray(scatter),
            terms.level_counts,
            terms.level_weights,
        )
        self._labels = np.zeros(rows.blocks.present.size, np.int32)
        self.likelihood = self.objective = -math.inf  # the objective includes the log prior
        self.gain, self.iterations, self.collapsed = math.inf, 0, False

    @property
    def labels(self) -> Ints:
        """From 0, with k for noise."""
        return self._labels[: len(self.rows)]

    @property
    def is_complete(self) -> bool:
        """Whether every component is the likeliest for some row."""
        return not self.collapsed and all(np.bincount(self.labels, minlength=self.k)[: self.k])

    @property
    def n_parameters(self) -> int:
        k, d = self.components.means.shape
        terms = self.rows.terms
        each = d + len(terms.level_values) - len(terms.categories)
        free = k * each + self.model.covariance_parameters(k, d) + len(self.components.dofs)
        return free + (0 if self.options.hard else k - 1) + 2 * self.options.noise

    @property
    def bic(self) -> float:
        return 2 * self.likelihood - self.n_parameters * math.log(len(self.rows))

    @property
    def tolerance(self) -> float:
        """The gain per row at which a run has converged."""
        return min(max(1e-13 * len(self.rows), 1e-11), 1e-8)

    def has_settled(self, tolerance: float) -> bool:
        return self.gain <= (1e-12 if self.options.hard else tolerance) * len(self.rows)

    def is_running(self, tolerance: float, most: float = math.inf) -> bool:
        spent = self.iterations >= min(most, self.options.max_iter)
        return not (self.collapsed or spent or self.has_settled(tolerance))

    def begin(self, start: Ints) -> Work[None]:
        """An M-step on labels from 0. Rows labelled k are noise, or ignored if there is none."""
        self.start, rows, (k, d, w) = start, self.rows, self.covariances.shape
        self.labels[:] = start
        # Any member is near enough to the mean for the moments to keep their digits.
        members = np.zeros(k + 1, np.int64)
        members[start] = np.arange(len(start))
        self.components.means[:] = rows.terms.numbers_of(rows.values[members[:k]])
        _, self._sums = yield from self._pass(modes.LABELLED, modes.MOMENT_SUMS)
        if len(self.constraint.axes) == 1 < k and self._sums[:k, WEIGHT].all():
            firsts, seconds = np.split(self._sums[:k, MOMENTS : MOMENTS + d + d * w], [d], axis=1)
            pooled = seconds.sum(0).reshape(d, d) - firsts.T / self._sums[:k, WEIGHT] @ firsts
            self.constraint.axes[0] = np.linalg.eigh(pooled, UPLO="L")[1].T
        # A level that a starting cluster lacks could otherwise never enter it.
        yield from self._update(1.0)
        self.objective, self.gain = -math.inf, math.inf

    def move_to(self, rows: Rows) -> Work[None]:
        """Go on from the present parameters with other rows."""
        self._use(rows)
        yield from self._measure(0.0)
        self.objective, self.gain = -math.inf, math.inf

    def step(self) -> Work[None]:
        self.iterations += 1
        return self._update(float(self.options.prior))

    def settle(self, tolerance: float, most: float = math.inf) -> Work[None]:
        while self.is_running(tolerance, most):
            yield from self.step()
            yield FITTING

    def _update(self, smoothing: float) -> Work[None]:
        estimates = self.components, self.covariances, self.proportions
        log_prior = maximise(self._sums, self.rules, self.constraint, smoothing, *estimates)
        if math.isnan(log_prior):
            self.collapsed, self.likelihood, self.objective = True, -math.inf, -math.inf
            return
        yield from self._measure(log_prior)

    def _measure(self, log_prior: float) -> Work[None]:
        measure = partial(self._pass, modes.HARD if self.options.hard else modes.SOFT)
        if len(self.components.dofs):
            choose_dofs((yield from measure(modes.TAIL_SUMS))[1], self.components)
        self.likelihood, self._sums = yield from measure(modes.MOMENT_SUMS)
        objective = self.likelihood + log_prior
        self.gain, self.objective = objective - self.objective, objective

    def _pass(self, assignment: int, wanted: int) -> Work[tuple[float, Floats]]:
        return pass_over(self.rows.blocks, self.components, assignment, wanted, self._labels)
