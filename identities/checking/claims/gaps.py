"""Looks round the inputs that could not be settled, to tell those that may be passed over from those that may not.

An unsettled input is no evidence. It may be passed over if it is of an extreme magnitude, if its neighbours settle, or
if the sides draw together steadily on the way to it.
"""

import math
import time
from collections.abc import Callable, Collection, Sequence
from random import Random
from typing import NamedTuple

from identities.arithmetic.evaluation import FIRST_PRECISION
from identities.checking.claims.outcomes import Gap, Obstacle, Outcome, Status, UnsettledInput
from identities.domains.cells import LARGEST, Interval
from identities.domains.held import held_at, holding
from identities.domains.points import Coordinate, Point, changed, key
from identities.domains.space import Space
from identities.domains.values import values_at

_DOUBLES = Interval(-LARGEST, LARGEST)
_MAX_EXAMINED = 40
_NEIGHBOUR_PAIRS = 2
_NEAREST, _FURTHEST = 0.01, 0.03
"""The distance of a neighbour, as a share of each coordinate."""
_HALVINGS = 10
_MARGIN_LOST_IN_FLOATS, _MARGIN_LOST_IN_INTEGRALS = 1e-9, 1e-25
"""Margins so small that the sides are about to merge."""


class Judged(NamedTuple):
    point: Point
    outcome: Outcome


def _remoteness(coordinates: Sequence[Coordinate]) -> float:
    """How far the most unusual coordinate is from 1, in nats."""
    return max((abs(math.log(abs(value))) for _, _, value in coordinates if value), default=0)


class GapFinder:
    def __init__(
        self, space: Space, judge: Callable[[Point], Outcome], random: Random, judged: Collection[Judged]
    ) -> None:
        """`judge` raises if it finds a counterexample, and adds to `judged`."""
        self._space = space
        self._judge = judge
        self._random = random
        self._judged = judged

    def find(self, deadline: float) -> UnsettledInput | None:
        suspects = [
            judged
            for judged in self._judged
            if judged.outcome.obstacle not in (None, Obstacle.FAINT) and self._space.is_ordinary(judged.point)
        ]
        suspects.sort(key=lambda suspect: _remoteness(self._space.coordinates(suspect.point)))
        for point, outcome in suspects[:_MAX_EXAMINED]:
            gap = self._gap_at(point, outcome)
            if gap is not None:
                return UnsettledInput(gap, values_at(self._space, point), outcome.explanation)
            if time.monotonic() > deadline:
                break
        return None

    def _gap_at(self, point: Point, outcome: Outcome) -> Gap | None:
        around = [self._judge(neighbour) for neighbour in self._neighbours(point)]
        accepted = [other for other in around if other.status is not Status.REJECTED]
        unsettled = sum(other.status is Status.UNSETTLED for other in accepted)
        if outcome.obstacle is Obstacle.TIE and accepted and not unsettled:
            return Gap.TIE if all(map(_is_clear, accepted)) else None
        if 2 * unsettled < max(len(accepted), 1):
            return None
        return None if self._fades_out(point) else Gap.REGION

    def _neighbours(self, point: Point) -> list[Point]:
        """In opposite pairs. Integers move only if there are no reals, since each may be a case of its own."""
        coordinates = self._space.coordinates(point)
        reals = [coordinate for coordinate in coordinates if isinstance(coordinate.cell, Interval)]
        moving = reals or coordinates
        found = []
        for _ in range(_NEIGHBOUR_PAIRS):
            steps = [self._step(coordinate) for coordinate in moving]
            for way in (1, -1):
                updates = {place: value + way * step for (place, _, value), step in zip(moving, steps, strict=True)}
                neighbour = self._space.fit(changed(point, updates))
                if neighbour is not None and key(neighbour) != key(point):
                    found.append(neighbour)
        return found

    def _step(self, coordinate: Coordinate) -> float:
        _, cell, value = coordinate
        way = self._random.choice((-1, 1))
        if not isinstance(cell, Interval):
            return way
        return way * self._random.uniform(_NEAREST, _FURTHEST) * min(abs(value) or 1, cell.hi - cell.lo)

    def _fades_out(self, point: Point) -> bool:
        """Whether the way to this point from a settled one gets ever harder, as it does along 1 − Φ(x)."""
        held = [judged for judged in self._judged if judged.outcome.status is Status.HOLDS]
        alike = [judged for judged in held if all(judged.point[name].shape == point[name].shape for name in point)]
        if not (alike or held):
            return False
        inside, border = min(alike or held, key=lambda judged: _distance(self._space, judged.point, point))
        outside = point
        for _ in range(_HALVINGS):
            middle = self._between(inside, outside)
            if middle is None:
                break
            outcome = self._judge(middle)
            if outcome.status is Status.HOLDS:
                inside, border = middle, outcome
            elif outcome.obstacle is Obstacle.FAINT:
                return True
            else:
                outside = middle
        return not _is_clear(border)

    def _between(self, a: Point, b: Point) -> Point | None:
        """With the sizes of `b`, and its values of any strategies."""
        moved = self._space.fit(a | holding(held_at(b)) | {name: b[name] for name in self._space.sizes})
        if moved is None:
            return None
        halfway = {}
        for place, cell, value in self._space.coordinates(b):
            halfway[place] = cell.clip(value / 2 + _DOUBLES.clip(moved[place.name].item(place.position)) / 2)
        return self._space.fit(changed(b, halfway))


def _is_clear(held: Outcome) -> bool:
    """Whether an input was settled with room to spare."""
    if held.estimated:  # An integral that is about to diverge needs more precision too.
        return not 0 < held.margin < _MARGIN_LOST_IN_INTEGRALS
    is_nearly_lost = bool(held.inexact_at) and 0 < held.margin < _MARGIN_LOST_IN_FLOATS
    return held.precision == FIRST_PRECISION and not is_nearly_lost


def _distance(space: Space, a: Point, b: Point) -> float:
    pairs = (pair for name in space.domains for pair in zip(a[name].flat, b[name].flat, strict=False))
    distance = sum(abs(math.asinh(_DOUBLES.clip(x)) - math.asinh(_DOUBLES.clip(y))) for x, y in pairs)
    return distance + (held_at(a) != held_at(b))
