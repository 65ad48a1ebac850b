"""Exact versions of NumPy's functions of arrays whose own code would round, or does not take objects."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from identities.annotations import Array
from identities.arithmetic.arrays import Axis, Exact, as_exact, check_broadcast, each, entries, plain_key, wrap
from identities.arithmetic.conversion import as_number
from identities.arithmetic.functions.elementary import sinc
from identities.arithmetic.numbers import (
    INFINITY,
    LARGEST_DOUBLE,
    MINUS_INFINITY,
    PI,
    Complex,
    Infinity,
    Number,
    Undefined,
    as_index,
    rational,
    without_slopes,
)
from identities.errors import StatementError, unsupported

_PADDING_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")
_DEFAULT_RTOL, _DEFAULT_ATOL = rational(1, 10**5), rational(1, 10**8)


def is_complex(a: object) -> bool:
    return any(type(without_slopes(x)) is Complex for x in entries(a).flat)


def squared_modulus(a: Array) -> Array:
    return a.real**2 + a.imag**2 if is_complex(a) else a**2


def _polyval(p: object, x: object) -> Exact:
    point = as_exact(x)
    total = rational(0) if isinstance(point, Number) else each(lambda _: rational(0), point)
    coefficients = entries(p)
    for coefficient in coefficients.tolist() if coefficients.ndim == 1 else as_exact(p):
        total = total * point + coefficient
    return total


def _polyder(p: object, m: int = 1) -> Array:
    coefficients = as_exact(p)
    for _ in range(m):
        coefficients = coefficients[:-1] * np.arange(len(coefficients) - 1, 0, -1)
    return coefficients


def _polyint(p: object, m: int = 1) -> Array:
    coefficients = as_exact(p)
    for _ in range(m):
        coefficients = np.append(coefficients / np.arange(len(coefficients), 0, -1), 0)
    return coefficients


def _polymul(a1: object, a2: object) -> Array:
    first, second = (np.trim_zeros(np.atleast_1d(as_exact(a)), "f") for a in (a1, a2))
    return np.convolve(first if len(first) else as_exact([0]), second if len(second) else as_exact([0]))


def _correlate(a: object, v: object, mode: Literal["valid", "same", "full"] = "valid") -> Array:
    """NumPy's own does not conjugate objects."""
    return as_exact(np.correlate(entries(a), entries(np.conjugate(as_exact(v))), mode))


def _where(condition: object, *choices: object) -> Exact | tuple[NDArray[np.intp], ...]:
    check_broadcast(condition, *choices)
    mask = np.asarray(condition).astype(bool)
    return wrap(np.where(mask, *map(entries, choices))) if choices else np.where(mask)


def _pad(array: object, pad_width: object, mode: str = "constant", *, constant_values: object = 0) -> Array:
    if mode not in _PADDING_MODES:
        raise StatementError(unsupported(f"np.pad with mode={mode!r}"))
    values, widths = entries(array), plain_key(pad_width)
    if mode == "constant":
        return as_exact(np.pad(values, widths, constant_values=entries(constant_values)))
    positions = np.pad(np.arange(values.size).reshape(values.shape), widths, mode)  # type: ignore[call-overload]
    return wrap(values.ravel()[positions])


def _round(a: object, decimals: int = 0) -> Exact:
    unit = rational(10) ** as_index(decimals)
    return np.rint(as_exact(a) * unit) / unit


def _angle(z: object, deg: bool = False) -> Exact:
    value = as_exact(z)
    radians = np.arctan2(value.imag, value.real)
    return radians * 180 / PI if deg else radians


def _isclose(
    a: object, b: object, rtol: object = _DEFAULT_RTOL, atol: object = _DEFAULT_ATOL, equal_nan: bool = False
) -> NDArray[np.bool_]:
    def is_close(x: Number, y: Number, relative: Number, absolute: Number) -> bool:
        if type(x) is Undefined or type(y) is Undefined:
            return equal_nan and type(x) is type(y)
        if type(x) is Infinity or type(y) is Infinity:
            return x == y
        return abs(x - y) <= absolute + relative * abs(y)

    return np.asarray(each(is_close, a, b, rtol, atol), dtype=bool)[()]


def _allclose(
    a: object, b: object, rtol: object = _DEFAULT_RTOL, atol: object = _DEFAULT_ATOL, equal_nan: bool = False
) -> bool:
    return bool(np.all(_isclose(a, b, rtol, atol, equal_nan)))


