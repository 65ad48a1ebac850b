"""The rising factorial Γ(a + v)/Γ(a), of which a Dirichlet-multinomial law is made, for every count that occurs.

A *feature* is a column with a count in it, and a row's total counts as one more column. A row's log-likelihood is then
linear in its features, so the sparse sweep serves, and the special functions are needed once for each feature.
"""

from simulations.arrays import Columns, Floats, Indices
from simulations.mixtures.kernels.compiling import helper, kernel
from simulations.mixtures.kernels.softmax import log
from simulations.mixtures.kernels.vectors import (
    STRIP,
    Strip,
    add,
    divide,
    fma,
    load_strip,
    multiply,
    store,
    strip,
    subtract,
)

LOG_RISING, SLOPE, CURVATURE = range(3)
"""The rows of a table: the logarithm, and its first two derivatives in a. Each is features × components, laid flat."""
LEAST, LARGEST = 1e-30, 1e30
"""The range of a, and the top of that of v."""

_SHIFT = 8
"""Stirling's series is used from a + 8 on, where it is good to 3e-13."""
_LOG_GAMMA_SERIES = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_DIGAMMA_SERIES = (-1 / 132, 1 / 240, -1 / 252, 1 / 120, -1 / 12)


@kernel
def list_entries(
    indptr: Indices, indices: Columns, values: Floats, d: int, ends: Indices, columns: Columns, counts: Floats
) -> None:
    """Each row's nonzero entries, and then its total as column d. With no `indices`, the rows are dense."""
    n = 0
    for i in range(len(indptr) - 1):
        first, total = indptr[i] - indptr[0], 0.0
        for entry in range(first, indptr[i + 1] - indptr[0]):
            columns[n], counts[n] = indices[entry] if len(indices) else entry - first, values[entry]
            total += values[entry]
            n += values[entry] > 0
        columns[n], counts[n] = d, total
        n += total > 0
        ends[i + 1] = n


@kernel
def look_up(columns: Columns, counts: Floats, firsts: Indices, known: Floats, features: Columns) -> None:
    """The feature of each entry. Column j's counts are known[firsts[j]:firsts[j + 1]], in order.

    Only a row of weight 0 has an entry that is not known, and any feature will do for that.
    """
    for i in range(len(features)):
        low, high, count = firsts[columns[i]], firsts[columns[i] + 1] - 1, counts[i]
        guess = low + int(min(count, len(known))) - 1  # The small whole numbers are usually all there.
        if low <= guess <= high and known[guess] == count:
            low = high = guess
        while low < high:
            middle = (low + high) // 2
            if known[middle] < count:
                low = middle + 1
            else:
                high = middle
        features[i] = min(low, len(known) - 1)


@helper
def _series(coefficients: tuple[float, ...], x: Strip) -> Strip:
    total = strip(0.0)
    for coefficient in coefficients:
        total = fma(total, x, coefficient)
    return total


@helper
def _shifted(x: Strip) -> tuple[Strip, Strip, Strip, Strip]:
    """x(x + 1)…(x + 7), and what log Γ(x), ψ(x) and ψ′(x) have beside that and their leading terms at x + 8."""
    product, first, half_second = x, strip(1.0), strip(0.0)
    for i in range(1, _SHIFT):
        factor = add(x, float(i))
        half_second, first = fma(half_second, factor, first), fma(first, factor, product)
        product = multiply(product, factor)
    over_product, r = divide(1.0, product), divide(1.0, add(x, float(_SHIFT)))
    r2, reciprocals = multiply(r, r), multiply(first, over_product)
    squares = fma(reciprocals, reciprocals, multiply(multiply(half_second, over_product), -2.0))
    log_gamma = multiply(_series(_LOG_GAMMA_SERIES, r2), r)
    digamma = subtract(fma(_series(_DIGAMMA_SERIES, r2), r2, multiply(r, -0.5)), reciprocals)
    trigamma = add(fma(fma(fma(r2, -1 / 30, 1 / 6), r, 0.5), r2, r), squares)
    return product, log_gamma, digamma, trigamma


@kernel
def fill_table(concentrations: Floats, columns: Columns, counts: Floats, table: Floats) -> None:
    """`concentrations` has a row for each column. The differences are taken so that a large a loses no digits."""
    components = concentrations.shape[1]
    for f in range(len(columns)):
        for k in range(components):
            table[0, f * components + k], table[1, f * components + k] = concentrations[columns[f], k], counts[f]
    for i in range(0, len(columns) * components, STRIP):
        a, v = load_strip(table, 0, i), load_strip(table, 1, i)
        product, log_gamma, digamma, trigamma = _shifted(a)
        later_product, later_log_gamma, later_digamma, later_trigamma = _shifted(add(a, v))
        y = add(a, float(_SHIFT))
        u = divide(v, y)
        ratio = add(u, 1.0)
        log_ratio = add(log(ratio), divide(subtract(u, subtract(ratio, 1.0)), ratio))  # log(1 + u)
        leading = fma(subtract(y, 0.5), log_ratio, multiply(v, subtract(log(add(y, v)), 1.0)))
        rest = subtract(subtract(later_log_gamma, log_gamma), log(divide(later_product, product)))
        store(table, LOG_RISING, i, add(leading, rest))
        store(table, SLOPE, i, add(log_ratio, subtract(later_digamma, digamma)))
        store(table, CURVATURE, i, subtract(later_trigamma, trigamma))


@kernel
def copy_terms(table: Floats, log_weights: Floats, terms: Floats) -> None:
    features, components = len(terms) - 1, len(log_weights)
    for f in range(features):
        for k in range(components):
            terms[f, k] = table[LOG_RISING, f * components + k]
    for k in range(components):
        terms[features, k] = log_weights[k]


@kernel
def add_by_column(table: Floats, columns: Columns, sums: Floats, out: Floats) -> None:
    """out[row, j, k] += Σ sums[f, k]·table[row, f, k] over the features of column j, for each row that `out` has."""
    components = out.shape[2]
    for row in range(len(out)):
        for f in range(len(columns)):
            for k in range(components):
                out[row, columns[f], k] += sums[f, k] * table[row, f * components + k]
