"""A market: each customer draws a type, then makes independent purchases with that type's chances."""

import itertools

import numpy as np

from simulations.arrays import Floats, Indices


def draw_customers(rng: np.random.Generator, size: int, weights: Floats, chances: Floats, purchases: int) -> Indices:
    """A row of counts for each of `size` customers, by following the story one purchase at a time."""
    types = rng.choice(len(weights), size, p=weights)
    thresholds = np.cumsum(chances, axis=1)[types, :-1].T
    # A purchase is of the first product whose threshold its uniform draw is below.
    below = (rng.random((purchases, 1, size)) < thresholds).sum(axis=0)
    return np.diff(below, axis=0, prepend=0, append=purchases).T


def baskets(purchases: int, products: int) -> Indices:
    """Every row of counts with this total."""
    choices = itertools.combinations_with_replacement(range(products), purchases)
    return np.array([[choice.count(product) for product in range(products)] for choice in choices])
