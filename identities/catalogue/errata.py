"""Errata

Slips that are easy to make, each stated as if it were true and refuted at a pinned witness.
"""

import numpy as np

from identities import (
    Array,
    Normal,
    Relation,
    Scalar,
    assume,
    at_least,
    claim,
    derivative,
    equal,
    erratum,
    example,
    integer,
    matrix,
    positive,
    real,
    vector,
)
from identities.catalogue._mixture import (
    COUNTS,
    CUSTOMERS,
    PHI,
    PRODUCTS,
    TYPES,
    WEIGHTS,
    all_baskets,
    jacobian_rank,
    joint,
    log_likelihood,
    m_step,
    pmf,
    q_function,
    responsibilities,
)
from identities.catalogue.networks import B1, B2, PAIRS, W1, W2, WIDTH, X, true_gradient, two_layers
from simulations.models.network import IDENTITY, Layer, backward, forward


@erratum("EM averages the log-likelihood, not Z; see em_plug_in_when_linear, here with T = Z²")
@example(x=2, theta=3)
@claim(x=real(), theta=positive())
def erratum_em_replaces_z_by_its_mean(x: Scalar, theta: Scalar) -> Relation:
    """Putting E Z for Z and refitting never lowers the likelihood

    Here Z ~ N(0, θ) and X = Z + N(0, 1).
    """
    refitted = (x * theta / (theta + 1)) ** 2
    return at_least(Normal(0, np.sqrt(refitted + 1)).pdf(x), Normal(0, np.sqrt(theta + 1)).pdf(x))


@erratum("the second layer adds b₂, not b₁; see network_forward_pass")
@example(x=[1], w1=[[2]], b1=[1], w2=[[1]], b2=[-7], f=("square", "identity"))
@claim(p=WIDTH, h=WIDTH, c=WIDTH, x=X, w1=W1, b1=B1, w2=W2, b2=B2, f=PAIRS)
def erratum_second_layer_bias(x: Array, w1: Array, b1: Array, w2: Array, b2: Array, f: tuple[str, str]) -> Relation:
    """z₂ = W₂f₁(z₁) + b₁"""
    assume(len(b1) == len(b2))
    sums, outputs = forward(two_layers(w1, b1, w2, b2, f), x)
    return equal(w2 @ outputs[1] + b1, sums[1])


@erratum("the weight gradient is not aδᵀ but δaᵀ; see backprop_weight_gradient")
@example(a=[1, 2], w=[[0, 0], [0, 0]], target=[-1, 0])
@claim(a=vector("n"), w=matrix("n", "n"), target=vector("n"))
def erratum_weight_gradient_transposed(a: Array, w: Array, target: Array) -> Relation:
    """∂C/∂W = aδᵀ, at least where the shapes allow it"""
    layers = [Layer(w, 0, IDENTITY)]
    return equal(np.outer(a, backward(layers, a, target)[0].delta), true_gradient(layers, 0, "weights", a, target))


@erratum("π has K entries, not d, so the count is K(d−1) + (K−1); see mixture_parameter_count")
@example(weights=[0.5, 0.5], phi=[[0.5, 0.25, 0.25], [0.25, 0.25, 0.5]])
@claim(K=integer(1, 3), d=integer(2, 3), weights=WEIGHTS, phi=PHI)
def erratum_parameter_count(weights: Array, phi: Array, K: int, d: int) -> Relation:
    """A mixture of multinomials has K(d−1) + (d−1) free parameters"""
    return equal(K * (d - 1) + (d - 1), jacobian_rank(weights, phi, 2 * K - 1))


@claim(y=positive(), z=positive(), n=real())
def log_power_derivative(y: Scalar, z: Scalar, n: Scalar) -> Relation:
    """d/dy log(zyⁿ) = n/y for y, z > 0"""
    return equal(derivative(lambda y: np.log(z * y**n), y), n / y)


