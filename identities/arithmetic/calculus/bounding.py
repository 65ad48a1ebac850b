"""Quadrature's flags. It runs an integrand on wide balls to bound it, and a few functions then behave differently."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from identities.arithmetic.evaluation import FIRST_PRECISION, IDLE, Evaluation, Mode, Options, current

Value = TypeVar("Value")


@dataclass
class Forcing:
    sign: int
    """The outcome to give each comparison that the balls leave open."""
    ranks: set[int] = field(default_factory=set)
    """The derivatives along which the sides of such a comparison move."""


_bounding = ContextVar("bounding", default=False)
_forced: ContextVar[Forcing | None] = ContextVar("forced", default=None)
_frozen: ContextVar[frozenset[int]] = ContextVar("frozen", default=frozenset())
_careful = ContextVar("careful", default=False)

is_bounding = _bounding.get
"""Whether an integrand is being bounded over a wide ball, where accuracy is of no use and a guess would be wrong."""
forced = _forced.get
frozen_ranks = _frozen.get
"""The derivatives whose slope is what is being integrated."""
is_careful = _careful.get
"""Whether integrals must be enclosed, leaving only their far tails to an estimate."""


@contextmanager
def _holding(flag: ContextVar[Value], value: Value) -> Iterator[None]:
    token = flag.set(value)
    try:
        yield
    finally:
        flag.reset(token)


def bounding() -> AbstractContextManager[None]:
    return _holding(_bounding, True)


def forcing(outcome: Forcing) -> AbstractContextManager[None]:
    return _holding(_forced, outcome)


def freezing(rank: int) -> AbstractContextManager[None]:
    return _holding(_frozen, frozen_ranks() | {rank})


def careful(is_on: bool = True) -> AbstractContextManager[None]:
    return _holding(_careful, is_on)


@contextmanager
def carefully_if_idle() -> Iterator[None]:
    """Outside a claim, as in a simulation, no judge will ask again. So calculus gets an evaluation of its own."""
    outer = current()
    if outer.options.mode is not Mode.IDLE:
        yield
        return
    own = Evaluation(Options(precision=FIRST_PRECISION, declares_floats=True), outer.meter)
    if outer is not IDLE:  # The simulation may compare the result, and must know how few digits it has.
        own.findings = outer.findings
    with own, careful():
        yield
