"""The linear combinations of a sample's elements by which two joint laws are compared.

They are chosen from a pilot batch that is not tested, so that each is a fixed function of the samples that are.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from simulations.arrays import Floats
from simulations.sequential.rounding import DOUBLE, Rounding, Terms, spread_of

MAX_PAIRS = 500
"""Beyond this, half of the pairs are neighbours and the others are drawn at random."""
RANDOM_DIRECTIONS = 8
"""Combinations of all the elements, for a dependence that no pair shows."""

_UNLIKE_SCALES = 2
"""Two elements are also combined in units of their spreads, if those differ by this factor."""
_MOST_DECADES = 290
"""Between two weights."""

Weights = dict[int, float]
"""By element."""


class Projections(NamedTuple):
    weights: Sequence[Weights]
    matrix: sparse.csr_array
    limit: float
    """Elements are clipped to this size, so that no sum is ∞ − ∞."""
    terms: Terms | None = None

    def of(self, samples: NDArray[np.floating]) -> Floats:
        """A row for each projection, from a row for each sample."""
        used = np.unique(self.matrix.indices)
        elements = np.array(samples.T[used], dtype=float, order="C")
        return self.matrix[:, used] @ np.clip(elements, -self.limit, self.limit, out=elements)


def pairs_within(elements: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    if math.comb(elements, 2) <= MAX_PAIRS:
        return list(itertools.combinations(range(elements), 2))
    neighbours = [(int(i), int(i) + 1) for i in rng.permutation(elements - 1)[: MAX_PAIRS // 2]]
    others = [sorted(map(int, rng.choice(elements, 2, replace=False))) for _ in range(MAX_PAIRS - len(neighbours))]
    return sorted({*neighbours, *((i, j) for i, j in others)})


def pairs_across(first: int, second: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Of one of the first elements with one of those that follow. Elements in the same place count as neighbours."""
    if first * second <= MAX_PAIRS:
        return list(itertools.product(range(first), range(first, first + second)))
    neighbours = [(int(i), first + int(i)) for i in rng.permutation(min(first, second))[: MAX_PAIRS // 2]]
    others = [divmod(int(k), second) for k in rng.choice(first * second, MAX_PAIRS - len(neighbours), replace=False)]
    return sorted({*neighbours, *((i, first + j) for i, j in others)})


def _rounded(x: float, digits: int) -> float:
    """So that a report can state the weight exactly."""
    return float(f"{x:.{digits}g}")


def choose_weights(pilot: Floats, pairs: Sequence[tuple[int, int]], rng: np.random.Generator) -> Iterator[Weights]:
    """The simplest come first. The pilot has a row for each sample."""
    scales = _scales(pilot)
    for i, j in pairs:
        yield {i: 1, j: 1}
        yield {i: 1, j: -1}
    for i, j in pairs:
        (small, narrow), (large, wide) = sorted([(scales[i], i), (scales[j], j)])
        if small > 0 and large >= _UNLIKE_SCALES * small:
            weight = _rounded(max(small / large, 10.0**-_MOST_DECADES), 1)
            yield {narrow: 1, wide: weight}
            yield {narrow: 1, wide: -weight}
    if len(scales) > 2:
        yield dict.fromkeys(range(len(scales)), 1)
    least = scales[scales > 0].min(initial=DOUBLE.largest)
    units = np.divide(least, scales, out=np.ones_like(scales), where=scales > 0)
    for _ in range(RANDOM_DIRECTIONS):
        yield {i: _rounded(weight, 2) for i, weight in enumerate(rng.normal(size=len(scales)) * units)}


def _scales(pilot: Floats) -> Floats:
    """The median distance of each element from its median, among the samples that differ from it. 0 if none does."""
    halves = np.nan_to_num(pilot) / 4  # So that no difference overflows.
    distances = np.sort(abs(halves - np.median(halves, axis=0)), axis=0)
    middle = (len(pilot) + (distances == 0).sum(axis=0)) // 2
    return distances[np.minimum(middle, len(pilot) - 1), np.arange(pilot.shape[1])]


def project(weights: Sequence[Weights], pilot: Floats, rounding: Rounding) -> Projections:
    rows = [row for row, each in enumerate(weights) for _ in each]
    columns = [element for each in weights for element in each]
    values = [float(weight) for each in weights for weight in each.values()]
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(weights), pilot.shape[1]))
    limit = min(rounding.largest, DOUBLE.largest / 2 / max(abs(matrix).sum(axis=1).max(), 1))
    projections, sizes = Projections(weights, matrix, limit), Projections(weights, abs(matrix), limit)

    sums, term_sizes = projections.of(pilot), sizes.of(abs(pilot))
    typical = np.median(term_sizes, axis=1)
    errors = abs(sums - np.median(sums, axis=1, keepdims=True))
    is_constant = (errors <= rounding.relative * np.maximum(term_sizes, typical[:, None])).all(axis=1)
    # A constant sum varies only by the rounding of its terms, and the rare large ones must not refute.
    size = np.where(is_constant, term_sizes.max(axis=1), typical)
    spread = sizes.of(spread_of(np.sort(pilot.T))[None])[:, 0]
    return projections._replace(terms=Terms(size, spread))
