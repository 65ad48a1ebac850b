"""The range of one coordinate of a domain, and how to draw from it at every scale."""

import enum
import functools
import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

LARGEST = sys.float_info.max

FAR = 1e20
"""An end this far from 0 is as good as none: nothing is drawn or measured from it."""

ORDINARY = 1000
"""A number is ordinary within this factor of 1, or of its range if that lies further out."""

WIDEST_ORDINARY_RANGE = 1e6
"""A bounded range of reals up to this size is ordinary all the way up."""
_SMALL_VALUES = (0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3, -3, 4, 5, 0.5, 0.5, -0.5, 0.25, 0.75, 1.5)
_SMALL_TRIES = 4
_SMALL_INTEGERS = 4
_WILD_DECADES = ((-323, 308), (-323, 308), (-323, 308), (-312, -295), (295, 308))
"""The whole range of doubles, with more weight where they underflow and overflow."""
_NARROW = 100
"""The width up to which a range is mostly drawn from uniformly."""
_LARGE_END = 1e3
"""From an end of this size, half of the distances are taken relative to it."""

# The share of draws that...
_WILD_AT_LANDMARK = 0.2  # ...are an end, 0 or ±1, among wild reals;
_SPREAD_NEAR_ONE = 0.2  # ...stay near 1, among spread reals;
_UNIFORM_IF_NARROW, _UNIFORM_IF_WIDE, _UNIFORM_IF_FAR = 0.85, 0.3, 0.02  # ...are uniform, among moderate reals;
_UNIFORM_INTEGERS = 0.4  # ...are uniform, in a wide range of integers;
_SPREAD_FROM_TOP = 0.3  # ...count down from the top, among spread integers.


class Regime(enum.Enum):
    """A way of drawing. Each finds its own kind of counterexample."""

    SMALL = enum.auto()
    """What a person would try first: 0, 1, −1, ½."""
    MODERATE = enum.auto()
    """Of a size near 1."""
    SPREAD = enum.auto()
    """Each entry of its own size, over some orders of magnitude."""
    SCALED = enum.auto()
    """All entries of one size, which may be any."""
    WILD = enum.auto()
    """Anywhere among the doubles, and at the ends."""

    @property
    def is_ordinary(self) -> bool:
        return self in (Regime.SMALL, Regime.MODERATE)


class Anchor(NamedTuple):
    """A place to measure a distance from, and the way to go."""

    at: float
    way: int


@dataclass(frozen=True)
class Interval:
    """The doubles from `lo` to `hi`, both included."""

    lo: float
    hi: float
    closed_ends: tuple[float, ...] = field(default=(), compare=False, repr=False)
    """The ends as the user gave them. One that was rounded is never drawn, but may be pinned."""

    def given(self, integers: Mapping[str, int]) -> "Interval":
        return self

    def clip(self, x: float) -> float:
        if x < self.lo:
            return float(self.lo)
        return float(self.hi if x > self.hi else x)

    def draw(self, random: Random, regime: Regime, scale: float) -> float:
        """`scale` is shared by the entries of an argument."""
        if regime is Regime.SMALL:
            for _ in range(_SMALL_TRIES):
                x = float(random.choice(_SMALL_VALUES))
                if self.lo <= x <= self.hi:
                    return x
        if regime is Regime.WILD and random.random() < _WILD_AT_LANDMARK:
            return self.clip(random.choice((self.lo, self.hi, 0, 1, -1)))
        if regime.is_ordinary and self.hi - self.lo < math.inf and random.random() < self._share_uniform:
            return self._uniform(random)
        return self._at_distance(random, _distance(random, regime, scale))

    @functools.cached_property
    def _share_uniform(self) -> float:
        if self.hi - self.lo <= _NARROW:
            return _UNIFORM_IF_NARROW
        return _UNIFORM_IF_WIDE if is_bounded(self) else _UNIFORM_IF_FAR

    def _uniform(self, random: Random) -> float:
        share = random.random()
        return self.clip(self.lo * (1 - share) + self.hi * share)

    @functools.cached_property
    def anchors(self) -> list[Anchor]:
        """0 counts twice, since more happens round it than at an end."""
        from_lo, from_hi = Anchor(self.lo, 1), Anchor(self.hi, -1)
        anchors = [Anchor(0.0, 1), Anchor(0.0, -1)] * 2 if self.lo < 0 < self.hi else []
        anchors += [anchor for anchor in (from_lo, from_hi) if abs(anchor.at) < FAR]
        return anchors or [from_lo if self.lo > 0 else from_hi]

    def _at_distance(self, random: Random, distance: float) -> float:
        """A point that far from 0 or from an end. A huge distance that does not fit becomes a tiny one."""
        anchor = random.choice(self.anchors)
        if abs(anchor.at) > _LARGE_END and random.random() < 0.5:
            distance *= abs(anchor.at) / 10
        x = anchor.at + anchor.way * distance
        if not self.lo <= x <= self.hi and distance > _NARROW:
            x = anchor.at + anchor.way * ((self.hi - self.lo) / distance)
        return x if self.lo <= x <= self.hi else self._uniform(random)


