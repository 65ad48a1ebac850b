"""False statements, with no witness pinned. The search has to find one."""

import math

import numpy as np
from numpy.linalg import det, eigvalsh, inv, norm
from scipy import special
from scipy.special import entr, gamma, logsumexp, rel_entr

from identities import (
    Binomial,
    assume,
    at_least,
    at_most,
    claim,
    complex_number,
    derivative,
    equal,
    exact,
    greater,
    integer,
    integral,
    less,
    matrix,
    pi,
    positive,
    positive_definite,
    probabilities,
    real,
    symmetric,
    vector,
)


@claim(x=vector(14, positive()))
def shapiro_fourteen(x):
    return at_least(np.sum(x / (np.roll(x, -1) + np.roll(x, -2))), 7)


@claim(x=vector(20, positive()))
def shapiro_twenty(x):
    return at_least(np.sum(x / (np.roll(x, -1) + np.roll(x, -2))), 10)


@claim(x=vector(12))
def hilbert_constant_too_small(x):
    i = np.arange(12)
    return at_most(x @ (1 / (i[:, None] + i + 1)) @ x, exact("1.795") * (x @ x))


@claim(x=vector(10, positive()))
def carleman_constant_too_small(x):
    return at_most(np.sum(np.cumprod(x) ** (1 / np.arange(1, 11))), exact("1.671") * x.sum())


@claim(x=vector(16))
def wirtinger_constant_too_large(x):
    return at_least(np.sum((x - np.roll(x, 1)) ** 2), exact("0.1523") * np.sum((x - x.mean()) ** 2))


@claim(x=vector(10, real(-5, 5)))
def rosenbrock_never_vanishes(x):
    return at_least(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2), 0.001)


@claim(n=integer(2, 5000))
def fermat_test_has_no_square_liar(n):
    return pow(2, int(n) - 1, int(n) ** 2) != 1 or n == 3511


@claim(n=integer(0, 9000), x=positive())
def one_integer_among_thousands(n, x):
    return greater(x * ((n * 7919) % 9001 - 4242) ** 2, 0)


@claim(n=integer(1, 10**6))
def coprime_polynomials(n):
    return math.gcd(n**2 + 3, (n + 1) ** 2 + 3) == 1


@claim(x=positive(), y=positive())
def strict_am_gm(x, y):
    return less(np.sqrt(x * y), (x + y) / 2)


@claim(a=positive(), b=positive(), c=positive())
def strict_nesbitt(a, b, c):
    return greater(a / (b + c) + b / (a + c) + c / (a + b), 1.5)


@claim(x=real(), y=real())
def strict_at_one_point(x, y):
    return greater((x - 7) ** 2 + (3 * y + 39) ** 2 + (x + y + 6) ** 4, 0)


@claim(x=real(), y=real())
def strict_motzkin(x, y):
    return greater(x**4 * y**2 + x**2 * y**4 + 1, 3 * x**2 * y**2)


@claim(p=probabilities(5, positive=True))
def entropy_is_never_maximal(p):
    return less(np.sum(p**2) ** -1, 5)


@claim(x=positive())
def gamma_minimum_rounded_up(x):
    return at_least(gamma(x), exact("0.8857"))


@claim(x=real())
def sinc_minimum_rounded(x):
    assume(x != 0)
    return at_least(np.sin(x) / x, exact("-0.2172"))


@claim(x=positive())
def x_to_the_x_rounded(x):
    return at_least(x**x, 0.6923)


@claim(x=real())
def logistic_fits_normal_too_well(x):
    return at_most(abs(special.ndtr(x) - special.expit(1.702 * x)), 0.009486)


@claim(p=probabilities("n"), q=probabilities("n", positive=True))
def pinsker_constant_too_large(p, q):
    return at_least(np.sum(rel_entr(p, q)), exact("0.5001") * np.sum(abs(p - q)) ** 2)


@claim(x=real())
def off_by_1e_30(x):
    return equal(np.sin(2 * x), 2 * np.sin(x) * np.cos(x) + 1e-30)


