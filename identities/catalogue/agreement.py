"""Agreement between an AI and a human

There are two labels. The human is right with chance h and the AI with chance α, independently of each other and from
case to case.
"""

from collections.abc import Iterator

import numpy as np

from identities import (
    Binomial,
    Relation,
    Scalar,
    StatisticalRelation,
    assume,
    claim,
    equal,
    example,
    follows,
    mean_is,
    real,
    simulation,
)
from identities.catalogue import _pictures


def chance_of_agreeing(h: Scalar, alpha: Scalar, labels: int = 2) -> Scalar:
    """From the joint table of the two answers. Label 0 is the right one, and errors spread evenly over the rest."""
    human, ai = ([right] + [(1 - right) / (labels - 1)] * (labels - 1) for right in (h, alpha))
    return np.trace(np.outer(human, ai))


@claim(h=real(0, 1), alpha=real(0, 1))
def agreement_rate(h: Scalar, alpha: Scalar) -> Relation:
    """They agree with the chance hα + (1−h)(1−α)"""
    return equal(chance_of_agreeing(h, alpha), h * alpha + (1 - h) * (1 - alpha))


@simulation
def agreement_rate_simulated(rng: np.random.Generator, size: int) -> Iterator[StatisticalRelation]:
    """For h = 0.8 and α = 0.9, the agreements in 100 cases follow Bin(100, 0.74), with the mean 74"""
    human_is_right = rng.random((size, 100)) < 0.8
    ai_is_right = rng.random((size, 100)) < 0.9
    agreements = np.sum(human_is_right == ai_is_right, axis=1)
    yield mean_is(agreements, 74, within=0.1, bounds=(0, 100))
    yield follows(agreements, Binomial(100, 0.74), within=0.01)
    _pictures.agreement_against_accuracy()


@example(h="0.8", alpha="0.9")
@claim(h=real(0, 1), alpha=real(0, 1))
def agreement_gives_accuracy(h: Scalar, alpha: Scalar) -> Relation:
    """For h ≠ ½, an agreement rate g gives α = (g + h − 1)/(2h − 1); so g = 0.74 and h = 0.8 give α = 0.9"""
    assume(h != 0.5)
    g = chance_of_agreeing(h, alpha)
    return equal((g + h - 1) / (2 * h - 1), alpha)
