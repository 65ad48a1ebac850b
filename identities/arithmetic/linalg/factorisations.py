"""`np.linalg` on exact arrays. FLINT does the real cases; slopes and complex numbers are reduced to those."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import acb, acb_mat, arb_mat, fmpq, fmpq_mat

from identities.arithmetic.arrays import FUNCTIONS, each, objects, to_exact, wrap
from identities.arithmetic.evaluation import state
from identities.arithmetic.functions.routines import full, is_complex, squared_modulus
from identities.arithmetic.numbers import ONE, UNKNOWN, ZERO, Complex, Dual, Real, Undefined, complex_from, lift, real
from identities.errors import StatementError

_MIN_FLINT_PRODUCT = 64
"""Multiplications below which converting to FLINT's matrices costs more than it saves."""


def highest(*arrays: Any) -> Any:
    """The entry of the highest rank, which says what kind of arithmetic the arrays need."""
    return max((x for a in arrays for x in objects(a).flat), key=lambda x: x.rank, default=ZERO)


def split(top: Dual, a: Any) -> tuple[Any, Any]:
    return each(lambda x: top.split(x)[0], a), each(lambda x: top.split(x)[1], a)


def identity(n: int) -> Any:
    return to_exact(np.eye(n, dtype=int))


def to_flint(*matrices: Any) -> list[Any]:
    """Matrices of `Real`s in the narrowest FLINT type that holds them all. Long rationals go over to balls."""
    values = [[x.value for x in objects(a).flat] for a in matrices]
    types = {type(x) for entries in values for x in entries}
    n = max(max(a.shape) for a in matrices)
    if types <= {fmpq}:
        bits = max((x.height_bits() for entries in values for x in entries), default=0)
        kind = fmpq_mat if bits * n <= 64 * state.precision else arb_mat
        state.spend(n**3 * bits // 2000 if kind is fmpq_mat else 0)
    else:
        kind = acb_mat if acb in types else arb_mat
    state.spend_at_precision(n**3 // 8)
    return [kind(*a.shape, entries) for a, entries in zip(matrices, values, strict=True)]


def to_complex_flint(a: Any) -> Any:
    return acb_mat(*a.shape, [acb(x.real.ball, x.imag.ball) for x in objects(a).flat])


def is_continued(a: Any) -> bool:
    return any(type(part.value) is acb for x in objects(a).flat for part in (x.real, x.imag))


def from_flint(matrix: Any) -> Any:
    entries = np.empty(matrix.nrows() * matrix.ncols(), dtype=object)
    entries[:] = [real(x) for x in matrix.entries()]
    return wrap(entries.reshape(matrix.nrows(), matrix.ncols()))


def on_matrices(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a function of a matrix take a stack of them, as NumPy's do."""

    @functools.wraps(function)
    def stacked(a: Any, *args: Any, **kwargs: Any) -> Any:
        a = to_exact(a)
        if a.ndim < 2:
            raise StatementError(f"np.linalg.{function.__name__} needs a matrix, not the shape {a.shape}.")
        return function(a, *args, **kwargs) if a.ndim == 2 else np.stack([stacked(m, *args, **kwargs) for m in a])

    return stacked


def require_square(a: Any) -> int:
    if a.shape[0] != a.shape[1]:
        raise StatementError(f"np.linalg needs a square matrix here, not the shape {a.shape}.")
    return len(a)


def matmul(a: Any, b: Any) -> Any:
    if a.ndim == b.ndim == 2 and len(b) == a.shape[1] and a.size * b.shape[1] >= _MIN_FLINT_PRODUCT:  # noqa: SIM102
        if type(highest(a, b)) is Real:
            return from_flint(operator.mul(*to_flint(a, b)))
    return to_exact(np.matmul(objects(a), objects(b)))


def dot(a: Any, b: Any) -> Any:
    a, b = to_exact(a), to_exact(b)
    return matmul(a, b) if a.ndim == b.ndim == 2 else to_exact(np.dot(objects(a), objects(b)))


@on_matrices
def det(a: Any) -> Any:
    n, top = require_square(a), highest(a)
    if type(top) is Real:
        return real(to_flint(a)[0].det())
    if type(top) is Dual:
        value, slope = split(top, a)
        moved = [i for i in range(n) if any(x is not ZERO for x in slope[i])]
        return top.join(det(value), sum((det(np.vstack([value[:i], slope[i], value[i + 1 :]])) for i in moved), ZERO))
    if type(top) is Complex and not is_continued(a):
        result = to_complex_flint(a).det()
        return Complex(real(result.real), real(result.imag))
    return top if type(top) is Undefined else UNKNOWN


class Slogdet(NamedTuple):
    sign: Any
    logabsdet: Any


def slogdet(a: Any) -> Slogdet:
    determinant = det(a)
    return Slogdet(determinant / abs(determinant), np.log(abs(determinant)))


@on_matrices
def solve(a: Any, b: Any) -> Any:
    b = to_exact(b)
    if b.ndim == 1:
        return solve(a, b[:, None])[:, 0]
    n, top = require_square(a), highest(a, b)
    if b.ndim != 2 or len(b) != n:
        raise StatementError(f"np.linalg.solve got the shapes {a.shape} and {b.shape}.")
    if type(top) is Real:
        left, right = to_flint(a, b)
        try:
            return from_flint(left.solve(right))
        except ZeroDivisionError:
            return full(b.shape, Undefined("a singular matrix") if type(left) is fmpq_mat else UNKNOWN)
    if type(top) is Dual:
        (a, da), (b, db) = split(top, a), split(top, b)
        x = solve(a, b)
        return each(top.join, x, solve(a, db - da @ x))
    if type(top) is Complex:
        parts = solve(np.block([[a.real, -a.imag], [a.imag, a.real]]), np.vstack([b.real, b.imag]))
        return each(complex_from, parts[:n], parts[n:])
    return full(b.shape, top if type(top) is Undefined else UNKNOWN)


@on_matrices
def inv(a: Any) -> Any:
    return solve(a, identity(len(a)))


@on_matrices
def cholesky(a: Any, *, upper: bool = False) -> Any:
    """As L√D from A = LDLᴴ, which stays rational up to the last step."""
    n = require_square(a)
    rest, factor = (a.conj().T if upper else a).copy(), full((n, n), ZERO)
    for j in range(n):
        pivot, column = rest[j, j].real, rest[j:, j]
        if not pivot > 0:
            return full((n, n), Undefined("the Cholesky factor of a matrix that is not positive definite"))
        factor[j:, j] = column / np.sqrt(pivot)
        rest[j + 1 :, j + 1 :] -= np.outer(column[1:], column[1:].conj() / pivot)
    return factor.conj().T if upper else factor


@on_matrices
def matrix_power(a: Any, n: Any) -> Any:
    n = operator.index(n)
    result, square = identity(require_square(a)), inv(a) if n < 0 else a
    for bit in bin(abs(n))[2:]:
        result = result @ result @ square if bit == "1" else result @ result
    return result


def _independent_columns(a: Any) -> list[int] | None:
    """Columns that span the rest, or None unless the matrix is rational."""
    if type(highest(a)) is not Real or not all(x.is_rational for x in objects(a).flat):
        return None
    reduced, rank = fmpq_mat(*a.shape, [x.value for x in objects(a).flat]).rref()
    return [next(j for j, x in enumerate(row) if x != 0) for row in reduced.tolist()[:rank]]


@on_matrices
def matrix_rank(a: Any) -> Any:
    columns = _independent_columns(a)
    return lift(int(np.sum(np.linalg.svdvals(a) > 0)) if columns is None else len(columns))


@on_matrices
def pinv(a: Any) -> Any:
    columns = _independent_columns(a)
    if columns is not None and len(columns) < min(a.shape):
        if not columns:
            return a.T.copy()
        left_inverse = pinv(a[:, columns])
        return pinv(left_inverse @ a) @ left_inverse
    adjoint = a.conj().T
    return solve(adjoint @ a, adjoint) if a.shape[0] >= a.shape[1] else solve(a @ adjoint, a).conj().T


def lstsq(a: Any, b: Any, rcond: Any = None) -> tuple[Any, Any, Any, Any]:
    a = to_exact(a)
    x, rank = pinv(a) @ b, matrix_rank(a)
    residuals = np.atleast_1d(np.sum(squared_modulus(b - a @ x), axis=0))
    return x, residuals if len(a) > rank == a.shape[1] else residuals[:0], rank, np.linalg.svdvals(a)


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = np.atleast_1d(to_exact(x))
    if ord is None or isinstance(ord, str) and ord == "fro":  # noqa: RUF021
        return np.sqrt(np.sum(squared_modulus(x), axis=axis, keepdims=keepdims))
    axes = tuple(range(x.ndim)) if axis is None else tuple(np.atleast_1d(axis))
    if len(axes) == 1:
        return _vector_norm(x, ord, {"axis": axes[0], "keepdims": keepdims})
    result = _matrix_norm(np.moveaxis(x, axes, (-2, -1)), ord)
    return np.expand_dims(result, axes) if keepdims else result


def _vector_norm(x: Any, order: Any, along: dict[str, Any]) -> Any:
    if abs(order) == math.inf:
        return (np.max if order > 0 else np.min)(abs(x), **along)
    if order == 0:
        return to_exact(np.sum(x != 0, **along))
    powers = squared_modulus(x) if is_complex(x) and order == 2 else abs(x) ** order
    return np.sum(powers, **along) ** (ONE / order)


def _matrix_norm(a: Any, order: Any) -> Any:
    if isinstance(order, str) and order == "nuc":
        return np.linalg.svdvals(a).sum(axis=-1)
    if isinstance(order, str) or abs(order) not in (1, 2, math.inf):
        raise StatementError(f"np.linalg.norm has no ord={order!r} for a matrix.")
    sizes = np.linalg.svdvals(a) if abs(order) == 2 else abs(a).sum(axis=-2 if abs(order) == 1 else -1)
    return (np.max if order > 0 else np.min)(sizes, axis=-1)


FUNCTIONS.update({np.matmul: matmul, np.dot: dot, np.linalg.multi_dot: lambda ms: functools.reduce(dot, ms)})
FUNCTIONS.update(
    {
        getattr(np.linalg, function.__name__): function
        for function in (det, slogdet, solve, inv, cholesky, matrix_power, matrix_rank, pinv, lstsq, norm)
    }
)
