"""From the first input that fails to the counterexample that is reported."""

import functools
import math
import time
from dataclasses import replace
from random import Random

from identities.checking.claims.judge import Care, Judge
from identities.checking.claims.outcomes import Outcome, Refutation, SidesFail, Status, failure_kind
from identities.checking.claims.trials import Refuted, is_extreme, moderate_decades
from identities.checking.premises.steering import Steering
from identities.checking.search.mutation import mutate
from identities.checking.search.shrinking import Shrinker
from identities.domains.drawing import draw_for_floats
from identities.domains.held import choices_at
from identities.domains.points import Point
from identities.domains.scales import REGIME_CYCLE
from identities.domains.space import Space
from identities.domains.values import admit, as_decimals, values_at
from identities.errors import StatementError

SHRINK_WORK = 800_000
SHRINK_SECONDS = 10

_WORK_PER_COORDINATE = 3
_PLAIN_TO_SEE = 1e-4
"""Shrinking keeps a violation's margin this large, or half as large as it was. An exact tie is plain too."""
_WORSENING_STEPS, _WORSENING_SHARE, _FRESH_EVERY = 300, 0.3, 4
"""The search for a worse error takes so many steps, or this share of the budget. Some start afresh."""
_GROSS_EXCESS, _KEPT_EXCESS = 9, 0.75
"""Shrinking keeps an error this many digits above its allowance, or this share of the most digits seen."""


def _excess(outcome: Outcome) -> float | None:
    """The digits by which an error of floating-point code exceeds its allowance. None for any other failure."""
    return outcome.failure.excess if isinstance(outcome.failure, SidesFail) else None


class Refinement:
    def __init__(self, space: Space, judge: Judge, steering: Steering, random: Random, effort: float) -> None:
        self._space = space
        self._judge = judge
        self._steering = steering
        self._random = random
        self._seconds = SHRINK_SECONDS * max(effort, 1)
        self._started = time.monotonic()
        self._work = 0

    def run(self, found: Refuted, only_extremes_failed: bool) -> Refutation:
        if found.point is None or not self._space.arguments:
            return self._with_enough_digits(Refutation(found.values, found.outcome))
        point, worsened = self._worsened(found.point, found.outcome)
        point, outcome = self._shrunk(point, worsened)
        worst = max(worsened, outcome, key=lambda each: _excess(each) or 0).failure
        is_far_out = only_extremes_failed and is_extreme(self._space, point, outcome)
        refutation = Refutation(
            values_at(self._space, point),
            outcome,
            choices=choices_at(point),
            worst=worst if isinstance(worst, SidesFail) and worst.excess is not None else None,
            passed_decades=moderate_decades(outcome) if is_far_out else None,
        )
        return self._with_enough_digits(refutation)

    def _spent(self) -> float:
        """The share of the budget."""
        return max(self._work / SHRINK_WORK, (time.monotonic() - self._started) / self._seconds)

    def _failing_alike(self, point: Point, original: Outcome, most_decades: float) -> Outcome | None:
        """A quick outcome, if the point fails in the same way. Floats must not slip to an overflow."""
        self._work += _WORK_PER_COORDINATE * sum(box.size for box in point.values())
        if original.inexact_at and self._space.decades(point) > most_decades:
            return None
        outcome = self._judge(lambda: self._space.build(point), Care.QUICK)
        self._work += outcome.work
        if outcome.failure is None or original.failure is None:
            return None
        return outcome if failure_kind(outcome.failure) == failure_kind(original.failure) else None

    def _most_decades(self, point: Point, outcome: Outcome) -> float:
        return max(self._space.decades(point), moderate_decades(outcome))

    def _confirmed(self, point: Point) -> Outcome | None:
        outcome = self._judge(lambda: self._space.build(point))
        return outcome if outcome.status is Status.VIOLATED else None

    def _worsened(self, point: Point, outcome: Outcome) -> tuple[Point, Outcome]:
        """An error that is only just too large invites a looser tolerance, so look for one that is plainly a fault."""
        excess, most_decades = _excess(outcome), self._most_decades(point, outcome)
        for step in range(_WORSENING_STEPS if self._space.domains else 0):
            if excess is None or excess > _GROSS_EXCESS / _KEPT_EXCESS or self._spent() > _WORSENING_SHARE:
                break
            if step % _FRESH_EVERY:
                other = mutate(self._space, point, self._random)
            else:
                other = draw_for_floats(self._space, self._random, self._random.choice(REGIME_CYCLE))
            other = other and self._steering.solve(other)
            quick = other and self._failing_alike(other, outcome, most_decades)
            if other and quick and excess < (_excess(quick) or 0) < math.inf:
                confirmed = self._confirmed(other)
                if confirmed and excess < (_excess(confirmed) or 0):
                    point, outcome, excess = other, confirmed, _excess(confirmed)
        return point, outcome

    def _shrunk(self, point: Point, original: Outcome) -> tuple[Point, Outcome]:
        excess, most_decades = _excess(original), self._most_decades(point, original)

        def fails(candidate: Point) -> bool:
            outcome = self._failing_alike(candidate, original, most_decades)
            if outcome is None:
                return False
            if excess is None:
                is_exact_tie = outcome.margin == 0 and not outcome.inexact_at
                return is_exact_tie or outcome.margin <= max(original.margin / 2, -_PLAIN_TO_SEE)
            if _excess(outcome) == math.inf:  # That is another fault, unless it was the first one's too.
                return excess == math.inf
            return (_excess(outcome) or 0) >= min(_KEPT_EXCESS * excess, _GROSS_EXCESS)

        shrinker = Shrinker(self._space, point, fails, lambda: self._spent() > 1, self._steering.solve_simply)
        simplest = shrinker.run(self._random)
        outcome = None if simplest is point else self._confirmed(simplest)
        return (simplest, outcome) if outcome else (point, original)

    def _with_enough_digits(self, found: Refutation) -> Refutation:
        """With more digits for its doubles, if their short decimals would not be a counterexample."""
        own = {name: x for name, x in found.values.items() if name in self._space.domains}
        if all(as_decimals(x) is x for x in own.values()):
            return found
        decimals = {**found.values, **{name: as_decimals(x) for name, x in own.items()}}
        try:
            outcome = self._judge(functools.partial(admit, self._space, decimals, may_be_large=True), Care.QUICK)
        except StatementError:
            return replace(found, needs_all_digits=True)
        return replace(found, needs_all_digits=outcome.status is not Status.VIOLATED)
