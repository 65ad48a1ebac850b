"""Bias and variance

At a fixed x, the response y = f(x) + ε has the variance σ², and ĝ is the prediction of a fitted model.
"""

import numpy as np

from identities import Array, Relation, StatisticalRelation, claim, equal, mean_is, probabilities, simulation, vector
from identities.catalogue import _pictures
from identities.catalogue._probability import covariance, expectation, variance


def uncorrelated_with(p: Array, y: Array, g: Array) -> Array:
    """g less its regression on y. Every variable that is uncorrelated with y arises so."""
    return g - covariance(p, y, g) / variance(p, y) * y if variance(p, y) > 0 else g


@claim(p=probabilities("n"), y=vector("n"), g=vector("n"))
def bias_variance(p: Array, y: Array, g: Array) -> Relation:
    """If y is uncorrelated with ĝ, then E(y − ĝ)² = σ² + (E y − E ĝ)² + Var ĝ"""
    g = uncorrelated_with(p, y, g)
    bias = expectation(p, y) - expectation(p, g)
    return equal(expectation(p, (y - g) ** 2), variance(p, y) + bias**2 + variance(p, g))


@simulation
def bias_variance_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """If y ~ N(1, 1) and ĝ is half the mean of four more such draws, the squared error has the mean 1 + 1/4 + 1/16"""
    y, *training = rng.normal(1, 1, (5, size))
    g = np.mean(training, axis=0) / 2
    _pictures.error_against_shrinkage()
    return mean_is((y - g) ** 2, 1 + 1 / 4 + 1 / 16, within=0.01, max_std=2)
