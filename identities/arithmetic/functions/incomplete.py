"""The regularised incomplete gamma and beta functions.

For large parameters FLINT's own may integrate numerically for minutes, so these sum series of a length that is bounded.
"""

import math
from collections.abc import Sequence

from flint import acb, arb, ctx, fmpq

from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.primitive import (
    TOLERATED_LOSS,
    Limits,
    OnReals,
    Primitive,
    balls,
    is_small_count,
    lies_between,
    monotone,
    too_large,
)
from identities.arithmetic.numbers import ONE, UNKNOWN, ZERO, Ball, Number, Real, Undefined, as_index

_MAX_BETA_TERMS, _MAX_UPPER_GAMMA_TERMS, _MAX_LOWER_GAMMA_TERMS = 2**14, 2**16, 2**17
_SPARE_TERMS = 16
_TERMS_GROWTH = 4
"""A series that was too short is summed again with this many times the terms."""
_LARGE_SHAPE = 200
"""From this shape on, FLINT's own incomplete gamma function may be slow."""
_MAX_EXACT_BETA_BITS = 400
"""The longest rational that the incomplete beta function of two counts is given as."""
_MAX_FLINT_BETA_PRECISION, _FLINT_BETA_WORK = 1000, 60_000
"""Where the series is too long, FLINT's own function is tried up to this many bits, at this price."""


def _terms_needed(ratio: Ball, fall: Ball) -> int:
    """For a series whose ratio of a term to the last starts at `ratio`, and falls by the share `fall` each time."""
    first_rate = max(-float(ratio.real.log()), 0)
    if_geometric = ctx.prec / (first_rate + 1e-9)
    if_gaussian = math.sqrt(2 * ctx.prec / (abs(float(fall.real)) + 1e-30)) + ctx.prec
    return _SPARE_TERMS + int(min(if_geometric, if_gaussian))


def _series(z: Ball, upper: Sequence[Ball | int], lower: Sequence[Ball], terms: int, most: int) -> Ball | None:
    """A hypergeometric series with FLINT's bound on its tail, or None if it takes more than `most` terms."""
    given_bits = min(acb(x).rel_accuracy_bits() for x in (z, *upper))
    wanted_bits = min(ctx.prec, given_bits) - TOLERATED_LOSS
    while terms <= most:
        current().meter.spend_at_precision(terms)
        total = acb(z).hypgeom(list(upper), list(lower), n=terms)
        if total.is_finite() and total.rel_accuracy_bits() >= wanted_bits:
            return total if isinstance(z, acb) else total.real
        terms *= _TERMS_GROWTH
    return None


def _small_gamma_tail(a: Ball, x: Ball, is_lower: bool) -> Ball:
    """The tail that lies away from the mean, which is the one that does not cancel."""
    if isinstance(a, acb) or isinstance(x, acb) or a < _LARGE_SHAPE:
        size = float(x.abs_upper())
        cancelled_bits = int(2 * size) if size < ctx.prec and not is_lower else 0
        with ctx.workprec(ctx.prec + cancelled_bits):
            value = (acb.gamma_lower if is_lower else acb.gamma_upper)(acb(x), acb(a), regularized=1)
        return value if isinstance(x, acb) else value.real
    scale = (a * x.log() - x - a.lgamma()).exp()
    if is_lower:
        series = _series(x, [1], [a + 1], _terms_needed(x / (a + 1), 1 / a), _MAX_LOWER_GAMMA_TERMS)
        return arb.nan() if series is None else scale * series / a
    # Γ(a, x) = xᵃ⁻¹e⁻ˣ + (a − 1)Γ(a − 1, x), again and again; what is left is under the next term · x/(x − a + 1).
    total, term, terms = arb(0), arb(1), _terms_needed(a / x, 1 / a)
    if terms > _MAX_UPPER_GAMMA_TERMS:
        return arb.nan()
    current().meter.spend_at_precision(2 * terms)
    for k in range(1, int(min(terms, float(a + x))) + 1):
        total, term = total + term, term * (a - k) / x
    return scale * (total + arb(0, (term * x / (x - a + 1)).abs_upper())) / x


def _incomplete_gamma(is_upper: bool) -> OnReals:
    def on_reals(a: Real, x: Real) -> Number | Ball:
        if a.sign() in (-1, 0) or x.sign() == -1:
            return UNKNOWN if a.is_continued or x.is_continued else Undefined(f"gammainc of {a!r} and {x!r}")
        if x.sign() == 0:
            return ONE if is_upper else ZERO
        if not (lies_between(a, 0) and lies_between(x, 0)) or too_large(a):
            return UNKNOWN
        shape, end = balls(a, x)
        is_lower = end.real.mid() < shape.real.mid()
        tail = _small_gamma_tail(shape, end, is_lower)
        return 1 - tail if is_lower == is_upper else tail

    return on_reals


def _sign(x: Number) -> int | None:
    return x.sign() if type(x) is Real else None


def _betainc(a: Real, b: Real, x: Real) -> Number | Ball:
    is_continued = a.is_continued or b.is_continued or x.is_continued
    if not is_continued and (a.sign() in (-1, 0) or b.sign() in (-1, 0) or -1 in (x.sign(), _sign(1 - x))):
        return Undefined(f"betainc of {a!r}, {b!r} and {x!r}")
    if x.is_rational and x.value in (0, 1):
        return x
    if not (lies_between(a, 0) and lies_between(b, 0) and lies_between(x, 0, 1)) or too_large(a, b):
        return UNKNOWN
    if not (a + b + x).is_known:
        return UNKNOWN
    is_polynomial = is_small_count(a) and is_small_count(b) and x.is_rational
    if is_polynomial and (a + b).ratio * x.ratio.height_bits() < _MAX_EXACT_BETA_BITS:
        n, p = int(a + b) - 1, x.ratio
        return Real(sum((p**j * (1 - p) ** (n - j) * math.comb(n, j) for j in range(as_index(a), n + 1)), fmpq()))
    if (x * (a + b + 2) - (a + 1)).sign() == 1:
        return 1 - _lower_beta_tail(*balls(b, a, 1 - x))
    return _lower_beta_tail(*balls(a, b, x))


def _lower_beta_tail(a: Ball, b: Ball, x: Ball) -> Ball:
    """Iₓ(a, b) below the mean, by the series of positive terms xᵃ(1−x)ᵇ ₂F₁(a+b, 1; a+1; x) / (a B(a, b))."""
    terms = _terms_needed(x * (a + b) / (a + 1), (1 - x) / (a + 1))
    series = _series(x, [a + b, 1], [a + 1], terms, _MAX_BETA_TERMS)
    if series is not None:
        return series * (a * x.log() + b * (-x).log1p() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp() / a
    if ctx.prec > _MAX_FLINT_BETA_PRECISION:
        return type(x)(arb.nan())
    current().meter.spend_at_precision(_FLINT_BETA_WORK)
    if isinstance(x, acb):
        return x.beta_lower(a, b, regularized=1)
    return x.beta_lower(a.real, b.real, regularized=1)


gammainc = Primitive("gammainc", monotone(_incomplete_gamma(is_upper=False)), limits=Limits(above=1), work=100)
gammaincc = Primitive("gammaincc", monotone(_incomplete_gamma(is_upper=True)), limits=Limits(above=0), work=100)
betainc = Primitive("betainc", monotone(_betainc), work=60)
