"""Powers, logarithms and trigonometry: the exact function behind each of NumPy's own ufuncs."""

import operator
from collections.abc import Callable

import numpy as np
from flint import acb, arb, fmpq

from identities.arithmetic.calculus.bounding import is_bounding
from identities.arithmetic.comparison import maximum, minimum, sign
from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.primitive import (
    RISING,
    Formula,
    Limits,
    OnReals,
    Primitive,
    Support,
    call_method,
    from_flint,
    lies_between,
    on_support,
)
from identities.arithmetic.numbers import (
    HALF,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    UNKNOWN,
    ZERO,
    Ball,
    Complex,
    Constant,
    Dual,
    Infinity,
    Number,
    Operand,
    Real,
    Undefined,
    complex_from,
    max_rational_bits,
    metered,
    without_slopes,
)
from identities.arithmetic.sector import is_positive_sector
from identities.arithmetic.span import Span, hull

_MAX_EXACT_ROOT = 1000
"""The highest degree at which a rational root is looked for."""
_MAX_SQUARINGS = 64
"""Past this many bits of an exponent, a power goes through the logarithm."""
_POWER_WORK, _HUGE_POWER_WORK = 8, 10

_TO_INFINITY = Limits(above=INFINITY)
_UNIT_INTERVAL = Support(-1, 1, is_closed=True)


def _exact_root(x: Real, degree: int) -> Real | None:
    """The rational root of a positive x, if it has one."""
    if x.is_rational and x.ratio > 0 and degree <= _MAX_EXACT_ROOT:
        root = fmpq(x.ratio.p.root(degree), x.ratio.q.root(degree))
        if root**degree == x.value:
            return Real(root)
    return None


_ball_sqrt = on_support("sqrt", "sqrt", Support(0, is_closed=True))


def _sqrt(x: Real) -> Number | Ball:
    if is_positive_sector(x.value):
        return x.value**HALF.ball
    root = _exact_root(x, 2)
    return _ball_sqrt(x) if root is None else root


def _integer_power(x: Number, n: int) -> Number:
    if n < 0:
        return ONE / _integer_power(x, -n)
    if type(x) is Real and (result := _real_integer_power(x, n)) is not None:
        return result
    if n == 0:
        return ONE
    result = x
    for bit in bin(n)[3:]:  # The bits after the leading 1.
        result = result * result
        if bit == "1":
            result = result * x
    return result


def _real_integer_power(x: Real, n: int) -> Number | None:
    """xⁿ for n ≥ 0, where there is a better way than to multiply."""
    evaluation = current()
    if type(x.value) is fmpq:
        bits = x.value.height_bits()
        if bits <= 1:  # It is 0, 1 or −1, and n may be huge.
            return Real(x.value ** (n if n < 2 else 2 + n % 2))
        if bits * n <= max_rational_bits():
            return metered(x.value**n, evaluation)
    if is_positive_sector(x.value):
        evaluation.meter.spend_at_precision(_POWER_WORK)
        return Real(x.value**n)
    side = x.sign()
    if n.bit_length() > _MAX_SQUARINGS and side == 1:
        evaluation.meter.spend_at_precision(_HUGE_POWER_WORK)
        return Real((n * x.ball.log()).exp())
    if n > 1 and side:
        evaluation.meter.spend_at_precision(n.bit_length())
        return Real(x.ball**n)
    if n and isinstance(x.value, arb) and (type(x.value) is Span or side is None):
        evaluation.meter.spend_at_precision(n.bit_length())
        return Real(x.value**n if type(x.value) is Span else arb(hull(x.value) ** n))
    return None


def _real_power(x: Real, y: Real) -> Number | Ball:
    if lies_between(x, 0) or is_positive_sector(x.value):
        return _power_of_positive(x, y)
    if x.is_continued or y.is_continued or not x.is_known:
        return UNKNOWN
    if x.sign() == -1:
        if y.is_rational or not y.ball.contains_integer():
            return Undefined(f"{x!r} to the power {y!r}")
        nearest = y.real_ball.unique_fmpz()
        is_integer = nearest is not None and not is_bounding() and y == as_number(nearest)
        return _integer_power(x, int(nearest or 0)) if is_integer else UNKNOWN
    if y.sign() == 1:
        return ZERO if x.sign() == 0 else (x.ball.abs_upper() ** y.real_ball).union(0)
    return Undefined("0 to a negative power") if x.sign() == 0 and y.sign() == -1 else UNKNOWN