def _distance(random: Random, regime: Regime, scale: float) -> float:
    if regime is Regime.SPREAD or (regime is Regime.WILD and random.random() < 0.5):
        return math.pow(10 if random.random() < _SPREAD_NEAR_ONE else scale, random.uniform(-1, 1))
    if regime is Regime.WILD:
        return math.pow(10, random.uniform(*random.choice(_WILD_DECADES)))
    return scale * abs(random.gauss(0, 1))


@dataclass(frozen=True)
class Integers:
    """The integers from `lo` to `hi`, both included."""

    lo: int
    hi: int

    def given(self, integers: Mapping[str, int]) -> "Integers":
        return self

    def clip(self, x: float) -> int:
        return round(min(max(x, self.lo), self.hi))

    def draw(self, random: Random, regime: Regime, scale: float) -> int:
        origin, width = self.clip(0), self.hi - self.lo
        way = random.choice([way for way, end in ((1, self.hi), (-1, self.lo)) if end != origin] or [1])
        if regime is Regime.SMALL:
            return self.clip(origin + way * random.randrange(_SMALL_INTEGERS))
        if regime is Regime.WILD and random.random() < 0.5:
            power = way * 2 ** random.randrange(width.bit_length() + 1)
            return self.clip(random.choice((self.lo, self.hi, self.hi - 1, power, power - 1, power + 1)))
        if width <= _NARROW or random.random() < _UNIFORM_INTEGERS:
            return random.randint(self.lo, self.hi)
        distance = random.getrandbits(random.randint(1, width.bit_length()))
        if regime is Regime.SPREAD and random.random() < _SPREAD_FROM_TOP:
            return self.clip(self.hi - distance)
        return self.clip(origin + way * distance)


@dataclass(frozen=True)
class DependentIntegers:
    """Integers of which an end is the name of another integer."""

    lo: int | str
    hi: int | str

    def given(self, integers: Mapping[str, int]) -> Integers:
        lo, hi = (integers[end] if isinstance(end, str) else end for end in (self.lo, self.hi))
        return Integers(lo, hi)

    def widest(self, ranges: Mapping[str, Integers]) -> Integers:
        """All that it can reach, when each other integer has one of these ranges."""
        lo = ranges[self.lo].lo if isinstance(self.lo, str) else self.lo
        hi = ranges[self.hi].hi if isinstance(self.hi, str) else self.hi
        return Integers(lo, hi)


Cell = Interval | Integers
"""The range of a coordinate at one point."""

DeclaredCell = Cell | DependentIntegers


def is_bounded(cell: Cell) -> bool:
    """Whether its ends are near enough to each other to count as ends."""
    return cell.hi - cell.lo < FAR


def is_ordinary(x: float, cell: Cell) -> bool:
    if x == 0:
        return True
    furthest = max(abs(cell.lo), abs(cell.hi))
    largest = ORDINARY * max(1, abs(cell.clip(0)))
    if not isinstance(cell, Interval):
        return abs(x) <= largest
    if furthest <= WIDEST_ORDINARY_RANGE:
        largest = furthest
    least_distance = min(1, cell.hi - cell.lo) / ORDINARY
    is_by_an_end = any(0 < abs(x - end) < least_distance for end in (cell.lo, cell.hi))
    is_last_double = x in (cell.lo, cell.hi) and not float(x).is_integer() and x not in cell.closed_ends
    return min(1, furthest) / ORDINARY <= abs(x) <= largest and not is_by_an_end and not is_last_double
