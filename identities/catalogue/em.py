"""EM in general

x is observed and Z hidden; ℓ(θ) = log P(x; θ). The E-step forms Q(θ, θ′) = E(log P(x, Z; θ) ∣ x; θ′), and the M-step
returns M(θ′), which maximises Q(·, θ′) (Dempster, Laird and Rubin 1977). The facts are checked on the mixture of
multinomials and on genetic linkage.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.special import rel_entr, xlogy

from identities import (
    Array,
    Binomial,
    Relation,
    Scalar,
    at_least,
    claim,
    close,
    derivative,
    equal,
    exact,
    integer,
    less,
    plot,
    probabilities,
    real,
)
from identities.catalogue._fitting import fit_counts, floats
from identities.catalogue._mixture import (
    MODEL,
    RIVAL,
    em_step,
    entropy,
    joint,
    log_likelihood,
    q_function,
    responsibilities,
)
from simulations.models import linkage

INTERIOR = real(0, 1, open=True)


def linkage_complete(theta: Scalar, hidden: Scalar | Array) -> Array:
    """log P(x, Z; θ) for genetic linkage, less the terms that are free of θ."""
    return (hidden + 34) * np.log(theta) + 38 * np.log(1 - theta)


@claim(**MODEL | {"T": integer(1, 4)}, **RIVAL)
def em_q_function(
    x: Array, weights: Array, phi: Array, rival_weights: Array, rival_phi: Array, T: int, K: int
) -> Relation:
    """For independent cases, Q summed over all joint values of Z equals Σₜ Σⱼ P(Zₜ = j ∣ xₜ; θ′) log P(xₜ, j; θ)"""
    old, new, every_z = (
        joint(x, weights, phi),
        joint(x, rival_weights, rival_phi),
        itertools.product(range(K), repeat=T),
    )
    chances = np.array([[np.prod(table[range(T), z]) for table in (old, new)] for z in every_z])
    over_all_z = chances[:, 0] @ np.log(chances[:, 1]) / chances[:, 0].sum()
    return equal(over_all_z, q_function(x, responsibilities(x, weights, phi), rival_weights, rival_phi))


@claim(**MODEL, q=probabilities("T", "K", axis=1))
def em_lower_bound(x: Array, weights: Array, phi: Array, q: Array) -> Iterator[Relation]:
    """For any law q on Z, ℓ(θ) ≥ E_q log P(x, Z; θ) + H(q), and the gap is KL(q ‖ posterior)"""
    likelihood, bound = log_likelihood(x, weights, phi), q_function(x, q, weights, phi) + entropy(q)
    yield at_least(likelihood, bound)
    yield equal(likelihood, bound + rel_entr(q, responsibilities(x, weights, phi)).sum())


@claim(**MODEL)
def em_bound_touches(x: Array, weights: Array, phi: Array) -> Relation:
    """With q the posterior under θ, ℓ(θ) = Q(θ, θ) + H(q)"""
    q = responsibilities(x, weights, phi)
    return equal(log_likelihood(x, weights, phi), q_function(x, q, weights, phi) + entropy(q))


@claim(**MODEL, **RIVAL)
def em_gain_at_least_q_gain(x: Array, weights: Array, phi: Array, rival_weights: Array, rival_phi: Array) -> Relation:
    """ℓ(θ) − ℓ(θ′) ≥ Q(θ, θ′) − Q(θ′, θ′) for all θ and θ′"""
    r = responsibilities(x, weights, phi)
    gain = log_likelihood(x, rival_weights, rival_phi) - log_likelihood(x, weights, phi)
    return at_least(gain, q_function(x, r, rival_weights, rival_phi) - q_function(x, r, weights, phi))


@claim(**MODEL)
def em_monotone(x: Array, weights: Array, phi: Array) -> Relation:
    """ℓ(M(θ)) ≥ ℓ(θ): EM never lowers the likelihood (Dempster, Laird and Rubin 1977, section 3)

    `em_monotone_in_the_kernel` checks the same of `MultinomialMixture`.
    """
    return at_least(log_likelihood(x, *em_step(x, weights, phi)), log_likelihood(x, weights, phi))


@claim(**MODEL)
def em_fixed_point_is_stationary(x: Array, weights: Array, phi: Array) -> Iterator[Relation]:
    """∇ℓ(θ) is the gradient of Q(·, θ) at θ (Fisher's identity), so an interior fixed point of EM is stationary"""
    r = responsibilities(x, weights, phi)
    of_likelihood = derivative(lambda w: log_likelihood(x, w, phi), weights)
    yield equal(of_likelihood, derivative(lambda w: q_function(x, r, w, phi), weights))
    of_likelihood = derivative(lambda f: log_likelihood(x, weights, f), phi)
    yield equal(of_likelihood, derivative(lambda f: q_function(x, r, weights, f), phi))


@claim
def em_may_miss_global_maximum() -> Iterator[Relation]:
    """EM can rest at a lower local maximum

    For the customers (2, 18) twice, (10, 10) and (18, 2), one start leads to ℓ = −13.47915 and another to −12.34241.
    Both points are stationary, and both Hessians are negative definite.
    """
    x = [[2, 18], [2, 18], [10, 10], [18, 2]]

    def objective(free: Array) -> Scalar:
        weights, *phi = np.stack([free, 1 - free], axis=1)
        return log_likelihood(exact(x), weights, np.stack(phi))

    traces = {}
    for a, b, reached in ((0.3, 0.9, "-13.47915"), (0.1, 0.7, "-12.34241")):
        model = fit_counts(floats(x), [0.5, 0.5], [[a, 1 - a], [b, 1 - b]], steps=40)
        free = exact([model.weights_[0], *model.probabilities_[:, 0]])
        hessian = [derivative(lambda v: derivative(objective, v)[i], free) for i in range(3)]  # noqa: B023
        yield close(model.log_likelihood_, exact(reached), rtol=0, atol=5e-6)
        yield close(0, derivative(objective, free), rtol=0, atol=1e-6)
        yield less(np.linalg.eigvalsh(hessian), 0)
        traces[f"from {a}, {b}"] = range(8), model.trace_[:8]
    plot("Two starts, two optima", lines=traces, x_label="step", y_label="log-likelihood")


@claim(**MODEL, alpha=real(0))
def em_map_monotone(x: Array, weights: Array, phi: Array, alpha: Scalar) -> Relation:
    """Maximising Q + log prior never lowers ℓ + log prior"""

    def objective(weights: Array, phi: Array) -> Scalar:
        return log_likelihood(x, weights, phi) + xlogy(alpha, phi).sum()

    return at_least(objective(*em_step(x, weights, phi, alpha)), objective(weights, phi))


@claim(theta=INTERIOR, old=INTERIOR)
def em_plug_in_when_linear(theta: Scalar, old: Scalar) -> Relation:
    """If log P(x, Z; θ) is affine in T(Z), putting E(T ∣ x; θ′) for T gives Q, up to a constant

    In genetic linkage T is the hidden count, which given x is Bin(125, θ′/(2 + θ′)).
    """
    z = np.arange(126)
    q = Binomial(125, old / (2 + old)).pmf(z) @ linkage_complete(theta, z)
    return equal(q, linkage_complete(theta, linkage.hidden_count(old)))
