"""Genetic linkage, the first example of Dempster, Laird and Rubin (1977).

Four counts have the chances (½ + θ/4, (1−θ)/4, (1−θ)/4, θ/4). The θ/4 part of the first is hidden.
"""

import numpy as np
from scipy.special import xlogy

from simulations.em.driver import MAX_PASSES, TOLERANCE, Run, run_em

Counts = tuple[int, int, int, int]

COUNTS = (125, 18, 20, 34)


def log_likelihood(theta: float, counts: Counts = COUNTS) -> float:
    """Up to a constant."""
    return counts[0] * np.log(2 + theta) + xlogy(counts[1] + counts[2], 1 - theta) + xlogy(counts[3], theta)


def hidden_count(theta: float, counts: Counts = COUNTS) -> float:
    """The E-step."""
    return counts[0] * theta / (2 + theta)


def maximise(hidden: float, counts: Counts = COUNTS) -> float:
    """The M-step."""
    return (hidden + counts[3]) / (hidden + counts[1] + counts[2] + counts[3])


def fit(
    start: float,
    counts: Counts = COUNTS,
    *,
    tol: float = TOLERANCE,
    max_iter: int = MAX_PASSES,
    accelerate: bool = True,
) -> Run[float]:
    """EM from `start`, with the options of `run_em`."""
    return run_em(
        lambda theta: (log_likelihood(theta, counts), hidden_count(theta, counts)),
        lambda hidden: maximise(hidden, counts),
        start,
        tol=tol,
        max_iter=max_iter,
        accelerate=accelerate,
    )
