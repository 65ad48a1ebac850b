"""The EM driver: stopping, acceleration and the trace, for any E and M steps."""

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from simulations.arrays import Floats
from simulations.em.acceleration import Extrapolator
from simulations.em.flat import Nested, flatten, shaped_like
from simulations.em.stopping import Progress, judge_step

Parameters = TypeVar("Parameters", bound=Nested)
Statistics = TypeVar("Statistics")

TOLERANCE = 1e-8
MAX_PASSES = 10_000

_LEAST_RECENT, _RECENT_DIVISOR = 3, 5
"""The recent part of a trace is its last fifth, and at least three steps."""
_PASSES_PER_LEAP = 2
_WILD = 2
"""A guess is wild if the plain step from it is this many times as long as the leap to it."""


class OutsideModel(ValueError):
    """The start, or a plain step from it, has no finite objective."""


class Run(NamedTuple, Generic[Parameters]):
    """What `run_em` returns.

    Attributes:
        parameters: Where it ended.
        trace: The objective at the start and at each accepted iterate. The last entry is that of `parameters`.
        passes: The E-steps after the one that scored the start.
        converged: Whether `tol` was reached.
    """

    parameters: Parameters
    trace: list[float]
    passes: int
    converged: bool


class Step(NamedTuple, Generic[Parameters]):
    """A point's objective, and where a plain step leads from it."""

    objective: float
    following: Parameters


class Pace(NamedTuple):
    """What `judge_step` needs to know of a run so far."""

    objective: float
    gain: float
    tol: float
    accelerate: bool


class Stride(NamedTuple, Generic[Parameters]):
    """Some plain steps in a row, each of which `judge_step` found steady."""

    objectives: list[float]
    point: Parameters
    """The last that was scored."""
    following: Parameters


class Steps(Generic[Parameters]):
    """A model, as the driver sees it. Neither method changes what it is given."""

    def step(self, point: Parameters) -> Step[Parameters]:
        """Outside the model, it gives the objective −∞ or NaN, or raises `ValueError` or `ArithmeticError`."""
        raise NotImplementedError

    def stride(self, point: Parameters, pace: Pace, most: int) -> Stride[Parameters] | None:
        """Up to `most` steps from the point, for a model that can take them faster than one by one."""
        return None


class _TwoSteps(Steps[Parameters], Generic[Parameters, Statistics]):
    def __init__(
        self, e_step: Callable[[Parameters], tuple[float, Statistics]], m_step: Callable[[Statistics], Parameters]
    ) -> None:
        self._e_step, self._m_step = e_step, m_step

    def step(self, point: Parameters) -> Step[Parameters]:
        objective, statistics = self._e_step(point)
        return Step(objective, self._m_step(statistics) if objective > -math.inf else point)


def run_em(
    e_step: Callable[[Parameters], tuple[float, Statistics]],
    m_step: Callable[[Statistics], Parameters],
    start: Parameters,
    *,
    tol: float = TOLERANCE,
    max_iter: int = MAX_PASSES,
    accelerate: bool = True,
) -> Run[Parameters]:
    """Run EM with your own two steps, and return a `Run`.

    Every accepted iterate comes out of `m_step`, and none lowers the objective. With `tol=0` and no acceleration there
    are exactly `max_iter` steps, and each is accepted.

    Args:
        e_step: Takes the parameters, and returns the objective there and the expected statistics. An extrapolated point
            may lie outside the model: it may then return −inf or NaN, or raise `ValueError` or `ArithmeticError`.
        m_step: Takes the statistics, and returns the next parameters.
        start: A float, an array, or a tuple of those.
        tol: It stops when the gain still to come is estimated at under this.
        max_iter: The most E-steps, after the first.
        accelerate: Whether to extrapolate when EM is slow.

    Example:
        >>> def e_step(mean):  # Three lifetimes sum to 2, and fifty more have outlasted 2.
        ...     return -3 * np.log(mean) - 102 / mean, 102 + 50 * mean
        >>> assert np.isclose(run_em(e_step, lambda total: total / 53, start=1.0).parameters, 34, rtol=1e-4)
    """
    if not (tol >= 0 and max_iter >= 0):
        raise ValueError(f"tol={tol!r} and max_iter={max_iter!r} must be at least 0.")
    return climb(_TwoSteps(e_step, m_step), start, tol, max_iter, accelerate)


