"""The preparations of a Gaussian step, as `strides` describes them. Nothing here touches the rows.

`theta` is the square roots of the weights, the means, the covariances, and the strength of the prior on each
covariance, laid flat. A `factor` has the shape of the covariances, and holds the upper triangular U with UUᵀ = Σ⁻¹, or
the inverse deviations. `scratch` has the shape that `scratch_shape` gives.
"""

import math

from simulations.arrays import Floats
from simulations.mixtures.kernels.compiling import helper, kernel
from simulations.mixtures.kernels.layout import term_rows
from simulations.mixtures.kernels.softmax import LOG_ZERO

FLOOR, TARGET, TOTAL_WEIGHT, SCATTER = range(4)
"""The rows of `constants`: the least variances; the prior's; the rows' weight; and from there on Σ weight·zzᵀ."""

MAX_CANCELLATION = 1e5
"""An expanded form is used while its terms are at most this many times their sum, which leaves 11 digits."""

_SAFE_PRODUCT = 1e100
"""A product of factors within this of 1 takes one more without overflow or underflow."""


def scratch_shape(components: int, height: int, d: int) -> tuple[int, int]:
    """Room to invert a covariance of this height, or for a row and one number more for each component."""
    return max(height, components), 2 * d


@helper
def _eliminate(covariance: Floats, shift: float, floor: Floats, scratch: Floats) -> bool:
    """Gauss's elimination on [Σ | I] leaves L⁻¹ on the right, where LLᵀ = Σ. False if Σ is not positive definite.

    Σ is the flat `covariance` less `shift` times the floor.
    """
    d = len(floor)
    for i in range(d):
        row = scratch[i]
        for j in range(d):
            row[j] = covariance[i * d + j] if j >= i else 0.0
            row[d + j] = 0.0
        row[i] -= shift * floor[i]
        row[d + i] = 1.0
        for m in range(i):
            multiple, mine, theirs = scratch[m, i], row[i : d + m + 1], scratch[m, i : d + m + 1]
            for j in range(len(mine)):
                mine[j] -= multiple * theirs[j]
        if not 0 < row[i] < math.inf:
            return False
        scale = 1 / math.sqrt(row[i])
        for j in range(i, d + i + 1):
            row[j] *= scale
    return True


@kernel
def factorise_matrices(
    theta: Floats, components: int, constants: Floats, factor: Floats, scratch: Floats, terms: Floats
) -> float:
    """Fill `factor`. NaN if a matrix is not positive definite, or is under the floor in some direction."""
    (count, d, _), floor = factor.shape, constants[FLOOR]
    for k in range(count):
        covariance = theta[components * (d + 1) + k * d * d :]
        for shift in range(2):
            if not _eliminate(covariance, float(shift), floor, scratch):
                return math.nan
            if shift:
                break
            trace = 0.0  # tr(floor·Σ⁻¹) bounds the largest eigenvalue of floor·Σ⁻¹.
            for i in range(d):
                for j in range(d):
                    factor[k, i, j] = scratch[j, d + i]
                    trace += floor[i] * factor[k, i, j] * factor[k, i, j]
            if trace <= 1:
                break
    return 0.0


@kernel
def factorise_variances(
    theta: Floats, components: int, constants: Floats, factor: Floats, scratch: Floats, terms: Floats
) -> float:
    """Fill `factor`, as if no variance were under the floor. NaN if one is as low as minus the floor."""
    (count, _, d), floor = factor.shape, constants[FLOOR]
    for k in range(count):
        for j in range(d):
            variance = theta[components * (d + 1) + k * d + j]
            if not variance + floor[j] > 0:
                return math.nan
            factor[k, 0, j] = 1 / math.sqrt(max(variance, floor[j]))
    return 0.0


@kernel
def log_prior(
    theta: Floats, components: int, constants: Floats, factor: Floats, scratch: Floats, terms: Floats
) -> float:
    """−Σ strength · KL(N(0, Ψ) ‖ N(0, Σ)), where Ψ is the diagonal target: as if that many rows had the spread Ψ."""
    (count, height, d), total = factor.shape, 0.0
    for k in range(count):
        strength = theta[len(theta) - count + k]
        if strength == 0:
            continue
        for i in range(d):
            row = factor[k, min(i, height - 1)]
            own = constants[TARGET, i] * row[i] * row[i]
            divergence = own - 1 - math.log(own)
            for j in range(i + 1, height):
                divergence += constants[TARGET, i] * row[j] * row[j]
            total -= 0.5 * strength * divergence
    return total


