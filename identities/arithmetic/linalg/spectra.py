"""Eigenvalues of Hermitian matrices, and singular values. Repeated ones need no special care."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from flint import acb_mat, arb, fmpq, fmpz_mat

from identities.annotations import Array
from identities.arithmetic.arrays import as_exact, each
from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.builders import full
from identities.arithmetic.linalg.factorisations import det
from identities.arithmetic.linalg.matrices import (
    adjoint,
    as_rational_matrix,
    beyond_reach,
    frobenius,
    highest,
    identity,
    is_continued,
    on_matrices,
    real_form,
    require_square,
    to_complex_flint,
    values_and_slopes,
)
from identities.arithmetic.numbers import ONE, UNKNOWN, Complex, Dual, Number, Real, Undefined

EIGEN_WORK_PER_ENTRY = 30
_ISOLATING_RADIUS = 0.25
"""A narrower ball comes near at most one integer."""


def _enclose(a: Array) -> list[Real]:
    """Kahan's residual bound: in order, each eigenvalue is within √2 ‖AQ − QD‖ ‖Q⁻¹‖ of its entry of the diagonal D."""
    n, matrix = len(a), to_complex_flint(a)
    current().meter.spend_at_precision(n**3 + EIGEN_WORK_PER_ENTRY * n**2)
    if not all(x.is_finite() for x in matrix.entries()):
        return [UNKNOWN] * n
    values, vectors = matrix.mid().eig(right=True, algorithm="approx")
    centres, vectors = [x.real.mid() for x in values], vectors.mid()
    diagonal = acb_mat(n, n, [centres[i] if i == j else 0 for i in range(n) for j in range(n)])
    radius = 2 * frobenius(matrix * vectors - vectors * diagonal) * frobenius(vectors.inv(nonstop=True))
    return [Real(centre + arb(0, radius)) for centre in sorted(centres)] if radius.is_finite() else [UNKNOWN] * n


def _rational_where_possible(a: Array, eigenvalues: list[Real]) -> list[Real]:
    """A rational eigenvalue is a multiple of 1/(the common denominator), and an exact rank confirms it."""
    matrix = as_rational_matrix(real_form(a))
    if matrix is None:
        return eigenvalues
    integers, denominator = matrix.numer_denom()
    if not all(x.real_ball.rad() * denominator < _ISOLATING_RADIUS for x in eigenvalues):
        return eigenvalues
    n, unit = matrix.nrows(), fmpz_mat(np.eye(matrix.nrows(), dtype=int).tolist())
    nearby = [(x.real_ball * denominator).unique_fmpz() for x in eigenvalues]
    result = []
    for k, eigenvalue in zip(nearby, eigenvalues, strict=True):
        if k is not None and n - (integers - unit * k).rank() == nearby.count(k) * n // len(a):
            result.append(Real(fmpq(k, denominator)))
        else:
            result.append(eigenvalue)
    return result


def _with_slopes(top: Dual, a: Array) -> Array:
    """A simple root λ of the characteristic polynomial p moves at the rate −(∂p/∂ε)(λ) / p′(λ)."""
    values = eigvalsh(values_and_slopes(top, a)[0])
    rates: list[Number] = []
    for i, x in enumerate(values):
        rate = -top.split(det(x * identity(len(a)) - a))[1].real / math.prod(x - np.delete(values, i), start=ONE)
        rates.append(UNKNOWN if type(rate) is Undefined else rate)
    return each(top.join, values, rates)


def as_hermitian(a: Array, UPLO: Literal["L", "U"]) -> Array:
    """From its lower or its upper triangle."""
    require_square(a)
    strict = np.tril(a, -1) if UPLO == "L" else np.triu(a, 1)
    return as_exact(strict + strict.conj().T + np.diag(np.diag(a).real))


@on_matrices
def eigvalsh(a: Array, UPLO: Literal["L", "U"] = "L") -> Array:
    n, hermitian = len(a), as_hermitian(a, UPLO)
    top = highest(hermitian)
    if type(top) is Dual:
        return _with_slopes(top, hermitian)
    if type(top) in (Real, Complex) and not is_continued(hermitian):
        return as_exact(_rational_where_possible(hermitian, _enclose(hermitian)))
    return full(n, beyond_reach(top))


@on_matrices
def svdvals(a: Array) -> Array:
    star = adjoint(a)
    return np.sqrt(eigvalsh(star @ a if a.shape[0] >= a.shape[1] else a @ star))[::-1]


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.linalg.eigvalsh: eigvalsh,
    np.linalg.svdvals: svdvals,
}
