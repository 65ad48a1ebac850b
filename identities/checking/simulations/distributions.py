"""The trackers of `follows`, `same_distribution` and `independent`."""

import abc
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from identities.annotations import Array
from identities.checking.simulations.records import Compared, DistributionSummary, Term
from identities.checking.simulations.stated_law import StatedLaw
from identities.checking.simulations.tracker import Tracked, Tracker, element_at, flattened
from identities.errors import OutOfRange, StatementError
from identities.relations.samples import are_long_integers, as_floats, measured_from
from identities.relations.statistical import Following, Independence, StatisticalRelation, TwoSamplers
from simulations.arrays import Floats
from simulations.sequential.distribution import DistributionTest
from simulations.sequential.laws import NotACdf, UnknownCdf
from simulations.sequential.projections import Weights, choose_weights, pairs_across, pairs_within, project
from simulations.sequential.risks import Risks
from simulations.sequential.rounding import Rounding

PILOT = 32
"""Samples that choose the projections, and are not tested on them."""

_PROJECTIONS_PER_TEST = 64
"""Only so many are held in memory at a time."""
_ABOUT_AS_WRONG = 0.5
"""A report names the simplest of the refuted projections whose gap is at least this share of the largest."""


class _Part(NamedTuple):
    test: DistributionTest
    weights: Sequence[Weights] | None
    """Of each column. None if the columns are the elements."""


class _DistributionTracker(Tracker[Tracked]):
    compared: Compared

    def __init__(self, first: Tracked, risks: Risks) -> None:
        super().__init__(first)
        self._risks = risks
        self._parts: list[_Part] = []
        self._is_whole = False
        """Whether all the parts are there, which takes some samples."""

    def _update_parts(self, batches: Sequence[Floats]) -> None:
        for test, _ in self._parts:
            if not test.confirmed.all():
                test.update(*batches)

    @property
    def is_refuted(self) -> bool:
        return any(test.refuted.any() for test, _ in self._parts)

    @property
    def is_confirmed(self) -> bool:
        return self._is_whole and all(test.confirmed.all() for test, _ in self._parts)

    @property
    def is_finished(self) -> bool:
        return self._is_whole and all((test.confirmed | test.blurred).all() for test, _ in self._parts)

    @property
    def is_leaning(self) -> bool:
        return any(test.is_leaning(len(self._parts)) for test, _ in self._parts)

    def samples_needed(self) -> float:
        return max((test.samples_needed() for test, _ in self._parts), default=0)

    def _worst(self) -> tuple[DistributionTest, int, Weights]:
        places = [(part, j) for part in self._parts for j in range(len(part.test.within))]
        refuted, confirmed, sizes = (
            np.concatenate([getattr(test, name) for test, _ in self._parts])
            for name in ("refuted", "confirmed", "gap_sizes")
        )
        worst = int(np.lexsort((sizes, ~confirmed, refuted))[-1])
        if refuted[worst]:
            worst = int(np.argmax(refuted & (sizes >= _ABOUT_AS_WRONG * sizes[worst])))
        (test, weights), j = places[worst]
        return test, j, {j: 1} if weights is None else weights[j]

    def _term(self, column: int, weight: float) -> Term:
        return Term(weight, "", element_at(column, self._first.shapes[0]))

    def _origin(self, weights: Weights) -> float:
        return 0

    def summary(self) -> DistributionSummary:
        if not self._parts:
            return DistributionSummary(self.compared, (), float(self._first.within.min()))
        test, j, weights = self._worst()
        terms = tuple(self._term(column, weight) for column, weight in weights.items())
        return DistributionSummary(
            self.compared, terms, test.within[j], test.gap(j), test.cdfs(j), self._origin(weights)
        )

    def suspects(self) -> list[tuple[int, int]]:
        return [(batch, column) for column in self._worst()[2] for batch in range(len(self._first.batches))]


class LawTracker(_DistributionTracker[Following]):
    compared = Compared.WITH_LAW

    def __init__(self, first: Following, risks: Risks) -> None:
        super().__init__(first, risks)
        self._stated = StatedLaw(first)

    def check_is_the_same(self, relation: StatisticalRelation) -> None:
        super().check_is_the_same(relation)
        if isinstance(relation, Following):
            self._stated.check_is_the_same(relation, as_floats(flattened(relation.batches[0])))

    def _feed(self, batches: Sequence[Array]) -> None:
        if not self._is_whole and len(batches[0]):
            rounding = Rounding.of(batches[0].dtype, self._stated.dtype)
            self._parts = [_Part(DistributionTest(self._first.within, self._stated.law, rounding, self._risks), None)]
            self._is_whole = True
        try:
            self._update_parts([as_floats(batches[0])])
        except UnknownCdf as error:
            raise OutOfRange(f"In follows(), {error}: define it on the whole line, for these parameters.") from None
        except NotACdf as error:
            raise StatementError(f"follows(law) needs a CDF, but {error}. Is it a density?") from None


