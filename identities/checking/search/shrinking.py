"""Shrinks a counterexample to what a person would write on a whiteboard."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from identities.domains import strategies
from identities.domains.cells import Cell, Choices, Integers
from identities.domains.constructors import Drawn
from identities.domains.drawing import draw
from identities.domains.space import Point, Space, as_box, changed, key

_SIMPLEST = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 0.5, -0.5, 6, 7, 8, 9, 10, -10, 0.25, 0.75, 0.1, 1.5, 100, 0.01)
_RANK = {x: rank for rank, x in enumerate(_SIMPLEST)}


def _cost(x: Any) -> float:
    """How hard a number is to read."""
    if x in _RANK:
        return _RANK[x] / len(_RANK)
    if isinstance(x, int):
        return 1 + math.log10(abs(x)) + bool(x < 0) / 100
    mantissa, _, exponent = np.format_float_scientific(abs(x), trim="-").partition("e")
    return len(mantissa) + math.log2(1 + abs(int(exponent))) + abs(math.log10(abs(x))) / 1000 + bool(x < 0) / 100


def _complexity(space: Space, point: Point) -> tuple[int, float]:
    coordinates = space.coordinates(point)
    return len(coordinates), sum(
        point[name][index] / 1000 if type(cell) is Choices else _cost(point[name][index])
        for name, index, cell in coordinates
    )


def _significant(x: Any, count: int) -> Any:
    return x if abs(x) > 1e308 else float(f"{x:.{count - 1}e}")


def roundings(space: Space, point: Point) -> Iterator[Point]:
    """The point with all its reals rounded at once, coarsely first; also rescaled, for a claim that is homogeneous."""
    reals = [name for name in point if not isinstance(space.domains[name].cell, Integers) and point[name].size]
    tops = {name: max(map(abs, point[name].flat)) or 1.0 for name in reals}

    def rounded(rule: Callable[[str, Any], Any]) -> Iterator[Point]:
        boxes = {name: as_box([rule(name, x) for x in point[name].flat], point[name].shape) for name in reals}
        return filter(None, [space.fit(point | boxes)])

    for steps in (1, 2, 4, 9, 20, 100, 1000):
        yield from rounded(lambda _, x: x if abs(x) > 1e15 else round(x * steps) / steps)  # noqa: B023
        yield from rounded(lambda _, x: round(x / max(tops.values()) * steps))  # noqa: B023
        yield from rounded(lambda name, x: round(x / tops[name] * steps))  # noqa: B023
    for count in (1, 2, 3, 4, 6, 9):
        yield from rounded(lambda _, x: _significant(x, count))  # noqa: B023


def _smaller_sizes(space: Space, point: Point) -> Iterator[Point]:
    for size in space.sizes:
        n = point[size][()]
        halves = [np.arange(n // 2), np.arange(n // 2, n)] if n > 3 else []
        for dropped in [*halves, *np.arange(n)[::-1, None]]:
            smaller = point | {size: as_box(n - len(dropped), ())}
            for name, domain in space.domains.items():
                for axis in (i for i, axis in enumerate(domain.axes) if axis == size):
                    smaller[name] = np.delete(smaller[name], dropped, axis)
            yield from filter(None, [space.fit(smaller)])


def _simpler_values(x: Any, cell: Cell) -> Iterator[Any]:
    if type(cell) is Choices:
        yield from range(min(x, 8))
    elif isinstance(cell, Integers):
        yield from (value for value in _SIMPLEST if isinstance(value, int))
        distance = x - cell.clip(0)
        yield from (x - (distance >> shift) for shift in range(abs(distance).bit_length()))
    else:
        yield from _SIMPLEST
        exponent = round(math.log10(abs(x) or 1))
        for count in (1, 2, 3, 4, 6, 8, 11, 14):
            yield from (_significant(x, count), _significant(x * (1 + 5 * 10.0**-count), count))
            yield _significant(x * (1 - 5 * 10.0**-count), count)
        yield from (math.copysign(10.0 ** int(exponent * share), x) for share in (0.1, 0.5, 0.75, 0.9, 0.97))


class Shrinker:
    def __init__(self, space: Space, point: Point, fails: Callable[[Point], bool], spent: Callable[[], bool]) -> None:
        self.space, self.point, self._fails, self._spent = space, point, fails, spent
        self._complexity, self._tried = _complexity(space, point), {key(point)}

    def run(self, random: Random, restarts: int = 150) -> Point:
        self._descend()
        # Local steps cannot leave one region of failure for a simpler one; small random points can.
        for attempt in range(restarts):
            sizes = {name: random.randint(0, self.point[name][()]) for name in self.space.sizes}
            if self._try(draw(self.space, random, "small", sizes)) or (attempt + 1 == restarts):
                self._descend()
        self._shrink_drawn_values()
        return self.point

    def _try(self, point: Point | None) -> bool:
        if point is None or self._spent() or key(point) in self._tried:
            return False
        self._tried.add(key(point))
        complexity = _complexity(self.space, point)
        if complexity >= self._complexity or not self._fails(point):
            return False
        self.point, self._complexity = point, complexity
        return True

    def _descend(self) -> None:
        before = None
        while before != self._complexity and not self._spent():
            before = self._complexity
            while any(map(self._try, _smaller_sizes(self.space, self.point))):
                pass
            any(map(self._try, roundings(self.space, self.point)))
            self._simplify_coordinates()

    def _simplify_coordinates(self) -> None:
        free = [c for c in self.space.coordinates(self.point) if c[0] not in self.space.sizes]
        for name, index, cell in itertools.takewhile(lambda _: not self._spent(), free):
            x = self.point[name][index]
            # Equal coordinates are often equal for a reason, so they also move together.
            twins = [(n, i) for n, i, c in free if type(c) is type(cell) and self.point[n][i] == x]
            for group in ([twins] if len(twins) > 1 else []) + [[(name, index)]]:
                values = (v for v in _simpler_values(x, cell) if cell.lo <= v <= cell.hi)
                values = (v for v in values if type(cell) is Choices or _cost(v) < _cost(x))
                if any(self._try(self.space.fit(changed(self.point, dict.fromkeys(group, v)))) for v in values):
                    break

    def _shrink_drawn_values(self) -> None:
        """Hypothesis knows best how to shrink a value of its own. The result joins the values drawn."""
        space = self.space
        for name, domain in list(space.domains.items()):
            if isinstance(domain, Drawn) and len(domain.values) >= space.pool_size:

                def fails(value: Any, name: str = name, domain: Drawn = domain) -> bool:
                    space.domains[name] = replace(domain, values=(*domain.values, value))
                    return not self._spent() and self._fails(self.point | {name: as_box(len(domain.values), ())})

                found = strategies.shrink_value(domain.strategy, space.seeds[name], space.pool_size, fails)
                space.domains[name] = replace(domain, values=(*domain.values, *found))
                if found:
                    self.point = self.point | {name: as_box(len(domain.values), ())}
