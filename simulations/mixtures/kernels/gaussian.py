"""Gaussian parameters into the terms of a sweep, and a sweep's sums into parameters. Nothing here touches the rows.

The parameters are one vector: the square roots of the weights, the means, and then the covariances, as an array of
shape (count, d, d), or (count, 1, d) for variances. `count` is 1 for a tied covariance. A `factor` has the same shape
and holds the upper triangular U with UUᵀ = Σ⁻¹, or the inverse deviations.
"""

import math
from typing import Any

import numpy as np

from simulations.mixtures.kernels.softmax import LOG_ZERO
from simulations.mixtures.kernels.sweeps import CENTRED_DIAGONAL, CENTRED_FULL, LINEAR, WITH_NORM, WITH_SQUARES
from simulations.mixtures.kernels.tiles import padded
from simulations.mixtures.kernels.vectors import helper, kernel

FULL, TIED, DIAGONAL, SPHERICAL = range(4)

MAX_CANCELLATION = 1e5
"""A linear form is used while its terms are at most this many times their sum, which leaves 11 digits."""

_DEAD = 1e-200
"""A component with less mass than this keeps its mean and covariance."""


@helper
def _invert(covariance: Any, factor: Any, scratch: Any) -> bool:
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
def factorise(theta: Any, components: int, kind: int, floor: Any, factor: Any) -> bool:
    """Fill `factor`. Variances under `floor` are raised to it in place; a matrix that may be under it gives False."""
    count, height, d = factor.shape
    covariances = theta[components * (d + 1) :].reshape(factor.shape)
    scratch = np.empty((height, 2 * d))
    for k in range(count):
        if kind <= TIED:
            if not _invert(covariances[k], factor[k], scratch):
                return False
            trace = 0.0  # tr(floor·Σ⁻¹) bounds the largest eigenvalue of floor·Σ⁻¹.
            for i in range(d):
                for j in range(i, d):
                    trace += floor[i] * factor[k, i, j] * factor[k, i, j]
            if trace > 1:
                return False
        else:
            for j in range(d):
                if not (covariances[k, 0, j] >= 0 and covariances[k, 0, j] + floor[j] > 0):
                    return False
                covariances[k, 0, j] = max(covariances[k, 0, j], floor[j])
                factor[k, 0, j] = 1 / math.sqrt(covariances[k, 0, j])
    return True


@kernel
def shared_distance(u: Any, scatter: Any) -> tuple[float, float]:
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
def _log_constant(theta: Any, components: int, k: int, factor: Any) -> float:
    """log(weight · the density at the mean)"""
    total, (height, d) = 0.0, factor.shape
    for m in range(components):
        total += theta[m] * theta[m]
    result = math.log(theta[k] * theta[k] / total) if theta[k] * theta[k] > 0 else LOG_ZERO
    for j in range(d):
        result += math.log(factor[min(j, height - 1), j])
    return float(result - d * 0.5 * math.log(2 * math.pi))


@helper
def _linear_terms(theta: Any, components: int, kind: int, factor: Any, scratch: Any, terms: Any) -> float:
    """Expand −½(z − μ)ᵀΣ⁻¹(z − μ); a tied form leaves out −½zᵀΣ⁻¹z, which all share. Returns the largest μᵀΣ⁻¹μ."""
    d, largest = factor.shape[2], 0.0
    for k in range(components):
        mean, u, distance = theta[components + k * d :], factor[min(k, len(factor) - 1)], 0.0
        if kind == TIED:
            for j in range(d):
                scratch[j] = 0.0
            for i in range(d):
                for j in range(d):
                    scratch[j] += mean[i] * u[i, j]
        for i in range(d):
            slope = mean[i] * u[0, i] * u[0, i]
            if kind == TIED:
                slope = 0.0
                for j in range(i, d):
                    slope += u[i, j] * scratch[j]
            elif kind == DIAGONAL or i == 0:
                terms[d + 1 + i, k] = -0.5 * u[0, i] * u[0, i]
            terms[i, k] = slope
            distance += slope * mean[i]
        terms[d, k] = _log_constant(theta, components, k, u) - 0.5 * distance
        largest = max(largest, distance)
    return largest


