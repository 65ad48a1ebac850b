"""The multinomial family, for dense or sparse counts."""

import copy
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy import sparse

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Data, Piece, Rows, SparsePiece, read_only, row_count
from simulations.mixtures.families.bound_sweep import Sweep, make_units
from simulations.mixtures.families.counts.cross_fitting import cross_fitted
from simulations.mixtures.families.counts.smoothing import MOST_ALPHA, RACING_ALPHA, best_alpha
from simulations.mixtures.families.counts.starts import is_wide, shares, starting_probabilities
from simulations.mixtures.families.family import Family, GivenStart, with_share
from simulations.mixtures.families.kernel_steps import KernelSteps, Tables
from simulations.mixtures.kernels import counts as kernels
from simulations.mixtures.kernels.layout import Form, Wanted, expanded_sums_shape
from simulations.mixtures.kernels.softmax import LOG_ZERO
from simulations.mixtures.kernels.sweeps import sweep_work
from simulations.mixtures.kernels.vectors import aligned_zeros

_LOG_TINY = -1e5
"""Stands for log 0 in a row that no component can give, so that its other counts still decide its posterior."""
_IMPOSSIBLE = LOG_ZERO * 1e-100
"""A score below this has a log 0 in it, even from a tiny fraction of a count."""
_SPARSE_ENTRY_COST = 4
"""In dense entries."""
_WIDER_WEIGHT, _WIDER_BY_OVERALL, _WIDER_BY_UNIFORM = 1e-9, 0.01, 0.001
_SHARE_OF_SPLITTING_ROW, _SHARE_OF_SEEDING_ROWS = 0.3, 0.7
_LOANS = (1.0, 0.3, 1.0, None, 0.1, 1.0)
"""What the first starts on wide counts borrow as they are cross-fitted. None leaves a start as it is."""
_NO_INDICES = read_only(np.empty(0), np.int32)


class Parts(NamedTuple):
    weights: Floats
    probabilities: Floats
    """A row for each component."""


def work_per_row(x: Data, components: int) -> float:
    entries = _SPARSE_ENTRY_COST * x.nnz / x.shape[0] if sparse.issparse(x) else x.shape[1]
    return sweep_work(entries, components, per_column=2)


def pack(weights: Floats, probabilities: Floats) -> Floats:
    return np.sqrt(np.vstack([probabilities.T, weights])).ravel()


def as_flat(piece: Piece) -> SparsePiece:
    """Dense rows become one run of values, with no indices."""
    if isinstance(piece, SparsePiece):
        return piece
    return SparsePiece(read_only(np.arange(len(piece) + 1) * piece.shape[1], np.intp), _NO_INDICES, piece.ravel())


def log_coefficients(piece: Piece) -> Floats:
    flat, out = as_flat(piece), np.empty(row_count(piece))
    kernels.log_coefficients(flat.indptr, flat.values, out)
    return out


def _add_coefficients(piece: Piece, weights: Floats, total: Floats) -> None:
    values = log_coefficients(piece)
    total += (np.where(weights > 0, values, 0) * weights).sum() if len(weights) else values.sum()


def total_coefficient(rows: Rows) -> float:
    return float(rows.add_up(_add_coefficients, ()))


def _blank(components: int, d: int, alpha: float) -> tuple[Tables, Sweep]:
    terms = aligned_zeros((d + 1, kernels.lanes_for(components)))
    sweep = Sweep(make_units(np.zeros(d), 1.0), terms, components, Form.LINEAR)
    return Tables(np.full((1, 1), float(alpha)), np.empty((0, 0, 0)), np.empty((1, components))), sweep


def _steps(components: int, alpha: float, rows: Rows, offset: float = 0.0) -> KernelSteps:
    tables, sweep = _blank(components, rows.width, alpha)
    shape = expanded_sums_shape(*sweep.terms.shape)
    return KernelSteps(rows, tables, (kernels.make_terms,), sweep, shape, kernels.maximise, offset)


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
    tables, sweep = _blank(k, d, 0)
    kernels.make_terms(pack(weights, probabilities), k, *tables, sweep.terms)
    if probabilities.all():
        return MultinomialScorer(sweep, None)
    lenient = sweep.terms.copy()
    lenient[:-1] = np.where(probabilities.T.any(axis=1, keepdims=True), np.maximum(lenient[:-1], _LOG_TINY), 0)
    return MultinomialScorer(sweep, replace(sweep, terms=lenient))


