"""Domains. Each is a box of plain coordinates and a `build` that makes its premises hold exactly.

The same box serves drawing, searching and shrinking, and the same `build` runs on floats and on exact numbers.
"""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy
from numpy.typing import NDArray

from identities.annotations import Array
from identities.arithmetic.arrays import Exact, entries
from identities.arithmetic.numbers import Undefined
from identities.domains.cells import Cell, Choices, DeclaredCell, Integers, Interval
from identities.domains.points import Box, Reader, read_exactly

Size = int | str
"""A length, or the name of one."""

DrawValues = Callable[[SearchStrategy[object]], list[object]]

_SUM_DIGITS = 9
"""Probabilities that a user gives must sum to 1 to this many digits."""


@dataclass(frozen=True)
class Domain:
    """The values that one argument may take. Make one with `real`, `integer`, `vector` and their kin."""

    cell: DeclaredCell
    axes: tuple[Size, ...] = ()
    """The shape of the box."""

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

    def with_values(self, draw: DrawValues) -> "Domain":
        """The domain with each Hypothesis strategy in it replaced by the values that `draw` gives."""
        return self


@dataclass(frozen=True)
class Drawn(Domain):
    """Values of a Hypothesis strategy. The coordinate is an index into them."""

    strategy: SearchStrategy[object] = field(kw_only=True)
    values: tuple[object, ...] = ()

    def build(self, box: Box, read: Reader) -> object:
        return numbers_in(self.values[box.item()], read)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        return value

    def with_values(self, draw: DrawValues) -> Domain:
        values = tuple(draw(self.strategy))
        return replace(self, cell=Choices(0, len(values) - 1), values=values)


def numbers_in(value: object, read: Reader) -> object:
    """A copy of a drawn value with `read` applied to each number in it."""
    if type(value) is list or type(value) is tuple:
        return type(value)(numbers_in(item, read) for item in value)
    if isinstance(value, dict):
        return {key: numbers_in(item, read) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "iufc":
        return read(value)
    if isinstance(value, numbers.Number) and not isinstance(value, bool):
        return read(np.array(value, dtype=object))
    return value


@dataclass(frozen=True)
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


@dataclass(frozen=True)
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

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        outer = value.shape[: self._outer]
        parts = [self.of.admit(value[index], cell) for index in np.ndindex(outer)]
        return None if any(part is None for part in parts) else _assemble(parts, outer)

    def with_values(self, draw: DrawValues) -> Domain:
        of = self.of.with_values(draw)
        return replace(self, cell=of.cell, of=of)


def _assemble(parts: list[Any], outer: tuple[int, ...]) -> Any:
    whole = np.stack(parts) if parts else np.empty(0)
    return whole.reshape(outer + whole.shape[1:])


@dataclass(frozen=True)
class Symmetric(Domain):
    """The lower triangle of the box, mirrored."""

    def used(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        return np.tri(shape[0], dtype=np.bool_)

    def build(self, box: Box, read: Reader) -> object:
        return read(np.where(self.used(box.shape), box, box.T))

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        return value if np.all(value == value.T) else None


@dataclass(frozen=True)
class PositiveDefinite(Symmetric):
    """LLᵀ for a triangular L, in which a 0 on the diagonal stands for 1."""

    def build(self, box: Box, read: Reader) -> object:
        lower = np.where(self.used(box.shape), box, 0.0)
        np.fill_diagonal(lower, [x or 1.0 for x in lower.diagonal()])
        factor = read(lower)
        return factor @ factor.T

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        is_definite = not any(isinstance(x, Undefined) for x in np.linalg.cholesky(value).flat)
        return super().admit(value, cell) if is_definite else None


@dataclass(frozen=True)
class Probabilities(Domain):
    """Non-negative numbers over their sum. All zeros stand for equal chances."""

    axis: int | None = None

    def build(self, box: Box, read: Reader) -> object:
        if not box.all():
            box = np.where((box != 0).any(axis=self.axis, keepdims=True), box, 1.0)
        weights = read(box)
        return weights / weights.sum(axis=self.axis, keepdims=True)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        """Doubles such as 0.1 and 0.9 seldom sum to exactly 1, so a sum that is off by rounding is divided out."""
        total = value.sum(axis=self.axis, keepdims=True)
        is_inside = np.all(value > 0 if cell.lo else value >= 0) and np.all(abs(total - 1) * 10**_SUM_DIGITS < 1)
        return value / total if is_inside else None
