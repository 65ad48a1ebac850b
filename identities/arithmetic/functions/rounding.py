"""Rounding to integers, and arithmetic on them."""

import math
import operator
from collections.abc import Callable

import numpy as np
from flint import fmpq

from identities.arithmetic.comparison import as_ordered, compare
from identities.arithmetic.numbers import (
    HALF,
    ONE,
    Complex,
    Dual,
    Infinity,
    Number,
    Real,
    Undefined,
    as_index,
    from_ball,
    rational,
)
from identities.errors import Unsettled

_MAX_RADIUS = 0.25
"""A wider ball may come near two integers."""


def floor(x: Number) -> Number:
    if type(x) is Dual:
        below = floor(x.value)
        if type(below) is Real:
            compare(x, below)  # At a step it records that the slope of 0 is no proof.
        return below
    if type(x) is not Real:
        if type(x) is Undefined:
            return x
        x = as_ordered(x)
    if isinstance(x, Infinity):
        return x
    if x.is_rational:
        return Real(fmpq(x.ratio.floor()))
    if not x.real_ball.rad() < _MAX_RADIUS:
        raise Unsettled("a value to be rounded is not known well enough")
    nearest = from_ball((x.real_ball.mid() + 0.5).mid().floor().mid())
    return nearest if compare(x, nearest) >= 0 else nearest - ONE


def ceil(x: Number) -> Number:
    return -floor(-x)


def trunc(x: Number) -> Number:
    return floor(x) if x >= 0 else ceil(x)


def rint(x: Number) -> Number:
    """Round to the nearest integer, and halves to the even one."""
    if type(x) is Complex:
        return Complex(rint(x.real), rint(x.imag))
    above = floor(x + HALF)
    return above - ONE if type(above) is Real and above - x == HALF and above % 2 == ONE else above


def _floor_divide(a: Number, b: Number) -> Number:
    return Undefined("a floor division with ∞") if Infinity in (type(a), type(b)) else floor(a / b)


def _left_shift(a: Number, b: Number) -> Number:
    if as_index(b) < 0:
        raise ValueError("negative shift count")
    return as_index(a) * 2**b


def _on_integers(op: Callable[[int, int], int]) -> Callable[[Number, Number], Number]:
    return lambda a, b: rational(op(as_index(a), as_index(b)))


UFUNCS: dict[np.ufunc, Callable[..., Number]] = {
    np.floor: floor,
    np.ceil: ceil,
    np.trunc: trunc,
    np.rint: rint,
    np.floor_divide: _floor_divide,
    np.remainder: lambda a, b: a - b * floor(a / b),
    np.fmod: lambda a, b: a - b * trunc(a / b),
    np.invert: lambda a: rational(~as_index(a)),
    np.gcd: _on_integers(math.gcd),
    np.lcm: _on_integers(math.lcm),
    np.bitwise_and: _on_integers(operator.and_),
    np.bitwise_or: _on_integers(operator.or_),
    np.bitwise_xor: _on_integers(operator.xor),
    np.right_shift: _on_integers(operator.rshift),
    np.left_shift: _left_shift,
}
