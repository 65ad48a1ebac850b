"""k-means for starting points, on a sample that is held transposed: points[j, i] is coordinate j of point i."""

import numpy as np

from simulations.arrays import Floats, Indices
from simulations.mixtures.kernels.vectors import helper, kernel

_FARTHEST = 1e300


@helper
def _measure(points: Floats, centre: Floats, out: Floats) -> None:
    """The squared distance of each point from the centre."""
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(len(points)):
        row, value = points[j], centre[j]
        for i in range(len(out)):
            out[i] += (row[i] - value) * (row[i] - value)


@helper
def _rank(distances: Floats, first: Floats, second: Floats, labels: Indices) -> None:
    """The nearest centre of each point, and the squared distances to it and to the next."""
    for i in range(len(first)):
        first[i] = second[i] = _FARTHEST
    for k in range(len(distances)):
        row = distances[k]
        for i in range(len(first)):
            second[i] = min(second[i], max(first[i], row[i]))
            labels[i] = k if row[i] < first[i] else labels[i]
            first[i] = min(first[i], row[i])


@helper
def _pick(points: Floats, weights: Floats, distance: Floats, uniform: float, centre: Floats) -> None:
    """Copy to `centre` a point drawn with chance in proportion to weight·distance."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i] * distance[i]
    chosen, left = int(uniform * len(weights)), uniform * total
    for i in range(len(weights)):
        left -= weights[i] * distance[i]
        if left < 0:
            chosen = i
            break
    for j in range(len(points)):
        centre[j] = points[j, chosen]


@kernel
def kmeans(points: Floats, weights: Floats, count: int, uniforms: Floats, rounds: int) -> tuple[Floats, Indices, float]:
    """k-means++ seeds; a swap for each further uniform, kept if it helps (Lattanzi and Sohler 2019); Lloyd's `rounds`.

    Returns the centres, each point's label, and the mean squared distance to the nearest centre.
    """
    d, n = points.shape
    centres, distances, loss = np.empty((count + 1, d)), np.empty((count + 1, n)), np.empty(count)
    first, second, labels = np.ones(n), np.empty(n), np.zeros(n, dtype=np.intp)
    for k in range(count):
        _pick(points, weights, first, uniforms[k], centres[k])
        _measure(points, centres[k], distances[k])
        for i in range(n):
            first[i] = min(first[i], distances[k, i]) if k else distances[k, i]
    _rank(distances[:count], first, second, labels)
    for uniform in uniforms[count:]:
        _pick(points, weights, first, uniform, centres[count])
        _measure(points, centres[count], distances[count])
        gain, spare = 0.0, 0
        loss.fill(0.0)
        for i in range(n):
            nearest = min(first[i], distances[count, i])
            gain += weights[i] * (first[i] - nearest)
            loss[labels[i]] += weights[i] * (min(second[i], distances[count, i]) - nearest)
        for k in range(count):
            if loss[k] < loss[spare]:
                spare = k
        if loss[spare] < gain:
            for j in range(d):
                centres[spare, j] = centres[count, j]
            _measure(points, centres[spare], distances[spare])
            _rank(distances[:count], first, second, labels)
    for _ in range(rounds):
        mass, sums = np.zeros(count), np.zeros((d, count))
        for i in range(n):
            mass[labels[i]] += weights[i]
            for j in range(d):
                sums[j, labels[i]] += weights[i] * points[j, i]
        for k in range(count):
            if mass[k] > 0:
                for j in range(d):
                    centres[k, j] = sums[j, k] / mass[k]
            _measure(points, centres[k], distances[k])
        _rank(distances[:count], first, second, labels)
    spread = total = 0.0
    for i in range(n):
        spread, total = spread + weights[i] * first[i], total + weights[i]
    return centres[:count], labels, spread / total
