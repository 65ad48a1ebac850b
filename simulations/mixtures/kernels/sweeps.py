"""One pass over some rows: the E-step and the sums for the M-step, fused, so that no rows × components array exists.

Each sweep takes (x, weights, units, terms, components, form, wanted, stats, out). `terms` holds the parameters as the
form needs them. With `wanted` = STATISTICS it adds to `stats`; otherwise it writes one row of `out` for each of x.
Except for LABELS, the log-likelihood is added to the first column of the last three rows of `stats`.
"""

from typing import Any

import numpy as np

from simulations.mixtures.kernels.softmax import WEIGHT
from simulations.mixtures.kernels.tiles import (
    BLOCK,
    PITCH,
    STATISTICS,
    add_products,
    combine,
    finish_block,
    four_combinations,
    load_block,
    load_weights,
    new_block,
    padded,
)
from simulations.mixtures.kernels.vectors import (
    STRIP,
    WIDTH,
    add,
    add_sums,
    at,
    fma,
    helper,
    kernel,
    load,
    load_strip,
    multiply,
    prefetch,
    store,
    strip,
    subtract,
    vector,
)

LINEAR, WITH_NORM, WITH_SQUARES, CENTRED_DIAGONAL, CENTRED_FULL = range(5)
"""The forms.

In the first three log P(z, k) = Σⱼ terms[j, k]·featureⱼ, and stats[j, k] = Σᵢ rᵢₖ·featureⱼ. The features are z and 1,
then ‖z‖² or each zⱼ². That is two matrix products, but it cancels where a mean lies far out.

The centred forms subtract each component's mean first. Component k has `terms_height` rows of terms: the mean followed
by the log of the constant factor, then the inverse deviations, or the upper triangular U with UUᵀ = Σ⁻¹.
It has `stats_height` rows of stats: Σr, then Σr·c and Σr·c² down two columns, or [Σr·ccᵀ, Σr·c] (upper half), for
c = z − mean.
"""

_AHEAD = 12
"""Entries of a sparse matrix between asking for a row of sums and using it."""


@helper
def _add_features(form: int, d: int, length: int, block: Any) -> None:
    for i in range(0, length, STRIP):
        store(block, d, i, strip(1.0))
    if form == WITH_NORM:
        for i in range(0, length, STRIP):
            norm = strip(0.0)
            for j in range(d):
                norm = fma(load_strip(block, j, i), load_strip(block, j, i), norm)
            store(block, d + 1, i, norm)
    if form == WITH_SQUARES:
        for j in range(d):
            for i in range(0, length, STRIP):
                store(block, d + 1 + j, i, multiply(load_strip(block, j, i), load_strip(block, j, i)))


@helper
def _diagonal_densities(terms: Any, k: int, d: int, block: Any, length: int, joint: Any) -> None:
    for i in range(0, length, STRIP):
        distance = strip(0.0)
        for j in range(d):
            y = multiply(subtract(load_strip(block, j, i), at(terms, 2 * k, j)), at(terms, 2 * k + 1, j))
            distance = fma(y, y, distance)
        store(joint, k, i, fma(distance, -0.5, at(terms, 2 * k, d)))


@helper
def _full_densities(terms: Any, k: int, d: int, block: Any, length: int, centred: Any, joint: Any) -> None:
    top = k * (d + 1)
    for i in range(0, length, STRIP):
        for j in range(d):
            store(centred, j, 0, subtract(load_strip(block, j, i), at(terms, top, j)))
        distance = strip(0.0)
        for column in range(0, d, 4):
            a, b, c, e = four_combinations(terms, top + 1, column, min(column + 4, d), centred, 0, None)
            distance = add(distance, add(fma(a, a, multiply(b, b)), fma(c, c, multiply(e, e))))
        store(joint, k, i, fma(distance, -0.5, at(terms, top, d)))


@helper
def _add_mass(posterior: Any, k: int, length: int, stats: Any, row: int) -> None:
    mass = vector(0.0)
    for i in range(0, length, STRIP):
        mass = add(
            mass, add(load(posterior, k, i), add(load(posterior, k, i + WIDTH), load(posterior, k, i + 2 * WIDTH)))
        )
    add_sums(stats, row, 0, mass)


@helper
def _diagonal_moments(terms: Any, k: int, d: int, block: Any, length: int, posterior: Any, stats: Any) -> None:
    top = k * (padded(d, 3) + 1)
    _add_mass(posterior, k, length, stats, top)
    for j in range(d):
        first = second = vector(0.0)
        for i in range(0, length, WIDTH):
            centred = subtract(load(block, j, i), at(terms, 2 * k, j))
            weighted = multiply(centred, load(posterior, k, i))
            first, second = add(first, weighted), fma(weighted, centred, second)
        add_sums(stats, top + 1 + j, 0, first)
        add_sums(stats, top + 1 + j, 1, second)


