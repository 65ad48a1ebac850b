"""Rounding never refutes a right sampler, and never confirms a wrong one."""

import numpy as np
import pytest
from scipy import stats

from identities import (
    Beta,
    Binomial,
    Gamma,
    Normal,
    Poisson,
    check,
    example,
    follows,
    integer,
    mean_at_most,
    mean_is,
    positive,
    probability_is,
    real,
    same_distribution,
    simulation,
)

SINGLE = np.float32


def heads(rng, size, n=10, p=0.5):
    return rng.binomial(n, p, size)


def spike_and_slab(rng, size, spike):
    return np.where(rng.random(size) < 0.5, spike * rng.normal(size=size), rng.normal(size=size))


def correlations(rng, size, normalise):
    x = rng.normal(size=(size, 2, 5))
    return normalise(x @ x.transpose(0, 2, 1))


def by_division(c):
    s = np.sqrt(np.einsum("nii->ni", c))
    return c / s[:, None] / s[:, :, None]


def by_one_root(c):
    v = np.einsum("nii->ni", c)
    return c / np.sqrt(v[:, None] * v[:, :, None])


def same(a, b):
    return same_distribution(a, b, within=0.03)


def law(samples, cdf):
    return follows(samples, cdf, within=0.02)


RIGHT = {
    "tenths two ways": lambda r, n: same(heads(r, n) * 0.1, heads(r, n) / 10),
    "tenths round zero": lambda r, n: same(heads(r, n) * 0.1 - 0.6, (heads(r, n) - 6) / 10),
    "their squares": lambda r, n: same((heads(r, n) * 0.1 - 0.6) ** 2, (heads(r, n) - 6) ** 2 / 100),
    "tenths added up": lambda r, n: same(r.choice([-0.1, 0.1], (n, 60)).sum(axis=1), (heads(r, n, 60) - 30) / 5),
    "tenths in two types": lambda r, n: same(heads(r, n).astype(SINGLE) * SINGLE(0.1), heads(r, n) / 10),
    "pairs of tenths": lambda r, n: same(100 + heads(r, (n, 2)) * 0.1, (1000 + heads(r, (n, 2))) / 10),
    "a clip two ways": lambda r, n: same(np.minimum(r.random(n), 0.1 + 0.2), np.minimum(r.random(n), 0.3)),
    "a constant diagonal": lambda r, n: same(correlations(r, n, by_division), correlations(r, n, by_one_root)),
    "a constant sum": lambda r, n: same(
        r.dirichlet([1, 2, 3], n), (g := r.gamma([1, 2, 3], size=(n, 3))) / g.sum(1)[:, None]
    ),
    "a constant sum of heavy tails": lambda r, n: same(
        np.c_[(x := r.standard_cauchy(n).astype(SINGLE)), 1 - x], np.c_[1 - (y := 1 - r.standard_cauchy(n)), y]
    ),
    "overflow in one type": lambda r, n: same(r.pareto(0.02, (n, 2)).astype(SINGLE), r.pareto(0.02, (n, 2))),
    "long integers": lambda r, n: same(2**60 + heads(r, n), 2**60 + 10 - heads(r, n)),
    "Python's integers": lambda r, n: same(10**30 + heads(r, n).astype(object), 10**30 + heads(r, n).astype(object)),
    "a law of tenths": lambda r, n: law(heads(r, n) * 0.1 - 0.6, lambda x: stats.binom.cdf((x + 0.6) * 10, 10, 0.5)),
    "a law far from zero": lambda r, n: law(
        heads(r, n, 10**6, 1 - 1e-6) - 10**6, lambda k: stats.binom.cdf(k + 10**6, 10**6, 1 - 1e-6)
    ),
    "a constant of a shifted law": lambda r, n: law(np.zeros(n), stats.binom(5, 1, loc=-5)),
    "a law in single precision": lambda r, n: law(r.poisson(3, n), lambda k: SINGLE(stats.poisson.cdf(SINGLE(k), 3))),
    "overflow": lambda r, n: law(r.pareto(0.001, n), stats.lomax(0.001)),
    "overflow in single precision": lambda r, n: law(r.pareto(0.01, n).astype(SINGLE), stats.lomax(0.01)),
    "underflow in single precision": lambda r, n: law(r.gamma(0.02, size=n).astype(SINGLE), Gamma(0.02)),
    "underflow, scaled up": lambda r, n: law(r.gamma(0.003, 1e100, n), Gamma(0.003, 1e100)),
    "mass rounded to one": lambda r, n: law(r.beta(0.02, 0.02, n), Beta(0.02, 0.02)),
    "tiny samples": lambda r, n: law(r.normal(0, 1e-200, n), Normal(0, 1e-200)),
    "many trials": lambda r, n: law(heads(r, n, 10**13), Binomial(10**13, 0.5)),
    "a bound in single precision": lambda r, n: mean_is(
        (heads(r, n, 1) * 0.1).astype(SINGLE), 0.05, within=0.002, bounds=(0, 0.1)
    ),
    "a value in single precision": lambda r, n: mean_is(np.full(n, 0.1), SINGLE(0.1), within=1e-3, bounds=(0, 1)),
    "an offset in single precision": lambda r, n: mean_is(
        r.normal(1e4, 1, n).astype(SINGLE), 1e4, within=0.02, max_std=1
    ),
    "the mean of long integers": lambda r, n: mean_is(
        2**60 + heads(r, n), 2**60 + 5, within=0.1, bounds=(2**60, 2**60 + 10)
    ),
    "a huge mean far from its bound": lambda r, n: mean_at_most(r.normal(1e20, 1, n), 2e20, within=0.1, max_std=1),
}

