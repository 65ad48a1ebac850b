"""The judge: evaluates a claim at one input in exact arithmetic. Only it may say that an input refutes the claim."""

import enum
import math
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption
from numpy.typing import NDArray

from identities.arithmetic.arrays import has_exact
from identities.arithmetic.calculus import bounding
from identities.arithmetic.callers import package_of
from identities.arithmetic.evaluation import FIRST_PRECISION, MAX_WORK, Evaluation, Meter, Mode, Options
from identities.arithmetic.numbers import Infinity, Undefined, without_slopes
from identities.arithmetic.source.standins import StandIns
from identities.checking.claims.assessment import Standing, WorstElement, assess
from identities.checking.claims.outcomes import (
    Failure,
    Outcome,
    Position,
    ReturnedFalse,
    SidesFail,
    Status,
    UsedUndefined,
)
from identities.checking.exceptions import FLOATING_POINT_LIBRARIES, as_failure, where_raised
from identities.errors import Exhausted, NotDefined, Rejected, StatementError, Unsettled, handed_to_floating_point
from identities.relations.comparisons import Comparison, Relation
from identities.relations.statistical import StatisticalRelation
from identities.statements import Statement

PRECISIONS = (FIRST_PRECISION, 4 * FIRST_PRECISION, 16 * FIRST_PRECISION)
"""Bits, tried in turn."""

SECONDS_PER_INPUT = 20

_CHEAP_WORK = 20_000
"""Below this, an input is worth judging again at a precision that it does not strictly need."""
_COSTLY_WORK = 200_000
"""Above this, an open input is given up, since the next precision would cost ten times as much."""
_CALL_WORK = 30
"""The price of setting up one evaluation."""

Arguments: TypeAlias = Callable[[], dict[str, object]]
"""Builds the exact arguments anew, since a claim may change its arrays."""

Part: TypeAlias = Relation | bool | np.bool_ | NDArray[np.bool_]


class Care(enum.Enum):
    """How hard the judge looks at an input."""

    QUICK = enum.auto()
    """It trusts estimated integrals, so its word is not final."""
    USUAL = enum.auto()
    THOROUGH = enum.auto()
    """It goes on to higher precisions while the sides merely agree."""


def parts(returned: object) -> Iterator[Part]:
    """The relations and truth values in what a claim returned."""
    if isinstance(returned, list | tuple | Iterator):
        for part in returned:
            yield from parts(part)
    elif isinstance(returned, Relation | bool | np.bool_):
        yield returned
    elif getattr(returned, "dtype", None) == np.bool_:
        yield np.asarray(returned)
    elif isinstance(returned, StatisticalRelation):
        raise StatementError(f"{returned.function_name}() is a statistical relation: use @simulation, not @claim.")
    elif returned is not None:
        raise StatementError(f"A claim must return a relation such as equal(a, b), or a bool, not {returned!r}.")


