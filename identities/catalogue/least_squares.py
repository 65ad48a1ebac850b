"""Least squares and the fundamental subspaces

A is n × m with n > m and independent columns; x̂ = (AᵀA)⁻¹Aᵀb, p = Ax̂ and e = b − p (Strang 1993).
"""

from collections.abc import Iterator

import numpy as np

from identities import Array, Relation, assume, claim, equal, greater, integer, matrix, vector

TALL = {"m": integer(1, 7), "n": integer("m", 8), "a": matrix("n", "m")}


def left_inverse(a: Array) -> Array:
    """(AᵀA)⁻¹Aᵀ, under the premises of this topic."""
    assume(len(a) > a.shape[1] == np.linalg.matrix_rank(a))
    return np.linalg.solve(a.T @ a, a.T)


@claim(**TALL, b=vector("n"))
def least_squares_decomposition(a: Array, b: Array) -> tuple[Relation, ...]:
    """b = p + e with p in the column space and Aᵀe = 0; hence p·e = 0 and ‖b‖² = ‖p‖² + ‖e‖²"""
    p = a @ left_inverse(a) @ b
    e = b - p
    return equal(a.T @ e, 0), equal(p @ e, 0), equal(b @ b, p @ p + e @ e)


@claim(**TALL, b=vector("n"), x=vector("m"))
def least_squares_minimises(a: Array, b: Array, x: Array) -> Relation:
    """‖b − Ax‖² = ‖e‖² + ‖A(x − x̂)‖² for every x, so x̂ is the one minimiser"""
    best = left_inverse(a) @ b
    return equal(np.sum((b - a @ x) ** 2), np.sum((b - a @ best) ** 2) + np.sum((a @ (x - best)) ** 2))


@claim(**TALL, b=vector("n"))
def least_squares_no_exact_solution(a: Array, b: Array) -> Iterator[Relation]:
    """Ax = b is solvable exactly when e = 0, because det([A b]ᵀ[A b]) = det(AᵀA) ‖e‖² and det(AᵀA) > 0"""
    e, augmented = b - a @ left_inverse(a) @ b, np.column_stack([a, b])
    yield equal(np.linalg.det(augmented.T @ augmented), np.linalg.det(a.T @ a) * (e @ e))
    yield greater(np.linalg.det(a.T @ a), 0)


@claim(**TALL)
def fundamental_subspaces(a: Array, n: int, m: int) -> tuple[Relation, ...]:
    """P = A(AᵀA)⁻¹Aᵀ has P = Pᵀ = P², PA = A, Aᵀ(I − P) = 0 and the trace m

    So the column space, of dimension m, and the null space of Aᵀ are orthogonal complements.
    """
    p = a @ left_inverse(a)
    return equal(p.T, p), equal(p @ p, p), equal(p @ a, a), equal(a.T @ (np.eye(n) - p), 0), equal(np.trace(p), m)
