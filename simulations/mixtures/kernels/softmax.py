"""exp, log and the softmax on strips, each good to a few units in the last place."""

import math

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.kernels.compiling import helper
from simulations.mixtures.kernels.layout import TOTAL_ROWS
from simulations.mixtures.kernels.vectors import (
    STRIP,
    Strip,
    add,
    add_sums,
    divide,
    exponent_as_low_bits,
    fma,
    if_less,
    load_strip,
    low_bits_as_exponent,
    mantissa,
    maximum,
    multiply,
    store,
    strip,
    subtract,
)

LOG_ZERO = -1e200
"""Stands for log 0. It is finite, so that 0·log 0 = 0 in a product."""

WEIGHT, SCORE = 0, 1
"""The rows of a block's `per_row` array."""

_UNDERFLOW = -600.0
"""exp is 0 below this, well clear of the subnormal numbers, which are slow."""
_BELOW_ALL = -1e300
_ROUNDER = 1.5 * 2.0**52 + 1023
"""Adding this rounds to an integer, and leaves it in the low bits with an exponent's bias."""
_TAYLOR = np.polynomial.Polynomial([1 / math.factorial(n) for n in range(18)])
_CHEBYSHEV = _TAYLOR.convert(kind=np.polynomial.Chebyshev, domain=[-0.3466, 0.3466])
_EXP_SERIES = (*_CHEBYSHEV.cutdeg(10).convert(kind=np.polynomial.Polynomial).coef[:0:-1].tolist(), 1.0)
"""Chebyshev's series needs two terms fewer than Taylor's."""
_ATANH_SERIES = tuple(2 / n for n in range(19, 0, -2))


@helper
def exp(x: Strip) -> Strip:
    """For x ≤ 0: x = n·log 2 + r, and a polynomial in r."""
    shifted = fma(x, 1 / math.log(2), _ROUNDER)
    n = subtract(shifted, _ROUNDER)
    r = fma(n, -math.log(2), x)
    series = strip(_EXP_SERIES[0])
    for coefficient in _EXP_SERIES[1:]:
        series = fma(series, r, coefficient)
    return if_less(x, _UNDERFLOW, 0.0, multiply(series, low_bits_as_exponent(shifted)))


@helper
def log(x: Strip) -> Strip:
    """For x ≥ 0: x = 2ⁿ·m with m near 1, and log m = 2 artanh((m − 1)/(m + 1))."""
    m = mantissa(x)
    n = add(subtract(exponent_as_low_bits(x), 2.0**52 + 1023), if_less(m, math.sqrt(2), 0.0, 1.0))
    m = multiply(m, if_less(m, math.sqrt(2), 1.0, 0.5))
    s = divide(subtract(m, 1.0), add(m, 1.0))
    series = strip(_ATANH_SERIES[0])
    for coefficient in _ATANH_SERIES[1:]:
        series = fma(series, multiply(s, s), coefficient)
    return if_less(x, 2.0**-1022, LOG_ZERO, fma(n, math.log(2), multiply(series, s)))


@helper
def softmax(joint: Floats, components: int, length: int, per_row: Floats, each: bool, sums: Floats) -> None:
    """Turn joint[k, i] = log P(xᵢ, k) into weightᵢ·P(k | xᵢ), and add up weightᵢ·log P(xᵢ).

    The sum goes to the last rows of `sums`. With `each`, per_row[SCORE] gets each log P(xᵢ);
    without, the weights must be 0 or 1, and one logarithm serves many rows.
    """
    total, product = strip(0.0), strip(1.0)
    for i in range(0, length, STRIP):
        top = strip(_BELOW_ALL)
        for k in range(components):
            top = maximum(load_strip(joint, k, i), top)
        mass = strip(0.0)
        for k in range(components):
            term = exp(subtract(maximum(load_strip(joint, k, i), _BELOW_ALL), top))
            store(joint, k, i, term)
            mass = add(mass, term)
        weight = load_strip(per_row, WEIGHT, i)
        share = divide(weight, mass)
        for k in range(components):
            store(joint, k, i, multiply(load_strip(joint, k, i), share))
        if each:
            top = add(top, log(mass))
            store(per_row, SCORE, i, top)
        else:
            product = multiply(product, fma(weight, subtract(mass, 1.0), 1.0))
        total = fma(weight, top, total)
    add_sums(sums, len(sums) - TOTAL_ROWS, 0, add(total, log(product)))
