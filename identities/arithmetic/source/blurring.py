"""Carries the error of approximate floats through a claim's own arithmetic, so that cancellation refutes nothing."""

import math
import operator
import sys
from collections.abc import Iterable
from typing import Any

from identities.arithmetic.conversion import FLOAT_ACCURACY, Blurred, Written
from identities.arithmetic.source.written import Operation

_NOTICEABLE = 8
"""An error is kept once it is this many times what any approximate float is granted."""


def _error_of(x: float) -> float:
    if isinstance(x, Blurred):
        return x.error
    is_approximate = isinstance(x, float) and not isinstance(x, Written)
    return abs(float(x)) * (FLOAT_ACCURACY if is_approximate else sys.float_info.epsilon)


def _propagated(op: Operation, a: float, b: float, result: float) -> float:
    """To first order."""
    error_a, error_b, size_a, size_b = _error_of(a), _error_of(b), abs(float(a)), abs(float(b))
    if op in (operator.add, operator.sub):
        return error_a + error_b
    if op is operator.mul:
        return size_a * error_b + size_b * error_a + error_a * error_b
    if op is operator.truediv:
        return (error_a + abs(result) * error_b) / (size_b - error_b) if size_b > error_b else math.inf
    if op is operator.pow and isinstance(a, Blurred):
        return 2 * size_b * abs(result) * error_a / size_a if size_a > 2 * size_b * error_a else math.inf
    return 0


def with_error(op: Operation, a: object, b: object, result: object) -> object:
    """The result of an operator, as `Blurred` if it is a double that has lost digits."""
    if not (isinstance(a, int | float) and isinstance(b, int | float) and isinstance(result, float)):
        return result
    if isinstance(result, Written) or not math.isfinite(result):
        return result
    return _blurred(result, _propagated(op, a, b, float(result)))


def blurring_sum(items: Iterable[Any], /, start: Any = 0) -> object:
    terms = list(items)
    total = sum(terms, start)
    if isinstance(total, float) and not isinstance(total, Written) and math.isfinite(total):
        return _blurred(total, sum(map(_error_of, [start, *terms])))
    return total


def _blurred(result: float, error: float) -> float:
    if not error > _NOTICEABLE * FLOAT_ACCURACY * abs(result):
        return result
    blurred = Blurred(result)
    blurred.plain, blurred.error = result, error
    return blurred
