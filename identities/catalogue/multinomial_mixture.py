"""The mixture of multinomials

Each of T customers draws one of K types from π, then makes m purchases among d products with the chances φⱼ; xₜ holds
the counts. The responsibilities are rₜⱼ = P(type j ∣ xₜ), with Nⱼ = Σₜ rₜⱼ and cⱼₗ = Σₜ rₜⱼ xₜ[l].
"""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.special import binom, rel_entr, xlogy

from identities import (
    Array,
    Relation,
    Scalar,
    StatisticalRelation,
    assume,
    at_least,
    claim,
    derivative,
    equal,
    integer,
    matrix,
    probabilities,
    probability_is,
    real,
    simulation,
    vector,
)
from identities.catalogue import _pictures
from identities.catalogue._mixture import (
    COUNTS,
    CUSTOMERS,
    PHI,
    PRODUCTS,
    PURCHASES,
    TYPES,
    WEIGHTS,
    all_baskets,
    count,
    jacobian_rank,
    joint,
    log_likelihood,
    m_step,
    pmf,
    q_function,
    responsibilities,
)
from simulations.models.customers import baskets, draw_customers

FEW = integer(1, 3)


@claim(m=integer(0, 8), d=PRODUCTS, phi=probabilities(1, "d"))
def multinomial_pmf_sums_to_one(m: int, d: int, phi: Array) -> Relation:
    """P(x ∣ φ) = m!/Πₗ x[l]! · Πₗ φ[l]^x[l], with 0⁰ = 1, sums to 1 over the count vectors of total m"""
    x = all_baskets(m, d)
    return equal(pmf(x, phi).sum(), 1)


@claim(K=FEW, d=FEW, m=integer(1, 4), weights=probabilities("K"), phi=probabilities("K", "d", axis=1))
def mixture_generative_story(weights: Array, phi: Array, m: int, d: int) -> Iterator[Relation]:
    """Drawing a type and then m purchases gives x the chance Σⱼ πⱼ P(x ∣ φⱼ), and these sum to 1"""
    by_story = dict.fromkeys(map(tuple, baskets(int(m), int(d))), 0)
    for purchases in itertools.product(range(d), repeat=m):
        basket = tuple(purchases.count(product) for product in range(d))
        by_story[basket] += weights @ phi[:, list(purchases)].prod(axis=1)
    chances = joint(all_baskets(m, d), weights, phi).sum(axis=1)
    yield equal(list(by_story.values()), chances)
    yield equal(chances.sum(), 1)


