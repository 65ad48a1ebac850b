"""A ball that remembers its ends, for bounding an integrand over a wide range.

A ball is a midpoint and a 30-bit radius, so one that holds [1, 1e20] reaches below 0, and 1/(eˣ + 1) over it is
unbounded. A `Span` keeps the ends through arithmetic and monotone functions. Anything else sees just the ball.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from flint import arb, fmpq

_Operand = arb | fmpq | int

_NARROW_BITS = 100


def ends(x: _Operand) -> tuple[arb, arb]:
    if type(x) is Span:
        return x.lo, x.hi
    ball = x if type(x) is arb else arb(x)
    return ball.lower(), ball.upper()


def _span(low: arb, high: arb) -> arb:
    """From the bottom of one ball to the top of another. It is an unknown ball if one of them is."""
    lo, hi = low.lower(), high.upper()
    span = Span(lo.union(hi))
    span.lo, span.hi = lo, hi
    return span if span.is_finite() else arb.nan()


def hull(*balls: arb) -> arb:
    """The span of some balls, or an unknown ball if one of them is."""
    if not all(map(arb.is_finite, balls)):
        return arb.nan()
    return _span(min(map(arb.lower, balls)), max(map(arb.upper, balls)))


def _corners(x: _Operand) -> Sequence[_Operand]:
    """A narrow ball stands for both its ends."""
    is_narrow = not isinstance(x, arb) or (type(x) is not Span and x.rel_accuracy_bits() > _NARROW_BITS)
    return (x,) if is_narrow else ends(x)


def _at_corners(op: Callable[[Any, Any], arb], a: _Operand, b: _Operand) -> arb:
    """For an operation that is monotone in each operand. One of them is a ball."""
    seconds = _corners(b)
    return hull(*[op(x, y) for x in _corners(a) for y in seconds])


def _add(a: _Operand, b: _Operand) -> arb:
    (a_lo, a_hi), (b_lo, b_hi) = ends(a), ends(b)
    return _span(a_lo + b_lo, a_hi + b_hi)


def _subtract(a: _Operand, b: _Operand) -> arb:
    (a_lo, a_hi), (b_lo, b_hi) = ends(a), ends(b)
    return _span(a_lo - b_hi, a_hi - b_lo)


def _multiply(a: _Operand, b: _Operand) -> arb:
    if a is b and isinstance(a, arb):
        a = b = abs(a)
    return _at_corners(operator.mul, a, b)


def _divide(a: _Operand, b: _Operand) -> arb:
    return _at_corners(operator.truediv, a, b) if b > 0 or b < 0 else arb.nan()


def _power(a: _Operand, b: _Operand) -> arb:
    if a > 0:
        return _at_corners(operator.pow, a, b)
    if not (isinstance(a, arb) and isinstance(b, int)):
        return arb.nan()
    return _at_corners(operator.pow, a if b % 2 else abs(a), b)


def _operator(op: Callable[[_Operand, _Operand], arb], reflected: bool = False) -> Callable[..., Any]:
    def method(self: arb, other: object) -> object:
        if not isinstance(other, _Operand):
            return NotImplemented
        return op(other, self) if reflected else op(self, other)

    return method


def _monotone(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    return lambda x: hull(*map(function, ends(x)))


class Span(arb):
    lo: arb
    hi: arb

    __add__ = __radd__ = _operator(_add)
    __mul__ = __rmul__ = _operator(_multiply)
    __sub__ = _operator(_subtract)
    __rsub__ = _operator(_subtract, reflected=True)
    __truediv__ = _operator(_divide)
    __rtruediv__ = _operator(_divide, reflected=True)
    __pow__ = _operator(_power)
    __rpow__ = _operator(_power, reflected=True)
    exp = _monotone(arb.exp)
    log = _monotone(arb.log)
    log1p = _monotone(arb.log1p)
    sqrt = _monotone(arb.sqrt)
    sinh = _monotone(arb.sinh)
    tanh = _monotone(arb.tanh)
    asinh = _monotone(arb.asinh)
    atan = _monotone(arb.atan)
    erf = _monotone(arb.erf)
    erfc = _monotone(arb.erfc)

    def __abs__(self) -> arb:
        if self.lo < 0 < self.hi:
            return hull(arb(0), abs(self.lo), abs(self.hi))
        return hull(abs(self.lo), abs(self.hi))

    def expm1(self) -> arb:
        """FLINT's own gives up on a huge argument sooner than its exp does."""
        return self.exp() - 1 if self > 1 else _monotone(arb.expm1)(self)

    def cosh(self) -> arb:
        return _monotone(arb.cosh)(abs(self))

    def __lt__(self, other: Any) -> bool:
        return self.hi < ends(other)[0]

    def __gt__(self, other: Any) -> bool:
        return self.lo > ends(other)[1]
