"""Tests of a mean, by betting.

A gambler who bets against a true hypothesis at fair odds multiplies their wealth by 1/α with chance at most α,
however long they play (Ville's inequality). Each stake is fixed before its batch is seen, from the batches before it.

A batch has a row for each sample and a column for each element. The elements and the two directions share the risk of
a false alarm.

A mean refutes only by what exceeds the generous allowance for rounding, and half a step of the type is taken off
`within` before confirming.
"""

import abc
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from simulations.arrays import Floats, Mask
from simulations.sequential.risks import LEANING_RISK, Risks
from simulations.sequential.rounding import Rounding

TOO_HIGH, TOO_LOW = 1, -1
BOTH_SIDES = (TOO_HIGH, TOO_LOW)
"""The ways in which a mean can be wrong."""

_GROUP = 16
"""Factors multiplied together before one logarithm is taken of them."""
_LARGEST_FACTOR = 1e18
"""So that the product of a group stays a double."""
_PRIOR_VARIANCE = 0.25
"""Counts as one sample, in squared units, so that the first stakes are modest."""
_PLAUSIBLE_ERRORS = 2
"""Standard errors by which the mean may differ from the estimate, when a bet is sized."""
_LEAST_SAMPLES_PER_NAT = 0.1
"""Even without any variance, a nat of evidence takes this many samples, over `within`."""
_NOTABLE_SHARE = 1 / 4
"""Rounding that is this share of `within`, or of `max_std`, may keep a test from ending."""
_PATIENCE, _LEAST_PATIENCE = 8, 2000
"""Such a test gives up after this many times the samples that it should need, and this many samples."""


class Bounds(NamedTuple):
    lo: Floats
    hi: Floats


@dataclass(frozen=True)
class BrokenBounds:
    sample: float
    lo: float
    hi: float


@dataclass(frozen=True)
class BrokenMaxStd:
    max_std: float
    std: float
    """So far."""


BrokenPremise = BrokenBounds | BrokenMaxStd


class StatedMean(NamedTuple):
    """That the mean is wrong by less than `within`, on each of `sides`. Each array has an entry for each element."""

    value: Floats
    within: Floats
    sides: tuple[int, ...]
    rounding: Rounding


class _Bet(NamedTuple):
    """That side·error + offset has a positive mean, near `edge`."""

    side: int
    offset: Floats
    edge: Floats


def _log_product(factors: Floats) -> Floats:
    """Σ log(factors) down each column, for factors within `_LARGEST_FACTOR` of 1."""
    whole = len(factors) // _GROUP * _GROUP
    grouped = factors[:whole].reshape(_GROUP, -1, factors.shape[1]).prod(axis=0) if whole else factors[:0]
    return np.log(grouped).sum(axis=0) + np.log(factors[whole:]).sum(axis=0)


