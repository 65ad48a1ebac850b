import numpy as np

from identities import (
    Binomial,
    assume,
    at_least,
    claim,
    derivative,
    equal,
    erratum,
    exact,
    greater,
    integer,
    matrix,
    positive,
    probabilities,
)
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
from identities.catalogue.em import INTERIOR, linkage_complete


@erratum("the log stands outside the expectation")
@claim(**MODEL)
def em_q_function_near_miss(x, weights, phi):
    r = responsibilities(x, weights, phi)
    return equal(np.log(np.sum(r * joint(x, weights, phi), axis=1)).sum(), q_function(x, r, weights, phi))


@erratum("the gap is 0 only at the posterior")
@claim(**MODEL, q=probabilities("T", "K", axis=1))
def em_lower_bound_near_miss(x, weights, phi, q):
    return equal(log_likelihood(x, weights, phi), q_function(x, q, weights, phi) + entropy(q))


@erratum("the entropy is left out")
@claim(**MODEL)
def em_bound_touches_near_miss(x, weights, phi):
    return equal(log_likelihood(x, weights, phi), q_function(x, responsibilities(x, weights, phi), weights, phi))


@erratum("the gains are not equal")
@claim(**MODEL, **RIVAL)
def em_gain_at_least_q_gain_near_miss(x, weights, phi, rival_weights, rival_phi):
    r = responsibilities(x, weights, phi)
    gain = log_likelihood(x, rival_weights, rival_phi) - log_likelihood(x, weights, phi)
    return equal(gain, q_function(x, r, rival_weights, rival_phi) - q_function(x, r, weights, phi))


@erratum("at a fixed point nothing is gained")
@claim(**MODEL)
def em_monotone_near_miss(x, weights, phi):
    return greater(log_likelihood(x, *em_step(x, weights, phi)), log_likelihood(x, weights, phi))


@erratum("a fixed point on the boundary need not be stationary")
@claim(x=matrix("T", 2, integer(1, 6)), other=probabilities(2, positive=True))
def em_fixed_point_is_stationary_near_miss(x, other):
    weights, phi = exact([1, 0]), np.stack([x.sum(axis=0) / x.sum(), other])
    r = responsibilities(x, weights, phi)
    assume(np.all(r.mean(axis=0) == weights) and np.all(r[:, 0] @ x / x.sum() == phi[0]))
    return equal(derivative(lambda w: log_likelihood(x, np.stack([1 - w, w]), phi), 0), 0)


@erratum("equal types are a fixed point, but no global maximum")
@claim(x=matrix(2, 2, integer(1, 9)))
def em_may_miss_global_maximum_near_miss(x):
    halves, pooled = exact([0.5, 0.5]), np.stack([x.sum(axis=0) / x.sum()] * 2)
    assume(em_step(x, halves, pooled)[1] == pooled)
    return at_least(log_likelihood(x, halves, pooled), log_likelihood(x, halves, x / x.sum(axis=1, keepdims=True)))


@erratum("under a prior, ℓ itself can fall")
@claim(**MODEL, alpha=positive())
def em_map_monotone_near_miss(x, weights, phi, alpha):
    return at_least(log_likelihood(x, *em_step(x, weights, phi, alpha)), log_likelihood(x, weights, phi))


@erratum("the most probable Z stands for its mean")
@claim(theta=INTERIOR, old=INTERIOR)
def em_plug_in_when_linear_near_miss(theta, old):
    z = np.arange(126)
    chances = Binomial(125, old / (2 + old)).pmf(z)
    return equal(chances @ linkage_complete(theta, z), linkage_complete(theta, z[np.argmax(chances)]))
