"""Genetic linkage, the first example of Dempster, Laird and Rubin (1977).

Four counts have the chances (½ + θ/4, (1−θ)/4, (1−θ)/4, θ/4). The θ/4 part of the first is hidden.
"""

from typing import Any

import numpy as np
from scipy.special import xlogy

from simulations.em.driver import Run, run_em

COUNTS = (125, 18, 20, 34)


def log_likelihood(theta: Any, counts: Any = COUNTS) -> Any:
    """Up to a constant."""
    return counts[0] * np.log(2 + theta) + xlogy(counts[1] + counts[2], 1 - theta) + xlogy(counts[3], theta)


def hidden_count(theta: Any, counts: Any = COUNTS) -> Any:
    """The E-step."""
    return counts[0] * theta / (2 + theta)


def maximise(hidden: Any, counts: Any = COUNTS) -> Any:
    """The M-step."""
    return (hidden + counts[3]) / (hidden + counts[1] + counts[2] + counts[3])


def fit(start: Any, counts: Any = COUNTS, **options: Any) -> Run:
    """EM from `start`, with the `options` of `run_em`."""
    return run_em(
        lambda theta: (log_likelihood(theta, counts), hidden_count(theta, counts)),
        lambda hidden: maximise(hidden, counts),
        start,
        **options,
    )
