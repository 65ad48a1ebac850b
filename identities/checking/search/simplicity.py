"""How hard a point is to read, and simpler ones near it."""

import functools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from identities.domains.cells import Cell, Integers, Interval
from identities.domains.points import Point, as_box
from identities.domains.space import Space

_SIMPLEST = (0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 0.5, -0.5, 6, 7, 8, 9, 10, -10, 0.25, 0.75, 0.1, 1.5, 100, 0.01)
_RANKS = {x: rank for rank, x in enumerate(_SIMPLEST)}

# The cost of a number is about its digits. These only break ties.
_COST_OF_MINUS = 1 / 100
_DECADES_PER_COST = 1000

_GRID_STEPS = (1, 2, 4, 9, 20, 100, 1000)
_DIGITS_FOR_ALL, _DIGITS_FOR_ONE = (1, 2, 3, 4, 6, 9), (1, 2, 3, 4, 6, 8, 11, 14)
_EXPONENT_SHARES = (0.1, 0.5, 0.75, 0.9, 0.97)
"""Powers of ten to try, between 1 and a number."""
_ALWAYS_WHOLE, _ROUNDS_TO_OVERFLOW = 1e15, 1e308
_LEAST_HALVED = 4
"""The length from which half an axis is dropped at once."""


class Complexity(NamedTuple):
    """Fewer numbers are always simpler."""

    coordinates: int
    cost: float


def cost(x: float) -> float:
    """How hard a number is to read."""
    if x in _RANKS:
        return _RANKS[x] / len(_RANKS)
    sign = _COST_OF_MINUS if x < 0 else 0
    if isinstance(x, Fraction):
        return cost(x.numerator) + cost(x.denominator)
    if isinstance(x, int):
        return 1 + math.log10(abs(x)) + sign
    mantissa, _, exponent = np.format_float_scientific(abs(x), trim="-").partition("e")
    return len(mantissa) + math.log2(1 + abs(int(exponent))) + abs(math.log10(abs(x))) / _DECADES_PER_COST + sign


def complexity(space: Space, point: Point) -> Complexity:
    costs = [cost(x) for _, _, x in space.coordinates(point)]
    return Complexity(len(costs), sum(costs))


def _significant(x: float, digits: int) -> float:
    return x if abs(x) > _ROUNDS_TO_OVERFLOW else float(f"{x:.{digits - 1}e}")


def _on_grid(x: float, steps: int) -> float:
    return x if abs(x) > _ALWAYS_WHOLE else round(x * steps) / steps


def _in_whole_parts(x: float, largest: float, steps: int) -> float:
    return round(x / largest * steps)


def roundings(space: Space, point: Point) -> Iterator[Point]:
    """The point with all its reals rounded at once, coarsely first; also rescaled, for a claim that is homogeneous."""
    reals = [name for name, domain in space.domains.items() if isinstance(domain.cell, Interval) and point[name].size]
    largest = {name: max(map(abs, point[name].flat)) or 1.0 for name in reals}
    overall = max(largest.values(), default=1.0)

    plans: list[dict[str, Callable[[float], float]]] = []
    for steps in _GRID_STEPS:
        plans.append(dict.fromkeys(reals, functools.partial(_on_grid, steps=steps)))
        plans.append(dict.fromkeys(reals, functools.partial(_in_whole_parts, largest=overall, steps=steps)))
        plans.append({name: functools.partial(_in_whole_parts, largest=largest[name], steps=steps) for name in reals})
    plans += [dict.fromkeys(reals, functools.partial(_significant, digits=digits)) for digits in _DIGITS_FOR_ALL]
    for rules in plans:
        boxes = {name: as_box(list(map(rule, point[name].flat)), point[name].shape) for name, rule in rules.items()}
        if rounded := space.fit(point | boxes):
            yield rounded


def smaller_sizes(space: Space, point: Point) -> Iterator[Point]:
    """The point with half of an axis, or one place on it, dropped from every argument that has that axis."""
    for size in space.sizes:
        n = point[size].item()
        halves = [range(n // 2), range(n // 2, n)] if n >= _LEAST_HALVED else []
        for dropped in [*halves, *(range(i, i + 1) for i in reversed(range(n)))]:
            smaller = point | {size: as_box(n - len(dropped))}
            for name, domain in space.domains.items():
                for position, axis in enumerate(domain.axes):
                    if axis == size:
                        smaller[name] = np.delete(smaller[name], dropped, position)
            if fitted := space.fit(smaller):
                yield fitted


def simpler_values(x: float, cell: Cell) -> Iterator[float]:
    """Values in the cell that are easier to read than x, the boldest changes first."""
    candidates = _nearer_integers(int(x), cell) if isinstance(cell, Integers) else _shorter_reals(x)
    return (value for value in candidates if cell.lo <= value <= cell.hi and cost(value) < cost(x))


def _nearer_integers(x: int, cell: Integers) -> Iterator[int]:
    yield from (value for value in _SIMPLEST if isinstance(value, int))
    distance = x - cell.clip(0)
    for halvings in range(abs(distance).bit_length()):
        yield x - (distance >> halvings)


def _shorter_reals(x: float) -> Iterator[float]:
    yield from _SIMPLEST
    for digits in _DIGITS_FOR_ONE:
        half_unit = 5 * 10.0**-digits
        for factor in (1, 1 + half_unit, 1 - half_unit):  # To the nearest, away from 0, and towards it.
            yield _significant(x * factor, digits)
    exponent = round(math.log10(abs(x) or 1))
    for share in _EXPONENT_SHARES:
        yield math.copysign(10.0 ** int(exponent * share), x)
