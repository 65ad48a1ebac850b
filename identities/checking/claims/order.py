"""The order in which a claim's inputs are tried: pinned ones, random ones, then all of them or a search."""

import functools
import itertools
import math
import time
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from hypothesis.reporting import with_reporter

from identities.arithmetic.evaluation import MAX_WORK
from identities.checking.claims.gaps import GapFinder, Judged
from identities.checking.claims.judge import Arguments, Care, Judge
from identities.checking.claims.outcomes import (
    ClaimRecord,
    Doubt,
    Gap,
    Outcome,
    Refutation,
    Status,
    Survey,
    UnsettledInput,
    failure_kind,
)
from identities.checking.claims.verdict import doubt_about, is_mostly_unsettled, lack_of_evidence, survey
from identities.checking.exceptions import ONLY_UNDER_GIVEN
from identities.checking.inputs import Inputs
from identities.checking.premises.steering import Steering
from identities.checking.search.explorer import Explorer
from identities.checking.search.margins import Probe
from identities.checking.search.shrinking import Shrinker
from identities.checking.search.stages import search
from identities.checking.watchdog import watching
from identities.domains.cells import FAR, Regime
from identities.domains.held import choices_at
from identities.domains.points import Point, key
from identities.domains.space import Space
from identities.domains.values import Values, admit, as_decimals, values_at
from identities.errors import Interruption, StatementError
from identities.private.conjecture import TestContext
from identities.relations.comparisons import Comparison

ATTEMPTS_PER_DRAW = 30
"""For a premise that rejects most inputs."""
MAX_ENUMERATED = 20_000
SHRINK_WORK = 800_000

# Budgets count work, so that a seed repeats. These limits catch what that count misses, such as slow outside code.
DRAW_SECONDS = 30
ENUMERATION_SECONDS = 40
SEARCH_SECONDS = 10
SHRINK_SECONDS = 10
GAP_SECONDS = 20

