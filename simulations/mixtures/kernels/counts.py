"""Multinomial parameters into the terms of a sweep, a sweep's sums into parameters, and the coefficients.

The parameters are one vector, an array of shape (d + 1, components) laid flat: the square roots of the chances of each
of d outcomes, and then of the weights. Floats real vector is then valid, once it is squared and normalised.
"""

import math

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.mixtures.kernels.layout import TILE_COLUMNS, padded
from simulations.mixtures.kernels.softmax import log
from simulations.mixtures.kernels.vectors import STRIP, WIDTH, helper, kernel, load_strip, shared_helper, store

_LOG_FACTORIALS = np.array([math.lgamma(n + 1) for n in range(1024)])


@shared_helper
def lanes_for(components: int) -> int:
    """The columns of the terms. A sparse sweep reads them as whole vectors."""
    return padded(components, max(TILE_COLUMNS, WIDTH))


@kernel
def make_terms(theta: Floats, components: int, alpha: float) -> tuple[Floats, float]:
    """The logs of the chances and weights, and the log prior α·Σ log(chance)."""
    roots, lanes = theta.reshape((-1, components)), lanes_for(components)
    d = len(roots) - 1
    flat, totals, weight = np.zeros((1, padded((d + 1) * lanes, STRIP))), np.zeros(components), 0.0
    terms = flat[0, : (d + 1) * lanes].reshape((d + 1, lanes))
    for j in range(d):
        for k in range(components):
            totals[k] += roots[j, k] * roots[j, k]
    for k in range(components):
        totals[k], weight = 1 / totals[k], weight + roots[d, k] * roots[d, k]
    for j in range(d + 1):
        for k in range(components):
            terms[j, k] = roots[j, k] * roots[j, k] * (totals[k] if j < d else 1 / weight)
    for i in range(0, flat.size, STRIP):
        store(flat, 0, i, log(load_strip(flat, 0, i)))
    log_prior = 0.0
    if alpha:
        for j in range(d):
            for k in range(components):
                log_prior += alpha * terms[j, k]
    return terms, log_prior


@kernel
def maximise(theta: Floats, components: int, sums: Floats, alpha: float) -> Floats:
    """The M-step. A component that is given no counts at all keeps its chances."""
    new = theta.copy()
    roots, totals, mass = new.reshape((-1, components)), np.zeros(components), 0.0
    d = len(roots) - 1
    for j in range(d):
        for k in range(components):
            totals[k] += sums[j, k] + alpha
    for j in range(d):
        for k in range(components):
            roots[j, k] = math.sqrt((sums[j, k] + alpha) / totals[k]) if totals[k] > 0 else roots[j, k]
    for k in range(components):
        mass += sums[d, k]
    for k in range(components):
        roots[d, k] = math.sqrt(sums[d, k] / mass)
    return new


@helper
def _log_factorial(x: float) -> float:
    whole = int(min(x, len(_LOG_FACTORIALS) - 1))
    return _LOG_FACTORIALS[whole] if whole == x else math.lgamma(x + 1)


@kernel
def log_coefficients(indptr: Indices, values: Floats) -> Floats:
    """log(m!/Πxⱼ!) for each row of non-negative counts, where row i is values[indptr[i]:indptr[i + 1]]."""
    result = np.empty(len(indptr) - 1)
    for i in range(len(result)):
        total = logs = 0.0
        for x in values[indptr[i] - indptr[0] : indptr[i + 1] - indptr[0]]:
            total += x
            logs += _log_factorial(x)
        result[i] = _log_factorial(total) - logs
    return result
