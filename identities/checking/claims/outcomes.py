"""What the judge says of one input, and what the checker says of a whole claim. `reports` puts these into words."""

import enum
import math
from dataclasses import dataclass

from identities.arithmetic.numbers import Number, Undefined
from identities.checking.exceptions import Raised
from identities.domains.values import Values
from identities.relations.comparisons import Comparison


@dataclass(frozen=True)
class Position:
    """Where a failure lies in what the claim returned."""

    part: int
    """Counted from 0."""
    parts: int
    element: tuple[int, ...]


@dataclass(frozen=True)
class SidesFail:
    position: Position
    comparison: Comparison
    left: Number
    right: Number
    gap: Number | None
    """|left − right|, if both are finite."""
    allowance: Number | None
    """For `close`."""


@dataclass(frozen=True)
class ReturnedFalse:
    position: Position


@dataclass(frozen=True)
class UsedUndefined:
    """An undefined value was compared or converted."""

    reason: str


Failure = SidesFail | ReturnedFalse | UsedUndefined | Raised


def failure_kind(failure: Failure) -> type:
    """Equal for two failures that are likely to have one cause, so that shrinking does not slip to another."""
    if isinstance(failure, Raised):
        return failure.kind
    if isinstance(failure, SidesFail):
        is_nan = failure.comparison is Comparison.CLOSE and type(failure.left) is Undefined
        if not is_nan and Undefined in (type(failure.left), type(failure.right)):
            return UsedUndefined
    return type(failure)


class Status(enum.Enum):
    HOLDS = enum.auto()
    VIOLATED = enum.auto()
    UNSETTLED = enum.auto()
    REJECTED = enum.auto()
    """It lies outside the premises."""


class Obstacle(enum.Enum):
    """Why an input is unsettled."""

    WIDE = enum.auto()
    """Some value is not known well enough."""
    FAINT = enum.auto()
    """Any gap between the sides is of an extreme size, or floating-point code has reached the end of its range."""
    TIE = enum.auto()
    """The sides of a strict inequality cannot be told apart."""
    LIMIT = enum.auto()
    """It needs too much work, time or memory."""


@dataclass(frozen=True)
class Outcome:
    """The judge's word on one input."""

    status: Status
    margin: float = math.inf
    """The tightest margin of any relation but an equality that holds."""
    failure: Failure | None = None
    obstacle: Obstacle | None = None
    explanation: str = ""
    """Of the obstacle, to follow the words "At this one, "."""
    precision: int = 0
    """The bits at which it was last judged."""
    comparisons: frozenset[Comparison] = frozenset()
    checked: bool = False
    """Whether anything was related or asserted."""
    agreed: bool = False
    """Whether its status rests on counting sides that agree as equal."""
    guesses: int = 0
    """The comparisons inside the claim at which that was done."""
    sampled: bool = False
    """Whether floating-point code was integrated."""
    estimated: bool = False
    """Whether the error of an integral was estimated."""
    inexact_at: str = ""
    """The line at which floating point came in, if it did."""
    has_hazard_in_floats: bool = False
    """Whether running the claim on floats, where few limits can be enforced, might exhaust the machine."""
    work: int = 0


@dataclass(frozen=True)
class Refutation:
    values: Values
    outcome: Outcome
    needs_all_digits: bool = False
    """Whether the shortest decimals for its doubles would satisfy the claim."""
    choices: bytes | None = None
    """From which Hypothesis drew the values of any strategies."""
    notes: tuple[str, ...] = ()
    """What `hypothesis.note` was given there."""

    @property
    def is_certified(self) -> bool:
        return not (self.outcome.inexact_at or self.outcome.estimated)


@dataclass(frozen=True)
class TooManyUnsettled:
    unsettled: int
    accepted: int
    values: Values
    """The first such input."""
    explanation: str


@dataclass(frozen=True)
class TooManyRejected:
    rejected: int
    tried: int
    held: int
    """Distinct inputs."""
    needed: int


@dataclass(frozen=True)
class OutOfTime:
    held: int
    needed: int


class Gap(enum.Enum):
    """A kind of unsettled input that cannot be passed over."""

    PINNED = enum.auto()
    REGION = enum.auto()
    TIE = enum.auto()


@dataclass(frozen=True)
class UnsettledInput:
    gap: Gap
    values: Values
    explanation: str


Doubt = TooManyUnsettled | TooManyRejected | OutOfTime | UnsettledInput


@dataclass(frozen=True)
class Survey:
    """What is known of a claim that was not refuted."""

    judged: int
    unsettled: int
    rejected: int
    margin: float
    is_complete: bool
    """Whether every input of the domain was settled."""
    agreed: bool
    estimated: bool
    inexact_at: str
    was_cut_short: bool
    """By a time limit."""
    doubt: Doubt | None
    """Why the claim is undecided, if it is."""

    @property
    def is_proved(self) -> bool:
        return self.is_complete and not (self.estimated or self.inexact_at or self.agreed)


@dataclass(frozen=True)
class ClaimRecord:
    conclusion: Refutation | Survey
    margins: list[float]
    """Of the inputs judged."""
    judgements: int
    probes: int
    events: dict[str, int]
    """The judgements at which each `hypothesis.event` was recorded."""
