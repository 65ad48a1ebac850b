"""The steps of the Gaussian family, and its scores. Each takes the quickest form that is accurate."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulations.arrays import Floats
from simulations.em.driver import Pace, Step, Steps, Stride
from simulations.mixtures.data.rows import Piece, Rows
from simulations.mixtures.families.bound_sweep import Sweep, make_units
from simulations.mixtures.families.gaussian.coordinates import Coordinates
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.packing import Packing
from simulations.mixtures.families.kernel_steps import KernelSteps, Tables
from simulations.mixtures.kernels import gaussian_maximisers as maximisers, gaussian_terms as preparations
from simulations.mixtures.kernels.gaussian_terms import FLOOR, SCATTER, TARGET, TOTAL_WEIGHT, scratch_shape
from simulations.mixtures.kernels.layout import (
    TILE_COLUMNS,
    Form,
    Wanted,
    centred_sums_shape,
    centred_terms_shape,
    expanded_sums_shape,
    padded,
    sum_rows,
    term_rows,
)
from simulations.mixtures.kernels.strides import Maximiser, Preparation

_MAXIMISERS: dict[Covariance, Maximiser] = {
    Covariance.TIED: maximisers.maximise_tied,
    Covariance.FULL: maximisers.maximise_full,
    Covariance.DIAGONAL: maximisers.maximise_diagonal,
    Covariance.SPHERICAL: maximisers.maximise_spherical,
}
_FORMS = {
    Covariance.FULL: (Form.CENTRED_FULL,),
    Covariance.TIED: (Form.LINEAR, Form.CENTRED_FULL),
    Covariance.DIAGONAL: (Form.WITH_SQUARES, Form.CENTRED_DIAGONAL),
    Covariance.SPHERICAL: (Form.WITH_NORM, Form.CENTRED_DIAGONAL),
}
"""The quickest first. The last is always accurate."""
_NO_CONSTANTS = np.empty((0, 0))


class _Blank(NamedTuple):
    """A sweep whose terms are yet to be filled, and the preparation that fills them from a factor."""

    sweep: Sweep
    fill: Preparation
    sums_shape: tuple[int, int]


def _blank(form: Form, units: Floats, components: int, d: int) -> _Blank:
    fill: Preparation = preparations.centred_terms
    if form.is_centred:
        shape = centred_terms_shape(components, d if form is Form.CENTRED_FULL else 1, d)
        sums_shape = centred_sums_shape(form, components, d)
    else:
        squares = {Form.LINEAR: 0, Form.WITH_NORM: 1, Form.WITH_SQUARES: d}[form]
        shape = d + 1 + squares, padded(components, TILE_COLUMNS)
        sums_shape = expanded_sums_shape(*shape)
        fill = preparations.variance_terms if squares else preparations.tied_terms
    return _Blank(Sweep(units, np.zeros(shape), components, form), fill, sums_shape)


def _sweep_at(forms: tuple[Form, ...], units: Floats, theta: Floats, components: int, factor: Floats) -> Sweep:
    """In the first form that is accurate. `theta` need hold only the weights and the means."""
    d = factor.shape[-1]
    for form in forms:
        sweep, fill, _ = _blank(form, units, components, d)
        if not math.isnan(fill(theta, components, _NO_CONSTANTS, factor, np.empty((1, d)), sweep.terms)):
            break
    return sweep


def _distance_sweep(units: Floats, factor: Floats) -> Sweep:
    """The sweep of one component whose score is −½‖Uᵀz‖²."""
    d = factor.shape[-1]
    sweep = _sweep_at((Form.CENTRED_FULL,), units, np.r_[1.0, np.zeros(d)], 1, factor)
    sweep.terms[term_rows(0, d).mean, d] = 0
    return sweep


def _scatter(rows: Rows, units: Floats, d: int) -> Floats:
    """Σ weight·zzᵀ"""
    sums = rows.add_up(_distance_sweep(units, np.eye(d)[None]).add, centred_sums_shape(Form.CENTRED_FULL, 1, d))
    upper = np.triu(sums[sum_rows(0, d).moments :][:d, :d])
    return upper + np.triu(upper, 1).T


class GaussianSteps(Steps[Floats]):
    def __init__(self, packing: Packing, coordinates: Coordinates, target: Floats | None, rows: Rows) -> None:
        """`target` is the prior's, if there is one."""
        kind, d = packing.kind, packing.d
        self._packing = packing
        self._rows = rows
        self._units = make_units(coordinates.centre, coordinates.scale)
        self._offset = -rows.total_weight * coordinates.log_volume
        self._has_prior = target is not None

        constants = np.zeros((SCATTER + (d if kind.is_shared else 0), d))
        constants[FLOOR], constants[TOTAL_WEIGHT] = packing.floor, rows.total_weight
        if target is not None:
            constants[TARGET] = target
        if kind.is_shared:
            constants[SCATTER:] = _scatter(rows, self._units, d)
        scratch = np.empty(scratch_shape(packing.components, *packing.shape[1:]))
        self._tables = Tables(constants, np.empty(packing.shape), scratch)
        self._by_form: dict[Form, KernelSteps] = {}
        self._striding: KernelSteps | None = self._in_form(_FORMS[kind][0])
        """The form of the last step, unless that had to lift a covariance to the floor, which a stride cannot."""

    def _in_form(self, form: Form) -> KernelSteps:
        if form not in self._by_form:
            packing = self._packing
            sweep, fill, sums_shape = _blank(form, self._units, packing.components, packing.d)
            stages = [packing.factorise, fill]
            if form is Form.LINEAR:
                stages.append(preparations.shared_distance)
            if self._has_prior:
                stages.append(preparations.log_prior)
            self._by_form[form] = KernelSteps(
                self._rows, self._tables, tuple(stages), sweep, sums_shape, _MAXIMISERS[packing.kind], self._offset
            )
        return self._by_form[form]

    def step(self, point: Floats) -> Step[Floats]:
        was_lifted = self._packing.fill_factor(point, self._tables.factor)
        for form in _FORMS[self._packing.kind]:
            steps = self._in_form(form)
            extra = steps.prepare(point, first=1)
            if not math.isnan(extra):
                break
        self._striding = None if was_lifted else steps
        return steps.finish(point, extra)

    def stride(self, point: Floats, pace: Pace, most: int) -> Stride[Floats] | None:
        return self._striding.stride(point, pace, most) if self._striding else None


@dataclass(frozen=True)
class GaussianScorer:
    sweep: Sweep
    shared: Sweep | None
    """For the part of the score that the LINEAR form leaves out."""
    constant: float

    @property
    def components(self) -> int:
        return self.sweep.components

    def __call__(self, piece: Piece, wanted: Wanted) -> Floats:
        values = self.sweep.per_row(piece, wanted)
        if wanted is Wanted.SCORES:
            values += self.constant
            if self.shared:
                values += self.shared.per_row(piece, wanted)
        return values


def make_scorer(
    kind: Covariance, units: Floats, theta: Floats, components: int, factor: Floats, constant: float
) -> GaussianScorer:
    """`theta` need hold only the weights and the means. `constant` is added to each score."""
    sweep = _sweep_at(_FORMS[kind], units, theta, components, factor)
    return GaussianScorer(sweep, _distance_sweep(units, factor) if sweep.form is Form.LINEAR else None, constant)
