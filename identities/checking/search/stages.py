"""Looks for counterexamples in thin regions, by following the margin. It only proposes points; the judge decides.

Each stage goes on until it has nothing left to try, or `BudgetSpent` ends it.
"""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from identities.checking.search.borders import slide_along_borders
from identities.checking.search.corners import walk_corners
from identities.checking.search.descent import descend
from identities.checking.search.explorer import BudgetSpent, Explorer
from identities.checking.search.mutation import mutate
from identities.domains.cells import Regime
from identities.domains.drawing import draw, often_clustered
from identities.domains.points import Place, Point, changed
from identities.domains.scales import REGIME_CYCLE
from identities.relations.comparisons import Comparison


class Budget(NamedTuple):
    """In calls of a short claim in floats, at an effort of 1."""

    base: int
    per_coordinate: int = 0
    most_coordinates: int = 0

    def given(self, coordinates: int) -> int:
        return self.base + self.per_coordinate * min(coordinates, self.most_coordinates)


_SCATTER, _DESCENT, _EVOLUTION, _SWEEP = Budget(600), Budget(1500, 550, 20), Budget(800), Budget(15_000)
_CORNERS, _BORDERS = Budget(0, 60, 20), Budget(0, 1000, 10)


class _FloatBudgets(NamedTuple):
    """Floating-point code fails in patches to which no slope leads, so it gets other shares."""

    scatter: Budget
    bisection: Budget
    evolution: Budget
    sweep: Budget


_WITH_A_TOLERANCE = _FloatBudgets(Budget(5000), Budget(0, 8000, 4), Budget(6000, 6000, 4), Budget(4000))
_FOR_ACCURACY = _FloatBudgets(Budget(0, 2500, 6), Budget(0, 1000, 4), Budget(0, 2500, 6), Budget(4000))
"""It asks only whether a third of the digits are lost, and that seldom happens in a thin patch."""

_TRIAL_DRAWS = 10
"""Points from which the number of coordinates is read."""
_LONG_AXIS, _LONG_DESCENT_FACTOR = 10, 3
"""Someone who states a claim for ten entries or more has reason to think that small cases are not enough."""

_MAX_UNKNOWN = 4

_WIDE_RANGE = 30
"""Random draws cover a range of fewer integers."""
_MAX_SWEPT = 10_000

_MAX_HALVINGS = 50
_OTHER_END_SCALE = 100
_LEAST_DROP, _SMALL_DROP, _LARGE_DROP = -0.7, 0.3, 2.9
"""Bisection looks for the place where a result has fallen by 10^u nats, for u from the least to one of the others."""

_TOURNAMENT_SIZES = (1, 4, 30)
"""Evolution takes the best of so many champions."""


class Stage(NamedTuple):
    run: Callable[[Explorer], None]
    budget: int


def search(explorer: Explorer, comparisons: frozenset[Comparison], effort: float) -> None:
    """Run the stages that suit a claim which returns these comparisons."""
    for stage in _plan(explorer, comparisons):
        explorer.begin_stage(stage.budget * effort)
        with contextlib.suppress(BudgetSpent):
            stage.run(explorer)


def _plan(explorer: Explorer, comparisons: frozenset[Comparison]) -> list[Stage]:
    trials = [draw(explorer.space, explorer.random, Regime.MODERATE) for _ in range(_TRIAL_DRAWS)]
    coordinates = max(len(explorer.space.coordinates(point)) for point in trials)
    longest_axis = max((max(box.shape, default=0) for point in trials for box in point.values()), default=0)
    floats = None
    if Comparison.CLOSE in comparisons:
        floats = _WITH_A_TOLERANCE
    elif Comparison.ACCURATE in comparisons:
        floats = _FOR_ACCURACY

    if floats:
        stages = [Stage(functools.partial(scatter, may_cluster=True), floats.scatter.given(coordinates))]
    else:
        stages = [Stage(scatter, _SCATTER.given(coordinates))]
    if any(comparison.is_inequality for comparison in comparisons):
        factor = _LONG_DESCENT_FACTOR if longest_axis >= _LONG_AXIS else 1
        stages.append(Stage(walk_corners, _CORNERS.given(coordinates)))
        stages.append(Stage(slide_along_borders, _BORDERS.given(coordinates)))
        stages.append(Stage(descend, factor * _DESCENT.given(coordinates)))
        stages.append(Stage(evolve, _EVOLUTION.given(coordinates)))
    if floats:
        stages.append(Stage(bisect, floats.bisection.given(coordinates)))
        stages.append(Stage(evolve, floats.evolution.given(coordinates)))
    stages.append(Stage(sweep, (floats.sweep if floats else _SWEEP).given(coordinates)))
    return stages


