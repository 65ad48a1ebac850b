"""The scalars that a claim computes with.

Each kind has a rank. When two kinds meet, the higher one does the arithmetic.
"""

from __future__ import annotations

import functools
import math
import operator
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self, TypeAlias, final, overload

import numpy as np
from flint import acb, arb, fmpq
from numpy.typing import DTypeLike

from identities.arithmetic.callers import current_line, is_engine, module_of, numpy_function, package_of
from identities.arithmetic.evaluation import IDLE, Evaluation, Mode, current, outside_claims
from identities.arithmetic.float_types import FloatType
from identities.errors import (
    NeedsOneDirection,
    NotANumber,
    NotDefined,
    Opaque,
    StatementError,
    Unsettled,
    handed_to_floating_point,
)

Ball: TypeAlias = arb | acb
"""A midpoint and a radius, between which the true value is proven to lie."""

Operator: TypeAlias = Callable[["Number", "Number"], "Number"]

RATIONAL_BITS_PER_BIT = 32
"""A rational stays one while its length is at most this many times the precision."""

GRADIENT_RANK = sys.maxsize
"""Above that of every other kind."""

HUGE = 2.0**900
_HEADROOM = 2.0**30
"""An overflow is still past `HUGE` after it has been divided by this a few times."""

_BITS_PER_WORK = 512
"""A long rational costs one more unit of work for each this many bits."""
_DOUBLE_BITS = 60
"""Good bits that are enough to round a ball to a double."""
_SMALLEST_DOUBLE = 2.0**-1074
_LONG_INTEGER = re.compile(r"(?<![\d.])(\d)(\d{11})\d{6,}")
_FLOAT_FORMATS = tuple("eEfFgG%")
_SHORT_FRACTION_BITS = 40
"""A rational under this length is shown as a fraction."""


@functools.cache
def dispatcher() -> ModuleType:
    """The functions are written in these numbers, so their table can only be imported on first use."""
    from identities.arithmetic import dispatch

    return dispatch


def _arithmetic(
    op: Callable[[Any, Any], Any], ufunc: np.ufunc, reflected: bool = False
) -> Callable[[Number, Operand], Number]:
    """The method for one of + − × ÷. Most of a claim's time is spent here."""
    divides = op is operator.truediv

    def method(a: Any, b: Any) -> Any:
        evaluation = current()
        if evaluation is IDLE:
            return outside_claims(method, a, b)
        if type(b) is int and type(a) is not Constant:
            b = from_integer(b)
        if reflected:
            a, b = b, a
        if type(a) is Real and type(b) is Real:
            if divides and b.value == 0:
                return Undefined("0/0" if a.value == 0 else "division by zero")
            result = metered(op(a.value, b.value), evaluation)
            if a.origin is int and b.origin is int and not divides:
                result.origin = int
            return result
        if isinstance(a, Number) and isinstance(b, Number) and type(a) is not Constant and type(b) is not Constant:
            higher = a if a.rank >= b.rank else b
            return higher.combine(op, a, b)
        return dispatcher().call_operator(ufunc, a, b)

    return method


def _through(ufunc: np.ufunc, reflected: bool = False) -> Callable[..., Any]:
    """The method for an operator of two operands that is the same as a ufunc."""

    def method(a: Operand, b: Operand) -> Any:
        if reflected:
            a, b = b, a
        return dispatcher().call_operator(ufunc, a, b)

    return method


def _binary(ufunc: np.ufunc, reflected: bool = False) -> Callable[[Number, Operand], Number]:
    return _through(ufunc, reflected)


def _comparison(ufunc: np.ufunc) -> Callable[[object, object], bool]:
    return _through(ufunc)


def _unary(ufunc: np.ufunc) -> Callable[[Number], Number]:
    return lambda x: dispatcher().call_ufunc(ufunc, "__call__", x)


_floor, _ceil, _trunc, _rint = _unary(np.floor), _unary(np.ceil), _unary(np.trunc), _unary(np.rint)


