"""The functions of `scipy.linalg` that have an exact version."""

from collections.abc import Callable

import numpy as np
import scipy.linalg
from flint import acb_mat, arb_mat, fmpq_mat

from identities.annotations import Array
from identities.arithmetic.arrays import as_exact, each
from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.builders import full
from identities.arithmetic.linalg import factorisations
from identities.arithmetic.linalg.decompositions import eigh
from identities.arithmetic.linalg.matrices import (
    adjoint,
    beyond_reach,
    frobenius,
    from_flint,
    highest,
    identity,
    on_matrices,
    real_form,
    require_square,
    to_complex_flint,
    to_flint,
    values_and_slopes,
)
from identities.arithmetic.numbers import UNKNOWN, ZERO, Complex, Dual, Infinity, Real, Undefined, complex_from
from identities.errors import StatementError, unsupported

_PRODUCTS_IN_EXP = 25
"""About so many matrix products go into FLINT's series, and one more for each bit of the norm."""
_LARGEST_EXPONENT = 1e30
"""Past this norm the exponential is left unknown."""


@on_matrices
def expm(A: Array) -> Array:
    n, top = require_square(A), highest(A)
    if type(top) is Dual:  # The slope is a block of the exponential of a larger matrix.
        value, slope = values_and_slopes(top, A)
        both = expm(np.block([[value, slope], [full((n, n), ZERO), value]]))
        return each(top.join, both[:n, :n], both[:n, n:])
    if type(top) is Complex and all(type(x.real) is type(x.imag) is Real for x in A.flat):
        parts = expm(real_form(A))
        return each(complex_from, parts[::2, ::2], parts[1::2, ::2])
    if type(top) is not Real:
        return full(A.shape, beyond_reach(top))
    (matrix,) = to_flint(A)
    norm = frobenius(acb_mat(matrix) if not isinstance(matrix, fmpq_mat) else to_complex_flint(A))
    if not norm < _LARGEST_EXPONENT:
        return full(A.shape, UNKNOWN)
    current().meter.spend_at_precision(n**3 * (_PRODUCTS_IN_EXP + int(float(norm)).bit_length()) // 8)
    return from_flint((arb_mat(matrix) if isinstance(matrix, fmpq_mat) else matrix).exp())


@on_matrices
def sqrtm(A: Array) -> Array:
    """Of a Hermitian matrix with no negative eigenvalue."""
    require_square(A)
    top = highest(A)
    if type(top) in (Undefined, Infinity):
        return full(A.shape, beyond_reach(top))
    if type(top) is Dual:  # The slope X solves RX + XR = A′.
        value, slope = values_and_slopes(top, A)
        root, unit = sqrtm(value), identity(len(A))
        rates = np.linalg.solve(np.kron(root, unit) + np.kron(unit, root.T), slope.ravel()).reshape(A.shape)
        return each(top.join, root, each(lambda x: UNKNOWN if type(x) is Undefined else x, rates))
    values, vectors = eigh(A)
    if any(_is_surely_not_zero(x) for x in (A - adjoint(A)).flat) or any(x.sign() == -1 for x in values):
        raise StatementError(unsupported("scipy.linalg.sqrtm of a matrix that is not positive definite"))
    return vectors * np.sqrt(values) @ adjoint(vectors)


def _is_surely_not_zero(x: Real | Complex) -> bool:
    return any(type(part) is Real and bool(part.sign()) for part in (x.real, x.imag))


def cholesky(a: object, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    return factorisations.cholesky(np.atleast_2d(as_exact(a)), upper=not lower)


def solve_triangular(
    a: object,
    b: object,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    matrix = as_exact(a)
    way = {"N": 0, "T": 1, "C": 2}.get(trans, trans) if isinstance(trans, str) else int(trans)
    if matrix.ndim != 2 or np.ndim(as_exact(b)) > 2 or way not in (0, 1, 2):
        raise StatementError(unsupported(f"solve_triangular of the shape {matrix.shape} with trans={trans!r}"))
    matrix = np.tril(matrix) if lower else np.triu(matrix)
    if unit_diagonal:
        matrix[np.diag_indices(require_square(matrix))] = 1
    if way:
        matrix = matrix.T if way == 1 else adjoint(matrix)
    return factorisations.solve(matrix, b)


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    scipy.linalg.expm: lambda A: expm(A),
    scipy.linalg.sqrtm: lambda A: sqrtm(A),
    scipy.linalg.cholesky: cholesky,
    scipy.linalg.solve_triangular: solve_triangular,
}
