"""Runs of the real estimators from given parameters: the floating-point code that `kernels` puts to the test."""

from __future__ import annotations

from typing import Literal

import numpy as np
from scipy import sparse

import simulations
from identities import Array, plot

Kind = Literal["full", "tied", "diag", "spherical"]

_STEPS = 40


def _repeated(x: Array, copies: int, is_sparse: bool = False) -> Array | sparse.csr_array:
    if is_sparse:
        return sparse.csr_array(x.astype(float))[np.tile(np.arange(len(x)), copies)]
    return np.tile(x.astype(float), (copies, 1))


def _multinomials(weights: Array, phi: Array, steps: int, alpha: float = 0) -> simulations.MultinomialMixture:
    return simulations.MultinomialMixture(
        len(weights), weights_init=weights, probabilities_init=phi, alpha=alpha, max_iter=steps, tol=0, accelerate=False
    )


def score_counts(x: Array, copies: int, is_sparse: bool, weights: Array, phi: Array) -> tuple[float, Array, float]:
    """The log-likelihood, the responsibilities of the last copy, and BIC."""
    rows = _repeated(x, copies, is_sparse)
    model = _multinomials(weights, phi, steps=0).fit(rows)
    return model.log_likelihood_, model.predict_proba(rows)[-len(x) :], model.bic(rows)


def step_counts(
    x: Array, copies: int, is_sparse: bool, importance: Array, weights: Array, phi: Array, alpha: float
) -> tuple[Array, Array]:
    model = _multinomials(weights, phi, 1, alpha)
    model.fit(_repeated(x, copies, is_sparse), sample_weight=np.tile(importance, copies))
    return model.weights_, model.probabilities_


def trace_on_counts(x: Array, weights: Array, phi: Array, alpha: float, accelerate: bool) -> Array:
    return _multinomials(weights, phi, _STEPS, alpha).set_params(accelerate=accelerate).fit(x).trace_


def as_in_sklearn(kind: Kind, matrices: Array) -> Array:
    diagonals = np.diagonal(matrices, axis1=1, axis2=2)
    return {"full": matrices, "tied": matrices[0], "diag": diagonals, "spherical": diagonals[:, 0]}[kind]


def _gaussians(kind: Kind, weights: Array, means: Array, precisions: Array, steps: int) -> simulations.GaussianMixture:
    return simulations.GaussianMixture(
        len(means),
        covariance_type=kind,
        weights_init=weights,
        means_init=means,
        precisions_init=as_in_sklearn(kind, precisions),
        max_iter=steps,
        tol=0,
        reg_covar=0,
        accelerate=False,
    )


def score_rows(
    kind: Kind, x: Array, copies: int, weights: Array, means: Array, precisions: Array
) -> tuple[float, Array, Array]:
    model = _gaussians(kind, weights, means, precisions, steps=0).fit(_repeated(x, copies))
    return model.log_likelihood_, model.score_samples(x), model.predict_proba(x)


def step_rows(
    kind: Kind, x: Array, copies: int, weights: Array, means: Array, precisions: Array
) -> tuple[Array, Array, Array]:
    model = _gaussians(kind, weights, means, precisions, steps=1).fit(_repeated(x, copies))
    return model.weights_, model.means_, model.covariances_


def trace_on_clusters(kind: Kind, d: int, components: int, seed: int, apart: float, accelerate: bool) -> Array:
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(300, d)) + apart * rng.integers(2, size=(300, 1))
    model = simulations.GaussianMixture(components, covariance_type=kind, means_init=x[:components], random_state=0)
    return model.set_params(accelerate=accelerate, tol=0, max_iter=_STEPS).fit(x).trace_


def largest_fall(trace: Array) -> float:
    """Below the highest earlier value, as a share of that value's size plus 1."""
    plot("A rising trace", lines={"objective": (range(len(trace)), trace)}, x_label="iterate", y_label="objective")
    highest = np.maximum.accumulate(trace)
    return np.max((highest - trace) / (1 + abs(highest)))
