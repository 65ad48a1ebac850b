"""Feeds one statistical relation's batches to its sequential test."""

import abc
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from identities.annotations import Array
from identities.checking.simulations.records import DistributionSummary, MeanSummary, Summary
from identities.errors import StatementError
from identities.relations.statistical import DistributionRelation, HasCdf, MeanRelation, StatisticalRelation
from simulations.arrays import Floats
from simulations.sequential.distribution import DistributionTest, Law, law_from_cdf
from simulations.sequential.mean import BoundedMean, BrokenPremise, MeanTest, MeanWithMaxStd
from simulations.sequential.risks import Risks

_REMEMBERED_ELEMENTS = 64
_GROWTH_BETWEEN_LOOKS = 1.1
"""A figure shows the estimates of so many elements, each time the samples have grown by this factor."""


class Tracker(abc.ABC):
    def __init__(self, first: StatisticalRelation) -> None:
        self._first = first

    def update(self, relation: StatisticalRelation) -> None:
        name, shape = relation.function_name, self._first.sample_shape
        if (name, relation.sample_shape) != (self._first.function_name, shape):
            raise StatementError(
                f"{name}() got samples of shape {shape}, then {relation.sample_shape}: "
                "samples run along the first axis, and a simulation returns the same relations at every call."
            )
        for parameter in ("value", "within", "bounds", "max_std"):
            if not np.array_equal(getattr(relation, parameter, 0), getattr(self._first, parameter, 0)):
                raise StatementError(
                    f"{name}() got another {parameter} at a later call: it must not depend on the samples."
                )
        self._feed(*(batch.reshape(len(batch), len(relation.within)) for batch in relation.batches))

    def element(self, column: int) -> tuple[int, ...]:
        """The index in one sample of a column of a flattened batch."""
        return tuple(map(int, np.unravel_index(column, self._first.sample_shape)))

    @property
    def broken_premise(self) -> BrokenPremise | None:
        return None

    @abc.abstractmethod
    def _feed(self, *batches: Array) -> None:
        """Each batch has a column for each element."""

    @property
    @abc.abstractmethod
    def is_refuted(self) -> bool:
        """At any element."""

    @property
    @abc.abstractmethod
    def is_confirmed(self) -> bool:
        """At every element."""

    @abc.abstractmethod
    def samples_needed(self) -> float: ...

    @abc.abstractmethod
    def summary(self) -> Summary: ...


class _Look(NamedTuple):
    samples: int
    estimates: Floats
    standard_errors: Floats


class MeanTracker(Tracker):
    def __init__(self, first: MeanRelation, risks: Risks) -> None:
        super().__init__(first)
        self._relation = first
        self._test: MeanTest
        if first.bounds is not None:
            self._test = BoundedMean(first.value, first.within, first.bounds, first.claim.sides, risks)
        elif first.max_std is not None:
            self._test = MeanWithMaxStd(first.value, first.within, first.max_std, first.claim.sides, risks)
        self._looks: list[_Look] = []

    def _look(self, elements: int | None = None) -> _Look:
        return _Look(
            self._test.count, self._test.estimate[:elements].copy(), self._test.standard_error[:elements].copy()
        )

    def _feed(self, *batches: Array) -> None:
        self._test.update(batches[0].astype(float, copy=False))
        last_look = self._looks[-1].samples if self._looks else 0
        if self._test.count > last_look * _GROWTH_BETWEEN_LOOKS:
            self._looks.append(self._look(_REMEMBERED_ELEMENTS))

    @property
    def broken_premise(self) -> BrokenPremise | None:
        return self._test.broken_premise

    @property
    def is_refuted(self) -> bool:
        return bool(self._test.refuted.any())

    @property
    def is_confirmed(self) -> bool:
        return bool(self._test.confirmed.all())

    def samples_needed(self) -> float:
        return self._test.samples_needed()

    def summary(self) -> MeanSummary:
        test, relation = self._test, self._relation
        errors = np.max([side * (test.estimate - relation.value) / relation.within for side in test.sides], axis=0)
        j = int(np.lexsort((errors, ~test.confirmed, test.refuted))[-1])
        looks = [*self._looks, self._look()] if j < _REMEMBERED_ELEMENTS else [self._look()]
        return MeanSummary(
            element=self.element(j),
            claim=relation.claim,
            value=relation.value[j],
            within=relation.within[j],
            counts=np.array([look.samples for look in looks], dtype=float),
            estimates=np.array([look.estimates[j] for look in looks]),
            standard_errors=np.array([look.standard_errors[j] for look in looks]),
        )


class DistributionTracker(Tracker):
    def __init__(self, first: DistributionRelation, risks: Risks) -> None:
        super().__init__(first)
        self._law = first.law
        each = risks.shared_among(len(first.within))
        self._tests = [DistributionTest(within, self._law_of(j), each) for j, within in enumerate(first.within)]

    def _law_of(self, column: int) -> Law | None:
        if self._law is None:
            return None
        cdf = self._law.cdf if isinstance(self._law, HasCdf) else self._law
        pmf = getattr(self._law, "pmf", None)
        own_pmf = None if pmf is None else self._for_element(pmf, column)
        return law_from_cdf(self._for_element(cdf, column), own_pmf, self._first.batches[0].dtype)

    def _for_element(self, function: Callable[[Array], object], column: int) -> Callable[[Floats], Floats]:
        """A law may have parameters for each element."""
        shape = self._first.sample_shape

        def evaluate(x: Floats) -> Floats:
            try:
                values = np.asarray(function(np.expand_dims(x, tuple(range(1, 1 + len(shape))))), dtype=float)
                return np.asarray(np.broadcast_to(values, (len(x), *shape)).T[self.element(column)[::-1]])
            except (TypeError, ValueError) as error:
                raise StatementError(f"follows(law) must give the CDF at each entry of an array: {error}") from error

        return evaluate

    def _feed(self, *batches: Array) -> None:
        try:
            for j, test in enumerate(self._tests):
                if not test.confirmed:
                    test.update(*(batch[:, j] for batch in batches))
        except FloatingPointError as error:
            raise StatementError(f"In follows(), {error}: define it on the whole line.") from None

    @property
    def is_refuted(self) -> bool:
        return any(test.refuted for test in self._tests)

    @property
    def is_confirmed(self) -> bool:
        return all(test.confirmed for test in self._tests)

    def samples_needed(self) -> float:
        return max(test.samples_needed() for test in self._tests)

    def summary(self) -> DistributionSummary:
        j = max(range(len(self._tests)), key=lambda j: (self._tests[j].refuted, self._tests[j].gap.size))
        test = self._tests[j]
        return DistributionSummary(self.element(j), self._law is not None, test.within, test.gap, test.cdfs)


def tracker_for(first: StatisticalRelation, risks: Risks) -> Tracker:
    if isinstance(first, MeanRelation):
        return MeanTracker(first, risks)
    if isinstance(first, DistributionRelation):
        return DistributionTracker(first, risks)
    raise TypeError(f"No test is known for {first.function_name}().")