@claim(x=real(1, 2))
def integral_off_by_1e_30(x):
    return equal(integral(lambda t: 1 / t, 1, x), np.log(x) + exact("1e-30"))


@claim
def ramanujan_constant_is_whole():
    return equal(np.exp(pi * np.sqrt(exact(163))), 262537412640768744)


@claim
def gaussian_sum_is_its_integral():
    return equal(sum(np.exp(-(exact(k) ** 2) / 16) for k in range(-200, 201)), 4 * np.sqrt(pi))


@claim(a=positive())
def euler_integral_shifted(a):
    return equal(integral(lambda t: t**a * np.exp(-t), 0, np.inf), gamma(a))


@claim(a=positive_definite("n"), b=positive_definite("n"))
def squaring_is_operator_monotone(a, b):
    return at_least(eigvalsh((a + b) @ (a + b) - a @ a), 0)


@claim(a=positive_definite("n"), b=positive_definite("n"), c=positive_definite("n"))
def trace_of_three_is_positive(a, b, c):
    return greater(np.trace(a @ b @ c), 0)


@claim(a=matrix("n", "n"), b=matrix("n", "n"))
def commutator_constant_too_small(a, b):
    return at_most(norm(a @ b - b @ a) ** 2, 1.999 * norm(a) ** 2 * norm(b) ** 2)


@claim(a=matrix(4, 4, real(-1, 1)))
def hadamard_bound_is_not_reached(a):
    return at_most(det(a), 15.99)


@claim(a=symmetric("n"))
def inverse_without_a_premise(a, n):
    return equal(a @ inv(a), np.eye(n))


@claim(p=probabilities(2, 2, 2))
def conditioning_lowers_information(p):
    def h(*axes):
        return entr(p.sum(axis=axes)).sum()

    return at_most(h(1) + h(0) - h() - h(0, 1), h(1, 2) + h(0, 2) - h(2))


@claim(p=probabilities("n", positive=True), q=probabilities("n", positive=True), r=probabilities("n", positive=True))
def root_of_divergence_is_a_metric(p, q, r):
    return at_most(*(np.sqrt(rel_entr(p, r).sum()), np.sqrt(rel_entr(p, q).sum()) + np.sqrt(rel_entr(q, r).sum())))


@claim(z=complex_number(), w=complex_number())
def square_roots_multiply(z, w):
    return equal(np.sqrt(z * w), np.sqrt(z) * np.sqrt(w))


@claim(x=real(-1))
def logarithm_without_a_premise(x):
    return at_most(np.log(x), x - 1)


@claim(x=positive())
def logarithm_below_a_small_power(x):
    assume(x > 3)
    return at_least(np.log(x), x ** exact("0.01"))


@claim(x=vector("n"))
def logsumexp_curvature_too_small(x):
    return at_most(derivative(lambda y: derivative(logsumexp, y)[0], x)[0], 0.2499)


@claim(n=integer(1, 100), p=real(0, 1))
def binomial_median_is_the_rounded_down_mean(n, p):
    return at_least(Binomial(n, p).cdf(np.floor(n * p)), 0.25)


@claim(p=probabilities(2, 2, 2, 2))
def ingleton(p):
    def h(*kept):
        return entr(p.sum(axis=tuple(i for i in range(4) if i not in kept))).sum()

    return at_most(h(0) + h(1) + h(2, 3) + h(0, 1, 2) + h(0, 1, 3), h(0, 1) + h(0, 2) + h(0, 3) + h(1, 2) + h(1, 3))


@claim(a=positive_definite(3), b=positive_definite(3))
def every_word_has_a_positive_trace(a, b):
    return greater(np.trace(b @ a @ b @ a @ a @ b), 0)


@claim(a=matrix("n", "n"))
def determinant_bound_too_small(a, n):
    return at_most(abs(det(a)), np.max(abs(a)) ** n * n**2)


@claim(x=positive())
def bessel_bound_rounded_down(x):
    return at_most(np.sqrt(x) * abs(special.jv(1, x)), exact("0.8250"))
