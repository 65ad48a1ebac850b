"""Proven bounds on an integral, by FLINT's adaptive Gauss–Legendre rule."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from flint import acb, arb, ctx

from identities.arithmetic.calculus.bounding import Forcing, forcing, frozen_ranks, is_careful
from identities.arithmetic.calculus.double_exponential import estimate
from identities.arithmetic.calculus.integrand import GUARD_BITS, PROBE_BITS, Integrand, Ray, is_approximate, wanted_bits
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import INFINITY, Ball, Real, from_ball
from identities.arithmetic.sector import exponential
from identities.arithmetic.span import hull
from identities.errors import Unsettled

OUTWARDS, INWARDS = 1, -1
"""The directions of a tail: towards infinity, or towards a singular end."""

_DEPTH = 1500
"""A tail is enclosed over distances from e^−1500, or up to e^1500."""
_DEPTH_BY_A_NUMBER = 750
"""Towards an end other than 0 each nat costs precision, so a tail stops once it is past the smallest double."""
_SLOW_DEPTH = 200
"""A tail that falls slowly may cost an enclosure at every nat. It is then estimated from this depth on."""
_STRETCH, _STRETCHES_IN_DEPTH = 32, 8
"""The rate at which a tail falls is read from its last two stretches, of at most this many nats each."""
_ENVELOPE_PROBES = (0.13, 0.41, 0.79, 1)
_DRIFT_FACTOR = 256
"""The error granted to a far tail, in units of the change in its rate of fall."""
_LEAST_DEPTH, _DEPTH_SHORT_OF_BLUR = 2, 8
"""Nats. Towards an end that is itself a ball, a tail stops this far short of the ball's radius."""
_BITS_PER_NAT, _MAX_POINT_EXTRA_BITS = 3, 600
"""Precision added along a tail."""

_CAREFUL_EVALUATIONS, _QUICK_EVALUATIONS, _PROBE_EVALUATIONS = 30_000, 10_000, 2500
_SIZE_PROBES = (0.00037, 0.1273, 0.4829, 0.9361)
"""Shares of the range at which the size of an integrand is read."""
_FLOAT_BITS, _FLOAT_INTEGRAL_BITS = 40, 48
"""The bits that an approximate integrand has, and those that its integral aims for."""
_ROUNDING_BITS = 8
"""About what the rounding of an integrand's own steps costs."""
_ABSOLUTE_TOLERANCE_BITS = 10
"""How far the absolute tolerance lies below the relative one, in units of the integrand's size."""
_ACCURACY_MARGIN = 256
"""An enclosure is accurate if it is this many times narrower than agreement needs."""
_BREAK_BITS, _POINT_BITS = 24, 16
"""A ball this far below the accuracy can be stepped over, and one this much narrower still is a point."""
_SINGULARITY_FACTOR = 2**20
"""How many times its neighbours' values an integrand is guessed to reach in a tiny ball round a singularity."""

_Sampled = Callable[[Ball, bool], Ball]
"""An integrand of balls. It is told whether the ball is wide, so that only a bound is wanted."""


class Enclosure(NamedTuple):
    ball: arb
    is_accurate: bool


def enclose_between(f: Integrand, a: Real, b: Real) -> Enclosure:
    return _enclose(Ray(f, a, b - a), 1)


def _evaluations_allowed() -> int:
    if is_careful():
        return _CAREFUL_EVALUATIONS
    return _PROBE_EVALUATIONS if current().is_probe else _QUICK_EVALUATIONS


