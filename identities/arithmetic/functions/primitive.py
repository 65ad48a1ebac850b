"""Turns a function of real numbers into one of every kind of `Number`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

from flint import acb, arb, ctx

from identities.arithmetic.calculus.bounding import is_bounding
from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import (
    HUGE,
    INFINITY,
    MINUS_INFINITY,
    UNKNOWN,
    ZERO,
    Ball,
    Complex,
    Dual,
    Infinity,
    Number,
    Operand,
    Real,
    Undefined,
    from_ball,
)
from identities.arithmetic.span import Span, ends, hull
from identities.errors import StatementError

OnReals: TypeAlias = Callable[..., Number | Ball]
"""Takes `Real`s. For a continued one it continues analytically, or is unknown."""

Formula: TypeAlias = Callable[..., Number]
"""Takes any kind of `Number`."""

BallType = TypeVar("BallType", bound=Ball)

MAX_PARAMETER = 1e20
"""Past this shape or exponent a series takes too long, and the value is left unknown."""

TOLERATED_LOSS = 40
"""Bits of accuracy that a function may lose before it looks for a better way."""

_MAX_EXACT_FACTORIAL = 5000
_COMPLEX_COST = 4
"""How many times dearer a function is at a complex number."""
_CAUCHY_RADIUS_BITS = 24
"""A numeric slope is bounded on a disc whose radius lies this many bits below the argument."""


class Limits(NamedTuple):
    """The values as the last argument goes to −∞ and to ∞, where there are any."""

    below: Operand | None = None
    above: Operand | None = None


@dataclass(frozen=True)
class Primitive:
    """A function that is not made of simpler ones. One that is needs no wrapper: plain Python will do."""

    name: str
    on_reals: OnReals
    slopes: Sequence[Formula] = ()
    """The partial derivatives. If they are left out, `_numeric_slope` encloses them."""
    on_complex: Callable[..., acb] | None = None
    limits: Limits = Limits()  # noqa: RUF009
    work: int = 4
    complex_reach: float = math.inf
    """Past this size of a complex argument one value may take minutes, and is left unknown."""

    def __call__(self, *operands: Operand) -> Number:
        for x in operands:
            if type(x) is not Real:
                return self._on_other_kinds(tuple(map(as_number, operands)))
        current().meter.spend_at_precision(self.work)
        result = self.on_reals(*operands)
        return result if isinstance(result, Number) else from_ball(result)

    def _on_other_kinds(self, args: Sequence[Number]) -> Number:
        top = args[0]
        for other in args[1:]:
            if other.rank > top.rank:
                top = other
        if type(top) is Real:
            return self(*args)
        if type(top) is Dual:
            return self._chain_rule(top, args)
        if type(top) is Complex:
            return self._at_complex(args)
        if type(top) is Infinity:
            limit = self.limits.above if top.direction > 0 else self.limits.below
            if limit is None or top is not args[-1]:
                return Undefined(f"{self.name} of {top!r}")
            if len(args) > 1 and type(elsewhere := self(*args[:-1], 1)) is Undefined:
                return elsewhere  # The function does not exist for these parameters.
            return _near(as_number(limit)) if top.may_be_overflow else as_number(limit)
        return top

    def _chain_rule(self, top: Dual, args: Sequence[Number]) -> Number:
        values, slopes = zip(*map(top.parts, args), strict=True)
        total: Number = ZERO
        for i, slope in enumerate(slopes):
            if args[i].rank != top.rank:
                continue
            partial = (self.slopes[i] if self.slopes else _numeric_slope(self, i))(*values)
            # Where the chain rule fails the derivative may still exist, as that of √(x²)² does at 0.
            if type(partial) is Undefined:
                current().findings.note_conjecture()
                partial = ZERO if slope == 0 else UNKNOWN
            total = total + partial * slope
        return top.join(self(*values), total)

    def _at_complex(self, args: Sequence[Number]) -> Number:
        if self.on_complex is None:
            raise StatementError(f"{self.name} of a complex number is not supported in a claim.")
        points = [complex_ball(x) for x in args]
        if not all(point is not None and point.abs_upper() < self.complex_reach for point in points):
            return Complex(UNKNOWN, UNKNOWN)
        current().meter.spend_at_precision(_COMPLEX_COST * self.work)
        result = self.on_complex(*points)
        return Complex(from_ball(result.real), from_ball(result.imag))


def _near(limit: Number) -> Number:
    """The value of a function at an argument that is only known to be huge."""
    return Real(limit.real_ball + arb(0, 1 / HUGE)) if type(limit) is Real else UNKNOWN


def complex_ball(z: Number) -> acb | None:
    """A real or complex number as one of FLINT's. None if a part is infinite or continued."""
    x, y = z.real, z.imag
    if type(x) is not Real or type(y) is not Real or x.is_continued or y.is_continued:
        return None
    return acb(x.real_ball, y.real_ball)


