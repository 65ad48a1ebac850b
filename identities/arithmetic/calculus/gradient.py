"""The slopes along all coordinates at once, so that `derivative` need run a function only once."""

import operator
from typing import final

from identities.arithmetic.evaluation import current
from identities.arithmetic.numbers import GRADIENT_RANK, ZERO, Number, Operator, Real
from identities.errors import NeedsOneDirection

_COPIES_PER_WORK = 64


@final
class Gradient(Number):
    """It stands for a slope, and can be added to another or scaled by a real number. Any other use ends the attempt."""

    __slots__ = ("_slopes",)
    rank = GRADIENT_RANK

    def __init__(self, slopes: dict[int, Number]) -> None:
        """By coordinate, leaving out those on which the number does not depend."""
        self._slopes = slopes

    def in_full(self, size: int) -> list[Number]:
        return [self._slopes.get(i, ZERO) for i in range(size)]

    def combine(self, op: Operator, a: Number, b: Number) -> Number:
        if op is operator.add or op is operator.sub:
            total = dict(_slopes_of(a))
            current().meter.spend((len(total) + len(_slopes_of(b))) // _COPIES_PER_WORK)
            for i, slope in _slopes_of(b).items():
                if i in total or op is operator.sub:
                    slope = op(total.get(i, ZERO), slope)
                total[i] = slope
            return Gradient(total)
        factor = b if self is a else a
        if type(factor) is not Real or (op is operator.truediv and self is b):
            raise NeedsOneDirection
        return Gradient({i: op(slope, factor) for i, slope in self._slopes.items()})

    def __eq__(self, other: object) -> bool:
        raise NeedsOneDirection

    __ne__ = __eq__


def _slopes_of(x: Number) -> dict[int, Number]:
    if type(x) is Gradient:
        return x._slopes
    if x is not ZERO:
        raise NeedsOneDirection
    return {}