def _enclose(g: _Sampled, length: float) -> Enclosure:
    """∫ g over [0, length]."""
    bits = PROBE_BITS if current().is_probe else wanted_bits()
    tiny = length * 2.0 ** -(bits + _BREAK_BITS)

    raised: list[BaseException] = []

    def guarded(t: acb, analytic: bool) -> acb:
        """FLINT may lose an exception, and go on with a stale value. So none is let into it."""
        try:
            return acb(0) if raised else on_ball(t, analytic)
        except BaseException as error:
            raised.append(error)
            return acb(0)

    def on_ball(t: acb, analytic: bool) -> acb:
        if analytic:
            return acb(g(t, True))
        if not t.rad() > tiny * 2.0**-_POINT_BITS:
            return acb(g(t.real, False))
        value = g(hull(t.real), True)
        return acb(value if value.is_finite() or t.rad() > tiny else _across_break(g, t.real))

    with ctx.workprec(bits + 2 * GUARD_BITS):
        size = _size(g, length)
        tolerance = arb(2) ** -(_FLOAT_INTEGRAL_BITS if is_approximate() else bits)
        ball = acb.integral(
            guarded,
            0,
            length,
            rel_tol=tolerance,
            abs_tol=size * tolerance * 2.0**-_ABSOLUTE_TOLERANCE_BITS,
            eval_limit=_evaluations_allowed(),
            depth_limit=_evaluations_allowed(),
            use_heap=True,
        ).real
    if raised:
        raise raised[0]
    needed = (ball.abs_lower() + size) * arb(2) ** -current().agreement
    return Enclosure(ball, ball.rad() <= needed / _ACCURACY_MARGIN)


def _size(g: _Sampled, length: float) -> arb:
    """About how large the integrand is, to give the absolute tolerance a scale."""
    values = [g(arb(length * share), False) for share in _SIZE_PROBES]
    size = sum((value.abs_lower() for value in values if value.is_finite()), arb(0)).upper()
    if size.is_zero():  # It cancels, as Im(f·conj f) does, and its rounding error shows the size of its terms.
        good_bits = _FLOAT_BITS if is_approximate() else ctx.prec - _ROUNDING_BITS
        size = (min(value.rad() for value in values) * arb(2) ** good_bits).upper()
    if size.is_zero():
        size = g(hull(arb(0), arb(length)), True).abs_upper()
    return size if size > 0 and size.is_finite() else _next_to_nothing() ** 2


def _next_to_nothing() -> arb:
    """So small that FLINT gives only a bound on an exponential below it."""
    return arb(2) ** -(2**60)


def _branches(g: _Sampled, t: arb) -> list[arb]:
    """Bounds on g over a tiny ball, for each way that the comparisons in it may go.

    Where a jump moves, the derivative of the integral has a term that no integrand carries, and so is left unsettled.
    """
    branches, moving = [], set()
    for outcome in map(Forcing, (-1, 0, 1)):
        with forcing(outcome):
            branches.append(g(t, True).real)
        moving |= outcome.ranks - frozen_ranks()
    if moving and not _is_continuous(g, t):
        raise Unsettled("an integrand has a jump that moves, so split the integral there before taking its derivative")
    return branches


def _is_continuous(g: _Sampled, t: arb) -> bool:
    """Whether the step across a tiny ball is small next to the change over a far wider one."""

    near = 3 * t.rad()
    reaches = (-near * _SINGULARITY_FACTOR, -near, near, near * _SINGULARITY_FACTOR)
    far_left, left, right, far_right = (g((t.mid() + reach).mid(), False) for reach in reaches)
    step, beside = right - left, abs(far_right - right) + abs(left - far_left)
    return step.is_finite() and (step.contains(0) or abs(step) * math.isqrt(_SINGULARITY_FACTOR) < beside)


def _across_break(g: _Sampled, t: arb) -> arb:
    """A bound over a tiny ball that holds a jump, from both branches; or an estimate, where it holds a singularity."""
    branches = _branches(g, t)
    if all(branch.is_finite() for branch in branches):
        return functools.reduce(arb.union, branches)
    if is_careful():
        return arb.nan()
    current().findings.note_estimate()
    beside = (g((t.mid() + side * 3 * t.rad()).mid(), False) for side in (-1, 1))
    return arb(0, _SINGULARITY_FACTOR * sum(value.abs_upper() for value in beside))