def _power_of_positive(x: Real, y: Real) -> Number | Ball:
    if x.is_rational and y.is_rational:
        root = _exact_root(x, int(y.ratio.q))
        if root is not None:
            return _integer_power(root, int(y.ratio.p))
    elif not y.is_rational and x.value == 1:
        return ONE
    current().meter.spend_at_precision(_POWER_WORK)
    return x.ball**y.ball


def _power_slope_by_exponent(x: Number, y: Number) -> Number:
    return ZERO if x == 0 and y > 0 else power(x, y) * log(x)


_power = Primitive(
    "power", _real_power, (lambda x, y: y * power(x, y - 1), _power_slope_by_exponent), operator.pow, work=1
)


def power(x: Number, y: Number) -> Number:
    if type(x) is Real and type(y) is Real:
        return _integer_power(x, int(y.ratio.p)) if y.is_whole else _power(x, y)
    if type(x) is Undefined:
        return x
    if type(y) is Real and y.is_whole and x.rank:
        if type(x) is Dual and y.sign():
            return x.join(power(x.value, y), y * power(x.value, y - ONE) * x.slope)
        return _integer_power(x, int(y.ratio.p))
    if type(y) is Infinity or type(x) is Infinity:
        return ONE if x == 1 else exp(y * log(x))
    if type(x) is Complex and x == 0 and y.real > 0:
        return x
    return _power(x, y)


def absolute(x: Number) -> Number:
    if type(x) is Real:
        if isinstance(x.value, acb) and not x.value.is_zero():
            return Real(x.value.real_abs(analytic=True))
        return metered(x.value.__abs__(), current())
    if type(without_slopes(x)) is Complex:
        return hypot(x.real, x.imag)
    if type(x) is Dual:
        # At 0 the slope is 0 by convention, which is right for smooth functions of |x| such as |x|².
        return x * sign(x)
    return Infinity(1, x.may_be_overflow) if type(x) is Infinity else x


def conjugate(x: Number) -> Number:
    if type(x) is Dual:
        return x.join(conjugate(x.value), conjugate(x.slope))
    return Complex(x.real, -x.imag) if type(x) is Complex else x


def hypot(x: Number, y: Number) -> Number:
    return sqrt(x**2 + y**2)


def _cbrt(x: Number) -> Number:
    if type(x) is Infinity and not x.may_be_overflow:
        return x
    return x ** (ONE / 3) if x >= 0 else -((-x) ** (ONE / 3))


def _off_the_imaginary_cuts(method: str) -> OnReals:
    """arctan and arcsinh are cut along the imaginary axis beyond ±i."""

    def on_reals(x: Real) -> Number | Ball:
        z = x.ball
        if isinstance(z, acb) and z.real.contains(0) and not abs(z.imag) < 1:
            return UNKNOWN
        return call_method(z, method)

    return on_reals


def _arctan2(y: Real, x: Real) -> Number | Ball:
    if not (x.is_continued or y.is_continued):
        return arb.atan2(y.real_ball, x.real_ball)
    if x.sign() == 1:
        return arctan(y / x)
    side = y.sign()
    return side * PI / 2 - arctan(x / y) if side else UNKNOWN


def _logarithm(base: int) -> Formula:
    """The logarithm to a base, which is exact at the powers of that base."""

    def logarithm(x: Number) -> Number:
        result = log(x) / log(base)
        if type(result) is Real and type(x) is Real and x.is_rational:
            n = result.ball.unique_fmpz()
            if n is not None and fmpq(base) ** int(n) == x.value:
                return as_number(n)
        return result

    return logarithm


def exp(x: Operand) -> Number:
    """The parts of exp(a + ib) are real functions, so an integral of it can be enclosed."""
    if type(x) is Complex:
        return _real_exp(x.real) * complex_from(cos(x.imag), sin(x.imag))
    return _real_exp(x)


def log(x: Operand) -> Number:
    if type(x) is Real and is_positive_sector(x.value):
        return Real(x.value.log())
    return Complex(MINUS_INFINITY, ZERO) if type(x) is Complex and x == 0 else _real_log(x)


def logaddexp(a: Number, b: Number) -> Number:
    if type(a) is not Dual and type(b) is not Dual:
        high, low = maximum(a, b), minimum(a, b)
    elif without_slopes(a) >= without_slopes(b):  # The function is smooth, so a tie is no kink.
        high, low = a, b
    else:
        high, low = b, a
    return high if type(high) is Infinity else high + log1p(exp(low - high))


