"""What the functions of matrices share: the way to FLINT's matrices and back, and stacks."""

import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import numpy as np
from flint import acb, acb_mat, arb, arb_mat, fmpq, fmpq_mat

from identities.annotations import Array
from identities.arithmetic.arrays import as_exact, each, entries, shaped, wrap
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import UNKNOWN, ZERO, Complex, Dual, Number, Real, Undefined, metered
from identities.errors import StatementError

FlintMatrix: TypeAlias = fmpq_mat | arb_mat | acb_mat

_RATIONAL_MATRIX_BITS_PER_BIT = 64
"""A matrix stays rational while its size times its longest entry is at most this many times the precision."""
_BIT_OPERATIONS_PER_WORK = 2000
_BALL_OPERATIONS_PER_WORK = 8
"""Inside FLINT, where Python costs nothing."""

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


def highest(*arrays: Array) -> Number:
    """The entry of the highest rank, which says what kind of arithmetic the arrays need."""
    return max((x for a in arrays for x in entries(a).flat), key=lambda x: x.rank, default=ZERO)


def beyond_reach(top: Number) -> Number:
    """Each entry of a result that cannot be worked out for matrices whose `highest` entry is this."""
    return top if type(top) is Undefined else UNKNOWN


def values_and_slopes(top: Dual, a: Array) -> tuple[Array, Array]:
    return each(lambda x: top.split(x)[0], a), each(lambda x: top.split(x)[1], a)


def identity(n: int) -> Array:
    return as_exact(np.eye(n, dtype=int))


def adjoint(a: Array) -> Array:
    return a.conj().T


def frobenius(matrix: acb_mat) -> arb:
    """An upper bound on that norm."""
    return sum((x.abs_upper() ** 2 for x in matrix.entries()), arb(0)).upper().sqrt()


def real_form(a: Array) -> Array:
    """A complex matrix with [[x, −y], [y, x]] for each entry x + iy. A real one stays as it is."""
    if type(highest(a)) is not Complex:
        return a
    form = np.empty((2 * a.shape[0], 2 * a.shape[1]), dtype=object)
    form[::2, ::2] = form[1::2, 1::2] = entries(a.real)
    form[1::2, ::2], form[::2, 1::2] = entries(a.imag), entries(-a.imag)
    return wrap(form)


def as_rational_matrix(a: Array) -> fmpq_mat | None:
    items = list(entries(a).flat)
    if not all(type(x) is Real and x.is_rational for x in items):
        return None
    return fmpq_mat(a.shape[0], a.shape[1], [x.value for x in items])


def to_flint(*matrices: Array) -> list[Any]:
    """Matrices of `Real`s, all in the narrowest `FlintMatrix` that holds them. Long rationals go over to balls."""
    values = [[x.value for x in entries(a).flat] for a in matrices]
    types = {type(x) for items in values for x in items}
    n, evaluation = max(max(a.shape) for a in matrices), current()
    kind: type[FlintMatrix] = acb_mat if any(issubclass(each_type, acb) for each_type in types) else arb_mat
    if types <= {fmpq}:
        bits = max((x.height_bits() for items in values for x in items), default=0)
        if bits * n <= _RATIONAL_MATRIX_BITS_PER_BIT * evaluation.options.precision:
            kind = fmpq_mat
            evaluation.meter.spend(n**3 * bits // _BIT_OPERATIONS_PER_WORK)
    evaluation.meter.spend_at_precision(n**3 // _BALL_OPERATIONS_PER_WORK)
    return [kind(a.shape[0], a.shape[1], items) for a, items in zip(matrices, values, strict=True)]


def to_complex_flint(a: Array) -> acb_mat:
    return acb_mat(a.shape[0], a.shape[1], [acb(x.real.ball, x.imag.ball) for x in entries(a).flat])


def is_continued(a: Array) -> bool:
    return any(part.is_continued for x in entries(a).flat for part in (x.real, x.imag))


def from_flint(matrix: FlintMatrix) -> Array:
    evaluation = current()
    return wrap(shaped([metered(x, evaluation) for x in matrix.entries()], (matrix.nrows(), matrix.ncols())))


def on_matrices(
    function: Callable[Concatenate[Array, Parameters], Returned],
) -> Callable[Concatenate[object, Parameters], Returned]:
    """Let a function of a matrix take a stack of them, as NumPy's do."""

    @functools.wraps(function)
    def stacked(given: object, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Any:
        a = as_exact(given)
        if a.ndim < 2:
            raise StatementError(f"{function.__name__.lstrip('_')} needs a matrix, not the shape {a.shape}.")
        if a.ndim == 2:
            return function(a, *args, **kwargs)
        results = [stacked(matrix, *args, **kwargs) for matrix in a]
        if results and isinstance(results[0], tuple):
            return type(results[0])(*map(np.stack, zip(*results, strict=True)))
        return np.stack(results)

    return stacked


def require_square(a: Array) -> int:
    if a.shape[0] != a.shape[1]:
        raise StatementError(f"A square matrix is needed here, not the shape {a.shape}.")
    return len(a)
