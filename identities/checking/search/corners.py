"""The stage of the search that walks the corners of a box, where a bound is so often tightest.

A range without ends has −1 and 1 for them, or 0 and 1, so that the corners of a matrix are its patterns of signs.
"""

import math
from collections.abc import Hashable

from identities.checking.search.descent import Goal
from identities.checking.search.explorer import Explorer
from identities.domains.cells import Cell, Interval, Regime, is_bounded
from identities.domains.points import Place, Point, changed, key

_MOST_REPEATS = 8


def _ends(cell: Cell) -> tuple[float, float]:
    if is_bounded(cell):
        return cell.lo, cell.hi
    start = cell.clip(0)
    return cell.clip(start - 1), cell.clip(start + 1)


def walk_corners(explorer: Explorer) -> None:
    ended_at: set[Hashable] = set()
    repeats = 0
    while repeats < _MOST_REPEATS:
        explorer.charge_step()
        start = explorer.draw(Regime.MODERATE)
        targets = [i for i, reading in enumerate(explorer.measure(start)) if reading.is_inequality]
        ends = {c.place: _ends(c.cell) for c in explorer.space.coordinates(start) if isinstance(c.cell, Interval)}
        if not targets or len(ends) < 2:
            repeats += 1
            continue
        goal = Goal(explorer.random.choice(targets), gap_unit=1.0)
        corner = _best_corner(explorer, start, ends, goal)
        if key(corner) in ended_at:
            repeats += 1
        ended_at.add(key(corner))


def _best_corner(explorer: Explorer, start: Point, ends: dict[Place, tuple[float, float]], goal: Goal) -> Point:
    """From a random corner, or the start if the premises leave that out, move one coordinate at a time to an end."""

    def objective(point: Point) -> float:
        readings = explorer.visit(point)
        return goal.objective(readings[goal.relation]) if len(readings) > goal.relation else math.inf

    point = changed(start, {place: explorer.random.choice(both) for place, both in ends.items()})
    lowest = objective(point)
    if lowest == math.inf:
        point, lowest = start, objective(start)
    has_improved = True
    while has_improved:
        has_improved = False
        for place, both in ends.items():
            for end in both:
                moved = changed(point, {place: end})
                if end != point[place.name][place.position] and (value := objective(moved)) < lowest:
                    point, lowest, has_improved = moved, value, True
    return point
