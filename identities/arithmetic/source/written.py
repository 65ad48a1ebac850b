"""Floats that keep an exact value beside the one that Python would have given."""

import math
import operator
from collections.abc import Callable
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, Self

import numpy as np

from identities.arithmetic.conversion import Blurred, Written, as_number
from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import ZERO, Complex, Number, Real, Undefined
from identities.arithmetic.source.contents import Contents, contents

is_exact_code: ContextVar[bool] = ContextVar("is_exact_code", default=False)
"""Whether a claim's own code is running. Anywhere else a written number is just its float."""

Operation = Callable[..., Any]

_Rational = int | np.integer | np.bool_ | Fraction


def as_plain(x: object) -> Any:
    """x as floating-point code should get it."""
    if isinstance(x, Written | Blurred):
        return x.plain
    if (type(x) is list or type(x) is tuple) and contents(x) is not Contents.INTEGERS:
        items = [as_plain(item) for item in x]
        return x if all(map(operator.is_, items, x)) else type(x)(items)
    return x


def written(plain: complex, exact: Number) -> Written:
    value: Written = WrittenComplex(plain) if isinstance(plain, complex) else WrittenFloat(plain)
    value.plain, value.exact = plain, exact
    return value


def both_ways(in_floats: Callable[[], Any], exact: Number) -> Any:
    """The result of a calculation on written numbers, given its exact value.

    Where only rounding makes Python fail, as it does on 1 / (1 - (1 - 1e-17)), the float is NaN or infinite.
    """
    try:
        plain = in_floats()
    except (ArithmeticError, ValueError) as error:
        if type(exact) is Undefined:
            raise
        plain = exact.real.nearest() if isinstance(error, OverflowError) else math.nan
    if isinstance(plain, float | complex | np.inexact):
        return written(plain, exact)  # type: ignore[arg-type]
    return int(exact) if type(exact) is Real and exact.is_whole else exact


def _exact_or_other(x: object) -> object:
    return x.exact if isinstance(x, Written) else x


def operate(op: Operation, *operands: object) -> Any:
    """An operator or a ufunc's method, where a written number may be among the operands."""
    if not is_exact_code.get():
        return op(*map(as_plain, operands))
    if all(isinstance(x, Written | _Rational) for x in operands):
        result = op(*map(as_number, operands))
        if not isinstance(result, Number):
            return result
        if type(result) is Undefined and op in (operator.pow, operator.ipow):  # Python's (-1) ** 0.5 is complex.
            result = op(Complex(as_number(operands[0]), ZERO), as_number(operands[1]))
        return both_ways(lambda: op(*map(as_plain, operands)), result)
    held = contents(operands)
    if held is Contents.EXACT or (held < Contents.FLOATS and all(map(_is_numeric, operands))):
        return op(*map(_exact_or_other, operands))
    if held is Contents.FLOATS:
        current().findings.note_float_code()
    return op(*map(as_plain, operands))


def _is_numeric(x: object) -> bool:
    """Whether an exact number knows how to combine with it, as it does not with another library's array."""
    return isinstance(x, Written | _Rational | np.ndarray | list | tuple)


def _method(op: Operation, reflected: bool = False) -> Operation:
    if reflected:
        return lambda self, other: operate(op, other, self)
    return lambda self, *others: operate(op, self, *others)


class _Operators(Written):
    """For `sum`, `max`, `round` and all else that calls a number's methods."""

    __add__, __radd__ = _method(operator.add), _method(operator.add, reflected=True)
    __sub__, __rsub__ = _method(operator.sub), _method(operator.sub, reflected=True)
    __mul__, __rmul__ = _method(operator.mul), _method(operator.mul, reflected=True)
    __truediv__, __rtruediv__ = _method(operator.truediv), _method(operator.truediv, reflected=True)
    __floordiv__, __rfloordiv__ = _method(operator.floordiv), _method(operator.floordiv, reflected=True)
    __mod__, __rmod__ = _method(operator.mod), _method(operator.mod, reflected=True)
    __pow__, __rpow__ = _method(operator.pow), _method(operator.pow, reflected=True)
    __neg__, __pos__, __abs__ = _method(operator.neg), _method(operator.pos), _method(abs)
    __lt__, __le__ = _method(operator.lt), _method(operator.le)
    __gt__, __ge__ = _method(operator.gt), _method(operator.ge)
    __eq__, __ne__ = _method(operator.eq), _method(operator.ne)
    __bool__, __int__, __trunc__ = _method(bool), _method(int), _method(math.trunc)
    __floor__, __ceil__ = _method(math.floor), _method(math.ceil)
    conj = conjugate = _method(operator.methodcaller("conjugate"))
    is_integer = _method(operator.methodcaller("is_integer"))
    as_integer_ratio = _method(operator.methodcaller("as_integer_ratio"))
    real = property(_method(operator.attrgetter("real")))
    imag = property(_method(operator.attrgetter("imag")))

    def __round__(self, digits: int | None = None) -> Any:
        return operate(lambda x: round(x, digits), self)

    def __divmod__(self, other: object) -> tuple[object, object]:
        return self // other, self % other

    def __rdivmod__(self, other: object) -> tuple[object, object]:
        return other // self, other % self

    def __hash__(self) -> int:
        return hash(self.plain)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: object) -> Any:
        return operate(lambda *operands: getattr(ufunc, method)(*operands, **options), *inputs)

    def _itself(self, *_: object) -> Self:
        return self

    __copy__ = __deepcopy__ = item = copy = sum = prod = mean = min = max = squeeze = _itself

    def __reduce__(self) -> tuple[type, tuple[complex]]:
        return type(self.plain), (self.plain,)

    def __getattr__(self, name: str) -> Any:
        """The attributes of a NumPy scalar, if it would have been one."""
        if name.startswith("_") or name in ("plain", "exact"):
            raise AttributeError(name)
        return getattr(self.plain, name)


class WrittenFloat(_Operators, float):  # type: ignore[misc]
    pass


class WrittenComplex(_Operators, complex):
    pass
