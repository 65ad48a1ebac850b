"""Real faults of SciPy and NumPy, each found from a statement over the function's natural domain."""

import math

import numpy as np
import pytest
from scipy import special, stats

from identities import (
    Beta,
    Binomial,
    Poisson,
    check,
    claim,
    close,
    follows,
    integer,
    mean_is,
    positive,
    probability_is,
    real,
    simulation,
)


def found_while_wrong(compute, right):
    """Makes a test that the statement is refuted. The known input only shows whether the fault is still there."""

    def decorate(statement):
        def test():
            with np.errstate(all="ignore"):
                if math.isclose(compute(), right, rel_tol=1e-12):
                    pytest.skip("this version of the library has the fault fixed")
            assert any(check(statement, seed).verdict == "refuted" for seed in range(4))

        return test

    return decorate


def legacy(rng):
    return np.random.RandomState(rng.integers(2**32))


@found_while_wrong(lambda: stats.binom.cdf(30, 1100, 0.5), 3.34311825384140e-273)
@claim(n=integer(1, 2000), k=integer(0, "n"), p=real(0, 1))
def test_binomial_cdf_underflows(n, k, p):
    """The fault: binom.cdf returns 0 for values as large as 1e-266."""
    computed, value = stats.binom.cdf(int(k), int(n), float(p)), Binomial(n, p).cdf(k)
    return close(computed, value, rtol=0.999, atol=1e-300)


@found_while_wrong(lambda: stats.binom.cdf(20, 600, 0.72), 3.48350434059323e-287)
@claim(n=integer(1, 2000), k=integer(0, "n"), p=real(0, 1))
def test_binomial_cdf_loses_digits(n, k, p):
    """The fault: binom.cdf loses its digits before it underflows."""
    return close(stats.binom.cdf(int(k), int(n), float(p)), Binomial(n, p).cdf(k), rtol=1e-9, atol=1e-300)


@found_while_wrong(lambda: special.bdtr(3 * 10**7, 10**8, 0.3), 0.500049331927449)
@claim(n=integer(1, 10**9), k=integer(0, "n"), p=real(0, 1))
def test_bdtr_for_large_n(n, k, p):
    """The fault: bdtr is inaccurate for large n."""
    return close(special.bdtr(int(k), int(n), float(p)), Binomial(n, p).cdf(k), rtol=1e-3, atol=1e-200)


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="SciPy has it from 1.16")
@found_while_wrong(lambda: stats.Binomial(n=10, p=0.5).cdf(2.5), 0.0546875)
@claim(n=integer(1, 100), p=real(0, 1, open=True), x=real())
def test_binomial_cdf_between_integers(n, p, x):
    """The fault: Binomial.cdf interpolates between the integers."""
    computed = stats.Binomial(n=int(n), p=float(p)).cdf(float(x))
    return close(computed, Binomial(n, p).cdf(x), rtol=1e-9, atol=1e-200)


@found_while_wrong(lambda: stats.poisson.logcdf(5, 1000), -970.243707846241)
@claim(k=integer(0, 10**6), mean=positive())
def test_poisson_logcdf(k, mean):
    """The fault: poisson.logcdf is the log of a CDF that has underflowed."""
    return close(stats.poisson.logcdf(int(k), float(mean)), np.log(Poisson(mean).cdf(k)), rtol=1e-6, atol=1e-12)


@found_while_wrong(lambda: special.betaln(9999991, 11), -162.194635187465)
@claim(a=positive(1e100), b=positive(1e100))
def test_betaln_cancels(a, b):
    """The fault: betaln cancels when one argument is much the larger."""
    return close(special.betaln(float(a), float(b)), special.betaln(a, b), rtol=1e-11, atol=1e-11)


@found_while_wrong(
    lambda: stats.beta.cdf(0.010000000000005001, 3.1622776601699636e16, 3.130654883566682e18), 0.49999999475234
)
@claim(a=positive(), b=positive(), z=real(-3, 3))
def test_beta_cdf_is_a_probability(a, b, z):
    """The fault: beta.cdf is NaN near the mean of a very narrow law."""
    law = Beta(a, b)
    return close(stats.beta.cdf(float(law.mean + z * np.sqrt(law.variance)), float(a), float(b)), 0.5, rtol=1)


@found_while_wrong(lambda: special.j0(1e15), 6.15663864688502e-9)
@claim(x=real())
def test_j0_for_large_x(x):
    """The fault: j0 loses its phase for large arguments."""
    return close(special.j0(float(x)), special.j0(x), rtol=0, atol=1e-3 / np.sqrt(1 + abs(x)))


@found_while_wrong(lambda: special.y1(1e20), -6.69800904070342e-12)
@claim(x=positive())
def test_y1_for_large_x(x):
    """The fault: y1 loses its phase for large arguments."""
    return close(special.y1(float(x)), special.y1(x), rtol=1e-3, atol=1e-3 / np.sqrt(1 + x))


@found_while_wrong(lambda: special.jv(1, 1e-305), 5e-306)
@claim(x=real(-1, 1))
def test_jv_for_tiny_x(x):
    """The fault: jv underflows early."""
    return close(special.jv(1, float(x)), special.jv(1, x), rtol=1e-9, atol=1e-308)


def dirichlet_asymmetry():
    return np.ptp((np.random.default_rng(0).dirichlet([0.0025] * 2, 200_000) < 1e-30).mean(axis=0))


@found_while_wrong(lambda: dirichlet_asymmetry() < 0.02, True)
@simulation(alpha=positive(100))
def test_dirichlet_marginals(rng, size, alpha):
    """The fault: dirichlet rounds its last component to 0."""
    return follows(rng.dirichlet([alpha, alpha], size), stats.beta(alpha, alpha), within=0.01)


@found_while_wrong(lambda: np.isnan(np.random.RandomState(0).dirichlet([1e-4] * 4, 100)).sum() + 1, 1)
@simulation(alpha=positive(100))
def test_legacy_dirichlet_is_a_number(rng, size, alpha):
    """The fault: the legacy dirichlet divides 0 by 0."""
    return probability_is(np.isnan(legacy(rng).dirichlet([alpha] * 4, size)), 0, within=0.01)


@found_while_wrong(lambda: round(np.random.RandomState(0).hypergeometric(2**55, 2**55, 10, 1000).mean()), 5)
@simulation(good=integer(10, 2**61), bad=integer(10, 2**61), drawn=integer(1, 10))
def test_legacy_hypergeometric_mean(rng, size, good, bad, drawn):
    """The fault: the legacy hypergeometric fails for huge urns."""
    counts = legacy(rng).hypergeometric(good, bad, drawn, size)
    return mean_is(counts, drawn * good / (good + bad), within=0.1, bounds=(0, drawn))
