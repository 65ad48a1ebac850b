"""The one door through which plain numbers become exact ones."""

import enum
import functools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
from flint import arb, fmpq, fmpz

from identities.arithmetic.callers import numpy_function
from identities.arithmetic.evaluation import IDLE, current, outside_claims
from identities.arithmetic.numbers import (
    Constant,
    Infinity,
    Number,
    Real,
    Undefined,
    complex_from,
    from_integer,
    rational,
)
from identities.errors import StatementError

FLOAT_ACCURACY = 2.0**-40
"""The relative error granted to an approximate float: about 12 digits."""

_ROUNDINGS_GRANTED = 8
"""The error granted to a type that is too short for `FLOAT_ACCURACY`, in roundings."""
_SHORT_FLOAT_BITS = 24
_MAX_EXPONENT_DIGITS = 5

_SCALARS = (Number, int, float, complex, np.number, np.bool_, Fraction, Decimal)


class Written:
    """A scalar that comes only from numbers written in a claim, and from plain integers. It has two values."""

    exact: Number
    plain: complex
    """The float that Python would have given."""


class Blurred(float):
    """An approximate float that has lost digits to cancellation in a claim, as `1 - cdf(x)` may have."""

    plain: float
    error: float

    def __getattr__(self, name: str) -> object:
        """The attributes of a NumPy scalar, if it would have been one."""
        if name.startswith("_") or name in ("plain", "error"):
            raise AttributeError(name)
        return getattr(self.plain, name)


class Floats(enum.Enum):
    """What a float is taken to mean."""

    APPROXIMATE = enum.auto()
    """A number that is known to about 12 digits. A `Written` one is its exact value."""
    DECLARED = enum.auto()
    """As `APPROXIMATE`, but one that is plainly the number meant, as 0.5 is, is that number."""
    BINARY = enum.auto()
    """Its exact binary value, even if it is `Written`."""


def is_scalar(x: object) -> bool:
    return type(x) is Real or type(x) is int or (not isinstance(x, np.ndarray) and isinstance(x, _SCALARS))


def as_number(x: object, floats: Floats = Floats.APPROXIMATE) -> Number:
    """Any scalar as an exact number."""
    if type(x) is Real:
        return x
    if type(x) is int:
        return from_integer(x)
    if type(x) is float:
        return _from_float(x, floats)
    if isinstance(x, Constant):
        return Real(outside_claims(x.compute) if current() is IDLE else x.compute())
    if isinstance(x, Number):
        return x
    if isinstance(x, Written):
        return as_number(x.plain, floats) if floats is Floats.BINARY else x.exact
    if isinstance(x, float | np.floating):
        return _from_float(x, floats)
    if isinstance(x, int | np.integer | np.bool_):
        return from_integer(int(x))
    if isinstance(x, complex | np.complexfloating):
        return complex_from(_from_float(x.real, floats), _from_float(x.imag, floats))
    if isinstance(x, Decimal) and not x.is_finite():
        return _from_float(math.nan if x.is_nan() else float(x), Floats.BINARY)
    if isinstance(x, Fraction | Decimal):
        return rational(*x.as_integer_ratio())
    if isinstance(x, fmpz | fmpq):
        return Real(fmpq(x))
    raise StatementError(f"{x!r} stands where a number is needed.")


def _from_float(x: float | np.floating, floats: Floats) -> Number:
    if floats is Floats.BINARY and math.isfinite(x):
        return Real(fmpq(*x.as_integer_ratio()))
    evaluation = current()
    # NumPy's own constants are declared, since the user's floats are converted before its code runs.
    is_declared = floats is Floats.DECLARED or evaluation.options.declares_floats or numpy_function.get()
    is_exact = floats is Floats.BINARY or evaluation.is_probe or (is_declared and is_plainly_exact(float(x)))
    if not is_exact and evaluation is not IDLE:
        evaluation.findings.note_approximate_float(float(x))
    if math.isnan(x):
        return Undefined("NaN", is_from_floats=True)
    if math.isinf(x):
        return Infinity(1 if x > 0 else -1, may_be_overflow=not is_exact)
    if is_exact:
        return Real(fmpq(*x.as_integer_ratio()))
    if isinstance(x, Blurred):
        return Real(arb(float(x), x.error))
    accuracy, smallest = _accuracy(np.dtype(type(x)))
    return Real(arb(float(x), abs(float(x)) * accuracy + smallest))


@functools.cache
def _accuracy(kind: np.dtype[np.floating]) -> tuple[float, float]:
    """The relative error granted to a type of float, and the size below which it may have underflowed."""
    limits = np.finfo(kind)
    return max(FLOAT_ACCURACY, _ROUNDINGS_GRANTED * float(limits.eps)), float(limits.tiny)


def is_plainly_exact(x: float) -> bool:
    """Whether x is the number that was meant, as 0.5, 1e15, 2.0**-60 and ∞ are and 0.1 is not."""
    if not math.isfinite(x):
        return True
    return math.ldexp(math.frexp(x)[0], _SHORT_FLOAT_BITS).is_integer() or Fraction(repr(x)) == x


def parse_number(text: str) -> Fraction:
    """A quoted number, such as "0.409" or "1/3"."""
    mistake = StatementError(
        f"{text!r} is not a number: write it as '0.409', '1/3' or '1e-30', "
        f"with an exponent of at most {_MAX_EXPONENT_DIGITS} digits."
    )
    if len(text.lower().partition("e")[2].lstrip("+-")) > _MAX_EXPONENT_DIGITS:
        raise mistake
    try:
        return Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise mistake from None
