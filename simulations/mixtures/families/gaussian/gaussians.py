"""The Gaussian family, put together from its coordinates, packing, steps, starts and tests of collapse."""

from collections.abc import Iterator

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.rows import Data, Rows
from simulations.mixtures.families.bound_sweep import make_units
from simulations.mixtures.families.family import Family, GivenStart, with_share
from simulations.mixtures.families.gaussian import collapse
from simulations.mixtures.families.gaussian.coordinates import Coordinates
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.packing import Packing, Parts
from simulations.mixtures.families.gaussian.prior import Prior, rows_needed
from simulations.mixtures.families.gaussian.starts import StartKind, Starts
from simulations.mixtures.families.gaussian.steps import GaussianScorer, GaussianSteps, make_scorer
from simulations.mixtures.kernels.gaussian_terms import TARGET, log_prior
from simulations.mixtures.kernels.sweeps import sweep_work

_LEAST_RUGGEDNESS, _PARAMETERS_PER_RUGGEDNESS = 0.25, 400
"""For variances alone. Matrices always get the full search."""
_FEW_COLUMNS, _LEAST_OVERLAP = 16, 0.1
"""Among many columns some have heavy tails. Giving up a distinct cluster for their outliers would raise the likelihood,
and spoil the fit."""
_SYMMETRY = 1e-8
"""A given precision matrix must be symmetric to this share of its largest entry."""


def work_per_row(kind: Covariance, components: int, d: int) -> float:
    per_column = {Covariance.FULL: d + 10, Covariance.TIED: 2, Covariance.DIAGONAL: 4, Covariance.SPHERICAL: 2}[kind]
    return sweep_work(d, components, per_column)


class Gaussians(Family):
    def __init__(self, kind: Covariance, components: int, coordinates: Coordinates, start_kind: StartKind) -> None:
        self.components = components
        self.coordinates = coordinates
        self.packing = Packing(kind, components, coordinates.floor)
        self.size = self.packing.size
        if not (kind.has_matrices and self.packing.d > 1):
            self.ruggedness = min(1.0, _LEAST_RUGGEDNESS + self.size / _PARAMETERS_PER_RUGGEDNESS)
        if kind.has_matrices and self.packing.d > _FEW_COLUMNS:
            self.least_overlap = _LEAST_OVERLAP
        self._kind = kind
        self._start_kind = start_kind
        self._starts: Starts | None = None
        self._prior: Prior | None = None

    def fit_pilot(self, sample: Rows, rng: np.random.Generator) -> None:
        """The starts and the prior both come of it. Without it there is no prior."""
        points = np.ascontiguousarray(self.coordinates.of(sample.x).T)
        self._starts = Starts(self.packing, points, sample.all_weights, rng)
        if self.packing.floor.all() or self._starts.has_spread:  # Or else no prior can make a covariance regular.
            self._prior = Prior(self._starts.within, rows_needed(self._kind, self.packing.d))

    def steps(self, rows: Rows) -> GaussianSteps:
        return GaussianSteps(self.packing, self.coordinates, self._prior.target if self._prior else None, rows)

    def scorer(self, theta: Floats) -> GaussianScorer:
        units, factor = make_units(self.coordinates.centre, self.coordinates.scale), self.packing.factor(theta)
        return make_scorer(self._kind, units, theta, self.components, factor, -self.coordinates.log_volume)

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Floats]:
        if self._starts is None:
            raise RuntimeError("The starts need a pilot fit.")
        return self._starts.of_kind(self._start_kind)

    def with_prior_renewed(self, theta: Floats, rows: Rows) -> Floats | None:
        if self._prior is None:
            return None
        weights = np.ones(1) if self._kind.is_shared else self.packing.weights(theta)
        strengths = self._prior.new_strengths(weights, self.packing.strengths(theta), rows)
        if strengths is None:
            return None
        renewed = theta.copy()
        self.packing.strengths(renewed)[:] = strengths
        return renewed

    def log_prior(self, theta: Floats, factor: Floats) -> float:
        if self._prior is None:
            return 0.0
        constants = np.zeros((TARGET + 1, self.packing.d))
        constants[TARGET] = self._prior.target
        return log_prior(theta, self.components, constants, factor, constants, constants)

    def given_start(self, weights: Floats | None, means: Floats | None, precisions: Floats | None) -> GivenStart:
        """From values in the data's units and scikit-learn's shapes."""
        packing = self.packing
        centres = None if means is None else self.coordinates.of(means)
        covariances = None
        if precisions is not None:
            unit = self._kind.unit(self.coordinates.scale)
            covariances = _inverse(self._kind, self._kind.stacked(precisions, packing.d) * unit)

        def filled_from(theta: Floats) -> Floats:
            if weights is None and centres is None and covariances is None:
                return theta
            drawn = packing.unpack(theta)
            return packing.pack(
                drawn.weights if weights is None else weights,
                drawn.means if centres is None else centres,
                drawn.covariances if covariances is None else covariances,
            )

        if weights is None or centres is None or covariances is None:
            has_values = any(given is not None for given in (weights, centres, covariances))
            return GivenStart(None, filled_from, has_values, fixes_components=centres is not None)
        return GivenStart(packing.pack(weights, centres, covariances), filled_from, has_values=True)

    def collapsed(self, parts: Parts) -> Indices:
        return collapse.collapsed(self._kind, self.coordinates, parts)

    def is_flawed(self, theta: Floats, sample: Rows) -> bool:
        """Whether a component has collapsed, other than on a point mass."""
        if self.coordinates.is_rounded.all():
            return False
        parts = self.packing.unpack(theta)
        collapsed = self.collapsed(parts)
        if not len(collapsed):
            return False
        if self._kind.is_shared or not collapse.are_points(self._kind, self.coordinates, parts.covariances[collapsed]):
            return True
        z = self.coordinates.of(sample.x)
        return not all(collapse.is_point_mass(mean, z, sample.all_weights) for mean in parts.means[collapsed])

    def reseed(self, theta: Floats, dropped: int, rows: Rows, share: float) -> Floats:
        weights, means, covariances = self.packing.unpack(theta)
        means[dropped] = self.coordinates.of(rows.all_weights @ rows.x / rows.total_weight)
        if not self._kind.is_shared:
            covariances[dropped] = np.tensordot(weights, covariances, 1)
        return self.packing.pack(with_share(weights, dropped, share), means, covariances)

    def split(self, theta: Floats, kept: int, dropped: int, row: Data) -> Floats:
        weights, means, covariances = self.packing.unpack(theta)
        offset = (self.coordinates.of(row[0]) - means[kept]) / 2
        means[dropped], means[kept] = means[kept] + offset, means[kept] - offset
        weights[[kept, dropped]] = weights[kept] / 2
        if not self._kind.is_shared:
            covariances[dropped] = covariances[kept]
        return self.packing.pack(weights, means, covariances)


def _inverse(kind: Covariance, precisions: Floats) -> Floats:
    mistake = ValueError("precisions_init must be symmetric and positive definite.")
    if not kind.has_matrices:
        if precisions.min() <= 0:
            raise mistake
        return 1 / precisions
    is_symmetric = np.allclose(precisions, precisions.mT, atol=_SYMMETRY * precisions.max())
    if not is_symmetric or np.linalg.eigvalsh(precisions).min() <= 0:
        raise mistake
    inverse = np.linalg.inv(precisions)
    return (inverse + inverse.mT) / 2
