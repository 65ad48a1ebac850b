from scipy.special import beta

from identities import Beta, at_most, claim, equal, erratum, exact, integral, less, real


@erratum("the exponents are a and b")
@claim(a=real(1), b=real(1))
def beta_is_a_law_on_probabilities_near_miss(a, b):
    return equal(integral(lambda p: p**a * (1 - p) ** b, 0, 1), beta(a, b))


@erratum("the variance is not ab/(a+b)³")
@claim(a=real(1), b=real(1))
def beta_mean_near_miss(a, b):
    density = Beta(a, b).pdf
    return equal(integral(lambda p: (p - a / (a + b)) ** 2 * density(p), 0, 1), a * b / (a + b) ** 3)


@erratum("Beta(2, 8) has the same mean, but is wider")
@claim
def beta_mass_in_interval_near_miss():
    return less(exact("0.9978"), Beta(2, 8).cdf(exact("0.35")) - Beta(2, 8).cdf(exact("0.1")))


@erratum("the density is not largest at the mean")
@claim(a=real(1, open=True), b=real(1, open=True), p=real(0, 1))
def beta_mode_near_miss(a, b, p):
    return at_most(Beta(a, b).pdf(p), Beta(a, b).pdf(a / (a + b)))
