"""Reads a law's CDF round some points, so that neither an atom nor a NaN is taken for something else."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simulations.arrays import Floats
from simulations.sequential.rounding import Allowance, Window

_SAME_PROBABILITY = 1e-9
_BELOW_A_WHOLE_NUMBER = 1e-9
"""A CDF that adds a large offset would round a smaller step away."""
_LEAST_REMAINDER = 1e-8
"""As a share of the bound on what a cancellation leaves."""
_LEAST_FINAL_SHARE = 0.5
"""A function that ends below this share of its peak is a density or a survival function."""
_LEAST_PEAK = 1e-6
"""Below this a fall may be rounding."""


class Cdf(NamedTuple):
    """At some points x."""

    below: Floats
    """P(X < x)"""
    through: Floats
    """P(X ≤ x)"""


class UnknownCdf(ArithmeticError):
    """The CDF is NaN at a sample."""


class NotACdf(ValueError):
    """The function falls."""


@dataclass(frozen=True)
class Law:
    """Its functions take and give arrays with a row for each column of samples."""

    cdf: Callable[[Floats], Floats]
    pmf: Callable[[Floats], Floats] | None = None

    def at_samples(self, x: Floats) -> Floats:
        """P(X ≤ x), where each row of x is sorted."""
        values = self._read(x)
        if np.isnan(values).any():
            raise UnknownCdf(f"the law's CDF is NaN at the sample {x[np.isnan(values)][0]:.9g}")
        peak = values.max(axis=1)
        for j in np.flatnonzero((values[:, -1] < _LEAST_FINAL_SHARE * peak) & (peak > _LEAST_PEAK)):
            top = values[j].argmax()
            raise NotACdf(f"it falls from {peak[j]:.3g} at {x[j, top]:.6g} to {values[j, -1]:.3g} at {x[j, -1]:.6g}")
        return values

    def around(self, x: Floats, window: Window, unknown: Cdf) -> Cdf:
        """P(X < lo) and P(X ≤ hi) for the windows round x. `unknown` stands in where the CDF is NaN."""
        is_whole = x == np.floor(x)
        is_lattice = is_whole.all(axis=1, keepdims=True) & (x[:, :1] != x[:, -1:])
        lo = np.where(is_lattice, np.minimum(window.lo, x - _BELOW_A_WHOLE_NUMBER), window.lo)
        readings = []
        for edge, fallback in zip((np.nextafter(lo, -np.inf), window.hi), unknown, strict=True):
            values = self._read(edge)
            if (np.isnan(values) & is_whole).any():  # Some CDFs are defined on the integers alone.
                values = np.where(np.isnan(values) & is_whole, self._read(np.floor(edge)), values)
            readings.append(np.where(np.isnan(values), fallback, values))
        return Cdf(*readings)

    def restrict(self, allowance: Allowance) -> Allowance:
        """Tiny samples are meant, and are not what a cancellation left, if the law has some of its mass there."""
        inner = np.full_like(allowance.near_zero, allowance.rounding.smallest)
        outer = np.maximum(_LEAST_REMAINDER * allowance.near_zero, inner)
        values = self._read(np.hstack([-outer, -inner, inner, outer]))
        mass = np.nansum(np.diff(values)[:, ::2], axis=1, keepdims=True)
        return replace(allowance, near_zero=np.where(mass > _SAME_PROBABILITY, 0, allowance.near_zero))

    def _read(self, x: Floats) -> Floats:
        finite = np.nan_to_num(x)
        values = self.cdf(finite)
        if self.pmf is not None:
            values = self._as_steps(finite, values, self.pmf)
        return np.where(np.isinf(x), x > 0, np.clip(values, 0, 1))

    def _as_steps(self, x: Floats, values: Floats, pmf: Callable[[Floats], Floats]) -> Floats:
        """Between two integers some discrete CDFs interpolate, or are NaN. The `pmf` shows that no mass lies there."""
        floor = np.floor(x)
        at_floor = self.cdf(floor)
        if np.array_equal(values, at_floor):
            return values
        between = self.cdf(floor + 1) - at_floor - pmf(floor + 1)
        return np.where(abs(between) <= _SAME_PROBABILITY, at_floor, values)
