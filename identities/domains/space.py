"""All the inputs of one statement: points in the product of its domains' boxes."""

import itertools
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from identities.arithmetic.arrays import parse_fraction, to_exact
from identities.arithmetic.evaluation import evaluation
from identities.arithmetic.numbers import binary_value
from identities.domains import strategies
from identities.domains.cells import Cell, Integers
from identities.domains.constructors import MAX_ENTRIES, Domain, Drawn, as_domain, integer, numbers_in
from identities.errors import NotDefined, StatementError
from identities.reports.notation import plain_value, source
from identities.statements import Statement

Point = dict[str, Any]
"""The box of each argument and size: an array of Python numbers, with no axes for a scalar."""

DEFAULT_SIZE = integer(1, 8)


def exactly(box: Any) -> Any:
    return to_exact(box, binary_value)


def roughly(box: Any) -> Any:
    """Coordinates as NumPy floats. Integers stay integers, and a single one a Python int, which cannot wrap round."""
    if box.dtype != object:
        return box.copy()[()]
    first = box.flat[0] if box.size else 0.0
    if isinstance(first, int):
        return np.array(box.tolist()) if box.ndim else first
    return box.astype(complex if isinstance(first, complex) else float)[()]


def is_integer(domain: Domain) -> bool:
    return type(domain) is Domain and type(domain.cell) is Integers and not domain.axes


