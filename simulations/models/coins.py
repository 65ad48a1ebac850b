"""Sequences of tosses, along the last axis, with 1 for heads."""

from typing import Any

import numpy as np


def toss(rng: np.random.Generator, size: int, n: int, p: float) -> Any:
    """`size` sequences of `n` independent tosses."""
    return rng.random((size, n)) < p


def tails_before_head(tosses: Any, r: Any) -> Any:
    """The tails before head number `r`. If that head never comes, all the tails: the true number is no smaller."""
    return np.sum((np.cumsum(tosses, axis=-1) < r) & (tosses == 0), axis=-1)
