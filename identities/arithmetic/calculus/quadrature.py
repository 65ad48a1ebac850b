"""Integrals of real functions.

Between regular ends FLINT encloses the integral. At a singular or infinite end the double exponential rule gives a
quick estimate, but like any rule that samples points it can step over a narrow peak. So before an estimate may refute
a claim, the judge asks for a careful evaluation: an enclosure over some 1,300 orders of magnitude, which leaves only
the tail beyond them to an estimate.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flint import acb, arb, ctx, fmpq

from identities.arithmetic.comparison import HALF, certain_order
from identities.arithmetic.evaluation import setting, state
from identities.arithmetic.numbers import ONE, UNKNOWN, ZERO, Infinity, Real, Undefined
from identities.arithmetic.span import hull
from identities.errors import Interruption, NotDefined, Unsettled

Integrand = Callable[[Real], Real]

AGREEMENT = 64
"""Bits on which sides must agree once an integral has come in."""

_GUARD_BITS = 48
_MAX_NODE_PRECISION = 20_000
_MAX_EVALUATIONS = 30_000
_QUICK_EVALUATIONS = 10_000
_LEVELS = 9
_MAX_NODE = 16
_DEPTH = 1500
"""A careful evaluation covers distances from e^−1500 to e^1500."""


class NotReal(Interruption):
    """The integrand gave something other than a real number, which the caller must take apart."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _bits() -> int:
    """The accuracy to aim for: enough to see an error of 1e-30, and twice that when the judge asks again."""
    return 112 if state.precision <= 384 else 224


def integrate(f: Integrand, a: Any, b: Any) -> Any:
    if state.bounding:  # An enclosing integral needs only a bound on this one.
        return UNKNOWN if a.rank or b.rank else (b - a) * f(a + (b - a) * Real(arb(0.5, 0.5)))
    order = certain_order(a, b)
    if order == 0:
        return ZERO
    if order == 1:
        return -integrate(f, b, a)
    if type(a) is Infinity:
        if type(b) is Infinity:
            return integrate(f, a, ZERO) + integrate(f, ZERO, b)
        return integrate(lambda x: f(-x), -b, -a)
    state.agreement = min(state.agreement, AGREEMENT)
    if not all(end.rank or end.ball.is_finite() for end in (a, b)):
        return UNKNOWN
    if order is None:
        return (b - a) * _over_ball(f, Real(a.ball.union(b.ball)))

    width = ONE if b.rank else b - a
    f(a + width * Real(fmpq(3819, 10007)))  # Any NotReal comes out here, before FLINT has to carry it.
    if a.sign() == -1 and certain_order(b, ZERO) == 1 and not _is_regular(f, ZERO, width):
        return integrate(f, a, ZERO) + integrate(f, ZERO, b)
    regular = not b.rank and _is_regular(f, a, width) and _is_regular(f, b, width)
    if regular:
        enclosure = _enclose_between(f, a, b)
        if state.careful or enclosure.accurate:
            return Real(enclosure.ball)
    state.estimated = True
    estimate = None if state.careful else _double_exponential(f, a, b)
    if estimate is not None or state.rough:
        return UNKNOWN if estimate is None else Real(estimate)
    if regular:
        return Real(enclosure.ball)
    if b.rank:
        return Real(_near_end(f, a, ONE) + _enclose_tail(_Ray(f, a, ONE), 1))
    return Real(_near_end(f, a, width * HALF) - _near_end(f, b, -width * HALF))


def _over_ball(f: Integrand, x: Real) -> Real:
    """A bound on f over a wide ball, which is unknown if any step is."""
    try:
        with setting(bounding=True):
            return f(x)
    except (Unsettled, NotDefined):
        return UNKNOWN
    except NotReal as found:
        if type(found.value) in (Undefined, Infinity):
            return UNKNOWN
        raise


def _is_regular(f: Integrand, x: Real, width: Real) -> bool:
    radius = arb(0, width.ball.abs_upper() * 2.0**-24)
    return bool(_over_ball(f, x + Real(acb(radius, radius))).ball.is_finite())


