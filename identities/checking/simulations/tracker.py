"""What every statistical relation's tracker does: it feeds that relation's batches to a sequential test."""

import abc
import math
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from identities.annotations import Array
from identities.checking.simulations.records import Element, Summary
from identities.errors import StatementError
from identities.relations.statistical import StatisticalRelation
from simulations.sequential.mean import BrokenPremise

_STATED = {"value": "value", "within": "within", "bounds": "bounds", "max_std": "max_std", "is_joint": "joint"}
"""The fields that must be the same at every call, with the names that the user knows them by."""

Tracked = TypeVar("Tracked", bound=StatisticalRelation, covariant=True)


def element_at(column: int, shape: tuple[int, ...]) -> Element:
    """The index in one sample of a column of a flattened batch."""
    return tuple(map(int, np.unravel_index(column, shape)))


def flattened(batch: Array) -> Array:
    """With a column for each element."""
    return batch.reshape(len(batch), math.prod(batch.shape[1:]))


class Tracker(abc.ABC, Generic[Tracked]):
    def __init__(self, first: Tracked) -> None:
        self._first = first

    def update(self, relation: StatisticalRelation) -> None:
        self.check_is_the_same(relation)
        self._feed([flattened(batch) for batch in relation.batches])

    def check_is_the_same(self, relation: StatisticalRelation) -> None:
        name, first = relation.function_name, self._first
        if (name, relation.shapes) != (first.function_name, first.shapes):
            raise StatementError(
                f"{name}() got samples of shape {first.shapes[0]}, then {relation.shapes[0]}: "
                "samples run along the first axis, and a simulation returns the same relations at every call."
            )
        if relation.rounding.step > first.rounding.step:
            raise StatementError(f"{name}() got numbers of less precision at a later call: keep to one type.")
        for field, parameter in _STATED.items():
            if hasattr(first, field) and not np.array_equal(getattr(relation, field), getattr(first, field)):
                raise StatementError(
                    f"{name}() got another {parameter} at a later call: it must not depend on the samples."
                )

    @property
    def broken_premise(self) -> BrokenPremise | None:
        return None

    @abc.abstractmethod
    def _feed(self, batches: Sequence[Array]) -> None:
        """Each batch has a column for each element."""

    @property
    @abc.abstractmethod
    def is_refuted(self) -> bool:
        """At any element."""

    @property
    @abc.abstractmethod
    def is_confirmed(self) -> bool:
        """At every element."""

    @property
    @abc.abstractmethod
    def is_finished(self) -> bool:
        """Whether each element is confirmed, or else kept from a verdict by rounding."""

    @property
    @abc.abstractmethod
    def is_leaning(self) -> bool:
        """Whether it looks wrong so far."""

    @abc.abstractmethod
    def samples_needed(self) -> float: ...

    @abc.abstractmethod
    def summary(self) -> Summary:
        """Of the worst element or projection."""

    @abc.abstractmethod
    def suspects(self) -> list[tuple[int, int]]:
        """The batch and the column of each element that the summary is about."""
