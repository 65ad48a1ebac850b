"""The relations that put floating-point code to the test: `close`, with a tolerance, and `accurate`, with none."""

import math
import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

import numpy as np
from flint import arb

from identities.annotations import Array, Numbers, RealNumber
from identities.arithmetic.arrays import entries, has_exact, shaped
from identities.arithmetic.callers import current_line
from identities.arithmetic.conversion import Floats, as_number
from identities.arithmetic.evaluation import IDLE, Mode, current, outside_claims
from identities.arithmetic.float_types import DOUBLE, FloatType, float_type
from identities.arithmetic.functions.primitive import complex_ball
from identities.arithmetic.numbers import ZERO, Complex, Infinity, Number, Real, Undefined, from_ball, without_slopes
from identities.errors import Rejected, StatementError, Unsettled
from identities.relations.comparisons import Accuracy, Comparison, Relation, Tolerance, check_sides, relate

_PLAIN_UNITS = 16
"""An error of up to so many roundings is allowed without asking how sensitive the problem is."""
_MOST_LOST_DIGITS = 100


class Surroundings(Protocol):
    """The claim at inputs that lie one rounding from the present one."""

    def meet(self, exact: Array) -> bool:
        """Note the exact side of a call of `accurate`. False if the present input is itself such a neighbour."""

    def movements(self, kind: FloatType) -> Iterator[tuple[arb, arb]]:
        """Ever better figures for how far the side last met can move, each as its least and its most."""


_surroundings: ContextVar[Surroundings | None] = ContextVar("surroundings", default=None)


@contextmanager
def surrounded_by(surroundings: Surroundings) -> Iterator[None]:
    token = _surroundings.set(surroundings)
    try:
        yield
    finally:
        _surroundings.reset(token)


def _size(name: str, given: Any, most: float = math.inf) -> Number:
    """`name` is the function and its parameter, as in `close(rtol`."""
    if not (isinstance(given, numbers.Real | Number) and 0 <= as_number(given, Floats.BINARY).nearest() < most):
        limit = f" and below {most}" if most < math.inf else ""
        raise StatementError(f"{name}={given!r}) needs one finite number, at least 0{limit}.")
    return as_number(given, Floats.BINARY)


def close(computed: Numbers, exact: Numbers, *, rtol: RealNumber, atol: RealNumber = 0) -> Relation:
    """|computed − exact| ≤ atol + rtol·|exact|, for each entry.

    Use it where the code promises an error, and `accurate` where it does not. NaN refutes, and so does an infinity
    where `exact` fits a double.

    Args:
        computed: What floating-point code returned. It is taken as it is.
        exact: The right value.
        rtol: The error allowed, as a share of `exact`.
        atol: The error allowed on top of that.

    Example:
        >>> @claim(x=real(-10, 10))
        ... def exp_has_fifteen_digits(x):
        ...     return close(floating(np.exp)(x), np.exp(x), rtol=1e-15)
    """
    tolerance = Tolerance(_size("close(rtol", rtol), _size("close(atol", atol))
    check_sides(Comparison.CLOSE, computed, exact)
    doubles = _binary_values(Comparison.CLOSE, computed)
    current().findings.note_float_code()
    return relate(Comparison.CLOSE, doubles, exact, tolerance)


def accurate(computed: Numbers, exact: Numbers, *, lost_digits: RealNumber | None = None) -> Relation:
    """Floating-point code is as accurate as the problem allows. There is no tolerance to choose.

    The unit of error is one rounding of the largest entry of `exact`, plus the most that `exact` moves when the entries
    of each real argument move by one rounding of its largest entry. No algorithm could be expected to do better than
    that. An infinity must be matched, and NaN refutes.

    Args:
        computed: What floating-point code returned, usually through `floating`.
        exact: The right value.
        lost_digits: The error may be 10 to this power of units. The default is a third of the digits of the type: 5.3
            for doubles and 2.4 for singles.

    Example:
        >>> @claim(x=real(-1, open=True))
        ... def log1p_keeps_its_digits(x):
        ...     return accurate(floating(np.log1p)(x), np.log(1 + x))
    """
    if current() is IDLE:
        return outside_claims(accurate, computed, exact, lost_digits=lost_digits)
    check_sides(Comparison.ACCURATE, computed, exact)
    kind = _type_of(computed)
    lost = kind.digits / 3
    if lost_digits is not None:
        lost = _size("accurate(lost_digits", lost_digits, _MOST_LOST_DIGITS).nearest()
    relation = relate(Comparison.ACCURATE, _binary_values(Comparison.ACCURATE, computed), exact, Tolerance(ZERO, ZERO))
    current().findings.note_accuracy(kind)
    surroundings = _surroundings.get()
    if surroundings is not None and not surroundings.meet(relation.right):
        return relation.with_allowance(as_number(math.inf, Floats.BINARY), None)
    largest = _largest(relation.right)
    if largest.lower() > kind.largest:
        raise Rejected
    rounding = (largest * kind.rounding).max(arb(kind.smallest_normal))
    factor = arb(10.0**lost)
    unit = _unit(_error(relation, kind, rounding * factor), rounding, factor, surroundings, kind)
    accuracy = Accuracy(kind, from_ball(rounding.mid()), from_ball(unit), lost)
    return relation.with_allowance(from_ball((unit * factor).mid()), accuracy)


