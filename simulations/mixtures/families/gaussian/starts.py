"""Gaussian starts: k-means under several metrics, none of which depends on the units; and rows drawn at random.

Each start has the centres for its means and one shared covariance, from which the first step finds the rest.
"""

import enum
import functools
import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.families.family import RANDOM_ROWS, Recipe, random_rows
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.packing import Packing
from simulations.mixtures.kernels.kmeans import kmeans

StartKind = Literal["auto", "kmeans", "k-means++", "random", "random_from_data"]

_LEAST_VARIANCE, _LEAST_EIGENVALUE_SHARE, _LEAST_SPREAD, _NOT_ZERO = 1e-8, 1e-12, 1e-14, 1e-300
"""These keep a metric and a start's covariance invertible."""


class Metric(enum.Enum):
    SCALED = enum.auto()
    """Each column over its overall deviation."""
    WHITENED = enum.auto()
    """Without the overall correlations either."""
    LOCAL = enum.auto()
    """Each column over the spread within its clusters."""


class GaussianRecipe(NamedTuple):
    metric: Metric
    centres: Recipe
    softness: float = 0.2
    """The shared covariance, as a share of the spread."""


_SEEDS_ALONE = Recipe(swaps=0)
_SHARP_ROWS = GaussianRecipe(Metric.SCALED, RANDOM_ROWS, softness=0.05)

RECIPES: dict[StartKind, list[GaussianRecipe]] = {
    "auto": [
        GaussianRecipe(Metric.SCALED, Recipe(swaps=3, rounds=3)),
        GaussianRecipe(Metric.WHITENED, Recipe(swaps=2, rounds=3)),
        GaussianRecipe(Metric.LOCAL, Recipe(swaps=3, rounds=3)),
        GaussianRecipe(Metric.SCALED, _SEEDS_ALONE),
        GaussianRecipe(Metric.WHITENED, RANDOM_ROWS, softness=0.3),
        GaussianRecipe(Metric.WHITENED, _SEEDS_ALONE),
        _SHARP_ROWS,
    ],
    "kmeans": [
        GaussianRecipe(Metric.SCALED, Recipe(swaps=3, rounds=10)),
        GaussianRecipe(Metric.WHITENED, Recipe(swaps=2, rounds=10)),
        GaussianRecipe(Metric.SCALED, Recipe(swaps=0, rounds=10)),
    ],
    "k-means++": [GaussianRecipe(Metric.SCALED, Recipe(swaps=2)), GaussianRecipe(Metric.WHITENED, _SEEDS_ALONE)],
    "random": [GaussianRecipe(Metric.WHITENED, RANDOM_ROWS, softness=1.0)],
    "random_from_data": [_SHARP_ROWS],
}
"""For each `init_params`, the recipes that take turns."""


class _View(NamedTuple):
    """The sample under one metric."""

    points: Floats
    """Transposed, as `kmeans` takes them."""
    covariance: Floats | float
    """Of a cluster that is round under the metric."""


def _roots(z: Floats, weights: Floats) -> dict[Metric, Floats]:
    """For each metric, a matrix R such that RᵀR is the covariance that it makes round."""
    deviations = (z - weights @ z / weights.sum()) * np.sqrt(weights / weights.sum())[:, None]
    covariance = deviations.T @ deviations
    variances = np.diag(covariance) + _LEAST_VARIANCE
    values, vectors = np.linalg.eigh(covariance / np.sqrt(np.outer(variances, variances)))
    values = np.maximum(values, _LEAST_EIGENVALUE_SHARE * values[-1] + _NOT_ZERO)
    return {
        Metric.SCALED: np.diag(np.sqrt(variances)),
        Metric.WHITENED: np.sqrt(values)[:, None] * vectors.T * np.sqrt(variances),
        Metric.LOCAL: np.eye(z.shape[1]),
    }


def _of_kind(kind: Covariance, matrix: Floats) -> Floats | float:
    if kind.has_matrices:
        return matrix
    return np.diag(matrix) if kind is Covariance.DIAGONAL else np.trace(matrix) / len(matrix)


def gaussian_starts(
    packing: Packing, kind: StartKind, z: Floats, weights: Floats, rng: np.random.Generator
) -> Iterator[Floats]:
    roots, k = _roots(z, weights), packing.components

    @functools.cache
    def view(metric: Metric) -> _View:
        root = roots[metric]
        return _View(np.ascontiguousarray(np.linalg.inv(root).T @ z.T), _of_kind(packing.kind, root.T @ root))

    for metric, recipe, softness in itertools.cycle(RECIPES[kind]):
        points, covariance = view(metric)
        if recipe.swaps is None:
            chosen = random_rows(weights, rng)[np.arange(k) % len(z)]
            yield packing.pack(np.ones(k), z[chosen], covariance * softness)
        else:
            centres, _, spread = kmeans(points, weights, k, rng.random(k + recipe.swaps * k), recipe.rounds)
            size = softness * spread / packing.d + _LEAST_SPREAD
            yield packing.pack(np.ones(k), centres @ roots[metric], covariance * size)
