"""Verdicts, reports and messages of `check` on simulations."""

import numpy as np
import pytest
from scipy import stats

from identities import (
    Normal,
    Poisson,
    StatementError,
    assume,
    check,
    equal,
    example,
    follows,
    integer,
    mean_at_least,
    mean_at_most,
    mean_is,
    positive,
    probabilities,
    probability_is,
    real,
    same_distribution,
    simulation,
)
from tests.identities.checking.simulations.running import run
from tests.practice.samplers import SAMPLERS


@pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda sampler: sampler.name)
def test_right_samplers_hold_and_wrong_ones_are_refuted(sampler):
    assert run(sampler.function).verdict == ("holds" if sampler.is_right else "refuted")


@pytest.mark.parametrize(
    "function",
    [
        pytest.param(
            lambda rng, size: follows(rng.binomial(10, 0.5, size), stats.Binomial(n=10, p=0.5), within=0.02),
            marks=pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="SciPy has it from 1.16"),
        ),
        lambda rng, size: follows(rng.binomial(10, 0.5, size) - 5, stats.binom(10, 0.5, loc=-5).cdf, within=0.02),
        lambda rng, size: follows(
            rng.binomial(7, 0.5, size) / 7, lambda x: stats.binom.cdf(7 * x, 7, 0.5), within=0.02
        ),
        lambda rng, size: follows(rng.gamma(0.001, size=size), stats.gamma(0.001), within=0.02),
        lambda rng, size: follows(
            np.maximum(rng.normal(size=size), 0), lambda x: (x >= 0) * Normal().cdf(x), within=0.02
        ),
        lambda rng, size: follows(rng.poisson([1, 9], (size, 2)), Poisson([1, 9]), within=0.02),
        lambda rng, size: follows(rng.random(size, np.float32), stats.Uniform(a=0, b=1), within=0.02),
        lambda rng, size: follows((x := rng.exponential(size=size))[x > 2] - 2, stats.expon, within=0.03),
        lambda rng, size: same_distribution(x := rng.normal(size=size), -x, within=0.02),
        lambda rng, size: mean_is(np.full(size, 0.1 + 0.2), 0.3, within=1e-3, bounds=(0, 0.3)),
        lambda rng, size: mean_is(1e-200 * rng.random(size), 5e-201, within=1e-202, bounds=(0, 1e-200)),
        lambda rng, size: mean_is(1e9 + rng.normal(size=size), 1e9, within=0.03, max_std=1),
        lambda rng, size: mean_at_most(rng.random(size), 0.9, within=1e-6, bounds=(0, 1)),
        lambda rng, size: mean_at_least(rng.normal(size=size), -1, within=1e-6, max_std=1),
        lambda rng, size: probability_is(rng.random(size) < 2, 1, within=1e-4),
    ],
)
def test_awkward_true_statements_hold(function):
    result = run(function)
    assert result.verdict == "holds", result


@pytest.mark.parametrize(
    ("function", "verdict", "says"),
    [
        (
            lambda rng, size: mean_is(rng.random((size, 3)), [0.5, 0.6, 0.5], within=0.01, bounds=(0, 1)),
            "refuted",
            "element [1]",
        ),
        (lambda rng, size: mean_at_most(rng.random(size), 0.45, within=0.01, bounds=(0, 1)), "refuted", "at most 0.45"),
        (lambda rng, size: mean_at_least(rng.random(size), 0.55, within=0.01, max_std=1), "refuted", "at least 0.55"),
        (lambda rng, size: follows(rng.poisson(1, size), Poisson(1.2), within=0.01), "refuted", "P(X ≤"),
        (lambda rng, size: follows(np.log(rng.normal(size=size)), Normal(), within=0.1), "refuted", "NaN"),
        (
            lambda rng, size: mean_is(rng.normal(size=size), 0, within=0.1, bounds=(-1, 1)),
            "undecided",
            "bounds=(-1, 1)",
        ),
        (lambda rng, size: mean_is(rng.normal(0, 2, size), 0, within=0.1, max_std=1), "undecided", "max_std=1"),
        (lambda rng, size: mean_is(rng.random(size), 0.5, within=1e-9, bounds=(0, 1)), "undecided", "budget"),
    ],
)
def test_failures_say_why(function, verdict, says):
    result = run(function)
    assert result.verdict == verdict
    assert says in str(result)