@kernel
def shared_distance(
    theta: Floats, components: int, constants: Floats, factor: Floats, scratch: Floats, terms: Floats
) -> float:
    """−½ Σ weight·zᵀΣ⁻¹z = −½ tr(Uᵀ·scatter·U) over all rows. NaN if too much cancels in it."""
    u, scatter, product = factor[0], constants[SCATTER:], scratch[0]
    d, total, size = len(u), 0.0, 0.0
    for i in range(d):
        for j in range(i, d):
            product[j] = 0.0
        for m in range(d):
            weight, row, tail = scatter[i, m], u[m, max(i, m) :], product[max(i, m) : d]
            for j in range(len(tail)):
                tail[j] += weight * row[j]
        for j in range(i, d):
            total += u[i, j] * product[j]
            size += u[i, j] * u[i, j] * scatter[i, i]
    return -0.5 * total if size < MAX_CANCELLATION * constants[TOTAL_WEIGHT, 0] else math.nan


@helper
def _log_constant(theta: Floats, components: int, k: int, factor: Floats) -> float:
    """log(weight · the density at the mean)"""
    total, (height, d) = 0.0, factor.shape
    for m in range(components):
        total += theta[m] * theta[m]
    product, result = theta[k] * theta[k] / total, -d * 0.5 * math.log(2 * math.pi)
    if product == 0:
        return LOG_ZERO
    for j in range(d):
        if not 1 / _SAFE_PRODUCT < product < _SAFE_PRODUCT:
            product, result = 1.0, result + math.log(product)
        product *= factor[min(j, height - 1), j]
    return result + math.log(product)


@kernel
def tied_terms(
    theta: Floats, components: int, constants: Floats, factor: Floats, scratch: Floats, terms: Floats
) -> float:
    """The LINEAR form, which leaves out the −½zᵀΣ⁻¹z that all components share. NaN if a mean lies too far out."""
    u, d, whitened = factor[0], factor.shape[2], scratch[0]
    for k in range(components):
        mean, distance = theta[components + k * d :], 0.0
        for j in range(d):
            whitened[j] = 0.0
        for i in range(d):
            for j in range(d):
                whitened[j] += mean[i] * u[i, j]
        for i in range(d):
            slope = 0.0
            for j in range(i, d):
                slope += u[i, j] * whitened[j]
            terms[i, k] = slope
            distance += slope * mean[i]
        if not distance < MAX_CANCELLATION:
            return math.nan
        terms[d, k] = _log_constant(theta, components, k, u) - 0.5 * distance
    return 0.0


@kernel
def variance_terms(
    theta: Floats, components: int, constants: Floats, factor: Floats, scratch: Floats, terms: Floats
) -> float:
    """The form WITH_SQUARES or WITH_NORM, whichever `terms` has the rows for. NaN if a mean lies too far out."""
    d = factor.shape[2]
    for k in range(components):
        mean, u, distance = theta[components + k * d :], factor[k], 0.0
        for i in range(d):
            terms[i, k] = mean[i] * u[0, i] * u[0, i]
            distance += terms[i, k] * mean[i]
        if not distance < MAX_CANCELLATION:
            return math.nan
        terms[d, k] = _log_constant(theta, components, k, u) - 0.5 * distance
        for i in range(len(terms) - d - 1):
            terms[d + 1 + i, k] = -0.5 * u[0, i] * u[0, i]
    return 0.0


@kernel
def centred_terms(
    theta: Floats, components: int, constants: Floats, factor: Floats, scratch: Floats, terms: Floats
) -> float:
    """For either centred form."""
    count, height, d = factor.shape
    for k in range(components):
        rows, u = term_rows(k, height), factor[min(k, count - 1)]
        for j in range(d):
            terms[rows.mean, j] = theta[components + k * d + j]
        terms[rows.mean, d] = _log_constant(theta, components, k, u)
        for i in range(height):
            for j in range(i, d):
                terms[rows.factor + i, j] = u[i, j]
    return 0.0
