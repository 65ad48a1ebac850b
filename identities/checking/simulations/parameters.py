"""The values of its parameters at which a simulation is tried."""

import itertools
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random

import numpy as np

from identities.arithmetic.evaluation import outside_claims
from identities.checking.search.shrinking import Shrinker
from identities.checking.simulations.batches import Sampler
from identities.checking.simulations.records import ParametersRejected, SimulationRecord, Trial
from identities.checking.simulations.trial import Budget, run_trial
from identities.domains.cells import Interval, Regime
from identities.domains.drawing import REGIME_CYCLE, draw
from identities.domains.kinds import Domain, Drawn
from identities.domains.points import Point, as_box, key
from identities.domains.space import Space
from identities.domains.values import Values, admit, as_python, values_at
from identities.errors import Rejected
from simulations.sequential.risks import DEFAULT_RISKS, Risks

MAX_SAMPLES = 3_000_000_000
MAX_SECONDS = 600
"""The budget at one value of the parameters, at an effort of 1."""
DRAWS = 24
"""Values at which the simulation runs to a verdict."""
MAX_ENUMERATED = 50
SCREENED, SCREEN_SAMPLES = 50, 300
"""More extreme values get a few samples each: too few to confirm anything, enough to show a gross fault."""
SHRINK_TRIALS = 40

_LEAST_SCREEN_SAMPLES = 100
_ATTEMPTS_PER_DRAW = 100
_LEAST_ACCEPTED_SHARE = 1 / 4
_SHRINK_SAMPLES_FACTOR = 3
"""Simpler parameters must be refuted within this many times the samples."""
_EXTREME = 1e150
"""A sampler computes in doubles, so reals keep to sizes whose squares and reciprocals do not overflow."""
_SCREEN_REGIMES = (Regime.WILD, Regime.SPREAD, Regime.SCALED)


class SimulationCheck:
    def __init__(self, space: Space, fixtures: Mapping[str, object], random: Random, effort: float) -> None:
        self._space = space
        self._fixtures = fixtures
        self._random = random
        self._effort = effort
        self._samples = 0
        self._confirmed: list[Trial] = []

    def run(self, first: Sequence[Values], last: Sequence[Values]) -> SimulationRecord:
        """`first` and `last` are tried before and after the values that the check finds for itself."""
        points = self._space.enumerate(MAX_ENUMERATED)
        wanted = len(points) if points else max(1, round(DRAWS * self._effort))
        screened = 0 if points else round(SCREENED * self._effort)
        # Shrinking only follows a refutation, and so takes no share of the chance of a false one.
        risks = DEFAULT_RISKS.shared_among(wanted + screened + len(first) + len(last))
        for values, point in self._inputs(first, points, last, wanted + len(first)):
            trial = self._try(values, risks)
            if trial is None:
                continue
            if trial.verdict != "holds":
                return self._failure(trial, point)
            self._confirmed.append(trial)
        if len(self._confirmed) < (1 if points else wanted * _LEAST_ACCEPTED_SHARE):
            return SimulationRecord(Trial({}, ParametersRejected()), 0, self._samples)
        if failure := self._screen(screened, risks):
            return failure
        longest = max(self._confirmed, key=lambda trial: trial.samples)
        return SimulationRecord(longest, len(self._confirmed), self._samples)

    def _inputs(
        self, first: Sequence[Values], points: list[Point] | None, last: Sequence[Values], enough: int
    ) -> Iterator[tuple[Values, Point | None]]:
        """Values, each with its point unless it is pinned."""
        for values in first:
            yield self._admit(values), None
        drawn = map(self._draw, itertools.cycle(REGIME_CYCLE))
        seen: set[Hashable] = set()
        for point in points or itertools.islice(drawn, _ATTEMPTS_PER_DRAW * enough):
            if len(self._confirmed) < enough and key(point) not in seen:
                seen.add(key(point))
                yield values_at(self._space, point), point
        for values in last:
            yield self._admit(values), None

    def _screen(self, count: int, risks: Risks) -> SimulationRecord | None:
        """It spends at most half as many samples as confirming did."""
        samples = min(SCREEN_SAMPLES, sum(trial.samples for trial in self._confirmed) // (2 * count + 1))
        if samples < _LEAST_SCREEN_SAMPLES:
            return None
        for regime in itertools.islice(itertools.cycle(_SCREEN_REGIMES), count):
            point = self._draw(regime)
            trial = self._try(values_at(self._space, point), risks, samples)
            if trial and trial.verdict == "refuted":
                return self._failure(trial, point)
        return None

    def _draw(self, regime: Regime) -> Point:
        point = draw(self._space, self._random, regime)
        tamed = {name: as_box(list(map(_tamed, box.flat)), box.shape) for name, box in point.items()}
        return self._space.fit(tamed) or point

    def _admit(self, values: Values) -> Values:
        exact = outside_claims(admit, self._space, values)
        return {n: values[n] if isinstance(self._space.domains[n], Drawn) else as_python(exact[n]) for n in exact}

    def _try(self, values: Values, risks: Risks, samples: float | None = None) -> Trial | None:
        """None if `assume` rejects the parameters."""
        statement = self._space.statement
        arguments = {name: _as_numpy(value, self._space.domains[name]) for name, value in values.items()}
        rng_name, size_name = statement.sampling_parameters
        sampler = Sampler(
            lambda rng, size: statement.function(**{rng_name: rng, size_name: size}, **self._fixtures, **arguments),
            np.random.default_rng(self._random.getrandbits(128)),
        )
        budget = Budget(samples or MAX_SAMPLES * self._effort, MAX_SECONDS * self._effort)
        try:
            return run_trial(sampler, values, risks, budget)
        except Rejected:
            return None
        finally:
            self._samples += sampler.samples

    def _failure(self, trial: Trial, point: Point | None) -> SimulationRecord:
        if point and trial.verdict == "refuted" and self._space.arguments:
            trial = self._shrunk(trial, point)
        return SimulationRecord(trial, 1, self._samples)

    def _shrunk(self, found: Trial, point: Point) -> Trial:
        """Simpler parameters that are refuted about as quickly, and in the same way."""
        simplest, trials_left = found, SHRINK_TRIALS
        risks, samples = DEFAULT_RISKS.shared_among(SHRINK_TRIALS), _SHRINK_SAMPLES_FACTOR * found.samples

        def fails(candidate: Point) -> bool:
            nonlocal simplest, trials_left
            trials_left -= 1
            trial = self._try(values_at(self._space, candidate), risks, samples)
            if trial is None or trial.verdict != "refuted" or bool(trial.summaries) != bool(found.summaries):
                return False
            simplest = trial
            return True

        Shrinker(self._space, point, fails, lambda: trials_left <= 0).run(self._random, restarts=0)
        return simplest


def _tamed(x: float) -> float:
    if isinstance(x, int) or x == 0:
        return x
    return math.copysign(min(max(abs(x), 1 / _EXTREME), _EXTREME), x)


def _as_numpy(value: object, domain: Domain) -> object:
    """A value as a simulation receives it: a Python number or a NumPy array."""
    if isinstance(domain, Drawn):
        return value
    array = np.array(value, dtype=object)
    kind: type = int
    if any(isinstance(x, complex) for x in array.flat):
        kind = complex
    elif isinstance(domain.cell, Interval) or any(isinstance(x, float | Fraction) for x in array.flat):
        kind = float
    return array.astype(kind) if array.ndim else kind(value)
