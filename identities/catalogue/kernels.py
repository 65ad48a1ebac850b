"""The compiled kernels

`MultinomialMixture` and `GaussianMixture` against the same mathematics in exact arithmetic. They work in floating
point, so each fact states the error that it allows. Rows are repeated, so that they fill several blocks and threads.
"""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import logsumexp, softmax

import simulations
from identities import (
    Array,
    Domain,
    Relation,
    Scalar,
    claim,
    close,
    exact,
    integer,
    matrix,
    pi,
    plot,
    real,
    vector,
)
from identities.catalogue._fitting import fit_counts, floats
from identities.catalogue._mixture import MODEL, log_likelihood, m_step, responsibilities

Kind = Literal["full", "tied", "diag", "spherical"]

COPIES = integer(1, 20_000)
KINDS = st.sampled_from(get_args(Kind))
GAUSSIAN: dict[str, Domain | st.SearchStrategy[object]] = {
    "kind": KINDS,
    "n": integer(1, 4),
    "K": integer(1, 3),
    "d": integer(1, 5),
    "copies": COPIES,
    "x": matrix("n", "d", real(-1e3, 1e3)),
    "means": matrix("K", "d", real(-1e3, 1e3)),
    "odds": vector("K", real(1, 100)),
    "roots": vector("K", matrix("d", "d", real(-5, 5))),
}
"""Each covariance comes from I + root·rootᵀ, so that its conditioning does not swamp the kernel's own error."""


def repeated(x: Array, copies: int, is_sparse: bool = False) -> Array | sparse.csr_array:
    rows = np.tile(floats(x), (int(copies), 1))
    return sparse.csr_array(rows) if is_sparse else rows


def never_falls(trace: Array) -> Relation:
    """Beyond rounding: 1e-10 of the objective's size, or of the terms that cancel in one near 0."""
    plot("A rising trace", lines={"objective": (range(len(trace)), trace)}, x_label="iterate", y_label="objective")
    return close(trace, exact(np.maximum.accumulate(trace)), rtol=1e-10, atol=1e-10)


def constrained(kind: Kind, covariances: Array, weights: Array) -> Array:
    """The covariances of this kind that maximise Q, from the unconstrained ones."""
    eye = np.eye(covariances.shape[1])
    if kind == "tied":
        return np.stack([np.sum(covariances * weights[:, None, None], axis=0)] * len(weights))
    if kind == "spherical":
        return np.stack([np.trace(c) / len(c) * eye for c in covariances])
    return covariances * eye if kind == "diag" else covariances


def as_in_sklearn(kind: Kind, matrices: Array) -> Array:
    diagonals = np.diagonal(matrices, axis1=1, axis2=2)
    return {"full": matrices, "tied": matrices[0], "diag": diagonals, "spherical": diagonals[:, 0]}[kind]


GaussianStart = tuple[Array, Array, "simulations.GaussianMixture"]


def gaussian_start(kind: Kind, x: Array, means: Array, odds: Array, roots: Array) -> GaussianStart:
    """Rows that leave no component singular, their log P(x, k), and an estimator that begins at these parameters."""
    weights, eye = odds / odds.sum(), np.eye(x.shape[1])
    covariances = constrained(kind, np.stack([eye + root @ root.T for root in roots]), weights)
    precisions = np.linalg.inv(covariances)
    x = np.vstack([x, means, *(mean + eye for mean in means)])
    distances = np.stack(
        [np.sum((x - m) @ p * (x - m), axis=1) for m, p in zip(means, precisions, strict=True)], axis=1
    )
    log_joint = np.log(weights) - (distances + np.log(np.linalg.det(2 * pi * covariances))) / 2
    model = simulations.GaussianMixture(
        len(means),
        covariance_type=kind,
        weights_init=floats(weights),
        means_init=floats(means),
        precisions_init=floats(as_in_sklearn(kind, precisions)),
        tol=0,
        reg_covar=0,
        accelerate=False,
    )
    return x, log_joint, model


@claim(**MODEL, copies=COPIES, is_sparse=st.booleans())
def multinomial_e_step_is_exact(
    x: Array, weights: Array, phi: Array, copies: int, is_sparse: bool
) -> Iterator[Relation]:
    """`log_likelihood_`, `predict_proba` and `bic` agree with exact arithmetic, on dense and on sparse counts"""
    rows = repeated(x, copies + len(phi), is_sparse)
    model, total = fit_counts(rows, weights, phi, steps=0), (copies + len(phi)) * log_likelihood(x, weights, phi)
    yield close(model.log_likelihood_, total, rtol=1e-10, atol=1e-7)
    yield close(model.predict_proba(rows)[-len(x) :], responsibilities(x, weights, phi), rtol=1e-9, atol=1e-250)
    yield close(
        model.bic(rows), (phi.size - 1) * np.log((copies + len(phi)) * len(x)) - 2 * total, rtol=1e-10, atol=1e-7
    )


