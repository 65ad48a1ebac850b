"""Random points, at mixed scales and with the ties at which statements tend to break."""

import math
from collections.abc import Mapping
from random import Random

from identities.domains.cells import Choices, Regime
from identities.domains.points import Box, Point, as_box
from identities.domains.space import Space
from identities.errors import StatementError

REGIME_CYCLE = (
    *(Regime.SMALL, Regime.MODERATE, Regime.MODERATE, Regime.SPREAD),
    *(Regime.SMALL, Regime.MODERATE, Regime.SCALED, Regime.MODERATE),
    *(Regime.WILD, Regime.MODERATE, Regime.SMALL, Regime.SPREAD),
    *(Regime.MODERATE, Regime.WILD, Regime.MODERATE, Regime.SCALED),
)
"""Most inputs are of ordinary size, so that extremes which cannot be settled stay a minority."""

_ATTEMPTS = 1000
"""At a point where no range of integers is empty."""
_MODERATE_DECADES = (-0.5, 0.9)
_SCALED_DECADES = (3, 8, 20, 300)
"""A scaled argument's size lies within one of these many orders of magnitude of 1."""
_SPREADS = {Regime.SPREAD: (1e2, 1e4, 1e8, 1e3), Regime.WILD: (1e2, 1e4, 1e8, 1e20)}
"""The entries of an argument lie within one of these factors of 1."""
_NEAR_DECADES = (-16, -1)
"""The relative distance between two numbers that are nearly tied."""
_NEAR_OVERFLOW = 1e307
_TWIN_FACTORS = (1, 1, 1, 1, -1, 2, -2, 0.5)
_TIED_SHARES = (0.3, 0.7, 1)
"""How much of an array is set to one value."""

# The share of...
_SHARED_SCALE = 0.5  # ...points whose arguments have one scale;
_MODERATE_AMONG_EXTREME = 0.3  # ...arguments that stay moderate in an extreme point of several scales;
_TIED_POINTS = 0.35  # ...points that have a tie;
_TIES_BETWEEN_ARGUMENTS = 0.6  # ...ties that are between two arguments, where there are two of one shape.


def draw_scale(random: Random, regime: Regime) -> float:
    """The size that the entries of an argument share."""
    if regime is Regime.SCALED:
        return math.pow(10 ** random.uniform(-1, 1), random.choice(_SCALED_DECADES))
    if regime in _SPREADS:
        return random.choice(_SPREADS[regime])
    return math.pow(10, random.uniform(*_MODERATE_DECADES))


def draw(space: Space, random: Random, regime: Regime, fixed: Mapping[str, int] | None = None) -> Point:
    """A random point, with the integers in `fixed` as near to those values as their ranges allow."""
    for _ in range(_ATTEMPTS):
        point = _attempt(space, random, regime, fixed or {})
        if point is None:
            continue
        if random.random() < _TIED_POINTS and not fixed:
            return space.fit(tie(space, point, random)) or point
        return point
    raise StatementError("The ranges of the integers are nearly always empty: put each lo below its hi.")


def _attempt(space: Space, random: Random, regime: Regime, fixed: Mapping[str, int]) -> Point | None:
    """None if the integers that are drawn first leave a later range empty."""
    point: Point = {}
    shared = draw_scale(random, regime) if random.random() < _SHARED_SCALE else None
    may_stay_moderate = regime in (Regime.SCALED, Regime.WILD) and not shared
    for name in space.domains:
        cell, shape = space.layout(name, point)
        if cell.lo > cell.hi:
            return None
        own_regime, scale = regime, shared or draw_scale(random, regime)
        if may_stay_moderate and random.random() < _MODERATE_AMONG_EXTREME:
            own_regime, scale = Regime.MODERATE, draw_scale(random, Regime.MODERATE)
        items = [cell.draw(random, own_regime, scale) for _ in range(math.prod(shape))]
        point[name] = as_box([cell.clip(fixed[name])] if name in fixed else items, shape)
    return point


def _near(x: float, random: Random) -> float:
    """x itself, or a number that differs from it by anything from one bit to a tenth."""
    if random.random() < 0.5 or abs(x) > _NEAR_OVERFLOW:
        return x
    return x * (1 + random.gauss(0, 1) * math.pow(10, random.uniform(*_NEAR_DECADES)))


def tie(space: Space, point: Point, random: Random) -> Point:
    """Make an argument a multiple of another, or some coordinates equal, nearly equal, or zero. It may need fitting."""
    free = [name for name in point if name not in space.sizes and type(space.domains[name].cell) is not Choices]
    if not free:
        return point
    name = random.choice(free)
    twins = [point[other] for other in free if other != name and point[other].shape == point[name].shape]
    if twins and random.random() < _TIES_BETWEEN_ARGUMENTS:
        return point | {name: _multiple_of_one(twins, random)}
    if point[name].size > 1:
        return point | {name: _with_repeats(point[name], random)}
    return point


def _multiple_of_one(boxes: list[Box], random: Random) -> Box:
    factor, is_exact = random.choice(_TWIN_FACTORS), random.random() < 0.5
    box = random.choice(boxes)
    items = [x if is_exact else _near(x, random) for x in box.flat]
    return as_box([x if abs(x) > _NEAR_OVERFLOW else x * factor for x in items], box.shape)


def _with_repeats(box: Box, random: Random) -> Box:
    value, share = random.choice([0, *box.flat[:2]]), random.choice(_TIED_SHARES)
    return as_box([_near(value, random) if random.random() < share else x for x in box.flat], box.shape)
