"""Bessel functions."""

from collections.abc import Callable

from flint import acb, arb, ctx

from identities.arithmetic.calculus.bounding import is_bounding
from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.primitive import TOLERATED_LOSS, OnReals, Primitive, balls, lies_between, monotone
from identities.arithmetic.numbers import INFINITY, MINUS_INFINITY, UNKNOWN, ZERO, Ball, Number, Real, Undefined

MAX_ORDER = 2000
"""Past this order one value can take minutes, and is left unknown."""

_WORK = 100
"""For one value of order 0. Each further order adds a unit."""
_BOUND_PRECISION = 60
"""Bits that are enough for a bound, beside those that the exponent of e^−x needs."""
_EXPONENT_BITS_PER_NAT = 1.5
_CANCELLED_BITS_PER_UNIT = 3
"""The power series cancels about this many bits for each unit of |x|."""

_Method = Callable[[acb, acb], acb]


def _working_precision(z: Ball) -> int:
    size, wanted = float(z.abs_upper()), ctx.prec
    if is_bounding():
        nats = float(z.abs_upper().max(arb(1)).log()) if z.is_finite() else 0
        wanted = _BOUND_PRECISION + max(0, int(nats * _EXPONENT_BITS_PER_NAT))
    if not size < wanted / 2:  # FLINT takes the asymptotic series, which does not cancel.
        return wanted
    # If half of its bits cancel, FLINT turns to numerical integration, which takes a thousand times as long.
    cancelled = int(_CANCELLED_BITS_PER_UNIT * size)
    return cancelled + max(wanted, cancelled + TOLERATED_LOSS)


def _value(method: _Method, order: Ball, z: Ball) -> Ball:
    with ctx.workprec(_working_precision(z)):
        if not is_bounding():
            current().meter.spend_at_precision(_WORK + int(float(order.abs_upper())))
        # FLINT's real version may turn to numerical integration, which at high precision takes minutes.
        value = method(acb(z), acb(order))
        return value if isinstance(z, acb) else value.real


def _bound_on_k(order: Ball, z: acb) -> Number | Ball:
    """|K(z)| ≤ K(Re z), which is far quicker to work out."""
    on_axis = kv(Real(order.real), Real(z.real.lower()))
    if type(on_axis) is not Real:
        return UNKNOWN
    bound = arb(0, on_axis.ball.abs_upper())
    return acb(bound, bound)


def _y_at_zero(order: Real) -> Number:
    return MINUS_INFINITY if order.sign() in (0, 1) else UNKNOWN


def _on_reals(name: str, method: _Method, is_entire: bool) -> OnReals:
    """An entire function, of integer order, is defined on the whole line; the others need x > 0."""

    def on_reals(order: Real, x: Real) -> Number | Ball:
        if not (lies_between(x, 0) or (is_entire and order.is_whole)):
            if x.sign() == 0 and is_entire and order.sign() == 1:
                return ZERO
            if x.sign() == 0 and not is_entire:  # The function is infinite there, with a sign that varies.
                return INFINITY if method is acb.bessel_k else _y_at_zero(order)
            is_certain = not x.is_continued and x.sign() is not None and order.is_rational
            return Undefined(f"{name} of {x!r}") if is_certain else UNKNOWN
        if not order.ball.abs_upper() <= MAX_ORDER:
            return UNKNOWN
        v, z = balls(order, x)
        if method is acb.bessel_k and isinstance(z, acb) and is_bounding():
            return _bound_on_k(v, z)
        return _value(method, v, z)

    return on_reals


def _bessel(name: str, method: _Method, on_reals: OnReals) -> Primitive:
    def on_complex(order: acb, z: acb) -> acb:
        return method(z, order)

    return Primitive(name, on_reals, on_complex=on_complex, complex_reach=MAX_ORDER)


jv = _bessel("jv", acb.bessel_j, _on_reals("jv", acb.bessel_j, is_entire=True))
iv = _bessel("iv", acb.bessel_i, _on_reals("iv", acb.bessel_i, is_entire=True))
yv = _bessel("yv", acb.bessel_y, _on_reals("yv", acb.bessel_y, is_entire=False))
kv = _bessel("kv", acb.bessel_k, monotone(_on_reals("kv", acb.bessel_k, is_entire=False)))
