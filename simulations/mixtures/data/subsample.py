"""The few thousand rows on which starts are tried."""

from typing import Any

import numpy as np
from scipy import sparse

from simulations.mixtures.data.rows import Rows


def choose(rows: Rows, size: int, rng: np.random.Generator) -> tuple[Any, Any]:
    """The indices of about `size` rows, with weights that make them stand for all. Small data is taken whole."""
    weights = rows.weights
    if is_small(rows, size):
        indices = np.arange(rows.count) if weights is None else np.flatnonzero(weights)
        return indices, np.ones(rows.count) if weights is None else weights[indices]
    # One row at random from each of `size` strata of equal weight.
    positions = (np.arange(size) + rng.random(size)) / size * rows.total_weight
    drawn = positions.astype(np.intp) if weights is None else np.searchsorted(np.cumsum(weights), positions, "right")
    indices, counts = np.unique(np.minimum(drawn, rows.count - 1), return_counts=True)
    return indices, counts.astype(float)


def is_small(rows: Rows, size: int) -> bool:
    return bool((rows.count if rows.weights is None else np.count_nonzero(rows.weights)) <= 1.5 * size)


def pooled(x: Any, weights: Any) -> tuple[Any, Any]:
    """Equal rows merged, in lexicographic order: then neither the rows' order nor weighting for repeating matters."""
    if sparse.issparse(x):
        x.eliminate_zeros()
        # As big-endian bytes, non-negative numbers sort as they do in a dense row.
        entries = np.column_stack([x.shape[1] - x.indices, x.data]).astype(">f8")
        keys = np.array([part.tobytes() for part in np.split(entries, x.indptr[1:-1])], dtype=object)
        order = np.argsort(keys, kind="stable")
        differs = keys[order[1:]] != keys[order[:-1]]
    else:
        order = np.argsort(x[:, 0])
        order = order if np.diff(x[order, 0]).all() else np.lexsort(x.T[::-1])
        differs = (x[order[1:]] != x[order[:-1]]).any(axis=1)
    firsts = np.flatnonzero(np.r_[True, differs])
    return x[order[firsts]], np.add.reduceat(weights[order], firsts)