_real_exp = from_flint("exp", "exp", exp, limits=Limits(0, INFINITY))
_real_log = from_flint("log", "log", lambda x: 1 / x, Support(0, at_ends=RISING), _TO_INFINITY)
expm1 = from_flint("expm1", "expm1", exp, limits=Limits(-1, INFINITY))
log1p = from_flint("log1p", "log1p", lambda x: 1 / (1 + x), Support(-1, at_ends=RISING), _TO_INFINITY)
sqrt: Primitive = Primitive("sqrt", _sqrt, [lambda x: HALF / sqrt(x)], acb.sqrt, _TO_INFINITY)
sin: Primitive = from_flint("sin", "sin", lambda x: cos(x))
cos: Primitive = from_flint("cos", "cos", lambda x: -sin(x))
tan = from_flint("tan", "tan", lambda x: 1 / cos(x) ** 2)
sinh: Primitive = from_flint("sinh", "sinh", lambda x: cosh(x), limits=Limits(MINUS_INFINITY, INFINITY))
cosh: Primitive = from_flint("cosh", "cosh", sinh, limits=Limits(INFINITY, INFINITY))
tanh = from_flint("tanh", "tanh", lambda x: 1 / cosh(x) ** 2, limits=Limits(-1, 1))
arcsin = from_flint("arcsin", "asin", lambda x: 1 / sqrt(1 - x * x), _UNIT_INTERVAL)
arccos = from_flint("arccos", "acos", lambda x: -1 / sqrt(1 - x * x), _UNIT_INTERVAL)
arccosh = from_flint("arccosh", "acosh", lambda x: 1 / sqrt(x * x - 1), Support(1, is_closed=True), _TO_INFINITY)
arctanh = from_flint("arctanh", "atanh", lambda x: 1 / (1 - x * x), Support(-1, 1, at_ends=RISING))
arctan = Primitive(
    "arctan",
    _off_the_imaginary_cuts("atan"),
    [lambda x: 1 / (1 + x**2)],
    acb.atan,
    Limits(Constant(lambda: -arb.pi() / 2), Constant(lambda: arb.pi() / 2)),
)
arcsinh = Primitive(
    "arcsinh",
    _off_the_imaginary_cuts("asinh"),
    [lambda x: 1 / hypot(ONE, x)],
    acb.asinh,
    Limits(MINUS_INFINITY, INFINITY),
)
arctan2 = Primitive("arctan2", _arctan2, [lambda y, x: x / (x * x + y * y), lambda y, x: -y / (x * x + y * y)])
sinc = from_flint("sinc", "sinc_pi", limits=Limits(0, 0))

UFUNCS: dict[np.ufunc, Callable[..., Number]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.negative: operator.neg,
    np.positive: operator.pos,
    np.reciprocal: lambda x: ONE / x,
    np.power: power,
    np.float_power: power,
    np.ldexp: lambda x, n: x * 2**n,
    np.square: lambda x: x**2,
    np.sqrt: sqrt,
    np.cbrt: _cbrt,
    np.absolute: absolute,
    np.fabs: absolute,
    np.copysign: lambda x, y: abs(x) if y >= 0 else -abs(x),
    np.conjugate: conjugate,
    np.hypot: hypot,
    np.exp: exp,
    np.exp2: lambda x: 2**x,
    np.expm1: expm1,
    np.log: log,
    np.log2: _logarithm(2),
    np.log10: _logarithm(10),
    np.log1p: log1p,
    np.logaddexp: logaddexp,
    np.logaddexp2: lambda a, b: logaddexp(a * log(2), b * log(2)) / log(2),
    np.sin: sin,
    np.cos: cos,
    np.tan: tan,
    np.sinh: sinh,
    np.cosh: cosh,
    np.tanh: tanh,
    np.arcsin: arcsin,
    np.arccos: arccos,
    np.arctan: arctan,
    np.arctan2: arctan2,
    np.arcsinh: arcsinh,
    np.arccosh: arccosh,
    np.arctanh: arctanh,
    np.radians: lambda x: x * PI / 180,
    np.deg2rad: lambda x: x * PI / 180,
    np.degrees: lambda x: x * 180 / PI,
    np.rad2deg: lambda x: x * 180 / PI,
}