_UNSTEERED_DRAWS, _NARROW = 32, 0.4
"""If under this share of the first inputs meet the premises, later ones are steered into them."""
_EFFORT_WITH_EQUATIONS = 5
"""There the search runs on exact numbers, and is given about as many steps as it would get in floats."""
_USUAL_EXAMPLES = 100
"""More than these are given more time."""
_WORK_IF_EXTREME = 300_000
_THOROUGH_EVERY = 8
_FEW_INPUTS = 300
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
    def __init__(
        self, space: Space, fixtures: Mapping[str, object], random: Random, effort: float, max_examples: int
    ) -> None:
        self._space = space
        self._random = random
        self._effort = effort
        self._max_examples = max_examples
        self._wanted = max(1, round(max_examples * effort))
        """Random inputs at which the claim is to hold."""
        self._needed = math.ceil(max_examples * effort / 2)
        """Distinct inputs at which it must, for a verdict."""
        self._context = TestContext()
        self._events: Counter[str] = Counter()
        self._judge = Judge(space.statement, fixtures, effort)
        self._steering = Steering(space, self._judge, random)
        self._outcomes: list[Outcome] = []
        self._seen: dict[Hashable, Judged] = {}
        self._probes = 0
        self._was_cut_short = False
        self._pinned_doubt: Doubt | None = None

    def run(self, first: Sequence[Values], last: Sequence[Values]) -> ClaimRecord:
        """`first` and `last` are tried before and after the inputs that the check finds for itself."""
        conclusion: Survey | Refutation
        try:
            with watching(), self._context:
                self._try_pinned(first)
                conclusion = self._explore()
                self._try_pinned(last)
        except _Refuted as found:
            conclusion = Refutation(found.values, found.outcome, choices=choices_at(found.point or {}))
            with watching(), self._context:
                if found.point is not None:
                    conclusion = self._shrunk(found.point, conclusion)
                conclusion = self._as_reported(self._with_notes(conclusion))
        margins = [outcome.margin for outcome in self._outcomes if outcome.margin < math.inf]
        return ClaimRecord(conclusion, margins, len(self._outcomes), self._probes, dict(self._events))

    def _deadline(self, seconds: float) -> float:
        return time.monotonic() + seconds * max(self._effort, 1)

    def _is_late(self, deadline: float) -> bool:
        is_late = time.monotonic() > deadline
        self._was_cut_short |= is_late
        return is_late

    def _judged(self, arguments: Arguments, care: Care, max_work: int = MAX_WORK) -> Outcome:
        """Judge an input, and count it."""
        self._context.take_events()  # Those of the search do not count.
        outcome = self._judge(arguments, care, max_work)
        if self._context.has_targets:
            raise StatementError(ONLY_UNDER_GIVEN)
        self._events.update(self._context.take_events())
        self._outcomes.append(outcome)
        return outcome

    def _try_pinned(self, examples: Sequence[Values]) -> None:
        for values in examples:
            outcome = self._judged(functools.partial(admit, self._space, values), Care.THOROUGH)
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
        outcome = self._judged(lambda: self._space.build(point), care, max_work)
        self._seen[key(point)] = Judged(point, outcome)
        if outcome.status is Status.VIOLATED:
            raise _Refuted(outcome, values_at(self._space, point), point)
        return outcome

    def _try_solved(self, point: Point, care: Care = Care.USUAL, max_work: int = MAX_WORK) -> Outcome:
        return self._try(self._steering.solve(point) or point, care, max_work)

    def _explore(self) -> Survey:
        points = self._space.enumerate(round(MAX_ENUMERATED * max(self._effort, 1)))
        # Random inputs come first even in a finite domain, in case there is no time to reach its far end.
        is_small = points is not None and len(points) <= max(_FEW_INPUTS, self._wanted)
        drawn = [] if is_small else self._draw(may_steer=points is None)
        if points is None:
            self._search()
        elif self._enumerate(points):
            self._needed = 1
            return self._survey([self._seen[key(point)].outcome for point in points], is_exhaustive=True)
        return self._survey(drawn or [judged.outcome for judged in self._seen.values()], is_exhaustive=False)

    def _draw(self, may_steer: bool) -> list[Outcome]:
        """Until the claim has held at the inputs wanted, or it is plain that most cannot be settled."""
        deadline = self._deadline(DRAW_SECONDS * max(1, self._max_examples / _USUAL_EXAMPLES))
        inputs = Inputs(self._space, self._random, self._wanted)
        outcomes: list[Outcome] = []
        held = unsettled = dearest = 0
        for point, regime in itertools.islice(inputs, max(self._wanted, _UNSTEERED_DRAWS) * ATTEMPTS_PER_DRAW):
            if may_steer and len(outcomes) >= _UNSTEERED_DRAWS and held + unsettled < _NARROW * len(outcomes):
                self._steering.is_on = True
            # An extreme input that costs twice as much as any that was settled is most likely hopeless.
            is_moderate = regime.is_ordinary and all(abs(c.value) < FAR for c in self._space.coordinates(point))
            max_work = MAX_WORK if is_moderate else min(MAX_WORK, max(_WORK_IF_EXTREME, 2 * dearest))
            care = Care.THOROUGH if (held + unsettled) % _THOROUGH_EVERY == 0 else Care.ROUTINE
            seen = len(self._seen)
            outcome = self._try_solved(self._steering.steered(point, regime), care, max_work)
            if len(self._seen) > seen:  # Steering may come to the same few solutions again and again.
                outcomes.append(outcome)
                held += outcome.status is Status.HOLDS
                unsettled += outcome.status is Status.UNSETTLED
            if outcome.status is Status.HOLDS:
                dearest = max(dearest, outcome.work)
            is_hopeless = unsettled > self._wanted / 2 and is_mostly_unsettled(outcomes)
            if held >= self._wanted or is_hopeless or self._is_late(deadline):
                break
        if inputs.is_exhausted:
            self._needed = 1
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
        if not self._space.domains:
            return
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
        distinct = [judged.outcome for judged in self._seen.values()]
        doubt = self._pinned_doubt or doubt_about(sample, is_exhaustive, first)
        doubt = doubt or lack_of_evidence(distinct, self._needed, self._was_cut_short)
        if doubt is None:
            doubt = GapFinder(self._space, self._try_solved, self._random, self._seen.values()).find(
                self._deadline(GAP_SECONDS)
            )
        return survey(self._outcomes, is_exhaustive, self._was_cut_short, doubt)

    def _with_notes(self, found: Refutation) -> Refutation:
        notes: list[object] = []
        with TestContext(reports_notes=True), with_reporter(notes.append):
            self._judge.rerun(functools.partial(admit, self._space, found.values), found.outcome)
        return replace(found, notes=tuple(map(str, notes)))

    def _as_reported(self, found: Refutation) -> Refutation:
        """With more digits for its doubles, if their short decimals would not be a counterexample."""
        own = {name: x for name, x in found.values.items() if name in self._space.domains}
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
        if outcome.status is not Status.VIOLATED:
            return found
        return Refutation(values_at(self._space, simplest), outcome, choices=choices_at(simplest))
