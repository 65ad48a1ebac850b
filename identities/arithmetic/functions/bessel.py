"""Bessel functions."""

from typing import Any

from flint import acb, arb, ctx

from identities.arithmetic.evaluation import state
from identities.arithmetic.functions.primitive import Function, balls, monotone, within
from identities.arithmetic.numbers import UNKNOWN, ZERO, Real, Undefined

MAX_ORDER = 2000
"""Past this order one value can take minutes, and is left unknown."""


def _bessel(name: str, method: str, entire: bool) -> Function:
    """An `entire` function of integer order is defined on the whole line; the others need x > 0."""

    def on_reals(order: Real, x: Real) -> Any:
        if not (within(x, 0) or (entire and order.is_integer())):
            if x.sign() == 0 and entire and order.sign() == 1:
                return ZERO
            certain = type(x.value) is not acb and x.sign() is not None and order.is_rational
            return Undefined(f"{name} of {x!r}") if certain else UNKNOWN
        if not order.ball.abs_upper() <= MAX_ORDER:
            return UNKNOWN
        v, z = balls(order, x)

        def series() -> Any:
            """FLINT's real version may turn to numerical integration, which at high precision takes minutes."""
            value = getattr(acb(z), method)(acb(v))
            return value if type(z) is acb else value.real

        if state.bounding and name == "kv" and type(z) is acb:
            bound = arb(0, kv(Real(v.real), Real(z.real.lower())).ball.abs_upper())  # |K(z)| ≤ K(Re z)
            return acb(bound, bound)
        if state.bounding:
            # A bound gains nothing from precision, beyond what the exponent of e^−x needs.
            with ctx.workprec(60 + max(0, int(float(z.abs_upper().max(arb(1)).log()) * 1.5) if z.is_finite() else 0)):
                return series()
        # The power series cancels about 3|x| bits; past half the precision, the asymptotic series takes over.
        size = float(z.abs_upper())
        with ctx.workprec(ctx.prec + (int(3 * size) if size < min(ctx.prec / 2, 800) else 0)):
            state.spend_at_precision(100 + int(float(v.abs_upper())))
            return series()

    return Function(
        name, monotone(on_reals) if name == "kv" else on_reals, on_complex=lambda v, z: getattr(z, method)(v)
    )


jv, iv = _bessel("jv", "bessel_j", entire=True), _bessel("iv", "bessel_i", entire=True)
yv, kv = _bessel("yv", "bessel_y", entire=False), _bessel("kv", "bessel_k", entire=False)
