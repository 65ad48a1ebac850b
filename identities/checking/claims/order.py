"""The order in which a claim's inputs are tried: pinned ones, random ones, then all of them or a search."""

import itertools
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

from identities.arithmetic.evaluation import MAX_WORK
from identities.checking.claims.budget import InputBudget
from identities.checking.claims.counterexample import Refinement
from identities.checking.claims.gaps import GapFinder
from identities.checking.claims.judge import Care, Judge
from identities.checking.claims.outcomes import ClaimRecord, Doubt, Obstacle, Outcome, Refutation, Status, Survey
from identities.checking.claims.replay import Audience, replayed
from identities.checking.claims.searching import ClaimSearch
from identities.checking.claims.trials import Refuted, Trials
from identities.checking.claims.verdict import doubt_about, is_mostly_unsettled, lack_of_evidence, survey
from identities.checking.inputs import Inputs
from identities.checking.premises.steering import Steering
from identities.checking.watchdog import watching
from identities.domains.choices import DEFAULT_SIZES, LARGE_SIZES
from identities.domains.drawing import draw_for_floats
from identities.domains.points import Point
from identities.domains.scales import REGIME_CYCLE
from identities.domains.space import Space
from identities.domains.values import Values, values_at
from identities.errors import StatementError
from identities.private.conjecture import TestContext

ATTEMPTS_PER_DRAW = 30
"""For a premise that rejects most inputs."""
MAX_ENUMERATED = 20_000

# Budgets count work, so that a seed repeats. These limits catch what that count misses, such as slow outside code.
DRAW_SECONDS = 30
ENUMERATION_SECONDS = 40
SEARCH_SECONDS = 10
GAP_SECONDS = 20
LARGE_SIZE_SECONDS = 1.5
"""A size that takes longer than this for one input is the last."""

