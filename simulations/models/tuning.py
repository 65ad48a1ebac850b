"""Grid search and random search over [0, 1)ᴰ, where only the first axis matters and distance on it wraps round."""

import itertools

import numpy as np

from simulations.arrays import Floats


def grid_trials(steps: int, dimensions: int) -> Floats:
    """The stepsᴰ centres of an even grid's cells, one to a row."""
    return np.array(list(itertools.product((np.arange(steps) + 0.5) / steps, repeat=dimensions)))


def random_trials(rng: np.random.Generator, size: int, steps: int, dimensions: int) -> Floats:
    """`size` searches, each of as many independent uniform trials as the grid has."""
    return rng.random((size, steps**dimensions, dimensions))


def distance_to_best(trials: Floats, best: Floats) -> Floats:
    """How near each search comes to its best value on the axis that matters."""
    apart = abs(np.atleast_2d(trials[..., 0]).T.copy() - best)  # NumPy reduces a short axis soonest if it is the first.
    return np.minimum(apart, 1 - apart).min(axis=0)
