"""Where each public name lives. `identities` loads this module when one of them is first used."""

# ruff: noqa: F401
from identities.balls.array import exact
from identities.balls.calculus import derivative, integral
from identities.balls.distributions import Beta, Binomial, Gamma, NegativeBinomial, Normal, Poisson
from identities.balls.number import e, euler_gamma, pi
from identities.checking.run import check
from identities.domains import (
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
from identities.relations import assume, at_least, at_most, close, equal, greater, less
from identities.result import Result
from identities.statements import claim, effort, erratum, example, simulation
from identities.statistical import follows, mean_at_least, mean_at_most, mean_is, probability_is, same_distribution
