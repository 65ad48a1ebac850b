"""Powers, logarithms and trigonometry: the exact function behind each of NumPy's own ufuncs."""

import operator
from typing import Any

import numpy as np
from flint import acb, arb, fmpq

from identities.arithmetic.comparison import HALF, maximum, minimum, plain
from identities.arithmetic.evaluation import state
from identities.arithmetic.functions.primitive import Function, Scalar, flint_function, on_interval, within
from identities.arithmetic.numbers import (
    ONE,
    UFUNCS,
    UNKNOWN,
    ZERO,
    Complex,
    Constant,
    Dual,
    Infinity,
    Real,
    Undefined,
    complex_from,
    lift,
    pi,
    real,
)
from identities.arithmetic.span import Span, hull

INFINITY = Infinity(1)
_HALF_PI, _MINUS_HALF_PI = Constant(lambda: arb.pi() / 2), Constant(lambda: -arb.pi() / 2)
_MAX_EXACT_ROOT = 1000


def _exact_root(x: Real, degree: int) -> Real | None:
    """The rational root of a positive x, if it has one."""
    if x.is_rational and x.value > 0 and degree <= _MAX_EXACT_ROOT:
        root = fmpq(x.value.p.root(degree), x.value.q.root(degree))
        if root**degree == x.value:
            return Real(root)
    return None


_ball_sqrt = on_interval("sqrt", "sqrt", 0, closed=True)


def _sqrt(x: Real) -> Any:
    root = _exact_root(x, 2)
    return _ball_sqrt(x) if root is None else root


def _integer_power(x: Any, n: int) -> Any:
    if n < 0:
        return ONE / _integer_power(x, -n)
    if type(x) is Real:
        if x.is_rational and x.value in (0, 1, -1):
            return Real(x.value ** (n and 2 + n % 2))
        if x.is_rational and x.value.height_bits() * n <= 32 * state.precision:
            return real(x.value**n)
        if n.bit_length() > 64 and x.sign() == 1:
            state.spend_at_precision(10)
            return Real((n * x.ball.log()).exp())
        if n > 2 and x.sign():
            state.spend_at_precision(n.bit_length())
            return Real(x.ball**n)
        if isinstance(x.value, arb) and (type(x.value) is Span or x.sign() is None) and n:
            return Real(x.value**n if type(x.value) is Span else arb(hull(x.value) ** n))
    result = ONE
    for bit in bin(n)[2:] if n else "":
        result = result if result is ONE else result * result
        result = result if bit == "0" else x if result is ONE else result * x
    return result


def _real_power(x: Real, y: Real) -> Any:
    if y.is_integer():
        return _integer_power(x, int(y.value.p))
    if within(x, 0):
        root = _exact_root(x, int(y.value.q)) if y.is_rational else ONE if x.value == 1 else None
        if root is None:
            state.spend_at_precision(8)
            return x.ball**y.ball
        return _integer_power(root, int(y.value.p)) if y.is_rational else ONE
    if acb in (type(x.value), type(y.value)) or not x.ball.is_finite():
        return UNKNOWN
    if x.sign() == -1:
        certain = y.is_rational or not y.ball.contains_integer()
        return Undefined(f"{x!r} to the power {y!r}") if certain else UNKNOWN
    if y.sign() == 1:
        return ZERO if x.sign() == 0 else (x.ball.abs_upper() ** y.ball).union(0)
    return Undefined("0 to a negative power") if x.sign() == 0 and y.sign() == -1 else UNKNOWN


_power = Function(
    "power",
    _real_power,
    slopes=(lambda x, y: y * power(x, y - 1), lambda x, y: ZERO if x == 0 and y > 0 else power(x, y) * log(x)),
    on_complex=operator.pow,
    work=1,
)


def power(x: Any, y: Any) -> Any:
    if type(x) is Undefined:
        return x
    if type(y) is Real and y.is_integer() and x.rank:
        if type(x) is Dual and y.sign():
            return x.join(power(x.value, y), y * power(x.value, y - ONE) * x.slope)
        return _integer_power(x, int(y.value.p))
    if type(y) is Infinity or type(x) is Infinity:
        return ZERO if x == 0 and y > 0 else exp(y * log(x))
    return _power(x, y)


def absolute(x: Any) -> Any:
    if type(x) is Real:
        if type(x.value) is acb and not x.value.is_zero():
            return Real(x.value.real_abs(analytic=True))
        return real(abs(x.value))
    if type(plain(x)) is Complex:
        return hypot(x.real, x.imag)
    if type(x) is Dual:
        # At 0 the slope is 0 by convention, which is right for smooth functions of |x| such as |x|².
        return x * UFUNCS[np.sign](x)
    return INFINITY if type(x) is Infinity else x


