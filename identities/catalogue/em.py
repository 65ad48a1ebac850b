"""EM in general

x is observed and Z hidden; ℓ(θ) = log P(x; θ). The E-step forms Q(θ, θ′) = E(log P(x, Z; θ) ∣ x; θ′), and the M-step
returns M(θ′), which maximises Q(·, θ′) (Dempster, Laird and Rubin 1977). The facts are checked on the mixture of
multinomials and on genetic linkage.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.special import logsumexp, rel_entr, softmax, xlogy

import simulations
from identities import (
    Array,
    Binomial,
    Relation,
    Scalar,
    StatisticalRelation,
    at_least,
    at_most,
    claim,
    derivative,
    equal,
    integer,
    less,
    plot,
    probabilities,
    probability_is,
    real,
    simulation,
)
from identities.catalogue._mixture import (
    COUNTS,
    CUSTOMERS,
    PHI,
    PRODUCTS,
    TYPES,
    WEIGHTS,
    all_baskets,
    em_step,
    entropy,
    joint,
    log_likelihood,
    m_step,
    q_function,
    responsibilities,
)
from simulations.models import linkage


@claim(T=integer(1, 4), K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, new_weights=WEIGHTS, new_phi=PHI)
def em_q_function(x: Array, weights: Array, phi: Array, new_weights: Array, new_phi: Array, T: int, K: int) -> Relation:
    """For independent cases, Q summed over all joint values of Z equals Σₜ Σⱼ P(Zₜ = j ∣ xₜ; θ′) log P(xₜ, j; θ)"""
    every_z = np.array(list(itertools.product(range(K), repeat=T)), dtype=int)
    old = joint(x, weights, phi)[range(T), every_z].prod(axis=1)
    new = joint(x, new_weights, new_phi)[range(T), every_z].prod(axis=1)
    r = responsibilities(x, weights, phi)
    return equal(old @ np.log(new) / old.sum(), q_function(x, r, new_weights, new_phi))


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, q=probabilities("T", "K", axis=1))
def em_lower_bound(x: Array, weights: Array, phi: Array, q: Array) -> Iterator[Relation]:
    """For any law q on Z, ℓ(θ) ≥ E_q log P(x, Z; θ) + H(q), and the gap is KL(q ‖ posterior)"""
    likelihood = log_likelihood(x, weights, phi)
    bound = q_function(x, q, weights, phi) + entropy(q)
    posterior = responsibilities(x, weights, phi)
    yield at_least(likelihood, bound)
    yield equal(likelihood, bound + rel_entr(q, posterior).sum())


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def em_bound_touches(x: Array, weights: Array, phi: Array) -> Relation:
    """With q the posterior under θ, ℓ(θ) = Q(θ, θ) + H(q)"""
    q = responsibilities(x, weights, phi)
    return equal(log_likelihood(x, weights, phi), q_function(x, q, weights, phi) + entropy(q))


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, new_weights=WEIGHTS, new_phi=PHI)
def em_gain_at_least_q_gain(x: Array, weights: Array, phi: Array, new_weights: Array, new_phi: Array) -> Relation:
    """ℓ(θ) − ℓ(θ′) ≥ Q(θ, θ′) − Q(θ′, θ′) for all θ and θ′"""
    r = responsibilities(x, weights, phi)
    gain = log_likelihood(x, new_weights, new_phi) - log_likelihood(x, weights, phi)
    gain_in_q = q_function(x, r, new_weights, new_phi) - q_function(x, r, weights, phi)
    return at_least(gain, gain_in_q)


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def em_monotone(x: Array, weights: Array, phi: Array) -> Relation:
    """ℓ(M(θ)) ≥ ℓ(θ): EM never lowers the likelihood (Dempster, Laird and Rubin 1977, section 3)

    `em_monotone_in_the_kernel` checks the same of `MultinomialMixture`.
    """
    new_weights, new_phi = m_step(x, responsibilities(x, weights, phi))
    return at_least(log_likelihood(x, new_weights, new_phi), log_likelihood(x, weights, phi))


@simulation
def em_monotone_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """From a random start, a step never lowers the likelihood of the means of two unit normals, on 100 points"""
    x = rng.normal(rng.choice([-1, 1], (size, 100, 1)))
    start = rng.normal(size=(size, 1, 2))
    r = softmax(-((x - start) ** 2) / 2, axis=2)
    stepped = np.sum(r * x, axis=1, keepdims=True) / np.sum(r, axis=1, keepdims=True)
    before, after = (logsumexp(-((x - means) ** 2) / 2, axis=2).sum(axis=1) for means in (start, stepped))
    return probability_is(after >= before, 1, within=0.005)


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def em_fisher_identity(x: Array, weights: Array, phi: Array) -> Iterator[Relation]:
    """∇ℓ(θ) is the gradient of Q(·, θ) at θ"""
    r = responsibilities(x, weights, phi)
    by_weights = derivative(lambda w: log_likelihood(x, w, phi), weights)
    yield equal(by_weights, derivative(lambda w: q_function(x, r, w, phi), weights))
    by_phi = derivative(lambda f: log_likelihood(x, weights, f), phi)
    yield equal(by_phi, derivative(lambda f: q_function(x, r, weights, f), phi))


@claim(K=TYPES, d=integer(1, 3), m=integer(1, 3), weights=WEIGHTS, phi=PHI)
def em_fixed_point_is_stationary(weights: Array, phi: Array, m: int, d: int) -> Iterator[Relation]:
    """An interior fixed point of EM is stationary, by `em_fisher_identity`: no move within the simplex has a slope

    Any θ is a fixed point for the data in which each count vector has its chance under θ for its weight.
    """
    x = all_baskets(m, d)
    share = joint(x, weights, phi).sum(axis=1)

    def likelihood(w: Array, f: Array) -> Scalar:
        return share @ np.log(joint(x, w, f).sum(axis=1))

    new_weights, new_phi = m_step(x, share[:, None] * responsibilities(x, weights, phi))
    yield equal(new_weights, weights)
    yield equal(new_phi, phi)
    by_weights = derivative(lambda w: likelihood(w, phi), weights)
    yield equal(by_weights, by_weights[0])
    by_phi = derivative(lambda f: likelihood(weights, f), phi)
    yield equal(by_phi, by_phi[:, :1])


@claim
def em_may_miss_global_maximum() -> Iterator[Relation]:
    """EM can rest at a lower local maximum

    For the customers (2, 18) twice, (10, 10) and (18, 2), one start leads to ℓ = −13.47915 and another to −12.34241.
    Both points are stationary, and both Hessians are negative definite.
    """
    x = np.array([[2, 18], [2, 18], [10, 10], [18, 2]])

    def likelihood(free: Array) -> Scalar:
        weights, *phi = np.stack([free, 1 - free], axis=1)
        return log_likelihood(x, weights, np.stack(phi))

    traces = {}
    for a, b, reached in ((0.3, 0.9, -13.47915), (0.1, 0.7, -12.34241)):
        model = simulations.MultinomialMixture(
            weights_init=[0.5, 0.5], probabilities_init=[[a, 1 - a], [b, 1 - b]], alpha=0, tol=0, max_iter=40
        )
        model.set_params(accelerate=False).fit(x.astype(float))
        end = np.append(model.weights_[0], model.probabilities_[:, 0])
        yield at_most(abs(model.log_likelihood_ - reached), 5e-6)
        yield at_most(abs(derivative(likelihood, end)), 1e-6)
        yield less(np.linalg.eigvalsh(derivative(lambda free: derivative(likelihood, free), end)), 0)
        traces[f"from {a}, {b}"] = range(8), model.trace_[:8]
    plot("Two starts, two optima", lines=traces, x_label="step", y_label="log-likelihood")


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, alpha=real(0))
def em_map_monotone(x: Array, weights: Array, phi: Array, alpha: Scalar) -> Iterator[Relation]:
    """Maximising Q + log prior never lowers ℓ + log prior"""

    def objective(w: Array, f: Array) -> Scalar:
        return log_likelihood(x, w, f) + xlogy(alpha, f).sum()

    new_weights, new_phi = em_step(x, weights, phi, alpha)
    yield equal(new_phi.sum(axis=1), 1)
    yield at_least(objective(new_weights, new_phi), objective(weights, phi))


@claim(theta=real(0, 1, open=True), old=real(0, 1, open=True))
def em_plug_in_when_linear(theta: Scalar, old: Scalar) -> Relation:
    """If log P(x, Z; θ) is affine in T(Z), putting E(T ∣ x; θ′) for T gives Q, up to a constant

    In genetic linkage T is the hidden count, which given x is Bin(125, θ′/(2 + θ′)).
    """
    of_theta, of_rest = np.log(theta), np.log(1 - theta)

    def complete(hidden: Scalar) -> Scalar:
        return (hidden + 34) * of_theta + 38 * of_rest

    return equal(Binomial(125, old / (2 + old)).expect(complete), complete(linkage.hidden_count(old)))