class _JointTracker(_DistributionTracker[Tracked]):
    """Compares two streams of samples, at projections that it chooses once it has seen a few."""

    def __init__(self, first: Tracked, risks: Risks, rng: np.random.Generator) -> None:
        super().__init__(first, risks)
        self._rng = rng
        self._pilot: list[Floats] = []
        self._origins: list[Array | None] = [None, None]
        """For each batch, a sample that is taken off all the others, if they are integers too long for doubles."""

    @abc.abstractmethod
    def _pairs(self) -> list[tuple[int, int]]: ...

    @abc.abstractmethod
    def _within(self, weights: Weights) -> float: ...

    def _as_floats(self, batches: Sequence[Array]) -> list[Floats]:
        return [as_floats(measured_from(origin, batch)) for origin, batch in zip(self._origins, batches, strict=True)]

    def _update_streams(self, streams: Sequence[Floats], risks: Risks) -> None:
        """`risks` are for all the projections together."""
        self._update_parts(streams)
        if self._is_whole:
            return
        self._pilot += [stream[:PILOT] for stream in streams]
        if min(sum(map(len, self._pilot[i::2])) for i in range(2)) < PILOT / 2:
            return
        pilot = np.concatenate(self._pilot)
        everything = list(choose_weights(pilot, self._pairs(), self._rng))
        for start in range(0, len(everything), _PROJECTIONS_PER_TEST):
            weights = everything[start : start + _PROJECTIONS_PER_TEST]
            within, rounding = np.array([self._within(each) for each in weights]), self._first.rounding
            share = risks.shared_among(len(everything) / len(weights))
            self._parts.append(
                _Part(DistributionTest(within, None, rounding, share, project(weights, pilot, rounding)), weights)
            )
        self._is_whole, self._pilot = True, []


def _origin_of(batch: Array) -> Array | None:
    return flattened(batch)[0] if are_long_integers(batch) else None


class SamplersTracker(_JointTracker[TwoSamplers]):
    compared = Compared.WITH_SAMPLER

    def __init__(self, first: TwoSamplers, risks: Risks, rng: np.random.Generator) -> None:
        is_joint = first.is_joint and len(first.within) > 1
        super().__init__(first, risks.shared_among(2 if is_joint else 1), rng)
        if all(map(are_long_integers, first.batches)):
            self._origins = [_origin_of(first.batches[0])] * 2
        self._parts = [_Part(DistributionTest(first.within, None, first.rounding, self._risks), None)]
        self._is_whole = not is_joint

    def _pairs(self) -> list[tuple[int, int]]:
        return pairs_within(len(self._first.within), self._rng)

    def _within(self, weights: Weights) -> float:
        """A projection has the widest tolerance among its elements."""
        return float(self._first.within[list(weights)].max())

    def _origin(self, weights: Weights) -> float:
        origin = self._origins[0]
        return 0 if origin is None else sum(weight * float(origin[j]) for j, weight in weights.items())

    def _feed(self, batches: Sequence[Array]) -> None:
        self._update_streams(self._as_floats(batches), self._risks)


class IndependenceTracker(_JointTracker[Independence]):
    """Compares the pairs as they come with pairs made of the x of one sample and the y of another.

    A sample goes into one such pair only, so that those are independent of each other too.
    """

    compared = Compared.WITH_DRAWN_APART

    def __init__(self, first: Independence, risks: Risks, rng: np.random.Generator) -> None:
        super().__init__(first, risks, rng)
        self._origins = [_origin_of(batch) for batch in first.batches]
        self._x_width, self._y_width = map(math.prod, first.shapes)

    def _pairs(self) -> list[tuple[int, int]]:
        return pairs_across(self._x_width, self._y_width, self._rng)

    def _within(self, weights: Weights) -> float:
        return float(self._first.within[0])

    def _place(self, column: int) -> tuple[int, int]:
        """The batch of a column of the pairs, and its column there."""
        return (0, column) if column < self._x_width else (1, column - self._x_width)

    def _term(self, column: int, weight: float) -> Term:
        batch, own_column = self._place(column)
        return Term(weight, "xy"[batch], element_at(own_column, self._first.shapes[batch]))

    def _origin(self, weights: Weights) -> float:
        places = ((weight, *self._place(column)) for column, weight in weights.items())
        return sum(w * float(origin[j]) for w, batch, j in places if (origin := self._origins[batch]) is not None)

    def suspects(self) -> list[tuple[int, int]]:
        return [self._place(column) for column in self._worst()[2]]

    def samples_needed(self) -> float:
        """The second stream is half as long."""
        return 1.5 * super().samples_needed()

    def _feed(self, batches: Sequence[Array]) -> None:
        x, y = self._as_floats(batches)
        order, half = self._rng.permutation(len(x)), len(x) // 2  # A batch may be sorted.
        apart = np.hstack([x[order[:half]], y[order[half : 2 * half]]])
        self._update_streams([np.hstack([x, y]), apart], self._risks)
