"""The way to the best optimum: a race of starts on a sample, larger samples if need be, and one run on all the rows."""

import functools
import itertools
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.data.subsample import Subsample, is_small, pooled, subsample
from simulations.mixtures.families.family import Expectation, Family, GivenStart, Steps, per_row
from simulations.mixtures.kernels.layout import Wanted
from simulations.mixtures.restarts.race import Fit, Race, fresh

MAX_STARTS, MIN_STARTS = 100, 4

_BUDGET_IN_PASSES, _LEAST_BUDGET = 8, 3e8
"""The starts get this many passes' worth of multiplications, or this many multiplications if that is more."""
_STEPS_PER_START = 24
_STEP_OVERHEAD, _WORK_PER_PARAMETER = 1e5, 30
"""What a step costs beside its rows, in multiplications."""

_SAMPLE_GROWTH, _PASSES_ON_LARGER_SAMPLE = 8, 20
_SAME_OPTIMUM, _SAMPLING_NOISE = 0.1, 20
"""In nats. Runs between these distances from the best are its rivals."""

_MOST_OUTLIERS, _TAIL = 200, 0.001
_TAIL_LENGTHS, _SPARE_NATS = 2, 3
"""An outlier lies this far beyond the sample's tail: in lengths from the median to that tail, and in nats more."""

_SINGULAR = (
    "A component's covariance became singular, as it does on repeated rows or a constant column. "
    "Leave reg_covar at its default, or make it positive."
)


class Settings(NamedTuple):
    tol: float
    max_iter: int
    accelerate: bool
    starts: int | None
    """None takes as many as their cost allows."""
    on_pass: Callable[[str], None] | None


@dataclass(frozen=True)
class _Reported:
    """Steps that tell a progress bar of each pass."""

    steps: Steps
    rows: int
    on_pass: Callable[[str], None]

    def expect(self, theta: Floats) -> tuple[float, Expectation]:
        objective, expectation = self.steps.expect(theta)
        self.on_pass(f"objective {objective:.6f} on {self.rows:,} rows")
        return objective, expectation

    def maximise(self, expectation: Expectation) -> Floats:
        return self.steps.maximise(expectation)


@dataclass
class Schedule:
    family: Family
    rows: Rows
    given: GivenStart
    settings: Settings
    rng: np.random.Generator

    def from_start(self, start: Floats) -> Fit:
        return self._finish([fresh(start)], self._race_on(self.rows))

    def from_sample(self, sample: Subsample, size: int, work: float) -> Fit:
        """Search from a sample of about `size` rows, each of which costs `work` multiplications a pass."""
        if self.given.fixes_components:
            return self.from_start(self.given.filled_from(next(self.family.starts(Rows(*sample), self.rng))))
        with ExitStack() as threads:

            def race_on(sample: Subsample) -> Race:
                return self._race_on(threads.enter_context(Rows(*sample, work, self.family.size)))

            race = race_on(sample)
            runs = self._finalists(race)
            if not runs or is_small(self.rows, size):
                return self._finish(runs, race)
            missed = self._missed_rows(runs[0].parameters, race.sample)
            if len(missed):
                runs = self._finalists(race_on(self._joined(sample, missed)), [runs[0].parameters]) or runs
            # Optima that the sample cannot tell apart meet again on a larger one.
            runs, size = _rivals(runs), size * _SAMPLE_GROWTH
            while len(runs) > 1 and not is_small(self.rows, size):
                race = race_on(subsample(self.rows, size, self.rng))
                runs = _rivals(race.ranked(self._widened(runs), _PASSES_ON_LARGER_SAMPLE) or runs[:1])
                size *= _SAMPLE_GROWTH
        return self._finish(self._widened(runs), self._race_on(self.rows))

    def _race_on(self, rows: Rows) -> Race:
        steps = self.family.steps(rows)
        if self.settings.on_pass:
            steps = _Reported(steps, rows.count, self.settings.on_pass)
        return Race(self.family, rows, steps, self.settings.max_iter, self.settings.accelerate)

    def _finalists(self, race: Race, seeded: Sequence[Floats] = ()) -> list[Fit]:
        drawn = map(self.given.filled_from, self.family.starts(race.sample, self.rng))
        count = len(seeded) + (self.settings.starts or self._affordable_starts(race.sample))
        return race.finalists(itertools.chain(seeded, drawn), count, self.settings.starts is None, self.rng)

    def _finish(self, runs: list[Fit], race: Race) -> Fit:
        """Take the first of the runs that stays regular to the end."""
        for run in runs:
            if finished := race.resume(run, self.settings.max_iter, self.settings.tol, accelerate=True):
                return finished
        raise ValueError(_SINGULAR)

    def _widened(self, runs: list[Fit]) -> list[Fit]:
        return [fresh(self.family.widen(run.parameters)) for run in runs]

    def _affordable_starts(self, sample: Rows) -> int:
        """As many as cost about what a few passes over all the rows do."""
        family = self.family
        if family.components == 1:
            return 1
        budget = max(_LEAST_BUDGET * family.ruggedness, _BUDGET_IN_PASSES * self.rows.count * sample.work)
        step = sample.count * sample.work + _WORK_PER_PARAMETER * family.size + _STEP_OVERHEAD
        return int(np.clip(budget / (_STEPS_PER_START * step), MIN_STARTS, MAX_STARTS))

    def _missed_rows(self, theta: Floats, sample: Rows) -> Indices:
        """Rows that score far under the sample's tail, and so may be a cluster too small to have been sampled."""
        if not self.family.seeks_outliers or self.family.components == 1:
            return np.empty(0, dtype=np.intp)
        scorer = self.family.scorer(theta)
        tail, middle = np.quantile(per_row(scorer, sample, Wanted.SCORES), [_TAIL, 0.5])
        below = tail - _TAIL_LENGTHS * (middle - tail) - _SPARE_NATS
        return np.sort(self.rows.lowest(functools.partial(scorer, wanted=Wanted.SCORES), below, _MOST_OUTLIERS).indices)

    def _joined(self, sample: Subsample, indices: Indices) -> Subsample:
        """The sample and some more rows, each at its true share of the weight."""
        own = np.ones(len(indices)) if self.rows.weights is None else self.rows.weights[indices]
        weights = np.r_[sample.weights, own * sample.weights.sum() / self.rows.total_weight]
        return pooled(Subsample(np.vstack([sample.x, self.rows.take(indices)]), weights))


def _rivals(runs: list[Fit]) -> list[Fit]:
    """The best run, and those at other optima within sampling noise of it."""
    best = runs[0].trace[-1]
    return [runs[0], *(run for run in runs[1:] if _SAME_OPTIMUM < best - run.trace[-1] < _SAMPLING_NOISE)]
