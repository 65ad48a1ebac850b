"""The Dirichlet-multinomial family: each row has probabilities of its own, drawn from its component's Dirichlet law.

A component's concentrations are its *scale* times its mean probabilities. theta is that of a multinomial mixture with
those probabilities, and then the logarithms of the scales.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from simulations.arrays import Floats
from simulations.em.driver import Step, Steps
from simulations.mixtures.data.rows import Data, Piece, Rows
from simulations.mixtures.families.bound_sweep import Sweep
from simulations.mixtures.families.counts import multinomial
from simulations.mixtures.families.counts.features import Features, Vocabulary, entries_of
from simulations.mixtures.families.counts.multinomial import Multinomials, log_coefficients, total_coefficient
from simulations.mixtures.families.counts.smoothing import raised_to, unit_count
from simulations.mixtures.families.counts.starts import mean_total
from simulations.mixtures.families.family import Family, GivenStart
from simulations.mixtures.kernels import rising
from simulations.mixtures.kernels.counts import lanes_for
from simulations.mixtures.kernels.layout import Form, Wanted, expanded_sums_shape, log_likelihood
from simulations.mixtures.kernels.rising import CURVATURE, LOG_RISING, SLOPE
from simulations.mixtures.kernels.softmax import LOG_ZERO
from simulations.mixtures.kernels.vectors import aligned_zeros

_LEAST_SCALE, _MOST_SCALE_PER_TOTAL = 1e-8, 1e4
"""At the top, as a multiple of the largest total, the law is a multinomial for all that the data can show."""
_LONGEST_NEWTON_STEP = 2
"""In the logarithm of the scale."""
_LEAST_COUNT, _MOST_SMOOTHED = 0.5, 0.1
"""No probability is less than this count's share of all the data, unless that would take more than this share of 1."""
_NO_UNITS = np.empty((2, 0))


def _with_sums(concentrations: Floats) -> Floats:
    """From a column for each component, to what a table is made of."""
    clipped = np.clip(concentrations, rising.LEAST, rising.LARGEST)
    return np.ascontiguousarray(np.concatenate([clipped, clipped.sum(axis=0, keepdims=True)]))


def _sweep(table: Floats, features: int, weights: Floats) -> Sweep:
    terms = aligned_zeros((features + 1, lanes_for(len(weights))))
    rising.copy_terms(table, np.log(weights, out=np.full(len(weights), LOG_ZERO), where=weights > 0), terms)
    return Sweep(_NO_UNITS, terms, len(weights), Form.LINEAR)


def _add_encoded(vocabulary: Vocabulary, sweep: Sweep, piece: Piece, weights: Floats, sums: Floats) -> None:
    sweep.add(vocabulary.encode(piece), weights, sums)


class Parts(NamedTuple):
    weights: Floats
    shares: Floats
    """The mean probabilities, with a column for each component."""
    scales: Floats


def _unpack(theta: Floats, components: int) -> Parts:
    table = theta.reshape(-1, components)
    shares, weights = table[:-2] ** 2, table[-2] ** 2
    return Parts(weights / weights.sum(), shares / shares.sum(axis=0), np.exp(table[-1]))


def _pack(weights: Floats, shares: Floats, scales: Floats) -> Floats:
    return np.concatenate([np.sqrt(shares).ravel(), np.sqrt(weights), np.log(scales)])


class DirichletSteps(Steps[Floats]):
    """The sweep gives each component's expected histogram of the features, so the M-step can try out parameters."""

    def __init__(self, components: int, least_share: float, rows: Rows) -> None:
        self._components = components
        self._least_share = least_share
        self._rows = rows
        self._vocabulary = Vocabulary.of(rows)
        self._features = self._vocabulary.features
        self._encoded = self._vocabulary.encode(rows.whole[0]) if rows.whole else None
        self._sums_shape = expanded_sums_shape(len(self._features.columns) + 1, lanes_for(components))
        self._most_scale = min(_MOST_SCALE_PER_TOTAL * self._features.counts[-1], rising.LARGEST)
        self._constant = total_coefficient(rows)

    def step(self, point: Floats) -> Step[Floats]:
        parts, count = _unpack(point, self._components), len(self._features.columns)
        concentrations = _with_sums(parts.shares * parts.scales)
        table = self._features.table(concentrations)
        sweep = _sweep(table, count, parts.weights)
        if self._encoded and self._rows.whole:
            sums = aligned_zeros(self._sums_shape)
            sweep.add(self._encoded, self._rows.whole[1], sums)
        else:
            sums = self._rows.add_up(functools.partial(_add_encoded, self._vocabulary, sweep), self._sums_shape)
        with np.errstate(all="ignore"):  # A component without counts gives NaN, and then stays as it is.
            shares, scales = self._maximise(concentrations, table, sums)
        masses, is_fit = sums[count, : self._components], np.isfinite(scales)
        new = _pack(
            masses / masses.sum(), np.where(is_fit, shares, parts.shares), np.where(is_fit, scales, parts.scales)
        )
        return Step(float(log_likelihood(sums)) + self._constant, new)

    def _by_column(self, table: Floats, sums: Floats, rows: int) -> Floats:
        out = np.zeros((rows, self._rows.width + 1, self._components))
        rising.add_by_column(table, self._features.columns, sums, out)
        return out

    def _maximise(self, a: Floats, table: Floats, sums: Floats) -> tuple[Floats, Floats]:
        """Minka's (2000) fixed-point step, but with Newton's in the scale wherever that gains more than Minka's must.

        Minka's step maximises a lower bound, Σⱼ pullⱼ·log aⱼ − resistance·Σⱼ aⱼ. It is slow in the scale alone.
        """
        expected = self._by_column(table, sums, CURVATURE + 1)
        slopes, scale = a * expected[SLOPE], a[-1]
        pulls, resistance = np.maximum(slopes[:-1], 0), -expected[SLOPE, -1]
        pull = pulls.sum(axis=0)
        shares = raised_to(self._least_share, pulls / pull)
        cautious = np.clip(pull / resistance, _LEAST_SCALE, self._most_scale)
        sure_gain = (pulls * np.log(shares * cautious / a[:-1])).sum(axis=0) - resistance * (cautious - scale)

        slope = slopes.sum(axis=0)
        curvature = slope + (a * a * expected[CURVATURE]).sum(axis=0)
        length = slope / np.maximum(-curvature, abs(slope) / _LONGEST_NEWTON_STEP)
        bold = np.clip(scale * np.exp(length), _LEAST_SCALE, self._most_scale)
        there = self._by_column(self._features.table(_with_sums(shares * bold)), sums, LOG_RISING + 1)
        gain = (there[LOG_RISING] - expected[LOG_RISING]).sum(axis=0)
        return shares, np.where(gain > sure_gain, bold, cautious)


