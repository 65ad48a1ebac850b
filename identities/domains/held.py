"""The values of a statement's Hypothesis strategies at one point. They are held while the boxes move."""

import copy
import dataclasses
import math
import numbers
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
from hypothesis import strategies as st

from identities.arithmetic.numbers import Number
from identities.domains.cells import WIDEST_ORDINARY_RANGE
from identities.domains.points import Point, Reader
from identities.errors import StatementError

_HELD = "strategies' values"
"""Their key in a point. No argument can have this name."""


class Held:
    """Two are equal if their values are."""

    def __init__(
        self,
        values: Mapping[str, object],
        sizes: Mapping[str, int],
        choices: bytes | None = None,
        is_rounded: bool = False,
    ) -> None:
        self.values = values
        self.sizes = sizes
        """The named integers that the values depend on."""
        self.choices = choices
        """From which Hypothesis can draw them again. Enumerated values have none."""
        self.is_rounded = is_rounded
        """Whether their floats must count as approximate, as those of an orthogonal matrix must."""
        self._identity = (_identity(values), *sorted(sizes.items()))
        self._hash = hash(self._identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Held) and self._identity == other._identity

    def __hash__(self) -> int:
        return self._hash

    @property
    def is_ordinary(self) -> bool:
        return all(1 / WIDEST_ORDINARY_RANGE <= size <= WIDEST_ORDINARY_RANGE for size in magnitudes(self.values))

    @property
    def count(self) -> int:
        """Of the numbers in the values."""
        return sum(1 for _ in plain_numbers(self.values))

    @property
    def variety(self) -> int:
        """The count of the different ones."""
        return len(set(plain_numbers(self.values)))


def holding(held: Held | None) -> Point:
    """The part of a point that is not boxes."""
    return {} if held is None else {_HELD: np.array(held, dtype=object)}


def held_at(point: Point) -> Held | None:
    """None if the statement has no strategies."""
    return point[_HELD].item() if _HELD in point else None


def choices_at(point: Point) -> bytes | None:
    held = held_at(point)
    return held.choices if held else None


def _is_record(value: object) -> bool:
    """A dataclass that only stores what it is given. Any other object may have worked things out in floats."""
    return dataclasses.is_dataclass(value) and not isinstance(value, type) and not hasattr(value, "__post_init__")


def _parts(value: Any) -> list[Any] | None:
    """None unless it is a container that `numbers_in` looks into."""
    if type(value) in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_make")):
        return list(value)
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, np.ndarray):
        return list(value.ravel().tolist())
    if _is_record(value):
        return [getattr(value, field.name, None) for field in dataclasses.fields(value)]
    return None


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Number | Number) and not isinstance(value, bool | np.timedelta64)


def plain_numbers(value: object) -> Iterator[complex]:
    """Each can be compared, and its `abs` does not wrap round."""
    if isinstance(value, Decimal) and value.is_nan():
        yield math.nan
    elif _is_number(value):
        yield value.item() if isinstance(value, np.generic) else value  # type: ignore[misc]
    for part in _parts(value) or ():
        yield from plain_numbers(part)


def magnitudes(value: object) -> Iterator[float]:
    """Of the real and imaginary parts of its numbers, 0 aside."""
    return (abs(part) for x in plain_numbers(value) for part in (x.real, x.imag) if part)


def _identity(value: object) -> object:
    """Never equal for values that differ. An object that cannot be looked into is equal only to itself."""
    if isinstance(value, st.DataObject):
        raise StatementError(
            "st.data() cannot be used here, since each input is run more than once. Draw the values together with "
            "@st.composite or .flatmap(), or name a size, as in vector('n')."
        )
    if isinstance(value, float | complex | np.inexact):
        return type(value), repr(value)
    if isinstance(value, numbers.Rational | str | bytes | np.generic):
        return type(value), value
    if isinstance(value, set | frozenset):
        return type(value), frozenset(map(_identity, value))
    parts = _parts(value)
    if parts is None:
        return id(value)
    layout = (value.shape, value.dtype) if isinstance(value, np.ndarray) else None
    return type(value), layout, *map(_identity, [*value, *parts] if isinstance(value, dict) else parts)


def numbers_in(value: Any, read: Reader) -> object:
    """A copy of a drawn value with `read` applied to each number in it."""
    if _is_number(value):
        return read(np.array(value, dtype=object))
    if isinstance(value, np.ndarray):
        is_numeric = value.dtype.kind in "iufc" or (value.dtype == object and all(map(_is_number, value.flat)))
        return read(value) if is_numeric else value.copy()
    parts = _parts(value)
    return value if parts is None else _rebuilt(value, [numbers_in(part, read) for part in parts])


def _rebuilt(container: Any, parts: list[object]) -> object:
    if isinstance(container, dict):
        return dict(zip(container, parts, strict=True))
    if isinstance(container, list | tuple):
        make: Callable[[list[object]], object] = getattr(container, "_make", type(container))
        return make(parts)
    record = copy.copy(container)
    for field, part in zip(dataclasses.fields(record), parts, strict=True):
        object.__setattr__(record, field.name, part)
    return record
