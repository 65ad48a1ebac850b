"""A point of a statement's inputs: a box of plain coordinates for each argument and size."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from identities.annotations import Array
from identities.arithmetic.arrays import as_exact
from identities.arithmetic.conversion import Floats
from identities.domains.cells import Cell

Box: TypeAlias = Array
"""An array of Python's ints or floats, with no axes for a scalar."""

Point: TypeAlias = dict[str, Box]
"""It also carries the values of any Hypothesis strategies: see `held`."""

Reader: TypeAlias = Callable[[Box], Any]
"""Turns a box into the kind of number or array that a claim is to run on."""


class Place(NamedTuple):
    """Where one coordinate is."""

    name: str
    position: tuple[int, ...]


class Coordinate(NamedTuple):
    place: Place
    cell: Cell
    value: float


def as_box(items: object, shape: tuple[int, ...] = ()) -> Box:
    return np.array(items, dtype=object).reshape(shape)


def key(point: Point) -> tuple[Hashable, ...]:
    """Equal for equal points."""
    return tuple(x for box in point.values() for x in box.flat)


def changed(point: Point, updates: Mapping[Place, float]) -> Point:
    """A copy of the point with some coordinates replaced."""
    copy = point | {place.name: point[place.name].copy() for place in updates}
    for place, value in updates.items():
        copy[place.name][place.position] = value
    return copy


def read_exactly(box: object) -> Any:
    return as_exact(box, Floats.BINARY)


def read_as_floats(box: Box) -> object:
    """Integers stay integers, and a single one a Python int, which cannot wrap round."""
    if box.dtype.kind != "O":
        return box.copy()[()]
    first = box.flat[0] if box.size else 0.0
    if isinstance(first, int):
        return np.array(box.tolist()) if box.ndim else first
    return box.astype(complex if isinstance(first, complex) else float)[()]
