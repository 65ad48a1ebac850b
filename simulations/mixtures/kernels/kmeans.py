"""k-means for starting points, on a sample that is held transposed: points[j, i] is coordinate j of point i."""

from typing import NamedTuple

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.mixtures.kernels.compiling import helper, kernel

_FARTHEST = 1e300


class Clusters(NamedTuple):
    centres: Floats
    labels: Indices
    spread: float
    """The mean squared distance to the nearest centre."""


def kmeans(points: Floats, metric: Floats, weights: Floats, count: int, uniforms: Floats, rounds: int) -> Clusters:
    """k-means++ seeds; a swap for each further uniform, kept if it helps (Lattanzi and Sohler 2019); Lloyd's `rounds`.

    The squared distance is Σⱼ metric[j]·(the difference in coordinate j)².
    """
    d, n = points.shape
    centres, labels = np.empty((count + 1, d)), np.zeros(n, dtype=np.intp)
    distances, nearest, totals = np.empty((count + 1, n)), np.ones((2, n)), np.empty((2, count))
    _kmeans(points, metric, weights, uniforms, rounds, centres, labels, distances, nearest, totals)
    return Clusters(centres[:count], labels, float(np.einsum("i,i", weights, nearest[0]) / weights.sum()))


@helper
def _measure(points: Floats, metric: Floats, centre: Floats, out: Floats) -> None:
    """The squared distance of each point from the centre."""
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(len(points)):
        row, value, factor = points[j], centre[j], metric[j]
        for i in range(len(out)):
            out[i] += factor * (row[i] - value) * (row[i] - value)


@helper
def _rank(distances: Floats, count: int, first: Floats, second: Floats, labels: Indices) -> None:
    """The nearest centre of each point, and the squared distances to it and to the next."""
    for i in range(len(first)):
        first[i] = second[i] = _FARTHEST
    for k in range(count):
        row = distances[k]
        for i in range(len(first)):
            second[i] = min(second[i], max(first[i], row[i]))
            labels[i] = k if row[i] < first[i] else labels[i]
            first[i] = min(first[i], row[i])


@helper
def _pick(weights: Floats, distance: Floats, uniform: float) -> int:
    """A point drawn with probability in proportion to weight·distance."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i] * distance[i]
    left = uniform * total
    for i in range(len(weights)):
        left -= weights[i] * distance[i]
        if left < 0:
            return i
    return int(uniform * len(weights))


@helper
def _spare_centre(weights: Floats, nearest: Floats, labels: Indices, offered: Floats, loss: Floats) -> int:
    """The centre that one at the distances `offered` should replace, or −1 if that would not help."""
    gain, spare = 0.0, 0
    for k in range(len(loss)):
        loss[k] = 0.0
    for i in range(len(weights)):
        with_both = min(nearest[0, i], offered[i])
        gain += weights[i] * (nearest[0, i] - with_both)
        loss[labels[i]] += weights[i] * (min(nearest[1, i], offered[i]) - with_both)
    for k in range(len(loss)):
        if loss[k] < loss[spare]:
            spare = k
    return spare if loss[spare] < gain else -1


@helper
def _move_to_means(points: Floats, weights: Floats, labels: Indices, totals: Floats, centres: Floats) -> bool:
    """Whether any centre moved."""
    masses, sums, has_moved = totals[0], totals[1], False
    for k in range(len(masses)):
        masses[k] = 0.0
    for i in range(len(weights)):
        masses[labels[i]] += weights[i]
    for j in range(len(points)):
        for k in range(len(sums)):
            sums[k] = 0.0
        for i in range(len(weights)):
            sums[labels[i]] += weights[i] * points[j, i]
        for k in range(len(sums)):
            if masses[k] > 0:
                has_moved |= centres[k, j] != sums[k] / masses[k]
                centres[k, j] = sums[k] / masses[k]
    return has_moved


@kernel
def _kmeans(
    points: Floats,
    metric: Floats,
    weights: Floats,
    uniforms: Floats,
    rounds: int,
    centres: Floats,
    labels: Indices,
    distances: Floats,
    nearest: Floats,
    totals: Floats,
) -> None:
    """`centres` and `distances` have a last row for a centre on offer. `nearest` begins as ones."""
    count, first, second = len(centres) - 1, nearest[0], nearest[1]
    for turn in range(len(uniforms)):
        k, chosen = min(turn, count), _pick(weights, first, uniforms[turn])
        for j in range(len(points)):
            centres[k, j] = points[j, chosen]
        _measure(points, metric, centres[k], distances[k])
        if turn < count - 1:
            for i in range(len(first)):
                first[i] = min(first[i], distances[k, i]) if k else distances[k, i]
            continue
        if turn >= count:
            spare = _spare_centre(weights, nearest, labels, distances[k], totals[0])
            if spare < 0:
                continue
            for j in range(len(points)):
                centres[spare, j] = centres[k, j]
            for i in range(len(first)):
                distances[spare, i] = distances[k, i]
        _rank(distances, count, first, second, labels)
    for _ in range(rounds):
        if not _move_to_means(points, weights, labels, totals, centres):
            break
        for k in range(count):
            _measure(points, metric, centres[k], distances[k])
        _rank(distances, count, first, second, labels)
