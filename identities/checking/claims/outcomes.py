"""What the judge says of one input, and what the checker says of a whole claim. `reports` puts these into words."""

import enum
import math
from dataclasses import dataclass

from identities.arithmetic.float_types import FloatType
from identities.arithmetic.numbers import Number, Real, Undefined
from identities.checking.exceptions import Raised
from identities.domains.values import Values
from identities.relations.comparisons import Accuracy, Comparison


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
    """For `close` and `accurate`."""
    accuracy: Accuracy | None

    @property
    def is_nan(self) -> bool:
        """Whether the only thing wrong is a NaN from floating-point code."""
        undefined = [side for side in (self.left, self.right) if type(side) is Undefined]
        return bool(undefined) and all(side.is_from_floats for side in undefined)

    @property
    def excess(self) -> float | None:
        """The digits by which the error of floating-point code exceeds its allowance."""
        if not self.comparison.tests_floats:
            return None
        if type(self.gap) is not Real or type(self.allowance) is not Real or not self.allowance.sign():
            return math.inf
        return float((self.gap.real_ball / self.allowance.real_ball).log_base(10))


@dataclass(frozen=True)
class ReturnedFalse:
    position: Position


@dataclass(frozen=True)
class UsedUndefined:
    """An undefined value was compared or converted."""

    reason: str
    is_nan: bool


Failure = SidesFail | ReturnedFalse | UsedUndefined | Raised


def failure_kind(failure: Failure) -> type:
    """Equal for two failures that are likely to have one cause, so that shrinking does not slip to another."""
    if isinstance(failure, Raised):
        return failure.kind
    if isinstance(failure, SidesFail) and not failure.is_nan and Undefined in (type(failure.left), type(failure.right)):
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
    """Whether the error of an integral or the tail of a series was estimated."""
    summed: bool = False
    """Whether the latter was."""
    has_lost_integral: bool = False
    premises: int = 0
    """The calls of `assume`."""
    tests_accuracy: bool = False
    float_type: FloatType | None = None
    """The coarsest that `floating` or `accurate` dealt with."""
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
    worst: SidesFail | None = None
    """The largest error of floating-point code that was seen, next to its allowance."""
    passed_decades: int | None = None
    """Set if only extreme inputs failed: none did whose numbers lie within so many orders of magnitude of 1."""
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
    has_premises: bool
    """If not, the inputs were out of the range of a type of float."""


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
    summed: bool
    largest_size: int | None = None
    """Of the large sizes at which it held, if any were tried."""

    @property
    def is_proved(self) -> bool:
        return self.is_complete and not (self.estimated or self.inexact_at or self.agreed)


@dataclass(frozen=True)
class ClaimRecord:
    conclusion: Refutation | Survey
    judgements: int
    probes: int
    events: dict[str, int]
    """The judgements at which each `hypothesis.event` was recorded."""