@dataclass(frozen=True)
class _Ray:
    """f at `end + step·distance`, times `step`, with the precision to keep the distance in the sum."""

    f: Integrand
    end: Real
    step: Real

    def __call__(self, distance: Any, wide: bool = False, extra_bits: int = 0) -> Any:
        lost = 0.0
        if self.end.sign() != 0:
            ratio = self.end.ball.abs_upper() / (self.step.ball * distance.mid()).abs_upper()
            lost = float(ratio.log()) / math.log(2) if ratio > 1 else 0
        if ctx.prec + lost + extra_bits > _MAX_NODE_PRECISION:
            return UNKNOWN.value
        with ctx.workprec(ctx.prec + int(lost) + extra_bits):
            state.spend_at_precision(100 if wide else 16)
            x = self.end + self.step * Real(distance)
            try:
                return self.step.ball * (_over_ball(self.f, x) if wide else self.f(x)).ball
            except Unsettled:
                return UNKNOWN.value

    def sharp(self, distance: Any) -> Any:
        """The value at one point, with more precision where the integrand cancels, as (1 − cos x)/x² does."""
        value = self(distance)
        if value.rel_accuracy_bits() < _bits() and state.agreement >= AGREEMENT and distance.mid() < 1:
            return self(distance, extra_bits=64 + min(4 * int(-float(distance.mid().log())), 8000))
        return value


@dataclass(frozen=True)
class _Enclosure:
    ball: Any
    accurate: bool


def _enclose(g: Callable[[Any, bool], Any], length: float) -> _Enclosure:
    """∫ g over [0, length] by FLINT's adaptive Gauss–Legendre rule. `g(t, wide)` takes a real or complex ball."""
    bits = 40 if state.rough else _bits()
    evaluations = _MAX_EVALUATIONS if state.careful else _QUICK_EVALUATIONS // (4 if state.rough else 1)
    tiny = length * 2.0 ** -(bits + 24)

    def on_ball(t: Any, analytic: bool) -> Any:
        if analytic or t.rad() > tiny * 2.0**-16:
            value = g(t if analytic else hull(t.real), True)
            return value if analytic or value.is_finite() or t.rad() > tiny else _across_break(g, t.real)
        return g(t.real, False)

    with ctx.workprec(bits + 2 * _GUARD_BITS):
        probes = [g(arb(length * t), False) for t in (0.00037, 0.1273, 0.4829, 0.9361)]
        size = sum((p.abs_lower() for p in probes if p.is_finite()), arb(0)).upper()
        if size.is_zero():  # It cancels, as Im(f·conj f) does, and its rounding error shows the size of its terms.
            size = (min(p.rad() for p in probes) * arb(2) ** (40 if state.inexact else ctx.prec - 8)).upper()
        if size.is_zero():
            size = g(hull(arb(0), arb(length)), True).abs_upper()
        size = size if size > 0 and size.is_finite() else arb(2) ** -(2**61)
        # An integrand known to 12 digits cannot be integrated to more.
        tolerance = arb(2) ** -(bits if state.agreement >= AGREEMENT else 48)
        try:
            ball = acb.integral(
                lambda t, analytic: acb(on_ball(t, analytic)),
                0,
                length,
                rel_tol=tolerance,
                abs_tol=size * tolerance * 2.0**-10,
                eval_limit=evaluations,
                depth_limit=evaluations,
                use_heap=True,
            ).real
        except SystemError as error:
            raise _root_cause(error) from None
    return _Enclosure(ball, bool(ball.rad() <= (ball.abs_lower() + size) * arb(2) ** -state.agreement / 256))


def _root_cause(error: BaseException) -> BaseException:
    """FLINT hands back the integrand's exception wrapped in `SystemError`s."""
    while isinstance(error, SystemError) and (inner := error.__cause__ or error.__context__):
        error = inner
    return error


def _across_break(g: Callable[[Any, bool], Any], t: Any) -> Any:
    """A bound over a tiny ball that holds a jump, from both branches; or an estimate, where it holds a singularity."""
    branches = []
    for sign in (-1, 0, 1):
        with setting(forced_sign=sign):
            branches.append(g(t, True))
    if all(branch.is_finite() for branch in branches):
        return functools.reduce(arb.union, branches)
    if state.careful:
        return UNKNOWN.value
    state.estimated = True
    return arb(0, 2**20 * sum(g((t.mid() + side * 3 * t.rad()).mid(), False).abs_upper() for side in (-1, 1)))


def _enclose_between(f: Integrand, a: Real, b: Real) -> _Enclosure:
    return _enclose(_Ray(f, a, b - a), 1)


def _near_end(f: Integrand, end: Real, step: Real) -> Any:
    """∫ f from `end` to `end + step`, where only `end` may be singular."""
    if _is_regular(f, end, step):
        return _enclose_between(f, end, end + step).ball
    return _enclose_tail(_Ray(f, end, step), -1)