def _nan_to_num(x: object, *, nan: object = 0, posinf: object = None, neginf: object = None) -> Exact:
    def replaced(value: Number) -> Number:
        if np.isnan(value):
            return as_number(nan)
        if type(value) is Complex:
            return Complex(replaced(value.real), replaced(value.imag))
        if type(value) is not Infinity:
            return value
        given = posinf if value.direction > 0 else neginf
        return value.direction * LARGEST_DOUBLE if given is None else as_number(given)

    return each(replaced, x)


def _skipping_nan(reduction: Callable[..., Exact], neutral: object) -> Callable[..., Exact]:
    def reduce(a: object, axis: Axis = None, *, keepdims: bool = False) -> Exact:
        values = as_exact(a)
        is_nan = np.asarray(np.isnan(values))
        result = reduction(_where(is_nan, neutral, values), axis=axis, keepdims=keepdims)
        if type(neutral) is Infinity:  # The extreme of nothing.
            return as_exact(_where(is_nan.all(axis=axis, keepdims=keepdims), Undefined("only NaN"), result))
        return result

    return reduce


_nansum = _skipping_nan(np.sum, 0)


def _nanmean(a: object, axis: Axis = None, *, keepdims: bool = False) -> Exact:
    count = np.sum(np.logical_not(np.isnan(as_exact(a))), axis=axis, keepdims=keepdims)
    return _nansum(a, axis, keepdims=keepdims) / as_exact(count)


def _gradient(f: object, spacing: object = 1, /, *, axis: Axis = None) -> Array | tuple[Array, ...]:
    values, step = as_exact(f), as_exact(spacing)
    if step.ndim or not values.ndim:
        raise StatementError(unsupported("np.gradient of a scalar, or with uneven spacing,"))
    if isinstance(axis, tuple) or (axis is None and values.ndim > 1):
        return tuple(as_exact(_gradient(values, step, axis=i)) for i in axis or range(values.ndim))
    y = np.moveaxis(values, axis or 0, 0)
    rises = np.concatenate([y[1:2] - y[:1], (y[2:] - y[:-2]) / 2, y[-1:] - y[-2:-1]])
    return np.moveaxis(rises / step, 0, axis or 0)


def _position_of(extreme: Callable[..., int]) -> Callable[..., object]:
    """NumPy's own goes on to the next row after a comparison has raised, and so loses the exception."""

    def in_line(line: Array) -> int:
        return extreme(range(len(line)), key=line.__getitem__)

    def position(a: object, axis: int | None = None, *, keepdims: bool = False) -> object:
        values = entries(a)
        if axis is None or not values.ndim:
            return np.full((1,) * values.ndim if keepdims else (), in_line(values.ravel()))[()]
        found = np.apply_along_axis(in_line, axis, values)
        return np.expand_dims(found, axis) if keepdims else found[()]

    return position


def _apply_along_axis(func1d: Callable[..., object], axis: int, arr: object, *args: object) -> Array:
    def on_entries(line: Array) -> Array:
        return entries(func1d(wrap(line), *args))

    return wrap(np.apply_along_axis(on_entries, axis, entries(arr)))


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.polyval: _polyval,
    np.polyder: _polyder,
    np.polyint: _polyint,
    np.polymul: _polymul,
    np.correlate: _correlate,
    np.gradient: _gradient,
    np.argmax: _position_of(max),
    np.argmin: _position_of(min),
    np.where: _where,
    np.pad: _pad,
    np.real: lambda val: as_exact(val).real,
    np.imag: lambda val: as_exact(val).imag,
    np.angle: _angle,
    np.iscomplexobj: lambda x: is_complex(x),
    np.isrealobj: lambda x: not is_complex(x),
    np.isreal: lambda x: as_exact(x).imag == 0,
    np.iscomplex: lambda x: as_exact(x).imag != 0,
    np.isposinf: lambda x: _isclose(x, INFINITY),
    np.isneginf: lambda x: _isclose(x, MINUS_INFINITY),
    np.sinc: lambda x: each(sinc, x),
    np.round: _round,
    np.around: _round,
    np.fix: lambda x: np.trunc(as_exact(x)),
    np.divmod: lambda a, b: (a // b, a % b),
    np.isclose: _isclose,
    np.allclose: _allclose,
    np.nan_to_num: _nan_to_num,
    np.nansum: _nansum,
    np.nanprod: _skipping_nan(np.prod, 1),
    np.nanmax: _skipping_nan(np.max, MINUS_INFINITY),
    np.nanmin: _skipping_nan(np.min, INFINITY),
    np.nanmean: _nanmean,
    np.apply_along_axis: _apply_along_axis,
}
