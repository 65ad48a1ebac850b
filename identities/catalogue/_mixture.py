"""The mixture of multinomials, as the textbook writes it.

`x[t, l]` counts customer t's purchases of product l, `weights[j]` is the chance of type j, and `phi[j, l]` that type's
chance of product l. A table over customers and types has the shape (T, K).
"""

import numpy as np
from scipy.special import gamma, xlogy

from identities import Array, Scalar, assume, integer, matrix, probabilities

SIZES = {"T": integer(1, 6), "K": integer(1, 4), "d": integer(1, 4)}
WEIGHTS, PHI = probabilities("K", positive=True), probabilities("K", "d", positive=True, axis=1)
MODEL = {**SIZES, "x": matrix("T", "d", integer(0, 12)), "weights": WEIGHTS, "phi": PHI}
"""Counts with any totals, and parameters inside the simplex."""
RIVAL = {"rival_weights": WEIGHTS, "rival_phi": PHI}
COMMON_TOTAL = {**SIZES, "purchases": matrix("T", "m", integer(0, 11)), "weights": WEIGHTS, "phi": PHI}
"""As `MODEL`, with m purchases for each customer, which `count` turns into x."""

DATA_W = {"x": [[2, 0], [0, 2]], "weights": [0.5, 0.5], "phi": [[0.75, 0.25], [0.25, 0.75]]}
"""The smallest instructive case."""


def count(purchases: Array, d: int) -> Array:
    return np.array((purchases[:, :, None] % d == np.arange(d)).sum(axis=1))


def pmf(x: Array, phi: Array) -> Array:
    """P(xₜ ∣ φⱼ) = m!/Πₗ x[l]! · Πₗ φ[l]^x[l]"""
    ways = gamma(x.sum(axis=1) + 1) / gamma(x + 1).prod(axis=1)
    return ways[:, None] * np.prod(phi ** x[:, None], axis=2)


def joint(x: Array, weights: Array, phi: Array) -> Array:
    """P(xₜ, type j)"""
    return weights * pmf(x, phi)


def log_likelihood(x: Array, weights: Array, phi: Array) -> Scalar:
    return np.log(joint(x, weights, phi).sum(axis=1)).sum()


def responsibilities(x: Array, weights: Array, phi: Array) -> Array:
    table = joint(x, weights, phi)
    return table / table.sum(axis=1, keepdims=True)


def q_function(x: Array, r: Array, weights: Array, phi: Array) -> Scalar:
    """Σₜ Σⱼ rₜⱼ log P(xₜ, j). With the responsibilities under θ′ for r, this is Q(θ, θ′)."""
    return xlogy(r, joint(x, weights, phi)).sum()


def entropy(r: Array) -> Scalar:
    return -xlogy(r, r).sum()


def m_step(x: Array, r: Array, alpha: Scalar = 0) -> tuple[Array, Array]:
    counts = r.T @ x + alpha
    assume(counts.sum(axis=1) > 0)
    return r.mean(axis=0), counts / counts.sum(axis=1, keepdims=True)


def em_step(x: Array, weights: Array, phi: Array, alpha: Scalar = 0) -> tuple[Array, Array]:
    return m_step(x, responsibilities(x, weights, phi), alpha)
