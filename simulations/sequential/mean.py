"""Tests of a mean, by betting.

A gambler who bets against a true hypothesis at fair odds multiplies their wealth by 1/α with chance at most α,
however long they play (Ville's inequality). Each stake is fixed before its batch is seen, from the batches before it.

A batch has a row for each sample and a column for each element. The elements and the two directions share `alpha`.
They need not share `beta`: a false statement passes only if its one false part is confirmed.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_GROUP = 16
"""Factors multiplied together before one logarithm is taken of them."""
_MAX_STAKE = 1e12


def _log_product(factors: Floats) -> Floats:
    """Σ log(factors) down each column, for factors between 1e-18 and 1e18."""
    whole = len(factors) // _GROUP * _GROUP
    grouped = factors[:whole].reshape(_GROUP, -1, factors.shape[1]).prod(axis=0) if whole else factors[:0]
    return np.log(grouped).sum(axis=0) + np.log(factors[whole:]).sum(axis=0)  # type: ignore[no-any-return]


class MeanTest:
    """What the tests share. `sides` holds +1 to test that the mean is not too high, and −1 that it is not too low.

    Samples are handled as errors (x − value)/unit, so that the stakes do not depend on their scale.
    """

    def __init__(self, value: Floats, within: Floats, unit: Floats, sides: tuple[int, ...], alpha: float, beta: float):
        self.value, self.unit, self.sides = value, unit, sides
        self.within = within / unit
        self.count = 0
        self._mean, self._squares = np.zeros_like(value), np.zeros_like(value)
        self._against_value = np.zeros((len(sides), len(value)))
        self._against_error = np.zeros((len(sides), len(value)))
        self._confirmed = np.zeros((len(sides), len(value)), dtype=bool)
        self._to_refute, self._to_confirm = math.log(self._against_value.size / alpha), -math.log(beta)
        self.broken = ""
        """How the samples broke the test's premise, if they did."""

    @property
    def estimate(self) -> Floats:
        return self.value + self.unit * self._mean

    @property
    def standard_error(self) -> Floats:
        return self.unit * np.sqrt(self._squares) / max(self.count, 1)

    @property
    def refuted(self) -> NDArray[np.bool_]:
        return (self._against_value >= self._to_refute).any(axis=0)  # type: ignore[return-value]

    @property
    def confirmed(self) -> NDArray[np.bool_]:
        return self._confirmed.all(axis=0)  # type: ignore[return-value]

    def samples_needed(self) -> float:
        """About how many samples a true statement needs at the very least."""
        return (
            float(np.max((2 * self._squares / max(self.count, 1) / self.within + 0.1) / self.within)) * self._to_confirm
        )

    def update(self, batch: Floats) -> None:
        if not len(batch):
            return
        errors = (batch - self.value) / self.unit
        self._check_premise(batch, errors)
        if self.broken:
            return
        variance = (self._squares + 0.25) / (self.count + 1)
        slack = 2 * np.sqrt(variance / self.count) if self.count else math.inf
        for i, side in enumerate(self.sides):
            # Each bet is sized for the error that it hopes for, as far as the samples so far allow that error.
            low, high = side * self._mean - slack, side * self._mean + slack
            self._against_value[i] += self._winnings(errors, side, 0.0, np.clip(self.within, low, high), variance)
            if not self._confirmed[i].all():
                edge = self.within - np.clip(0, low, high)
                self._against_error[i] += self._winnings(errors, -side, self.within, edge, variance)
        self._confirmed |= self._against_error >= self._to_confirm

        mean, total = errors.mean(axis=0), self.count + len(errors)
        errors -= mean
        shift = mean - self._mean
        self._squares += np.einsum("ij,ij->j", errors, errors) + shift**2 * self.count * len(errors) / total
        self._mean += shift * len(errors) / total
        self.count = total

    def _check_premise(self, batch: Floats, errors: Floats) -> None:
        raise NotImplementedError

    def _winnings(self, errors: Floats, side: int, offset: Any, edge: Floats, variance: Floats) -> Floats:
        """The log of the growth in wealth from betting that side·error + offset has a positive mean, near `edge`."""
        raise NotImplementedError