@erratum("the power rule gives n, not n + 1; see log_power_derivative")
@example(y=1, z=2, n=3)
@claim(y=positive(), z=positive(), n=real())
def erratum_log_power_derivative(y: Scalar, z: Scalar, n: Scalar) -> Relation:
    """d/dy log(zyⁿ) = (n+1)/y"""
    return equal((n + 1) / y, derivative(lambda y: np.log(z * y**n), y))


@erratum("without the log, the divisor P(xₜ) is lost; see mixture_score")
@example(x=[[2, 0], [0, 2]], weights=[0.5, 0.5], phi=[[0.75, 0.25], [0.25, 0.75]])
@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def erratum_score_drops_log(x: Array, weights: Array, phi: Array) -> Relation:
    """∂ℓ = Σₜ ∂P(xₜ)"""
    score = derivative(lambda f: log_likelihood(x, weights, f), phi)
    return equal(derivative(lambda f: joint(x, weights, f).sum(), phi)[0, 0], score[0, 0])


@erratum("the prior π is only one factor of a responsibility; see mixture_responsibilities")
@example(x=[[2, 0], [0, 2]], weights=[0.5, 0.5], phi=[[0.75, 0.25], [0.25, 0.75]])
@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def erratum_responsibilities_are_prior(x: Array, weights: Array, phi: Array) -> Relation:
    """With P(type k ∣ xₜ) = π[k], an EM step never lowers the likelihood"""
    new_weights, new_phi = m_step(x, np.tile(weights, (len(x), 1)))
    return at_least(log_likelihood(x, new_weights, new_phi), log_likelihood(x, weights, phi))


@erratum("m counts purchases, and the sum runs over the K types; see em_q_function")
@example(x=[[1, 0]], weights=[0.5, 0.5], phi=[[0.75, 0.25], [0.25, 0.75]])
@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def erratum_q_sums_to_m(x: Array, weights: Array, phi: Array) -> Relation:
    """In Q the type runs from 1 to m, so the first m responsibilities sum to 1"""
    return equal(responsibilities(x, weights, phi)[0, : x[0].sum()].sum(), 1)


@erratum("r multiplies the log, so the derivative is r·x/φ; see mixture_score")
@example(x=[[2, 0], [0, 2]], weights=[0.5, 0.5], phi=[[0.75, 0.25], [0.25, 0.75]])
@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def erratum_weight_added_to_log(x: Array, weights: Array, phi: Array) -> Relation:
    """A term of Q is log r + log(const·φˣ), with the derivative x/φ"""
    r = responsibilities(x[:1], weights, phi)
    return equal(x[0, 0] / phi[0, 0], derivative(lambda f: q_function(x[:1], r, weights, f), phi)[0, 0])


@erratum(
    "the derivative is positive if the product was bought, so the constraint is needed; see mixture_lagrange_multiplier"
)
@example(x=[[2, 0], [0, 2]], weights=[0.5, 0.5], phi=[[0.75, 0.25], [0.25, 0.75]])
@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI)
def erratum_derivative_set_to_zero(x: Array, weights: Array, phi: Array) -> Relation:
    """The update of φ is where ∂Q/∂φ = 0"""
    r = responsibilities(x, weights, phi)
    return equal(derivative(lambda f: q_function(x, r, weights, f), m_step(x, r)[1]), 0)


@erratum("that type prefers product 2, and equal chances would be 0.475 each; see segment_recovered for the market")
@example(m=1)
@claim(m=integer(1, 10))
def erratum_equally_likely(m: int) -> Relation:
    """A type with the chances (0.05, 0.6, 0.35) is as likely to buy more of one rival of Pepsi as of the other"""
    x = all_baskets(m, 3)
    chances = pmf(x, np.array([[0.05, 0.6, 0.35]]))
    return equal(chances[x[:, 1] > x[:, 2]].sum(), chances[x[:, 2] > x[:, 1]].sum())
