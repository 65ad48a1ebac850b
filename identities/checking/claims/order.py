"""The order in which a claim's inputs are tried: pinned ones, random ones, then all of them or a search."""

import functools
import itertools
import math
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from identities.arithmetic.evaluation import MAX_WORK
from identities.checking.claims.gaps import GapFinder, Judged
from identities.checking.claims.judge import Care, Judge
from identities.checking.claims.outcomes import (
    ClaimRecord,
    Doubt,
    Gap,
    Outcome,
    Refutation,
    Status,
    Survey,
    TooManyRejected,
    UnsettledInput,
    failure_kind,
)
from identities.checking.claims.verdict import doubt_about, survey
from identities.checking.premises.steering import Steering
from identities.checking.search.explorer import Explorer
from identities.checking.search.margins import Probe
from identities.checking.search.shrinking import Shrinker
from identities.checking.search.stages import search
from identities.checking.watchdog import watching
from identities.domains.cells import Regime
from identities.domains.drawing import REGIME_CYCLE
from identities.domains.kinds import Drawn
from identities.domains.points import Point, key
from identities.domains.space import Space
from identities.domains.values import Values, admit, as_decimals, values_at
from identities.errors import Interruption, StatementError
from identities.relations.comparisons import Comparison

DRAWS = 100
"""Random inputs to judge, at an effort of 1. Costly ones stop at `DRAW_WORK`, but not before `MIN_DRAWS`."""
MIN_DRAWS = 10
DRAW_WORK = 300_000
_DRAWS_IN_DOUBT = 3 * MIN_DRAWS
"""If most of a few costly inputs are unsettled, that may be chance, and this many are drawn."""
ATTEMPTS_PER_DRAW = 30
"""For a premise that rejects most inputs."""
MAX_ENUMERATED = 20_000
SHRINK_WORK = 800_000

# Budgets count work, so that a seed repeats. These limits catch what that count misses, such as slow outside code.
DRAW_SECONDS = 20
ENUMERATION_SECONDS = 40
SEARCH_SECONDS = 10
SHRINK_SECONDS = 10
GAP_SECONDS = 20

_UNSTEERED_DRAWS, _NARROW = 32, 0.4
"""If under this share of the first inputs meet the premises, later ones are steered into them."""
_EFFORT_WITH_EQUATIONS = 5
"""There the search runs on exact numbers, and is given about as many steps as it would get in floats."""
_THOROUGH_DRAWS = 12
_FEW_INPUTS = 3 * DRAWS
"""A finite domain of this size is judged thoroughly throughout, with no random inputs first."""
_COSTLY_WORK = 30_000
"""The mean work of an input above which a probe is not run for the sake of its price."""
_TRIAL_PROBES = 3
_MAX_INTEGER_IN_FLOATS = 10**6
"""Larger integers soon outgrow a double, so the search runs on balls."""
_PLAIN_TO_SEE = 1e-4
"""Shrinking keeps a violation's margin this large, or half as large as it was."""
_SHRINK_WORK_PER_COORDINATE = 3


@dataclass
class _Refuted(Interruption):
    """Ends the check, from wherever the search has got to."""

    outcome: Outcome
    values: Values
    point: Point | None = None
    """None for a pinned input, which is not shrunk."""


