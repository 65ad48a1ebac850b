"""The few thousand rows on which starts are tried."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import sparse

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Data, Rows

_WORTH_SAMPLING = 1.5
"""Data is taken whole unless it has more than this many times the rows of a sample."""


class Subsample(NamedTuple):
    x: Data
    """In memory, as doubles."""
    weights: Floats


def is_small(rows: Rows, size: int) -> bool:
    return rows.present <= _WORTH_SAMPLING * size


def subsample(rows: Rows, size: int, rng: np.random.Generator) -> Subsample:
    """About `size` rows, with weights that make them stand for all."""
    if is_small(rows, size):
        indices = np.flatnonzero(rows.all_weights)
        return Subsample(rows.take(indices), rows.all_weights[indices])
    # One row at random from each of `size` strata of equal weight.
    positions = (np.arange(size) + rng.random(size)) / size * rows.total_weight
    if rows.weights is None:
        drawn = positions.astype(np.intp)
    else:
        drawn = np.searchsorted(np.cumsum(rows.weights), positions, "right")
    indices, counts = np.unique(np.minimum(drawn, rows.count - 1), return_counts=True)
    return Subsample(rows.take(indices), counts.astype(float))


def pooled(sample: Subsample) -> Subsample:
    """Equal rows merged, in lexicographic order: then neither the rows' order nor weighting for repeating matters."""
    x, weights = sample
    if sparse.issparse(x):
        x.eliminate_zeros()
        # As big-endian bytes, non-negative numbers sort as they do in a dense row.
        entries = np.column_stack([x.shape[1] - x.indices, x.data]).astype(">f8")
        text, borders = entries.tobytes(), (x.indptr.astype(np.intp) * 2 * entries.itemsize).tolist()
        keys = np.array([text[start:stop] for start, stop in itertools.pairwise(borders)], dtype=object)
        order = np.argsort(keys, kind="stable")
        differs = keys[order[1:]] != keys[order[:-1]]
    else:
        order = np.argsort(x[:, 0])
        if not np.diff(x[order, 0]).all():
            order = np.lexsort(x.T[::-1])
        differs = (x[order[1:]] != x[order[:-1]]).any(axis=1)
    firsts = np.flatnonzero(np.r_[True, differs])
    return Subsample(x[order[firsts]], np.add.reduceat(weights[order], firsts))
