"""The M-step for each kind of covariance, as `strides` describes it. Nothing here touches the rows.

Row k of `scratch` holds component k's new mean, less the old one if the sums are centred, and then its mass.
"""

import math

from simulations.arrays import Floats
from simulations.mixtures.kernels.compiling import helper, kernel
from simulations.mixtures.kernels.gaussian_terms import SCATTER, TARGET
from simulations.mixtures.kernels.layout import Form, sum_rows

_DEAD = 1e-200
"""A component with less mass than this keeps its mean and covariance."""
_SUSPECT, _NOISE = 1e-9, 1e-13
"""Shares of a squared shift. A variance under the first may be all rounding, and is raised by the second."""


@helper
def _update_means(new: Floats, components: int, form: int, d: int, sums: Floats, shifts: Floats) -> float:
    """What all kinds do alike: write the weights and the means into `new`, and fill `shifts`. Returns the mass."""
    is_centred, total = form == Form.CENTRED_FULL or form == Form.CENTRED_DIAGONAL, 0.0
    column = d if form == Form.CENTRED_FULL else 0  # Where a centred form has Σr·c.
    for k in range(components):
        shifts[k, d] = sums[sum_rows(k, d).mass, 0] if is_centred else sums[d, k]
        total += shifts[k, d]
    for k in range(components):
        mass, mean = shifts[k, d], new[components + k * d :]
        new[k] = math.sqrt(mass / total)
        if mass < _DEAD:
            continue
        for j in range(d):
            if is_centred:
                shifts[k, j] = sums[sum_rows(k, d).moments + j, column] / mass
                mean[j] += shifts[k, j]
            else:
                mean[j] = shifts[k, j] = sums[j, k] / mass
    return total


@helper
def _guarded(variance: float, shift: float) -> float:
    """A variance found by subtracting shift² may be rounding noise, or negative. The next step refines it."""
    if variance > _SUSPECT * shift * shift:
        return variance
    return max(variance, 0.0) + _NOISE * shift * shift


@helper
def _shrunk(entry: float, target: float, mass: float, strength: float) -> float:
    """An entry of a covariance, as if `strength` more rows had been seen with the prior's."""
    return (mass * entry + strength * target) / (mass + strength) if strength else entry


@helper
def _centred_covariance(sums: Floats, k: int, d: int, i: int, j: int, shifts: Floats) -> float:
    """Entry (i, j) of a component's covariance, for i ≤ j, from the sums of CENTRED_FULL."""
    value = sums[sum_rows(k, d).moments + i, j] / shifts[k, d] - shifts[k, i] * shifts[k, j]
    return _guarded(value, shifts[k, i]) if i == j else value


@kernel
def maximise_full(
    theta: Floats, components: int, form: int, constants: Floats, sums: Floats, shifts: Floats, new: Floats
) -> float:
    d = constants.shape[1]
    _update_means(new, components, form, d, sums, shifts)
    for k in range(components):
        mass, strength = shifts[k, d], theta[len(theta) - components + k]
        if mass < _DEAD:
            continue
        covariance = new[components * (d + 1) + k * d * d :]
        for i in range(d):
            for j in range(i, d):
                entry, target = _centred_covariance(sums, k, d, i, j, shifts), constants[TARGET, i] if i == j else 0.0
                covariance[i * d + j] = covariance[j * d + i] = _shrunk(entry, target, mass, strength)
    return 0.0


@kernel
def maximise_tied(
    theta: Floats, components: int, form: int, constants: Floats, sums: Floats, shifts: Floats, new: Floats
) -> float:
    """The LINEAR form has no sums of squares, and takes those of all the rows from `constants`."""
    d, is_centred = constants.shape[1], form == Form.CENTRED_FULL
    total, covariance = _update_means(new, components, form, d, sums, shifts), new[components * (d + 1) :]
    for i in range(d):
        row = covariance[i * d :]
        for j in range(i, d):
            row[j] = 0.0 if is_centred else constants[SCATTER + i, j] / total
        for k in range(components):
            if shifts[k, d] < _DEAD:
                continue
            share, shift = shifts[k, d] / total, shifts[k]
            if is_centred:
                for j in range(i, d):
                    row[j] += share * _centred_covariance(sums, k, d, i, j, shifts)
            else:
                for j in range(i, d):
                    row[j] -= share * (shift[i] * shift[j])
        if not is_centred:
            row[i] = _guarded(row[i], math.sqrt(constants[SCATTER + i, i] / total))
        for j in range(i, d):
            target = constants[TARGET, i] if i == j else 0.0
            row[j] = covariance[j * d + i] = _shrunk(row[j], target, total, theta[len(theta) - 1])
    return 0.0


@helper
def _variance(sums: Floats, form: int, k: int, d: int, j: int, shifts: Floats) -> float:
    """From the sums of CENTRED_DIAGONAL or WITH_SQUARES."""
    second = sums[sum_rows(k, d).moments + j, 1] if form == Form.CENTRED_DIAGONAL else sums[d + 1 + j, k]
    return _guarded(second / shifts[k, d] - shifts[k, j] * shifts[k, j], shifts[k, j])


@kernel
def maximise_diagonal(
    theta: Floats, components: int, form: int, constants: Floats, sums: Floats, shifts: Floats, new: Floats
) -> float:
    d = constants.shape[1]
    _update_means(new, components, form, d, sums, shifts)
    for k in range(components):
        mass, strength = shifts[k, d], theta[len(theta) - components + k]
        if mass < _DEAD:
            continue
        variances = new[components * (d + 1) + k * d :]
        for j in range(d):
            variances[j] = _shrunk(_variance(sums, form, k, d, j, shifts), constants[TARGET, j], mass, strength)
    return 0.0


@kernel
def maximise_spherical(
    theta: Floats, components: int, form: int, constants: Floats, sums: Floats, shifts: Floats, new: Floats
) -> float:
    d = constants.shape[1]
    _update_means(new, components, form, d, sums, shifts)
    for k in range(components):
        mass, strength, spread = shifts[k, d], theta[len(theta) - components + k], 0.0
        if mass < _DEAD:
            continue
        if form == Form.CENTRED_DIAGONAL:
            for j in range(d):
                spread += _variance(sums, form, k, d, j, shifts)
        else:
            squared_shift = 0.0
            for j in range(d):
                squared_shift += shifts[k, j] * shifts[k, j]
            spread = _guarded(sums[d + 1, k] / mass - squared_shift, math.sqrt(squared_shift))
        variance = _shrunk(spread / d, constants[TARGET, 0], mass, strength)
        for j in range(d):
            new[components * (d + 1) + k * d + j] = variance
    return 0.0
