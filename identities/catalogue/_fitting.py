"""Runs the real estimators from exact parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

import simulations
from identities import Array, assume, exact

if TYPE_CHECKING:
    from simulations.mixtures.data.rows import Data


def floats(x: ArrayLike) -> Array:
    return np.asarray(x, dtype=float)


def fit_counts(
    x: Data,
    weights: ArrayLike,
    phi: ArrayLike,
    steps: int,
    sample_weight: Array | None = None,
    alpha: float = 0,
    accelerate: bool = False,
) -> simulations.MultinomialMixture:
    """`MultinomialMixture` after `steps` steps from these parameters, which must be large enough for a double."""
    assume(min(np.min(weights), np.min(phi)) > exact("1e-300"))
    model = simulations.MultinomialMixture(
        np.size(weights),
        weights_init=floats(weights),
        probabilities_init=floats(phi),
        alpha=alpha,
        max_iter=steps,
        tol=0,
        accelerate=accelerate,
    )
    return model.fit(x, sample_weight=sample_weight)
