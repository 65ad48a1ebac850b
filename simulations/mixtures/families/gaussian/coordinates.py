"""The coordinates of a fit, in which each column's clusters have a spread near 1 whatever its unit."""

from dataclasses import dataclass

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.families.gaussian.covariance import Covariance

FLOOR = 1e-8
"""The least variance in any direction, as a share of the squared local scale."""

_EXTREME_SPREAD = 1e150
"""Past this, or under its reciprocal, a variance is no double."""
_SHARE_OF_BULK, _SHARE_OF_WIDTH = 1e-6, 1e-40
"""The least local scale, so that values which differ by rounding alone do not drag it down to nothing."""
_SHARE_OF_CONSTANT, _EXTREME_CONSTANT = 1e-8, 1e100
"""The scale of a constant column is this share of its value, within these limits."""


@dataclass(frozen=True)
class Coordinates:
    centre: Floats
    scale: Floats
    floor: Floats
    """The least variance along each column, in these coordinates."""

    def of(self, x: Floats) -> Floats:
        return (x - self.centre) / self.scale

    @property
    def log_volume(self) -> float:
        """What a log density here exceeds the one in the data's own units by."""
        return float(np.log(self.scale).sum())


def coordinates_for(sample: Floats, kind: Covariance, least_variance: float | None) -> Coordinates:
    """`least_variance` is in the data's units, or None to follow the local scale."""
    middle = len(sample) // 2
    centre, spread = np.partition(sample, middle, axis=0)[middle], local_scale(sample)
    is_constant = spread == 0
    if not np.all(is_constant | ((spread > 1 / _EXTREME_SPREAD) & (spread < _EXTREME_SPREAD))):
        raise ValueError("X has a column whose spread is beyond 1e±150, so its variance is no double: rescale it.")
    if_constant = np.clip(_SHARE_OF_CONSTANT * abs(centre), 1 / _EXTREME_CONSTANT, _EXTREME_CONSTANT)
    scale = np.where(is_constant, np.where(centre == 0, 1, if_constant), spread)
    if kind is Covariance.SPHERICAL:
        scale[:] = np.median(scale if is_constant.all() else spread[~is_constant])
    floor = np.full(len(scale), FLOOR) if least_variance is None else least_variance / scale**2
    return Coordinates(centre, scale, floor)


def local_scale(sample: Floats) -> Floats:
    """For each column, about the spread within its clusters however far apart they lie; 0 if it is constant.

    The lower quartile of the gaps between distinct values, times their number, measures the width that they fill.
    """
    ordered = np.sort(sample, axis=0)
    gaps = np.diff(ordered, axis=0)
    distinct = (gaps > 0).sum(axis=0)
    if not distinct.any():
        return np.zeros(sample.shape[1])
    quartile = np.minimum(len(gaps) - distinct + distinct // 4, len(gaps) - 1)
    typical = np.sort(gaps, axis=0)[quartile, np.arange(sample.shape[1])]
    width, bulk = ordered[-1] - ordered[0], ordered[len(ordered) * 9 // 10] - ordered[len(ordered) // 10]
    return np.clip(typical * distinct, np.maximum(_SHARE_OF_BULK * bulk, _SHARE_OF_WIDTH * width), width)
