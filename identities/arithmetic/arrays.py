"""Arrays of exact numbers behind NumPy's dispatch protocols. NumPy itself does all the shaping."""

import functools
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from identities.arithmetic.comparison import PREDICATES
from identities.arithmetic.evaluation import outside_claims, setting, state
from identities.arithmetic.numbers import HOOKS, ONE, UFUNCS, ZERO, Number, from_float, is_scalar, lift
from identities.errors import NotDefined, StatementError

FUNCTIONS: dict[Any, Callable[..., Any]] = {}
"""Our own version of each NumPy function whose code would round, or does not take objects."""

UNSUPPORTED = (
    "{} is not supported on exact values. Write it with supported functions, "
    "or test it as floating-point code on np.asarray(x, dtype=float)."
)

_IDENTITIES = {np.add: ZERO, np.multiply: ONE}
_LOGICAL = (np.logical_and, np.logical_or, np.logical_xor, np.logical_not)


def _as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: function(self, *args, **kwargs)


class ExactArray(np.ndarray[Any, Any]):
    """An array of objects, each a `Number`."""

    def __array_ufunc__(self, *args: Any, **kwargs: Any) -> Any:
        return call_ufunc(*args, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return call_function(function, args, kwargs)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key if type(key) in (int, slice) else _as_index(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(_as_index(key), to_exact(value))

    def __pow__(self, exponent: Any) -> Any:  # type: ignore[override]
        return np.power(self, exponent)

    def astype(self, dtype: Any, *args: Any, **kwargs: Any) -> Any:
        return self.copy() if np.dtype(dtype) == object else self.view(np.ndarray).astype(dtype, *args, **kwargs)

    @property  # type: ignore[misc]
    def real(self) -> Any:
        return each(lambda x: x.real, self)

    @property  # type: ignore[misc]
    def imag(self) -> Any:
        return each(lambda x: x.imag, self)

    mean, var, std = _as_method(np.mean), _as_method(np.var), _as_method(np.std)
    dot, round = _as_method(np.dot), _as_method(np.round)
    conj = conjugate = _as_method(np.conjugate)

    def __repr__(self) -> str:
        return repr(self.tolist())

    __str__ = __repr__


def _as_index(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_as_index, key))
    if isinstance(key, Number):
        return operator.index(key)
    if isinstance(key, list | np.ndarray) and has_exact(key):
        return np.frompyfunc(operator.index, 1, 1)(objects(key)).astype(np.intp)
    return key


def has_exact(x: Any) -> bool:
    """Whether x is, or holds, an exact value."""
    if isinstance(x, Number | ExactArray):
        return True
    if isinstance(x, np.ndarray):
        return x.dtype == object and any(map(has_exact, x.flat))
    return isinstance(x, list | tuple) and any(map(has_exact, x))


def objects(x: Any, convert: Callable[[Any], Any] = lift) -> Any:
    """x as a plain array of `Number`s."""
    if isinstance(x, ExactArray):
        return x.view(np.ndarray)
    if is_scalar(x):
        return np.array(convert(x), dtype=object)
    source = x if isinstance(x, np.ndarray) else np.array(x, dtype=object)
    result = np.empty(source.shape, dtype=object)
    items = [item[()] if isinstance(item, np.ndarray) else item for item in source.flat]
    if any(isinstance(item, np.ndarray | list | tuple) for item in items):
        raise StatementError("An array cannot be made from parts of different shapes.")
    result.reshape(-1)[:] = [convert(item) for item in items]
    return result


def wrap(result: Any) -> Any:
    """A plain array of `Number`s as the claim should see it: a scalar, or an `ExactArray`."""
    if isinstance(result, np.ndarray):
        return result.view(ExactArray) if result.ndim else result[()]
    return result


def to_exact(x: Any, convert: Callable[[Any], Any] = lift) -> Any:
    return convert(x) if is_scalar(x) else wrap(objects(x, convert))


def each(function: Callable[..., Any], *arrays: Any) -> Any:
    """Apply a function of `Number`s element by element."""
    return wrap(np.frompyfunc(function, len(arrays), 1)(*map(objects, arrays)))


def exact(x: Any) -> Any:
    """A constant as an exact value: `exact(163)`, `exact("0.409")`, `exact("1/3")`, or an array of such.

    A float that is not plainly exact, such as 0.1, is still known to only about 12 digits: quote it.
    """

    def convert(item: Any) -> Any:
        if isinstance(item, str):
            return lift(parse_fraction(item))
        return from_float(item, written=True) if isinstance(item, float | complex) else lift(item)

    return convert(x) if isinstance(x, str) else to_exact(x, convert)


def parse_fraction(text: str) -> Fraction:
    try:
        if len(text.lower().partition("e")[2].lstrip("+-")) > 5:
            raise ValueError
        return Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise StatementError(
            f"{text!r} is not a number: write it as '0.409', '1/3' or '1e-30', with an exponent of at most 5 digits."
        ) from None


@functools.cache
def _on_objects(ufunc: np.ufunc) -> Any:
    if ufunc in (np.add, np.subtract, np.multiply, np.divide):
        return ufunc
    if ufunc not in UFUNCS:
        raise StatementError(UNSUPPORTED.format(ufunc.__name__))
    return np.frompyfunc(UFUNCS[ufunc], ufunc.nin, 1, identity=None)


def call_ufunc(ufunc: Any, method: str, *inputs: Any, out: Any = None, **options: Any) -> Any:
    if state.idle:
        return outside_claims(call_ufunc, ufunc, method, *inputs, out=out, **options)
    if method == "__call__" and not (out or options) and ufunc in UFUNCS and all(map(is_scalar, inputs)):
        return UFUNCS[ufunc](*map(lift, inputs))
    if ufunc in _LOGICAL:
        options.pop("dtype", None)
        return getattr(ufunc, method)(*(objects(x).astype(bool) for x in inputs), **options)
    if options.pop("dtype", None) not in (None, object) and ufunc not in PREDICATES:
        raise StatementError(f"{ufunc.__name__} with dtype=... would round an exact value: leave dtype out.")
    if method == "at":
        return _on_objects(ufunc).at(objects(inputs[0]), _as_index(inputs[1]), *map(objects, inputs[2:]))

    where = options.pop("where", True) if method == "__call__" else True
    if ufunc in FUNCTIONS:
        result = FUNCTIONS[ufunc](*map(to_exact, inputs))
    else:
        operands = [objects(x) for x in inputs]
        if method == "reduce" and ufunc in _IDENTITIES and options.get("initial", np._NoValue) is np._NoValue:
            options["initial"] = _IDENTITIES[ufunc]
        result = getattr(_on_objects(ufunc), method)(*operands, **options)
        result = np.asarray(result, dtype=bool)[()] if ufunc in PREDICATES else wrap(result)
    if out is None:
        return result
    if out[0].dtype != object and ufunc not in PREDICATES:
        raise StatementError("An exact result cannot be stored in an array of floats: write a = a + b, not a += b.")
    np.copyto(out[0].view(np.ndarray), np.asarray(result), where=where)
    return out[0]


def _lift_floats(x: Any) -> Any:
    """Make floats exact before NumPy's code can mix them with its own constants, which are trusted."""
    if isinstance(x, list | tuple):
        return type(x)(map(_lift_floats, x))
    is_float = isinstance(x, float | complex) or (isinstance(x, np.ndarray) and x.dtype.kind in "fc")
    return to_exact(x) if is_float else x


def _restore(result: Any) -> Any:
    """NumPy's code leaves plain arrays behind, with plain zeros and ones in them."""
    if isinstance(result, list | tuple) and type(result) in (list, tuple):
        return type(result)(map(_restore, result))
    if not (isinstance(result, np.ndarray) and result.dtype == object):
        return result
    plain = result.view(np.ndarray)
    return wrap(plain if all(isinstance(x, Number) for x in plain.flat) else objects(plain))


def call_function(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Run our version of a NumPy function, or else NumPy's own, where any fall to floats is an error."""
    if state.idle:
        return outside_claims(call_function, function, args, kwargs)
    args, kwargs = _lift_floats(args), {name: _lift_floats(x) for name, x in kwargs.items()}
    if function in FUNCTIONS:
        return FUNCTIONS[function](*args, **kwargs)
    name = f"{function.__module__}.{function.__name__}"
    with setting(inside_numpy=state.inside_numpy or name, trusting=True):
        try:
            return _restore(function._implementation(*args, **kwargs))
        except NotDefined:
            raise
        except (TypeError, AttributeError, NotImplementedError) as error:
            raise StatementError(UNSUPPORTED.format(state.inside_numpy)) from error


HOOKS.update(ufunc=call_ufunc, function=call_function)
