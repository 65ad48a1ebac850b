"""Values of a simulation's parameters: spread over each range and its extremes."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from random import Random

from identities.domains.cells import Cell, Integers, Interval, Regime, is_bounded
from identities.domains.drawing import draw
from identities.domains.held import holding
from identities.domains.opened import Form, OpenedSpace
from identities.domains.points import Place, Point, as_box
from identities.domains.space import Space

STRATA = 60
"""Each range is cut into so many parts, and a value is drawn from each. So any twentieth of it gets two or more."""
MAGNITUDES = 48
"""Values at which one parameter has an unusual size. The parameters share them."""
WILD = 16
"""Values at which any may."""

_EXTREME_DECADES = 150
_EXTREME = 10.0**_EXTREME_DECADES
"""A sampler computes in doubles, so reals keep to sizes whose squares and reciprocals do not overflow."""
_ORDINARY_DECADES = (-2, 3)
"""A range without an end is spread over these orders of magnitude."""
_CROWDING = 3
"""Exponents are spread as this power of an even share, so that more of them are near 0."""
_WILD_REGIMES = (Regime.WILD, Regime.SPREAD, Regime.SCALED)


def _tamed(x: float) -> float:
    if isinstance(x, int) or x == 0:
        return x
    return math.copysign(min(max(abs(x), 1 / _EXTREME), _EXTREME), x)


def tamed_point(space: Space, point: Point) -> Point:
    boxes = {name: as_box(list(map(_tamed, point[name].flat)), point[name].shape) for name in space.domains}
    return space.fit(point | boxes) or point


def _from_an_anchor(cell: Cell, share: float, decades: Callable[[float], float]) -> float:
    """The share picks 0 or an end to start from, and what is left of it the order of magnitude of the distance."""
    anchors = list(dict.fromkeys(Interval(cell.lo, cell.hi).anchors))
    place, rest = divmod(share * len(anchors), 1)
    at, way = anchors[int(place)]
    room = cell.hi - at if way > 0 else at - cell.lo
    distance = 10 ** decades(rest)
    if distance > room:  # Fold it back, so that these values do not all fall on the far end.
        distance = room * room / distance
    return cell.clip(at + way * distance)


def _evenly(cell: Cell, share: float) -> float:
    if not is_bounded(cell):
        least, most = _ORDINARY_DECADES
        return _from_an_anchor(cell, share, lambda rest: least + (most - least) * rest)
    if isinstance(cell, Integers):
        return cell.clip(cell.lo + math.floor(share * (cell.hi - cell.lo + 1)))
    return cell.clip(cell.lo + share * (cell.hi - cell.lo))


def _by_magnitude(cell: Cell, share: float, way: int) -> float:
    """`way` is 1 for a large distance from 0 or an end, and −1 for a small one."""
    if isinstance(cell, Integers):
        return _from_an_anchor(cell, share, lambda rest: rest * math.log10(cell.hi - cell.lo + 1))
    return _from_an_anchor(cell, share, lambda rest: way * _EXTREME_DECADES * rest**_CROWDING)


def _point(space: Space, random: Random, value: Callable[[Place, Cell], float]) -> Point | None:
    """None if the integers that come first leave a later range empty."""
    point = holding(random.choice(space.strategies.drawn) if space.strategies.names else None)
    for name in space.domains:
        cell, shape = space.layout(name, point)
        if cell.lo > cell.hi:
            return None
        positions = itertools.product(*map(range, shape))
        point[name] = as_box([value(Place(name, position), cell) for position in positions], shape)
    return tamed_point(space, point)


def _latin_hypercube(space: Space, random: Random, count: int) -> Iterator[Point | None]:
    orders: dict[Place, list[int]] = defaultdict(lambda: random.sample(range(count), count))

    def in_stratum(i: int, place: Place, cell: Cell) -> float:
        return _evenly(cell, (orders[place][i] + random.random()) / count)

    for i in range(count):
        yield _point(space, random, functools.partial(in_stratum, i))


def _with_one_unusual(space: Space, random: Random, name: str, unusual: Callable[[Cell], float]) -> Point | None:
    """The other parameters stay ordinary, so that their rounding cannot hide a fault."""
    return _point(
        space, random, lambda place, cell: unusual(cell) if place.name == name else _evenly(cell, random.random())
    )


def _unusual_points(space: Space, random: Random, count: int) -> Iterator[Point | None]:
    each = math.ceil(count / max(len(space.domains), 1))
    for name in space.domains:
        yield _with_one_unusual(space, random, name, lambda cell: cell.lo)
        yield _with_one_unusual(space, random, name, lambda cell: cell.hi)
        offset, way = random.random(), random.choice((-1, 1))
        for i in range(each):
            unusual = functools.partial(_by_magnitude, share=(i + offset) / each, way=way * (-1) ** i)
            yield _with_one_unusual(space, random, name, unusual)


def _across_strategies(space: Space, random: Random, count: int) -> list[Point | None]:
    """Hypothesis does not spread its numbers evenly, so those of one form get strata of their own."""
    if not space.strategies.names:
        return []
    form = Form(space, max(space.strategies.drawn, key=lambda held: held.variety))
    if not form.cells:
        return []
    opened = OpenedSpace(space, form)
    return [point and opened.closed(point) for point in _latin_hypercube(opened, random, count)]


def screened_points(space: Space, random: Random, effort: float) -> list[Point]:
    if space.strategies.names:
        space.strategies.draw(random.getrandbits(32), max(1, round((STRATA + MAGNITUDES) * effort)))
    regimes = itertools.islice(itertools.cycle(_WILD_REGIMES), round(WILD * effort))
    points = [
        *_latin_hypercube(space, random, round(STRATA * effort)),
        *_across_strategies(space, random, round(STRATA * effort)),
        *_unusual_points(space, random, round(MAGNITUDES * effort)),
        *(tamed_point(space, draw(space, random, regime)) for regime in regimes),
    ]
    return [point for point in points if point]
