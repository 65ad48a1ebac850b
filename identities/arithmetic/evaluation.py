"""The evaluation under way: how it was asked for, what it has cost, and what it could not prove.

Operators cannot be passed a context, so they find it with `current()`, as those of `decimal` do. FLINT's precision
belongs to the whole process, so the current evaluation does too, and threads take turns.
"""

import enum
import functools
import math
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import ParamSpec, Self, TypeVar

from flint import ctx

from identities.arithmetic.callers import current_line
from identities.arithmetic.float_types import FloatType
from identities.arithmetic.sides import Listener
from identities.errors import Exhausted, Overdue, StatementError, TooLarge

FIRST_PRECISION = 384
"""Bits at which an input is first judged. Work is priced at this precision."""

IDLE_PRECISION = 2048
"""Bits for constants worked out while no claim runs, as at the top of a module."""

MAX_WORK = 10_000_000
"""Work allowed to one evaluation. The unit is one arithmetic operation, about a microsecond."""

MAX_LENGTH = 10_000_000
"""The longest range or array that a claim may build, and the most bits of an integer."""

FLOAT_AGREEMENT = 20
"""Bits on which sides must agree, to count as equal, once an approximate float has come in."""

INTEGRAL_AGREEMENT = 64
"""The same, once an integral has come in."""

_EXTREME_FLOAT = 1e150
"""Past this, a product of two floats may overflow."""
_WORK_BETWEEN_CLOCK_CHECKS = 2000
_COST_EXPONENT = 1.25
"""The time of a multiplication grows as this power of the precision."""

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


class Mode(enum.Enum):
    IDLE = enum.auto()
    """No claim is running."""
    PROBE = enum.auto()
    """A step of the search. It proves nothing, so it takes floats at face value and prefers speed to rigour."""
    JUDGE = enum.auto()
    """A verdict may rest on the result."""


@dataclass(frozen=True, slots=True)
class Options:
    mode: Mode = Mode.JUDGE
    precision: int = IDLE_PRECISION
    """Bits."""
    declares_floats: bool = False
    """Whether a float such as 0.5 is taken for just that number, as it is outside a claim."""
    in_floats: bool = False
    """For a probe whose arguments are floats. `exact` and `pi` then give floats too, and do not slow all they touch."""
    signs: tuple[int, ...] = ()
    """The outcomes to give the first few comparisons whose sides agree. Later ones count as equal."""


@functools.lru_cache(maxsize=4096)
def _price(work: int, precision: int) -> int:
    return 1 + int(work * (precision / FIRST_PRECISION) ** _COST_EXPONENT)


@dataclass(slots=True)
class Meter:
    """Counts work, and ends an evaluation that has had its share."""

    max_work: float = MAX_WORK
    deadline: float = math.inf
    """A reading of `time.monotonic`."""
    work: int = 0
    next_check: int = 0

    def count(self, work: int) -> None:
        """Add work that is too small to be worth a look at the limits."""
        self.work += work

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.next_check:
            self.check()

    def spend_at_precision(self, work: int) -> None:
        """Spend what costs `work` at the first precision."""
        self.work += _price(work, ctx.prec)
        if self.work > self.next_check:
            self.check()

    def check(self) -> None:
        self.next_check = self.work + _WORK_BETWEEN_CLOCK_CHECKS
        if self.work > self.max_work:
            raise Exhausted("it needs more work than one input is given")
        if time.monotonic() > self.deadline:
            raise Overdue


