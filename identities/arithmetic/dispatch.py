"""From a call of NumPy or SciPy on exact values to our version of it. What no table lists is refused by name.

Each module of functions exports constant tables, and this one merges them.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from identities.arithmetic import comparison
from identities.arithmetic.arrays import (
    ExactArray,
    as_exact,
    check_broadcast,
    entries,
    has_exact,
    plain_key,
    rewrapped,
    wrap,
)
from identities.arithmetic.callers import numpy_function
from identities.arithmetic.conversion import as_number, is_scalar
from identities.arithmetic.evaluation import IDLE, check_length, current, outside_claims
from identities.arithmetic.functions import borrowed, elementary, fourier, rounding, routines, special, statistics
from identities.arithmetic.functions.builders import BUILDERS
from identities.arithmetic.functions.conventions import OPERATORS, with_conventions
from identities.arithmetic.linalg import decompositions, factorisations, matrix_functions, norms, products, spectra
from identities.arithmetic.numbers import Constant, Number, Real, from_integer
from identities.arithmetic.signatures import checked_call, name_of, supported_keywords
from identities.errors import NotDefined, StatementError, unsupported

Function = TypeVar("Function")
Version = TypeVar("Version")


def merged(*tables: Mapping[Function, Version]) -> dict[Function, Version]:
    whole: dict[Function, Version] = {}
    for table in tables:
        if repeated := whole.keys() & table.keys():
            raise ValueError(f"Two tables list {repeated}.")
        whole |= table
    return whole


_VALUED = merged(comparison.UFUNCS, rounding.UFUNCS, elementary.UFUNCS, special.UFUNCS)

UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    **comparison.PREDICATES,
    **{ufunc: with_conventions(ufunc, version) for ufunc, version in _VALUED.items()},
}
"""The function of exact scalars behind each ufunc."""

ROUTINES: dict[Callable[..., object], Callable[..., Any]] = merged(
    *(module.ROUTINES for module in (routines, statistics, special, fourier)),
    *(module.ROUTINES for module in (products, factorisations, norms, spectra, decompositions, matrix_functions)),
)
"""Our version of each function of whole arrays."""

BORROWED = merged(borrowed.SHAPING, borrowed.COMPARING, borrowed.ARITHMETIC)

_IDENTITIES: dict[np.ufunc, Number] = {np.add: as_number(0), np.multiply: as_number(1)}
_LOGICAL = (np.logical_and, np.logical_or, np.logical_xor, np.logical_not)
_UFUNC_OPTIONS = {
    "__call__": {"where"},
    "outer": set(),
    "at": set(),
    "reduce": {"axis", "keepdims", "initial", "where"},
    "accumulate": {"axis"},
    "reduceat": {"axis"},
}
"""Beside `out`."""
_PLAIN_ARRAY = np.empty(0)


def is_listed(function: Any) -> bool:
    return function in UFUNCS or function in ROUTINES or function in BORROWED


def does_arithmetic(function: Callable[..., object]) -> bool:
    """Whether it can round or wrap round, even if it is given only integers."""
    return function in borrowed.ARITHMETIC or (
        function in ROUTINES and function not in (np.where, np.pad, np.argmax, np.argmin)
    )


def _constants_as_floats(operands: Sequence[object]) -> list[object] | None:
    """For a probe in floats, where constants such as `pi` are the only exact operands."""
    if not current().options.in_floats or Constant not in map(type, operands):
        return None
    floats = [x.nearest() if type(x) is Constant else x for x in operands]
    return None if has_exact(floats) else floats


def call_operator(ufunc: np.ufunc, a: object, b: object) -> Any:
    """An operator, of which at least one operand is a `Number`."""
    if current() is IDLE:
        return outside_claims(call_operator, ufunc, a, b)
    if type(a) is Real and type(b) is Real:
        return UFUNCS[ufunc](a, b)
    if type(a) is Real and type(b) is int:
        return UFUNCS[ufunc](a, from_integer(b))
    operands = a, b
    if floats := _constants_as_floats(operands):
        return ufunc(*floats)
    if is_scalar(a) and is_scalar(b):
        return UFUNCS[ufunc](as_number(a), as_number(b))
    if ufunc is np.multiply and any(isinstance(x, list | tuple) for x in operands):
        return NotImplemented  # [x] * n repeats the list, as it does for a NumPy integer.
    if all(is_scalar(x) or isinstance(x, np.ndarray | list | tuple) for x in operands):
        return call_ufunc(ufunc, "__call__", *operands)
    return NotImplemented


@functools.cache
def _on_entries(ufunc: np.ufunc) -> np.ufunc:
    """A ufunc that does the same on plain arrays of `Number`s."""
    if ufunc in OPERATORS:
        return ufunc
    vectorised: np.ufunc = np.frompyfunc(UFUNCS[ufunc], ufunc.nin, 1, identity=None)
    return vectorised


def call_ufunc_as_written(ufunc: np.ufunc, method: str, args: Sequence[object], kwargs: Mapping[str, object]) -> Any:
    """NumPy finds no exact value inside a list, so lists become arrays before it sorts out the arguments."""
    if method == "__call__" and not kwargs and len(args) == ufunc.nin:
        return call_ufunc(ufunc, method, *args)
    count = ufunc.nin if method in ("__call__", "outer") else 1
    return getattr(ufunc, method)(*map(as_exact, args[:count]), *args[count:], **kwargs)


def call_ufunc(ufunc: np.ufunc, method: str, *inputs: object, out: Any = None, **options: Any) -> Any:
    """NumPy's `__array_ufunc__` protocol."""
    if current() is IDLE:
        return outside_claims(call_ufunc, ufunc, method, *inputs, out=out, **options)
    if method == "__call__" and not (out or options):
        if len(inputs) == 1 and type(inputs[0]) is Real and ufunc in UFUNCS:
            return UFUNCS[ufunc](inputs[0])
        if floats := _constants_as_floats(inputs):
            return ufunc(*floats)
        if ufunc in UFUNCS and all(map(is_scalar, inputs)):
            return UFUNCS[ufunc](*map(as_number, inputs))
        if ufunc in _VALUED:
            return wrap(_element_by_element(ufunc, method, inputs, options))
    if ufunc not in UFUNCS and ufunc.types == [f"{'O' * ufunc.nin}->O"] and method == "__call__" and out is None:
        return as_exact(ufunc(*map(entries, inputs)))  # It wraps a Python function, as in `np.vectorize`.
    is_predicate = ufunc in comparison.PREDICATES or ufunc in _LOGICAL
    _check_ufunc_call(ufunc, method, options, is_predicate)
    if method == "at":
        return _on_entries(ufunc).at(_as_target(inputs[0]), plain_key(inputs[1]), *map(entries, inputs[2:]))

    where = options.pop("where", True) if method == "__call__" else True
    if ufunc in ROUTINES:
        result = checked_call(ufunc, ROUTINES[ufunc], [as_exact(x) for x in inputs], options)
    elif ufunc in _LOGICAL:
        result = getattr(ufunc, method)(*(entries(x).astype(bool) for x in inputs), **options)
    else:
        result = _element_by_element(ufunc, method, inputs, options)
        result = np.asarray(result, dtype=bool)[()] if is_predicate else wrap(result)
    if out is None:
        return result
    (target,) = out
    np.copyto(target.view(np.ndarray) if is_predicate else _as_target(target), np.asarray(result), where=where)
    return target


