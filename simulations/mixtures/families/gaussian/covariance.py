"""The four kinds of covariance.

Inside the family, covariances and their kin are *stacked*: an array of shape (count, d, d) for matrices, or
(count, 1, d) for variances, where the count is 1 if all components share one.
"""

import enum

import numpy as np

from simulations.arrays import Floats


class Covariance(enum.Enum):
    """The values are scikit-learn's names."""

    FULL = "full"
    TIED = "tied"
    DIAGONAL = "diag"
    SPHERICAL = "spherical"

    def __init__(self, name: str) -> None:
        self.has_matrices = name in ("full", "tied")
        self.is_shared = name == "tied"

    def stacked_shape(self, components: int, d: int) -> tuple[int, int, int]:
        return 1 if self.is_shared else components, d if self.has_matrices else 1, d

    def public_shape(self, components: int, d: int) -> tuple[int, ...]:
        """As in scikit-learn."""
        return self.public(np.broadcast_to(0.0, self.stacked_shape(components, d))).shape

    def public(self, stacked: Floats) -> Floats:
        """A view in scikit-learn's shape."""
        match self:
            case Covariance.FULL:
                return stacked
            case Covariance.TIED:
                return stacked[0]
            case Covariance.DIAGONAL:
                return stacked[:, 0]
            case Covariance.SPHERICAL:
                return stacked[:, 0, 0]

    def stacked(self, public: Floats, d: int) -> Floats:
        if self.has_matrices:
            return np.reshape(public, (-1, d, d))
        return np.reshape(public, (len(public), 1, -1)) * np.ones(d)

    def unit(self, scale: Floats) -> Floats:
        """What a stacked covariance is multiplied by when the columns are."""
        return np.outer(scale, scale) if self.has_matrices else scale**2

    def free_parameters(self, components: int, d: int) -> int:
        if self is Covariance.SPHERICAL:
            return components
        each = d * (d + 1) // 2 if self.has_matrices else d
        return each if self.is_shared else components * each


def upper_factor(factor: Floats) -> Floats:
    """For a stack of F, the upper triangular U with UUᵀ = FFᵀ, by QR with the rows and columns reversed."""
    upper = np.linalg.qr(factor[:, ::-1].mT).R.mT[:, ::-1, ::-1]
    return np.ascontiguousarray(upper * np.sign(np.diagonal(upper, axis1=1, axis2=2))[:, None])
