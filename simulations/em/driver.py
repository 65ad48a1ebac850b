"""The EM driver: stopping, acceleration and the trace, for any E and M steps."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from simulations.em.acceleration import Extrapolator

Statistics = TypeVar("Statistics")

_ROUNDING = 4e-16
_LOST_DIGITS = 1e-7
"""A plain step that falls by more than this share of the objective is no EM step, and ends the run unconverged."""
_SLOW = 0.2
"""Extrapolation begins once a step gains this share of the step before."""


class OutsideModel(ValueError):
    """The start, or a plain step from it, has no finite objective."""


class Run(NamedTuple):
    parameters: Any
    trace: list[float]
    """The objective at the start and at each accepted iterate. The last entry is that of `parameters`."""
    passes: int
    """E-steps after the one that scored the start."""
    converged: bool


def run_em(
    e_step: Callable[[Any], tuple[float, Statistics]],
    m_step: Callable[[Statistics], Any],
    start: Any,
    *,
    tol: float = 1e-8,
    max_iter: int = 10_000,
    accelerate: bool = True,
) -> Run:
    """Climb from `start`, a float or an array, until the gain still to come is estimated at under `tol`.

    `e_step(parameters)` returns the objective there and the expected statistics; `m_step(statistics)` returns the next
    parameters. An extrapolated point may lie outside the model: `e_step` may then return −inf or NaN, or raise
    `ValueError` or `ArithmeticError`. Every accepted iterate comes out of `m_step`, and none lowers the objective.
    With `tol=0` and no acceleration there are exactly `max_iter` steps, and each is accepted.
    """
    if not (tol >= 0 and max_iter >= 0):
        raise ValueError(f"tol={tol!r} and max_iter={max_iter!r} must be at least 0.")
    objective, statistics = e_step(start)
    if not objective > -math.inf:
        raise OutsideModel(f"The objective at the start is {objective}.")
    point, trace, passes = start, [objective], 0
    extrapolator: Extrapolator | None = None
    following, last_gain = m_step(statistics), math.nan

    while passes < max_iter:
        objective, statistics = e_step(following)
        passes += 1
        if not objective > -math.inf:
            raise OutsideModel(f"The objective became {objective} at step {passes}.")
        gain = objective - trace[-1]
        if gain < -_LOST_DIGITS * (abs(objective) + 1) and (tol or accelerate):
            return Run(point, trace, passes, converged=False)
        if gain < 0 and tol:
            return Run(point, trace, passes, converged=True)
        point, following = following, m_step(statistics)
        trace.append(objective)
        if tol and (gain <= _ROUNDING * abs(objective) or (not extrapolator and _to_come(gain, last_gain) < tol / 10)):
            return Run(point, trace, passes, converged=True)
        if accelerate and not extrapolator and gain > _SLOW * last_gain:
            extrapolator = Extrapolator()
        last_gain = gain
        if extrapolator is None:
            continue

        extrapolator.observe(point, following)
        while passes + 2 <= max_iter and not _has_settled(trace, tol):
            guess = extrapolator.propose()
            if guess is None:
                break
            leap, spent = _leap(e_step, m_step, guess.reshape(np.shape(point))[()])
            passes += spent
            if leap is None or not leap.objective > trace[-1]:
                extrapolator.failed()
                break
            extrapolator.succeeded()
            extrapolator.observe(leap.guess, leap.point)
            extrapolator.observe(leap.point, leap.following)
            point, following = leap.point, leap.following
            trace.append(leap.objective)
        if _has_settled(trace, tol):
            return Run(point, trace, passes, converged=True)
    return Run(point, trace, passes, converged=False)


def _to_come(gain: float, last_gain: float) -> float:
    """Aitken's estimate: the gain of this step and all later ones, if they go on shrinking at this rate."""
    return gain / (1 - gain / last_gain) if gain < last_gain else math.inf


def _has_settled(trace: list[float], tol: float) -> bool:
    """Extrapolated gains are too uneven for Aitken's estimate. Those of the last fifth of the run stand in for it."""
    span = max(3, len(trace) // 5)
    return len(trace) > span and trace[-1] - trace[-1 - span] < tol


class _Leap(NamedTuple):
    guess: Any
    point: Any
    objective: float
    following: Any


def _leap(e_step: Callable[[Any], Any], m_step: Callable[[Any], Any], guess: Any) -> tuple[_Leap | None, int]:
    """One plain step from a guess, which brings it back into the model; and the passes spent."""
    point = guess
    for spent in (1, 2):
        try:
            with np.errstate(all="ignore"):
                objective, statistics = e_step(point)
                if not objective > -math.inf:
                    return None, spent
                before, point = point, m_step(statistics)
        except (ValueError, ArithmeticError):
            return None, spent
    return _Leap(guess, before, objective, point), 2
