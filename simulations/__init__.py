"""The numerics: sequential tests, samplers and EM. Every pytest run imports it, so names load on first use."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simulations.em.driver import Run, run_em
    from simulations.mixtures.estimators import CollapseWarning, GaussianMixture, MultinomialMixture

__all__ = ["CollapseWarning", "GaussianMixture", "MultinomialMixture", "Run", "run_em"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "em.driver" if name in ("Run", "run_em") else "mixtures.estimators"
        return getattr(importlib.import_module(f"simulations.{home}"), name)
