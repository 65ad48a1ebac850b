"""The multinomial family, for dense or sparse counts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Data, Piece, Rows, SparsePiece, read_only
from simulations.mixtures.families.bound_sweep import Sweep, make_units
from simulations.mixtures.families.count_starts import shares, starting_probabilities
from simulations.mixtures.families.family import Expectation, GivenStart
from simulations.mixtures.kernels import counts as kernels
from simulations.mixtures.kernels.layout import Form, Wanted, expanded_sums_shape, log_likelihood
from simulations.mixtures.kernels.softmax import LOG_ZERO
from simulations.mixtures.kernels.sweeps import sweep_work

_LOG_TINY = -1e5
"""Stands for log 0 in a row that no component can give, so that its other counts still decide its posterior."""
_IMPOSSIBLE = LOG_ZERO * 1e-100
"""A score below this has a log 0 in it, even from a tiny fraction of a count."""
_SPARSE_ENTRY_COST = 4
"""In dense entries."""
_WIDER_WEIGHT, _WIDER_BY_OVERALL, _WIDER_BY_UNIFORM = 1e-9, 0.01, 0.001
_SHARE_OF_SPLITTING_ROW = 0.3


class Parts(NamedTuple):
    weights: Floats
    probabilities: Floats
    """A row for each component."""


def work_per_row(x: Data, components: int) -> float:
    entries = _SPARSE_ENTRY_COST * x.nnz / x.shape[0] if sparse.issparse(x) else x.shape[1]
    return sweep_work(entries, components, per_column=2)


def pack(weights: Floats, probabilities: Floats) -> Floats:
    return np.sqrt(np.vstack([probabilities.T, weights])).ravel()


def log_coefficients(piece: Piece) -> Floats:
    if isinstance(piece, SparsePiece):
        return kernels.log_coefficients(piece.indptr, piece.values)
    return kernels.log_coefficients(read_only(np.arange(len(piece) + 1) * piece.shape[1], np.intp), piece.ravel())


def _add_coefficients(piece: Piece, weights: Floats, total: Floats) -> None:
    values = log_coefficients(piece)
    total += np.where(weights > 0, weights * values, 0).sum() if len(weights) else values.sum()


def _as_they_are(d: int) -> Floats:
    """The units of counts."""
    return make_units(np.zeros(d), 1.0)


class MultinomialSteps:
    def __init__(self, components: int, alpha: float, rows: Rows) -> None:
        self._components = components
        self._alpha = alpha
        self._rows = rows
        self._units = _as_they_are(rows.width)
        self._shape = expanded_sums_shape(rows.width + 1, kernels.lanes_for(components))
        self._constant = float(rows.add_up(_add_coefficients, ()))

    def expect(self, theta: Floats) -> tuple[float, Expectation]:
        terms, log_prior = kernels.make_terms(theta, self._components, self._alpha)
        sweep = Sweep(self._units, terms, self._components, Form.LINEAR)
        sums = self._rows.add_up(sweep.add, self._shape)
        return log_likelihood(sums) + self._constant + log_prior, Expectation(theta, sums)

    def maximise(self, expectation: Expectation) -> Floats:
        return kernels.maximise(expectation.theta, self._components, expectation.sums, self._alpha)


@dataclass(frozen=True)
class MultinomialScorer:
    sweep: Sweep
    lenient: Sweep | None
    """For rows that no component can give, if there can be any."""

    @property
    def components(self) -> int:
        return self.sweep.components

    def __call__(self, piece: Piece, wanted: Wanted) -> Floats:
        values = self.sweep.per_row(piece, wanted)
        if wanted is Wanted.SCORES:
            return np.where(values < _IMPOSSIBLE, -np.inf, values + log_coefficients(piece))
        if self.lenient:
            is_impossible = self.sweep.per_row(piece, Wanted.SCORES) < _IMPOSSIBLE
            if is_impossible.any():
                values[is_impossible] = self.lenient.per_row(piece, wanted)[is_impossible]
        return values


def make_scorer(weights: Floats, probabilities: Floats) -> MultinomialScorer:
    k, d = probabilities.shape
    terms, _ = kernels.make_terms(pack(weights, probabilities), k, 0.0)
    sweep = Sweep(_as_they_are(d), terms, k, Form.LINEAR)
    if probabilities.all():
        return MultinomialScorer(sweep, None)
    lenient = terms.copy()
    lenient[:-1] = np.where(probabilities.T.any(axis=1, keepdims=True), np.maximum(terms[:-1], _LOG_TINY), 0)
    return MultinomialScorer(sweep, replace(sweep, terms=lenient))


class Multinomials:
    seeks_outliers = False  # A long row scores low whatever its cluster.
    ruggedness = 1.0

    def __init__(self, components: int, d: int, alpha: float) -> None:
        self.components = components
        self.size = components * (d + 1)
        self._d = d
        self._alpha = float(alpha)

    def unpack(self, theta: Floats) -> Parts:
        squares = theta.reshape(-1, self.components) ** 2
        weights, chances = squares[-1], squares[:-1]
        return Parts(weights / weights.sum(), np.ascontiguousarray((chances / chances.sum(axis=0)).T))

    def log_prior(self, theta: Floats) -> float:
        return kernels.make_terms(theta, self.components, self._alpha)[1]

    def steps(self, rows: Rows) -> MultinomialSteps:
        return MultinomialSteps(self.components, self._alpha, rows)

    def scorer(self, theta: Floats) -> MultinomialScorer:
        return make_scorer(*self.unpack(theta))

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Floats]:
        for probabilities in starting_probabilities(sample, self.components, rng):
            yield pack(np.ones(self.components), probabilities)

    def given_start(self, weights: Floats | None, probabilities: Floats | None) -> GivenStart:
        def filled_from(theta: Floats) -> Floats:
            return theta if weights is None else pack(weights, self.unpack(theta).probabilities)

        if probabilities is None:
            return GivenStart(None, filled_from)
        return GivenStart(pack(np.ones(self.components) if weights is None else weights, probabilities), filled_from)

    def is_flawed(self, theta: Floats, sample: Rows) -> bool:
        return False

    def widen(self, theta: Floats) -> Floats:
        """A chance of exactly 0 would never leave 0, though rows outside the sample have that outcome."""
        weights, probabilities = self.unpack(theta)
        overall = weights @ probabilities
        return pack(weights + _WIDER_WEIGHT, probabilities + _WIDER_BY_OVERALL * overall + _WIDER_BY_UNIFORM / self._d)

    def split(self, theta: Floats, kept: int, dropped: int, row: Data) -> Floats:
        weights, probabilities = self.unpack(self.widen(theta))
        own = shares(np.ravel(row.toarray() if sparse.issparse(row) else row))
        probabilities[dropped] = (1 - _SHARE_OF_SPLITTING_ROW) * probabilities[kept] + _SHARE_OF_SPLITTING_ROW * own
        weights[[kept, dropped]] = weights[kept] / 2
        return pack(weights, probabilities)
