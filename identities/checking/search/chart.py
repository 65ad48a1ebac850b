"""Maps from all of ℝⁿ onto a box, so that an optimiser needs no bounds."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from identities.domains.cells import Choices, Integers
from identities.domains.space import Point, Space

Map = tuple[Callable[[Any], Any], Callable[[Any], Any]]
"""A function and its inverse."""

# By the number of ends that a range has. The first maps reach those ends; the wide ones cross scales.
_MAPS: list[Map] = [
    (np.positive, np.positive),
    (np.square, np.sqrt),
    (lambda z: np.sin(z) ** 2, lambda t: np.arcsin(np.sqrt(t))),
]
_WIDE_MAPS: list[Map] = [(np.sinh, np.arcsinh), (np.exp, np.log), (special.expit, special.logit)]
_FEW = 12


class _Axis:
    """The map onto the free coordinates of one argument."""

    def __init__(self, space: Space, point: Point, name: str, first: int, wide: bool) -> None:
        cell, shape = space.layout(name, point)
        self.name, self.shape, self.lo, self.hi = name, shape, float(cell.lo), float(cell.hi)
        self.used = np.flatnonzero(space.domains[name].used(shape))
        self.part = slice(first, first + len(self.used))
        self.box = point[name].astype(float).ravel()
        ends = [end for end in (self.lo, self.hi) if abs(end) < 1e20]
        self.anchor = ends[0] if ends else 0.0
        self.span = self.hi - self.lo if len(ends) == 2 else -1.0 if ends == [self.hi] else 1.0
        self.onto, inverse = (_WIDE_MAPS if wide else _MAPS)[len(ends)]
        z = np.nan_to_num(inverse((self.box[self.used] - self.anchor) / self.span))
        self.start = np.clip(z, -12, 12) if wide else z + 0.01  # At an end itself the map is flat.

    def __call__(self, z: Any) -> Any:
        x = np.fmin(np.fmax(self.anchor + self.span * self.onto(z[self.part]), self.lo), self.hi)
        if len(x) < len(self.box):
            self.box[self.used] = x
            x = self.box.copy()
        return x.reshape(self.shape)


class Chart:
    """The map onto the box round a point, whose sizes and drawn values stay fixed."""

    def __init__(self, space: Space, point: Point, wide: bool) -> None:
        self.space, self.origin = space, point
        cells = {name: space.layout(name, point)[0] for name in point if name not in space.sizes and point[name].size}
        cells = {name: cell for name, cell in cells.items() if type(cell) is not Choices and cell.lo < cell.hi}
        # A few integers are better tried one at a time, by starting again, so that the rest stays smooth.
        smooth = [name for name, c in cells.items() if type(c) is not Integers or _FEW < c.hi - c.lo < 1e300]
        self.axes: list[_Axis] = []
        for name in smooth or (name for name, cell in cells.items() if cell.hi - cell.lo <= _FEW):
            self.axes.append(_Axis(space, point, name, self.axes[-1].part.stop if self.axes else 0, wide))
        self.has_integers = any(type(cells[axis.name]) is Integers for axis in self.axes)
        self.start = np.array(list(itertools.chain.from_iterable(axis.start for axis in self.axes)))

    def point(self, z: Any) -> Point | None:
        """Its boxes of reals hold NumPy floats until `Space.fit` has been over them."""
        point = self.origin | {axis.name: axis(z) for axis in self.axes}
        return self.space.fit(point) if self.has_integers else point
