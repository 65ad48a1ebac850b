"""Comparing. A ball may leave a comparison open; this is the one place that deals with it."""

from collections.abc import Callable

import numpy as np
from flint import arb, fmpq

from identities.arithmetic.calculus import bounding
from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import (
    HUGE,
    ONE,
    UNKNOWN,
    ZERO,
    Complex,
    Dual,
    Infinity,
    Number,
    Real,
    Undefined,
    rational,
    without_slopes,
)
from identities.errors import StatementError, Unsettled
from identities.private import ufuncs as private

COMPLEX_ORDER = "Complex numbers have no order: compare abs(z), z.real or z.imag."

Ordered = Real | Infinity

_OUT_OF_REACH, _INTEGRAL_OUT_OF_REACH = 1000, 150
"""Bits below 1."""


def agree(a: Real, b: Real) -> bool:
    """Whether two overlapping balls are narrow enough to count as equal: next to their size, or to 1 around zero."""
    if a.is_continued or b.is_continued or not (a.is_known and b.is_known):
        return False
    x, y, evaluation = a.real_ball, b.real_ball, current()
    if x.contains(0) != y.contains(0):
        # A small value is hidden in a ball round 0. Only one that is past all reach counts as 0.
        bits = _INTEGRAL_OUT_OF_REACH if evaluation.findings.integrated else _OUT_OF_REACH
        return not evaluation.is_first_try and x.rad() + y.rad() <= arb(2) ** -bits
    size = arb(1) if x.contains(0) else x.abs_upper().max(y.abs_upper())
    return x.rad() + y.rad() <= size * arb(2) ** -evaluation.agreement


def agree_next_to_one(a: Ordered, b: Ordered) -> bool:
    """As `agree`, but next to 1 if they are smaller. Whatever gap there is between them is then of an extreme size."""
    if type(a) is not Real or type(b) is not Real:
        return are_alike(a, b)
    if a.is_continued or b.is_continued:
        return False
    return agree(a, b) or a.real_ball.rad() + b.real_ball.rad() <= arb(2) ** -current().agreement


def are_alike(a: Ordered, b: Ordered) -> bool:
    """Whether sides whose order is open may count as equal."""
    if type(a) is Real and type(b) is Real:
        return agree(a, b)
    return type(a) is type(b)


def _sign(x: int) -> int:
    return (x > 0) - (x < 0)


def certain_order(a: Ordered, b: Ordered) -> int | None:
    """The sign of a − b, or None where the balls leave it open."""
    if type(a) is Real and type(b) is Real:
        if type(a.value) is fmpq and type(b.value) is fmpq:
            if a.value == b.value:
                return 0
            return -1 if a.value < b.value else 1
        if a is b and a.is_known:
            return 0
        return Real(a.value - b.value).sign()
    if any(type(x) is Real and not x.is_known for x in (a, b)):
        return None
    left, right = (x.direction if type(x) is Infinity else 0 for x in (a, b))
    for x, other in ((a, b), (b, a)):
        if type(x) is Infinity and x.may_be_overflow:
            is_rival = left == right if type(other) is Infinity else not x.direction * other.real_ball < HUGE
            if is_rival:
                return None
    return _sign(left - right)


def compare(a: Number, b: Number) -> int:
    """The sign of a − b. Sides that agree count as equal, and the evaluation records the guess."""
    is_moving = type(a) is Dual or type(b) is Dual
    left = a if type(a) is Real else as_ordered(a)
    right = b if type(b) is Real else as_ordered(b)
    evaluation = current()
    evaluation.meter.count(1)
    order = certain_order(left, right)
    if order is not None:
        if is_moving and order == 0:  # At a kink, the slope of one branch proves nothing.
            evaluation.findings.note_conjecture()
        return order
    forced = bounding.forced()
    if forced is not None:
        forced.ranks |= _ranks(a) | _ranks(b)
        return forced.sign
    if bounding.is_bounding() or not are_alike(left, right):
        raise Unsettled("a comparison in the claim is too close to call")
    findings, signs = evaluation.findings, evaluation.options.signs
    findings.note_guess()
    if is_moving:
        findings.note_conjecture()
    return signs[findings.guesses - 1] if findings.guesses <= len(signs) else 0


