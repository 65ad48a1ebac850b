"""What exact code calls in place of a library's function.

With an exact value it is our version. With a float it is floating-point code. With only written numbers and plain
integers it is both, and a scalar result keeps the two values.
"""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from scipy import special

from identities.arithmetic import dispatch
from identities.arithmetic.arrays import as_exact, check_broadcast, plain_key, rewrapped
from identities.arithmetic.callers import current_line
from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import check_length, current
from identities.arithmetic.functions.builders import BUILDERS
from identities.arithmetic.functions.special import FACTORS_PER_WORK
from identities.arithmetic.numbers import UNKNOWN, Number, as_index
from identities.arithmetic.source.builder_calls import build, has_floating_dtype
from identities.arithmetic.source.contents import Contents, contents
from identities.arithmetic.source.operators import integer_result
from identities.arithmetic.source.written import as_plain, both_ways
from identities.errors import StatementError, Unsettled, handed_to_floating_point

_BITS_PER_FACTOR = 100
"""A generous length for each factor of a factorial, so that one too long is refused before it is begun."""

_ARRAY_METHODS = {name: getattr(np, name) for name in ("sum", "prod", "mean", "var", "std", "cumsum", "cumprod", "dot")}
"""On a plain array of integers these may round or wrap round."""

_EXACT_MATH = {math.prod, math.floor, math.ceil, math.trunc, math.gcd, math.lcm, math.isqrt}
_COUNTING_MATH = {math.factorial, math.comb, math.perm}
_MATH_TWINS: dict[str, Callable[..., object]] = {
    **{
        name: getattr(np, name)
        for name in [
            "sqrt",
            "cbrt",
            "exp",
            "exp2",
            "expm1",
            "log2",
            "log10",
            "log1p",
            "fabs",
            "fmod",
            "copysign",
            "ldexp",
        ]
    },
    **{
        name: getattr(np, name)
        for name in [
            "sin",
            "cos",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "asin",
            "acos",
            "atan",
            "atan2",
            "asinh",
            "acosh",
            "atanh",
        ]
    },
    "pow": np.power,
    "degrees": np.degrees,
    "radians": np.radians,
    "log": lambda x, base=None: np.log(x) if base is None else np.log(x) / np.log(base),
    "hypot": lambda *sides: np.linalg.norm(as_exact(sides)),
    "fsum": np.sum,
    "gamma": special.gamma,
    "lgamma": special.gammaln,
    "erf": special.erf,
    "erfc": special.erfc,
}
"""The exact function that each of `math`'s stands for, where it is given written numbers."""


class Untouched(Protocol):
    """Calls floating-point code."""

    def __call__(self, function: Callable[..., object], *args: object, **kwargs: object) -> Any: ...


def library_stand_in(function: Any, untouched: Untouched) -> Callable[..., object]:
    owner = getattr(function, "__self__", None)
    if type(owner) is np.ndarray and function.__name__ in _ARRAY_METHODS:
        return functools.partial(_call_listed, _ARRAY_METHODS[function.__name__], untouched, owner)
    if isinstance(owner, np.ufunc) or isinstance(function, np.ufunc):
        return functools.partial(_call_ufunc, function, untouched)
    if isinstance(owner, np.ndarray):
        return functools.partial(_call_array_method, function)
    if owner is math:
        return _math_stand_in(function)
    if callable(getattr(type(function), "__hash__", None)):
        if function in BUILDERS:
            return functools.partial(build, function)
        if dispatch.is_listed(function) or isinstance(function, type(np.sum)):
            return functools.partial(_call_listed, function, untouched)
        if function in (np.random.default_rng, np.random.SeedSequence):
            return functools.partial(_call_with_seed, function)
        if function is np.isscalar:
            return lambda x: isinstance(x, Number) or np.isscalar(x)
    return functools.partial(_call_foreign, function, untouched)


def _call_array_method(method: Any, /, *args: object, **kwargs: object) -> object:
    if method.__self__.dtype != object:
        return method(*map(as_plain, args), **kwargs)
    return method(*args, **kwargs)


def _call_with_seed(function: Callable[..., object], /, *args: object, **kwargs: object) -> object:
    """NumPy takes only plain integers for a seed."""
    return function(*plain_key(args), **{name: plain_key(x) for name, x in kwargs.items()})


def _call_foreign(function: Callable[..., object], untouched: Untouched, /, *args: object, **kwargs: object) -> object:
    """A function of which we have no exact version. Some take any numbers, and the others refuse exact ones."""
    held = contents((*args, *kwargs.values()))
    if held is Contents.EXACT and str(getattr(function, "__module__", "")).startswith("numpy.testing"):
        raise StatementError(
            f"np.testing.{function.__name__} at {current_line()} was handed an exact value. For mathematics, return "
            "equal(a, b). For floating-point code, return accurate(floating(f)(x), exact)."
        )
    if held is Contents.EXACT:
        return rewrapped(function(*map(as_plain, args), **{name: as_plain(x) for name, x in kwargs.items()}))
    return _in_floats(function, untouched, held, args, kwargs)