class ClaimCheck:
    def __init__(self, space: Space, fixtures: Mapping[str, object], random: Random, effort: float) -> None:
        self._space = space
        self._random = random
        self._effort = effort
        self._judge = Judge(space.statement, fixtures, effort)
        self._steering = Steering(space, self._judge, random)
        self._outcomes: list[Outcome] = []
        self._seen: dict[Hashable, Judged] = {}
        self._probes = 0
        self._was_cut_short = False
        self._pinned_doubt: Doubt | None = None
        self._starvation: TooManyRejected | None = None

    def run(self, first: Sequence[Values], last: Sequence[Values]) -> ClaimRecord:
        """`first` and `last` are tried before and after the inputs that the check finds for itself."""
        conclusion: Survey | Refutation
        try:
            with watching():
                self._try_pinned(first)
                conclusion = self._explore()
                self._try_pinned(last)
        except _Refuted as found:
            conclusion = Refutation(found.values, found.outcome)
            with watching():
                if found.point is not None:
                    conclusion = self._shrunk(found.point, conclusion)
                conclusion = self._as_reported(conclusion)
        margins = [outcome.margin for outcome in self._outcomes if outcome.margin < math.inf]
        return ClaimRecord(conclusion, margins, len(self._outcomes), self._probes)

    @property
    def _wanted_draws(self) -> int:
        return max(1, round(DRAWS * self._effort))

    def _deadline(self, seconds: float) -> float:
        return time.monotonic() + seconds * max(self._effort, 1)

    def _is_late(self, deadline: float) -> bool:
        is_late = time.monotonic() > deadline
        self._was_cut_short |= is_late
        return is_late

    def _try_pinned(self, examples: Sequence[Values]) -> None:
        for values in examples:
            outcome = self._judge(functools.partial(admit, self._space, values), Care.THOROUGH)
            self._outcomes.append(outcome)
            if outcome.status is Status.VIOLATED:
                raise _Refuted(outcome, values)
            if not any(values is example for example in self._space.statement.examples):
                continue  # A saved counterexample may be out of date.
            if outcome.status is Status.REJECTED:
                given = ", ".join(f"{name}={value!r}" for name, value in values.items())
                raise StatementError(f"assume() rejects @example({given}), so it checks nothing: mend it or remove it.")
            if outcome.status is Status.UNSETTLED and self._pinned_doubt is None:
                self._pinned_doubt = UnsettledInput(Gap.PINNED, values, outcome.explanation)

    def _try(self, point: Point, care: Care = Care.USUAL, max_work: int = MAX_WORK) -> Outcome:
        if known := self._seen.get(key(point)):
            return known.outcome
        outcome = self._judge(lambda: self._space.build(point), care, max_work)
        self._seen[key(point)] = Judged(point, outcome)
        self._outcomes.append(outcome)
        if outcome.status is Status.VIOLATED:
            raise _Refuted(outcome, values_at(self._space, point), point)
        return outcome

    def _try_solved(self, point: Point, care: Care = Care.USUAL, max_work: int = MAX_WORK) -> Outcome:
        return self._try(self._steering.solve(point) or point, care, max_work)

    def _explore(self) -> Survey:
        points = self._space.enumerate(round(MAX_ENUMERATED * max(self._effort, 1)))
        # Random inputs come first even in a finite domain, in case there is no time to reach its far end.
        drawn = self._draw(may_steer=points is None) if points is None or len(points) > _FEW_INPUTS else []
        if points is None:
            self._search()
        elif self._enumerate(points) and self._space.is_complete:
            return self._survey([self._seen[key(point)].outcome for point in points], is_exhaustive=True)
        return self._survey(drawn or [judged.outcome for judged in self._seen.values()], is_exhaustive=False)

    def _draw(self, may_steer: bool) -> list[Outcome]:
        deadline = self._deadline(DRAW_SECONDS)
        outcomes: list[Outcome] = []
        accepted = unsettled = work = dearest = 0
        least = MIN_DRAWS
        attempts = max(self._wanted_draws, MIN_DRAWS) * ATTEMPTS_PER_DRAW
        for regime in itertools.islice(itertools.cycle(REGIME_CYCLE), attempts):
            # An extreme input that costs twice as much as any that was settled is most likely hopeless.
            max_work = MAX_WORK if regime.is_ordinary else min(MAX_WORK, 2 * max(DRAW_WORK, dearest))
            care = Care.THOROUGH if accepted < _THOROUGH_DRAWS else Care.USUAL
            if may_steer and len(outcomes) == _UNSTEERED_DRAWS:
                self._steering.is_on = accepted < _NARROW * len(outcomes)
            seen = len(self._seen)
            outcome = self._try_solved(self._steering.draw(regime), care, max_work)
            outcomes.append(outcome)
            work += outcome.work
            if outcome.status is Status.HOLDS:
                dearest = max(dearest, outcome.work)
            # Steering may come to the same few solutions again and again.
            is_repeat = self._steering.is_on and len(self._seen) == seen
            if outcome.status is not Status.REJECTED and not is_repeat:
                accepted += 1
                unsettled += outcome.status is Status.UNSETTLED
            is_costly = work > DRAW_WORK * self._effort and accepted >= least
            if is_costly and accepted / 2 < unsettled < accepted:
                least = _DRAWS_IN_DOUBT
            if accepted >= self._wanted_draws or (is_costly and accepted >= least):
                return outcomes
            if self._is_late(deadline):
                break
        held = sum(judged.outcome.status is Status.HOLDS for judged in self._seen.values())
        rejected = sum(outcome.status is Status.REJECTED for outcome in outcomes)
        if held < self._wanted_draws / 2 and accepted < _NARROW * len(outcomes):
            self._starvation = TooManyRejected(rejected, len(outcomes), held)
        return outcomes

    def _enumerate(self, points: list[Point]) -> bool:
        """Whether there was time for all of them."""
        deadline = self._deadline(ENUMERATION_SECONDS)
        for i, point in enumerate(points):
            if self._is_late(deadline):
                return False
            self._try(point, Care.THOROUGH if i < _FEW_INPUTS else Care.USUAL)
        return True

    def _search(self) -> None:
        comparisons = frozenset().union(*(outcome.comparisons for outcome in self._outcomes))
        are_integers_small = all(max(-r.lo, r.hi) <= _MAX_INTEGER_IN_FLOATS for r in self._space.ranges.values())
        is_safe = are_integers_small and not any(outcome.has_hazard_in_floats for outcome in self._outcomes)
        is_safe &= not self._steering.has_equations  # Floats would miss them by rounding.
        effort = self._effort * (_EFFORT_WITH_EQUATIONS if self._steering.has_equations else 1)
        probe = Probe(self._judge, self._space, in_floats=is_safe and Comparison.CLOSE not in comparisons)
        deadline = self._deadline(SEARCH_SECONDS)

        def propose(point: Point) -> None:
            solved = self._steering.solve(point)
            if solved is not None and key(solved) not in self._seen:
                probe.charge_work(self._try(solved).work)

        try:
            drawn = [self._steering.draw(Regime.MODERATE) for _ in range(_TRIAL_PROBES)]
            trials = [self._steering.solve(point) or point for point in drawn]
            probe.choose_arithmetic(trials)
            if sum(outcome.work for outcome in self._outcomes) < _COSTLY_WORK * len(self._outcomes):
                probe.set_price(trials)
            search(Explorer(self._space, probe, self._steering, self._random, propose, deadline), comparisons, effort)
        finally:
            self._probes = probe.calls
        self._is_late(deadline)

    def _survey(self, sample: Sequence[Outcome], is_exhaustive: bool) -> Survey:
        has_held = any(outcome.status is Status.HOLDS for outcome in self._outcomes)
        if has_held and not any(outcome.checked for outcome in self._outcomes):
            name = self._space.statement.name
            raise StatementError(f"{name} checks nothing: return a relation such as equal(a, b), or a bool.")
        unsettled = (judged for judged in self._seen.values() if judged.outcome.status is Status.UNSETTLED)
        first = next(((values_at(self._space, point), outcome.explanation) for point, outcome in unsettled), None)
        doubt = self._pinned_doubt or doubt_about(sample, is_exhaustive, min(MIN_DRAWS, self._wanted_draws), first)
        if not is_exhaustive:
            doubt = doubt or self._starvation
        if doubt is None:
            doubt = GapFinder(self._space, self._try_solved, self._random, self._seen.values()).find(
                self._deadline(GAP_SECONDS)
            )
        return survey(self._outcomes, is_exhaustive, self._was_cut_short, doubt)

    def _as_reported(self, found: Refutation) -> Refutation:
        """With more digits for its doubles, if their short decimals would not be a counterexample."""
        own = {name: x for name, x in found.values.items() if not isinstance(self._space.domains[name], Drawn)}
        if all(as_decimals(x) is x for x in own.values()):
            return found
        decimals = {**found.values, **{name: as_decimals(x) for name, x in own.items()}}
        try:
            outcome = self._judge(functools.partial(admit, self._space, decimals), Care.QUICK)
        except StatementError:
            return replace(found, needs_all_digits=True)
        return replace(found, needs_all_digits=outcome.status is not Status.VIOLATED)

    def _shrunk(self, point: Point, found: Refutation) -> Refutation:
        original = found.outcome
        if not self._space.arguments or original.failure is None:
            return found
        deadline, work, kind = self._deadline(SHRINK_SECONDS), 0, failure_kind(original.failure)

        def fails(candidate: Point) -> bool:
            nonlocal work
            outcome = self._judge(lambda: self._space.build(candidate), Care.QUICK)
            work += outcome.work + _SHRINK_WORK_PER_COORDINATE * sum(box.size for box in candidate.values())
            is_visible = outcome.margin <= max(original.margin / 2, -_PLAIN_TO_SEE)
            return outcome.failure is not None and failure_kind(outcome.failure) == kind and is_visible

        def is_spent() -> bool:
            return work > SHRINK_WORK or time.monotonic() > deadline

        simplest = Shrinker(self._space, point, fails, is_spent, self._steering.solve_simply).run(self._random)
        if simplest is point:
            return found
        outcome = self._judge(lambda: self._space.build(simplest))
        return Refutation(values_at(self._space, simplest), outcome) if outcome.status is Status.VIOLATED else found
