"""Quick, rough margins for the search. They steer it and prove nothing."""

import math
import statistics
import sys
import time
import tracemalloc
from collections.abc import Sequence
from types import FrameType
from typing import NamedTuple, TypeVar

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from identities.annotations import Array
from identities.arithmetic.callers import is_engine, module_of
from identities.arithmetic.evaluation import Evaluation, Meter, Mode, Options
from identities.arithmetic.numbers import Number, Real, without_slopes
from identities.arithmetic.sides import NEVER, Listener
from identities.checking.claims.assessment import assess_element
from identities.checking.claims.judge import Judge
from identities.checking.claims.parts import Part, parts
from identities.checking.watchdog import interruptible
from identities.domains.points import Point, read_as_floats
from identities.domains.space import Space
from identities.errors import Interruption, Overdue, Unsettled
from identities.relations.comparisons import Comparison, Relation

PRECISION = 128
"""Bits, where a probe runs on balls."""

NOISE = 1e-13
"""A float margin this close to 0 may be rounding alone."""

_WORK_PER_COST = 25
"""The unit of cost is one call of a short claim in floats, which takes as long as this many exact operations."""
_CALLS_PER_COST = 36
"""So does this many function calls inside the claim."""
_BYTES_PER_COST, _LARGE_MEMORY = 2**14, 2**18
"""So does filling this much of an array, where the memory is large enough to be that of arrays."""
_CALLS_PER_ARGUMENT = 5
_LEAST_COST = 0.4
_PRICES_PER_DOUBLING = 2
"""Prices are rounded, so that a few calls more or less in a library do not change what a seed finds."""
_ABOVE_ANY_MARGIN = 2.0
_SECONDS_IN_FLOATS = 3
"""For one call, after which the search goes over to balls."""

_ON_BALLS, _IN_FLOATS = Options(Mode.PROBE, PRECISION), Options(Mode.PROBE, PRECISION, in_floats=True)

_Side = TypeVar("_Side", complex, Array)


class Reading(NamedTuple):
    """The tightest element of one relation."""

    comparison: Comparison | None
    """None for a truth value, or an exception."""
    margin: float
    gap: float
    """The margin before it is divided by the size of the sides."""
    log_size: float = 0.0
    """Of the right side."""

    @property
    def is_inequality(self) -> bool:
        return self.comparison is not None and self.comparison.is_inequality

    @property
    def tests_floats(self) -> bool:
        return self.comparison is not None and self.comparison.tests_floats

    @property
    def is_strict(self) -> bool:
        return self.comparison is not None and self.comparison.is_strict


_TRUE, _FALSE, _RAISED = Reading(None, 1.0, 1.0), Reading(None, -1.0, -1.0), Reading(None, -1.0, -1.0)
_UNKNOWN = Reading(None, math.inf, math.inf)


