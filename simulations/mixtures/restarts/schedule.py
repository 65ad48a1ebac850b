"""The way to the best optimum: a race of starts on a sample, larger samples if need be, and one run on all the rows."""

import functools
import itertools
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulations.em.driver import Run
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.data.subsample import choose, is_small, pooled
from simulations.mixtures.families.family import Family, Steps
from simulations.mixtures.kernels.tiles import SCORES
from simulations.mixtures.restarts.race import Race, fresh

MAX_STARTS, MIN_STARTS = 100, 4
_LEAST_BUDGET = 3e8
_BUDGET_IN_PASSES = 8
"""The starts get this many passes' worth of multiplications, or `_LEAST_BUDGET` if that is more."""
_STEP_OVERHEAD = 1e5
_STEPS_PER_START = 24
_GROWTH = 8
_OUTLIERS = 200

_SINGULAR = (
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

    def _race_on(self, rows: Rows) -> Race:
        steps, on_pass = self.family.steps(rows), self.on_pass

        def expect(theta: Any) -> tuple[float, Any]:
            objective, statistics = steps.expect(theta)
            if on_pass:
                on_pass(f"objective {objective:.6f} on {rows.count:,} rows")
            return objective, statistics

        reported = Steps(expect, steps.maximise) if on_pass else steps
        return Race(self.family, rows, reported, self.max_iter, self.accelerate)

    def finish(self, runs: list[Run], race: Race | None = None) -> Run:
        """Take the first of the runs that stays regular to the end, on all the rows."""
        race = race or self._race_on(self.rows)
        for run in runs:
            if finished := race.resume(run, self.max_iter, self.tol, True):
                return finished
        raise ValueError(_SINGULAR)

    def best(self, x: Any, weights: Any, size: int, count: int | None, adjust: Callable[[Any], Any]) -> Run:
        """Search from the sample `x` of about `size` rows, with `count` starts that `adjust` may overwrite in part."""
        with ExitStack() as stack:

            def race_on(x: Any, weights: Any) -> Race:
                return self._race_on(stack.enter_context(Rows(x, weights, self.family.work, self.family.size)))

            def finalists(race: Race, *seeded: Any) -> list[Run]:
                starts = itertools.chain(seeded, map(adjust, self.family.starts(race.sample, self.rng)))
                return race.finalists(starts, len(seeded) + (count or self._count(race.sample)), not count, self.rng)

            runs = finalists(race := race_on(x, weights))
            if not runs or is_small(self.rows, size):
                return self.finish(runs, race)
            if len(missed := self._missed_rows(runs[0].parameters, race.sample)):
                own = np.ones(len(missed)) if self.rows.weights is None else self.rows.weights[missed]
                weights = np.r_[weights, own * weights.sum() / self.rows.total_weight]
                race = race_on(*pooled(np.vstack([x, self.rows.take(missed)]), weights))
                runs = finalists(race, runs[0].parameters) or runs
            # Optima that the sample cannot tell apart meet again on a larger one.
            while len(runs := _rivals(runs)) > 1 and not is_small(self.rows, size := size * _GROWTH):
                indices, weights = choose(self.rows, size, self.rng)
                runs = race_on(self.rows.take(indices), weights).ranked(self._widened(runs), 20) or runs[:1]
        return self.finish(self._widened(runs))

    def _widened(self, runs: list[Run]) -> list[Run]:
        return [fresh(self.family.widen(run.parameters)) for run in runs]

    def _count(self, sample: Rows) -> int:
        """As many starts as cost about what a few passes over all the rows do."""
        family = self.family
        budget = max(_LEAST_BUDGET * family.ruggedness, _BUDGET_IN_PASSES * self.rows.count * family.work)
        cost = _STEPS_PER_START * (sample.count * family.work + 30 * family.size + _STEP_OVERHEAD)
        return 1 if family.components == 1 else int(np.clip(budget / cost, MIN_STARTS, MAX_STARTS))

    def _missed_rows(self, theta: Any, sample: Rows) -> Any:
        """Rows that score far under the sample's tail, and so may be a cluster too small to have been sampled."""
        if not self.family.seeks_outliers or self.family.components == 1:
            return []
        score = functools.partial(self.family.scorer(theta), wanted=SCORES)
        low, middle = np.quantile(sample.map(score, (), float), [0.001, 0.5])
        return np.sort(self.rows.lowest(score, low - 2 * (middle - low) - 3, _OUTLIERS)[:, 1].astype(np.intp))


def _rivals(runs: list[Run]) -> list[Run]:
    """The best run, and those at other optima within sampling noise of it."""
    return [runs[0], *(run for run in runs[1:] if 0.1 < runs[0].trace[-1] - run.trace[-1] < 20)]
