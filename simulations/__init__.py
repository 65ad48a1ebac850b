"""The numerics: sequential tests, samplers and EM. Every pytest run imports it, so names load on first use."""

import importlib
from typing import TYPE_CHECKING

_EXPORTS = {
    "em.driver": ["Run", "run_em"],
    "mixtures.estimators": ["CollapseWarning", "DirichletMultinomialMixture", "GaussianMixture", "MultinomialMixture"],
    "mixtures.selection": ["Selection", "select"],
}

if TYPE_CHECKING:
    from simulations.em.driver import Run as Run, run_em as run_em
    from simulations.mixtures.estimators import (
        CollapseWarning as CollapseWarning,
        DirichletMultinomialMixture as DirichletMultinomialMixture,
        GaussianMixture as GaussianMixture,
        MultinomialMixture as MultinomialMixture,
    )
    from simulations.mixtures.selection import Selection as Selection, select as select
else:
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"simulations.{_HOMES[name]}"), name)
