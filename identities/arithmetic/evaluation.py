"""The state of the evaluation under way: its precision, its work, and what it could not prove.

FLINT's precision is process-wide, so there is one state for the process and evaluations take turns.
"""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import FrameType
from typing import Any

from flint import ctx

from identities.errors import Exhausted

IDLE_PRECISION = 2048
"""Bits for constants worked out while no claim runs, as at the top of a module."""

MAX_WORK = 10_000_000
"""Work allowed to one evaluation. The unit is one arithmetic operation, about a microsecond."""

MAX_LENGTH = 10_000_000
"""The longest range or array that a claim may build, and the most bits of an integer."""

_WORK_BETWEEN_CLOCK_CHECKS = 2000


@dataclass(slots=True)
class State:
    idle: bool = False
    precision: int = IDLE_PRECISION
    rough: bool = False
    """A step of the search, never of a verdict: floats are taken at face value."""
    careful: bool = False
    """Integrals must be enclosed, leaving only their far tails to an estimate."""
    written: dict[int, Any] = field(default_factory=dict)
    """The float objects that stand in the claim's source, by `id`."""
    trusting: bool = False
    """Every float counts as written, as it does outside a claim."""
    deadline: float = math.inf
    max_work: int = MAX_WORK

    work: int = 0
    next_check: int = 0
    agreement: int = IDLE_PRECISION * 2 // 3
    """Sides that share this many bits count as equal."""
    guessed: bool = False
    """The path through the claim is not proven: agreeing sides were taken for equal, or a slope at a kink."""
    estimated: bool = False
    """The error of an integral was estimated."""
    inexact: str = ""
    """Where a floating-point value first came in."""
    converted: str = ""
    """Where an exact value first became a float."""

    inside_numpy: str = ""
    """The NumPy function whose own code is running on exact values."""
    bounding: bool = False
    """An integrand is being bounded over a wide ball."""
    forced_sign: int | None = None
    """The outcome to give a comparison that this ball leaves open."""

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.next_check and not self.idle:
            self.next_check = self.work + _WORK_BETWEEN_CLOCK_CHECKS
            if self.work > self.max_work or time.monotonic() > self.deadline:
                raise Exhausted("it needs more work than one input is given")

    def spend_at_precision(self, work: int) -> None:
        """Spend what costs `work` at 384 bits, scaled as multiplication scales."""
        self.spend(1 + int(work * (ctx.prec / 384) ** 1.25))


state = State(idle=True, trusting=True)
_turn = threading.RLock()
_FIELDS = [f.name for f in fields(State)]


@contextmanager
def setting(**changes: Any) -> Iterator[None]:
    """Change some fields of the state for the length of a block."""
    before = {name: getattr(state, name) for name in changes}
    for name, value in changes.items():
        setattr(state, name, value)
    try:
        yield
    finally:
        for name, value in before.items():
            setattr(state, name, value)


@contextmanager
def evaluation(precision: int = IDLE_PRECISION, **options: Any) -> Iterator[State]:
    """Start afresh at `precision` bits. Read the state before the block ends."""
    fresh = State(precision=precision, agreement=precision * 2 // 3, **options)
    with _turn, ctx.workprec(precision), setting(**{name: getattr(fresh, name) for name in _FIELDS}):
        yield state


def outside_claims(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call the function while no claim runs, when FLINT's precision would be whatever others left it at."""
    with evaluation(trusting=True, next_check=sys.maxsize):
        return function(*args, **kwargs)


def is_ours(frame: FrameType) -> bool:
    """Whether the frame belongs to the checker. The catalogue is written as a user would, and is not."""
    module = frame.f_globals.get("__name__", "")
    return module.startswith("identities.") and not module.startswith("identities.catalogue")


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def place(frame: FrameType, line: int) -> str:
    return f"{Path(frame.f_code.co_filename).name}:{line}"


def current_line() -> str:
    """The innermost line of the user's code that is running."""
    frame = sys._getframe(1)
    while frame.f_back and (is_ours(frame) or package_of(frame) in ("numpy", "scipy")):
        frame = frame.f_back
    return place(frame, frame.f_lineno)
