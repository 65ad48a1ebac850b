"""The stage of the search that slides along borders: the faces of a box, and the inequalities among the premises.

A tight bound is usually tightest there, and to the other descents a border is only a wall. This one knows how far off
each border is, and minimises the gap by sequential quadratic programming.
"""

import contextlib
import functools
import math
from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from scipy import optimize

from identities.checking.premises.tracer import Borders
from identities.checking.search.explorer import Explorer
from identities.checking.search.margins import NOISE
from identities.domains.cells import FAR, Interval, Regime, is_bounded
from identities.domains.points import Coordinate, Place, Point, changed
from simulations.arrays import Floats

_MOST_VARIABLES = 20
_OPTIONS = {"maxiter": 20, "ftol": 1e-12}
_STEP = 1e-7
_FIRST_STEPS = (0.2, 1)
"""In units of the variables. A long one is quick, but carries most descents to the same corner."""
_TIED_PARTS = (0, 0, 1, 2)
"""Reals of one range fall into so many groups. 0 leaves each alone."""
_AT_AN_END = 0.5
"""The share of the reals that start at an end of their range, where the premises allow that."""
_INSIDE = 1e-9
"""A descent keeps this far inside a premise, in units of its variables, so that rounding stays inside too."""
_START_ATTEMPTS, _MOST_MISSES = 16, 3
_SAME_MINIMUM, _MOST_REPEATS = 1e-7, 16


class _Start(NamedTuple):
    point: Point
    groups: list[list[Coordinate]]
    relation: int


class _Stop(Exception):
    """Ends one descent."""


def slide_along_borders(explorer: Explorer) -> None:
    """Until the descents keep ending in minima that are known."""
    minima: list[float] = []
    repeats = misses = 0
    while repeats < _MOST_REPEATS and misses < _MOST_MISSES:
        explorer.charge_step()
        minimum = _least_gap(explorer)
        if minimum is None:
            misses += 1
        elif any(math.isclose(minimum, known, rel_tol=_SAME_MINIMUM, abs_tol=NOISE) for known in minima):
            repeats += 1
        else:
            minima.append(minimum)


def _reals(explorer: Explorer, point: Point) -> list[Coordinate]:
    return [c for c in explorer.space.coordinates(point) if isinstance(c.cell, Interval) and c.cell.lo < c.cell.hi]


def _tied(explorer: Explorer, reals: list[Coordinate]) -> list[list[Coordinate]]:
    """The reals in groups that move as one. A symmetric claim is often tightest where some that are alike are equal."""
    random = explorer.random
    parts = random.choice(_TIED_PARTS)
    groups: dict[Hashable, list[Coordinate]] = defaultdict(list)
    for coordinate in reals:
        groups[(coordinate.cell, random.randrange(parts)) if parts else coordinate.place].append(coordinate)
    return list(groups.values())


def _on_a_face(explorer: Explorer, point: Point, groups: list[list[Coordinate]]) -> Point:
    values: dict[Place, float] = {}
    for group in groups:
        _, cell, value = group[0]
        if is_bounded(cell) and explorer.random.random() < _AT_AN_END:
            value = explorer.random.choice((cell.lo, cell.hi))
        values |= {coordinate.place: value for coordinate in group}
    return changed(point, values)


def _start(explorer: Explorer) -> _Start | None:
    """One that meets the premises. None if there is none, or the claim has too few reals or too many."""
    for attempt in range(_START_ATTEMPTS):
        point = explorer.draw(Regime.MODERATE)
        reals = _reals(explorer, point)
        if not 2 <= len(reals) <= _MOST_VARIABLES:
            return None
        groups = [[coordinate] for coordinate in reals]
        if attempt < _START_ATTEMPTS / 2:
            groups = _tied(explorer, reals)
            point = _on_a_face(explorer, point, groups)
        readings = explorer.measure(point)
        if targets := [i for i, reading in enumerate(readings) if reading.is_inequality and reading.margin < math.inf]:
            return _Start(point, groups, explorer.random.choice(targets))
    return None


