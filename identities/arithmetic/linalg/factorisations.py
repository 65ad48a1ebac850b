"""Determinants, linear systems, and what else comes of elimination."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from flint import fmpq_mat

from identities.annotations import Array
from identities.arithmetic.arrays import Exact, as_exact, each
from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.builders import full
from identities.arithmetic.functions.routines import squared_modulus
from identities.arithmetic.linalg.matrices import (
    adjoint,
    as_rational_matrix,
    beyond_reach,
    from_flint,
    highest,
    identity,
    is_continued,
    on_matrices,
    real_form,
    require_square,
    to_complex_flint,
    to_flint,
    values_and_slopes,
)
from identities.arithmetic.numbers import (
    UNKNOWN,
    ZERO,
    Complex,
    Dual,
    Number,
    Real,
    Undefined,
    as_index,
    complex_from,
    metered,
    rational,
)
from identities.errors import StatementError


@on_matrices
def det(a: Array) -> Number:
    n, top = require_square(a), highest(a)
    if type(top) is Real:
        return metered(to_flint(a)[0].det(), current())
    if type(top) is Dual:
        # A determinant is linear in each row.
        value, slope = values_and_slopes(top, a)
        moving = [i for i in range(n) if any(x is not ZERO for x in slope[i])]
        return top.join(det(value), sum((det(np.vstack([value[:i], slope[i], value[i + 1 :]])) for i in moving), ZERO))
    if type(top) is Complex and not is_continued(a):
        result = to_complex_flint(a).det()
        return Complex(metered(result.real, current()), metered(result.imag, current()))
    return beyond_reach(top)


class Slogdet(NamedTuple):
    sign: Exact
    logabsdet: Exact


def slogdet(a: object) -> Slogdet:
    determinant = det(a)
    return Slogdet(np.sign(determinant), np.log(abs(determinant)))


def solve(a: object, b: object) -> Array:
    matrix, right = as_exact(a), as_exact(b)
    if right.ndim > 2 and matrix.ndim >= 2:
        stacks = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
        pairs = zip(*(np.broadcast_to(x, stacks + x.shape[-2:]) for x in (matrix, right)), strict=True)
        return np.stack([solve(*pair) for pair in pairs])
    return _solve(matrix, right)


@on_matrices
def _solve(a: Array, right: Array) -> Array:
    if right.ndim == 1:
        return solve(a, right[:, None])[:, 0]
    n, top = require_square(a), highest(a, right)
    if right.ndim != 2 or len(right) != n:
        raise StatementError(f"np.linalg.solve got the shapes {a.shape} and {right.shape}.")
    if type(top) is Real:
        return _solve_real(a, right)
    if type(top) is Dual:
        (a, a_slope), (right, right_slope) = values_and_slopes(top, a), values_and_slopes(top, right)
        x = solve(a, right)
        return each(top.join, x, solve(a, right_slope - a_slope @ x))
    if type(top) is Complex:
        parts = solve(np.block([[a.real, -a.imag], [a.imag, a.real]]), np.vstack([right.real, right.imag]))
        return each(complex_from, parts[:n], parts[n:])
    return full(right.shape, beyond_reach(top))


def _solve_real(a: Array, b: Array) -> Array:
    left, right = to_flint(a, b)
    try:
        return from_flint(left.solve(right))
    except ZeroDivisionError:
        return full(b.shape, Undefined("a singular matrix") if type(left) is fmpq_mat else UNKNOWN)


@on_matrices
def inv(a: Array) -> Array:
    return solve(a, identity(len(a)))


@on_matrices
def cholesky(a: Array, *, upper: bool = False) -> Array:
    """As L√D from A = LDLᴴ, which stays rational up to the last step."""
    n = require_square(a)
    rest, factor = (adjoint(a) if upper else a).copy(), full((n, n), ZERO)
    for j in range(n):
        pivot, column = rest[j, j].real, rest[j:, j]
        if not pivot > 0:
            return full((n, n), Undefined("the Cholesky factor of a matrix that is not positive definite"))
        factor[j, j], factor[j + 1 :, j] = np.sqrt(pivot), column[1:] / np.sqrt(pivot)
        rest[j + 1 :, j + 1 :] -= np.outer(column[1:], column[1:].conj() / pivot)
    return adjoint(factor) if upper else factor


@on_matrices
def matrix_power(a: Array, n: object) -> Array:
    exponent = as_index(n)
    result, base = identity(require_square(a)), inv(a) if exponent < 0 else a
    for bit in bin(abs(exponent))[2:]:
        result = result @ result
        if bit == "1":
            result = result @ base
    return result


def _independent_columns(a: Array) -> list[int] | None:
    """Columns that span the rest, or None unless the matrix is rational."""
    matrix = as_rational_matrix(real_form(a))
    if matrix is None:
        return None
    reduced, rank = matrix.rref()
    pivots = [next(j for j, x in enumerate(row) if x != 0) for row in reduced.tolist()[:rank]]
    return pivots if matrix.ncols() == a.shape[1] else [j // 2 for j in pivots[::2]]


@on_matrices
def matrix_rank(a: Array) -> Number:
    columns = _independent_columns(a)
    return rational(int(np.sum(np.linalg.svdvals(a) > 0)) if columns is None else len(columns))


@on_matrices
def pinv(a: Array) -> Array:
    columns = _independent_columns(a)
    if columns is not None and len(columns) < min(a.shape):
        if not columns:
            return a.T.copy()
        left_inverse = pinv(a[:, columns])
        return pinv(left_inverse @ a) @ left_inverse
    star = adjoint(a)
    return solve(star @ a, star) if a.shape[0] >= a.shape[1] else adjoint(solve(a @ star, a))


class LeastSquares(NamedTuple):
    solution: Array
    residuals: Array
    rank: Number
    singular_values: Array


def lstsq(a: object, b: Array) -> LeastSquares:
    matrix = as_exact(a)
    x, rank = pinv(matrix) @ b, matrix_rank(matrix)
    residuals = np.atleast_1d(np.sum(squared_modulus(b - matrix @ x), axis=0))
    is_overdetermined = len(matrix) > rank == matrix.shape[1]
    return LeastSquares(x, residuals if is_overdetermined else residuals[:0], rank, np.linalg.svdvals(matrix))


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.linalg.det: det,
    np.linalg.slogdet: slogdet,
    np.linalg.solve: solve,
    np.linalg.inv: inv,
    np.linalg.cholesky: cholesky,
    np.linalg.matrix_power: matrix_power,
    np.linalg.matrix_rank: matrix_rank,
    np.linalg.pinv: pinv,
    np.linalg.lstsq: lstsq,
}
