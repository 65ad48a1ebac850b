"""One pass over some rows: the E-step and the sums for the M-step, fused, so that no rows × components array exists.

Each sweep takes (x, weights, units, terms, components, form, wanted, sums, out, work). `terms` and `sums` are as
`layout` describes them. If the sums are wanted it adds to them; otherwise it writes one row of `out` for each of x.
`work` has the shape that `work_shape` gives. A sweep returns 0, since `strides` can only call what returns a float.
"""

from numba import uintp

from simulations.arrays import Columns, Floats, Indices
from simulations.mixtures.kernels.compiling import helper, kernel, shared_helper
from simulations.mixtures.kernels.layout import TILE_COLUMNS, TILE_ROWS, Form, Wanted, padded, sum_rows, term_rows
from simulations.mixtures.kernels.softmax import WEIGHT
from simulations.mixtures.kernels.tiles import (
    BLOCK,
    OVERHANG,
    add_products,
    combine,
    finish_block,
    four_combinations,
    load_block,
    load_weights,
)
from simulations.mixtures.kernels.vectors import (
    CACHE_LINE,
    STRIP,
    WIDTH,
    add,
    add_sums,
    at,
    fma,
    load,
    load_strip,
    multiply,
    prefetch,
    store,
    strip,
    subtract,
    vector,
)

_PER_ROW = 2
_AHEAD = 24
"""Entries of a sparse matrix between asking for a row of a table and using it."""
_WORK_PER_ROW, _WORK_TO_LOAD, _WORK_OF_SOFTMAX = 60, 4, 30
"""In multiplications: for a row, for each of its entries, and for each component."""


def sweep_work(columns: float, components: int, per_column: int) -> float:
    """The multiplications that a row costs, if each component spends `per_column` on each of its entries."""
    return float(_WORK_PER_ROW + _WORK_TO_LOAD * columns + components * (_WORK_OF_SOFTMAX + per_column * columns))


@shared_helper
def _block_row(components: int, features: int, i: int) -> int:
    """`work` holds what is kept for each row, then the joint log densities, and then some blocks of features."""
    return _PER_ROW + components + OVERHANG + i * (features + 1 + OVERHANG)


def work_shape(form: Form, count: int, features: int, components: int) -> tuple[int, int]:
    """Room for the transposed blocks of a sweep over `count` rows.

    A whole block's rows are an odd number of cache lines long, so that a column does not crowd one cache set.
    """
    blocks = 3 if form is Form.CENTRED_FULL else 1
    return _block_row(components, features, blocks), padded(min(count, BLOCK), STRIP) + CACHE_LINE


@helper
def _add_features(form: int, d: int, length: int, block: Floats) -> None:
    for i in range(0, length, STRIP):
        store(block, d, i, strip(1.0))
    if form == Form.WITH_NORM:
        for i in range(0, length, STRIP):
            norm = strip(0.0)
            for j in range(d):
                norm = fma(load_strip(block, j, i), load_strip(block, j, i), norm)
            store(block, d + 1, i, norm)
    if form == Form.WITH_SQUARES:
        for j in range(d):
            for i in range(0, length, STRIP):
                store(block, d + 1 + j, i, multiply(load_strip(block, j, i), load_strip(block, j, i)))


@helper
def _diagonal_densities(terms: Floats, k: int, d: int, block: Floats, length: int, joint: Floats) -> None:
    rows = term_rows(k, 1)
    for i in range(0, length, STRIP):
        distance = strip(0.0)
        for j in range(d):
            y = multiply(subtract(load_strip(block, j, i), at(terms, rows.mean, j)), at(terms, rows.factor, j))
            distance = fma(y, y, distance)
        store(joint, k, i, fma(distance, -0.5, at(terms, rows.mean, d)))


@helper
def _full_densities(terms: Floats, k: int, d: int, block: Floats, length: int, centred: Floats, joint: Floats) -> None:
    rows = term_rows(k, d)
    for i in range(0, length, STRIP):
        for j in range(d):
            store(centred, j, 0, subtract(load_strip(block, j, i), at(terms, rows.mean, j)))
        distance = strip(0.0)
        for column in range(0, d, TILE_COLUMNS):
            a, b, c, e = four_combinations(terms, rows.factor, column, min(column + TILE_COLUMNS, d), centred, 0, None)
            distance = add(distance, add(fma(a, a, multiply(b, b)), fma(c, c, multiply(e, e))))
        store(joint, k, i, fma(distance, -0.5, at(terms, rows.mean, d)))


