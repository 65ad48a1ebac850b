"""Tests of the largest gap between two CDFs, in memory that does not grow with the samples.

Refuting uses the Dvoretzky–Kiefer–Wolfowitz inequality with Massart's constant, look j taking alpha/(j(j+1)).
Confirming needs no uniform bound: a gap of `within` sits at some fixed point, where Hoeffding's supermartingale and
Ville's inequality bound the empirical CDF at all times. That takes about 13/within² samples, and four times as many
for two samplers, whose i-th samples may depend on each other.

Samples are counted at a grid of cuts, chosen from the early ones. Between cuts a CDF is bracketed by monotonicity.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from simulations.sequential.mean import Floats

_CUTS_PER_WITHIN = 40
_MAX_CUTS = 1_000_000
_PILOT_PER_CUT = 8
_GROWTH_BETWEEN_LOOKS = 1.04

Law = Callable[[Floats], tuple[Floats, Floats]]
"""Gives P(X < x) and P(X ≤ x) at each x."""


def law_from_cdf(cdf: Callable[[Any], Any], pmf: Callable[[Any], Any] | None = None, dtype: Any = float) -> Law:
    """Reads the CDF just below and just above each point, so that neither an atom nor rounding counts as a gap."""

    def law(x: Floats) -> tuple[Floats, Floats]:
        spacing = np.diff(x, prepend=-np.inf, append=np.inf)
        nearest = np.fmin(np.fmin(spacing[:-1], spacing[1:]), np.maximum(abs(x), 1))
        blur = np.nan_to_num(np.fmax(4 * np.spacing(abs(x).astype(dtype)), 1e-9 * nearest), posinf=0)
        below, through = np.nan_to_num(cdf(x - blur)), cdf(x + blur)
        through = np.where(np.isnan(through), cdf(x), through) if np.isnan(through).any() else through
        if np.isnan(through).any():
            raise FloatingPointError(f"the law's CDF is NaN at the sample {x[np.isnan(through)][0]:.9g}")
        if pmf is not None:  # Some discrete CDFs interpolate between their atoms.
            below = np.fmin(below, through - pmf(x))
        return np.clip(below, 0, 1), np.clip(through, 0, 1)

    return law


class DistributionTest:
    """One stream of samples against a `law`, or two streams of equal length against each other."""

    def __init__(self, within: float, law: Law | None, alpha: float, beta: float) -> None:
        self.within, self.law, self.alpha, self.beta = within, law, alpha, beta
        self.streams = 2 if law is None else 1
        self.count = self._counted = self._looks = self._looked_at = self._cut_at = 0
        self._max_cuts = min(math.ceil(_CUTS_PER_WITHIN / within), _MAX_CUTS)
        self._waiting: list[Floats] = []
        self._pilot: Floats | None = np.empty((self.streams, 0))
        self.cuts = np.empty(0)
        self._counts = np.zeros((self.streams, 2, 0))
        self._reference = np.zeros((2, 0))
        self.refuted = self.confirmed = False
        self.gap = self.gap_at = self.radius = 0.0
        """The largest gap seen, where it is, and how far the true one may be from it."""
        self.values_at_gap = (0.0, 0.0)
        self.strictly_below = False
        """Whether the gap is in P(X < x) rather than P(X ≤ x)."""

    def samples_needed(self) -> float:
        return -math.log(self.beta) / 2 * (self.streams / self.within) ** 2

    @property
    def cdfs(self) -> tuple[Floats, Floats]:
        """P(X < cut) and P(X ≤ cut), for the samples and for what they are compared with."""
        shares = self._counts / self._counted
        return shares[0], self._reference if self.law else shares[1]

    def update(self, *batches: Floats) -> None:
        length = min(map(len, batches))
        self._waiting.append(np.array([batch[:length] for batch in batches], dtype=float))
        self.count += length
        due = self.count > self._looked_at * _GROWTH_BETWEEN_LOOKS
        if due or self.count - self._counted > max(4 * len(self.cuts), 2**16):
            self._count_waiting()
        if due:
            self._look()

    def _count_waiting(self) -> None:
        fresh, self._waiting, self._counted = np.concatenate(self._waiting, axis=1), [], self.count
        if self._pilot is not None:
            self._pilot = np.concatenate([self._pilot, fresh], axis=1)
            final = self.count >= _PILOT_PER_CUT * self._max_cuts
            if final or self.count >= 4 * self._cut_at:
                fresh, self._pilot = self._pilot, None if final else self._pilot
                self._choose_cuts(fresh, self._max_cuts if final else min(self._max_cuts, 20 * math.isqrt(self.count)))
        for counts, samples in zip(self._counts, np.sort(fresh), strict=True):
            counts += [samples.searchsorted(self.cuts, "left"), samples.searchsorted(self.cuts, "right")]

    def _choose_cuts(self, samples: Floats, number: int) -> None:
        ordered = np.sort(samples, axis=None)
        self.cuts = np.unique(ordered[np.linspace(0, len(ordered) - 1, number * self.streams).astype(int)])
        self._cut_at, self._counts = self.count, np.zeros((self.streams, 2, len(self.cuts)))
        if self.law:
            self._reference = np.array(self.law(self.cuts))

    def _look(self) -> None:
        self._looks, self._looked_at = self._looks + 1, self.count
        ours, theirs = self.cdfs
        # A law's two readings bracket it, so only a gap beyond them counts.
        gaps = np.array([theirs[0] - ours[0], ours[1] - theirs[1]]) if self.law else abs(ours - theirs)
        side, cut = np.unravel_index(gaps[::-1].argmax(), gaps.shape)
        side = 1 - side
        self.gap, self.gap_at, self.strictly_below = max(float(gaps[side, cut]), 0), float(self.cuts[cut]), not side
        self.values_at_gap = float(ours[side, cut]), float(theirs[side, cut])
        level = self.alpha / (self._looks * (self._looks + 1))
        self.radius = self.streams * math.sqrt(math.log(2 * self.streams / level) / (2 * self.count))
        self.refuted |= self.gap > self.radius

        # From one cut up to the next, a CDF runs from P(X ≤ this cut) to P(X < the next).
        (our_low, our_high), (their_low, their_high) = ((np.r_[0, f[1]], np.r_[f[0], 1]) for f in (ours, theirs))
        largest = max((our_high - their_low).max(), (their_high - our_low).max())
        stake = 3 * self.within / self.streams**2
        evidence = self.count * (stake * (self.within - largest) - (stake * self.streams) ** 2 / 8)
        self.confirmed |= bool(evidence >= -math.log(self.beta))
