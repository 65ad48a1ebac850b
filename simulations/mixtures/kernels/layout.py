"""How a sweep's parameters (`terms`) and results (`sums`) are laid out.

An *expanded* form has log P(z, k) = Σⱼ terms[j, k]·featureⱼ, and sums[j, k] = Σᵢ rᵢₖ·featureⱼ. That is two matrix
products, but it cancels where a mean lies far out. A *centred* form subtracts each component's mean first, and gives
each component some rows of its own. In all forms the last rows of the sums hold the log-likelihood.
"""

import enum
import functools
from typing import NamedTuple

from simulations.arrays import Floats
from simulations.mixtures.kernels.compiling import shared_helper
from simulations.mixtures.kernels.vectors import REGISTERS_PER_STRIP

TILE_ROWS, TILE_COLUMNS = REGISTERS_PER_STRIP, 4
"""The products work on tiles of registers, so their arrays are padded to multiples of these."""

TOTAL_ROWS = REGISTERS_PER_STRIP
"""The log-likelihood is the sum of the first column of this many last rows."""


class Form(enum.IntEnum):
    """Python passes a kernel the plain `code`, since Numba is slow to recognise an enum."""

    LINEAR = 0
    """The features are z and 1."""
    WITH_NORM = 1
    """And then ‖z‖²."""
    WITH_SQUARES = 2
    """And then each zⱼ²."""
    CENTRED_DIAGONAL = 3
    CENTRED_FULL = 4

    def __init__(self, code: int) -> None:
        self.code = code
        self.is_centred = self.name.startswith("CENTRED")


class Wanted(enum.IntEnum):
    """What a sweep is asked for: the sums, or something for each row. It too is passed as an int."""

    SUMS = 0
    SCORES = 1
    POSTERIORS = 2
    LABELS = 3


class TermRows(NamedTuple):
    """One component's rows in the terms of a centred form."""

    mean: int
    """After the mean's d entries comes the log of the constant factor."""
    factor: int
    """The inverse deviations, or the first row of the upper triangular U with UUᵀ = Σ⁻¹."""


class SumRows(NamedTuple):
    """One component's rows in the sums of a centred form, for c = z − mean."""

    mass: int
    """Σr, in the first column."""
    moments: int
    """The first of d rows: the columns Σr·c and Σr·c², or the upper half of Σr·ccᵀ and then the column Σr·c."""


@shared_helper
def padded(n: int, multiple: int) -> int:
    return (n + multiple - 1) // multiple * multiple


@shared_helper
def term_rows(k: int, factor_rows: int) -> TermRows:
    top = k * (factor_rows + 1)
    return TermRows(top, top + 1)


@shared_helper
def sum_rows(k: int, d: int) -> SumRows:
    top = k * (padded(d, TILE_ROWS) + 1)
    return SumRows(top, top + 1)


@functools.cache
def expanded_sums_shape(features: int, columns: int) -> tuple[int, int]:
    return padded(features, TILE_ROWS) + TOTAL_ROWS, columns


def centred_terms_shape(components: int, height: int, d: int) -> tuple[int, int]:
    return term_rows(components, height).mean, padded(d + 1, TILE_COLUMNS)


def centred_sums_shape(form: Form, components: int, d: int) -> tuple[int, int]:
    return sum_rows(components, d).mass + TOTAL_ROWS, d + TILE_COLUMNS if form is Form.CENTRED_FULL else 2


@shared_helper
def log_likelihood(sums: Floats) -> float:
    return sums[-3, 0] + sums[-2, 0] + sums[-1, 0]