WRONG = {
    "zeros": lambda r, n: law(np.zeros(n), Normal(0, 1e-10)),
    "zeros for a tiny law": lambda r, n: law(np.zeros(n), Normal(0, 1e-200)),
    "ones": lambda r, n: law(np.ones(n, dtype=int), Normal(1, 1e-10)),
    "zeros for a spike": lambda r, n: law(
        spike_and_slab(r, n, 0).astype(SINGLE), lambda x: (Normal().cdf(x) + Normal(0, 1e-10).cdf(x)) / 2
    ),
    "zeros for a sampled spike": lambda r, n: same(spike_and_slab(r, n, 0), spike_and_slab(r, n, 1e-20)),
    "tiny samples": lambda r, n: same(r.random(n) * 1e-200, r.random(n) * 2e-200),
    "many magnitudes": lambda r, n: same(r.gamma(0.001, size=n), r.gamma(0.002, size=n)),
    "tenths": lambda r, n: same(heads(r, n) * 0.1, heads(r, n, p=0.55) / 10),
    "long integers": lambda r, n: same(2**60 + heads(r, n), 2**60 + 1 + heads(r, n)),
    "unsigned integers": lambda r, n: same(
        2**63 + heads(r, n).astype(np.uint64), 2**63 - 1 + heads(r, n).astype(np.uint64)
    ),
    "overflow": lambda r, n: law(r.pareto(0.001, n), stats.lomax(0.002)),
    "the mean of long integers": lambda r, n: mean_is(2**60 + heads(r, n), 2**60 + 4, within=0.1, max_std=2),
    "a huge mean": lambda r, n: mean_is(r.normal(1.001e20, 1, n), 1e20, within=0.1, max_std=1),
}

