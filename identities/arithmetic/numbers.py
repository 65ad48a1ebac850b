"""The scalars that a claim computes with, and the one door through which other numbers come in.

Each kind has a rank. When two kinds meet, the higher one does the arithmetic.
"""

from __future__ import annotations

import functools
import math
import operator
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from flint import acb, arb, fmpq, fmpz

from identities.arithmetic.evaluation import MAX_LENGTH, current_line, outside_claims, package_of, state
from identities.errors import Exhausted, NotDefined, StatementError, Unsettled

FLOAT_ACCURACY = 2.0**-40
"""The relative error granted to a float that was not written as an exact one: about 12 digits."""

FLOAT_AGREEMENT = 20
"""Bits on which sides must agree once such a float has come in."""

HANDED_OVER = (
    "{} was handed an exact value, but it computes in floating point. "
    "Pass float(x), int(n) or np.asarray(x, dtype=float), or use the function of NumPy or scipy.special."
)

HOOKS: dict[str, Callable[..., Any]] = {}
"""NumPy's two dispatch protocols, "ufunc" and "function", which `array.py` implements."""

UFUNCS: dict[Any, Callable[..., Any]] = {}
"""The exact scalar function behind each ufunc."""

Operator = Callable[[Any, Any], Any]


def _arithmetic(op: Operator, reflected: bool = False) -> Operator:
    divides = op is operator.truediv

    def method(a: Any, b: Any) -> Any:
        if state.idle:
            return outside_claims(method, a, b)
        if reflected:
            a, b = b, a
        if type(a) is not Real or type(b) is not Real:
            if type(a) not in _LIFTED or type(b) not in _LIFTED:
                if not (is_scalar(a) and is_scalar(b)):
                    return _with_array(_UFUNC_OF[op], a, b)
                a, b = lift(a), lift(b)
            if a.rank or b.rank:
                return (a if a.rank >= b.rank else b).combine(op, a, b)
        if divides and b.value == 0:
            return Undefined("0/0" if a.value == 0 else "division by zero")
        return real(op(a.value, b.value))

    return method


