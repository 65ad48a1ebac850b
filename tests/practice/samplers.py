"""Right and wrong samplers, each with the size of the fixed test that has the same guarantee.

That test refutes a true statement with chance α = 1e-9, and passes an error of δ with chance β = 1e-6. Its size is
(s(√ln(2m/α) + √ln(1/β))/δ)² for m elements or projections, where the deviation of an average of n samples has the
tail exp(−n t²/s²): s = range/√2 by Hoeffding, √2·max_std by Catoni, 1/√2 for a CDF by Dvoretzky, Kiefer and Wolfowitz,
√2 for two, and 1/√2 + 1 for independence, whose second stream is half as long.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from identities import follows, independent, mean_is, probability_is, same_distribution
from tests.practice.kernels import bivariate_normal, gibbs


class Sampler(NamedTuple):
    name: str
    function: Callable
    is_right: bool
    fixed_size: float


def fixed_size(spread, within, elements=1):
    return (spread * (np.sqrt(np.log(2 * elements / 1e-9)) + np.sqrt(np.log(1e6))) / within) ** 2


def chance(name, true, claimed, within):
    def function(rng, size):
        return probability_is(rng.random(size) < true, claimed, within=within)

    return Sampler(name, function, true == claimed, fixed_size(0.5**0.5, within))


def mean(name, draw, true, claimed, within, **premise):
    def function(rng, size):
        return mean_is(draw(rng, size), claimed, within=within, **premise)

    spread = np.ptp(premise["bounds"]) / 2**0.5 if "bounds" in premise else 2**0.5 * premise["max_std"]
    return Sampler(name, function, np.array_equal(true, claimed), fixed_size(spread, within, np.size(true)))


def law(name, true, claimed):
    def function(rng, size):
        return follows(true.rvs(size, random_state=rng), claimed or true, within=0.01)

    return Sampler(name, function, claimed is None, fixed_size(0.5**0.5, 0.01))


def pair(name, a, b, is_right, projections=1):
    def function(rng, size):
        return same_distribution(a(rng, size), b(rng, size), within=0.02)

    return Sampler(name, function, is_right, fixed_size(2**0.5, 0.02, projections))


def apart(name, correlation):
    def function(rng, size):
        x, noise = rng.normal(size=(2, size))
        return independent(x, correlation * x + noise, within=0.02)

    return Sampler(name, function, correlation == 0, fixed_size(0.5**0.5 + 1, 0.02, 10))


def swept(bug):
    return lambda rng, size: gibbs(rng, bivariate_normal(rng, size), bug)


def dirichlet(rng, size):
    return rng.dirichlet([1, 2, 3, 4], size)


def largest_of_two(rng, size):
    return rng.random((size, 2)).max(axis=1)


SAMPLERS = [
    chance("fair coin", 0.5, 0.5, 0.01),
    chance("coin, biased by 1.2 within", 0.512, 0.5, 0.01),
    chance("rare event", 0.001, 0.001, 0.0005),
    chance("rare event, doubled", 0.002, 0.001, 0.0005),
    mean("uniform mean", lambda rng, size: rng.random(size), 0.5, 0.5, 0.005, bounds=(0, 1)),
    mean("uniform mean, biased by 1.2 within", lambda rng, size: rng.random(size), 0.5, 0.506, 0.005, bounds=(0, 1)),
    mean("skewed mean", lambda rng, size: rng.beta(1, 9, size), 0.1, 0.1, 0.003, bounds=(0, 1)),
    mean("die, off by one", lambda rng, size: rng.integers(1, 6, size), 3, 3.5, 0.05, bounds=(1, 6)),
    mean("vector mean", dirichlet, [0.1, 0.2, 0.3, 0.4], [0.1, 0.2, 0.3, 0.4], 0.005, bounds=(0, 1)),
    mean("vector mean, one part wrong", dirichlet, [0.1, 0.2, 0.3, 0.4], [0.1, 0.2, 0.3, 0.41], 0.005, bounds=(0, 1)),
    mean("heavy tail", lambda rng, size: rng.standard_t(3, size), 0, 0, 0.03, max_std=2),
    mean("heavy tail, wrong mean", lambda rng, size: rng.lognormal(size=size), np.exp(0.5), 1.5, 0.03, max_std=2.5),
    law("normal law", stats.norm(), None),
    law("normal law, shifted by 1.2 within", stats.norm(0.0301), stats.norm()),
    law("t for normal", stats.t(5), stats.norm()),
    law("discrete law", stats.poisson(3), None),
    law("discrete law, off by one", stats.geom(0.3), stats.nbinom(1, 0.3)),
    pair("two samplers", largest_of_two, lambda rng, size: np.sqrt(rng.random(size)), True),
    pair("two samplers, one wrong", largest_of_two, lambda rng, size: rng.beta(2.5, 1, size), False),
    pair("Gibbs sweep", swept(None), bivariate_normal, True, projections=12),
    pair("Gibbs sweep, stale value", swept("stale value"), bivariate_normal, False, projections=12),
    apart("independent pairs", 0),
    apart("pairs with correlation 0.2", 0.2),
]
