"""What the checker says of a simulation. `reports` puts these into words."""

from dataclasses import dataclass

from identities.checking.exceptions import Raised
from identities.domains.values import Values
from identities.relations.statistical import MeanClaim
from identities.result import Verdict
from simulations.arrays import Floats
from simulations.sequential.distribution import Cdfs, Gap
from simulations.sequential.mean import BrokenPremise


@dataclass(frozen=True)
class MeanSummary:
    """The worst element of a relation of means."""

    element: tuple[int, ...]
    claim: MeanClaim
    value: float
    within: float
    counts: Floats
    """The samples at some of the looks. The last is the present."""
    estimates: Floats
    standard_errors: Floats


@dataclass(frozen=True)
class DistributionSummary:
    """The worst element of a relation of distributions."""

    element: tuple[int, ...]
    has_law: bool
    within: float
    gap: Gap
    cdfs: Cdfs


Summary = MeanSummary | DistributionSummary


@dataclass(frozen=True)
class Confirmed:
    pass


@dataclass(frozen=True)
class Contradicted:
    relation: int
    false_alarm: float


@dataclass(frozen=True)
class NanSamples:
    element: tuple[int, ...]
    count: int
    batch_size: int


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


Ending = Confirmed | Contradicted | NanSamples | Raised | BrokenPremise | OutOfSamples | OutOfTime | ParametersRejected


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
        return "refuted" if isinstance(self.ending, Contradicted | NanSamples | Raised) else "undecided"


@dataclass(frozen=True)
class SimulationRecord:
    trial: Trial
    """The one that failed, or else the longest."""
    settled: int
    """Values of the parameters that the verdict rests on."""
    samples: int
