"""True statements. None may ever be refuted, or left undecided."""

import math

import numpy as np
from hypothesis import strategies as st
from numpy.linalg import cholesky, det, eigvalsh, inv, lstsq, matrix_power, norm, slogdet, solve, svd
from scipy import special
from scipy.special import entr, gamma, gammaln, logsumexp, rel_entr, softmax

from identities import (
    Gamma,
    Normal,
    Poisson,
    assume,
    at_least,
    at_most,
    claim,
    complex_number,
    derivative,
    e,
    equal,
    euler_gamma,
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


@claim(x=real())
def square_of_a_sum(x):
    return equal((x + 1) ** 2 - x**2 - 2 * x, 1)


@claim(x=real())
def hyperbolic_pythagoras(x):
    return equal(np.cosh(x) ** 2 - np.sinh(x) ** 2, 1)


@claim(x=real())
def circular_pythagoras(x):
    assert np.sin(x) ** 2 + np.cos(x) ** 2 == 1


@claim(x=vector("n", positive()))
def am_gm(x, n):
    return at_most(np.prod(x) ** (1 / n), np.mean(x))


@claim(x=vector("n", positive()))
def gm_hm(x):
    return at_least(np.exp(np.mean(np.log(x))), len(x) / np.sum(1 / x))


@claim(x=vector("n"), y=vector("n"), p=real(1, open=True))
def holder(x, y, p):
    return at_most(np.sum(abs(x * y)), norm(x, p) * norm(y, p / (p - 1)))


@claim(x=vector("n"), y=vector("n"))
def rearrangement(x, y):
    return at_most(x @ y, np.sort(x) @ np.sort(y))


@claim(a=positive(), b=positive(), c=positive())
def nesbitt(a, b, c):
    return at_least(a / (b + c) + b / (a + c) + c / (a + b), 1.5)


@claim(n=integer(3, 12), x=vector("n", positive()))
def shapiro_up_to_twelve(x, n):
    return at_least(np.sum(x / (np.roll(x, -1) + np.roll(x, -2))), n / 2)


@claim(x=vector("n", positive()))
def carleman(x):
    return less(sum(math.prod(x[:k]) ** (exact(1) / k) for k in range(1, len(x) + 1)), e * x.sum())


@claim(x=real(-1), n=integer(0, 1000))
def bernoulli(x, n):
    return at_least((1 + x) ** n, 1 + n * x)


@claim(x=positive())
def logarithm_below_its_tangent(x):
    return less(np.log1p(x), x), greater(np.log1p(x), x / (1 + x))


@claim(a=positive(), b=positive())
def logarithmic_mean(a, b):
    assume(a != b)
    middle = (a - b) / (np.log(a) - np.log(b))
    return less(np.sqrt(a * b), middle), less(middle, (a + b) / 2)


@claim(z=complex_number(), w=complex_number())
def parallelogram(z, w):
    return equal(abs(z + w) ** 2 + abs(z - w) ** 2, 2 * abs(z) ** 2 + 2 * abs(w) ** 2)


@claim(t=real(), n=integer(-50, 50))
def de_moivre(t, n):
    return equal((np.cos(t) + 1j * np.sin(t)) ** n, np.exp(1j * n * t))


@claim(n=integer(2, 40))
def roots_of_unity_cancel(n):
    return equal(np.sum(np.exp(2j * pi * np.arange(n) / n)), 0)


@claim(a=positive_definite("n"))
def hadamard(a):
    return at_most(det(a), np.prod(np.diag(a)))


@claim(a=positive_definite("n"), b=positive_definite("n"), t=real(0, 1))
def log_determinant_is_concave(a, b, t):
    return at_least(slogdet(t * a + (1 - t) * b)[1], t * slogdet(a)[1] + (1 - t) * slogdet(b)[1])


@claim(a=symmetric("n"), b=symmetric("n"))
def weyl(a, b):
    return at_most(eigvalsh(a + b), eigvalsh(a) + eigvalsh(b)[-1])


@claim(u=vector("n"), c=real())
def rank_one_update_has_repeated_eigenvalues(u, c, n):
    return equal(eigvalsh(c * np.eye(n) + np.outer(u, u)), [c] * (n - 1) + [c + u @ u])


@claim(a=matrix("n", "m"), b=matrix("n", "m"))
def von_neumann_trace(a, b):
    return at_most(np.trace(a.T @ b), svd(a, compute_uv=False) @ svd(b)[1])


@claim(a=positive_definite("n"), u=vector("n"))
def sherman_morrison(a, u):
    w = solve(a, u)
    return equal(inv(a + np.outer(u, u)), inv(a) - np.outer(w, w) / (1 + u @ w))


@claim(a=positive_definite("n"))
def cholesky_factors(a):
    return equal(cholesky(a) @ cholesky(a).T, a)


@claim(a=matrix("n", "m"), b=vector("n"))
def normal_equations(a, b):
    return equal(a.T @ (a @ lstsq(a, b, rcond=None)[0] - b), 0)


@claim(n=integer(1, 300))
def cassini(n):
    return equal(det(matrix_power(np.array([[1, 1], [1, 0]]), n)), (-1) ** n)


@claim(n=integer(2, 8), x=matrix("d", "n"))
def sample_covariance_is_semidefinite(x):
    return at_least(eigvalsh(np.atleast_2d(np.cov(x))), 0)


@claim(p=probabilities("n"), q=probabilities("n"))
def pinsker(p, q):
    return at_least(np.sum(rel_entr(p, q)), np.sum(abs(p - q)) ** 2 / 2)


@claim(p=probabilities("n", "m"))
def entropy_is_subadditive(p):
    return at_most(entr(p).sum(), entr(p.sum(0)).sum() + entr(p.sum(1)).sum())


@claim(p=probabilities("n"))
def entropy_by_where(p, n):
    return at_most(-np.sum(np.where(p > 0, p * np.log2(p), 0)), np.log2(n))


@claim(p=probabilities("n"), q=probabilities("n", positive=True), channel=probabilities("n", "m", axis=1))
def data_processing(p, q, channel):
    return at_most(rel_entr(p @ channel, q @ channel).sum(), rel_entr(p, q).sum())


@claim(x=vector("n"))
def logsumexp_is_near_the_maximum(x, n):
    return at_most(max(x), logsumexp(x)), at_most(logsumexp(x), np.max(x) + np.log(n))


@claim(x=vector("n"))
def softmax_is_a_gradient(x):
    return equal(derivative(logsumexp, x), softmax(x))


@claim(n=integer(1, 4), a=positive_definite("n"))
def gradient_of_log_determinant(a):
    return equal(derivative(lambda m: np.log(det(m)), a), inv(a).T)


@claim(x=real())
def logistic_slope(x):
    return equal(derivative(special.expit, x), special.expit(x) * special.expit(-x))


@claim(x=positive())
def gammaln_is_convex(x):
    return greater(derivative(lambda t: derivative(gammaln, t), x), 1 / x)


@claim(x=positive())
def legendre_duplication(x):
    return equal(gamma(x) * gamma(x + 0.5), 2 ** (1 - 2 * x) * np.sqrt(pi) * gamma(2 * x))


@claim(n=integer(1, 10**9))
def robbins(n):
    remainder = gammaln(n + 1) - (n + 0.5) * np.log(n) + n - np.log(2 * pi) / 2
    return less(1 / (12 * n + 1), remainder), less(remainder, 1 / (12 * n))


@claim(n=integer(1, 300))
def harmonic_numbers(n):
    return equal(sum(exact(1) / k for k in range(1, n + 1)), special.digamma(n + 1) + euler_gamma)


@claim(x=positive())
def mills_ratio(x):
    return at_most(special.ndtr(-x), np.exp(-(x**2) / 2) / (x * np.sqrt(2 * pi)))


@claim(v=real(-50, 50), x=positive())
def bessel_wronskian(v, x):
    return equal(special.jv(v + 1, x) * special.yv(v, x) - special.jv(v, x) * special.yv(v + 1, x), 2 / (pi * x))


@claim(s=real(1, open=True))
def zeta_between_its_integrals(s):
    return at_least(special.zeta(s), 1 / (s - 1)), at_most(special.zeta(s), s / (s - 1))


@claim(k=integer(1, 200), rate=positive())
def poisson_and_gamma_tails(k, rate):
    return equal(Poisson(rate).sf(k - 1), Gamma(k).cdf(rate))


@claim(a=positive())
def euler_integral(a):
    return equal(integral(lambda t: t ** (a - 1) * np.exp(-t), 0, np.inf), gamma(a))


@claim(a=positive(), b=positive())
def beta_integral(a, b):
    return equal(integral(lambda t: t ** (a - 1) * (1 - t) ** (b - 1), 0, 1), special.beta(a, b))


@claim(mean=real(), std=positive())
def normal_mass(mean, std):
    return equal(integral(Normal(mean, std).pdf, -np.inf, np.inf), 1)


@claim
def log_sine_integral():
    return equal(integral(lambda x: np.log(np.sin(x)), 0, pi), -pi * np.log(exact(2)))


@claim(a=positive(), b=positive())
def frullani(a, b):
    return equal(integral(lambda x: (np.exp(-a * x) - np.exp(-b * x)) / x, 0, np.inf), np.log(b / a))


@claim(f=st.sampled_from([np.sin, np.tanh, np.arctan]), a=real(), b=real())
def fundamental_theorem(f, a, b):
    return equal(integral(lambda x: derivative(f, x), a, b), f(b) - f(a))


@claim(x=positive())
def floats_are_known_to_twelve_digits(x):
    return equal((x ** (1 / 3)) ** 3, x), at_most(np.arctan(x), np.pi / 2)


@claim(n=integer(1, 4), a=matrix("m", "n"), b=vector("m"), x=vector("n"))
def hessian_of_least_squares(a, b, x):
    def slope(y):
        return derivative(lambda z: norm(a @ z - b) ** 2 / 2, y)[0]

    return equal(derivative(slope, x), (a.T @ a)[0])


@claim(a=real(), b=real(), c=real())
def vasc(a, b, c):
    return at_least((a * a + b * b + c * c) ** 2, 3 * (a**3 * b + b**3 * c + c**3 * a))


@claim(a=positive_definite("n"), x=vector("n"))
def kantorovich(a, x):
    low, high = eigvalsh(a)[[0, -1]]
    return at_most((x @ a @ x) * (x @ solve(a, x)), (low + high) ** 2 / (4 * low * high) * (x @ x) ** 2)


@claim(p=probabilities("n"), q=probabilities("n"))
def bretagnolle_huber(p, q):
    return at_most(abs(p - q).sum() / 2, np.sqrt(1 - np.exp(-rel_entr(p, q).sum())))


@claim(x=positive(), s=real(0, 1, open=True))
def gautschi(x, s):
    ratio = gamma(x + 1) / gamma(x + s)
    return less(x ** (1 - s), ratio), less(ratio, (x + 1) ** (1 - s))
