"""The discrete Fourier transform, with NumPy's conventions."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from flint import acb

from identities.annotations import Array
from identities.arithmetic.arrays import as_exact, each, entries, wrap
from identities.arithmetic.evaluation import check_length, current
from identities.arithmetic.functions.builders import full
from identities.arithmetic.functions.primitive import complex_ball
from identities.arithmetic.functions.routines import is_complex
from identities.arithmetic.linalg.matrices import beyond_reach, highest, values_and_slopes
from identities.arithmetic.numbers import ONE, ZERO, Complex, Dual, Real, as_index, from_ball, rational
from identities.errors import StatementError

_Norm = Literal["backward", "ortho", "forward"] | None


def _of_line(line: Array, is_inverse: bool) -> Array:
    """With no scaling."""
    top, n = highest(line), len(line)
    if type(top) is Dual:
        return each(top.join, *(_of_line(part, is_inverse) for part in values_and_slopes(top, line)))
    balls = [ball for x in entries(line) if (ball := complex_ball(x)) is not None]
    if len(balls) < n:
        if type(top) in (Real, Complex) and all(type(x.real) is type(x.imag) is Real for x in entries(line)):
            return _by_roots_of_unity(line, is_inverse)
        return full(n, beyond_reach(top))
    current().meter.spend_at_precision(n * n.bit_length())
    spectrum = acb.dft(balls)
    if is_inverse:
        spectrum = [spectrum[-i] for i in range(n)]
    return as_exact([Complex(from_ball(z.real), from_ball(z.imag)) for z in spectrum])


def _by_roots_of_unity(line: Array, is_inverse: bool) -> Array:
    """For the variable of an integral, whose parts are complex balls themselves."""
    units = as_exact(np.eye(len(line), dtype=int))
    return line @ np.stack([_of_line(unit, is_inverse) for unit in units])


def _transform(a: object, n: int | None, axis: int, norm: _Norm, is_inverse: bool) -> Array:
    values = np.moveaxis(entries(a), as_index(axis), -1)
    length = values.shape[-1] if n is None else as_index(n)
    if length < 1 or norm not in (None, "backward", "ortho", "forward"):
        raise StatementError(f"np.fft needs at least one point and a known norm, not {length} and {norm!r}.")
    check_length(values.size // max(values.shape[-1], 1) * length, "the size of an array")
    result = entries(full((*values.shape[:-1], length), ZERO))
    result[..., : values.shape[-1]] = values[..., :length]
    for index in np.ndindex(result.shape[:-1]):
        result[index] = entries(_of_line(result[index], is_inverse))
    if norm == "ortho":
        scale = ONE / np.sqrt(rational(length))
    else:
        scale = rational(1, length) if is_inverse != (norm == "forward") else ONE
    return wrap(np.moveaxis(result, -1, as_index(axis))) * scale


def fft(a: object, n: int | None = None, axis: int = -1, norm: _Norm = None) -> Array:
    return _transform(a, n, axis, norm, is_inverse=False)


def ifft(a: object, n: int | None = None, axis: int = -1, norm: _Norm = None) -> Array:
    return _transform(a, n, axis, norm, is_inverse=True)


def rfft(a: object, n: int | None = None, axis: int = -1, norm: _Norm = None) -> Array:
    if is_complex(a):
        raise StatementError("np.fft.rfft needs real values: use np.fft.fft.")
    spectrum = fft(a, n, axis, norm)
    return np.take(spectrum, range(spectrum.shape[as_index(axis)] // 2 + 1), axis=as_index(axis))


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {np.fft.fft: fft, np.fft.ifft: ifft, np.fft.rfft: rfft}
