"""Random search and grid search

Each makes N = gᴰ trials in [0, 1)ᴰ: a grid of g even steps to an axis, or independent uniform points. Only one axis
matters, its best value is uniform, and distance on it wraps round. The comparison is credited to Bergstra and Bengio
(2012); that citation is unconfirmed, and this model of it is ours.
"""

from collections.abc import Iterator

import numpy as np

from identities import (
    Array,
    Relation,
    StatisticalRelation,
    claim,
    equal,
    integer,
    integral,
    mean_is,
    plot,
    probability_is,
    real,
    simulation,
)
from simulations.models.tuning import distance_to_best, grid_trials, random_trials

SMALL = {"g": integer(1, 4), "d": integer(1, 2)}


def distances(rng: np.random.Generator, size: int, g: int, d: int) -> tuple[Array, Array]:
    """How near random search and the grid come to the best value."""
    best = rng.random(size)
    return distance_to_best(random_trials(rng, size, g, d), best), distance_to_best(grid_trials(g, d), best)


@claim(g=integer(1, 8), d=integer(1, 4))
def search_distinct_values(g: int, d: int) -> tuple[Relation, ...]:
    """The grid's N trials try only g different values on each axis"""
    trials = grid_trials(int(g), int(d))
    return equal(len(np.unique(trials, axis=0)), g**d), equal([len(set(axis)) for axis in trials.T], g)


@simulation
def search_distinct_values_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """Random search tries N different values on each axis, almost surely"""
    trials = random_trials(rng, size, 3, 2)
    points = {"grid": tuple(grid_trials(3, 2).T), "random": tuple(trials[0].T)}
    plot("Nine trials of each kind", points=points, x_label="the axis that matters", y_label="the other axis")
    return probability_is(np.all(np.diff(np.sort(trials, axis=1), axis=1) > 0, axis=1), 1, within=0.001)


@simulation(**SMALL, w=real(0, 1))
def search_hits_window(rng: np.random.Generator, size: int, g: int, d: int, w: float) -> Iterator[StatisticalRelation]:
    """Random search hits a window of width w at the best value with chance 1 − (1−w)ᴺ, the grid with min(1, gw)"""
    by_chance, on_grid = distances(rng, size, g, d)
    yield probability_is(by_chance <= w / 2, 1 - (1 - w) ** g**d, within=0.01)
    yield probability_is(on_grid <= w / 2, min(1, g * w), within=0.01)


@claim(g=integer(2, 6), d=integer(1, 3))
def search_distance_to_best(g: int, d: int) -> tuple[Relation, ...]:
    """The nearest trial is on average 1/(2(N+1)) from the best value at random, and 1/(4g) on the grid

    So for g ≥ 2, random search wins exactly when D ≥ 2. Each mean is the integral of P(distance > t).
    """
    by_chance = integral(lambda t: (1 - 2 * t) ** g**d, 0, 0.5)
    on_grid = integral(lambda t: 1 - 2 * g * t, 0, 1 / (2 * g))
    return equal(by_chance, 1 / (2 * (g**d + 1))), equal(on_grid, 1 / (4 * g)), (by_chance < on_grid) == (d >= 2)


@simulation(**SMALL)
def search_distance_to_best_simulated(
    rng: np.random.Generator, size: int, g: int, d: int
) -> Iterator[StatisticalRelation]:
    """The distances to the best value have the means 1/(2(N+1)) and 1/(4g)"""
    by_chance, on_grid = distances(rng, size, g, d)
    yield mean_is(by_chance, 1 / (2 * (g**d + 1)), within=0.002, bounds=(0, 0.5))
    yield mean_is(on_grid, 1 / (4 * g), within=0.002, bounds=(0, 0.5))
