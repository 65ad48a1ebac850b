"""Products of vectors and matrices."""

import functools
from collections.abc import Callable

import numpy as np

from identities.annotations import Array
from identities.arithmetic.arrays import Exact, as_exact, entries
from identities.arithmetic.linalg.matrices import from_flint, highest, to_flint
from identities.arithmetic.numbers import Real

_MIN_FLINT_PRODUCT = 64
"""Multiplications below which converting to FLINT's matrices costs more than it saves."""


def matmul(a: Array, b: Array) -> Exact:
    is_large = a.ndim == b.ndim == 2 and len(b) == a.shape[1] and a.size * b.shape[1] >= _MIN_FLINT_PRODUCT
    if is_large and type(highest(a, b)) is Real:
        left, right = to_flint(a, b)
        return from_flint(left * right)
    return as_exact(np.matmul(entries(a), entries(b)))


def dot(a: object, b: object) -> Exact:
    left, right = as_exact(a), as_exact(b)
    return matmul(left, right) if left.ndim == right.ndim == 2 else as_exact(np.dot(entries(left), entries(right)))


def vdot(a: object, b: object) -> Exact:
    return np.sum(np.conjugate(np.ravel(as_exact(a))) * np.ravel(as_exact(b)))


def einsum(subscripts: str, *operands: object, optimize: object = False) -> Exact:
    # The result may be a view of an operand, or hold the plain 0 from which NumPy starts a sum.
    return as_exact(np.einsum(subscripts, *map(entries, operands)))


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.matmul: matmul,
    np.dot: dot,
    np.vdot: vdot,
    np.einsum: einsum,
    np.linalg.multi_dot: lambda arrays: functools.reduce(dot, arrays),
}
