"""The tracker of `mean_is` and its kin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from identities.annotations import Array
from identities.checking.simulations.records import MeanSummary, Spread
from identities.checking.simulations.tracker import Tracker, element_at
from identities.relations.samples import as_floats
from identities.relations.statistical import MeanRelation
from simulations.arrays import Floats
from simulations.sequential.mean import BoundedMean, BrokenPremise, MeanTest, MeanWithMaxStd, StatedMean
from simulations.sequential.risks import Risks

_REMEMBERED_ELEMENTS = 64
_GROWTH_BETWEEN_LOOKS = 1.1
"""A figure shows the estimates of so many elements, each time the samples have grown by this factor."""


class _Look(NamedTuple):
    samples: int
    estimates: Floats
    standard_errors: Floats


class MeanTracker(Tracker[MeanRelation]):
    def __init__(self, first: MeanRelation, risks: Risks) -> None:
        super().__init__(first)
        self._value = np.zeros_like(first.value) if first.is_centred else first.value
        stated = StatedMean(self._value, first.within, first.claim.sides, first.rounding)
        self._test: MeanTest
        if first.bounds is not None:
            self._test = BoundedMean(stated, first.bounds, risks)
        elif first.max_std is not None:
            self._test = MeanWithMaxStd(stated, first.max_std, risks)
        self._looks: list[_Look] = []

    def _look(self, elements: int | None = None) -> _Look:
        return _Look(
            self._test.count, self._test.estimate[:elements].copy(), self._test.standard_error[:elements].copy()
        )

    def _feed(self, batches: Sequence[Array]) -> None:
        self._test.update(as_floats(batches[0]))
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

    @property
    def is_finished(self) -> bool:
        return bool((self._test.confirmed | self._test.blurred).all())

    @property
    def is_leaning(self) -> bool:
        return self._test.is_leaning()

    def samples_needed(self) -> float:
        return self._test.samples_needed()

    def _worst_column(self) -> int:
        test = self._test
        errors = np.max([side * (test.estimate - self._value) / self._first.within for side in test.sides], axis=0)
        return int(np.lexsort((errors, ~test.confirmed, test.refuted))[-1])

    def suspects(self) -> list[tuple[int, int]]:
        return [(0, self._worst_column())]

    def _spread(self) -> Spread | None:
        """Of the element that comes nearest to its `max_std`, if that is the premise."""
        max_std = self._first.max_std
        if max_std is None or self._first.bounds is not None:
            return None
        j = np.argmax(self._test.std / max_std)
        return Spread(max_std[j], self._test.std[j])

    def summary(self) -> MeanSummary:
        relation, j = self._first, self._worst_column()
        looks = [*self._looks, self._look()] if j < _REMEMBERED_ELEMENTS else [self._look()]
        return MeanSummary(
            element=element_at(j, relation.shapes[0]),
            claim=relation.claim,
            value=self._value[j],
            origin=relation.value[j] - self._value[j],
            within=relation.within[j],
            counts=np.array([look.samples for look in looks], dtype=float),
            estimates=np.array([look.estimates[j] for look in looks]),
            standard_errors=np.array([look.standard_errors[j] for look in looks]),
            spread=self._spread(),
        )
