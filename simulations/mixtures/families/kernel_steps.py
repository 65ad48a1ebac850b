"""Runs the kernels of a step in turn: from Python on any rows, or many steps at a time on small dense ones."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.em.driver import Pace, Step, Steps, Stride
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.families.bound_sweep import Sweep
from simulations.mixtures.kernels import strides
from simulations.mixtures.kernels.layout import log_likelihood
from simulations.mixtures.kernels.strides import Maximiser, Preparation
from simulations.mixtures.kernels.vectors import aligned_zeros

_LONGEST_STRIDE = 1000
"""Compiled code cannot be interrupted."""


class Tables(NamedTuple):
    """What a family's preparations read and fill, beside theta and the terms."""

    constants: Floats
    factor: Floats
    scratch: Floats


@dataclass
class KernelSteps(Steps[Floats]):
    """The sweep's terms and the tables are filled again at each step, so it serves one run at a time."""

    rows: Rows
    tables: Tables
    preparations: tuple[Preparation, ...]
    sweep: Sweep
    sums_shape: tuple[int, int]
    maximiser: Maximiser
    offset: float
    """The part of the objective that does not depend on the parameters."""

    def prepare(self, theta: Floats, first: int = 0) -> float:
        """Run the preparations from this one on. Returns what they add to the objective, or NaN if one gives up."""
        extra = self.offset
        for prepare in self.preparations[first:]:
            extra += prepare(theta, self.sweep.components, *self.tables, self.sweep.terms)
            if extra != extra:
                break
        return extra

    def sums(self) -> Floats:
        """A pass over the rows, at the parameters that were last prepared."""
        if self.rows.whole is None:
            return self.rows.add_up(self.sweep.add, self.sums_shape)
        self._own_sums.fill(0.0)
        self.sweep.add(*self.rows.whole, self._own_sums, work=self._work)
        return self._own_sums

    def finish(self, theta: Floats, extra: float) -> Step[Floats]:
        """The rest of a step that was prepared."""
        sums, new, sweep, tables = self.sums(), theta.copy(), self.sweep, self.tables
        self.maximiser(theta, sweep.components, sweep.form.code, tables.constants, sums, tables.scratch, new)
        return Step(float(log_likelihood(sums)) + extra, new)

    def step(self, point: Floats) -> Step[Floats]:
        return self.finish(point, self.prepare(point))

    @functools.cached_property
    def _own_sums(self) -> Floats:
        return aligned_zeros(self.sums_shape)

    @functools.cached_property
    def _work(self) -> Floats | None:
        return self.sweep.new_work(self.rows.whole[0]) if self.rows.whole else None

    @functools.cached_property
    def _stride_arguments(self) -> tuple[object, ...] | None:
        """Those that stay the same. None unless the rows are one dense piece."""
        whole, sweep = self.rows.whole, self.sweep
        if whole is None or not isinstance(whole[0], np.ndarray):
            return None
        kernels: Indices = np.array(strides.addresses(self.preparations, sweep.kernel, self.maximiser), dtype=np.intp)
        shape = sweep.units, sweep.components, sweep.form.code
        return kernels, *whole, *shape, *self.tables, sweep.terms, self._own_sums, self._work, self.offset

    def stride(self, point: Floats, pace: Pace, most: int) -> Stride[Floats] | None:
        if self._stride_arguments is None:
            return None
        iterates, objectives = np.empty((3, len(point))), np.empty(min(most, _LONGEST_STRIDE))
        iterates[0] = point
        count = strides.stride(*self._stride_arguments, *pace, iterates, objectives)  # type: ignore[call-arg, arg-type]
        return Stride(objectives[:count].tolist(), iterates[(count - 1) % 3], iterates[count % 3]) if count else None