def _check_ufunc_call(ufunc: np.ufunc, method: str, options: dict[str, object], is_predicate: bool) -> None:
    """It also takes `dtype` out of the options."""
    if not (is_listed(ufunc) or is_predicate) or (ufunc in ROUTINES and method != "__call__"):
        raise StatementError(unsupported(ufunc.__name__))
    if options.pop("dtype", None) not in (None, bool if is_predicate else object, object):
        raise StatementError(f"{ufunc.__name__} with dtype=... would round an exact value: leave dtype out.")
    if numpy_function.get():  # NumPy's own code passes options that change nothing here.
        options.pop("casting", None)
        options.pop("subok", None)
    unknown = [] if ufunc in ROUTINES else sorted(options.keys() - _UFUNC_OPTIONS[method])
    if unknown:
        raise StatementError(unsupported(f"{ufunc.__name__} with {unknown[0]}=..."))


def _as_target(array: Any) -> Any:
    if getattr(array, "dtype", None) != np.dtype(object):
        raise StatementError("An exact result cannot be stored in a plain array: write a = a + b, not a += b.")
    return array.view(np.ndarray)


def _element_by_element(ufunc: np.ufunc, method: str, inputs: Sequence[object], options: dict[str, object]) -> Any:
    operands = [entries(x) for x in inputs]
    if method == "__call__":
        check_broadcast(*operands)
    elif method == "outer":
        check_length(operands[0].size * operands[1].size, "the size of an array")
    elif method == "reduceat":
        operands[1] = plain_key(inputs[1])
    elif method == "reduce":
        initial = options.pop("initial", None)
        if initial is not None:
            options["initial"] = as_number(initial)
        elif ufunc in _IDENTITIES:
            options["initial"] = _IDENTITIES[ufunc]
    return getattr(_on_entries(ufunc), method)(*operands, **options)


