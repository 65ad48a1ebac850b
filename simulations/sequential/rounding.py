"""How far rounding may have moved a sample. Every test asks here, and the answer works against its verdict.

Before refuting, the allowance is generous: a sample is trusted to four fifths of its type's digits. Before confirming,
it is tight: only as much of that counts as is negligible beside the spread of the samples.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from simulations.arrays import Floats, Mask

_TRUSTED_DIGITS = 4 / 5
_NEGLIGIBLE = 1e-4
"""As a share of the spread."""
_NEGLIGIBLE_IN_DOUBLES = 1e-12
"""So that a constant of ordinary size, which has no spread, may be computed in two ways."""
_OUTER_SHARE = 0.05
"""The spread leaves out this share of the samples at each end."""
_BULK = 0.99
"""The size of a column is this quantile of its magnitudes."""
_VOID = 16
"""No sample lies between the remainders of a cancellation and this many times their bound."""
_FEW_VALUES = 8


@dataclass(frozen=True)
class Rounding:
    """Of one floating-point type."""

    step: float
    """The distance from 1 to the next number."""
    smallest: float
    """The least normal number. Some libraries flush whatever is smaller to 0."""
    largest: float

    @classmethod
    def of(cls, *dtypes: np.dtype[Any]) -> Self:
        """That of the coarsest type. The tests compute in doubles, so nothing is finer than those."""
        floats = [np.finfo(dtype) for dtype in (np.dtype(float), *dtypes) if dtype.kind == "f"]
        coarsest = max(floats, key=lambda info: float(info.eps))
        return cls(float(coarsest.eps), float(coarsest.smallest_normal), float(coarsest.max))

    @property
    def relative(self) -> float:
        """The generous allowance, as a share of a number's size."""
        return self.step**_TRUSTED_DIGITS


DOUBLE = Rounding.of()


class Window(NamedTuple):
    """The numbers that some samples may stand for."""

    lo: Floats
    hi: Floats


class Terms(NamedTuple):
    """For columns that are sums: a sum is only as precise as its terms, however small it comes out."""

    size: Floats
    spread: Floats


def spread_of(ordered: Floats) -> Floats:
    """The width of each sorted row, without its outliers."""
    outer = int(_OUTER_SHARE * ordered.shape[1])
    halves = np.nan_to_num(ordered[:, [outer, -1 - outer]]) / 2  # So that the difference is finite.
    return np.minimum(halves[:, 1] - halves[:, 0], DOUBLE.largest / 2) * 2


@dataclass(frozen=True)
class Allowance:
    """For some columns of samples. Each array has a row for each column, as the points given to its methods do."""

    rounding: Rounding
    near_zero: Floats
    """The size of what a cancellation leaves in place of 0, as in 3 · 0.1 − 0.3."""
    least: Floats
    """The generous allowance of a sample, however small."""
    negligible: Floats
    has_overflowed: Mask
    has_normal_numbers: Mask
    """If not, the type shows nothing of the law, and 0 and ∞ are taken at their word before confirming."""

    @classmethod
    def of(cls, ordered: Floats, rounding: Rounding, terms: Terms | None = None) -> Self:
        """Each row of `ordered` holds one column's samples, sorted."""
        sizes = np.where(np.isfinite(ordered), abs(ordered), 0)
        largest = sizes.max(axis=1)
        # A number that underflowed may have been scaled up afterwards.
        least = np.clip(rounding.relative * largest, rounding.smallest, math.sqrt(rounding.smallest))
        spread = spread_of(ordered)
        if terms:
            least, spread = np.maximum(least, rounding.relative * terms.size), np.maximum(spread, terms.spread)
        negligible = np.maximum(_NEGLIGIBLE * spread, _NEGLIGIBLE_IN_DOUBLES if rounding == DOUBLE else 0)
        return cls(
            rounding,
            near_zero=_remainder_bound(ordered, sizes, rounding)[:, None],
            least=least[:, None],
            negligible=negligible[:, None],
            has_overflowed=np.isinf(ordered[:, :1]) | np.isinf(ordered[:, -1:]),
            has_normal_numbers=(largest >= rounding.smallest)[:, None],
        )

    def generous(self, x: Floats) -> Window:
        """An infinity may come of a square that overflowed."""
        overflow = np.where(self.has_overflowed, math.sqrt(self.rounding.largest), self.rounding.largest)
        return _window(x, self._reach(x), overflow)

    def tight(self, x: Floats) -> Window:
        reach = np.maximum(np.minimum(self._reach(x), self.negligible), self.rounding.smallest)
        overflow = np.where(self.has_normal_numbers, self.rounding.largest, np.inf)
        return _window(x, reach * self.has_normal_numbers, overflow)

    def _reach(self, x: Floats) -> Floats:
        size = np.minimum(abs(x), DOUBLE.largest)
        return np.maximum(self.rounding.relative * size, np.maximum(self.near_zero, self.least))


def _window(x: Floats, reach: Floats, overflow: Floats) -> Window:
    """Numbers from `overflow` up all stand for each other."""
    with np.errstate(over="ignore"):
        lo, hi = np.minimum(x - reach, overflow), np.maximum(x + reach, -overflow)
    return Window(np.where(lo <= -overflow, -np.inf, lo), np.where(hi >= overflow, np.inf, hi))


def _remainder_bound(ordered: Floats, sizes: Floats, rounding: Rounding) -> Floats:
    """0 for a row whose tiny samples are meant: remainders take few values, and lie far below all the others."""
    place = int(_BULK * (sizes.shape[1] - 1) + 0.5)
    bound = rounding.relative * np.partition(sizes, place)[:, [place]]
    is_tiny = (sizes > 0) & (sizes <= bound)
    values = (is_tiny[:, 1:] & (ordered[:, 1:] != ordered[:, :-1])).sum(axis=1)
    are_few = values <= _FEW_VALUES + is_tiny.sum(axis=1) / 2
    are_apart = ~((sizes > bound) & (sizes <= _VOID * bound)).any(axis=1)
    return np.where(are_few & are_apart, bound[:, 0], 0)