@helper
def _add_mass(posterior: Floats, k: int, length: int, sums: Floats, row: int) -> None:
    mass = vector(0.0)
    for i in range(0, length, STRIP):
        mass = add(
            mass, add(load(posterior, k, i), add(load(posterior, k, i + WIDTH), load(posterior, k, i + 2 * WIDTH)))
        )
    add_sums(sums, row, 0, mass)


@helper
def _diagonal_moments(
    terms: Floats, k: int, d: int, block: Floats, length: int, posterior: Floats, sums: Floats
) -> None:
    rows, mean_row = sum_rows(k, d), term_rows(k, 1).mean
    _add_mass(posterior, k, length, sums, rows.mass)
    for j in range(d):
        first = second = vector(0.0)
        for i in range(0, length, WIDTH):
            centred = subtract(load(block, j, i), at(terms, mean_row, j))
            weighted = multiply(centred, load(posterior, k, i))
            first, second = add(first, weighted), fma(weighted, centred, second)
        add_sums(sums, rows.moments + j, 0, first)
        add_sums(sums, rows.moments + j, 1, second)


@helper
def _full_moments(
    terms: Floats,
    k: int,
    d: int,
    block: Floats,
    length: int,
    posterior: Floats,
    centred: Floats,
    weighted: Floats,
    sums: Floats,
) -> None:
    rows, mean_row = sum_rows(k, d), term_rows(k, d).mean
    _add_mass(posterior, k, length, sums, rows.mass)
    for j in range(d):
        for i in range(0, length, STRIP):
            c = subtract(load_strip(block, j, i), at(terms, mean_row, j))
            store(centred, j, i, c)
            store(weighted, j, i, multiply(c, load_strip(posterior, k, i)))
    for i in range(0, length, STRIP):
        store(weighted, d, i, load_strip(posterior, k, i))
    for j in range(0, d, TILE_ROWS):
        add_products(centred, j, weighted, j, d + 1, length, sums, rows.moments)


@helper
def _load(x: Floats, weights: Floats, units: Floats, start: int, count: int, block: Floats, per_row: Floats) -> int:
    length = load_weights(weights, start, count, per_row)
    load_block(x, start, count, units, block)
    # A row of weight 0 may be wild enough to overflow, and 0·∞ would spoil the sums.
    first_suspect = 0 if len(weights) else count
    for i in range(first_suspect, length):
        if per_row[WEIGHT, i] == 0:
            for j in range(x.shape[1]):
                block[j, i] = 0.0
    return length


@kernel
def linear_sweep(
    x: Floats,
    weights: Floats,
    units: Floats,
    terms: Floats,
    components: int,
    form: int,
    wanted: int,
    sums: Floats,
    out: Floats,
    work: Floats,
) -> float:
    (n, d), features = x.shape, len(terms)
    per_row, joint, block = work, work[_PER_ROW:], work[_block_row(components, features, 0) :]
    for start in range(0, n, BLOCK):
        count = min(BLOCK, n - start)
        length = _load(x, weights, units, start, count, block, per_row)
        _add_features(form, d, length, block)
        combine(terms, features, components, block, length, joint, x, start + BLOCK)
        finish_block(wanted, joint, components, per_row, len(weights) > 0, sums, start, count, out)
        if wanted != Wanted.SUMS:
            continue
        for j in range(0, features, TILE_ROWS):
            add_products(block, j, joint, 0, components, length, sums, 0)
    return 0.0


@kernel
def diagonal_sweep(
    x: Floats,
    weights: Floats,
    units: Floats,
    terms: Floats,
    components: int,
    form: int,
    wanted: int,
    sums: Floats,
    out: Floats,
    work: Floats,
) -> float:
    n, d = x.shape
    per_row, joint, block = work, work[_PER_ROW:], work[_block_row(components, d, 0) :]
    for start in range(0, n, BLOCK):
        count = min(BLOCK, n - start)
        length = _load(x, weights, units, start, count, block, per_row)
        for k in range(components):
            _diagonal_densities(terms, k, d, block, length, joint)
        finish_block(wanted, joint, components, per_row, len(weights) > 0, sums, start, count, out)
        if wanted != Wanted.SUMS:
            continue
        for k in range(components):
            _diagonal_moments(terms, k, d, block, length, joint, sums)
    return 0.0