_UNSTEERED_DRAWS, _NARROW = 32, 0.4
"""If under this share of the first inputs meet the premises, later ones are steered into them."""
_USUAL_EXAMPLES = 100
"""More than these are given more time."""
_THOROUGH_EVERY = 8
_FEW_INPUTS = 300
"""A finite domain of this size is judged thoroughly throughout, with no random inputs first."""
_LEAST_PER_LARGE_SIZE, _MOST_PER_LARGE_SIZE, _WORK_PER_LARGE_SIZE = 3, 16, 100_000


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
        self._judge = Judge(space, fixtures, effort)
        self._trials = Trials(space, self._judge, self._context)
        self._steering = Steering(space, self._judge, random)
        self._search = ClaimSearch(space, self._judge, self._trials, self._steering, random)
        self._was_cut_short = False

    def run(self, first: Sequence[Values], last: Sequence[Values], audience: Audience) -> ClaimRecord:
        """`first` and `last` are tried before and after the inputs that the check finds for itself."""
        trials = self._trials
        conclusion: Survey | Refutation
        try:
            with watching(), self._context:
                trials.try_pinned(first)
                conclusion = self._explore()
                if trials.extreme_failure:
                    raise trials.extreme_failure
                trials.try_pinned(last)
            audience.forget_output()
        except Refuted as found:
            with watching(), self._context:
                refinement = Refinement(self._space, self._judge, self._steering, self._random, self._effort)
                refutation = refinement.run(found, only_extremes_failed=found is trials.extreme_failure)
                conclusion = replayed(self._space, self._judge, refutation, audience)
        return ClaimRecord(conclusion, len(trials.outcomes), self._search.probes, dict(trials.events))

    def _deadline(self, seconds: float) -> float:
        return time.monotonic() + seconds * max(self._effort, 1)

    def _is_late(self, deadline: float) -> bool:
        is_late = time.monotonic() > deadline
        self._was_cut_short |= is_late
        return is_late

    def _try_solved(self, point: Point, care: Care = Care.USUAL, max_work: int = MAX_WORK) -> Outcome:
        return self._trials.try_point(self._steering.solve(point) or point, care, max_work)

    def _explore(self) -> Survey:
        points = self._space.enumerate(round(MAX_ENUMERATED * max(self._effort, 1)))
        # Random inputs come first even in a finite domain, in case there is no time to reach its far end.
        is_small = points is not None and len(points) <= max(_FEW_INPUTS, self._wanted)
        sample = [] if is_small else self._draw(may_steer=points is None)
        is_exhaustive = False
        if points is None:
            deadline = self._deadline(SEARCH_SECONDS)
            self._search.run(self._effort, deadline)
            self._is_late(deadline)
        elif (enumerated := self._enumerate(points)) is not None:
            sample, is_exhaustive, self._needed = enumerated, True, 1
        doubt = self._doubt(sample or [judged.outcome for judged in self._trials.seen.values()], is_exhaustive)
        largest_size = self._try_large_sizes()
        found = survey(self._trials.outcomes, is_exhaustive and not largest_size, self._was_cut_short, doubt)
        return replace(found, largest_size=largest_size)

    def _draw(self, may_steer: bool) -> list[Outcome]:
        """Until the claim has held at the inputs wanted, or it is plain that most cannot be settled."""
        deadline = self._deadline(DRAW_SECONDS * max(1, self._max_examples / _USUAL_EXAMPLES))
        inputs = Inputs(self._space, self._random, self._wanted)
        outcomes: list[Outcome] = []
        budget = InputBudget()
        held = unsettled = 0
        for point, regime in itertools.islice(inputs, max(self._wanted, _UNSTEERED_DRAWS) * ATTEMPTS_PER_DRAW):
            is_narrow = len(outcomes) >= _UNSTEERED_DRAWS and held + unsettled < _NARROW * len(outcomes)
            if may_steer and is_narrow and self._judge.most_premises:
                self._steering.is_on = True
            max_work = budget.for_input(self._space, point, regime)
            care = Care.THOROUGH if (held + unsettled) % _THOROUGH_EVERY == 0 else Care.ROUTINE
            seen = len(self._trials.seen)
            outcome = self._try_solved(self._steering.steered(point, regime), care, max_work)
            if len(self._trials.seen) > seen:  # Steering may come to the same few solutions again and again.
                outcomes.append(outcome)
                held += outcome.status is Status.HOLDS
                unsettled += outcome.status is Status.UNSETTLED
                budget.note(outcome)
            is_hopeless = unsettled > self._wanted / 2 and is_mostly_unsettled(outcomes)
            if held >= self._wanted or is_hopeless or self._is_late(deadline):
                break
        if inputs.is_exhausted:
            self._needed = 1
        return outcomes

    def _enumerate(self, points: list[Point]) -> list[Outcome] | None:
        """None if there was no time for all of them."""
        deadline, outcomes = self._deadline(ENUMERATION_SECONDS), []
        for i, point in enumerate(points):
            if self._is_late(deadline):
                return None
            outcomes.append(self._trials.try_point(point, Care.THOROUGH if i < _FEW_INPUTS else Care.USUAL))
        return outcomes

    def _doubt(self, sample: Sequence[Outcome], is_exhaustive: bool) -> Doubt | None:
        outcomes, seen = self._trials.outcomes, self._trials.seen.values()
        has_held = any(outcome.status is Status.HOLDS for outcome in outcomes)
        if has_held and not any(outcome.checked for outcome in outcomes) and not self._trials.extreme_failure:
            name = self._space.statement.name
            raise StatementError(f"{name} checks nothing: return a relation such as equal(a, b), or a bool.")
        unsettled = (judged for judged in seen if judged.outcome.status is Status.UNSETTLED)
        first = next(((values_at(self._space, point), outcome.explanation) for point, outcome in unsettled), None)
        return (
            self._trials.pinned_doubt
            or doubt_about(sample, is_exhaustive, first)
            or lack_of_evidence([judged.outcome for judged in seen], self._needed, self._was_cut_short)
            or GapFinder(self._space, self._try_solved, self._random, seen).find(self._deadline(GAP_SECONDS))
        )

    def _try_large_sizes(self) -> int | None:
        """Code often changes its algorithm for larger arrays. Returns the largest size at which the claim held."""
        if not (self._space.undeclared_sizes and any(outcome.tests_accuracy for outcome in self._trials.outcomes)):
            return None
        largest, limit = None, self._space.widen(self._random.getrandbits(32))
        for size in (size for size in LARGE_SIZES if size <= limit):
            outcomes = self._try_size(size)
            if any(outcome.status is Status.HOLDS for outcome in outcomes):
                largest = size
            if not outcomes or outcomes[-1].obstacle is Obstacle.LIMIT:
                break
        return largest

    def _try_size(self, size: int) -> list[Outcome]:
        """Empty if it is too slow. Of several sizes, each in turn is large, and then all are."""
        names = self._space.undeclared_sizes
        choices = [dict.fromkeys(large, size) for large in (*([name] for name in names), names)]
        outcomes: list[Outcome] = []
        for i in range(math.ceil(_MOST_PER_LARGE_SIZE * self._effort)):
            small = {name: self._random.randint(DEFAULT_SIZES.lo, DEFAULT_SIZES.hi) for name in names}
            regime, deadline = REGIME_CYCLE[(i + 1) % len(REGIME_CYCLE)], self._deadline(LARGE_SIZE_SECONDS)
            point = draw_for_floats(self._space, self._random, regime, small | choices[i % len(choices)])
            outcomes.append(self._try_solved(point, Care.ROUTINE))
            if time.monotonic() > deadline:
                return []
            work = sum(outcome.work for outcome in outcomes)
            if len(outcomes) >= _LEAST_PER_LARGE_SIZE and work > _WORK_PER_LARGE_SIZE * self._effort:
                break
        return outcomes
