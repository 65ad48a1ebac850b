"""The preparation and the maximiser of a multinomial step, as `strides` describes them, and the coefficients.

The parameters are one vector, an array of shape (d + 1, components) laid flat: the square roots of the probabilities of
each of d outcomes, and then of the weights. Any real vector is then valid, once it is squared and normalised.
`constants` holds only the prior's pseudo-count α, and `scratch` has one row, with an entry for each component.
"""

import math

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.mixtures.kernels.compiling import helper, kernel
from simulations.mixtures.kernels.layout import TILE_COLUMNS, padded
from simulations.mixtures.kernels.softmax import log
from simulations.mixtures.kernels.vectors import STRIP, WIDTH, load_strip, store

_LOG_FACTORIALS = np.array([math.lgamma(n + 1) for n in range(1024)])


def lanes_for(components: int) -> int:
    """The columns of the terms. A sparse sweep reads them as whole vectors."""
    return padded(components, max(TILE_COLUMNS, WIDTH))


@kernel
def make_terms(
    theta: Floats, components: int, constants: Floats, factor: Floats, scratch: Floats, terms: Floats
) -> float:
    """The logs of the probabilities and weights. Returns the log prior, α·Σ log(probability)."""
    d, totals, weight = len(terms) - 1, scratch[0], 0.0
    for k in range(components):
        totals[k], weight = 0.0, weight + theta[d * components + k] ** 2
    for j in range(d):
        for k in range(components):
            totals[k] += theta[j * components + k] ** 2
    for k in range(components):
        totals[k], terms[d, k] = 1 / totals[k], theta[d * components + k] ** 2 / weight
    for j in range(d):
        for k in range(components):
            terms[j, k] = theta[j * components + k] ** 2 * totals[k]
    for i in range(0, terms.size, STRIP):
        store(terms, 0, i, log(load_strip(terms, 0, i)))
    if constants[0, 0] == 0:
        return 0.0
    logs = 0.0
    for j in range(d):
        of_row = 0.0
        for k in range(components):
            of_row += terms[j, k]
        logs += of_row
    return constants[0, 0] * logs


@kernel
def maximise(
    theta: Floats, components: int, form: int, constants: Floats, sums: Floats, scratch: Floats, new: Floats
) -> float:
    """A component that is given no counts at all keeps its probabilities."""
    d, alpha, totals, mass = len(theta) // components - 1, constants[0, 0], scratch[0], 0.0
    for k in range(components):
        totals[k], mass = d * alpha, mass + sums[d, k]
    for j in range(d):
        for k in range(components):
            totals[k] += sums[j, k]
    for j in range(d):
        for k in range(components):
            old = theta[j * components + k]
            new[j * components + k] = (sums[j, k] + alpha) / totals[k] if totals[k] > 0 else old * old
    for k in range(components):
        new[d * components + k] = sums[d, k] / mass
    for i in range(len(new)):
        new[i] = math.sqrt(new[i])
    return 0.0


@helper
def _log_factorial(x: float) -> float:
    whole = int(min(x, len(_LOG_FACTORIALS) - 1))
    return _LOG_FACTORIALS[whole] if whole == x else math.lgamma(x + 1)


@kernel
def log_coefficients(indptr: Indices, values: Floats, out: Floats) -> None:
    """log(m!/Πxⱼ!) for each row of non-negative counts, where row i is values[indptr[i]:indptr[i + 1]]."""
    for i in range(len(out)):
        total = logs = 0.0
        for entry in range(indptr[i] - indptr[0], indptr[i + 1] - indptr[0]):
            total += values[entry]
            logs += _log_factorial(values[entry])
        out[i] = _log_factorial(total) - logs
