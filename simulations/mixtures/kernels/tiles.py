"""What all families do to a block of rows. A block is held transposed, so that its rows lie along the lanes."""

from simulations.arrays import Floats
from simulations.mixtures.kernels.compiling import helper
from simulations.mixtures.kernels.layout import TILE_COLUMNS, Wanted, padded
from simulations.mixtures.kernels.softmax import SCORE, WEIGHT, softmax
from simulations.mixtures.kernels.vectors import (
    STRIP,
    WIDTH,
    Strip,
    add_sums,
    at,
    fma,
    if_less,
    load,
    load_rows,
    load_strip,
    maximum,
    prefetch,
    store,
    strip,
    transpose_square,
)

BLOCK = 192
"""Rows in a block: a multiple of the strip at every width."""
OVERHANG = 8
"""Rows past a block's end that a tile, or a square of the widest vectors, may read or write."""


@helper
def load_weights(weights: Floats, start: int, count: int, per_row: Floats) -> int:
    """Weights are 1 if none are given, and 0 in the padding. Returns the count padded to whole strips."""
    length = padded(count, STRIP)
    for i in range(count):
        per_row[WEIGHT, i] = weights[start + i] if len(weights) else 1.0
    for i in range(count, length):
        per_row[WEIGHT, i] = 0.0
    return length


@helper
def load_block(x: Floats, start: int, count: int, units: Floats, block: Floats) -> None:
    """block[j, i] = (x[start + i, j] − units[0, j])·units[1, j]. Rows of `block` past x's columns get rubbish."""
    n, d = x.shape
    done = 0
    # A square that overhangs the last column reads on into the next rows, so the last rows of x go one by one.
    while done + WIDTH <= count and (start + done + WIDTH) * d + WIDTH <= n * d:
        for j in range(0, d, WIDTH):
            transpose_square(x, start + done, j, load(units, 0, j), load(units, 1, j), block, done)
        done += WIDTH
    for i in range(done, count):
        for j in range(d):
            block[j, i] = (at(x, start + i, j) - at(units, 0, j)) * at(units, 1, j)


@helper
def four_combinations(
    table: Floats, row: int, column: int, depth: int, block: Floats, i: int, ahead: tuple[Floats, int, int] | None
) -> tuple[Strip, Strip, Strip, Strip]:
    """The four strips Σⱼ table[row + j, column + n]·block[j, i:], over j below `depth`.

    Given `ahead` = (x, first, stride), it fetches x.flat[first + j·stride] meanwhile, so that memory is not idle.
    """
    a = b = c = d = strip(0.0)
    for j in range(depth):
        if ahead is not None:
            prefetch(ahead[0], 0, ahead[1] + j * ahead[2])
        values = load_strip(block, j, i)
        a = fma(at(table, row + j, column), values, a)
        b = fma(at(table, row + j, column + 1), values, b)
        c = fma(at(table, row + j, column + 2), values, c)
        d = fma(at(table, row + j, column + 3), values, d)
    return a, b, c, d


@helper
def combine(
    table: Floats, features: int, components: int, block: Floats, length: int, out: Floats, x: Floats, row: int
) -> None:
    """out[k, i] = Σⱼ table[j, k]·block[j, i], while fetching the block of x that begins at `row`."""
    stride = STRIP * x.shape[1] // (features * padded(components, TILE_COLUMNS) // TILE_COLUMNS) + 1
    for i in range(0, length, STRIP):
        for k in range(0, components, TILE_COLUMNS):
            first = (row + i) * x.shape[1] + k // TILE_COLUMNS * features * stride
            a, b, c, d = four_combinations(table, 0, k, features, block, i, (x, first, stride))
            store(out, k, i, a)
            store(out, k + 1, i, b)
            store(out, k + 2, i, c)
            store(out, k + 3, i, d)


@helper
def add_products(
    threes: Floats, j: int, fours: Floats, first: int, last: int, length: int, sums: Floats, row: int
) -> None:
    """sums[row + j + n, k] += Σᵢ threes[j + n, i]·fours[k, i], for n below 3 and k from `first` up to `last`."""
    for k in range(first, last, TILE_COLUMNS):
        a = b = c = d = strip(0.0)
        for i in range(0, length, WIDTH):
            values = load_rows(threes, j, i)
            a = fma(load(fours, k, i), values, a)
            b = fma(load(fours, k + 1, i), values, b)
            c = fma(load(fours, k + 2, i), values, c)
            d = fma(load(fours, k + 3, i), values, d)
        add_sums(sums, row + j, k, a)
        add_sums(sums, row + j, k + 1, b)
        add_sums(sums, row + j, k + 2, c)
        add_sums(sums, row + j, k + 3, d)


@helper
def finish_block(
    wanted: int,
    joint: Floats,
    components: int,
    per_row: Floats,
    weighted: bool,
    sums: Floats,
    start: int,
    count: int,
    out: Floats,
) -> None:
    """From log P(xᵢ, k) to weighted posteriors in `joint`, and to whatever is wanted in the block's rows of `out`."""
    length = padded(count, STRIP)
    if wanted != Wanted.LABELS:
        softmax(joint, components, length, per_row, weighted or wanted == Wanted.SCORES, sums)
    else:
        for i in range(0, length, STRIP):
            best, top = strip(0.0), load_strip(joint, 0, i)
            for k in range(1, components):
                best, top = if_less(top, load_strip(joint, k, i), k, best), maximum(load_strip(joint, k, i), top)
            store(per_row, SCORE, i, best)
    if wanted == Wanted.SUMS:
        return
    for i in range(count):
        for k in range(out.shape[1]):
            out[start + i, k] = at(joint, k, i) if wanted == Wanted.POSTERIORS else at(per_row, SCORE, i)
