"""Moves a random point until it meets a claim's premises: it solves their equations, and mends their inequalities one
at a time, by Newton's method on the difference of the two sides."""

import math
import operator
from collections.abc import Hashable, Mapping
from fractions import Fraction
from random import Random

from identities.checking.claims.judge import Judge
from identities.checking.premises.equations import Equations, free_coordinates, with_fractions
from identities.checking.premises.tracer import Borders, Condition, Tracer
from identities.domains.cells import LARGEST, Interval, Regime
from identities.domains.drawing import draw
from identities.domains.points import Coordinate, Point, changed, key
from identities.domains.space import Space

_MOST_MENDINGS, _MOST_NEWTON_STEPS, _MOST_TRIED_COORDINATES = 40, 16, 12
_MOST_WORK = 15_000
"""For one point."""
_SCALING_SHARE = 0.2
"""Of the mendings, those that scale all the reals and do not move just one coordinate."""
_SCALED_FIRST_SHARE = 0.7
"""Of the times that a point is put on the equations."""
_LARGEST_DENOMINATOR = 10**6
_OVERSHOOT_DECADES = (-2, 0)
"""A step goes past the border by a share of its length."""
_SLOPE_STEP = 2.0**-20
_MOST_STEPS = Fraction(LARGEST / 2)
_FAILURES_ALLOWED, _FAILURES_PER_SUCCESS = 30, 3
"""After more than these, steering is given up."""


class Steering:
    """It leaves points as they are until `is_on` is set, which is for a claim that rejects most random ones."""

    def __init__(self, space: Space, judge: Judge, random: Random) -> None:
        self.is_on = False
        self._space = space
        self._random = random
        self.tracer = Tracer(space, judge)
        self._equations = Equations(space, self.tracer, random)
        self._found: set[Hashable] = set()
        self._failures = 0

    @property
    def work(self) -> int:
        return self.tracer.work

    @property
    def has_equations(self) -> bool:
        return self._equations.are_any

    def solve(self, point: Point) -> Point | None:
        """The point put on the equations, for the judge. It may hold fractions, which `Space.fit` would round."""
        if not self.has_equations:
            return point
        fitted = self._space.fit(point)
        return None if fitted is None else self._equations.solve(fitted)

    def solve_simply(self, point: Point) -> Point | None:
        """The same, for a reader: 0.3 is taken for 3/10, so that what follows from it is a short fraction too."""
        if not self.has_equations:
            return point
        fractions = {}
        for place, cell, x in free_coordinates(self._space, point):
            fraction = Fraction(x).limit_denominator(_LARGEST_DENOMINATOR)
            if fraction != x and float(fraction) == x and cell.lo <= fraction <= cell.hi:
                fractions[place] = fraction
        return self._equations.solve(with_fractions(point, fractions))

    def borders_at(self, point: Point) -> Borders:
        return self.tracer.borders(self.solve(point) or point)

    def draw(self, regime: Regime, fixed: Mapping[str, int] | None = None) -> Point:
        """A random point, which once it is solved meets the premises if steering could see to that."""
        return self.steered(draw(self._space, self._random, regime, fixed), regime)

    def steered(self, point: Point, regime: Regime) -> Point:
        if not self.is_on or self._failures > _FAILURES_ALLOWED + _FAILURES_PER_SUCCESS * len(self._found):
            return point
        return self._into_premises(point, regime) or point

    def _into_premises(self, point: Point, regime: Regime) -> Point | None:
        last_work = self.work + _MOST_WORK
        for _ in range(_MOST_MENDINGS):
            if self._random.random() < _SCALED_FIRST_SHARE:
                point = self._equations.scaled(point)
            solved = self._equations.solve(point)
            culprit = self.tracer.culprit(solved or point, may_stop_early=not self.has_equations)
            if solved and culprit is None:
                self._failures += key(solved) in self._found
                self._found.add(key(solved))
                return point
            if self.work > last_work:
                break
            point = self._space.fit(solved or point) or point
            mended = self._mended(point, culprit) if culprit else None
            point = mended or self._redrawn(point, regime)
        self._failures += 1
        return None

    def _redrawn(self, point: Point, regime: Regime) -> Point:
        coordinates = self._space.coordinates(point)
        if not coordinates:
            return point
        place, cell, _ = self._random.choice(coordinates)
        return self._space.fit(changed(point, {place: cell.draw(self._random, regime, 1.0)})) or point

    def _mended(self, point: Point, condition: Condition) -> Point | None:
        """A point that meets this condition, whatever it does to the others."""
        coordinates = free_coordinates(self._space, point)
        reals = [coordinate for coordinate in coordinates if isinstance(coordinate.cell, Interval)]
        if condition.is_equation:  # In doubles a root would only be approached.
            coordinates, reals = [c for c in coordinates if not isinstance(c.cell, Interval)], []
        here = self.tracer.residual(condition, point)
        if here is None or condition.test is operator.ne:
            return None
        tried = self._random.sample(coordinates, min(len(coordinates), _MOST_TRIED_COORDINATES))
        groups = [[coordinate] for coordinate in tried]
        if len(reals) > 1:
            groups.insert(0 if self._random.random() < _SCALING_SHARE else len(groups), reals)
        for group in groups:
            if found := self._by_newton(point, condition, group, here.value):
                return found
        return None

    def _by_newton(self, point: Point, condition: Condition, group: list[Coordinate], here: Fraction) -> Point | None:
        """One coordinate moves alone, and several in proportion to their values."""
        for _ in range(_MOST_NEWTON_STEPS):
            values = [point[place.name][place.position] for place, _, _ in group]
            if not isinstance(group[0].cell, Interval):
                steps: list[float] = [1]
            elif len(group) == 1:
                steps = [_SLOPE_STEP * (abs(values[0]) or 1)]
            else:
                steps = [_SLOPE_STEP * value for value in values]
            nudged = changed(point, {c.place: x + step for c, x, step in zip(group, values, steps, strict=True)})
            beside = self.tracer.residual(condition, nudged)
            if beside is None or beside.value == here:
                return None
            count = self._steps_past_the_border(condition, here, beside.value - here, steps[0])
            updates = {c.place: c.cell.clip(x + count * step) for c, x, step in zip(group, values, steps, strict=True)}
            moved = self._space.fit(changed(point, updates))
            there = None if moved is None or key(moved) == key(point) else self.tracer.residual(condition, moved)
            if moved is None or there is None:
                return None
            if condition.test(there.value, 0):
                return moved
            point, here = moved, there.value
        return None

    def _steps_past_the_border(self, condition: Condition, here: Fraction, change: Fraction, step: float) -> float:
        count = float(max(min(-here / change, _MOST_STEPS), -_MOST_STEPS))
        if condition.is_equation:
            return round(count)
        way = 1 if condition.test(change, 0) else -1
        overshoot = 10 ** self._random.uniform(*_OVERSHOOT_DECADES)
        if isinstance(step, int):
            return way * (math.floor(abs(count) * (1 + overshoot)) + 1)
        return count * (1 + overshoot) if count else way * overshoot / _SLOPE_STEP