class Space:
    def __init__(self, statement: Statement, seed: int, effort: float) -> None:
        self.statement, self.arguments = statement, statement.arguments
        self.sizes = statement.size_names
        self.pool_size = max(10, round(strategies.POOL * effort))
        declared = {name: as_domain(name, domain) for name, domain in statement.domains.items()}
        named = {name: DEFAULT_SIZE for name in self.sizes if name not in declared} | declared
        ordered = sorted(named, key=lambda name: not is_integer(named[name]))
        self.seeds = {name: seed + i for i, name in enumerate(ordered)}
        self.domains = {name: named[name].with_values(self._drawing_for(name)) for name in ordered}
        self.integer_names = [name for name in ordered if is_integer(named[name])]
        self.ranges = self._widest_ranges()

    def _drawing_for(self, name: str) -> Callable[[Any], list[Any]]:
        return lambda strategy: strategies.draw_values(strategy, self.seeds[name], self.pool_size)

    def _widest_ranges(self) -> dict[str, Integers]:
        """The range that each integer can reach. Checks every name and size on the way."""
        ranges: dict[str, Integers] = {}
        for name, domain in self.domains.items():
            for unknown in (other for other in domain.ends + domain.sizes if other not in ranges):
                raise StatementError(
                    f"The domain of {name} names {unknown!r}, which is not a size or an earlier integer: "
                    f"declare {unknown}=integer(lo, hi) before it."
                )
            lo, hi = domain.cell.lo, domain.cell.hi
            widest = Integers(ranges[lo].lo if lo in ranges else lo, ranges[hi].hi if hi in ranges else hi)
            if widest.lo > widest.hi:
                raise StatementError(f"The range of {name}, from {lo!r} to {hi!r}, is always empty.")
            if name in self.integer_names:
                ranges[name] = widest
            if name in self.sizes and widest.lo < 0:
                raise StatementError(f"{name} is used as a size, so its range must not go below 0.")
            entries = math.prod(ranges[axis].hi if isinstance(axis, str) else axis for axis in domain.shape)
            if entries > MAX_ENTRIES:
                raise StatementError(f"{name} can have {entries:,} entries: the limit is {MAX_ENTRIES:,}.")
        return ranges

    def integers(self, point: Point) -> dict[str, int]:
        return {name: point[name][()] for name in self.integer_names if name in point}

    def layout(self, name: str, point: Point) -> tuple[Cell, tuple[int, ...]]:
        """An argument's cell and the shape of its box, given the integers before it."""
        domain = self.domains[name]
        integers = self.integers(point) if domain.axes or domain.ends else {}
        shape = tuple(integers[axis] if isinstance(axis, str) else axis for axis in domain.axes)
        return domain.cell.given(integers), shape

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

    def coordinates(self, point: Point) -> list[tuple[str, tuple[int, ...], Cell]]:
        """The coordinates that matter at this point, sizes included."""
        found = []
        for name, domain in self.domains.items():
            cell, shape = self.layout(name, point)
            used = domain.used(shape)
            found += [(name, index, cell) for index in np.ndindex(shape) if used[index]]
        return found

    def build(self, point: Point, number: Callable[[Any], Any] = exactly) -> dict[str, Any]:
        return {name: self.domains[name].build(point[name], number) for name in self.arguments}

    def values(self, point: Point) -> dict[str, Any]:
        """The arguments as plain values that `admit` takes back."""
        with evaluation():
            return {name: self._value(name, point[name]) for name in self.arguments}

    def _value(self, name: str, box: Any) -> Any:
        domain = self.domains[name]
        return domain.values[box[()]] if isinstance(domain, Drawn) else plain_value(domain.build(box, exactly))

    def sources(self, values: Mapping[str, Any]) -> dict[str, str]:
        return {name: source(x, quoted=not isinstance(self.domains[name], Drawn)) for name, x in values.items()}

    def admit(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Exact arguments from plain values, as `@example` gives them."""
        for name in values.keys() - self.domains.keys():
            raise StatementError(f"@example names {name!r}, which is not a drawn argument of {self.statement.name}.")
        admitted = {name: self._read(name, value) for name, value in values.items()}
        integers = {n: int(admitted[n]) for n in self.integer_names if n in admitted and not np.ndim(admitted[n])}
        for name, domain in self.domains.items():
            if name in admitted and not isinstance(domain, Drawn):
                self._match_shape(name, admitted[name].shape, integers)
        admitted = {name: exactly(size) for name, size in integers.items()} | admitted
        for name, domain in self.domains.items():
            if name in admitted:
                known = all(end in integers for end in domain.ends)
                cell = domain.cell.given(integers) if known else self.ranges.get(name, Integers(-math.inf, math.inf))
                admitted[name] = self._inside(name, admitted[name], cell, values.get(name, integers.get(name)))
        for name in set(self.arguments) - admitted.keys():
            raise StatementError(f"@example gives no value for {name!r}: it needs every drawn argument.")
        return {name: admitted[name] for name in self.arguments}

    def _read(self, name: str, value: Any) -> Any:
        if isinstance(self.domains[name], Drawn):
            return numbers_in(value, exactly)
        return to_exact(
            np.array(value, dtype=object), lambda x: binary_value(parse_fraction(x) if isinstance(x, str) else x)
        )

    def _match_shape(self, name: str, shape: tuple[int, ...], integers: dict[str, int]) -> None:
        axes = self.domains[name].shape
        expected = [integers.setdefault(a, n) if isinstance(a, str) else a for a, n in zip(axes, shape, strict=False)]
        if len(axes) != len(shape) or tuple(expected) != shape:
            raise StatementError(f"@example gives {name} the shape {shape}, which does not fit {axes} with {integers}.")

    def _inside(self, name: str, value: Any, cell: Cell, given: Any) -> Any:
        if isinstance(self.domains[name], Drawn):
            return value
        try:
            admitted = self.domains[name].admit(value, cell)
        except NotDefined:
            admitted = None
        if admitted is None:
            raise StatementError(f"@example({name}={given!r}) lies outside the domain of {name}.")
        return admitted

    def enumerate(self, limit: int) -> list[Point] | None:
        """Every point, if there are at most `limit`."""
        for domain in self.domains.values():
            if not isinstance(domain.cell, Integers) and domain.cell.lo != domain.cell.hi:
                return None
        points: list[Point] = [{}]
        for name in self.domains:
            extended: list[Point] = []
            for point in points:
                cell, shape = self.layout(name, point)
                count = max(cell.hi - cell.lo + 1, 0) if isinstance(cell, Integers) else 1
                if len(extended) + min(count, limit + 1) ** min(math.prod(shape), 64) > limit:
                    return None
                values = sorted(range(cell.lo, cell.hi + 1), key=abs) if isinstance(cell, Integers) else [cell.lo]
                boxes = (as_box(entries, shape) for entries in itertools.product(values, repeat=math.prod(shape)))
                extended += (point | {name: box} for box in boxes)
            points = extended
        return points

    @property
    def is_complete(self) -> bool:
        """Whether the points stand for every input, as they do not if a strategy has more values than were drawn."""
        return all(type(d.cell) is Integers or d.cell.hi + 1 < self.pool_size for d in self.domains.values())


def as_box(entries: Any, shape: tuple[int, ...]) -> Any:
    return np.array(entries, dtype=object).reshape(shape)


def key(point: Point) -> tuple[Any, ...]:
    return tuple(x for box in point.values() for x in box.flat)


def changed(point: Point, updates: Mapping[tuple[str, tuple[int, ...]], Any]) -> Point:
    """A copy of the point with some coordinates replaced."""
    copy = point | {name: point[name].copy() for name, _ in updates}
    for (name, index), value in updates.items():
        copy[name][index] = value
    return copy


def as_plain_numbers(values: Mapping[str, Any], space: Space) -> dict[str, Any]:
    """Values as a simulation receives them: Python numbers and NumPy arrays."""

    def convert(name: str, value: Any) -> Any:
        domain = space.domains[name]
        if isinstance(domain, Drawn):
            return value
        array = np.array(value, dtype=object)
        kind: type = int if isinstance(domain.cell, Integers) else float
        kind = complex if any(isinstance(x, complex) for x in array.flat) else kind
        kind = float if any(isinstance(x, float | Fraction) for x in array.flat) else kind
        return array.astype(kind) if array.ndim else kind(value)

    return {name: convert(name, value) for name, value in values.items()}
