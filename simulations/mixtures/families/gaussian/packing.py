"""Gaussian parameters as one flat vector, and the floor under their covariances."""

import math
from typing import NamedTuple

import numpy as np

from simulations.arrays import Floats
from simulations.em.driver import OutsideModel
from simulations.mixtures.families.gaussian.covariance import Covariance, upper_factor
from simulations.mixtures.kernels.gaussian_terms import factorise_matrices, factorise_variances, scratch_shape
from simulations.mixtures.kernels.strides import Preparation

_NEGATIVE_SHARE, _NEGATIVE_FLOORS = 1e-3, 1e3
"""An eigenvalue is too negative to be rounding below this share of the largest, and this many floors."""
_RIDGES = (0, 1e-14, 1e-12, 1e-10)
"""Beside a very large variance the floor is lost to rounding, and the diagonal grows by these shares instead."""


class Parts(NamedTuple):
    weights: Floats
    means: Floats
    covariances: Floats
    """Stacked."""


class Packing:
    """theta is the square roots of the weights, so that any real values will do; the means; the covariances; and
    the strength of the prior on each covariance."""

    def __init__(self, kind: Covariance, components: int, floor: Floats) -> None:
        self.kind = kind
        self.components = components
        self.floor = floor
        self.d = len(floor)
        self.shape = kind.stacked_shape(components, self.d)
        self._first_covariance = components * (self.d + 1)
        self._first_strength = self._first_covariance + math.prod(self.shape)
        self.size = self._first_strength + self.shape[0]
        self.factorise: Preparation = factorise_matrices if kind.has_matrices else factorise_variances
        self._scratch = np.empty(scratch_shape(1, *self.shape[1:]))

    def pack(self, weights: Floats, means: Floats, covariances: Floats | float) -> Floats:
        """With no prior."""
        theta = np.zeros(self.size)
        theta[: self.components], theta[self.components : self._first_covariance] = np.sqrt(weights), means.ravel()
        self._covariances(theta)[:] = covariances
        return theta

    def weights(self, theta: Floats) -> Floats:
        squares = theta[: self.components] ** 2
        return squares / squares.sum()

    def strengths(self, theta: Floats) -> Floats:
        """A view."""
        return theta[self._first_strength :]

    def unpack(self, theta: Floats) -> Parts:
        """Copies, with the covariances raised to the floor."""
        means = theta[self.components : self._first_covariance]
        covariances = self._covariances(theta)
        if not self.kind.has_matrices:
            covariances = np.maximum(covariances, self.floor)
        elif not self._try_factor(theta, self.floor, np.empty(self.shape)):
            covariances = self._lifted(covariances, np.empty(self.shape))
        return Parts(self.weights(theta), means.reshape(self.components, self.d).copy(), covariances.copy())

    def factor(self, theta: Floats) -> Floats:
        """The factor of the covariances as `unpack` gives them. Raises `OutsideModel` if they are none at all."""
        factor = np.empty(self.shape)
        self.fill_factor(theta, factor)
        return factor

    def fill_factor(self, theta: Floats, factor: Floats) -> bool:
        """Returns whether a matrix had to be lifted to the floor."""
        if self._try_factor(theta, self.floor, factor):
            return False
        self._lifted(self._covariances(theta), factor)
        return True

    def _try_factor(self, theta: Floats, floor: Floats, factor: Floats) -> bool:
        return not math.isnan(self.factorise(theta, self.components, floor[None], factor, self._scratch, self._scratch))

    def _covariances(self, theta: Floats) -> Floats:
        return theta[self._first_covariance : self._first_strength].reshape(self.shape)

    def _lifted(self, covariances: Floats, factor: Floats) -> Floats:
        """The matrices with their eigenvalues clipped at the floor. It fills `factor` for them.

        That is the exact M-step under the floor as a constraint, so the objective still rises.
        """
        if self.kind.has_matrices and self.floor.all() and np.isfinite(covariances).all():
            floors = np.sqrt(np.outer(self.floor, self.floor))
            values, vectors = np.linalg.eigh(covariances / floors)
            if np.all(values[:, 0] >= -_NEGATIVE_SHARE * abs(values[:, -1]) - _NEGATIVE_FLOORS):
                lift = (vectors * np.maximum(1 - values, 0)[:, None]) @ vectors.mT
                lifted = covariances + (lift + lift.mT) / 2 * floors
                for ridge in _RIDGES:
                    lifted *= 1 + ridge * np.eye(self.d)
                    theta = np.concatenate([np.zeros(self._first_covariance), lifted.ravel()])
                    if self._try_factor(theta, np.zeros(self.d), factor):
                        if not ridge:
                            is_flat = values[:, 0] < 1
                            factor[is_flat] = self._factor_on_the_floor(values[is_flat], vectors[is_flat])
                        return lifted
        raise OutsideModel("A covariance is not positive definite.")

    def _factor_on_the_floor(self, values: Floats, vectors: Floats) -> Floats:
        """From the eigenvalues and eigenvectors in units of the floor.

        A lifted matrix holds the floor to only a few digits, and the objective would jitter by the rest.
        """
        return upper_factor(vectors / np.sqrt(np.maximum(values, 1))[:, None] / np.sqrt(self.floor)[:, None])
