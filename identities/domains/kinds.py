"""Domains. Each is a box of plain coordinates and a `build` that makes its premises hold exactly.

The same box serves drawing, searching and shrinking, and the same `build` runs on floats and on exact numbers.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy
from numpy.typing import NDArray

from identities.annotations import Array
from identities.arithmetic.arrays import Exact, entries
from identities.arithmetic.numbers import Undefined
from identities.domains.cells import Cell, DeclaredCell, Integers, Interval
from identities.domains.choices import Size, draw_box
from identities.domains.points import Box, Reader, read_as_floats, read_exactly
from identities.private.conjecture import Source

_SUM_DIGITS = 9
"""Probabilities that a user gives must sum to 1 to this many digits."""
_UNITS_IN_ONE = 2**53
_LARGEST_FACTOR = 1e100
_LEAST_EIGENVALUE = 2.0**-44
"""As a share of the trace, for a matrix that is definite in doubles too."""


@dataclass(unsafe_hash=True, repr=False)
class Domain(SearchStrategy[Any]):
    """The values that one argument may take. Make one with `real`, `integer`, `vector` and their kin.

    It is also a Hypothesis strategy, which gives plain numbers and NumPy arrays.
    """

    cell: DeclaredCell
    axes: tuple[Size, ...] = ()
    """The shape of the box."""
    text: str = field(default="", compare=False, kw_only=True)
    """The call that made it."""

    def __post_init__(self) -> None:
        super().__init__()

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Callable[[], "Domain"], tuple[()]]:
        """Without what Hypothesis has cached on it."""
        return functools.partial(type(self), **{part.name: getattr(self, part.name) for part in fields(self)}), ()

    def do_draw(self, data: Source) -> object:
        value = self.in_doubles(draw_box(data, self.cell, self.axes))
        return value.item() if isinstance(value, np.generic) else value

    @property
    def sizes(self) -> list[str]:
        """The names among its axes."""
        return [axis for axis in self.axes if isinstance(axis, str)]

    @property
    def ends(self) -> list[str]:
        """The names among the ends of its range."""
        return [end for end in (self.cell.lo, self.cell.hi) if isinstance(end, str)]

    @property
    def shape(self) -> tuple[Size, ...]:
        """The shape of a value."""
        return self.axes

    def used(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """Which coordinates matter."""
        return np.ones(shape, dtype=bool)

    def build(self, box: Box, read: Reader) -> object:
        """The value at these coordinates."""
        return read(box)

    def in_doubles(self, box: Box) -> object:
        """A value near that at these coordinates, which lies in the domain although it is made of doubles."""
        return self.build(box, read_as_floats)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        """An exact value that a user gave, or None if it is outside the domain."""
        if isinstance(cell, Integers) and not np.all(value == np.floor(value)):
            return None
        if not np.all(value.imag == 0):
            return None
        is_inside = (value >= read_exactly(cell.lo)) & (value <= read_exactly(cell.hi))
        for end in cell.closed_ends if isinstance(cell, Interval) else ():
            is_inside = is_inside | np.reshape([x.nearest() == end for x in entries(value.real).flat], value.shape)
        return value if np.all(is_inside) else None


@dataclass(unsafe_hash=True, repr=False)
class ComplexNumbers(Domain):
    """The last axis of the box holds the real and the imaginary part."""

    @property
    def shape(self) -> tuple[Size, ...]:
        return self.axes[:-1]

    def build(self, box: Box, read: Reader) -> object:
        return read(box[..., 0]) + read(np.array(1j, dtype=object)) * read(box[..., 1])

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        if any(Domain.admit(self, part, cell) is None for part in (value.real, value.imag)):
            return None
        return value + read_exactly(0j)


@dataclass(unsafe_hash=True, repr=False)
class Stack(Domain):
    """An array of values that are built one by one."""

    of: Domain = field(kw_only=True)

    @property
    def _outer(self) -> int:
        """The number of axes that are the array's own."""
        return len(self.axes) - len(self.of.axes)

    @property
    def shape(self) -> tuple[Size, ...]:
        return (*self.axes[: self._outer], *self.of.shape)

    def build(self, box: Box, read: Reader) -> object:
        outer = box.shape[: self._outer]
        return _assemble([self.of.build(box[(*index, ...)], read) for index in np.ndindex(outer)], outer)

    def in_doubles(self, box: Box) -> object:
        outer = box.shape[: self._outer]
        return _assemble([self.of.in_doubles(box[(*index, ...)]) for index in np.ndindex(outer)], outer)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        outer = value.shape[: self._outer]
        parts = [self.of.admit(value[index], cell) for index in np.ndindex(outer)]
        return None if any(part is None for part in parts) else _assemble(parts, outer)


