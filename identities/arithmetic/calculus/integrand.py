"""Evaluating an integrand: at a point, over a wide ball, and at a distance from an end."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from flint import acb, arb, ctx

from identities.arithmetic.arrays import Exact
from identities.arithmetic.calculus.bounding import bounding
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import ONE, UNKNOWN, Ball, Infinity, Real, Undefined
from identities.errors import Interruption, NotDefined, Opaque, Unsettled

Integrand = Callable[[Real], Real]

GUARD_BITS = 48
"""Precision beyond the accuracy that is aimed for."""
PROBE_BITS = 40
"""The accuracy that is enough to steer the search."""

_FIRST_BITS, _LATER_BITS = 112, 224
_MAX_PRECISION = 20_000
"""Bits past which a point is too near its end to be evaluated."""
_POINT_WORK, _BOUND_WORK = 16, 60
"""The second is added for a bound. It is spent in Python, and so does not grow with the precision."""
_REGULAR_RADIUS = 2.0**-24
"""An integrand is regular at an end if it is analytic within this share of the range."""
_SPARE_BITS, _CANCELLED_BITS_PER_NAT, _MAX_CANCELLED_BITS = 64, 4, 8000
"""The precision added where the integrand cancels near an end: a base, and more the nearer the point."""


class NotReal(Interruption):
    """The integrand gave something other than a real number, which the caller must take apart."""

    def __init__(self, value: Exact) -> None:
        self.value = value


def wanted_bits() -> int:
    """The accuracy to aim for: enough to see an error of 1e-30, and twice that when the judge asks again."""
    return _FIRST_BITS if current().is_first_try else _LATER_BITS


def is_approximate() -> bool:
    """Whether floats have come in, so that the integrand may be known to only 12 digits."""
    findings = current().findings
    return bool(findings.float_entered_at or findings.type_under_test)


def bound_over(f: Integrand, x: Real) -> Real:
    """A bound on f over a wide ball, which is unknown if any step is."""
    try:
        with bounding():
            return f(x)
    except (Unsettled, NotDefined):
        return UNKNOWN
    except NotReal as found:
        if type(found.value) in (Undefined, Infinity):
            return UNKNOWN
        raise


def is_opaque(f: Integrand, x: Real) -> bool:
    """Whether f hands its argument to floating-point code, and so can only be sampled."""
    radius = arb(0, x.ball.abs_upper() * _REGULAR_RADIUS)
    try:
        with bounding():
            f(x + Real(acb(radius, radius)))
    except (Unsettled, NotDefined, NotReal) as error:
        return isinstance(error, Opaque)
    return False


def is_regular(f: Integrand, x: Real, width: Real) -> bool:
    """Whether f is analytic round x, on the scale of a range of this width."""
    radius = arb(0, width.ball.abs_upper() * _REGULAR_RADIUS)
    return bound_over(f, x + Real(acb(radius, radius))).is_known


@dataclass(frozen=True)
class Ray:
    """f at `end + step·distance`, times `step`, with the precision to keep the distance in the sum."""

    f: Integrand
    end: Real
    step: Real
    keeps_distance: bool = True
    """If not, the sum is rounded. That will do where f is regular at the end."""

    def __call__(self, distance: Ball, is_wide: bool = False, extra_bits: int = 0) -> Ball:
        outer_precision = ctx.prec
        precision = outer_precision + extra_bits + self._bits_lost_in_sum(distance)
        if precision > _MAX_PRECISION:
            return arb.nan()
        ctx.prec = precision
        try:
            meter = current().meter
            meter.spend_at_precision(_POINT_WORK)
            if is_wide:
                meter.count(_BOUND_WORK)
            offset = distance if self.step is ONE else self.step.value * distance
            x = Real(offset if self._starts_at_zero else self.end.value + offset)
            value = (bound_over(self.f, x) if is_wide else self.f(x)).ball
            return value if self.step is ONE else self.step.value * value
        except Unsettled:
            return arb.nan()
        finally:
            ctx.prec = outer_precision

    @functools.cached_property
    def _starts_at_zero(self) -> bool:
        return self.end.sign() == 0

    @functools.cached_property
    def _end_in_steps(self) -> arb:
        return self.end.ball.abs_upper() / self.step.ball.abs_upper()

    def _bits_lost_in_sum(self, distance: Ball) -> int:
        if self._starts_at_zero or not self.keeps_distance:
            return 0
        ratio = (self._end_in_steps / distance.mid().abs_upper()).mid()
        if not ratio > 1:
            return 0
        mantissa, exponent = ratio.man_exp()
        return int(exponent) + mantissa.bit_length()

    def sharp(self, distance: arb) -> arb:
        """The value at one point, with more precision where the integrand cancels, as (1 − cos x)/x² does."""
        value = self(distance)
        if value.rel_accuracy_bits() < wanted_bits() and not is_approximate() and distance.mid() < 1:
            nats = int(-float(distance.mid().log()))
            value = self(distance, extra_bits=_SPARE_BITS + min(_CANCELLED_BITS_PER_NAT * nats, _MAX_CANCELLED_BITS))
        return value.real
