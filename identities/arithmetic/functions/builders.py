"""Exact versions of the NumPy functions that make an array from nothing, or from plain numbers."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from identities.annotations import Array
from identities.arithmetic.arrays import Exact, ExactArray, as_exact, entries, has_exact, wrap
from identities.arithmetic.conversion import Floats, as_number, is_scalar
from identities.arithmetic.evaluation import check_length, current
from identities.arithmetic.numbers import ONE, ZERO, Operand, as_index, is_typed_integer

Shape = int | Sequence[int]

_ENTRIES_PER_WORK = 64
"""Of an array that is only filled."""


def _sizes(shape: Shape) -> list[int]:
    sizes = [as_index(size) for size in np.ravel(np.array(shape, dtype=object))]
    check_length(math.prod(sizes), "the size of an array")
    return sizes


def full(shape: Shape, fill_value: object) -> Array:
    """An exact array, or a mask if it is filled with a truth value."""
    sizes = _sizes(shape)
    current().meter.spend(math.prod(sizes) // _ENTRIES_PER_WORK)
    if isinstance(fill_value, bool | np.bool_):
        return np.full(sizes, fill_value)
    result = np.empty(sizes, dtype=object)
    result[...] = entries(fill_value)
    return wrap(result)


def full_like(a: object, fill_value: object, *, shape: Shape | None = None) -> Array:
    sizes = np.array(a, dtype=object).shape if shape is None else shape
    value = int(fill_value) if isinstance(fill_value, bool) else fill_value
    are_integers = has_exact(a) and all(map(is_typed_integer, entries(a).flat))
    return full(sizes, value if are_integers else as_exact(value) * ONE)


def _is_of_numbers(values: object) -> bool:
    """As opposed to truth values, text, or other objects."""
    if has_exact(values):
        return True
    items = np.array(values, dtype=object).ravel()
    return all(map(is_scalar, items)) and not (len(items) and all(isinstance(x, bool | np.bool_) for x in items))


def _array(values: object, /, *, copy: bool | None = True, ndmin: int = 0) -> Exact:
    if not _is_of_numbers(values):
        return np.array(values, ndmin=ndmin, copy=copy)
    result = as_exact(values)
    if copy and isinstance(values, ExactArray):
        result = result.copy()
    if result.ndim < ndmin:
        result = wrap(np.expand_dims(entries(result), tuple(range(ndmin - result.ndim))))
    return result


def _asarray(a: object, *, copy: bool | None = None) -> Exact:
    return _array(a, copy=copy)


def _of_zeros_and_ones(pattern: Callable[..., Array]) -> Callable[..., Array]:
    def build(N: int, M: int | None = None, k: int = 0) -> Array:
        rows, columns = _sizes([N, N if M is None else M])
        return wrap(np.where(pattern(rows, columns, as_index(k), dtype=bool), entries(ONE), entries(ZERO)))

    return build


def _count_of_range(start: Operand, stop: Operand | None = None, step: Operand = 1) -> int:
    first, end = (0, start) if stop is None else (start, stop)
    count = math.ceil((as_number(end) - first) / step)
    check_length(count, "the length of np.arange")
    return count


def arange(start: Operand = 0, stop: Operand | None = None, step: Operand = 1) -> Array:
    first, stride = as_number(0 if stop is None else start), as_number(step)
    return as_exact([first + i * stride for i in range(_count_of_range(start, stop, step))])


def linspace(start: object, stop: object, num: int = 50, endpoint: bool = True) -> Array:
    (count,), first = _sizes(num), as_exact(start)
    step = (as_exact(stop) - first) / max(count - bool(endpoint), 1)
    check_length(count * step.size, "the size of an array")
    return as_exact([first + i * step for i in range(count)])


def _logspace(start: object, stop: object, num: int = 50, endpoint: bool = True, base: Operand = 10) -> Array:
    return np.power(as_exact(base), linspace(start, stop, num, endpoint))


def _geomspace(start: Operand, stop: Operand, num: int = 50, endpoint: bool = True) -> Array:
    return np.power(as_exact(stop) / start, linspace(0, 1, num, endpoint)) * as_exact(start)


def _fromfunction(function: Callable[..., object], shape: Sequence[int]) -> object:
    return function(*as_exact(np.indices(_sizes(shape))))


def _check_shape(shape: Shape, *_: object, **__: object) -> None:
    _sizes(shape)


def _check_matrix(N: int, M: int | None = None, *_: object, **__: object) -> None:
    _sizes([N, N if M is None else M])


def _check_range(*args: object, **kwargs: object) -> None:
    binary = {name: as_number(x, Floats.BINARY) for name, x in kwargs.items() if name in ("start", "stop", "step")}
    _count_of_range(*(as_number(x, Floats.BINARY) for x in args), **binary)


def _check_points(start: object, stop: object, num: int = 50, *_: object, **__: object) -> None:
    _sizes(num)


def _check_nothing(*_: object, **__: object) -> None:
    """For a builder whose result is no larger than what it is given."""


class Builder(NamedTuple):
    exact: Callable[..., Any]
    check_size: Callable[..., None]
    """Refuses a plain array that is too large. It takes the builder's own arguments."""
    dtype_position: int
    value_positions: Sequence[int] = ()
    """The arguments that give entries, and not sizes."""


CONVERTERS: set[Callable[..., object]] = {np.array, np.asarray, np.asanyarray, np.ascontiguousarray, np.fromiter}

BUILDERS: dict[Callable[..., object], Builder] = {
    np.array: Builder(_array, _check_nothing, 1, [0]),
    np.asarray: Builder(_asarray, _check_nothing, 1, [0]),
    np.asanyarray: Builder(_asarray, _check_nothing, 1, [0]),
    np.ascontiguousarray: Builder(lambda a: _array(a, ndmin=1), _check_nothing, 1, [0]),
    np.fromiter: Builder(lambda iter: _array(list(iter)), _check_nothing, 1),
    np.zeros: Builder(lambda shape: full(shape, ZERO), _check_shape, 1),
    np.empty: Builder(lambda shape: full(shape, ZERO), _check_shape, 1),
    np.ones: Builder(lambda shape: full(shape, ONE), _check_shape, 1),
    np.full: Builder(full, _check_shape, 2, [1]),
    np.zeros_like: Builder(lambda a, *, shape=None: full_like(a, 0, shape=shape), _check_nothing, 1, [0]),
    np.empty_like: Builder(lambda a, *, shape=None: full_like(a, 0, shape=shape), _check_nothing, 1, [0]),
    np.ones_like: Builder(lambda a, *, shape=None: full_like(a, 1, shape=shape), _check_nothing, 1, [0]),
    np.full_like: Builder(full_like, _check_nothing, 2, [0, 1]),
    np.eye: Builder(_of_zeros_and_ones(np.eye), _check_matrix, 3),
    np.tri: Builder(_of_zeros_and_ones(np.tri), _check_matrix, 3),
    np.identity: Builder(lambda n: _of_zeros_and_ones(np.eye)(n), _check_matrix, 1),
    np.arange: Builder(arange, _check_range, 3, [0, 1, 2]),
    np.linspace: Builder(linspace, _check_points, 5, [0, 1]),
    np.logspace: Builder(_logspace, _check_points, 5, [0, 1, 4]),
    np.geomspace: Builder(_geomspace, _check_points, 4, [0, 1]),
    np.fromfunction: Builder(_fromfunction, lambda function, shape: _check_shape(shape), 2),
}