def check_growth(function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]) -> None:
    if function in borrowed.GROWTH:
        size = borrowed.GROWTH[function](*args, **kwargs)
        check_length(size, "the size of an array")


def call_function(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object], is_exact: bool = False
) -> Any:
    """NumPy's `__array_function__` protocol. With `is_exact`, plain numbers are made exact too."""
    if current() is IDLE:
        return outside_claims(call_function, function, args, kwargs, is_exact)
    if function in ROUTINES:
        check_growth(function, args, kwargs)
        return checked_call(function, ROUTINES[function], args, kwargs)
    if function in BUILDERS:
        return _build_like(function, args, kwargs)
    if numpy_function.get():  # A listed function may call any other, since the whole has been tested.
        return _run_numpys_code(function, args, kwargs)
    if function not in BORROWED:
        raise StatementError(unsupported(name_of(function)))

    parameters, data = BORROWED[function]
    kwargs = supported_keywords(function, parameters, args, kwargs)
    check_growth(function, args, kwargs)
    names = [parameters.positional[min(i, len(parameters.positional) - 1)] for i in range(len(args))]
    given = [*zip(names, args, strict=True), *kwargs.items()]
    is_exact = is_exact or any(has_exact(value) for name, value in given if name in data)

    def converted(name: str, value: object) -> object:
        if name not in data:
            return _as_option(name, value)
        return _as_data(name, value) if is_exact else value

    args = [converted(name, value) for name, value in zip(names, args, strict=True)]
    kwargs = {name: converted(name, value) for name, value in kwargs.items()}
    if is_exact and function in borrowed.IN_PLACE:
        _as_target(given[0][1])
    return _run_numpys_code(function, args, kwargs) if is_exact else function(*args, **kwargs)


def call_array_method(x: Number, name: str, args: Sequence[object], kwargs: Mapping[str, object]) -> object:
    """On a scalar, as if it were an array without axes."""
    return rewrapped(getattr(entries(x).view(ExactArray), name)(*args, **kwargs))


def _as_option(name: str, value: object) -> object:
    if name in ("condition", "where") and has_exact(value):
        return entries(value).astype(bool)
    if type(value) is list:
        return [_as_option(name, item) for item in value]
    return plain_key(value)


def _as_data(name: str, value: object) -> object:
    """The parts of a sequence of arrays stay apart, since their shapes may differ."""
    if value is None:
        return None
    if name in borrowed.SEQUENCES and isinstance(value, list | tuple):
        return [_as_data(name if isinstance(part, list) and name == "blocks" else "", part) for part in value]
    return as_exact(value)


def _build_like(function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, Any]) -> Any:
    """A builder that was given an exact array, such as `np.zeros_like`, by code that was not rewritten."""
    if kwargs.get("dtype") is not None and np.dtype(kwargs["dtype"]).kind in "bfc":
        return function(np.empty(entries(args[0]).shape), *args[1:], **kwargs)
    options = {name: value for name, value in kwargs.items() if name not in ("dtype", "subok", "order")}
    return checked_call(function, BUILDERS[function].exact, args, options)


def _run_numpys_code(function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]) -> Any:
    """Any fall to floats inside it is an error."""
    outermost = numpy_function.get() or name_of(function)
    token = numpy_function.set(outermost)
    try:
        return rewrapped(_PLAIN_ARRAY.__array_function__(function, (np.ndarray,), tuple(args), dict(kwargs)))
    except NotDefined:
        raise
    except (TypeError, AttributeError, NotImplementedError) as error:
        raise StatementError(unsupported(outermost)) from error
    finally:
        numpy_function.reset(token)
