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
from identities.domains.cells import Cell, DeclaredCell, Integers, Interval
from identities.domains.choices import SIZES, Size, draw_box
from identities.domains.points import Box, Reader, read_as_floats, read_exactly
from identities.private.conjecture import Source

_SUM_DIGITS = 9
"""Probabilities that a user gives must sum to 1 to this many digits."""
_UNITS_IN_ONE = 2**53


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
        if self.is_rounded_in_doubles:
            data.draw(SIZES).has_rounded_values = True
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

    @property
    def is_rounded_in_doubles(self) -> bool:
        """Whether `in_doubles` can only come near the domain."""
        return False

    def used(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """Which coordinates matter."""
        return np.ones(shape, dtype=bool)

    def build(self, box: Box, read: Reader) -> object:
        """The value at these coordinates."""
        return read(box)

    def in_doubles(self, box: Box) -> object:
        """A value near that at these coordinates, which lies in the domain although it is made of doubles."""
        return self.build(box, read_as_floats)

    def moved(self, value: Array, steps: Box) -> Array:
        """An exact value after a small step for each coordinate. A step that would leave the range is reversed."""
        step, lo, hi = read_exactly(steps), read_exactly(self.cell.lo), read_exactly(self.cell.hi)
        return np.where((lo <= value + step) & (value + step <= hi), value + step, value - step)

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

    def moved(self, value: Array, steps: Box) -> Array:
        real, imaginary = Domain.moved(self, value.real, steps[..., 0]), Domain.moved(self, value.imag, steps[..., 1])
        return real + read_exactly(1j) * imaginary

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

    @property
    def is_rounded_in_doubles(self) -> bool:
        return self.of.is_rounded_in_doubles

    def build(self, box: Box, read: Reader) -> object:
        outer = box.shape[: self._outer]
        return _assemble([self.of.build(box[(*index, ...)], read) for index in np.ndindex(outer)], outer)

    def in_doubles(self, box: Box) -> object:
        outer = box.shape[: self._outer]
        return _assemble([self.of.in_doubles(box[(*index, ...)]) for index in np.ndindex(outer)], outer)

    def moved(self, value: Array, steps: Box) -> Array:
        outer = value.shape[: self._outer]
        return _assemble([self.of.moved(value[index], steps[index]) for index in np.ndindex(outer)], outer)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        outer = value.shape[: self._outer]
        parts = [self.of.admit(value[index], cell) for index in np.ndindex(outer)]
        return None if any(part is None for part in parts) else _assemble(parts, outer)


def _assemble(parts: list[Any], outer: tuple[int, ...]) -> Any:
    whole = np.stack(parts) if parts else np.empty(0)
    return whole.reshape(outer + whole.shape[1:])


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

    def moved(self, value: Array, steps: Box) -> Array:
        weights = super().moved(value, steps)
        return weights / weights.sum(axis=self.axis, keepdims=True)

    def admit(self, value: Array, cell: Cell) -> Exact | None:
        """Doubles such as 0.1 and 0.9 seldom sum to exactly 1, so a sum that is off by rounding is divided out."""
        total = value.sum(axis=self.axis, keepdims=True)
        is_inside = np.all(value > 0 if cell.lo else value >= 0) and np.all(abs(total - 1) * 10**_SUM_DIGITS < 1)
        return value / total if is_inside else None