def _assemble(parts: list[Any], outer: tuple[int, ...]) -> Any:
    whole = np.stack(parts) if parts else np.empty(0)
    return whole.reshape(outer + whole.shape[1:])


@dataclass(unsafe_hash=True, repr=False)
class Symmetric(Domain):
    """The lower triangle of the box, mirrored."""

    def used(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        return np.tri(shape[0], dtype=np.bool_)

    def build(self, box: Box, read: Reader) -> object:
        return read(np.where(self.used(box.shape), box, box.T))

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        return value if np.all(value == value.T) else None


@dataclass(unsafe_hash=True, repr=False)
class PositiveDefinite(Symmetric):
    """LLᵀ for a triangular L, in which a 0 on the diagonal stands for 1."""

    def build(self, box: Box, read: Reader) -> object:
        lower = np.where(self.used(box.shape), box, 0.0)
        np.fill_diagonal(lower, [x or 1.0 for x in lower.diagonal()])
        factor = read(lower)
        return factor @ factor.T

    def in_doubles(self, box: Box) -> object:
        factor = box.astype(float)
        tamed = np.sign(factor) * np.clip(abs(factor), 1 / _LARGEST_FACTOR, _LARGEST_FACTOR)
        product = np.asarray(self.build(tamed, read_as_floats))
        product = np.tril(product) + np.tril(product, -1).T
        least = _LEAST_EIGENVALUE * np.trace(product)
        return product if np.all(np.linalg.eigvalsh(product) > least) else product + 2 * least * np.eye(len(box))

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        is_definite = not any(isinstance(x, Undefined) for x in np.linalg.cholesky(value).flat)
        return super().admit(value, cell) if is_definite else None


@dataclass(unsafe_hash=True, repr=False)
class Probabilities(Domain):
    """Non-negative numbers over their sum. All zeros stand for equal chances."""

    axis: int | None = None

    def build(self, box: Box, read: Reader) -> object:
        if not box.all():
            box = np.where((box != 0).any(axis=self.axis, keepdims=True), box, 1.0)
        weights = read(box)
        return weights / weights.sum(axis=self.axis, keepdims=True)

    def in_doubles(self, box: Box) -> object:
        """Whole multiples of 2⁻⁵³, so that they sum to 1 in any order."""
        weights = box.astype(float).ravel() if self.axis is None else np.moveaxis(box.astype(float), self.axis, -1)
        if not weights.size:
            return box.astype(float)
        weights = np.where(weights.any(axis=-1, keepdims=True), weights, 1.0)
        with np.errstate(under="ignore"):
            weights = weights / weights.max(axis=-1, keepdims=True)
            units = (weights / weights.sum(axis=-1, keepdims=True) * _UNITS_IN_ONE).astype(np.int64)
        units = np.maximum(units, 1 if self.cell.lo else 0)
        is_largest = np.arange(units.shape[-1]) == units.argmax(axis=-1, keepdims=True)
        chances = (units + is_largest * (_UNITS_IN_ONE - units.sum(axis=-1, keepdims=True))) / _UNITS_IN_ONE
        return chances.reshape(box.shape) if self.axis is None else np.moveaxis(chances, -1, self.axis)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        """Doubles such as 0.1 and 0.9 seldom sum to exactly 1, so a sum that is off by rounding is divided out."""
        total = value.sum(axis=self.axis, keepdims=True)
        is_inside = np.all(value > 0 if cell.lo else value >= 0) and np.all(abs(total - 1) * 10**_SUM_DIGITS < 1)
        return value / total if is_inside else None
