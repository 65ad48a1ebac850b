"""What the checker needs to know of a type of float."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

_MODERATE_DECADES = {53: 30, 24: 9, 11: 2}
"""By the bits of a type. Products of a few numbers within so many orders of magnitude of 1 do not overflow it."""


class FloatType(NamedTuple):
    """A coarser one is less."""

    bits: int
    name: str
    smallest_normal: float
    largest: float

    @property
    def rounding(self) -> float:
        """The largest relative error of one rounding."""
        return 2.0**-self.bits

    @property
    def digits(self) -> float:
        return self.bits * math.log10(2)

    @property
    def trusted_bits(self) -> int:
        """Those of a result that sound code gets right, on a problem that is well conditioned."""
        return 2 * self.bits // 3

    @property
    def moderate_decades(self) -> int:
        return _MODERATE_DECADES[self.bits]


@functools.cache
def float_type(dtype: DTypeLike) -> FloatType:
    """Of a real or a complex dtype. Anything finer than a double, as an integer is, counts as one."""
    is_short = np.dtype(dtype).kind in "fc" and np.finfo(dtype).bits < np.finfo(float).bits
    limits = np.finfo(np.dtype(dtype if is_short else float).name)
    return FloatType(limits.nmant + 1, limits.dtype.name, float(limits.tiny), float(limits.max))


DOUBLE = float_type(float)
