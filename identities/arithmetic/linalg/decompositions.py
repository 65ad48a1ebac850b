"""The factorisations that have orthonormal factors: QR, the spectral one and the SVD."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from identities.annotations import Array
from identities.arithmetic.arrays import as_exact, each
from identities.arithmetic.functions.builders import full
from identities.arithmetic.functions.routines import squared_modulus
from identities.arithmetic.linalg.eigenvectors import eigenvectors
from identities.arithmetic.linalg.matrices import adjoint, beyond_reach, highest, identity, on_matrices
from identities.arithmetic.linalg.spectra import as_hermitian, eigvalsh, svdvals
from identities.arithmetic.numbers import UNKNOWN, ZERO, Infinity, Number, Real, Undefined, without_slopes
from identities.errors import StatementError, Unsettled, unsupported


class Qr(NamedTuple):
    Q: Array
    R: Array


class Eigh(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class Svd(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def _is_surely_zero(x: Number) -> bool:
    return all(type(part) is Real and part.sign() == 0 for part in (x.real, x.imag))


def _householder(a: Array) -> Qr:
    """The complete factors, with LAPACK's choice of signs."""
    rows, columns = a.shape
    if any(type(x) in (Undefined, Infinity) for x in a.flat):
        return Qr(full((rows, rows), beyond_reach(highest(a))), full(a.shape, beyond_reach(highest(a))))
    q, r = identity(rows), a.copy()
    for j in range(min(rows, columns)):
        column, head = r[j:, j].copy(), r[j, j]
        squared_length = np.sum(squared_modulus(column))
        is_reduced = all(map(_is_surely_zero, [head.imag, *column[1:]]))
        if not is_reduced and squared_length > 0:
            lead = without_slopes(head).real
            # Either sign is valid, so a ball round 0 leaves nothing to decide.
            diagonal = np.sqrt(squared_length) * (1 if type(lead) is Real and lead.real_ball.mid() < 0 else -1)
            column[0] = head - diagonal
            weight = 1 / (diagonal * column[0])
            r[j:, j + 1 :] += np.outer(column, weight * (column.conj() @ r[j:, j + 1 :]))
            q[:, j:] += np.outer(q[:, j:] @ column, (weight * column).conj())
            r[j, j] = diagonal
        r[j + 1 :, j] = ZERO
    return Qr(q, r)


@on_matrices
def qr(a: Array, mode: str = "reduced") -> Qr | Array:
    if mode not in ("reduced", "complete", "r"):
        raise StatementError(unsupported(f"np.linalg.qr with mode={mode!r}"))
    q, r = _householder(a)
    kept = len(a) if mode == "complete" else min(a.shape)
    return r[:kept] if mode == "r" else Qr(q[:, :kept], r[:kept])


@on_matrices
def eigh(a: Array, UPLO: Literal["L", "U"] = "L") -> Eigh:
    return Eigh(eigvalsh(a, UPLO), eigenvectors(as_hermitian(a, UPLO)))


@on_matrices
def svd(a: Array, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Svd | Array:
    if hermitian:
        raise StatementError(unsupported("np.linalg.svd with hermitian=True"))
    if not compute_uv:
        return svdvals(a)
    if a.shape[0] < a.shape[1]:
        v, values, uh = _tall_svd(adjoint(a), full_matrices)
        return Svd(adjoint(uh), values, adjoint(v))
    return _tall_svd(a, full_matrices)


def _tall_svd(a: Array, is_full: bool) -> Svd:
    """V comes from AᴴA. A takes its columns to those of U, as far as its rank goes, and any others complete them."""
    rows, columns = a.shape
    squares, v = eigh(adjoint(a) @ a)
    squares, v = squares[::-1], v[:, ::-1]
    values, shape = np.sqrt(squares), (rows, rows if is_full else columns)
    if any(type(x) is Undefined for x in squares):
        return Svd(full(shape, highest(squares)), values, adjoint(v))
    try:
        rank = int(np.sum(each(without_slopes, squares) > 0))
        u = a @ v[:, :rank] / values[:rank]
        if rank < shape[1]:
            u = as_exact(np.hstack([u, _householder(u).Q[:, rank : shape[1]]]))
    except Unsettled:  # The values alone may be all that is wanted.
        u = full(shape, UNKNOWN)
    return Svd(u, values, adjoint(v))


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.linalg.qr: qr,
    np.linalg.eigh: eigh,
    np.linalg.svd: svd,
}
