"""The relations that a claim returns, and its premises."""

import enum
import math
import numbers
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from identities.annotations import Array, Numbers, RealNumber
from identities.arithmetic.arrays import as_exact, has_exact
from identities.arithmetic.comparison import COMPLEX_ORDER
from identities.arithmetic.conversion import Floats, as_number
from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.routines import is_complex
from identities.arithmetic.numbers import Number
from identities.errors import Rejected, StatementError


class Comparison(enum.Enum):
    EQUAL = "equal", "="
    AT_MOST = "at_most", "≤"
    LESS = "less", "<"
    AT_LEAST = "at_least", "≥"
    GREATER = "greater", ">"
    CLOSE = "close", "≈"

    def __init__(self, function_name: str, symbol: str) -> None:
        self.function_name = function_name
        self.symbol = symbol
        self.is_inequality = symbol in ("≤", "<", "≥", ">")
        self.is_strict = symbol in ("<", ">")
        self.is_left_larger = symbol in ("≥", ">")


_OPERATORS: dict[Comparison, Callable[[Any, Any], Any]] = {
    Comparison.EQUAL: operator.eq,
    Comparison.AT_MOST: operator.le,
    Comparison.LESS: operator.lt,
    Comparison.AT_LEAST: operator.ge,
    Comparison.GREATER: operator.gt,
}


class Tolerance(NamedTuple):
    relative: Number
    absolute: Number

    def allowance(self, exact: Number) -> Number:
        return self.absolute + self.relative * abs(exact)


@dataclass(frozen=True)
class Relation:
    """What `equal`, `at_most` and their kin return: two sides of one shape, and how they are claimed to compare."""

    comparison: Comparison
    left: Array
    right: Array
    tolerance: Tolerance | None = None
    """For `close`."""

    def __bool__(self) -> bool:
        """For `assert equal(a, b)`, and `and` or `or` between relations."""
        if self.tolerance is None:
            return bool(np.all(_OPERATORS[self.comparison](self.left, self.right)))
        pairs = zip(self.left.flat, self.right.flat, strict=True)
        return all(abs(computed - exact) <= self.tolerance.allowance(exact) for computed, exact in pairs)


def _relate(comparison: Comparison, a: object, b: object, tolerance: Tolerance | None = None) -> Relation:
    may_stay_floats = current().is_probe and tolerance is None
    if may_stay_floats and isinstance(a, float) and isinstance(b, float | int):  # The search's usual case, kept quick.
        return Relation(comparison, np.array(a, dtype=float), np.array(b, dtype=float))
    name = comparison.function_name
    if any(isinstance(side, Relation) or side is None for side in (a, b)):
        raise StatementError(f"{name}() relates numbers or arrays, but got {a!r} and {b!r}.")
    if may_stay_floats and not has_exact((a, b)):
        left, right = np.array(a), np.array(b)
    else:
        left, right = np.array(as_exact(a), dtype=object), np.array(as_exact(b), dtype=object)
        if comparison.is_inequality and (is_complex(left) or is_complex(right)):
            raise StatementError(f"{name}() got a complex side. {COMPLEX_ORDER}")
    if left.shape != right.shape:
        _check_shapes(name, left.shape, right.shape)
        left, right = np.broadcast_arrays(left, right)
    return Relation(comparison, left, right, tolerance)


def _check_shapes(name: str, *shapes: tuple[int, ...]) -> None:
    """One side may be repeated to fit the other. Stretching both, as a column against a row, is usually a slip."""
    small, large = sorted(shapes, key=lambda shape: (len(shape), math.prod(shape)))
    kept_dimensions = len(small) == len(large) > 1 and all(m in (1, n) for m, n in zip(small, large, strict=True))
    if not (kept_dimensions or large[len(large) - len(small) :] == small):
        raise StatementError(
            f"{name}() got sides of different shapes, {shapes[0]} and {shapes[1]}: reshape one, "
            "or give the arguments the same size name."
        )


def equal(a: Numbers, b: Numbers) -> Relation:
    """a = b"""
    return _relate(Comparison.EQUAL, a, b)


def at_most(a: Numbers, b: Numbers) -> Relation:
    """a ≤ b"""
    return _relate(Comparison.AT_MOST, a, b)


def less(a: Numbers, b: Numbers) -> Relation:
    """a < b"""
    return _relate(Comparison.LESS, a, b)


def at_least(a: Numbers, b: Numbers) -> Relation:
    """a ≥ b"""
    return _relate(Comparison.AT_LEAST, a, b)


def greater(a: Numbers, b: Numbers) -> Relation:
    """a > b"""
    return _relate(Comparison.GREATER, a, b)


def _tolerance(name: str, given: Any) -> Number:
    if not (isinstance(given, numbers.Real | Number) and not given < 0 and given < math.inf):
        raise StatementError(f"close({name}={given!r}) needs one finite number, at least 0.")
    return as_number(given, Floats.BINARY)


def close(computed: Numbers, exact: Numbers, *, rtol: RealNumber, atol: RealNumber = 0) -> Relation:
    """|computed − exact| ≤ atol + rtol·|exact|, where `computed` is floating-point code's result, taken as it is."""
    tolerance = Tolerance(_tolerance("rtol", rtol), _tolerance("atol", atol))
    current().findings.note_float_code()
    return _relate(Comparison.CLOSE, as_exact(computed, Floats.BINARY), exact, tolerance)


def assume(condition: bool | np.bool_ | Relation | Array) -> None:
    """State a premise. An input at which `condition`, or any element of it, is false does not count."""
    if not (np.all(condition) if isinstance(condition, np.ndarray) else condition):
        raise Rejected
