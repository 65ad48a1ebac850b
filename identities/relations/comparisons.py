"""The relations that a claim returns. They only record their sides; `checking` decides them."""

import math
import numbers
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from identities.arithmetic.arrays import has_exact, to_exact
from identities.arithmetic.comparison import COMPLEX_ORDER
from identities.arithmetic.evaluation import current_line, state
from identities.arithmetic.functions.routines import is_complex
from identities.arithmetic.numbers import Number, binary_value
from identities.errors import Rejected, StatementError

_AS_BOOL = {"=": operator.eq, "≤": operator.le, "<": operator.lt, "≥": operator.ge, ">": operator.gt}


@dataclass(frozen=True)
class Relation:
    """Two sides of one shape: exact values, or floats during the search."""

    symbol: str
    left: Any
    right: Any
    rtol: Any = 0
    atol: Any = 0

    def __bool__(self) -> bool:
        """For `assert equal(a, b)`, and `and` or `or` between relations."""
        if self.symbol == "≈":
            return bool(np.all(abs(self.left - self.right) <= self.atol + self.rtol * abs(self.right)))
        return bool(np.all(_AS_BOOL[self.symbol](self.left, self.right)))


def _relate(name: str, symbol: str, a: Any, b: Any, *tolerances: Any) -> Relation:
    if state.rough and not tolerances and isinstance(a, float) and isinstance(b, float | int):
        return Relation(symbol, np.float64(a), np.float64(b))  # The search's usual case, kept quick.
    if any(isinstance(side, Relation) or side is None for side in (a, b)):
        raise StatementError(f"{name}() relates numbers or arrays, but got {a!r} and {b!r}.")
    if state.rough and not (tolerances or has_exact((a, b))):
        left, right = np.array(a), np.array(b)
    else:
        left, right = np.array(to_exact(a), dtype=object), np.array(to_exact(b), dtype=object)
        if symbol not in "=≈" and (is_complex(left) or is_complex(right)):
            raise StatementError(f"{name}() got a complex side. {COMPLEX_ORDER}")
    if left.shape != right.shape:
        _check_shapes(name, left.shape, right.shape)
        left, right = np.broadcast_arrays(left, right)
    return Relation(symbol, left, right, *tolerances)


def _check_shapes(name: str, *shapes: tuple[int, ...]) -> None:
    """One side may be repeated to fit the other. Stretching both, as a column against a row, is usually a slip."""
    small, large = sorted(shapes, key=lambda shape: (len(shape), math.prod(shape)))
    kept_dimensions = len(small) == len(large) > 1 and all(m in (1, n) for m, n in zip(small, large, strict=True))
    if not (kept_dimensions or large[len(large) - len(small) :] == small):
        raise StatementError(
            f"{name}() got sides of different shapes, {shapes[0]} and {shapes[1]}: reshape one, "
            "or give the arguments the same size name."
        )


def equal(a: Any, b: Any) -> Relation:
    """a = b"""
    return _relate("equal", "=", a, b)


def at_most(a: Any, b: Any) -> Relation:
    """a ≤ b"""
    return _relate("at_most", "≤", a, b)


def less(a: Any, b: Any) -> Relation:
    """a < b"""
    return _relate("less", "<", a, b)


def at_least(a: Any, b: Any) -> Relation:
    """a ≥ b"""
    return _relate("at_least", "≥", a, b)


def greater(a: Any, b: Any) -> Relation:
    """a > b"""
    return _relate("greater", ">", a, b)


def close(computed: Any, exact: Any, *, rtol: Any, atol: Any = 0) -> Relation:
    """|computed − exact| ≤ atol + rtol·|exact|, where `computed` is floating-point code's result, taken as it is."""
    for name, tolerance in (("rtol", rtol), ("atol", atol)):
        if not (isinstance(tolerance, numbers.Real | Number) and not tolerance < 0 and tolerance < math.inf):
            raise StatementError(f"close({name}={tolerance!r}) needs one finite number, at least 0.")
    state.converted = state.converted or current_line()
    return _relate("close", "≈", to_exact(computed, binary_value), exact, binary_value(rtol), binary_value(atol))


def assume(condition: Any) -> None:
    """State a premise. An input at which `condition`, or any element of it, is false does not count."""
    if not (np.all(condition) if isinstance(condition, np.ndarray) else condition):
        raise Rejected