@kernel
def full_sweep(
    x: Floats,
    weights: Floats,
    units: Floats,
    terms: Floats,
    components: int,
    form: int,
    wanted: int,
    sums: Floats,
    out: Floats,
    work: Floats,
) -> float:
    n, d = x.shape
    per_row, joint, block = work, work[_PER_ROW:], work[_block_row(components, d, 0) :]
    centred, weighted = work[_block_row(components, d, 1) :], work[_block_row(components, d, 2) :]
    for start in range(0, n, BLOCK):
        count = min(BLOCK, n - start)
        length = _load(x, weights, units, start, count, block, per_row)
        for k in range(components):
            _full_densities(terms, k, d, block, length, centred, joint)
        finish_block(wanted, joint, components, per_row, len(weights) > 0, sums, start, count, out)
        if wanted != Wanted.SUMS:
            continue
        for k in range(components):
            _full_moments(terms, k, d, block, length, joint, centred, weighted, sums)
    return 0.0


@helper
def _fetch(table: Floats, indices: Columns, entry: int, k: int, lanes: int) -> None:
    """Ask for the lanes of the table that a later entry will need."""
    j = indices[uintp(min(entry + _AHEAD, len(indices) - 1))]
    for line in range(0, lanes, CACHE_LINE):
        prefetch(table, j, k + line)


@helper
def _combine_row(indices: Columns, values: Floats, first: int, last: int, terms: Floats, one_row: Floats) -> None:
    """one_row = the last row of the terms + Σ value·terms[index], over these entries."""
    d, lanes = len(terms) - 1, terms.shape[1]
    for k in range(0, lanes - lanes % STRIP, STRIP):
        three = load_strip(terms, d, k)
        for entry in range(first, last):
            _fetch(terms, indices, entry, k, STRIP)
            three = fma(values[uintp(entry)], load_strip(terms, indices[uintp(entry)], k), three)
        store(one_row, 0, k, three)
    for k in range(lanes - lanes % STRIP, lanes, WIDTH):
        one = load(terms, d, k)
        for entry in range(first, last):
            _fetch(terms, indices, entry, k, WIDTH)
            one = fma(values[uintp(entry)], load(terms, indices[uintp(entry)], k), one)
        store(one_row, 0, k, one)


@helper
def _add_row(indices: Columns, values: Floats, first: int, last: int, one_row: Floats, sums: Floats) -> None:
    """sums[index] += value·one_row, for these entries."""
    lanes = one_row.shape[1]
    for k in range(0, lanes - lanes % STRIP, STRIP):
        three = load_strip(one_row, 0, k)
        for entry in range(first, last):
            _fetch(sums, indices, entry, k, STRIP)
            j = indices[uintp(entry)]
            store(sums, j, k, fma(values[uintp(entry)], three, load_strip(sums, j, k)))
    for k in range(lanes - lanes % STRIP, lanes, WIDTH):
        one = load(one_row, 0, k)
        for entry in range(first, last):
            _fetch(sums, indices, entry, k, WIDTH)
            j = indices[uintp(entry)]
            store(sums, j, k, fma(values[uintp(entry)], one, load(sums, j, k)))


@kernel
def sparse_sweep(
    indptr: Indices,
    indices: Columns,
    values: Floats,
    weights: Floats,
    terms: Floats,
    components: int,
    wanted: int,
    sums: Floats,
    out: Floats,
    work: Floats,
    one_row: Floats,
) -> None:
    """The LINEAR form on CSR rows, with the components along the lanes. Takes O(nonzeros × components) time."""
    n, d, per_row, joint = len(indptr) - 1, len(terms) - 1, work, work[_PER_ROW:]
    for start in range(0, n, BLOCK):
        count, borders = min(BLOCK, n - start), indptr[start:]
        load_weights(weights, start, count, per_row)
        for i in range(count):
            _combine_row(indices, values, borders[i] - indptr[0], borders[i + 1] - indptr[0], terms, one_row)
            for k in range(components):
                joint[k, i] = one_row[0, k]
        finish_block(wanted, joint, components, per_row, len(weights) > 0, sums, start, count, out)
        if wanted != Wanted.SUMS:
            continue
        for i in range(count):
            for k in range(components):
                one_row[0, k] = joint[k, i]
                sums[d, k] += joint[k, i]
            _add_row(indices, values, borders[i] - indptr[0], borders[i + 1] - indptr[0], one_row, sums)
