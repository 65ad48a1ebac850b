"""A domain as Hypothesis draws it: a box of coordinates, made from choices that Hypothesis can shrink."""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeAlias

import hypothesis
from hypothesis import strategies as st

from identities.domains.cells import Cell, DeclaredCell, DependentIntegers, Integers, Interval
from identities.domains.points import Box, as_box
from identities.domains.scales import REGIME_CYCLE, TIED_SHARE, draw_scale, with_repeats
from identities.errors import StatementError
from identities.private.conjecture import Source

Size: TypeAlias = int | str
"""A length, or the name of one."""

DEFAULT_SIZES = Integers(1, 8)
"""The range of a size that is named and not declared."""

LARGE_SIZES = (9, 12, 17, 26, 33, 47, 64)
"""Those at which such a size is also tried, in a claim that uses `accurate`."""

MAX_ENTRIES = 10_000
"""The most numbers that one argument may hold."""

MOST_CHOICES = 100
"""Hypothesis cannot make very many choices for one input, so a larger array comes from one seed."""

SEED_BYTES = 8


class Sizes:
    """The named integers of one input. Each is drawn when it is first needed."""

    def __init__(self) -> None:
        self.ranges: Mapping[str, Integers | DependentIntegers | None] = {}
        """Those that a statement declares. None is for an argument that is no single integer."""
        self.values: dict[str, int] = {}
        self.has_rounded_values = False
        """Whether some domain has given doubles that only come near it."""

    def value(self, source: Source, size: Size) -> int:
        if isinstance(size, int):
            return size
        if size not in self.values:
            declared = self.ranges.get(size, DEFAULT_SIZES)
            if declared is None:
                raise StatementError(f"{size} is used as a size: declare it as {size}=integer(lo, hi).")
            cell = self.integers(source, declared)
            self.values[size] = source.draw_integer(cell.lo, cell.hi)
        return self.values[size]

    def integers(self, source: Source, cell: Integers | DependentIntegers) -> Integers:
        lo, hi = self.value(source, cell.lo), self.value(source, cell.hi)
        hypothesis.assume(lo <= hi)
        return Integers(lo, hi)

    def shape(self, source: Source, axes: Sequence[Size]) -> tuple[int, ...]:
        shape = tuple(self.value(source, axis) for axis in axes)
        if min(shape, default=0) < 0 or math.prod(shape[:2]) > MAX_ENTRIES:
            raise StatementError(f"The shape {tuple(axes)} is {shape}: it must have at most {MAX_ENTRIES:,} entries.")
        return shape


SIZES = st.shared(st.builds(Sizes), key="the sizes of pytest-identities")
"""All domains that are drawn for one input get the same object."""


def draw_box(source: Source, declared: DeclaredCell, axes: Sequence[Size]) -> Box:
    """Reals follow our own mix of scales, from a seed, since few of Hypothesis's floats are of an ordinary size.

    Each is then made a choice that has just that one option. The simplest seed opens those choices to the whole range
    and leaves them as they are, so that Hypothesis goes on to shrink them as it shrinks any float.
    """
    sizes = source.draw(SIZES)
    shape = sizes.shape(source, axes)
    count = math.prod(shape)
    cell = declared if isinstance(declared, Interval) else sizes.integers(source, declared)
    if count > MOST_CHOICES:
        return _from_seed(source.draw_bytes(SEED_BYTES, SEED_BYTES), cell, shape)
    if isinstance(cell, Integers):
        return as_box([source.draw_integer(cell.lo, cell.hi) for _ in range(count)], shape)
    seed = source.draw_bytes(SEED_BYTES, SEED_BYTES)
    ranges = [(x, x) for x in _from_seed(seed, cell, shape).flat] if any(seed) else [(cell.lo, cell.hi)] * count
    return as_box([source.draw_float(lo, hi, allow_nan=False) for lo, hi in ranges], shape)


def _from_seed(seed: bytes, cell: Cell, shape: tuple[int, ...]) -> Box:
    if not any(seed):
        return as_box([cell.clip(0)] * math.prod(shape), shape)
    random = Random(seed)
    regime = random.choice(REGIME_CYCLE)
    scale = draw_scale(random, regime)
    box = as_box([cell.draw(random, regime, scale) for _ in range(math.prod(shape))], shape)
    if box.size > 1 and random.random() < TIED_SHARE:
        box = with_repeats(box, random)
    return as_box([cell.clip(x) for x in box.flat], shape)
