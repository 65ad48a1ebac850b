"""The way to the best optimum: a race of starts on a sample, larger samples if need be, and one run on all the rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple

import numpy as np

from simulations.arrays import Floats
from simulations.em.driver import Pace, Step, Steps, Stride
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.data.subsample import is_small, subsample
from simulations.mixtures.families.family import FamilyType, GivenStart
from simulations.mixtures.restarts import rescue
from simulations.mixtures.restarts.race import LATE_PASSES, Fit, Race, fresh

MAX_STARTS, MIN_STARTS = 100, 4

_BUDGET_IN_PASSES, _LEAST_BUDGET = 8, 3e8
"""The starts get this many passes' worth of multiplications, or this many multiplications if that is more."""
_STEPS_PER_START = 24
_STEP_OVERHEAD, _WORK_PER_PARAMETER = 1e5, 30
"""What a step costs beside its rows, in multiplications."""

_SAMPLE_GROWTH, _PASSES_ON_LARGER_SAMPLE = 8, 20
_SAME_OPTIMUM, _SAMPLING_NOISE = 0.1, 20
"""In nats. Runs between these distances from the best are its rivals."""

_RESCUES, _PASSES_ON_ALL = 2, 2
"""The starts for a small cluster that are judged on all the rows, and their passes there."""
_RENEWALS_AT_THE_END = 8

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
class _Reported(Steps[Floats]):
    """Steps that tell a progress bar of each pass."""

    steps: Steps[Floats]
    rows: int
    on_pass: Callable[[str], None]

    def _report(self, objective: float) -> None:
        self.on_pass(f"objective {objective:.6f} on {self.rows:,} rows")

    def step(self, point: Floats) -> Step[Floats]:
        step = self.steps.step(point)
        self._report(step.objective)
        return step

    def stride(self, point: Floats, pace: Pace, most: int) -> Stride[Floats] | None:
        stride = self.steps.stride(point, pace, most)
        for objective in stride.objectives if stride else ():
            self._report(objective)
        return stride


@dataclass
class Schedule(Generic[FamilyType]):
    family: FamilyType
    """After a fit, the one in which it was finished."""
    rows: Rows
    given: GivenStart
    settings: Settings
    rng: np.random.Generator

    def from_start(self, start: Floats) -> Fit:
        self.family = self.family.for_last_run(start, self.rows)
        return self._finish([fresh(start)], self._race_on(self.rows))

    def from_sample(self, sample: Rows, size: int) -> Fit:
        """Search from a sample of about `size` rows."""
        if self.given.fixes_components:
            return self.from_start(self.given.filled_from(next(self.family.starts(sample, self.rng))))
        race = self._race_on(sample)
        drawn = map(self.given.filled_from, self.family.starts(sample, self.rng))
        count = self.settings.starts or self._affordable_starts(sample)
        runs = race.finalists(drawn, count, self.settings.starts is None, self.rng)
        if not runs:
            raise ValueError(_SINGULAR)
        if is_small(self.rows, size):
            return self._finish_on_sample(runs, race)
        leaders = [self.family.widen(run.parameters) for run in self._on_larger_samples(runs, sample, size)]
        race = self._race_on(self.rows)
        leaders.insert(0, self._with_small_clusters(leaders[0], sample, race))
        return self._finish(map(fresh, leaders), self._for_last_run(leaders[0], race))

    def _for_last_run(self, theta: Floats, race: Race) -> Race:
        self.family = self.family.for_last_run(theta, race.sample)
        return race if self.family is race.family else self._race_on(race.sample)

    def _finish_on_sample(self, runs: list[Fit], race: Race) -> Fit:
        """For a sample that has all the rows."""
        last = self._for_last_run(runs[0].parameters, race)
        if last is not race:
            runs = last.ranked((fresh(run.parameters) for run in runs), LATE_PASSES)
        return self._finish(runs, last)

    def _on_larger_samples(self, runs: list[Fit], sample: Rows, size: int) -> list[Fit]:
        """Optima that the sample cannot tell apart meet again on a larger one."""
        runs, size = _rivals(runs), size * _SAMPLE_GROWTH
        while len(runs) > 1 and not is_small(self.rows, size):
            with Rows(*subsample(self.rows, size, self.rng), sample.work) as larger:
                widened = [fresh(self.family.widen(run.parameters)) for run in runs]
                runs = _rivals(self._race_on(larger).ranked(widened, _PASSES_ON_LARGER_SAMPLE) or runs[:1])
            size *= _SAMPLE_GROWTH
        return runs

    def _with_small_clusters(self, theta: Floats, sample: Rows, on_all: Race) -> Floats:
        """Give components to clusters that the sample missed, for as long as that gains."""
        for _ in range(self.family.components - 1):
            scorer = self.family.scorer(theta)
            worst = rescue.worst_rows(scorer, self.rows, sample)
            starts = list(rescue.reseeded(self.family, theta, worst, self.rows, sample)) if worst else []
            if not (worst and starts):
                break
            with Rows(*rescue.joined(worst, sample, scorer, self.rows), sample.work) as both:
                tried = self._race_on(both).ranked(map(fresh, starts), _PASSES_ON_LARGER_SAMPLE, keep=_RESCUES)
            # Only all the rows can judge: on a sample, a needless component gains more than a small cluster does.
            held = on_all.ranked([fresh(theta)], _PASSES_ON_ALL)
            offered = [fresh(self.family.widen(run.parameters)) for run in tried]
            winners = on_all.ranked([*held, *offered], _PASSES_ON_ALL)
            if not winners:
                break
            theta = winners[0].parameters
            if held and winners[0].trace[-1] < held[0].trace[-1] + _SAMPLING_NOISE * self.rows.unit_weight:
                break
        return theta

    def _race_on(self, rows: Rows) -> Race:
        steps = self.family.steps(rows)
        if self.settings.on_pass:
            steps = _Reported(steps, rows.count, self.settings.on_pass)
        return Race(self.family, rows, steps, self.settings.max_iter, self.settings.accelerate)

    def _finish(self, runs: Iterable[Fit], race: Race) -> Fit:
        """Take the first of the runs that stays regular to the end."""
        for run in runs:
            if finished := race.resume(run, self.settings.max_iter, self.settings.tol, True, _RENEWALS_AT_THE_END):
                return finished
        raise ValueError(_SINGULAR)

    def _affordable_starts(self, sample: Rows) -> int:
        """As many as cost about what a few passes over all the rows do."""
        family = self.family
        if family.components == 1:
            return 1
        budget = max(_LEAST_BUDGET * family.ruggedness, _BUDGET_IN_PASSES * self.rows.count * sample.work)
        step = sample.count * sample.work + _WORK_PER_PARAMETER * family.size + _STEP_OVERHEAD
        return int(np.clip(budget / (_STEPS_PER_START * step), MIN_STARTS, MAX_STARTS))


def _rivals(runs: list[Fit]) -> list[Fit]:
    """The best run, and those at other optima within sampling noise of it."""
    best = runs[0].trace[-1]
    return [runs[0], *(run for run in runs[1:] if _SAME_OPTIMUM < best - run.trace[-1] < _SAMPLING_NOISE)]