BEYOND_THE_TYPE = {
    "three steps off": lambda r, n: law(r.normal(1e7 + 3, 1, n).astype(SINGLE), Normal(1e7, 1)),
    "three steps between samplers": lambda r, n: same(r.normal(1e7 + 3, 1, n).astype(SINGLE), r.normal(1e7, 1, n)),
    "heavy tails three steps apart": lambda r, n: same(
        (1e7 + 3 + r.standard_cauchy(n)).astype(SINGLE), (1e7 + r.standard_cauchy(n)).astype(SINGLE)
    ),
    "one value for a whole law": lambda r, n: law(r.normal(1e20, 1, n), Normal(1e20, 1)),
    "long integers for a law": lambda r, n: law(2**60 + heads(r, n), Normal(2**60, 1)),
    "nothing but overflow": lambda r, n: law(r.normal(1e5, 1, n).astype(np.float16), Normal(1e6, 1)),
    "nothing but underflow": lambda r, n: law(np.zeros(n, SINGLE), Normal(0, 1e-50)),
    "a mean lost in rounding": lambda r, n: mean_is(
        r.normal(1e8 + 1, 0.5, n).astype(SINGLE), 1e8, within=0.1, max_std=1
    ),
    "a spread that is rounding": lambda r, n: mean_is(r.normal(1e18, 200, n), 1e18, within=1, max_std=1),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_sampler_holds(name):
    result = check(simulation(RIGHT[name]), seed=0)
    assert result.verdict == "holds", result


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_sampler_is_refuted(name):
    result = check(simulation(WRONG[name]), seed=0)
    assert result.verdict == "refuted", result


@pytest.mark.parametrize("name", BEYOND_THE_TYPE)
def test_what_the_type_cannot_show_is_undecided(name):
    result = check(simulation(BEYOND_THE_TYPE[name]), seed=0)
    assert result.verdict == "undecided", result
    assert "Rounding could account" in str(result)


def mean_of_three(rng, size, mu):
    return mean_is(rng.normal(mu, 1, (size, 3)).mean(axis=1), mu, within=0.2, max_std=0.6)


def normal(rng, size, mu, sigma):
    return follows(rng.normal(mu, sigma, size), Normal(mu, sigma), within=0.1)


def beta(rng, size, a, b):
    return follows(rng.beta(a, b, size), Beta(a, b), within=0.1)


def gamma(rng, size, shape, scale):
    return follows(rng.gamma(shape, scale, size), Gamma(shape, scale), within=0.1)


def fixed_tolerance(rng, size, sigma):
    return mean_at_most(
        rng.normal(0, sigma, size), 0, within=0.3 * sigma if sigma > 1e-3 else 1e-6 * sigma, max_std=sigma
    )


def cubes(rng, size, sigma):
    unit = np.float64(sigma) ** 3
    return mean_is(rng.normal(size=size) * unit, 0, within=0.2 * unit, max_std=unit)


@pytest.mark.parametrize(
    "statement",
    [
        simulation(mu=real())(mean_of_three),
        simulation(mu=real(), sigma=positive())(normal),
        simulation(a=positive(), b=positive())(beta),
        simulation(shape=positive(), scale=positive())(gamma),
        simulation(sigma=positive())(fixed_tolerance),
        simulation(sigma=positive())(cubes),
    ],
    ids=lambda statement: statement.name,
)
def test_extreme_values_are_skipped_and_counted(statement):
    result = check(statement, seed=0)
    assert result.verdict == "holds", result
    assert f"{result.measures['unsettled']} skipped" in result.evidence


def test_a_pinned_or_enumerated_value_is_never_skipped():
    def far(rng, size, k):
        return follows(rng.normal(10.0**k, 1, size), Normal(10.0**k, 1), within=0.1)

    assert check(example(mu=1e20)(simulation(mu=real())(mean_of_three)), seed=0).verdict == "undecided"
    assert check(simulation(k=integer(0, 20))(far), seed=0).verdict == "undecided"
    assert check(simulation(k=real(18, 20))(far), seed=0).verdict == "undecided"


def test_a_chance_that_our_law_does_not_know_is_skipped():
    @simulation(mean=positive())
    def below_the_mean(rng, size, mean):
        return probability_is(rng.random(size) < np.nan_to_num(p := Poisson(mean).cdf(mean)), p, within=0.1)

    result = check(below_the_mean, seed=0)
    assert result.verdict == "holds", result
    assert result.measures["unsettled"]