class MeanTest(abc.ABC):
    """What the tests share. Samples are handled as errors (x − value)/unit, so that stakes do not depend on scale."""

    def __init__(self, stated: StatedMean, unit: Floats, risks: Risks) -> None:
        value, within, sides, rounding = stated
        self.sides = sides
        self.count = 0
        self.broken_premise: BrokenPremise | None = None
        self._value = value
        self._unit = unit
        self._within = within / unit
        self._allowance = rounding.relative * (abs(value) / unit + 1)
        """The error that an exactly true statement may show."""
        self._tight_within = (within - rounding.step * abs(value) / 2) / unit
        self._is_resolved = self._tight_within > self._within / 2
        self._is_noise = np.zeros(len(value), dtype=bool)
        """The elements whose spread is mostly rounding, and too wide for the premise."""
        self._mean, self._squares = np.zeros_like(value), np.zeros_like(value)
        # The logarithm of the wealth won on each side and element, and how much of it decides.
        self._against_value = np.zeros((len(sides), len(value)))
        self._against_error = np.zeros((len(sides), len(value)))
        self._to_refute = math.log(self._against_value.size / risks.false_alarm)
        self._to_confirm = -math.log(risks.miss)
        self._confirmed = np.zeros((len(sides), len(value)), dtype=bool)

    @property
    def estimate(self) -> Floats:
        return self._value + self._unit * self._mean

    @property
    def std(self) -> Floats:
        return self._unit * np.sqrt(self._squares / max(self.count, 1))

    @property
    def standard_error(self) -> Floats:
        return self.std / math.sqrt(max(self.count, 1))

    @property
    def refuted(self) -> Mask:
        return np.logical_or.reduce(self._against_value >= self._to_refute) & ~self._is_noise

    @property
    def confirmed(self) -> Mask:
        return np.logical_and.reduce(self._confirmed) & ~self._is_noise

    @property
    def blurred(self) -> Mask:
        """The elements that rounding keeps from either verdict."""
        is_stuck = self._allowance > _NOTABLE_SHARE * self._within
        if is_stuck.any():
            is_stuck &= self.count >= np.maximum(_PATIENCE * self._samples_needed(), _LEAST_PATIENCE)
        return (is_stuck | self._is_noise) & ~self.confirmed

    def is_leaning(self) -> bool:
        """Whether some element looks wrong, or blurred. It decides nothing but where to sample."""
        noise = -special.ndtri(LEANING_RISK / self._against_value.size) * self.standard_error / self._unit
        errors = np.multiply.outer(self.sides, self._mean) - self._allowance
        return bool(np.any(errors > np.maximum(noise, self._within / 2)) or not self._is_resolved.all())

    def samples_needed(self) -> float:
        """About how many samples a true statement needs at the very least."""
        return float(self._samples_needed().max())

    def _samples_needed(self) -> Floats:
        """0 where the type cannot resolve `within`, so that no number of samples will do."""
        return np.where(self._is_resolved, self._samples_per_nat() * self._to_confirm, 0)

    def update(self, batch: Floats) -> None:
        if not len(batch):
            return
        errors = (batch - self._value) / self._unit
        self.broken_premise = self.broken_premise or self._check_premise(batch, errors)
        if not self.broken_premise:
            self._bet_on(errors)
            self._add_to_moments(errors)

    def _bet_on(self, errors: Floats) -> None:
        variance = (self._squares + _PRIOR_VARIANCE) / (self.count + 1)
        slack = _PLAUSIBLE_ERRORS * np.sqrt(variance / self.count) if self.count else math.inf
        for i, side in enumerate(self.sides):
            # Each bet is sized for the error that it hopes for, as far as the samples so far allow that error.
            low, high = side * self._mean - slack, side * self._mean + slack
            is_wrong = _Bet(
                side, -self._allowance, np.clip(self._within + self._allowance, low, high) - self._allowance
            )
            if is_wrong.edge.max() > 0:
                self._against_value[i] += self._winnings(errors, is_wrong, variance)
            is_near = _Bet(-side, self._tight_within, self._tight_within - np.clip(0, low, high))
            if is_near.edge.max() > 0 and not self._confirmed[i].all():
                self._against_error[i] += self._winnings(errors, is_near, variance)
        self._confirmed |= self._against_error >= self._to_confirm

    def _add_to_moments(self, errors: Floats) -> None:
        """It overwrites `errors`."""
        mean, total = errors.mean(axis=0), self.count + len(errors)
        errors -= mean
        shift = mean - self._mean
        self._squares += np.einsum("ij,ij->j", errors, errors) + shift**2 * self.count * len(errors) / total
        self._mean += shift * len(errors) / total
        self.count = total

    @abc.abstractmethod
    def _samples_per_nat(self) -> Floats: ...

    @abc.abstractmethod
    def _check_premise(self, batch: Floats, errors: Floats) -> BrokenPremise | None: ...

    @abc.abstractmethod
    def _winnings(self, errors: Floats, bet: _Bet, variance: Floats) -> Floats:
        """The logarithm of the growth in wealth."""


class BoundedMean(MeanTest):
    """For samples in [lo, hi]: wealth grows by 1 + stake·y (Waudby-Smith and Ramdas 2024).

    The stake is Kelly's for the worst law with the mean hoped for and the variance seen, the one on two points.
    A true statement takes about 2σ² ln(1/miss)/within² samples.
    """

    _MAX_STAKE = 1e12
    _MAX_SHARE_AT_RISK = 0.999

    def __init__(self, stated: StatedMean, bounds: Bounds, risks: Risks) -> None:
        self._bounds = bounds
        self._overshoot = stated.rounding.relative * np.maximum(abs(bounds.lo), abs(bounds.hi))
        super().__init__(stated, np.maximum(bounds.hi - bounds.lo + self._overshoot, stated.within), risks)

    def _samples_per_nat(self) -> Floats:
        variance = self._squares / max(self.count, 1)
        return (2 * variance / self._within + _LEAST_SAMPLES_PER_NAT) / self._within

    def _check_premise(self, batch: Floats, errors: Floats) -> BrokenBounds | None:
        lo, hi = self._bounds
        for extreme in (batch.max(axis=0), batch.min(axis=0)):
            is_outside = (extreme < lo - self._overshoot) | (extreme > hi + self._overshoot)
            if is_outside.any():
                j = is_outside.argmax()
                return BrokenBounds(extreme[j], lo[j], hi[j])
        return None

    def _winnings(self, errors: Floats, bet: _Bet, variance: Floats) -> Floats:
        worst_sample = self._bounds.lo if bet.side == TOO_HIGH else self._bounds.hi
        worst = (bet.side * (worst_sample - self._value) - self._overshoot) / self._unit + bet.offset
        loss, edge = np.maximum(-worst, 1 / self._MAX_STAKE), np.maximum(bet.edge, 0)
        stake = np.minimum(edge / (loss * (edge + variance / (edge + loss))), self._MAX_SHARE_AT_RISK / loss)
        factors = errors * (bet.side * stake)
        factors += 1 + stake * bet.offset
        return _log_product(factors)