@claim(**MODEL, copies=COPIES, is_sparse=st.booleans(), alpha=real(0.001, 1000), importance=vector("T", integer(1, 9)))
def multinomial_m_step_is_exact(
    x: Array, weights: Array, phi: Array, copies: int, is_sparse: bool, alpha: Scalar, importance: Array
) -> Iterator[Relation]:
    """One step of `MultinomialMixture`, with a prior and weighted rows, agrees with exact arithmetic"""
    copies += len(phi)
    each = np.tile(floats(importance), int(copies))
    model = fit_counts(repeated(x, copies, is_sparse), weights, phi, 1, each, alpha=float(alpha))
    shares, chances = m_step(x, copies * importance[:, None] * responsibilities(x, weights, phi), alpha)
    yield close(model.weights_, shares / shares.sum(), rtol=1e-9, atol=1e-250)
    yield close(model.probabilities_, chances, rtol=1e-9)


@claim(**MODEL | {"T": integer(4, 30)}, accelerate=st.booleans(), alpha=real(0, 10))
def em_monotone_in_the_kernel(x: Array, weights: Array, phi: Array, accelerate: bool, alpha: Scalar) -> Relation:
    """The `trace_` of `MultinomialMixture` never falls, with or without acceleration or a prior"""
    return never_falls(fit_counts(floats(x), weights, phi, 40, accelerate=accelerate, alpha=float(alpha)).trace_)


@claim(**GAUSSIAN)
def gaussian_e_step_is_exact(
    kind: Kind, x: Array, means: Array, odds: Array, roots: Array, copies: int
) -> Iterator[Relation]:
    """`log_likelihood_`, `score_samples` and `predict_proba` agree with exact arithmetic, for each covariance type"""
    x, log_joint, model = gaussian_start(kind, x, means, odds, roots)
    model.set_params(max_iter=0).fit(repeated(x, copies))
    yield close(model.log_likelihood_, copies * logsumexp(log_joint, axis=1).sum(), rtol=1e-9)
    yield close(model.score_samples(floats(x)), logsumexp(log_joint, axis=1), rtol=1e-9)
    yield close(model.predict_proba(floats(x)), softmax(log_joint, axis=1), rtol=0, atol=1e-7)


@claim(**GAUSSIAN)
def gaussian_m_step_is_exact(
    kind: Kind, x: Array, means: Array, odds: Array, roots: Array, copies: int
) -> Iterator[Relation]:
    """One step of `GaussianMixture` agrees with exact arithmetic, for each kind of covariance"""
    x, log_joint, model = gaussian_start(kind, x, means, odds, roots)
    model.set_params(max_iter=1).fit(repeated(x, copies))
    r = softmax(log_joint, axis=1)
    shares = (r / r.sum(axis=0)).T
    scatters = np.stack([(x - share @ x).T * share @ (x - share @ x) for share in shares])
    yield close(model.weights_, r.mean(axis=0), rtol=1e-7)
    yield close(model.means_, shares @ x, rtol=1e-7, atol=1e-7)
    covariances = as_in_sklearn(kind, constrained(kind, scatters, r.mean(axis=0)))
    yield close(model.covariances_, covariances, rtol=0, atol=1e-7 * np.max(covariances))


@claim(
    kind=KINDS, d=integer(1, 3), K=integer(2, 4), seed=integer(0, 2**32 - 1), apart=real(0, 5), accelerate=st.booleans()
)
def gaussian_objective_never_falls(kind: Kind, d: int, K: int, seed: int, apart: Scalar, accelerate: bool) -> Relation:
    """The `trace_` of `GaussianMixture` never falls, with or without acceleration, on two clusters that overlap"""
    rng = np.random.default_rng(int(seed))
    x = rng.normal(size=(300, int(d))) + float(apart) * rng.integers(2, size=(300, 1))
    model = simulations.GaussianMixture(
        int(K), covariance_type=kind, means_init=x[: int(K)], random_state=0, accelerate=accelerate, tol=0, max_iter=40
    )
    return never_falls(model.fit(x).trace_)