@dataclass(frozen=True)
class DirichletScorer:
    """It takes each entry for a feature of its own, which spares it a vocabulary."""

    weights: Floats
    concentrations: Floats
    """With a column for each component, and their sums."""

    @property
    def components(self) -> int:
        return len(self.weights)

    def __call__(self, piece: Piece, wanted: Wanted) -> Floats:
        d = len(self.concentrations) - 1
        entries = entries_of(piece, d)
        features = Features(entries.features.columns, np.minimum(entries.features.counts, rising.LARGEST))
        count = len(features.columns)
        sweep = _sweep(features.table(self.concentrations), count, self.weights)
        values = sweep.per_row(entries.as_rows(np.arange(count, dtype=np.int32), d), wanted)
        return values + log_coefficients(piece) if wanted is Wanted.SCORES else values


def make_scorer(weights: Floats, concentrations: Floats) -> DirichletScorer:
    """`concentrations` has a row for each component."""
    return DirichletScorer(weights / weights.sum(), _with_sums(concentrations.T))


class DirichletMultinomials(Family):
    """It starts and moves its components' mean probabilities as a multinomial mixture does."""

    def __init__(self, components: int, rows: Rows, sample: Rows) -> None:
        d, unit, total = rows.width, unit_count(rows, sample), mean_total(sample)
        self.components = components
        self.size = components * (d + 2)
        self._means = Multinomials(components, d, unit, alpha="auto")
        self._first_scale = max(total, _LEAST_SCALE)
        self._least_share = 1 / max(total * rows.total_weight / unit / _LEAST_COUNT, d / _MOST_SMOOTHED)

    def unpack(self, theta: Floats) -> Parts:
        return _unpack(theta, self.components)

    def _joined(self, of_means: Floats, scales: Floats) -> Floats:
        weights, probabilities = self._means.unpack(of_means)
        return _pack(weights, raised_to(self._least_share, probabilities.T), scales)

    def _split_up(self, theta: Floats) -> tuple[Floats, Floats]:
        return theta[: -self.components], np.exp(theta[-self.components :])

    def steps(self, rows: Rows) -> DirichletSteps:
        return DirichletSteps(self.components, self._least_share, rows)

    def scorer(self, theta: Floats) -> DirichletScorer:
        weights, shares, scales = self.unpack(theta)
        return DirichletScorer(weights, _with_sums(shares * scales))

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Floats]:
        for start in self._means.starts(Rows(sparse.csr_array(sample.x), sample.weights), rng):
            yield self._joined(start, np.full(self.components, self._first_scale))

    def given_start(self, weights: Floats | None, concentrations: Floats | None) -> GivenStart:
        def filled_from(theta: Floats) -> Floats:
            return theta if weights is None else _pack(weights, *self.unpack(theta)[1:])

        if concentrations is None:
            return GivenStart(None, filled_from, has_values=weights is not None)
        of_means = multinomial.pack(np.ones(self.components) if weights is None else weights, concentrations)
        return GivenStart(self._joined(of_means, concentrations.sum(axis=1)), filled_from, has_values=True)

    def split(self, theta: Floats, kept: int, dropped: int, row: Data) -> Floats:
        of_means, scales = self._split_up(theta)
        scales[dropped] = scales[kept]
        return self._joined(self._means.split(of_means, kept, dropped, row), scales)

    def reseed(self, theta: Floats, dropped: int, rows: Rows, share: float) -> Floats:
        of_means, scales = self._split_up(theta)
        scales[dropped] = np.median(scales)
        return self._joined(self._means.reseed(of_means, dropped, rows, share), scales)
