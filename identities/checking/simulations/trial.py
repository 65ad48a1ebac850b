"""Samples at one value of the parameters, until the evidence settles the simulation there."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from identities.checking.simulations.batches import SIZES, Sampler, SamplerRaised
from identities.checking.simulations.distributions import IndependenceTracker, LawTracker, SamplersTracker
from identities.checking.simulations.means import MeanTracker
from identities.checking.simulations.records import (
    Blurred,
    Confirmed,
    Contradicted,
    DependentSamples,
    Ending,
    NanSamples,
    OutOfSamples,
    OutOfTime,
    Trial,
    Unfit,
    Unsuspicious,
)
from identities.checking.simulations.tracker import Tracker, element_at, flattened
from identities.domains.values import Values
from identities.errors import OutOfRange
from identities.relations.samples import as_floats
from identities.relations.statistical import Following, Independence, MeanRelation, StatisticalRelation, TwoSamplers
from simulations.arrays import Floats
from simulations.sequential.dependence import measure_dependence
from simulations.sequential.risks import Risks

HOPELESS_AFTER = 2_000_000
"""Samples spent looking for a gross error where the budget plainly cannot confirm."""

_OVERSHOOT = 1 / 8
"""A batch that may be the last is at most this share of all the samples."""
_COSTLY_OVERSHOOT = 4
"""Where each call has a fixed cost, a batch may hold this many times the samples that seem to be needed."""
_LARGEST_SIZE_AFTER = 2**21
"""Samples of the whole statement. In a shorter run the largest size saves less time than compiling for it may take."""
_SURE_SHARE = 0.8
"""A value of the parameters seldom takes less than this share of the samples that the others took."""
_DEPENDENCE_BATCHES = (8, 96)
"""Fresh batches for a first look at dependence, and for a second if the first leaves a suspicion."""
_DEPENDENCE_SHARE = 1 / 32
"""Each is at most this share of the samples that refuted."""
_MOST_SUSPECTS = 8

_AnyTracker: TypeAlias = Tracker[StatisticalRelation]


class Plan(NamedTuple):
    risks: Risks
    max_samples: float
    max_seconds: float
    expected: float = 0
    """The samples that other values of the parameters took."""
    spent: int = 0
    """The samples of all the values before this one."""
    glance: float | None = None
    """For a screened value: after this many samples it goes on only while the evidence leans against it."""


def _tracker_for(first: StatisticalRelation, risks: Risks, rng: np.random.Generator) -> _AnyTracker:
    match first:
        case MeanRelation():
            return MeanTracker(first, risks)
        case Following():
            return LawTracker(first, risks)
        case TwoSamplers():
            return SamplersTracker(first, risks, rng)
        case Independence():
            return IndependenceTracker(first, risks, rng)
    raise TypeError(f"No test is known for {first.function_name}().")


class Sampling:
    def __init__(self, sampler: Sampler, plan: Plan, rng: np.random.Generator) -> None:
        """`rng` is for the checker's own choices."""
        self._sampler = sampler
        self._plan = plan
        self._rng = rng
        self._trackers: list[_AnyTracker] = []

    def run(self, values: Values, show_progress: Callable[[float], None]) -> Trial:
        """`Rejected` passes through, if the simulation's `assume` raises it."""
        try:
            ending = self._sample(show_progress)
            samples = self._sampler.samples
            if isinstance(ending, Contradicted):
                ending = self._dependence(ending.relation) or ending
        except SamplerRaised as failure:
            return Trial(values, failure.raised, self._sampler.samples)
        except OutOfRange as error:
            return Trial(values, Unfit(str(error)), self._sampler.samples)
        if isinstance(ending, Confirmed | Contradicted | DependentSamples | Blurred | OutOfSamples | OutOfTime):
            return Trial(values, ending, samples, tuple(tracker.summary() for tracker in self._trackers))
        return Trial(values, ending, samples)

    def _sample(self, show_progress: Callable[[float], None]) -> Ending:
        plan, sampler = self._plan, self._sampler
        deadline, needed = time.monotonic() + plan.max_seconds, 0.0
        while True:
            if failure := self._feed(sampler.draw(self._most_in_next_batch(needed))):
                return failure
            unfinished = [tracker for tracker in self._trackers if not tracker.is_finished]
            # The second call shows whether the batches are fresh, and the relations the same.
            if sampler.calls > 1 and (ending := self._conclusion(unfinished)):
                return ending
            is_glance_over = plan.glance is not None and sampler.samples >= plan.glance
            if is_glance_over and not any(tracker.is_refuted or tracker.is_leaning for tracker in unfinished):
                return Unsuspicious()
            needed = max((tracker.samples_needed() for tracker in unfinished), default=0)
            allowed = min(plan.max_samples, HOPELESS_AFTER) if needed > plan.max_samples else plan.max_samples
            if sampler.calls > 1 and sampler.samples >= allowed:
                return OutOfSamples(max(needed, plan.max_samples), plan.max_samples)
            if time.monotonic() > deadline:
                return OutOfTime(plan.max_seconds)
            show_progress(sampler.samples / max(min(needed, allowed), 1))

    def _most_in_next_batch(self, needed: float) -> float:
        """The samples may triple while they are far from enough."""
        plan, samples = self._plan, self._sampler.samples
        if plan.glance is not None:
            return self._allowed(max(2 * (plan.glance - samples), samples / 2))
        ahead = min(needed - samples, max(2 * samples, _SURE_SHARE * plan.expected - samples))
        most = max(ahead, _OVERSHOOT * max(samples, plan.expected))
        return max(self._allowed(most), min(self._sampler.size_worth_its_work, _COSTLY_OVERSHOOT * needed))

    def _allowed(self, size: float) -> float:
        is_long_run = self._plan.spent + self._sampler.samples >= _LARGEST_SIZE_AFTER
        return size if is_long_run else min(size, SIZES[-2])

    def _feed(self, relations: Sequence[StatisticalRelation]) -> Ending | None:
        if not self._trackers:
            risks = self._plan.risks.shared_among(len(relations))
            self._trackers = [_tracker_for(relation, risks, self._rng) for relation in relations]
        for tracker, relation in zip(self._trackers, relations, strict=True):
            for batch in relation.batches:
                if batch.dtype.kind == "f" and batch.size and np.isnan(batch.min()):
                    is_nan = np.isnan(batch)
                    element = element_at(int(is_nan.any(axis=0).argmax()), batch.shape[1:])
                    return NanSamples(element, int(is_nan.sum()), batch.size)
            tracker.update(relation)
            if tracker.broken_premise:
                return tracker.broken_premise
        return None

    def _conclusion(self, unfinished: Sequence[_AnyTracker]) -> Ending | None:
        for i, tracker in enumerate(self._trackers):
            if tracker.is_refuted:
                return Contradicted(i)
        if not unfinished:
            blurred = [i for i, tracker in enumerate(self._trackers) if not tracker.is_confirmed]
            return Blurred(blurred[0]) if blurred else Confirmed()
        return None

    def _dependence(self, index: int) -> DependentSamples | None:
        """Draw afresh, and see whether the elements that refuted a relation are plainly dependent."""
        tracker = self._trackers[index]
        most = self._allowed(_DEPENDENCE_SHARE * self._sampler.samples)
        drawn: dict[tuple[int, int], list[Floats]] = {place: [] for place in tracker.suspects()[:_MOST_SUSPECTS]}
        calls_before = self._sampler.calls
        for wanted in _DEPENDENCE_BATCHES:
            while self._sampler.calls - calls_before < wanted:
                relation = self._sampler.draw(most)[index]
                tracker.check_is_the_same(relation)
                for (batch, column), columns in drawn.items():
                    columns.append(as_floats(flattened(relation.batches[batch])[:, column].copy()))
            findings = [finding for columns in drawn.values() for finding in measure_dependence(columns)]
            if any(finding.is_plain for finding in findings):
                return DependentSamples(index, min(findings, key=lambda finding: finding.chance))
            if not any(finding.is_suspect for finding in findings):
                break
        return None
