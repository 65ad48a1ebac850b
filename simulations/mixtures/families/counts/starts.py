"""Starts for counts: groups of rows, or single rows, blended with the overall shares."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.families.family import RANDOM_ROWS, Recipe, random_rows
from simulations.mixtures.kernels.kmeans import kmeans

_MAX_UNREDUCED = 40
"""Columns up to which k-means looks at the rows themselves."""
_POWER_ITERATIONS = 4
_UNSEEN_COUNT = 1e-9
_NOT_ZERO = 1e-300


class CountRecipe(NamedTuple):
    groups: Recipe
    blend: float
    """The share that the overall frequencies have in each component."""


_RECIPES = (
    CountRecipe(Recipe(swaps=3, rounds=4), blend=0.05),
    CountRecipe(Recipe(swaps=0, rounds=2), blend=0.2),
    CountRecipe(RANDOM_ROWS, blend=0.5),
    CountRecipe(Recipe(swaps=0), blend=0.5),
)


def shares(counts: Floats) -> Floats:
    """Along the last axis. No counts give no shares."""
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), _NOT_ZERO)


def mean_total(sample: Rows) -> float:
    return float(sample.all_weights @ np.ravel(sample.x.sum(axis=1)) / sample.total_weight)


def is_wide(d: int) -> bool:
    return d > _MAX_UNREDUCED


def _points(counts: sparse.csr_array, components: int, rng: np.random.Generator) -> Floats:
    """The rows as k-means should see them, transposed: the roots of their shares, where the noise is about even.

    On wide counts it sees the leading singular vectors.
    """
    roots = normalize(counts, "l1").sqrt()
    if counts.shape[1] <= max(_MAX_UNREDUCED, components + 1):
        return np.ascontiguousarray(roots.toarray().T)
    rank, seed = min(components + 1, *roots.shape), rng.integers(2**31)
    left, sizes, _ = randomized_svd(roots, rank, n_iter=_POWER_ITERATIONS, random_state=seed)
    return np.ascontiguousarray(normalize(left * sizes).T)


def starting_probabilities(sample: Rows, k: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Tables with a row for each of k components, without end."""
    counts, weights, d = sparse.csr_array(sample.x), sample.all_weights, sample.width
    overall = shares(weights @ counts + _UNSEEN_COUNT)
    points, lengths = _points(counts, k, rng), np.diff(counts.indptr)
    weighted = counts.data * np.repeat(weights, lengths)
    for recipe, blend in itertools.cycle(_RECIPES):
        if recipe.swaps is None:
            labels = np.full(len(weights), k)  # All the other rows make a group that is dropped.
            labels[random_rows(weights, rng)[:k]] = np.arange(min(k, len(weights)))
        else:
            labels = kmeans(
                points, np.ones(len(points)), weights, k, rng.random(k + recipe.swaps * k), recipe.rounds
            ).labels
        cells = np.repeat(labels, lengths) * d + counts.indices
        pooled = np.bincount(cells, weighted, (k + 1) * d).reshape(k + 1, d)[:k]
        yield (1 - blend) * shares(pooled.astype(float, copy=False)) + blend * overall
