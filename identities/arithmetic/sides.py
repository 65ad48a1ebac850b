"""Listens to the comparisons that lead up to each `assume`. Their sides say how far an input is from a premise."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from identities.errors import Rejected

Test: TypeAlias = Callable[[Any, Any], Any]
"""One of the six comparisons of `operator`."""

NEVER = -1
"""Where to stop, for an evaluation that is to go on past every premise, met or not."""


class Sides(NamedTuple):
    test: Test
    left: object
    right: object
    outcome: object


@dataclass
class Listener:
    """It ends the evaluation at the `assume` of a given number, or else at the first that fails."""

    stop_at: int | None
    last: int | None = None
    """A count of calls of `assume` after which nothing more is of interest."""
    heard: list[Sides] = field(default_factory=list)
    """Since the last call of `assume`."""
    earlier: list[list[Sides]] = field(default_factory=list)
    """Before each call so far."""
    has_stopped: bool = False

    @property
    def passed(self) -> int:
        return len(self.earlier)

    def compare(self, test: Test, left: object, right: object) -> Any:
        outcome = test(left, right)
        self.heard.append(Sides(test, left, right, outcome))
        return outcome

    def assume(self, is_met: bool) -> None:
        if self.passed == self.stop_at or (self.stop_at is None and not is_met):
            self.has_stopped = True
            raise Rejected
        self.earlier.append(self.heard)
        self.heard = []
        if self.passed == self.last:
            raise Rejected


def _listened_to(test: Test) -> Callable[["Heard", object], Any]:
    def method(self: "Heard", other: object) -> object:
        return self.listener.compare(test, self.value, other.value if isinstance(other, Heard) else other)

    return method


@dataclass(eq=False)
class Heard:
    """Stands in for the left side of a comparison."""

    value: object
    listener: Listener

    __lt__ = _listened_to(operator.lt)
    __le__ = _listened_to(operator.le)
    __gt__ = _listened_to(operator.gt)
    __ge__ = _listened_to(operator.ge)
    __eq__ = _listened_to(operator.eq)
    __ne__ = _listened_to(operator.ne)
