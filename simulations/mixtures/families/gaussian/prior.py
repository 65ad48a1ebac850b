"""A prior for covariances that have too few rows to stand on. A well-filled component gets none.

A component of n rows is topped up with `rows_needed` − n imaginary ones, whose spread is a diagonal target Ψ:
Σ = (nS + νΨ)/(n + ν). The strength ν is held fixed during a run, so that its objective rises.
"""

from typing import NamedTuple

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.families.gaussian.covariance import Covariance

_MOST_ROWS_FOR_VARIANCES = 10
_NEAR_ENOUGH = 0.05
"""A strength stands while it is within this share of the rows needed of what it should be, and 0 only if that is."""


def rows_needed(kind: Covariance, d: int) -> int:
    return 3 * (d + 1) if kind.has_matrices else min(2 * (d + 1), _MOST_ROWS_FOR_VARIANCES)


class Prior(NamedTuple):
    target: Floats
    """The variance of each column within the clusters, by a pilot fit."""
    rows_needed: int

    def new_strengths(self, weights: Floats, strengths: Floats, rows: Rows) -> Floats | None:
        """For covariances that have these shares of the rows. None if the present `strengths` will do."""
        needed = self.rows_needed * rows.unit_weight
        wanted = np.maximum(needed - weights * rows.total_weight, 0)
        if not (wanted.any() or strengths.any()):
            return None
        is_near = (abs(wanted - strengths) <= _NEAR_ENOUGH * needed) & ((wanted > 0) == (strengths > 0))
        return None if is_near.all() else wanted
