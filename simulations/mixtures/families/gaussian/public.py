"""Scores and samples from an estimator's attributes. A user may have set those, and they mean what they do in
scikit-learn: scores read `precisions_cholesky_`, and samples `covariances_`."""

import math

import numpy as np
from numpy.typing import ArrayLike

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.validation import check_attribute
from simulations.mixtures.families.bound_sweep import make_units
from simulations.mixtures.families.gaussian.covariance import Covariance, upper_factor
from simulations.mixtures.families.gaussian.steps import GaussianScorer, make_scorer

_NEGATIVE_ROUNDING = 1e-8
"""An eigenvalue of a correlation matrix may be this far below 0."""


def _stacked(name: str, given: ArrayLike, kind: Covariance, means: Floats) -> Floats:
    shape = kind.public_shape(*means.shape)
    return np.array(kind.stacked(check_attribute(name, given, shape), means.shape[1]), order="C")


def scorer_of(kind: Covariance, weights: Floats, means: Floats, precisions_cholesky: ArrayLike) -> GaussianScorer:
    factor, total = _stacked("precisions_cholesky_", precisions_cholesky, kind, means), weights.sum()
    diagonal = np.diagonal(factor, axis1=1, axis2=2) if kind.has_matrices else factor
    if kind.has_matrices and (np.tril(factor, -1).any() or diagonal.min() < 0):
        factor = upper_factor(factor)
        diagonal = np.diagonal(factor, axis1=1, axis2=2)
    if not diagonal.min() > 0:
        raise ValueError("precisions_cholesky_ must be the factor of a positive definite precision.")
    centre = weights @ means / total
    theta = np.concatenate([np.sqrt(weights), (means - centre).ravel()])
    return make_scorer(kind, make_units(centre, 1.0), theta, len(weights), factor, math.log(total))


def _root(covariance: Floats) -> Floats:
    """R with RᵀR = the covariance, which may be singular, and whose columns may be in very different units."""
    spread = np.sqrt(np.diag(covariance))
    divisor = np.where(spread > 0, spread, 1)
    values, vectors = np.linalg.eigh(covariance / np.outer(divisor, divisor))
    if values[0] < -_NEGATIVE_ROUNDING:
        raise ValueError("covariances_ must be positive semidefinite.")
    return (vectors * np.sqrt(np.maximum(values, 0))).T * spread


def draw_rows(
    kind: Covariance, means: Floats, covariances: ArrayLike, labels: Indices, rng: np.random.Generator
) -> Floats:
    """A row for each of the labels, which are in order."""
    stacked = _stacked("covariances_", covariances, kind, means)
    if (np.diagonal(stacked, axis1=1, axis2=2) if kind.has_matrices else stacked).min() < 0:
        raise ValueError("covariances_ must be positive semidefinite.")
    roots = [_root(each) if kind.has_matrices else np.sqrt(each) for each in stacked]
    x = rng.standard_normal((len(labels), means.shape[1]))
    for k, mean in enumerate(means):
        own, root = slice(*np.searchsorted(labels, [k, k + 1])), roots[0 if kind.is_shared else k]
        x[own] = mean + (x[own] @ root if kind.has_matrices else x[own] * root)
    return x
