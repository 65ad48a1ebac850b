"""The compiled kernels

`MultinomialMixture` and `GaussianMixture` against the same mathematics in exact arithmetic. Each fact states the error
that it allows. Rows are repeated, so that they fill several blocks and threads.
"""

from collections.abc import Iterator
from typing import get_args

import numpy as np
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from identities import Array, Relation, Scalar, claim, close, example, floating, integer, matrix, real, vector
from identities.catalogue import _fits
from identities.catalogue._fits import Kind
from identities.catalogue._mixture import (
    COUNTS,
    CUSTOMERS,
    PHI,
    PRODUCTS,
    TYPES,
    WEIGHTS,
    log_likelihood,
    m_step,
    responsibilities,
)

COPIES = integer(4, 20_000)
"""Of each row. There are then no fewer rows than components."""
KINDS = st.sampled_from(get_args(Kind))
ROWS, MEANS = matrix("n", "d", real(-1e3, 1e3)), matrix("K", "d", real(-1e3, 1e3))
ODDS = vector("K", real(1, 100))
ROOTS = vector("K", matrix("d", "d", real(-5, 5)))
"""Each covariance comes from I + root·rootᵀ, so that its conditioning does not swamp the kernel's own error."""


def constrained(kind: Kind, covariances: Array, weights: Array) -> Array:
    """The covariances of this kind that maximise Q, from the unconstrained ones."""
    eye = np.eye(covariances.shape[1])
    if kind == "tied":
        return np.stack([np.sum(covariances * weights[:, None, None], axis=0)] * len(weights))
    if kind == "spherical":
        return np.stack([np.trace(c) / len(c) * eye for c in covariances])
    return covariances * eye if kind == "diag" else covariances


def gaussian_start(kind: Kind, x: Array, means: Array, odds: Array, roots: Array) -> tuple[Array, Array, Array]:
    """Rows that leave no component singular, the weights, and the precision matrices."""
    weights, eye = odds / odds.sum(), np.eye(x.shape[1])
    covariances = constrained(kind, np.stack([eye + root @ root.T for root in roots]), weights)
    return np.vstack([x, means, *(mean + eye for mean in means)]), weights, np.linalg.inv(covariances)


def log_joint(x: Array, weights: Array, means: Array, precisions: Array) -> Array:
    """log P(row, component)"""
    distances = [np.sum((x - m) @ p * (x - m), axis=1) for m, p in zip(means, precisions, strict=True)]
    return np.log(weights) + (np.log(np.linalg.det(precisions / (2 * np.pi))) - np.stack(distances, axis=1)) / 2


@claim(T=CUSTOMERS, K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, copies=COPIES, is_sparse=st.booleans())
def multinomial_e_step_is_exact(
    x: Array, weights: Array, phi: Array, copies: int, is_sparse: bool, T: int, K: int, d: int
) -> Iterator[Relation]:
    """`log_likelihood_`, `predict_proba` and `bic` agree with exact arithmetic, on dense and on sparse counts"""
    likelihood, chances, bic = floating(_fits.score_counts)(x, copies, is_sparse, weights, phi)
    total = copies * log_likelihood(x, weights, phi)
    yield close(likelihood, total, rtol=1e-10, atol=1e-7)
    yield close(chances, responsibilities(x, weights, phi), rtol=1e-9, atol=1e-250)
    yield close(bic, (K * d - 1) * np.log(copies * T) - 2 * total, rtol=1e-10, atol=1e-7)


@claim(
    T=CUSTOMERS,
    K=TYPES,
    d=PRODUCTS,
    x=COUNTS,
    weights=WEIGHTS,
    phi=PHI,
    copies=COPIES,
    is_sparse=st.booleans(),
    alpha=real(0.001, 1000),
    importance=vector("T", integer(1, 9)),
)
def multinomial_m_step_is_exact(
    x: Array, weights: Array, phi: Array, copies: int, is_sparse: bool, alpha: Scalar, importance: Array
) -> Iterator[Relation]:
    """One step of `MultinomialMixture`, with a prior and weighted rows, agrees with exact arithmetic"""
    computed_weights, computed_phi = floating(_fits.step_counts)(x, copies, is_sparse, importance, weights, phi, alpha)
    new_weights, new_phi = m_step(x, copies * importance[:, None] * responsibilities(x, weights, phi), alpha)
    yield close(computed_weights, new_weights, rtol=1e-9, atol=1e-250)
    yield close(computed_phi, new_phi, rtol=1e-9)