@pytest.mark.parametrize(("max_std", "within"), [(1, 0.1), (10, 1), (10, 0.1), (100, 1)])
def test_cauchy_samples_never_hold(max_std, within):
    statement = simulation(lambda rng, size: mean_is(rng.standard_cauchy(size), 0, within=within, max_std=max_std))
    assert {check(statement, seed).verdict for seed in range(20)} == {"undecided"}


def test_samples_are_the_sum_of_the_sizes_and_a_seed_repeats():
    sizes = []
    statement = simulation(
        lambda rng, size: sizes.append(size) or probability_is(rng.random(size) < 0.5, 0.5, within=0.05)
    )
    result = check(statement, 3)
    assert result.samples == sum(sizes)
    assert check(statement, 3) == result


def test_extreme_parameters_do_not_overflow_a_right_sampler():
    def waits(rng, size, rate):
        return follows(rng.exponential(1 / rate, size), lambda x: -np.expm1(-rate * x), within=0.03)

    assert run(waits, rate=positive()).verdict == "holds"


def test_drawn_parameters_are_plain_and_a_failing_one_is_reported():
    @simulation(n=integer(1, 50), p=probabilities(2), x=real())
    def heads(rng, size, n, p, x):
        assert (type(n), p.dtype, type(x)) == (int, float, float)
        assume(n != 7)
        return mean_is(rng.binomial(min(n, 20), p[0], size) / n, p[0], within=0.02, bounds=(0, 1))

    result = check(heads, 0)
    assert result.counterexample["n"] > 20
    assert check(example(**result.counterexample)(heads), 1).verdict == "refuted"


@pytest.mark.parametrize(
    ("function", "says"),
    [
        (lambda rng, size: mean_is(rng.random(size), 0.5, within=0.01), r"bounds=\(lo, hi\) or max_std"),
        (lambda rng, size: mean_is(rng.random(size), 0.5, within=0, bounds=(0, 1)), "within=0"),
        (lambda rng, size: mean_is(rng.random(size), 0.5, within=0.1, bounds=(1, 0)), "reversed"),
        (lambda rng, size: mean_is(rng.random(size), [0, 1], within=0.1, max_std=1), "value="),
        (lambda rng, size: mean_is(x := rng.random(size), x.mean(), within=0.1, max_std=1), "another value"),
        (lambda rng, size: mean_is(rng.random(size).mean(), 0.5, within=0.1, max_std=1), "first axis"),
        (lambda rng, size: mean_is(rng.random((2, size)), 0.5, within=0.1, max_std=1), "first axis"),
        (lambda rng, size: mean_is(1j * rng.random(size), 0, within=0.1, max_std=1), "complex"),
        (lambda rng, size: mean_is(rng.random(100_000), 0.5, within=0.1, max_std=1), "ignores size"),
        (lambda rng, size: mean_is(rng.random(32), 0.5, within=0.1, max_std=1), "ignores size"),
        (lambda rng, size: follows(np.random.default_rng(0).normal(size=size), Normal(), within=0.1), "same batch"),
        (lambda rng, size: probability_is(np.random.default_rng(0).random(size) < 0.3, 0.3, within=0.01), "same batch"),
        (lambda rng, size: probability_is(rng.random(size), 0.5, within=0.1), "True and False"),
        (lambda rng, size: probability_is(rng.random(size) < 1, 2, within=0.1), "p=2"),
        (lambda rng, size: follows(rng.random(size), "normal", within=0.1), "law='normal'"),
        (lambda rng, size: None, "must return"),
        (lambda rng, size: equal(1, 1), "@claim"),
        (lambda rng: None, r"\(rng, size\)"),
    ],
)
def test_a_mistake_gets_a_clear_message(function, says):
    with pytest.raises(StatementError, match=says):
        run(function)
