"""Tests of the largest gap between two CDFs, for each of many columns, in memory that does not grow with the samples.

Refuting uses the Dvoretzky–Kiefer–Wolfowitz inequality with Massart's constant. The columns and the streams share the
risk, and look j takes 1/(j(j+1)) of it. Confirming needs no uniform bound: a gap of `within` sits at some fixed point
of some column, where Hoeffding's supermartingale and Ville's inequality bound each stream's empirical CDF at all times.
That takes about 13/within² samples, and four times as many for two streams. Each stream has its own bound, so the two
may depend on each other, differ in length, and come in any order within a batch.

Samples are counted at a grid of cuts, chosen from the early ones. Between cuts a CDF is bracketed by monotonicity.
Inside this module an array has a row for each column of the samples.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulations.arrays import Floats, Mask
from simulations.sequential.laws import Cdf, Law
from simulations.sequential.projections import Projections
from simulations.sequential.risks import LEANING_RISK, Risks
from simulations.sequential.rounding import Allowance, Rounding, Window

_CUTS_PER_WITHIN = 40
"""So a bracket between cuts wastes a fortieth of `within`."""
_MAX_CUTS = 1_000_000
_PILOT_PER_CUT = 8
"""The cuts are final once they were chosen from this many samples each."""
_EARLY_CUTS_PER_ROOT, _GROWTH_BETWEEN_CUTTINGS = 20, 4
"""Until then n samples get 20√n cuts, chosen again each time that n has grown fourfold."""
_GROWTH_BETWEEN_EARLY_LOOKS, _GROWTH_BETWEEN_LOOKS = 1.2, 1.03
"""A look is early while there are too few samples to confirm."""
_WAITING_PER_CUT, _LEAST_WAITING = 4, 2**16
"""Numbers that may wait to be counted."""
_STAKE_PER_WITHIN = 3
"""Hoeffding's best stake is 4 times the slack, and about three quarters of `within` is left as slack."""
_SAMPLES_PER_NAT = 0.75
"""For one stream, over within². A true statement seldom takes fewer."""


class Cdfs(NamedTuple):
    cuts: Floats
    ours: Cdf
    """Of the samples."""
    theirs: Cdf
    """Of the law, or of the second stream."""


class Gap(NamedTuple):
    """The largest gap seen between the CDFs of one column."""

    size: float = 0.0
    radius: float = 0.0
    """How far the true gap may be from it."""
    at: float = 0.0
    is_strictly_below: bool = False
    """Whether it is in P(X < x) rather than P(X ≤ x)."""
    ours: float = 0.0
    theirs: float = 0.0


