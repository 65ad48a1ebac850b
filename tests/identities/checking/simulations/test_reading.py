"""Nothing is misread in silence, and a mistake is never a refutation."""

import numpy as np
import pytest
from scipy import stats

from identities import (
    Normal,
    StatementError,
    assume,
    check,
    equal,
    example,
    follows,
    independent,
    mean_is,
    plot,
    probability_is,
    real,
    same_distribution,
    simulation,
)
from identities.checking.simulations.means import MeanTracker
from tests.identities.checking.simulations.running import run


def chain(rng, size, memory):
    x = rng.normal(size=size)
    for i in range(1, size):
        x[i] = memory * x[i - 1] + np.sqrt(1 - memory**2) * x[i]
    return x


def in_one_buffer():
    buffer = np.empty(10_000)
    return lambda rng, size: follows(rng.random(out=buffer[:size]), stats.uniform, within=0.03)


URNS = [stats.hypergeom(50, 30, 10), stats.hypergeom(50, 30, 10).cdf, lambda k: stats.hypergeom.cdf(k, 50, 30, 10)]


@pytest.mark.parametrize("urn", URNS)
@pytest.mark.parametrize(("good", "verdict"), [(30, "holds"), (28, "refuted"), (32, "refuted")])
def test_a_cdf_that_is_nan_between_integers(urn, good, verdict):
    assert run(lambda r, n: follows(r.hypergeometric(good, 50 - good, 10, n), urn, within=0.02)).verdict == verdict


@pytest.mark.parametrize(
    "function",
    [
        lambda r, n: follows(r.random(n) ** 2 * (r.random(n) < 0.999), np.sqrt, within=0.03),
        lambda r, n: same_distribution(np.sort(r.random(n)), 2 * (x := r.random(n))[x < 0.5], within=0.03),
        lambda r, n: same_distribution(x := np.sort(r.random(n)), 20 * x[x < 0.05], within=0.1),
        lambda r, n: mean_is(np.sort(r.normal(size=n)), 0, within=0.03, max_std=1),
        lambda r, n: follows(np.sort(r.poisson(1, n)), stats.poisson(1), within=0.01),
        lambda r, n: probability_is(np.sort(r.random(n) < 0.5), 0.5, within=0.01),
        lambda r, n: independent(np.sort(r.random(n)), r.random(n), within=0.03),
        lambda r, n: mean_is(np.ma.masked_less(r.random(n), -1), 0.5, within=0.03, bounds=(0, 1)),
        lambda r, n: follows((x := r.random(n))[x < 0.003] / 0.003, stats.uniform, within=0.2),
        lambda r, n: same_distribution((x := r.random((n, 2)))[x[:, 0] < 0.01] / [0.01, 1], x, within=0.2),
        in_one_buffer(),
    ],
)
def test_awkward_batches_of_a_right_sampler_hold(function):
    result = run(function)
    assert result.verdict == "holds", result


@pytest.mark.parametrize(
    "function",
    [
        lambda r, n: follows(np.sort(r.normal(0.1, 1, n)), Normal(), within=0.01),
        lambda r, n: mean_is(np.sort(r.random(n)), 0.6, within=0.01, bounds=(0, 1)),
        lambda r, n: same_distribution(
            np.r_[r.random(k := r.binomial(n, 0.6)), 1 + r.random(n - k)], 2 * r.random(n), within=0.02
        ),
        lambda r, n: probability_is(r.random(n) < 0.001, 0.003, within=0.001),
        lambda r, n: follows(r.uniform(-1, 1, n), lambda x: x**2, within=0.02),
    ],
)
def test_grouped_or_rare_samples_are_not_taken_for_a_chain(function):
    assert {check(simulation(function), seed).verdict for seed in range(5)} == {"refuted"}


