"""The step to which each column was rounded, if it was: ratings, counts, 0 and 1, or a few decimals.

On such a column a component could shrink onto one value and gain likelihood without end. A variance of step²/2π
stops it where its density there, times the step, is 1: no value can be more probable than certain.
"""

import functools

import numpy as np

from simulations.arrays import Floats, Indices, Mask
from simulations.mixtures.data.rows import Rows

_SAME_VALUE = 1e-13
"""Values this close, relative to their size, are one value computed in two ways."""
_ON_THE_LATTICE = 1e-3
"""In steps."""
_MOST_STEPS_PER_GAP = 12
"""In a sparse column the usual gap may be several steps."""
_LEAST_SHARE_ON_LATTICE = 0.6


def least_variances(steps: Floats) -> Floats:
    return steps**2 / (2 * np.pi)


def rounding_steps(sample: Rows, has_ties: Mask) -> Floats:
    """0 for a column that shows no rounding, as one without ties cannot.

    The gaps between neighbouring values each weigh as much as the rarer of the two, so that a few imputed or mistyped
    cells count for little. The step is the median gap, or a whole fraction of it, if most gaps are its multiples.
    """
    steps, tied = np.zeros(sample.width), np.flatnonzero(has_ties)
    if not len(tied):
        return steps
    columns, gaps, weights = _gaps(np.ascontiguousarray(sample.x[:, tied].T), sample.all_weights)
    totals = np.bincount(columns, weights, len(tied))
    order = np.lexsort((gaps, columns))
    middles = np.searchsorted(np.cumsum(weights[order]), np.cumsum(totals) - totals / 2)
    medians = np.r_[gaps[order], 0][np.where(totals > 0, middles, -1)]
    for parts in range(1, _MOST_STEPS_PER_GAP + 1):
        multiples = gaps / medians[columns] * parts
        is_multiple = (abs(multiples - np.rint(multiples)) < _ON_THE_LATTICE) & (multiples > 0.5)
        is_found = np.bincount(columns, weights * is_multiple, len(tied)) > _LEAST_SHARE_ON_LATTICE * totals
        steps[tied[is_found]] = medians[is_found] / parts
        is_left = ~is_found[columns]
        columns, gaps, weights = columns[is_left], gaps[is_left], weights[is_left]
        if not len(columns):
            break
    return steps


def _gaps(values: Floats, weights: Floats) -> tuple[Indices, Floats, Floats]:
    """The row of `values` that each gap is in, its length and its weight."""
    order = np.argsort(values)
    ordered = np.take_along_axis(values, order, axis=1)
    is_new = np.ones(values.shape, dtype=bool)
    is_new[:, 1:] = np.diff(ordered) > _SAME_VALUE * abs(ordered[:, 1:])
    firsts = np.flatnonzero(is_new)
    counts, columns = np.add.reduceat(weights[order].ravel(), firsts), firsts // values.shape[1]
    is_gap = columns[1:] == columns[:-1]
    return columns[1:][is_gap], np.diff(ordered.ravel()[firsts])[is_gap], np.minimum(counts[1:], counts[:-1])[is_gap]


def _departures(columns: Indices, values: Floats, piece: Floats, weights: Floats) -> Floats:
    distances = abs((piece[weights > 0] if len(weights) else piece)[:, columns] - values)
    return np.array([distances.sum(axis=0), np.count_nonzero(distances, axis=0)])


def unsampled_steps(rows: Rows, columns: Indices, values: Floats) -> Floats:
    """For columns that hold these values throughout a sample: how far the other rows depart from them, if any do."""
    total, count = np.sum(rows.collect(functools.partial(_departures, columns, values)), axis=0)
    return total / np.maximum(count, 1)
