"""The Gaussian family, in coordinates where each column's clusters have a spread near 1."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulations.mixtures.data.rows import Rows
from simulations.mixtures.families.bound_sweep import Sweep, log_likelihood, make_units
from simulations.mixtures.families.family import Steps
from simulations.mixtures.kernels import gaussian as kernels
from simulations.mixtures.kernels.gaussian import DIAGONAL, FULL, MAX_CANCELLATION, SPHERICAL, TIED
from simulations.mixtures.kernels.kmeans import kmeans
from simulations.mixtures.kernels.sweeps import LINEAR
from simulations.mixtures.kernels.tiles import POSTERIORS, SCORES

KINDS = {"full": FULL, "tied": TIED, "diag": DIAGONAL, "spherical": SPHERICAL}

FLOOR = 1e-8
"""The least variance in any direction, as a share of the squared local scale."""
_REGULARISING = 1e-3
"""A floor above this is meant to bind, and a component that rests on it has not collapsed."""


def work_per_row(kind: int, components: int, d: int) -> float:
    return 60 + 4 * d + components * (30 + (d * d + 10 * d, 2 * d, 4 * d, 2 * d)[kind])


def local_scale(sample: Any) -> Any:
    """For each column, about the spread within its clusters however far apart they lie; 0 if it is constant.

    A typical gap between neighbouring distinct values, times their number, measures the width that the values fill.
    """
    ordered = np.sort(sample, axis=0)
    gaps = np.diff(ordered, axis=0)
    distinct = (gaps > 0).sum(axis=0)
    if not distinct.any():
        return np.zeros(sample.shape[1])
    columns, width = np.arange(sample.shape[1]), ordered[-1] - ordered[0]
    typical = np.sort(gaps, axis=0)[np.minimum(len(gaps) - distinct + distinct // 4, len(gaps) - 1), columns]
    # Values that differ by rounding alone must not drag the scale down to nothing.
    bulk = ordered[len(ordered) * 9 // 10] - ordered[len(ordered) // 10]
    return np.clip(typical * distinct, np.maximum(1e-6 * bulk, 1e-40 * width), width)


@dataclass(frozen=True)
class Scorer:
    """Gives the scores, posteriors or labels of a piece."""

    sweep: Sweep
    shared: Sweep | None
    """A sweep for the part of the score that a tied form leaves out."""
    constant: float

    def __call__(self, piece: Any, wanted: int = SCORES) -> Any:
        values = self.sweep.per_row(piece, wanted)
        if wanted != SCORES:
            return values
        return values + self.constant + (self.shared.per_row(piece, SCORES) if self.shared else 0)


def _one_component(units: Any, factor: Any) -> tuple[Sweep, tuple[int, int]]:
    """The sweep for −½‖Uᵀz‖², and the shape of its sums."""
    d = factor.shape[-1]
    form, terms, shape = kernels.make_terms(np.r_[1.0, np.zeros(d)], 1, FULL, factor, False)
    terms[0, d] = 0
    return Sweep(units, terms, 1, form), shape


def make_scorer(kind: int, centre: Any, scale: Any, theta: Any, components: int, factor: Any) -> Scorer:
    """`theta` need hold only the weights and the means."""
    units = make_units(centre, scale)
    form, terms, _ = kernels.make_terms(theta, components, kind, factor, True)
    shared = _one_component(units, factor)[0] if form == LINEAR else None
    return Scorer(Sweep(units, terms, components, form), shared, -float(np.log(scale).sum()))


class Gaussians:
    seeks_outliers = True

    def __init__(self, kind: int, components: int, sample: Any, least_variance: float | None, starts: str) -> None:
        """`sample` sets the coordinates. `least_variance` is in the data's units, or None to follow the local scale."""
        self.kind, self.components, self.d, self.kinds_of_start = kind, components, sample.shape[1], starts
        self.centre, scale = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2], local_scale(sample)
        if not np.all((scale < 1e150) & ((scale > 1e-150) | (scale == 0))):
            raise ValueError("X has a column whose spread is beyond 1e±150, so its variance is no double: rescale it.")
        self.scale = np.where(
            scale > 0, scale, np.where(self.centre != 0, np.clip(1e-8 * abs(self.centre), 1e-100, 1e100), 1)
        )
        if kind == SPHERICAL:
            self.scale[:] = np.median(scale[scale > 0] if scale.any() else self.scale)
        self.floor = np.full(self.d, FLOOR) if least_variance is None else least_variance / self.scale**2
        self.units = make_units(self.centre, self.scale)
        self.shape = (1 if kind == TIED else components, self.d if kind <= TIED else 1, self.d)
        self.size = components * (self.d + 1) + math.prod(self.shape)
        self.ruggedness = 1.0 if kind <= TIED and self.d > 1 else min(1.0, 0.25 + self.size / 400)
        self.work = work_per_row(kind, components, self.d)

    def pack(self, weights: Any, means: Any, covariances: Any) -> Any:
        return np.concatenate([np.sqrt(weights), means.ravel(), np.broadcast_to(covariances, self.shape).ravel()])

    def unpack(self, theta: Any) -> tuple[Any, Any, Any]:
        """The weights, and views of the means and covariances."""
        k, end = self.components, self.components * (self.d + 1)
        return (
            theta[:k] ** 2 / (theta[:k] @ theta[:k]),
            theta[k:end].reshape(k, self.d),
            theta[end:].reshape(self.shape),
        )

    def factor(self, theta: Any) -> Any | None:
        """Raises the covariances to the floor, in place. None if they are no covariances at all.

        Clipping eigenvalues is the exact M-step under the floor as a constraint, so the objective still rises.
        """
        factor = np.empty(self.shape)
        if kernels.factorise(theta, self.components, self.kind, self.floor, factor):
            return factor
        if self.kind > TIED or not self.floor.all() or not np.isfinite(theta).all():
            return None
        covariances, floors = self.unpack(theta)[2], np.sqrt(np.outer(self.floor, self.floor))
        values, vectors = np.linalg.eigh(covariances / floors)
        if np.any(values[:, 0] < -1e-3 * abs(values[:, -1]) - 1e3):
            return None
        lift = (vectors * np.maximum(1 - values, 0)[:, None]) @ vectors.transpose(0, 2, 1)
        covariances += (lift + lift.transpose(0, 2, 1)) / 2 * floors
        # Beside a very large variance the floor is lost to rounding, and the diagonal has to give way instead.
        for ridge in (0, 1e-14, 1e-12, 1e-10):
            covariances *= 1 + ridge * np.eye(self.d)
            if kernels.factorise(theta, self.components, self.kind, np.zeros(self.d), factor):
                return factor
        return None

    def scatter(self, rows: Rows) -> Any:
        """Σ weight·zzᵀ"""
        sweep, shape = _one_component(self.units, np.eye(self.d)[None])
        upper = np.triu(rows.add_up(sweep.add, shape)[1 : self.d + 1, : self.d])
        return upper + np.triu(upper, 1).T

    def steps(self, rows: Rows) -> Steps:
        kind, components, total = self.kind, self.components, rows.total_weight
        scatter = self.scatter(rows) if kind == TIED else np.empty((self.d, 0))
        constant = -total * float(np.log(self.scale).sum())

        def expect(theta: Any) -> tuple[float, Any]:
            factor = self.factor(theta)
            if factor is None:
                return -math.inf, None
            shared, size = kernels.shared_distance(factor[0], scatter) if kind == TIED else (0.0, 0.0)
            form, terms, shape = kernels.make_terms(theta, components, kind, factor, size < MAX_CANCELLATION * total)
            stats = rows.add_up(Sweep(self.units, terms, components, form).add, shape)
            return log_likelihood(stats) + constant - (shared / 2 if form == LINEAR else 0), (theta, form, stats)

        return Steps(expect, lambda sums: kernels.maximise(sums[0], components, kind, sums[1], sums[2], scatter))

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Any]:
        """k-means under several metrics, none of which depends on the units; and rows drawn at random.

        Each start has the centres for its means and one shared covariance, from which the first step finds the rest.
        """
        z, weights, k = (sample.x - self.centre) / self.scale, np.array(sample.weights), self.components
        deviations = (z - weights @ z / weights.sum()) * np.sqrt(weights / weights.sum())[:, None]
        covariance = deviations.T @ deviations
        variances = np.diag(covariance) + 1e-8
        values, vectors = np.linalg.eigh(covariance / np.sqrt(np.outer(variances, variances)))
        roots = {
            "scaled": np.diag(np.sqrt(variances)),
            "whitened": np.sqrt(np.maximum(values, 1e-12 * values[-1] + 1e-300))[:, None]
            * vectors.T
            * np.sqrt(variances),
            "local": np.eye(self.d),
        }

        @functools.cache
        def view(metric: str) -> tuple[Any, Any]:
            shape = roots[metric].T @ roots[metric]
            shape = (
                shape if self.kind <= TIED else np.diag(shape) if self.kind == DIAGONAL else np.trace(shape) / self.d
            )
            return np.ascontiguousarray(np.linalg.inv(roots[metric]).T @ z.T), shape

        for metric, swaps, rounds, softness in itertools.cycle(RECIPES[self.kinds_of_start]):
            points, shape = view(metric)
            if swaps < 0:
                chosen = np.argsort(rng.exponential(size=len(z)) / weights)[np.arange(k) % len(z)]
                yield self.pack(np.ones(k), z[chosen], shape * softness)
            else:
                centres, _, spread = kmeans(points, weights, k, rng.random(k + swaps * k), rounds)
                yield self.pack(np.ones(k), centres @ roots[metric], shape * (softness * spread / self.d + 1e-14))

    def flat_directions(self, theta: Any) -> Any:
        """For each covariance, the number of directions in which it lies on the floor."""
        covariances, floor = self.unpack(theta)[2], np.clip(self.floor, FLOOR, _REGULARISING)
        if self.kind > TIED:
            return (covariances[:, 0] < 1.01 * floor).sum(axis=1)
        return (np.linalg.eigvalsh(covariances / np.sqrt(np.outer(floor, floor))) < 1.01).sum(axis=1)

    def collapsed(self, theta: Any) -> Any:
        """The components that are flatter than the mixture as a whole, whose flat directions are the data's own."""
        flat = self.flat_directions(theta)
        if not flat.any():
            return np.flatnonzero(flat)
        weights, means, covariances = self.unpack(theta)
        offsets = (means - weights @ means) * np.sqrt(weights)[:, None]
        between = offsets.T @ offsets if self.kind <= TIED else (offsets**2).sum(axis=0)
        between = between.mean() if self.kind == SPHERICAL else between
        within = np.tensordot(weights, np.broadcast_to(covariances, (len(weights), *self.shape[1:])), 1)
        return np.flatnonzero(flat > self.flat_directions(self.pack(weights, means, within + between)))

    def is_flawed(self, theta: Any, sample: Rows) -> bool:
        """Whether a component has too few points for its parameters, or has collapsed other than on a point mass."""
        weights, means, _ = self.unpack(theta)
        needed = {FULL: 2 * (self.d + 1), TIED: 0}.get(self.kind, min(2 * (self.d + 1), 10))
        points = weights * sample.total_weight
        if points.min() < needed and sample.weights.min() < 1:  # A row of small weight is still a whole point.
            posteriors = functools.partial(self.scorer(theta), wanted=POSTERIORS)
            points = np.maximum(sample.weights, 1) @ sample.map(posteriors, (self.components,), float)
        if points.min() < needed:
            return True
        collapsed = self.collapsed(theta)
        if self.kind == TIED or not len(collapsed):
            return bool(len(collapsed))
        flat = self.flat_directions(theta)
        return not all(flat[k] == self.d and self._stands_out(means[k], sample) for k in collapsed)

    def _stands_out(self, point: Any, sample: Rows) -> bool:
        """A real point mass outweighs its neighbours or lies far from them. A tie in rounded data does neither."""
        distances = np.linalg.norm((sample.x - self.centre) / self.scale - point, axis=1)
        if len(nearest := np.argsort(distances)[:5]) < 5:
            return True
        weights, (_, first, *_, fourth) = sample.weights[nearest], distances[nearest]
        return bool(
            weights[0] >= 3 * np.median(weights[1:]) + 6 * min(1, weights.min()) or first > 3 * (fourth - first) > 0
        )

    def widen(self, theta: Any) -> Any:
        return theta

    def split(self, theta: Any, kept: int, dropped: int, row: Any) -> Any:
        weights, means, covariances = self.unpack(theta.copy())
        offset = ((row[0] - self.centre) / self.scale - means[kept]) / 2
        means[dropped], means[kept] = means[kept] + offset, means[kept] - offset
        weights[[kept, dropped]] = weights[kept] / 2
        covariances[dropped % len(covariances)] = covariances[kept % len(covariances)]
        return self.pack(weights, means, covariances)

    def scorer(self, theta: Any) -> Scorer:
        return make_scorer(self.kind, self.centre, self.scale, theta, self.components, self.factor(theta))


_RANDOM = ("whitened", -1, 0, 1.0)
RECIPES = {
    "auto": [
        ("scaled", 3, 3, 0.2),
        ("whitened", 2, 3, 0.2),
        ("local", 3, 3, 0.2),
        ("scaled", 0, 0, 0.2),
        ("whitened", -1, 0, 0.3),
        ("whitened", 0, 0, 0.2),
        ("scaled", -1, 0, 0.05),
    ],
    "kmeans": [("scaled", 3, 10, 0.2), ("whitened", 2, 10, 0.2), ("scaled", 0, 10, 0.2)],
    "k-means++": [("scaled", 2, 0, 0.2), ("whitened", 0, 0, 0.2)],
    "random": [_RANDOM],
    "random_from_data": [("scaled", -1, 0, 0.05)],
}
"""For each `init_params`, in turn: the metric; swaps per centre, or −1 for random rows; Lloyd's rounds; and the shared
covariance as a share of the spread."""
