import numpy as np

from identities import assume, at_least, claim, derivative, equal, erratum, exact, integer, matrix, probabilities, real
from identities.catalogue._mixture import (
    COMMON_TOTAL,
    MODEL,
    PHI,
    WEIGHTS,
    count,
    joint,
    log_likelihood,
    m_step,
    pmf,
    q_function,
    responsibilities,
)
from identities.catalogue.multinomial_mixture import SMALL_MARKET, all_baskets, jacobian_rank, mixed_derivative


@erratum("the coefficient is left out")
@claim(m=integer(0, 8), d=integer(1, 4), phi=probabilities("d"))
def multinomial_pmf_sums_to_one_near_miss(m, d, phi):
    return equal(np.prod(phi ** all_baskets(m, d), axis=1).sum(), 1)


@erratum("a new type is drawn for each purchase")
@claim(**SMALL_MARKET)
def mixture_generative_story_near_miss(weights, phi, m, d):
    x = all_baskets(m, d)
    return equal(pmf(x, (weights @ phi)[None])[:, 0], joint(x, weights, phi).sum(axis=1))


@erratum("the log stands inside the sum over types")
@claim(**MODEL)
def mixture_log_likelihood_near_miss(x, weights, phi):
    return equal(np.sum(np.log(pmf(x, phi)) @ weights), log_likelihood(x, weights, phi))


@erratum("π is left out")
@claim(**MODEL)
def mixture_responsibilities_near_miss(x, weights, phi):
    return equal(pmf(x, phi) / pmf(x, phi).sum(axis=1, keepdims=True), responsibilities(x, weights, phi))


@erratum("the counts lack their responsibilities")
@claim(**MODEL)
def mixture_score_near_miss(x, weights, phi):
    return equal(derivative(lambda f: log_likelihood(x, weights, f), phi), x.sum(axis=0) / phi)


@erratum("ℓ does not separate")
@claim(**MODEL)
def mixture_q_separates_near_miss(x, weights, phi):
    return equal(mixed_derivative(lambda f: log_likelihood(x, weights, f), phi, (0, 0)), 0)


@erratum("the frequencies are pooled over all types")
@claim(x=matrix("T", "d", integer(1, 12)), phi=probabilities("T", "d", positive=True, axis=1))
def mixture_known_types_near_miss(x, phi, T):
    pooled = np.tile(x.sum(axis=0) / x.sum(), (T, 1))
    return at_least(q_function(x, np.eye(T), 1 / T, pooled), q_function(x, np.eye(T), 1 / T, phi))


@erratum("π̂ comes from hard assignments")
@claim(**MODEL)
def mixture_m_step_maximises_q_near_miss(x, weights, phi, K):
    r = responsibilities(x, weights, phi)
    return equal(np.eye(K)[r.argmax(axis=1)].mean(axis=0), r.mean(axis=0))


@erratum("the multiplier is mNⱼ, not Nⱼ")
@claim(**COMMON_TOTAL)
def mixture_lagrange_multiplier_near_miss(purchases, weights, phi, d):
    x = count(purchases, d)
    r, bought = responsibilities(x, weights, phi), x.sum(axis=0) > 0
    return equal((r.T @ x / m_step(x, r)[1])[:, bought], r.sum(axis=0)[:, None])


@erratum("the customers' own frequencies are averaged")
@claim(x=matrix("T", "d", integer(1, 12)), phi=probabilities(1, "d", positive=True))
def mixture_unequal_totals_near_miss(x, phi):
    average = np.mean(x / x.sum(axis=1, keepdims=True), axis=0, keepdims=True)
    return at_least(log_likelihood(x, 1, average), log_likelihood(x, 1, phi))


@erratum("α stands for dα")
@claim(**COMMON_TOTAL, alpha=real(0))
def mixture_map_step_near_miss(purchases, weights, phi, alpha, m, d):
    x = count(purchases, d)
    r = responsibilities(x, weights, phi)
    return equal((r.T @ x + alpha) / (m * r.sum(axis=0)[:, None] + alpha), m_step(x, r, alpha)[1])


@erratum("few purchases do not fix all the parameters")
@claim(K=integer(1, 3), d=integer(2, 3), m=integer(1, 5), weights=WEIGHTS, phi=PHI)
def mixture_parameter_count_near_miss(weights, phi, K, d, m):
    return equal(jacobian_rank(weights, phi, m), K * d - 1)


@erratum("two purchases are not enough")
@claim(weights=probabilities(2, positive=True), phi=probabilities(2, 2, positive=True, axis=1))
def mixture_identifiability_near_miss(weights, phi):
    """A rival, one of whose types never buys product 1, is built to have the same first two moments."""
    assume(phi[0, 0] != phi[1, 0])
    m1, m2, x = weights @ phi[:, 0], weights @ phi[:, 0] ** 2, all_baskets(exact(2), 2)
    rival_weights, rival_phi = np.array([1 - m1**2 / m2, m1**2 / m2]), np.array([[0, 1], [m2 / m1, 1 - m2 / m1]])
    assume(joint(x, weights, phi).sum(axis=1) == joint(x, rival_weights, rival_phi).sum(axis=1))
    return equal(np.sort(rival_phi[:, 0]), np.sort(phi[:, 0]))
