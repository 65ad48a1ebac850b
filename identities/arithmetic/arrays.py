"""Arrays of exact numbers. NumPy itself does all the shaping, and `dispatch` the mathematics."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from identities.annotations import Array
from identities.arithmetic.conversion import Floats, as_number, is_scalar, parse_number
from identities.arithmetic.evaluation import MAX_LENGTH, check_length
from identities.arithmetic.numbers import Number, Real, as_index, dispatcher
from identities.errors import StatementError

Axis: TypeAlias = int | tuple[int, ...] | None

Entries: TypeAlias = Array
"""A plain array of `Number`s, on which NumPy runs its own code."""


def _as_method(function: Callable[..., object]) -> Callable[..., Any]:
    """NumPy's method of this name does not dispatch, and its function does."""
    return lambda self, *args, **kwargs: function(self, *args, **kwargs)


class ExactArray(np.ndarray[tuple[Any, ...], np.dtype[Any]]):
    """An array of objects, each a `Number`."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: object, **options: object) -> Any:  # type: ignore[override]
        return dispatcher().call_ufunc(ufunc, method, *inputs, **options)

    def __array_function__(
        self, function: Callable[..., object], types: object, args: object, kwargs: Mapping[str, object]
    ) -> Any:
        return dispatcher().call_function(function, args, kwargs)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key if type(key) in (int, slice) else plain_key(key))

    def __setitem__(self, key: object, value: object) -> None:
        super().__setitem__(plain_key(key), as_exact(value))

    def fill(self, value: object) -> None:
        self[...] = value

    def put(self, indices: Any, values: Any, mode: Any = "raise") -> None:
        super().put(plain_key(indices), entries(values), mode)

    def repeat(self, repeats: Any, axis: Any = None) -> Any:
        counts = plain_key(repeats)
        check_length(self.size * int(np.max(counts, initial=0)), "the size of an array")
        return super().repeat(counts, axis)

    def __pow__(self, exponent: Any) -> Any:  # type: ignore[override]
        return np.power(self, exponent)

    def astype(self, dtype: DTypeLike | None, *args: Any, **kwargs: Any) -> Any:
        if np.dtype(dtype) == object:
            return self.copy()
        return self.view(np.ndarray).astype(dtype, *args, **kwargs)

    @property  # type: ignore[misc]
    def real(self) -> Any:
        return each(lambda x: x.real, self)

    @property  # type: ignore[misc]
    def imag(self) -> Any:
        return each(lambda x: x.imag, self)

    mean = _as_method(np.mean)
    var = _as_method(np.var)
    std = _as_method(np.std)
    argmax = _as_method(np.argmax)
    argmin = _as_method(np.argmin)
    dot = _as_method(np.dot)
    round = _as_method(np.round)
    conj = conjugate = _as_method(np.conjugate)

    def __repr__(self) -> str:
        return repr(self.tolist())

    __str__ = __repr__


Exact: TypeAlias = Number | Array
"""NumPy's stubs forget the subclass at the first operation, so an `ExactArray` is annotated as an array."""


def plain_key(key: object) -> Any:
    """An index with plain integers for the exact ones in it."""
    if isinstance(key, tuple):
        return tuple(map(plain_key, key))
    if isinstance(key, Number):
        return as_index(key)
    if isinstance(key, list | np.ndarray) and has_exact(key):
        return np.vectorize(as_index, otypes=[np.intp])(entries(key))
    return key


def has_exact(x: object) -> bool:
    """Whether x is, or holds, an exact value."""
    if isinstance(x, (Number, ExactArray)):
        return True
    if isinstance(x, np.ndarray):
        return x.dtype == object and any(map(has_exact, x.flat))
    return isinstance(x, (list, tuple)) and any(map(has_exact, x))


def entries(x: object, floats: Floats = Floats.APPROXIMATE) -> Entries:
    """A number, an array or nested lists, as a plain array of `Number`s."""
    if isinstance(x, ExactArray):
        return x.view(np.ndarray)
    if is_scalar(x):
        return np.array(as_number(x, floats), dtype=object)
    source = x if isinstance(x, np.ndarray) else np.array(x, dtype=object)
    return shaped([item if type(item) is Real else _entry(item, floats) for item in source.flat], source.shape)


def shaped(numbers: Sequence[Number], shape: tuple[int, ...]) -> Entries:
    """Quicker than `np.array`, which looks into each item for more axes."""
    return np.fromiter(numbers, object, len(numbers)).reshape(shape)


def _entry(item: object, floats: Floats) -> Number:
    if isinstance(item, np.ndarray):
        item = item[()]
    if isinstance(item, (np.ndarray, list, tuple)):
        raise StatementError("An array cannot be made from parts of different shapes.")
    return as_number(item, floats)


def wrap(result: Entries | Number) -> Any:
    """A plain array of `Number`s as the claim should see it: a scalar if it has no axes, else an `ExactArray`."""
    if isinstance(result, np.ndarray):
        return result.view(ExactArray) if result.ndim else result[()]
    return result


def rewrapped(result: object) -> Any:
    """What a library's own code made of exact values, with no plain number left in an array of them."""
    if isinstance(result, np.ndarray):
        if result.dtype != object or not all(map(is_scalar, result.flat)):
            return result
        items = result.view(np.ndarray)
        return wrap(items if all(isinstance(x, Number) for x in items.flat) else entries(items))
    if type(result) is list or type(result) is tuple:
        return type(result)(map(rewrapped, result))
    return result


def check_broadcast(*operands: object) -> None:
    """Refuse arrays that would be stretched past the limit on size."""
    most = 1
    for x in operands:
        if isinstance(x, np.ndarray):
            most *= x.size
    if most > MAX_LENGTH:
        shapes = [x.shape for x in operands if isinstance(x, np.ndarray) and x.ndim]
        if len(shapes) > 1:
            check_length(math.prod(np.broadcast_shapes(*shapes)), "the size of an array")


def as_exact(x: object, floats: Floats = Floats.APPROXIMATE) -> Any:
    """`as_number` for a scalar, and for each entry of anything else. The shape of x decides the type."""
    if type(x) is Real or (type(x) is ExactArray and x.ndim):
        return x
    return as_number(x, floats) if is_scalar(x) else wrap(entries(x, floats))


def each(function: Callable[..., object], *arrays: object) -> Any:
    """Apply a function of `Number`s element by element."""
    return wrap(np.frompyfunc(function, len(arrays), 1)(*map(entries, arrays)))


def unquoted(x: object) -> object:
    """x with a fraction for each quoted number in it."""
    if isinstance(x, str):
        return parse_number(x)
    if isinstance(x, np.ndarray) and x.dtype.kind in "OU":
        return unquoted(x.tolist())
    if isinstance(x, Sequence):
        return [unquoted(item) for item in x]
    return x
