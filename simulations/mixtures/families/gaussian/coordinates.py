"""The coordinates of a fit, in which each column's clusters have a spread near 1 whatever its unit."""

from dataclasses import dataclass

import numpy as np

from simulations.arrays import Floats, Indices, Mask
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.families.gaussian import rounding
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
    is_rounded: Mask
    """The columns whose floor is that of their rounding."""

    def of(self, x: Floats) -> Floats:
        return (x - self.centre) / self.scale

    @property
    def log_volume(self) -> float:
        """What a log density here exceeds the one in the data's own units by."""
        return float(np.log(self.scale).sum())


def coordinates_for(
    rows: Rows, sample: Rows, is_whole: bool, kind: Covariance, components: int, least_variance: float | None
) -> Coordinates:
    """`is_whole` says that the sample has all the rows. `least_variance` is in the data's units, or None to choose."""
    ordered = np.sort(sample.x, axis=0)
    gaps = np.diff(ordered, axis=0)
    centre, distinct = ordered[len(ordered) // 2].copy(), np.count_nonzero(gaps, axis=0)
    spread, steps = _local_scale(ordered, gaps, distinct), np.zeros(rows.width)
    # If each row can have a component to itself, the rows are point masses, and no lattice.
    if least_variance is None and sample.count > components:
        has_repeated_rows = sample.all_weights.max() >= 2 * sample.unit_weight
        steps = rounding.rounding_steps(sample, (distinct > 0) & (has_repeated_rows | (distinct < len(gaps))))
    constant = np.flatnonzero(spread == 0)
    if len(constant) and not is_whole:
        spread[constant] = steps[constant] = rounding.unsampled_steps(rows, constant, centre[constant])

    is_constant = spread == 0
    if not np.all(is_constant | ((spread > 1 / _EXTREME_SPREAD) & (spread < _EXTREME_SPREAD))):
        raise ValueError("X has a column whose spread is beyond 1e±150, so its variance is no double: rescale it.")
    if_constant = np.clip(_SHARE_OF_CONSTANT * abs(centre), 1 / _EXTREME_CONSTANT, _EXTREME_CONSTANT)
    scale = np.where(is_constant, np.where(centre == 0, 1, if_constant), spread)
    if 2 * np.count_nonzero(steps) > np.count_nonzero(spread) and is_constant.any():
        # Among rounded columns, a constant one is most likely another, whose rare values have not been seen.
        scale[is_constant] = steps[is_constant] = np.median(steps[steps > 0])
    if kind is Covariance.SPHERICAL:
        scale[:] = np.median(scale if is_constant.all() else spread[~is_constant])
        varying = steps[~is_constant]
        steps[:] = np.exp(np.log(varying).mean()) if len(varying) and varying.all() else 0
    if least_variance is not None:
        return Coordinates(centre, scale, least_variance / scale**2, np.zeros(len(scale), dtype=bool))
    of_rounding = rounding.least_variances(steps / scale)
    return Coordinates(centre, scale, np.maximum(of_rounding, FLOOR), of_rounding > FLOOR)


def _local_scale(ordered: Floats, gaps: Floats, distinct: Indices) -> Floats:
    """For each column, about the spread within its clusters however far apart they lie; 0 if it is constant.

    The lower quartile of the gaps between distinct values, times their number, measures the width that they fill.
    """
    if not distinct.any():
        return np.zeros(len(distinct))
    quartile = np.minimum(len(gaps) - distinct + distinct // 4, len(gaps) - 1)
    typical = np.sort(gaps, axis=0)[quartile, np.arange(len(distinct))]
    width, bulk = ordered[-1] - ordered[0], ordered[len(ordered) * 9 // 10] - ordered[len(ordered) // 10]
    return np.clip(typical * distinct, np.maximum(_SHARE_OF_BULK * bulk, _SHARE_OF_WIDTH * width), width)
