"""The exact function behind each supported ufunc of `scipy.special`, with SciPy's conventions."""

import math
from typing import Any

import numpy as np
from flint import acb, fmpz
from scipy import special
from scipy.special import _ufuncs

from identities.arithmetic.arrays import each
from identities.arithmetic.comparison import HALF, plain
from identities.arithmetic.evaluation import state
from identities.arithmetic.functions.bessel import iv, jv, kv, yv
from identities.arithmetic.functions.elementary import INFINITY, exp, log, log1p, logaddexp, sin, sqrt
from identities.arithmetic.functions.incomplete import betainc, gammainc, gammaincc
from identities.arithmetic.functions.primitive import (
    MAX_PARAMETER,
    Function,
    Scalar,
    balls,
    flint_function,
    is_small_count,
    on_interval,
    too_large,
    within,
)
from identities.arithmetic.numbers import ONE, UFUNCS, UNKNOWN, ZERO, Dual, Real, Undefined, lift, pi


def _is_pole(x: Any) -> bool:
    return type(x) is Real and x.is_integer() and bool(x.value <= 0)


def _gamma(x: Real) -> Any:
    if _is_pole(x):
        return Undefined(f"gamma of {x!r}")
    return lift(fmpz.fac_ui(int(x) - 1)) if is_small_count(x) else x.ball.gamma()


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
    if not (within(q, 0) and within(s, -1000)) or too_large(s):
        return UNKNOWN
    order, start = balls(s, q)
    return order.zeta(start)


def beta(a: Any, b: Any) -> Any:
    return gamma(a) * gamma(b) * rgamma(a + b)


def binom(n: Any, k: Any) -> Any:
    if type(n) is Real and type(k) is Real and k.is_integer():
        if k.value < 0 or (n.is_integer() and 0 <= n.value < k.value):
            return ZERO
        k = n - k if n.is_integer() and k.value <= n.value < 2 * k.value else k
        if is_small_count(k) and n.is_integer() and n.value >= 0:
            state.spend(int(k) // 8)
            return lift(math.comb(int(n), int(k)))
        if is_small_count(k):
            return math.prod(((n - i) / (i + 1) for i in range(k)), start=ONE)
    return gamma(n + 1) * rgamma(k + 1) * rgamma(n - k + 1)


def comb(n: Any, k: Any) -> Any:
    return binom(n, k) if 0 <= k <= n else ZERO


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
    "rgamma", lambda x: ZERO if _is_pole(x) else 1 / _gamma(x) if is_small_count(x) else x.ball.rgamma(), work=20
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
