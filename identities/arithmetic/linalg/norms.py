"""Norms of vectors and matrices, and the condition number."""

from collections.abc import Callable

import numpy as np

from identities.annotations import Array
from identities.arithmetic.arrays import Axis, Exact, as_exact
from identities.arithmetic.conversion import Floats, as_number
from identities.arithmetic.functions.routines import is_complex, squared_modulus
from identities.arithmetic.linalg.factorisations import inv
from identities.arithmetic.linalg.spectra import svdvals
from identities.arithmetic.numbers import INFINITY, ONE, Infinity, Number, as_index
from identities.errors import StatementError

_Order = Number | int
_LAST_TWO = (-2, -1)


def norm(x: object, ord: _Order | str | None = None, axis: Axis = None, keepdims: bool = False) -> Exact:
    values = as_exact(x)
    if ord is None or (isinstance(ord, str) and ord == "fro"):
        return np.sqrt(np.sum(squared_modulus(values), axis=axis, keepdims=keepdims))
    axes = tuple(range(values.ndim)) if axis is None else tuple(np.atleast_1d(axis))
    if len(axes) == 1 and not isinstance(ord, str):
        return _vector_norm(values, ord, axes[0], keepdims)
    result = _matrix_norm(np.moveaxis(values, axes, _LAST_TWO), ord)
    return np.expand_dims(result, axes) if keepdims else result


def _is_infinite(order: _Order) -> bool:
    return type(as_number(order, Floats.BINARY)) is Infinity


def _vector_norm(x: Array, order: _Order, axis: int, keepdims: bool) -> Exact:
    if _is_infinite(order):
        return (np.max if order > 0 else np.min)(abs(x), axis=axis, keepdims=keepdims)
    if order == 0:
        return as_exact(np.sum(x != 0, axis=axis, keepdims=keepdims))
    if order < 0:  # An entry of 0 makes the sum infinite, and the norm 0.
        sizes = abs(x)
        powers = np.where(sizes == 0, as_exact(INFINITY), sizes ** as_exact(order))
        return np.sum(powers, axis=axis, keepdims=keepdims) ** (ONE / order)
    powers = squared_modulus(x) if is_complex(x) and order == 2 else abs(x) ** as_exact(order)
    return np.sum(powers, axis=axis, keepdims=keepdims) ** (ONE / order)


def _matrix_norm(a: Array, order: _Order | str) -> Array:
    if isinstance(order, str) and order == "nuc":
        return svdvals(a).sum(axis=-1)
    if isinstance(order, str) or not (_is_infinite(order) or abs(order) in (1, 2)):
        raise StatementError(f"np.linalg.norm has no ord={order!r} for a matrix.")
    if abs(order) == 2:
        sizes = svdvals(a)
    elif abs(order) == 1:
        sizes = abs(a).sum(axis=-2)
    else:
        sizes = abs(a).sum(axis=-1)
    return (np.max if order > 0 else np.min)(sizes, axis=-1)


def cond(a: object, p: _Order | str | None = 2) -> Exact:
    if p is None or p == 2:
        return norm(a, 2, _LAST_TWO) / norm(a, -2, _LAST_TWO)
    return norm(a, p, _LAST_TWO) * norm(inv(a), p, _LAST_TWO)


def vector_norm(x: object, *, axis: int | None = None, ord: _Order = 2) -> Exact:
    return norm(np.ravel(as_exact(x)), ord) if axis is None else norm(x, ord, as_index(axis))


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.linalg.norm: norm,
    np.linalg.vector_norm: vector_norm,
    np.linalg.matrix_norm: lambda x, *, keepdims=False, ord="fro": norm(x, ord, _LAST_TWO, keepdims),
    np.linalg.cond: cond,
}
