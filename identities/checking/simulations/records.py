"""What the checker says of a simulation. `reports` puts these into words."""

import enum
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from identities.checking.exceptions import Raised
from identities.domains.values import Values
from identities.relations.statistical import MeanClaim
from identities.result import Verdict
from simulations.arrays import Floats
from simulations.sequential.dependence import Dependence
from simulations.sequential.distribution import Cdfs, Gap
from simulations.sequential.mean import BrokenPremise

Element: TypeAlias = tuple[int, ...]
"""An index into one sample."""


class Spread(NamedTuple):
    max_std: float
    std: float
    """Of the samples."""


@dataclass(frozen=True)
class MeanSummary:
    """The worst element of a relation of means."""

    element: Element
    claim: MeanClaim
    value: float
    origin: float
    """What was taken off the value and the estimates."""
    within: float
    counts: Floats
    """The samples at some of the looks. The last is the present."""
    estimates: Floats
    standard_errors: Floats
    spread: Spread | None


class Compared(enum.Enum):
    """What the samples' law is compared with."""

    WITH_LAW = enum.auto()
    WITH_SAMPLER = enum.auto()
    WITH_DRAWN_APART = enum.auto()


class Term(NamedTuple):
    """Of a projection."""

    weight: float
    argument: str
    """Its name, where a relation's two arguments are different things."""
    element: Element


@dataclass(frozen=True)
class DistributionSummary:
    """The worst element or projection of a relation of distributions."""

    compared: Compared
    terms: tuple[Term, ...]
    within: float
    gap: Gap = Gap()  # noqa: RUF009
    cdfs: Cdfs | None = None
    origin: float = 0
    """What was taken off the samples."""


Summary = MeanSummary | DistributionSummary


@dataclass(frozen=True)
class Confirmed:
    pass


@dataclass(frozen=True)
class Unsuspicious:
    """A screened value showed nothing that was worth more samples."""


@dataclass(frozen=True)
class Contradicted:
    relation: int


@dataclass(frozen=True)
class DependentSamples:
    """They would have refuted the relation, had they been independent."""

    relation: int
    dependence: Dependence


@dataclass(frozen=True)
class Blurred:
    """Rounding keeps the relation from either verdict."""

    relation: int


@dataclass(frozen=True)
class NanSamples:
    element: Element
    count: int
    batch_size: int


@dataclass(frozen=True)
class Unfit:
    """A number that the simulation states overflowed, or the law does not know its own CDF."""

    message: str


@dataclass(frozen=True)
class OutOfSamples:
    needed: float
    budget: float


@dataclass(frozen=True)
class OutOfTime:
    seconds: float


@dataclass(frozen=True)
class ParametersRejected:
    pass


Refuting = Contradicted | NanSamples | Raised
Undeciding = DependentSamples | Blurred | Unfit | BrokenPremise | OutOfSamples | OutOfTime | ParametersRejected
Ending = Confirmed | Unsuspicious | Refuting | Undeciding


@dataclass(frozen=True)
class Trial:
    """The sampling at one value of the parameters."""

    values: Values
    ending: Ending
    samples: int = 0
    summaries: tuple[Summary, ...] = ()
    """One for each relation, unless the samples were unfit for the tests."""

    @property
    def verdict(self) -> Verdict:
        if isinstance(self.ending, Confirmed):
            return "holds"
        return "refuted" if isinstance(self.ending, Refuting) else "undecided"


@dataclass(frozen=True)
class SimulationRecord:
    trial: Trial
    """The one that failed, or else the longest."""
    samples: int
    false_alarm: float
    confirmed: tuple[Trial, ...] = ()
    """If it holds, the values of the parameters that the verdict rests on."""
    screened: int = 0
    skipped: int = 0
    choices: bytes | None = None
    """If it is refuted, those from which Hypothesis drew the values of any strategies."""
