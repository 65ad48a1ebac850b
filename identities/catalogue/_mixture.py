"""The mixture of multinomials, as the textbook writes it.

`x[t, l]` counts customer t's purchases of product l, `weights[j]` is the chance of type j, and `phi[j, l]` that type's
chance of product l. A table over customers and types has the shape (T, K).
"""

import itertools

import numpy as np
from scipy.special import gamma, xlogy

from identities import Array, Scalar, assume, derivative, integer, matrix, probabilities
from simulations.models.customers import baskets

CUSTOMERS, TYPES, PRODUCTS = integer(1, 6), integer(1, 4), integer(1, 4)
"""T, K and d."""
COUNTS = matrix("T", "d", integer(0, 12))
"""With any totals."""
PURCHASES = matrix("T", "m", integer(0, 11))
"""m for each customer, which `count` turns into x."""
WEIGHTS = probabilities("K", positive=True)
PHI = probabilities("K", "d", positive=True, axis=1)


def count(purchases: Array, d: int) -> Array:
    return np.array((purchases[:, :, None] % d == np.arange(d)).sum(axis=1))


def all_baskets(m: int, d: int) -> Array:
    """Every row of counts with the total m."""
    return np.array(baskets(int(m), int(d)))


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
    """A row of r may sum to any weight for its customer."""
    counts = r.T @ x + alpha
    assume(counts.sum(axis=1) > 0)
    return r.sum(axis=0) / r.sum(), counts / counts.sum(axis=1, keepdims=True)


def em_step(x: Array, weights: Array, phi: Array, alpha: Scalar = 0) -> tuple[Array, Array]:
    return m_step(x, responsibilities(x, weights, phi), alpha)


def jacobian_rank(weights: Array, phi: Array, m: int) -> int:
    """The rank of the map from the free parameters to the chances of all the count vectors."""
    k, d = phi.shape
    assume(np.any(a != b) for a, b in itertools.combinations(phi, 2))
    x = all_baskets(m, d)

    def chances(free: Array) -> Array:
        w, f = free[: k - 1], free[k - 1 :].reshape(k, d - 1)
        return joint(x, np.append(w, 1 - w.sum()), np.column_stack([f, 1 - f.sum(axis=1)])).sum(axis=1)

    return np.linalg.matrix_rank(derivative(chances, np.concatenate([weights[:-1], phi[:, :-1].ravel()])))
