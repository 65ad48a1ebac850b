"""Random points of a space, at mixed scales and with the ties at which statements tend to break."""

import math
from collections.abc import Mapping
from random import Random

from identities.domains.cells import Interval, Regime
from identities.domains.held import Held, holding
from identities.domains.points import Point, as_box, key
from identities.domains.scales import TIED_SHARE, draw_scale, multiple_of_one, with_repeats
from identities.domains.space import Space
from identities.errors import StatementError

_CLUSTERED_SHARE = 0.4
"""Of the inputs for floating-point code."""
_CLUSTER_DECADES = (-13, -1)
"""The spread of a cluster, relative to its centre."""
_REPEAT_CHANCES = (0, 0, 0.4)
"""That an entry of a cluster repeats the one before it. On such a plateau, running sums must cancel to nothing."""

_ATTEMPTS = 1000
"""At a point where no range of integers is empty."""

# The share of...
_SHARED_SCALE = 0.5  # ...points whose arguments have one scale;
_MODERATE_AMONG_EXTREME = 0.3  # ...arguments that stay moderate in an extreme point of several scales;
_ALSO_CLUSTERED = 0.7  # ...other arguments that join a cluster;
_TIES_BETWEEN_ARGUMENTS = 0.6  # ...ties that are between two arguments, where there are two of one shape.


def draw(
    space: Space, random: Random, regime: Regime, fixed: Mapping[str, int] | None = None, held: Held | None = None
) -> Point:
    """A random point, with the integers in `fixed` as near to those values as their ranges allow.

    Any strategies are held at `held` if that fits, and else at values that Hypothesis has drawn before.
    """
    for attempt in range(_ATTEMPTS):
        if space.strategies.names and (held is None or attempt):
            held = random.choice(space.strategies.drawn)
        point = _attempt(space, random, regime, fixed or {}, holding(held))
        if point is None:
            continue
        if random.random() < TIED_SHARE and not fixed:
            return space.fit(tie(space, point, random)) or point
        return point
    raise StatementError("The ranges of the integers are nearly always empty: put each lo below its hi.")


def _attempt(space: Space, random: Random, regime: Regime, fixed: Mapping[str, int], point: Point) -> Point | None:
    """Fills in the point. None if the integers that are drawn first leave a later range empty."""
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


def tie(space: Space, point: Point, random: Random) -> Point:
    """Make an argument a multiple of another, or some coordinates equal, nearly equal, or zero. It may need fitting."""
    free = [name for name in space.domains if name not in space.sizes]
    if not free:
        return point
    name = random.choice(free)
    twins = [point[other] for other in free if other != name and point[other].shape == point[name].shape]
    if twins and random.random() < _TIES_BETWEEN_ARGUMENTS:
        return point | {name: multiple_of_one(twins, random)}
    if point[name].size > 1:
        return point | {name: with_repeats(point[name], random)}
    return point


def draw_for_floats(space: Space, random: Random, regime: Regime, fixed: Mapping[str, int] | None = None) -> Point:
    """As `draw`, but often with the reals close together and far from 0, where floating-point code cancels."""
    return often_clustered(space, draw(space, random, regime, fixed), random)


def often_clustered(space: Space, point: Point, random: Random) -> Point:
    if random.random() < _CLUSTERED_SHARE and len(key(point)) > 1:
        return _clustered(space, point, random)
    return point


def _clustered(space: Space, point: Point, random: Random) -> Point:
    """The point with its real arguments, or one of them, gathered round one value."""
    reals = [name for name, domain in space.domains.items() if isinstance(domain.cell, Interval)]
    if not reals:
        return point
    chosen = random.choice(reals)
    regime = random.choice((Regime.MODERATE, Regime.SPREAD, Regime.SCALED))
    centre = space.layout(chosen, point).cell.draw(random, regime, draw_scale(random, regime))
    spread = abs(centre) * 10 ** random.uniform(*_CLUSTER_DECADES)
    repeat_chance = random.choice(_REPEAT_CHANCES)
    boxes = {}
    for name in reals:
        if name == chosen or random.random() < _ALSO_CLUSTERED:
            values: list[float] = []
            for _ in point[name].flat:
                is_repeat = values and random.random() < repeat_chance
                values.append(values[-1] if is_repeat else centre + spread * random.gauss(0, 1))
            boxes[name] = as_box(values, point[name].shape)
    return space.fit(point | boxes) or point