def _least_gap(explorer: Explorer) -> float | None:
    """That one descent reaches. None if there is none to make."""
    start = _start(explorer)
    if start is None:
        return None
    slide, reals = _Slide(explorer, *start), [coordinate for group in start.groups for coordinate in group]
    if not (slide.has_premises or all(is_bounded(c.cell) for c in reals)):
        return None
    with contextlib.suppress(_Stop):
        slide.run()
    if slide.suspect:
        if len(start.groups) < len(reals):
            with contextlib.suppress(_Stop):
                _Slide(explorer, slide.suspect, [[coordinate] for coordinate in reals], start.relation).run()
        explorer.alarm(slide.suspect)
    return slide.lowest


class _Slide:
    """One descent. Its variables are groups of equal reals, each in units of its range or of its size at the start."""

    def __init__(self, explorer: Explorer, start: Point, groups: list[list[Coordinate]], relation: int) -> None:
        self._explorer = explorer
        self._start = start
        self._groups = groups
        self._cells = [group[0].cell for group in groups]
        first = np.array([start[group[0].place.name][group[0].place.position] for group in groups])
        self._relation = relation
        self._units = np.minimum([cell.hi - cell.lo for cell in self._cells], np.maximum(abs(first), 1))
        self._first = first / self._units
        self._borders = explorer.steering.borders_at(start)
        if self._borders.elements and not self._do_borders_move():
            self._borders = Borders([], 0)
        self.has_premises = self._borders.elements > 0
        self.lowest = math.inf
        self.suspect: Point | None = None
        """A point that seems to fail, but lies just on a premise's border, where the judge may not place it."""
        self._measured = functools.lru_cache(maxsize=2 * len(groups) + 2)(self._measure)

    def _do_borders_move(self) -> bool:
        """Premises that involve no real are no borders here."""
        random, steering = self._explorer.random, self._explorer.steering
        reals = (coordinate for group in self._groups for coordinate in group)
        other = changed(self._start, {place: cell.draw(random, Regime.MODERATE, 1.0) for place, cell, _ in reals})
        here, there = (steering.tracer.slacks(self._borders, point) for point in (self._start, other))
        return here is None or there is None or not np.array_equal(here, there)

    def _measure(self, z: tuple[float, ...]) -> Floats:
        """The gap, and then how far inside each premise the point is."""
        values = np.multiply(z, self._units)
        point = changed(
            self._start, {c.place: c.cell.clip(x) for group, x in zip(self._groups, values, strict=True) for c in group}
        )
        readings, slacks = self._explorer.measure_across(point, self._borders)
        if slacks is None or len(readings) <= self._relation or not np.isfinite(readings[self._relation].gap):
            raise _Stop
        reading = readings[self._relation]
        if np.all(slacks >= 0):
            self.lowest = min(self.lowest, reading.gap)
            if reading.margin < -NOISE and slacks.all():
                self._explorer.alarm(point)
            elif reading.margin < -NOISE:
                self.suspect = point
        return np.r_[reading.gap, slacks]

    def run(self) -> None:
        lows, highs = np.transpose([(cell.lo, cell.hi) for cell in self._cells]) / self._units
        bounds = optimize.Bounds(np.where(lows > -FAR, lows, -np.inf), np.where(highs < FAR, highs, np.inf))

        def unscaled_slopes(z: Floats) -> Floats:
            steps = _STEP * np.maximum(abs(z), 1)
            steps = np.where(z + steps > highs, -steps, steps)
            moved = [self._measured(tuple(beside)) for beside in z + np.diag(steps)]
            return (np.transpose(moved) - self._measured(tuple(z))[:, None]) / steps

        scales = np.linalg.norm(unscaled_slopes(self._first), axis=1)
        inside = np.where(scales[1:] > 0, _INSIDE, 0)  # A tie may hold a premise on its border.
        scales[scales == 0] = 1
        scales[0] /= self._explorer.random.choice(_FIRST_STEPS)

        def values(z: Floats) -> Floats:
            return self._measured(tuple(z)) / scales

        def slopes(z: Floats) -> Floats:
            return np.ascontiguousarray(unscaled_slopes(z) / scales[:, None])  # SLSQP misreads a strided row.

        premises = {"type": "ineq", "fun": lambda z: values(z)[1:] - inside, "jac": lambda z: slopes(z)[1:]}
        optimize.minimize(
            lambda z: values(z)[0],
            self._first,
            jac=lambda z: slopes(z)[0],
            method="SLSQP",
            bounds=bounds,
            constraints=[premises] if self.has_premises else [],
            options=_OPTIONS,
        )
