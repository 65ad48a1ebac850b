"""Maps from all of ℝⁿ onto a box, so that an optimiser needs no bounds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from identities.domains.cells import FAR, Cell, Integers
from identities.domains.points import Box, Point
from identities.domains.space import Space
from simulations.arrays import Floats


class _Map(NamedTuple):
    """From the whole line onto the line, (0, ∞) or (0, 1)."""

    onto: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]


# By the number of ends that a range has. The first maps reach those ends, and the others cross scales.
_MAPS_TO_THE_ENDS = (
    _Map(np.positive, np.positive),
    _Map(np.square, np.sqrt),
    _Map(lambda z: np.sin(z) ** 2, lambda t: np.arcsin(np.sqrt(t))),
)
_MAPS_ACROSS_SCALES = (_Map(np.sinh, np.arcsinh), _Map(np.exp, np.log), _Map(special.expit, special.logit))

_FARTHEST_START = 12
"""Nats from 1, under a map that crosses scales."""
_OFF_THE_END = 0.01
"""At an end itself a map is flat, so a start is moved by this much."""
_FEW_INTEGERS = 12
"""So few are better tried one at a time, by starting again, so that the rest stays smooth."""
_LARGEST_INTEGER = 1e300


class _Argument:
    """The map onto the free coordinates of one argument."""

    def __init__(self, space: Space, point: Point, name: str, first: int, crosses_scales: bool) -> None:
        cell, self._shape = space.layout(name, point)
        self.name = name
        self._lo, self._hi = float(cell.lo), float(cell.hi)
        self._used = np.flatnonzero(space.domains[name].used(self._shape))
        self._box = point[name].astype(float).ravel()
        self.part = slice(first, first + len(self._used))
        """Its share of the optimiser's variables."""

        ends = [end for end in (self._lo, self._hi) if abs(end) < FAR]
        self._anchor = ends[0] if ends else 0.0
        if len(ends) == 2:
            self._stretch = self._hi - self._lo
        else:
            self._stretch = -1.0 if ends == [self._hi] else 1.0
        self._map = (_MAPS_ACROSS_SCALES if crosses_scales else _MAPS_TO_THE_ENDS)[len(ends)]
        z = np.nan_to_num(self._map.back((self._box[self._used] - self._anchor) / self._stretch))
        self.start = np.clip(z, -_FARTHEST_START, _FARTHEST_START) if crosses_scales else z + _OFF_THE_END
        self._last: tuple[bytes, Box] | None = None

    def box(self, z: Floats) -> Box:
        """A step for a slope moves one argument, and leaves the others as they were."""
        own = z[self.part]
        if self._last is None or self._last[0] != own.tobytes():
            self._last = own.tobytes(), self._box_at(own)
        return self._last[1]

    def _box_at(self, own: Floats) -> Box:
        x = np.fmin(np.fmax(self._anchor + self._stretch * self._map.onto(own), self._lo), self._hi)
        if len(x) < len(self._box):
            self._box[self._used] = x
            x = self._box.copy()
        return x.reshape(self._shape)


def _can_move(cell: Cell) -> bool:
    """In doubles."""
    return cell.lo < cell.hi and (not isinstance(cell, Integers) or max(-cell.lo, cell.hi) < _LARGEST_INTEGER)


def _is_smooth(cell: Cell) -> bool:
    return not isinstance(cell, Integers) or cell.hi - cell.lo > _FEW_INTEGERS


class Chart:
    """The map onto the box round a point, whose sizes and drawn values stay fixed."""

    def __init__(self, space: Space, point: Point, crosses_scales: bool) -> None:
        self._space = space
        self._origin = point
        free = [name for name in space.domains if name not in space.sizes and point[name].size]
        cells = {name: space.layout(name, point).cell for name in free}
        cells = {name: cell for name, cell in cells.items() if _can_move(cell)}
        names = [name for name, cell in cells.items() if _is_smooth(cell)] or list(cells)
        self._arguments: list[_Argument] = []
        for name in names:
            first = self._arguments[-1].part.stop if self._arguments else 0
            self._arguments.append(_Argument(space, point, name, first, crosses_scales))
        self.has_integers = any(isinstance(cells[name], Integers) for name in names)
        self.start: Floats = np.concatenate([np.empty(0), *(argument.start for argument in self._arguments)])
        """The variables that give about the original point."""

    def point(self, z: Floats) -> Point | None:
        """Its boxes of reals hold NumPy floats until `Space.fit` has been over them."""
        point = self._origin | {argument.name: argument.box(z) for argument in self._arguments}
        return self._space.fit(point) if self.has_integers else point
