"""The exact function behind each supported function of `scipy.special`, with SciPy's conventions."""

import math
from collections.abc import Callable

import numpy as np
from flint import acb, ctx, fmpz
from scipy import special

from identities.annotations import Array
from identities.arithmetic.arrays import Axis, Exact, as_exact, each
from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import FIRST_PRECISION, current
from identities.arithmetic.functions.bessel import iv, jv, kv, yv
from identities.arithmetic.functions.elementary import exp, expm1, log, log1p, logaddexp, sin, sqrt
from identities.arithmetic.functions.incomplete import betainc, gammainc, gammaincc
from identities.arithmetic.functions.primitive import (
    FALLING,
    MAX_PARAMETER,
    RISING,
    Formula,
    Limits,
    Primitive,
    Support,
    from_flint,
    is_small_count,
    lies_between,
    on_support,
    too_large,
)
from identities.arithmetic.functions.routines import is_complex
from identities.arithmetic.numbers import (
    HALF,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    UNKNOWN,
    ZERO,
    Ball,
    Dual,
    Infinity,
    Number,
    Real,
    Undefined,
    as_index,
    rational,
    without_slopes,
)
from identities.errors import StatementError, unsupported
from identities.private import ufuncs as private

FACTORS_PER_WORK = 8
"""Factors of an integer product, such as a factorial, that cost one unit of work."""

_HURWITZ_WORK = 300
_COMPLEX_ZETA_REACH = 10_000
_LEAST_HURWITZ_ORDER = -1000
"""Below this order or argument, one value of the Hurwitz zeta function takes too long."""


def _is_pole(x: Real) -> bool:
    """Of the gamma function."""
    return x.is_whole and x.ratio <= 0


def _factorial_before(x: Real) -> Number:
    return as_number(fmpz.fac_ui(int(x) - 1))  # type: ignore[arg-type]


def _gamma(x: Real) -> Number | Ball:
    if _is_pole(x):
        return Undefined(f"gamma of {x!r}")
    return _factorial_before(x) if is_small_count(x) else x.ball.gamma()


def _rgamma(x: Real) -> Number | Ball:
    if _is_pole(x):
        return ZERO
    return 1 / _factorial_before(x) if is_small_count(x) else x.ball.rgamma()


def _gammaln(x: Real) -> Number | Ball:
    if _is_pole(x):
        return INFINITY
    if lies_between(x, 0):
        return x.ball.lgamma()
    return log(PI / abs(sin(PI * x))) - gammaln(1 - x) if lies_between(x, None, 1) else UNKNOWN


def _digamma(x: Real) -> Number | Ball:
    return Undefined(f"digamma of {x!r}") if _is_pole(x) else x.ball.digamma()


