"""All the inputs of one statement: the product of its domains."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from identities.domains import strategies
from identities.domains.cells import Cell, Choices, DependentIntegers, Integers, Interval
from identities.domains.constructors import MAX_ENTRIES, as_domain, integer
from identities.domains.kinds import Domain
from identities.domains.points import Coordinate, Place, Point, Reader, as_box, read_exactly
from identities.errors import StatementError
from identities.statements import Statement

DEFAULT_SIZE = integer(1, 8)

_LEAST_POOL = 10
_MANY_COORDINATES = 64
"""This many coordinates of two values each are past any limit on enumeration."""


class Layout(NamedTuple):
    """An argument's box at one point."""

    cell: Cell
    shape: tuple[int, ...]


def _is_integer(domain: Domain) -> bool:
    return type(domain) is Domain and not isinstance(domain.cell, Interval) and not domain.axes


class Space:
    def __init__(self, statement: Statement, seed: int, effort: float) -> None:
        self.statement = statement
        self.arguments = statement.arguments
        self.sizes = statement.size_names
        self.pool_size = max(_LEAST_POOL, round(strategies.POOL * effort))
        declared = {name: as_domain(name, domain) for name, domain in statement.domains.items()}
        named = {name: DEFAULT_SIZE for name in self.sizes if name not in declared} | declared
        self.integer_names = [name for name in named if _is_integer(named[name])]
        ordered = self.integer_names + [name for name in named if name not in self.integer_names]
        self.seeds = {name: seed + i for i, name in enumerate(ordered)}
        self.domains: dict[str, Domain] = {}
        """Single integers come first, since the other domains may name them."""
        for name in ordered:
            draw = functools.partial(strategies.draw_values, seed=self.seeds[name], count=self.pool_size)
            self.domains[name] = named[name].with_values(draw)
        self.ranges: dict[str, Integers] = {}
        """All that each single integer can reach."""
        for name in ordered:
            widest = self._checked_range(name)
            if name in self.integer_names and isinstance(widest, Integers):
                self.ranges[name] = widest

    def _checked_range(self, name: str) -> Cell:
        """The widest range of a domain's coordinates, given those of the integers before it."""
        domain = self.domains[name]
        unknown = [other for other in domain.ends + domain.sizes if other not in self.ranges]
        if unknown:
            raise StatementError(
                f"The domain of {name} names {unknown[0]!r}, which is not a size or an earlier integer: "
                f"declare {unknown[0]}=integer(lo, hi) before it."
            )
        widest = self.widest_cell(name)
        if widest.lo > widest.hi:
            raise StatementError(
                f"The range of {name}, from {domain.cell.lo!r} to {domain.cell.hi!r}, is always empty."
            )
        if name in self.sizes and widest.lo < 0:
            raise StatementError(f"{name} is used as a size, so its range must not go below 0.")
        most = math.prod(self.ranges[axis].hi if isinstance(axis, str) else axis for axis in domain.shape)
        if most > MAX_ENTRIES:
            raise StatementError(f"{name} can have {most:,} entries: the limit is {MAX_ENTRIES:,}.")
        return widest

    def widest_cell(self, name: str) -> Cell:
        cell = self.domains[name].cell
        return cell.widest(self.ranges) if isinstance(cell, DependentIntegers) else cell

    def layout(self, name: str, point: Point) -> Layout:
        """The point need hold only the integers before this argument."""
        domain = self.domains[name]
        if not domain.axes and not isinstance(domain.cell, DependentIntegers):
            return Layout(domain.cell, ())
        integers = {other: point[other].item() for other in self.integer_names if other in point}
        shape = tuple(integers[axis] if isinstance(axis, str) else axis for axis in domain.axes)
        return Layout(domain.cell.given(integers), shape)

    def fit(self, point: Point) -> Point | None:
        """The nearest point of the space: boxes cut or repeated to their sizes, and coordinates clipped."""
        fitted: Point = {}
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
        return {name: self.domains[name].build(point[name], read) for name in self.arguments}

    def enumerate(self, limit: int) -> list[Point] | None:
        """Every point, if there are at most `limit`."""
        if any(isinstance(d.cell, Interval) and d.cell.lo != d.cell.hi for d in self.domains.values()):
            return None
        points: list[Point] = [{}]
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

    @property
    def is_complete(self) -> bool:
        """Whether the points stand for every input, as they do not if a strategy has more values than were drawn."""
        cells = (domain.cell for domain in self.domains.values())
        return not any(isinstance(cell, Choices) and cell.hi + 1 >= self.pool_size for cell in cells)
