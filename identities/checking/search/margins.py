"""Quick, rough margins for the search. They steer it and prove nothing."""

import math
import sys
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from identities.arithmetic.comparison import plain
from identities.arithmetic.evaluation import is_ours, state
from identities.arithmetic.numbers import Real
from identities.checking.claims.assessment import Standing, assess_element
from identities.checking.claims.judge import Judge, parts
from identities.domains.space import Point, Space, roughly
from identities.errors import Interruption
from identities.relations.comparisons import Relation

PRECISION = 128
NOISE = 1e-13
"""A float margin this close to 0 may be rounding alone."""

_EVENTS_PER_CALL = 36
WORK_PER_CALL = 25
"""Exact operations that take about as long as one call in floats."""


class Reading(NamedTuple):
    """The tightest element of one relation."""

    symbol: str
    margin: float
    gap: float
    """The margin before it is divided by the size of the sides."""
    size: float
    """The logarithm of the right side's size."""


class Probe:
    """Evaluates the claim as it was written on floats, or where that cannot work, on short balls."""

    def __init__(self, judge: Judge, space: Space, in_floats: bool) -> None:
        self.judge, self.space, self.in_floats = judge, space, in_floats
        self.calls = 0
        self.cost = 0.0
        self._cost_per_call = 1.0

    def calibrate(self, points: list[Point]) -> None:
        """Give up floats if the claim cannot run on them; and price a call by the function calls that it makes.

        That count covers outside code, such as a fit, and unlike a clock it is the same on every run.
        """
        trials = list(filter(None, map(self, points)))
        self.in_floats &= 2 * sum(trial[0].symbol == "raises" for trial in trials) <= len(trials)
        for point in points:
            self(point)  # So that imports and caches are not counted below.
        self.cost, events = 0.0, 0
        if sys.getprofile():  # Leave someone else's profiler running.
            return

        def count(frame: FrameType, event: str, _: Any) -> None:
            nonlocal events
            events += event in ("call", "c_call") and not is_ours(frame)

        sys.setprofile(count)
        try:
            for point in points:
                self(point)
        finally:
            sys.setprofile(None)
        calls = events / len(points) + 5 * len(self.space.arguments)
        self._cost_per_call = 2.0 ** (round(2 * math.log2(0.4 + calls / _EVENTS_PER_CALL)) / 2)
        self.cost = 0.0

    def __call__(self, point: Point) -> list[Reading] | None:
        """None where the input is rejected or cannot be evaluated. Call it inside a rough evaluation."""
        state.work, state.next_check, state.agreement = 0, 0, PRECISION * 2 // 3
        self.calls += 1
        try:
            if self.in_floats:
                function = self.space.statement.function
                returned = list(parts(function(**self.judge.fixtures, **self.space.build(point, roughly))))
            else:
                returned = self.judge.call(self.space.build(point))
            return [_read(part) for part in returned if np.size(getattr(part, "left", part))]
        except Interruption:
            return None
        except Exception:
            return [Reading("raises", -1.0, -1.0, 0.0)]
        finally:
            self.cost += self._cost_per_call + state.work / WORK_PER_CALL


def _read(part: Any) -> Reading:
    if not isinstance(part, Relation):
        margin = 1.0 if np.all(part) else -1.0
        return Reading("bool", margin, margin, 0.0)
    if part.left.dtype == object or part.right.dtype == object:
        return min((_read_exact(part, a, b) for a, b in zip(part.left.flat, part.right.flat, strict=True)), key=_rank)
    if part.left.ndim == 0:
        return _read_floats(part.symbol, part.left.item(), part.right.item())
    left, right = part.left.ravel() * 1.0, part.right.ravel() * 1.0
    margins = _gap(part.symbol, left, right) / (abs(left) + abs(right))
    # Elements that are always tied, like a diagonal against itself, would hide the others.
    i = np.argmin(np.where(abs(margins) > NOISE, margins, 2.0))
    return _read_floats(part.symbol, left[i], right[i])


def _rank(reading: Reading) -> float:
    return reading.margin or 2.0


def _gap(symbol: str, left: Any, right: Any) -> Any:
    return -abs(left - right) if symbol == "=" else left - right if symbol in "≥>" else right - left


def _read_floats(symbol: str, left: Any, right: Any) -> Reading:
    gap, size = float(_gap(symbol, left, right)), abs(left) + abs(right)
    if not (math.isfinite(gap) and size < math.inf):
        return Reading(symbol, math.inf, math.inf, 0.0)
    return Reading(symbol, gap / size if size else 0.0, gap, math.log(abs(right)) if right else -math.inf)


def _read_exact(relation: Relation, a: Any, b: Any) -> Reading:
    a, b = plain(a), plain(b)
    standing, margin = assess_element(relation, a, b)
    if standing is Standing.OPEN and relation.symbol == "≈":
        margin = math.inf
    if type(a) is not Real or type(b) is not Real or not b.ball.is_finite():
        return Reading(relation.symbol, margin, margin, 0.0)
    size = abs(b.ball.mid())
    return Reading(
        relation.symbol, margin, margin * float(abs(a.ball) + size), float(size.log()) if size > 0 else -math.inf
    )
