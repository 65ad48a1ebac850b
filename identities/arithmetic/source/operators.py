"""Python's operators on plain operands, made exact: 1 / 3 keeps its value, and integers do not wrap round."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from identities.arithmetic.arrays import as_exact, check_broadcast
from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import check_length, current
from identities.arithmetic.linalg.products import check_product
from identities.arithmetic.source.blurring import with_error
from identities.arithmetic.source.contents import Contents, contents
from identities.arithmetic.source.written import Operation, as_plain, both_ways, operate

_BITS_PER_WORK = 2048
"""Of the result of a product or power of plain integers."""
_SHADOW_TOLERANCE = 1e-9

_DIVISIONS = (operator.truediv, operator.itruediv)
_POWERS = (operator.pow, operator.ipow)
_PRODUCTS = (operator.mul, operator.imul)
_SHIFTS = (operator.lshift, operator.ilshift)
_MATRIX_PRODUCTS = (operator.matmul, operator.imatmul)

NOT_IN_PLACE: dict[Operation, Operation] = {
    getattr(operator, f"i{name}"): getattr(operator, name)
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "lshift")
}


def on_plain_operands(op: Operation, a: Any, b: Any) -> Any:
    """Neither operand is an exact number or array."""
    if isinstance(a, int | np.integer | np.bool_) and isinstance(b, int | np.integer | np.bool_):
        return _on_integers(op, a, b)
    if op in _PRODUCTS:
        check_repetition(a, b)
    if not (isinstance(a, np.ndarray) or isinstance(b, np.ndarray)):
        if isinstance(a, float | complex) or isinstance(b, float | complex):
            return with_error(NOT_IN_PLACE.get(op, op), a, b, operate(op, a, b))
        return op(a, b)
    if op not in _MATRIX_PRODUCTS:
        check_broadcast(a, b)
    elif isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        check_product(a, b)
    held = contents((a, b))
    if held is Contents.INTEGERS and _is_of_integers(a) and _is_of_integers(b):
        return _on_integer_arrays(op, a, b)
    if held is Contents.EXACT:  # A plain array of objects.
        return op(a, b)
    return operate(op, a, b)


def check_repetition(a: object, b: object) -> None:
    """For `[x] * n`."""
    for sequence, count in ((a, b), (b, a)):
        if isinstance(sequence, list | tuple | str) and hasattr(count, "__index__"):
            check_length(len(sequence) * operator.index(count), "the length of a repeated sequence")


def _on_integers(op: Operation, a: Any, b: Any) -> Any:
    if isinstance(a, np.bool_) and isinstance(b, np.bool_) and op not in _DIVISIONS:
        return op(a, b)  # Their sum is "or".
    m, n = int(a), int(b)
    if op in _DIVISIONS or (op in _POWERS and n < 0):
        return both_ways(lambda: op(a, b) if op in _DIVISIONS else op(m, n), op(as_number(m), as_number(n)))
    if op in _POWERS and abs(m) > 1:
        _pay_for_bits(m.bit_length() * n)
    elif op in _PRODUCTS:
        _pay_for_bits(m.bit_length() + n.bit_length())
    elif op in _SHIFTS:
        _pay_for_bits(n)
    return op(m, n)


def _pay_for_bits(bits: int) -> None:
    if bits > _BITS_PER_WORK:
        check_length(bits, "the length of an integer")
        current().meter.spend(bits // _BITS_PER_WORK)


def _is_of_integers(x: object) -> bool:
    return isinstance(x, int | np.integer | np.bool_ | np.ndarray | list | tuple) and np.asarray(x).dtype.kind in "biuO"


def _on_integer_arrays(op: Operation, a: Any, b: Any) -> Any:
    pure = NOT_IN_PLACE.get(op, op)
    if integer_result(pure, (a, b), is_growing=pure in _SHIFTS) is None:
        return pure(as_exact(a), b)
    return op(a, b)


def integer_result(function: Callable[..., Any], data: Sequence[object], is_growing: bool) -> Any | None:
    """What a function of integer arrays gives, if that is integers and none of them has wrapped round.

    That is checked in floats. `is_growing` says whether a function that takes no floats could wrap round.
    """
    try:
        result = function(*map(as_plain, data))
    except (OverflowError, TypeError, ValueError):  # Past 64 bits, or a negative power. Any other cause comes up again.
        return None
    kind = np.asarray(result).dtype.kind if isinstance(result, int | np.generic | np.ndarray) else "f"
    if kind == "b":
        return result
    if kind not in "iu":
        return None
    try:
        shadow = function(*(np.asarray(x, dtype=float) for x in data))
    except (TypeError, ValueError):  # It takes only integers.
        return None if is_growing else result
    return result if np.allclose(result, shadow, rtol=_SHADOW_TOLERANCE, atol=0) else None