@helper
def _full_moments(
    terms: Any, k: int, d: int, block: Any, length: int, posterior: Any, centred: Any, weighted: Any, stats: Any
) -> None:
    top = k * (padded(d, 3) + 1)
    _add_mass(posterior, k, length, stats, top)
    for j in range(d):
        for i in range(0, length, STRIP):
            c = subtract(load_strip(block, j, i), at(terms, k * (d + 1), j))
            store(centred, j, i, c)
            store(weighted, j, i, multiply(c, load_strip(posterior, k, i)))
    for i in range(0, length, STRIP):
        store(weighted, d, i, load_strip(posterior, k, i))
    for j in range(0, d, 3):
        add_products(centred, j, weighted, j, d + 1, length, stats, top + 1)


@helper
def _load(x: Any, weights: Any, units: Any, start: int, count: int, block: Any, per_row: Any) -> int:
    length = load_weights(weights, start, count, per_row)
    load_block(x, start, count, units, block)
    # A row of weight 0 may be wild enough to overflow, and 0·∞ would spoil the sums.
    for i in range(0 if len(weights) else count, length):
        if per_row[WEIGHT, i] == 0:
            for j in range(x.shape[1]):
                block[j, i] = 0.0
    return length


@kernel
def linear_sweep(
    x: Any, weights: Any, units: Any, terms: Any, components: int, form: int, wanted: int, stats: Any, out: Any
) -> None:
    (n, d), features = x.shape, len(terms)
    block, joint, per_row = new_block(features), new_block(components), np.empty((2, PITCH))
    for start in range(0, n, BLOCK):
        count = min(BLOCK, n - start)
        length = _load(x, weights, units, start, count, block, per_row)
        _add_features(form, d, length, block)
        combine(terms, features, components, block, length, joint, x, start + BLOCK)
        finish_block(wanted, joint, components, per_row, len(weights) > 0, stats, start, count, out)
        if wanted != STATISTICS:
            continue
        for j in range(0, features, 3):
            add_products(block, j, joint, 0, components, length, stats, 0)


@kernel
def centred_sweep(
    x: Any, weights: Any, units: Any, terms: Any, components: int, form: int, wanted: int, stats: Any, out: Any
) -> None:
    n, d = x.shape
    block, joint, per_row = new_block(d), new_block(components), np.empty((2, PITCH))
    one_strip, centred, weighted = np.empty((d, STRIP)), new_block(d), new_block(d + 1)
    for start in range(0, n, BLOCK):
        count = min(BLOCK, n - start)
        length = _load(x, weights, units, start, count, block, per_row)
        for k in range(components):
            if form == CENTRED_FULL:
                _full_densities(terms, k, d, block, length, one_strip, joint)
            else:
                _diagonal_densities(terms, k, d, block, length, joint)
        finish_block(wanted, joint, components, per_row, len(weights) > 0, stats, start, count, out)
        if wanted != STATISTICS:
            continue
        for k in range(components):
            if form == CENTRED_FULL:
                _full_moments(terms, k, d, block, length, joint, centred, weighted, stats)
            else:
                _diagonal_moments(terms, k, d, block, length, joint, stats)


@helper
def _fetch_row(table: Any, j: int) -> None:
    for k in range(0, table.shape[1], 8):
        prefetch(table, j, k)


@kernel
def sparse_sweep(
    indptr: Any, indices: Any, values: Any, weights: Any, terms: Any, components: int, wanted: int, stats: Any, out: Any
) -> None:
    """The LINEAR form on CSR rows, with the components along the lanes. Takes O(nonzeros × components) time."""
    n, d, lanes = len(indptr) - 1, len(terms) - 1, terms.shape[1]
    joint, per_row, one_row = new_block(components), np.empty((2, PITCH)), np.zeros((1, lanes))
    in_strips = lanes - lanes % STRIP
    for start in range(0, n, BLOCK):
        count = min(BLOCK, n - start)
        load_weights(weights, start, count, per_row)
        for i in range(count):
            entries = range(indptr[start + i] - indptr[0], indptr[start + i + 1] - indptr[0])
            for entry in range(entries.stop, min(entries.stop + len(entries), len(indices))):
                _fetch_row(terms, indices[entry])
            for k in range(0, in_strips, STRIP):
                three = load_strip(terms, d, k)
                for entry in entries:
                    three = fma(values[entry], load_strip(terms, indices[entry], k), three)
                store(one_row, 0, k, three)
            for k in range(in_strips, lanes, WIDTH):
                one = load(terms, d, k)
                for entry in entries:
                    one = fma(values[entry], load(terms, indices[entry], k), one)
                store(one_row, 0, k, one)
            for k in range(components):
                joint[k, i] = one_row[0, k]
        finish_block(wanted, joint, components, per_row, len(weights) > 0, stats, start, count, out)
        if wanted != STATISTICS:
            continue
        for i in range(count):
            for k in range(components):
                one_row[0, k] = joint[k, i]
                stats[d, k] += joint[k, i]
            for entry in range(indptr[start + i] - indptr[0], indptr[start + i + 1] - indptr[0]):
                j, value = indices[entry], values[entry]
                _fetch_row(stats, indices[min(entry + _AHEAD, len(indices) - 1)])
                for k in range(0, lanes, WIDTH):
                    store(stats, j, k, fma(value, load(one_row, 0, k), load(stats, j, k)))
