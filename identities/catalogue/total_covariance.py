"""Total covariance and variance

Conditioning splits a covariance into a part within groups and a part between them.
"""

import numpy as np

from identities import Array, Relation, StatisticalRelation, claim, equal, matrix, mean_is, probabilities, simulation
from identities.catalogue import _pictures
from identities.catalogue._probability import covariance, covariance_given_row, expectation, given_row, variance


@claim(joint=probabilities("z", "n"), x=matrix("z", "n"), y=matrix("z", "n"))
def total_covariance(joint: Array, x: Array, y: Array) -> Relation:
    """Cov(X, Y) = E Cov(X, Y∣Z) + Cov(E(X∣Z), E(Y∣Z))"""
    within = expectation(joint, covariance_given_row(joint, x, y))
    between = covariance(joint, given_row(joint, x), given_row(joint, y))
    return equal(expectation(joint, x * y) - expectation(joint, x) * expectation(joint, y), within + between)


@simulation
def total_covariance_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """If X and Y are a fair coin Z plus independent U(−½, ½), then Cov(X, Y) = 0 + Var Z = 1/4"""
    z = rng.integers(2, size=size)
    x, y = z + rng.uniform(-0.5, 0.5, (2, size))
    _pictures.two_groups(x[:64], y[:64], z[:64])
    return mean_is((x - 0.5) * (y - 0.5), 0 + 1 / 4, within=0.002, bounds=(-1, 1))


@claim(joint=probabilities("z", "n"), x=matrix("z", "n"))
def total_variance(joint: Array, x: Array) -> Relation:
    """Var X = E Var(X∣Z) + Var E(X∣Z)"""
    within = expectation(joint, covariance_given_row(joint, x, x))
    between = variance(joint, given_row(joint, x))
    return equal(expectation(joint, x**2) - expectation(joint, x) ** 2, within + between)


@simulation
def total_variance_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """If X is a fair coin plus U(−½, ½), then Var X = 1/12 + 1/4"""
    x = rng.integers(2, size=size) + rng.uniform(-0.5, 0.5, size)
    return mean_is((x - 0.5) ** 2, 1 / 12 + 1 / 4, within=0.002, bounds=(0, 1))
