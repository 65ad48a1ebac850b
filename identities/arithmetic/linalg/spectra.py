"""Eigenvalues of Hermitian matrices, and singular values. Repeated ones need no special care."""

import functools
import math
from typing import Any, NamedTuple, NoReturn

import numpy as np
from flint import acb_mat, arb, fmpq, fmpq_mat

from identities.arithmetic.arrays import FUNCTIONS, UNSUPPORTED, each, objects, to_exact
from identities.arithmetic.evaluation import state
from identities.arithmetic.functions.routines import full
from identities.arithmetic.linalg.factorisations import (
    det,
    highest,
    identity,
    is_continued,
    on_matrices,
    require_square,
    split,
    to_complex_flint,
)
from identities.arithmetic.numbers import ONE, UNKNOWN, Complex, Dual, Real, Undefined
from identities.errors import StatementError


def _frobenius(matrix: Any) -> Any:
    return sum((x.abs_upper() ** 2 for x in matrix.entries()), arb(0)).upper().sqrt()


def _enclose(a: Any) -> list[Real]:
    """Kahan's residual bound: in order, each eigenvalue is within √2 ‖AQ − QD‖ ‖Q⁻¹‖ of its entry of the diagonal D."""
    n, matrix = len(a), to_complex_flint(a)
    state.spend_at_precision(n**3 + 30 * n**2)
    if not all(x.is_finite() for x in matrix.entries()):
        return [UNKNOWN] * n
    values, vectors = matrix.mid().eig(right=True, algorithm="approx")
    centres, vectors = [x.real.mid() for x in values], vectors.mid()
    diagonal = acb_mat(n, n, [centres[i] if i == j else 0 for i in range(n) for j in range(n)])
    radius = 2 * _frobenius(matrix * vectors - vectors * diagonal) * _frobenius(vectors.inv(nonstop=True))
    return [Real(centre + arb(0, radius)) for centre in sorted(centres)] if radius.is_finite() else [UNKNOWN] * n


def _rational_where_possible(a: Any, balls: list[Real]) -> list[Real]:
    """A rational eigenvalue is a multiple of 1/(the common denominator), and an exact rank confirms it."""
    entries = list(objects(a).flat)
    if not all(type(x) is Real and x.is_rational for x in entries):
        return balls
    n = len(a)
    integers, denominator = fmpq_mat(n, n, [x.value for x in entries]).numer_denom()
    nearby = [(ball.value * denominator).unique_fmpz() for ball in balls]
    unit = type(integers)(np.eye(n, dtype=int).tolist())
    found = {int(k) for k in nearby if k is not None and n - (integers - unit * k).rank() == nearby.count(k)}
    isolated = all(ball.value.rad() * denominator < 0.25 for ball in balls)
    return [
        Real(fmpq(k, denominator)) if isolated and k is not None and int(k) in found else ball
        for k, ball in zip(nearby, balls, strict=True)
    ]


@on_matrices
def eigvalsh(a: Any, UPLO: str = "L") -> Any:
    n = require_square(a)
    strict = np.tril(a, -1) if UPLO == "L" else np.triu(a, 1)
    a = strict + strict.conj().T + np.diag(np.diag(a).real)
    top = highest(a)
    if type(top) is Dual:
        # A simple root λ of the characteristic polynomial p moves at the rate −(∂p/∂ε)(λ) / p′(λ).
        values = eigvalsh(split(top, a)[0])
        rates = [
            -top.split(det(x * identity(n) - a))[1].real / math.prod(x - np.delete(values, i), start=ONE)
            for i, x in enumerate(values)
        ]
        return each(top.join, values, [UNKNOWN if type(rate) is Undefined else rate for rate in rates])
    if type(top) in (Real, Complex) and not is_continued(a):
        return to_exact(_rational_where_possible(a, _enclose(a)))
    return full(n, top if type(top) is Undefined else UNKNOWN)


@on_matrices
def svdvals(a: Any) -> Any:
    adjoint = a.conj().T
    return np.sqrt(eigvalsh(adjoint @ a if a.shape[0] >= a.shape[1] else a @ adjoint))[::-1]


class _Vectors:
    """Stands for eigenvectors or singular vectors, which are not unique and so have no enclosure."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise StatementError(UNSUPPORTED.format("Computing eigenvectors or singular vectors"))

    __getattr__ = __getitem__ = __array_ufunc__ = __array_function__ = __matmul__ = __mul__ = _refuse


class Svd(NamedTuple):
    U: Any
    S: Any
    Vh: Any


class Eigh(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    return Svd(_Vectors(), svdvals(a), _Vectors()) if compute_uv else svdvals(a)


def cond(a: Any, p: Any = 2) -> Any:
    size = functools.partial(np.linalg.norm, ord=2 if p is None else p, axis=(-2, -1))
    return size(a) / size(a, ord=-2) if p in (None, 2) else size(a) * size(np.linalg.inv(a))


FUNCTIONS.update(
    {
        np.linalg.eigvalsh: eigvalsh,
        np.linalg.eigh: lambda a, UPLO="L": Eigh(eigvalsh(a, UPLO), _Vectors()),
        np.linalg.svd: svd,
        np.linalg.svdvals: svdvals,
        np.linalg.cond: cond,
    }
)
