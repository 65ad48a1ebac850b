"""Comparing and rounding. A ball may leave a comparison open; this is the one place that deals with it."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import acb, arb, fmpq

from identities.arithmetic.evaluation import state
from identities.arithmetic.numbers import (
    ONE,
    UFUNCS,
    UNKNOWN,
    ZERO,
    Complex,
    Dual,
    Infinity,
    Real,
    Undefined,
    lift,
    simplest,
)
from identities.errors import NotDefined, StatementError, Unsettled

COMPLEX_ORDER = "Complex numbers have no order: compare abs(z), z.real or z.imag."
HALF = Real(fmpq(1, 2))


def plain(x: Any) -> Any:
    """x without its slopes."""
    x = lift(x)
    while type(x) is Dual:
        x = x.value
    return x


def agree(a: Real, b: Real) -> bool:
    """Whether two overlapping balls are narrow enough to count as equal: next to their size, or to 1 around zero."""
    x, y = a.ball, b.ball
    if type(x) is acb or type(y) is acb or not (x.is_finite() and y.is_finite()):
        return False
    # A tiny value beside a ball round 0 gets a chance to be told apart at a higher precision first.
    around_zero = x.contains(0) + y.contains(0) >= (2 if state.precision < 1000 else 1)
    size = arb(1) if around_zero else x.abs_upper().max(y.abs_upper())
    return bool(x.rad() + y.rad() <= size * arb(2) ** -state.agreement)


def certain_order(a: Any, b: Any) -> int | None:
    """The sign of a − b for real or infinite numbers, or None where the balls leave it open."""
    if type(a) is Real and type(b) is Real:
        if type(a.value) is fmpq and type(b.value) is fmpq:
            return 0 if a.value == b.value else -1 if a.value < b.value else 1
        return 0 if a is b and a.value.is_finite() else Real(a.value - b.value).sign()
    if any(type(x) is Real and not (x.is_rational or x.value.is_finite()) for x in (a, b)):
        return None
    difference = (a.direction if a.rank else 0) - (b.direction if b.rank else 0)
    return int(difference > 0) - int(difference < 0)


def compare(a: Any, b: Any) -> int:
    """The sign of a − b. Sides that agree count as equal, and the state records the guess."""
    is_moving = type(a) is Dual or type(b) is Dual
    if type(a) is not Real or type(b) is not Real:
        a, b = map(_ordered, (a, b))
    state.work += 1
    order = certain_order(a, b)
    if order is not None:
        state.guessed |= is_moving and order == 0  # At a kink, the slope of one branch proves nothing.
        return order
    if state.forced_sign is not None:
        return state.forced_sign
    if state.bounding or a.rank or b.rank or not agree(a, b):
        raise Unsettled("a comparison in the claim is too close to call")
    state.guessed = True
    return 0


def _ordered(x: Any) -> Any:
    x = plain(x)
    if type(x) is Undefined:
        raise NotDefined(x.reason)
    if type(x) is Complex:
        if not (type(x.imag) is Real and x.imag.sign() == 0):
            raise StatementError(COMPLEX_ORDER)
        return x.real
    return x


def same(a: Any, b: Any) -> bool:
    if type(a) is Real and type(b) is Real:
        return compare(a, b) == 0
    a, b = plain(a), plain(b)
    return compare(a.real, b.real) == 0 and compare(a.imag, b.imag) == 0


def _extreme(side: int, of_balls: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def pick(a: Any, b: Any) -> Any:
        a, b = lift(a), lift(b)
        if Undefined in (type(a), type(b)):
            return a + b
        if type(a) is Real and type(b) is Real and certain_order(a, b) is None:
            return UNKNOWN if acb in (type(a.value), type(b.value)) else Real(of_balls(a.ball, b.ball))
        return a if side * compare(a, b) >= 0 else b

    return pick


maximum = _extreme(1, arb.max)
minimum = _extreme(-1, arb.min)


def floor(x: Any) -> Any:
    if type(x) is Real and x.is_rational:
        return Real(fmpq(x.value.floor()))
    x = plain(x)
    if type(x) in (Undefined, Infinity):
        return x
    x = _ordered(x)
    if x.is_rational:
        return floor(x)
    centre = x.value.real
    if not centre.rad() < 0.25:
        raise Unsettled("a value to be rounded is not known well enough")
    nearest = simplest((centre.mid() + 0.5).mid().floor().mid())
    return nearest if compare(x, nearest) >= 0 else nearest - ONE


def rint(x: Any) -> Any:
    """Round to the nearest integer, and halves to the even one."""
    above = floor(x + HALF)
    return above - ONE if type(above) is Real and above - x == HALF and above % 2 == ONE else above


def sign(x: Any) -> Any:
    return x if type(x) is Undefined else lift(compare(x, ZERO))


def _is_finite(x: Any) -> bool:
    return type(plain(x)) not in (Undefined, Infinity)


def _on_integers(op: Callable[[int, int], int]) -> Callable[[Any, Any], Any]:
    return lambda a, b: lift(op(operator.index(a), operator.index(b)))


PREDICATES: dict[Any, Callable[..., bool]] = {
    np.equal: same,
    np.not_equal: lambda a, b: not same(a, b),
    np.less: lambda a, b: compare(a, b) < 0,
    np.less_equal: lambda a, b: compare(a, b) <= 0,
    np.greater: lambda a, b: compare(a, b) > 0,
    np.greater_equal: lambda a, b: compare(a, b) >= 0,
    np.signbit: lambda x: compare(x, ZERO) < 0,
    np.isfinite: _is_finite,
    np.isnan: lambda x: type(x) is Undefined,
    np.isinf: lambda x: type(x) is Infinity,
}

UFUNCS.update(PREDICATES)
UFUNCS.update(
    {
        np.maximum: maximum,
        np.minimum: minimum,
        np.fmax: maximum,
        np.fmin: minimum,
        np._core.umath.clip: lambda x, lo, hi: minimum(maximum(x, lo), hi),  # type: ignore[attr-defined]
        np.sign: sign,
        np.heaviside: lambda x, at_zero: (ZERO, at_zero, ONE)[compare(x, ZERO) + 1],
        np.floor: floor,
        np.ceil: lambda x: -floor(-x),
        np.trunc: lambda x: floor(x) if x >= 0 else -floor(-x),
        np.rint: rint,
        np.floor_divide: lambda a, b: floor(a / b),
        np.remainder: lambda a, b: a - b * floor(a / b),
        np.fmod: lambda a, b: a - b * UFUNCS[np.trunc](a / b),
        np.gcd: _on_integers(math.gcd),
        np.lcm: _on_integers(math.lcm),
        np.bitwise_and: _on_integers(operator.and_),
        np.bitwise_or: _on_integers(operator.or_),
        np.bitwise_xor: _on_integers(operator.xor),
        np.right_shift: _on_integers(operator.rshift),
        np.left_shift: lambda a, b: a * 2**b,
    }
)
