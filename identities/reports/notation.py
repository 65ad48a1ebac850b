"""Values as plain Python data, and as source text that `@example` reads back exactly."""

from fractions import Fraction
from typing import Any

import numpy as np

from identities.arithmetic.arrays import has_exact
from identities.arithmetic.numbers import Complex, Infinity, Real, Undefined, lift


def plain_value(x: Any) -> Any:
    """Exact arguments as ints, floats, complex numbers and lists; a `Fraction` where no double is exact."""
    if isinstance(x, np.ndarray) and has_exact(x):
        return plain_value(x.tolist())
    if type(x) in (list, tuple):
        return type(x)(map(plain_value, x))
    if isinstance(x, dict):
        return {key: plain_value(item) for key, item in x.items()}
    if type(x) is Complex:
        return complex(x.real.nearest(), x.imag.nearest())
    if type(x) is Real:
        fraction, double = x.fraction(), x.nearest()
        if fraction.denominator == 1 and (abs(double) < 1e16 or double != fraction):
            return int(fraction)
        return double if double == fraction else fraction
    return x.nearest() if type(x) is Infinity else float("nan") if type(x) is Undefined else x


def source(x: Any, quoted: bool = True) -> str:
    """Source text for a plain value. `quoted` writes a fraction as "1/3", which needs no import."""
    if isinstance(x, np.ndarray):
        return f"np.array({source(x.tolist(), quoted)})"
    if type(x) in (list, tuple):
        items = ", ".join(source(item, quoted) for item in x)
        return f"[{items}]" if type(x) is list else f"({items}{',' * (len(x) == 1)})"
    if isinstance(x, Fraction) and quoted:
        return f'"{x}"'
    if isinstance(x, float) and not np.isfinite(x):
        return f'float("{x}")'
    if isinstance(x, np.generic):
        return source(x.item(), quoted)
    name = getattr(x, "__name__", None)
    if name is None:
        return repr(x)
    if vars(np).get(name) is x:
        return f"np.{name}"
    return f"scipy.special.{name}" if isinstance(x, np.ufunc) else str(name)


def short(x: Any) -> str:
    """A plain value for reading: a long fraction is rounded, and a long array cut."""
    if type(x) is list:
        items = [short(item) for item in x[:12]]
        return f"[{', '.join(items)}{', …' * (len(x) > 12)}]"
    if isinstance(x, Fraction):
        return str(x) if x.denominator < 10**6 else digits(lift(x))
    return source(x)


def digits(x: Any, count: int = 12) -> str:
    """An exact number for reading. An ellipsis follows digits that were cut."""
    if type(x) is Complex:
        return f"{digits(x.real, count)} + {digits(x.imag, count)}i".replace("+ -", "- ")
    if type(x) is not Real:
        return repr(x)
    if x.is_rational and x.value.height_bits() < 24 and x.value.q < 1000:
        return str(x.value)
    ball = x.ball
    if ball.contains(0) or not ball.is_finite():
        return str(ball.str(3))
    count = max(1, min(count, ball.rel_accuracy_bits() * 3 // 10))
    mantissa, _, exponent = ball.mid().str(count, radius=False).partition("e")
    if len(exponent) > 20:
        return f"10^({float(abs(ball).log_base(10)):.6g})"
    is_whole = x.is_rational and len(exponent) < 5 and Fraction(f"{mantissa}e{exponent or 0}") == x.fraction()
    mantissa = (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) if is_whole else f"{mantissa}…"
    return f"{mantissa}e{exponent}" if exponent else str(mantissa)
