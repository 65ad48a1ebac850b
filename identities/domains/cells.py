"""The range of one coordinate of a domain, and how to draw from it at every scale."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

Regime = Literal["small", "moderate", "spread", "scaled", "wild"]
LARGEST = sys.float_info.max

_DECADES = ((-323, 308), (-323, 308), (-323, 308), (-312, -295), (295, 308))
"""The whole range of doubles, with more weight where they underflow and overflow."""
_SMALL = (0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3, -3, 4, 5, 0.5, 0.5, -0.5, 0.25, 0.75, 1.5)


@dataclass(frozen=True)
class Interval:
    """The doubles from `lo` to `hi`, both included."""

    lo: float
    hi: float

    def given(self, integers: Mapping[str, int]) -> "Interval":
        return self

    def clip(self, x: Any) -> Any:
        return float(min(max(x, self.lo), self.hi))

    def draw(self, random: Random, regime: Regime, scale: float) -> Any:
        """`scale` is shared by the entries of an argument."""
        if regime == "small":
            for _ in range(4):
                if self.lo <= (x := float(random.choice(_SMALL))) <= self.hi:
                    return x
        if regime == "wild" and random.random() < 0.2:
            return self.clip(random.choice((self.lo, self.hi, 0, 1, -1)))
        if regime in ("small", "moderate") and self.hi - self.lo < math.inf and random.random() < self._share_uniform():
            return self._uniform(random)
        if regime == "spread" or (regime == "wild" and random.random() < 0.5):
            distance = 10 ** random.uniform(-1, 1) if random.random() < 0.2 else scale ** random.uniform(-1, 1)
        else:
            distance = (
                10 ** random.uniform(*random.choice(_DECADES)) if regime == "wild" else scale * abs(random.gauss(0, 1))
            )
        return self._at_distance(random, distance)

    def _share_uniform(self) -> float:
        return 0.85 if self.hi - self.lo <= 100 else 0.3 if self.hi - self.lo < 1e20 else 0.02

    def _uniform(self, random: Random) -> Any:
        share = random.random()
        return self.clip(self.lo * (1 - share) + self.hi * share)

    def _at_distance(self, random: Random, distance: float) -> Any:
        """A point that far from 0 or from an end."""
        anchors = [(0.0, 1), (0.0, -1)] * 2 if self.lo < 0 < self.hi else []
        anchors += [(end, way) for end, way in ((self.lo, 1), (self.hi, -1)) if abs(end) < 1e20]
        anchor, way = random.choice(anchors or [(self.lo, 1) if self.lo > 0 else (self.hi, -1)])
        if abs(anchor) > 1e3 and random.random() < 0.5:
            distance *= abs(anchor) / 10
        for step in (distance, (self.hi - self.lo) / max(distance, 1)):
            if self.lo <= (x := anchor + way * step) <= self.hi and (step == distance or distance > 100):
                return float(x)
        return self._uniform(random)


@dataclass(frozen=True)
class Integers:
    """The integers from `lo` to `hi`. An end may be the name of another integer."""

    lo: Any
    hi: Any

    def given(self, integers: Mapping[str, int]) -> "Integers":
        return Integers(*(integers[end] if isinstance(end, str) else end for end in (self.lo, self.hi)))

    def clip(self, x: Any) -> Any:
        return int(round(min(max(x, self.lo), self.hi)))  # noqa: RUF046

    def draw(self, random: Random, regime: Regime, scale: float) -> Any:
        origin, width = self.clip(0), self.hi - self.lo
        way = random.choice([way for way, end in ((1, self.hi), (-1, self.lo)) if end != origin] or [1])
        if regime == "small":
            return self.clip(origin + way * random.randrange(4))
        if regime == "wild" and random.random() < 0.5:
            power = way * 2 ** random.randrange(width.bit_length() + 1)
            return self.clip(random.choice((self.lo, self.hi, self.hi - 1, power, power - 1, power + 1)))
        if width <= 100 or random.random() < 0.4:
            return random.randint(self.lo, self.hi)
        distance = random.getrandbits(random.randint(1, width.bit_length()))
        return self.clip(
            self.hi - distance if regime == "spread" and random.random() < 0.3 else origin + way * distance
        )


@dataclass(frozen=True)
class Choices(Integers):
    """Indices into a list of values, among which nearness means nothing."""

    def given(self, integers: Mapping[str, int]) -> "Choices":
        return self

    def draw(self, random: Random, regime: Regime, scale: float) -> Any:
        return random.randint(self.lo, self.hi)


Cell = Interval | Integers
