"""State a mathematical fact in NumPy, and get a verdict or a counterexample.

Every pytest run imports this package for its plugin, so each public name is loaded on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from identities.arithmetic.arrays import exact
    from identities.arithmetic.calculus.integrals import derivative, integral
    from identities.arithmetic.functions.distributions import Beta, Binomial, Gamma, NegativeBinomial, Normal, Poisson
    from identities.arithmetic.numbers import e, euler_gamma, pi
    from identities.checking.run import check
    from identities.domains.constructors import (
        complex_number,
        integer,
        matrix,
        positive,
        positive_definite,
        probabilities,
        real,
        symmetric,
        vector,
    )
    from identities.errors import StatementError
    from identities.figures import plot
    from identities.relations.comparisons import assume, at_least, at_most, close, equal, greater, less
    from identities.relations.statistical import (
        follows,
        mean_at_least,
        mean_at_most,
        mean_is,
        probability_is,
        same_distribution,
    )
    from identities.result import Result
    from identities.statements import claim, effort, erratum, example, simulation

_MODULES = (
    *(
        "statements",
        "errors",
        "result",
        "domains.constructors",
        "relations.comparisons",
        "relations.statistical",
        "figures",
    ),
    *(
        "arithmetic.arrays",
        "arithmetic.numbers",
        "arithmetic.calculus.integrals",
        "arithmetic.functions.distributions",
        "checking.run",
    ),
)
"""Searched in this order for a public name."""


def __getattr__(name: str) -> Any:
    # `from identities import plugin` asks for the attribute first, and must not load NumPy by asking.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (importlib.import_module(f"identities.{module}") for module in _MODULES)
    return next(vars(module)[name] for module in modules if name in vars(module))


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "Beta", "Binomial", "Gamma", "NegativeBinomial", "Normal", "Poisson", "Result", "StatementError",
    "assume", "at_least", "at_most", "check", "claim", "close", "complex_number", "derivative", "e", "effort", "equal",
    "erratum", "euler_gamma", "exact", "example", "follows", "greater", "integer", "integral", "less", "matrix",
    "mean_at_least", "mean_at_most", "mean_is", "pi", "plot", "positive", "positive_definite", "probabilities",
    "probability_is", "real", "same_distribution", "simulation", "symmetric", "vector",
]  # fmt: skip