def _numeric_slope(f: Primitive, i: int) -> Primitive:
    """∂f/∂(argument i) as a central difference, whose error Cauchy's estimate bounds by 2·max|f|·h²/r³."""

    def on_reals(*args: Real) -> Number | Ball:
        def moved(by: Ball) -> Number:
            return f(*args[:i], args[i] + Real(by), *args[i + 1 :])

        ball = args[i].ball
        if isinstance(ball, acb):
            return _slope_over_disc(moved, ball)
        size = ball.abs_lower()
        r = (size.min(arb(1)) if size > 0 else arb(1)).mid() * arb(2) ** -_CAUCHY_RADIUS_BITS
        h = r * arb(2) ** -(ctx.prec // 2)
        with ctx.workprec(2 * ctx.prec):
            around, above, below = moved(acb(arb(0, r), arb(0, r))), moved(h), moved(-h)
            if not (type(around) is Real and type(above) is Real and type(below) is Real):
                return UNKNOWN
            error = arb(0, 2 * around.ball.abs_upper() * h * h / r**3)
            is_continued = any(x.is_continued for x in args)
            return (above.ball - below.ball) / (2 * h) + (acb(error, error) if is_continued else error)

    return Primitive(f"the derivative of {f.name}", on_reals)


def _slope_over_disc(moved: Callable[[Ball], Number], z: acb) -> Number | Ball:
    """Over a wide ball a difference says nothing, but Cauchy's estimate still gives |f′| ≤ max|f| / r."""
    r = z.rad().max(arb(2) ** -_CAUCHY_RADIUS_BITS).upper()
    around = moved(acb(arb(0, r), arb(0, r)))
    if type(around) is not Real:
        return UNKNOWN
    bound = arb(0, around.ball.abs_upper() / r)
    return acb(bound, bound)


def lies_between(x: Real, lo: int | None, hi: int | None = None) -> bool:
    """Whether x, or the real part of its continuation, certainly lies strictly between the ends."""
    value = x.value.real if isinstance(x.value, acb) else x.value
    return (lo is None or value > lo) and (hi is None or value < hi)


class Support(NamedTuple):
    """The interval on which a function is defined. None stands for an infinite end."""

    lo: int | None = None
    hi: int | None = None
    is_closed: bool = False
    """Only for a monotone function."""
    at_ends: tuple[Number | None, Number | None] = (None, None)
    """The infinity that the function is at each end of an open support, if it is one."""


WHOLE_LINE = Support()
RISING, FALLING = (MINUS_INFINITY, INFINITY), (INFINITY, MINUS_INFINITY)


def on_support(name: str, method: str, support: Support) -> OnReals:
    """FLINT's `method`, for a function that is undefined outside its support."""
    lo, hi, is_closed, at_ends = support

    def on_reals(x: Real) -> Number | Ball:
        if lies_between(x, lo, hi):
            return call_method(x.ball, method)
        value = x.value
        if isinstance(value, acb) or not x.is_known:
            return UNKNOWN
        for end, infinity in zip((lo, hi), at_ends, strict=True):
            if infinity is not None and end is not None and value == end:
                return infinity
        is_beyond = (lo is not None and value < lo) or (hi is not None and value > hi)
        if is_beyond or (not is_closed and value in (lo, hi)):
            return Undefined(f"{name} of {x!r}")
        if not is_closed:
            return UNKNOWN
        # The ball reaches past an end. If the true value does too, the claim is undefined, and false whatever follows.
        if not x.real_ball.rad() < arb(2) ** -current().agreement and not is_bounding():
            return UNKNOWN
        low, high = x.real_ball.lower(), x.real_ball.upper()
        if lo is not None:
            low = low.max(arb(lo)).mid()
        if hi is not None:
            high = high.min(arb(hi)).mid()
        return call_method(low, method).union(call_method(high, method))

    return on_reals


def call_method(ball: BallType, method: str) -> BallType:
    """By name, so that a `Span` can use its own version."""
    result: BallType = getattr(ball, method)()
    return result


def from_flint(
    name: str,
    method: str,
    slope: Formula | None = None,
    support: Support = WHOLE_LINE,
    limits: Limits = Primitive.limits,
    work: int = Primitive.work,
) -> Primitive:
    """The function of one argument that FLINT calls `method`."""
    slopes = [slope] if slope else []
    return Primitive(name, on_support(name, method, support), slopes, getattr(acb, method, None), limits, work)


def balls(*args: Real) -> list[Ball]:
    """The arguments as balls of one type."""
    if any(x.is_continued for x in args):
        return [acb(x.ball) for x in args]
    return [x.ball for x in args]


def too_large(*parameters: Real) -> bool:
    return not all(x.ball.abs_upper() < MAX_PARAMETER for x in parameters)


def is_small_count(x: Number) -> bool:
    """Whether x is a natural number whose factorial is worth having exactly."""
    return type(x) is Real and x.is_whole and 0 <= x.ratio <= _MAX_EXACT_FACTORIAL


def monotone(on_reals: OnReals) -> OnReals:
    """For a function that is monotone in its last argument, and so is bounded by its values at a ball's ends.

    That is needed for a span, and where a series that cancels has magnified the ball's radius.
    """

    def bounded(*args: Real) -> Number | Ball:
        *parameters, x = args
        if not (isinstance(x.value, arb) and lies_between(x, 0)):
            return on_reals(*args)
        is_span = type(x.value) is Span
        if not is_span:
            result = on_reals(*args)
            expected_bits = min(x.value.rel_accuracy_bits(), ctx.prec) - TOLERATED_LOSS
            if type(result) is not arb or result.rel_accuracy_bits() > expected_bits:
                return result
        low, high = (on_reals(*parameters, Real(end)) for end in ends(x.value))
        if not (isinstance(low, arb) and isinstance(high, arb)):
            return UNKNOWN
        return hull(low, high) if is_span else arb(hull(low, high))

    return bounded
