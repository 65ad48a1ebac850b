"""Looks for counterexamples in thin regions, by following the margin. It only proposes points; the judge decides."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
from scipy import optimize

from identities.checking.search.chart import Chart
from identities.checking.search.margins import NOISE, Probe, Reading
from identities.checking.search.shrinking import roundings
from identities.domains.cells import Choices
from identities.domains.drawing import CYCLE, draw, mutate
from identities.domains.space import Point, Space, changed

_INEQUALITIES = frozenset("≤<≥>")
_MAX_DENSE = 150
"""Variables up to which an optimiser may keep a square matrix of them."""
_MAX_SWEEP = 10_000
_MAX_ALARMS = 40
"""Points per stage that the judge may clear before the stage stops proposing all but the plainest."""


class _Stop(Exception):
    """Ends one stage, or one descent."""


def _between(a: Any, b: Any) -> Any:
    if isinstance(a, int):
        return (a + b) // 2
    return math.copysign(math.sqrt(abs(a)) * math.sqrt(abs(b)), a) if np.sign(a) == np.sign(b) else a / 2 + b / 2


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
        samples = [draw(self.space, self.random, "moderate") for _ in range(10)]
        widest = max(len(self.space.coordinates(point)) for point in samples)
        # Someone who states a claim for ten entries or more has reason to think that small cases are not enough.
        longest = max((max(box.shape, default=0) for point in samples for box in point.values()), default=0)
        descent = (1500 + 550 * min(widest, 20)) * (3 if longest >= 10 else 1)
        stages: list[tuple[Callable[[], None], float]] = [(self._scatter, 5000 if "≈" in symbols else 600)]
        if symbols & _INEQUALITIES:
            stages += [(self._descend, descent), (self._evolve, 800)]
        if "≈" in symbols:
            stages += [(self._bisect, 8000 * min(widest, 4)), (self._evolve, 6000 + 6000 * min(widest, 4))]
        for stage, budget in [*stages, (self._sweep, 4000 if "≈" in symbols else 15_000)]:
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

    def _visit(self, point: Point) -> list[Reading]:
        readings = self._measure(point) or []
        for i, reading in enumerate(readings):
            tie = reading.margin == 0 and reading.symbol in "<>"
            if tie or reading.margin < (-1e-9 if reading.symbol == "=" else -NOISE):
                self._alarm(point)
                break
            if reading.margin < math.inf and (reading.symbol in _INEQUALITIES or reading.symbol == "≈"):
                magnitude = round(max(-760.0, min(reading.size, 760.0)) / 40)
                niche = (i, magnitude, *(point[name][()] for name in self.space.sizes))
                if reading.margin <= self._best.get(niche, (math.inf,))[0]:
                    self._best[niche] = reading.margin, point
        return readings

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

    def _bisect(self) -> None:
        """Find where a result changes its size, as a CDF does round its mean: algorithms switch and strain there."""
        while True:
            point = draw(self.space, self.random, self.random.choice(CYCLE))
            name, index, cell = self.random.choice(self.space.coordinates(point))

            def size_at(x: Any, point: Point = point, at: Any = (name, index)) -> float:
                moved = self.space.fit(changed(point, {at: x}))
                self.probe.cost += 1
                readings = self._visit(moved or point)
                return readings[0].size if readings else math.nan

            other = cell.draw(self.random, self.random.choice(CYCLE), 100)
            (low, small), (high, large) = sorted((size_at(x), x) for x in (point[name][index], other))
            drop = 10 ** self.random.uniform(-0.7, 0.3 if self.random.random() < 0.5 else 2.9)
            for _ in range(50 if low < high - 2 * drop and type(cell) is not Choices else 0):
                middle = _between(small, large)
                size = size_at(middle)
                if middle in (small, large) or not abs(size - high + drop) > drop / 4:
                    break
                small, large = (middle, large) if size < high - drop else (small, middle)

    def _evolve(self) -> None:
        """Mutate the best point of a niche. Niches keep results of every size alive, down to underflow's edge."""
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
                chart = Chart(self.space, start, wide=attempt % 3 == 1)
                # A normal z lies near an end of its range far more often than a drawn point does.
                z = self._noise(chart) if attempt % 3 == 0 else chart.start
                z = self._minimise(chart, z, target, by_gap, readings[target])
                if len(z) > 5 and not self.random.randrange(2):
                    # A way down often begins at the rim of a flat minimum: exaggerate its contrasts, and go again.
                    z = z * (abs(z) / abs(z).max()) ** self.random.uniform(1, 5) + self._noise(chart) / 15
                    self._minimise(chart, z, target, by_gap, readings[target])

    def _noise(self, chart: Chart) -> Any:
        return np.array([self.random.gauss(0, 1) for _ in chart.start])

    def _minimise(self, chart: Chart, start: Any, target: int, by_gap: bool, first: Reading) -> Any:
        """Descend from `start`, propose what is found, and return where the descent ended."""
        lowest: list[Any] = [math.inf, None, first, start]
        unit = abs(first.gap) or 1.0

        def objective(z: Any) -> float:
            point = chart.point(z)
            readings = self._measure(point) if point else None
            if not readings or len(readings) <= target or readings[target].margin == math.inf:
                return 10.0
            reading = readings[target]
            value = math.asinh(reading.gap / unit) / 10 if by_gap else reading.margin
            if value < lowest[0]:
                lowest[:] = value, point, reading, z.copy()
            if reading.margin < -1e-7 or self.probe.calls > last_call:
                raise _Stop
            return value

        def with_slope(z: Any) -> tuple[float, Any]:
            value, steps, moved, values = objective(z), 1e-7 * np.maximum(abs(z), 1), z.copy(), np.empty(len(z))
            for i, step in enumerate(steps):
                moved[i] += step
                values[i], moved[i] = objective(moved), z[i]
            return value, (values - value) / steps

        dimension = len(start)
        last_call = self.probe.calls + 100 + 60 * dimension
        with contextlib.suppress(_Stop):
            if dimension > _MAX_DENSE:
                optimize.minimize(with_slope, start, jac=True, method="L-BFGS-B")
            elif dimension and (
                chart.has_integers or dimension <= 2 or (dimension <= 5 and self.random.random() < 0.3)
            ):
                simplex = start + np.vstack([np.zeros(dimension), np.eye(dimension) * 0.4])
                options = {"initial_simplex": simplex, "xatol": 1e-6, "fatol": 1e-13, "adaptive": dimension > 2}
                optimize.minimize(objective, start, method="Nelder-Mead", options=options)
            elif dimension:
                options = {"gtol": 1e-7, "hess_inv0": np.eye(dimension) * dimension}  # A margin's slopes are small.
                optimize.minimize(with_slope, start, jac=True, method="BFGS", options=options)
        if lowest[1] and (point := self.space.fit(lowest[1])):
            self._follow_up(point, lowest[2], lowest[0])
        return lowest[3]

    def _follow_up(self, point: Point, reading: Reading, value: float) -> None:
        if reading.margin < 1e-9:
            self._alarm(point)
        if reading.margin < 1e-4 or value < 1e-6:
            # A minimum near 0 may be a case of equality, which rounding to simple numbers hits exactly.
            for rounded in itertools.islice(roundings(self.space, point), 12 if reading.symbol in "<>" else 3):
                self._visit(rounded)
