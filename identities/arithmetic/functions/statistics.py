"""Exact versions of NumPy's means, covariances and quantiles."""

import math
from collections.abc import Callable

import numpy as np

from identities.annotations import Array
from identities.arithmetic.arrays import Axis, Exact, as_exact, entries, wrap
from identities.arithmetic.functions.rounding import floor
from identities.arithmetic.functions.routines import squared_modulus
from identities.arithmetic.numbers import as_index, rational
from identities.errors import StatementError


def _count(a: Array, axis: Axis) -> int:
    """The entries that a reduction along `axis` takes together."""
    axes = range(a.ndim) if axis is None else np.atleast_1d(axis)
    return math.prod(a.shape[i] for i in axes)


def mean(a: object, axis: Axis = None, *, keepdims: bool = False) -> Exact:
    values = as_exact(a)
    if not values.ndim:
        return values
    return np.sum(values, axis=axis, keepdims=keepdims) / _count(values, axis)


def var(a: object, axis: Axis = None, *, ddof: int = 0, keepdims: bool = False) -> Exact:
    values = as_exact(a)
    deviations = squared_modulus(values - mean(values, axis, keepdims=True))
    return np.sum(deviations, axis=axis, keepdims=keepdims) / max(_count(values, axis) - ddof, 0)


def std(a: object, axis: Axis = None, *, ddof: int = 0, keepdims: bool = False) -> Exact:
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


def average(a: object, axis: int | None = None, weights: object = None, *, keepdims: bool = False) -> Exact:
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    values, shares = as_exact(a), as_exact(weights)
    if shares.shape != values.shape:
        if axis is None or shares.shape != (values.shape[axis],):
            raise StatementError(f"np.average got weights of shape {shares.shape} for values of shape {values.shape}.")
        shares = np.moveaxis(np.expand_dims(shares, tuple(range(1, values.ndim))), 0, axis)
    return np.sum(values * shares, axis=axis, keepdims=keepdims) / np.sum(shares, axis=axis, keepdims=keepdims)


def cov(
    m: object,
    y: object = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: object = None,
    aweights: object = None,
) -> Array:
    parts = [as_exact(part) for part in (m, y) if part is not None]
    rows = np.vstack([part if rowvar else part.T for part in parts])
    importance = as_exact([1] * rows.shape[1] if aweights is None else aweights)
    weights = importance if fweights is None else importance * fweights
    centred = rows - average(rows, 1, weights, keepdims=True)
    lost = int(not bias) if ddof is None else ddof
    divisor = weights.sum() - lost * (weights @ importance) / weights.sum()
    return wrap(np.squeeze(entries((centred * weights) @ centred.conj().T / divisor)))


def corrcoef(x: object, y: object = None, rowvar: bool = True) -> Exact:
    covariance = cov(x, y, rowvar)
    if covariance.ndim == 0:
        return covariance / covariance
    return covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)).real)


def quantile(a: object, q: object, axis: int | None = None) -> Exact:
    values, levels = as_exact(a), as_exact(q)
    if np.any(levels < 0) or np.any(levels > 1):
        raise ValueError("A quantile must lie between 0 and 1.")
    ordered = np.sort(np.ravel(values)) if axis is None else np.moveaxis(np.sort(values, axis), axis, 0)
    if levels.ndim:
        return as_exact([quantile(ordered, level, 0) for level in levels])
    position = levels * (len(ordered) - 1)
    below = as_index(floor(position))
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (position - below) * (ordered[above] - ordered[below])


ROUTINES: dict[Callable[..., object], Callable[..., object]] = {
    np.mean: mean,
    np.var: var,
    np.std: std,
    np.average: average,
    np.cov: cov,
    np.corrcoef: corrcoef,
    np.quantile: quantile,
    np.percentile: lambda a, q, axis=None: quantile(a, as_exact(q) / 100, axis),
    np.median: lambda a, axis=None: quantile(a, rational(1) / 2, axis),
}