@simulation(K=FEW, d=FEW, m=integer(1, 4), weights=probabilities("K"), phi=probabilities("K", "d", axis=1))
def mixture_generative_story_simulated(
    rng: np.random.Generator, size: int, weights: Array, phi: Array, m: int, d: int
) -> StatisticalRelation:
    """Customers who follow the story bring each count vector with the chance Σⱼ πⱼ P(x ∣ φⱼ)"""
    x = baskets(m, d)
    customers = draw_customers(rng, size, weights, phi, m)
    return probability_is((customers[:, None] == x).all(axis=2), joint(x, weights, phi).sum(axis=1), within=0.015)


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def mixture_log_likelihood(x: Array, weights: Array, phi: Array) -> Relation:
    """ℓ = log Πₜ P(xₜ) = Σₜ log Σⱼ πⱼ P(xₜ ∣ φⱼ)

    P(xₜ) is the chance of one order of the purchases, times the ways to slot each product in among the earlier ones.
    """
    of_one_order = np.prod(phi ** x[:, None], axis=2) @ weights
    orders = binom(np.cumsum(x, axis=1), x).prod(axis=1)
    return equal(np.log(np.prod(orders * of_one_order)), log_likelihood(x, weights, phi))


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def mixture_responsibilities(x: Array, weights: Array, phi: Array) -> Iterator[Relation]:
    """rₜⱼ = πⱼ P(xₜ ∣ φⱼ) / Σₖ πₖ P(xₜ ∣ φₖ). They sum to 1 over j, and the multinomial coefficient cancels"""
    r = responsibilities(x, weights, phi)
    bare = weights * np.prod(phi ** x[:, None], axis=2)
    yield equal(r.sum(axis=1), 1)
    yield equal(r, bare / bare.sum(axis=1, keepdims=True))


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def mixture_score(x: Array, weights: Array, phi: Array) -> Iterator[Relation]:
    """With φ's entries as free variables, ∂ℓ/∂φⱼ[l] = cⱼₗ/φⱼ[l], and so is ∂Q/∂φⱼ[l] at the current parameters"""
    r = responsibilities(x, weights, phi)
    c = r.T @ x
    yield equal(derivative(lambda f: log_likelihood(x, weights, f), phi), c / phi)
    yield equal(derivative(lambda f: q_function(x, r, weights, f), phi), c / phi)


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, rival=PHI, v=matrix("K", "d"))
def mixture_q_separates(x: Array, weights: Array, phi: Array, rival: Array, v: Array) -> Relation:
    """In Q(·, θ′) the mixed second derivatives by φ's entries vanish, so its equations can be solved one at a time

    The Hessian is diagonal: it multiplies each entry of any direction v by that entry's own −cⱼₗ/φⱼ[l]².
    """
    r = responsibilities(x, weights, phi)

    def slope_along_v(f: Array) -> Scalar:
        return derivative(lambda step: q_function(x, r, weights, f + step * v), 0)

    return equal(derivative(slope_along_v, rival), -(r.T @ x) / rival**2 * v)


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, types=vector("T", integer(0, 11)))
def mixture_known_types(x: Array, types: Array, weights: Array, phi: Array, K: int) -> Relation:
    """With the types known, the best estimates are each type's share of the customers and its pooled frequencies"""
    is_type = np.array(1 * (types[:, None] % K == np.arange(K)))
    pooled = is_type.T @ x
    assume(pooled.sum(axis=1) > 0)
    shares = is_type.mean(axis=0)
    frequencies = pooled / pooled.sum(axis=1, keepdims=True)
    return at_least(q_function(x, is_type, shares, frequencies), q_function(x, is_type, weights, phi))


@claim(
    T=CUSTOMERS, K=TYPES, d=PRODUCTS, purchases=PURCHASES, weights=WEIGHTS, phi=PHI, rival_weights=WEIGHTS, rival=PHI
)
def mixture_m_step_maximises_q(
    purchases: Array, weights: Array, phi: Array, rival_weights: Array, rival: Array, T: int, m: int, d: int
) -> Iterator[Relation]:
    """π̂ⱼ = Nⱼ/T and φ̂ⱼ[l] = cⱼₗ/(mNⱼ) beat any rival in Q, by T·KL(π̂‖π) + m Σⱼ Nⱼ KL(φ̂ⱼ‖φⱼ) ≥ 0"""
    x = count(purchases, d)
    r = responsibilities(x, weights, phi)
    n = r.sum(axis=0)
    best_weights = n / T
    best = r.T @ x / (m * n[:, None])
    lead = T * rel_entr(best_weights, rival_weights).sum() + m * n @ rel_entr(best, rival).sum(axis=1)
    yield equal(q_function(x, r, best_weights, best), q_function(x, r, rival_weights, rival) + lead)
    yield at_least(lead, 0)


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, purchases=PURCHASES, weights=WEIGHTS, phi=PHI)
def mixture_lagrange_multiplier(purchases: Array, weights: Array, phi: Array, m: int, d: int) -> Relation:
    """Normalising cⱼ solves the Lagrange condition for Σₗ φⱼ[l] = 1: there ∂Q/∂φⱼ[l] = mNⱼ wherever cⱼₗ > 0"""
    x = count(purchases, d)
    r = responsibilities(x, weights, phi)
    _, best = m_step(x, r)
    slopes = derivative(lambda f: q_function(x, r, weights, f), best)
    is_bought = x.sum(axis=0) > 0
    return equal(slopes[:, is_bought], m * r.sum(axis=0)[:, None])


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, rival=PHI)
def mixture_unequal_totals(x: Array, weights: Array, phi: Array, rival: Array) -> Relation:
    """A common m is not needed: for totals mₜ that are independent of type, φ̂ⱼ[l] = cⱼₗ / Σₜ rₜⱼmₜ maximises Q"""
    assume(x.sum() > 0)
    r = responsibilities(x, weights, phi)
    totals = x.sum(axis=1, keepdims=True)
    best = r.T @ x / (r.T @ totals)
    return at_least(q_function(x, r, weights, best), q_function(x, r, weights, rival))


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, purchases=PURCHASES, weights=WEIGHTS, phi=PHI, rival=PHI, alpha=real(0))
def mixture_map_step(
    purchases: Array, weights: Array, phi: Array, rival: Array, alpha: Scalar, m: int, d: int
) -> Iterator[Relation]:
    """Under a Dirichlet(α + 1) prior on each φⱼ, the best step is φ̂ⱼ[l] = (cⱼₗ + α)/(mNⱼ + dα)"""
    x = count(purchases, d)
    r = responsibilities(x, weights, phi)
    best = (r.T @ x + alpha) / (m * r.sum(axis=0)[:, None] + d * alpha)

    def objective(f: Array) -> Scalar:
        return q_function(x, r, weights, f) + xlogy(alpha, f).sum()

    yield equal(best.sum(axis=1), 1)
    yield at_least(objective(best), objective(rival))