class _Counter:
    """The empirical CDF of a stream at the edges of some windows."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._below, self._through = np.zeros((2, *window.lo.shape))
        self._count = 0

    def add(self, ordered: Floats) -> None:
        self._count += ordered.shape[1]
        for j, row in enumerate(ordered):
            self._below[j] += row.searchsorted(self._window.lo[j], "left")
            self._through[j] += row.searchsorted(self._window.hi[j], "right")

    @property
    def cdf(self) -> Cdf:
        return Cdf(self._below / self._count, self._through / self._count)


class _Grid:
    """The cuts and all that is counted at them. The other side is read generously, and tightly if that differs."""

    def __init__(self, cuts: Floats, allowance: Allowance, law: Law | None) -> None:
        self.cuts = cuts
        self.ours = _Counter(Window(cuts, cuts))
        self._counters: list[_Counter] = []
        self._law_readings: list[Cdf] = []
        if law:
            allowance = law.restrict(allowance)
        generous, tight = allowance.generous(cuts), allowance.tight(cuts)
        if law:
            at_cuts = law.at_samples(cuts)
            # Where the CDF is NaN beside a cut, each reading takes the value that works against its verdict.
            self._law_readings.append(law.around(cuts, generous, Cdf(np.zeros_like(cuts), np.ones_like(cuts))))
            self._law_readings.append(law.around(cuts, tight, Cdf(at_cuts, at_cuts)))
        else:
            self._counters = [_Counter(generous)]
            if not all(map(np.array_equal, generous, tight)):
                self._counters.append(_Counter(tight))

    def add(self, ordered: Sequence[Floats]) -> None:
        self.ours.add(ordered[0])
        for counter in self._counters:
            counter.add(ordered[1])

    @property
    def theirs(self) -> list[Cdf]:
        """The generous reading is the first, and the tight one the last."""
        return self._law_readings or [counter.cdf for counter in self._counters]


class DistributionTest:
    """One stream of samples against a `law`, or two streams against each other.

    A batch has a row for each sample. Its own columns are tested, or else their `projections`.
    """

    def __init__(
        self, within: Floats, law: Law | None, rounding: Rounding, risks: Risks, projections: Projections | None = None
    ) -> None:
        self.within = within
        self.refuted, self.confirmed = np.zeros((2, len(within)), dtype=bool)
        self.gap_sizes = self._tight_gap_sizes = np.zeros(len(within))
        self._law = law
        self._rounding = rounding
        self._risks = risks.shared_among(len(within))
        self._projections = projections
        self._streams = 2 if law is None else 1
        self._max_cuts = min(math.ceil(_CUTS_PER_WITHIN / within.min()), _MAX_CUTS)
        self._counts = np.zeros(self._streams, dtype=int)
        self._counts_at_look = self._counts.copy()
        self._looks = self._count_at_cutting = self._waiting_samples = 0
        self._waiting: list[Sequence[NDArray[np.floating]]] = []
        self._pilot: list[Sequence[NDArray[np.floating]]] | None = []
        """All the batches so far, until the cuts are final."""
        self._grid: _Grid | None = None
        self._differs_as_rounded, self._agrees_but_for_rounding = np.zeros((2, len(within)), dtype=bool)

    @property
    def count(self) -> int:
        """The samples of the shorter stream."""
        return int(self._counts.min())

    @property
    def blurred(self) -> Mask:
        """The columns whose CDFs differ, though by no more than rounding might account for."""
        return self._differs_as_rounded & self._agrees_but_for_rounding & ~self.confirmed

    def is_leaning(self, tests: int) -> bool:
        """Whether some column looks wrong, or blurred. It decides nothing but where to sample."""
        if not self._looks:
            return False
        nats = math.log(2 * tests * len(self.within) / LEANING_RISK)
        noise = math.sqrt(nats / 2 * np.sum(1 / self._counts_at_look))
        return bool(np.any(self._tight_gap_sizes > np.maximum(noise, self.within / 2)))

    def samples_needed(self) -> float:
        """About how many samples a true statement needs."""
        return -math.log(self._risks.miss) * _SAMPLES_PER_NAT * float(self._streams / self.within.min()) ** 2

    def update(self, *batches: NDArray[np.floating]) -> None:
        """The batches are kept for a while, so the caller must not change them."""
        self._waiting.append(batches)
        self._waiting_samples += max(map(len, batches))
        self._counts += [len(batch) for batch in batches]
        growth = _GROWTH_BETWEEN_EARLY_LOOKS if self.count < self.samples_needed() else _GROWTH_BETWEEN_LOOKS
        if self.count > self._counts_at_look.min() * growth:
            self._look(self._count_waiting())
        elif self._grid and self._waiting_samples > self._most_waiting(self._grid):
            self._count_waiting()

    def _most_waiting(self, grid: _Grid) -> float:
        return max(_WAITING_PER_CUT * grid.cuts.shape[1], _LEAST_WAITING / len(self.within))

    def _count_waiting(self) -> _Grid:
        fresh, self._waiting, self._waiting_samples = self._waiting, [], 0
        cuts = 0
        if self._pilot is not None:
            self._pilot += fresh
            if self._counts[0] >= _PILOT_PER_CUT * self._max_cuts:
                fresh, cuts, self._pilot = self._pilot, self._max_cuts, None
            elif self._counts[0] >= _GROWTH_BETWEEN_CUTTINGS * self._count_at_cutting:
                fresh, cuts = self._pilot, min(self._max_cuts, _EARLY_CUTS_PER_ROOT * math.isqrt(self._counts[0]))
        ordered = [self._sorted_columns(np.concatenate(stream)) for stream in zip(*fresh, strict=True)]
        if cuts or not self._grid:
            self._grid = self._new_grid(ordered, cuts)
        self._grid.add(ordered)
        return self._grid

    def _sorted_columns(self, samples: NDArray[np.floating]) -> Floats:
        if self._projections:
            columns = self._projections.of(samples)
        else:
            columns = np.array(samples.T, dtype=float, order="C")
        columns.sort()
        return columns

    def _new_grid(self, ordered: Sequence[Floats], cuts: int) -> _Grid:
        self._count_at_cutting = int(self._counts[0])
        pooled = np.sort(np.hstack([_evenly(stream, cuts) for stream in ordered]))
        allowance = Allowance.of(pooled, self._rounding, self._projections.terms if self._projections else None)
        return _Grid(_distinct(_evenly(ordered[0], cuts)), allowance, self._law)

    def _radius(self) -> float:
        """Of the band round the gaps, at the last look."""
        level = self._risks.false_alarm / (self._looks * (self._looks + 1))
        return float(np.sqrt(math.log(2 * self._streams / level) / (2 * self._counts_at_look)).sum())

    def _look(self, grid: _Grid) -> None:
        self._looks, self._counts_at_look = self._looks + 1, self._counts.copy()
        ours, theirs = grid.ours.cdf, grid.theirs
        stake = _STAKE_PER_WITHIN * self.within / self._streams
        nats = math.log(self._streams / self._risks.miss)
        largest_confirmed = self.within - nats / stake * np.sum(1 / self._counts) - self._streams * stake / 8

        self.gap_sizes = _largest_gaps(ours, theirs[0])
        self._tight_gap_sizes = _largest_gaps(ours, theirs[-1]) if len(theirs) > 1 else self.gap_sizes
        self.refuted |= self.gap_sizes > self._radius()
        if largest_confirmed.max() > 0:
            self.confirmed |= _largest_possible_gaps(ours, theirs[-1]) <= largest_confirmed
            if len(theirs) > 1 and not self.confirmed.all():
                self._differs_as_rounded |= self._tight_gap_sizes > self._radius()
                self._agrees_but_for_rounding |= _largest_possible_gaps(ours, theirs[0]) <= largest_confirmed

    def cdfs(self, column: int) -> Cdfs:
        """As they would refute; or, if the column is blurred, as they fail to confirm."""
        if self._grid is None:
            nothing = Cdf(np.empty(0), np.empty(0))
            return Cdfs(np.empty(0), nothing, nothing)
        cuts, places = np.unique(self._grid.cuts[column], return_index=True)
        ours, theirs = self._grid.ours.cdf, self._grid.theirs[-1 if self.blurred[column] else 0]
        return Cdfs(cuts, *(Cdf(cdf.below[column, places], cdf.through[column, places]) for cdf in (ours, theirs)))

    def gap(self, column: int) -> Gap:
        cuts, ours, theirs = self.cdfs(column)
        if not len(cuts):
            return Gap()
        below, through = theirs.below - ours.below, ours.through - theirs.through
        if below.max() > through.max():
            i = below.argmax()
            return Gap(max(float(below[i]), 0), self._radius(), cuts[i], True, ours.below[i], theirs.below[i])
        i = through.argmax()
        return Gap(max(float(through[i]), 0), self._radius(), cuts[i], False, ours.through[i], theirs.through[i])


def _evenly(ordered: Floats, count: int) -> Floats:
    """At most `count` entries of each row, with its first and its last."""
    length = ordered.shape[1]
    return ordered[:, np.linspace(0, length - 1, min(count, length)).astype(int)]


def _distinct(ordered: Floats) -> Floats:
    """Each sorted row without its repeats, and then filled up with its last entry."""
    is_repeat = np.zeros(ordered.shape, dtype=bool)
    is_repeat[:, 1:] = ordered[:, 1:] == ordered[:, :-1]
    width = ordered.shape[1] - is_repeat.sum(axis=1).min()
    return np.sort(np.where(is_repeat, ordered[:, -1:], ordered))[:, :width].copy()


def _largest_gaps(ours: Cdf, theirs: Cdf) -> Floats:
    """The other side is read at the far edges of each window, so only a gap beyond them counts."""
    return np.maximum((theirs.below - ours.below).max(axis=1), (ours.through - theirs.through).max(axis=1))


def _largest_possible_gaps(ours: Cdf, theirs: Cdf) -> Floats:
    """From one cut up to the next, a CDF runs from P(X ≤ this cut) to P(X < the next)."""
    between = np.maximum(ours.below[:, 1:] - theirs.through[:, :-1], theirs.below[:, 1:] - ours.through[:, :-1])
    before = np.maximum(ours.below[:, 0], theirs.below[:, 0])
    after = 1 - np.minimum(ours.through[:, -1], theirs.through[:, -1])
    return np.maximum(between.max(axis=1, initial=0), np.maximum(before, after))
