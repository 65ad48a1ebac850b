"""In floats, at extreme parameters, our laws are right or give NaN."""

import mpmath
import numpy as np
import pytest

from identities import Beta, Binomial, Gamma, NegativeBinomial, Poisson, check, claim, equal, example, real

DEVIATIONS = np.array([-5, -1, 0, 0.5, 3])


def by_edgeworth(x, mean, variance, skew):
    """Its error is about 1/shape."""
    z = (mpmath.mpf(x) - mean) / mpmath.sqrt(variance)
    if abs(z) > 100:
        return float(z > 0)
    return float(mpmath.ncdf(z) - skew / 6 * (z**2 - 1) * mpmath.npdf(z))


def assert_right_or_unknown(law, moments, must_know):
    x = np.r_[law.mean + DEVIATIONS * law.variance**0.5, np.nextafter(law.mean, [0, 2 * law.mean]), law.mean / 2]
    expected = np.array([by_edgeworth(point, *moments) for point in x])
    for computed in (law.cdf(x), 1 - law.sf(x)):
        assert not np.any(abs(computed - expected) > 1e-6)
        assert np.isfinite(computed[0 if must_know else -1 :]).all()
    assert law.variance == pytest.approx(float(moments[1]), rel=1e-12, abs=0)


@pytest.mark.parametrize("ratio", [1, 3, 1e-3, 1e6])
@pytest.mark.parametrize("a", [3e9, 3e12, 3e15, 3e20, 3e40, 3e143])
@mpmath.workdps(400)
def test_large_betas(a, ratio):
    p, q = mpmath.mpf(a), mpmath.mpf(a * ratio)
    skew = 2 * (q - p) * mpmath.sqrt(p + q + 1) / ((p + q + 2) * mpmath.sqrt(p * q))
    assert_right_or_unknown(Beta(a, a * ratio), (p / (p + q), p * q / (p + q) ** 2 / (p + q + 1), skew), a < 1e16)


@pytest.mark.parametrize("shape", [3e6, 3e9, 3e15, 3e30, 3e143])
@mpmath.workdps(400)
def test_large_gammas(shape):
    k = mpmath.mpf(shape)
    assert_right_or_unknown(Gamma(shape, 3), (3 * k, 9 * k, 2 / mpmath.sqrt(k)), shape < 1e16)


def test_tiny_parameters():
    assert Gamma(0.001, 1e100).cdf(1e-300) == pytest.approx(10**-0.4 / float(mpmath.gamma(1.001)))
    assert Beta(1e-140, 3e-140).cdf(1e-300) == pytest.approx(0.75)
    assert np.isnan([Beta(1e-200, 3e-200).cdf(1e-300), Gamma(1e-310).cdf(1)]).all()


def test_a_density_lost_to_cancellation_is_not_known():
    peaks = [Beta(1e20, 1e20).pdf(0.5), Poisson(1e18).pmf(1e18), Binomial(1e18, 0.5).pmf(5e17), Gamma(1e20).pdf(1e20)]
    assert np.isnan(peaks).all()
    assert Beta(1e20, 1e20).pdf(0.4) == Poisson(0).pmf(3) == Binomial(5, 0).pmf(1) == 0
    assert Poisson(1e6).pmf(1e6) == pytest.approx((2e6 * np.pi) ** -0.5)


def test_the_edges_of_the_supports():
    x = [-np.inf, -1, 0, np.inf, np.nan]
    np.testing.assert_allclose(Poisson(0).cdf(x), [0, 0, 1, 1, np.nan])
    np.testing.assert_allclose(Binomial(0, 0.5).sf(x), [1, 1, 0, 0, np.nan])
    np.testing.assert_allclose(NegativeBinomial(2, 0.5).cdf(x), [0, 0, 0.25, 1, np.nan])
    np.testing.assert_allclose([Beta(1, 2).cdf(x), Gamma(2).cdf(x)], [[0, 0, 0, 1, np.nan]] * 2)


@pytest.mark.parametrize(
    "law",
    [
        lambda p: Binomial(6, p),
        lambda p: NegativeBinomial(2.5, (1 + p) / 2),
        lambda p: Poisson(3 * p),
        lambda p: Binomial(6, np.sin(p) ** 2),
    ],
)
def test_masses_in_turn_are_those_one_by_one(law):
    def alike(p):
        counts = np.array([-1, 0, 1, 2, 3, 3, 4, 4.5, 5.5, 5, 6, 7, 8])
        return equal(law(p).pmf(counts), [law(p).pmf(k) for k in counts])

    assert check(example(p=0)(example(p=1)(claim(p=real(0, 1))(alike))), seed=0, effort=0.1).verdict == "holds"
