"""Sequences of tosses, along the last axis, with 1 for heads."""

import numpy as np
from numpy.typing import NDArray

from simulations.arrays import Indices, Mask


def toss(rng: np.random.Generator, size: int, n: int, p: float) -> Mask:
    """`size` sequences of `n` independent tosses."""
    return rng.random((size, n)) < p


def tails_before_head(tosses: NDArray[np.bool_ | np.integer], r: int) -> Indices:
    """The tails before head number `r`. If that head never comes, all the tails: the true number is no smaller."""
    return np.sum((np.less(np.cumsum(tosses, axis=-1), r)) & (tosses == 0), axis=-1)
