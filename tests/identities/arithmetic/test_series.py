"""Infinite sums and expectations: right to 28 digits, or unsettled, and never wrong."""

import math

import numpy as np
import pytest
from scipy import special

from identities import (
    Beta,
    Binomial,
    Gamma,
    NegativeBinomial,
    Normal,
    Poisson,
    StatementError,
    check,
    claim,
    derivative,
    equal,
    integer,
    mean_is,
    real,
    series,
    simulation,
)

KNOWN = {
    "Basel": lambda _: (series(lambda k: 1 / k**2, 1), np.pi**2 / 6),
    "a fractional power": lambda _: (series(lambda k: k**-1.5, 1), special.zeta(1.5)),
    "a late start": lambda _: (series(lambda k: 1 / (k * (k + 1)), 5000), 1 / 5000),
    "a negative start": lambda _: (series(lambda k: 2**-k, -3), 16),
    "alternating": lambda _: (series(lambda k: (-1) ** k / (k + 1)), np.log(2)),
    "signs of period 4": lambda _: (series(lambda k: np.sin(k * np.pi / 2) / k, 1), np.pi / 4),
    "odd terms only": lambda _: (series(lambda k: k % 2 / k**2, 1), np.pi**2 / 8),
    "a logarithm": lambda _: (series(lambda k: np.log(k) / k**2, 1), -derivative(special.zeta, 2)),
    "harmonic numbers": lambda _: (
        series(lambda k: (special.digamma(k + 1) + np.euler_gamma) / k**2, 1),
        2 * special.zeta(3),
    ),
    "a long plateau": lambda _: (series(lambda k: 1 / (k**2 + 100**2), 1), (np.pi / np.tanh(100 * np.pi) - 0.01) / 200),
    "slow geometric": lambda _: (series(lambda k: k * 0.999**k), 0.999 / 0.001**2),
    "factorials": lambda _: (series(lambda k: (-30) ** k / math.factorial(k)), np.exp(-30)),
    "a far peak": lambda _: (series(Poisson(3000).pmf), 1),
    "two peaks": lambda _: (series(lambda k: Poisson(1).pmf(k) + Poisson(3000).pmf(k)), 2),
    "finitely many": lambda _: (series(lambda k: special.comb(40, k)), 2**40),
    "cut off": lambda _: (series(lambda k: 1 / (k * (k + 1)) if k < 3000 else 0, 1), 1 - 1 / 3000),
    "complex": lambda _: (series(lambda k: (0.5j) ** k), 1 / (1 - 0.5j)),
    "an array": lambda _: (series(lambda k: np.array([2**-k, 3**-k])), np.array([2, 3 / 2])),
    "a slope": lambda _: (derivative(lambda x: series(lambda k: x**k), 0.5), 4),
}
PERHAPS_OUT_OF_REACH = {
    "oscillating": lambda _: (series(lambda k: np.sin(k) / k, 1), (np.pi - 1) / 2),
    "a jump": lambda _: (series(lambda k: (1 if k < 5000 else 0.5) / (k * (k + 1)), 1), 1 - 0.5 / 5000),
    "a kink": lambda _: (
        series(lambda k: min(1 / (k * (k + 1)), 5002 / (k * (k + 1) * (k + 2))), 1),
        1 - 1 / 5000 + 5002 / (2 * 5000 * 5001),
    ),
    "two powers": lambda _: (series(lambda k: k**-2 + k**-2.3 + k**-2.7, 1), np.sum(special.zeta([2, 2.3, 2.7]))),
}


def verdict(case, slip=0):
    """A case runs exactly because it is handed an exact value."""

    def sides(one):
        left, right = case(one)
        return equal(left, right * (1 + slip * one / 10**28))

    return check(claim(one=integer(1, 1))(sides), seed=0).verdict


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_sum_holds_and_a_slip_in_its_28th_digit_is_refuted(name):
    assert (verdict(KNOWN[name]), verdict(KNOWN[name], slip=1)) == ("holds", "refuted")


@pytest.mark.parametrize("name", PERHAPS_OUT_OF_REACH)
def test_a_hard_sum_is_never_refuted(name):
    assert verdict(PERHAPS_OUT_OF_REACH[name]) in ("holds", "undecided")


@pytest.mark.parametrize(
    "case",
    [
        lambda _: (series(lambda k: 1 / k, 1), np.euler_gamma),
        lambda _: (series(lambda k: (-1) ** k), 1 / 2),
        lambda _: (series(lambda k: (-1) ** k), 0),
        lambda _: (series(lambda k: 2**k), -1),
        lambda _: (series(lambda k: k, 1), -1 / 12),
        lambda _: (series(lambda k: k**-0.5, 1), special.zeta(0.5)),
        lambda _: (series(lambda k: 1 / k**2 + 1e-12 / k, 1), np.pi**2 / 6),
        lambda _: (series(lambda k: (-1) ** k * special.factorial(k) / 100**k), 0.99),
    ],
)
def test_a_divergent_series_is_undecided(case):
    assert verdict(case) == "undecided"


def test_the_report_says_that_the_tail_is_estimated():
    holds = check(claim(s=real(2, 9))(lambda s: equal(series(lambda k: k**-s, 1), special.zeta(s))), 0, effort=0.2)
    assert holds.passed and "the tail of a series is estimated" in str(holds)
    refuted = check(claim(lambda: equal(series(lambda k: 2**-k), 1)))
    assert "a series whose tail is estimated" in str(refuted) and not refuted.measures["certified"]


def test_a_start_that_is_no_integer_is_an_error():
    with pytest.raises(StatementError, match="integer to start"):
        check(claim(lambda: equal(series(lambda k: 2**-k, 0.5), 1)))


def tenth_of_square(x):
    return 0.1 * x**2


@pytest.mark.parametrize(
    "law",
    [
        lambda n, p: Binomial(n, p),
        lambda n, p: NegativeBinomial(n, 0.1 + 0.9 * p),
        lambda n, p: Poisson(n * p),
        lambda n, p: Normal(n, 0.1 + p),
        lambda n, p: Beta(n, 0.5 + p),
        lambda n, p: Gamma(0.5 + p, n),
    ],
)
def test_the_second_moment_of_each_law(law):
    def second_moment(n, p, slip):
        own = law(n, p)
        return equal(own.expect(tenth_of_square), (own.variance + own.mean**2 + slip) / 10)

    domains = {"n": integer(1, 30), "p": real(0, 1)}
    assert check(claim(**domains)(lambda n, p: second_moment(n, p, 0)), seed=0, effort=0.1).verdict == "holds"
    assert check(claim(**domains)(lambda n, p: second_moment(n, p, 1e-20)), seed=0, effort=0.1).verdict == "refuted"


def test_a_function_need_not_be_defined_where_there_is_no_mass():
    assert check(claim(lambda: equal(Binomial(3, 1).expect(lambda k: 1 / k), 1 / 3))).passed


def test_an_expectation_outside_a_claim_is_a_float():
    assert Normal(0.1, [1, 2]).expect(np.square) == pytest.approx([1.01, 4.01], rel=1e-15)
    value = Poisson(2.5).expect(lambda k: np.exp(-k))

    def sampled(rng, size):
        return mean_is(np.exp(-rng.poisson(2.5, size)), value, within=0.05, bounds=(0, 1))

    assert check(simulation(sampled), seed=0).passed
