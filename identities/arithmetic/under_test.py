"""`floating`: the way from exact values into floating-point code, and back."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import DTypeLike

from identities.annotations import Array
from identities.arithmetic.arrays import ExactArray, entries, has_exact, shaped, wrap
from identities.arithmetic.callers import current_line
from identities.arithmetic.conversion import Blurred, Written, as_number, is_scalar
from identities.arithmetic.evaluation import IDLE, current
from identities.arithmetic.float_types import FloatType, float_type
from identities.arithmetic.numbers import Complex, Infinity, Number, Real, Undefined, complex_from, is_typed_integer
from identities.errors import Rejected, StatementError

_DTYPES = (np.float16, np.float32, np.float64)

_Caller = Callable[..., Any]
_untouched: ContextVar[_Caller | None] = ContextVar("untouched", default=None)


@contextmanager
def calling_through(untouched: _Caller) -> Iterator[None]:
    """Within the block, code under test is run as `untouched(function, *args, **kwargs)`."""
    token = _untouched.set(untouched)
    try:
        yield
    finally:
        _untouched.reset(token)


def floating(f: Callable[..., object], dtype: DTypeLike = np.float64) -> Callable[..., Any]:
    """Mark `f` as floating-point code under test.

    The result takes exact values, rounds them, and calls `f` as it was written. Integers stay integers, and complex
    values complex. An input that overflows or underflows `dtype` is outside the premises. `accurate` and `close` take
    what `f` returns as it is. In any other arithmetic, each entry is known to two thirds of the type's bits, relative
    to the largest entry.

    Args:
        f: A function that returns a number, anything that `np.asarray` takes, or a tuple of those.
        dtype: `np.float64`, `np.float32` or `np.float16`.

    Example:
        >>> @claim(x=vector("n", real(-1e6, 1e6)))
        ... def variance_is_stable(x):
        ...     return accurate(floating(np.var)(x), np.var(x))
    """
    if not callable(f):
        raise StatementError(f"floating() takes the function, and not its result {f!r}: write floating(f)(x).")
    try:
        kind = np.finfo(dtype).dtype.type
    except (TypeError, ValueError):
        kind = None
    if kind not in _DTYPES:
        raise StatementError(f"floating(dtype={dtype!r}) must be np.float64, np.float32 or np.float16.")
    return _CodeUnderTest(f, np.dtype(kind))


@dataclass(frozen=True)
class _CodeUnderTest:
    function: Callable[..., object]
    dtype: np.dtype[np.floating]

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        rounding = _Rounding(self.dtype)
        rounded, named = [rounding(x) for x in args], {name: rounding(x) for name, x in kwargs.items()}
        untouched, evaluation = _untouched.get(), current()
        if untouched is None or evaluation is IDLE:
            return self.function(*rounded, **named)
        rounding.check_range(float_type(self.dtype))
        evaluation.findings.note_code_under_test(float_type(self.dtype))
        return _as_known(untouched(self.function, *rounded, **named), rounding)


class _Rounding:
    """Rounds the arguments of one call, and remembers their sizes."""

    def __init__(self, dtype: np.dtype[np.floating]) -> None:
        self.dtype = dtype
        self._sizes: list[float] = []

    def __call__(self, x: object) -> object:
        if type(x) is list or type(x) is tuple:
            return type(x)(map(self, x))
        if type(x) is dict:
            return {key: self(item) for key, item in x.items()}
        if isinstance(x, Written | Blurred):
            x = x.plain
        if isinstance(x, np.ndarray) and (isinstance(x, ExactArray) or has_exact(x)):
            return self._exact(entries(x))
        if isinstance(x, float | complex | np.inexact | np.ndarray):
            return self._typed(np.asarray(x)) if np.asarray(x).dtype.kind in "fc" else x
        if is_scalar(x) and not isinstance(x, int | np.generic):
            number = as_number(x)
            return int(number) if is_typed_integer(number) else self._typed(np.array(self._double(number)))
        return x

    def _exact(self, numbers: Array) -> object:
        if numbers.size and all(map(is_typed_integer, numbers.flat)):
            return np.array([int(x) for x in numbers.flat]).reshape(numbers.shape)
        return self._typed(np.array([self._double(x) for x in numbers.flat]).reshape(numbers.shape))

    def _typed(self, doubles: Array) -> object:
        dtype = np.result_type(self.dtype, np.complex64) if doubles.dtype.kind == "c" else self.dtype
        return doubles.astype(dtype)[()]

    def _double(self, x: Number) -> complex:
        if type(x) is Complex:
            return complex(self._double(x.real), self._double(x.imag))
        if type(x) is Undefined and x.is_from_floats:
            return math.nan
        double = x.nearest() if type(x) is Real and x.is_rational else float(x)
        if type(x) is Real and x.origin is None and x.sign():
            self._sizes.append(abs(double))
        return double

    def check_range(self, kind: FloatType) -> None:
        """An integral must be free to come as near to an end as it likes."""
        is_outside = self._sizes and (min(self._sizes) < kind.smallest_normal or max(self._sizes) > kind.largest)
        if is_outside and not current().findings.integrated:
            raise Rejected


def _as_known(result: object, rounding: _Rounding) -> object:
    """What the code returned, as balls that say how well it is known. The midpoint of each is the float itself."""
    if isinstance(result, tuple):
        parts = [_as_known(part, rounding) for part in result]
        return result._make(parts) if hasattr(result, "_make") else tuple(parts)
    if has_exact(result):
        raise StatementError(
            f"The code under floating() at {current_line()} used an exact value from the claim: pass it as an argument."
        )
    array = np.asarray(result)
    if array.dtype.kind in "biu":
        return array if array.ndim else array.item()
    if array.dtype.kind not in "fc":
        raise StatementError(f"The code under floating() at {current_line()} must return numbers, not {result!r}.")
    kind = min(float_type(rounding.dtype), float_type(array.dtype))
    rounding.check_range(kind)
    values = array.ravel().tolist()
    sizes = (abs(part) for value in values for part in (value.real, value.imag))
    largest = float(max(filter(math.isfinite, sizes), default=0))
    current().findings.note_code_under_test(kind, largest)
    current().meter.spend(len(values))
    radius = max(largest * 2.0**-kind.trusted_bits, kind.smallest_normal)

    def real(x: float) -> Number:
        if math.isnan(x):
            return Undefined("NaN", is_from_floats=True)
        if math.isinf(x):
            return Infinity(1 if x > 0 else -1, may_be_overflow=True)
        return Real(arb(float(x), radius), origin=kind)

    if array.dtype.kind == "c":
        numbers = [complex_from(real(z.real), real(z.imag)) for z in values]
    else:
        numbers = [real(x) for x in values]
    return wrap(shaped(numbers, array.shape))
