"""The search for the best optimum: many short runs on a sample, fewer and longer ones, and one on all the rows."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulations.em import OutsideModel, Run, run_em
from simulations.mixtures.family import Family, Steps
from simulations.mixtures.kernels.tiles import POSTERIORS, SCORES
from simulations.mixtures.rows import Rows
from simulations.mixtures.sample import choose, is_small, pooled

MAX_STARTS, MIN_STARTS = 100, 4
_LEAST_BUDGET = 3e8
_BUDGET_IN_PASSES = 8
"""The starts get this many passes' worth of multiplications, or `_LEAST_BUDGET` if that is more."""
_STEP_OVERHEAD = 1e5
_STEPS_PER_START = 24
_ROUNDS = ((6, 0.5), (20, 0.4), (50, 0.3))
"""Plain steps in all for every run still in the race, and the share of the runs that go on."""
_FIRST_BATCH = 14
_FINALISTS = 3
_GROWTH = 8
_OUTLIERS = 200
_OUTLYING = 3
"""Nats by which a row must score under the sample's tail, carried on twice as far, to suggest a cluster that the sample missed."""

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
        """Take a run to `passes` in all. None if it ends in a singular covariance."""
        passes = max(0, min(passes, self.max_iter) - run.passes)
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
                return stack.enter_context(Rows(x, weights, self.family.work, self.family.size))

            sample = as_rows(x, weights)
            steps, runs = self._race(sample, count, adjust)
            if is_small(self.rows, size):
                return self._finish(steps, runs)

            missed = self._missed_rows(runs[0].parameters, sample)
            if len(missed):
                own = np.ones(len(missed)) if self.rows.weights is None else self.rows.weights[missed]
                own = own * sample.total_weight / self.rows.total_weight
                sample = as_rows(*pooled(np.vstack([x, self.rows.take(missed)]), np.r_[weights, own]))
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
        tol, is_auto = 1e-2 * min(1.0, sample.total_weight / sample.count), count is None
        if count is None:
            budget = max(_LEAST_BUDGET * family.ruggedness, _BUDGET_IN_PASSES * self.rows.count * family.work)
            cost = _STEPS_PER_START * (sample.count * family.work + 30 * family.size + _STEP_OVERHEAD)
            count = 1 if family.components == 1 else int(np.clip(budget / cost, MIN_STARTS, MAX_STARTS))
        starts = map(_fresh, map(adjust, family.starts(sample, self.rng)))
        runs = [_fresh(run.parameters) for run in seeded] + list(itertools.islice(starts, min(count, _FIRST_BATCH)))
        runs = [self._resume(steps, run, _ROUNDS[0][0], tol, False) for run in runs]
        if is_auto and _is_unanimous(runs, tol):
            best = max(filter(None, runs), key=lambda run: run.trace[-1])
            if not family.is_flawed(best.parameters, sample):
                return steps, [best]

        keep, ranked = count, itertools.chain(filter(None, runs), itertools.islice(starts, count - min(count, _FIRST_BATCH)))
        rounds = []
        for passes, share in _ROUNDS:
            keep = max(_FINALISTS, math.ceil(keep * share))
            rounds.append(ranked := self._ranked(steps, sample, ranked, passes, tol, False, keep))
        ranked = self._ranked(steps, sample, ranked, 200, tol, True, _FINALISTS)
        if not ranked or family.is_flawed(ranked[0].parameters, sample):
            # The leaders led only because they were collapsing, so those that they beat get their turn.
            beaten = [_fresh(run.parameters) for run in rounds[0][::-1][:_FIRST_BATCH]]
            ranked = self._ranked(steps, sample, [*beaten, *ranked], 60, tol, True, _FINALISTS)
        if not ranked:
            raise ValueError(SINGULAR)
        return steps, self._rearranged(steps, sample, ranked, max(count // 7, min(family.components // 2, 8)) * is_auto, tol)

    def _rearranged(self, steps: Steps, sample: Rows, runs: list[Run], patience: int, tol: float) -> list[Run]:
        """Move a component from where two overlap to split another, until `patience` such moves in a row have failed.

        Fresh starts seldom put every one of many components right, but often all but one (Ueda and others 2000).
        """
        failures, k = 0, self.family.components
        for _ in range(5 * patience if k > 2 else 0):
            if failures == 0:
                score = self.family.scorer(runs[0].parameters)
                r = sample.map(functools.partial(score, wanted=POSTERIORS), (k,), float)
                shares = r * sample.weights[:, None] + 1e-100
                overlap = 1 - np.einsum("ik,ik->k", shares, r) / shares.sum(axis=0) + 1e-9
                scores = np.nan_to_num(sample.map(functools.partial(score, wanted=SCORES), (), float), neginf=0)
                broadest_first = np.argsort(np.einsum("ik,i->k", shares, scores) / shares.sum(axis=0))
            elif failures >= patience:
                break
            dropped = self.rng.choice(k, p=overlap / overlap.sum())
            kept = broadest_first[broadest_first != dropped][(self.rng.geometric(2.5 / max(k, 5)) - 1) % (k - 1)]
            row = sample.x[[self.rng.choice(sample.count, p=shares[:, kept] / shares[:, kept].sum())]]
            trial = self._resume(steps, _fresh(self.family.split(runs[0].parameters, kept, dropped, row)), 10, tol, False)
            failures += 1
            if trial and _may_reach(trial, runs[0].trace[-1], 10):
                best, runs = runs[0], self._ranked(steps, sample, [*runs, trial], 80, tol, True, _FINALISTS)
                failures *= runs[0].trace[-1] < best.trace[-1] + 0.1
        return runs

    def _ranked(
        self, steps: Steps, sample: Rows, runs: Iterable[Run], passes: int, tol: float, accelerate: bool, keep: int
    ) -> list[Run]:
        """Take each run to `passes` in all. Returns the best `keep`, without repeats; flawed ones only if all are."""
        runs = list(runs)
        if passes > _ROUNDS[0][0] and runs and runs[0].trace:  # They come ranked, and the hopeless can be spared.
            runs = [run for run in runs if _may_reach(run, runs[0].trace[-1] - 30, 100)]
        resumed = filter(None, (run if run.converged else self._resume(steps, run, passes, tol, accelerate) for run in runs))
        ordered = sorted(resumed, key=lambda run: -run.trace[-1])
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
        score = functools.partial(self.family.scorer(theta), wanted=SCORES)
        if not self.family.seeks_outliers:
            return []
        low, middle = np.quantile(sample.map(score, (), float), [0.001, 0.5])
        threshold = low - 2 * (middle - low) - _OUTLYING
        return np.sort(self.rows.lowest(score, threshold, _OUTLIERS)[:, 1].astype(np.intp))


def _is_unanimous(runs: list[Run | None], tol: float) -> bool:
    """Whether the clusters are so plain that most kinds of start fall into one optimum at once, and none is higher."""
    best = max((run.trace[-1] for run in runs if run), default=math.inf)
    return 2 * sum(run.converged and run.trace[-1] > best - tol for run in runs if run) > len(runs)


def _may_reach(run: Run, objective: float, steps: int) -> bool:
    """Whether that many more steps like the last one would take the run there."""
    return run.trace[-1] + steps * (run.trace[-1] - run.trace[-2:][0]) > objective


def _fresh(start: Any) -> Run:
    return Run(start, [], 0, False)
