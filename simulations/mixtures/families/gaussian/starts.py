"""Gaussian starts: k-means under several metrics, none of which depends on the units; and rows drawn at random.

Each start has the centres for its means and one shared covariance, from which the first step finds the rest. Only the
whitened metric takes a matrix of the columns, so with variances alone, time and memory are linear in them.
"""

import enum
import functools
import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from simulations.arrays import Floats
from simulations.mixtures.families.family import RANDOM_ROWS, Recipe, random_rows
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.packing import Packing
from simulations.mixtures.families.gaussian.prior import rows_needed
from simulations.mixtures.kernels.kmeans import Clusters, kmeans

StartKind = Literal["auto", "kmeans", "k-means++", "random", "random_from_data"]

_LEAST_VARIANCE, _LEAST_EIGENVALUE_SHARE, _LEAST_SPREAD, _NOT_ZERO = 1e-8, 1e-12, 1e-14, 1e-300
"""These keep a metric and a start's covariance invertible."""
_MOST_WHITENED_FOR_VARIANCES = 16
"""Columns."""


class Metric(enum.Enum):
    SCALED = enum.auto()
    """Each column over its overall deviation."""
    WHITENED = enum.auto()
    """Without the overall correlations either. Where the rows are too few to show those, it is POOLED."""
    LOCAL = enum.auto()
    """Each column over the spread that the gaps between its values suggest."""
    POOLED = enum.auto()
    """Each column over its deviation within the pilot's clusters."""


class GaussianRecipe(NamedTuple):
    metric: Metric
    centres: Recipe
    softness: float = 0.2
    """The shared covariance, as a share of the spread."""


_SEEDS_ALONE, _CAREFUL = Recipe(swaps=0), Recipe(swaps=3, rounds=3)
_SHARP_ROWS = GaussianRecipe(Metric.SCALED, RANDOM_ROWS, softness=0.05)

RECIPES: dict[StartKind, list[GaussianRecipe]] = {
    "auto": [
        GaussianRecipe(Metric.SCALED, _CAREFUL),
        GaussianRecipe(Metric.LOCAL, _CAREFUL),
        GaussianRecipe(Metric.POOLED, _CAREFUL),
        GaussianRecipe(Metric.WHITENED, Recipe(swaps=2, rounds=3)),
        GaussianRecipe(Metric.SCALED, _SEEDS_ALONE),
        GaussianRecipe(Metric.WHITENED, RANDOM_ROWS, softness=0.3),
        GaussianRecipe(Metric.WHITENED, _SEEDS_ALONE),
        _SHARP_ROWS,
    ],
    "kmeans": [
        GaussianRecipe(Metric.POOLED, Recipe(swaps=3, rounds=10)),
        GaussianRecipe(Metric.WHITENED, Recipe(swaps=2, rounds=10)),
        GaussianRecipe(Metric.SCALED, Recipe(swaps=0, rounds=10)),
    ],
    "k-means++": [GaussianRecipe(Metric.SCALED, Recipe(swaps=2)), GaussianRecipe(Metric.WHITENED, _SEEDS_ALONE)],
    "random": [GaussianRecipe(Metric.WHITENED, RANDOM_ROWS, softness=1.0)],
    "random_from_data": [_SHARP_ROWS],
}
"""For each `init_params`, the recipes that take turns."""


class _View(NamedTuple):
    """The sample under one metric, as `kmeans` takes it."""

    points: Floats
    metric: Floats
    covariance: Floats | float
    """Of a cluster that is round under the metric."""
    back: Floats | None = None
    """The matrix that takes a point back to the fit's coordinates, unless it is in them."""


class _Pilot(NamedTuple):
    variances: Floats
    loss: float
    """Twice the negative log-likelihood of a row, but for a constant."""