def conjugate(x: Any) -> Any:
    if type(x) is Dual:
        return x.join(conjugate(x.value), conjugate(x.slope))
    return Complex(x.real, -x.imag) if type(x) is Complex else x


def hypot(x: Any, y: Any) -> Any:
    return sqrt(x**2 + y**2)


def _off_the_imaginary_cuts(method: str) -> Scalar:
    """arctan and arcsinh are cut along the imaginary axis beyond ±i."""

    def on_reals(x: Real) -> Any:
        z = x.ball
        return UNKNOWN if type(z) is acb and z.real.contains(0) and not abs(z.imag) < 1 else getattr(z, method)()

    return on_reals


def _arctan2(y: Real, x: Real) -> Any:
    if acb in (type(x.value), type(y.value)):
        return arctan(y / x) if x.sign() == 1 else y.sign() * pi / 2 - arctan(x / y) if y.sign() else UNKNOWN
    return arb.atan2(y.ball, x.ball)


def _logarithm(base: int) -> Scalar:
    def logarithm(x: Any) -> Any:
        result = log(x) / log(base)
        if type(result) is Real and x.is_rational and (n := result.ball.unique_fmpz()) is not None:
            return lift(n) if fmpq(base) ** int(n) == x.value else result
        return result

    return logarithm


def exp(x: Any) -> Any:
    """The parts of exp(a + ib) are real functions, so an integral of it can be enclosed."""
    if type(x) is Complex:
        return _real_exp(x.real) * complex_from(cos(x.imag), sin(x.imag))
    return _real_exp(x)


def log(x: Any) -> Any:
    return Undefined("log of 0") if type(x) is Complex and x == 0 else _real_log(x)


def logaddexp(a: Any, b: Any) -> Any:
    if Dual in (type(a), type(b)):
        high, low = (a, b) if plain(a) >= plain(b) else (b, a)
    else:
        high, low = maximum(a, b), minimum(a, b)
    return high if type(high) is Infinity else high + log1p(exp(low - high))


_real_exp = flint_function("exp", "exp", slopes=[exp], limits=(0, INFINITY))
_real_log = flint_function("log", "log", 0, slopes=[lambda x: 1 / x], limits=(None, INFINITY))
expm1 = flint_function("expm1", "expm1", slopes=[exp], limits=(-1, INFINITY))
log1p = flint_function("log1p", "log1p", -1, slopes=[lambda x: 1 / (1 + x)], limits=(None, INFINITY))
sqrt: Function = Function("sqrt", _sqrt, [lambda x: HALF / sqrt(x)], acb.sqrt, (None, INFINITY))
sin: Function = flint_function("sin", "sin", slopes=[lambda x: cos(x)])
cos: Function = flint_function("cos", "cos", slopes=[lambda x: -sin(x)])
tan = flint_function("tan", "tan", slopes=[lambda x: 1 / cos(x) ** 2])
sinh: Function = flint_function("sinh", "sinh", slopes=[lambda x: cosh(x)], limits=(Infinity(-1), INFINITY))
cosh: Function = flint_function("cosh", "cosh", slopes=[sinh], limits=(INFINITY, INFINITY))
tanh = flint_function("tanh", "tanh", slopes=[lambda x: 1 / cosh(x) ** 2], limits=(-1, 1))
arcsin = flint_function("arcsin", "asin", -1, 1, True, slopes=[lambda x: 1 / sqrt(1 - x * x)])
arccos = flint_function("arccos", "acos", -1, 1, True, slopes=[lambda x: -1 / sqrt(1 - x * x)])
arccosh = flint_function("arccosh", "acosh", 1, None, True, slopes=[lambda x: 1 / sqrt(x * x - 1)])
arctanh = flint_function("arctanh", "atanh", -1, 1, slopes=[lambda x: 1 / (1 - x * x)])
arctan = Function(
    "arctan", _off_the_imaginary_cuts("atan"), [lambda x: 1 / (1 + x**2)], acb.atan, (_MINUS_HALF_PI, _HALF_PI)
)
arcsinh = Function("arcsinh", _off_the_imaginary_cuts("asinh"), [lambda x: 1 / hypot(ONE, x)], acb.asinh)
arctan2 = Function("arctan2", _arctan2, [lambda y, x: x / (x * x + y * y), lambda y, x: -y / (x * x + y * y)])
sinc = flint_function("sinc", "sinc_pi", limits=(0, 0))

UFUNCS.update(
    {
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
        np.cbrt: lambda x: x ** (ONE / 3) if x >= 0 else -((-x) ** (ONE / 3)),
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
        np.radians: lambda x: x * pi / 180,
        np.deg2rad: lambda x: x * pi / 180,
        np.degrees: lambda x: x * 180 / pi,
        np.rad2deg: lambda x: x * 180 / pi,
    }
)
