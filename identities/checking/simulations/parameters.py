"""The order of a simulation's check: which values of its parameters are tried, and what they add up to."""

import itertools
import statistics
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random

import numpy as np

from identities.arithmetic.evaluation import outside_claims
from identities.checking.inputs import Inputs
from identities.checking.search.shrinking import Shrinker
from identities.checking.simulations.batches import Sampler
from identities.checking.simulations.progress import Progress
from identities.checking.simulations.records import (
    Blurred,
    Confirmed,
    OutOfSamples,
    ParametersRejected,
    SimulationRecord,
    Trial,
    Unfit,
    Unsuspicious,
)
from identities.checking.simulations.screen import screened_points, tamed_point
from identities.checking.simulations.trial import Plan, Sampling
from identities.domains.cells import LARGEST, Integers, Interval
from identities.domains.draw_arrays import as_array
from identities.domains.held import choices_at
from identities.domains.points import Point, key
from identities.domains.space import Space
from identities.domains.values import Values, admit, as_python, is_array_of_draws, sources, values_at
from identities.errors import Rejected, StatementError
from identities.private.conjecture import TestContext

MAX_SAMPLES = 3_000_000_000
MAX_SECONDS = 600
"""The budget at one value of the parameters, at an effort of 1."""
DRAWS = 24
"""Values at which the simulation runs to a verdict."""
MAX_ENUMERATED = 50
GLANCE_SHARE, LEAST_GLANCE = 1 / 12, 64
"""A screened value gets this share of the samples of a verdict, and more while the evidence leans against it."""
SHRINK_TRIALS = 40

_ATTEMPTS_PER_DRAW = 100
_LEAST_ACCEPTED_SHARE = 1 / 4
_MOST_SKIPPED_PER_DRAW = 3
_SHRINK_SAMPLES_FACTOR = 3
"""Simpler parameters must be refuted within this many times the samples."""


class _Stop(Exception):
    """A trial has decided the verdict."""

    def __init__(self, trial: Trial, point: Point | None = None) -> None:
        self.trial, self.point = trial, point


