"""The E and M steps of the Gaussian family, and its scores. Each takes the quickest form that is accurate."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Piece, Rows
from simulations.mixtures.families.bound_sweep import Sweep, make_units
from simulations.mixtures.families.family import Expectation
from simulations.mixtures.families.gaussian.coordinates import Coordinates
from simulations.mixtures.families.gaussian.covariance import Covariance
from simulations.mixtures.families.gaussian.packing import Packing
from simulations.mixtures.kernels import gaussian_maximisers as maximisers
from simulations.mixtures.kernels.gaussian_terms import centred_terms, shared_distance, tied_terms, variance_terms
from simulations.mixtures.kernels.layout import (
    Form,
    Wanted,
    centred_sums_shape,
    expanded_sums_shape,
    log_likelihood,
    sum_rows,
    term_rows,
)

MAX_CANCELLATION = 1e5
"""An expanded form is used while its terms are at most this many times their sum, which leaves 11 digits."""

_MAXIMISERS: dict[Covariance, Callable[..., Floats]] = {
    Covariance.TIED: maximisers.maximise_tied,
    Covariance.FULL: maximisers.maximise_full,
    Covariance.DIAGONAL: maximisers.maximise_diagonal,
    Covariance.SPHERICAL: maximisers.maximise_spherical,
}


class _Sweeps:
    """Makes the sweep for any parameters of one shape. Of theta it needs only the weights and the means."""

    def __init__(self, kind: Covariance, components: int, units: Floats, d: int) -> None:
        self._components = components
        self._units = units
        self.centred_form = Form.CENTRED_FULL if kind.has_matrices else Form.CENTRED_DIAGONAL
        self._expand: Callable[[Floats, int, Floats], tuple[Floats, float]] | None = None
        if kind is Covariance.TIED:
            self._expanded_form, self._expand = Form.LINEAR, tied_terms
        elif kind is Covariance.DIAGONAL:
            self._expanded_form, self._expand = Form.WITH_SQUARES, lambda theta, k, u: variance_terms(theta, k, u, d)
        elif kind is Covariance.SPHERICAL:
            self._expanded_form, self._expand = Form.WITH_NORM, lambda theta, k, u: variance_terms(theta, k, u, 1)

    def at(self, theta: Floats, factor: Floats, may_expand: bool = True) -> Sweep:
        if may_expand and self._expand:
            terms, cancellation = self._expand(theta, self._components, factor)
            if cancellation < MAX_CANCELLATION:
                return Sweep(self._units, terms, self._components, self._expanded_form)
        return Sweep(self._units, centred_terms(theta, self._components, factor), self._components, self.centred_form)


def _distance_sweep(units: Floats, factor: Floats) -> Sweep:
    """The sweep of one component whose score is −½‖Uᵀz‖²."""
    d = factor.shape[-1]
    terms = centred_terms(np.r_[1.0, np.zeros(d)], 1, factor)
    terms[term_rows(0, d).mean, d] = 0
    return Sweep(units, terms, 1, Form.CENTRED_FULL)


def _scatter(rows: Rows, units: Floats, d: int) -> Floats:
    """Σ weight·zzᵀ"""
    sums = rows.add_up(_distance_sweep(units, np.eye(d)[None]).add, centred_sums_shape(Form.CENTRED_FULL, 1, d))
    upper = np.triu(sums[sum_rows(0, d).moments :][:d, :d])
    return upper + np.triu(upper, 1).T


class GaussianSteps:
    def __init__(self, packing: Packing, coordinates: Coordinates, rows: Rows) -> None:
        kind, components, d = packing.kind, packing.components, packing.d
        units = make_units(coordinates.centre, coordinates.scale)
        self._packing = packing
        self._rows = rows
        self._sweeps = _Sweeps(kind, components, units, d)
        self._constant = -rows.total_weight * coordinates.log_volume
        self._centred_shape = centred_sums_shape(self._sweeps.centred_form, components, d)
        self._scatter = _scatter(rows, units, d) if kind.is_shared else None
        self._maximiser = _MAXIMISERS[kind]
        if self._scatter is not None:
            self._maximiser = functools.partial(self._maximiser, self._scatter)

    def expect(self, theta: Floats) -> tuple[float, Expectation]:
        factor, shared, may_expand = self._packing.factor(theta), 0.0, True
        if self._scatter is not None:
            shared, cancellation = shared_distance(factor[0], self._scatter)
            may_expand = cancellation < MAX_CANCELLATION * self._rows.total_weight
        sweep = self._sweeps.at(theta, factor, may_expand)
        if sweep.form.is_centred:
            sums = self._rows.add_up(sweep.add, self._centred_shape)
            return log_likelihood(sums) + self._constant, Expectation(theta, sums, True)
        sums = self._rows.add_up(sweep.add, expanded_sums_shape(*sweep.terms.shape))
        return log_likelihood(sums) + self._constant - shared / 2, Expectation(theta, sums)

    def maximise(self, expectation: Expectation) -> Floats:
        components, d = self._packing.components, self._packing.d
        return self._maximiser(expectation.theta, components, d, expectation.sums, expectation.is_centred)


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
    kind: Covariance, coordinates: Coordinates, theta: Floats, components: int, factor: Floats
) -> GaussianScorer:
    """`theta` need hold only the weights and the means."""
    units = make_units(coordinates.centre, coordinates.scale)
    sweep = _Sweeps(kind, components, units, factor.shape[-1]).at(theta, factor)
    shared = _distance_sweep(units, factor) if sweep.form is Form.LINEAR else None
    return GaussianScorer(sweep, shared, -coordinates.log_volume)
