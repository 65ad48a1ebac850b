"""State a mathematical fact in NumPy, and get a verdict or a counterexample.

Every pytest run imports this package for its plugin, so each public name is loaded on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from identities.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # `from identities import plugin` asks for the attribute first, and must not load NumPy by asking.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("identities.api"), name)


def __dir__() -> list[str]:
    return __all__


# ruff: noqa: F405
__all__ = [
    "Beta", "Binomial", "Gamma", "NegativeBinomial", "Normal", "Poisson", "Result", "StatementError",
    "assume", "at_least", "at_most", "check", "claim", "close", "complex_number", "derivative", "e", "effort", "equal",
    "erratum", "euler_gamma", "exact", "example", "follows", "greater", "integer", "integral", "less", "matrix",
    "mean_at_least", "mean_at_most", "mean_is", "pi", "plot", "positive", "positive_definite", "probabilities",
    "probability_is", "real", "same_distribution", "simulation", "symmetric", "vector",
]  # fmt: skip