@pytest.mark.parametrize(
    "function",
    [
        lambda r, n: follows(chain(r, n, 0.99), Normal(), within=0.02),
        lambda r, n: follows(chain(r, n, 0.6) + 0.2, Normal(), within=0.02),
        lambda r, n: mean_is(chain(r, n, 0.999), 0, within=0.02, bounds=(-10, 10)),
        lambda r, n: follows(r.normal(r.normal(0, 0.6), 0.8, n), Normal(), within=0.02),
        lambda r, n: follows(np.repeat(r.normal(size=n // 32), 32), Normal(), within=0.02),
        lambda r, n: same_distribution(r.normal(size=(n, 2)), np.c_[r.normal(size=n), chain(r, n, 0.999)], within=0.02),
    ],
)
def test_dependent_samples_are_undecided_and_the_report_says_why(function):
    result = run(function)
    assert result.verdict == "undecided", result
    assert "dependent" in result.evidence
    assert "An MCMC kernel" in str(result)


def drops_a_relation(rng, size):
    follows(rng.random(size), Normal(), within=0.1)
    return probability_is(rng.random(size) < 0.5, 0.5, within=0.1)


def drops_a_claims_relation(rng, size):
    equal(1, 2)
    return probability_is(rng.random(size) < 0.5, 0.5, within=0.1)


def assumes_of_samples(rng, size):
    x = rng.random(size)
    assume(x < 0.9999)
    return follows(x, stats.uniform, within=0.01)


def plots_wrongly(rng, size):
    plot("x", lines={"x": ([1, 2], [1, 2, 3])})
    return probability_is(rng.random(size) < 0.5, 0.5, within=0.1)


@pytest.mark.parametrize(
    ("function", "says"),
    [
        (drops_a_relation, r"built at test_reading.py:\d+ checks nothing"),
        (drops_a_claims_relation, "checks nothing"),
        (assumes_of_samples, "filter them"),
        (plots_wrongly, "was refused with ValueError"),
        (lambda r, n: mean_is(np.ma.masked_less(r.random(n), 0.5), 0.5, within=0.1, bounds=(0, 1)), "masked"),
        (
            lambda r, n: mean_is(list(np.ma.masked_less(r.random((n, 2)), 0.5)), 0.5, within=0.1, bounds=(0, 1)),
            "masked",
        ),
        (lambda r, n: mean_is([None] * n, 0.5, within=0.1, bounds=(0, 1)), "None among"),
        (lambda r, n: mean_is([[0] * (1 + i % 2) for i in range(n)], 0, within=0.1, max_std=1), "several shapes"),
        (lambda r, n: mean_is(["1"] * n, 1, within=0.1, max_std=1), "of the type"),
        (lambda r, n: mean_is(r.random(n), 0.5 + 1j, within=0.1, max_std=1), "must be real"),
        (lambda r, n: mean_is(r.random(n, np.float32 if n > 64 else float), 0.5, within=0.01, max_std=1), "one type"),
        (lambda r, n: follows(x := r.normal(size=n), Normal(x.mean(), x.std()), within=0.01), "another law"),
        (lambda r, n: follows(x := r.normal(size=n), stats.ecdf(x).cdf.evaluate, within=0.01), "another law"),
        (
            lambda r, n: follows(r.normal(size=(n, 2)), stats.multivariate_normal([0, 0]), within=0.1),
            "same_distribution",
        ),
        (
            lambda r, n: follows(r.normal(size=(n, 5)), stats.multivariate_normal([0] * 5), within=0.1),
            "same_distribution",
        ),
        (lambda r, n: follows(r.dirichlet([1, 1], n), stats.dirichlet([1, 1]), within=0.1), "same_distribution"),
        (lambda r, n: follows(r.normal(size=n), stats.norm([0, 1]), within=0.1), "each entry"),
        (lambda r, n: follows(r.normal(size=n), stats.norm.pdf, within=0.1), "density"),
        (lambda r, n: follows(r.normal(size=n), stats.norm.sf, within=0.1), "density"),
        (lambda r, n: follows(r.normal(size=n), lambda x: [][0], within=0.1), "IndexError"),
        (lambda r, n: follows(r.normal(size=n), np.sqrt, within=0.1), "CDF is NaN"),
        (lambda r, n: follows(r.normal(size=n), Normal(0, -1), within=0.1), "std must be positive"),
        (lambda r, n: independent(r.random(n), r.random(n + 1), within=0.1), "in pairs"),
        (lambda r, n: independent(r.random(n), r.random(n), within=[0.1, 0.1]), "one number"),
        (lambda r, n: same_distribution(r.random(n), r.random(n), within=0.1, joint="no"), "True or False"),
    ],
)
def test_a_mistake_is_an_error(function, says):
    with pytest.raises(StatementError, match=says):
        run(function)


def test_a_law_that_does_not_exist_at_an_ordinary_value_names_the_value():
    with pytest.raises(StatementError, match="sigma=0"):
        run(lambda r, n, sigma: follows(r.normal(0, sigma, n), Normal(0, sigma), within=0.2), sigma=real(0, 1))


def test_a_pinned_example_must_meet_the_premises():
    @example(p=0)
    @simulation(p=real(0, 1))
    def coin(rng, size, p):
        assume(p > 0)
        return probability_is(rng.random(size) < p, p, within=0.1)

    with pytest.raises(StatementError, match=r"rejects @example\(p=0"):
        check(coin)


def test_a_crash_of_the_sampler_refutes_and_one_of_the_checker_does_not(monkeypatch):
    assert run(lambda r, n: mean_is(r.poisson(-1, n), 0, within=0.1, max_std=1)).verdict == "refuted"
    monkeypatch.setattr(MeanTracker, "_feed", lambda *_: [][0])
    with pytest.raises(IndexError):
        run(lambda r, n: mean_is(r.poisson(1, n), 1, within=0.1, max_std=1))
