"""Finds the comparison at which an input fails its premises, and measures that comparison at other inputs."""

import contextlib
import operator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from identities.arithmetic.arrays import entries
from identities.arithmetic.evaluation import FIRST_PRECISION, Evaluation, Mode, Options
from identities.arithmetic.numbers import Real
from identities.arithmetic.sides import Listener, Sides, Test
from identities.checking.claims.judge import Judge
from identities.checking.watchdog import interruptible
from identities.domains.points import Point
from identities.domains.space import Space
from identities.errors import Interruption
from simulations.arrays import Floats

_OPTIONS = Options(Mode.PROBE, FIRST_PRECISION)
_MAX_WORK = 100_000
_CALL_WORK = 20
_INSIDE = {operator.lt: -1, operator.le: -1, operator.gt: 1, operator.ge: 1}
"""The sign of left − right where an inequality is met."""
_DOUBLES = 2.0**-1074, 2.0**1023


class Condition(NamedTuple):
    """One element of one comparison."""

    assumption: int
    """The calls of `assume` before its own."""
    comparison: int
    """Those heard before it, since the last call."""
    element: int
    test: Test

    @property
    def is_equation(self) -> bool:
        return self.test is operator.eq


class Residual(NamedTuple):
    """left − right"""

    value: Fraction
    is_exact: bool


class Borders(NamedTuple):
    """The inequalities that some input meets on its way through the premises."""

    comparisons: list[tuple[int, int]]
    """Each by its call of `assume`, and its place among those heard before that."""
    elements: int


class Tracer:
    def __init__(self, space: Space, judge: Judge) -> None:
        self._space = space
        self._judge = judge
        self.work = 0

    def _listen(self, point: Point, listener: Listener) -> list[Sides]:
        """Call it inside an evaluation. Whatever goes wrong at the input is for the judge to find."""
        with contextlib.suppress(Exception, Interruption), interruptible():
            self._judge.call(lambda: self._space.build(point))
        return listener.heard if listener.has_stopped else []

    def _evaluation(self, listener: Listener) -> Evaluation:
        return Evaluation(_OPTIONS, self._judge.meter(_MAX_WORK), listener)

    def culprit(self, point: Point, may_stop_early: bool = False) -> Condition | None:
        """The last comparison that came out false before an `assume` failed. None if there is no such.

        To stop early is to leave out the rest of the claim, once as many premises are met as the judge has ever seen.
        """
        listener = Listener(stop_at=None, last=self._judge.most_premises if may_stop_early else None)
        with self._evaluation(listener) as evaluation:
            heard = self._listen(point, listener)
        self.work += evaluation.meter.work + _CALL_WORK
        for i, sides in reversed(list(enumerate(heard))):
            if isinstance(sides.outcome, bool | np.bool_ | np.ndarray) and not np.all(sides.outcome):
                return Condition(listener.passed, i, int(np.argmin(np.asarray(sides.outcome, dtype=bool))), sides.test)
        return None

    def residual(self, condition: Condition, point: Point) -> Residual | None:
        """None unless the comparison is made there too, between real numbers. Earlier premises need not hold."""
        listener, found = Listener(stop_at=condition.assumption), None
        with self._evaluation(listener) as evaluation, contextlib.suppress(Exception, Interruption):
            _, left, right, _ = self._listen(point, listener)[condition.comparison]
            difference = np.ravel(entries(left) - entries(right))[condition.element]
            if type(difference) is Real and difference.is_rational:
                found = Residual(difference.fraction(), is_exact=True)
            elif type(difference) is Real and _DOUBLES[0] <= abs(difference.nearest()) <= _DOUBLES[1]:
                found = Residual(difference.fraction(), is_exact=False)
        self.work += evaluation.meter.work + _CALL_WORK
        return found

    def borders(self, point: Point) -> Borders:
        """For a point that meets the premises."""
        listener = Listener(stop_at=None)
        with self._evaluation(listener) as evaluation:
            self._listen(point, listener)
        self.work += evaluation.meter.work + _CALL_WORK
        met = {
            (assumption, i): np.size(sides.outcome)
            for assumption, heard in enumerate(listener.earlier)
            for i, sides in enumerate(heard)
            if sides.test in _INSIDE
            and isinstance(sides.outcome, bool | np.bool_ | np.ndarray)
            and np.all(sides.outcome)
        }
        return Borders(list(met), sum(met.values()))

    def slacks(self, borders: Borders, point: Point) -> Floats | None:
        """How far inside each border the point is. None unless all the same comparisons are made there."""
        if not borders.comparisons:
            return np.empty(0)
        listener, found = Listener(stop_at=borders.comparisons[-1][0]), []
        with self._evaluation(listener) as evaluation, contextlib.suppress(Exception, Interruption):
            last = self._listen(point, listener)
            for assumption, i in borders.comparisons:
                test, left, right, _ = [*listener.earlier, last][assumption][i]
                found += [_INSIDE[test] * x.nearest() for x in np.ravel(entries(left) - entries(right))]
        self.work += evaluation.meter.work + _CALL_WORK
        return np.array(found) if len(found) == borders.elements and np.isfinite(found).all() else None
