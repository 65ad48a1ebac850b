"""Least squares and the fundamental subspaces

A is n × m with n > m and independent columns; x̂ = (AᵀA)⁻¹Aᵀb, p = Ax̂ and e = b − p (Strang 1993). The simulations fit
a polynomial with m = 5 coefficients to n = 40 points of standard normal noise.
"""

from collections.abc import Iterator

import numpy as np
from numpy.linalg import det

from identities import (
    Array,
    Beta,
    Gamma,
    Relation,
    StatisticalRelation,
    assume,
    claim,
    equal,
    follows,
    greater,
    independent,
    integer,
    matrix,
    simulation,
    vector,
)
from identities.catalogue import _pictures

COLUMNS, ROWS = integer(1, 7), integer("m", 8)
POWERS = np.vander(np.linspace(-1, 1, 40), 5)
"""The A of the simulations."""


def left_inverse(a: Array) -> Array:
    """(AᵀA)⁻¹Aᵀ, under the premises of this topic."""
    rows, columns = a.shape
    assume(rows > columns)
    assume(np.linalg.matrix_rank(a) == columns)
    return np.linalg.solve(a.T @ a, a.T)


def fit_each(b: Array) -> Array:
    """p for each row of b."""
    return b @ (POWERS @ left_inverse(POWERS))


def squared_length(v: Array) -> Array:
    return np.sum(v**2, axis=-1)


@claim(m=COLUMNS, n=ROWS, a=matrix("n", "m"), b=vector("n"))
def least_squares_decomposition(a: Array, b: Array) -> Iterator[Relation]:
    """b = p + e with p in the column space and Aᵀe = 0; hence p·e = 0 and ‖b‖² = ‖p‖² + ‖e‖²"""
    p = a @ left_inverse(a) @ b
    e = b - p
    yield equal(a.T @ e, 0)
    yield equal(p @ e, 0)
    yield equal(b @ b, p @ p + e @ e)


@simulation
def least_squares_decomposition_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """For normal b, the orthogonal parts p and e have independent lengths"""
    b = rng.normal(size=(size, 40))
    p = fit_each(b)
    _pictures.fitted_and_observed(b[0], p[0])
    return independent(squared_length(p), squared_length(b - p), within=0.03)


@claim(m=COLUMNS, n=ROWS, a=matrix("n", "m"), b=vector("n"), x=vector("m"))
def least_squares_minimises(a: Array, b: Array, x: Array) -> Relation:
    """‖b − Ax‖² = ‖e‖² + ‖A(x − x̂)‖² for every x, so x̂ is the one minimiser"""
    best = left_inverse(a) @ b
    e = b - a @ best
    return equal(squared_length(b - a @ x), squared_length(e) + squared_length(a @ (x - best)))


@simulation
def least_squares_minimises_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """x̂ fits better than the true x does, by a χ² with m = 5 degrees of freedom"""
    truth = POWERS @ np.arange(5)
    b = truth + rng.normal(size=(size, 40))
    lead = squared_length(b - truth) - squared_length(b - fit_each(b))
    return follows(lead, Gamma(5 / 2, scale=2), within=0.02)


@claim(m=COLUMNS, n=ROWS, a=matrix("n", "m"), b=vector("n"))
def least_squares_no_exact_solution(a: Array, b: Array) -> Iterator[Relation]:
    """Ax = b is solvable exactly when e = 0, because det([A b]ᵀ[A b]) = det(AᵀA) ‖e‖² and det(AᵀA) > 0"""
    e = b - a @ left_inverse(a) @ b
    augmented = np.column_stack([a, b])
    yield equal(det(augmented.T @ augmented), det(a.T @ a) * (e @ e))
    yield greater(det(a.T @ a), 0)


@simulation
def least_squares_no_exact_solution_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """For normal b, ‖e‖² is a χ² with n − m = 35 degrees of freedom, and so is never 0"""
    b = rng.normal(size=(size, 40))
    return follows(squared_length(b - fit_each(b)), Gamma(35 / 2, scale=2), within=0.02)


@claim(m=COLUMNS, n=ROWS, a=matrix("n", "m"))
def fundamental_subspaces(a: Array, n: int, m: int) -> Iterator[Relation]:
    """P = A(AᵀA)⁻¹Aᵀ has P = Pᵀ = P², PA = A, Aᵀ(I − P) = 0 and the trace m

    So the column space, of dimension m, and the null space of Aᵀ are orthogonal complements.
    """
    p = a @ left_inverse(a)
    yield equal(p.T, p)
    yield equal(p @ p, p)
    yield equal(p @ a, a)
    yield equal(a.T @ (np.eye(n) - p), 0)
    yield equal(np.trace(p), m)


@simulation
def fundamental_subspaces_simulated(rng: np.random.Generator, size: int) -> StatisticalRelation:
    """The share of a normal b that lies in the column space follows Beta(m/2, (n−m)/2), by the two dimensions"""
    b = rng.normal(size=(size, 40))
    return follows(squared_length(fit_each(b)) / squared_length(b), Beta(5 / 2, 35 / 2), within=0.02)
