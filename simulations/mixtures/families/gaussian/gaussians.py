"""The Gaussian family, put together from its coordinates, packing, steps, starts and tests of collapse."""

from collections.abc import Iterator

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Data, Rows
from simulations.mixtures.families.family import GivenStart, per_row
from simulations.mixtures.families.gaussian import collapse
from simulations.mixtures.families.gaussian.coordinates import Coordinates
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.packing import Packing
from simulations.mixtures.families.gaussian.starts import StartKind, gaussian_starts
from simulations.mixtures.families.gaussian.steps import GaussianScorer, GaussianSteps, make_scorer
from simulations.mixtures.kernels.layout import Wanted
from simulations.mixtures.kernels.sweeps import sweep_work

_LEAST_RUGGEDNESS, _PARAMETERS_PER_RUGGEDNESS = 0.25, 400
"""For variances alone. Matrices always get the full search."""
_SYMMETRY = 1e-8
"""A given precision matrix must be symmetric to this share of its largest entry."""


def work_per_row(kind: Covariance, components: int, d: int) -> float:
    per_column = {Covariance.FULL: d + 10, Covariance.TIED: 2, Covariance.DIAGONAL: 4, Covariance.SPHERICAL: 2}[kind]
    return sweep_work(d, components, per_column)


class Gaussians:
    seeks_outliers = True

    def __init__(self, kind: Covariance, components: int, coordinates: Coordinates, start_kind: StartKind) -> None:
        self.components = components
        self.coordinates = coordinates
        self.packing = Packing(kind, components, coordinates.floor)
        self.size = self.packing.size
        self.ruggedness = 1.0
        if not (kind.has_matrices and self.packing.d > 1):
            self.ruggedness = min(1.0, _LEAST_RUGGEDNESS + self.size / _PARAMETERS_PER_RUGGEDNESS)
        self._kind = kind
        self._start_kind = start_kind

    def steps(self, rows: Rows) -> GaussianSteps:
        return GaussianSteps(self.packing, self.coordinates, rows)

    def scorer(self, theta: Floats) -> GaussianScorer:
        return make_scorer(self._kind, self.coordinates, theta, self.components, self.packing.factor(theta))

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Floats]:
        return gaussian_starts(self.packing, self._start_kind, self.coordinates.of(sample.x), sample.all_weights, rng)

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
            return GivenStart(None, filled_from, fixes_components=centres is not None)
        return GivenStart(packing.pack(weights, centres, covariances), filled_from)

    def is_flawed(self, theta: Floats, sample: Rows) -> bool:
        """Whether a component has too few points for its parameters, or has collapsed other than on a point mass."""
        parts, d = self.packing.unpack(theta), self.packing.d
        needed, points = collapse.points_needed(self._kind, d), parts.weights * sample.total_weight
        if points.min() < needed and sample.all_weights.min() < 1:  # A row of small weight is still a whole point.
            points = np.maximum(sample.all_weights, 1) @ per_row(self.scorer(theta), sample, Wanted.POSTERIORS)
        if points.min() < needed:
            return True
        collapsed = collapse.collapsed(self.packing, parts)
        if not len(collapsed):
            return False
        if self._kind.is_shared or np.any(collapse.flat_directions(self.packing, parts.covariances)[collapsed] < d):
            return True
        z = self.coordinates.of(sample.x)
        return not all(collapse.is_point_mass(mean, z, sample.all_weights) for mean in parts.means[collapsed])

    def widen(self, theta: Floats) -> Floats:
        return theta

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
