"""What exact code calls in place of Python's own functions. Most need no stand-in."""

import functools
import inspect
import itertools
import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from identities.arithmetic.calculus.derivatives import derivative
from identities.arithmetic.calculus.integrals import integral
from identities.arithmetic.calculus.sums import series
from identities.arithmetic.conversion import Written, as_number
from identities.arithmetic.evaluation import check_length, current
from identities.arithmetic.functions.distributions import Distribution
from identities.arithmetic.numbers import ONE, ZERO, Complex, Infinity, Number, Real, without_slopes
from identities.arithmetic.source.blurring import blurring_sum
from identities.arithmetic.source.contents import Contents, contents
from identities.arithmetic.source.operators import NOT_IN_PLACE, on_plain_operands
from identities.arithmetic.source.written import Operation, as_plain, both_ways, written

_STEPS_PER_WORK = 8
"""Of a loop over a range."""

_TAKING_A_FUNCTION = (map, filter, functools.reduce, itertools.starmap, derivative, integral, series)
_TAKING_A_KEY = (sorted, min, max)


def builtin_stand_in(function: Any, callee: Callable[[object], object]) -> Any:
    """`callee` gives the stand-in for a function that this one is to call."""
    if not isinstance(function, type) and not inspect.isroutine(function):
        return function
    is_expect = getattr(function, "__func__", None) is Distribution.expect
    if is_expect or any(function is known for known in _TAKING_A_FUNCTION):
        return functools.partial(_call_with_function, function, callee)
    if any(function is known for known in _TAKING_A_KEY):
        return lambda *args, key=None, **kwargs: function(*args, key=key and callee(key), **kwargs)
    if isinstance(function, type) or getattr(function, "__module__", None) in ("builtins", "_operator"):
        return _STAND_INS.get(function, function)
    return function


def _call_with_function(
    function: Callable[..., object], callee: Callable[[object], object], /, *args: object, **kwargs: object
) -> object:
    if args and args[0] is not None:
        args = (callee(args[0]), *args[1:])
    if "f" in kwargs:
        kwargs["f"] = callee(kwargs["f"])
    return function(*args, **kwargs)


def _range(*args: int) -> range:
    result = range(*args)
    length = (result.stop - result.start) // result.step
    check_length(length, "the length of a range")
    current().meter.spend(max(length, 0) // _STEPS_PER_WORK)
    return result


def _float(x: object = 0.0, /) -> object:
    """float("inf") is a way to write ∞, and no overflow."""
    value = float(x)  # type: ignore[arg-type]
    if isinstance(x, str) and math.isinf(value):
        return written(value, Infinity(1 if value > 0 else -1))
    return value


def _complex(*parts: Any, **named: Any) -> object:
    """complex(0, 0.1) is written. With an exact argument it is, like `float`, the way into floating-point code."""
    if named or len(parts) != 2 or contents(parts) > Contents.WRITTEN:
        return complex(*map(as_plain, parts), **named)
    real, imaginary = map(as_number, parts)
    return both_ways(lambda: complex(*map(as_plain, parts)), real + Complex(ZERO, ONE) * imaginary)


def _operator(op: Operation) -> Operation:
    return lambda a, b: op(a, b) if contents((a, b)) is Contents.EXACT else on_plain_operands(op, a, b)


def _pow(base: Any, exp: Any, mod: Any = None) -> object:
    if mod is None:
        return _operator(operator.pow)(base, exp)
    result = pow(operator.index(base), operator.index(exp), operator.index(mod))
    return as_number(result) if contents((base, exp, mod)) is Contents.EXACT else result


def _isinstance(value: object, kinds: Any) -> bool:
    """An exact number passes for each plain one that it could stand for."""
    if isinstance(value, Written):
        return isinstance(value.plain, kinds)
    if not isinstance(value, Number):
        return isinstance(value, kinds)
    number = without_slopes(as_number(value))
    twins: list[object] = [value, np.complex128() if type(number) is Complex else np.float64()]
    if type(value) is Real and value.is_whole:
        twins += [0, np.int64()]
    return any(isinstance(twin, kinds) for twin in twins)


def _fraction(*args: Any) -> Fraction:
    exact = [as_number(x) if isinstance(x, Written) else x for x in args]
    parts: list[Any] = [Fraction(*x.as_integer_ratio()) if isinstance(x, Real) else x for x in exact]
    return Fraction(*parts)


def _testing_all(function: Callable[[Iterable[object]], bool]) -> Callable[[Iterable[object]], bool]:
    """`any` and `all` stop early, which would leave the later relations of a list untested."""

    def stand_in(items: Iterable[object]) -> bool:
        if isinstance(items, list | tuple):
            for item in items:
                current().findings.note_used(item)
        return function(items)

    return stand_in


_STAND_INS: dict[object, Callable[..., object]] = {
    range: _range,
    float: _float,
    complex: _complex,
    pow: _pow,
    sum: blurring_sum,
    isinstance: _isinstance,
    Fraction: _fraction,
    any: _testing_all(any),
    all: _testing_all(all),
    **{op: _operator(op) for op in NOT_IN_PLACE.values()},
}
