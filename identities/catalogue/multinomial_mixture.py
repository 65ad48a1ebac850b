"""The mixture of multinomials

Each of T customers draws one of K types from π, then makes m purchases among d products with the chances φⱼ; xₜ holds
the counts. The responsibilities are rₜⱼ = P(type j ∣ xₜ), with Nⱼ = Σₜ rₜⱼ and cⱼₗ = Σₜ rₜⱼ xₜ[l].
"""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import rel_entr, xlogy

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
    exact,
    integer,
    probabilities,
    probability_is,
    real,
    simulation,
    vector,
)
from identities.catalogue._mixture import (
    COMMON_TOTAL,
    MODEL,
    PHI,
    RIVAL,
    WEIGHTS,
    count,
    joint,
    log_likelihood,
    m_step,
    pmf,
    q_function,
    responsibilities,
)
from simulations.models.customers import baskets, draw_customers

SMALL_MARKET = {
    "K": integer(1, 3),
    "d": integer(1, 3),
    "m": integer(1, 4),
    "weights": probabilities("K"),
    "phi": probabilities("K", "d", axis=1),
}


def all_baskets(m: int, d: int) -> Array:
    return np.array(baskets(int(m), int(d)))


def jacobian_rank(weights: Array, phi: Array, m: int) -> int:
    """The rank of the map from the free parameters to the chances of all the count vectors."""
    k, d = phi.shape
    assume(all(np.any(a != b) for a, b in itertools.combinations(phi, 2)))

    def chance(x: Array, free: Array) -> Scalar:
        w, f = free[: k - 1], free[k - 1 :].reshape(k, d - 1)
        return joint(x[None], np.append(w, 1 - w.sum()), np.column_stack([f, 1 - f.sum(axis=1)])).sum()

    free = np.concatenate([weights[:-1], phi[:, :-1].ravel()])
    return np.linalg.matrix_rank([derivative(lambda v: chance(x, v), free) for x in all_baskets(m, d)])  # noqa: B023


def mixed_derivative(f: Callable[[Array], Scalar], phi: Array, entry: tuple[int, int]) -> Array:
    """The second derivatives of f by one entry of φ and by each of the others."""

    def slope(phi: Array) -> Scalar:
        return derivative(lambda step: f(phi + step * is_entry), 0)

    is_entry = np.zeros(phi.shape, dtype=bool)
    is_entry[entry] = True
    return derivative(slope, phi)[~is_entry]


@claim(m=integer(0, 8), d=integer(1, 4), phi=probabilities("d"))
def multinomial_pmf_sums_to_one(m: int, d: int, phi: Array) -> Relation:
    """P(x ∣ φ) = m!/Πₗ x[l]! · Πₗ φ[l]^x[l], with 0⁰ = 1, sums to 1 over the count vectors of total m"""
    return equal(pmf(all_baskets(m, d), phi[None]).sum(), 1)


@claim(**SMALL_MARKET)
def mixture_generative_story(weights: Array, phi: Array, m: int, d: int) -> tuple[Relation, ...]:
    """Drawing a type and then m purchases gives x the chance Σⱼ πⱼ P(x ∣ φⱼ), and these sum to 1"""
    x = baskets(int(m), int(d))
    by_story = dict.fromkeys(map(tuple, x), 0)
    for purchases in itertools.product(range(d), repeat=m):
        by_story[tuple(map(purchases.count, range(d)))] += weights @ phi[:, list(purchases)].prod(axis=1)
    chances = joint(all_baskets(m, d), weights, phi).sum(axis=1)
    return equal(list(by_story.values()), chances), equal(chances.sum(), 1)


@simulation(**SMALL_MARKET)
def mixture_generative_story_simulated(
    rng: np.random.Generator, size: int, weights: Array, phi: Array, m: int, d: int
) -> StatisticalRelation:
    """Customers who follow the story bring each count vector with the chance Σⱼ πⱼ P(x ∣ φⱼ)"""
    x, customers = baskets(m, d), draw_customers(rng, size, weights, phi, m)
    return probability_is((customers[:, None] == x).all(axis=2), joint(x, weights, phi).sum(axis=1), within=0.015)


