"""Opens the numbers that Hypothesis chose for a statement's strategies, so that the search can move them too.

A moved number goes back through the strategies. So whatever they map, filter or build, the value is one of theirs.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from identities.domains.cells import LARGEST, Cell, Integers, Interval
from identities.domains.held import Held, holding
from identities.domains.kinds import Domain
from identities.domains.points import Point, Reader, read_exactly
from identities.domains.space import Space
from identities.errors import Rejected
from identities.private.conjecture import Choice, as_bytes

_FEW_VALUES = 12
"""An integer with no more values than this mostly picks a case or a length, and stays as it is."""
_FEW_INTEGERS = 4
"""More integers than this beside floats are mostly places in an array, and stay as they are."""
_REACH = 10**6
"""How far an integer may go where its strategy sets no end."""


def _cell(choice: Choice) -> Cell | None:
    """None for a choice that is not to be moved."""
    if type(choice.value) is float and choice.lo < choice.hi:
        return Interval(max(choice.lo, -LARGEST), min(choice.hi, LARGEST))
    if type(choice.value) is int:
        lo = min(choice.hi, 0) - _REACH if choice.lo == -math.inf else choice.lo
        hi = max(choice.lo, 0) + _REACH if choice.hi == math.inf else choice.hi
        return Integers(int(lo), int(hi)) if hi - lo > _FEW_VALUES else None
    return None


def _without_seeds(choices: Sequence[Choice]) -> bytes:
    """A domain inside a strategy fixes its reals by a seed. The simplest seed frees them: see `draw_box`."""
    values = [choice.value for choice in choices]
    for i, (seed, after) in enumerate(itertools.pairwise(choices)):
        if isinstance(seed.value, bytes) and type(after.value) is float and after.lo == after.hi:
            values[i] = bytes(len(seed.value))
    return as_bytes(values)


class Form:
    """The choices behind some values of the strategies, as the numbers that can move and the rest."""

    def __init__(self, space: Space, held: Held) -> None:
        choices = space.strategies.choices_behind(held.choices) if held.choices else []
        choices = space.strategies.choices_behind(_without_seeds(choices)) if choices else []
        cells = {i: cell for i, choice in enumerate(choices) if (cell := _cell(choice))}
        reals = {i: cell for i, cell in cells.items() if isinstance(cell, Interval)}
        self.cells: Mapping[int, Cell] = reals if reals and len(cells) - len(reals) > _FEW_INTEGERS else cells
        """The range of each number that can move, by its place among the choices."""
        self.values = [choice.value for choice in choices]
        self.sizes = held.sizes

    @property
    def key(self) -> Hashable:
        """Equal for values that differ only in the numbers that can move. The first choice is the seed of the boxes."""
        return tuple(self.cells.get(i, value) for i, value in enumerate(self.values))[1:]


class OpenedSpace(Space):
    """The inputs of one form. It has no strategies, but boxes for their numbers."""

    def __init__(self, whole: Space, form: Form) -> None:
        self._whole = whole
        self._form = form
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for i, cell in form.cells.items():  # Reals of one range make one vector. An integer is swept only if alone.
            groups[cell if isinstance(cell, Interval) else i].append(i)
        self._places = {f"choice {places[0]}": places for places in groups.values()}
        domains = whole.domains | {name: Domain(Integers(size, size)) for name, size in form.sizes.items()}
        for name, places in self._places.items():
            domains[name] = Domain(form.cells[places[0]], (len(places),) if len(places) > 1 else ())
        super().__init__(replace(whole.statement, domains=domains))

    def closed(self, point: Point) -> Point | None:
        """The same input in the whole space. None if the strategies refuse its numbers."""
        values = list(self._form.values)
        for name, places in self._places.items():
            for i, number in zip(places, point[name].flat, strict=True):
                values[i] = float(number) if isinstance(self._form.cells[i], Interval) else int(number)
        try:
            held = self._whole.strategies.replayed(as_bytes(values))
        except Exception:  # A strategy's own code has raised, and so gives no value here.
            return None
        return None if held is None else self._whole.fit(point | holding(held))

    def build(self, point: Point, read: Reader = read_exactly) -> dict[str, object]:
        closed = self.closed(point)
        if closed is None:
            raise Rejected
        return self._whole.build(closed, read)
