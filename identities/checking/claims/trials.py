"""The inputs of a claim that have been judged. A counterexample among them ends the check."""

import functools
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from identities.arithmetic.evaluation import MAX_WORK
from identities.arithmetic.float_types import DOUBLE
from identities.checking.claims.gaps import Judged
from identities.checking.claims.judge import Care, Judge
from identities.checking.claims.outcomes import Doubt, Gap, Outcome, Status, UnsettledInput
from identities.checking.claims.sensitivity import Arguments
from identities.checking.exceptions import ONLY_UNDER_GIVEN
from identities.domains.points import Point, key
from identities.domains.space import Space
from identities.domains.values import Values, admit, values_at
from identities.errors import Interruption, StatementError
from identities.private.conjecture import TestContext


@dataclass
class Refuted(Interruption):
    """Ends the check, from wherever the search has got to."""

    outcome: Outcome
    values: Values
    point: Point | None = None
    """None for a pinned input, which is not shrunk."""


def moderate_decades(outcome: Outcome) -> int:
    """Numbers within so many orders of magnitude of 1 are not extreme for the floats that it rests on."""
    return (outcome.float_type or DOUBLE).moderate_decades


def is_extreme(space: Space, point: Point, outcome: Outcome) -> bool:
    return space.decades(point) > moderate_decades(outcome)


class Trials:
    def __init__(self, space: Space, judge: Judge, context: TestContext) -> None:
        self._space = space
        self._judge = judge
        self._context = context
        self.outcomes: list[Outcome] = []
        self.seen: dict[Hashable, Judged] = {}
        self.events: Counter[str] = Counter()
        self.pinned_doubt: Doubt | None = None
        self.extreme_failure: Refuted | None = None
        """Almost any floating-point code overflows somewhere. That is put aside, lest it hide a fault that matters."""

    def _judged(self, arguments: Arguments, care: Care, max_work: int = MAX_WORK) -> Outcome:
        self._context.take_events()  # Those of the search do not count.
        outcome = self._judge(arguments, care, max_work)
        if self._context.has_targets:
            raise StatementError(ONLY_UNDER_GIVEN)
        self.events.update(self._context.take_events())
        self.outcomes.append(outcome)
        return outcome

    def try_pinned(self, examples: Sequence[Values]) -> None:
        for values in examples:
            is_saved = not any(values is example for example in self._space.statement.examples)
            outcome = self._judged(functools.partial(admit, self._space, values, may_be_large=True), Care.THOROUGH)
            try:
                if not outcome.tests_accuracy:  # Only such a claim is tried at large sizes.
                    self._judge.check_arguments(functools.partial(admit, self._space, values))
            except StatementError:
                if is_saved:
                    continue
                raise
            if outcome.status is Status.VIOLATED:
                raise Refuted(outcome, values)
            if is_saved:  # It may be out of date.
                continue
            if outcome.status is Status.REJECTED:
                given = ", ".join(f"{name}={value!r}" for name, value in values.items())
                if outcome.float_type is not None and not outcome.premises:
                    raise StatementError(f"@example({given}) is out of range for floats, so it checks nothing.")
                raise StatementError(f"assume() rejects @example({given}), so it checks nothing: mend it or remove it.")
            if outcome.status is Status.UNSETTLED and self.pinned_doubt is None:
                self.pinned_doubt = UnsettledInput(Gap.PINNED, values, outcome.explanation)

    def is_passed_over(self, point: Point) -> bool:
        """Once one extreme input has failed, no other is of interest."""
        failure = self.extreme_failure
        return failure is not None and is_extreme(self._space, point, failure.outcome)

    def try_point(self, point: Point, care: Care = Care.USUAL, max_work: int = MAX_WORK) -> Outcome:
        if known := self.seen.get(key(point)):
            return known.outcome
        if self.is_passed_over(point):
            return Outcome(Status.REJECTED)
        outcome = self._judged(lambda: self._space.build(point), care, max_work)
        if outcome.status is not Status.VIOLATED:
            self.seen[key(point)] = Judged(point, outcome)
            return outcome
        found = Refuted(outcome, values_at(self._space, point), point)
        if self.extreme_failure or not outcome.inexact_at or not is_extreme(self._space, point, outcome):
            raise found
        self.extreme_failure = found
        return Outcome(Status.REJECTED)
