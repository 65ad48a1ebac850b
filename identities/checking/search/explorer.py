"""What the stages of the search share: a budget, the best points so far, and the way to the judge."""

import math
import time
from collections.abc import Callable, Hashable, Mapping
from random import Random
from typing import NamedTuple

from identities.checking.premises.steering import Steering
from identities.checking.premises.tracer import Borders
from identities.checking.search.margins import NOISE, Probe, Reading
from identities.domains.cells import Regime
from identities.domains.points import Point
from identities.domains.space import Space
from identities.relations.comparisons import Comparison
from simulations.arrays import Floats

_EQUALITY_NOISE = 1e-9
"""Sides that are equal in truth may differ by this share in floats."""
_MAX_ALARMS, _LATER_ALARMS = 40, 16
"""Once the judge has cleared 40 points of a stage, it is shown only one in 16."""
_STEERING_DISCOUNT = 3
"""Steering is charged at a fraction of its work, so that a premise does not leave the search too thin."""
_NATS_PER_NICHE, _MAX_NATS = 40, 760.0
"""Results whose sizes differ by this much compete apart. Beyond the doubles, all share one niche."""


class BudgetSpent(Exception):
    """Ends a stage."""


class Champion(NamedTuple):
    margin: float
    point: Point


class Explorer:
    def __init__(
        self,
        space: Space,
        probe: Probe,
        steering: Steering,
        random: Random,
        propose: Callable[[Point], None],
        deadline: float,
        skips: Callable[[Point], bool] = lambda point: False,
    ) -> None:
        """`propose` shows a point to the judge, and raises if it is a counterexample. Points that it `skips` are of
        no interest."""
        self.space = space
        self.probe = probe
        self.random = random
        self.steering = steering
        self.champions: dict[Hashable, Champion] = {}
        """The lowest margin seen in each niche: a relation, the sizes, and the magnitude of the result."""
        self._propose = propose
        self._deadline = deadline
        self._skips = skips
        self._max_cost = 0.0
        self._alarms = 0

    def begin_stage(self, budget: float) -> None:
        """The budget is in a probe's units of cost, not in seconds, so that a seed repeats."""
        self._max_cost, self._alarms = self.probe.cost + budget, 0

    def charge_step(self) -> None:
        """Pay for a step of the search's own, so that a stage ends even if it never reaches the probe."""
        self.probe.cost += 1

    def measure(self, point: Point) -> list[Reading]:
        """Empty where the input is rejected or cannot be evaluated."""
        self._check_budget()
        if self._skips(point):
            self.charge_step()
            return []
        before = self.steering.work
        solved = self.steering.solve(point)
        self._charge_steering(before)
        return [] if solved is None else self.probe(solved) or []

    def measure_across(self, point: Point, borders: Borders) -> tuple[list[Reading], Floats | None]:
        """The readings even outside the premises, and how far inside each border the point is."""
        self._check_budget()
        before = self.steering.work
        solved = self.steering.solve(point)
        slacks = None if solved is None else self.steering.tracer.slacks(borders, solved)
        self._charge_steering(before)
        if solved is None or slacks is None:
            return [], None
        return self.probe(solved, ignores_premises=True) or [], slacks

    def _check_budget(self) -> None:
        if self.probe.cost > self._max_cost or time.monotonic() > self._deadline:
            raise BudgetSpent

    def draw(self, regime: Regime, fixed: Mapping[str, int] | None = None) -> Point:
        """A random point, steered into the premises if those are narrow."""
        before = self.steering.work
        point = self.steering.draw(regime, fixed)
        self._charge_steering(before)
        return point

    def _charge_steering(self, before: int) -> None:
        self.probe.charge_work((self.steering.work - before) // _STEERING_DISCOUNT)

    def alarm(self, point: Point) -> None:
        """Report a point that looks like a counterexample."""
        self._alarms += 1
        if self._alarms <= _MAX_ALARMS or self._alarms % _LATER_ALARMS == 0:
            self._propose(point)

    def visit(self, point: Point) -> list[Reading]:
        """Measure a point, raise the alarm if it seems to fail, and keep it if it is the best of its niche."""
        readings = self.measure(point)
        for i, reading in enumerate(readings):
            if _seems_to_fail(reading):
                self.alarm(point)
                break
            if reading.margin < math.inf and (reading.is_inequality or reading.tests_floats):
                magnitude = round(max(-_MAX_NATS, min(reading.log_size, _MAX_NATS)) / _NATS_PER_NICHE)
                niche = (i, magnitude, *self.space.sizes_at(point))
                if niche not in self.champions or reading.margin <= self.champions[niche].margin:
                    self.champions[niche] = Champion(reading.margin, point)
        return readings


def _seems_to_fail(reading: Reading) -> bool:
    if reading.is_strict:  # Sides that are equal in truth may come out a rounding apart, either way.
        return reading.margin <= NOISE
    return reading.margin < -(_EQUALITY_NOISE if reading.comparison is Comparison.EQUAL else NOISE)