class Probe:
    """Evaluates the claim as it was written on floats, or where that cannot work, on short balls."""

    def __init__(self, judge: Judge, space: Space, in_floats: bool) -> None:
        self._judge = judge
        self._space = space
        self._in_floats = in_floats
        self._cost_per_call = 1.0
        self.calls = 0
        self.cost = 0.0

    def choose_arithmetic(self, points: Sequence[Point]) -> None:
        """Give up floats if the claim mostly raises on them. Afterwards the claim has run in the arithmetic chosen."""
        trials = [readings for readings in map(self, points) if readings]
        if self._in_floats and 2 * sum(readings[0] is _RAISED for readings in trials) > len(trials):
            self._in_floats = False
            self.choose_arithmetic(points)

    def set_price(self, points: Sequence[Point]) -> None:
        """Price a call by the function calls that it makes and the memory that it fills, at points where imports and
        caches are behind it.

        Those cover outside code, such as a fit, and unlike a clock they are the same on every run.
        """
        if sys.getprofile() or tracemalloc.is_tracing():  # Leave someone else's profiler running.
            return
        cost = statistics.fmean(map(self._outside_cost, points))
        doublings = math.log2(_LEAST_COST + cost + _CALLS_PER_ARGUMENT * len(self._space.arguments) / _CALLS_PER_COST)
        self._cost_per_call = 2.0 ** (round(_PRICES_PER_DOUBLING * doublings) / _PRICES_PER_DOUBLING)

    def _outside_cost(self, point: Point) -> float:
        calls = 0

        def count(frame: FrameType, event: str, _: object) -> None:
            nonlocal calls
            if event in ("call", "c_call") and not is_engine(module_of(frame)):
                calls += 1

        with Evaluation(self._options, self._meter()):
            self.calls += 1
            tracemalloc.start()
            sys.setprofile(count)
            try:
                self._readings(point)
            finally:
                sys.setprofile(None)
                _, peak = tracemalloc.get_traced_memory()
                tracemalloc.stop()
        return calls / _CALLS_PER_COST + (peak // _BYTES_PER_COST if peak > _LARGE_MEMORY else 0)

    @property
    def _options(self) -> Options:
        return _IN_FLOATS if self._in_floats else _ON_BALLS

    def _meter(self) -> Meter:
        return Meter(deadline=time.monotonic() + _SECONDS_IN_FLOATS) if self._in_floats else self._judge.meter()

    def charge_work(self, work: int) -> None:
        """Count exact operations that were spent for the search."""
        self.cost += work / _WORK_PER_COST

    def __call__(self, point: Point, ignores_premises: bool = False) -> list[Reading] | None:
        """None where the input is rejected or cannot be evaluated."""
        self.calls += 1
        listener = Listener(stop_at=NEVER) if ignores_premises else None
        with Evaluation(self._options, self._meter(), listener) as evaluation:
            readings = self._readings(point)
        self.cost += self._cost_per_call + evaluation.meter.work / _WORK_PER_COST
        return readings

    def _readings(self, point: Point) -> list[Reading] | None:
        try:
            with interruptible():
                if self._in_floats:
                    arguments = self._space.build(point, read_as_floats)
                    with np.errstate(over="raise"):  # LAPACK may never return from a matrix that holds ∞.
                        returned = list(parts(self._space.statement.function(**self._judge.fixtures, **arguments)))
                else:
                    returned = self._judge.call(lambda: self._space.build(point))
            return [
                _read(part) for part in returned if (part.left.size if isinstance(part, Relation) else np.size(part))
            ]
        except Overdue:  # A loop that ends on exact values may go on for ever in floats.
            self._in_floats = False
            return None
        except Unsettled:
            return [_UNKNOWN]
        except (Interruption, FloatingPointError, UnsatisfiedAssumption):
            return None
        except Exception:
            return [_RAISED]


def _read(part: Part) -> Reading:
    if not isinstance(part, Relation):
        return _TRUE if np.all(part) else _FALSE
    # Elements that are always tied, like a diagonal against itself, would hide the others, and so rank last.
    if part.left.dtype == object or part.right.dtype == object:
        readings = (_read_exact(part, a, b) for a, b in zip(part.left.flat, part.right.flat, strict=True))
        return min(readings, key=lambda reading: reading.margin or _ABOVE_ANY_MARGIN)
    if part.left.ndim == 0:
        return _read_floats(part.comparison, part.left.item(), part.right.item())
    left, right = part.left.ravel() * 1.0, part.right.ravel() * 1.0
    margins = _gap(part.comparison, left, right) / (abs(left) + abs(right))
    i = np.argmin(np.where(abs(margins) > NOISE, margins, _ABOVE_ANY_MARGIN))
    return _read_floats(part.comparison, left[i], right[i])


def _gap(comparison: Comparison, left: _Side, right: _Side) -> _Side:
    if not comparison.is_inequality:
        return -abs(left - right)
    return left - right if comparison.is_left_larger else right - left


def _read_floats(comparison: Comparison, left: complex, right: complex) -> Reading:
    gap, size = float(_gap(comparison, left, right)), abs(left) + abs(right)  # type: ignore[arg-type]
    if not (math.isfinite(gap) and size < math.inf):
        return Reading(comparison, math.inf, math.inf)
    return Reading(comparison, gap / size if size else 0.0, gap, math.log(abs(right)) if right else -math.inf)


def _read_exact(relation: Relation, a: Number, b: Number) -> Reading:
    a, b = without_slopes(a), without_slopes(b)
    standing, margin = assess_element(relation, a, b)
    if standing.is_unsettled and relation.comparison.tests_floats:
        margin = math.inf
    if type(a) is not Real or type(b) is not Real or not b.is_known:
        return Reading(relation.comparison, margin, margin)
    size = abs(b.real_ball.mid())
    log_size = float(size.log()) if size > 0 else -math.inf
    return Reading(relation.comparison, margin, margin * float(abs(a.real_ball) + size), log_size)
