"""A statement's random inputs, which Hypothesis draws."""

import itertools
from collections.abc import Hashable, Iterator
from random import Random
from typing import NamedTuple

from identities.domains.cells import Regime
from identities.domains.drawing import draw
from identities.domains.held import held_at
from identities.domains.points import Point, key
from identities.domains.scales import REGIME_CYCLE
from identities.domains.space import Space

_SEED_BITS = 48
_FIRST_TOP_UP, _LARGEST_TOP_UP = 16, 256
"""The size of a later batch. It doubles each time."""
_REPEATS_IF_EXHAUSTED = 300
"""After this many draws in a row with nothing new, the domain is taken to have no more."""


class Input(NamedTuple):
    point: Point
    regime: Regime


class Inputs:
    """Distinct ones, for as long as there are any. The first `count` come in order of size, the smallest first."""

    def __init__(self, space: Space, random: Random, count: int) -> None:
        self._space = space
        self._random = random
        self._count = count
        self._regimes = itertools.cycle(REGIME_CYCLE)
        self._seen: set[Hashable] = set()
        self._repeats = 0
        self.is_exhausted = False

    def __iter__(self) -> Iterator[Input]:
        first = self._batch(self._count)
        self._space.check_sizes_are_used()
        yield from sorted(first, key=lambda drawn: self._size(drawn.point))
        count = _FIRST_TOP_UP
        while self._repeats < _REPEATS_IF_EXHAUSTED:
            yield from self._batch(count)
            count = min(2 * count, _LARGEST_TOP_UP)
        self.is_exhausted = True

    def _batch(self, count: int) -> list[Input]:
        seed, batch = self._random.getrandbits(_SEED_BITS), []
        for chosen in self._space.strategies.draw(seed, count):
            regime = next(self._regimes)
            point = draw(self._space, Random(f"{seed} {chosen.seed.hex()}"), regime, held=chosen.held)
            if (numbers := key(point)) in self._seen:
                self._repeats += 1
            else:
                self._repeats = 0
                self._seen.add(numbers)
                batch.append(Input(point, regime))
        return batch

    def _size(self, point: Point) -> tuple[int, int]:
        """The count of its numbers, and then the size of its single integers."""
        held = held_at(point)
        count = sum(point[name].size for name in self._space.domains) + (held.count if held else 0)
        return count, sum(abs(point[name].item()) for name in self._space.integer_names)