def _unit(error: arb | None, rounding: arb, factor: arb, surroundings: Surroundings | None, kind: FloatType) -> arb:
    """One with which the verdict is certain. `error` is None where no allowance would help."""
    if error is None:
        return rounding.mid() if rounding.is_finite() else arb(kind.smallest_normal)
    if error <= rounding * factor.min(arb(_PLAIN_UNITS)):
        return rounding.lower()
    least = most = arb(0)
    for least, most in surroundings.movements(kind) if surroundings else ():  # noqa: B007
        if error <= (rounding + least) * factor:
            break
    if error <= (rounding + least) * factor:
        return (rounding + least).lower()
    if error > (rounding + most) * factor:
        return (rounding + most).upper()
    raise Unsettled("the exact side of accurate() is not known well enough")


def _largest(values: Array) -> arb:
    """The size of the largest finite entry."""
    largest = arb(0)
    for ball in (complex_ball(without_slopes(x)) for x in values.flat):
        if ball is not None:
            largest = largest.max(abs(ball))
    return largest


def _error(relation: Relation, kind: FloatType, allowance: arb) -> arb | None:
    """The largest. None if some entry is NaN, undefined, or infinite on one side only."""
    largest = arb(0)
    for computed, exact in zip(relation.left.flat, map(without_slopes, relation.right.flat), strict=True):
        a, b = complex_ball(computed), complex_ball(exact)
        if a is not None and b is not None:
            largest = largest.max(abs(a - b))
        elif type(computed) is Infinity and b is not None:
            if computed.direction * b.real + allowance > kind.largest:
                raise Rejected  # It has overflowed by no more than is allowed.
            return None
        elif not (type(computed) is Infinity and type(exact) is Infinity):
            return None
    return largest


def _type_of(computed: object) -> FloatType:
    """The coarsest that it went through."""
    if not has_exact(computed):
        return float_type(np.asarray(computed).dtype)
    origins = (part.origin for x in entries(computed, Floats.BINARY).flat for part in _real_parts(x))
    kinds = [origin for origin in origins if isinstance(origin, FloatType)]
    return min(kinds, default=current().findings.type_under_test or DOUBLE)


def _real_parts(x: Number) -> list[Real]:
    return [part for part in (x.real, x.imag) if type(part) is Real]


def _binary_values(comparison: Comparison, computed: object) -> Array:
    values = entries(computed, Floats.BINARY)
    if not has_exact(computed):
        return values
    return shaped([_stored_float(comparison, x) for x in values.flat], values.shape)


def _stored_float(comparison: Comparison, x: Number) -> Number:
    """The float behind an exact value: what `floating` gave, or what was put in an exact array, as by `out[i] = y`."""
    if type(x) is Complex:
        return Complex(_stored_float(comparison, x.real), _stored_float(comparison, x.imag))
    evaluation = current()
    has_code_under_test = evaluation.findings.type_under_test is not None
    has_floats = bool(evaluation.findings.float_entered_at)
    if type(x) is Infinity and (has_code_under_test or has_floats):
        return Infinity(x.direction)
    if type(x) is Undefined and (has_code_under_test or has_floats):
        return x
    if type(x) is Real and not x.is_rational:
        ball = x.real_ball
        is_from_code_under_test = has_code_under_test and not ball.rel_accuracy_bits() > DOUBLE.bits
        if is_from_code_under_test and not ball.is_finite():
            raise Unsettled("arithmetic on the result of floating() has lost all of its digits")
        if is_from_code_under_test or (has_floats and ball.mid() == x.nearest()):
            return from_ball(ball.mid())
    is_a_float = has_floats and type(x) is Real and x.real_ball.mid() == x.nearest()
    if is_a_float or evaluation.options.mode is not Mode.JUDGE:
        return x
    raise StatementError(
        f"{comparison.function_name}() at {current_line()} got an exact value as `computed`, so no floating point is "
        "under test. Call the code as floating(f)(x). For exact code, use equal()."
    )
