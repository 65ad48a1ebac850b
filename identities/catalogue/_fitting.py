"""Runs the real estimators from exact parameters."""

from typing import Any

import numpy as np

import simulations
from identities import assume, exact


def floats(x: Any) -> Any:
    return np.asarray(x, dtype=float)


def fit_counts(x: Any, weights: Any, phi: Any, steps: int, sample_weight: Any = None, **options: Any) -> Any:
    """`MultinomialMixture` after `steps` steps from these parameters, which must be large enough for a double."""
    assume(min(np.min(weights), np.min(phi)) > exact("1e-300"))
    start = {"weights_init": floats(weights), "probabilities_init": floats(phi)}
    model = simulations.MultinomialMixture(len(weights), max_iter=steps, tol=0, accelerate=False).set_params(
        **start, **options
    )
    return model.fit(x, sample_weight=sample_weight)
