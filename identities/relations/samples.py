"""Reads the samples and the parameters of a statistical relation, and refuses what could be misread."""

import math
import numbers

import numpy as np

from identities.annotations import Array, Numbers
from identities.errors import OutOfRange, StatementError
from simulations.arrays import Floats

MAX_ELEMENTS = 100_000
"""The most numbers that one sample may hold."""

_LONG_INTEGER = 2**32
"""From about here on, the allowance for rounding would blur neighbouring integers."""


def _is_masked(given: object) -> bool:
    if isinstance(given, list | tuple):
        return any(_is_masked(part) for part in given if isinstance(part, np.ndarray | list | tuple))
    return bool(np.ma.is_masked(given))


def read_samples(relation: str, given: object) -> Array:
    """A copy, since a sampler may fill the same buffer again. It keeps its type, which says how it was rounded."""
    if _is_masked(given):
        raise StatementError(f"{relation}() got masked samples: leave them out, as x.compressed() does, or fill them.")
    try:
        samples = np.array(given)
    except ValueError:
        raise StatementError(f"{relation}() got samples of several shapes: all must have the same.") from None
    if samples.dtype.kind == "c":
        raise StatementError(f"{relation}() got complex samples: relate abs(z), z.real or z.imag.")
    if samples.ndim == 0:
        raise StatementError(f"{relation}() needs an array with one sample along the first axis for each of size.")
    if samples.dtype.kind not in "biufO":
        raise StatementError(f"{relation}() got samples of the type {samples.dtype}: give NumPy's floats or integers.")
    if not 0 < math.prod(samples.shape[1:]) <= MAX_ELEMENTS:
        raise StatementError(
            f"{relation}() got samples of shape {samples.shape[1:]}: the limit is 1 to {MAX_ELEMENTS:,}."
        )
    if samples.dtype != object or are_integers(samples):
        return samples
    for sample in samples.flat:
        if not hasattr(sample, "__float__") or np.iscomplexobj(sample):
            raise StatementError(f"{relation}() got {sample!r} among its samples: each must be a real number.")
    return samples.astype(float)


def are_integers(x: Array) -> bool:
    if x.dtype == object:
        return all(isinstance(entry, numbers.Integral) for entry in x.flat)
    return x.dtype.kind in "iu"


def are_long_integers(x: Array) -> bool:
    return are_integers(x) and x.size > 0 and max(x.max(), -int(x.min())) >= _LONG_INTEGER


def measured_from(origin: Array | None, x: Numbers) -> Array:
    """x − origin, which for integers is exact. With no origin, x itself."""
    return np.asarray(x) if origin is None else np.asarray(np.asarray(x).astype(object) - origin.astype(object))


def as_floats(x: Array) -> Floats:
    """An integer too long even for a double's exponent overflows, as a float would."""
    if x.dtype != object:
        return x.astype(float, copy=False)
    largest = int(np.finfo(float).max)
    return np.where(x > largest, np.inf, np.where(x < -largest, -np.inf, x)).astype(float)


def per_element(relation: str, name: str, given: Numbers, shape: tuple[int, ...], is_positive: bool = False) -> Floats:
    """A parameter as one float for each element of a sample."""
    if _is_masked(given) or np.iscomplexobj(np.asarray(given)):
        raise StatementError(f"{relation}({name}={given!r}) must be real, with nothing masked.")
    try:
        values = np.full(shape, np.asarray(given, dtype=float)).ravel()
    except (TypeError, ValueError, OverflowError):
        raise StatementError(
            f"{relation}({name}={given!r}) must be a number, or an array of one sample's shape, {shape}. "
            "Samples run along the first axis."
        ) from None
    if not np.isfinite(values).all() or (is_positive and values.min() <= 0):
        rule = "finite and positive" if is_positive else "finite"
        reason = ": no number of samples shows an error of exactly 0" if name == "within" else ""
        raise OutOfRange(f"{relation}({name}={given!r}) must be {rule}{reason}.")
    return values
