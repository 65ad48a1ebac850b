"""The stage of the search that minimises an inequality's margin, from many starts."""

import contextlib
import itertools
import math
from dataclasses import dataclass
from random import Random

import numpy as np
from scipy import optimize

from identities.checking.search.chart import Chart
from identities.checking.search.explorer import BudgetSpent, Explorer
from identities.checking.search.margins import NOISE, Reading
from identities.checking.search.simplicity import roundings
from identities.domains.cells import Regime
from identities.domains.points import Point
from simulations.arrays import Floats

_FEW_VARIABLES = 5
"""Up to here the simplex method can compete, and above it a descent is worth a second try from its end."""
_ALWAYS_SIMPLEX, _SIMPLEX_SHARE = 2, 0.3
"""The simplex method takes all descents in this many variables, and this share of those in a few."""
_MAX_DENSE = 150
"""Variables up to which an optimiser may keep a square matrix of them."""
_CALLS_PER_DESCENT, _CALLS_PER_VARIABLE = 100, 60

_SIMPLEX_SIZE, _SIMPLEX_TOLERANCES = 0.4, {"xatol": 1e-6, "fatol": 1e-13}
_DIFFERENCE_STEP, _FLAT_SLOPE = 1e-7, 1e-7
_OUTSIDE = 10.0
"""The objective where there is no margin: above any that there is."""
_GAP_DAMPING = 10
"""Brings the objective that follows a gap down to about the slopes of a margin."""

_CLEAR_VIOLATION = -1e-7
"""A margin at which a descent has done its job."""
_SUSPECT_MARGIN = 1e-9
_NEAR_EQUALITY_MARGIN, _NEAR_EQUALITY_OBJECTIVE = 1e-4, 1e-6
_ROUNDINGS_IF_STRICT, _ROUNDINGS_OTHERWISE = 12, 3
_MAX_EXAGGERATION, _RETRY_NOISE_DIVISOR = 5, 15


@dataclass(frozen=True)
class Tactic:
    """How one descent starts."""

    largest_sizes: bool
    """Larger arrays hold more ways to fail, but cost more to search."""
    regime: Regime
    follow_gap: bool
    """Minimise right − left, and not the relative margin."""
    cross_scales: bool
    from_noise: bool
    """Start from a normal vector, which lies near the ends of the ranges far more often than a drawn point does."""

    @classmethod
    def number(cls, attempt: int) -> "Tactic":
        """Each choice has its own period, so that they mix."""
        return cls(
            largest_sizes=attempt % 5 == 4,
            regime=Regime.SPREAD if attempt % 7 == 6 else Regime.MODERATE,
            follow_gap=attempt % 4 == 3,
            cross_scales=attempt % 3 == 1,
            from_noise=attempt % 3 == 0,
        )


@dataclass(frozen=True)
class Goal:
    """What one descent minimises."""

    relation: int
    gap_unit: float | None
    """The size that counts as 1 in the gap, or None to follow the margin."""

    def objective(self, reading: Reading) -> float:
        return reading.margin if self.gap_unit is None else math.asinh(reading.gap / self.gap_unit) / _GAP_DAMPING


@dataclass(frozen=True)
class _Lowest:
    objective: float
    z: Floats
    point: Point
    reading: Reading


class _Finished(Exception):
    """Ends one descent."""


def descend(explorer: Explorer) -> None:
    for attempt in itertools.count():
        _attempt(explorer, Tactic.number(attempt))


def _attempt(explorer: Explorer, tactic: Tactic) -> None:
    space, random = explorer.space, explorer.random
    sizes = {name: space.ranges[name].hi for name in space.sizes} if tactic.largest_sizes else None
    start = explorer.draw(tactic.regime, sizes)
    readings = explorer.measure(start)
    targets = [i for i, reading in enumerate(readings) if reading.is_inequality and reading.margin < math.inf]
    if not targets:
        return
    target = random.choice(targets)
    is_margin_flat = abs(readings[target].margin) > 1 - NOISE  # A side is 0, or the sides differ in sign.
    gap_unit = abs(readings[target].gap) or 1.0
    goal = Goal(target, gap_unit if tactic.follow_gap or is_margin_flat else None)
    chart = Chart(space, start, tactic.cross_scales)
    z = Descent(explorer, chart, goal).run(_noise(chart, random) if tactic.from_noise else chart.start)
    if len(z) > _FEW_VARIABLES and not random.randrange(2):
        # A way down often begins at the rim of a flat minimum: exaggerate its contrasts, and go again.
        z = z * (abs(z) / abs(z).max()) ** random.uniform(1, _MAX_EXAGGERATION)
        Descent(explorer, chart, goal).run(z + _noise(chart, random) / _RETRY_NOISE_DIVISOR)


