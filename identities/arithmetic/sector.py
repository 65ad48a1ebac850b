"""A complex ball that remembers its logarithm, for bounding an integrand towards a singular or infinite end.

There the variable is end ± eᵘ. Over a wide range of u that wraps round the end, so the ball holds the singularity, and
a power of it has no bound. Yet as a function of u the power is analytic. A `Sector` keeps the logarithm through
arithmetic and powers, so that one panel can span many orders of magnitude. Anything else sees just the ball.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeGuard

from flint import acb, arb, fmpq

_Operand = acb | arb | fmpq | int

_MOST_RATIO = 0.75
"""A sum keeps the logarithm of its larger term while the other is under this share of it."""


class _Polar(NamedTuple):
    """sign · exp(rate·u + rest), where `rest` is analytic in u, and real where u is.

    The rate is kept apart so that it can cancel, as it does in x^−0.99 · x.
    """

    sign: int
    rest: acb
    rate: acb = acb(0)
    u: acb = acb(0)

    @property
    def log(self) -> acb:
        return self.rate * self.u + self.rest

    def __neg__(self) -> "_Polar":
        return _Polar(-self.sign, self.rest, self.rate, self.u)

    def times(self, other: "_Polar") -> "_Polar":
        if other.u is self.u:
            return _Polar(self.sign * other.sign, self.rest + other.rest, self.rate + other.rate, self.u)
        kept, folded = (other, self) if self.rate.is_zero() else (self, other)
        return _Polar(self.sign * other.sign, kept.rest + folded.log, kept.rate, kept.u)

    def size_to_the(self, exponent: acb) -> "_Polar":
        return _Polar(1, self.rest * exponent, self.rate * exponent, self.u)

    def inverse(self) -> "_Polar":
        return _Polar(self.sign, -self.rest, -self.rate, self.u)

    def ball(self) -> acb:
        return self.sign * self.log.exp()

    def plus_smaller(self, other: _Operand) -> "_Polar | None":
        """None unless the other is well below it everywhere."""
        polar = _polar(other)
        ratio = self.inverse().ball() * acb(other) if polar is None else polar.times(self.inverse()).ball()
        return self.times(_Polar(1, ratio.log1p())) if ratio.abs_upper() < _MOST_RATIO else None


def _polar_of_ball(z: acb) -> _Polar | None:
    if z.real > 0:
        return _Polar(1, z.log())
    return _Polar(-1, (-z).log()) if z.real < 0 else None


def _polar(x: _Operand) -> _Polar | None:
    """None where it may be 0."""
    return x.polar if isinstance(x, Sector) else _polar_of_ball(acb(x))


def _sector(offset: _Polar, centre: fmpq | int = 0) -> "Sector":
    sector = Sector(offset.ball() + centre)
    sector.centre, sector.offset = centre, offset
    return sector


def exponential(u: acb) -> "Sector":
    """eᵘ, for a ball of the variable of integration."""
    return _sector(_Polar(1, acb(0), acb(1), u))


def _add(a: "Sector", b: _Operand) -> acb:
    if isinstance(b, fmpq | int):
        return _sector(a.offset, a.centre + b)
    for larger, smaller in ((a, b), (b, a)):
        if isinstance(larger, Sector) and larger.polar and (total := larger.polar.plus_smaller(smaller)):
            return _sector(total)
    return acb(a) + acb(b)


def _multiply(a: "Sector", b: _Operand) -> acb:
    factor = _polar(b)
    if factor and isinstance(b, fmpq | int):
        return _sector(a.offset.times(factor), a.centre * b)
    return _sector(a.polar.times(factor)) if a.polar and factor else acb(a) * acb(b)


def _divide(a: _Operand, b: _Operand) -> acb:
    if isinstance(a, Sector) and isinstance(b, fmpq):
        return _multiply(a, 1 / b)
    divisor = _polar(b)
    return acb(a) / acb(b) if divisor is None else _multiply(_sector(divisor.inverse()), a)


def _operator(op: Callable[["Sector", _Operand], acb]) -> Callable[..., Any]:
    return lambda a, b: op(a, b) if isinstance(b, _Operand) else NotImplemented


class Sector(acb):
    """centre + offset. The centre is exact, so that 1 − x is known as well as x is near 1."""

    centre: fmpq | int
    offset: _Polar

    @functools.cached_property
    def polar(self) -> _Polar | None:
        if self.centre == 0:
            return self.offset
        return _polar_of_ball(acb(self)) or self.offset.plus_smaller(self.centre)

    @property
    def is_positive(self) -> bool:
        """Where u is real. Its logarithm and its powers are then analytic in u."""
        return self.polar is not None and self.polar.sign == 1

    def log(self, analytic: bool = False) -> acb:
        return self.polar.log if self.polar and self.is_positive else acb(self).log(analytic)

    def __pow__(self, exponent: acb | arb | int) -> acb:  # type: ignore[override]
        if self.polar and self.is_positive:
            return _sector(self.polar.size_to_the(acb(exponent)))
        return acb(self) ** exponent

    __add__ = __radd__ = _operator(_add)
    __mul__ = __rmul__ = _operator(_multiply)
    __sub__ = _operator(lambda a, b: _add(a, -b))
    __rsub__ = _operator(lambda a, b: _add(-a, b))
    __truediv__ = _operator(_divide)
    __rtruediv__ = _operator(lambda a, b: _divide(b, a))

    def __neg__(self) -> "Sector":
        return _sector(-self.offset, -self.centre)


def is_positive_sector(x: _Operand) -> TypeGuard[Sector]:
    return isinstance(x, Sector) and x.is_positive