def climb(steps: Steps[Parameters], start: Parameters, tol: float, max_iter: int, accelerate: bool) -> Run[Parameters]:
    """As `run_em`."""
    run = _Climb(steps, start, float(tol), max_iter, bool(accelerate))
    converged = run.to_the_end()
    return Run(run.point, run.trace, run.passes, converged)


class _Climb(Generic[Parameters]):
    def __init__(
        self, steps: Steps[Parameters], start: Parameters, tol: float, max_iter: int, accelerate: bool
    ) -> None:
        self._steps = steps
        self._tol, self._max_iter, self._accelerate = tol, max_iter, accelerate
        self.point = self._following = start
        self.trace: list[float] = []
        self.passes = -1  # The pass that scores the start does not count.
        self._extrapolator: Extrapolator | None = None

    def to_the_end(self) -> bool:
        """Whether it converged."""
        while self.passes < self._max_iter:
            if self._extrapolator is None:
                self._stride()
                if self.passes >= self._max_iter:
                    break
            progress = self._plain_step()
            if progress is Progress.FELL:
                return False
            if progress is Progress.ARRIVED or progress is Progress.OVERSHOT:
                return True
            if progress is Progress.SLOW:
                self._extrapolator = Extrapolator()
            if self._extrapolator is not None:
                self._leap_while_it_helps(self._extrapolator)
                if self._has_settled():
                    return True
        return False

    def _pace(self) -> Pace:
        """Extrapolated gains are too uneven to compare with the next."""
        trace = self.trace
        gain = trace[-1] - trace[-2] if len(trace) > 1 and self._extrapolator is None else math.nan
        return Pace(trace[-1] if trace else math.nan, gain, self._tol, self._accelerate)

    def _stride(self) -> None:
        if stride := self._steps.stride(self._following, self._pace(), self._max_iter - self.passes):
            self.point, self._following = stride.point, stride.following
            self.trace += stride.objectives
            self.passes += len(stride.objectives)

    def _plain_step(self) -> Progress:
        (objective, following), pace = self._steps.step(self._following), self._pace()
        self.passes += 1
        if self.trace:
            progress = judge_step(objective, objective - pace.objective, pace.gain, self._tol, self._accelerate)
        else:
            progress = Progress.STEADY if objective > -math.inf else Progress.OUTSIDE
        if progress is Progress.OUTSIDE:
            when = f"became {objective} at step {self.passes}" if self.trace else f"at the start is {objective}"
            raise OutsideModel(f"The objective {when}.")
        if progress is not Progress.FELL and progress is not Progress.OVERSHOT:
            self.point, self._following = self._following, following
            self.trace.append(objective)
        return progress

    def _has_settled(self) -> bool:
        """The gains of the recent past stand in for Aitken's estimate."""
        span = max(_LEAST_RECENT, len(self.trace) // _RECENT_DIVISOR)
        return len(self.trace) > span and self.trace[-1] - self.trace[-1 - span] < self._tol

    def _leap_while_it_helps(self, extrapolator: Extrapolator) -> None:
        extrapolator.observe(flatten(self.point), flatten(self._following))
        while self.passes + _PASSES_PER_LEAP <= self._max_iter and not self._has_settled():
            guess = extrapolator.propose()
            if guess is None:
                return
            with np.errstate(all="ignore"):
                has_landed = self._leap(guess, extrapolator)
            if not has_landed:
                extrapolator.failed()
                return
            extrapolator.succeeded()

    def _leap(self, guess: Floats, extrapolator: Extrapolator) -> bool:
        """One plain step brings the guess back into the model, and a second scores where that landed."""
        first = self._try_step(cast(Parameters, shaped_like(self.point, guess.copy())))
        if first is None:
            return False
        landing = flatten(first.following)
        # Far out, the objective may be all rounding, and so is no guide.
        if not _squared_length(landing - guess) <= _WILD**2 * _squared_length(guess - flatten(self.point)):
            return False
        second = self._try_step(first.following)
        if second is None or not self.trace[-1] < second.objective < math.inf:
            return False
        beyond = flatten(second.following)
        if not np.isfinite(beyond).all():
            return False
        extrapolator.observe(guess, landing)
        extrapolator.observe(landing, beyond)
        self.point, self._following = first.following, second.following
        self.trace.append(second.objective)
        return True

    def _try_step(self, point: Parameters) -> Step[Parameters] | None:
        """None if the point lies outside the model."""
        self.passes += 1
        try:
            step = self._steps.step(point)
        except (ValueError, ArithmeticError):
            return None
        return step if step.objective > -math.inf else None


def _squared_length(x: Floats) -> float:
    return float(np.einsum("i,i", x, x))