def _zeta(s: Real, q: Real) -> Number | Ball:
    if q is not ONE:  # SciPy's adds a term for each unit that q lies below 0.
        current().findings.note_hazard_in_floats()
    if s.is_whole and s.ratio > 1 and q.sign() == -1 and not q.is_whole:
        if not lies_between(q, _LEAST_HURWITZ_ORDER):
            return UNKNOWN
        shift = math.ceil(-q.nearest())  # The first terms have a negative base, which an integer power allows.
        return sum(((q + k) ** -s for k in range(shift)), zeta(s, q + shift))
    if s.value == 1 or (q.is_rational and q.ratio <= 0):
        return Undefined(f"zeta of {s!r}" if q is ONE else f"zeta of {s!r} and {q!r}")
    if q.is_rational and q.value == 1:
        return UNKNOWN if s.ball.real < -MAX_PARAMETER else s.ball.zeta()
    if not (lies_between(q, 0) and lies_between(s, _LEAST_HURWITZ_ORDER)) or too_large(s):
        return UNKNOWN
    # Each of its terms grows dearer with the precision, and so does their number.
    current().meter.spend_at_precision(_HURWITZ_WORK * ctx.prec // FIRST_PRECISION)
    if s.is_continued or q.is_continued:
        return acb(s.ball).zeta(q.ball)
    return s.real_ball.zeta(q.real_ball)


def beta(a: Number, b: Number) -> Number:
    return gamma(a) * gamma(b) * rgamma(a + b)


def _betaln(a: Number, b: Number) -> Number:
    return gammaln(a) + gammaln(b) - gammaln(a + b)


def poch(x: Number, n: Number) -> Number:
    if is_small_count(n):
        return math.prod((x + i for i in range(as_index(n))), start=ONE)
    if is_small_count(-n):
        return 1 / poch(x + n, -n)
    return gamma(x + n) * rgamma(x)


def binom(n: Number, k: Number) -> Number:
    if type(n) is Real and type(k) is Real and k.is_whole:
        if k.ratio < 0 or (n.is_whole and 0 <= n.ratio < k.ratio):
            return ZERO
        if n.is_whole and k.ratio <= n.ratio < 2 * k.ratio:
            k = n - k
        if is_small_count(k) and n.is_whole and n.ratio >= 0:
            current().meter.spend(int(k) // FACTORS_PER_WORK)
            return rational(math.comb(int(n), int(k)))
        if is_small_count(k):
            product: Number = ONE
            for i in range(as_index(k)):
                product = product * ((n - i) / (i + 1))
            return product
    return gamma(n + 1) * rgamma(k + 1) * rgamma(n - k + 1)


def comb(N: object, k: object, *, exact: bool = False, repetition: bool = False) -> Exact:
    def count(n: Number, chosen: Number) -> Number:
        if exact:
            as_index(n), as_index(chosen)
        if repetition:
            return ONE if chosen == 0 and n >= 0 else comb(n + chosen - 1, chosen)  # type: ignore[return-value]
        return binom(n, chosen) if 0 <= chosen <= n else ZERO

    return each(count, N, k)


def perm(N: object, k: object, exact: bool = False) -> Exact:
    return each(lambda n, chosen: poch(n - chosen + 1, chosen) if 0 <= chosen <= n else ZERO, N, k)


def factorial(n: object, exact: bool = False) -> Exact:
    return each(lambda x: gamma(x + 1) if type(x) is Undefined or x >= 0 else ZERO, n)


def _ndtr(x: Number) -> Number:
    return erfc(-x / sqrt(2)) / 2


def _log_ndtr(x: Number) -> Number:
    return log1p(-_ndtr(-x)) if type(x) is Real and x.sign() == 1 else log(_ndtr(x))


def _times(x: Number, logarithm: Formula, y: Number) -> Number:
    """x·logarithm(y), which is 0 at x = 0 whatever y is."""
    if type(x) is Real and x.sign() == 0 and type(y) is not Undefined:
        return ZERO
    return x * logarithm(y)


def _rel_entr(x: Number, y: Number) -> Number:
    if type(x) is Undefined or type(y) is Undefined:
        return x + y
    if x > 0 and y > 0:
        return x * log(x / y)
    if x == 0 and y >= 0:
        return x.join(ZERO, Undefined("the slope of x log x at 0")) if type(x) is Dual and x.slope != 0 else ZERO
    return INFINITY


def _kl_div(x: Number, y: Number) -> Number:
    return _rel_entr(x, y) - x + y


def _riemann_or_hurwitz(x: object, q: object = None) -> Exact:
    return private.RIEMANN_ZETA(as_exact(x)) if q is None else private.HURWITZ_ZETA(as_exact(x), q)


def _polygamma(n: Number, x: Number) -> Number:
    return digamma(x) if n == 0 else (-1) ** (n + 1) * gamma(n + 1) * zeta(n + 1, x)


def _largest(a: Array, axis: Axis) -> Array:
    """What to subtract before exponentiating. It cancels again, so it needs no slope, and a tie is no kink."""
    top = np.max(each(without_slopes, a), axis=axis, keepdims=True)
    return each(lambda x: ZERO if type(x) is Infinity else x, top)


def logsumexp(a: object, axis: Axis = None, b: object = None, keepdims: bool = False) -> Exact:
    values = np.atleast_1d(as_exact(a))
    if b is not None:
        values, weights = np.broadcast_arrays(values, as_exact(b))
        values = np.where(weights == 0, as_exact(MINUS_INFINITY), values)
    top = _largest(values.real, axis)
    terms = np.exp(values - top) if b is None else weights * np.exp(values - top)
    result = np.log(np.sum(terms, axis=axis, keepdims=True)) + top
    return result if keepdims else np.sum(result, axis=axis)


def log_softmax(x: object, axis: Axis = None) -> Exact:
    values = as_exact(x)
    if is_complex(values):
        raise StatementError(unsupported("log_softmax of a complex number"))
    return values - (logsumexp(values, axis, keepdims=True) if values.ndim else values)


def softmax(x: object, axis: Axis = None) -> Exact:
    values = as_exact(x)
    terms = np.exp(values - _largest(values.real, axis))
    return terms / np.sum(terms, axis=axis, keepdims=True)


gamma: Primitive = Primitive(
    "gamma", _gamma, [lambda x: gamma(x) * digamma(x)], acb.gamma, Limits(above=INFINITY), work=20
)
rgamma = Primitive("rgamma", _rgamma, on_complex=acb.rgamma, limits=Limits(above=0), work=20)
digamma: Primitive = Primitive("digamma", _digamma, on_complex=acb.digamma, work=40)
gammaln = Primitive("gammaln", _gammaln, [digamma], limits=Limits(above=INFINITY), work=25)
loggamma = from_flint("loggamma", "lgamma", digamma, Support(0), work=25)
zeta: Primitive = Primitive("zeta", _zeta, on_complex=acb.zeta, work=200, complex_reach=_COMPLEX_ZETA_REACH)
erf = from_flint("erf", "erf", lambda x: 2 * exp(-(x**2)) / sqrt(PI), limits=Limits(-1, 1), work=25)
erfc = from_flint("erfc", "erfc", lambda x: -2 * exp(-(x**2)) / sqrt(PI), limits=Limits(2, 0), work=25)
erfinv: Primitive = Primitive(
    "erfinv",
    on_support("erfinv", "erfinv", Support(-1, 1, at_ends=RISING)),
    [lambda x: sqrt(PI) / 2 * exp(erfinv(x) ** 2)],
    work=200,
)
erfcinv: Primitive = Primitive(
    "erfcinv",
    on_support("erfcinv", "erfcinv", Support(0, 2, at_ends=FALLING)),
    [lambda x: -sqrt(PI) / 2 * exp(erfcinv(x) ** 2)],
    work=200,
)

UFUNCS: dict[np.ufunc, Formula] = {
    special.gamma: gamma,
    special.rgamma: rgamma,
    special.gammaln: gammaln,
    special.loggamma: loggamma,
    special.digamma: digamma,
    special.poch: poch,
    special.beta: beta,
    special.betaln: _betaln,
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
    private.RIEMANN_ZETA: lambda s: zeta(s, ONE),
    private.HURWITZ_ZETA: zeta,
    special.xlogy: lambda x, y: _times(x, log, y),
    special.xlog1py: lambda x, y: _times(x, log1p, y),
    special.entr: lambda x: -_rel_entr(x, ONE),
    special.rel_entr: _rel_entr,
    special.kl_div: _kl_div,
    special.expit: lambda x: 1 / (1 + exp(-x)),
    special.log_expit: lambda x: -logaddexp(ZERO, -x),
    special.logit: lambda p: INFINITY if type(p) is Real and p.value == 1 else log(p / (1 - p)),
    special.expm1: expm1,
    special.log1p: log1p,
}

ROUTINES: dict[Callable[..., object], Callable[..., Exact]] = {
    special.logsumexp: logsumexp,
    special.softmax: softmax,
    special.log_softmax: log_softmax,
    special.comb: comb,
    special.perm: perm,
    special.factorial: factorial,
    special.polygamma: lambda n, x: each(_polygamma, n, x),
    special.zeta: _riemann_or_hurwitz,
}
