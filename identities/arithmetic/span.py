"""A ball that remembers its ends, for bounding an integrand over a wide range.

A ball is a midpoint and a 30-bit radius, so one that holds [1, 1e20] reaches below 0, and 1/(eˣ + 1) over it is
unbounded. A `Span` keeps the ends through arithmetic and monotone functions. Anything else sees just the ball.
"""

from collections.abc import Callable
from typing import Any

from flint import arb, fmpq


def _ends(x: Any) -> tuple[Any, Any]:
    if type(x) is Span:
        return x.lo, x.hi
    ball = arb(x)
    return ball.lower(), ball.upper()


def hull(*balls: Any) -> Any:
    """The span of some balls, or an unknown ball if one of them is."""
    if not all(ball.is_finite() for ball in balls):
        return arb.nan()
    lo, hi = min(ball.lower() for ball in balls), max(ball.upper() for ball in balls)
    span = Span(lo.union(hi))
    span.lo, span.hi = lo, hi
    return span


def _at_corners(op: Callable[[Any, Any], Any], reflected: bool = False) -> Callable[[Any, Any], Any]:
    """For an operation that is monotone in each operand, wherever it is finite."""

    def method(self: Any, other: Any) -> Any:
        a, b = (other, self) if reflected else (self, other)
        if not isinstance(other, arb | fmpq | int):
            return NotImplemented
        if op is arb.__truediv__ and not (b > 0 or b < 0):
            return arb.nan()
        if op is arb.__mul__ and a is b:
            a = b = abs(a)
        if op is arb.__pow__ and not a > 0:
            if not isinstance(b, int):
                return arb.nan()
            a = a if b % 2 else abs(a)
        return hull(*(op(x, y) for x in _ends(a) for y in ([b] if isinstance(b, int) else _ends(b))))

    return method


def _monotone(name: str) -> Callable[[Any], Any]:
    return lambda self: hull(getattr(self.lo, name)(), getattr(self.hi, name)())


class Span(arb):  # type: ignore[misc]
    lo: Any
    hi: Any

    __add__ = __radd__ = _at_corners(arb.__add__)
    __mul__ = __rmul__ = _at_corners(arb.__mul__)
    __sub__, __rsub__ = _at_corners(arb.__sub__), _at_corners(arb.__sub__, True)
    __truediv__, __rtruediv__ = _at_corners(arb.__truediv__), _at_corners(arb.__truediv__, True)
    __pow__, __rpow__ = _at_corners(arb.__pow__), _at_corners(arb.__pow__, True)
    exp, log, log1p, sqrt = map(_monotone, ("exp", "log", "log1p", "sqrt"))
    sinh, tanh, asinh, atan, erf, erfc = map(_monotone, ("sinh", "tanh", "asinh", "atan", "erf", "erfc"))

    def __abs__(self) -> Any:
        return hull(abs(self.lo), abs(self.hi), *[arb(0)] * bool(self.lo < 0 < self.hi))

    def expm1(self) -> Any:
        """FLINT's own gives up on a huge argument sooner than its exp does."""
        return self.exp() - 1 if self > 1 else _monotone("expm1")(self)

    def cosh(self) -> Any:
        return _monotone("cosh")(abs(self))

    def __lt__(self, other: Any) -> bool:
        return bool(self.hi < _ends(other)[0])

    def __gt__(self, other: Any) -> bool:
        return bool(self.lo > _ends(other)[1])
