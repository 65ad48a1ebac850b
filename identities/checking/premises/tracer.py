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

_OPTIONS = Options(Mode.PROBE, FIRST_PRECISION)
_MAX_WORK = 100_000
_CALL_WORK = 20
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


class Tracer:
    def __init__(self, space: Space, judge: Judge) -> None:
        self._space = space
        self._judge = judge
        self.work = 0

    def _listen(self, point: Point, listener: Listener) -> list[Sides]:
        """Call it inside an evaluation. Whatever goes wrong at the input is for the judge to find."""
        with contextlib.suppress(Exception, Interruption), interruptible():
            self._judge.call(self._space.build(point))
        return listener.heard if listener.has_stopped else []

    def _evaluation(self, listener: Listener) -> Evaluation:
        return Evaluation(_OPTIONS, self._judge.meter(_MAX_WORK), listener)

    def culprit(self, point: Point) -> Condition | None:
        """The last comparison that came out false before an `assume` failed. None if there is no such."""
        listener = Listener(stop_at=None)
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