class Starts:
    """It begins with a pilot fit: the best of a few k-means, as judged by one shared diagonal covariance."""

    def __init__(self, packing: Packing, points: Floats, weights: Floats, rng: np.random.Generator) -> None:
        """`points` has a row for each column of the sample."""
        self._packing = packing
        self._points = points
        self._weights = weights
        self._shares = weights / weights.sum()
        self._rng = rng
        self._views: dict[Metric, _View] = {}
        self._unused: dict[tuple[Metric, Recipe], Clusters] = {}
        """The pilot's clusters, which serve as starts too."""
        self.within = self._overall = self._variances_about(np.einsum("ji,i->j", points, self._shares)[:, None])
        """The variance of each column within the pilot's clusters."""
        least_loss = np.inf
        for metric in (Metric.SCALED, Metric.LOCAL, Metric.POOLED) if packing.components > 1 else ():
            clusters = self._unused[metric, _CAREFUL] = self._cluster(metric, _CAREFUL)
            pilot = self._pilot(clusters)
            if pilot.loss < least_loss:
                self.within, least_loss = pilot
        self._views.pop(Metric.POOLED, None)

    @property
    def has_spread(self) -> bool:
        """Whether every column varies within the pilot's clusters."""
        return bool(self.within.min() > 2 * _LEAST_VARIANCE)

    def _variances_about(self, centres: Floats) -> Floats:
        deviations = self._points - centres
        return np.einsum("ji,ji,i->j", deviations, deviations, self._shares) + self._packing.floor + _LEAST_VARIANCE

    def _pilot(self, clusters: Clusters) -> _Pilot:
        variances = self._variances_about(clusters.centres.T[:, clusters.labels])
        if self._packing.kind is Covariance.SPHERICAL:
            variances[:] = variances.mean()
        entropy = special.entr(np.bincount(clusters.labels, self._shares)).sum()
        return _Pilot(variances, np.log(variances).sum() + 2 * entropy)

    def _of_kind(self, variances: Floats) -> Floats | float:
        kind = self._packing.kind
        if kind.has_matrices:
            return np.diag(variances)
        return variances if kind is Covariance.DIAGONAL else float(variances.mean())

    @functools.cached_property
    def _can_whiten(self) -> bool:
        d, count = self._points.shape
        is_affordable = self._packing.kind.has_matrices or d <= _MOST_WHITENED_FOR_VARIANCES
        return is_affordable and count >= rows_needed(Covariance.FULL, d)

    def _whitened(self) -> _View:
        deviations = (self._points - self._points @ self._shares[:, None]) * np.sqrt(self._shares)
        spread = np.sqrt(self._overall)
        values, vectors = np.linalg.eigh(deviations @ deviations.T / np.outer(spread, spread))
        roots = np.sqrt(np.maximum(values, _LEAST_EIGENVALUE_SHARE * values[-1] + _NOT_ZERO))
        back = roots[:, None] * vectors.T * spread
        covariance = back.T @ back if self._packing.kind.has_matrices else self._of_kind((back**2).sum(axis=0))
        points = np.ascontiguousarray((vectors.T / spread / roots[:, None]) @ self._points)
        return _View(points, np.ones(len(spread)), covariance, back)

    def _view(self, metric: Metric) -> _View:
        if metric not in self._views:
            if metric is Metric.WHITENED and self._can_whiten:
                self._views[metric] = self._whitened()
            else:
                by_metric = {Metric.SCALED: self._overall, Metric.LOCAL: np.ones(len(self._points))}
                variances = by_metric.get(metric, self.within)
                self._views[metric] = _View(self._points, 1 / variances, self._of_kind(variances))
        return self._views[metric]

    def _cluster(self, metric: Metric, recipe: Recipe) -> Clusters:
        view, k = self._view(metric), self._packing.components
        uniforms = self._rng.random(k * (1 + (recipe.swaps or 0)))
        return kmeans(view.points, view.metric, self._weights, k, uniforms, recipe.rounds)

    def of_kind(self, kind: StartKind) -> Iterator[Floats]:
        packing, k = self._packing, self._packing.components
        for metric, recipe, softness in itertools.cycle(RECIPES[kind]):
            view = self._view(metric)
            if recipe.swaps is None:
                chosen = random_rows(self._weights, self._rng)[np.arange(k) % len(self._weights)]
                yield packing.pack(np.ones(k), self._points.T[chosen], view.covariance * softness)
                continue
            if (metric, recipe) in self._unused:
                centres, _, spread = self._unused.pop((metric, recipe))
            else:
                centres, _, spread = self._cluster(metric, recipe)
            size = softness * spread / packing.d + _LEAST_SPREAD
            yield packing.pack(
                np.ones(k), centres if view.back is None else centres @ view.back, view.covariance * size
            )
