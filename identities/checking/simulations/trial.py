"""Samples at one value of the parameters, until the evidence settles the simulation there."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from identities.checking.exceptions import as_failure
from identities.checking.simulations.batches import Sampler
from identities.checking.simulations.records import (
    Confirmed,
    Contradicted,
    Ending,
    NanSamples,
    OutOfSamples,
    OutOfTime,
    Trial,
)
from identities.checking.simulations.trackers import Tracker, tracker_for
from identities.domains.values import Values
from identities.errors import StatementError
from identities.relations.statistical import StatisticalRelation
from simulations.sequential.risks import DEFAULT_RISKS, Risks

HOPELESS_AFTER = 2_000_000
"""Samples spent looking for a gross error where the budget plainly cannot confirm."""


class Budget(NamedTuple):
    samples: float
    seconds: float


def run_trial(sampler: Sampler, values: Values, risks: Risks, budget: Budget) -> Trial:
    """`Rejected` passes through, if the simulation's `assume` raises it."""
    trackers: list[Tracker] = []
    try:
        ending = _sample(sampler, trackers, risks, budget)
    except (StatementError, MemoryError):
        raise
    except Exception as error:
        ending = as_failure(error)
    were_samples_fit = isinstance(ending, Confirmed | Contradicted | OutOfSamples | OutOfTime)
    summaries = tuple(tracker.summary() for tracker in trackers) if were_samples_fit else ()
    return Trial(values, ending, sampler.samples, summaries)


def _sample(sampler: Sampler, trackers: list[Tracker], risks: Risks, budget: Budget) -> Ending:
    deadline = time.monotonic() + budget.seconds
    while True:
        relations = sampler.draw()
        if not trackers:
            trackers += [tracker_for(relation, risks.shared_among(len(relations))) for relation in relations]
        may_conclude = sampler.calls > 1  # The second call shows whether the batches are fresh.
        if failure := _feed(trackers, relations, may_conclude):
            return failure
        unconfirmed = [tracker for tracker in trackers if not tracker.is_confirmed]
        if may_conclude and not unconfirmed:
            return Confirmed()
        needed = max((tracker.samples_needed() for tracker in unconfirmed), default=0)
        if sampler.samples >= (min(budget.samples, HOPELESS_AFTER) if needed > budget.samples else budget.samples):
            return OutOfSamples(max(needed, budget.samples), budget.samples)
        if time.monotonic() > deadline:
            return OutOfTime(budget.seconds)


def _feed(trackers: Sequence[Tracker], relations: Sequence[StatisticalRelation], may_conclude: bool) -> Ending | None:
    for i, (tracker, relation) in enumerate(zip(trackers, relations, strict=True)):
        for batch in relation.batches:
            if batch.size and np.isnan(batch.min()):
                is_nan = np.isnan(batch)
                return NanSamples(tracker.element(int(is_nan.any(axis=0).argmax())), int(is_nan.sum()), batch.size)
        tracker.update(relation)
        if tracker.broken_premise:
            return tracker.broken_premise
        if may_conclude and tracker.is_refuted:
            return Contradicted(i, DEFAULT_RISKS.false_alarm)
    return None
