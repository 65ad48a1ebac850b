"""Improves a start for wide counts, by EM in which no row is scored by its own counts.

With many rare outcomes, a row's own share of its component's totals holds it there, and plain EM freezes at whatever
partition it is given. Here the rows are split into folds, and each fold in turn is scored by the totals of the others.
"""

import numpy as np

from simulations.arrays import Floats
from simulations.mixtures.data.rows import Rows
from simulations.mixtures.families.bound_sweep import Sweep
from simulations.mixtures.kernels.layout import expanded_sums_shape, log_likelihood

_FOLDS, _MOST_ROUNDS = 8, 25
_SETTLED = 2e-5
"""It ends once a round changes the held-out log-likelihood by less than this share."""
_UNSEEN = 1e-3
"""What an outcome that no row has is given, as a share of the mean outcome's total."""


def cross_fitted(sweep: Sweep, sample: Rows, borrowed: float, rng: np.random.Generator) -> Floats:
    """The totals of each outcome and then the mass, with a column for each component.

    The sweep holds the start, and is overwritten. Each component borrows rows like the whole sample's: this share of as
    many as an average component has.
    """
    d, k, shape = sample.width, sweep.components, expanded_sums_shape(*sweep.terms.shape)
    parts = np.array_split(rng.permutation(sample.count), min(_FOLDS, sample.count))
    folds = [Rows(sample.x[rows], sample.all_weights[rows]) for rows in parts]
    of_folds = [fold.add_up(sweep.add, shape) for fold in folds]
    totals = np.sum(of_folds, axis=0)
    overall = totals[: d + 1, :k].sum(axis=1, keepdims=True)
    loan = borrowed / k * (overall + _UNSEEN * overall.mean())
    totals[: d + 1] += loan
    sizes, terms, objective = np.ones(shape[1]), sweep.terms, -np.inf
    for _ in range(_MOST_ROUNDS):
        for i, fold in enumerate(folds):
            totals -= of_folds[i]
            np.maximum(totals[: d + 1], loan, out=terms)  # The subtraction may have rounded below it.
            np.einsum("jk->k", terms[:d], out=sizes)
            terms[:d] /= sizes
            np.log(terms, out=terms)
            of_folds[i] = fold.add_up(sweep.add, shape)
            totals += of_folds[i]
        before, objective = objective, sum(map(log_likelihood, of_folds))
        if abs(objective - before) <= _SETTLED * abs(objective):
            break
    return np.maximum(totals[: d + 1, :k], loan)
