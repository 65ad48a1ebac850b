"""Arrays whose entries come from a Hypothesis strategy, as in `vector("n", st.booleans())`."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
from hypothesis.strategies import SearchStrategy

from identities.annotations import Array
from identities.domains.choices import MOST_CHOICES, SEED_BYTES, SIZES, Size
from identities.private.conjecture import Source


class ArrayOfDraws(SearchStrategy[Array]):
    def __init__(self, axes: tuple[Size, ...], of: SearchStrategy[object]) -> None:
        super().__init__()
        self.axes, self.of = axes, of

    def __repr__(self) -> str:
        return f"{'vector' if len(self.axes) == 1 else 'matrix'}({', '.join(map(repr, (*self.axes, self.of)))})"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return ArrayOfDraws, (self.axes, self.of)

    @property
    def sizes(self) -> list[str]:
        """The names among its axes, and among those of its entries."""
        return [*(axis for axis in self.axes if isinstance(axis, str)), *getattr(self.of, "sizes", ())]

    def do_validate(self) -> None:
        self.of.validate()

    def do_draw(self, data: Source) -> Array:
        shape = data.draw(SIZES).shape(data, self.axes)
        count = math.prod(shape)
        items = [data.draw(self.of) for _ in range(min(count, MOST_CHOICES))]
        if count > MOST_CHOICES:
            items = Random(data.draw_bytes(SEED_BYTES, SEED_BYTES)).choices(items, k=count)
        return stacked(items, shape)


def stacked(items: Sequence[object], shape: tuple[int, ...]) -> Array:
    array = as_array(items)
    return array.reshape(shape + array.shape[1:])


def as_array(items: object) -> Array:
    """Of NumPy's own type where that changes no entry, and else of objects."""
    objects = np.array(items, dtype=object)
    if not all(isinstance(x, int | float | complex | np.number | np.bool_) for x in objects.flat):
        return objects
    array = np.array(objects.tolist()).reshape(objects.shape)
    is_kept = all(x == y for x, y in zip(objects.flat, array.ravel().tolist(), strict=True) if isinstance(x, int))
    return array if is_kept else objects
