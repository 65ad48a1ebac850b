"""The exact function behind each supported ufunc of `scipy.special`, with SciPy's conventions."""

import math
from typing import Any

import numpy as np
from flint import acb, arb, ctx, fmpq, fmpz
from scipy import special
from scipy.special import _ufuncs

from identities.balls.array import each
from identities.balls.elementary import INFINITY, exp, log, log1p, logaddexp, sin, sqrt
from identities.balls.function import Function, Scalar, flint_function, on_interval, within
from identities.balls.number import ONE, UFUNCS, UNKNOWN, ZERO, Dual, Real, Undefined, lift, pi
from identities.balls.order import HALF, plain
from identities.balls.span import Span, hull
from identities.balls.state import state

MAX_PARAMETER = 1e20
"""Past this order or shape FLINT's series take too long, and the value is left unknown."""

_MAX_EXACT_FACTORIAL = 5000
_MAX_SERIES_TERMS = 2**14


def _is_pole(x: Any) -> bool:
    return type(x) is Real and x.is_integer() and bool(x.value <= 0)


def _is_small_count(x: Any) -> bool:
    return type(x) is Real and x.is_integer() and bool(0 <= x.value <= _MAX_EXACT_FACTORIAL)


def _balls(*args: Real) -> list[Any]:
    """The arguments as balls of one type."""
    balls = [x.ball for x in args]
    return list(map(acb, balls)) if acb in map(type, balls) else balls


def _too_large(*parameters: Real) -> bool:
    return not all(x.ball.abs_upper() < MAX_PARAMETER for x in parameters)


def _monotone(on_reals: Scalar) -> Scalar:
    """For a function that is monotone in its last argument, and so is bounded by its values at a ball's ends.

    That is needed for a span, and where a series that cancels has magnified the ball's radius.
    """

    def bounded(*args: Real) -> Any:
        *parameters, x = args
        if not (isinstance(x.value, arb) and within(x, 0)):
            return on_reals(*args)
        if type(x.value) is not Span:
            result = on_reals(*args)
            if type(result) is not arb or result.rel_accuracy_bits() > min(x.value.rel_accuracy_bits(), ctx.prec) - 40:
                return result
        span = x.value if type(x.value) is Span else hull(x.value)
        ends = [on_reals(*parameters, Real(end)) for end in (span.lo, span.hi)]
        if not all(isinstance(end, arb) for end in ends):
            return UNKNOWN
        return hull(*ends) if span is x.value else arb(hull(*ends))

    return bounded


def _gamma(x: Real) -> Any:
    if _is_pole(x):
        return Undefined(f"gamma of {x!r}")
    return lift(fmpz.fac_ui(int(x) - 1)) if _is_small_count(x) else x.ball.gamma()


def _gammaln(x: Real) -> Any:
    if _is_pole(x):
        return Undefined(f"gammaln of {x!r}")
    if within(x, 0):
        return x.ball.lgamma()
    return log(pi / abs(sin(pi * x))) - gammaln(1 - x) if within(x, None, 1) else UNKNOWN


def _zeta(s: Real, q: Real) -> Any:
    if s.value == 1 or (q.is_rational and q.value <= 0):
        return Undefined(f"zeta of {s!r}" + ("" if q is ONE else f" and {q!r}"))
    if q.is_rational and q.value == 1:
        return UNKNOWN if s.ball.real < -MAX_PARAMETER else s.ball.zeta()
    if not (within(q, 0) and within(s, -1000)) or _too_large(s):
        return UNKNOWN
    order, start = _balls(s, q)
    return order.zeta(start)


def beta(a: Any, b: Any) -> Any:
    return gamma(a) * gamma(b) * rgamma(a + b)


