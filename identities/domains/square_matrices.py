"""Domains of square matrices that have a property exactly."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from identities.annotations import Array
from identities.arithmetic.arrays import Exact
from identities.arithmetic.numbers import Undefined
from identities.domains.cells import Cell
from identities.domains.kinds import Domain
from identities.domains.points import Box, Reader, read_as_floats, read_exactly

LARGEST_EIGENVALUE = 1e6
"""Of a matrix with a `max_condition`. The smallest is its reciprocal."""

_LARGEST_FACTOR = 1e100
_LEAST_EIGENVALUE = 2.0**-44
"""As a share of the trace, for a matrix that is definite in doubles too."""
_NEGLIGIBLE_FACTOR = 1e-12
_EIGENVALUE_ERROR = 1e-14
"""What rounding may do to an eigenvalue, as a share of the largest and for each row."""
_SPARE = 4
"""The factor by which the largest eigenvalue stays inside its range."""
_SHIFT_DIGITS = 3
_TANGENT_GRID = 2.0**-30


def _mirrored(box: Box) -> Box:
    return np.where(np.tri(len(box), dtype=bool), box, box.T)


@dataclass(unsafe_hash=True, repr=False)
class Symmetric(Domain):
    """The lower triangle of the box, mirrored."""

    def used(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        return np.tri(shape[0], dtype=np.bool_)

    def build(self, box: Box, read: Reader) -> object:
        return read(_mirrored(box))

    def moved(self, value: Array, steps: Box) -> Array:
        return value + read_exactly(_mirrored(steps))

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        return value if np.all(value == value.T) and np.all(value.imag == 0) else None


@dataclass(unsafe_hash=True, repr=False)
class Hermitian(Domain):
    """The lower triangle of the box holds the real parts, and the upper one the imaginary parts."""

    def build(self, box: Box, read: Reader) -> object:
        upper = np.where(np.tri(len(box), dtype=bool), 0.0, box)
        return read(_mirrored(box)) + read(np.array(1j, dtype=object)) * read(upper - upper.T)

    def moved(self, value: Array, steps: Box) -> Array:
        return value + self.build(steps, read_exactly)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        return value + read_exactly(0j) if np.all(value == value.conj().T) else None


def _triangular_factor(box: Box) -> NDArray[np.float64]:
    """A 0 on the diagonal stands for 1."""
    lower = np.tril(box.astype(float))
    np.fill_diagonal(lower, [x or 1.0 for x in lower.diagonal()])
    return lower


@dataclass(unsafe_hash=True, repr=False)
class PositiveDefinite(Symmetric):
    """LLᵀ for a triangular L."""

    def build(self, box: Box, read: Reader) -> object:
        factor = read(_triangular_factor(box))
        return factor @ factor.T

    def in_doubles(self, box: Box) -> object:
        factor = box.astype(float)
        tamed = np.sign(factor) * np.clip(abs(factor), 1 / _LARGEST_FACTOR, _LARGEST_FACTOR)
        product = _mirrored(np.asarray(self.build(tamed, read_as_floats)))
        least = _LEAST_EIGENVALUE * np.trace(product)
        return product if np.all(np.linalg.eigvalsh(product) > least) else product + 2 * least * np.eye(len(box))

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        is_definite = not any(isinstance(x, Undefined) for x in np.linalg.cholesky(value).flat)
        return super().admit(value, cell) if is_definite else None


@dataclass(unsafe_hash=True, repr=False)
class WellConditioned(Symmetric):
    """LLᵀ + sI. L is scaled by a power of two, and s is 0 unless the eigenvalues need it."""

    max_condition: float = field(kw_only=True)

    def build(self, box: Box, read: Reader) -> object:
        if not box.size:
            return read(box)
        lower = self._scaled(_triangular_factor(box))
        eigenvalues = np.linalg.eigvalsh(lower @ lower.T)
        error = _EIGENVALUE_ERROR * len(box) * eigenvalues[-1]
        least, most = eigenvalues[0] - error, eigenvalues[-1] + error
        if self.max_condition < 1 + _NEGLIGIBLE_FACTOR**0.5:  # No shift in range is large enough.
            return read(_rounded_up(most) * np.eye(len(box)))
        shift = max(0, (most - self.max_condition * least) / (self.max_condition - 1), 1 / LARGEST_EIGENVALUE - least)
        factor = read(lower)
        return factor @ factor.T + read(_rounded_up(shift) * np.eye(len(box)))

    def _scaled(self, lower: NDArray[np.float64]) -> NDArray[np.float64]:
        """So that the largest eigenvalue lies in its range, even after the largest shift that it may need."""
        size = abs(lower).max()
        with np.errstate(under="ignore"):
            norm = np.linalg.norm(lower / size, 2)
            lower = np.where(abs(lower / size) < _NEGLIGIBLE_FACTOR, 0.0, lower)
        room = max(1 - 1 / self.max_condition, _NEGLIGIBLE_FACTOR**0.5)
        lowest, highest = _SPARE / LARGEST_EIGENVALUE, room * LARGEST_EIGENVALUE / _SPARE
        exponent = math.log2(size) + math.log2(norm)
        up, down = math.ceil(math.log2(lowest) / 2 - exponent), math.floor(math.log2(highest) / 2 - exponent)
        return np.ldexp(lower, min(max(0, up), down))

    def in_doubles(self, box: Box) -> object:
        return _mirrored(np.asarray(self.build(box, read_as_floats)))

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        if super().admit(value, cell) is None:
            return None
        if not value.size:
            return value
        eigenvalues, largest = np.linalg.eigvalsh(value), read_exactly(LARGEST_EIGENVALUE)
        least, most = eigenvalues[0], eigenvalues[-1]
        is_inside = least * largest >= 1 and most <= largest and most <= least * read_exactly(self.max_condition)
        return value if is_inside else None


def _rounded_up(x: float) -> float:
    """To a few digits, and by enough to cover the rounding in x."""
    return float(f"{x * (1 + 10.0 ** (1 - _SHIFT_DIGITS)):.{_SHIFT_DIGITS}g}")


def _rotation(lower: Box, read: Reader) -> Array:
    """Cayley's (I + S)⁻¹(I − S), which is rational if the skew-symmetric S is."""
    skew, unit = read(np.tril(lower, -1) - np.tril(lower, -1).T), read(np.eye(len(lower)))
    return np.linalg.solve(unit + skew, unit - skew)


@dataclass(unsafe_hash=True, repr=False)
class Orthogonal(Symmetric):
    """A rotation from the box below its diagonal, whose columns take the signs of the diagonal."""

    @property
    def is_rounded_in_doubles(self) -> bool:
        return True

    def build(self, box: Box, read: Reader) -> object:
        if not box.size:
            return read(box)
        coordinates = box.astype(float)
        tangents = np.round(coordinates / _TANGENT_GRID) * _TANGENT_GRID  # This keeps the fractions short.
        return _rotation(tangents, read) * read(np.where(coordinates.diagonal() < 0, -1.0, 1.0))

    def in_doubles(self, box: Box) -> object:
        rough = np.asarray(self.build(box, read_as_floats))
        return rough + rough @ (np.eye(len(box)) - rough.T @ rough) / 2

    def moved(self, value: Array, steps: Box) -> Array:
        return value @ _rotation(steps / 2, read_exactly)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        is_orthogonal = np.all(value.imag == 0) and np.all(value.T @ value == np.eye(len(value), dtype=int))
        return value if is_orthogonal else None
