"""The multinomial family, for dense or sparse counts."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from simulations.mixtures.data.rows import Rows, SparsePiece, read_only
from simulations.mixtures.families.bound_sweep import Sweep, log_likelihood, make_units
from simulations.mixtures.families.family import Steps
from simulations.mixtures.kernels import multinomial as kernels
from simulations.mixtures.kernels.kmeans import kmeans
from simulations.mixtures.kernels.softmax import LOG_ZERO
from simulations.mixtures.kernels.sweeps import LINEAR
from simulations.mixtures.kernels.tiles import SCORES, padded

_LOG_TINY = -1e5
"""Stands for log 0 in a row that no component can give, so that its other counts still decide its posterior."""
_MAX_UNREDUCED = 40


def work_per_row(x: Any, components: int) -> float:
    entries = 4 * x.nnz / x.shape[0] if sparse.issparse(x) else x.shape[1]
    return float(60 + 4 * entries + components * (30 + 2 * entries))


def pack(weights: Any, probabilities: Any) -> Any:
    return np.sqrt(np.vstack([probabilities.T, weights])).ravel()


def log_coefficients(piece: Any) -> Any:
    if type(piece) is SparsePiece:
        return kernels.log_coefficients(piece.indptr, piece.values)
    return kernels.log_coefficients(read_only(np.arange(len(piece) + 1) * piece.shape[1], np.intp), piece.ravel())


def _add_coefficients(piece: Any, weights: Any, total: Any) -> None:
    values = log_coefficients(piece)
    total += np.where(weights > 0, weights * values, 0).sum() if len(weights) else values.sum()


def _sweep(terms: Any, components: int) -> Sweep:
    return Sweep(make_units(np.zeros(len(terms) - 1), 1.0), terms, components, LINEAR)


@dataclass(frozen=True)
class Scorer:
    """Gives the scores, posteriors or labels of a piece."""

    sweep: Sweep
    lenient: Sweep | None
    """The sweep for rows that no component can give, if there can be any."""

    def __call__(self, piece: Any, wanted: int) -> Any:
        values = self.sweep.per_row(piece, wanted)
        if wanted == SCORES:
            return np.where(values < LOG_ZERO * 1e-100, -np.inf, values + log_coefficients(piece))
        if self.lenient and (impossible := self.sweep.per_row(piece, SCORES) < LOG_ZERO * 1e-100).any():
            values[impossible] = self.lenient.per_row(piece, wanted)[impossible]
        return values


def make_scorer(weights: Any, probabilities: Any) -> Scorer:
    k = len(weights)
    terms, _ = kernels.make_terms(pack(weights, probabilities), k, 0.0)
    if probabilities.all():
        return Scorer(_sweep(terms, k), None)
    lenient = terms.copy()
    lenient[:-1] = np.where(probabilities.any(axis=0)[:, None], np.maximum(terms[:-1], _LOG_TINY), 0)
    return Scorer(_sweep(terms, k), _sweep(lenient, k))


class Multinomials:
    seeks_outliers = False  # A long row scores low whatever its cluster.
    ruggedness = 1.0

    def __init__(self, components: int, x: Any, alpha: float) -> None:
        self.components, self.d, self.alpha = components, x.shape[1], float(alpha)
        self.size, self.work = components * (self.d + 1), work_per_row(x, components)

    def unpack(self, theta: Any) -> tuple[Any, Any]:
        """The weights and the probabilities."""
        squares = theta.reshape(-1, self.components) ** 2
        return squares[-1] / squares[-1].sum(), np.ascontiguousarray((squares[:-1] / squares[:-1].sum(axis=0)).T)

    def log_prior(self, theta: Any) -> float:
        return float(kernels.make_terms(theta, self.components, self.alpha)[1])

    def steps(self, rows: Rows) -> Steps:
        k, alpha, units = self.components, self.alpha, make_units(np.zeros(self.d), 1.0)
        constant, height = float(rows.add_up(_add_coefficients, ())), padded(self.d + 1, 3) + 3

        def expect(theta: Any) -> tuple[float, Any]:
            terms, log_prior = kernels.make_terms(theta, k, alpha)
            stats = rows.add_up(Sweep(units, terms, k, LINEAR).add, (height, terms.shape[1]))
            return log_likelihood(stats) + constant + log_prior, (theta, stats)

        return Steps(expect, lambda sums: kernels.maximise(sums[0], k, sums[1], alpha))

    def starts(self, sample: Rows, rng: np.random.Generator) -> Iterator[Any]:
        """Groups of rows, or single rows, blended with the overall shares.

        On wide counts EM freezes at whatever partition it is given, so k-means looks at the leading singular vectors.
        """
        k, weights = self.components, np.array(sample.weights)
        counts = sparse.csr_array(sample.x)
        overall = weights @ counts + 1e-9
        overall /= overall.sum()
        points = normalize(counts, "l1").sqrt()
        if self.d > max(_MAX_UNREDUCED, k + 1):
            left, sizes, _ = randomized_svd(
                points, min(k + 1, *points.shape), n_iter=4, random_state=rng.integers(2**31)
            )
            points = normalize(left * sizes)
        points = np.ascontiguousarray((points.toarray() if sparse.issparse(points) else points).T)
        weighted = counts.data * np.repeat(weights, np.diff(counts.indptr))

        for swaps, rounds, blend in itertools.cycle([(3, 4, 0.05), (0, 2, 0.2), (-1, 0, 0.5), (0, 0, 0.5)]):
            if swaps < 0:
                labels = np.full(len(weights), k)
                labels[np.argsort(rng.exponential(size=len(weights)) / weights)[:k]] = np.arange(min(k, len(weights)))
            else:
                labels = kmeans(points, weights, k, rng.random(k + swaps * k), rounds)[1]
            cells = np.repeat(labels, np.diff(counts.indptr)) * self.d + counts.indices
            pooled = np.bincount(cells, weighted, (k + 1) * self.d)[: k * self.d].reshape(k, self.d)
            shares = pooled / np.maximum(pooled.sum(axis=1, keepdims=True), 1e-300)
            yield pack(np.ones(k), (1 - blend) * shares + blend * overall)

    def is_flawed(self, theta: Any, sample: Rows) -> bool:
        return False

    def widen(self, theta: Any) -> Any:
        """A chance of exactly 0 would never leave 0, though rows outside the sample have that outcome."""
        weights, probabilities = self.unpack(theta)
        return pack(weights + 1e-9, probabilities + 0.01 * (weights @ probabilities) + 0.001 / self.d)

    def scorer(self, theta: Any) -> Scorer:
        return make_scorer(*self.unpack(theta))

    def split(self, theta: Any, kept: int, dropped: int, row: Any) -> Any:
        weights, probabilities = self.unpack(self.widen(theta))
        counts = np.ravel(row.toarray() if sparse.issparse(row) else row)
        probabilities[dropped] = 0.7 * probabilities[kept] + 0.3 * counts / max(counts.sum(), 1e-300)
        weights[[kept, dropped]] = weights[kept] / 2
        return pack(weights, probabilities)
