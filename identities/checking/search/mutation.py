"""Random neighbours of a point, at any distance."""

import math
from collections.abc import Sequence
from random import Random

from identities.domains.cells import FAR, Interval
from identities.domains.drawing import tie
from identities.domains.held import holding
from identities.domains.points import Coordinate, Place, Point, changed
from identities.domains.scales import REGIME_CYCLE, draw_scale
from identities.domains.space import Space

_REDRAW_BELOW, _TIE_BELOW, _SCALE_MANY_BELOW = 0.2, 0.3, 0.55
"""A uniform number picks the move. Above all three, one coordinate takes a step."""
_LARGE_STEP_SHARE, _LARGE_STEP_DECADES, _SMALL_STEP_DECADES = 0.8, (-2, 0.7), (-12, -2)
_SCALED_SHARE = 0.7
"""Of the coordinates, when many are scaled."""
_RELATIVE_STEP_SHARE = 0.8
"""Of the steps of one real, those that scale its distance from 0 or an end."""
_TOO_LARGE_TO_STEP, _TOO_LARGE_TO_SCALE = 1e300, 1e290


def mutate(space: Space, point: Point, random: Random) -> Point | None:
    """One coordinate drawn again or moved, several moved together, a tie, or other values of the strategies."""
    coordinates = space.coordinates(point)
    if space.strategies.drawn and not random.randrange(len(coordinates) + 1):
        return space.fit(point | holding(random.choice(space.strategies.drawn)))
    chosen, move = random.choice(coordinates), random.random()
    if move < _REDRAW_BELOW or abs(chosen.value) > _TOO_LARGE_TO_STEP:
        regime = random.choice(REGIME_CYCLE)
        return space.fit(changed(point, {chosen.place: chosen.cell.draw(random, regime, draw_scale(random, regime))}))
    if move < _TIE_BELOW:
        return space.fit(tie(space, point, random))
    step = random.gauss(0, 1)
    step *= 10 ** random.uniform(*(_LARGE_STEP_DECADES if random.random() < _LARGE_STEP_SHARE else _SMALL_STEP_DECADES))
    if move < _SCALE_MANY_BELOW:
        return space.fit(changed(point, _scaled(space, coordinates, step, random)))
    return space.fit(changed(point, {chosen.place: _stepped(chosen, step, random)}))


def _scaled(space: Space, coordinates: Sequence[Coordinate], step: float, random: Random) -> dict[Place, float]:
    """Most coordinates times exp(step), or each times a factor of its own of about that size."""
    are_together, updates = random.random() < 0.5, {}
    for place, _, value in coordinates:
        is_free = place.name not in space.sizes and abs(value) < _TOO_LARGE_TO_SCALE
        if is_free and random.random() < _SCALED_SHARE:
            updates[place] = value * math.exp(step if are_together else step * random.gauss(0, 0.5))
    return updates


def _stepped(coordinate: Coordinate, step: float, random: Random) -> float:
    _, cell, x = coordinate
    if not isinstance(cell, Interval):
        return x + round(x * step / 3) + random.choice((-1, 1))
    anchor = random.choice([0.0, 0.0, *(end for end in (cell.lo, cell.hi) if abs(end) < FAR)])
    if x != anchor and random.random() < _RELATIVE_STEP_SHARE:
        return anchor + (x - anchor) * math.exp(step)
    return x + step
