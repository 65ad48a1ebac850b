"""All the inputs of one statement: the product of its domains."""

import contextlib
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from identities.arithmetic.arrays import as_exact
from identities.domains.cells import LARGEST, Cell, DependentIntegers, Integers, Interval, is_ordinary
from identities.domains.choices import DEFAULT_SIZES, LARGE_SIZES, MAX_ENTRIES, Size
from identities.domains.constructors import check_is_domain, integer
from identities.domains.draw_arrays import ArrayOfDraws
from identities.domains.held import held_at, holding, magnitudes, numbers_in
from identities.domains.kinds import Domain
from identities.domains.points import Coordinate, Place, Point, Reader, as_box, read_as_floats, read_exactly
from identities.domains.strategies import Strategies
from identities.errors import StatementError
from identities.statements import Statement

_MANY_COORDINATES = 64
"""This many coordinates of two values each are past any limit on enumeration."""


class Layout(NamedTuple):
    """An argument's box at one point."""

    cell: Cell
    shape: tuple[int, ...]


def _is_integer(domain: Domain) -> bool:
    return type(domain) is Domain and not isinstance(domain.cell, Interval) and not domain.axes


class Space:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.arguments = statement.arguments
        self.sizes = statement.size_names
        self.undeclared_sizes = [name for name in self.sizes if name not in statement.domains]
        self._arrange(DEFAULT_SIZES.hi)

    def widen(self, seed: int) -> int:
        """Let the sizes that were not declared grow as large as the limit on entries allows. Returns that size."""
        drawn = self.strategies.drawn
        for size in (*reversed(LARGE_SIZES), DEFAULT_SIZES.hi):
            with contextlib.suppress(StatementError):
                self._arrange(size)
                break
        if self.strategies.names:
            self.strategies.draw(seed, len(drawn))
        return size

    def _arrange(self, largest_undeclared: int) -> None:
        declared = {name: check_is_domain(name, domain) for name, domain in self.statement.domains.items()}
        named = dict.fromkeys(self.undeclared_sizes, integer(DEFAULT_SIZES.lo, largest_undeclared)) | declared
        boxed = {name: domain for name, domain in named.items() if isinstance(domain, Domain)}
        self.integer_names = [name for name in boxed if _is_integer(boxed[name])]
        self.domains = {name: boxed[name] for name in self.integer_names} | boxed
        """Those that have a box. Single integers come first, since the other domains may name them."""
        self.ranges: dict[str, Integers] = {}
        """All that each single integer can reach."""
        for name, domain in self.domains.items():
            self._check_axes(name, domain.shape, domain.ends)
            widest = self._checked_range(name)
            if name in self.integer_names and isinstance(widest, Integers):
                self.ranges[name] = widest
        given = {name: strategy for name, strategy in named.items() if name not in boxed}
        for name, strategy in given.items():
            if isinstance(strategy, ArrayOfDraws):
                self._check_axes(name, strategy.axes, strategy.sizes)
        self.strategies = Strategies(given, {name: self._declared_range(name) for name in named})

    def _declared_range(self, name: str) -> Integers | DependentIntegers | None:
        cell = self.domains[name].cell if name in self.integer_names else None
        return None if isinstance(cell, Interval) else cell

    def _check_axes(self, name: str, axes: Sequence[Size], other_names: Sequence[str]) -> None:
        """Against the ranges of the integers before this domain."""
        unknown = [other for other in (*other_names, *axes) if isinstance(other, str) and other not in self.ranges]
        if unknown:
            raise StatementError(
                f"The domain of {name} names {unknown[0]!r}, which is not a size or an earlier integer: "
                f"declare {unknown[0]}=integer(lo, hi) before it."
            )
        most = math.prod(self.ranges[axis].hi if isinstance(axis, str) else axis for axis in axes)
        if most > MAX_ENTRIES:
            raise StatementError(f"{name} can have {most:,} entries: the limit is {MAX_ENTRIES:,}.")

    def _checked_range(self, name: str) -> Cell:
        """The widest range of a domain's coordinates."""
        declared, widest = self.domains[name].cell, self.widest_cell(name)
        if widest.lo > widest.hi:
            raise StatementError(f"The range of {name}, from {declared.lo!r} to {declared.hi!r}, is always empty.")
        if name in self.sizes and widest.lo < 0:
            raise StatementError(f"{name} is used as a size, so its range must not go below 0.")
        return widest

    def check_sizes_are_used(self) -> None:
        """Which names a strategy uses shows only once it has been drawn from."""
        self.statement.check_domains_are_used({name for held in self.strategies.drawn for name in held.sizes})

    def widest_cell(self, name: str) -> Cell:
        cell = self.domains[name].cell
        return cell.widest(self.ranges) if isinstance(cell, DependentIntegers) else cell

    def layout(self, name: str, point: Point) -> Layout:
        """The point need hold only the integers before this argument, and the values of any strategies."""
        cell, shape = self._free_layout(name, point)
        held = held_at(point)
        if held is not None and name in held.sizes and isinstance(cell, Integers):
            cell = Integers(max(cell.lo, held.sizes[name]), min(cell.hi, held.sizes[name]))
        return Layout(cell, shape)

    def _free_layout(self, name: str, point: Point) -> Layout:
        domain = self.domains[name]
        if not domain.axes and not isinstance(domain.cell, DependentIntegers):
            return Layout(domain.cell, ())
        integers = {other: point[other].item() for other in self.integer_names if other in point}
        shape = tuple(integers[axis] if isinstance(axis, str) else axis for axis in domain.axes)
        return Layout(domain.cell.given(integers), shape)

    def fit(self, point: Point) -> Point | None:
        """The nearest point of the space: boxes cut or repeated to their sizes, and coordinates clipped."""
        fitted = holding(held_at(point))
        for name in self.domains:
            cell, shape = self.layout(name, fitted)
            if cell.lo > cell.hi:
                return None
            box = point[name]
            if box.shape != shape:
                indices = np.ix_(*(np.arange(new) % max(old, 1) for new, old in zip(shape, box.shape, strict=True)))
                box = box[indices] if box.size else np.zeros(shape, dtype=object)
            fitted[name] = as_box([cell.clip(x) for x in box.flat], shape)
        return fitted

    def contains(self, point: Point) -> bool:
        """Whether each coordinate lies in its range, which may depend on the integers."""
        cells = ((self.layout(name, point).cell, point[name]) for name in self.domains)
        return all(cell.lo <= x <= cell.hi for cell, box in cells for x in box.flat)

    def sizes_at(self, point: Point) -> tuple[int, ...]:
        return tuple(point[name].item() for name in self.sizes)

    def coordinates(self, point: Point) -> list[Coordinate]:
        """The coordinates that matter at this point, sizes included."""
        found = []
        for name, domain in self.domains.items():
            (cell, shape), box = self.layout(name, point), point[name]
            used = domain.used(shape)
            found += [Coordinate(Place(name, at), cell, box.item(at)) for at in np.ndindex(shape) if used[at]]
        return found

    def build(self, point: Point, read: Reader = read_exactly) -> dict[str, object]:
        """The arguments at a point."""
        held = held_at(point)
        read_drawn = as_exact if held and held.is_rounded and read is read_exactly else read
        return {
            name: numbers_in(held.values[name], read_drawn)
            if held and name in held.values
            else self.domains[name].build(point[name], read)
            for name in self.arguments
        }

    def decades(self, point: Point) -> float:
        """The orders of magnitude between 1 and the furthest number in its arguments, 0 aside."""
        held = held_at(point)
        values = [self.domains[name].build(point[name], read_as_floats) for name in self.domains]
        sizes = magnitudes([values, held.values if held else {}])
        return max((abs(math.log10(size)) if math.ulp(0) <= size <= LARGEST else math.inf for size in sizes), default=0)

    def is_ordinary(self, point: Point) -> bool:
        """Whether none of its numbers is of an extreme size."""
        held = held_at(point)
        are_boxes_ordinary = all(is_ordinary(value, cell) for _, cell, value in self.coordinates(point))
        return are_boxes_ordinary and (held is None or held.is_ordinary)

    def enumerate(self, limit: int) -> list[Point] | None:
        """Every point, if there are at most `limit`."""
        if any(isinstance(d.cell, Interval) and d.cell.lo != d.cell.hi for d in self.domains.values()):
            return None
        if not self.strategies.names:
            return self._with_all_boxes([{}], limit)
        if self._with_all_boxes([{}], limit) is None:
            return None
        values = self.strategies.enumerate(limit, self.ranges)
        if values is None:
            return None
        self.check_sizes_are_used()
        return self._with_all_boxes([holding(held) for held in values], limit)

    def _with_all_boxes(self, points: list[Point], limit: int) -> list[Point] | None:
        for name in self.domains:
            extended: list[Point] = []
            for point in points:
                cell, shape = self.layout(name, point)
                count = max(cell.hi - cell.lo + 1, 0) if isinstance(cell, Integers) else 1
                if len(extended) + min(count, limit + 1) ** min(math.prod(shape), _MANY_COORDINATES) > limit:
                    return None
                values = sorted(range(cell.lo, cell.hi + 1), key=abs) if isinstance(cell, Integers) else [cell.lo]
                for items in itertools.product(values, repeat=math.prod(shape)):
                    extended.append(point | {name: as_box(items, shape)})
            points = extended
        return points
