"""Numbers and arguments, written for reading."""

from fractions import Fraction

import numpy as np

from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import outside_claims
from identities.arithmetic.numbers import Complex, Number, Real
from identities.domains.values import Values, as_source

DIGITS = 12
_BRIEF_DIGITS = 3

_SHOWN_ITEMS = 12
_LONGEST_VALUE = 300
"""Characters."""
_LONGEST_INTEGER = 10**30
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
    """Plain data for reading: a long number is rounded, and a long array cut."""
    text = _shortened(x, _SHOWN_ITEMS)
    if len(text) <= _LONGEST_VALUE and not (type(x) is list and len(x) > _SHOWN_ITEMS):
        return text
    if type(x) is not list:
        return f"{text[:_LONGEST_VALUE]}…"
    shape = " × ".join(map(str, np.array(x, dtype=object).shape))
    for count in range(_SHOWN_ITEMS, 0, -1):
        text = _shortened(x, count)
        if len(text) <= _LONGEST_VALUE:
            break
    return f"{text[:_LONGEST_VALUE]} ({shape} entries)"


def _shortened(x: object, count: int) -> str:
    """With so many items of each list."""
    if type(x) is list:
        items = [_shortened(item, count) for item in x[:count]]
        if len(x) > count:
            items.append("…")
        return f"[{', '.join(items)}]"
    if isinstance(x, Fraction | int) and not isinstance(x, bool):
        is_short = x.denominator < _ARGUMENT_DENOMINATOR and abs(x.numerator) < _LONGEST_INTEGER
        return str(x) if is_short else digits(as_number(x))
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


def brief(x: Number) -> str:
    return digits(x, _BRIEF_DIGITS).replace("…", "")


def _real_digits(x: Real, count: int) -> str:
    if x.is_rational and x.ratio.height_bits() < _RESULT_FRACTION_BITS and x.ratio.q < _RESULT_DENOMINATOR:
        return str(x.value)
    ball = x.real_ball
    if not ball.is_finite():
        return "unknown"
    if ball.is_zero():
        return "0"
    if ball.contains(0):
        return f"0, to within {_real_digits(Real(ball.abs_upper()), 1).replace('…', '')}"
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
