"""State a mathematical fact in NumPy, and get a verdict or a counterexample.

Every pytest run imports this package for its plugin, so each public name is loaded on first use. For that reason no
submodule may be named like one of them: importing it would hide the name.
"""

import importlib
from typing import TYPE_CHECKING

_EXPORTS = {
    "annotations": ["Array", "Scalar"],
    "arithmetic.calculus.derivatives": ["derivative"],
    "arithmetic.calculus.integrals": ["integral"],
    "arithmetic.calculus.sums": ["series"],
    "arithmetic.constants": ["e", "euler_gamma", "exact", "pi"],
    "arithmetic.functions.distributions": ["Beta", "Binomial", "Gamma", "NegativeBinomial", "Normal", "Poisson"],
    "arithmetic.under_test": ["floating"],
    "checking.run": ["check"],
    "domains.constructors": [
        *("complex_number", "integer", "matrix", "positive", "positive_definite", "probabilities", "real"),
        *("hermitian", "orthogonal", "symmetric", "vector"),
    ],
    "domains.kinds": ["Domain"],
    "errors": ["StatementError"],
    "figures": ["plot"],
    "relations.accuracy": ["accurate", "close"],
    "relations.comparisons": ["Relation", "assume", "at_least", "at_most", "equal", "greater", "less"],
    "relations.statistical": [
        *("StatisticalRelation", "follows", "independent", "mean_at_least", "mean_at_most", "mean_is"),
        *("probability_is", "same_distribution"),
    ],
    "result": ["Result"],
    "statements": ["claim", "effort", "erratum", "example", "risk", "simulation"],
}

if TYPE_CHECKING:
    from identities.annotations import Array as Array, Scalar as Scalar
    from identities.arithmetic.calculus.derivatives import derivative as derivative
    from identities.arithmetic.calculus.integrals import integral as integral
    from identities.arithmetic.calculus.sums import series as series
    from identities.arithmetic.constants import e as e, euler_gamma as euler_gamma, exact as exact, pi as pi
    from identities.arithmetic.functions.distributions import (
        Beta as Beta,
        Binomial as Binomial,
        Gamma as Gamma,
        NegativeBinomial as NegativeBinomial,
        Normal as Normal,
        Poisson as Poisson,
    )
    from identities.arithmetic.under_test import floating as floating
    from identities.checking.run import check as check
    from identities.domains.constructors import (
        complex_number as complex_number,
        hermitian as hermitian,
        integer as integer,
        matrix as matrix,
        orthogonal as orthogonal,
        positive as positive,
        positive_definite as positive_definite,
        probabilities as probabilities,
        real as real,
        symmetric as symmetric,
        vector as vector,
    )
    from identities.domains.kinds import Domain as Domain
    from identities.errors import StatementError as StatementError
    from identities.figures import plot as plot
    from identities.relations.accuracy import accurate as accurate, close as close
    from identities.relations.comparisons import (
        Relation as Relation,
        assume as assume,
        at_least as at_least,
        at_most as at_most,
        equal as equal,
        greater as greater,
        less as less,
    )
    from identities.relations.statistical import (
        StatisticalRelation as StatisticalRelation,
        follows as follows,
        independent as independent,
        mean_at_least as mean_at_least,
        mean_at_most as mean_at_most,
        mean_is as mean_is,
        probability_is as probability_is,
        same_distribution as same_distribution,
    )
    from identities.result import Result as Result
    from identities.statements import (
        claim as claim,
        effort as effort,
        erratum as erratum,
        example as example,
        risk as risk,
        simulation as simulation,
    )
else:
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"identities.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
