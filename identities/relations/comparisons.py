"""The relations that a claim returns, and its premises."""

import enum
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from identities.annotations import Array, Numbers
from identities.arithmetic.arrays import as_exact, has_exact
from identities.arithmetic.comparison import COMPLEX_ORDER
from identities.arithmetic.evaluation import current
from identities.arithmetic.float_types import FloatType
from identities.arithmetic.functions.routines import is_complex
from identities.arithmetic.numbers import LARGEST_DOUBLE, ZERO, Infinity, Number, Real, Undefined
from identities.errors import Rejected, StatementError


class Comparison(enum.Enum):
    EQUAL = "equal", "="
    AT_MOST = "at_most", "≤"
    LESS = "less", "<"
    AT_LEAST = "at_least", "≥"
    GREATER = "greater", ">"
    CLOSE = "close", "≈"
    ACCURATE = "accurate", "≈"

    def __init__(self, function_name: str, symbol: str) -> None:
        self.function_name = function_name
        self.symbol = symbol
        self.is_inequality = symbol in ("≤", "<", "≥", ">")
        self.tests_floats = symbol == "≈"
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

    def admits(self, computed: Number, exact: Number) -> bool:
        if type(computed) is Undefined:
            return False
        if type(computed) is Infinity:  # That is right only where the exact value overflows a double too.
            return computed.direction * exact >= LARGEST_DOUBLE
        return type(exact) is not Infinity and abs(computed - exact) <= self.allowance(exact)


class Accuracy(NamedTuple):
    """How `accurate` came by its allowance."""

    float_type: FloatType
    rounding: Real
    """One rounding of the largest exact entry."""
    unit: Real
    lost_digits: float


@dataclass(frozen=True)
class Relation:
    """What `equal`, `at_most` and their kin return: two sides of one shape, and how they are claimed to compare."""

    comparison: Comparison
    left: Array
    right: Array
    tolerance: Tolerance | None = None
    """For `close` and `accurate`."""
    accuracy: Accuracy | None = None

    def with_allowance(self, allowance: Number, accuracy: Accuracy | None) -> "Relation":
        relation = replace(self, tolerance=Tolerance(ZERO, allowance), accuracy=accuracy)
        current().findings.note_used(self)
        current().note_built(relation)
        return relation

    def __bool__(self) -> bool:
        """For `assert equal(a, b)`, and `and` or `or` between relations."""
        current().findings.note_used(self)
        if self.tolerance is None and (listener := current().listener):
            return bool(np.all(listener.compare(_OPERATORS[self.comparison], self.left, self.right)))
        if self.tolerance is None:
            return bool(np.all(_OPERATORS[self.comparison](self.left, self.right)))
        return all(map(self.tolerance.admits, self.left.flat, self.right.flat))


def relate(comparison: Comparison, a: object, b: object, tolerance: Tolerance | None = None) -> Relation:
    may_stay_floats = current().is_probe and tolerance is None
    if may_stay_floats and isinstance(a, float) and isinstance(b, float | int):  # The search's usual case, kept quick.
        return Relation(comparison, np.array(a, dtype=float), np.array(b, dtype=float))
    name = comparison.function_name
    check_sides(comparison, a, b)
    if may_stay_floats and not has_exact((a, b)):
        left, right = np.array(a), np.array(b)
    else:
        left, right = np.array(as_exact(a), dtype=object), np.array(as_exact(b), dtype=object)
        if comparison.is_inequality and (is_complex(left) or is_complex(right)):
            raise StatementError(f"{name}() got a complex side. {COMPLEX_ORDER}")
    if left.shape != right.shape:
        _check_shapes(name, left.shape, right.shape)
        left, right = np.broadcast_arrays(left, right)
    relation = Relation(comparison, left, right, tolerance)
    current().note_built(relation)
    return relation


def check_sides(comparison: Comparison, a: object, b: object) -> None:
    if any(isinstance(side, Relation) or side is None or callable(side) for side in (a, b)):
        raise StatementError(f"{comparison.function_name}() relates numbers or arrays, but got {a!r} and {b!r}.")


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
    """a = b. Irrational sides count as equal once they agree to 77 digits.

    Args:
        a: A number or an array.
        b: The same. Arrays relate entry by entry, and one side may be repeated to fit the other.

    Example:
        >>> @claim(x=real())
        ... def pythagoras(x):
        ...     return equal(np.sin(x) ** 2 + np.cos(x) ** 2, 1)
    """
    return relate(Comparison.EQUAL, a, b)


def at_most(a: Numbers, b: Numbers) -> Relation:
    """a ≤ b

    Args:
        a: A number or an array.
        b: The same, as for `equal`.

    Example:
        >>> @claim(x=real(), y=real())
        ... def triangle_inequality(x, y):
        ...     return at_most(abs(x + y), abs(x) + abs(y))
    """
    return relate(Comparison.AT_MOST, a, b)


def less(a: Numbers, b: Numbers) -> Relation:
    """a < b

    Args:
        a: A number or an array.
        b: The same, as for `equal`.

    Example:
        >>> @claim(x=positive(3))
        ... def sine_is_below_its_angle(x):
        ...     return less(np.sin(x), x)
    """
    return relate(Comparison.LESS, a, b)


def at_least(a: Numbers, b: Numbers) -> Relation:
    """a ≥ b

    Args:
        a: A number or an array.
        b: The same, as for `equal`.

    Example:
        >>> @claim(x=positive())
        ... def a_number_and_its_reciprocal(x):
        ...     return at_least(x + 1 / x, 2)
    """
    return relate(Comparison.AT_LEAST, a, b)


def greater(a: Numbers, b: Numbers) -> Relation:
    """a > b

    Args:
        a: A number or an array.
        b: The same, as for `equal`.

    Example:
        >>> @claim(x=real())
        ... def parabola_has_no_root(x):
        ...     return greater(x * x + 1, x)
    """
    return relate(Comparison.GREATER, a, b)


Premise: TypeAlias = bool | np.bool_ | Relation | Array


def assume(condition: Premise | Iterable[Premise]) -> None:
    """State a premise. An input at which it is false does not count.

    Inputs are steered into a narrow inequality, and a linear or quadratic equation is solved exactly.

    Args:
        condition: A truth value, a relation, an array, or an iterable of those. All must be true.

    Example:
        >>> @claim(a=real(), b=real())
        ... def largest_product(a, b):
        ...     assume(a + b == 2)
        ...     return at_most(a * b, 1)
    """
    is_met, listener = _is_met(condition), current().listener
    current().findings.note_premise()
    if listener:
        listener.assume(is_met)
    elif not is_met:
        raise Rejected


def _is_met(condition: object) -> bool:
    if isinstance(condition, str | bytes | Mapping | None) or callable(condition):
        raise StatementError(f"assume() needs a truth value, a relation, or several of them, not {condition!r}.")
    if isinstance(condition, np.ndarray):
        return all(map(_is_met, condition.flat)) if condition.dtype == object else bool(np.all(condition))
    if isinstance(condition, Iterable) and getattr(condition, "shape", None) != ():
        return all(map(_is_met, condition))
    return bool(condition)
