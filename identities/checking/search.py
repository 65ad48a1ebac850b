"""Looks for counterexamples in thin regions, by following the margin. It only proposes points; the judge decides."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
from scipy import optimize, special

from identities.cells import Choices, Integers
from identities.checking.draw import CYCLE, draw, mutate
from identities.checking.probe import NOISE, Probe, Reading
from identities.checking.shrink import roundings
from identities.checking.space import Point, Space

_INEQUALITIES = frozenset("≤<≥>")
_MAX_SWEEP = 10_000
_MAX_ALARMS = 40
"""Points per stage that the judge may clear before the stage stops proposing all but the plainest."""


class _Stop(Exception):
    """Ends one stage, or one descent."""


class Search:
    def __init__(self, space: Space, probe: Probe, random: Random, propose: Callable[[Point], None], deadline: float):
        """`propose` raises if the point is a counterexample."""
        self.space, self.probe, self.random, self.deadline = space, probe, random, deadline
        self._propose = propose
        self._limit, self._alarms = 0.0, 0
        self._best: dict[Any, tuple[float, Point]] = {}
        """The lowest margin seen in each niche: a relation, the sizes, and the magnitude of the result."""

    def run(self, symbols: frozenset[str], effort: float) -> None:
        """Spend a budget that counts evaluations, so that a seed repeats."""
        widest = max(len(self.space.coordinates(draw(self.space, self.random, "moderate"))) for _ in range(10))
        stages: list[tuple[Callable[[], None], float]] = [(self._scatter, 5000 if "≈" in symbols else 600)]
        stages += [(self._sweep, 15_000)]
        if symbols & _INEQUALITIES:
            stages += [(self._descend, 1500 + 700 * min(widest, 20)), (self._evolve, 800)]
        if "≈" in symbols:
            stages += [(self._evolve, 10_000 + 10_000 * min(widest, 4))]
        for stage, budget in stages:
            self._limit, self._alarms = self.probe.cost + budget * effort, 0
            with contextlib.suppress(_Stop):
                stage()

    @property
    def _spent(self) -> bool:
        return self.probe.cost > self._limit or time.monotonic() > self.deadline

    def _measure(self, point: Point) -> list[Reading] | None:
        if self._spent:
            raise _Stop
        return self.probe(point)

    def _alarm(self, point: Point) -> None:
        self._alarms += 1
        if self._alarms <= _MAX_ALARMS or self._alarms % 16 == 0:
            self._propose(point)

    def _visit(self, point: Point) -> None:
        for i, reading in enumerate(self._measure(point) or ()):
            tie = reading.margin == 0 and reading.symbol in "<>"
            if tie or reading.margin < (-1e-9 if reading.symbol == "=" else -NOISE):
                self._alarm(point)
                return
            if reading.margin < math.inf and (reading.symbol in _INEQUALITIES or reading.symbol == "≈"):
                magnitude = round(max(-760.0, min(reading.size, 760.0)) / 40)
                niche = (i, magnitude, *(point[name][()] for name in self.space.sizes))
                if reading.margin <= self._best.get(niche, (math.inf,))[0]:
                    self._best[niche] = reading.margin, point

    def _scatter(self) -> None:
        """Many more random points than the judge has time for."""
        for regime in itertools.cycle(CYCLE):
            self._visit(draw(self.space, self.random, regime))

    def _sweep(self) -> None:
        """Every value of each wide integer, as far as the budget goes, the smallest first."""
        wide = {n: r for n, r in self.space.ranges.items() if r.hi - r.lo > 30 and n not in self.space.sizes}
        for offset in range(_MAX_SWEEP):
            for name, cell in wide.items():
                for value in {cell.clip(0) + offset, cell.clip(0) - offset}:
                    if cell.lo <= value <= cell.hi:
                        self._visit(draw(self.space, self.random, "moderate", {name: value}))

    def _evolve(self) -> None:
        """Mutate the best point of a niche. The niches keep results of every size alive, underflow's edge among them."""
        while self._best:
            rivals = self.random.choices(list(self._best.values()), k=self.random.choice((1, 4, 30)))
            child = mutate(self.space, min(rivals, key=lambda rival: rival[0])[1], self.random)
            if child is None:
                self.probe.cost += 1
            else:
                self._visit(child)

    def _descend(self) -> None:
        """Local minimisation from many starts, under varied maps onto the box."""
        for attempt in itertools.count():
            # Larger sizes hold more ways to fail, but cost more to search: try the middle and the top in turn.
            sizes = {name: self.space.ranges[name].hi for name in self.space.sizes} if attempt % 5 == 4 else None
            start = draw(self.space, self.random, "spread" if attempt % 7 == 6 else "moderate", sizes)
            readings = self._measure(start) or []
            targets = [i for i, r in enumerate(readings) if r.symbol in _INEQUALITIES and r.margin < math.inf]
            if targets:
                target = self.random.choice(targets)
                # Where a side is 0, or the sides differ in sign, the relative margin is flat.
                by_gap = abs(readings[target].margin) > 1 - NOISE or attempt % 4 == 3
                self._minimise(_Chart(self.space, start, wide=attempt % 3 == 1), target, by_gap, readings[target])

    def _minimise(self, chart: "_Chart", target: int, by_gap: bool, first: Reading) -> None:
        lowest: list[Any] = [math.inf, None, first]
        unit = abs(first.gap) or 1.0

        def objective(z: Any) -> float:
            point = chart.point(z)
            readings = self._measure(point) if point else None
            if not readings or len(readings) <= target or readings[target].margin == math.inf:
                return 10.0
            reading = readings[target]
            value = math.asinh(reading.gap / unit) / 10 if by_gap else reading.margin
            if value < lowest[0]:
                lowest[:] = value, point, reading
            if reading.margin < -1e-7 or self.probe.calls > last_call:
                raise _Stop
            return value

        def with_slope(z: Any) -> tuple[float, Any]:
            value, steps = objective(z), 1e-7 * np.maximum(abs(z), 1)
            return value, (np.array([objective(moved) for moved in z + np.diag(steps)]) - value) / steps

        dimension = len(chart.start)
        last_call = self.probe.calls + 100 + 60 * dimension
        with contextlib.suppress(_Stop):
            if dimension and (chart.has_integers or dimension <= 2 or (dimension <= 5 and self.random.random() < 0.3)):
                simplex = chart.start + np.vstack([np.zeros(dimension), np.eye(dimension) * 0.4])
                options = {"initial_simplex": simplex, "xatol": 1e-6, "fatol": 1e-13, "adaptive": dimension > 2}
                optimize.minimize(objective, chart.start, method="Nelder-Mead", options=options)
            elif dimension:
                optimize.minimize(with_slope, chart.start, jac=True, method="BFGS", options={"gtol": 1e-7})
        _, point, reading = lowest
        if point is None:
            return
        if reading.margin < 1e-9:
            self._alarm(point)
        if reading.margin < 1e-4 or lowest[0] < 1e-6:
            # A minimum near 0 may be a case of equality, which rounding to simple numbers hits exactly.
            for rounded in itertools.islice(roundings(self.space, point), 12 if reading.symbol in "<>" else 3):
                self._visit(rounded)


