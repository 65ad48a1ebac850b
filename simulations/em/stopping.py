"""What one plain step means for a run. Numba compiles this too, so it keeps to plain arithmetic."""

import enum
import math

_ROUNDING = 4e-16
"""A gain under this share of the objective is no gain."""
_LOST_DIGITS = 1e-7
"""A plain step that falls by more than this share of the objective is no EM step, and ends the run unconverged."""
_SLOW = 0.2
"""Extrapolation begins once a step gains this share of the step before."""
_AITKEN_SAFETY = 10
"""Aitken's estimate must be this many times below the tolerance, since the rate of convergence may yet slow."""


class Progress(enum.Enum):
    STEADY = enum.auto()
    SLOW = enum.auto()
    """It is time to extrapolate."""
    ARRIVED = enum.auto()
    """The run has converged with this step."""
    OVERSHOT = enum.auto()
    """It had converged before this step, which fell by rounding."""
    FELL = enum.auto()
    OUTSIDE = enum.auto()
    """The objective is −∞ or NaN."""


def judge_step(objective: float, gain: float, last_gain: float, tol: float, accelerate: bool) -> Progress:
    """A gain that is not known is NaN."""
    if not objective > -math.inf:
        return Progress.OUTSIDE
    if gain < -_LOST_DIGITS * (abs(objective) + 1) and (tol > 0 or accelerate):
        return Progress.FELL
    if tol > 0:
        if gain < 0:
            return Progress.OVERSHOT
        if gain <= _ROUNDING * abs(objective):
            return Progress.ARRIVED
        # Aitken's estimate: the gain of this step and all later ones, if they go on shrinking at this rate.
        if gain < last_gain and gain / (1 - gain / last_gain) < tol / _AITKEN_SAFETY:
            return Progress.ARRIVED
    if accelerate and gain > _SLOW * last_gain:
        return Progress.SLOW
    return Progress.STEADY