def _through(ufunc: np.ufunc, reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        if state.idle:
            return outside_claims(method, *operands)
        operands = operands[::-1] if reflected else operands
        if type(operands[0]) is Real and type(operands[-1]) is Real:
            return UFUNCS[ufunc](*operands)
        if is_scalar(operands[0]) and is_scalar(operands[-1]):
            return UFUNCS[ufunc](*map(lift, operands))
        return _with_array(ufunc, *operands)

    return method


def _with_array(ufunc: np.ufunc, *operands: Any) -> Any:
    if ufunc is np.multiply and any(isinstance(x, list | tuple) for x in operands):
        return NotImplemented  # [x] * n repeats the list, as it does for a NumPy integer.
    if all(is_scalar(x) or isinstance(x, np.ndarray | list | tuple) for x in operands):
        return HOOKS["ufunc"](ufunc, "__call__", *operands)
    return NotImplemented


_UFUNC_OF = {operator.add: np.add, operator.sub: np.subtract, operator.mul: np.multiply, operator.truediv: np.divide}


class Number:
    """What all kinds share: Python's operators and the manners of a NumPy scalar."""

    __slots__ = ()
    rank = 0
    shape = ()
    ndim = 0
    size = 1

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, True)
    __pow__, __rpow__ = _through(np.power), _through(np.power, True)
    __mod__, __rmod__ = _through(np.remainder), _through(np.remainder, True)
    __floordiv__, __rfloordiv__ = _through(np.floor_divide), _through(np.floor_divide, True)
    __and__, __rand__ = _through(np.bitwise_and), _through(np.bitwise_and, True)
    __or__, __ror__ = _through(np.bitwise_or), _through(np.bitwise_or, True)
    __xor__, __rxor__ = _through(np.bitwise_xor), _through(np.bitwise_xor, True)
    __lshift__, __rlshift__ = _through(np.left_shift), _through(np.left_shift, True)
    __rshift__, __rrshift__ = _through(np.right_shift), _through(np.right_shift, True)
    __lt__, __le__ = _through(np.less), _through(np.less_equal)
    __gt__, __ge__ = _through(np.greater), _through(np.greater_equal)
    __eq__, __ne__ = _through(np.equal), _through(np.not_equal)
    __abs__ = _through(np.absolute)
    conj = conjugate = _through(np.conjugate)

    def combine(self, op: Operator, a: Any, b: Any) -> Any:
        """`op(a, b)`, where one of the two is `self` and the other has no higher rank."""
        raise NotImplementedError

    def __neg__(self) -> Any:
        return ZERO - self

    def __pos__(self) -> Any:
        return self

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __bool__(self) -> bool:
        return bool(self != ZERO)

    def __hash__(self) -> int:
        return id(self)

    def __floor__(self) -> int:
        return operator.index(UFUNCS[np.floor](self))

    def __ceil__(self) -> int:
        return operator.index(UFUNCS[np.ceil](self))

    def __trunc__(self) -> int:
        return operator.index(UFUNCS[np.trunc](self))

    def __int__(self) -> int:
        return self.__trunc__()

    def __round__(self, digits: int | None = None) -> Any:
        if digits is None:
            return operator.index(UFUNCS[np.rint](self))
        unit = lift(10) ** digits
        return UFUNCS[np.rint](self * unit) / unit

    def __float__(self) -> float:
        library = package_of(sys._getframe(1))
        if library in ("scipy", "sklearn"):
            raise StatementError(HANDED_OVER.format(library))
        if state.inside_numpy:
            raise TypeError("it would round to floats")
        if not (state.rough or state.idle or self.fixes_a_double()):
            raise Unsettled("float() was taken of a value that is not known well enough")
        state.converted = state.converted or current_line()
        return self.nearest()

    def fixes_a_double(self) -> bool:
        return True

    def __complex__(self) -> complex:
        return complex(float(self.real), float(self.imag))

    def nearest(self) -> float:
        """The nearest double, with no record of the loss."""
        raise StatementError(f"float() needs a real number, not {self!r}.")

    def __format__(self, spec: str) -> str:
        return format(self.nearest(), spec) if spec else repr(self)

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    @property
    def real(self) -> Any:
        return self

    @property
    def imag(self) -> Any:
        return ZERO

    T = real
    item = copy = sum = prod = mean = min = max = squeeze = __pos__

    def astype(self, dtype: Any) -> Any:
        return np.array(self, dtype=dtype)[()]

    def __getattr__(self, name: str) -> Any:
        """On a plain array of objects, `np.exp` calls each element's `exp`."""
        ufunc = None if name.startswith("_") else vars(np).get(name)
        if isinstance(ufunc, np.ufunc) and ufunc in UFUNCS:
            return lambda *others: ufunc(self, *others)
        raise AttributeError(f"an exact number has no attribute {name!r}")

    def __array_ufunc__(self, *args: Any, **kwargs: Any) -> Any:
        return HOOKS["ufunc"](*args, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return HOOKS["function"](function, args, kwargs)


class Real(Number):
    """A real number: a rational (`fmpq`) while that stays small, else a ball (`arb`) that contains it.

    To bound its error, `integral` also passes a complex ball (`acb`) for the variable. The value then
    encloses the analytic continuation of what was computed, or is unknown where there is none.
    """

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    @property
    def ball(self) -> Any:
        return arb(self.value) if type(self.value) is fmpq else self.value

    @property
    def is_rational(self) -> bool:
        return type(self.value) is fmpq

    def is_integer(self) -> bool:
        return type(self.value) is fmpq and self.value.q == 1

    def fraction(self) -> Fraction:
        return Fraction(int(self.value.p), int(self.value.q))

    def sign(self) -> int | None:
        """−1, 0 or 1, or None where the ball leaves it open."""
        if type(self.value) is fmpq:
            numerator = int(self.value.p)
            return (numerator > 0) - (numerator < 0)
        value = self.value.real if type(self.value) is acb else self.value
        return 1 if value > 0 else -1 if value < 0 else 0 if self.value == 0 else None

    def nearest(self) -> float:
        if not self.is_rational:
            return float(self.value.real)
        try:
            return int(self.value.p) / int(self.value.q)
        except OverflowError:
            return math.inf if self.value > 0 else -math.inf

    def fixes_a_double(self) -> bool:
        ball = self.ball
        return type(ball) is arb and (ball.rel_accuracy_bits() >= min(60, state.agreement) or abs(ball) < 2.0**-1074)

    def __index__(self) -> int:
        if self.is_integer():
            return int(self.value.p)
        if not self.is_rational and (nearest := UFUNCS[np.rint](self)) == self and nearest.is_integer():
            return int(nearest.value.p)
        raise TypeError(f"{self!r} is not an integer")

    def __hash__(self) -> int:
        return hash(self.fraction()) if self.is_rational else id(self)

    def __repr__(self) -> str:
        if self.is_rational and self.value.height_bits() < 40:
            return str(self.value)
        return str(self.ball.str(17, radius=False))


class Infinity(Number):
    """±∞, as in the end of an integral or a divergence between laws of different support."""

    __slots__ = ("direction",)
    rank = 1

    def __init__(self, direction: int) -> None:
        self.direction = direction

    def combine(self, op: Operator, a: Any, b: Any) -> Any:
        if op is operator.truediv and b == ZERO:
            return Undefined("division by zero")
        if any(type(x) is Real and not x.ball.is_finite() for x in (a, b)):
            return UNKNOWN
        stand_ins = [x.nearest() if x.rank else float(int(x > 0) - int(x < 0)) for x in (a, b)]
        result = op(*stand_ins)
        if math.isnan(result):
            return Undefined("an indeterminate form with ∞")
        return ZERO if result == 0 else Infinity(1 if result > 0 else -1)

    def nearest(self) -> float:
        return self.direction * math.inf

    def __repr__(self) -> str:
        return repr(self.nearest())


class Complex(Number):
    __slots__ = ("imag", "real")
    rank = 2

    def __init__(self, real: Any, imag: Any) -> None:
        self.real, self.imag = real, imag  # type: ignore[misc]

    def combine(self, op: Operator, a: Any, b: Any) -> Any:
        if type(b) is Real and op in (operator.mul, operator.truediv):
            return complex_from(op(a.real, b), op(a.imag, b))
        if op is operator.mul:
            return complex_from(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)
        if op is operator.truediv:
            top, bottom = a * Complex(b.real, -b.imag), b.real * b.real + b.imag * b.imag
            return complex_from(top.real / bottom, top.imag / bottom)
        return complex_from(op(a.real, b.real), op(a.imag, b.imag))

    def __repr__(self) -> str:
        return f"({self.real!r} + {self.imag!r}j)"


class Dual(Number):
    """value + slope·ε, with ε² = 0. Each call of `derivative` has an ε of its own, of higher rank than the last."""

    __slots__ = ("rank", "slope", "value")

    def __init__(self, value: Any, slope: Any, rank: int) -> None:
        self.value, self.slope, self.rank = value, slope, rank

    def split(self, x: Any) -> tuple[Any, Any]:
        """The value and the slope of any number, along this ε."""
        return (x.value, x.slope) if x.rank == self.rank else (x, ZERO)

    def join(self, value: Any, slope: Any) -> Any:
        return value if type(value) is Undefined else Dual(value, slope, self.rank)

    def combine(self, op: Operator, a: Any, b: Any) -> Any:
        (x, dx), (y, dy) = self.split(a), self.split(b)
        value = op(x, y)
        if dy is ZERO:
            return self.join(value, dx if dx is ZERO or op in (operator.add, operator.sub) else op(dx, y))
        if op is operator.mul:
            return self.join(value, x * dy if dx is ZERO else dx * y + x * dy)
        return self.join(value, (dx - value * dy) / y if op is operator.truediv else op(dx, dy))

    @property
    def real(self) -> Any:
        return self.join(self.value.real, self.slope.real)

    @property
    def imag(self) -> Any:
        return self.join(self.value.imag, self.slope.imag)

    def nearest(self) -> float:
        raise StatementError("derivative() cannot see through float(): write the function with NumPy alone.")

    def __repr__(self) -> str:
        return repr(self.value)


class Undefined(Number):
    """The result of 0/0 or log 0. Like NaN it spreads, so that `np.where` can still discard it."""

    __slots__ = ("reason",)
    rank = sys.maxsize

    def __init__(self, reason: str) -> None:
        self.reason = f"{reason} at {current_line()}"

    def combine(self, op: Operator, a: Any, b: Any) -> Any:
        return self

    def nearest(self) -> float:
        raise NotDefined(self.reason)

    def __index__(self) -> int:
        raise NotDefined(self.reason)

    def __repr__(self) -> str:
        return "undefined"


class Constant(Number):
    """A constant such as π, worked out anew at each precision."""

    __slots__ = ("compute",)

    def __init__(self, compute: Callable[[], Any]) -> None:
        self.compute = compute

    def nearest(self) -> float:
        return float(self.compute())

    def __repr__(self) -> str:
        return repr(self.nearest())


_LIFTED = frozenset((Real, Complex, Dual))
_SCALARS = (Number, int, float, complex, np.number, np.bool_, Fraction, Decimal)
ZERO, ONE = Real(fmpq(0)), Real(fmpq(1))
UNKNOWN = Real(arb.nan())
"""A real number of which nothing is known at this precision."""


def is_scalar(x: Any) -> bool:
    return type(x) is Real or type(x) is int or (not isinstance(x, np.ndarray) and isinstance(x, _SCALARS))


def real(value: Any) -> Real:
    """Wrap the result of one operation. A rational that has grown too long becomes a ball."""
    if type(value) is fmpq:
        bits = value.height_bits()
        state.work += bits >> 9
        if bits > 32 * state.precision:
            value = arb(value)
    state.work += 1
    if state.work > state.next_check:
        state.spend(0)
    return Real(value)


def simplest(ball: Any) -> Real:
    """Wrap a ball, as a rational if it is a single point of reasonable size."""
    if type(ball) is arb and ball.is_exact() and ball.is_finite() and abs(ball.man_exp()[1]) < 32 * state.precision:
        return Real(ball.fmpq())
    return Real(ball)


def complex_from(real_part: Any, imaginary_part: Any) -> Any:
    for part in (real_part, imaginary_part):
        if type(part) is Undefined:
            return part
    return Complex(real_part, imaginary_part)


def lift(x: Any) -> Any:
    """Any scalar as a `Number`. A float is exact only if it is a short one, written in the claim."""
    if type(x) is Real:
        return x
    if type(x) is int:
        return Real(fmpq(x))
    if isinstance(x, Number):
        if isinstance(x, Constant):
            return outside_claims(lift, x) if state.idle else Real(x.compute())
        return x
    if isinstance(x, int | np.integer | np.bool_):
        return Real(fmpq(int(x)))
    if isinstance(x, float | np.floating | complex | np.complexfloating):
        return from_float(x, written=state.trusting or id(x) in state.written)
    if isinstance(x, Fraction | Decimal):
        return Real(fmpq(*x.as_integer_ratio()))
    if isinstance(x, fmpz | fmpq):
        return Real(fmpq(x))
    raise StatementError(f"{x!r} stands where a number is needed.")


def binary_value(x: Any) -> Any:
    """Like `lift`, but a float is taken at its exact binary value."""
    if isinstance(x, complex | np.complexfloating):
        return complex_from(binary_value(x.real), binary_value(x.imag))
    if not isinstance(x, float | np.floating):
        return lift(x)
    if math.isfinite(x):
        return Real(fmpq(*x.as_integer_ratio()))
    return Undefined("NaN") if math.isnan(x) else Infinity(1 if x > 0 else -1)


def from_float(x: Any, written: bool) -> Any:
    if isinstance(x, complex | np.complexfloating):
        return complex_from(from_float(x.real, written), from_float(x.imag, written))
    if math.isinf(x) and state.converted and x is not np.inf and x is not math.inf:
        return UNKNOWN  # Floating-point code overflowed.
    if state.rough or not math.isfinite(x) or (written and _is_short(float(x))):
        return binary_value(x)
    if not state.idle:
        state.inexact = state.inexact or current_line()
        state.agreement = min(state.agreement, FLOAT_AGREEMENT)
    accuracy, tiny = _accuracy(np.dtype(type(x)))
    return Real(arb(float(x), abs(float(x)) * accuracy + (0 if written else tiny)))


@functools.cache
def _accuracy(kind: Any) -> tuple[float, float]:
    """The relative error granted to a type of float, and the size below which it may have underflowed."""
    return max(FLOAT_ACCURACY, 8 * float(np.finfo(kind).eps)), float(np.finfo(kind).tiny)


def _is_short(x: float) -> bool:
    """Whether x is plainly the number that was meant, as 0.5, 1e15 and 2.0**-60 are and 0.1 is not."""
    return (math.frexp(x)[0] * 2**24).is_integer() or Fraction(repr(x)) == x


def check_length(length: Any, what: str) -> None:
    if length > MAX_LENGTH:
        raise Exhausted(f"{what} is past the limit of {MAX_LENGTH:,}")


pi = Constant(arb.pi)
e = Constant(arb.const_e)
euler_gamma = Constant(arb.const_euler)
