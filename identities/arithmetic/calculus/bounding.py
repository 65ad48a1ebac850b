"""Quadrature's flags. It runs an integrand on wide balls to bound it, and a few functions then behave differently."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Value = TypeVar("Value")

_bounding = ContextVar("bounding", default=False)
_forced_sign: ContextVar[int | None] = ContextVar("forced_sign", default=None)
_careful = ContextVar("careful", default=False)

is_bounding = _bounding.get
"""Whether an integrand is being bounded over a wide ball, where accuracy is of no use and a guess would be wrong."""
forced_sign = _forced_sign.get
"""The outcome to give a comparison that the balls leave open, if any."""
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


def forcing(sign: int) -> AbstractContextManager[None]:
    return _holding(_forced_sign, sign)


def careful(is_on: bool = True) -> AbstractContextManager[None]:
    return _holding(_careful, is_on)
