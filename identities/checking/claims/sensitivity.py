"""How far the exact side of `accurate` moves when a claim's arguments move by one rounding.

It runs the claim again at the moved arguments, and collects the exact side of each call of `accurate` there.
"""

import contextlib
import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import arb

from identities.annotations import Array
from identities.arithmetic.callers import current_line
from identities.arithmetic.evaluation import Evaluation, current
from identities.arithmetic.float_types import FloatType
from identities.arithmetic.functions.primitive import complex_ball
from identities.arithmetic.numbers import without_slopes
from identities.arithmetic.sides import NEVER, Listener
from identities.domains.moves import Movable
from identities.domains.space import Space
from identities.errors import Rejected, Unsettled
from identities.private.conjecture import TestContext
from identities.relations.accuracy import surrounded_by

Arguments: TypeAlias = Callable[[], dict[str, object]]
"""Builds the exact arguments anew, since a claim may change its arrays."""

_FEW_COORDINATES = 8
"""So few are always moved one by one. More are only before a refutation."""
_MOST_GROUPS = 32
"""More coordinates than this move in groups."""
_JOINT_MOVES = 6

_Signs: TypeAlias = tuple[int, ...]
"""For each coordinate −1, 0 or 1."""


class _Side(NamedTuple):
    line: str
    exact: Array


class _Collector:
    """The surroundings of a run at a moved input."""

    def __init__(self) -> None:
        self.sides: list[_Side] = []
        self.is_rejected = self.is_unsettled = False

    def meet(self, exact: Array) -> bool:
        self.sides.append(_Side(current_line(), exact))
        return False

    def movements(self, kind: FloatType) -> Iterator[tuple[arb, arb]]:
        return iter(())


class Sensitivity:
    """For one evaluation of a claim."""

    def __init__(
        self, space: Space, arguments: Arguments, run: Callable[[Mapping[str, object]], object], is_careful: bool
    ) -> None:
        self._space = space
        self._arguments = arguments
        self._run = run
        self._is_careful = is_careful
        self._sides: list[_Side] = []
        self._runs: dict[tuple[FloatType, _Signs, bool], _Collector] = {}

    def meet(self, exact: Array) -> bool:
        self._sides.append(_Side(current_line(), exact))
        return True

    def movements(self, kind: FloatType) -> Iterator[tuple[arb, arb]]:
        """Two random moves of everything at once are usually enough to excuse an error. They may cancel, though."""
        count = Movable(self._space, self._arguments()).count
        if not count:
            return
        random = Random(0)
        joint = [((-1) ** i, *random.choices((-1, 1), k=count - 1)) for i in range(_JOINT_MOVES)]
        changes = [change for signs in joint[:2] if (change := self._change(kind, signs))]
        yield _bounds(changes)
        if self._is_careful or count <= _FEW_COORDINATES:
            changes.append(self._one_by_one(kind, joint[0]))
        else:
            changes += [change for signs in joint[2:] if (change := self._change(kind, signs))]
        yield _bounds(changes)

    def _one_by_one(self, kind: FloatType, pattern: _Signs) -> list[arb]:
        """The sum of the changes that each coordinate makes alone, which to first order is the most there can be."""
        total = [arb(0)] * self._sides[-1].exact.size
        groups = min(len(pattern), _MOST_GROUPS)
        for group in range(groups):
            forth = tuple(sign if i % groups == group else 0 for i, sign in enumerate(pattern))
            both_ways = (forth, tuple(-sign for sign in forth))
            changes = [change for signs in both_ways if (change := self._change(kind, signs))]
            if all(self._runs[kind, signs, False].is_rejected for signs in both_ways):
                # It is tied by an equation, which rounding the input for the code under test breaks as well.
                changes = [change for signs in both_ways if (change := self._change(kind, signs, True))]
            if changes:
                total = [sum_ + sizes[0].max(sizes[-1]) for sum_, *sizes in zip(total, *changes, strict=True)]
        return total

    def _change(self, kind: FloatType, signs: _Signs, ignores_premises: bool = False) -> list[arb] | None:
        """The size of the change in each entry of the side last met. None for a move that does not count."""
        if (kind, signs, ignores_premises) not in self._runs:
            self._runs[kind, signs, ignores_premises] = self._collect(kind, signs, ignores_premises)
        run, here = self._runs[kind, signs, ignores_premises], self._sides[-1]
        if len(run.sides) < len(self._sides):
            return [arb.nan()] * here.exact.size if run.is_unsettled else None
        there = run.sides[len(self._sides) - 1]
        if there.line != here.line or there.exact.shape != here.exact.shape:
            return None
        sizes = []
        for old, new in zip(here.exact.flat, there.exact.flat, strict=True):
            before, after = complex_ball(without_slopes(old)), complex_ball(without_slopes(new))
            if before is not None and after is None:
                return None
            sizes.append(arb(0) if before is None or after is None else abs(after - before))
        return sizes

    def _collect(self, kind: FloatType, signs: _Signs, ignores_premises: bool) -> _Collector:
        collector, outer = _Collector(), current()
        listener = Listener(stop_at=NEVER) if ignores_premises else None
        with Evaluation(replace(outer.options, signs=()), outer.meter, listener), surrounded_by(collector), _unheard():
            try:
                moved = Movable(self._space, self._arguments()).moved(np.array(signs), kind.rounding)
                if moved is not None:
                    self._run(moved)
            except Rejected:
                collector.is_rejected = True
            except Unsettled:
                collector.is_unsettled = True
            except Exception:  # The sides that came before it still count.
                pass
        return collector


@contextlib.contextmanager
def _unheard() -> Iterator[None]:
    """What the claim prints or notes at a moved input is not about the input that is being judged."""
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()), TestContext():
        yield


def _bounds(changes: list[list[arb]]) -> tuple[arb, arb]:
    """On the largest of them."""
    sizes = [size for change in changes for size in change]
    known = [size for size in sizes if size.is_finite()]
    least = max((size.abs_lower() for size in known), default=arb(0))
    most = max((size.abs_upper() for size in known), default=arb(0))
    return least, most if len(known) == len(sizes) else arb.pos_inf()
