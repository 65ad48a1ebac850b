"""How much to smooth the probabilities, so that an outcome which a component has not seen is not impossible."""

import math

import numpy as np
from scipy import optimize, sparse, special

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Rows

RACING_ALPHA = 0.01
LEAST_ALPHA, MOST_ALPHA = 0.001, 1.0
"""All three are in units of one count."""

_NO_COUNT = 1e-9
_ALPHA_DIGITS = 2
"""So that rounding in the totals seldom changes the choice."""


def unit_count(rows: Rows, sample: Rows) -> float:
    """What one observation adds to a total: 1, or less if the weights or the entries are small fractions."""
    counts = sparse.csr_array(sample.x)
    entries = sample.all_weights @ np.diff(counts.indptr)
    mean_entry = sample.all_weights @ counts.sum(axis=1) / entries if entries else 1
    return rows.unit_weight * min(1.0, float(mean_entry))


def best_alpha(totals: Floats, unit: float) -> float:
    """The symmetric Dirichlet law under which these totals, with a column for each component, are most probable."""
    d, sums, seen = len(totals), totals.sum(axis=0) / unit, totals[totals > _NO_COUNT * unit] / unit

    def loss(log_alpha: float) -> float:
        alpha = math.exp(log_alpha)
        of_cells = special.gammaln(seen + alpha).sum() - len(seen) * math.lgamma(alpha)
        return float(special.gammaln(sums + d * alpha).sum() - len(sums) * math.lgamma(d * alpha) - of_cells)

    found = optimize.minimize_scalar(loss, bounds=np.log([LEAST_ALPHA, MOST_ALPHA]), options={"xatol": 1e-3})
    return unit * float(f"{math.exp(found.x):.{_ALPHA_DIGITS}g}")


def raised_to(least: float, shares: Floats) -> Floats:
    """Each column of shares with its small ones raised to `least`, and the others scaled down to make room.

    For counts in these proportions, that is the likeliest law which has no probability under `least`.
    """
    is_low = shares < least
    while is_low.any():
        kept = np.where(is_low, 0, shares)
        shares = np.where(is_low, least, kept * (1 - least * is_low.sum(axis=0)) / kept.sum(axis=0))
        if not (shares < least).any():
            break
        is_low |= shares < least
    return shares