class Number:
    """What all kinds share: Python's operators and the manners of a NumPy scalar."""

    __slots__ = ()
    rank = 0
    shape: tuple[int, ...] = ()
    ndim = 0
    size = 1

    __add__ = _arithmetic(operator.add, np.add)
    __radd__ = _arithmetic(operator.add, np.add, reflected=True)
    __sub__ = _arithmetic(operator.sub, np.subtract)
    __rsub__ = _arithmetic(operator.sub, np.subtract, reflected=True)
    __mul__ = _arithmetic(operator.mul, np.multiply)
    __rmul__ = _arithmetic(operator.mul, np.multiply, reflected=True)
    __truediv__ = _arithmetic(operator.truediv, np.divide)
    __rtruediv__ = _arithmetic(operator.truediv, np.divide, reflected=True)
    __pow__ = _binary(np.power)
    __rpow__ = _binary(np.power, reflected=True)
    __mod__ = _binary(np.remainder)
    __rmod__ = _binary(np.remainder, reflected=True)
    __floordiv__ = _binary(np.floor_divide)
    __rfloordiv__ = _binary(np.floor_divide, reflected=True)
    __and__ = __rand__ = _binary(np.bitwise_and)
    __or__ = __ror__ = _binary(np.bitwise_or)
    __xor__ = __rxor__ = _binary(np.bitwise_xor)
    __lshift__ = _binary(np.left_shift)
    __rlshift__ = _binary(np.left_shift, reflected=True)
    __rshift__ = _binary(np.right_shift)
    __rrshift__ = _binary(np.right_shift, reflected=True)
    __lt__ = _comparison(np.less)
    __le__ = _comparison(np.less_equal)
    __gt__ = _comparison(np.greater)
    __ge__ = _comparison(np.greater_equal)
    __eq__ = _comparison(np.equal)
    __ne__ = _comparison(np.not_equal)
    __abs__ = _unary(np.absolute)
    __invert__ = _unary(np.invert)
    conj = conjugate = _unary(np.conjugate)

    def combine(self, op: Operator, a: Number, b: Number) -> Number:
        """`op(a, b)`, where one of the two is `self` and the other has no higher rank."""
        raise NotImplementedError

    def nearest(self) -> float:
        """The nearest double, with no record of the loss."""
        raise StatementError(f"float() needs a real number, not {self!r}.")

    def fixes_a_double(self) -> bool:
        """Whether the number is known well enough to be rounded."""
        return True

    def __neg__(self) -> Number:
        return from_integer(0) - self

    def __pos__(self) -> Self:
        return self

    def __divmod__(self, other: Operand) -> tuple[Number, Number]:
        return self // other, self % other

    def __rdivmod__(self, other: Operand) -> tuple[Number, Number]:
        return other // self, other % self

    def __bool__(self) -> bool:
        return bool(self != ZERO)

    def __hash__(self) -> int:
        """That of the nearest double, which numbers that agree are all but sure to share."""
        if current() is not IDLE:
            current().findings.note_conjecture()
        value = without_slopes(self)
        return hash(complex(value.real.nearest(), value.imag.nearest()))

    def __floor__(self) -> int:
        return as_index(_floor(self))

    def __ceil__(self) -> int:
        return as_index(_ceil(self))

    def __trunc__(self) -> int:
        return as_index(_trunc(self))

    def __int__(self) -> int:
        return self.__trunc__()

    def __round__(self, digits: int | None = None) -> Number | int:
        if digits is None:
            return as_index(_rint(self))
        unit = rational(10) ** digits
        return _rint(self * unit) / unit

    def __float__(self) -> float:
        library = package_of(sys._getframe(1))
        if library in ("scipy", "sklearn"):
            raise StatementError(handed_to_floating_point(library))
        if numpy_function.get():
            raise TypeError("it would round to floats")
        evaluation = current()
        if evaluation.options.mode is Mode.JUDGE and not self.fixes_a_double():
            raise Opaque("float() was taken of a value that is not known well enough")
        evaluation.findings.note_float_code()
        return self.nearest()

    def __complex__(self) -> complex:
        return complex(float(self.real), float(self.imag))

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        if type(self) is Real and self.is_whole and not spec.endswith(_FLOAT_FORMATS):
            return format(as_index(self), spec)
        if type(self) is Real:  # Text is for reading, so it costs no exactness.
            return format(self.nearest(), spec)
        return format(complex(self) if type(self) is Complex else float(self), spec)

    def is_integer(self) -> bool:
        return not np.isinf(self) and self == _rint(self)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def real(self) -> Number:
        return self

    @property
    def imag(self) -> Number:
        return ZERO

    T = real
    item = copy = __pos__

    def astype(self, dtype: DTypeLike) -> object:
        return np.array(self, dtype=dtype)[()]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: object) -> Any:
        return dispatcher().call_ufunc(ufunc, method, *inputs, **options)

    def __array_function__(
        self, function: Callable[..., object], types: object, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> Any:
        return dispatcher().call_function(function, args, kwargs)


def _as_method(ufunc: np.ufunc) -> Callable[..., object]:
    return lambda *operands: ufunc(*operands)


# On a plain array of objects, `np.exp` calls each element's `exp`. A `__getattr__` would slow down every attribute.
for _name, _ufunc in vars(np).items():
    if isinstance(_ufunc, np.ufunc) and not hasattr(Number, _name):
        setattr(Number, _name, _as_method(_ufunc))


def _as_on_an_array(name: str) -> Callable[..., object]:
    return lambda x, *args, **kwargs: dispatcher().call_array_method(x, name, args, kwargs)


# A NumPy scalar has the methods of an array without axes, and `np.sum(x)` calls them.
for _name in (
    *("sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax", "all", "any", "cumsum", "cumprod"),
    *("clip", "round", "reshape", "ravel", "flatten", "squeeze", "transpose", "repeat", "tolist"),
):
    setattr(Number, _name, _as_on_an_array(_name))

Operand: TypeAlias = Number | complex


@final
class Real(Number):
    """A real number: a rational (`fmpq`) while that stays small, else a ball (`arb`) that contains it.

    To bound its error, `integral` also passes a complex ball (`acb`) for the variable. The number is then *continued*:
    its value encloses the analytic continuation of what was computed, or is unknown where there is none.
    """

    __slots__ = ("origin", "value")

    def __init__(self, value: fmpq | Ball, origin: type[int] | FloatType | None = None) -> None:
        """`origin` is `int` where NumPy would have an integer, and the type of a float that `floating` returned."""
        self.value, self.origin = value, origin

    if TYPE_CHECKING:  # Sums and products of real numbers are real.

        @overload  # type: ignore[no-overload-impl]
        def __add__(self, other: Real | int) -> Real: ...
        @overload
        def __add__(self, other: Operand) -> Number: ...

        __sub__ = __mul__ = __rsub__ = __add__

        def __neg__(self) -> Real: ...

    @property
    def ball(self) -> Ball:
        return arb(self.value) if isinstance(self.value, fmpq) else self.value

    @property
    def real_ball(self) -> arb:
        """The ball, or the real part of a continued one."""
        if isinstance(self.value, arb):
            return self.value
        return arb(self.value) if isinstance(self.value, fmpq) else self.value.real

    @property
    def is_rational(self) -> bool:
        return type(self.value) is fmpq

    @property
    def is_continued(self) -> bool:
        return isinstance(self.value, acb)

    @property
    def is_known(self) -> bool:
        """Whether it has any finite bound."""
        return isinstance(self.value, fmpq) or self.value.is_finite()

    @property
    def ratio(self) -> fmpq:
        """The value of a number that `is_rational`."""
        return self.value  # type: ignore[return-value]

    @property
    def is_whole(self) -> bool:
        """Whether it is known to be an integer. `is_integer` also takes a ball that agrees with one."""
        return type(self.value) is fmpq and self.value.q == 1

    def as_integer_ratio(self) -> tuple[int, int]:
        if not self.is_rational:
            raise Unsettled("a fraction was asked of a value that is not known to be rational")
        return int(self.ratio.p), int(self.ratio.q)

    @property
    def numerator(self) -> Real:
        return rational(self.as_integer_ratio()[0])

    @property
    def denominator(self) -> Real:
        return rational(self.as_integer_ratio()[1])

    def bit_length(self) -> int:
        return as_index(self).bit_length()

    def bit_count(self) -> int:
        return as_index(self).bit_count()

    def fraction(self) -> Fraction:
        return Fraction(int(self.ratio.p), int(self.ratio.q))

    def sign(self) -> int | None:
        """−1, 0 or 1, or None where the ball leaves it open."""
        value = self.value
        if type(value) is fmpq:
            numerator = int(value.p)
            return (numerator > 0) - (numerator < 0)
        if isinstance(value, acb):
            value = value.real
        if value > 0:
            return 1
        if value < 0:
            return -1
        return 0 if self.value == 0 else None

    def nearest(self) -> float:
        if not isinstance(self.value, fmpq):
            return float(self.value.real)
        try:
            return int(self.value.p) / int(self.value.q)
        except OverflowError:
            return math.inf if self.value > 0 else -math.inf

    def fixes_a_double(self) -> bool:
        ball = self.ball
        if type(ball) is not arb:
            return False
        if isinstance(self.origin, FloatType):
            return True
        return ball.rel_accuracy_bits() >= min(_DOUBLE_BITS, current().agreement) or abs(ball) < _SMALLEST_DOUBLE

    def __index__(self) -> int:
        if self.is_whole:
            return int(self.ratio.p)
        if not self.is_rational:
            nearest = _rint(self)
            if nearest == self and type(nearest) is Real and nearest.is_whole:
                return int(nearest.ratio.p)
        raise TypeError(f"{self!r} is not an integer")

    def __hash__(self) -> int:
        return hash(self.fraction()) if self.is_rational else super().__hash__()

    def __repr__(self) -> str:
        if self.is_whole or (self.is_rational and self.ratio.height_bits() < _SHORT_FRACTION_BITS):
            return str(self.value)
        if self.is_known and self.ball.contains(0):
            return "about 0"
        return self.ball.str(17, radius=False) if self.is_known else "unknown"

    def __str__(self) -> str:
        may_be_whole = not self.is_rational and self.real_ball.contains_integer()
        if may_be_whole and current() is not IDLE and not is_engine(module_of(sys._getframe(1))):
            current().findings.note_conjecture()  # It may be an integer that has outgrown the precision.
        return repr(self)


@final
class Infinity(Number):
    """±∞, as in the end of an integral or a divergence between laws of different support."""

    __slots__ = ("direction", "may_be_overflow")
    rank = 1

    def __init__(self, direction: int, may_be_overflow: bool = False) -> None:
        """One that floating-point code gave may be an overflow, and says only that the value is past `HUGE`."""
        self.direction, self.may_be_overflow = direction, may_be_overflow

    def combine(self, op: Callable[[Any, Any], Any], a: Number, b: Number) -> Number:
        if op is operator.truediv and b == ZERO:
            return Undefined("division by zero")
        if any(type(x) is Real and not x.is_known for x in (a, b)):
            return UNKNOWN
        # Beside ∞ only the sign of a finite number matters, so floats can work out the result.
        result = op(*(x.nearest() if x.rank else float(int(x > 0) - int(x < 0)) for x in (a, b)))
        if any(type(x) is Infinity and x.may_be_overflow for x in (a, b)):
            return _after_overflow(op, a, b, result)
        if math.isnan(result):
            return Undefined("an indeterminate form with ∞")
        if result == 0:
            return ZERO
        return Infinity(1 if result > 0 else -1)

    def nearest(self) -> float:
        return self.direction * math.inf

    def __repr__(self) -> str:
        return repr(self.nearest())


def _after_overflow(op: Operator, a: Number, b: Number, in_floats: float) -> Number:
    """`op(a, b)`, where an operand is known only to be huge."""
    finite = next((abs(x.ball) for x in (a, b) if type(x) is Real), None)
    if math.isnan(in_floats) or isinstance(finite, acb):
        return UNKNOWN
    if in_floats == 0:
        return UNKNOWN if finite is None else Real(arb(0, finite.upper() / HUGE))
    if finite is None:
        is_still_huge = True
    elif op is operator.mul:
        is_still_huge = finite > 1 / _HEADROOM
    else:
        is_still_huge = finite < (_HEADROOM if op is operator.truediv else HUGE)
    return Infinity(1 if in_floats > 0 else -1, may_be_overflow=True) if is_still_huge else UNKNOWN


@final
class Complex(Number):
    __slots__ = ("imag", "real")
    rank = 2

    def __init__(self, real: Number, imag: Number) -> None:
        self.real, self.imag = real, imag  # type: ignore[misc]

    def combine(self, op: Operator, a: Number, b: Number) -> Number:
        if type(b) in (Real, Infinity) and op in (operator.mul, operator.truediv):
            return complex_from(op(a.real, b), op(a.imag, b))
        if op is operator.mul:
            return complex_from(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)
        if op is operator.truediv:
            top, bottom = a * Complex(b.real, -b.imag), b.real * b.real + b.imag * b.imag
            return complex_from(top.real / bottom, top.imag / bottom)
        return complex_from(op(a.real, b.real), op(a.imag, b.imag))

    def __repr__(self) -> str:
        return f"({self.real!r} + {self.imag!r}j)"


@final
class Dual(Number):
    """value + slope·ε, with ε² = 0. Each call of `derivative` has an ε of its own, of higher rank than the last."""

    __slots__ = ("rank", "slope", "value")

    def __init__(self, value: Number, slope: Number, rank: int) -> None:
        self.value, self.slope, self.rank = value, slope, rank

    def parts(self, x: Number) -> tuple[Number, Number]:
        """The value and the slope of any number, along this ε. The slope may be a `Gradient`, fit only to be scaled."""
        if type(x) is Dual and x.rank == self.rank:
            return x.value, x.slope
        return x, ZERO

    def split(self, x: Number) -> tuple[Number, Number]:
        """The same, where the slope must be one number."""
        value, slope = self.parts(x)
        if slope.rank == GRADIENT_RANK:
            raise NeedsOneDirection
        return value, slope

    def join(self, value: Number, slope: Number) -> Number:
        return value if type(value) is Undefined else Dual(value, slope, self.rank)

    def combine(self, op: Operator, a: Number, b: Number) -> Number:
        (x, dx), (y, dy) = self.parts(a), self.parts(b)
        value = op(x, y)
        if dy is ZERO:  # Most operands do not move, and these cases only save the work of adding 0.
            slope = dx if dx is ZERO or op in (operator.add, operator.sub) else op(dx, y)
        elif op is operator.mul:
            slope = x * dy if dx is ZERO else dx * y + x * dy
        elif op is operator.truediv:
            slope = (dx - value * dy) / y
        else:
            slope = op(dx, dy)
        return self.join(value, slope)

    @property
    def real(self) -> Number:
        return self.join(self.value.real, self.slope.real)

    @property
    def imag(self) -> Number:
        return self.join(self.value.imag, self.slope.imag)

    def nearest(self) -> float:
        raise StatementError("derivative() cannot see through float(): write the function with NumPy alone.")

    def __repr__(self) -> str:
        return repr(self.value)


@final
class Undefined(Number):
    """The result of 0/0 or log(−1). Like NaN it spreads, so that `np.where` can still discard it."""

    __slots__ = ("is_from_floats", "reason")
    rank = GRADIENT_RANK - 1

    def __init__(self, reason: str, is_from_floats: bool = False) -> None:
        self.is_from_floats = is_from_floats
        brief = _LONG_INTEGER.sub(lambda found: f"{found[1]}.{found[2]}e+{len(found[0]) - 1}", reason)
        self.reason = f"{brief} at {current_line()}"

    @classmethod
    def because(cls, error: NotDefined) -> Undefined:
        undefined = cls("", isinstance(error, NotANumber))
        undefined.reason = str(error)
        return undefined

    def combine(self, op: Operator, a: Number, b: Number) -> Number:
        return self

    def error(self) -> NotDefined:
        """For comparing or converting it."""
        return (NotANumber if self.is_from_floats else NotDefined)(self.reason)

    def nearest(self) -> float:
        raise self.error()

    def __index__(self) -> int:
        raise self.error()

    def __repr__(self) -> str:
        return "undefined"


@final
class Constant(Number):
    """A constant such as π, worked out anew at each precision."""

    __slots__ = ("compute",)

    def __init__(self, compute: Callable[[], arb]) -> None:
        self.compute = compute

    def nearest(self) -> float:
        return float(self.compute())

    def __repr__(self) -> str:
        return repr(self.nearest())


ZERO, ONE, HALF = Real(fmpq(0)), Real(fmpq(1)), Real(fmpq(1, 2))
INFINITY, MINUS_INFINITY = Infinity(1), Infinity(-1)
PI, E, EULER_GAMMA = Constant(arb.pi), Constant(arb.const_e), Constant(arb.const_euler)
LARGEST_DOUBLE = Real(fmpq(int(sys.float_info.max)))
UNKNOWN = Real(arb.nan())
"""A real number of which nothing is known at this precision."""
_SMALL_INTEGERS = {n: Real(fmpq(n), int) for n in range(-16, 1025)}


def from_integer(n: int) -> Real:
    """As NumPy would have an integer."""
    return _SMALL_INTEGERS[n] if n in _SMALL_INTEGERS else Real(fmpq(n), int)


def rational(numerator: int, denominator: int = 1) -> Real:
    return Real(fmpq(numerator, denominator))


def is_typed_integer(x: Number) -> bool:
    """Whether it comes from integers alone, as a real argument that happens to be 2 does not."""
    return type(x) is Real and x.origin is int and x.is_whole


def as_index(x: object) -> int:
    """An exact or plain integer as Python's own. Anything else is a `TypeError`."""
    return operator.index(x)  # type: ignore[arg-type]


def max_rational_bits() -> int:
    return RATIONAL_BITS_PER_BIT * current().options.precision


def metered(value: fmpq | Ball, evaluation: Evaluation) -> Real:
    """The result of one operation, paid for. A rational that has grown too long becomes a ball."""
    meter = evaluation.meter
    meter.work += 1
    if type(value) is fmpq:
        bits = value.height_bits()
        meter.work += bits // _BITS_PER_WORK
        if bits > RATIONAL_BITS_PER_BIT * evaluation.options.precision:
            value = arb(value)
    if meter.work > meter.next_check:
        meter.check()
    return Real(value)


def from_ball(ball: Ball) -> Real:
    """The number in a ball, as a rational if the ball is a single point of reasonable size."""
    if type(ball) is arb and ball.is_exact() and ball.is_finite() and abs(ball.man_exp()[1]) < max_rational_bits():
        return Real(ball.fmpq())
    return Real(ball)


def complex_from(real_part: Number, imaginary_part: Number) -> Number:
    """A complex number, unless one of its parts is undefined."""
    if type(real_part) is Undefined:
        return real_part
    if type(imaginary_part) is Undefined:
        return imaginary_part
    return Complex(real_part, imaginary_part)


def without_slopes(x: Number) -> Number:
    while type(x) is Dual:
        x = x.value
    return x
