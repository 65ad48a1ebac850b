"""The arguments of a statement that come from Hypothesis strategies. Hypothesis draws them all together."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hypothesis.strategies import SearchStrategy

from identities.domains.cells import DependentIntegers, Integers
from identities.domains.choices import DEFAULT_SIZES, MOST_CHOICES, SEED_BYTES, SIZES
from identities.domains.draw_arrays import ArrayOfDraws, stacked
from identities.domains.held import Held
from identities.domains.runs import draw_batch, shrink_choices
from identities.private.conjecture import Choice, Source, choices_so_far, count_shared, replayed, with_ranges

SMALL = 256
"""A strategy that runs out within this many draws can be enumerated."""


class Draw(NamedTuple):
    """What Hypothesis chooses for one input."""

    seed: bytes
    """For the boxes. Choosing their coordinates one by one would take five times as long."""
    held: Held | None
    has_shared_values: bool = False


class _Together(SearchStrategy[Draw]):
    def __init__(
        self,
        strategies: Mapping[str, SearchStrategy[object]],
        ranges: Mapping[str, Integers | DependentIntegers | None],
        seed_bytes: int,
    ) -> None:
        super().__init__()
        self._strategies, self._ranges, self._seed_bytes = strategies, ranges, seed_bytes

    def __repr__(self) -> str:
        return ", ".join(f"{name}={strategy!r}" for name, strategy in self._strategies.items())

    def do_draw(self, data: Source) -> Draw:
        seed = data.draw_bytes(self._seed_bytes, self._seed_bytes)
        if not self._strategies:
            return Draw(seed, None)
        sizes = data.draw(SIZES)
        sizes.ranges = self._ranges
        values = {name: data.draw(strategy) for name, strategy in self._strategies.items()}
        held = Held(values, sizes.values, choices_so_far(data), sizes.has_rounded_values)
        return Draw(seed, held, count_shared(data) > 1)


class Strategies:
    def __init__(
        self, given: Mapping[str, SearchStrategy[object]], ranges: Mapping[str, Integers | DependentIntegers | None]
    ) -> None:
        """`ranges` is as in `Sizes`."""
        self.given = given
        self.names = list(given)
        self.drawn: list[Held] = []
        """All the distinct values so far, in the order in which they came."""
        self._known: set[Held] = set()
        self._ranges = ranges
        self._together = _Together(given, ranges, SEED_BYTES)

    def draw(self, seed: int, count: int) -> list[Draw]:
        draws = draw_batch(self._together, seed, count, repr(self._together)).values
        self._keep([draw.held for draw in draws if draw.held])
        return draws

    def _keep(self, values: Sequence[Held]) -> None:
        for held in values:
            if held not in self._known:
                self._known.add(held)
                self.drawn.append(held)

    def shrunk(self, held: Held, fails: Callable[[Held], bool]) -> Held:
        if held.choices is None:  # It is enumerated, the simplest first.
            return next(other for other in self.drawn if other == held or fails(other))
        simplest = shrink_choices(self._together, held.choices, lambda draw: draw.held is not None and fails(draw.held))
        return simplest.held if simplest and simplest.held else held

    def replayed(self, choices: bytes) -> Held | None:
        draw = replayed(self._together, choices)
        return draw.held if draw else None

    def choices_behind(self, choices: bytes) -> list[Choice]:
        return with_ranges(self._together, choices)

    def sample(self, strategy: SearchStrategy[object], seed: int) -> tuple[list[object], bool]:
        """Some values of one strategy, and whether they are all that it has."""
        draws, is_everything = self._alone({"value": strategy}, seed)
        return [draw.held.values["value"] for draw in draws if draw.held], is_everything

    def _alone(self, given: Mapping[str, SearchStrategy[object]], seed: int = 0) -> tuple[list[Draw], bool]:
        together = _Together(given, self._ranges, seed_bytes=0)
        return draw_batch(together, seed, SMALL, repr(together))

    def enumerate(self, limit: int, widest: Mapping[str, Integers]) -> list[Held] | None:
        """Every combination of values, if there are at most `limit`. `widest` has all that each size can reach."""
        combined = [Held({}, {})]
        for name, strategy in self.given.items():
            draws = self._everything(name, strategy, limit, widest)
            if draws is None or len(combined) * len(draws) > limit * DEFAULT_SIZES.hi:
                return None
            if any(draw.has_shared_values for draw in draws):
                draws, is_everything = self._alone(self.given)
                combined = _distinct(draws) if is_everything else []
                break
            combined = [both for a in combined for b in _distinct(draws) if (both := _joined(a, b))]
        if not 0 < len(combined) <= limit:
            return None
        self._keep(combined)
        return combined

    def _everything(
        self, name: str, strategy: SearchStrategy[object], limit: int, widest: Mapping[str, Integers]
    ) -> list[Draw] | None:
        is_array = isinstance(strategy, ArrayOfDraws)
        draws, is_everything = self._alone({name: strategy.of if isinstance(strategy, ArrayOfDraws) else strategy})
        if not is_everything:
            return None
        if not is_array or any(draw.has_shared_values for draw in draws):
            return draws
        return _arrays(name, strategy, _distinct(draws), limit, widest)  # type: ignore[arg-type]


def _distinct(draws: Sequence[Draw]) -> list[Held]:
    """Without their choices, which are not those of all the strategies together."""
    return list(dict.fromkeys(Held(draw.held.values, draw.held.sizes) for draw in draws if draw.held))


def _joined(a: Held, b: Held) -> Held | None:
    """None if they disagree on a size."""
    if any(a.sizes.get(name, size) != size for name, size in b.sizes.items()):
        return None
    return Held({**a.values, **b.values}, {**a.sizes, **b.sizes})


def _arrays(
    name: str, strategy: ArrayOfDraws, entries: list[Held], limit: int, widest: Mapping[str, Integers]
) -> list[Draw] | None:
    """Every array of these entries, if there are at most `limit`."""
    if any(entry.sizes for entry in entries):
        return None
    names = list(dict.fromkeys(strategy.sizes))
    arrays: list[Draw] = []
    for lengths in itertools.product(*(range(widest[size].lo, widest[size].hi + 1) for size in names)):
        sizes = dict(zip(names, lengths, strict=True))
        shape = tuple(sizes[axis] if isinstance(axis, str) else axis for axis in strategy.axes)
        if len(arrays) + len(entries) ** min(math.prod(shape), MOST_CHOICES) > limit:
            return None
        for items in itertools.product([entry.values[name] for entry in entries], repeat=math.prod(shape)):
            arrays.append(Draw(b"", Held({name: stacked(items, shape)}, sizes)))
    return arrays