@kernel
def make_terms(theta: Any, components: int, kind: int, factor: Any, may_expand: bool) -> Any:
    """The quickest form that is accurate for these parameters, its terms, and the shape of its sums."""
    count, height, d = factor.shape
    if may_expand and kind != FULL:
        form = LINEAR if kind == TIED else WITH_SQUARES if kind == DIAGONAL else WITH_NORM
        terms = np.zeros((d + 1 + (0 if kind == TIED else d if kind == DIAGONAL else 1), padded(components, 4)))
        if _linear_terms(theta, components, kind, factor, np.empty(d), terms) < MAX_CANCELLATION:
            return form, terms, (padded(len(terms), 3) + 3, terms.shape[1])
    terms = np.zeros((components * (height + 1), padded(d + 1, 4)))
    for k in range(components):
        top, u = k * (height + 1), factor[min(k, count - 1)]
        terms[top, d] = _log_constant(theta, components, k, u)
        for j in range(d):
            terms[top, j] = theta[components + k * d + j]
        for i in range(height):
            for j in range(i, d):
                terms[top + 1 + i, j] = u[i, j]
    shape = components * (padded(d, 3) + 1) + 3, d + 4 if kind <= TIED else 2
    return CENTRED_FULL if kind <= TIED else CENTRED_DIAGONAL, terms, shape


@helper
def _guarded(variance: float, moved: float) -> float:
    """A variance found by subtracting moved² is rounding noise below about 1e-13 of that. The next step refines it."""
    return variance if variance > 1e-9 * moved * moved else max(variance, 0.0) + 1e-13 * moved * moved


@kernel
def maximise(theta: Any, components: int, kind: int, form: int, stats: Any, scatter: Any) -> Any:
    """The M-step. `scatter` is Σ weight·zzᵀ over all rows, which only the LINEAR form reads."""
    d = len(scatter)
    new, moved, centred = theta.copy(), np.empty(d), form >= CENTRED_DIAGONAL
    covariances = new[components * (d + 1) :].reshape((-1, d if kind <= TIED else 1, d))
    height, total = padded(d, 3) + 1, 0.0
    for k in range(components):
        total += stats[k * height, 0] if centred else stats[d, k]
    if kind == TIED:
        for i in range(d):
            for j in range(d):
                covariances[0, i, j] = 0.0 if centred else scatter[i, j] / total
    for k in range(components):
        top = k * height + 1
        mass = stats[top - 1, 0] if centred else stats[d, k]
        new[k] = math.sqrt(mass / total)
        if mass < _DEAD:
            continue
        mean, spread = new[components + k * d :], 0.0
        for j in range(d):
            moved[j] = (stats[top + j, d if kind <= TIED else 0] if centred else stats[j, k]) / mass
            mean[j] = moved[j] + (mean[j] if centred else 0.0)
        for i in range(d):
            if kind <= TIED:
                target, share = covariances[k if kind == FULL else 0], mass / total
                for j in range(i, d):
                    value = (stats[top + i, j] / mass if centred else 0.0) - moved[i] * moved[j]
                    value = _guarded(value, moved[i]) if i == j and centred else value
                    target[i, j] = value if kind == FULL else target[i, j] + share * value
                    target[j, i] = target[i, j]
            elif form == WITH_NORM:
                spread += moved[i] * moved[i]
            else:
                second = stats[top + i, 1] if centred else stats[d + 1 + i, k]
                covariances[k, 0, i] = _guarded(second / mass - moved[i] * moved[i], moved[i])
                spread += covariances[k, 0, i]
        if kind == SPHERICAL:
            spread = spread if centred else _guarded(stats[d + 1, k] / mass - spread, math.sqrt(spread))
            for j in range(d):
                covariances[k, 0, j] = spread / d
    if form == LINEAR:
        for j in range(d):
            covariances[0, j, j] = _guarded(covariances[0, j, j], math.sqrt(scatter[j, j] / total))
    return new