class BoundedMean(MeanTest):
    """For samples in [lo, hi]: wealth grows by 1 + stake·y (Waudby-Smith and Ramdas 2024).

    The stake is Kelly's for the worst law with the mean hoped for and the variance seen, the one on two points.
    A true statement takes about 2σ² ln(1/beta)/within² samples.
    """

    def __init__(self, value: Floats, within: Floats, lo: Floats, hi: Floats, *rest: Any) -> None:
        super().__init__(value, within, np.maximum(hi - lo, within), *rest)
        # Samples and values are rounded, and an exactly true statement must survive that.
        self._rounding = 8 * np.spacing(np.maximum(abs(lo), abs(hi)))
        self.lo, self.hi = lo, hi

    def _check_premise(self, batch: Floats, errors: Floats) -> None:
        for extreme in (batch.min(axis=0), batch.max(axis=0)):
            for j in np.flatnonzero((extreme < self.lo - self._rounding) | (extreme > self.hi + self._rounding))[:1]:
                self.broken = f"A sample of {extreme[j]:.9g} broke bounds=({self.lo[j]:g}, {self.hi[j]:g})."

    def _winnings(self, errors: Floats, side: int, offset: Any, edge: Floats, variance: Floats) -> Floats:
        if edge.max() <= 0:
            return np.zeros_like(edge)
        rounding = self._rounding / self.unit
        offset = offset - rounding * (np.ndim(offset) == 0)
        worst = side * ((self.lo if side > 0 else self.hi) - self.value) / self.unit + offset - rounding
        loss, edge = np.maximum(-worst, 1 / _MAX_STAKE), np.maximum(edge, 0)
        stake = np.minimum(edge / (loss * (edge + variance / (edge + loss))), 0.999 / loss)
        factors = errors * (side * stake)
        factors += 1 + stake * offset
        return _log_product(factors)


class MeanWithMaxStd(MeanTest):
    """For samples of standard deviation at most σ: Catoni's influence function (Wang and Ramdas 2023).

    With t = max(stake·y, −1), wealth grows by (1 + t + t²/2)/(1 + stake²σ²/2). A true statement takes about
    2σ² ln(1/beta)/within² samples. The premise is tested too, at `alpha`, by betting that half the squared difference
    of two samples has a mean above σ²; and no verdict is given while the samples' spread is suspect.
    """

    _PREMISE_STAKES = np.array([0.3, 0.02, 1e-3, 3e-5])
    _MIN_SAMPLES = 500
    """Too few samples cannot show a heavy tail."""

    def __init__(self, value: Floats, within: Floats, max_std: Floats, *rest: Any) -> None:
        super().__init__(value, within, max_std, *rest)
        self._against_premise = np.zeros((len(self._PREMISE_STAKES), len(value)))
        self._to_break = self._to_refute + math.log(len(self._PREMISE_STAKES))

    def _trusted(self) -> NDArray[np.bool_]:
        calm = (self._squares <= 1.5 * self.count) & (self._against_premise.max(axis=0) < 4)
        return calm & (self.count >= self._MIN_SAMPLES)  # type: ignore[no-any-return]

    @property
    def refuted(self) -> NDArray[np.bool_]:
        return super().refuted & self._trusted()

    @property
    def confirmed(self) -> NDArray[np.bool_]:
        return super().confirmed & self._trusted()

    def samples_needed(self) -> float:
        return float(np.max(2 / self.within**2)) * self._to_confirm

    def _check_premise(self, batch: Floats, errors: Floats) -> None:
        half = len(errors) // 2
        excess = np.fmin((errors[:half] - errors[half : 2 * half]) ** 2 / 2, 1e18) - 1
        for i, stake in enumerate(self._PREMISE_STAKES):
            # A bet that has lost this much will not be the one that wins, and leaving it is always allowed.
            if self._against_premise[i].max() > -50:
                self._against_premise[i] += _log_product(1 + stake * excess)
        infinite = ~np.isfinite(errors.sum(axis=0))
        for j in np.flatnonzero((self._against_premise.max(axis=0) >= self._to_break) | infinite)[:1]:
            spread = self.unit[j] * math.sqrt(
                (self._squares[j] + len(errors) * errors[:, j].var()) / (self.count + len(errors))
            )
            self.broken = (
                f"The samples broke max_std={self.unit[j]:g}: their standard deviation is {spread:.3g} so far."
            )

    def _winnings(self, errors: Floats, side: int, offset: Any, edge: Floats, variance: Floats) -> Floats:
        if edge.max() <= 0:
            return np.zeros_like(edge)
        stake = np.clip(edge, 0, 2)
        shifted = errors * (side * stake)
        shifted += 1 + stake * offset
        np.clip(shifted, 0, 1e8, out=shifted)
        shifted *= shifted
        shifted += 1  # 1 + t + t²/2 = ((1 + t)² + 1)/2
        fair_price: Floats = len(errors) * np.log(2 + stake**2)
        return _log_product(shifted) - fair_price