def _in_floats(
    function: Callable[..., object],
    untouched: Untouched,
    held: Contents,
    args: Sequence[object],
    kwargs: Mapping[str, object],
) -> object:
    result = untouched(function, *args, **kwargs)
    if held is not Contents.INTEGERS or isinstance(result, float | np.inexact):
        current().findings.note_float_code()
    return result


def _call_ufunc(function: Any, untouched: Untouched, /, *args: object, **kwargs: object) -> object:
    """A ufunc, or a method of one."""
    ufunc, method = (function, "__call__") if isinstance(function, np.ufunc) else (function.__self__, function.__name__)
    held = contents((*args, *kwargs.values()))
    if held is Contents.EXACT:
        return dispatch.call_ufunc_as_written(ufunc, method, args, kwargs)
    if method == "outer":
        check_length(math.prod(map(np.size, args)), "the size of an array")  # type: ignore[arg-type]
    elif method == "__call__" and not ufunc.signature:
        check_broadcast(*args)
    is_in_place = method == "at" or "out" in kwargs or (method == "__call__" and len(args) > ufunc.nin)
    if held is Contents.FLOATS or is_in_place or has_floating_dtype(kwargs) or not dispatch.is_listed(ufunc):
        return _in_floats(function, untouched, held, args, kwargs)
    count = ufunc.nin if method in ("__call__", "outer") else 1
    return _on_written(function, untouched, held, args[:count], args[count:], kwargs)


def _call_listed(function: Any, untouched: Untouched, /, *args: object, **kwargs: object) -> object:
    """One of NumPy's functions of arrays, or one of SciPy's that is no ufunc."""
    if function in (np.all, np.any) and args and isinstance(args[0], Iterator):
        raise StatementError(f"np.{function.__name__} of a generator is always true: use {function.__name__}(...).")
    held = contents((*args, *kwargs.values()))
    if held is Contents.EXACT:
        return dispatch.call_function(function, args, kwargs)
    dispatch.check_growth(function, args, kwargs)
    if held is Contents.FLOATS or has_floating_dtype(kwargs) or not dispatch.is_listed(function) or not args:
        return _in_floats(function, untouched, held, args, kwargs)
    if held is Contents.INTEGERS and not dispatch.does_arithmetic(function):
        return function(*args, **kwargs)
    count = next((i for i, x in enumerate(args) if not isinstance(x, str)), 0) + 1  # Past the subscripts of einsum.
    return _on_written(function, untouched, held, args[:count], args[count:], kwargs)


def _on_written(
    function: Callable[..., object],
    untouched: Untouched,
    held: Contents,
    data: Sequence[object],
    rest: Sequence[object],
    kwargs: Mapping[str, object],
) -> object:
    """A listed function of written numbers and plain integers. `data` is the leading arguments, which hold numbers."""

    def in_floats(*leading: object) -> object:
        return untouched(function, *leading, *rest, **kwargs)

    if held is Contents.INTEGERS:
        result = integer_result(in_floats, data, is_growing=function in (np.left_shift, np.lcm))
        if result is not None:
            return result
    try:
        if isinstance(function, np.ufunc) or isinstance(getattr(function, "__self__", None), np.ufunc):
            exact = function(*map(as_exact, data), *rest, **kwargs)
        else:
            exact = dispatch.call_function(function, (*data, *rest), kwargs, is_exact=True)
    except StatementError:  # We lack this option, so it is floating-point code after all.
        return _in_floats(function, untouched, Contents.FLOATS, (*data, *rest), kwargs)
    except Unsettled:
        if np.ndim(in_floats(*data)):  # type: ignore[arg-type]
            raise
        exact = UNKNOWN
    if not isinstance(exact, Number):
        return exact
    return both_ways(lambda: in_floats(*(_within_64_bits(x) for x in data)), exact)


def _within_64_bits(x: object) -> object:
    """NumPy takes a longer integer for an object, of which it has no square root."""
    return float(x) if isinstance(x, int) and x.bit_length() >= 64 else x


def _math_stand_in(function: Any) -> Callable[..., object]:
    if function in _EXACT_MATH:
        return function  # type: ignore[no-any-return]
    return functools.partial(_count if function in _COUNTING_MATH else _call_math, function)


def _count(function: Callable[..., int], /, *args: object) -> object:
    n, k = as_index(args[0]), as_index(args[0] if args[-1] is None else args[-1])
    factors = min(k, n - k) if function is math.comb else min(k, n)
    check_length(factors * max(_BITS_PER_FACTOR, n.bit_length()), f"the size of math.{function.__name__}")
    current().meter.spend(max(factors, 0) // FACTORS_PER_WORK)
    result = function(*args)
    return as_number(result) if contents(args) is Contents.EXACT else result


def _call_math(function: Callable[..., object], /, *given: object, **kwargs: object) -> object:
    args = [list(x) if isinstance(x, Iterator) else x for x in given]
    held, name = contents(args), function.__name__
    if held is Contents.EXACT:
        raise StatementError(handed_to_floating_point(f"math.{name}"))

    def in_floats() -> object:
        return function(*map(as_plain, args), **{option: as_plain(x) for option, x in kwargs.items()})

    if held is Contents.FLOATS or name not in _MATH_TWINS:
        current().findings.note_float_code()
        return in_floats()
    return both_ways(in_floats, as_number(_MATH_TWINS[name](*map(as_exact, args))))