class MeanWithMaxStd(MeanTest):
    """For samples of standard deviation at most σ: Catoni's influence function (Wang and Ramdas 2023).

    With t = max(stake·y, −1), wealth grows by (1 + t + t²/2)/(1 + stake²σ²/2). A true statement takes about
    2σ² ln(1/miss)/within² samples. The premise is tested too, at the risk of a false alarm, by betting that half the
    squared difference of two samples has a mean above σ²; and no verdict is given while the samples' spread is suspect.
    """

    _MAX_STAKE = 2
    _MAX_GAIN = 1e8
    _PREMISE_STAKES = (0.3, 0.02, 1e-3, 3e-5)
    _LOST_CAUSE = -50
    """Nats. A bet that has lost this much will not be the one that wins, and leaving it is always allowed."""
    _SUSPECT_VARIANCE, _SUSPECT_EVIDENCE = 1.5, 4
    """As a multiple of σ², and in nats against the premise."""
    _MIN_SAMPLES = 500
    """Too few samples cannot show a heavy tail."""

    def __init__(self, stated: StatedMean, max_std: Floats, risks: Risks) -> None:
        super().__init__(stated, max_std + stated.rounding.step * abs(stated.value), risks)
        self._max_std = max_std
        self._rounding = stated.rounding
        self._shuffler = np.random.default_rng(0)
        """It pairs the samples of a batch, which may be sorted. Any order that ignores their values will do."""
        self._against_premise = np.zeros((len(self._PREMISE_STAKES), len(max_std)))
        self._to_break = self._to_refute + math.log(len(self._PREMISE_STAKES))

    def _is_trusted(self) -> Mask:
        is_calm = self._squares <= self._SUSPECT_VARIANCE * self.count
        return (
            is_calm & (self._against_premise.max(axis=0) < self._SUSPECT_EVIDENCE) & (self.count >= self._MIN_SAMPLES)
        )

    @property
    def refuted(self) -> Mask:
        return super().refuted & self._is_trusted()

    @property
    def confirmed(self) -> Mask:
        return super().confirmed & self._is_trusted()

    def _samples_per_nat(self) -> Floats:
        return 2 / self._within**2

    def _check_premise(self, batch: Floats, errors: Floats) -> BrokenMaxStd | None:
        self._bet_against_premise(errors)
        is_broken = (self._against_premise.max(axis=0) >= self._to_break) | ~np.isfinite(errors.sum(axis=0))
        if not is_broken.any():
            return None
        variance = (self._squares + len(errors) * errors.var(axis=0)) / (self.count + len(errors))
        std = self._unit * np.sqrt(variance)
        blur = self._rounding.relative * abs(batch.mean(axis=0))
        self._is_noise |= is_broken & (blur > _NOTABLE_SHARE * self._max_std) & (std <= 2 * (self._max_std + blur))
        for j in np.flatnonzero(is_broken & ~self._is_noise):
            return BrokenMaxStd(self._max_std[j], std[j])
        return None

    def _bet_against_premise(self, errors: Floats) -> None:
        open_bets = np.flatnonzero(self._against_premise.max(axis=1) > self._LOST_CAUSE)
        shuffled, half = errors.take(self._shuffler.permutation(len(errors)), axis=0), len(errors) // 2
        excess = np.fmin((shuffled[:half] - shuffled[half : 2 * half]) ** 2 / 2, _LARGEST_FACTOR) - 1
        for i in open_bets:
            self._against_premise[i] += _log_product(1 + self._PREMISE_STAKES[i] * excess)

    def _winnings(self, errors: Floats, bet: _Bet, variance: Floats) -> Floats:
        stake = np.clip(bet.edge, 0, self._MAX_STAKE)
        shifted = errors * (bet.side * stake)
        shifted += 1 + stake * bet.offset
        np.clip(shifted, 0, self._MAX_GAIN, out=shifted)
        shifted *= shifted
        shifted += 1  # 1 + t + t²/2 = ((1 + t)² + 1)/2
        fair_price = len(errors) * np.log(2 + stake**2)
        return _log_product(shifted) - fair_price
