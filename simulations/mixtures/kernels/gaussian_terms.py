"""From Gaussian parameters to the terms of a sweep. Nothing here touches the rows.

`theta` is the square roots of the weights, the means, and then the covariances, laid flat. A `factor` has the shape of
the covariances, and holds the upper triangular U with UUᵀ = Σ⁻¹, or the inverse deviations.
"""

import math

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.kernels.layout import TILE_COLUMNS, padded, term_rows
from simulations.mixtures.kernels.softmax import LOG_ZERO
from simulations.mixtures.kernels.vectors import helper, kernel


@helper
def _invert(covariance: Floats, factor: Floats, scratch: Floats) -> bool:
    """Gauss's elimination on [Σ | I] leaves L⁻¹ on the right, where LLᵀ = Σ. False if Σ is not positive definite."""
    d = len(covariance)
    for i in range(d):
        row = scratch[i]
        for j in range(d):
            row[j] = covariance[i, j] if j >= i else 0.0
            row[d + j] = 1.0 if j == i else 0.0
        for m in range(i):
            multiple, mine, theirs = scratch[m, i], row[i : d + m + 1], scratch[m, i : d + m + 1]
            for j in range(len(mine)):
                mine[j] -= multiple * theirs[j]
        if not 0 < row[i] < math.inf:
            return False
        scale = 1 / math.sqrt(row[i])
        for j in range(2 * d):
            row[j] *= scale
        for j in range(d):
            factor[j, i] = row[d + j]
    return True


@kernel
def factorise_matrices(theta: Floats, floor: Floats, factor: Floats) -> bool:
    """Fill `factor`. False if a matrix is not positive definite, or may be under the floor in some direction."""
    count, d, _ = factor.shape
    covariances, scratch = theta[-factor.size :].reshape(factor.shape), np.empty((d, 2 * d))
    for k in range(count):
        if not _invert(covariances[k], factor[k], scratch):
            return False
        trace = 0.0  # tr(floor·Σ⁻¹) bounds the largest eigenvalue of floor·Σ⁻¹.
        for i in range(d):
            for j in range(i, d):
                trace += floor[i] * factor[k, i, j] * factor[k, i, j]
        if trace > 1:
            return False
    return True


@kernel
def factorise_variances(theta: Floats, floor: Floats, factor: Floats) -> bool:
    """Fill `factor`, as if no variance were under the floor. False if one is negative, or 0 with no floor."""
    count, _, d = factor.shape
    covariances = theta[-factor.size :].reshape(factor.shape)
    for k in range(count):
        for j in range(d):
            variance = covariances[k, 0, j]
            if not (variance >= 0 and variance + floor[j] > 0):
                return False
            factor[k, 0, j] = 1 / math.sqrt(max(variance, floor[j]))
    return True


@kernel
def shared_distance(u: Floats, scatter: Floats) -> tuple[float, float]:
    """Σ weight·zᵀΣ⁻¹z = tr(Uᵀ·scatter·U) over all rows, and the size of the terms that cancel in it."""
    d = len(u)
    product, total, size = np.empty(d), 0.0, 0.0
    for i in range(d):
        product.fill(0.0)
        for m in range(d):
            weight, row, tail = scatter[i, m], u[m, max(i, m) :], product[max(i, m) :]
            for j in range(len(tail)):
                tail[j] += weight * row[j]
        for j in range(i, d):
            total += u[i, j] * product[j]
            size += u[i, j] * u[i, j] * scatter[i, i]
    return total, size


@helper
def _log_constant(theta: Floats, components: int, k: int, factor: Floats) -> float:
    """log(weight · the density at the mean)"""
    total, (height, d) = 0.0, factor.shape
    for m in range(components):
        total += theta[m] * theta[m]
    result = math.log(theta[k] * theta[k] / total) if theta[k] * theta[k] > 0 else LOG_ZERO
    for j in range(d):
        result += math.log(factor[min(j, height - 1), j])
    return result - d * 0.5 * math.log(2 * math.pi)


@kernel
def tied_terms(theta: Floats, components: int, factor: Floats) -> tuple[Floats, float]:
    """The LINEAR form, which leaves out the −½zᵀΣ⁻¹z that all components share; and the largest μᵀΣ⁻¹μ."""
    u, d, largest = factor[0], factor.shape[2], 0.0
    terms, whitened = np.zeros((d + 1, padded(components, TILE_COLUMNS))), np.empty(d)
    for k in range(components):
        mean, distance = theta[components + k * d :], 0.0
        whitened.fill(0.0)
        for i in range(d):
            for j in range(d):
                whitened[j] += mean[i] * u[i, j]
        for i in range(d):
            slope = 0.0
            for j in range(i, d):
                slope += u[i, j] * whitened[j]
            terms[i, k] = slope
            distance += slope * mean[i]
        terms[d, k] = _log_constant(theta, components, k, u) - 0.5 * distance
        largest = max(largest, distance)
    return terms, largest


@kernel
def variance_terms(theta: Floats, components: int, factor: Floats, squares: int) -> tuple[Floats, float]:
    """The form WITH_SQUARES for d `squares`, or WITH_NORM for one; and the largest μᵀΣ⁻¹μ."""
    d, largest = factor.shape[2], 0.0
    terms = np.zeros((d + 1 + squares, padded(components, TILE_COLUMNS)))
    for k in range(components):
        mean, u, distance = theta[components + k * d :], factor[k], 0.0
        for i in range(d):
            terms[i, k] = mean[i] * u[0, i] * u[0, i]
            distance += terms[i, k] * mean[i]
        terms[d, k] = _log_constant(theta, components, k, u) - 0.5 * distance
        for i in range(squares):
            terms[d + 1 + i, k] = -0.5 * u[0, i] * u[0, i]
        largest = max(largest, distance)
    return terms, largest


@kernel
def centred_terms(theta: Floats, components: int, factor: Floats) -> Floats:
    """For either centred form."""
    count, height, d = factor.shape
    terms = np.zeros((term_rows(components, height).mean, padded(d + 1, TILE_COLUMNS)))
    for k in range(components):
        rows, u = term_rows(k, height), factor[min(k, count - 1)]
        for j in range(d):
            terms[rows.mean, j] = theta[components + k * d + j]
        terms[rows.mean, d] = _log_constant(theta, components, k, u)
        for i in range(height):
            for j in range(i, d):
                terms[rows.factor + i, j] = u[i, j]
    return terms