def _noise(chart: Chart, random: Random) -> Floats:
    return np.array([random.gauss(0, 1) for _ in chart.start])


class Descent:
    """One run of a local optimiser."""

    def __init__(self, explorer: Explorer, chart: Chart, goal: Goal) -> None:
        self._explorer = explorer
        self._chart = chart
        self._goal = goal
        self._lowest: _Lowest | None = None
        self._last_call = explorer.probe.calls + _CALLS_PER_DESCENT + _CALLS_PER_VARIABLE * len(chart.start)

    def run(self, start: Floats) -> Floats:
        """Descend, propose what is found, and return where the descent ended."""
        if len(start):
            with contextlib.suppress(_Finished, BudgetSpent):
                self._minimise(start)
        if self._lowest is None:
            return start
        self._follow_up(self._lowest)
        return self._lowest.z

    def _minimise(self, start: Floats) -> None:
        n = len(start)
        if n > _MAX_DENSE:
            optimize.minimize(self._with_slope, start, jac=True, method="L-BFGS-B")
        elif self._prefers_simplex(n):
            simplex = start + np.vstack([np.zeros(n), np.eye(n) * _SIMPLEX_SIZE])
            options = {"initial_simplex": simplex, "adaptive": n > 2, **_SIMPLEX_TOLERANCES}
            optimize.minimize(self._objective, start, method="Nelder-Mead", options=options)
        else:
            options = {"gtol": _FLAT_SLOPE, "hess_inv0": np.eye(n) * n}  # A margin's slopes are small.
            optimize.minimize(self._with_slope, start, jac=True, method="BFGS", options=options)

    def _prefers_simplex(self, variables: int) -> bool:
        if self._chart.has_integers or variables <= _ALWAYS_SIMPLEX:
            return True
        return variables <= _FEW_VARIABLES and self._explorer.random.random() < _SIMPLEX_SHARE

    def _objective(self, z: Floats) -> float:
        point = self._chart.point(z)
        if point is None:
            return _OUTSIDE
        readings = self._explorer.measure(point)
        if len(readings) <= self._goal.relation or readings[self._goal.relation].margin == math.inf:
            return _OUTSIDE
        reading = readings[self._goal.relation]
        objective = self._goal.objective(reading)
        if objective < (self._lowest.objective if self._lowest else math.inf):
            self._lowest = _Lowest(objective, z.copy(), point, reading)
        if reading.margin < _CLEAR_VIOLATION or self._explorer.probe.calls > self._last_call:
            raise _Finished
        return objective

    def _with_slope(self, z: Floats) -> tuple[float, Floats]:
        """Forward differences, at a fraction of the cost of SciPy's own."""
        value, steps = self._objective(z), _DIFFERENCE_STEP * np.maximum(abs(z), 1)
        moved, values = z.copy(), np.empty(len(z))
        for i, step in enumerate(steps):
            moved[i] += step
            values[i] = self._objective(moved)
            moved[i] = z[i]
        return value, (values - value) / steps

    def _follow_up(self, lowest: _Lowest) -> None:
        explorer, reading = self._explorer, lowest.reading
        point = explorer.space.fit(lowest.point)
        if point is None:
            return
        if reading.margin < _SUSPECT_MARGIN:
            explorer.alarm(point)
        if reading.margin < _NEAR_EQUALITY_MARGIN or lowest.objective < _NEAR_EQUALITY_OBJECTIVE:
            # A minimum near 0 may be a case of equality, which rounding to simple numbers hits exactly.
            count = _ROUNDINGS_IF_STRICT if reading.is_strict else _ROUNDINGS_OTHERWISE
            for rounded in itertools.islice(roundings(explorer.space, point), count):
                explorer.visit(rounded)