@claim(K=FEW, d=integer(2, 3), spare=integer(0, 1), weights=WEIGHTS, phi=PHI)
def mixture_parameter_count(weights: Array, phi: Array, K: int, d: int, spare: int) -> Relation:
    """Of the Kd + K entries, K(d−1) + (K−1) = Kd − 1 are free; for m ≥ 2K − 1 that is the rank of the pmf's Jacobian

    `multinomial_e_step_is_exact` checks that `bic` counts so.
    """
    m = 2 * K - 1 + spare
    return equal(jacobian_rank(weights, phi, m), K * d - 1)


@claim(weights=probabilities(2, positive=True), phi=probabilities(2, 2, axis=1))
def mixture_identifiability(weights: Array, phi: Array) -> Iterator[Relation]:
    """For m ≥ 2K − 1, distinct φⱼ and positive weights, the law of x fixes the parameters up to order

    See Vandermeulen and Scott, arXiv:1502.06644. For K = d = 2 and m = 3, the law gives μₖ = Σⱼ πⱼ φⱼ[1]ᵏ for k ≤ 3.
    The φⱼ[1] are then the roots of (μ₂ − μ₁²)t² − (μ₃ − μ₁μ₂)t + μ₁μ₃ − μ₂², and μ₁ gives the weights.
    """
    assume(phi[0, 0] != phi[1, 0])
    three, two, one = joint(np.array([[3, 0], [2, 1], [1, 2]]), weights, phi).sum(axis=1)
    m1, m2, m3 = three + 2 * two / 3 + one / 3, three + two / 3, three
    a, b, c = m2 - m1**2, m3 - m1 * m2, m1 * m3 - m2**2
    low, high = (b + np.array([-1, 1]) * np.sqrt(b**2 - 4 * a * c)) / (2 * a)
    order = np.argsort(phi[:, 0])
    yield equal([low, high], phi[order, 0])
    yield equal((high - m1) / (high - low), weights[order[0]])


@simulation
def mixture_has_two_humps(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """Types of 40% and 60% buy a product with the chances 0.2 and 0.7. Of ten purchases, half are of it on average

    Yet exactly five are with the chance 0.0723, where one type with that mean would give 0.246.
    """
    bought = draw_customers(rng, size, np.array([0.4, 0.6]), np.array([[0.2, 0.8], [0.7, 0.3]]), 10)[:, 0]
    _pictures.mixture_of_two_types()
    return probability_is(bought == 5, binom(10, 5) * (0.4 * 0.16**5 + 0.6 * 0.21**5), within=0.005)