class SimulationCheck:
    def __init__(
        self, space: Space, fixtures: Mapping[str, object], random: Random, effort: float, progress: Progress
    ) -> None:
        self._space = space
        self._fixtures = fixtures
        self._random = random
        self._effort = effort
        self._progress = progress
        self._plan = Plan(space.statement.risks, MAX_SAMPLES * effort, MAX_SECONDS * effort)
        self._samples = self._screened = 0
        self._confirmed: list[Trial] = []
        self._skipped: list[Trial] = []
        self._seen: set[Hashable] = set()

    def run(self, first: Sequence[Values], last: Sequence[Values]) -> SimulationRecord:
        """`first` and `last` are tried before and after the values that the check finds for itself."""
        _check_integers_fit(self._space)
        false_alarm = self._space.statement.risks.false_alarm
        try:
            self._try_everything(first, last)
        except _Stop as stop:
            trial, point = stop.trial, stop.point
            if isinstance(trial.ending, Unfit) and not any(trial is skipped for skipped in self._skipped):
                where = self._where(trial.values)
                raise StatementError(
                    f"{trial.ending.message} This was at {where}." if where else trial.ending.message
                ) from None
            if point and trial.verdict == "refuted" and self._space.arguments:
                trial, point = self._shrunk(trial, point)
            return SimulationRecord(trial, self._samples, false_alarm, choices=choices_at(point or {}))
        longest = max(self._confirmed, key=lambda trial: trial.samples)
        return SimulationRecord(
            longest, self._samples, false_alarm, tuple(self._confirmed), self._screened, len(self._skipped)
        )

    def _try_everything(self, first: Sequence[Values], last: Sequence[Values]) -> None:
        everything = self._space.enumerate(MAX_ENUMERATED)
        wanted = len(everything) if everything else max(1, round(DRAWS * self._effort))
        screened = [] if everything else screened_points(self._space, self._random, self._effort)
        inputs = Inputs(self._space, self._random, wanted)
        most_skipped = 0 if everything else _MOST_SKIPPED_PER_DRAW * wanted
        settled = wanted + len(first) + len(last)
        self._progress.total = settled + GLANCE_SHARE * len(screened)
        # Shrinking only follows a refutation, and so takes no share of the chance of a false one.
        risks = self._plan.risks.shared_among(settled + most_skipped + len(screened))
        self._plan = self._plan._replace(risks=risks)

        self._settle_pinned(first)
        if everything:
            for point in everything:
                self._take(self._try(values_at(self._space, point), self._plan), point, may_skip=False)
        else:
            self._settle_drawn(inputs, wanted, most_skipped)
        self._settle_pinned(last)
        if len(self._confirmed) < (1 if everything or inputs.is_exhausted else wanted * _LEAST_ACCEPTED_SHARE):
            raise _Stop(self._skipped[0] if self._skipped else Trial({}, ParametersRejected()))
        self._screen(screened)

    def _settle_pinned(self, pinned: Sequence[Values]) -> None:
        for values in pinned:
            trial = self._try(self._admit(values), self._plan)
            if trial is None and any(values is example for example in self._space.statement.examples):
                raise StatementError(f"assume() rejects @example({self._where(values)}), so it checks nothing.")
            self._take(trial, None, may_skip=False)

    def _settle_drawn(self, inputs: Inputs, wanted: int, most_skipped: int) -> None:
        enough = len(self._confirmed) + wanted
        drawn = itertools.islice(inputs, _ATTEMPTS_PER_DRAW * wanted)
        for point in self._unseen(tamed_point(self._space, point) for point, _ in drawn):
            self._take(self._try(values_at(self._space, point), self._plan), point, may_skip=True)
            if len(self._confirmed) >= enough:
                return
            if len(self._skipped) >= most_skipped:
                raise _Stop(self._skipped[0])

    def _screen(self, points: Sequence[Point]) -> None:
        glance = max(GLANCE_SHARE * statistics.mean(trial.samples for trial in self._confirmed), LEAST_GLANCE)
        for point in self._unseen(iter(points)):
            trial = self._try(values_at(self._space, point), self._plan._replace(glance=glance))
            if trial and isinstance(trial.ending, Confirmed | Unsuspicious):
                self._screened += 1
            else:
                self._take(trial, point, may_skip=True)
            self._progress.advance(GLANCE_SHARE)

    def _unseen(self, points: Iterator[Point]) -> Iterator[Point]:
        for point in points:
            if key(point) not in self._seen:
                self._seen.add(key(point))
                yield point

    def _take(self, trial: Trial | None, point: Point | None, may_skip: bool) -> None:
        """Count a trial, or stop at it."""
        if trial is None:
            return
        if trial.verdict == "holds":
            self._confirmed.append(trial)
            self._progress.advance(1)
            self._plan = self._plan._replace(expected=statistics.median(each.samples for each in self._confirmed))
        elif may_skip and point and self._is_too_extreme(trial, point):
            self._skipped.append(trial)
        else:
            raise _Stop(trial, point)

    def _is_too_extreme(self, trial: Trial, point: Point) -> bool:
        """Whether nothing can be shown at these values, through no fault of the statement."""
        if isinstance(trial.ending, Unfit | OutOfSamples):
            return not self._space.is_ordinary(point)
        return isinstance(trial.ending, Blurred)

    def _where(self, values: Values) -> str:
        return ", ".join(f"{name}={text}" for name, text in sources(self._space, values).items())

    def _admit(self, values: Values) -> Values:
        exact = outside_claims(admit, self._space, values)
        return {name: as_python(exact[name]) if name in self._space.domains else values[name] for name in exact}

    def _try(self, values: Values, plan: Plan) -> Trial | None:
        """None if `assume` rejects the parameters."""
        statement = self._space.statement
        arguments = {name: _as_numpy(self._space, name, value) for name, value in values.items()}
        rng_name, size_name = statement.sampling_parameters
        theirs, ours = np.random.default_rng(self._random.getrandbits(128)).spawn(2)
        sampler = Sampler(
            lambda rng, size: statement.function(**{rng_name: rng, size_name: size}, **self._fixtures, **arguments),
            theirs,
        )
        work = 1 if plan.glance is None else GLANCE_SHARE
        try:
            with TestContext():
                sampling = Sampling(sampler, plan._replace(spent=self._samples), ours)
                return sampling.run(values, lambda share: self._progress.show(share, work))
        except Rejected:
            return None
        finally:
            self._samples += sampler.samples

    def _shrunk(self, found: Trial, point: Point) -> tuple[Trial, Point]:
        """Simpler parameters that are refuted about as quickly, and in the same way."""
        simplest, trials_left = (found, point), SHRINK_TRIALS
        risks = self._space.statement.risks.shared_among(SHRINK_TRIALS)
        plan = Plan(risks, _SHRINK_SAMPLES_FACTOR * found.samples, self._plan.max_seconds, found.samples)

        def fails(candidate: Point) -> bool:
            nonlocal simplest, trials_left
            trials_left -= 1
            trial = self._try(values_at(self._space, candidate), plan)
            if trial is None or trial.verdict != "refuted" or bool(trial.summaries) != bool(found.summaries):
                return False
            simplest = trial, candidate
            return True

        Shrinker(self._space, point, fails, lambda: trials_left <= 0).run(self._random, restarts=0)
        return simplest


def _check_integers_fit(space: Space) -> None:
    for name, domain in space.domains.items():
        cell = space.widest_cell(name)
        limit, holder = (np.iinfo(np.int64).max, "an array of int64") if domain.axes else (LARGEST, "a double")
        if isinstance(cell, Integers) and (cell.lo < -limit - 1 or cell.hi > limit):
            raise StatementError(f"A simulation computes in NumPy, so {name} must fit {holder}: narrow its range.")


def _as_numpy(space: Space, name: str, value: object) -> object:
    """A value as a simulation receives it: a Python number or a NumPy array."""
    if name not in space.domains:
        return as_array(value) if is_array_of_draws(space, name) else value
    array = np.array(value, dtype=object)
    kind: type = int
    if any(isinstance(x, complex) for x in array.flat):
        kind = complex
    elif isinstance(space.domains[name].cell, Interval) or any(isinstance(x, float | Fraction) for x in array.flat):
        kind = float
    return array.astype(kind) if array.ndim else kind(value)