class _Chart:
    """A map from all of ℝⁿ onto the box round a point, whose sizes and drawn values stay fixed.

    z² and sin²z reach the ends of a range. The `wide` maps, eᶻ, sinh z and the logistic, cross scales.
    """

    def __init__(self, space: Space, point: Point, wide: bool) -> None:
        self.space, self.origin, self.wide = space, point, wide
        free = [c for c in space.coordinates(point) if c[0] not in space.sizes and type(c[2]) is not Choices]
        free = [c for c in free if c[2].lo < c[2].hi and (type(c[2]) is not Integers or c[2].hi - c[2].lo < 1e300)]
        # Few integers are better tried one at a time, by starting again, so that the rest stays smooth.
        free = [c for c in free if type(c[2]) is not Integers or c[2].hi - c[2].lo > 12] or free
        self.has_integers = any(type(cell) is Integers for _, _, cell in free)
        self.slots: dict[str, tuple[Any, slice]] = {}
        for name, group in itertools.groupby(enumerate(free), key=lambda item: item[1][0]):
            positions = [i for i, _ in group]
            shape = point[name].shape
            flat = [np.ravel_multi_index(free[i][1], shape) if shape else 0 for i in positions]
            self.slots[name] = np.array(flat), slice(positions[0], positions[-1] + 1)
        self.lo, self.hi = (np.array([float(getattr(cell, end)) for _, _, cell in free]) for end in ("lo", "hi"))
        x = np.array([float(point[name][index]) for name, index, _ in free])
        has_lo, has_hi = abs(self.lo) < 1e20, abs(self.hi) < 1e20
        self.bounded, self.unbounded = has_lo & has_hi, ~has_lo & ~has_hi
        self.anchor = np.where(has_lo, self.lo, np.where(has_hi, self.hi, 0.0))
        self.span = np.where(self.bounded, self.hi - self.lo, np.where(has_hi, -1.0, 1.0))
        self.start = self._inverse((x - self.anchor) / self.span)

    def _inverse(self, t: Any) -> Any:
        if self.wide:
            z = np.where(self.bounded, special.logit(t), np.where(self.unbounded, np.arcsinh(t), np.log(t)))
            return np.clip(np.nan_to_num(z), -12, 12)
        z = np.where(self.bounded, np.arcsin(np.sqrt(t)), np.where(self.unbounded, t, np.sqrt(t)))
        return np.nan_to_num(z) + 0.01  # At an end itself the map is flat.

    def point(self, z: Any) -> Point | None:
        if self.wide:
            t = np.where(self.bounded, special.expit(z), np.where(self.unbounded, np.sinh(z), np.exp(z)))
        else:
            t = np.where(self.unbounded, z, np.where(self.bounded, np.sin(z), z) ** 2)
        x = np.fmin(np.fmax(self.anchor + self.span * t, self.lo), self.hi)
        point = dict(self.origin)
        for name, (flat, part) in self.slots.items():
            point[name] = point[name].copy()
            point[name].flat[flat] = x[part].tolist()
        return self.space.fit(point) if self.has_integers else point
