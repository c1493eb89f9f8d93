"""The search for the best model, k and start.

Every cell of the BIC table gets a quick fit, and the leaders a thorough one. A cell's fit depends
on no other cell, so asking for the winning model and k by name gives the same clusters.
"""

from collections.abc import Sequence

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.steps import Work
from clusterstudio.data.ordering import count_distinct
from clusterstudio.methods.method import Problem
from clusterstudio.methods.mixtures.em import Run, row_work
from clusterstudio.methods.mixtures.models import MixtureOptions, Model, models_for
from clusterstudio.methods.mixtures.starts import Starter
from clusterstudio.methods.mixtures.terms import MOST_TILTED_COLUMNS, Rows
from clusterstudio.methods.pacing import side_by_side

Cell = tuple[Model, int]

SAMPLE_ROWS = 5000
FIRST_KS, MORE_KS, MOST_K = 9, 4, 100
FINALISTS = 4
QUICK, CAREFUL = 2e-5, 1e-6  # gains per row at which a fit stops
TRIAL_ITERATIONS, QUICK_ITERATIONS = 5, 100
EFFORT = 2e8  # a thorough fit makes about this much work, over a pass's, in extra attempts


class Search:
    def __init__(
        self, problem: Problem, rows: Rows, options: MixtureOptions, guarded: bool
    ) -> None:
        self.k, self.options, self.guarded = problem.k, options, guarded
        self.is_own_start = options.start != "best"
        self.rows = rows
        if not self.is_own_start and (kept := _sample(problem, rows)) is not None:
            problem = problem.take(kept)
            self.rows = Rows(rows.terms, problem.features.values)
        self.starter = Starter(problem, self.rows, options)
        self.d = len(rows.terms.numbers)
        self.models = models_for(options.model, self.d)
        self.bics: dict[Cell, float] = {}  # -inf where no fit held
        self._starts: dict[int, list[Ints]] = {}
        self._thorough: dict[Cell, Run | None] = {}

    def leader(self) -> Work[Run | None]:
        """The best run of the cell with the best BIC, if any has not collapsed."""
        if not self.bics:
            if self.options.noise or not self.is_own_start:
                yield from self.starter.find_isolated()
            yield from self._fill([self.k] if self.k else range(1, FIRST_KS + 1), self.models)
        while ranked := self._ranked():
            edge = max(k for _, k in self.bics)
            if not self.k and ranked[0][1] == edge < MOST_K:
                leading = list(dict.fromkeys(model for model, _ in ranked))[:FINALISTS]
                ks = range(edge + 1, min(edge + max(MORE_KS, edge // 3), MOST_K) + 1)
                yield from self._fill(ks, leading)
                if max(k for _, k in self.bics) > edge:
                    continue
            due = [cell for cell in ranked[:FINALISTS] if cell not in self._thorough]
            if not due:
                return self._thorough[ranked[0]]
            runs = yield from side_by_side([self._thorough_fit(*cell) for cell in due], "Refining")
            for cell, run in zip(due, runs, strict=True):
                self._thorough[cell], self.bics[cell] = run, run.bic if run else -np.inf
        return None

    def only_start(self) -> Work[Run | None]:
        """A run that has just begun, where the options leave nothing to search for."""
        options = self.options
        is_random = options.is_random and options.restarts > 1
        if not (self.is_own_start and self.k and len(self.models) == 1) or is_random:
            return None
        if options.noise:
            yield from self.starter.find_isolated()
        start = yield from self.starter.asked(self.k, 0)
        return (yield from self.begun(self.models[0], self.k, start))

    def strike(self, run: Run) -> None:
        self.bics[run.model, run.k] = -np.inf

    def begun(self, model: Model, k: int, start: Ints) -> Work[Run]:
        run = Run(self.rows, model, k, self.options, self.guarded)
        yield from run.begin(start)
        return run

    def _ranked(self) -> list[Cell]:
        """Among equals the simpler comes first, as the table was filled."""
        fitted = (cell for cell, bic in self.bics.items() if bic > -np.inf)
        return sorted(fitted, key=lambda cell: -round(self.bics[cell], 6))

    def _is_sound(self, model: Model, k: int) -> bool:
        is_wide = self.d > MOST_TILTED_COLUMNS and model.axes != "I" and len(self.models) > 1
        return len(self.rows) >= model.rows_needed(k, self.d) and not is_wide

    def _fill(self, ks: Sequence[int], models: Sequence[Model]) -> Work[None]:
        ks = [k for k in ks if count_distinct(self.rows.values, k) >= k]
        cells = [(model, k) for k in ks for model in models if self._is_sound(model, k)]
        if not cells and not self.bics:
            cells = [(models[0], ks[0])]
        ks = sorted({k for _, k in cells}, reverse=True)
        starts = yield from side_by_side([self._starts_for(k) for k in ks], "Finding starts")
        self._starts.update(zip(ks, starts, strict=True))
        if len(cells) == 1:
            self.bics[cells[0]] = np.inf  # straight to the thorough fit
            return
        works = [self._quick_bic(*cell) for cell in cells]
        bics = yield from side_by_side(works, "Comparing models")
        self.bics.update(zip(cells, bics, strict=True))

    def _starts_for(self, k: int) -> Work[list[Ints]]:
        """k-means, and the partitions that a shared and a free ellipse make of several starts."""
        starts = []
        if self.is_own_start:
            for number in range(self.options.restarts if self.options.is_random else 1):
                starts.append((yield from self.starter.asked(k, number)))
            return starts
        for number in range(4 if k > 1 else 1):
            if (found := (yield from self.starter.found(k, number))) is not None:
                starts.append(found)
        kept = starts[:1]
        for code in ("EEE", "VVV") if k > 1 else ():
            model = models_for(code, self.d)[0]
            if self.d > MOST_TILTED_COLUMNS or not self._is_sound(model, k):
                model = models_for(code[:2] + "I", self.d)[0]
            if run := (yield from self._best_of(model, k, starts, 2 * TRIAL_ITERATIONS, 30)):
                labels = run.labels.copy()
                kept.append(labels if run.is_complete else run.start)
        return list({start.tobytes(): start for start in kept}.values())

    def _best_of(
        self, model: Model, k: int, starts: Sequence[Ints], trial: int, most: int
    ) -> Work[Run | None]:
        """A few iterations from each start, then more for the best that does not collapse."""
        runs = []
        for start in starts:
            runs.append((yield from self.begun(model, k, start)))
            yield from runs[-1].settle(QUICK, trial)
        for run in sorted(runs, key=lambda run: -run.objective):
            yield from run.settle(QUICK, most)
            if not run.collapsed:
                return run
        return None

    def _quick_bic(self, model: Model, k: int) -> Work[float]:
        run = yield from self._best_of(
            model, k, self._starts[k], TRIAL_ITERATIONS, QUICK_ITERATIONS
        )
        return run.bic if run else -np.inf

    def _thorough_fit(self, model: Model, k: int) -> Work[Run | None]:
        runs: list[Run] = []

        def attempt(start: Ints | None) -> Work[None]:
            if start is not None:
                run = yield from self.begun(model, k, start)
                yield from run.settle(QUICK, QUICK_ITERATIONS)
                yield from run.settle(CAREFUL if not runs or _is_near(run, runs[0]) else QUICK, 300)
                runs.append(run)
                runs.sort(key=lambda run: (not run.is_complete, -round(run.objective, 6)))

        for start in self._starts[k]:
            yield from attempt(start)
        if runs and k > 1 and not self.is_own_start:
            work = self.rows.blocks.present.size * row_work(runs[0].components, self.rows.blocks)
            attempts = int(np.clip(EFFORT / work / 10, 2, 12))
            for number in range(attempts):
                yield from attempt((yield from self.starter.found(k, 4 + number)))
            for number in range(attempts):
                if not runs[0].collapsed:
                    yield from attempt((yield from self.starter.swapped(runs[0], number)))
        for run in runs:
            yield from run.settle(run.tolerance)
            if run.is_complete:
                return run
        return None


def _is_near(run: Run, best: Run) -> bool:
    return run.objective > best.objective - 2e-3 * len(run.rows) - 1


def _sample(problem: Problem, rows: Rows) -> Ints | None:
    """None where all rows are few enough, or a sample would lack what they hold."""
    size = max(SAMPLE_ROWS, SAMPLE_ROWS * (problem.k or 1) // MOST_K)
    if len(rows) <= size:
        return None
    kept = np.sort(np.random.default_rng(problem.seed).choice(len(rows), size, replace=False))
    numbers = rows.terms.numbers
    for flat in numbers[np.ptp(rows.values[kept][:, numbers], axis=0) == 0]:
        kept = np.union1d(kept, [rows.values[:, flat].argmin(), rows.values[:, flat].argmax()])
    enough = problem.k or 1
    return kept if count_distinct(rows.values[kept], enough) >= enough else None
