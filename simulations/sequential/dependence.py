"""A look at whether samples are plainly dependent, as a Markov chain's are. It can only withhold a refutation.

Dependence misleads a test by making whole batches vary more than independent samples would, so that is what is
measured. Neighbours that are alike only prompt a longer look: they are alike in a sorted batch too, which is harmless.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from simulations.arrays import Floats, Indices

_PLAIN, _SUSPECT = 1e-6, 0.02
"""The chance that independent samples vary so much between batches."""
_SUSPECT_NEIGHBOURS = 4
"""Standard errors."""


class Dependence(NamedTuple):
    inflation: float = 1.0
    """The variance of a batch's mean, over what independent samples would give."""
    chance: float = 1.0
    """About how often independent samples show so much."""
    neighbours: float = 0.0
    """The rank correlation of each sample with the next."""
    samples: int = 0

    @property
    def is_plain(self) -> bool:
        return self.chance < _PLAIN

    @property
    def is_suspect(self) -> bool:
        return self.chance < _SUSPECT or self.neighbours * math.sqrt(self.samples) > _SUSPECT_NEIGHBOURS


def measure_dependence(batches: Sequence[Floats]) -> list[Dependence]:
    """In the level of the samples, and in their spread. Each batch is of one element."""
    batches = [batch for batch in batches if len(batch)]
    if len(batches) < 2:
        return []
    samples, lengths = np.concatenate(batches), np.array([len(batch) for batch in batches])
    ordered = np.sort(samples)
    ranks: Floats = (ordered.searchsorted(samples, "left") + ordered.searchsorted(samples, "right")) - float(
        len(samples)
    )
    return [_of_scores(scores, lengths) for scores in (ranks, abs(ranks)) if np.ptp(scores) > 0]


def _of_scores(scores: Floats, lengths: Indices) -> Dependence:
    """An analysis of variance, with fewer degrees of freedom where a few rare samples carry it."""
    scores = (scores - scores.mean()) / scores.std()
    sums = np.add.reduceat(scores, np.cumsum(lengths) - lengths)
    inflation = np.sum(sums**2 / lengths) / (len(lengths) - 1)
    kurtosis = max(np.mean(scores**4) - 3, 0)
    freedom = (len(lengths) - 1) / (1 + kurtosis * np.mean(1 / lengths) / 2)
    chance = special.chdtrc(freedom, freedom * inflation)
    return Dependence(float(inflation), float(chance), float(np.mean(scores[1:] * scores[:-1])), len(scores))
