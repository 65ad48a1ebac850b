"""The regularised incomplete gamma and beta functions.

For large parameters FLINT's own may integrate numerically for minutes, so these sum series of a length that is bounded.
"""

import math
from typing import Any

from flint import acb, arb, ctx, fmpq

from identities.arithmetic.evaluation import state
from identities.arithmetic.functions.primitive import (
    Function,
    Scalar,
    balls,
    is_small_count,
    monotone,
    too_large,
    within,
)
from identities.arithmetic.numbers import UNKNOWN, Real, Undefined, lift

_MAX_TERMS = 2**14
_LARGE_SHAPE = 200


def _terms_needed(ratio: Any, fall: Any) -> int:
    """For a series whose ratio of a term to the last starts at `ratio`, and falls by the share `fall` each time."""
    start = max(-float(ratio.real.log()), 0)
    return 16 + int(
        min(ctx.prec / (start + 1e-9), math.sqrt(2 * ctx.prec / (abs(float(fall.real)) + 1e-30)) + ctx.prec)
    )


def _series(z: Any, upper: list[Any], lower: list[Any], terms: int, most: int) -> Any | None:
    """A hypergeometric series with FLINT's bound on its tail, or None if it takes more than `most` terms."""
    wanted = min(ctx.prec, *(acb(x).rel_accuracy_bits() for x in (z, *upper))) - 40
    while terms <= most:
        state.spend_at_precision(terms)
        total = acb(z).hypgeom(upper, lower, n=terms)
        if total.is_finite() and total.rel_accuracy_bits() >= wanted:
            return total if type(z) is acb else total.real
        terms *= 4
    return None


def _small_gamma_tail(a: Any, x: Any, is_lower: bool) -> Any:
    if a.real < _LARGE_SHAPE or type(x) is acb:
        size = float(x.abs_upper())
        with ctx.workprec(ctx.prec + (int(2 * size) if size < ctx.prec and not is_lower else 0)):  # What will cancel.
            value = (acb.gamma_lower if is_lower else acb.gamma_upper)(acb(x), acb(a), regularized=1)
        return value if type(x) is acb else value.real
    scale = (a * x.log() - x - a.lgamma()).exp()
    if is_lower:
        series = _series(x, [1], [a + 1], _terms_needed(x / (a + 1), 1 / a), 8 * _MAX_TERMS)
        return arb.nan() if series is None else scale * series / a
    # Γ(a, x) = xᵃ⁻¹e⁻ˣ + (a − 1)Γ(a − 1, x), again and again; what is left is under the next term · x/(x − a + 1).
    total, term, terms = arb(0), arb(1), _terms_needed(a / x, 1 / a)
    if terms > 4 * _MAX_TERMS:
        return arb.nan()
    state.spend_at_precision(2 * terms)
    for k in range(1, int(min(terms, float(a + x))) + 1):
        total, term = total + term, term * (a - k) / x
    return scale * (total + arb(0, (term * x / (x - a + 1)).abs_upper())) / x


def _incomplete_gamma(upper: bool) -> Scalar:
    def on_reals(a: Real, x: Real) -> Any:
        if a.sign() in (-1, 0) or x.sign() == -1:
            return UNKNOWN if acb in map(type, balls(a, x)) else Undefined(f"gammainc of {a!r} and {x!r}")
        if x.sign() == 0:
            return lift(upper)
        if not (within(a, 0) and within(x, 0)) or too_large(a):
            return UNKNOWN
        shape, end = balls(a, x)
        is_lower = bool(end.real.mid() < shape.real.mid())
        tail = _small_gamma_tail(shape, end, is_lower)
        return 1 - tail if is_lower == upper else tail

    return on_reals


def _betainc(a: Real, b: Real, x: Real) -> Any:
    continued = acb in map(type, balls(a, b, x))
    if not continued and (a.sign() in (-1, 0) or b.sign() in (-1, 0) or -1 in (x.sign(), (1 - x).sign())):
        return Undefined(f"betainc of {a!r}, {b!r} and {x!r}")
    if x.is_rational and x.value in (0, 1):
        return x
    if not (within(a, 0) and within(b, 0) and within(x, 0, 1)) or too_large(a, b) or not (a + b + x).ball.is_finite():
        return UNKNOWN
    if is_small_count(a) and is_small_count(b) and x.is_rational and (a + b).value * x.value.height_bits() < 400:
        n = int(a + b) - 1
        return Real(sum((math.comb(n, j) * x.value**j * (1 - x.value) ** (n - j) for j in range(a, n + 1)), fmpq()))
    if (x * (a + b + 2) - (a + 1)).sign() == 1:
        return 1 - _lower_beta_tail(*balls(b, a, 1 - x))
    return _lower_beta_tail(*balls(a, b, x))


def _lower_beta_tail(a: Any, b: Any, x: Any) -> Any:
    """Iₓ(a, b) below the mean, by the series of positive terms xᵃ(1−x)ᵇ ₂F₁(a+b, 1; a+1; x) / (a B(a, b))."""
    series = _series(x, [a + b, 1], [a + 1], _terms_needed(x * (a + b) / (a + 1), (1 - x) / (a + 1)), _MAX_TERMS)
    if series is not None:
        return series * (a * x.log() + b * (-x).log1p() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp() / a
    if ctx.prec > 1000:
        return type(x)(arb.nan())
    state.spend_at_precision(60_000)
    return x.beta_lower(a, b, regularized=1)


gammainc = Function("gammainc", monotone(_incomplete_gamma(upper=False)), limits=(None, 1), work=100)
gammaincc = Function("gammaincc", monotone(_incomplete_gamma(upper=True)), limits=(None, 0), work=100)
betainc = Function("betainc", monotone(_betainc), work=60)