@claim(**MODEL)
def mixture_log_likelihood(x: Array, weights: Array, phi: Array) -> Relation:
    """ℓ = log Πₜ P(xₜ) = Σₜ log Σⱼ πⱼ P(xₜ ∣ φⱼ)

    `multinomial_e_step_is_exact` checks `log_likelihood_` against this.
    """
    return equal(np.log(math.prod(pmf(x, phi) @ weights)), log_likelihood(x, weights, phi))


@claim(**MODEL)
def mixture_responsibilities(x: Array, weights: Array, phi: Array) -> tuple[Relation, ...]:
    """rₜⱼ = πⱼ P(xₜ ∣ φⱼ) / Σₖ πₖ P(xₜ ∣ φₖ). They sum to 1 over j, and the multinomial coefficient cancels"""
    r, bare = responsibilities(x, weights, phi), weights * np.prod(phi ** x[:, None], axis=2)
    return equal(r.sum(axis=1), 1), equal(r, bare / bare.sum(axis=1, keepdims=True))


@claim(**MODEL)
def mixture_score(x: Array, weights: Array, phi: Array) -> Iterator[Relation]:
    """With φ's entries as free variables, ∂ℓ/∂φⱼ[l] = cⱼₗ/φⱼ[l], and so is ∂Q/∂φⱼ[l] at the current parameters"""
    r = responsibilities(x, weights, phi)
    yield equal(derivative(lambda f: log_likelihood(x, weights, f), phi), r.T @ x / phi)
    yield equal(derivative(lambda f: q_function(x, r, weights, f), phi), r.T @ x / phi)


@claim(**MODEL, rival_phi=PHI)
def mixture_q_separates(x: Array, weights: Array, phi: Array, rival_phi: Array) -> Relation:
    """In Q(·, θ′) the mixed second derivatives by φ's entries vanish, so its equations can be solved one at a time"""
    r = responsibilities(x, weights, phi)
    return equal(mixed_derivative(lambda f: q_function(x, r, weights, f), rival_phi, (0, 0)), 0)


@claim(**MODEL, types=vector("T", integer(0, 11)))
def mixture_known_types(x: Array, types: Array, weights: Array, phi: Array, K: int) -> Relation:
    """With the types known, the best estimates are each type's share of the customers and its pooled frequencies"""
    is_type = np.array(1 * (types[:, None] % K == np.arange(K)))
    pooled = np.array([x[types % K == j].sum(axis=0) for j in range(K)])
    assume(pooled.sum(axis=1) > 0)
    best = q_function(x, is_type, is_type.mean(axis=0), pooled / pooled.sum(axis=1, keepdims=True))
    return at_least(best, q_function(x, is_type, weights, phi))


@claim(**COMMON_TOTAL, **RIVAL)
def mixture_m_step_maximises_q(
    purchases: Array, weights: Array, phi: Array, rival_weights: Array, rival_phi: Array, T: int, m: int, d: int
) -> Iterator[Relation]:
    """π̂ⱼ = Nⱼ/T and φ̂ⱼ[l] = cⱼₗ/(mNⱼ) beat any rival in Q, by T·KL(π̂‖π) + m Σⱼ Nⱼ KL(φ̂ⱼ‖φⱼ) ≥ 0"""
    x = count(purchases, d)
    r = responsibilities(x, weights, phi)
    n = r.sum(axis=0)
    best_weights, best_phi = n / T, r.T @ x / (m * n[:, None])
    lead = T * rel_entr(best_weights, rival_weights).sum() + m * n @ rel_entr(best_phi, rival_phi).sum(axis=1)
    yield equal(q_function(x, r, best_weights, best_phi), q_function(x, r, rival_weights, rival_phi) + lead)
    yield at_least(lead, 0)


