"""Beta(20, 80) as a belief about a probability

For a, b > 0 the beta law has the density pᵃ⁻¹(1−p)ᵇ⁻¹/B(a, b) on [0, 1].
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import beta

from identities import (
    Beta,
    Relation,
    Scalar,
    StatisticalRelation,
    at_most,
    claim,
    equal,
    example,
    integral,
    less,
    mean_is,
    positive,
    probability_is,
    real,
    simulation,
)
from identities.catalogue import _pictures


@claim(a=positive(), b=positive())
def beta_is_a_law_on_probabilities(a: Scalar, b: Scalar) -> Relation:
    """pᵃ⁻¹(1−p)ᵇ⁻¹/B(a, b) integrates to 1 over [0, 1]"""
    return equal(integral(lambda p: p ** (a - 1) * (1 - p) ** (b - 1), 0, 1), beta(a, b))


@example(a=20, b=80)
@claim(a=positive(), b=positive())
def beta_mean(a: Scalar, b: Scalar) -> Iterator[Relation]:
    """The mean is a/(a+b), here 0.2, and the variance is ab/((a+b)²(a+b+1)), here 4/2525"""
    mean = a / (a + b)
    yield equal(Beta(a, b).expect(lambda p: p), mean)
    yield equal(Beta(a, b).expect(lambda p: (p - mean) ** 2), a * b / ((a + b) ** 2 * (a + b + 1)))


@simulation
def beta_mean_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """Draws of Beta(20, 80) have the mean 0.2 and the variance 4/2525"""
    p = rng.beta(20, 80, size)
    yield mean_is(p, 0.2, within=0.0005, bounds=(0, 1))
    yield mean_is((p - 0.2) ** 2, 4 / 2525, within=0.00001, bounds=(0, 0.64))


@claim
def beta_mass_in_interval() -> Iterator[Relation]:
    """Beta(20, 80) gives [0.1, 0.35] a mass between 0.9978 and 0.9979"""
    mass = Beta(20, 80).cdf(0.35) - Beta(20, 80).cdf(0.1)
    yield less(0.9978, mass)
    yield less(mass, 0.9979)


@simulation
def beta_mass_in_interval_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """A draw of Beta(20, 80) falls in [0.1, 0.35] with the chance 0.99782…"""
    p = rng.beta(20, 80, size)
    _pictures.beta_densities()
    return probability_is((p >= 0.1) & (p <= 0.35), Beta(20, 80).cdf(0.35) - Beta(20, 80).cdf(0.1), within=0.001)


@example(a=20, b=80, p=0.2)
@claim(a=real(1, open=True), b=real(1, open=True), p=real(0, 1))
def beta_mode(a: Scalar, b: Scalar, p: Scalar) -> Relation:
    """For a, b > 1 the density is largest at (a−1)/(a+b−2), here 19/98"""
    return at_most(Beta(a, b).pdf(p), Beta(a, b).pdf((a - 1) / (a + b - 2)))