@claim(T=integer(4, 30), K=TYPES, d=PRODUCTS, x=COUNTS, weights=WEIGHTS, phi=PHI, fast=st.booleans(), alpha=real(0, 10))
def em_monotone_in_the_kernel(x: Array, weights: Array, phi: Array, fast: bool, alpha: Scalar) -> Relation:
    """The `trace_` of `MultinomialMixture` never falls by over 1e-10 of its size, with any acceleration or prior"""
    trace = _fits.trace_on_counts
    fall = floating(lambda *start: _fits.largest_fall(trace(*start)))(x, weights, phi, alpha, fast)
    return close(fall, 0, rtol=0, atol=1e-10)


@claim(
    kind=KINDS,
    n=integer(1, 4),
    K=integer(1, 3),
    d=integer(1, 5),
    copies=COPIES,
    x=ROWS,
    means=MEANS,
    odds=ODDS,
    roots=ROOTS,
)
def gaussian_e_step_is_exact(
    kind: Kind, x: Array, means: Array, odds: Array, roots: Array, copies: int
) -> Iterator[Relation]:
    """`log_likelihood_`, `score_samples` and `predict_proba` agree with exact arithmetic, for each covariance type"""
    x, weights, precisions = gaussian_start(kind, x, means, odds, roots)
    likelihood, scores, chances = floating(_fits.score_rows)(kind, x, copies, weights, means, precisions)
    table = log_joint(x, weights, means, precisions)
    densities = logsumexp(table, axis=1)
    yield close(likelihood, copies * densities.sum(), rtol=1e-9)
    yield close(scores, densities, rtol=1e-9)
    yield close(chances, softmax(table, axis=1), rtol=0, atol=1e-7)


@claim(
    kind=KINDS,
    n=integer(1, 4),
    K=integer(1, 3),
    d=integer(1, 5),
    copies=COPIES,
    x=ROWS,
    means=MEANS,
    odds=ODDS,
    roots=ROOTS,
)
def gaussian_m_step_is_exact(
    kind: Kind, x: Array, means: Array, odds: Array, roots: Array, copies: int
) -> Iterator[Relation]:
    """One step of `GaussianMixture` agrees with exact arithmetic, for each kind of covariance"""
    x, weights, precisions = gaussian_start(kind, x, means, odds, roots)
    computed = floating(_fits.step_rows)(kind, x, copies, weights, means, precisions)
    r = softmax(log_joint(x, weights, means, precisions), axis=1)
    shares = (r / r.sum(axis=0)).T
    scatters = np.stack([(x - share @ x).T * share @ (x - share @ x) for share in shares])
    covariances = _fits.as_in_sklearn(kind, constrained(kind, scatters, r.mean(axis=0)))
    yield close(computed[0], r.mean(axis=0), rtol=1e-7)
    yield close(computed[1], shares @ x, rtol=1e-7, atol=1e-7)
    yield close(computed[2], covariances, rtol=0, atol=1e-7 * np.max(covariances))


@example(kind="full", d=3, K=3, seed=4289018150, apart=3.94, fast=False)  # A component collapses onto a plane.
@claim(kind=KINDS, d=integer(1, 3), K=integer(2, 4), seed=integer(0, 2**32 - 1), apart=real(0, 5), fast=st.booleans())
def gaussian_objective_never_falls(kind: Kind, d: int, K: int, seed: int, apart: Scalar, fast: bool) -> Relation:
    """The `trace_` of `GaussianMixture` never falls, with acceleration or not, on two clusters that overlap"""
    trace = _fits.trace_on_clusters
    fall = floating(lambda *start: _fits.largest_fall(trace(*start)))(kind, d, K, seed, apart, fast)
    return close(fall, 0, rtol=0, atol=1e-10)
