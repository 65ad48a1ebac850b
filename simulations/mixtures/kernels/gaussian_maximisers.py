"""The M-step for each kind of covariance: from a sweep's sums to a new `theta`. Nothing here touches the rows."""

import math

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.kernels.layout import sum_rows
from simulations.mixtures.kernels.vectors import helper, kernel

_DEAD = 1e-200
"""A component with less mass than this keeps its mean and covariance."""
_SUSPECT, _NOISE = 1e-9, 1e-13
"""Shares of a squared shift. A variance under the first may be all rounding, and is raised by the second."""


@helper
def _update_means(
    new: Floats, sums: Floats, is_centred: bool, has_matrices: bool, masses: Floats, shifts: Floats
) -> float:
    """What all kinds do alike: write the weights and the means into `new`. Returns the total mass.

    It also fills `masses`, and `shifts`: each new mean, less the old one if the sums are centred.
    """
    (components, d), total = shifts.shape, 0.0
    column = d if has_matrices else 0  # Where a centred form has Σr·c.
    for k in range(components):
        masses[k] = sums[sum_rows(k, d).mass, 0] if is_centred else sums[d, k]
        total += masses[k]
    for k in range(components):
        new[k] = math.sqrt(masses[k] / total)
        if masses[k] < _DEAD:
            continue
        mean = new[components + k * d :]
        for j in range(d):
            if is_centred:
                shifts[k, j] = sums[sum_rows(k, d).moments + j, column] / masses[k]
                mean[j] += shifts[k, j]
            else:
                mean[j] = shifts[k, j] = sums[j, k] / masses[k]
    return total


@helper
def _guarded(variance: float, shift: float) -> float:
    """A variance found by subtracting shift² may be rounding noise, or negative. The next step refines it."""
    if variance > _SUSPECT * shift * shift:
        return variance
    return max(variance, 0.0) + _NOISE * shift * shift


@helper
def _centred_covariance(sums: Floats, k: int, i: int, j: int, mass: float, shift: Floats) -> float:
    """Entry (i, j) of a component's covariance, for i ≤ j, from the sums of CENTRED_FULL."""
    value = sums[sum_rows(k, len(shift)).moments + i, j] / mass - shift[i] * shift[j]
    return _guarded(value, shift[i]) if i == j else value


@helper
def _variance(sums: Floats, is_centred: bool, k: int, j: int, mass: float, shift: Floats) -> float:
    """From the sums of CENTRED_DIAGONAL or WITH_SQUARES."""
    d = len(shift)
    second = sums[sum_rows(k, d).moments + j, 1] if is_centred else sums[d + 1 + j, k]
    return _guarded(second / mass - shift[j] * shift[j], shift[j])


@kernel
def maximise_full(theta: Floats, components: int, d: int, sums: Floats, is_centred: bool) -> Floats:
    new, masses, shifts = theta.copy(), np.empty(components), np.empty((components, d))
    _update_means(new, sums, is_centred, True, masses, shifts)
    covariances = new[components * (d + 1) :].reshape((components, d, d))
    for k in range(components):
        if masses[k] < _DEAD:
            continue
        for i in range(d):
            for j in range(i, d):
                covariances[k, i, j] = covariances[k, j, i] = _centred_covariance(sums, k, i, j, masses[k], shifts[k])
    return new


@kernel
def maximise_tied(scatter: Floats, theta: Floats, components: int, d: int, sums: Floats, is_centred: bool) -> Floats:
    """`scatter` is Σ weight·zzᵀ over all rows, which the LINEAR form has no sums of."""
    new, masses, shifts = theta.copy(), np.empty(components), np.empty((components, d))
    total = _update_means(new, sums, is_centred, True, masses, shifts)
    covariance = new[components * (d + 1) :].reshape((d, d))
    for i in range(d):
        for j in range(i, d):
            covariance[i, j] = 0.0 if is_centred else scatter[i, j] / total
    for k in range(components):
        if masses[k] < _DEAD:
            continue
        share, shift = masses[k] / total, shifts[k]
        for i in range(d):
            for j in range(i, d):
                if is_centred:
                    covariance[i, j] += share * _centred_covariance(sums, k, i, j, masses[k], shift)
                else:
                    covariance[i, j] -= share * (shift[i] * shift[j])
    for i in range(d):
        if not is_centred:
            covariance[i, i] = _guarded(covariance[i, i], math.sqrt(scatter[i, i] / total))
        for j in range(i):
            covariance[i, j] = covariance[j, i]
    return new


@kernel
def maximise_diagonal(theta: Floats, components: int, d: int, sums: Floats, is_centred: bool) -> Floats:
    new, masses, shifts = theta.copy(), np.empty(components), np.empty((components, d))
    _update_means(new, sums, is_centred, False, masses, shifts)
    variances = new[components * (d + 1) :].reshape((components, d))
    for k in range(components):
        if masses[k] < _DEAD:
            continue
        for j in range(d):
            variances[k, j] = _variance(sums, is_centred, k, j, masses[k], shifts[k])
    return new


@kernel
def maximise_spherical(theta: Floats, components: int, d: int, sums: Floats, is_centred: bool) -> Floats:
    new, masses, shifts = theta.copy(), np.empty(components), np.empty((components, d))
    _update_means(new, sums, is_centred, False, masses, shifts)
    variances = new[components * (d + 1) :].reshape((components, d))
    for k in range(components):
        if masses[k] < _DEAD:
            continue
        spread = 0.0
        if is_centred:
            for j in range(d):
                spread += _variance(sums, is_centred, k, j, masses[k], shifts[k])
        else:
            squared_shift = 0.0
            for j in range(d):
                squared_shift += shifts[k, j] * shifts[k, j]
            spread = _guarded(sums[d + 1, k] / masses[k] - squared_shift, math.sqrt(squared_shift))
        for j in range(d):
            variances[k, j] = spread / d
    return new
