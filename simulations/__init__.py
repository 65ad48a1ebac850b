"""The numerics: sequential tests, samplers and EM. The estimators load on first use, since Numba is slow to import."""

import importlib
from typing import TYPE_CHECKING

from simulations.em.driver import Run, run_em

if TYPE_CHECKING:
    from simulations.mixtures.estimators import CollapseWarning, GaussianMixture, MultinomialMixture

__all__ = ["CollapseWarning", "GaussianMixture", "MultinomialMixture", "Run", "run_em"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("simulations.mixtures.estimators"), name)