def binom(n: Any, k: Any) -> Any:
    if type(n) is Real and type(k) is Real and k.is_integer():
        if k.value < 0 or (n.is_integer() and 0 <= n.value < k.value):
            return ZERO
        k = n - k if n.is_integer() and k.value <= n.value < 2 * k.value else k
        if _is_small_count(k) and n.is_integer() and n.value >= 0:
            state.spend(int(k) // 8)
            return lift(math.comb(int(n), int(k)))
        if _is_small_count(k):
            return math.prod(((n - i) / (i + 1) for i in range(k)), start=ONE)
    return gamma(n + 1) * rgamma(k + 1) * rgamma(n - k + 1)


def comb(n: Any, k: Any) -> Any:
    return binom(n, k) if 0 <= k <= n else ZERO


def _incomplete_gamma(upper: bool) -> Scalar:
    def on_reals(a: Real, x: Real) -> Any:
        if a.sign() in (-1, 0) or x.sign() == -1:
            return UNKNOWN if acb in map(type, _balls(a, x)) else Undefined(f"gammainc of {a!r} and {x!r}")
        if x.sign() == 0:
            return lift(upper)
        if not (within(a, 0) and within(x, 0)) or _too_large(a):
            return UNKNOWN
        shape, end = _balls(a, x)
        # Each tail is computed directly where it is the small one. Near a large mean only the upper one is quick.
        if end.real.mid() < (shape.real if shape.real < 1000 else 0.9 * shape.real).mid():
            lower_tail = end.gamma_lower(shape, regularized=1)
            return 1 - lower_tail if upper else lower_tail
        upper_tail = end.gamma_upper(shape, regularized=1)
        return upper_tail if upper else 1 - upper_tail

    return on_reals


def _betainc(a: Real, b: Real, x: Real) -> Any:
    continued = acb in map(type, _balls(a, b, x))
    if not continued and (a.sign() in (-1, 0) or b.sign() in (-1, 0) or -1 in (x.sign(), (1 - x).sign())):
        return Undefined(f"betainc of {a!r}, {b!r} and {x!r}")
    if x.is_rational and x.value in (0, 1):
        return x
    if not (within(a, 0) and within(b, 0) and within(x, 0, 1)) or _too_large(a, b) or not (a + b + x).ball.is_finite():
        return UNKNOWN
    if _is_small_count(a) and _is_small_count(b) and x.is_rational and (a + b).value * x.value.height_bits() < 400:
        n = int(a + b) - 1
        return Real(sum((math.comb(n, j) * x.value**j * (1 - x.value) ** (n - j) for j in range(a, n + 1)), fmpq()))
    if (x * (a + b + 2) - (a + 1)).sign() == 1:
        return 1 - _lower_beta_tail(*_balls(b, a, 1 - x))
    return _lower_beta_tail(*_balls(a, b, x))


def _lower_beta_tail(a: Any, b: Any, x: Any) -> Any:
    """Iₓ(a, b) below the mean, by the series of positive terms xᵃ(1−x)ᵇ ₂F₁(a+b, 1; a+1; x) / (a B(a, b))."""
    wanted = min(ctx.prec, *(ball.rel_accuracy_bits() for ball in (a, b, x))) - 40
    # The ratio of one term to the last starts at x(a + b)/(a + 1), and falls by about (1 − x)/a at each step.
    start, fall = max(float(-(x * (a + b) / (a + 1)).real.log()), 0), float(((1 - x) / (a + 1)).real)
    terms = 16 + int(min(ctx.prec / (start + 1e-9), math.sqrt(2 * ctx.prec / (abs(fall) + 1e-30)) + ctx.prec))
    while terms <= _MAX_SERIES_TERMS:
        state.spend_at_precision(terms)
        series = acb(x).hypgeom([a + b, 1], [a + 1], n=terms)
        if series.is_finite() and series.rel_accuracy_bits() >= wanted:
            scale = (a * x.log() + b * (-x).log1p() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp() / a
            return scale * (series if type(x) is acb else series.real)
        terms *= 4
    if ctx.prec > 1000:
        return type(x)(arb.nan())
    state.spend_at_precision(60_000)
    return x.beta_lower(a, b, regularized=1)


def _bessel(name: str, method: str, entire: bool) -> Function:
    """An `entire` function of integer order is defined on the whole line; the others need x > 0."""

    def on_reals(order: Real, x: Real) -> Any:
        if not (within(x, 0) or (entire and order.is_integer())):
            if x.sign() == 0 and entire and order.sign() == 1:
                return ZERO
            certain = type(x.value) is not acb and x.sign() is not None and order.is_rational
            return Undefined(f"{name} of {x!r}") if certain else UNKNOWN
        if not order.ball.abs_upper() < 1e6:
            return UNKNOWN
        v, z = _balls(order, x)
        if state.bounding and name == "kv" and type(z) is acb:
            bound = arb(0, kv(Real(v.real), Real(z.real.lower())).ball.abs_upper())  # |K(z)| ≤ K(Re z)
            return acb(bound, bound)
        if state.bounding:
            # A bound gains nothing from precision, beyond what the exponent of e^−x needs.
            with ctx.workprec(60 + max(0, int(float(z.abs_upper().max(arb(1)).log()) * 1.5) if z.is_finite() else 0)):
                return getattr(z, method)(v)
        # The power series cancels about 3|x| bits; past the precision, the asymptotic series takes over.
        size = float(z.abs_upper())
        with ctx.workprec(ctx.prec + (int(3 * size) if size < ctx.prec else 0)):
            state.spend_at_precision(100)
            return getattr(z, method)(v)

    return Function(
        name, _monotone(on_reals) if name == "kv" else on_reals, on_complex=lambda v, z: getattr(z, method)(v)
    )


def _ndtr(x: Any) -> Any:
    return erfc(-x / sqrt(2)) / 2


def _log_ndtr(x: Any) -> Any:
    return log1p(-_ndtr(-x)) if type(x) is Real and x.sign() == 1 else log(_ndtr(x))


def _times(x: Any, logarithm: Scalar, y: Any) -> Any:
    """x·logarithm(y), which is 0 at x = 0 whatever y is."""
    if type(x) is Real and x.sign() == 0 and type(y) is not Undefined:
        return ZERO
    return x * logarithm(y)


def _xlogy(x: Any, y: Any) -> Any:
    return _times(x, log, y)


def _rel_entr(x: Any, y: Any) -> Any:
    if Undefined in (type(x), type(y)):
        return x + y
    if x > 0 and y > 0:
        return x * log(x / y)
    if x == 0 and y >= 0:
        return x.join(ZERO, Undefined("the slope of x log x at 0")) if type(x) is Dual and x.slope != 0 else ZERO
    return INFINITY


def _expit(x: Any) -> Any:
    return 1 / (1 + exp(-x))


def logsumexp(a: Any, axis: Any = None, b: Any = None, keepdims: bool = False) -> Any:
    top = np.max(each(plain, a), axis=axis, keepdims=True)
    terms = np.exp(a - top) if b is None else b * np.exp(a - top)
    result = np.log(np.sum(terms, axis=axis, keepdims=True)) + top
    return result if keepdims else np.sum(result, axis=axis)


def log_softmax(x: Any, axis: Any = None) -> Any:
    return x - logsumexp(x, axis, keepdims=True)


def softmax(x: Any, axis: Any = None) -> Any:
    terms = np.exp(x - np.max(each(plain, x), axis=axis, keepdims=True))
    return terms / np.sum(terms, axis=axis, keepdims=True)


def _polygamma(n: Any, x: Any) -> Any:
    return digamma(x) if n == 0 else (-1) ** (n + 1) * gamma(n + 1) * zeta(n + 1, x)


gamma: Function = Function("gamma", _gamma, [lambda x: gamma(x) * digamma(x)], acb.gamma, (None, INFINITY), work=20)
rgamma = Function(
    "rgamma", lambda x: ZERO if _is_pole(x) else 1 / _gamma(x) if _is_small_count(x) else x.ball.rgamma(), work=20
)
digamma: Function = Function(
    "digamma",
    lambda x: Undefined(f"digamma of {x!r}") if _is_pole(x) else x.ball.digamma(),
    on_complex=acb.digamma,
    work=40,
)
gammaln = Function("gammaln", _gammaln, [digamma], limits=(None, INFINITY), work=25)
zeta = Function("zeta", _zeta, on_complex=acb.zeta, work=200)
erf = flint_function("erf", "erf", slopes=[lambda x: 2 * exp(-(x**2)) / sqrt(pi)], limits=(-1, 1), work=25)
erfc = flint_function("erfc", "erfc", slopes=[lambda x: -2 * exp(-(x**2)) / sqrt(pi)], limits=(2, 0), work=25)
erfinv: Function = Function(
    "erfinv", on_interval("erfinv", "erfinv", -1, 1), [lambda x: sqrt(pi) / 2 * exp(erfinv(x) ** 2)], work=200
)
erfcinv: Function = Function(
    "erfcinv", on_interval("erfcinv", "erfcinv", 0, 2), [lambda x: -sqrt(pi) / 2 * exp(erfcinv(x) ** 2)], work=200
)
gammainc = Function("gammainc", _monotone(_incomplete_gamma(upper=False)), limits=(None, 1), work=100)
gammaincc = Function("gammaincc", _monotone(_incomplete_gamma(upper=True)), limits=(None, 0), work=100)
betainc = Function("betainc", _monotone(_betainc), work=60)
jv, iv = _bessel("jv", "bessel_j", entire=True), _bessel("iv", "bessel_i", entire=True)
yv, kv = _bessel("yv", "bessel_y", entire=False), _bessel("kv", "bessel_k", entire=False)

UFUNCS.update(
    {
        special.gamma: gamma,
        special.rgamma: rgamma,
        special.gammaln: gammaln,
        special.loggamma: flint_function("loggamma", "lgamma", 0, slopes=[digamma], work=25),
        special.digamma: digamma,
        special.poch: lambda x, n: gamma(x + n) * rgamma(x),
        special.beta: beta,
        special.betaln: lambda a, b: gammaln(a) + gammaln(b) - gammaln(a + b),
        special.binom: binom,
        special.betainc: betainc,
        special.betaincc: lambda a, b, x: betainc(b, a, 1 - x),
        special.gammainc: gammainc,
        special.gammaincc: gammaincc,
        special.erf: erf,
        special.erfc: erfc,
        special.erfcx: lambda x: exp(x * x) * erfc(x),
        special.erfinv: erfinv,
        special.erfcinv: erfcinv,
        special.ndtr: _ndtr,
        special.log_ndtr: _log_ndtr,
        special.ndtri: lambda p: ZERO if p == HALF else -sqrt(2) * erfcinv(2 * p),
        special.jv: jv,
        special.yv: yv,
        special.iv: iv,
        special.kv: kv,
        special.j0: lambda x: jv(0, x),
        special.j1: lambda x: jv(1, x),
        special.y0: lambda x: yv(0, x),
        special.y1: lambda x: yv(1, x),
        special.i0: lambda x: iv(0, x),
        special.i1: lambda x: iv(1, x),
        special.k0: lambda x: kv(0, x),
        special.k1: lambda x: kv(1, x),
        _ufuncs._riemann_zeta: lambda s: zeta(s, ONE),
        _ufuncs._zeta: zeta,
        special.xlogy: _xlogy,
        special.xlog1py: lambda x, y: _times(x, log1p, y),
        special.entr: lambda x: -_rel_entr(x, ONE),
        special.rel_entr: _rel_entr,
        special.kl_div: lambda x, y: _rel_entr(x, y) - x + y,
        special.expit: _expit,
        special.log_expit: lambda x: -logaddexp(ZERO, -x),
        special.logit: lambda p: log(p / (1 - p)),
        special.expm1: UFUNCS[np.expm1],
        special.log1p: log1p,
    }
)

ARRAY_FUNCTIONS: dict[Any, Scalar] = {
    special.logsumexp: logsumexp,
    special.softmax: softmax,
    special.log_softmax: log_softmax,
}
SCALAR_FUNCTIONS: dict[Any, Scalar] = {
    special.comb: comb,
    special.factorial: lambda n: gamma(n + 1) if n >= 0 else ZERO,
    special.polygamma: _polygamma,
}
"""With `ARRAY_FUNCTIONS`: SciPy's functions that are no ufuncs, and so need a stand-in."""
