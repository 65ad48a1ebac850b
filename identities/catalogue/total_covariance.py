"""Total covariance and variance

Conditioning splits a covariance into a part within groups and a part between them.
"""

import numpy as np

from identities import Array, Relation, StatisticalRelation, claim, equal, matrix, mean_is, probabilities, simulation
from identities.catalogue._probability import covariance, covariance_given_row, expectation, given_row, variance


def coin_plus_noise(rng: np.random.Generator, size: int) -> Array:
    """X and Y: one fair coin Z, plus independent U(−½, ½) each."""
    return rng.integers(2, size=size) + rng.uniform(-0.5, 0.5, (2, size))


@claim(joint=probabilities("z", "n"), x=matrix("z", "n"), y=matrix("z", "n"))
def total_covariance(joint: Array, x: Array, y: Array) -> Relation:
    """Cov(X, Y) = E Cov(X, Y∣Z) + Cov(E(X∣Z), E(Y∣Z))"""
    within = expectation(joint, covariance_given_row(joint, x, y))
    return equal(covariance(joint, x, y), within + covariance(joint, given_row(joint, x), given_row(joint, y)))


@simulation
def total_covariance_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """If X and Y are a fair coin Z plus independent U(−½, ½), then Cov(X, Y) = 0 + Var Z = 1/4"""
    x, y = coin_plus_noise(rng, size)
    return mean_is((x - 0.5) * (y - 0.5), 1 / 4, within=0.002, bounds=(0, 1))


@claim(joint=probabilities("z", "n"), x=matrix("z", "n"))
def total_variance(joint: Array, x: Array) -> Relation:
    """Var X = E Var(X∣Z) + Var E(X∣Z)"""
    within = expectation(joint, covariance_given_row(joint, x, x))
    return equal(variance(joint, x), within + variance(joint, given_row(joint, x)))


@simulation
def total_variance_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """If X is a fair coin plus U(−½, ½), then Var X = 1/12 + 1/4"""
    x, _ = coin_plus_noise(rng, size)
    return mean_is((x - 0.5) ** 2, 1 / 12 + 1 / 4, within=0.002, bounds=(0, 1))
