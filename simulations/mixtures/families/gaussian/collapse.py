"""Components that have shrunk onto a point or a plane, where the likelihood is unbounded."""

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.mixtures.families.gaussian.coordinates import FLOOR, Coordinates
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.packing import Parts

_REGULARISING = 1e-3
"""A floor above this is meant to bind, and a component that rests on it has not collapsed."""
_ON_THE_FLOOR = 1.01
"""A variance under this many floors lies on the floor."""
_NEIGHBOURS = 4
_HEAVIER, _SPARE_ROWS, _FARTHER = 3, 6, 3
"""A point mass weighs three times its neighbours and six rows more, or lies thrice as far off as they lie apart."""


def _flat_directions(kind: Covariance, covariances: Floats, floor: Floats) -> Indices:
    """For each stacked covariance, the number of directions in which it lies on the floor."""
    if kind.has_matrices:
        return (np.linalg.eigvalsh(covariances / np.sqrt(np.outer(floor, floor))) < _ON_THE_FLOOR).sum(axis=1)
    return (covariances[:, 0] < _ON_THE_FLOOR * floor).sum(axis=1)


def collapsed(kind: Covariance, coordinates: Coordinates, parts: Parts) -> Indices:
    """The components that are flatter than the mixture as a whole, whose flat directions are the data's own.

    Resting on a column's rounding does not count.
    """
    if coordinates.is_rounded.all():
        return np.empty(0, dtype=np.intp)
    floor = np.where(coordinates.is_rounded, FLOOR, np.clip(coordinates.floor, FLOOR, _REGULARISING))
    flat = _flat_directions(kind, parts.covariances, floor)
    if not flat.any():
        return np.flatnonzero(flat)
    return np.flatnonzero(flat > _flat_directions(kind, _total_covariance(kind, parts)[None], floor))


def are_points(kind: Covariance, coordinates: Coordinates, covariances: Floats) -> bool:
    """Whether they lie on the floor in every direction."""
    floor = np.maximum(coordinates.floor, FLOOR)
    return bool(np.all(_flat_directions(kind, covariances, floor) == len(floor)))


def _total_covariance(kind: Covariance, parts: Parts) -> Floats:
    weights, means, covariances = parts
    inside = np.tensordot(weights, np.broadcast_to(covariances, (len(weights), *covariances.shape[1:])), 1)
    offsets = (means - weights @ means) * np.sqrt(weights)[:, None]
    if kind.has_matrices:
        return inside + offsets.T @ offsets
    between = (offsets**2).sum(axis=0)
    return inside + (between.mean() if kind is Covariance.SPHERICAL else between)


def is_point_mass(point: Floats, z: Floats, weights: Floats) -> bool:
    """A real point mass outweighs its neighbours or lies far from them. A tie in rounded data does neither."""
    if len(z) <= _NEIGHBOURS:
        return True
    distances = np.linalg.norm(z - point, axis=1)
    own, *neighbours = np.argsort(distances)[: _NEIGHBOURS + 1]
    one_row = min(1, weights[[own, *neighbours]].min())
    is_heavy = weights[own] >= _HEAVIER * np.median(weights[neighbours]) + _SPARE_ROWS * one_row
    nearest, farthest = distances[neighbours[0]], distances[neighbours[-1]]
    return bool(is_heavy or nearest > _FARTHER * (farthest - nearest) > 0)