def scatter(explorer: Explorer, may_cluster: bool = False) -> None:
    """Many more random points than the judge has time for. It is also shown a few at which the probe sees nothing."""
    unknown = 0
    for regime in itertools.cycle(REGIME_CYCLE):
        point = explorer.draw(regime)
        if may_cluster:
            point = often_clustered(explorer.space, point, explorer.random)
        is_unknown = any(reading.margin == math.inf for reading in explorer.visit(point))
        if is_unknown and regime.is_ordinary and unknown < _MAX_UNKNOWN:
            unknown += 1
            explorer.alarm(point)


def sweep(explorer: Explorer) -> None:
    """Every value of each wide integer, the smallest first."""
    space = explorer.space
    wide = {name: r for name, r in space.ranges.items() if r.hi - r.lo > _WIDE_RANGE and name not in space.sizes}
    if not wide:
        return
    for offset in range(_MAX_SWEPT):
        for name, cell in wide.items():
            for value in {cell.clip(0) + offset, cell.clip(0) - offset}:
                if cell.lo <= value <= cell.hi:
                    explorer.visit(explorer.draw(Regime.MODERATE, {name: value}))


def evolve(explorer: Explorer) -> None:
    """Mutate the best point of a niche. Niches keep results of every size alive, down to underflow's edge."""
    random = explorer.random
    while explorer.champions:
        rivals = random.choices(list(explorer.champions.values()), k=random.choice(_TOURNAMENT_SIZES))
        child = mutate(explorer.space, min(rivals, key=lambda rival: rival.margin).point, random)
        if child is None:
            explorer.charge_step()
        else:
            explorer.visit(child)


def bisect(explorer: Explorer) -> None:
    """Find where a result changes its size, as a CDF does round its mean: algorithms switch and strain there."""
    while True:
        _bisect_once(explorer, explorer.draw(explorer.random.choice(REGIME_CYCLE)))


def _bisect_once(explorer: Explorer, point: Point) -> None:
    """Between the point and another that differs from it in one coordinate."""
    random = explorer.random
    place, cell, here = random.choice(explorer.space.coordinates(point))
    there = cell.draw(random, random.choice(REGIME_CYCLE), _OTHER_END_SCALE)
    (low, where_low), (high, where_high) = sorted((_log_size(explorer, point, place, x), x) for x in (here, there))
    drop = 10 ** random.uniform(_LEAST_DROP, _SMALL_DROP if random.random() < 0.5 else _LARGE_DROP)
    if not low < high - 2 * drop:
        return
    for _ in range(_MAX_HALVINGS):
        middle = _between(where_low, where_high)
        log_size = _log_size(explorer, point, place, middle)
        if middle in (where_low, where_high) or not abs(log_size - high + drop) > drop / 4:
            return
        if log_size < high - drop:
            where_low = middle
        else:
            where_high = middle


def _log_size(explorer: Explorer, point: Point, place: Place, value: float) -> float:
    """Of the first relation's right side, with one coordinate moved."""
    moved = explorer.space.fit(changed(point, {place: value}))
    explorer.charge_step()
    readings = explorer.visit(moved or point)
    return readings[0].log_size if readings else math.nan


def _between(a: float, b: float) -> float:
    """The middle, by magnitude where that can be."""
    if isinstance(a, int):
        return (a + b) // 2
    if np.sign(a) == np.sign(b):
        return math.copysign(math.sqrt(abs(a)) * math.sqrt(abs(b)), a)
    return a / 2 + b / 2