class Multinomials(Family):
    def __init__(self, components: int, d: int, unit: float, alpha: float | Literal["auto"]) -> None:
        """`unit` is what one observation adds to a total."""
        self.components = components
        self.size = components * (d + 1)
        self._d = d
        self._unit = unit
        self._last_alpha = alpha
        # Every alpha that "auto" might choose races alike, so that passing its choice back gives the same fit.
        self.alpha = RACING_ALPHA * unit if alpha == "auto" or alpha <= MOST_ALPHA * unit else float(alpha)

    def for_last_run(self, theta: Floats, rows: Rows) -> Self:
        last = copy.copy(self)
        if self._last_alpha == "auto":
            steps = _steps(self.components, 0, rows)
            steps.prepare(theta)
            last.alpha = best_alpha(steps.sums()[: self._d, : self.components], self._unit)
        else:
            last.alpha = float(self._last_alpha)
        return last

    def unpack(self, theta: Floats) -> Parts:
        squares = theta.reshape(-1, self.components) ** 2
        weights, chances = squares[-1], squares[:-1]
        return Parts(weights / weights.sum(), np.ascontiguousarray((chances / chances.sum(axis=0)).T))

    def log_prior(self, theta: Floats) -> float:
        tables, sweep = _blank(self.components, self._d, self.alpha)
        return kernels.make_terms(theta, self.components, *tables, sweep.terms)

    def steps(self, rows: Rows) -> KernelSteps:
        return _steps(self.components, self.alpha, rows, total_coefficient(rows))

    def scorer(self, theta: Floats) -> MultinomialScorer:
        return make_scorer(*self.unpack(theta))

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Floats]:
        is_frozen = is_wide(self._d) and self.components > 1
        loans = itertools.chain(_LOANS if is_frozen else (), itertools.repeat(None))
        for probabilities, loan in zip(starting_probabilities(sample, self.components, rng), loans, strict=False):
            weights = np.ones(self.components)
            if loan is not None:
                totals = cross_fitted(make_scorer(weights, probabilities).sweep, sample, loan, rng)
                weights, probabilities = totals[-1], shares(totals[:-1].T)
            yield pack(weights, probabilities)

    def given_start(self, weights: Floats | None, probabilities: Floats | None) -> GivenStart:
        def filled_from(theta: Floats) -> Floats:
            return theta if weights is None else pack(weights, self.unpack(theta).probabilities)

        if probabilities is None:
            return GivenStart(None, filled_from, has_values=weights is not None)
        return GivenStart(
            pack(np.ones(self.components) if weights is None else weights, probabilities), filled_from, has_values=True
        )

    def widen(self, theta: Floats) -> Floats:
        """A probability of exactly 0 would never leave 0, though rows outside the sample have that outcome."""
        weights, probabilities = self.unpack(theta)
        overall = weights @ probabilities
        return pack(weights + _WIDER_WEIGHT, probabilities + _WIDER_BY_OVERALL * overall + _WIDER_BY_UNIFORM / self._d)

    def split(self, theta: Floats, kept: int, dropped: int, row: Data) -> Floats:
        weights, probabilities = self.unpack(self.widen(theta))
        own = shares(np.ravel(row.toarray() if sparse.issparse(row) else row))
        probabilities[dropped] = (1 - _SHARE_OF_SPLITTING_ROW) * probabilities[kept] + _SHARE_OF_SPLITTING_ROW * own
        weights[[kept, dropped]] = weights[kept] / 2
        return pack(weights, probabilities)

    def reseed(self, theta: Floats, dropped: int, rows: Rows, share: float) -> Floats:
        weights, probabilities = self.unpack(self.widen(theta))
        own, overall = shares(rows.all_weights @ rows.x), weights @ probabilities
        probabilities[dropped] = _SHARE_OF_SEEDING_ROWS * own + (1 - _SHARE_OF_SEEDING_ROWS) * overall
        return pack(with_share(weights, dropped, share), probabilities)