class Judge:
    def __init__(self, statement: Statement, fixtures: Mapping[str, object], effort: float) -> None:
        self.fixtures = fixtures
        self._seconds = SECONDS_PER_INPUT * max(effort, 1)
        self._stand_ins = StandIns()
        self._stand_ins.note_written(list(fixtures.values()))
        self._exact_fixtures = {name: self._stand_ins.replace(x) if callable(x) else x for name, x in fixtures.items()}
        self._function = self._stand_ins.copy(statement.function)

    def call(self, arguments: Mapping[str, object]) -> list[Part]:
        """Run the claim on exact arguments, inside an evaluation."""
        given = {name: self._stand_ins.replace_within(x) for name, x in arguments.items()}
        return list(parts(self._function(**self._exact_fixtures, **given)))

    def options(self, mode: Mode, precision: int) -> Options:
        return Options(mode, precision, self._stand_ins.written)

    def meter(self, max_work: int = MAX_WORK) -> Meter:
        """For one evaluation, which begins now."""
        return Meter(max_work, time.monotonic() + self._seconds)

    def __call__(self, arguments: Arguments, care: Care = Care.USUAL, max_work: int = MAX_WORK) -> Outcome:
        """Raise the precision until the input is settled."""
        work, agreeing = 0, None
        for precision in PRECISIONS:
            outcome = self._once(arguments, precision, max_work)
            if outcome.status is Status.VIOLATED and outcome.estimated and care is not Care.QUICK:
                work += outcome.work
                with bounding.careful():
                    outcome = self._once(arguments, precision, MAX_WORK)
            work += outcome.work
            if outcome.status is Status.HOLDS and outcome.agreed:
                agreeing = outcome
            if not _is_worth_more_precision(outcome, care):
                break
        if agreeing and outcome.status is Status.UNSETTLED:
            outcome = agreeing
        return replace(outcome, work=work)

    def _once(self, arguments: Arguments, precision: int, max_work: int) -> Outcome:
        with Evaluation(self.options(Mode.JUDGE, precision), self.meter(max_work)) as evaluation:
            try:
                outcome = self._decide(self.call(arguments()))
            except (Rejected, UnsatisfiedAssumption):
                outcome = Outcome(Status.REJECTED)
            except Unsettled as error:
                outcome = Outcome(Status.UNSETTLED, obstacle=str(error))
            except (Exhausted, OverflowError, MemoryError, RecursionError) as error:
                outcome = Outcome(Status.UNSETTLED, obstacle=str(error), is_exhausted=True)
            except StatementError:
                raise
            except Exception as error:
                outcome = Outcome(Status.VIOLATED, -1, _failure_of(error))
        findings = evaluation.findings
        if outcome.status is Status.VIOLATED and findings.guessed:
            outcome = Outcome(Status.UNSETTLED, obstacle="a comparison in the claim is too close to call")
        return replace(
            outcome,
            agreed=outcome.agreed or findings.guessed,
            estimated=findings.estimated,
            inexact_at=findings.float_code_at or findings.float_entered_at,
            work=evaluation.meter.work + _CALL_WORK,
        )

    def _decide(self, returned: Sequence[Part]) -> Outcome:
        for i, part in enumerate(returned):
            if not isinstance(part, Relation) and not np.all(part):
                element = tuple(np.argwhere(np.logical_not(part))[0].tolist())
                return Outcome(Status.VIOLATED, -1, ReturnedFalse(Position(i, len(returned), element)))
        relations = {i: part for i, part in enumerate(returned) if isinstance(part, Relation)}
        worst_of = {i: worst for i, relation in relations.items() if (worst := assess(relation))}
        if not worst_of:
            return Outcome(Status.HOLDS, checked=len(returned) > len(relations) or self._stand_ins.asserts)

        comparisons = frozenset(relation.comparison for relation in relations.values())
        i = max(worst_of, key=lambda i: worst_of[i].assessment.severity)
        standing, margin = worst_of[i].assessment
        if standing is Standing.VIOLATED:
            return Outcome(Status.VIOLATED, margin, _sides_fail(worst_of[i], i, len(returned)), comparisons=comparisons)
        if standing is Standing.OPEN:
            obstacle = "the sides cannot be told apart, or bounded closely enough to count as equal"
            return Outcome(Status.UNSETTLED, obstacle=obstacle, comparisons=comparisons, checked=True)
        margins = (w.assessment.margin for w in worst_of.values() if w.relation.comparison is not Comparison.EQUAL)
        tightest = min(margins, default=math.inf)
        return Outcome(
            Status.HOLDS, tightest, comparisons=comparisons, checked=True, agreed=standing is Standing.AGREES
        )


def _is_worth_more_precision(outcome: Outcome, care: Care) -> bool:
    if outcome.status is Status.HOLDS and outcome.agreed:
        return care is Care.THOROUGH and outcome.work <= _CHEAP_WORK and not outcome.inexact_at
    return outcome.status is Status.UNSETTLED and outcome.work <= _COSTLY_WORK and not outcome.is_exhausted


def _sides_fail(worst: WorstElement, part: int, count: int) -> SidesFail:
    relation = worst.relation
    left, right = without_slopes(relation.left[worst.element]), without_slopes(relation.right[worst.element])
    gap = allowance = None
    if not {type(left), type(right)} & {Undefined, Infinity}:
        gap = abs(left - right)
        allowance = relation.tolerance.allowance(right) if relation.tolerance else None
    return SidesFail(Position(part, count, worst.element), relation.comparison, left, right, gap, allowance)


def _failure_of(error: Exception) -> Failure:
    """Raises `StatementError` instead if the exception shows that exact values were used wrongly."""
    if isinstance(error, NotDefined):
        return UsedUndefined(str(error))
    where = where_raised(error)
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if package_of(frame) in FLOATING_POINT_LIBRARIES and has_exact(list(frame.f_locals.values())):
            raise StatementError(f"At {where}, {handed_to_floating_point(package_of(frame))}") from error
    if isinstance(error, IndexError) and "used as indices must be of integer" in str(error):
        raise StatementError(f"At {where}, exact integers index a plain array: add .astype(int) to them.") from error
    return as_failure(error)