def _enclose_tail(ray: _Ray, direction: int) -> Any:
    """∫ of the ray over distances e^(direction·u) for u ≥ 0: enclosed up to a depth, and negligible beyond it."""

    def g(u: Any, wide: bool) -> Any:
        distance = (direction * u).exp()
        # Far out, exp(−x²) needs bits for its exponent; near 0, (1 − cos x)/x² needs them for what cancels.
        extra = 3 * max(0, int(float(u.real) + float(u.rad()))) if direction > 0 or not ray.end.sign() else 0
        return distance * ray(distance, wide, extra if wide else min(extra, 600 if direction < 0 else 0))

    depth = float(_DEPTH)
    if direction < 0 and not ray.end.is_rational and (blur := ray.end.ball.rad()) > 0:
        depth = min(depth, float((ray.step.ball.abs_lower() / blur).log()) - 8)
    if not depth > 2:
        return UNKNOWN.value
    before, last = (g(hull(arb(u)), True).abs_upper() for u in (depth - 1, depth))
    if last < arb(2) ** -(2**60) and last <= before:  # So small that FLINT gives only a bound, which need not fall.
        return _enclose(g, depth).ball + arb(0, last)
    if not last < before:
        return UNKNOWN.value
    body, tail = _enclose(g, depth).ball, 4 * last / (before / last).log()
    return body + arb(0, tail) if tail <= body.abs_upper() * arb(2) ** -(state.agreement // 2) else UNKNOWN.value


@functools.lru_cache(maxsize=20_000)
def _node(index: int, precision: int) -> tuple[Any, Any]:
    """e^u and du/dt, for u = (π/2) sinh t at a node t of the finest level. The grid is shifted to miss the middle."""
    t = (arb(index) + arb(1) / 3) / 2**_LEVELS
    return (arb.pi() / 2 * t.sinh()).exp().mid(), (arb.pi() / 2 * t.cosh()).mid()


def _double_exponential(f: Integrand, a: Real, b: Any) -> Any | None:
    """The tanh-sinh rule, or exp-sinh for an infinite b (Takahasi and Mori 1974). None if it does not converge."""
    step = ONE if b.rank else b - a
    up, down = _Ray(f, a, step), _Ray(f, b, -step)
    bits = 40 if state.rough else _bits() if state.agreement >= AGREEMENT else 44

    def term(index: int) -> Any:
        growth, speed = _node(index, ctx.prec)
        if b.rank:
            return up.sharp(growth) * growth * speed
        odds = growth * growth if index < 0 else 1 / (growth * growth)
        distance = (odds / (1 + odds)).mid()
        return (up.sharp(distance) if index < 0 else -down.sharp(distance)) * 2 * speed * distance * (1 - distance)

    with ctx.workprec(bits + _GUARD_BITS):
        tolerance, spacing = arb(2) ** -bits, 2 ** (_LEVELS - 2)
        terms = {0: term(0)}
        tails = [_walk_out(term, terms, side * spacing, tolerance) for side in (-1, 1)]
        if None in tails:
            return None
        previous = None
        while spacing:
            total = sum(terms.values(), arb(0)) * spacing / 2**_LEVELS
            size = sum((x.abs_upper() for x in terms.values()), arb(0)).upper() * spacing / 2**_LEVELS
            if not total.is_finite() or size.is_zero():
                return None
            if previous is not None:
                # Each level about doubles the correct digits; count on half as many again.
                error = ((total.mid() - previous.mid()).abs_upper() / size).upper() ** 1.5
                if error < tolerance * 256:
                    return total + arb(0, (error + 256 * tolerance) * size + sum(filter(None, tails)))
            previous, spacing = total, spacing // 2
            negligible = size * tolerance
            live = [index for index, x in terms.items() if not x.abs_upper() < negligible]
            fresh = {index + side * spacing for index in live for side in (-1, 1)} if spacing else set()
            terms.update({index: term(index) for index in sorted(fresh)})
    return None


def _walk_out(term: Callable[[int], Any], terms: dict[int, Any], stride: int, tolerance: Any) -> Any | None:
    """Add terms outwards until they fall and are negligible. Returns a bound on the rest, or None if they never do."""
    largest = last = terms[0].abs_upper()
    for index in range(stride, _MAX_NODE * 2**_LEVELS * (1 if stride > 0 else -1), stride):
        value = term(index)
        if not value.is_finite():  # The end itself is blurred, as π is: stop where the terms are small already.
            return last if last < largest * arb(2) ** -(state.agreement + 8) else None
        terms[index], size = value, value.abs_upper()
        if size <= last and size <= largest * tolerance and abs(index) >= 2 * 2**_LEVELS:
            return size
        largest, last = largest.max(size).upper(), size
    return None
