"""The search for the best optimum: many short runs on a sample, fewer and longer ones, and one on all the rows."""

import itertools
import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulations.em import OutsideModel, Run, run_em
from simulations.mixtures.family import Family, Steps
from simulations.mixtures.rows import Rows
from simulations.mixtures.sample import choose, is_small, pooled

MAX_STARTS, MIN_STARTS = 100, 4
_LEAST_BUDGET = 3e8
_BUDGET_IN_PASSES = 8
"""The starts get this many passes' worth of multiplications, or `_LEAST_BUDGET` if that is more."""
_STEP_OVERHEAD = 1e5
_STEPS_PER_START = 24
_ROUNDS = ((6, 0.4), (14, 0.4), (30, 0.3))
"""Plain steps for every run still in the race, and the share of the runs that go on."""
_FINALISTS = 3
_GROWTH = 8
_OUTLIERS = 200
_OUTLYING = 12
"""Nats by which a row must score under nearly all the sample, to suggest a cluster that the sample missed."""

SINGULAR = (
    "A component's covariance became singular, as it does on repeated rows or a constant column. "
    "Leave reg_covar at its default, or make it positive."
)


@dataclass
class Search:
    family: Family
    rows: Rows
    rng: np.random.Generator
    tol: float
    max_iter: int
    accelerate: bool
    on_pass: Callable[[str], None] | None = None

    def _steps(self, rows: Rows) -> Steps:
        steps = self.family.steps(rows)
        if not (on_pass := self.on_pass):
            return steps

        def expect(theta: Any) -> tuple[float, Any]:
            objective, statistics = steps.expect(theta)
            on_pass(f"objective {objective:.6f} on {rows.count:,} rows")
            return objective, statistics

        return Steps(expect, steps.maximise)

    def _resume(self, steps: Steps, run: Run, passes: int, tol: float, accelerate: bool) -> Run | None:
        """None if the run ends in a singular covariance."""
        passes = min(passes, self.max_iter - run.passes)
        try:
            more = run_em(*steps, run.parameters, tol=tol, max_iter=passes, accelerate=accelerate and self.accelerate)
        except OutsideModel:
            return None
        return Run(more.parameters, run.trace[:-1] + more.trace, run.passes + more.passes, more.converged)

    def finish(self, start: Any) -> Run:
        """One run on all the rows."""
        return self._finish(self._steps(self.rows), [_fresh(start)])

    def _finish(self, steps: Steps, runs: list[Run]) -> Run:
        for run in runs:
            if finished := self._resume(steps, run, self.max_iter, self.tol, True):
                return finished
        raise ValueError(SINGULAR)

    def best(self, x: Any, weights: Any, size: int, count: int | None, adjust: Callable[[Any], Any]) -> Run:
        """Search from the sample `x` of about `size` rows, with `count` starts that `adjust` may overwrite in part."""
        with ExitStack() as stack:

            def as_rows(x: Any, weights: Any) -> Rows:
                return stack.enter_context(Rows(*pooled(x, weights), self.family.work, self.family.size))

            sample = as_rows(x, weights)
            steps, runs = self._race(sample, count, adjust)
            if is_small(self.rows, size):
                return self._finish(steps, runs)

            missed = self._missed_rows(runs[0].parameters, sample)
            if len(missed):
                own = np.ones(len(missed)) if self.rows.weights is None else self.rows.weights[missed]
                own = own * sample.total_weight / self.rows.total_weight
                sample = as_rows(np.vstack([x, self.rows.take(missed)]), np.r_[weights, own])
                _, runs = self._race(sample, count, adjust, runs[:1])
            # Optima that the sample cannot tell apart meet again on a larger one.
            while len(runs := self._rivals(runs)) > 1 and not is_small(self.rows, size := size * _GROWTH):
                indices, weights = choose(self.rows, size, self.rng)
                sample = as_rows(self.rows.take(indices), weights)
                starts = [_fresh(self.family.widen(run.parameters)) for run in runs]
                runs = self._ranked(self._steps(sample), sample, starts, 20, 0.1, True, _FINALISTS) or runs[:1]
        return self._finish(self._steps(self.rows), [_fresh(self.family.widen(run.parameters)) for run in runs])

    def _race(
        self, sample: Rows, count: int | None, adjust: Callable[[Any], Any], seeded: Iterable[Run] = ()
    ) -> tuple[Steps, list[Run]]:
        family, steps = self.family, self._steps(sample)
        unit = min(1.0, sample.total_weight / sample.count)
        if count is None:
            budget = max(_LEAST_BUDGET, _BUDGET_IN_PASSES * self.rows.count * family.work)
            cost = _STEPS_PER_START * (sample.count * family.work + 30 * family.size + _STEP_OVERHEAD)
            count = 1 if family.components == 1 else int(np.clip(budget / cost, MIN_STARTS, MAX_STARTS))
        starts = itertools.islice(family.starts(sample, self.rng), count)
        runs: Any = itertools.chain((_fresh(run.parameters) for run in seeded), map(_fresh, map(adjust, starts)))
        for passes, share in _ROUNDS:
            count = max(_FINALISTS, math.ceil(count * share))
            runs = self._ranked(steps, sample, runs, passes, 1e-2 * unit, False, count)
        runs = self._ranked(steps, sample, runs, 200, 1e-2 * unit, True, _FINALISTS)
        if not runs:
            raise ValueError(SINGULAR)
        return steps, runs

    def _ranked(
        self, steps: Steps, sample: Rows, runs: Iterable[Run], passes: int, tol: float, accelerate: bool, keep: int
    ) -> list[Run]:
        """Take each run further. Returns the best `keep`, without repeats, and flawed ones only if all are."""
        resumed = (run if run.converged else self._resume(steps, run, passes, tol, accelerate) for run in runs)
        ordered = sorted(filter(None, resumed), key=lambda run: -run.trace[-1])
        distinct = [
            run
            for run, better in zip(ordered, [None, *ordered], strict=False)
            if better is None or not (better.converged and run.converged) or better.trace[-1] - run.trace[-1] > tol
        ]
        sound = (run for run in distinct if not self.family.is_flawed(run.parameters, sample))
        return list(itertools.islice(sound, keep)) or distinct[:keep]

    def _rivals(self, runs: list[Run]) -> list[Run]:
        """The runs within sampling noise of the best, but at another optimum."""
        return [runs[0], *(run for run in runs[1:] if 0.1 < runs[0].trace[-1] - run.trace[-1] < 20)]

    def _missed_rows(self, theta: Any, sample: Rows) -> Any:
        score = self.family.scorer(theta)
        if score is None:
            return []
        threshold = np.quantile(sample.map(score, (), float), 0.001) - _OUTLYING
        return np.sort(self.rows.lowest(score, threshold, _OUTLIERS)[:, 1].astype(np.intp))


def _fresh(start: Any) -> Run:
    return Run(start, [], 0, False)
