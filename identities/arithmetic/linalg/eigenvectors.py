"""Eigenvectors of Hermitian matrices. They are not unique, so the balls hold one valid choice of them.

Approximate vectors are checked by their residual: by the theorem of Davis and Kahan (1970), each lies within
‖residual‖ / gap of the true eigenspace.
"""

import itertools

import numpy as np
from flint import acb, acb_mat, arb, ctx

from identities.annotations import Array
from identities.arithmetic.arrays import as_exact, each
from identities.arithmetic.evaluation import current
from identities.arithmetic.functions.builders import full
from identities.arithmetic.functions.routines import is_complex
from identities.arithmetic.linalg.matrices import (
    adjoint,
    as_rational_matrix,
    beyond_reach,
    frobenius,
    highest,
    is_continued,
    real_form,
    to_complex_flint,
    values_and_slopes,
)
from identities.arithmetic.linalg.spectra import EIGEN_WORK_PER_ENTRY, eigvalsh
from identities.arithmetic.numbers import UNKNOWN, ZERO, Complex, Dual, Number, Real, Undefined, from_ball


def eigenvectors(a: Array) -> Array:
    """As columns, in the order of rising eigenvalues."""
    top = highest(a)
    if type(top) is Dual:
        return _with_slopes(top, a)
    if type(top) not in (Real, Complex) or is_continued(a):
        return full(a.shape, beyond_reach(top))
    vectors = _enclosed(a) if a.size else a
    return full(a.shape, UNKNOWN) if vectors is None else vectors


def _with_slopes(top: Dual, a: Array) -> Array:
    """To first order, each vector turns towards another by their coupling over the gap between their eigenvalues."""
    value, slope = values_and_slopes(top, a)
    values, vectors = eigvalsh(value), eigenvectors(value)
    turns = adjoint(vectors) @ slope @ vectors / (values - values[:, None])
    turns = each(lambda x: UNKNOWN if type(x) is Undefined else x, turns)
    turns[np.diag_indices(len(a))] = ZERO
    return each(top.join, vectors, vectors @ turns)


def _approximate(matrix: acb_mat, is_real: bool) -> tuple[list[arb], acb_mat]:
    """Eigenvalues, and orthonormal vectors whose largest entries are positive."""
    n = matrix.nrows()
    values, vectors = matrix.mid().eig(right=True, algorithm="approx")
    order = sorted(range(n), key=lambda j: values[j].real.mid())
    rows: list[list[acb]] = []
    for j in order:
        entries = [vectors[i, j].mid() for i in range(n)]
        pivot = max(entries, key=lambda z: float(abs(z)))
        row = acb_mat([entries]) * (pivot.conjugate() / abs(pivot))
        row = acb_mat(row.real).mid() if is_real else row.mid()
        if rows:
            earlier = acb_mat(rows)
            for _ in range(2):  # The second pass takes out the rounding of the first.
                row = (row - row * earlier.conjugate().transpose() * earlier).mid()
        length = sum((abs(z) * abs(z) for z in row.entries()), arb(0)).sqrt()
        rows.append((row / length).mid().entries())
    return [values[j].real.mid() for j in order], acb_mat(rows).transpose()


def _enclosed(a: Array) -> Array | None:
    n, matrix, is_real = len(a), to_complex_flint(a), not is_complex(a)
    current().meter.spend_at_precision(2 * n**3 + 2 * EIGEN_WORK_PER_ENTRY * n**2)
    if not all(x.is_finite() for x in matrix.entries()):
        return None
    centres, vectors = _approximate(matrix, is_real)
    diagonal, unit = (acb_mat(np.diag(np.array(items, dtype=object)).tolist()) for items in (centres, [1] * n))
    # The nearest unitary matrix is within `defect` of the vectors, and has at most this residual.
    defect = frobenius(vectors.conjugate().transpose() * vectors - unit)
    size = frobenius(matrix)
    residual = (frobenius(matrix * vectors - vectors * diagonal) + defect * (size + frobenius(diagonal))).upper()
    if not (defect < 1 / 2 and residual.is_finite()):
        return None
    gaps = [b - a for a, b in itertools.pairwise(centres)]
    starts = [0, *(i + 1 for i, gap in enumerate(gaps) if gap > 4 * residual), n]
    if len(starts) <= n and not _are_repeated(a, len(starts) - 1, residual <= size * arb(2) ** -(ctx.prec // 2)):
        return None
    columns = []
    for first, end in itertools.pairwise(starts):
        beside = [gaps[i] for i in (first - 1, end - 1) if 0 <= i < n - 1]
        error = arb(0, max([defect.upper(), *((defect + 2 * residual / (gap - residual)).upper() for gap in beside)]))
        columns += [[_widened(vectors[i, j], error, is_real) for i in range(n)] for j in range(first, end)]
    return as_exact(columns).T


def _widened(z: acb, error: arb, is_real: bool) -> Number:
    return from_ball(z.real + error) if is_real else Complex(from_ball(z.real + error), from_ball(z.imag + error))


def _are_repeated(a: Array, distinct: int, are_very_near: bool) -> bool:
    """Whether eigenvalues that cannot be told apart are equal, so that any basis of their joint space will do."""
    matrix = as_rational_matrix(real_form(a))
    if matrix is None:
        current().findings.note_conjecture()
        return are_very_near
    current().meter.spend(len(a) ** 4)
    polynomial = matrix.charpoly()
    return bool(polynomial.degree() - polynomial.gcd(polynomial.derivative()).degree() == distinct)
