"""Checks on what the user hands an estimator."""

import functools
import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Protocol, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.validation import check_non_negative

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Data, Rows

_SUM_TOLERANCE = 1e-6
"""How far from 1 given probabilities may sum."""


class Shaped(Protocol):
    """An array, a data frame, a sparse matrix or a Dask array."""

    @property
    def shape(self) -> tuple[float, ...]: ...


Table: TypeAlias = Shaped | Sequence[Sequence[float] | Shaped]
"""A row for each sample."""


def _is_plain(x: object) -> TypeGuard[NDArray[np.number]]:
    """Whether it need only be finite. The rest of `check_array` would take longer than scoring a row."""
    return type(x) is np.ndarray and x.ndim > 0 and x.size > 0 and x.dtype.kind in "iuf"


def _as_doubles(name: str, given: ArrayLike) -> Floats:
    """A finite array of any shape."""
    if not _is_plain(given):
        return check_array(given, ensure_2d=False, allow_nd=True, dtype=np.float64, input_name=name)
    doubles = np.asarray(given, dtype=np.float64)
    assert_all_finite(doubles, input_name=name)
    return doubles


def check_values(x: Data, are_counts: bool) -> Data:
    """An array or CSR matrix of finite numbers. It keeps its type, so that nothing large is copied."""
    if _is_plain(x) and x.ndim == 2:
        assert_all_finite(x, input_name="X")
    else:
        x = check_array(x, accept_sparse="csr" if are_counts else False, input_name="X")
    if x.dtype.kind not in "biuf":
        x = check_array(x, dtype=np.float64, input_name="X")
    if sparse.issparse(x) and not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    if are_counts:
        check_non_negative(x, "a mixture that takes counts")
    return x


def check_weights(given: ArrayLike | None, count: int) -> Floats | None:
    if given is None:
        return None
    if isinstance(given, Real):
        given = np.full(count, given)
    weights = _as_doubles("sample_weight", given)
    if weights.shape != (count,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, but X has {count} rows: give one weight for each."
        )
    check_non_negative(weights, "sample_weight")
    if not weights.any():
        raise ValueError("Every sample_weight is zero: at least one must be positive.")
    return weights


def check_initial(
    name: str, given: ArrayLike | None, shape: tuple[int, ...], sums_to_one: bool = False
) -> Floats | None:
    if given is None:
        return None
    value = _as_doubles(name, given)
    if value.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {value.shape}.")
    if sums_to_one and (value.min() < 0 or abs(value.sum(axis=-1) - 1).max() > _SUM_TOLERANCE):
        raise ValueError(f"{name} must be non-negative and sum to 1 along its last axis.")
    return value


def check_attribute(name: str, given: ArrayLike, shape: tuple[int | None, ...], least: float = -math.inf) -> Floats:
    """A fitted attribute, which the user may have set. The kernels check no index, so its shape must be right."""
    value = np.asarray(given, dtype=float)
    if value.ndim != len(shape) or any(n not in (None, m) or not m for n, m in zip(shape, value.shape, strict=True)):
        wanted = str(shape).replace("None", "n")
        raise ValueError(f"{name} has the shape {value.shape}, but {wanted} is needed for the other attributes and X.")
    if not (np.isfinite(value).all() and value.min() >= least):
        raise ValueError(f"{name} must be finite" + (f", and at least {least:g}." if least > -math.inf else "."))
    return value


def as_rows(x: Data, weights: ArrayLike | None, are_counts: bool, work_per_row: Callable[[Data], float]) -> Rows:
    """A Dask array is checked later, chunk by chunk."""
    if not type(x).__module__.startswith("dask.array"):
        x = check_values(x, are_counts)
        return Rows(x, check_weights(weights, x.shape[0]), work_per_row(x))
    from simulations.mixtures.data.dask_rows import DaskRows

    if math.isnan(x.size):
        x = x.copy().compute_chunk_sizes()
    if x.ndim != 2 or not x.size:
        raise ValueError(f"X must be 2-D, with at least one row and one column, not of the shape {x.shape}.")
    return DaskRows(x, check_weights(weights, x.shape[0]), functools.partial(check_values, are_counts=are_counts))