@claim(**COMMON_TOTAL)
def mixture_lagrange_multiplier(purchases: Array, weights: Array, phi: Array, m: int, d: int) -> Relation:
    """Normalising cⱼ solves the Lagrange condition for Σₗ φⱼ[l] = 1: cⱼₗ/φ̂ⱼ[l] = mNⱼ wherever cⱼₗ > 0"""
    x = count(purchases, d)
    r, bought = responsibilities(x, weights, phi), x.sum(axis=0) > 0
    return equal((r.T @ x / m_step(x, r)[1])[:, bought], m * r.sum(axis=0)[:, None])


@claim(**MODEL, rival_phi=PHI)
def mixture_unequal_totals(x: Array, weights: Array, phi: Array, rival_phi: Array) -> Relation:
    """A common m is not needed: for totals mₜ that are independent of type, φ̂ⱼ[l] = cⱼₗ / Σₜ rₜⱼmₜ maximises Q"""
    assume(x.sum() > 0)
    r = responsibilities(x, weights, phi)
    best = r.T @ x / (r.T @ x.sum(axis=1))[:, None]
    return at_least(q_function(x, r, weights, best), q_function(x, r, weights, rival_phi))


@claim(**COMMON_TOTAL, rival_phi=PHI, alpha=real(0))
def mixture_map_step(
    purchases: Array, weights: Array, phi: Array, rival_phi: Array, alpha: Scalar, m: int, d: int
) -> Iterator[Relation]:
    """Under a Dirichlet(α + 1) prior on each φⱼ, the best step is φ̂ⱼ[l] = (cⱼₗ + α)/(mNⱼ + dα)"""
    x = count(purchases, d)
    r = responsibilities(x, weights, phi)
    best = (r.T @ x + alpha) / (m * r.sum(axis=0)[:, None] + d * alpha)
    yield equal(best.sum(axis=1), 1)
    yield at_least(*(q_function(x, r, weights, f) + xlogy(alpha, f).sum() for f in (best, rival_phi)))


@claim(K=integer(1, 3), d=integer(2, 3), spare=integer(0, 1), weights=WEIGHTS, phi=PHI)
def mixture_parameter_count(weights: Array, phi: Array, K: int, d: int, spare: int) -> Relation:
    """Of the Kd + K entries, K(d−1) + (K−1) = Kd − 1 are free; for m ≥ 2K − 1 that is the rank of the pmf's Jacobian

    `multinomial_e_step_is_exact` checks that `bic` counts so.
    """
    return equal(jacobian_rank(weights, phi, 2 * K - 1 + spare), K * d - 1)


@claim(weights=probabilities(2, positive=True), phi=probabilities(2, 2, axis=1))
def mixture_identifiability(weights: Array, phi: Array) -> tuple[Relation, ...]:
    """For m ≥ 2K − 1, distinct φⱼ and positive weights, the law of x fixes the parameters up to order

    For K = d = 2 and m = 3, the law gives μₖ = Σⱼ πⱼ φⱼ[1]ᵏ for k ≤ 3. The φⱼ[1] are then the roots of
    (μ₂ − μ₁²)t² − (μ₃ − μ₁μ₂)t + μ₁μ₃ − μ₂², and μ₁ gives the weights. See Vandermeulen and Scott, arXiv:1502.06644.
    The case d = 2 is credited to Teicher (1963); that citation is unconfirmed.
    """
    assume(phi[0, 0] != phi[1, 0])
    three, two, one, _ = joint(all_baskets(exact(3), 2), weights, phi).sum(axis=1)
    m1, m2, m3 = three + 2 * two / 3 + one / 3, three + two / 3, three
    a, b, c = m2 - m1**2, m3 - m1 * m2, m1 * m3 - m2**2
    low, high = (b + np.array([-1, 1]) * np.sqrt(b**2 - 4 * a * c)) / (2 * a)
    order = np.argsort(phi[:, 0])
    return equal([low, high], phi[order, 0]), equal((high - m1) / (high - low), weights[order[0]])