def _ranks(x: Number) -> set[int]:
    return {x.rank} | _ranks(x.value) if type(x) is Dual else set()


def as_ordered(x: Number) -> Ordered:
    """The point of the extended real line that x stands for. It is an error if there is none."""
    x = without_slopes(as_number(x))
    if type(x) is Undefined:
        raise x.error()
    if type(x) is Complex and type(x.imag) is Real and x.imag.sign() == 0:
        x = x.real
    if type(x) is Real or type(x) is Infinity:
        return x
    raise StatementError(COMPLEX_ORDER)


def same(a: Number, b: Number) -> bool:
    if type(a) is Real and type(b) is Real:
        return compare(a, b) == 0
    return compare(a.real, b.real) == 0 and compare(a.imag, b.imag) == 0


def _extreme(a: Number, b: Number, side: int, of_balls: Callable[[arb, arb], arb]) -> Number:
    """The one of a and b that lies towards `side`. Between overlapping balls there is no need to choose."""
    if type(a) is Undefined or type(b) is Undefined:
        return a + b
    if type(a) is Real and type(b) is Real and certain_order(a, b) is None:
        return UNKNOWN if a.is_continued or b.is_continued else Real(of_balls(a.real_ball, b.real_ball))
    return a if side * compare(a, b) >= 0 else b


def maximum(a: Number, b: Number) -> Number:
    return _extreme(as_number(a), as_number(b), 1, arb.max)


def minimum(a: Number, b: Number) -> Number:
    return _extreme(as_number(a), as_number(b), -1, arb.min)


def sign(x: Number) -> Number:
    if type(without_slopes(x)) is Complex:
        return x if x == ZERO else x / abs(x)
    return x if type(x) is Undefined else rational(compare(x, ZERO))


def _ignoring_undefined(extreme: Callable[[Number, Number], Number]) -> Callable[[Number, Number], Number]:
    def ignoring(a: Number, b: Number) -> Number:
        if type(a) is Undefined:
            return b
        return a if type(b) is Undefined else extreme(a, b)

    return ignoring


def _kinds_of_parts(x: Number) -> set[type]:
    value = without_slopes(x)
    if any(type(part) is Real and not part.is_known for part in (value.real, value.imag)):
        raise Unsettled("a value is not known well enough to say whether it is finite")
    return {type(value.real), type(value.imag)}


def _heaviside(x: Number, at_zero: Number) -> Number:
    if type(x) is Undefined:
        return x
    return {-1: ZERO, 0: at_zero, 1: ONE}[compare(x, ZERO)]


PREDICATES: dict[np.ufunc, Callable[..., bool]] = {
    np.equal: same,
    np.not_equal: lambda a, b: not same(a, b),
    np.less: lambda a, b: compare(a, b) < 0,
    np.less_equal: lambda a, b: compare(a, b) <= 0,
    np.greater: lambda a, b: compare(a, b) > 0,
    np.greater_equal: lambda a, b: compare(a, b) >= 0,
    np.signbit: lambda x: compare(x, ZERO) < 0,
    np.isfinite: lambda x: _kinds_of_parts(x) == {Real},
    np.isnan: lambda x: Undefined in _kinds_of_parts(x),
    np.isinf: lambda x: Infinity in _kinds_of_parts(x),
}
"""The ufuncs that give truth values."""

UFUNCS: dict[np.ufunc, Callable[..., Number]] = {
    np.maximum: maximum,
    np.minimum: minimum,
    np.fmax: _ignoring_undefined(maximum),
    np.fmin: _ignoring_undefined(minimum),
    private.CLIP: lambda x, lo, hi: minimum(maximum(x, lo), hi),
    np.sign: sign,
    np.heaviside: _heaviside,
}
