"""Products of vectors and matrices."""

import functools
import math
from collections.abc import Callable

import numpy as np

from identities.annotations import Array
from identities.arithmetic.arrays import Exact, as_exact, entries
from identities.arithmetic.evaluation import check_length
from identities.arithmetic.linalg.matrices import from_flint, highest, to_flint
from identities.arithmetic.numbers import Real
from identities.errors import StatementError, unsupported

_MIN_FLINT_PRODUCT = 64
"""Multiplications below which converting to FLINT's matrices costs more than it saves."""


def check_product(a: Array, b: Array) -> None:
    """Refuse a matrix product whose result would be past the limit on size."""
    if a.ndim > 1 and b.ndim > 1:
        stacks = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        check_length(math.prod(stacks) * a.shape[-2] * b.shape[-1], "the size of an array")


def matmul(a: Array, b: Array) -> Exact:
    check_product(a, b)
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


def _einsum_size(subscripts: str, shapes: list[tuple[int, ...]]) -> int:
    """Of the result, leaving out the axes that an ellipsis stands for."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    lengths: dict[str, int] = {}
    for labels, shape in zip(inputs.split(","), shapes, strict=False):
        first, _, last = labels.partition("...")
        lengths |= dict(zip(first, shape, strict=False)) | dict(zip(last[::-1], shape[::-1], strict=False))
    return math.prod(n for label, n in lengths.items() if (label in output if arrow else inputs.count(label) == 1))


def vecdot(a: object, b: object, *, axis: int = -1) -> Exact:
    left, right = (np.moveaxis(as_exact(x), axis, -1) for x in (a, b))
    return np.sum(np.conjugate(left) * right, axis=-1)


def einsum(subscripts: str, *operands: object, optimize: object = False) -> Exact:
    if not isinstance(subscripts, str):
        raise StatementError(unsupported("np.einsum with lists for subscripts"))
    check_length(_einsum_size(subscripts, [entries(x).shape for x in operands]), "the size of an array")
    # The result may be a view of an operand, or hold the plain 0 from which NumPy starts a sum.
    return as_exact(np.einsum(subscripts, *map(entries, operands)))


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.matmul: matmul,
    np.linalg.matmul: lambda a, b: matmul(as_exact(a), as_exact(b)),
    np.vecdot: vecdot,
    np.linalg.vecdot: vecdot,
    np.dot: dot,
    np.vdot: vdot,
    np.einsum: einsum,
    np.linalg.multi_dot: lambda arrays: functools.reduce(dot, arrays),
}
