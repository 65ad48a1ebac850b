"""Tests of the largest gap between two CDFs, in memory that does not grow with the samples.

Refuting uses the Dvoretzky–Kiefer–Wolfowitz inequality with Massart's constant, look j taking a share 1/(j(j+1)) of
the risk. Confirming needs no uniform bound: a gap of `within` sits at some fixed point, where Hoeffding's
supermartingale and Ville's inequality bound the empirical CDF at all times. That takes about 13/within² samples, and
four times as many for two samplers, whose i-th samples may depend on each other.

Samples are counted at a grid of cuts, chosen from the early ones. Between cuts a CDF is bracketed by monotonicity.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from simulations.arrays import Floats
from simulations.sequential.risks import Risks

_CUTS_PER_WITHIN = 40
"""So a bracket between cuts wastes a fortieth of `within`."""
_MAX_CUTS = 1_000_000
_PILOT_PER_CUT = 8
"""The cuts are final once they were chosen from this many samples each."""
_EARLY_CUTS_PER_ROOT, _GROWTH_BETWEEN_CUTTINGS = 20, 4
"""Until then n samples get 20√n cuts, chosen again each time that n has grown fourfold."""
_GROWTH_BETWEEN_LOOKS = 1.04
_WAITING_PER_CUT, _LEAST_WAITING = 4, 2**16
"""Samples that may wait to be counted."""
_STAKE_PER_WITHIN = 3
"""Hoeffding's best stake is 4 times the slack, and about three quarters of `within` is left as slack."""
_BLUR_ROUNDINGS, _BLUR_OF_SPACING = 4, 1e-9
"""A law is read this far to each side of a cut: in roundings, or as a share of the way to the next cut."""


class Cdf(NamedTuple):
    """At some points x."""

    below: Floats
    """P(X < x)"""
    through: Floats
    """P(X ≤ x)"""


class Cdfs(NamedTuple):
    cuts: Floats
    ours: Cdf
    """Of the samples."""
    theirs: Cdf
    """Of the law, or of the second stream."""


class Gap(NamedTuple):
    """The largest gap seen between the CDFs."""

    size: float = 0.0
    radius: float = 0.0
    """How far the true gap may be from it."""
    at: float = 0.0
    is_strictly_below: bool = False
    """Whether it is in P(X < x) rather than P(X ≤ x)."""
    ours: float = 0.0
    theirs: float = 0.0


Law = Callable[[Floats], Cdf]


def law_from_cdf(
    cdf: Callable[[Floats], Floats], pmf: Callable[[Floats], Floats] | None = None, dtype: DTypeLike = float
) -> Law:
    """Reads the CDF just below and just above each point, so that neither an atom nor rounding counts as a gap."""

    def law(x: Floats) -> Cdf:
        spacing = np.diff(x, prepend=-np.inf, append=np.inf)
        nearest = np.fmin(np.fmin(spacing[:-1], spacing[1:]), np.maximum(abs(x), 1))
        rounding = _BLUR_ROUNDINGS * np.spacing(abs(x).astype(dtype))
        blur = np.nan_to_num(np.fmax(rounding, _BLUR_OF_SPACING * nearest), posinf=0)
        below, through = np.nan_to_num(cdf(x - blur)), cdf(x + blur)
        if np.isnan(through).any():
            through = np.where(np.isnan(through), cdf(x), through)
        if np.isnan(through).any():
            raise FloatingPointError(f"the law's CDF is NaN at the sample {x[np.isnan(through)][0]:.9g}")
        if pmf is not None:  # Some discrete CDFs interpolate between their atoms.
            below = np.fmin(below, through - pmf(x))
        return Cdf(np.clip(below, 0, 1), np.clip(through, 0, 1))

    return law


