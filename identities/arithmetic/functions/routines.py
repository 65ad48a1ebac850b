"""Exact versions of the NumPy routines whose own code would round, or does not take objects."""

import functools
import math
import operator
from typing import Any

import numpy as np

from identities.arithmetic.arrays import FUNCTIONS, each, objects, to_exact, wrap
from identities.arithmetic.comparison import floor, plain
from identities.arithmetic.functions.elementary import sinc
from identities.arithmetic.numbers import ZERO, Complex, check_length, lift
from identities.errors import StatementError


def is_complex(a: Any) -> bool:
    return any(type(plain(x)) is Complex for x in objects(a).flat)


def squared_modulus(a: Any) -> Any:
    return a.real**2 + a.imag**2 if is_complex(a) else a**2


def _count(a: Any, axis: Any) -> int:
    axes = range(a.ndim) if axis is None else np.atleast_1d(axis)
    return math.prod(a.shape[i] for i in axes)


def mean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    a = to_exact(a)
    return np.sum(a, axis=axis, keepdims=keepdims) / _count(a, axis) if a.ndim else a


def var(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    a = np.atleast_1d(to_exact(a))
    deviations = squared_modulus(a - mean(a, axis, keepdims=True))
    return np.sum(deviations, axis=axis, keepdims=keepdims) / (_count(a, axis) - ddof)


def average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    a, weights = to_exact(a), to_exact(weights)
    if weights.shape != a.shape:
        if axis is None or weights.shape != (a.shape[axis],):
            raise StatementError(f"np.average got weights of shape {weights.shape} for values of shape {a.shape}.")
        weights = np.moveaxis(weights.reshape(-1, *[1] * (a.ndim - 1)), 0, axis)
    return np.sum(a * weights, axis=axis, keepdims=keepdims) / np.sum(weights, axis=axis, keepdims=keepdims)


def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
) -> Any:
    parts = [to_exact(part) for part in (m, y) if part is not None]
    rows = np.vstack([part if rowvar else part.T for part in parts])
    ones = to_exact([1] * rows.shape[1])
    importance = ones if aweights is None else to_exact(aweights)
    weights = importance if fweights is None else importance * fweights
    centred = rows - average(rows, 1, weights, keepdims=True)
    lost = int(not bias) if ddof is None else ddof
    divisor = weights.sum() - lost * (weights @ importance) / weights.sum()
    return wrap(np.squeeze(objects((centred * weights) @ centred.conj().T / divisor)))


def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Any:
    covariance = cov(x, y, rowvar)
    if covariance.ndim == 0:
        return covariance / covariance
    return covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)).real)


def quantile(a: Any, q: Any, axis: int | None = None) -> Any:
    ordered = np.sort(to_exact(a).ravel()) if axis is None else np.moveaxis(np.sort(to_exact(a), axis), axis, 0)
    if np.ndim(q):
        return np.stack([quantile(ordered, level, 0) for level in q])
    position = lift(q) * (len(ordered) - 1)
    below = operator.index(floor(position))
    return ordered[below] + (position - below) * (ordered[min(below + 1, len(ordered) - 1)] - ordered[below])


def linspace(start: Any, stop: Any, num: Any = 50, endpoint: bool = True) -> Any:
    check_length(num, "the length of np.linspace")
    step = (to_exact(stop) - start) / max(operator.index(num) - endpoint, 1)
    return to_exact([start + i * step for i in range(num)])


def arange(start: Any, stop: Any = None, step: Any = 1) -> Any:
    start, stop = (ZERO, start) if stop is None else (lift(start), stop)
    count = math.ceil((stop - start) / step)
    check_length(count, "the length of np.arange")
    return to_exact([start + i * step for i in range(count)])


def full(shape: Any, fill_value: Any) -> Any:
    sizes = [operator.index(size) for size in (shape if np.ndim(shape) else [shape])]
    check_length(math.prod(sizes), "the size of an array")
    if isinstance(fill_value, bool):
        return np.full(sizes, fill_value)
    result = np.empty(sizes, dtype=object)
    result[...] = objects(fill_value)
    return wrap(result)


def full_like(a: Any, fill_value: Any, dtype: Any = None, shape: Any = None, **_: Any) -> Any:
    is_mask = dtype is not None and np.dtype(dtype).kind == "b"
    return full(np.shape(a) if shape is None else shape, bool(fill_value) if is_mask else fill_value)


def polyval(p: Any, x: Any) -> Any:
    return functools.reduce(lambda total, coefficient: total * x + coefficient, to_exact(p)[1:], p[0] + 0 * x)


def where(condition: Any, *choices: Any) -> Any:
    condition = np.asarray(condition).astype(bool)
    return wrap(np.where(condition, *map(objects, choices))) if choices else np.where(condition)


def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Any:
    # The result may be a view of an operand, or hold the plain 0 from which NumPy starts a sum.
    return to_exact(np.einsum(subscripts, *map(objects, operands)))


FUNCTIONS.update(
    {
        np.mean: mean,
        np.var: var,
        np.std: lambda *args, **kwargs: np.sqrt(var(*args, **kwargs)),
        np.average: average,
        np.cov: cov,
        np.corrcoef: corrcoef,
        np.quantile: quantile,
        np.percentile: lambda a, q, axis=None: quantile(a, to_exact(q) / 100, axis),
        np.median: lambda a, axis=None: quantile(a, lift(1) / 2, axis),
        np.linspace: linspace,
        np.full_like: full_like,
        np.zeros_like: lambda a, *args, **kwargs: full_like(a, 0, *args, **kwargs),
        np.empty_like: lambda a, *args, **kwargs: full_like(a, 0, *args, **kwargs),
        np.ones_like: lambda a, *args, **kwargs: full_like(a, 1, *args, **kwargs),
        np.polyval: polyval,
        np.nansum: lambda a, *args, **kwargs: np.sum(where(np.isnan(a), 0, a), *args, **kwargs),
        np.where: where,
        np.einsum: einsum,
        np.vdot: lambda a, b: np.sum(np.conjugate(np.ravel(to_exact(a))) * np.ravel(to_exact(b))),
        np.real: lambda a: to_exact(a).real,
        np.imag: lambda a: to_exact(a).imag,
        np.angle: lambda z: np.arctan2(to_exact(z).imag, to_exact(z).real),
        np.iscomplexobj: is_complex,
        np.isrealobj: lambda a: not is_complex(a),
        np.sinc: lambda x: each(sinc, x),
        np.round: lambda a, decimals=0: each(lambda x: round(x, decimals), a),
        np.divmod: lambda a, b: (a // b, a % b),
    }
)
