"""Random points, at mixed scales and with the ties at which statements tend to break."""

import math
from random import Random
from typing import Any

from identities.domains.cells import Choices, Interval, Regime
from identities.domains.space import Point, Space, as_box, changed
from identities.errors import StatementError

CYCLE: tuple[Regime, ...] = (
    *("small", "moderate", "moderate", "spread", "small", "moderate", "scaled", "moderate"),
    *("wild", "moderate", "small", "spread", "moderate", "wild", "moderate", "scaled"),
)
"""Most inputs are of ordinary size, so that extremes which cannot be settled stay a minority."""


def _scale(random: Random, regime: Regime) -> float:
    if regime == "scaled":
        return float(10 ** random.uniform(-1, 1)) ** random.choice((3, 8, 20, 300))
    if regime in ("spread", "wild"):
        return random.choice((1e2, 1e4, 1e8, 1e20 if regime == "wild" else 1e3))
    return float(10 ** random.uniform(-0.5, 0.9))


def draw(space: Space, random: Random, regime: Regime, fixed: dict[str, int] | None = None) -> Point:
    """A random point, with the integers in `fixed` as near to those values as their ranges allow."""
    for _ in range(1000):
        point: Point = {}
        shared = _scale(random, regime) if random.random() < 0.5 else None
        for name in space.domains:
            cell, shape = space.layout(name, point)
            if cell.lo > cell.hi:
                break
            scale = shared or _scale(random, regime)
            own = "moderate" if regime in ("scaled", "wild") and not shared and random.random() < 0.3 else regime
            scale = scale if own == regime else _scale(random, own)
            entries = [cell.draw(random, own, scale) for _ in range(math.prod(shape))]
            point[name] = as_box([cell.clip(fixed[name])] if fixed and name in fixed else entries, shape)
        else:
            tied = space.fit(tie(space, point, random)) if random.random() < 0.35 and not fixed else None
            return tied or point
    raise StatementError("The ranges of the integers are nearly always empty: put each lo below its hi.")


def near(x: Any, random: Random) -> Any:
    """x itself, or a number that differs from it by anything from one bit to a tenth."""
    if random.random() < 0.5 or abs(x) > 1e307:
        return x
    return x * (1 + random.gauss(0, 1) * 10 ** random.uniform(-16, -1))


def tie(space: Space, point: Point, random: Random) -> Point:
    """Make an argument a multiple of another, or some coordinates equal, nearly equal, or zero."""
    free = [name for name in point if name not in space.sizes and type(space.domains[name].cell) is not Choices]
    if not free:
        return point
    name = random.choice(free)
    box = point[name]
    twins = [other for other in free if other != name and point[other].shape == box.shape]
    if twins and random.random() < 0.6:
        factor, exactly = random.choice((1, 1, 1, 1, -1, 2, -2, 0.5)), random.random() < 0.5
        entries = [x if exactly else near(x, random) for x in point[random.choice(twins)].flat]
        return point | {name: as_box([x if abs(x) > 1e307 else x * factor for x in entries], box.shape)}
    if box.size > 1:
        value, share = random.choice([0, *box.flat[:2]]), random.choice((0.3, 0.7, 1))
        entries = [near(value, random) if random.random() < share else x for x in box.flat]
        return point | {name: as_box(entries, box.shape)}
    return point


def mutate(space: Space, point: Point, random: Random) -> Point | None:
    """A neighbour at any distance: one coordinate drawn again or moved, several moved together, or a tie."""
    coordinates = space.coordinates(point)
    name, index, cell = random.choice(coordinates)
    x, move = point[name][index], random.random()
    if move < 0.2 or type(cell) is Choices or abs(x) > 1e300:
        regime = random.choice(CYCLE)
        return space.fit(changed(point, {(name, index): cell.draw(random, regime, _scale(random, regime))}))
    if move < 0.3:
        return space.fit(tie(space, point, random))
    step = random.gauss(0, 1) * 10 ** (random.uniform(-2, 0.7) if random.random() < 0.8 else random.uniform(-12, -2))
    if move < 0.55:
        factor, together = math.exp(step), random.random() < 0.5
        moved = {
            (n, i): point[n][i] * (factor if together else math.exp(step * random.gauss(0, 0.5)))
            for n, i, c in coordinates
            if n not in space.sizes and type(c) is not Choices and abs(point[n][i]) < 1e290 and random.random() < 0.7
        }
        return space.fit(changed(point, moved))
    if isinstance(cell, Interval):
        anchor = random.choice([0.0, 0.0, *(end for end in (cell.lo, cell.hi) if abs(end) < 1e20)])
        value = anchor + (x - anchor) * math.exp(step) if x != anchor and random.random() < 0.8 else x + step
    else:
        value = x + round(x * step / 3) + random.choice((-1, 1))
    return space.fit(changed(point, {(name, index): value}))
