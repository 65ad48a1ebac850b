"""Random search and grid search

Each makes N = gᴰ trials in [0, 1)ᴰ: a grid of g even steps to an axis, or independent uniform points. Only one axis
matters, its best value is uniform, and distance on it wraps round. The comparison is from Bergstra and Bengio (2012),
*Random search for hyper-parameter optimization*, and this model of it is ours.
"""

from collections.abc import Iterator

import numpy as np

from identities import (
    Array,
    Beta,
    Relation,
    Scalar,
    StatisticalRelation,
    claim,
    equal,
    integer,
    mean_is,
    plot,
    probability_is,
    real,
    simulation,
    vector,
)
from simulations.models.tuning import distance_to_best, grid_trials, random_trials


def gaps_between(values: Array) -> Array:
    """Round the circle, from each of the sorted values to the next."""
    return np.diff(values, append=values[0] + 1)


def mean_distance(values: Array) -> Scalar:
    """From trials at these values to a uniform best value.

    Over half a gap the distance is linear, so its mean there is its value a quarter of the way along the gap.
    """
    values = np.sort(values)
    gaps = gaps_between(values)
    return np.sum(gaps * distance_to_best(values[:, None], (values + gaps / 4) % 1))


@claim(g=integer(1, 8), d=integer(1, 4))
def search_distinct_values(g: int, d: int) -> Iterator[Relation]:
    """The grid's N trials try only g different values on each axis"""
    trials = grid_trials(int(g), int(d))
    yield equal(len(np.unique(trials, axis=0)), g**d)
    yield equal([len(set(axis)) for axis in trials.T], g)


@simulation(cells=integer(1, 1000))
def search_distinct_values_simulated(rng: np.random.Generator, size: int, cells: int) -> StatisticalRelation:
    """Nine random trials visit c(1 − (1 − 1/c)⁹) of an axis's c cells on average, which tends to 9; a grid visits 3"""
    trials = random_trials(rng, size, 3, 2)
    visited = np.sort(np.floor(cells * trials[:, :, 0]), axis=1)
    different = 1 + np.count_nonzero(np.diff(visited, axis=1), axis=1)
    return mean_is(different, cells * (1 - (1 - 1 / cells) ** 9), within=0.02, bounds=(1, 9))


@simulation(g=integer(1, 4), d=integer(1, 2), w=real(0, 1))
def search_hits_window(rng: np.random.Generator, size: int, g: int, d: int, w: float) -> Iterator[StatisticalRelation]:
    """Random search hits a window of width w at the best value with chance 1 − (1−w)ᴺ, the grid with min(1, gw)"""
    best = rng.random(size)
    at_random = distance_to_best(random_trials(rng, size, g, d), best)
    on_grid = distance_to_best(grid_trials(g, d), best)
    yield probability_is(at_random <= w / 2, 1 - (1 - w) ** g**d, within=0.01)
    yield probability_is(on_grid <= w / 2, min(1, g * w), within=0.01)


@claim(values=vector("n", real(0, 1, open="hi")))
def search_distance_from_gaps(values: Array) -> Relation:
    """For any trials, the mean distance to the best value is a quarter of the sum of the squared gaps between them"""
    return equal(mean_distance(values), np.sum(gaps_between(np.sort(values)) ** 2) / 4)


@claim(g=integer(2, 6), d=integer(1, 3))
def search_distance_to_best(g: int, d: int) -> Iterator[Relation | bool]:
    """The nearest trial is on average 1/(2(N+1)) from the best value at random, and 1/(4g) on the grid

    So for g ≥ 2, random search wins exactly when D ≥ 2. Each gap between N random trials follows Beta(1, N−1).
    """
    n = g**d
    at_random = n * Beta(1, n - 1).expect(np.square) / 4
    on_grid = mean_distance(np.unique(grid_trials(g, d)[:, 0]))
    yield equal(at_random, 1 / (2 * (n + 1)))
    yield equal(on_grid, 1 / (4 * g))
    yield (at_random < on_grid) == (d >= 2)


@simulation(g=integer(1, 4), d=integer(1, 2))
def search_distance_to_best_simulated(
    rng: np.random.Generator, size: int, g: int, d: int
) -> Iterator[StatisticalRelation]:
    """The distances to the best value have the means 1/(2(N+1)) and 1/(4g)"""
    best = rng.random(size)
    trials, grid = random_trials(rng, size, g, d), grid_trials(g, d)
    yield mean_is(distance_to_best(trials, best), 1 / (2 * (g**d + 1)), within=0.002, bounds=(0, 0.5))
    yield mean_is(distance_to_best(grid, best), 1 / (4 * g), within=0.002, bounds=(0, 0.5))
    if (g, d) == (3, 2):
        points = {"grid": tuple(grid.T), "random": tuple(trials[0].T)}
        plot("Nine trials of each kind", points=points, x_label="the axis that matters", y_label="the other axis")