@dataclass(slots=True)
class Findings:
    """What stands between the result and a proof. Change it only through the methods."""

    guesses: int = 0
    """Comparisons whose sides agreed, and so could have come out any of three ways."""
    conjectured: bool = False
    """A step was taken that is not proven and has no short list of alternatives, such as a slope at a kink."""
    integrated: bool = False
    estimated: bool = False
    """The error of an integral was estimated."""
    sampled: bool = False
    """An integral of floating-point code was estimated from points alone."""
    has_lost_integral: bool = False
    """No method could bound some integral."""
    float_entered_at: str = ""
    """The line at which an approximate float first came in."""
    float_code_at: str = ""
    """The line at which floating-point code was first given a value, or put to the test."""
    has_extreme_float: bool = False
    """Whether an approximate float was near overflow or underflow, or past it."""
    has_hazard_in_floats: bool = False
    """Whether the claim must not be run on floats: it tests them, or a function of them may never return."""
    type_under_test: FloatType | None = None
    """The coarsest type that `floating` has run on."""
    largest_under_test: float = 0
    """The size of the largest number that it has returned."""
    accuracy_type: FloatType | None = None
    """The coarsest type that `accurate` was given."""
    summed: bool = False
    """The tail of a series was estimated."""
    premises: int = 0
    """The calls of `assume`."""
    unused: dict[int, tuple[object, str]] = field(default_factory=dict)
    """Each relation that nothing has looked at yet, by its `id`, with the line that built it."""

    @property
    def guessed(self) -> bool:
        """Whether the path taken through the claim is not proven."""
        return self.conjectured or self.guesses > 0

    def note_guess(self) -> None:
        self.guesses += 1

    def note_conjecture(self) -> None:
        self.conjectured = True

    def note_hazard_in_floats(self) -> None:
        self.has_hazard_in_floats = True

    def note_built(self, relation: object) -> None:
        self.unused[id(relation)] = relation, current_line()

    def note_used(self, relation: object) -> None:
        self.unused.pop(id(relation), None)

    def check_all_used(self, returned: Iterable[object], remedy: str) -> None:
        for relation in returned:
            self.note_used(relation)
        for _, line in self.unused.values():
            raise StatementError(f"The relation built at {line} checks nothing: {remedy}.")

    def note_code_under_test(self, kind: FloatType, largest: float = 0) -> None:
        self.type_under_test = min(kind, self.type_under_test or kind)
        self.largest_under_test = max(largest, self.largest_under_test)
        self.has_hazard_in_floats = True
        self.note_float_code()

    def note_accuracy(self, kind: FloatType) -> None:
        self.accuracy_type = min(kind, self.accuracy_type or kind)
        self.has_hazard_in_floats = True
        self.note_float_code()

    def note_series(self) -> None:
        self.summed = self.integrated = self.estimated = True

    def note_premise(self) -> None:
        self.premises += 1

    def note_integral(self) -> None:
        self.integrated = True

    def note_estimate(self) -> None:
        self.estimated = True

    def note_lost_integral(self) -> None:
        self.has_lost_integral = True

    def note_sampling(self) -> None:
        self.sampled = self.estimated = True

    def note_approximate_float(self, value: float) -> None:
        self.has_extreme_float |= abs(value) > _EXTREME_FLOAT or 0 < abs(value) < 1 / _EXTREME_FLOAT
        self.float_entered_at = self.float_entered_at or current_line()

    def note_float_code(self) -> None:
        self.float_code_at = self.float_code_at or current_line()


class Evaluation:
    """One run of some exact code. As a context, it is the current evaluation for the length of the block."""

    __slots__ = ("_outer", "_outer_precision", "findings", "listener", "meter", "options")

    def __init__(self, options: Options, meter: Meter | None = None, listener: Listener | None = None) -> None:
        self.options = options
        self.listener = listener
        self.meter = meter or Meter()
        self.findings = Findings()

    def __enter__(self) -> Self:
        global _current
        _turn.acquire()
        self._outer, self._outer_precision = _current, ctx.prec
        _current, ctx.prec = self, self.options.precision
        return self

    def __exit__(self, *_: object) -> None:
        global _current
        _current, ctx.prec = self._outer, self._outer_precision
        _turn.release()

    def note_built(self, relation: object) -> None:
        """A relation that is then not used is a mistake. The search does not look, and at a prompt it is none."""
        if self is not IDLE and not self.is_probe:
            self.findings.note_built(relation)

    @property
    def is_probe(self) -> bool:
        return self.options.mode is Mode.PROBE

    @property
    def is_first_try(self) -> bool:
        """Whether a higher precision is still to come, for what this one leaves open."""
        return self.options.precision <= FIRST_PRECISION

    @property
    def agreement(self) -> int:
        """Sides that share this many bits count as equal."""
        bits = self.options.precision * 2 // 3
        if self.findings.integrated:
            bits = min(bits, INTEGRAL_AGREEMENT)
        if self.findings.float_entered_at:
            bits = min(bits, FLOAT_AGREEMENT)
        if self.findings.type_under_test:
            bits = min(bits, FLOAT_AGREEMENT, self.findings.type_under_test.trusted_bits // 2)
        return bits


IDLE = Evaluation(Options(Mode.IDLE, declares_floats=True), Meter(max_work=math.inf))
"""The current evaluation while there is no other."""

_current: Evaluation = IDLE
_turn = threading.RLock()


def current() -> Evaluation:
    return _current


def outside_claims(
    function: Callable[Parameters, Returned], *args: Parameters.args, **kwargs: Parameters.kwargs
) -> Returned:
    """Call the function while no claim runs, when FLINT's precision would be whatever others left it at."""
    with Evaluation(Options(declares_floats=True), Meter(max_work=math.inf)):
        return function(*args, **kwargs)


def check_length(length: int, what: str) -> None:
    if length > MAX_LENGTH:
        raise TooLarge(f"{what} is past the limit of {MAX_LENGTH:,}")
