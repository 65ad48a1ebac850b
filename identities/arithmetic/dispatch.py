"""From a call of NumPy or SciPy on exact values to our version of it.

Each module of functions exports constant tables, and this one merges them.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from identities.arithmetic import comparison
from identities.arithmetic.arrays import as_exact, entries, plain_key, wrap
from identities.arithmetic.callers import numpy_function
from identities.arithmetic.conversion import as_number, is_scalar
from identities.arithmetic.evaluation import IDLE, current, outside_claims
from identities.arithmetic.functions import elementary, rounding, routines, special, statistics
from identities.arithmetic.linalg import factorisations, norms, products, spectra
from identities.arithmetic.numbers import ONE, ZERO, Number, Real
from identities.errors import NotDefined, StatementError, unsupported

Function = TypeVar("Function")


def merged(*tables: Mapping[Function, Callable[..., object]]) -> dict[Function, Callable[..., Any]]:
    whole: dict[Function, Callable[..., object]] = {}
    for table in tables:
        if repeated := whole.keys() & table.keys():
            raise ValueError(f"Two tables list {repeated}.")
        whole |= table
    return whole


UFUNCS = merged(comparison.PREDICATES, comparison.UFUNCS, rounding.UFUNCS, elementary.UFUNCS, special.UFUNCS)
"""The function of exact scalars behind each ufunc."""

ROUTINES = merged(
    routines.ROUTINES, statistics.ROUTINES, products.ROUTINES, factorisations.ROUTINES, norms.ROUTINES, spectra.ROUTINES
)
"""Our version of each function of whole arrays whose own code would round, or does not take objects."""

_IDENTITIES: dict[np.ufunc, Number] = {np.add: ZERO, np.multiply: ONE}
_OPERATORS = (np.add, np.subtract, np.multiply, np.divide)
_LOGICAL = (np.logical_and, np.logical_or, np.logical_xor, np.logical_not)
_PLAIN_ARRAY = np.empty(0)


def call_operator(ufunc: np.ufunc, *operands: object) -> Any:
    """An operator, of which at least one operand is a `Number`."""
    if current() is IDLE:
        return outside_claims(call_operator, ufunc, *operands)
    if type(operands[0]) is Real and type(operands[-1]) is Real:
        return UFUNCS[ufunc](*operands)
    if is_scalar(operands[0]) and is_scalar(operands[-1]):
        return UFUNCS[ufunc](*map(as_number, operands))
    if ufunc is np.multiply and any(isinstance(x, list | tuple) for x in operands):
        return NotImplemented  # [x] * n repeats the list, as it does for a NumPy integer.
    if all(is_scalar(x) or isinstance(x, np.ndarray | list | tuple) for x in operands):
        return call_ufunc(ufunc, "__call__", *operands)
    return NotImplemented


@functools.cache
def _on_entries(ufunc: np.ufunc) -> np.ufunc:
    """A ufunc that does the same on plain arrays of `Number`s."""
    if ufunc in _OPERATORS:
        return ufunc
    if ufunc not in UFUNCS:
        raise StatementError(unsupported(ufunc.__name__))
    vectorised: np.ufunc = np.frompyfunc(UFUNCS[ufunc], ufunc.nin, 1, identity=None)
    return vectorised


def call_ufunc(ufunc: np.ufunc, method: str, *inputs: object, out: Any = None, **options: Any) -> Any:
    """NumPy's `__array_ufunc__` protocol."""
    if current() is IDLE:
        return outside_claims(call_ufunc, ufunc, method, *inputs, out=out, **options)
    if method == "__call__" and not (out or options) and ufunc in UFUNCS and all(map(is_scalar, inputs)):
        return UFUNCS[ufunc](*map(as_number, inputs))

    dtype, is_predicate = options.pop("dtype", None), ufunc in comparison.PREDICATES
    if ufunc in _LOGICAL:
        return getattr(ufunc, method)(*(entries(x).astype(bool) for x in inputs), **options)
    if dtype not in (None, object) and not is_predicate:
        raise StatementError(f"{ufunc.__name__} with dtype=... would round an exact value: leave dtype out.")
    if method == "at":
        return _on_entries(ufunc).at(entries(inputs[0]), plain_key(inputs[1]), *map(entries, inputs[2:]))

    where = options.pop("where", True) if method == "__call__" else True
    if method == "reduce" and ufunc in _IDENTITIES:
        options.setdefault("initial", _IDENTITIES[ufunc])
    if ufunc in ROUTINES:
        result = ROUTINES[ufunc](*map(as_exact, inputs))
    else:
        result = getattr(_on_entries(ufunc), method)(*map(entries, inputs), **options)
        result = np.asarray(result, dtype=bool)[()] if is_predicate else wrap(result)
    if out is None:
        return result
    (target,) = out
    if target.dtype != object and not is_predicate:
        raise StatementError("An exact result cannot be stored in an array of floats: write a = a + b, not a += b.")
    np.copyto(target.view(np.ndarray), np.asarray(result), where=where)
    return target


def call_function(function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]) -> Any:
    """NumPy's `__array_function__` protocol: our version, or else NumPy's own, where any fall to floats is an error."""
    if current() is IDLE:
        return outside_claims(call_function, function, args, kwargs)
    args = tuple(map(_with_exact_floats, args))
    kwargs = {name: _with_exact_floats(x) for name, x in kwargs.items()}
    if function in ROUTINES:
        return ROUTINES[function](*args, **kwargs)
    outermost = numpy_function.get() or f"{function.__module__}.{function.__name__}"
    token = numpy_function.set(outermost)
    try:
        return _rewrapped(_PLAIN_ARRAY.__array_function__(function, (np.ndarray,), args, kwargs))
    except NotDefined:
        raise
    except (TypeError, AttributeError, NotImplementedError) as error:
        raise StatementError(unsupported(outermost)) from error
    finally:
        numpy_function.reset(token)


def _with_exact_floats(x: object) -> object:
    """Convert the user's floats before NumPy's code can mix them with its own constants, which are trusted."""
    if isinstance(x, list | tuple):
        return type(x)(map(_with_exact_floats, x))
    is_float = isinstance(x, float | complex) or (isinstance(x, np.ndarray) and x.dtype.kind in "fc")
    return as_exact(x) if is_float else x


def _rewrapped(result: object) -> object:
    """NumPy's code leaves plain arrays behind, with plain zeros and ones in them."""
    if type(result) is list or type(result) is tuple:
        return type(result)(map(_rewrapped, result))
    if not (isinstance(result, np.ndarray) and result.dtype == object):
        return result
    items = result.view(np.ndarray)
    return wrap(items if all(isinstance(x, Number) for x in items.flat) else entries(items))
