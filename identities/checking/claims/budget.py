"""How much work a random input is given. An extreme one that costs far more than the others is most likely hopeless."""

import bisect

from identities.arithmetic.evaluation import MAX_WORK
from identities.checking.claims.outcomes import Obstacle, Outcome, Status
from identities.domains.cells import FAR, Regime
from identities.domains.points import Point
from identities.domains.space import Space

_FIRST_IF_EXTREME = 600_000
"""It is halved after one input has used up its budget in vain, a third after two, and so on."""
_TYPICAL_QUANTILE, _TIMES_TYPICAL = 0.75, 16
"""An extreme input always gets this multiple of what most settled ones have needed."""


class InputBudget:
    def __init__(self) -> None:
        self._settled_works = [0]
        self._in_vain = 0

    def note(self, outcome: Outcome) -> None:
        if outcome.status is Status.HOLDS:
            bisect.insort(self._settled_works, outcome.work)
        self._in_vain += outcome.obstacle is Obstacle.LIMIT

    def for_input(self, space: Space, point: Point, regime: Regime) -> int:
        sizes = (abs(value) for _, _, value in space.coordinates(point) if value)
        if space.is_ordinary(point) or (regime.is_ordinary and all(1 / FAR < size < FAR for size in sizes)):
            return MAX_WORK
        typical = self._settled_works[int(_TYPICAL_QUANTILE * len(self._settled_works))]
        return min(MAX_WORK, max(_FIRST_IF_EXTREME // (1 + self._in_vain), _TIMES_TYPICAL * typical))
