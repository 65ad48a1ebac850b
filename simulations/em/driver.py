"""The EM driver: stopping, acceleration and the trace, for any E and M steps."""

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from simulations.arrays import Floats
from simulations.em.acceleration import Extrapolator

Parameters = TypeVar("Parameters", bound=float | Floats)
Statistics = TypeVar("Statistics")

TOLERANCE = 1e-8
MAX_PASSES = 10_000

_ROUNDING = 4e-16
"""A gain under this share of the objective is no gain."""
_LOST_DIGITS = 1e-7
"""A plain step that falls by more than this share of the objective is no EM step, and ends the run unconverged."""
_SLOW = 0.2
"""Extrapolation begins once a step gains this share of the step before."""
_AITKEN_SAFETY = 10
"""Aitken's estimate must be this many times below the tolerance, since the rate of convergence may yet slow."""
_LEAST_RECENT, _RECENT_DIVISOR = 3, 5
"""The recent part of a trace is its last fifth, and at least three steps."""
_PASSES_PER_LEAP = 2


class OutsideModel(ValueError):
    """The start, or a plain step from it, has no finite objective."""


class Run(NamedTuple, Generic[Parameters]):
    parameters: Parameters
    trace: list[float]
    """The objective at the start and at each accepted iterate. The last entry is that of `parameters`."""
    passes: int
    """E-steps after the one that scored the start."""
    converged: bool


def run_em(
    e_step: Callable[[Parameters], tuple[float, Statistics]],
    m_step: Callable[[Statistics], Parameters],
    start: Parameters,
    *,
    tol: float = TOLERANCE,
    max_iter: int = MAX_PASSES,
    accelerate: bool = True,
) -> Run[Parameters]:
    """Climb from `start`, a float or an array, until the gain still to come is estimated at under `tol`.

    `e_step(parameters)` returns the objective there and the expected statistics; `m_step(statistics)` returns the next
    parameters. An extrapolated point may lie outside the model: `e_step` may then return −inf or NaN, or raise
    `ValueError` or `ArithmeticError`. Every accepted iterate comes out of `m_step`, and none lowers the objective.
    With `tol=0` and no acceleration there are exactly `max_iter` steps, and each is accepted.
    """
    if not (tol >= 0 and max_iter >= 0):
        raise ValueError(f"tol={tol!r} and max_iter={max_iter!r} must be at least 0.")
    climb = _Climb(e_step, m_step, start, tol, max_iter, accelerate)
    converged = climb.run()
    return Run(climb.point, climb.trace, climb.passes, converged)


class _Step(NamedTuple, Generic[Parameters]):
    """A point's objective, and where a plain step leads from it."""

    objective: float
    following: Parameters


class _Climb(Generic[Parameters, Statistics]):
    def __init__(
        self,
        e_step: Callable[[Parameters], tuple[float, Statistics]],
        m_step: Callable[[Statistics], Parameters],
        start: Parameters,
        tol: float,
        max_iter: int,
        accelerate: bool,
    ) -> None:
        self._e_step, self._m_step = e_step, m_step
        self._tol, self._max_iter, self._accelerate = tol, max_iter, accelerate
        objective, statistics = e_step(start)
        if not objective > -math.inf:
            raise OutsideModel(f"The objective at the start is {objective}.")
        self.point, self.trace, self.passes = start, [objective], 0
        self._following = m_step(statistics)

    def run(self) -> bool:
        """Whether it converged."""
        tol, extrapolator, last_gain = self._tol, None, math.nan
        while self.passes < self._max_iter:
            objective, statistics = self._e_step(self._following)
            self.passes += 1
            if not objective > -math.inf:
                raise OutsideModel(f"The objective became {objective} at step {self.passes}.")
            gain = objective - self.trace[-1]
            if gain < -_LOST_DIGITS * (abs(objective) + 1) and (tol or self._accelerate):
                return False
            if gain < 0 and tol:
                return True
            self.point, self._following = self._following, self._m_step(statistics)
            self.trace.append(objective)
            if tol and gain <= _ROUNDING * abs(objective):
                return True
            if extrapolator is None:
                if tol and _gain_to_come(gain, last_gain) < tol / _AITKEN_SAFETY:
                    return True
                if self._accelerate and gain > _SLOW * last_gain:
                    extrapolator = Extrapolator()
                last_gain = gain
            if extrapolator is not None:
                self._leap_while_it_helps(extrapolator)
                if self._has_settled():
                    return True
        return False

    def _has_settled(self) -> bool:
        """Extrapolated gains are too uneven for Aitken's estimate. Those of the recent past stand in for it."""
        span = max(_LEAST_RECENT, len(self.trace) // _RECENT_DIVISOR)
        return len(self.trace) > span and self.trace[-1] - self.trace[-1 - span] < self._tol

    def _leap_while_it_helps(self, extrapolator: Extrapolator) -> None:
        extrapolator.observe(self.point, self._following)
        while self.passes + _PASSES_PER_LEAP <= self._max_iter and not self._has_settled():
            flat_guess = extrapolator.propose()
            if flat_guess is None:
                return
            # One plain step brings the guess back into the model, and a second scores where that landed.
            guess: Parameters = flat_guess.reshape(np.shape(self.point))[()]  # type: ignore[assignment]
            first = self._try_step(guess)
            second = None if first is None else self._try_step(first.following)
            if first is None or second is None or not second.objective > self.trace[-1]:
                extrapolator.failed()
                return
            extrapolator.succeeded()
            extrapolator.observe(guess, first.following)
            extrapolator.observe(first.following, second.following)
            self.point, self._following = first.following, second.following
            self.trace.append(second.objective)

    def _try_step(self, point: Parameters) -> _Step[Parameters] | None:
        """None if the point lies outside the model."""
        self.passes += 1
        try:
            with np.errstate(all="ignore"):
                objective, statistics = self._e_step(point)
                return _Step(objective, self._m_step(statistics)) if objective > -math.inf else None
        except (ValueError, ArithmeticError):
            return None


def _gain_to_come(gain: float, last_gain: float) -> float:
    """Aitken's estimate: the gain of this step and all later ones, if they go on shrinking at this rate."""
    return gain / (1 - gain / last_gain) if gain < last_gain else math.inf