def enclose_tail(ray: Ray, direction: int) -> arb:
    """∫ of the ray over distances e^(direction·u) for u ≥ 0: enclosed up to a depth, and estimated beyond it."""

    def g(u: Ball, is_wide: bool) -> Ball:
        distance = exponential(direction * u) if isinstance(u, acb) else (direction * u).exp()
        return distance * ray(distance, is_wide, _extra_bits(ray, direction, u, is_wide))

    if direction == INWARDS:
        _branches(ray, arb(0, 2.0 ** -wanted_bits()))  # A jump may lie at the very end.
    depth = float(_DEPTH_BY_A_NUMBER if direction == INWARDS and ray.end.sign() else _DEPTH)
    if direction == INWARDS and not ray.end.is_rational and (blur := ray.end.ball.rad()) > 0:
        depth = min(depth, float((ray.step.ball.abs_lower() / blur).log()) - _DEPTH_SHORT_OF_BLUR)
    if not depth > _LEAST_DEPTH:
        return arb.nan()
    stretch = min(_STRETCH, depth / _STRETCHES_IN_DEPTH)
    before, last = (_envelope(g, end - stretch, end) for end in (depth - stretch, depth))
    if last < _next_to_nothing() and last <= before:  # Such a bound need not fall.
        return _enclose(g, depth).ball + arb(0, last)
    if not last < before:
        return arb.nan()
    if direction == INWARDS and depth > _SLOW_DEPTH and _has_no_useful_bound(g):
        return arb.nan()
    if depth > _SLOW_DEPTH and _falls_slowly(g):
        reach = depth if _has_wide_panels(g, depth) else _SLOW_DEPTH
        if (tail := _far_tail(g, reach)).is_finite():
            return _enclose(g, reach).ball + tail
    body = _enclose(g, depth).ball
    tail = 4 * last * stretch / (before / last).log()  # Four times what is left if it goes on falling at this rate.
    is_negligible = tail <= body.abs_upper() * arb(2) ** -(current().agreement // 2)
    return body + arb(0, tail) if is_negligible else arb.nan()


def _envelope(g: _Sampled, start: float, stop: float) -> arb:
    """Its largest size at some points. At any one it may be passing through 0, as cos(log x) does again and again."""
    points = (start + share * (stop - start) for share in _ENVELOPE_PROBES)
    return functools.reduce(arb.max, (g(hull(arb(u)), True).abs_upper() for u in points))


def _has_wide_panels(g: _Sampled, depth: float) -> bool:
    """Whether one ball can span many nats, so that a great depth costs little more than a small one."""
    bound, value = g(acb(arb(depth / 2, _STRETCH), arb(0, _STRETCH)), True), g(arb(depth / 2), False)
    return bound.abs_upper() < value.abs_upper() * arb(2) ** wanted_bits()


def _has_no_useful_bound(g: _Sampled) -> bool:
    """Whether its terms cancel, so that its bound over a ball does not fall as its values do."""
    near, far = (g(hull(arb(u), arb(u + 1 / 8)), True).abs_upper() for u in (1, _SLOW_DEPTH))
    value = g(arb(_SLOW_DEPTH), False).abs_upper()
    return far > near * arb(2) ** -GUARD_BITS and far > value * arb(2) ** GUARD_BITS


def _falls_slowly(g: _Sampled) -> bool:
    """Whether it would take thousands of steps to follow it down to where it is negligible."""
    near, middle, far = (abs(g(arb(u), False)) for u in (1, _SLOW_DEPTH / 2, _SLOW_DEPTH))
    return far < middle and middle > near * arb(2) ** -(wanted_bits() // 2)


def _far_tail(g: _Sampled, depth: float) -> arb:
    """An estimate of ∫ g from `depth` on, for an integrand such as t^−0.999 that is slow to fall."""
    with ctx.workprec(wanted_bits() + 2 * GUARD_BITS):
        early, middle, last = (g(arb(depth) * share / 4, False).real for share in (2, 3, 4))
        rate, earlier_rate = ((a / b).log() * 4 / depth for a, b in ((middle, last), (early, middle)))
        drift = abs(rate - earlier_rate) / rate
    if rate > 0 and drift < arb(2) ** -wanted_bits():  # It is a power of the distance.
        return last / rate * arb(1, drift.abs_upper() * _DRIFT_FACTOR)
    sampled = estimate(lambda u: Real(g(u.ball, False)), from_ball(arb(depth)), INFINITY)
    return arb.nan() if sampled is None else sampled


def _extra_bits(ray: Ray, direction: int, u: Ball, is_wide: bool) -> int:
    """Far out, exp(−x²) needs bits for its exponent; near 0, (1 − cos x)/x² needs them for what cancels."""
    if direction == INWARDS and ray.end.sign():
        return 0
    extra = _BITS_PER_NAT * max(0, int(float(u.real) + float(u.rad())))
    if is_wide:
        return extra
    return min(extra, _MAX_POINT_EXTRA_BITS) if direction == INWARDS else 0
