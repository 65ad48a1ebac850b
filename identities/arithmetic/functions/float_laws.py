"""The distributions in floats, at parameters so extreme that the usual formulas fail. NaN says "not known"."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy import special

from identities.annotations import Array

Floats = TypeVar("Floats", float, Array)

_STEP = float(np.finfo(float).eps)
_SMALLEST = float(np.finfo(float).smallest_normal)
_LARGEST_ERROR = 1e-6
"""Relative. A value that may be further off is not known."""
_UNDERFLOWING_LOG, _UNDERFLOWING_DEVIATIONS = -750, 40
_NEARLY_NORMAL = 1e7
"""From this shape on, a normal law corrected for skew is within 1e-8, and SciPy's functions may not be."""
_LEAST_SHAPE = 1e-300
"""Below this, SciPy's functions underflow inside. For a beta law it bounds the product of the shapes."""


def exp_of_sum(*logs: float) -> float:
    """Large terms that cancel leave only their rounding."""
    total, error = sum(logs), _STEP * sum(map(abs, logs))
    return np.where((error > _LARGEST_ERROR) & (total + error > _UNDERFLOWING_LOG), np.nan, np.exp(total))[()]  # type: ignore[return-value]


def _nearly_normal_tail(is_upper: bool, x: Floats, mean: Floats, std: Floats, skew: Floats) -> Array:
    """By the Cornish–Fisher expansion. Near the mean, its rounding must be negligible beside `std`."""
    deviations, error = (x - mean) / std, 2 * _STEP * mean / std
    is_known = (error <= _LARGEST_ERROR) | (abs(deviations) > _UNDERFLOWING_DEVIATIONS + error)
    z = np.clip(deviations, -_UNDERFLOWING_DEVIATIONS, _UNDERFLOWING_DEVIATIONS)
    z = z - skew * (z**2 - 1) / 6
    return np.where(is_known, special.ndtr(-z if is_upper else z), np.nan)


def beta_tail(usual: Callable[..., Floats], is_upper: bool, a: Floats, b: Floats, x: Floats) -> Floats:
    is_large = np.minimum(a, b) >= _NEARLY_NORMAL
    tails = np.where(a * b < _LEAST_SHAPE, np.nan, usual(np.where(is_large, 1, a), b, x))
    if is_large.any():
        mean, rest = a / (a + b), b / (a + b)
        std = np.sqrt(mean) * np.sqrt(rest) / np.sqrt(a + b + 1)
        skew = 2 * (rest - mean) / (a + b + 2) / std
        near_zero = _nearly_normal_tail(is_upper, x, mean, std, skew)
        near_one = _nearly_normal_tail(not is_upper, 1 - x, rest, std, -skew)
        tails = np.where(is_large, np.where(a <= b, near_zero, near_one), tails)
    return tails[()]  # type: ignore[return-value]


def gamma_tail(usual: Callable[..., Floats], is_upper: bool, shape: Floats, x: Floats, scale: Floats) -> Floats:
    scaled = x / scale
    tails = np.where(shape < _LEAST_SHAPE, np.nan, usual(shape, scaled))
    has_underflowed = (scaled < _SMALLEST) & (x > 0)
    if np.any(has_underflowed):  # The first term of the series is all of it.
        log_lower = shape * (np.log(x) - np.log(scale)) - special.gammaln(shape + 1)
        tails = np.where(has_underflowed, -np.expm1(log_lower) if is_upper else np.exp(log_lower), tails)
    if np.any(shape >= _NEARLY_NORMAL):
        std = np.sqrt(shape)
        tails = np.where(shape >= _NEARLY_NORMAL, _nearly_normal_tail(is_upper, scaled, shape, std, 2 / std), tails)
    return tails[()]  # type: ignore[return-value]
