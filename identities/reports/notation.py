"""Numbers and arguments, written for reading."""

from fractions import Fraction

from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import outside_claims
from identities.arithmetic.numbers import Complex, Number, Real
from identities.domains.values import Values, as_source

DIGITS = 12

_SHOWN_ITEMS = 12
_LINE_WIDTH = 90
"""Characters of arguments that fit on one line."""
_ARGUMENT_DENOMINATOR, _RESULT_DENOMINATOR, _RESULT_FRACTION_BITS = 10**6, 1000, 24
"""Below these, an argument or a result is shown as a fraction."""
_DIGITS_PER_BIT = 0.3
_LONGEST_EXPONENT, _LONGEST_EXACT_EXPONENT = 20, 4
"""Characters."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def short(x: object) -> str:
    """Plain data for reading: a long fraction is rounded, and a long array cut."""
    if type(x) is list:
        items = [short(item) for item in x[:_SHOWN_ITEMS]]
        if len(x) > _SHOWN_ITEMS:
            items.append("…")
        return f"[{', '.join(items)}]"
    if isinstance(x, Fraction):
        return str(x) if x.denominator < _ARGUMENT_DENOMINATOR else digits(as_number(x))
    return as_source(x)


def assignments(values: Values) -> list[str]:
    return [f"{name} = {short(value)}" for name, value in values.items()]


def at_lines(values: Values) -> list[str]:
    """The lines that say at which input something happened."""
    texts = assignments(values)
    if not texts:
        return []
    if sum(map(len, texts)) < _LINE_WIDTH:
        return [f"    at {', '.join(texts)}"]
    return [f"    at {texts[0]}", *(f"       {text}" for text in texts[1:])]


def digits(x: Number, count: int = DIGITS) -> str:
    """An exact number for reading. An ellipsis follows digits that were cut."""
    if type(x) is Complex:
        return f"{digits(x.real, count)} + {digits(x.imag, count)}i".replace("+ -", "- ")
    return outside_claims(_real_digits, x, count) if type(x) is Real else repr(x)


def _real_digits(x: Real, count: int) -> str:
    if x.is_rational and x.ratio.height_bits() < _RESULT_FRACTION_BITS and x.ratio.q < _RESULT_DENOMINATOR:
        return str(x.value)
    ball = x.real_ball
    if ball.contains(0) or not ball.is_finite():
        return ball.str(3)
    count = max(1, int(min(count, ball.rel_accuracy_bits() * _DIGITS_PER_BIT)))
    mantissa, _, exponent = ball.mid().str(count, radius=False).partition("e")
    if len(exponent) > _LONGEST_EXPONENT:
        return f"10^({float(abs(ball).log_base(10)):.6g})"
    can_be_whole = x.is_rational and len(exponent) <= _LONGEST_EXACT_EXPONENT
    if not (can_be_whole and Fraction(f"{mantissa}e{exponent or 0}") == x.fraction()):
        mantissa += "…"
    elif "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}e{exponent}" if exponent else mantissa
