"""Exact versions of NumPy's routines for building arrays, and of others whose own code does not take objects."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

from identities.annotations import Array
from identities.arithmetic.arrays import Exact, as_exact, each, entries, wrap
from identities.arithmetic.conversion import as_number
from identities.arithmetic.evaluation import check_length
from identities.arithmetic.functions.elementary import sinc
from identities.arithmetic.numbers import ZERO, Complex, Number, Operand, as_index, without_slopes


def is_complex(a: object) -> bool:
    return any(type(without_slopes(x)) is Complex for x in entries(a).flat)


def squared_modulus(a: Array) -> Array:
    return a.real**2 + a.imag**2 if is_complex(a) else a**2


def linspace(start: object, stop: object, num: int = 50, endpoint: bool = True) -> Array:
    check_length(num, "the length of np.linspace")
    step = (as_exact(stop) - start) / max(as_index(num) - endpoint, 1)
    return as_exact([start + i * step for i in range(num)])


def arange(start: Operand, stop: Operand | None = None, step: Operand = 1) -> Array:
    first: Number
    first, end = (ZERO, start) if stop is None else (as_number(start), stop)
    count = math.ceil((end - first) / step)
    check_length(count, "the length of np.arange")
    return as_exact([first + i * step for i in range(count)])


def full(shape: int | Sequence[int], fill_value: object) -> Array:
    """An exact array, or a mask if it is filled with a truth value."""
    sizes = [as_index(size) for size in np.ravel(np.array(shape, dtype=object))]
    check_length(math.prod(sizes), "the size of an array")
    if isinstance(fill_value, bool):
        return np.full(sizes, fill_value)
    result = np.empty(sizes, dtype=object)
    result[...] = entries(fill_value)
    return wrap(result)


def full_like(
    a: Array, fill_value: object, dtype: DTypeLike | None = None, shape: Sequence[int] | None = None, **_: object
) -> Array:
    is_mask = dtype is not None and np.dtype(dtype).kind == "b"
    return full(np.shape(a) if shape is None else shape, bool(fill_value) if is_mask else fill_value)


def polyval(p: Array, x: Exact) -> Exact:
    total = p[0] + 0 * x
    for coefficient in as_exact(p)[1:]:
        total = total * x + coefficient
    return total


def where(condition: object, *choices: object) -> Exact | tuple[NDArray[np.intp], ...]:
    mask = np.asarray(condition).astype(bool)
    return wrap(np.where(mask, *map(entries, choices))) if choices else np.where(mask)


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.linspace: linspace,
    np.full_like: full_like,
    np.zeros_like: lambda a, *args, **kwargs: full_like(a, 0, *args, **kwargs),
    np.empty_like: lambda a, *args, **kwargs: full_like(a, 0, *args, **kwargs),
    np.ones_like: lambda a, *args, **kwargs: full_like(a, 1, *args, **kwargs),
    np.polyval: polyval,
    np.nansum: lambda a, *args, **kwargs: np.sum(np.where(np.isnan(a), 0, a), *args, **kwargs),
    np.where: where,
    np.real: lambda a: as_exact(a).real,
    np.imag: lambda a: as_exact(a).imag,
    np.angle: lambda z: np.arctan2(as_exact(z).imag, as_exact(z).real),
    np.iscomplexobj: is_complex,
    np.isrealobj: lambda a: not is_complex(a),
    np.sinc: lambda x: each(sinc, x),
    np.round: lambda a, decimals=0: each(lambda x: round(x, decimals), a),
    np.divmod: lambda a, b: (a // b, a % b),
}
