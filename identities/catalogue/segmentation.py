"""Market segmentation

In market S each customer makes 10 purchases among three soft drinks, of which the first is Pepsi. The types have the
weights (0.2, 0.5, 0.3) and the chances (0.05, 0.6, 0.35), (0.7, 0.2, 0.1) and (0.2, 0.1, 0.7).
"""

from collections.abc import Iterator

import numpy as np

import simulations
from identities import (
    Array,
    Binomial,
    Normal,
    Relation,
    StatisticalRelation,
    claim,
    equal,
    example,
    follows,
    integer,
    mean_at_least,
    probabilities,
    probability_is,
    simulation,
)
from identities.catalogue import _pictures
from identities.catalogue._mixture import PHI, PRODUCTS, TYPES, WEIGHTS, all_baskets, joint, pmf, responsibilities
from simulations.models.customers import draw_customers

SHARES = np.array([0.2, 0.5, 0.3])
TASTES = np.array([[0.05, 0.6, 0.35], [0.7, 0.2, 0.1], [0.2, 0.1, 0.7]])


@example(weights=SHARES, phi=TASTES, m=10)
@claim(K=TYPES, d=integer(1, 3), m=integer(1, 10), weights=WEIGHTS, phi=PHI)
def segment_is_fixed_point(weights: Array, phi: Array, m: int, d: int) -> Iterator[Relation]:
    """With each count vector weighted by its true chance, an EM step returns the true parameters"""
    x = all_baskets(m, d)
    share = joint(x, weights, phi).sum(axis=1, keepdims=True)
    r = share * responsibilities(x, weights, phi)
    yield equal(r.sum(axis=0), weights)
    yield equal(r.T @ x / (m * r.sum(axis=0)[:, None]), phi)


@simulation
def segment_recovered(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """With a chance above 0.95, a fit to 2000 customers finds the type that buys least Pepsi, each figure within 0.05

    The fit has K = 3 and takes the best of 3 starts.
    """

    def is_recovered() -> bool:
        customers = draw_customers(rng, 2000, SHARES, TASTES, 10)
        model = simulations.MultinomialMixture(3, n_init=3, random_state=rng.integers(2**32)).fit(customers)
        j = model.probabilities_[:, 0].argmin()
        errors = np.append(model.probabilities_[j] - TASTES[0], model.weights_[j] - SHARES[0])
        return bool(np.all(abs(errors) < 0.05))

    # A fit may fail now and then, so the chance is not claimed to be exactly 1.
    return mean_at_least([is_recovered() for _ in range(size)], 0.999, within=0.049, bounds=(0, 1))


@claim(m=integer(1, 8), d=PRODUCTS, phi=probabilities("d"))
def counts_are_not_gaussian(m: int, d: int, phi: Array) -> Iterator[Relation]:
    """Counts sum to m, so a type's covariance m(diag φ − φφᵀ) is singular, and it has no Gaussian density

    The normal law with the moments of the first type's Pepsi count gives 0.23408 to negative purchases.
    """
    x = all_baskets(m, d)
    centred = x - m * phi
    covariance = centred.T @ (pmf(x, phi[None]) * centred)
    yield equal(covariance, m * (np.diag(phi) - np.outer(phi, phi)))
    yield equal(np.linalg.det(covariance), 0)
    yield equal(round(Normal(0.5, np.sqrt(0.475)).cdf(0), 5), 0.23408)


@simulation
def counts_are_not_gaussian_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """The first type's Pepsi count is binomial. A normal draw with its moments is negative with the chance 0.23408…"""
    pepsi = draw_customers(rng, size, np.ones(1), TASTES[:1], 10)[:, 0]
    std = np.sqrt(0.475)
    yield follows(pepsi, Binomial(10, 0.05), within=0.006)
    yield probability_is(rng.normal(0.5, std, size) < 0, Normal(0.5, std).cdf(0), within=0.005)
    _pictures.count_against_normal()
