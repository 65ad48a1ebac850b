"""Chooses how to integrate a real function.

Between regular ends FLINT encloses the integral. At a singular or infinite end the double exponential rule gives a
quick estimate, but like any rule that samples points it can step over a narrow peak. So it only steers the search.
A verdict rests on a careful evaluation: an enclosure over some 1,300 orders of magnitude, which leaves only the tail
beyond them to an estimate. Floating-point code cannot be enclosed, and is sampled densely instead.
"""

from flint import arb

from identities.arithmetic.calculus.bounding import is_bounding, is_careful
from identities.arithmetic.calculus.double_exponential import estimate
from identities.arithmetic.calculus.enclosure import INWARDS, OUTWARDS, enclose_between, enclose_tail
from identities.arithmetic.calculus.integrand import Integrand, Ray, bound_over, is_opaque, is_regular
from identities.arithmetic.comparison import Ordered, certain_order
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import HALF, INFINITY, ONE, UNKNOWN, ZERO, Infinity, Real, rational

_UNIT_INTERVAL = Real(arb(0.5, 0.5))
_UNREMARKABLE_SHARE = rational(3819, 10007)
"""A place in the range at which an integrand is unlikely to do anything special."""


def integrate(f: Integrand, a: Ordered, b: Ordered) -> Real:
    if is_bounding():  # An enclosing integral needs only a bound on this one.
        if type(a) is Real and type(b) is Real:
            return (b - a) * f(a + (b - a) * _UNIT_INTERVAL)
        return UNKNOWN
    order = certain_order(a, b)
    if order == 0:
        return ZERO
    if order == 1:
        return -integrate(f, b, a)
    if isinstance(a, Infinity):
        if isinstance(b, Infinity):
            return integrate(f, a, ZERO) + integrate(f, ZERO, b)
        return integrate(lambda x: f(-x), -b, INFINITY)
    current().findings.note_integral()
    if not a.is_known or (type(b) is Real and not b.is_known):
        return UNKNOWN
    if order is None and type(b) is Real:
        return (b - a) * bound_over(f, Real(a.real_ball.union(b.real_ball)))

    width = b - a if type(b) is Real else ONE
    inside = a + width * _UNREMARKABLE_SHARE
    f(inside)  # Most often, this is where a NotReal comes out.
    if is_careful() and is_opaque(f, inside):
        current().findings.note_sampling()
        sampled = estimate(f, a, b, is_dense=True)
        return UNKNOWN if sampled is None else Real(sampled)
    if a.sign() == -1 and certain_order(b, ZERO) == 1 and not is_regular(f, ZERO, width):
        return integrate(f, a, ZERO) + integrate(f, ZERO, b)
    return _upwards(f, a, b, width)


def _upwards(f: Integrand, a: Real, b: Ordered, width: Real) -> Real:
    """The integral from a finite end up to a higher one."""
    evaluation, enclosure = current(), None
    if type(b) is Real and is_regular(f, a, width) and is_regular(f, b, width):
        enclosure = enclose_between(f, a, b)
        if is_careful() or enclosure.is_accurate:
            return Real(enclosure.ball)
    evaluation.findings.note_estimate()
    if not is_careful() and (quick := estimate(f, a, b)) is not None:
        return Real(quick)
    if evaluation.is_probe:
        return UNKNOWN
    if enclosure is not None:
        return Real(enclosure.ball)
    total = _in_two_parts(f, a, b, width)
    if not total.is_finite():
        evaluation.findings.note_lost_integral()
    return Real(total)


def _in_two_parts(f: Integrand, a: Real, b: Ordered, width: Real) -> arb:
    """One for each end. The second is spared if the first has no bound."""
    first = _near_end(f, a, ONE if isinstance(b, Infinity) else width * HALF)
    if not first.is_finite():
        return first
    if isinstance(b, Infinity):
        return first + enclose_tail(Ray(f, a, ONE), OUTWARDS)
    return first - _near_end(f, b, -width * HALF)


def _near_end(f: Integrand, end: Real, step: Real) -> arb:
    """∫ f from `end` to `end + step`, where only `end` may be singular."""
    if is_regular(f, end, step):
        return enclose_between(f, end, end + step).ball
    enclosed = enclose_tail(Ray(f, end, step), INWARDS)
    if enclosed.is_finite():
        return enclosed
    # Terms that cancel towards the end, as in 1/t − 1/sin t, have no useful bound over a ball.
    sampled = estimate(f, end, end + step, is_dense=True)
    if sampled is None:
        return enclosed
    current().findings.note_sampling()
    return sampled