class DistributionTest:
    """One stream of samples against a `law`, or two streams of equal length against each other."""

    def __init__(self, within: float, law: Law | None, risks: Risks) -> None:
        self.within = within
        self.count = 0
        self.refuted = self.confirmed = False
        self.gap = Gap()
        self._law = law
        self._risks = risks
        self._streams = 2 if law is None else 1
        self._max_cuts = min(math.ceil(_CUTS_PER_WITHIN / within), _MAX_CUTS)
        self._looks = 0
        self._counted = self._count_at_look = self._count_at_cutting = 0
        self._waiting: list[Floats] = []
        self._pilot: Floats | None = np.empty((self._streams, 0))
        """All the samples so far, until the cuts are final."""
        self._cuts = np.empty(0)
        self._counts = np.zeros((self._streams, 2, 0))
        """For each stream, the samples below each cut and through it."""
        self._law_at_cuts = Cdf(self._cuts, self._cuts)

    def samples_needed(self) -> float:
        return -math.log(self._risks.miss) / 2 * (self._streams / self.within) ** 2

    @property
    def cdfs(self) -> Cdfs:
        shares = self._counts / self._counted
        return Cdfs(self._cuts, Cdf(*shares[0]), self._law_at_cuts if self._law else Cdf(*shares[1]))

    def update(self, *batches: Floats) -> None:
        length = min(map(len, batches))
        self._waiting.append(np.array([batch[:length] for batch in batches], dtype=float))
        self.count += length
        is_look_due = self.count > self._count_at_look * _GROWTH_BETWEEN_LOOKS
        if is_look_due or self.count - self._counted > max(_WAITING_PER_CUT * len(self._cuts), _LEAST_WAITING):
            self._count_waiting()
        if is_look_due:
            self._look()

    def _count_waiting(self) -> None:
        fresh = np.concatenate(self._waiting, axis=1)
        self._waiting, self._counted = [], self.count
        if self._pilot is not None:
            self._pilot = everything = np.concatenate([self._pilot, fresh], axis=1)
            if self.count >= _PILOT_PER_CUT * self._max_cuts:
                self._choose_cuts(everything, self._max_cuts)
                fresh, self._pilot = everything, None
            elif self.count >= _GROWTH_BETWEEN_CUTTINGS * self._count_at_cutting:
                self._choose_cuts(everything, min(self._max_cuts, _EARLY_CUTS_PER_ROOT * math.isqrt(self.count)))
                fresh = everything
        for counts, samples in zip(self._counts, np.sort(fresh), strict=True):
            counts += [samples.searchsorted(self._cuts, "left"), samples.searchsorted(self._cuts, "right")]

    def _choose_cuts(self, samples: Floats, number: int) -> None:
        ordered = np.sort(samples, axis=None)
        self._cuts = np.unique(ordered[np.linspace(0, len(ordered) - 1, number * self._streams).astype(int)])
        self._count_at_cutting, self._counts = self.count, np.zeros((self._streams, 2, len(self._cuts)))
        if self._law:
            self._law_at_cuts = self._law(self._cuts)

    def _look(self) -> None:
        self._looks, self._count_at_look = self._looks + 1, self.count
        cdfs = self.cdfs
        self.gap = self._largest_gap(cdfs)
        self.refuted |= self.gap.size > self.gap.radius
        stake = _STAKE_PER_WITHIN * self.within / self._streams**2
        slack = self.within - _largest_possible_gap(cdfs)
        evidence = self.count * (stake * slack - (stake * self._streams) ** 2 / 8)
        self.confirmed |= bool(evidence >= -math.log(self._risks.miss))

    def _largest_gap(self, cdfs: Cdfs) -> Gap:
        cuts, ours, theirs = cdfs
        below, through = theirs.below - ours.below, ours.through - theirs.through
        if self._law is None:  # A law's two readings bracket it, so there only a gap beyond them counts.
            below, through = abs(below), abs(through)
        level = self._risks.false_alarm / (self._looks * (self._looks + 1))
        radius = self._streams * math.sqrt(math.log(2 * self._streams / level) / (2 * self.count))
        if below.max() > through.max():
            i = below.argmax()
            return Gap(max(float(below[i]), 0), radius, cuts[i], True, ours.below[i], theirs.below[i])
        i = through.argmax()
        return Gap(max(float(through[i]), 0), radius, cuts[i], False, ours.through[i], theirs.through[i])


def _largest_possible_gap(cdfs: Cdfs) -> float:
    """From one cut up to the next, a CDF runs from P(X ≤ this cut) to P(X < the next)."""
    our_low, our_high = np.r_[0, cdfs.ours.through], np.r_[cdfs.ours.below, 1]
    their_low, their_high = np.r_[0, cdfs.theirs.through], np.r_[cdfs.theirs.below, 1]
    return float(max((our_high - their_low).max(), (their_high - our_low).max()))
